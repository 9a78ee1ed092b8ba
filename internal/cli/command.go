package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/app"
	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service"
)

// call is one run of a command.
type call struct {
	// Workspace is nil for a command that needs no state.
	*service.Workspace
	command *cobra.Command
	args    []string
	out     io.Writer
	// aside takes what is not the result: progress, hints and prompts.
	aside io.Writer
	// cutShort means that a listing stopped at its limit.
	cutShort bool
}

type action func(ctx context.Context, c *call) error

// stateless makes a command. Its arguments are those that use names: TARGET is needed, [NAME] may be left
// out, and ID... repeats.
func stateless(use, short string, run action, example ...string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: examples(example...),
		Args: checkArguments, ValidArgsFunction: completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			c := &call{command: command, args: args, out: command.OutOrStdout(), aside: command.ErrOrStderr()}
			return run(command.Context(), c)
		},
	}
}

// verb makes a command that works on the workspace.
func verb(use, short string, run action, example ...string) *cobra.Command {
	onWorkspace := func(ctx context.Context, c *call) error { return c.withState(ctx, withWarnings(run)) }
	return stateless(use, short, onWorkspace, example...)
}

func (c *call) withState(ctx context.Context, run action) error {
	config, err := app.Config()
	if err != nil {
		return err
	}
	return c.withConfig(ctx, config, run)
}

func (c *call) withConfig(ctx context.Context, config service.Config, run action) (err error) {
	if c.Workspace, err = service.Open(ctx, config); err != nil {
		return err
	}
	defer c.Close()
	return run(ctx, c)
}

// group makes a command that only holds others. Run by itself, it prints its help and counts as wrong usage.
func group(use, short string, verbs ...*cobra.Command) *cobra.Command {
	run := func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			command.SetOut(command.ErrOrStderr())
			command.HelpFunc()(command, nil)
			return exitCode(report.ExitError)
		}
		var names []string
		for _, known := range command.Commands() {
			names = append(names, known.Name())
		}
		return problem.New(problem.Invalid, "%s has no command %q", command.CommandPath(), args[0]).
			WithCure("%s", problem.Suggest(args[0], names))
	}
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs, RunE: run}
	command.FParseErrWhitelist.UnknownFlags = true // so that the unknown command is what gets reported
	command.AddCommand(verbs...)
	return command
}

func examples(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.Join(lines, "\n  ")
}

func placeholders(command *cobra.Command) []string { return strings.Fields(command.Use)[1:] }

func checkArguments(command *cobra.Command, args []string) error {
	wanted := placeholders(command)
	usage := "write " + command.Parent().CommandPath() + " " + command.Use
	if len(args) < len(wanted) && !strings.HasPrefix(wanted[len(args)], "[") {
		return problem.New(problem.Invalid, "%s is missing", strings.TrimSuffix(wanted[len(args)], "...")).
			WithCure("%s", usage)
	}
	if len(args) > len(wanted) && !strings.Contains(command.Use, "...") {
		return problem.New(problem.Invalid, "the argument %q is one too many", args[len(wanted)]).WithCure("%s", usage)
	}
	for i, arg := range args {
		if strings.TrimSpace(arg) == "" {
			return problem.New(problem.Invalid, "%s is empty", strings.Trim(wanted[min(i, len(wanted)-1)], "[].")).
				WithCure("%s", usage)
		}
	}
	return nil
}

// arg returns an argument that may have been left out.
func (c *call) arg(i int) string {
	if i >= len(c.args) {
		return ""
	}
	return c.args[i]
}

func (c *call) given(flag string) bool { return c.command.Flags().Changed(flag) }

// say reports what a command did.
func (c *call) say(format string, args ...any) {
	fmt.Fprintln(c.out, console.Safe(fmt.Sprintf(format, args...)))
}

// hint tells a person something without adding to the result.
func (c *call) hint(format string, args ...any) {
	fmt.Fprintln(c.aside, console.Safe(fmt.Sprintf(format, args...)))
}

// done says what was done, unless it failed.
func (c *call) done(err error, format string, args ...any) error {
	if err == nil {
		c.say(format, args...)
	}
	return err
}

func parseID(noun, text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	if err != nil || id <= 0 {
		return 0, problem.New(problem.Invalid, "%q is not an id", text).WithCure("`assay %s list` shows the ids", noun)
	}
	return id, nil
}
