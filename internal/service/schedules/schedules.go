// Package schedules manages schedules, and queues an operation for each one that is due.
package schedules

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

// Service manages schedules.
type Service struct {
	Store     *store.Store
	Selection *selection.Service
	Now       func() time.Time
	Log       *slog.Logger
}

// ScheduleInput describes a schedule to create, or to replace one with.
type ScheduleInput struct {
	Name     string             `json:"name"`
	Rule     recur.Rule         `json:"rule"`
	Settings operation.Settings `json:"settings,omitzero"`
	Paused   bool               `json:"paused,omitempty"`
}

// Schedule is a stored schedule as people see it.
type Schedule struct {
	store.Schedule
	Datastore string `json:"datastore"`
	// When says the rule in words, and NextRuns lists the coming runs in its zone.
	When        string      `json:"when"`
	NextRuns    []time.Time `json:"next_runs"`
	CommandLine string      `json:"command_line"`
	// LastResult is how its latest operation stands. It is nil until there is one.
	LastResult *results.Brief `json:"last_result,omitempty"`
	// Warnings name the tables, tags and checks in its settings that are gone, and say if no server runs it.
	Warnings []string `json:"warnings,omitempty"`
}

// List lists the schedules of a datastore, or of all when datastoreID is 0.
func (s *Service) List(ctx context.Context, datastoreID int64) ([]Schedule, error) {
	scope, err := access.Scope(ctx)
	if datastoreID != 0 {
		scope, err = store.Scope{DatastoreIDs: []int64{datastoreID}}, auth.Require(ctx, auth.Viewer, datastoreID)
	}
	if err != nil {
		return nil, err
	}
	schedules, err := s.Store.Schedules(ctx, scope)
	if err != nil {
		return nil, err
	}
	datastoreIDs := lists.Map(schedules, func(each store.Schedule) int64 { return each.DatastoreID })
	names, err := s.Store.DatastoreNames(ctx, datastoreIDs)
	views := make([]Schedule, len(schedules))
	for i := 0; err == nil && i < len(schedules); i++ {
		views[i], err = s.view(ctx, schedules[i], names[schedules[i].DatastoreID])
	}
	return views, err
}

// Get gives one schedule.
func (s *Service) Get(ctx context.Context, id int64) (Schedule, error) {
	return s.scheduleFor(ctx, auth.Viewer, id)
}

func (s *Service) scheduleFor(ctx context.Context, role auth.Role, id int64) (Schedule, error) {
	schedule, err := access.Schedule(ctx, s.Store.Queries, role, id)
	if err != nil {
		return Schedule{}, err
	}
	datastore, err := s.Store.Datastore(ctx, schedule.DatastoreID)
	if err != nil {
		return Schedule{}, err
	}
	return s.view(ctx, schedule, datastore.Name)
}

func (s *Service) view(ctx context.Context, schedule store.Schedule, datastore string) (Schedule, error) {
	shown := s.withTimes(schedule, datastore)
	last, hasRun, err := s.Store.LastRun(ctx, schedule.ID)
	if err != nil {
		return shown, err
	}
	if hasRun {
		shown.LastResult = results.BriefOf(last)
	}
	shown.Warnings, err = selection.Missing(ctx, s.Store.Queries, schedule.DatastoreID, schedule.Settings)
	const grace = 5 * time.Minute
	isLate := !schedule.Paused && s.Now().Sub(schedule.NextRun) > grace
	if isLate && last.Status != operation.Running && last.Status != operation.Queued {
		shown.Warnings = append(shown.Warnings, "a run is overdue: see that `assay serve` is running")
	}
	return shown, err
}

func (s *Service) withTimes(schedule store.Schedule, datastore string) Schedule {
	const shownRuns = 5
	shown := Schedule{
		Schedule: schedule, Datastore: datastore, NextRuns: []time.Time{},
		CommandLine: schedule.Settings.CommandLine(datastore),
	}
	recurrence, err := schedule.Rule.Compile()
	if err != nil { // its zone is unknown on this machine
		shown.When = err.Error()
		return shown
	}
	shown.When = recurrence.String()
	if !schedule.Paused {
		shown.NextRuns = recurrence.Upcoming(s.Now(), shownRuns)
	}
	return shown
}

// Create adds a schedule to a datastore. A running server carries it out.
func (s *Service) Create(ctx context.Context, datastoreID int64, input ScheduleInput) (Schedule, error) {
	settings, err := s.Selection.Validate(ctx, datastoreID, input.Settings)
	if err != nil {
		return Schedule{}, err
	}
	input.Settings = settings
	schedule := store.Schedule{DatastoreID: datastoreID, CreatedAt: s.Now()}
	save := func(q *store.Queries) error { return s.saveSchedule(ctx, q, &schedule, input) }
	if err := s.Store.Write(ctx, save); err != nil {
		return Schedule{}, err
	}
	return s.Get(ctx, schedule.ID)
}

// Update replaces a schedule's name, rule and settings.
func (s *Service) Update(ctx context.Context, id int64, input ScheduleInput) (Schedule, error) {
	old, err := s.scheduleFor(ctx, auth.Editor, id)
	if err == nil {
		input.Settings, err = s.Selection.Validate(ctx, old.DatastoreID, input.Settings)
	}
	if err != nil {
		return Schedule{}, err
	}
	return s.changeSchedule(ctx, id, func(store.Schedule) ScheduleInput { return input })
}

// Pause pauses a schedule, or lets it run again. What it missed meanwhile is not made up for.
func (s *Service) Pause(ctx context.Context, id int64, paused bool) (Schedule, error) {
	if _, err := s.scheduleFor(ctx, auth.Editor, id); err != nil {
		return Schedule{}, err
	}
	return s.changeSchedule(ctx, id, func(old store.Schedule) ScheduleInput {
		return ScheduleInput{Name: old.Name, Rule: old.Rule, Settings: old.Settings, Paused: paused}
	})
}

func (s *Service) changeSchedule(
	ctx context.Context, id int64, change func(store.Schedule) ScheduleInput,
) (Schedule, error) {
	err := s.Store.Write(ctx, func(q *store.Queries) error {
		schedule, err := q.Schedule(ctx, id)
		if err != nil {
			return err
		}
		return s.saveSchedule(ctx, q, &schedule, change(schedule))
	})
	if err != nil {
		return Schedule{}, err
	}
	return s.Get(ctx, id)
}

func (s *Service) saveSchedule(
	ctx context.Context, q *store.Queries, schedule *store.Schedule, input ScheduleInput,
) error {
	name := strings.TrimSpace(input.Name)
	recurrence, err := input.Rule.Compile()
	if err == nil {
		err = validateName(ctx, q, *schedule, name)
	}
	if err != nil {
		return err
	}
	switch {
	case input.Paused:
		schedule.NextRun = time.Time{}
	case schedule.NextRun.IsZero() || schedule.Rule != input.Rule:
		schedule.NextRun = recurrence.Next(s.Now())
	}
	changes := auth.Changes{recurrence.String()}
	if schedule.ID != 0 {
		changes.Add("name", schedule.Name, name)
		changes.Add("", schedule.Rule, input.Rule)
		changes.Add("paused", schedule.Paused, input.Paused)
		changes.Add("", withoutValues(schedule.Settings), withoutValues(input.Settings))
	}
	schedule.Name, schedule.Rule, schedule.Settings, schedule.Paused = name, input.Rule, input.Settings, input.Paused
	action := "schedule.update"
	if schedule.ID == 0 {
		action, err = "schedule.add", q.AddSchedule(ctx, schedule)
	} else {
		err = q.SaveSchedule(ctx, *schedule)
	}
	if err != nil {
		return err
	}
	return auth.AuditIn(ctx, q, schedule.DatastoreID, action, name, changes)
}

// withoutValues leaves out the settings that may quote a source's rows, which do not belong in the audit log.
func withoutValues(settings operation.Settings) operation.Settings {
	settings.Vars, settings.Since = nil, ""
	return settings
}

func validateName(ctx context.Context, q *store.Queries, schedule store.Schedule, name string) error {
	const maxLength = 200
	if name == "" || len(name) > maxLength {
		return problem.New(problem.Invalid, "a schedule needs a name of at most %d characters", maxLength).
			WithCure("give one such as nightly")
	}
	others, err := q.Schedules(ctx, store.Scope{DatastoreIDs: []int64{schedule.DatastoreID}})
	hasName := func(other store.Schedule) bool {
		return other.ID != schedule.ID && strings.EqualFold(other.Name, name)
	}
	if slices.ContainsFunc(others, hasName) {
		return problem.New(problem.Conflict, "the datastore already has a schedule %q", name).
			WithCure("choose another name, or edit that one")
	}
	return err
}

// Delete removes a schedule. Its operations stay, and one that is running goes on.
func (s *Service) Delete(ctx context.Context, id int64) error {
	schedule, err := s.scheduleFor(ctx, auth.Editor, id)
	if err != nil {
		return err
	}
	return s.Store.Write(ctx, func(q *store.Queries) error {
		if err := q.DeleteSchedule(ctx, id); err != nil {
			return err
		}
		if err := q.OutdateAlertMemories(ctx, schedule.DatastoreID); err != nil {
			return err
		}
		return auth.AuditIn(ctx, q, schedule.DatastoreID, "schedule.delete", schedule.Name, nil)
	})
}

// QueueDue queues an operation for each schedule that is due. However many runs a schedule has missed,
// while no server ran or while its last operation did, it gets one.
func (s *Service) QueueDue(ctx context.Context) error {
	now := s.Now()
	if due, err := s.Store.DueSchedules(ctx, now); err != nil || len(due) == 0 {
		return err
	}
	return s.Store.Write(ctx, func(q *store.Queries) error {
		due, err := q.DueSchedules(ctx, now) // another server may have been quicker
		for i := 0; err == nil && i < len(due); i++ {
			err = s.queue(ctx, q, due[i], now)
		}
		return err
	})
}

func (s *Service) queue(ctx context.Context, q *store.Queries, schedule store.Schedule, now time.Time) error {
	recurrence, err := schedule.Rule.Compile()
	if err != nil {
		s.Log.ErrorContext(ctx, "a schedule cannot run on this server", "schedule", schedule.Name, "error", err)
		return nil
	}
	op := runner.NewOperation(schedule.DatastoreID, schedule.Settings, "schedule "+schedule.Name, now)
	op.ScheduleID = schedule.ID
	if err := q.AddOperation(ctx, &op); err != nil {
		return err
	}
	schedule.LastRun, schedule.NextRun = now, recurrence.Next(now)
	schedule.Settings.Since = "" // a threshold is for one run, and later ones go on from the starting points
	return q.SaveSchedule(ctx, schedule)
}
