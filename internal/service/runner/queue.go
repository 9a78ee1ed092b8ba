package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// queueFunc stores an operation as queued, and gives it.
type queueFunc func(context.Context, *store.Queries) (store.Operation, error)

// NewOperation gives an operation that any server may take up once it is stored.
func NewOperation(datastoreID int64, settings operation.Settings, actor string, now time.Time) store.Operation {
	return store.Operation{
		DatastoreID: datastoreID, Type: settings.Type, Status: operation.Queued, Settings: settings,
		Actor: actor, Shared: true, CreatedAt: now,
	}
}

// Enqueue leaves an operation for a server to run.
func (r *Runner) Enqueue(ctx context.Context, datastoreID int64, settings operation.Settings) (store.Operation, error) {
	settings, err := r.Selection.Validate(ctx, datastoreID, settings)
	if err != nil {
		return store.Operation{}, err
	}
	return r.enqueue(ctx, r.queueNew(datastoreID, settings))
}

// EnqueueRerun leaves a new operation with the settings of an earlier one for a server to run.
func (r *Runner) EnqueueRerun(ctx context.Context, id int64) (store.Operation, error) {
	op, err := r.operationFor(ctx, auth.Editor, id)
	if err != nil {
		return store.Operation{}, err
	}
	return r.enqueue(ctx, r.queueNew(op.DatastoreID, op.Settings))
}

// EnqueueResume leaves an operation's unfinished containers for a server to do.
func (r *Runner) EnqueueResume(ctx context.Context, id int64) (store.Operation, error) {
	if _, err := r.operationFor(ctx, auth.Editor, id); err != nil {
		return store.Operation{}, err
	}
	return r.enqueue(ctx, r.queueAgain(id))
}

func (r *Runner) enqueue(ctx context.Context, queue queueFunc) (op store.Operation, err error) {
	err = r.Store.Write(ctx, func(q *store.Queries) error {
		op, err = queue(ctx, q)
		return err
	})
	return op, err
}

func (r *Runner) queueNew(datastoreID int64, settings operation.Settings) queueFunc {
	return func(ctx context.Context, q *store.Queries) (store.Operation, error) {
		datastore, err := q.Datastore(ctx, datastoreID)
		if err != nil {
			return store.Operation{}, err
		}
		op := NewOperation(datastoreID, settings, auth.Actor(ctx), r.Now())
		op.Datastore = datastore.Name
		if err := q.AddOperation(ctx, &op); err != nil {
			return op, err
		}
		return op, audit(ctx, q, "operation.start", op)
	}
}

// queueAgain queues the unfinished units of an operation that has ended.
func (r *Runner) queueAgain(id int64) queueFunc {
	return func(ctx context.Context, q *store.Queries) (store.Operation, error) {
		op, err := q.Operation(ctx, id)
		switch {
		case err != nil:
			return op, err
		case !op.Status.Ended():
			return op, problem.New(problem.Conflict, "operation %d is still %s", id, op.Status).
				WithCure("wait for it, or abort it first")
		case !op.Resumable():
			return op, problem.New(problem.Conflict, "operation %d has nothing left to do", id).
				WithCure("rerun it instead")
		}
		if err := q.ReopenUnits(ctx, id); err != nil {
			return op, err
		}
		op.Reopen()
		if op.Errors, err = q.CountErrors(ctx, id); err != nil {
			return op, err
		}
		if err := q.SaveOperation(ctx, op); err != nil {
			return op, err
		}
		if err := r.addLog(ctx, q, id, "", "resumed by "+auth.Actor(ctx)); err != nil {
			return op, err
		}
		return op, audit(ctx, q, "operation.resume", op)
	}
}

func audit(ctx context.Context, q *store.Queries, action string, op store.Operation) error {
	return auth.Audit(ctx, q, action, fmt.Sprintf("%s %d", op.Type, op.ID), op.Datastore)
}

// addLog adds a line to an operation's log. The message must have been masked.
func (r *Runner) addLog(ctx context.Context, q *store.Queries, operationID int64, container, message string) error {
	r.Log.InfoContext(ctx, message, "operation", operationID, "container", container)
	entry := store.LogEntry{OperationID: operationID, At: r.Now(), Container: container, Message: message}
	return q.AddLogEntry(ctx, entry)
}
