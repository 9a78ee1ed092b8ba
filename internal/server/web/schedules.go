package web

import (
	"cmp"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/schedules"
)

func (a *app) listSchedules(c *request, at scope) error {
	schedules, err := a.Workspace.Schedules.List(c.ctx, at.datastore.ID)
	if err != nil {
		return err
	}
	return c.render(schedulesPage(at, schedules))
}

func (a *app) showSchedule(c *request) error {
	schedule, err := a.Workspace.Schedules.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.render(schedulePage(schedule))
}

func (a *app) updateScheduleTime(c *request) error {
	schedule, err := a.Workspace.Schedules.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return a.saveSchedule(c, schedule, c.scheduleForm(), schedule.Settings)
}

func (a *app) saveSchedule(c *request, schedule schedules.Schedule, t scheduleForm, settings operation.Settings) error {
	rule, err := t.rule()
	if err != nil {
		return err
	}
	version := scheduleVersion(schedule.Schedule)
	if t.Version != "" && t.Version != version && c.text("overwrite") != version {
		return staleError{version, problem.New(problem.Conflict,
			"nothing was saved: since this page was opened, the schedule was changed; it is %q, %s (%s)",
			schedule.Name, schedule.When, describeSelection(schedule.Settings))}
	}
	input := schedules.ScheduleInput{Name: t.Name, Rule: rule, Settings: settings, Paused: schedule.Paused}
	if _, err := a.Workspace.Schedules.Update(c.ctx, schedule.ID, input); err != nil {
		return err
	}
	return c.redirectWithFlash("/schedules", "Schedule saved.")
}

func (a *app) pauseSchedule(c *request) error {
	schedule, err := a.Workspace.Schedules.Pause(c.ctx, c.id(), !c.checked("resume"))
	if err != nil {
		return err
	}
	if schedule.Paused {
		return c.reloadWithFlash("Schedule paused.")
	}
	return c.reloadWithFlash("Schedule resumed.")
}

func (a *app) deleteSchedule(c *request) error {
	if err := a.Workspace.Schedules.Delete(c.ctx, c.id()); err != nil {
		return err
	}
	return c.redirectWithFlash("/schedules", "Schedule deleted.")
}

// runOrSchedule runs settings now, or schedules them.
func (a *app) runOrSchedule(c *request, datastoreID int64, t scheduleForm, settings operation.Settings) error {
	if !t.Scheduled {
		return c.redirectToOperation(a.Workspace.Operations.Enqueue(c.ctx, datastoreID, settings))
	}
	rule, err := t.rule()
	if err != nil {
		return err
	}
	input := schedules.ScheduleInput{Name: t.Name, Rule: rule, Settings: settings}
	if _, err := a.Workspace.Schedules.Create(c.ctx, datastoreID, input); err != nil {
		return err
	}
	return c.redirectWithFlash(datastoreURL(datastoreID)+"/schedules", "Scheduled.")
}

// runForm asks for the settings of a Sync or a Profile. A Scan has its dialog.
func (a *app) runForm(c *request, at scope) error {
	if err := auth.Require(c.ctx, auth.Editor, at.datastore.ID); err != nil {
		return err
	}
	kind := operation.Type(c.text("type"))
	if !slices.Contains([]operation.Type{operation.Sync, operation.Profile, operation.Report}, kind) {
		return problem.New(problem.NotFound, "there is no page that runs %q", kind)
	}
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.render(runPage(at, kind, tags, c.scheduleForm()))
}

func (a *app) submitRunForm(c *request, at scope) error {
	settings := operation.Settings{Type: cmp.Or(operation.Type(c.text("type")), operation.Sync)}
	if settings.Type == operation.Report {
		settings.Period = c.text("period")
	}
	if settings.Type == operation.Profile {
		settings.Tags, settings.Infer, settings.Profile = c.r.Form["tag"], c.text("infer"), operation.ProfileFull
		if c.checked("smart") {
			settings.Profile, settings.RefreshStale = operation.ProfileSmart, c.checked("stale")
		}
	}
	return a.runOrSchedule(c, at.datastore.ID, c.scheduleForm(), settings)
}
