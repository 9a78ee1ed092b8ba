package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/purge"
)

// purging gives --yes to a command that may mask fields.
func purging(command *cobra.Command) *cobra.Command {
	command.Flags().BoolP("yes", "y", false, "go ahead even if that purges stored values, which cannot be undone")
	return command
}

// changeMasks makes a change that may purge stored values, and then says what it did. Unless it is confirmed or
// --yes is given, it asks first on a terminal, and refuses to purge anywhere else.
func (c *call) changeMasks(ctx context.Context, confirmed bool, change func(context.Context) error) error {
	yes, _ := c.command.Flags().GetBool("yes")
	tracked, report := purge.Track(ctx, confirmed || yes)
	err := change(tracked)
	if unconfirmed, ok := errors.AsType[*purge.UnconfirmedError](err); ok {
		if !canAsk() {
			return c.confirm(unconfirmed.Error())
		}
		if !c.askYesNo(ctx, unconfirmed.Error()) {
			return problem.New(problem.Invalid, "nothing was purged")
		}
		return c.changeMasks(ctx, true, change)
	}
	if err != nil {
		return err
	}
	tell := c.say
	if c.command.Flags().Lookup("format") != nil && c.wantsJSON() {
		tell = c.hint
	}
	for _, sentence := range report.Sentences() {
		tell("%s", sentence)
	}
	return nil
}

// askYesNo asks on the terminal whether to go ahead. Ctrl-C means no.
func (c *call) askYesNo(ctx context.Context, consequence string) bool {
	fmt.Fprintf(c.aside, "%s%s.\n", strings.ToUpper(consequence[:1]), console.Safe(consequence[1:]))
	return c.askOnTerminal(ctx, "Go ahead?") == nil
}
