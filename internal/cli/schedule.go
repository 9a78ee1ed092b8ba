package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/kinds"
	"github.com/assay-dq/assay/internal/service/schedules"
)

func scheduleCommand() *cobra.Command {
	return group("schedule", "Have `assay serve` run operations by the clock",
		formatted(verb("list [TARGET]", "List schedules", listSchedules, "assay schedule list")),
		scheduleAdd(), scheduleSet(),
		formatted(verb("show TARGET NAME", "Show a schedule and its next runs", withSchedule(showSchedule),
			"assay schedule show shop nightly")),
		schedulePause("pause", "Stop a schedule from running", true),
		schedulePause("resume", "Let a paused schedule run again", false),
		confirmed(verb("remove TARGET NAME", "Delete a schedule; its operations stay", withSchedule(removeSchedule),
			"assay schedule remove shop nightly")),
	)
}

func showSchedule(_ context.Context, c *call, s schedules.Schedule) error {
	return c.printSchedule(s, nil)
}

func removeSchedule(ctx context.Context, c *call, s schedules.Schedule) error {
	if err := c.askOnTerminal(ctx, "Delete the schedule "+console.Safe(s.Name)+"?"); err != nil {
		return err
	}
	defer c.deliverAlerts(ctx) // it may have been the last thing in error
	return c.done(c.Schedules.Delete(ctx, s.ID), "Removed the schedule %s.", s.Name)
}

func (c *call) schedules(ctx context.Context) ([]schedules.Schedule, error) {
	id, err := c.datastoreID(ctx, c.arg(0))
	if err != nil {
		return nil, err
	}
	return c.Schedules.List(ctx, id)
}

func withSchedule(run func(context.Context, *call, schedules.Schedule) error) action {
	return func(ctx context.Context, c *call) error {
		listed, err := c.schedules(ctx)
		if err != nil {
			return err
		}
		schedule, err := pickNamed("schedule", c.args[1], listed, func(s schedules.Schedule) string { return s.Name })
		if err != nil {
			return err
		}
		return run(ctx, c, schedule)
	}
}

func listSchedules(ctx context.Context, c *call) error {
	listed, err := c.schedules(ctx)
	if err != nil {
		return err
	}
	for _, s := range listed {
		for _, warning := range s.Warnings {
			c.hint("Warning: In the schedule %s of %s, %s.", s.Name, s.Datastore, warning)
		}
	}
	whenEmpty := "No schedules; `assay schedule add` makes one."
	header := "datastore name when next last runs"
	return printList(c, listed, whenEmpty, header, func(s schedules.Schedule) []string {
		return []string{s.Datastore, s.Name, s.When, cmp.Or(when(s.NextRun), "paused"), lastStatus(s), s.CommandLine}
	})
}

func lastStatus(s schedules.Schedule) string {
	switch last := s.LastResult; {
	case last == nil:
		return ""
	case last.Incomplete && last.Status == operation.Success:
		return "incomplete"
	default:
		return string(last.Status)
	}
}

func (c *call) printSchedule(s schedules.Schedule, err error) error {
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, s)
	}
	for _, warning := range s.Warnings {
		c.hint("Warning: %s.", warning)
	}
	if s.Settings.Since != "" {
		c.hint("The threshold is for the next run only.")
	}
	next := lists.Map(s.NextRuns, func(at time.Time) string { return at.Format("Mon 2006-01-02 15:04 MST") })
	c.printFacts(
		fact{"schedule", s.Name},
		fact{"runs", s.CommandLine},
		fact{"when", s.When},
		fact{"last status", lastStatus(s)},
		fact{"next", cmp.Or(commas(next), "paused")},
		fact{"last", when(s.LastRun)},
	)
	return nil
}

func scheduleFlags(command *cobra.Command, input *schedules.ScheduleInput) *cobra.Command {
	flags, rule, settings := command.Flags(), &input.Rule, &input.Settings
	flags.SortFlags = false
	choiceFlag(command, &rule.Every, "every", "how often", recur.Hourly, recur.Daily, recur.Weekly, recur.Monthly)
	flags.StringVar(&rule.At, "at", "", "the time of day, `HH:MM`; an hourly schedule takes its minutes")
	flags.StringVar(&rule.Weekday, "weekday", "", "the `DAY` of a weekly schedule (default monday)")
	flags.IntVar(&rule.Day, "day", 0, "day `N` of the month, for a monthly schedule (default 1)")
	flags.StringVar(&rule.Cron, "cron", "", "a five-field cron `EXPRESSION`, in place of --every")
	flags.StringVar(&rule.Zone, "zone", "", "the IANA time `ZONE` (default UTC)")
	choiceFlag(command, &settings.Type, "operation", "what to run (default scan)", kinds.Types()...)
	selectionFlags(command, settings)
	scanFlags(command, settings)
	flags.Lookup("since").Usage += "; for a report, the length of its period"
	inferenceFlags(command, settings)
	narrowingFlags(command, &settings.Schemas, &settings.Include, &settings.Exclude)
	return formatted(command)
}

func scheduleAdd() *cobra.Command {
	var input schedules.ScheduleInput
	return scheduleFlags(verb("add TARGET NAME", "Add a schedule", func(ctx context.Context, c *call) error {
		if input.Name = c.args[1]; input.Rule.Every == "" && input.Rule.Cron == "" {
			return problem.New(problem.Invalid, "the schedule has no time").WithCure("give --every or --cron")
		}
		datastore, err := c.register(ctx, c.args[0], input.Settings.Schemas)
		if err != nil {
			return err
		}
		return c.printSchedule(c.Schedules.Create(ctx, datastore.ID, input))
	},
		"assay schedule add shop nightly --every daily --at 02:30 --zone Europe/Paris",
		"assay schedule add shop volume --cron '*/15 * * * *' --category metadata",
	), &input)
}

func scheduleSet() *cobra.Command {
	var change schedules.ScheduleInput
	run := func(ctx context.Context, c *call, s schedules.Schedule) error {
		input, err := c.changed(s, change)
		if err != nil {
			return err
		}
		return c.printSchedule(c.Schedules.Update(ctx, s.ID, input))
	}
	command := verb("set TARGET NAME", "Change a schedule; what is not given stays", withSchedule(run),
		"assay schedule set shop nightly --at 04:00", "assay schedule set shop nightly --tag billing --incremental")
	command.Flags().StringVar(&change.Name, "name", "", "a new `NAME`")
	command.Flags().Bool("reset", false, "start from the default settings, not from the stored ones")
	return scheduleFlags(command, &change)
}

// changed lays the flags that were given over a stored schedule.
func (c *call) changed(old schedules.Schedule, change schedules.ScheduleInput) (schedules.ScheduleInput, error) {
	input := schedules.ScheduleInput{
		Name: cmp.Or(change.Name, old.Name), Rule: old.Rule, Settings: old.Settings, Paused: old.Paused,
	}
	if c.given("every") || c.given("cron") {
		input.Rule = recur.Rule{Zone: old.Rule.Zone}
	}
	if c.given("table") || c.given("tag") {
		input.Settings.Select, input.Settings.Tables, input.Settings.Tags = "", nil, nil
	}
	if c.given("reset") || c.given("operation") {
		input.Settings = operation.Settings{}
	}
	change.Name, change.Rule.Every = input.Name, cmp.Or(change.Rule.Every, input.Rule.Every)
	if err := overlay(&input, change); err != nil {
		return input, err
	}
	// overlay takes false and 0 for not given.
	c.command.Flags().Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "incremental":
			input.Settings.Incremental = change.Settings.Incremental
		case "no-auto-resolve":
			input.Settings.NoAutoResolve = change.Settings.NoAutoResolve
		case "refresh-stale":
			input.Settings.RefreshStale = change.Settings.RefreshStale
		case "limit":
			input.Settings.Limit = change.Settings.Limit
		case "since":
			input.Settings.Since = change.Settings.Since
		}
	})
	return input, nil
}

func schedulePause(name, short string, paused bool) *cobra.Command {
	run := func(ctx context.Context, c *call, s schedules.Schedule) error {
		return c.printSchedule(c.Schedules.Pause(ctx, s.ID, paused))
	}
	return formatted(verb(name+" TARGET NAME", short, withSchedule(run), "assay schedule "+name+" shop nightly"))
}
