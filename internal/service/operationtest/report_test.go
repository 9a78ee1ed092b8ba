package operationtest

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/output/periodic"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

const weekChecks = `orders: {checks: [{name: city, rule: not_null, field: city}, {name: id, rule: unique, field: id},
	{name: '<b>a|b</b> [x](y) @all', rule: max_length, field: city, value: 5, severity: warn}]}`

func TestAReportSumsUpAWeek(t *testing.T) {
	for name, state := range map[string]func(*testing.T) string{
		"SQLite":     func(*testing.T) string { return "" },
		"PostgreSQL": func(t *testing.T) string { return testengine.Postgres(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, state(t))
			w.folder = t.TempDir()
			scanDay := func(city string) {
				w.write("orders.csv", "id,city\n1,Oslo\n2,"+city+"\n")
				w.run(settings{})
				w.pass(24 * time.Hour)
			}
			w.write("orders.csv", "id,city\n1,Oslo\n")
			w.register(w.folder).apply(weekChecks)
			for _, city := range []string{"Rome", "", "Rome", "", "", "", "Rome", "Secretville"} {
				scanDay(city)
			}
			w.pass(-time.Hour)
			week := must(w.Reports.Get(w.ctx, w.id, "7d"))(t)
			expectWeek(t, week)

			w.triage(store.Invalid, w.anomalies()...)
			week = must(w.Reports.Get(w.ctx, w.id, "1w"))(t)
			equal(t, []int64{week.Incidents.Closed, week.Incidents.Open, week.Noisiest[1].Dismissed}, []int64{1, 0, 1})

			w.pass(30 * 24 * time.Hour)
			equal(t, must(w.Reports.Get(w.ctx, w.id, ""))(t).Score, nil)
			for _, since := range []string{"soon", "-1d", "0d", "2099-01-01", "9999d"} {
				_, err := w.Reports.Get(w.ctx, w.id, since)
				refused(t, err, problem.Invalid, "the report's period")
			}
		})
	}
}

func expectWeek(t *testing.T, week periodic.Report) {
	t.Helper()
	var scores []string
	for _, d := range week.Dimensions {
		if d.Score != nil {
			scores = append(scores, fmt.Sprintf("%s %.1f from %.0f", d.Name, *d.Score, *d.Previous))
		}
	}
	equal(t, scores, []string{"completeness 42.9 from 100", "uniqueness 100.0 from 100", "validity 92.9 from 100"})
	in := week.Incidents
	equal(t, []int64{in.Opened, in.Mended, in.Closed, in.Open}, []int64{3, 2, 0, 1})
	equal(t, []float64{math.Round(*in.MedianSecondsToMend / 3600), math.Round(*in.LongestSecondsToMend / 3600)}, []float64{48, 72})
	noisiest := week.Noisiest[0]
	equal(t, fmt.Sprint(noisiest.Name, noisiest.Alarms, noisiest.Failed, noisiest.Judged), "city2 4 7")
	equal(t, []int64{week.Cost.Scans, week.Cost.Records, week.Cost.Costliest[0].Runs}, []int64{7, 14, 7})

	for format, name := range map[periodic.Format]string{
		periodic.HTML: "&lt;b&gt;a|b&lt;/b&gt;", periodic.Markdown: `\<b\>a\|b\</b\> \[x\](y) ` + "@\u200ball", periodic.JSON: "a|b",
	} {
		var text bytes.Buffer
		ok(t, week.Write(&text, format))
		contains(t, text.String(), name)
		equal(t, strings.Contains(text.String(), "Secretville"), false)
	}
}

func TestAReportGoesToTheAlertsThatAskEvenInAnOutage(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(2)).apply(cityCheck)
	send := settings{Type: operation.Report, Since: "3d"}
	contains(t, w.run(send).Notes[0], "no alert asks for reports")

	team := w.listen(alerts.NewAlert{Name: "team"})
	lead := w.listen(alerts.NewAlert{Name: "lead", Reports: alert.AlsoReports})
	manager := w.listen(alerts.NewAlert{Name: "manager", Reports: alert.OnlyReports})
	w.run(settings{})
	ok(t, os.Rename(w.folder, w.folder+"-away"))
	t.Cleanup(func() { ok(t, os.Rename(w.folder+"-away", w.folder)) })
	w.expect(send, 0)
	must(w.Alerts.Deliver(w.ctx, 0))(t)
	equal(t, []int{len(team.messages), len(lead.messages), len(manager.messages)}, []int{1, 2, 1})
	message := <-manager.messages
	equal(t, message.Kind, alert.PeriodReport)
	equal(t, message.Report.Until.Sub(message.Report.Since), 72*time.Hour)
	equal(t, message.Report.Incidents.Opened, 1)
	contains(t, message.ReportLink, "/report?since=3d")

	_, err := w.try(settings{Type: operation.Report, Since: "soon"})
	refused(t, err, problem.Invalid, "cannot be read")
}
