package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/source/files"
)

// runCommand runs one sync, profile or scan in this process.
type runCommand struct {
	request runner.RunRequest
	checks  []string
	dryRun  bool
	smart   bool
	output  output
	rows    rowsOutput
	// stdinName is what the data is called when the target is standard input.
	stdinName string
}

func (r *runCommand) command(use, short string, example ...string) *cobra.Command {
	command := stateless(use, short, r.run, example...)
	command.Flags().SortFlags = false
	return command
}

func (r *runCommand) commonFlags(command *cobra.Command) *cobra.Command {
	settings := &r.request.Settings
	narrowingFlags(command, &settings.Schemas, &settings.Include, &settings.Exclude)
	layoutFlags(command, &r.request.Layout)
	command.Flags().StringVar(&r.stdinName, "stdin-name", "stdin",
		"with the target -, read standard input as a file of this `NAME`")
	passwordFlags(command)
	return command
}

func scanCommand() *cobra.Command {
	r := &runCommand{request: runner.RunRequest{Settings: operation.Settings{Type: operation.Scan}}}
	command := r.command("scan TARGET", "Find the faults in a file, a folder or a database",
		"assay scan orders.csv",
		"assay scan exports/ --checks checks.yaml",
		"assay scan postgres://me@localhost/shop --table orders --incremental",
		"assay scan shop --tag billing --format junit --output results.xml",
	)
	command.Long = `Scan runs checks on a file, a folder or a database, and shows the rows that fail.

With no checks file, it profiles each new container and infers checks from the data.
A new TARGET is remembered, so the next scan can tell what has changed.`
	textsFlag(command, &r.checks, "checks", "FILE", "apply this checks file or folder, and scan only what it holds")
	selectionFlags(command, &r.request.Settings)
	command.Flags().StringVar(&r.request.Settings.File, "file", "",
		"judge the one file at `PATH` with its pattern's checks and history")
	command.Flags().StringVar(&r.request.Settings.AsOf, "as-of", "",
		"judge as if the clock showed this `TIME`, such as '2024-03-14 06:00'")
	r.output.flags(command)
	r.rows.flags(command)
	command.Flags().BoolVar(&r.output.Strict, "strict", false,
		"exit 2 if a check was skipped or a container has no checks")
	command.Flags().BoolVar(&r.dryRun, "dry-run", false,
		"print the checks and the SQL; run none of it and store nothing")
	scanFlags(command, &r.request.Settings)
	inferenceFlags(command, &r.request.Settings)
	return r.commonFlags(command)
}

func profileCommand() *cobra.Command {
	r := &runCommand{request: runner.RunRequest{Settings: operation.Settings{Type: operation.Profile}}}
	command := r.command("profile TARGET", "Measure each field, and infer checks",
		"assay profile orders.parquet",
		"assay profile shop --smart --refresh-stale",
		"assay profile shop --table orders --field amount --infer off",
	)
	selectionFlags(command, &r.request.Settings)
	textsFlag(command, &r.request.Settings.Fields, "field", "FIELD", "only this field")
	command.Flags().BoolVar(&r.smart, "smart", false, "only containers that are new or whose schema has changed")
	inferenceFlags(command, &r.request.Settings)
	r.output.flags(command)
	return r.commonFlags(command)
}

func syncCommand() *cobra.Command {
	r := &runCommand{request: runner.RunRequest{Settings: operation.Settings{Type: operation.Sync}}}
	command := r.command("sync TARGET", "List containers and fields, and note what has changed",
		"assay sync exports/",
		"assay sync postgres://me@localhost/shop --schema public --schema billing",
	)
	r.output.flags(command)
	return r.commonFlags(command)
}

func (r *runCommand) run(ctx context.Context, c *call) error {
	if r.smart {
		r.request.Settings.Profile = operation.ProfileSmart
	}
	if _, err := r.request.Settings.Resolve(); err != nil {
		return err
	}
	inputs := []string{c.args[0]}
	for _, path := range r.checks {
		found, _ := checkfile.Find(path) // loading reports a folder that cannot be read
		inputs = append(inputs, found...)
	}
	if err := r.output.check(inputs); err != nil {
		return err
	}
	defer func() { c.tellRowFiles(r.request.FailedRows) }()
	var result report.Result
	var refusal error
	err := c.withState(ctx, func(ctx context.Context, c *call) (err error) {
		if refusal = r.openOutputs(ctx, c); refusal != nil {
			return refusal
		}
		if r.request.Files, err = checkfile.Load(r.checks...); err == nil {
			result, err = r.operate(ctx, c)
		}
		return err
	})
	isData := func(path string) bool { return files.Takes(ctx, c.args[0], path) || files.TableAround(ctx, path) != "" }
	switch {
	case err == nil:
		return r.output.write(c, result)
	case refusal != nil, slices.ContainsFunc(r.output.files(), isData): // without a state, nothing has refused it yet
		return err
	}
	return r.output.fail(c, r.request.Settings.Type, err)
}

// openOutputs needs the state, since the target may be a datastore's name.
func (r *runCommand) openOutputs(ctx context.Context, c *call) (err error) {
	r.request.FailedRows, err = r.rows.open(ctx, c, r.dryRun)
	return cmp.Or(r.output.spareSources(ctx, c, c.args[0]), err)
}

func (r *runCommand) operate(ctx context.Context, c *call) (report.Result, error) {
	run, target := c.Operations.Run, c.args[0]
	if target == stdinTarget {
		path, remove, err := spoolStdin(ctx, c, r.stdinName)
		if err != nil {
			return report.Result{}, err
		}
		defer remove()
		target = path
	}
	if r.dryRun || c.args[0] == stdinTarget { // one pipe's history would be no guide to the next
		sandbox, err := c.Sandbox(ctx)
		if err != nil {
			return report.Result{}, err
		}
		defer sandbox.Close()
		if c.Workspace, run = sandbox, sandbox.Operations.Run; r.dryRun {
			run = sandbox.Operations.DryRun
		}
	}
	defer c.deliverAlerts(ctx) // a sandbox has none
	datastore, err := c.register(ctx, target, r.request.Settings.Schemas)
	if err != nil {
		return report.Result{}, err
	}
	progress := startProgress(c.aside, "connecting")
	defer progress.stop()
	r.request.Progress = progress.hear
	result, err := run(ctx, datastore.ID, r.request)
	result.Operation.NotKept = c.args[0] == stdinTarget
	return result, err
}
