package service_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
)

func TestASeededBandTellsAWindowFromLostRows(t *testing.T) {
	t.Parallel()
	const day, kept = 24 * time.Hour, 50
	for name, story := range map[string]struct {
		// gone is how many days of old rows go each day.
		gone int
		want []string
	}{
		"growth": {0, []string{"pass", "pass", "pass"}},
		"window": {1, []string{"pass", "skipped", "skipped", "skipped", "skipped", "skipped", "skipped", "skipped", "pass", "pass"}},
		"loss":   {10, []string{"pass", "fail"}},
	} {
		t.Run(name, func(t *testing.T) {
			d, start := atDesk(t), time.Now().UTC()
			var inferred, authored []string
			for today := range story.want {
				lines := []string{"happened,size"}
				for hour := 24 * (today*story.gone - kept); hour < 24*today; hour += 3 {
					lines = append(lines, fmt.Sprint(start.Add(time.Duration(hour)*time.Hour).Format(time.DateTime), ",10"))
				}
				d.ahead.Store(int64(time.Duration(today) * day))
				d.put("events.csv", lines...)
				if today == 0 {
					d.sync()
					d.create("events", "rule: metric, field: size, aggregate: sum, comparison: learned")
				}
				for _, check := range d.run(operation.Settings{Type: operation.Scan, Infer: "basic"}).Containers[0].Checks {
					switch spec := d.check("events", check.Name).Spec; {
					case spec.Comparison == "learned" && spec.Rule == "metric":
						authored = append(authored, string(check.Outcome))
					case spec.Comparison == "learned":
						inferred = append(inferred, string(check.Outcome))
					}
				}
			}
			d.same("inferred", inferred, story.want)
			d.same("authored", authored, story.want)
		})
	}
}
