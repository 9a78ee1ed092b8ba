package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/service"
)

// mayBreakSchedules reports whether a command can take away what a schedule or an alert selects.
func mayBreakSchedules(command *cobra.Command) bool {
	groups := []string{"datastore", "container", "check", "tag"}
	verbs := []string{"set", "remove", "detach", "draft", "archive", "apply", "mask"}
	return command.HasParent() && slices.Contains(groups, command.Parent().Name()) &&
		slices.Contains(verbs, command.Name())
}

// withWarnings runs a command, and then says what it did to schedules and alerts. What it took away may have
// ended an incident, so it also sends the alerts.
func withWarnings(run action) action {
	return func(ctx context.Context, c *call) error {
		if !mayBreakSchedules(c.command) {
			return run(ctx, c)
		}
		newWarnings := service.WatchWarnings(ctx, c.Workspace)
		defer func() { c.warn(newWarnings()) }()
		err := run(ctx, c)
		if err == nil && !c.given("dry-run") {
			c.deliverAlerts(ctx)
		}
		return err
	}
}

func (c *call) warn(warnings []string) {
	for _, warning := range warnings {
		c.hint("Warning: %s", warning)
	}
}
