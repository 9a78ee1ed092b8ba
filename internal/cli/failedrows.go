package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/failedrows"
)

// rowsOutput says where and how a scan writes its failing rows.
type rowsOutput struct {
	dir    string
	format failedrows.Format
}

func (o *rowsOutput) flags(command *cobra.Command) {
	o.format = failedrows.Parquet
	command.Flags().StringVar(&o.dir, "failed-rows", "", "write every failing row to `DIR`, in one file for each container")
	choiceFlag(command, &o.format, "failed-rows-format", "how to write them", failedrows.Parquet, failedrows.CSV)
}

// open clears the folder of an earlier run's files. It gives nil when no rows are to be written.
func (o *rowsOutput) open(ctx context.Context, c *call, dryRun bool) (*failedrows.Folder, error) {
	if o.dir == "" && (c.given("failed-rows") || c.given("failed-rows-format")) {
		return nil, problem.New(problem.Invalid, "there is no folder for the failing rows").WithCure("give --failed-rows DIR")
	}
	if o.dir == "" || dryRun {
		return nil, nil
	}
	source, err := c.Datastores.LocalPath(ctx, c.args[0])
	if err != nil {
		return nil, err
	}
	return failedrows.Open(o.dir, o.format, source)
}

func (c *call) tellFailedRows(folder *failedrows.Folder) {
	if folder == nil {
		return
	}
	for _, file := range folder.Files() {
		c.hint("Wrote %s to %s.", console.Count(file.Rows, "failing row"), file.Path)
	}
}
