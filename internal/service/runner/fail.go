package runner

import (
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

// interrupt ends an operation whose source could not be read, or whose process died. Its kind is told of each
// container that it did not get to, so that none keeps an earlier pass.
func (r *Runner) interrupt(ctx context.Context, q *store.Queries, op store.Operation, cause string) error {
	units, err := pendingUnits(ctx, q, op)
	if err != nil {
		return err
	}
	for _, unit := range units {
		unit.Error = cause
		if err := r.failUnit(ctx, q, op, unit); err != nil {
			return err
		}
	}
	return r.end(ctx, q, op, operation.Failure, cause)
}

// pendingUnits gives the units that an operation has not finished. If it has none yet, they are made from the
// catalog of the last Sync, and are not stored.
func pendingUnits(ctx context.Context, q *store.Queries, op store.Operation) (pending []store.Unit, err error) {
	if op.Containers > 0 {
		units, err := q.Units(ctx, op.ID, store.Page{})
		for _, unit := range units.Items {
			if !unit.Status.Ended() {
				pending = append(pending, unit)
			}
		}
		return pending, err
	}
	entries, err := selection.LastKnown(ctx, q, op.DatastoreID, op.Settings)
	run := &Run{Operation: op}
	return lists.Map(entries, run.NewUnit), err
}

// failUnit has the operation's kind store what follows from the failure of a unit that no task holds.
func (r *Runner) failUnit(ctx context.Context, q *store.Queries, op store.Operation, unit store.Unit) error {
	kind, err := r.kind(op.Type)
	if problem.Is(err, problem.Invalid) { // another version of Assay queued it, and it must still be able to end
		return nil
	}
	container, err := q.Container(ctx, unit.ContainerID)
	if err != nil {
		return err
	}
	return kind.Fail(ctx, q, op, unit, container)
}

// nothingAsserted says why a scan that gave no verdict is a failure, and what to do about it.
func nothingAsserted(op store.Operation) string {
	const cause = "no check was asserted; "
	switch {
	case op.Unfinished > 0 || len(op.Refusals) > 0:
		return cause + "mend the containers that could not be read"
	case op.Containers == 0:
		return cause + "its tables, tags and checks select no container, so change the selection"
	case op.Settings.Profile == operation.ProfileOff || op.Settings.Infer == operation.InferOff:
		return cause + "add checks, widen the selection, or run `assay profile` to infer some"
	}
	return cause + "add or activate checks, or widen the selection"
}
