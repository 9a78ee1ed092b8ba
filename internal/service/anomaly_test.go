package service_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/store"
)

// troubledShop gives the anomaly of order 2, which fails two checks, and that of order 3, which fails one.
func (d *desk) troubledShop() (twice, once int64) {
	d.shop()
	d.scan(checksOn("a.yaml", "orders", "{name: city, rule: not_null, field: city}", "{name: paid, rule: positive, field: amount, severity: warn}",
		"{rule: unique, field: id}"))
	for _, a := range d.anomalies() {
		if len(a.Checks) == 2 {
			twice = a.ID
		} else {
			once = a.ID
		}
	}
	return twice, once
}

func TestDismissingARowForOneCheckNeverHidesAnothersFailure(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		twice, _ := d.troubledShop()
		state := func() []any {
			a := sure(d.Anomalies.Get(d.ctx, twice))
			return []any{a.Status, a.Checks, string(a.Severity), each(a.Findings, func(f anomalies.Finding) store.AnomalyStatus { return f.Status })}
		}
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{twice}, Status: store.Invalid, CheckID: d.check("orders", "city").ID}))
		d.scan()
		d.same("dismissed for one", state(), []any{store.Active, []string{"paid"}, "warn", []store.AnomalyStatus{store.Invalid, store.Active}})
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{twice}, Status: store.Acknowledged}))
		d.same("acknowledged", state(), []any{store.Acknowledged, []string{"paid"}, "warn", []store.AnomalyStatus{store.Invalid, store.Acknowledged}})
		d.refused(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{twice}, Status: store.Invalid, CheckID: d.check("orders", "id_unique").ID}), problem.NotFound)
	})
}

func TestAnAnomalyKeepsItsFullHistory(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		twice, once := d.troubledShop()
		triager := d.as(auth.Triager)
		d.ok(d.Anomalies.Triage(triager, anomalies.Triage{IDs: []int64{twice, once, once}, Status: store.Resolved, Assignee: new("ada"), Comment: " <b>mended</b>\x00 "}))
		d.same("open", len(d.anomalies()), 0)
		d.scan()
		a := sure(d.Anomalies.Get(d.as(auth.Viewer), once))
		d.same("history", each(a.History[1:4], func(e store.AnomalyEvent) string { return fmt.Sprintf("%s %s %s%s", e.Actor, e.Kind, e.Status, e.Text) }),
			[]string{"triager status resolved", "triager assigned ada", "triager comment <b>mended</b>\uFFFD"})
		d.same("ends", []any{a.History[0].Kind, a.History[4].Kind, a.Status, a.Assignee}, []any{store.EventOpened, store.EventReactivated, store.Active, "ada"})
	})
}

func TestABulkTriageIsWholeOrNothing(t *testing.T) {
	d := atDesk(t)
	twice, once := d.troubledShop()
	d.refused(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{twice, once, 999}, Status: store.Resolved}), problem.NotFound, "999")
	d.refused(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{once}, Status: "resolve"}), problem.Invalid, `did you mean "resolved"`)
	d.refused(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{once}, Comment: " "}), problem.Invalid)
	d.refused(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{once}, Comment: strings.Repeat("x", 10_001)}), problem.Invalid, "10000")
	d.same("active", len(d.anomalies(store.Active)), 2)
}

func TestTheOverviewScoresTheLastVerdicts(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.troubledShop()
		first := sure(d.Overview.Get(d.ctx))
		d.same("health", first.Health, store.Health{ActiveChecks: 3, Passing: 1, Warning: 1, Failing: 1})
		d.same("figures", []any{*first.Score, first.Anomalies[store.Active], len(first.Newest), first.Troubled[0].Name}, []any{50.0, int64(2), 2, "orders"})

		d.ahead.Store(int64(3 * 24 * time.Hour))
		d.put("orders.csv", "id,amount", "1,10")
		d.scan()
		later := sure(d.Overview.Get(d.ctx))
		d.same("a check that cannot be evaluated is no pass", later.Health, store.Health{ActiveChecks: 3, Passing: 2, Erroring: 1})
		d.same("erroring", each(later.Errors, func(c checks.Check) string { return c.Name }), []string{"city"})
		trend := each(later.Datastores[0].Trend, func(p store.ScorePoint) int { return int(p.Score) })
		d.same("trend", []int{trend[0], trend[1], trend[len(trend)-1]}, []int{50, 50, 66})
		d.same("the container's", sure(d.Overview.Trend(d.ctx, d.id, d.container("orders").ID, 30)), later.Datastores[0].Trend)
		d.same("unjudged", d.container("customers").Score == nil, true)
	})
}
