package kinds

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// syncKind opens every container, to learn its fields or why it cannot be read. The listing that comes before is
// the start of every operation.
type syncKind struct{ deps Deps }

func (syncKind) Type() operation.Type { return operation.Sync }

// Plan does the whole work, and gives finished units. The catalog records each container as it is opened, so a
// claim and a commit for each would only cost time.
func (k syncKind) Plan(ctx context.Context, run *runner.Run, selected []*catalog.Entry) ([]store.Unit, error) {
	units := make([]store.Unit, len(selected))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(run.Concurrency)
	for i, entry := range selected {
		group.Go(func() (err error) {
			units[i], err = k.open(ctx, run, entry)
			return err
		})
	}
	return units, group.Wait()
}

func (k syncKind) open(ctx context.Context, run *runner.Run, entry *catalog.Entry) (store.Unit, error) {
	started := k.deps.Now()
	err := run.Retry(ctx, entry.Shown, func() error { return run.Inspect(ctx, entry) })
	if err != nil && !problem.IsPermanent(err) {
		return store.Unit{}, err
	}
	unit := run.NewUnit(entry)
	unit.Status, unit.StartedAt, unit.EndedAt = operation.Success, started, k.deps.Now()
	unit.Summary.ContainerStatus = string(entry.Status)
	// Finding that a container is gone is a Sync's job. It is a failure only if that container was asked for.
	if err != nil && (entry.Status != store.Inaccessible || run.Operation.Settings.Select == operation.Specific) {
		unit.Status, unit.Error, unit.Fault = operation.Failure, err.Error(), problem.Unreadable
	}
	run.Progress(operation.Event{Stage: operation.Listing, Container: entry.Shown, Finished: true})
	return unit, nil
}

// Work is reached only when a Sync is resumed, for the containers that could not be opened.
func (syncKind) Work(ctx context.Context, task *runner.Task) (runner.Commit, error) {
	return nil, task.Open(ctx)
}

func (syncKind) Fail(context.Context, *store.Queries, store.Operation, store.Unit, store.Container) error {
	return nil
}

func (syncKind) Explain(context.Context, *runner.Task, *report.Container) error { return nil }

func (syncKind) Report(context.Context, *store.Queries, *results.Stored, map[int64]*report.Container) error {
	return nil
}
