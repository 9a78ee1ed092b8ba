package operationtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/alerts"
)

// visitsLacking has 200 rows, of which the last few have no city.
func visitsLacking(cities int) string {
	var text strings.Builder
	text.WriteString("id,city\n")
	for id := range 200 {
		city := []string{"Oslo", "Rome", "Lima"}[id*id%7%3]
		if id >= 200-cities {
			city = ""
		}
		fmt.Fprintf(&text, "%d,%s\n", id, city)
	}
	return text.String()
}

func TestASuspectSendsNoAlertUntilItIsCommon(t *testing.T) {
	w := onFiles(t, "visits.csv", visitsLacking(1))
	r := w.listen(alerts.NewAlert{Name: "all"})
	inferring := settings{Profile: operation.ProfileSmart, Infer: "basic"}
	totals := w.run(inferring).Totals()
	equal(t, []int{totals.Failed, totals.Warned}, []int{0, 1})
	r.hears()

	w.write("visits.csv", visitsLacking(60))
	w.run(inferring)
	r.hears("changes: failed visits/city_not_null_rate 60")
}
