package web

import (
	"cmp"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/schedules"
)

func (a *app) schedules(c *call, at place) error {
	schedules, err := a.Workspace.Schedules.List(c.ctx, at.datastore.ID)
	if err != nil {
		return err
	}
	return c.show(schedulesPage(at, schedules))
}

func (a *app) schedule(c *call) error {
	schedule, err := a.Workspace.Schedules.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.show(schedulePage(schedule))
}

func (a *app) retime(c *call) error {
	schedule, err := a.Workspace.Schedules.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return a.saveSchedule(c, schedule, c.timing(), schedule.Settings)
}

func (a *app) saveSchedule(c *call, schedule schedules.Schedule, t timing, settings operation.Settings) error {
	rule, err := t.rule()
	if err != nil {
		return err
	}
	input := schedules.ScheduleInput{Name: t.Name, Rule: rule, Settings: settings, Paused: schedule.Paused}
	if _, err := a.Workspace.Schedules.Update(c.ctx, schedule.ID, input); err != nil {
		return err
	}
	return c.done("/schedules", "Schedule saved.")
}

func (a *app) pauseSchedule(c *call) error {
	schedule, err := a.Workspace.Schedules.Pause(c.ctx, c.id(), !c.ticked("resume"))
	if err != nil {
		return err
	}
	if schedule.Paused {
		return c.doneHere("Schedule paused.")
	}
	return c.doneHere("Schedule resumed.")
}

func (a *app) deleteSchedule(c *call) error {
	if err := a.Workspace.Schedules.Delete(c.ctx, c.id()); err != nil {
		return err
	}
	return c.done("/schedules", "Schedule deleted.")
}

// start runs settings now, or schedules them.
func (a *app) start(c *call, datastoreID int64, t timing, settings operation.Settings) error {
	if !t.Scheduled {
		return c.follow(a.Workspace.Operations.Enqueue(c.ctx, datastoreID, settings))
	}
	rule, err := t.rule()
	if err != nil {
		return err
	}
	if _, err := a.Workspace.Schedules.Create(c.ctx, datastoreID, schedules.ScheduleInput{Name: t.Name, Rule: rule, Settings: settings}); err != nil {
		return err
	}
	return c.done(datastoreURL(datastoreID)+"/schedules", "Scheduled.")
}

// runForm asks for the settings of a Sync or a Profile. A Scan has its dialog.
func (a *app) runForm(c *call, at place) error {
	if err := auth.Require(c.ctx, auth.Editor, at.datastore.ID); err != nil {
		return err
	}
	kind := operation.Type(c.text("type"))
	if !slices.Contains([]operation.Type{operation.Sync, operation.Profile}, kind) {
		return problem.New(problem.NotFound, "there is no page that runs %q", kind)
	}
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.show(runPage(at, kind, tags, c.timing()))
}

func (a *app) run(c *call, at place) error {
	settings := operation.Settings{Type: cmp.Or(operation.Type(c.text("type")), operation.Sync)}
	if settings.Type == operation.Profile {
		settings.Tags, settings.Infer, settings.Profile = c.r.Form["tag"], c.text("infer"), operation.ProfileFull
		if c.ticked("smart") {
			settings.Profile, settings.RefreshStale = operation.ProfileSmart, c.ticked("stale")
		}
	}
	return a.start(c, at.datastore.ID, c.timing(), settings)
}
