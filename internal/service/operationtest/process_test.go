package operationtest

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/server/jobs"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

const errandVariable = "OPERATIONTEST_ERRAND"

// errand is what a second process, which is this test binary again, is to do.
type errand struct {
	Home, StateURL string
	Now            time.Time
	// Serve makes it a server with one worker. Otherwise it runs Settings on Datastore.
	Serve     bool
	Datastore int64
	Settings  settings
	// It kills itself Delay after its DieAt'th step, if that is set.
	DieAt int
	Delay time.Duration
}

func TestMain(m *testing.M) {
	var e errand
	if json.Unmarshal([]byte(os.Getenv(errandVariable)), &e) != nil {
		testengine.DisableKeepAlives()
		os.Exit(m.Run())
	}
	if err := e.run(auth.Local(context.Background())); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func (e errand) run(ctx context.Context) error {
	svc, err := service.Open(ctx, service.Config{Home: e.Home, StateURL: e.StateURL, Key: testKey, Sources: sources(), Now: func() time.Time { return e.Now }})
	if err != nil {
		return err
	}
	if e.Serve {
		return jobs.Runner{Workspace: svc, Workers: 1}.Run(ctx)
	}
	self, err := os.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	steps := 0
	_, err = svc.Operations.Run(ctx, e.Datastore, runner.RunRequest{Settings: e.Settings, Progress: func(operation.Event) {
		if steps++; steps == e.DieAt {
			time.AfterFunc(e.Delay, func() { _ = self.Kill() })
		}
	}})
	return err
}

func (w *workspace) spawn(e errand) *exec.Cmd {
	w.t.Helper()
	e.Home, e.StateURL, e.Now, e.Datastore = w.config.Home, w.config.StateURL, w.pass(0), w.id
	cmd := exec.CommandContext(w.ctx, must(os.Executable())(w.t))
	cmd.Env, cmd.Stderr = append(os.Environ(), errandVariable+"="+string(must(json.Marshal(e))(w.t))), os.Stderr
	ok(w.t, cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by then
	return cmd
}

// expireLeases stands in for the time that a dead process's lease takes to run out. Live ones renew theirs.
func (w *workspace) expireLeases(owners ...string) {
	w.t.Helper()
	for _, owner := range owners {
		must(w.Store().DB().ExecContext(w.ctx, `UPDATE leases SET expires_at = 0 WHERE owner = $1`, owner))(w.t)
	}
}

func TestKillingAScanAtAnyMomentLosesAndDoublesNothing(t *testing.T) {
	const tables, rounds = 4, 16
	w := onPostgres(t, `CREATE TABLE t0 (id int PRIMARY KEY, batch int, v int)`)
	var checks []string
	for n := range tables {
		w.exec(`CREATE TABLE IF NOT EXISTS t%d (LIKE t0 INCLUDING ALL)`, n)
		checks = append(checks, fmt.Sprintf(`t%d: {incremental: batch, checks: [{name: v, rule: positive, field: v}, {name: size, rule: volumetric, min: 0}]}`, n))
	}
	w.apply(strings.Join(checks, ", "))
	s := settings{Incremental: true, Profile: operation.ProfileOff, MaxAnomalies: new(rounds / 2)}
	random, interrupted := rand.New(rand.NewPCG(9, 9)), 0
	for round := 1; round <= rounds; round++ {
		for n := range tables {
			w.exec(`INSERT INTO t%d VALUES (%d, %[2]d, -1)`, n, round)
		}
		_ = w.spawn(errand{Settings: s, DieAt: round, Delay: time.Duration(random.IntN(3000)) * time.Microsecond}).Wait() // it is killed
		op := w.lastOperation()
		equal(t, op.Status.Ended(), true)
		equal(t, slices.Contains(w.unitStatuses(op.ID), operation.Running), false)
		if op.Resumable() {
			interrupted++
			contains(t, op.Error, "resume")
			must(w.Operations.Resume(w.ctx, op.ID, nil))(t)
		}
		equal(t, verdicts(must(w.Operations.Result(w.ctx, op.ID))(t)),
			slices.Repeat([]string{fmt.Sprintf("v fail %d/%[1]d", min(round, 2)), "size pass"}, tables))
	}
	equal(t, interrupted > rounds/4, true)
	counts := map[string]int64{}
	for _, anomaly := range w.anomalies(store.AnomalyStatuses()...) {
		if counts[string(anomaly.Kind)]++; anomaly.Failing != nil {
			counts["rolled up"] += *anomaly.Failing
		}
	}
	equal(t, counts, map[string]int64{"record": tables * rounds / 2, "shape": tables, "rolled up": tables * rounds / 2})
	equal(t, len(must(w.Checks.Measurements(w.ctx, w.check("t3", "size").ID))(t)), rounds)
}

func TestTwoProcessesStartingTheSameFirstScanProfileAndInferOnce(t *testing.T) {
	w := onFiles(t, "a.csv", numbers(300, "301,red,\n"), "b.csv", numbers(200, ""))
	for _, process := range []*exec.Cmd{w.spawn(errand{}), w.spawn(errand{})} {
		ok(t, process.Wait())
	}
	ops := must(w.Operations.List(w.ctx, store.OperationFilter{Status: operation.Success}, store.Page{}))(t).Items
	equal(t, []int64{int64(len(ops)), ops[0].Profiled + ops[1].Profiled, ops[0].Passed}, []int64{2, 2, ops[1].Passed})
	w.expectAnomalies("active record")
}

func TestAWorkerWhoseLeaseRanOutCannotCommit(t *testing.T) {
	w := gatedViews(t, testengine.Postgres(t).URL, "a")
	op := must(w.Operations.Enqueue(w.ctx, w.id, settings{Profile: operation.ProfileOff}))(t)
	release := w.hold("a")
	var workers sync.WaitGroup
	work := func() {
		if err := w.Operations.Work(w.ctx, op.ID); err != nil {
			t.Error(err)
		}
	}
	workers.Go(work)
	w.awaitHeldQueries(1)
	silent := must(w.Store().RunningUnits(w.ctx))(t)[0].Owner
	eventually(t, "the container to be taken back", func() bool { w.expireLeases(silent); return w.lastOperation().Status == operation.Queued })
	workers.Go(work)
	w.awaitHeldQueries(2)
	release()
	workers.Wait()
	equal(t, w.lastOperation().Tallies, store.Tallies{Finished: 1, Records: 5, Failed: 1})
	equal(t, verdicts(must(w.Operations.Result(w.ctx, op.ID))(t)), []string{"a fail 5/1"})
}

func TestThreeServersFinishEachContainerOnceThoughOneIsKilled(t *testing.T) {
	views := []string{"a", "b", "c", "d", "e", "f"}
	w := gatedViews(t, testengine.Postgres(t).URL, views...)
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{Connections: 3}}))(t)
	release := w.hold(views...)
	must(w.Schedules.Create(w.ctx, w.id, schedules.ScheduleInput{Name: "hourly", Rule: recur.Rule{Every: recur.Hourly}, Settings: settings{Profile: operation.ProfileOff}}))(t)
	w.pass(time.Hour)
	victim := w.spawn(errand{Serve: true})
	w.awaitHeldQueries(1)
	owner := must(w.Store().RunningUnits(w.ctx))(t)[0].Owner
	w.spawn(errand{Serve: true})
	w.spawn(errand{Serve: true})
	w.awaitHeldQueries(3)

	ok(t, victim.Process.Kill())
	_ = victim.Wait() // it was killed
	release()
	w.expireLeases(owner)
	eventually(t, "the scan to end", func() bool { return w.lastOperation().Status.Ended() })
	op := w.lastOperation()
	equal(t, []any{op.ID, op.Status, op.Tallies}, []any{int64(1), operation.Success, store.Tallies{Finished: 6, Records: 30, Failed: 6}})
	equal(t, len(verdicts(must(w.Operations.Result(w.ctx, op.ID))(t))), 6)
	w.expectAnomalies(slices.Repeat([]string{"active record"}, 6)...)
}

// serve runs a server in this process until stop is called.
func (w *workspace) serve() (stop func()) {
	ctx, cancel := context.WithCancel(w.ctx)
	runner := jobs.Runner{Workspace: w.reopen()}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := runner.Run(ctx); err != nil {
			w.t.Error(err)
		}
	})
	stop = func() { cancel(); serving.Wait() }
	w.t.Cleanup(stop)
	return stop
}

func TestAServerThatStopsOrDiesLeavesItsOperationForTheNext(t *testing.T) {
	w := gatedViews(t, "", "a", "b", "c")
	release := w.hold("b", "c")
	op := must(w.Operations.Enqueue(w.ctx, w.id, settings{Profile: operation.ProfileOff}))(t)
	waiting := []operation.Status{operation.Success, operation.Queued, operation.Queued}

	stop := w.serve()
	w.awaitHeldQueries(2)
	stop()
	w.awaitHeldQueries(0)
	equal(t, []any{w.lastOperation().Status, w.unitStatuses(op.ID)}, []any{operation.Queued, waiting})

	server := w.spawn(errand{Serve: true})
	w.awaitHeldQueries(1)
	ok(t, server.Process.Kill())
	_ = server.Wait() // it was killed
	equal(t, []any{w.lastOperation().Status, w.unitStatuses(op.ID)}, []any{operation.Queued, waiting})

	release()
	w.serve()
	w.expect(settings{Tables: []string{"a"}}, 1, "a fail 5/1") // the command line works beside it
	eventually(t, "the scan to end", func() bool { return must(w.Operations.Get(w.ctx, op.ID))(t).Status == operation.Success })
	w.expectAnomalies("active record", "active record", "active record")
}
