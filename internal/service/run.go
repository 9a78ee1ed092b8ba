package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/failedrows"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// RunRequest is an operation to run in this process.
type RunRequest struct {
	Settings operation.Settings
	// Files are applied after the Sync. The operation then keeps to their containers and checks.
	Files []checkfile.File
	// Layout is laid over the settings of each selected file pattern, and stays for later runs.
	Layout schema.FileSettings
	// FailedRows, if set, takes every failing row. It is no setting, so neither the API nor a schedule can name a path.
	FailedRows *failedrows.Folder
	// Progress, if set, hears each step. It is never called from two goroutines at once.
	Progress func(operation.Event)
}

func (r RunRequest) resolved() (operation.Settings, error) {
	settings := r.Settings
	if len(r.Files) > 0 {
		settings.ChecksFiles = lists.Map(r.Files, func(file checkfile.File) operation.ChecksFile {
			names := lists.Map(file.Containers, func(c checkfile.Container) string { return c.Name })
			return operation.ChecksFile{ID: file.ID, Path: file.Path, Containers: names}
		})
	}
	return settings.Resolve()
}

// Run does a Sync, a Profile or a Scan in this process. Cancelling ctx aborts it, and still gives the result of
// the containers that were finished. An error means that the operation as a whole could not be done.
func (s *Service) Run(ctx context.Context, datastoreID int64, request RunRequest) (report.Result, error) {
	if err := auth.Require(ctx, auth.Editor, datastoreID); err != nil {
		return report.Result{}, err
	}
	settings, err := request.resolved()
	if err != nil {
		return report.Result{}, err
	}
	if err := prepareFailedRows(ctx, request); err != nil {
		return report.Result{}, err
	}
	return s.runHere(ctx, s.fresh(datastoreID, settings), request)
}

// Rerun runs a new operation with the settings of an earlier one, as Run does.
func (s *Service) Rerun(ctx context.Context, id int64, progress func(operation.Event)) (report.Result, error) {
	op, err := s.operationFor(ctx, auth.Editor, id)
	if err != nil {
		return report.Result{}, err
	}
	return s.runHere(ctx, s.fresh(op.DatastoreID, op.Settings), RunRequest{Progress: progress})
}

// Resume does an operation's unfinished containers, as Run does. The result holds all of its containers.
func (s *Service) Resume(ctx context.Context, id int64, progress func(operation.Event)) (report.Result, error) {
	if _, err := s.operationFor(ctx, auth.Editor, id); err != nil {
		return report.Result{}, err
	}
	return s.runHere(ctx, s.resumed(id), RunRequest{Progress: progress})
}

func (s *Service) runHere(ctx context.Context, queue queuer, request RunRequest) (report.Result, error) {
	owner, err := s.store.Own(ctx)
	if err != nil {
		return report.Result{}, err
	}
	defer owner.Release()
	if err := s.reap(ctx); err != nil {
		return report.Result{}, err
	}
	r := &run{Service: s, owner: owner.ID, request: request}
	err = s.store.Write(ctx, func(q *store.Queries) (err error) {
		if r.op, err = queue(ctx, q); err != nil {
			return err
		}
		r.op.Shared = false
		return r.take(ctx, q)
	})
	if err != nil {
		return report.Result{}, err
	}
	failure := r.execute(ctx)
	result, err := s.resultOf(context.WithoutCancel(ctx), r.op.ID)
	if failure != nil {
		return result, failure
	}
	return result, err
}

// run is one process's part in an operation.
type run struct {
	*Service
	// op is the operation as it was when this process took it up.
	op      store.Operation
	owner   string
	request RunRequest
	// connections is how many of the datastore's containers may be worked on at once, by all processes.
	connections int

	// site is opened by the Sync, or else when the first container has been claimed.
	site *site

	reporting sync.Mutex
	done      int
}

// errOusted means that the operation was aborted or taken over, so that this process may write no more of it.
var errOusted = errors.New("the operation is no longer this process's")

// take makes a queued operation a running one.
func (r *run) take(ctx context.Context, q *store.Queries) error {
	r.op.Status, r.op.Owner, r.op.AsOf = operation.Running, r.owner, r.now()
	if r.op.StartedAt.IsZero() {
		r.op.StartedAt = r.op.AsOf
	}
	if !r.op.Selected {
		r.op.Attempt++
	}
	return q.SaveOperation(ctx, r.op)
}

// current reads the operation, or gives errOusted.
func (r *run) current(ctx context.Context, q *store.Queries) (store.Operation, error) {
	op, err := q.Operation(ctx, r.op.ID)
	if problem.Is(err, problem.NotFound) || err == nil && (op.Status.Ended() || op.Attempt != r.op.Attempt) {
		return op, errOusted
	}
	return op, err
}

// execute does this process's part, and records a failure of the whole operation, which it also returns.
func (r *run) execute(ctx context.Context) error {
	working, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { r.watch(working, stop) })
	err := r.work(working)
	ousted := errors.Is(err, errOusted) || errors.Is(context.Cause(working), errOusted)
	stop(nil)
	watcher.Wait()
	if r.site != nil {
		r.site.Close()
	}
	if err == nil {
		if err := r.pruneDaily(ctx); err != nil {
			r.log.ErrorContext(ctx, "old history could not be pruned", "error", err)
		}
	}
	switch {
	case err == nil || ousted:
		return nil
	case ctx.Err() != nil && r.op.Shared: // the server is stopping, and another will go on
		return nil
	case ctx.Err() != nil:
		return r.conclude(context.WithoutCancel(ctx), operation.Aborted, "")
	}
	return errors.Join(err, r.conclude(ctx, operation.Failure, mask.Scrub(err.Error())))
}

func (r *run) conclude(ctx context.Context, status operation.Status, cause string) error {
	return r.store.Write(ctx, func(q *store.Queries) error {
		op, err := r.current(ctx, q)
		if err == nil {
			return r.end(ctx, q, op, status, cause)
		}
		if errors.Is(err, errOusted) {
			return nil
		}
		return err
	})
}

// pause is how often a run looks whether it has been aborted, or whether its turn has come.
const pause = 100 * time.Millisecond

// watch stops the work when another process aborts the operation.
func (r *run) watch(ctx context.Context, stop context.CancelCauseFunc) {
	for sleep(ctx, 2*pause) == nil {
		if _, err := r.current(ctx, r.store.Queries); errors.Is(err, errOusted) {
			stop(err)
		}
	}
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *run) work(ctx context.Context) error {
	datastore, err := r.store.Datastore(ctx, r.op.DatastoreID)
	if err != nil {
		return err
	}
	r.connections = max(datastore.Options.Connections, 1)
	if !r.op.Selected {
		if err := r.prepare(ctx); err != nil {
			return err
		}
	}
	if r.op.Shared {
		return r.lane(ctx)
	}
	lanes, ctx := errgroup.WithContext(ctx)
	for range max(1, min(r.connections, int(r.op.Containers))) {
		lanes.Go(func() error { return r.lane(ctx) })
	}
	return lanes.Wait()
}

// tell reports a step.
func (r *run) tell(event operation.Event) {
	if r.request.Progress == nil {
		return
	}
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if event.Finished && event.Container != "" {
		r.done++
	}
	event.OperationID, event.Done, event.Total = r.op.ID, int(r.op.Finished)+r.done, int(r.op.Containers)
	r.request.Progress(event)
}

// retry runs work again, after growing waits, while it loses its connection or meets a conflict in the source.
func (r *run) retry(ctx context.Context, container string, work func() error) error {
	const firstWait, lastWait = 100 * time.Millisecond, 7 * time.Second
	err := work()
	if !problem.Is(err, problem.Transient) {
		return err
	}
	// A source that has just dropped a connection may refuse new ones for a while.
	for wait := firstWait; wait < lastWait && (problem.Is(err, problem.Transient) || problem.Is(err, problem.Unavailable)); wait *= 4 {
		message := fmt.Sprintf("trying again in %s: %s", wait, mask.New(mask.Policy{All: true}).Message(nil, err.Error()))
		if err := r.store.Write(ctx, func(q *store.Queries) error { return r.note(ctx, q, r.op.ID, container, message) }); err != nil {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
		err = work()
	}
	return err
}
