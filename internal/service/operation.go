package service

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Operations lists operations, newest first.
func (s *Service) Operations(ctx context.Context, filter store.OperationFilter, page store.Page) (store.Listing[store.Operation], error) {
	scope, err := visible(ctx)
	if err == nil {
		err = s.reap(ctx)
	}
	if err != nil {
		return store.Listing[store.Operation]{}, err
	}
	listing, err := s.store.Operations(ctx, scope, filter, page)
	if err != nil {
		return listing, err
	}
	names, err := s.store.DatastoreNames(ctx, lists.Map(listing.Items, func(op store.Operation) int64 { return op.DatastoreID }))
	for i, op := range listing.Items {
		listing.Items[i].Datastore = names[op.DatastoreID]
	}
	return listing, err
}

// Operation gives one operation with its progress.
func (s *Service) Operation(ctx context.Context, id int64) (store.Operation, error) {
	return s.operationFor(ctx, auth.Viewer, id)
}

func (s *Service) operationFor(ctx context.Context, role auth.Role, id int64) (store.Operation, error) {
	if err := auth.RequireAny(ctx, role); err != nil {
		return store.Operation{}, err
	}
	if err := s.reap(ctx); err != nil {
		return store.Operation{}, err
	}
	op, err := s.store.Operation(ctx, id)
	if err == nil {
		err = auth.Require(ctx, role, op.DatastoreID)
	}
	if err != nil {
		return store.Operation{}, err
	}
	names, err := s.store.DatastoreNames(ctx, []int64{op.DatastoreID})
	op.Datastore = names[op.DatastoreID]
	return op, err
}

// OperationUnits lists an operation's containers, each with its progress.
func (s *Service) OperationUnits(ctx context.Context, id int64, page store.Page) (store.Listing[store.Unit], error) {
	if _, err := s.Operation(ctx, id); err != nil {
		return store.Listing[store.Unit]{}, err
	}
	return s.store.Units(ctx, id, page)
}

// OperationLog gives an operation's log, oldest first.
func (s *Service) OperationLog(ctx context.Context, id int64) ([]store.LogEntry, error) {
	if _, err := s.Operation(ctx, id); err != nil {
		return nil, err
	}
	return s.store.OperationLog(ctx, id)
}

// Enqueue leaves an operation for a server to run.
func (s *Service) Enqueue(ctx context.Context, datastoreID int64, settings operation.Settings) (store.Operation, error) {
	settings, err := s.admit(ctx, datastoreID, settings)
	if err != nil {
		return store.Operation{}, err
	}
	return s.enqueue(ctx, s.fresh(datastoreID, settings))
}

// EnqueueRerun leaves a new operation with the settings of an earlier one for a server to run.
func (s *Service) EnqueueRerun(ctx context.Context, id int64) (store.Operation, error) {
	op, err := s.operationFor(ctx, auth.Editor, id)
	if err != nil {
		return store.Operation{}, err
	}
	return s.enqueue(ctx, s.fresh(op.DatastoreID, op.Settings))
}

// EnqueueResume leaves an operation's unfinished containers for a server to do.
func (s *Service) EnqueueResume(ctx context.Context, id int64) (store.Operation, error) {
	if _, err := s.operationFor(ctx, auth.Editor, id); err != nil {
		return store.Operation{}, err
	}
	return s.enqueue(ctx, s.resumed(id))
}

func (s *Service) enqueue(ctx context.Context, queue queuer) (op store.Operation, err error) {
	err = s.store.Write(ctx, func(q *store.Queries) error {
		op, err = queue(ctx, q)
		return err
	})
	return op, err
}

// queuer stores an operation as queued for any server.
type queuer func(context.Context, *store.Queries) (store.Operation, error)

func (s *Service) newOperation(datastoreID int64, settings operation.Settings, actor string) store.Operation {
	return store.Operation{
		DatastoreID: datastoreID, Type: settings.Type, Status: operation.Queued, Settings: settings,
		Actor: actor, Shared: true, CreatedAt: s.now(),
	}
}

func (s *Service) fresh(datastoreID int64, settings operation.Settings) queuer {
	return func(ctx context.Context, q *store.Queries) (store.Operation, error) {
		datastore, err := q.Datastore(ctx, datastoreID)
		if err != nil {
			return store.Operation{}, err
		}
		op := s.newOperation(datastoreID, settings, auth.Actor(ctx))
		op.Datastore = datastore.Name
		if err := q.AddOperation(ctx, &op); err != nil {
			return op, err
		}
		return op, auditOperation(ctx, q, "operation.start", op)
	}
}

func (s *Service) resumed(id int64) queuer {
	return func(ctx context.Context, q *store.Queries) (store.Operation, error) {
		op, err := q.Operation(ctx, id)
		switch {
		case err != nil:
			return op, err
		case !op.Status.Ended():
			return op, problem.New(problem.Conflict, "operation %d is still %s", id, op.Status).WithCure("wait for it, or abort it first")
		case !op.Resumable():
			return op, problem.New(problem.Conflict, "operation %d has nothing left to do", id).WithCure("rerun it instead")
		}
		if err := q.ReopenUnits(ctx, id); err != nil {
			return op, err
		}
		op.Reopen()
		if err := q.SaveOperation(ctx, op); err != nil {
			return op, err
		}
		if err := s.note(ctx, q, id, "", "resumed by "+auth.Actor(ctx)); err != nil {
			return op, err
		}
		return op, auditOperation(ctx, q, "operation.resume", op)
	}
}

// Abort stops an operation, whichever process runs it. Its query is cancelled in the source, and the
// containers that it has finished stay finished.
func (s *Service) Abort(ctx context.Context, id int64) error {
	if _, err := s.operationFor(ctx, auth.Editor, id); err != nil {
		return err
	}
	return s.store.Write(ctx, func(q *store.Queries) error {
		op, err := q.Operation(ctx, id)
		if err != nil {
			return err
		}
		if op.Status.Ended() {
			return problem.New(problem.Conflict, "operation %d has already ended: %s", id, op.Status)
		}
		if err := s.note(ctx, q, id, "", "aborted by "+auth.Actor(ctx)); err != nil {
			return err
		}
		if err := auditOperation(ctx, q, "operation.abort", op); err != nil {
			return err
		}
		return s.end(ctx, q, op, operation.Aborted, "")
	})
}

func auditOperation(ctx context.Context, q *store.Queries, action string, op store.Operation) error {
	return auth.Audit(ctx, q, action, fmt.Sprintf("%s %d", op.Type, op.ID), op.Datastore)
}

// note adds a line to an operation's log. The message must have passed the masking gate.
func (s *Service) note(ctx context.Context, q *store.Queries, operationID int64, container, message string) error {
	s.log.InfoContext(ctx, message, "operation", operationID, "container", container)
	return q.AddLogEntry(ctx, store.LogEntry{OperationID: operationID, At: s.now(), Container: container, Message: message})
}
