package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/failedrows"
	"github.com/assay-dq/assay/internal/service/datastores"
)

// rowsOutput says where and how a scan writes its failing and its passed rows.
type rowsOutput struct{ failedrows.Options }

func (o *rowsOutput) flags(command *cobra.Command) {
	o.Failed.Format = failedrows.Parquet
	command.Flags().StringVar(&o.Failed.Dir, "failed-rows", "",
		"write every failing row to `DIR`, in one file for each container")
	choiceFlag(command, &o.Failed.Format, "failed-rows-format", "how to write them", failedrows.Parquet, failedrows.CSV)
	command.Flags().StringVar(&o.Passed.Dir, "passed-rows", "", "write all other rows to `DIR`, unaltered")
	choiceFlag(command, &o.Passed.Format, "passed-rows-format", "how to write them (default as the failing ones)",
		failedrows.Parquet, failedrows.CSV)
	command.Flags().BoolVar(&o.Unmasked, "unmasked", false, "write masked values to those files in the clear")
}

// open clears the folders of an earlier run's files. It gives nil when no rows are to be written.
func (o *rowsOutput) open(ctx context.Context, c *call, dryRun bool) (*failedrows.Output, error) {
	isWanted := o.Failed.Dir != "" || o.Passed.Dir != ""
	switch {
	case o.Failed.Dir == "" && c.given("failed-rows"), !isWanted && c.given("failed-rows-format"):
		return nil, problem.New(problem.Invalid, "there is no folder for the failing rows").
			WithCure("give --failed-rows DIR")
	case o.Passed.Dir == "" && (c.given("passed-rows") || c.given("passed-rows-format")):
		return nil, problem.New(problem.Invalid, "there is no folder for the passed rows").
			WithCure("give --passed-rows DIR")
	case !isWanted && o.Unmasked:
		return nil, problem.New(problem.Invalid, "--unmasked is only for files of rows").
			WithCure("give --passed-rows DIR or --failed-rows DIR")
	case !isWanted || dryRun:
		return nil, nil
	}
	if err := cmp.Or(datastores.CheckFolder(ctx, o.Failed.Dir), datastores.CheckFolder(ctx, o.Passed.Dir)); err != nil {
		return nil, err
	}
	source, err := c.Datastores.LocalPath(ctx, c.args[0])
	if err != nil {
		return nil, err
	}
	o.Passed.Format = cmp.Or(o.Passed.Format, o.Failed.Format)
	return failedrows.Open(o.Options, source)
}

func (c *call) tellRowFiles(output *failedrows.Output) {
	if output == nil {
		return
	}
	for _, file := range output.Files() {
		c.hint("Wrote %s to %s.", console.Count(file.Rows, file.Adjective+" row"), file.Path)
	}
	for _, note := range output.Notes() {
		c.hint("%s", console.Safe(note))
	}
}
