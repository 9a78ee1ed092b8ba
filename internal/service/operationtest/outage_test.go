package operationtest

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

func twoTables(t *testing.T) *workspace {
	t.Helper()
	const rows = "id,loaded_at\n1,2026-05-01 10:00:00\n"
	return onFiles(t, "a.csv", rows, "b.csv", rows).apply(`
		a: {tags: [billing], checks: [{name: a_id, rule: positive, field: id}]},
		b: {checks: [{name: b_id, rule: positive, field: id}]}`)
}

// cutOff takes the folder away until the function that it returns is called.
func (w *workspace) cutOff() (restore func()) {
	ok(w.t, os.Rename(w.folder, w.folder+"-away"))
	return func() { ok(w.t, os.Rename(w.folder+"-away", w.folder)) }
}

func (w *workspace) lastScanIncomplete() bool {
	return len(must(w.Overview.Get(w.ctx))(w.t).Incomplete()) > 0
}

func TestAnOutageShowsInTheScoreUntilAScanLooksAgain(t *testing.T) {
	w := twoTables(t)
	w.run(settings{})
	restore := w.cutOff()
	equal(t, must(w.Datastores.Resolve(w.ctx, datastores.Target{Text: w.folder}))(t).ID, w.id)

	_, _ = w.try(settings{Tables: []string{"a"}})
	equal(t, w.score(), 50)
	_, _ = w.try(settings{})
	equal(t, w.score(), 0)
	equal(t, w.check("b", "b_id").Outcome, scan.Error)
	equal(t, w.lastOperation().Errors, 2)
	equal(t, w.lastScanIncomplete(), true)

	restore()
	w.expect(settings{Incremental: true}, 0, "a_id skipped", "b_id skipped")
	equal(t, w.score(), 100)
	equal(t, w.lastScanIncomplete(), false)
}

func TestAResumeAfterAnOutageForgetsItsErrorsAndSendsItsNews(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(0)).apply(cityCheck)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{})
	w.write("orders.csv", ordersLacking(1))
	restore := w.cutOff()
	_, _ = w.try(settings{})
	r.hears("changes: error / 0")
	restore()
	equal(t, verdicts(must(w.Operations.Resume(w.ctx, w.lastOperation().ID, nil))(t)), []string{"city fail 2/1"})
	equal(t, w.lastOperation().Errors, 0)
	r.hears("changes: failed orders/city 1", "changes: recovered / 0")
}

func TestADeadProcessLeavesNoPassBehind(t *testing.T) {
	w := twoTables(t)
	w.run(settings{})
	op := runner.NewOperation(w.id, w.lastOperation().Settings, "local", w.Now())
	op.Status, op.Shared, op.Owner = operation.Running, false, "gone"
	ok(t, w.Store().AddOperation(w.ctx, &op))
	ok(t, w.Operations.Reap(w.ctx))
	equal(t, w.score(), 0)
}

func TestATableThatIsGoneKeepsNoPassWhateverNoticesItFirst(t *testing.T) {
	for name, first := range map[string]settings{
		"a profile":       {Type: operation.Profile, Infer: operation.InferOff},
		"a metadata scan": {Categories: []operation.Category{operation.Metadata}},
	} {
		t.Run(name, func(t *testing.T) {
			w := twoTables(t)
			w.run(settings{})
			ok(t, os.Remove(w.folder+"/b.csv"))
			w.run(first)
			w.run(settings{})
			equal(t, w.score(), 50)
			contains(t, string(w.expect(settings{}, 2, "a_id pass 1/0", "b_id error").Containers[1].Error), "assay container remove")
		})
	}
}

func TestAMistakeInTheRequestLeavesTheScore(t *testing.T) {
	w := twoTables(t)
	w.run(settings{})
	before := w.lastOperation().ID
	for _, since := range []string{"yesterday", "42"} {
		_, err := w.try(settings{Incremental: true, Since: since})
		refused(t, err, problem.Invalid, since)
		_, err = w.Operations.Enqueue(w.ctx, w.id, settings{Incremental: true, Since: since})
		refused(t, err, problem.Invalid, since)
	}
	equal(t, w.lastOperation().ID, before)

	w.write("new.csv", "id,batch_id\n1,1\n")
	_, err := w.try(settings{Incremental: true, Since: "2026-01-01"})
	refused(t, err, problem.Invalid, "batch_id")
	_, err = w.try(settings{Tables: []string{"typo"}})
	refused(t, err, problem.NotFound, "typo")
	equal(t, w.score(), 100)
}

func TestAScanThatAssertsNothingFails(t *testing.T) {
	w := onFiles(t, "t.csv", "id\n1\n")
	r := w.listen(alerts.NewAlert{Name: "all"})
	for _, s := range []settings{{}, {Categories: []operation.Category{operation.Metadata}}} {
		contains(t, w.expect(s, 2).Operation.Error, "no check was asserted")
		equal(t, w.lastScanIncomplete(), true)
	}
	r.hears("changes: error / 0")
}

func TestAWarningIsNoFailure(t *testing.T) {
	w := onFiles(t, "t.csv", "id\n-1\n").apply(`t: {checks: [{name: id, rule: positive, field: id, severity: warn}]}`)
	w.expect(settings{}, 0, "id fail 1/1")
	op := w.lastOperation()
	equal(t, results.Faults(op), []string{"1 warning"})
	units := must(w.Operations.Units(w.ctx, op.ID, store.Page{}))(t).Items
	count := must(w.Operations.OutcomeCounts(w.ctx, op.ID, units))(t)[units[0].ContainerID]
	equal(t, []int64{count.Failed, count.Warned}, []int64{0, 1})
}

func TestALostRecoveryComesWithTheNextScan(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1)).apply(cityCheck)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{})
	r.hears("digest: failed orders/city 1")
	w.write("orders.csv", ordersLacking(0))
	r.refusal.Store(http.StatusNotFound)
	for range 2 {
		w.run(settings{})
		r.hears()
	}
	r.refusal.Store(0)
	w.run(settings{Incremental: true})
	r.hears("changes: recovered orders/city 0")
	w.run(settings{})
	r.hears()
}

var hourly = recur.Rule{Every: recur.Hourly}

func TestAScheduleUsesItsThresholdOnce(t *testing.T) {
	w := twoTables(t)
	w.schedule(hourly, settings{Tables: []string{"a"}, Incremental: true, Since: "2026-01-01"})
	for _, since := range []string{"2026-01-01", ""} {
		w.verdictsAfter(time.Hour)
		equal(t, w.lastOperation().Settings.Since, since)
	}
}

func TestAScheduleThatNoServerRunsSaysSo(t *testing.T) {
	w := twoTables(t)
	w.schedule(hourly, settings{})
	w.pass(2 * time.Hour)
	contains(t, must(w.Warnings(w.ctx))(t)[0], "overdue")
	w.round()
	equal(t, must(w.Warnings(w.ctx))(t), nil)
}

func TestAScheduleFollowsARenamedTagAndCheck(t *testing.T) {
	w := twoTables(t)
	w.schedule(hourly, settings{Tags: []string{"billing"}, Checks: []string{"a_id", "a:a_id"}})
	must(w.Tags.Update(w.ctx, must(w.Tags.Find(w.ctx, "billing"))(t).ID, tags.TagChange{Name: new("finance")}))(t)
	must(w.Checks.Update(w.ctx, w.check("a", "a_id").ID, checks.CheckChange{Name: new("key")}))(t)
	equal(t, must(w.Warnings(w.ctx))(t), nil)
	equal(t, w.verdictsAfter(time.Hour), []string{"key pass 1/0"})
}

func TestAScheduleGoesOnWithoutARemovedTable(t *testing.T) {
	w := twoTables(t)
	w.schedule(hourly, settings{Tables: []string{"a", "b"}})
	ok(t, os.Remove(w.folder+"/b.csv"))
	w.run(settings{Type: operation.Sync})
	newWarnings := service.WatchWarnings(w.ctx, w.Workspace)
	ok(t, w.Containers.Remove(w.ctx, w.container("b").ID))
	contains(t, newWarnings()[0], `the table "b" is left out`)
	equal(t, w.verdictsAfter(time.Hour), []string{"a_id pass 1/0"})
}

func TestAScheduleWithNothingLeftFailsAndIsReportedOnce(t *testing.T) {
	w := twoTables(t)
	r := w.listen(alerts.NewAlert{Name: "all"})
	id := w.schedule(hourly, settings{Checks: []string{"a:a_id"}}).ID
	w.run(settings{})
	check := []int64{w.check("a", "a_id").ID}
	ok(t, w.Checks.SetStatus(w.ctx, check, store.CheckArchived, false))
	contains(t, must(w.Warnings(w.ctx))(t)[0], "a:a_id")
	for range 2 {
		w.verdictsAfter(time.Hour)
		w.run(settings{})
	}
	equal(t, must(w.Schedules.Get(w.ctx, id))(t).LastResult.Status, operation.Failure)
	r.hears("changes: error / 0")
	ok(t, w.Checks.SetStatus(w.ctx, check, store.CheckActive, false))
	w.verdictsAfter(time.Hour)
	r.hears("changes: recovered / 0")
}
