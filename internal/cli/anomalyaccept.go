package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/accept"
)

func anomalyAccept() *cobra.Command {
	var dryRun bool
	run := func(ctx context.Context, c *call, id int64) error {
		plan, err := c.Accept.Preview(ctx, id)
		if err != nil {
			return err
		}
		if !c.wantsJSON() {
			c.printAcceptPlan(plan)
		}
		if !dryRun {
			if err := c.askOnTerminal(ctx, fmt.Sprintf("Accept anomaly %d?", id)); err != nil {
				return err
			}
			if _, err := c.Accept.Apply(ctx, plan); err != nil {
				return err
			}
		}
		switch {
		case c.wantsJSON():
			return report.WriteJSON(c.out, plan)
		case dryRun:
			c.say("Nothing was changed.")
		default:
			c.say("Accepted anomaly %d as the new normal.", id)
			c.hint("`assay anomaly unaccept %d` undoes it.", id)
		}
		return nil
	}
	command := verb("accept ID", "Change its checks to allow what it shows", withID("anomaly", run),
		"assay anomaly accept 41 --dry-run", "assay anomaly accept 41")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show the change, and do not make it")
	command.Flags().Bool("yes", false, "do not ask, on a terminal")
	return formatted(command)
}

func (c *call) printAcceptPlan(plan accept.Plan) {
	for _, change := range plan.Changes {
		c.printAcceptChange(change.Check, change)
	}
	if !plan.Resolves {
		c.say("Anomaly %d stays open, because more fails than it shows.", plan.AnomalyID)
	}
}

func (c *call) printAcceptChange(title string, change accept.Change) {
	c.say("%s:", title)
	for _, difference := range change.Differences {
		c.say("  %s", difference)
	}
	if effect := change.Effect(); effect != "" {
		c.say("  %s", effect)
	}
}

func undoAccept(ctx context.Context, c *call, id int64) error {
	reverted, err := c.Accept.Undo(ctx, id)
	if err == nil {
		c.printReverted(reverted)
	}
	return c.done(err, "Accepting anomaly %d was undone.", id)
}

func (c *call) printReverted(checks []accept.Reverted) {
	for _, check := range checks {
		c.say("%s:", check.Check)
		for _, difference := range check.Differences {
			c.say("  %s", difference)
		}
		if len(check.Differences) == 0 {
			c.say("  It has nothing left to take back, and stays as it is.")
		}
	}
}

// askOnTerminal lets a person say no. A script, or a person who gave --yes, is not asked.
func (c *call) askOnTerminal(ctx context.Context, question string) error {
	if yes, _ := c.command.Flags().GetBool("yes"); yes || !canAsk() {
		return nil
	}
	fmt.Fprintf(c.aside, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	}
	return problem.New(problem.Invalid, "nothing was changed")
}
