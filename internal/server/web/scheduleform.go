package web

import (
	"cmp"
	"time"

	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/store"
)

// scheduleForm is the choice between running now and a schedule, as it was typed.
type scheduleForm struct {
	Scheduled bool
	// Saved means that it is an existing schedule's, so that running now is no choice.
	Saved bool
	// Version is the scheduleVersion of an existing schedule when its form was opened.
	Version                      string
	Name                         string
	Every                        recur.Frequency
	At, Weekday, Day, Cron, Zone string
}

func scheduleFormOf(schedule store.Schedule) scheduleForm {
	r := schedule.Rule
	t := scheduleForm{
		Scheduled: true, Saved: true, Version: scheduleVersion(schedule), Name: schedule.Name,
		Every: cmp.Or(r.Every, recur.Cron), At: r.At, Weekday: r.Weekday, Cron: r.Cron, Zone: r.Zone,
	}
	if r.Day != 0 {
		t.Day = itoa(r.Day)
	}
	return t
}

// scheduleVersion stands for all that a form can change of a schedule. Its parts depend on each other, so they are
// not merged one by one.
func scheduleVersion(schedule store.Schedule) string {
	return versionOf([]any{schedule.Name, schedule.Rule, schedule.Settings})
}

func (c *request) scheduleForm() scheduleForm {
	return scheduleForm{
		Scheduled: c.text("when") != "now", Saved: c.text("when") == "saved", Version: c.text("version"),
		Name: c.text("schedule"), Every: recur.Frequency(cmp.Or(c.text("every"), string(recur.Daily))),
		At: c.text("at"), Weekday: c.text("weekday"), Day: c.text("day"), Cron: c.text("cron"), Zone: c.text("zone"),
	}
}

// rule takes only the parts that the chosen frequency has.
func (t scheduleForm) rule() (recur.Rule, error) {
	r := recur.Rule{Every: t.Every, At: t.At, Zone: t.Zone}
	switch t.Every {
	case recur.Weekly:
		r.Weekday = t.Weekday
	case recur.Monthly:
		day, err := parseCount("day", t.Day)
		r.Day = int(day)
		return r, err
	case recur.Cron:
		r.At, r.Cron = "", t.Cron
	default:
	}
	return r, nil
}

func (t scheduleForm) nextRuns() ([]time.Time, error) {
	r, err := t.rule()
	if err != nil {
		return nil, err
	}
	recurrence, err := r.Compile()
	if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(r.Zone)
	if err != nil {
		return nil, err
	}
	runs := recurrence.Upcoming(time.Now(), 3)
	for i, run := range runs {
		runs[i] = run.In(zone)
	}
	return runs, nil
}

func (t scheduleForm) buttonLabel() string {
	switch {
	case t.Saved:
		return "Save schedule"
	case t.Scheduled:
		return "Schedule"
	}
	return "Run Now"
}

func (a *app) redrawScheduleFields(c *request) error {
	return c.render(liveScheduleFields(c.scheduleForm()))
}
