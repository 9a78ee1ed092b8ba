package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/app"
	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service"
)

func backupCommand() *cobra.Command {
	var withKey bool
	run := func(ctx context.Context, c *call) error {
		path := c.args[0]
		if withKey {
			return c.done(c.BackupWithKey(ctx, path),
				"Wrote %s with the encryption key. Whoever has the file can read the stored passwords.", path)
		}
		return c.done(c.Backup(ctx, path),
			"Wrote %s. It does not hold the encryption key; keep a copy of that too, or add --with-key.", path)
	}
	command := verb("backup FILE", "Write the whole state to a new file; a server can go on running", run,
		"assay backup assay-2026-03-01.backup", "assay backup whole.backup --with-key")
	command.Flags().BoolVar(&withKey, "with-key", false,
		"include the encryption key, so that the file is enough to restore from")
	return command
}

// Restoring and resetting the key do not open the state first, as it may be too damaged for that.

func restoreCommand() *cobra.Command {
	return confirmed(stateless("restore FILE", "Replace the state with a backup; a server can go on running",
		restoreState, "assay restore assay-2026-03-01.backup"))
}

func restoreState(ctx context.Context, c *call) error {
	question := "Replace the whole state, with its users, tokens, schedules and alerts?"
	if err := c.askOnTerminal(ctx, question); err != nil {
		return err
	}
	config, err := app.Config()
	if err != nil {
		return err
	}
	restored, err := service.Restore(ctx, config, c.args[0])
	if err != nil {
		return err
	}
	previous := wordIf(restored.Previous != "", " The state as it was before is in "+restored.Previous+".")
	c.say("Restored %s.%s", c.args[0], previous)
	if restored.PreviousKey != "" {
		c.say("The backup's key is in use, and the former one is in %s. Restart a server that is running.",
			restored.PreviousKey)
	}
	if restored.KeyProblem != "" {
		c.hint("No source can be opened yet: %s", restored.KeyProblem)
	}
	return nil
}

func stateCommand() *cobra.Command {
	return group("state", "Move, prune or repair what Assay stores",
		verb("move URL", "Copy the whole state to an empty PostgreSQL database", moveState,
			"assay state move postgres://assay@db.internal/assay_state"),
		confirmed(verb("retention [DAYS]", "Show or set for how many days history is kept; 0 means for ever", retention,
			"assay state retention", "assay state retention 90")),
		verb("prune", "Delete the history that is older than the retention now", pruneState, "assay state prune"),
		confirmed(stateless("reset-key", "Go on with a new encryption key when the old one is lost", resetKey,
			"assay state reset-key --yes")),
	)
}

func moveState(ctx context.Context, c *call) error {
	return c.done(c.MoveState(ctx, c.args[0]),
		"Copied the state. Set ASSAY_STATE_URL to that URL to use it, and give every machine the same key.")
}

func pruneState(ctx context.Context, c *call) error {
	pruned, err := c.Retention.Prune(ctx)
	return c.done(err, "Deleted %s and %s.",
		console.Count(pruned.Operations, "operation"), console.Count(pruned.Anomalies, "closed anomaly"))
}

func retention(ctx context.Context, c *call) error {
	if text := c.arg(0); text != "" {
		days, err := strconv.Atoi(strings.TrimSuffix(text, "d"))
		if err != nil {
			return problem.New(problem.Invalid, "%q is not a number of days", text).
				WithCure("give one such as 90, or 0 for ever")
		}
		if err := setRetention(ctx, c, days); err != nil {
			return err
		}
	}
	days, err := c.Retention.Days(ctx)
	if days == 0 {
		return c.done(err, "History is kept for ever.")
	}
	return c.done(err, "History is kept for %s.", console.Count(days, "day"))
}

func setRetention(ctx context.Context, c *call, days int) error {
	present, err := c.Retention.Days(ctx)
	if isShorter := days > 0 && (present == 0 || days < present); err == nil && isShorter {
		question := "History older than " + console.Count(days, "day") + " will be deleted for good. Go ahead?"
		err = c.askOnTerminal(ctx, question)
	}
	if err != nil {
		return err
	}
	return c.Retention.SetDays(ctx, days)
}

func resetKey(ctx context.Context, c *call) error {
	consequence := "this drops stored passwords, the URLs of alerts and incremental starting points, " +
		"and discards open anomalies"
	if err := c.confirm(consequence); err != nil {
		return err
	}
	config, err := app.Config()
	if err != nil {
		return err
	}
	datastores, err := service.ResetKey(ctx, config)
	if err != nil {
		return err
	}
	c.say("The state has a new key.")
	for _, name := range datastores {
		c.say("Give %s its password again: assay datastore set %s --ask-password", name, name)
	}
	return c.withConfig(ctx, config, func(ctx context.Context, c *call) error {
		warnings, err := c.Alerts.Warnings(ctx)
		c.warn(warnings)
		return err
	})
}
