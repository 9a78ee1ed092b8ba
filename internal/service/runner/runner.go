// Package runner owns the life of operations: it queues, claims, retries, commits, aborts and resumes them, and
// cleans up after processes that died. What is done with each container is up to the operation's Kind.
//
// An operation begins with a Sync and the selection of its containers. Each of these becomes a unit, which one
// worker claims, works on and commits. The command line runs the workers in its own process. Servers share them
// through the store.
package runner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/failedrows"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

// Runner runs operations.
type Runner struct {
	Store      *store.Store
	Opener     *connection.Opener
	Syncer     *catalog.Syncer
	Apply      *apply.Service
	Containers *containers.Service
	Selection  *selection.Service
	Kinds      []Kind
	Notifier   Notifier
	Scheduler  Scheduler
	Pruner     Pruner
	Now        func() time.Time
	Log        *slog.Logger
	// Sandbox gives a runner on a throwaway copy of the state, and the function that removes the copy.
	Sandbox func(context.Context) (*Runner, func() error, error)
}

// Kind is what one type of operation does with its containers.
type Kind interface {
	Type() operation.Type
	// Plan turns the selected containers into units. Workers then claim the units that are queued. Most kinds
	// return run.Queue(selected).
	Plan(ctx context.Context, run *Run, selected []*catalog.Entry) ([]store.Unit, error)
	// Work reads one container, outside any transaction, and gives what stores the outcome, or nil. It is called
	// again after a transient error. Any other error fails this unit alone.
	Work(ctx context.Context, task *Task) (Commit, error)
	// Fail stores what follows from a unit's failure, in the transaction that records it. It is also called for
	// each container that an outage or a dead process kept the operation from.
	Fail(ctx context.Context, q *store.Queries, op store.Operation, unit store.Unit, container store.Container) error
	// Explain is Work for a dry run. It adds to the container what Work would do, and reads no rows.
	Explain(ctx context.Context, task *Task, container *report.Container) error
	// Report adds what the kind has stored to the operation's finished containers, which are given by id.
	Report(ctx context.Context, q *store.Queries, stored *results.Stored, byID map[int64]*report.Container) error
}

// OfflineKind is a Kind that needs no source. Its operations have no Sync and no containers.
type OfflineKind interface {
	Kind
	Offline()
}

// Commit stores what came of a unit and adds to the operation's tallies, in the transaction that ends the unit.
// If it returns ErrRedo, it must have stored nothing.
type Commit func(ctx context.Context, q *store.Queries, tallies *store.Tallies) error

// ErrRedo is what a Commit returns when its result is out of date. The unit goes back to the queue.
var ErrRedo = errors.New("the container must be read again")

// Notifier is told of every operation that ends, in the transaction that records the end.
type Notifier interface {
	OperationEnded(ctx context.Context, q *store.Queries, op store.Operation) error
}

// Scheduler queues the operations whose time has come.
type Scheduler interface {
	QueueDue(ctx context.Context) error
}

// Pruner deletes old history, at most once a day.
type Pruner interface {
	PruneDaily(ctx context.Context) error
}

func (r *Runner) kind(operationType operation.Type) (Kind, error) {
	for _, kind := range r.Kinds {
		if kind.Type() == operationType {
			return kind, nil
		}
	}
	return nil, problem.New(problem.Invalid, "there is no operation type %q", operationType).
		WithCure("run it with the version of Assay that queued it")
}

// RunRequest is an operation to run in this process.
type RunRequest struct {
	Settings operation.Settings
	// Files are applied after the Sync. The operation then keeps to their containers and checks.
	Files []checkfile.File
	// Layout is laid over the settings of each selected file pattern, and stays for later runs.
	Layout schema.FileSettings
	// FailedRows, if set, gets the failing and the passed rows. It is not in Settings, so that neither the API nor a
	// schedule can name a path.
	FailedRows *failedrows.Output
	// Progress, if set, is told each step. It is never called from two goroutines at once.
	Progress func(operation.Event)
}

// settingsOf checks the caller's role, and gives the request's settings with their defaults.
func (r *Runner) settingsOf(ctx context.Context, datastoreID int64, request RunRequest) (operation.Settings, error) {
	settings := request.Settings
	if err := auth.Require(ctx, auth.Editor, datastoreID); err != nil {
		return settings, err
	}
	if len(request.Files) > 0 {
		settings.ChecksFiles = lists.Map(request.Files, func(file checkfile.File) operation.ChecksFile {
			names := lists.Map(file.Containers, func(c checkfile.Container) string { return c.Name })
			return operation.ChecksFile{ID: file.ID, Path: file.Path, Containers: names}
		})
	}
	return r.Selection.Resolve(settings)
}

// Run does an operation in this process. Cancelling ctx aborts it, and still gives the result of the containers
// that were finished. An error means that the operation as a whole could not be done.
func (r *Runner) Run(ctx context.Context, datastoreID int64, request RunRequest) (report.Result, error) {
	settings, err := r.settingsOf(ctx, datastoreID, request)
	if err != nil {
		return report.Result{}, err
	}
	if settings.Since != "" && len(request.Files) == 0 { // a checks file may be about to set the identifier
		if err := r.Selection.ValidateThreshold(ctx, datastoreID, settings); err != nil {
			return report.Result{}, err
		}
	}
	if request.FailedRows != nil {
		if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil { // it writes files on this machine
			return report.Result{}, err
		}
		if err := request.FailedRows.Prepare(); err != nil {
			return report.Result{}, err
		}
	}
	return r.runInProcess(ctx, r.queueNew(datastoreID, settings), request)
}

// Rerun runs a new operation with the settings of an earlier one, as Run does.
func (r *Runner) Rerun(ctx context.Context, id int64, progress func(operation.Event)) (report.Result, error) {
	op, err := r.operationFor(ctx, auth.Editor, id)
	if err != nil {
		return report.Result{}, err
	}
	return r.runInProcess(ctx, r.queueNew(op.DatastoreID, op.Settings), RunRequest{Progress: progress})
}

// Resume does an operation's unfinished containers, as Run does. The result holds all of its containers.
func (r *Runner) Resume(ctx context.Context, id int64, progress func(operation.Event)) (report.Result, error) {
	if _, err := r.operationFor(ctx, auth.Editor, id); err != nil {
		return report.Result{}, err
	}
	return r.runInProcess(ctx, r.queueAgain(id), RunRequest{Progress: progress})
}

func (r *Runner) runInProcess(ctx context.Context, queue queueFunc, request RunRequest) (report.Result, error) {
	owner, err := r.Store.Own(ctx)
	if err != nil {
		return report.Result{}, err
	}
	defer owner.Release()
	if err := r.Reap(ctx); err != nil {
		return report.Result{}, err
	}
	run := &Run{runner: r, owner: owner.ID, Request: request}
	err = r.Store.Write(ctx, func(q *store.Queries) (err error) {
		if run.Operation, err = queue(ctx, q); err != nil {
			return err
		}
		run.Operation.Shared = false
		return run.start(ctx, q)
	})
	if err != nil {
		return report.Result{}, err
	}
	failure := run.execute(ctx)
	result, err := r.result(context.WithoutCancel(ctx), run.Operation.ID)
	return result, cmp.Or(failure, err)
}
