// Package cli is the command line. It reads flags, calls the service and prints; it decides nothing.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/source"
	_ "github.com/assay-dq/assay/internal/sql/local/headstart" // starts the embedded engine early
)

// Main runs one command and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first Ctrl-C cancels the work in the source; the second ends the process.
	context.AfterFunc(ctx, stop)

	root := rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(auth.Local(ctx))
	if code, decided := errors.AsType[exitCode](err); decided || err == nil {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	printError(os.Stderr, err, args)
	return report.ExitError
}

// exitCode ends a command that has already said all that there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// withoutSecrets is an error's text without the secrets of any URL or connection string among the arguments.
// A message may hold an argument as it is, in quotes, or tidied into a path.
func withoutSecrets(err error, args []string) string {
	message := err.Error()
	for _, arg := range args {
		quoted := strconv.Quote(arg)
		for _, spelling := range []string{arg, quoted[1 : len(quoted)-1], filepath.Clean(arg)} {
			message = strings.ReplaceAll(message, spelling, source.Redact(spelling))
		}
	}
	return message
}

func printError(w io.Writer, err error, args []string) {
	message := withoutSecrets(err, args)
	label := console.StyleOf(w).Paint(console.Red, "Error:")
	for line := range strings.SplitSeq(console.SafeLines(message), "\n") {
		fmt.Fprintln(w, label, line)
	}
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false // help lists them in the order of use
	root := group("assay", "Find the faults in files and databases")
	root.Long = `Assay finds the faults in files and databases, and keeps watch on them.

A TARGET is a file, a folder, a URL such as postgres://user@host/db, or the name
of a datastore that Assay already knows.

Exit codes: 0 nothing failed; 1 a check failed; 2 wrong usage, or something could
not be evaluated.`
	root.Example = examples(
		"assay demo",
		"assay scan orders.csv",
		"assay scan postgres://me@localhost/shop --checks checks.yaml",
	)
	root.Version = versionLine()
	root.SetVersionTemplate("{{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	for _, section := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Run:", []*cobra.Command{
			demoCommand(), scanCommand(), diffCommand(), profileCommand(), syncCommand(),
			reportCommand(), serveCommand(), mcpCommand(),
		}},
		{"Manage:", []*cobra.Command{
			datastoreCommand(), containerCommand(), loadsCommand(), checkCommand(), incidentCommand(), anomalyCommand(),
			lineageCommand(), ownerCommand(), tagCommand(), scheduleCommand(), operationCommand(),
		}},
		{"Administer:", []*cobra.Command{
			alertCommand(), userCommand(), tokenCommand(), backupCommand(), restoreCommand(), stateCommand(),
		}},
		{"Look up:", []*cobra.Command{rulesCommand(), connectorsCommand(), versionCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: section.title, Title: section.title})
		for _, command := range section.commands {
			command.GroupID = section.title
			root.AddCommand(command)
		}
	}
	refuseSecondPaths(root)
	completeFlags(root)
	return root
}
