package operationtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// atFirstRead acts once, when the operation has opened a container and is about to query it.
func atFirstRead(act func(operationID int64)) func(operation.Event) {
	var once sync.Once
	return func(event operation.Event) {
		if event.Container != "" {
			once.Do(func() { act(event.OperationID) })
		}
	}
}

func (w *workspace) runWith(s settings, progress func(operation.Event)) report.Result {
	w.t.Helper()
	if s.Profile == "" {
		s.Profile = operation.ProfileOff
	}
	return must(w.Operations.Run(w.ctx, w.id, runner.RunRequest{Settings: s, Progress: progress}))(w.t)
}

func (w *workspace) abortAtFirstRead(s settings) report.Result {
	w.t.Helper()
	return w.runWith(s, atFirstRead(func(id int64) { ok(w.t, w.Operations.Abort(w.ctx, id)) }))
}

// gated makes views a, b ... with one bad row each. Reading one waits while hold holds it.
func (w *workspace) gated(views ...string) *workspace {
	w.t.Helper()
	w.exec(`CREATE FUNCTION gate(view text) RETURNS boolean LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(hashtext(view)) IS NOT NULL'`)
	var checks []string
	for _, view := range views {
		w.exec(`CREATE VIEW %s AS SELECT n AS id, n - 1 AS v, n AS batch FROM generate_series(1, 5) n WHERE gate('%[1]s')`, view)
		checks = append(checks, view+`: {key: [id], incremental: batch, checks: [{name: `+view+`, rule: positive, field: v}]}`)
	}
	return w.register(w.db.URL).apply(strings.Join(checks, ", "))
}

func gatedViews(t *testing.T, stateURL string, views ...string) *workspace {
	t.Helper()
	t.Parallel()
	w := newWorkspace(t, stateURL)
	w.db = testengine.Postgres(t)
	return w.gated(views...)
}

// hold makes queries of the views wait, with no lock timeout to cut that short, until release is called.
func (w *workspace) hold(views ...string) (release func()) {
	w.t.Helper()
	options := must(w.Datastores.Get(w.ctx, w.id))(w.t).Options
	options.LockTimeoutSeconds = 600
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &options}))(w.t)
	tx := must(w.db.DB.BeginTx(w.ctx, nil))(w.t)
	for _, view := range views {
		must(tx.ExecContext(w.ctx, `SELECT pg_advisory_xact_lock(hashtext($1))`, view))(w.t)
	}
	return func() { ok(w.t, tx.Rollback()) }
}

func (w *workspace) awaitHeldQueries(count int) {
	w.t.Helper()
	eventually(w.t, fmt.Sprint(count, " held queries"), func() bool {
		return w.db.Text(w.t, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`) == fmt.Sprint(count)
	})
}

// start runs a scan beside the test, and gives a function that waits for its result.
func (w *workspace) start(ctx context.Context, on *service.Workspace) func() report.Result {
	var result report.Result
	var err error
	var running sync.WaitGroup
	running.Go(func() {
		result, err = on.Operations.Run(ctx, w.id, runner.RunRequest{Settings: settings{Profile: operation.ProfileOff}})
	})
	return func() report.Result {
		w.t.Helper()
		running.Wait()
		return must(result, err)(w.t)
	}
}

func (w *workspace) lastOperation() store.Operation {
	w.t.Helper()
	list := must(w.Operations.List(w.ctx, store.OperationFilter{}, store.Page{Limit: 1}))(w.t).Items
	if len(list) == 0 {
		return store.Operation{}
	}
	return list[0]
}

func (w *workspace) unitStatuses(id int64) (statuses []operation.Status) {
	w.t.Helper()
	for _, unit := range must(w.Operations.Units(w.ctx, id, store.Page{}))(w.t).Items {
		statuses = append(statuses, unit.Status)
	}
	return statuses
}

// onBothStates runs a test with the state in SQLite and in PostgreSQL.
func onBothStates(t *testing.T, test func(t *testing.T, stateURL string)) {
	t.Helper()
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, "") })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, testengine.Postgres(t).URL) })
}

func TestAbortCancelsTheQueryAndResumeDoesOnlyTheRest(t *testing.T) {
	onBothStates(t, func(t *testing.T, stateURL string) {
		w := gatedViews(t, stateURL, "a", "b", "c", "d")
		release := w.hold("b", "c", "d")
		wait := w.start(w.ctx, w.reopen())
		w.awaitHeldQueries(2)
		op := w.lastOperation()
		equal(t, w.unitStatuses(op.ID), []operation.Status{operation.Success, operation.Running, operation.Running, operation.Queued})
		_, err := w.Operations.Resume(w.ctx, op.ID, nil)
		refused(t, err, problem.Conflict, "still running")

		ok(t, w.Operations.Abort(w.ctx, op.ID))
		result := wait()
		w.awaitHeldQueries(0)
		equal(t, []any{result.Operation.Status, names(result), result.ExitCode(false)}, []any{"aborted", []string{"a"}, report.ExitError})
		refused(t, w.Operations.Abort(w.ctx, op.ID), problem.Conflict, "already ended")

		release()
		var read []string
		result = must(w.Operations.Resume(w.ctx, op.ID, func(event operation.Event) {
			if event.Finished {
				read = append(read, event.Container)
			}
		}))(t)
		equal(t, slices.Sorted(slices.Values(read)), []string{"b", "c", "d"})
		equal(t, verdicts(result), []string{"a fail 5/1", "b fail 5/1", "c fail 5/1", "d fail 5/1"})
		equal(t, w.lastOperation().Tallies, store.Tallies{Finished: 4, Records: 20, Failed: 4})
		_, err = w.Operations.Resume(w.ctx, op.ID, nil)
		refused(t, err, problem.Conflict, "nothing left")
	})
}

func TestCancellingTheCallerAbortsTheOperation(t *testing.T) {
	w := gatedViews(t, "", "a")
	release := w.hold("a")
	ctx, cancel := context.WithCancel(w.ctx)
	wait := w.start(ctx, w.Workspace)
	w.awaitHeldQueries(1)
	cancel()
	equal(t, wait().Operation.Status, "aborted")
	w.awaitHeldQueries(0)
	release()
	w.expect(incremental(), 1, "a fail 5/1")
}

func TestTwoRunsOfOneScanShareTheLimitAndDoubleNothing(t *testing.T) {
	onBothStates(t, func(t *testing.T, stateURL string) {
		w := gatedViews(t, stateURL, "a", "b", "c")
		release := w.hold("a", "b", "c")
		first, second := w.start(w.ctx, w.reopen()), w.start(w.ctx, w.reopen())
		eventually(t, "both to select", func() bool { return w.lastOperation().ID == 2 && w.lastOperation().Selected })
		w.awaitHeldQueries(2)
		equal(t, len(must(w.Store().RunningUnits(w.ctx))(t)), 2)
		release()
		equal(t, verdicts(first()), verdicts(second()))
		w.expectAnomalies("active record", "active record", "active record")
	})
}

func TestALockedTableTimesOutAloneAndCanBeResumed(t *testing.T) {
	w := shop(t)
	w.run(settings{})
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{LockTimeoutSeconds: 0.1}}))(t)
	tx := must(w.db.DB.BeginTx(w.ctx, nil))(t)
	must(tx.ExecContext(w.ctx, `LOCK items`))(t)
	result := w.expect(settings{}, 2, "named fail 2/1", "priced error", "item_id error", "paid pass 3/0", "order_id pass 3/0", "size pass")
	equal(t, result.Operation.Status, "failure")
	equal(t, w.check("items", "priced").Outcome, "error")
	ok(t, tx.Rollback())
	result = must(w.Operations.Resume(w.ctx, result.Operation.ID, nil))(t)
	equal(t, verdicts(result)[1:4], []string{"priced pass 1/0", "item_id pass 1/0", "paid pass 3/0"})
	equal(t, result.ExitCode(false), report.ExitFailed)
}

func (w *workspace) logOf(result report.Result) string {
	w.t.Helper()
	return fmt.Sprint(must(w.Operations.LogEntries(w.ctx, result.Operation.ID))(w.t))
}

func TestADroppedConnectionIsRetried(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	w.db = testengine.Postgres(t)
	w.exec(eventsTable + `; UPDATE events SET v = -1 WHERE id = 2`)
	proxy := testengine.NewProxy(t, w.db.URL)
	w.register(proxy.URL).apply(eventsChecks)
	for _, moment := range []string{"pg_attribute", "count(", "LIMIT"} {
		proxy.When(moment, proxy.Drop)
		contains(t, w.logOf(w.expect(settings{}, 1, "v fail 3/1")), "trying again")
		w.expectAnomalies("active record")
	}
}

func TestAConflictWithRecoveryOnAStandbyIsRetried(t *testing.T) {
	t.Parallel()
	primary := testengine.PrivatePostgres(t)
	db := primary.Database(t)
	db.Exec(t, eventsTable+`; UPDATE events SET v = -1 WHERE id = 2`)
	w := newWorkspace(t, "")
	w.db = must(primary.Standby(t, "max_standby_streaming_delay=0").Open(db.Name))(t)
	w.register(w.db.URL).apply(eventsChecks)
	w.expect(incremental(), 1, "v fail 3/1")

	// Once the counts are in, the scan holds the table, which stands in the way of replaying a change to it.
	var once sync.Once
	result := w.runWith(settings{}, func(event operation.Event) {
		if strings.Contains(event.Step, "example") {
			once.Do(func() {
				db.Exec(t, `ALTER TABLE events ADD note text; UPDATE events SET v = -1 WHERE id = 3`)
				eventually(t, "the replay", func() bool {
					var negative int
					// The replay cancels this query too, if it comes in its way.
					err := w.db.DB.QueryRowContext(w.ctx, `SELECT count(*) FROM events WHERE v < 0`).Scan(&negative)
					return err == nil && negative == 2
				})
			})
		}
	})
	contains(t, w.logOf(result), "trying again")
	equal(t, verdicts(result), []string{"v fail 3/2"})
	w.expectAnomalies("active record", "active record")
}

func TestCountsExamplesAndTheStartingPointComeFromOneSnapshot(t *testing.T) {
	w := events(t)
	w.exec(`UPDATE events SET v = -1 WHERE id = 1`)
	var once sync.Once
	result := w.runWith(settings{}, func(event operation.Event) {
		if strings.Contains(event.Step, "example") {
			once.Do(func() { w.event(4, "2026-05-02", -1); w.event(5, "2026-05-03", 1) })
		}
	})
	equal(t, failingIDs(result.Containers[0].Checks[0]), []string{"1"})
	w.expect(incremental(), 1, "v fail 3/1")
}

func TestATableDroppedDuringTheScanIsAnErrorOfItsOwn(t *testing.T) {
	w := shop(t)
	var once sync.Once
	result := w.runWith(settings{}, func(event operation.Event) {
		if event.Container != "" {
			once.Do(func() { w.exec(`DROP TABLE orders`) })
		}
	})
	equal(t, verdicts(result), []string{"named fail 2/1", "priced pass 1/0", "item_id pass 1/0", "paid error", "order_id error", "size error"})
}

func TestAContainerRemovedDuringTheScanLeavesTheOthersToFinish(t *testing.T) {
	w := shop(t)
	w.exec(`DROP TABLE customers`)
	gone := w.container("customers").ID
	var once sync.Once
	result := w.runWith(settings{}, func(event operation.Event) {
		if event.Container != "" {
			once.Do(func() { ok(t, w.Containers.Remove(w.ctx, gone)) })
		}
	})
	equal(t, []any{result.Operation.Status, names(result)}, []any{"success", []string{"items", "orders"}})
}

func TestContainersThatReferToOthersNeedNoConnectionBeyondTheLimit(t *testing.T) {
	w := shop(t)
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{Connections: 1}}))(t)
	w.apply(`big: {query: "SELECT id FROM orders WHERE amount > 10"},
		customers: {checks: [{name: known, rule: exists_in, field: id, ref: {container: big, field: id}}]}`)
	w.expect(settings{Tables: []string{"customers"}}, 1, "known fail 2/1")
}

func TestASourceThatCannotBeReachedFailsTheOperationWithTheCause(t *testing.T) {
	w := shop(t)
	port := must(testengine.FreePort())(t)
	_, err := w.Store().DB().ExecContext(w.ctx, `UPDATE datastores SET connection = json_set(connection, '$.port', ?)`, fmt.Sprint(port))
	ok(t, err)
	result, err := w.try(settings{})
	refused(t, err, problem.Unavailable, fmt.Sprint(port))
	equal(t, result.Operation.Status, "failure")
	equal(t, w.lastOperation().Resumable(), true)
}
