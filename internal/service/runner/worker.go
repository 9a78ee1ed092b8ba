package runner

import (
	"context"
	"errors"

	"github.com/assay-dq/assay/internal/base/clock"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/store"
)

// worker works on one unit after another, until none is left that it may claim.
func (r *Run) worker(ctx context.Context) error {
	var task *Task
	for {
		next, waiting, err := r.commitAndClaim(ctx, task)
		task = next
		switch {
		case err != nil:
		case task != nil:
			err = task.perform(ctx)
		case !waiting || r.Operation.Shared: // a server starts a worker again when there is room
			return ctx.Err()
		default:
			err = r.waitForRoom(ctx)
		}
		if errors.Is(err, errClaimLost) { // it may have lost only the container, which somebody has removed
			task = nil
			_, err = r.reload(ctx, r.runner.Store.Queries)
		}
		if err != nil {
			return err
		}
	}
}

// commitAndClaim commits the task that is done, if any, and claims the next unit, in one transaction. waiting
// means that units are left which cannot be claimed now.
func (r *Run) commitAndClaim(ctx context.Context, done *Task) (next *Task, waiting bool, err error) {
	// What has been read is worth keeping, also when the run is being stopped.
	uncancelled := context.WithoutCancel(ctx)
	err = r.runner.Store.Write(uncancelled, func(q *store.Queries) (err error) {
		if done != nil {
			if err := done.commit(uncancelled, q); err != nil {
				return err
			}
		}
		if ctx.Err() == nil {
			if next, err = r.claim(uncancelled, q); err != nil || next != nil {
				return err
			}
		}
		waiting, err = r.endOrWait(uncancelled, q)
		return err
	})
	if err == nil && done != nil && done.Unit.Status.Ended() {
		r.Progress(operation.Event{
			Stage: operation.Stage(r.Operation.Type), Container: done.Unit.Container, Finished: true,
		})
	}
	return next, waiting, err
}

// claim takes the next unit. It gives nil when there is none that may be worked on now.
func (r *Run) claim(ctx context.Context, q *store.Queries) (*Task, error) {
	unit, found, err := q.ClaimUnit(ctx, r.Operation, r.owner, r.Concurrency, r.runner.Now())
	if err != nil || !found {
		return nil, err
	}
	return &Task{Run: r, Unit: unit}, nil
}

// endOrWait ends the operation if all of its units are done, and otherwise reports whether any is still queued.
func (r *Run) endOrWait(ctx context.Context, q *store.Queries) (waiting bool, err error) {
	op, err := q.Operation(ctx, r.Operation.ID)
	if err != nil || op.Status.Ended() || op.Attempt != r.Operation.Attempt {
		return false, err
	}
	if ended, err := r.runner.endIfDone(ctx, q, op); err != nil || ended {
		return false, err
	}
	return q.HasUnits(ctx, op.ID, operation.Queued)
}

func (r *Run) waitForRoom(ctx context.Context) error {
	r.Progress(operation.Event{
		Stage: operation.Stage(r.Operation.Type), Step: "waiting for another operation on this datastore",
	})
	if err := clock.Sleep(ctx, pollInterval); err != nil {
		return err
	}
	return r.runner.Reap(ctx)
}
