package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/incidents"
)

func incidentAccept() *cobra.Command {
	command := verb("accept ID", "Change its checks to allow what its anomalies show",
		withID("incident", acceptIncident), "assay incident accept 7 --dry-run", "assay incident accept 7")
	command.Flags().Bool("dry-run", false, "show the changes, and do not make them")
	command.Flags().Bool("yes", false, "do not ask, on a terminal")
	return formatted(command)
}

func acceptIncident(ctx context.Context, c *call, id int64) (err error) {
	dryRun, _ := c.command.Flags().GetBool("dry-run")
	yes, _ := c.command.Flags().GetBool("yes")
	var acceptance incidents.Acceptance
	previews := dryRun || !yes && canAsk()
	if previews {
		if acceptance, err = c.Incidents.PreviewAccept(ctx, id); err != nil {
			return err
		}
		c.printAcceptance(acceptance)
	}
	if !dryRun {
		if err := c.askOnTerminal(ctx, fmt.Sprintf("Accept incident %d?", id)); err != nil {
			return err
		}
		if acceptance, err = c.Incidents.Accept(ctx, id, acceptance.Digest); err != nil {
			return err
		}
		defer c.deliverAlerts(ctx)
	}
	if !previews {
		c.printAcceptance(acceptance)
	}
	switch {
	case c.wantsJSON():
		return report.WriteJSON(c.out, acceptance)
	case dryRun:
		c.say("Nothing was changed.")
	case acceptance.Resolves:
		c.say("Accepted incident %d as the new normal.", id)
		c.hint("`assay incident reopen %d` undoes it.", id)
	default:
		c.say("Accepted part of incident %d, which stays open.", id)
	}
	return nil
}

func (c *call) printAcceptance(acceptance incidents.Acceptance) {
	if c.wantsJSON() {
		return
	}
	for _, step := range acceptance.Steps {
		if step.Refusal != "" {
			c.say("%s: anomaly %d cannot be accepted: %s", step.Container, step.AnomalyID, step.Refusal)
		}
		for _, change := range step.Changes {
			c.printAcceptChange(step.Container+" / "+change.Check, change)
		}
	}
}
