package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/clock"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// pollInterval is how often a run looks whether it has been aborted, or whether a unit has become free.
const pollInterval = 100 * time.Millisecond

// errClaimLost means that the operation or the unit was aborted, removed or taken over by another process. This
// process may store no more of it.
var errClaimLost = errors.New("the operation is no longer this process's")

// Run is one process's part in an operation.
type Run struct {
	// Operation is as it was when this process took it up.
	Operation store.Operation
	// Request is empty on a server, where an operation has only its stored settings.
	Request RunRequest
	// Concurrency is how many of the datastore's containers may be worked on at once, by all processes.
	Concurrency int

	runner *Runner
	kind   Kind
	// owner identifies this process's lease in the store.
	owner string

	// conn and catalog are set by connect: for the Sync, or else when the first unit has been claimed.
	conn    *connection.Conn
	catalog *catalog.Catalog

	// cacheMu guards definitions and allLabels, which are read on first use.
	cacheMu     sync.Mutex
	definitions []schema.Container
	allLabels   *labels.Index

	// progressMu guards finished, and the calls of Request.Progress.
	progressMu sync.Mutex
	finished   int
}

// start marks a queued operation as running in this process.
func (r *Run) start(ctx context.Context, q *store.Queries) error {
	op := &r.Operation
	op.Status, op.Owner, op.AsOf = operation.Running, r.owner, r.runner.Now()
	if op.StartedAt.IsZero() {
		op.StartedAt = op.AsOf
	}
	if op.WorkingSince.IsZero() {
		op.WorkingSince = op.AsOf
	}
	if !op.Selected {
		op.Attempt++
	}
	return q.SaveOperation(ctx, *op)
}

// reload reads the operation as it is stored now, or returns errClaimLost.
func (r *Run) reload(ctx context.Context, q *store.Queries) (store.Operation, error) {
	op, err := q.Operation(ctx, r.Operation.ID)
	if problem.Is(err, problem.NotFound) || err == nil && (op.Status.Ended() || op.Attempt != r.Operation.Attempt) {
		return op, errClaimLost
	}
	return op, err
}

// execute does this process's part. If the whole operation fails, it records that and returns the cause.
func (r *Run) execute(ctx context.Context) (failure error) {
	ctx, flush := r.runner.Store.GroupCommits(ctx)
	defer func() { failure = cmp.Or(flush(), failure) }()
	working, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { r.cancelOnAbort(working, cancel) })
	err := r.work(working)
	claimLost := errors.Is(err, errClaimLost) || errors.Is(context.Cause(working), errClaimLost)
	cancel(nil)
	watcher.Wait()
	r.disconnect()
	if err == nil {
		if err := r.runner.Pruner.PruneDaily(ctx); err != nil {
			r.runner.Log.ErrorContext(ctx, "old history could not be pruned", "error", err)
		}
	}
	switch {
	case err == nil || claimLost:
		return nil
	case ctx.Err() != nil && r.Operation.Shared: // the server is stopping, and another will go on
		return nil
	case ctx.Err() != nil:
		return r.endEarly(context.WithoutCancel(ctx), nil)
	}
	return errors.Join(err, r.endEarly(ctx, err))
}

// endEarly ends the operation before its units are done, unless another process has ended it. Without a failure,
// it is aborted.
func (r *Run) endEarly(ctx context.Context, failure error) error {
	return r.runner.Store.Write(ctx, func(q *store.Queries) error {
		op, err := r.reload(ctx, q)
		if errors.Is(err, errClaimLost) {
			return nil
		}
		if err != nil {
			return err
		}
		if failure == nil {
			return r.runner.end(ctx, q, op, operation.Aborted, "")
		}
		cause := mask.Scrub(failure.Error())
		op.Fault = problem.CodeOf(failure)
		// The source answered and the request was refused, which says nothing about the data.
		if r.conn != nil && !op.Selected && problem.IsPermanent(failure) {
			return r.runner.end(ctx, q, op, operation.Failure, cause)
		}
		return r.runner.interrupt(ctx, q, op, cause)
	})
}

// cancelOnAbort cancels the work when another process aborts the operation.
func (r *Run) cancelOnAbort(ctx context.Context, cancel context.CancelCauseFunc) {
	for clock.Sleep(ctx, 2*pollInterval) == nil {
		if _, err := r.reload(ctx, r.runner.Store.Queries); errors.Is(err, errClaimLost) {
			cancel(err)
		}
	}
}

// load finds the operation's kind and its datastore's concurrency.
func (r *Run) load(ctx context.Context) error {
	datastore, err := r.runner.Store.Datastore(ctx, r.Operation.DatastoreID)
	if err != nil {
		return err
	}
	r.Concurrency = max(datastore.Options.Connections, 1)
	r.kind, err = r.runner.kind(r.Operation.Type)
	return err
}

func (r *Run) work(ctx context.Context) error {
	if err := r.load(ctx); err != nil {
		return err
	}
	if !r.Operation.Selected {
		if err := r.prepare(ctx); err != nil {
			return err
		}
	}
	if r.Operation.Shared { // a server starts one Run for each worker
		return r.worker(ctx)
	}
	workers, ctx := errgroup.WithContext(ctx)
	for range max(1, min(r.Concurrency, int(r.Operation.Containers))) {
		workers.Go(func() error { return r.worker(ctx) })
	}
	return workers.Wait()
}

// Progress reports a step to whoever started the operation.
func (r *Run) Progress(event operation.Event) {
	if r.Request.Progress == nil {
		return
	}
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	if event.Finished && event.Container != "" {
		r.finished++
	}
	event.OperationID, event.Total = r.Operation.ID, int(r.Operation.Containers)
	event.Done = int(r.Operation.Finished) + r.finished
	r.Request.Progress(event)
}

// Retry calls work again, with exponential backoff, while it loses its connection or meets a conflict in the
// source. Each retry is logged under the container's name.
func (r *Run) Retry(ctx context.Context, container string, work func() error) error {
	const minBackoff, maxBackoff = 100 * time.Millisecond, 7 * time.Second
	err := work()
	if !problem.Is(err, problem.Transient) {
		return err
	}
	// A source that has just dropped a connection may refuse new ones for a while.
	mayRecover := func() bool { return problem.Is(err, problem.Transient) || problem.Is(err, problem.Unavailable) }
	for backoff := minBackoff; backoff < maxBackoff && mayRecover(); backoff *= 4 {
		cause := mask.New(mask.Policy{All: true}).ErrorText(nil, err)
		if err := r.log(ctx, container, fmt.Sprintf("trying again in %s: %s", backoff, cause)); err != nil {
			return err
		}
		if err := clock.Sleep(ctx, backoff); err != nil {
			return err
		}
		err = work()
	}
	return err
}

func (r *Run) log(ctx context.Context, container, message string) error {
	return r.runner.Store.Write(ctx, func(q *store.Queries) error {
		return r.runner.addLog(ctx, q, r.Operation.ID, container, message)
	})
}
