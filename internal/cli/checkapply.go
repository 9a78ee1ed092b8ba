package cli

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/datastores"
)

// applying holds the flags of `assay check apply`.
type applying struct {
	paths   []string
	request apply.ApplyRequest
}

func checkApply() *cobra.Command {
	a := &applying{}
	command := verb("apply TARGET [FILE...]", "Show what checks files change, and apply them without scanning", a.run,
		"assay check apply shop checks.yaml", "assay check apply shop checks/ --dry-run")
	textsFlag(command, &a.paths, "checks", "FILE", "a checks file or folder, as for assay scan")
	textsFlag(command, &a.request.Schemas, "schema", "SCHEMA", "look in this schema; bare names resolve in the first")
	command.Flags().BoolVar(&a.request.DryRun, "dry-run", false, "show the difference and store nothing")
	passwordFlags(command)
	return formatted(command)
}

func (a *applying) run(ctx context.Context, c *call) (err error) {
	paths := append(a.paths, c.args[1:]...)
	if len(paths) == 0 {
		return problem.New(problem.Invalid, "FILE is missing").WithCure("write assay check apply TARGET FILE")
	}
	if a.request.Files, err = checkfile.Load(paths...); err != nil {
		return err
	}
	if a.request.DryRun { // so that a new target is not registered either
		if c.Workspace, err = c.Sandbox(ctx); err != nil {
			return err
		}
		defer c.Close()
	}
	datastore, err := c.register(ctx, c.args[0], a.request.Schemas)
	if err != nil {
		return err
	}
	applied, err := c.Apply.Files(ctx, datastore.ID, a.request)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, applied)
	}
	c.printApplied(applied, a.request.DryRun)
	return nil
}

func (c *call) printApplied(applied apply.Applied, dryRun bool) {
	marks := map[apply.Action]console.Cell{
		apply.Added:    {Text: "+", Tone: console.Green},
		apply.Changed:  {Text: "~", Tone: console.Yellow},
		apply.Archived: {Text: "-", Tone: console.Red},
	}
	table, counts := &console.Table{Prose: true}, map[apply.Action]int{}
	for _, difference := range applied.Differences {
		counts[difference.Action]++
		table.AddCells(
			marks[difference.Action],
			console.Cell{Text: difference.Container},
			console.Cell{Text: cmp.Or(difference.Check, "(settings)")},
			console.Cell{Text: strings.Join(difference.Details, "; ")},
		)
	}
	table.Write(c.out, c.style())
	c.say("%d added, %d changed, %d archived, %d unchanged.%s",
		counts[apply.Added], counts[apply.Changed], counts[apply.Archived],
		applied.Unchanged, wordIf(dryRun, " This was a dry run; nothing was stored."))
}

func checkExport() *cobra.Command {
	var tables []string
	var path string
	run := func(ctx context.Context, c *call, d datastores.Datastore) error {
		if err := cmp.Or(checkOutput(path, c.args), c.spareSources(ctx, c.args[0], path)); err != nil {
			return err
		}
		file, err := c.Apply.Export(ctx, d.ID, tables...)
		if err != nil {
			return err
		}
		return c.writeTo(path, func(w io.Writer) error { return checkfile.Write(w, file) })
	}
	command := verb("export TARGET", "Write a datastore's checks as a checks file, inferred ones included",
		withDatastore(run),
		"assay check export shop --output checks.yaml",
		"assay check export shop --table orders")
	textsFlag(command, &tables, "table", "NAME", "only this container")
	command.Flags().StringVarP(&path, "output", "o", "", "write to `FILE`")
	return command
}
