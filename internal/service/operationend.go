package service

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// end closes an operation. Every ending passes through here, once, in the transaction that records it, so this
// is the place for whatever must follow an operation.
func (s *Service) end(ctx context.Context, q *store.Queries, op store.Operation, status operation.Status, cause string) error {
	if err := q.AbortUnits(ctx, op.ID); err != nil {
		return err
	}
	op.Status, op.Error, op.Owner, op.EndedAt = status, cause, "", s.now()
	if err := q.SaveOperation(ctx, op); err != nil {
		return err
	}
	if err := s.queueAlerts(ctx, q, op); err != nil {
		return err
	}
	message := "ended: " + string(status)
	if cause != "" {
		message += ": " + cause
	}
	return s.note(ctx, q, op.ID, "", message)
}

// endIfDone ends an operation once none of its containers is waiting or running. A container that cannot be
// opened costs only itself; one that a resume could finish makes the operation a failure.
func (s *Service) endIfDone(ctx context.Context, q *store.Queries, op store.Operation) (bool, error) {
	open, err := q.HasUnits(ctx, op.ID, operation.Queued, operation.Running)
	if err != nil || open || !op.Selected {
		return false, err
	}
	op.Containers = op.Finished + op.Unfinished // fewer than were selected, if one has been removed since
	faults, err := q.UnitFaults(ctx, op.ID)
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(faults, mayPass) {
		return true, s.end(ctx, q, op, operation.Success, "")
	}
	return true, s.end(ctx, q, op, operation.Failure, console.Count(op.Unfinished, "container")+" could not be finished; resume the operation to try again")
}

// mayPass reports whether a problem of this kind lies with the moment rather than with the container.
func mayPass(code problem.Code) bool {
	return slices.Contains([]problem.Code{problem.Transient, problem.Timeout, problem.Unavailable, problem.Unauthenticated, problem.Internal}, code)
}

// reap settles what dead processes left running. Their containers go back to the queue where servers share the
// operation. An operation that was a process's own ends as a failure, and can be resumed.
func (s *Service) reap(ctx context.Context) error {
	ops, units, err := abandoned(ctx, s.store.Queries)
	if err != nil || len(ops)+len(units) == 0 {
		return err
	}
	return s.store.Write(ctx, func(q *store.Queries) error {
		ops, units, err := abandoned(ctx, q)
		if err != nil {
			return err
		}
		for _, unit := range units {
			if err := s.requeue(ctx, q, unit); err != nil {
				return err
			}
		}
		for _, op := range ops {
			if err := s.release(ctx, q, op); err != nil {
				return err
			}
		}
		return nil
	})
}

// abandoned finds the running units whose owner is dead, and the running operations that nobody works on.
func abandoned(ctx context.Context, q *store.Queries) (ops []store.Operation, units []store.Unit, err error) {
	open, err := q.OpenOperations(ctx)
	if err != nil || len(open) == 0 {
		return nil, nil, err
	}
	running, err := q.RunningUnits(ctx)
	if err != nil {
		return nil, nil, err
	}
	attended := map[int64]bool{}
	for _, unit := range running {
		lives, err := q.OwnerLives(ctx, unit.Owner)
		if err != nil {
			return nil, nil, err
		}
		if attended[unit.OperationID] = attended[unit.OperationID] || lives; !lives {
			units = append(units, unit)
		}
	}
	for _, op := range open {
		if op.Status != operation.Running || attended[op.ID] {
			continue
		}
		if lives, err := q.OwnerLives(ctx, op.Owner); err != nil {
			return nil, nil, err
		} else if !lives {
			ops = append(ops, op)
		}
	}
	return ops, units, nil
}

func (s *Service) requeue(ctx context.Context, q *store.Queries, unit store.Unit) error {
	unit.Status = operation.Queued
	// A container that takes down every worker must not go round for ever.
	if unit.Deaths++; unit.Deaths >= mostDeaths {
		unit.Status, unit.Fault, unit.EndedAt = operation.Failure, problem.Internal, s.now()
		unit.Error = "each process that worked on it stopped without a word; see whether it ran out of memory"
		if err := q.AddTallies(ctx, unit.OperationID, store.Tallies{Unfinished: 1}); err != nil {
			return err
		}
	}
	if _, err := q.SaveUnit(ctx, unit); err != nil {
		return err
	}
	return s.note(ctx, q, unit.OperationID, unit.Container, "the process that was working on it stopped")
}

const mostDeaths = 5

func (s *Service) release(ctx context.Context, q *store.Queries, op store.Operation) error {
	op, err := q.Operation(ctx, op.ID) // its tallies may have moved since
	if err != nil {
		return err
	}
	if done, err := s.endIfDone(ctx, q, op); err != nil || done {
		return err
	}
	if !op.Shared {
		return s.end(ctx, q, op, operation.Failure, "its process stopped before it was done; resume the operation to finish it")
	}
	op.Status, op.Owner = operation.Queued, ""
	return q.SaveOperation(ctx, op)
}
