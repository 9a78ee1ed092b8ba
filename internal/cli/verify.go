package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/conformance"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/datastores"
)

func connectorsVerify() *cobra.Command {
	command := verb("verify TARGET", "Test that every rule gives the right answer on your own server", verify,
		"assay connectors verify postgres://me@localhost/shop")
	command.Long = `Verify runs the catalog queries, and the conformance suite over rows that are written
into the queries themselves. It writes nothing, and reads none of your records.
It exits 1 if any answer differs.`
	command.Flags().BoolP("verbose", "v", false, "also list what agrees, and what the engine cannot hold")
	passwordFlags(command)
	return formatted(command)
}

func verify(ctx context.Context, c *call) error {
	var verdict conformance.Report
	err := c.withPassword(ctx, c.args[0], func(password string) (err error) {
		progress := startProgress(c.aside, "connecting")
		defer progress.stop()
		target := datastores.Target{Text: c.args[0], Password: password}
		verdict, err = c.Datastores.Verify(ctx, target, func(done, total int, name string) {
			progress.say(fmt.Sprintf("[%d/%d] %s", done, total, name))
		})
		return err
	})
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		err = report.WriteJSON(c.out, verdict)
	} else {
		c.printVerdict(verdict)
	}
	if err == nil && verdict.Count(conformance.Differs) > 0 {
		return exitCode(report.ExitFailed)
	}
	return err
}

func (c *call) printVerdict(verdict conformance.Report) {
	shown := slices.DeleteFunc(slices.Clone(verdict.Results), func(r conformance.Result) bool {
		return !c.given("verbose") && (r.Status == conformance.Agrees || r.Status == conformance.NotHeld)
	})
	if len(shown) > 0 {
		printTable(c, "", shown, "status case subject detail", func(r conformance.Result) []string {
			return []string{string(r.Status), r.Case, r.Subject, r.Detail}
		})
		c.say("")
	}
	c.say("The catalog lists %s. In the %s dialect, "+
		"%d answers agree, %d differ, %d are known gaps, and %d need rows that the engine cannot hold.",
		console.Count(verdict.Containers, "container"), verdict.Dialect,
		verdict.Count(conformance.Agrees), verdict.Count(conformance.Differs),
		verdict.Count(conformance.KnownGap), verdict.Count(conformance.NotHeld))
}
