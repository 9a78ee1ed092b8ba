package operationtest

import (
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
)

// The workspace's clock starts at 2026-06-01 12:00.
func onClockedFile(t *testing.T, at, check string) (*workspace, *receiver) {
	w := onFiles(t, "t.csv", "id,at\n1,"+at+":00\n").apply(`t: {checks: [{name: c, ` + check + `}]}`)
	return w, w.listen(alerts.NewAlert{Name: "all"})
}

func TestALookAtAnotherTimeMendsNothing(t *testing.T) {
	for name, c := range map[string]struct{ at, check, asOf string }{
		"a stale table, earlier": {"2026-06-01 09:00", `rule: freshness, field: at, max_age: 1h`, "2026-06-01 09:10"},
		"a future row, later":    {"2026-06-09 09:00", `rule: not_future, field: at`, "2026-06-10"},
		"an old row, earlier": {
			"2026-05-01 09:00", `rule: satisfies_expression, expression: "at > now() - interval '1 day'"`, "2026-05-01 10:00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, r := onClockedFile(t, c.at, c.check)
			w.run(settings{})
			r.hearsOf("opened t")
			for range 2 {
				equal(t, w.run(settings{AsOf: c.asOf}).ExitCode(false), 0)
				w.expectIncidents("t")
				equal(t, w.score(), 0)
			}
			w.run(settings{})
			r.hearsOf()
		})
	}
}

func TestALookAtThePastOpensNothingOnRowsThatCameLater(t *testing.T) {
	w, r := onClockedFile(t, "2026-06-01 09:00", `rule: not_future, field: at`)
	w.run(settings{})
	w.expect(settings{AsOf: "2026-05-01"}, 1, "c fail 1/1")
	w.expectAnomalies()
	equal(t, w.score(), 100)
	r.hearsOf()
}

func TestAReplayOpensAndMends(t *testing.T) {
	w, r := onClockedFile(t, "2011-03-01 09:00", `rule: freshness, field: at, max_age: 1h`)
	w.run(settings{AsOf: "2011-03-02 09:30"})
	r.hearsOf("opened t")
	w.write("t.csv", "id,at\n1,2011-03-03 09:00:00\n")
	w.run(settings{AsOf: "2011-03-03 09:30"})
	r.hearsOf("mended t")
}

func TestALookAtThePastKeepsAShortLoadOpen(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE sales AS SELECT date '2026-05-01' + d AS sold_on, n AS amount
		FROM generate_series(0, 30) d, generate_series(1, 100) n WHERE d < 30 OR n < 10`).
		apply(`sales: {checks: [{rule: load_drift}]}`)
	w.run(settings{})
	w.expectAnomalies("active shape")
	for _, asOf := range []string{"2026-05-31 06:00", "2026-05-25"} {
		w.pass(time.Hour)
		w.run(settings{AsOf: asOf})
		w.expectAnomalies("active shape")
		equal(t, w.score(), 0)
	}
}

func TestAnIncidentWhoseCheckWasLoosenedIsNotMended(t *testing.T) {
	const strict, loose = `{name: v, rule: positive, field: v}`, `{name: v, rule: positive, field: v, coverage: 0.1}`
	const other = `{name: w, rule: positive, field: w}`
	for name, rows := range map[string]string{"alone": "1,-1,1\n", "as its other check is mended": "1,-1,-1\n"} {
		t.Run(name, func(t *testing.T) {
			w := onFiles(t, "t.csv", "id,v,w\n2,1,1\n"+rows).apply(`t: {key: [id], checks: [` + strict + `, ` + other + `]}`)
			r := w.listen(alerts.NewAlert{Name: "all"})
			w.run(settings{})
			r.hearsOf("opened t")
			w.write("t.csv", "id,v,w\n2,1,1\n1,-1,1\n")
			result := w.apply(`t: {key: [id], checks: [` + loose + `, ` + other + `]}`).run(settings{})
			equal(t, result.Incidents[0].State(), "resolved")
			r.hearsOf("closed t")
			history := must(w.Incidents.Get(w.ctx, 1))(t).History
			equal(t, history[len(history)-1].Kind, store.IncidentClosed)
			contains(t, history[len(history)-1].Text, "was changed")
		})
	}
}
