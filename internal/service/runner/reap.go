package runner

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// maxDeaths is how many processes may die on one unit before it fails. A container that takes down every worker
// must not be retried for ever.
const maxDeaths = 5

// Reap cleans up what dead processes left running. Their units go back to the queue. An operation that servers
// share goes on; one that a command line ran ends as a failure, and can be resumed.
func (r *Runner) Reap(ctx context.Context) error {
	ops, units, err := findAbandoned(ctx, r.Store.Queries) // mostly nothing, which needs no write lock
	if err != nil || len(ops)+len(units) == 0 {
		return err
	}
	return r.Store.Write(ctx, func(q *store.Queries) error {
		ops, units, err := findAbandoned(ctx, q)
		if err != nil {
			return err
		}
		for _, unit := range units {
			if err := r.reapUnit(ctx, q, unit); err != nil {
				return err
			}
		}
		for _, op := range ops {
			if err := r.reapOperation(ctx, q, op.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// reapIfWritable is Reap before a read, which must also work while the state's disk is full.
func (r *Runner) reapIfWritable(ctx context.Context) error {
	if err := r.Reap(ctx); !problem.Is(err, problem.Unavailable) {
		return err
	}
	return nil
}

// findAbandoned gives the running operations that nobody works on, and the running units whose owner is dead.
func findAbandoned(ctx context.Context, q *store.Queries) (ops []store.Operation, units []store.Unit, err error) {
	open, err := q.OpenOperations(ctx)
	if err != nil || len(open) == 0 {
		return nil, nil, err
	}
	running, err := q.RunningUnits(ctx)
	if err != nil {
		return nil, nil, err
	}
	hasWorker := map[int64]bool{}
	for _, unit := range running {
		alive, err := q.OwnerLives(ctx, unit.Owner)
		if err != nil {
			return nil, nil, err
		}
		if alive {
			hasWorker[unit.OperationID] = true
		} else {
			units = append(units, unit)
		}
	}
	for _, op := range open {
		if op.Status != operation.Running || hasWorker[op.ID] {
			continue
		}
		if alive, err := q.OwnerLives(ctx, op.Owner); err != nil {
			return nil, nil, err
		} else if !alive {
			ops = append(ops, op)
		}
	}
	return ops, units, nil
}

func (r *Runner) reapUnit(ctx context.Context, q *store.Queries, unit store.Unit) error {
	unit.Status, unit.Deaths = operation.Queued, unit.Deaths+1
	if unit.Deaths >= maxDeaths {
		unit.Status, unit.Fault, unit.EndedAt = operation.Failure, problem.Internal, r.Now()
		unit.Error = "each process that worked on it stopped without a word; see whether it ran out of memory"
		if err := r.giveUpUnit(ctx, q, unit); err != nil {
			return err
		}
	}
	if _, err := q.SaveUnit(ctx, unit); err != nil {
		return err
	}
	return r.addLog(ctx, q, unit.OperationID, unit.Container, "the process that was working on it stopped")
}

func (r *Runner) giveUpUnit(ctx context.Context, q *store.Queries, unit store.Unit) error {
	op, err := q.Operation(ctx, unit.OperationID)
	if err != nil {
		return err
	}
	if err := r.failUnit(ctx, q, op, unit); err != nil {
		return err
	}
	return q.AddTallies(ctx, unit.OperationID, store.Tallies{Unfinished: 1})
}

func (r *Runner) reapOperation(ctx context.Context, q *store.Queries, id int64) error {
	op, err := q.Operation(ctx, id) // reapUnit may have changed its tallies
	if err != nil {
		return err
	}
	if ended, err := r.endIfDone(ctx, q, op); err != nil || ended {
		return err
	}
	if !op.Shared {
		return r.interrupt(ctx, q, op, "its process stopped before it was done; resume the operation to finish it")
	}
	op.Status, op.Owner = operation.Queued, ""
	return q.SaveOperation(ctx, op)
}
