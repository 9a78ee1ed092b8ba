package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/output/periodic"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/reports"
)

type reportFlags struct {
	since, path string
	format      periodic.Format
}

func reportCommand() *cobra.Command {
	var f reportFlags
	command := verb("report TARGET", "Sum up a week: scores, incidents, noisy checks and cost", withDatastore(f.run),
		"assay report shop", "assay report shop --since 30d -o month.html")
	command.Flags().StringVar(&f.since, "since", reports.DefaultPeriod,
		"where the period begins: a `DURATION` before now, or a date")
	choiceFlag(command, &f.format, "format", "how to write it (default markdown, or by --output's extension)",
		periodic.Markdown, periodic.HTML, periodic.JSON)
	command.Flags().StringVarP(&f.path, "output", "o", "", "write the report to `FILE`")
	return command
}

func (f *reportFlags) run(ctx context.Context, c *call, datastore datastores.Datastore) error {
	if err := cmp.Or(checkOutput(f.path, nil), c.spareSources(ctx, c.args[0], f.path)); err != nil {
		return err
	}
	made, err := c.Reports.Get(ctx, datastore.ID, f.since)
	if err != nil {
		return err
	}
	byExtension := map[string]periodic.Format{".html": periodic.HTML, ".htm": periodic.HTML, ".json": periodic.JSON}
	format := cmp.Or(f.format, byExtension[strings.ToLower(filepath.Ext(f.path))], periodic.Markdown)
	return c.writeTo(f.path, func(w io.Writer) error { return made.Write(w, format) })
}
