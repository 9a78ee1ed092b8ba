package kinds

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// reportKind has no containers to work on. When it ends, the alerts that ask for reports are sent one.
type reportKind struct{}

func (reportKind) Type() operation.Type { return operation.Report }

// Offline implements runner.OfflineKind, so that the report also comes while the source is down.
func (reportKind) Offline() {}

func (reportKind) Plan(context.Context, *runner.Run, []*catalog.Entry) ([]store.Unit, error) {
	return nil, nil
}

func (reportKind) Work(context.Context, *runner.Task) (runner.Commit, error) { return nil, nil }

func (reportKind) Fail(context.Context, *store.Queries, store.Operation, store.Unit, store.Container) error {
	return nil
}

func (reportKind) Explain(context.Context, *runner.Task, *report.Container) error { return nil }

func (reportKind) Report(context.Context, *store.Queries, *results.Stored, map[int64]*report.Container) error {
	return nil
}
