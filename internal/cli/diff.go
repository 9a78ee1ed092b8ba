package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/output/diffreport"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/diffs"
)

type diffFlags struct {
	request diffs.DiffRequest
	format  diffreport.Format
	path    string
}

func diffCommand() *cobra.Command {
	var f diffFlags
	command := verb("diff TARGET_A CONTAINER_A TARGET_B CONTAINER_B", "Compare two tables or files, row by row", f.run,
		"assay diff old/ orders new/ orders",
		"assay diff shop orders mysql://me@replica/shop orders --key id --filter \"day >= '2026-01-01'\"",
		"assay diff warehouse prod.orders warehouse pr_42.orders --ignore loaded_at --format markdown",
	)
	command.Long = `Diff compares two containers, in any two sources. It shows the fields that were added,
removed or retyped, and the rows that are only in A, only in B or changed.

Exit codes: 0 they are equal; 1 they differ; 2 they could not be compared.`
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.request.Key, "key", nil,
		"pair rows by this `FIELD`; repeats, or takes commas (default a declared or discovered key)")
	flags.StringVar(&f.request.Filter, "filter", "",
		"compare only the rows of each side for which this `CONDITION` holds")
	flags.StringSliceVar(&f.request.Ignore, "ignore", nil, "leave out this `FIELD`; repeats, or takes commas")
	flags.StringVar(&f.request.Tolerance, "tolerance", "",
		"let values differ by this `AMOUNT`, such as 0.01, 0.5% or 2s")
	countFlag(command, &f.request.Examples, "examples", "how many rows of each kind of difference to show (default 10)")
	choiceFlag(command, &f.format, "format", "how to write the result (default text, or by --output's extension)",
		diffreport.Text, diffreport.Markdown, diffreport.JSON)
	flags.StringVarP(&f.path, "output", "o", "", "write the result to `FILE`")
	return command
}

func (f *diffFlags) run(ctx context.Context, c *call) error {
	targets := []string{c.args[0], c.args[2]}
	err := cmp.Or(checkOutput(f.path, targets), c.spareSources(ctx, targets[0], f.path),
		c.spareSources(ctx, targets[1], f.path))
	if err != nil {
		return err
	}
	for i, side := range []*diffs.DiffSide{&f.request.A, &f.request.B} {
		datastore, err := c.register(ctx, targets[i], nil)
		if err != nil {
			return err
		}
		*side = diffs.DiffSide{DatastoreID: datastore.ID, Container: c.args[2*i+1]}
	}
	progress := startProgress(c.aside, "comparing")
	found, err := c.Diffs.Compare(ctx, f.request)
	progress.stop()
	if err != nil {
		return err
	}
	byExtension := map[string]diffreport.Format{".md": diffreport.Markdown, ".json": diffreport.JSON}
	format := cmp.Or(f.format, byExtension[strings.ToLower(filepath.Ext(f.path))], diffreport.Text)
	err = c.writeTo(f.path, func(w io.Writer) error { return found.Write(w, format, console.StyleOf(w)) })
	if err != nil || found.Equal {
		return err
	}
	return exitCode(report.ExitFailed)
}
