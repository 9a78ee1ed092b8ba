package kinds

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/runner"
)

// queryRowsOf writes the failing rows of each sql check to a file of its own. It is nil where no rows are wanted.
func queryRowsOf(ctx context.Context, task *runner.Task) scan.QueryRows {
	output := task.Run.Request.FailedRows
	if output == nil {
		return nil
	}
	return func(query schema.Container, stream func(add func(scan.FailedRow) error) error) error {
		query.Name = task.Session.Folders().Mask(query.Name)
		writer, err := output.Begin(query, task.Session.Conn.Local)
		if err != nil {
			return err
		}
		defer writer.Close()
		if err := stream(writer.AddFailed); err != nil {
			return err
		}
		return writer.Finish(ctx, nil)
	}
}
