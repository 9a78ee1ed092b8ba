package service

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

// Dispatch is a server's round: it takes back what dead processes held, queues the schedules that are due,
// and says which operations are waiting for workers.
func (s *Service) Dispatch(ctx context.Context) ([]Demand, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	if err := s.reap(ctx); err != nil {
		return nil, err
	}
	if err := s.fireSchedules(ctx); err != nil {
		return nil, err
	}
	open, err := s.store.OpenOperations(ctx)
	if err != nil || len(open) == 0 {
		return nil, err
	}
	running, err := s.store.RunningUnits(ctx)
	if err != nil {
		return nil, err
	}
	var demands []Demand
	for _, op := range open {
		if !op.Shared {
			continue
		}
		datastore, err := s.store.Datastore(ctx, op.DatastoreID)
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
	case op.Status == operation.Queued && (!op.Selected || waiting == 0):
		return 1
	case !op.Selected || waiting <= 0 || free <= 0:
		return 0
	}
	return own + min(waiting, free)
}

// Work joins in on a queued operation, one container after another, until none is left that this worker may
// take. When ctx ends, the container in hand goes back to the queue.
func (s *Service) Work(ctx context.Context, id int64) error {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	owner, err := s.store.Own(ctx)
	if err != nil {
		return err
	}
	r := &run{Service: s, owner: owner.ID}
	defer func() {
		lasting := context.WithoutCancel(ctx)
		err := s.store.Write(lasting, func(q *store.Queries) error { return q.ReturnUnits(lasting, owner.ID) })
		owner.Release()
		if err == nil {
			err = s.reap(lasting)
		}
		if err != nil {
			s.log.ErrorContext(ctx, "a worker could not hand back its work", "operation", id, "error", err)
		}
	}()
	joined, err := r.join(ctx, id)
	if err != nil || !joined {
		return err
	}
	if err := r.execute(auth.LocalAs(ctx, r.op.Actor)); problem.Is(err, problem.Internal) {
		return err
	}
	return nil // any other failure is the operation's, and is recorded with it
}

func (r *run) join(ctx context.Context, id int64) (joined bool, err error) {
	err = r.store.Write(ctx, func(q *store.Queries) (err error) {
		r.op, err = q.Operation(ctx, id)
		switch {
		case problem.Is(err, problem.NotFound):
			return nil
		case err != nil || !r.op.Shared || r.op.Status.Ended():
			return err
		case r.op.Status == operation.Running:
			joined = r.op.Selected // the Sync is one worker's job
			return nil
		}
		joined = true
		return r.take(ctx, q)
	})
	return joined, err
}
