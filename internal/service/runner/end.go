package runner

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// end closes an operation. Every ending passes through here once, in the transaction that records it.
func (r *Runner) end(
	ctx context.Context, q *store.Queries, op store.Operation, status operation.Status, cause string,
) error {
	if err := q.AbortUnits(ctx, op.ID); err != nil {
		return err
	}
	errorCount, err := q.CountErrors(ctx, op.ID) // the tallies lack the checks of containers that failed
	if err != nil {
		return err
	}
	op.Status, op.Error, op.Errors, op.Owner, op.EndedAt = status, cause, errorCount, "", r.Now()
	if err := q.SaveOperation(ctx, op); err != nil {
		return err
	}
	if err := r.Notifier.OperationEnded(ctx, q, op); err != nil {
		return err
	}
	message := "ended: " + string(status)
	if cause != "" {
		message += ": " + cause
	}
	return r.addLog(ctx, q, op.ID, "", message)
}

// endIfDone ends an operation once none of its units is queued or running. It is a failure if a resume could
// finish some unit, or if it is a scan that asserted nothing. A container that can never be opened costs only itself.
func (r *Runner) endIfDone(ctx context.Context, q *store.Queries, op store.Operation) (ended bool, err error) {
	open, err := q.HasUnits(ctx, op.ID, operation.Queued, operation.Running)
	if err != nil || open || !op.Selected {
		return false, err
	}
	op.Containers = op.Finished + op.Unfinished // fewer than were selected, if one has been removed since
	faults, err := q.UnitFaults(ctx, op.ID)
	if err != nil {
		return false, err
	}
	switch {
	case slices.ContainsFunc(faults, problem.Code.Retryable):
		cause := console.Count(op.Unfinished, "container") + " could not be finished; resume the operation to try again"
		return true, r.end(ctx, q, op, operation.Failure, cause)
	case op.AssertedNothing():
		return true, r.end(ctx, q, op, operation.Failure, nothingAsserted(op))
	}
	return true, r.end(ctx, q, op, operation.Success, "")
}

// Abort stops an operation, whichever process runs it. Its query is cancelled in the source, and the containers
// that it has finished stay finished.
func (r *Runner) Abort(ctx context.Context, id int64) error {
	if _, err := r.operationFor(ctx, auth.Editor, id); err != nil {
		return err
	}
	return r.Store.Write(ctx, func(q *store.Queries) error {
		op, err := q.Operation(ctx, id)
		if err != nil {
			return err
		}
		if op.Status.Ended() {
			return problem.New(problem.Conflict, "operation %d has already ended: %s", id, op.Status)
		}
		if err := r.addLog(ctx, q, id, "", "aborted by "+auth.Actor(ctx)); err != nil {
			return err
		}
		if err := audit(ctx, q, "operation.abort", op); err != nil {
			return err
		}
		return r.end(ctx, q, op, operation.Aborted, "")
	})
}
