package operationtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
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

func TestListsHaveFaultsFirstAndThenTheLikeliestSuspects(t *testing.T) {
	w := onFiles(t, "t.csv", "id,a,b\n,ok,ok\n2,third,ok\n3,first,ok\n4,second,ok\n5,ok,odd\n").apply(`t: {checks: [
		{name: fault, rule: not_null, field: id},
		{name: likely, rule: not_suspect, field: a, severity: warn, suspects: [{value: first}, {value: second}, {value: third}]},
		{name: unlikely, rule: not_suspect, field: b, severity: warn, suspects: [{value: odd}]}]}`)
	for name, confidence := range map[string]float64{"likely": 0.8, "unlikely": 0.4} {
		check := w.check("t", name).Check
		check.Grade, check.Confidence = store.Suspect, confidence
		ok(t, w.Store().Write(w.ctx, func(q *store.Queries) error { return q.SaveCheck(w.ctx, &check, "t") }))
	}
	w.run(settings{})
	var lines []int64
	for _, anomaly := range must(w.Anomalies.List(w.ctx, store.AnomalyFilter{}, store.Page{}))(t).Items {
		lines = append(lines, must(w.Anomalies.Get(w.ctx, anomaly.ID))(t).Findings[0].Line)
	}
	equal(t, lines, []int64{2, 4, 5, 3, 6})
	var checks []int64
	for _, incident := range slices.Backward(w.incidents()) {
		checks = append(checks, incident.CheckID)
	}
	equal(t, checks, []int64{w.check("t", "fault").ID, w.check("t", "likely").ID, w.check("t", "unlikely").ID})
}
