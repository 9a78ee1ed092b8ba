package runner

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Demand says that an operation has room for more workers than it has.
type Demand struct {
	OperationID int64
	// Workers is how many it can use in all, those that it has included.
	Workers int
}

// Dispatch is what a server does every moment or so: it reaps, queues the schedules that are due, and says which
// operations are waiting for workers.
func (r *Runner) Dispatch(ctx context.Context) ([]Demand, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	if err := r.Reap(ctx); err != nil {
		return nil, err
	}
	if err := r.Scheduler.QueueDue(ctx); err != nil {
		return nil, err
	}
	open, err := r.Store.OpenOperations(ctx)
	if err != nil || len(open) == 0 {
		return nil, err
	}
	running, err := r.Store.RunningUnits(ctx)
	if err != nil {
		return nil, err
	}
	var demands []Demand
	for _, op := range open {
		if !op.Shared {
			continue
		}
		datastore, err := r.Store.Datastore(ctx, op.DatastoreID)
		if err != nil {
			return nil, err
		}
		if workers := workersFor(op, running, datastore.Options.Connections); workers > 0 {
			demands = append(demands, Demand{OperationID: op.ID, Workers: workers})
		}
	}
	return demands, nil
}

// workersFor is how many workers an operation can use, or 0 when it has no room for another.
func workersFor(op store.Operation, running []store.Unit, connections int) int {
	own, free := 0, connections
	for _, unit := range running {
		if unit.OperationID == op.ID {
			own++
		}
		if unit.DatastoreID == op.DatastoreID {
			free--
		}
	}
	waiting := int(op.Containers-op.Finished-op.Unfinished) - own
	switch {
	case op.Status == operation.Queued && (!op.Selected || waiting == 0): // one worker syncs it, or ends it
		return 1
	case !op.Selected || waiting <= 0 || free <= 0:
		return 0
	}
	return own + min(waiting, free)
}

// Work is one of a server's workers. It joins a queued operation and works on one unit after another, until none
// is left that it may claim. When ctx ends, its current unit goes back to the queue.
func (r *Runner) Work(ctx context.Context, id int64) error {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	owner, err := r.Store.Own(ctx)
	if err != nil {
		return err
	}
	defer func() {
		uncancelled := context.WithoutCancel(ctx)
		err := r.Store.Write(uncancelled, func(q *store.Queries) error { return q.ReturnUnits(uncancelled, owner.ID) })
		owner.Release()
		if err == nil {
			err = r.Reap(uncancelled)
		}
		if err != nil {
			r.Log.ErrorContext(ctx, "a worker could not hand back its work", "operation", id, "error", err)
		}
	}()
	run := &Run{runner: r, owner: owner.ID}
	joined, err := run.join(ctx, id)
	if err != nil || !joined {
		return err
	}
	if err := run.execute(auth.LocalAs(ctx, run.Operation.Actor)); problem.Is(err, problem.Internal) {
		return err
	}
	return nil // any other failure is the operation's, and is recorded with it
}

// join takes up a shared operation. It reports false if there is nothing in it for another worker.
func (r *Run) join(ctx context.Context, id int64) (joined bool, err error) {
	err = r.runner.Store.Write(ctx, func(q *store.Queries) (err error) {
		r.Operation, err = q.Operation(ctx, id)
		switch op := r.Operation; {
		case problem.Is(err, problem.NotFound):
			return nil
		case err != nil || !op.Shared || op.Status.Ended():
			return err
		case op.Status == operation.Running:
			joined = op.Selected // the Sync is one worker's job
			return nil
		}
		joined = true
		return r.start(ctx, q)
	})
	return joined, err
}
