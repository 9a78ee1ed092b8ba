package kinds

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// scanWritingRows scans a container, and writes the files of its failing and passed rows if the run asks for them.
func (k scanKind) scanWritingRows(
	ctx context.Context, task *runner.Task, request containerscan.Request,
) (*containerscan.Result, error) {
	output := task.Run.Request.FailedRows
	if output == nil {
		return containerscan.Run(ctx, request)
	}
	paths := task.Session.Folders()
	if request.Unmasked = output.Unmasked(); request.Unmasked {
		if err := k.auditUnmasked(ctx, task); err != nil {
			return nil, err
		}
		paths = nil
	}
	writer, err := output.Begin(request.Target.Container, request.Local)
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	request.FailedRows = func(row scan.FailedRow) error {
		row.File = paths.Mask(row.File)
		return writer.AddFailed(row)
	}
	if passed := writer.Passed(); passed != nil {
		request.Split = scan.NewSplit(request.Target, passed, request.FailedRows, request.Unmasked)
	}
	result, err := containerscan.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	if split := request.Split; split != nil && split.Refusal() != nil && split.Refusal().Cause != nil {
		task.Unit.Error, task.Unit.Summary.PassedRowsRefused = split.Refusal().Cause.Error(), true
	}
	return result, writer.Finish(ctx, request.Split)
}

// auditUnmasked records that values leave in the clear. The runner lets only an administrator write rows at all.
func (k scanKind) auditUnmasked(ctx context.Context, task *runner.Task) error {
	return k.deps.Store.Write(ctx, func(q *store.Queries) error {
		return auth.AuditIn(ctx, q, task.Run.Operation.DatastoreID, "rows.unmask", task.Unit.Container, nil)
	})
}
