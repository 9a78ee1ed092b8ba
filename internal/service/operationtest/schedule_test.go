package operationtest

import (
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

func (w *workspace) schedule(rule recur.Rule, s settings) schedules.Schedule {
	w.t.Helper()
	if s.Type == "" {
		s.Profile = operation.ProfileOff
	}
	return must(w.Schedules.Create(w.ctx, w.id, schedules.ScheduleInput{Name: "usual", Rule: rule, Settings: s}))(w.t)
}

// round does what a server does in one turn, and counts the operations that it worked on.
func (w *workspace) round() int {
	w.t.Helper()
	demands := must(w.Operations.Dispatch(w.ctx))(w.t)
	for _, demand := range demands {
		ok(w.t, w.Operations.Work(w.ctx, demand.OperationID))
	}
	return len(demands)
}

func (w *workspace) verdictsAfter(wait time.Duration) []string {
	w.t.Helper()
	w.pass(wait)
	equal(w.t, w.round(), 1)
	return verdicts(must(w.Operations.Result(w.ctx, w.lastOperation().ID))(w.t))
}

func TestADailyScheduleRunsOnceOnTheDaysThatTheClockChanges(t *testing.T) {
	for from, want := range map[string][]string{
		"2026-03-28T00:00:00Z": {"03-28 02:30 CET", "03-29 03:00 CEST", "03-30 02:30 CEST"},
		"2026-10-24T00:00:00Z": {"10-24 02:30 CEST", "10-25 02:30 CEST", "10-26 02:30 CET"},
	} {
		t.Run(from, func(t *testing.T) {
			w := onFiles(t, "t.csv", "id\n1\n")
			w.setClock(must(time.Parse(time.RFC3339, from))(t))
			paris := must(time.LoadLocation("Europe/Paris"))(t)
			w.schedule(recur.Rule{Every: recur.Daily, At: "02:30", Zone: paris.String()}, settings{Type: operation.Sync})
			var got []string
			for step := range 3 * 47 {
				if step%20 == 0 {
					w.Workspace = w.reopen()
				}
				now := w.pass(30 * time.Minute).Truncate(time.Minute)
				if w.setClock(now); w.round() > 0 {
					got = append(got, now.In(paris).Format("01-02 15:04 MST"))
				}
			}
			equal(t, got, want)
		})
	}
}

func TestMissedRunsBecomeOneAndAScheduleNeverOverlapsItself(t *testing.T) {
	w := onFiles(t, "t.csv", "id\n1\n")
	schedule := w.schedule(recur.Rule{Every: recur.Hourly, At: ":15"}, settings{Type: operation.Profile})
	equal(t, schedule.NextRuns[1].Format(time.TimeOnly), "13:15:00")
	equal(t, w.round(), 0)
	runs := func() int64 {
		return must(w.Operations.List(w.ctx, store.OperationFilter{ScheduleID: schedule.ID}, store.Page{}))(t).Total
	}

	for range 3 { // the first run is queued, and nobody takes it up
		w.pass(30 * time.Hour)
		must(w.Operations.Dispatch(w.ctx))(t)
		equal(t, runs(), 1)
	}
	equal(t, []int{w.round(), w.round(), w.round()}, []int{1, 1, 0})
	equal(t, runs(), 2)
	equal(t, w.lastOperation().Profiled, 1)
}

func TestAScheduleCanBeEditedPausedAndDeleted(t *testing.T) {
	w := onFiles(t, "t.csv", "id\n1\n")
	id := w.schedule(recur.Rule{Every: recur.Hourly}, settings{}).ID
	equal(t, must(w.Schedules.Pause(w.ctx, id, true))(t).NextRuns, nil)
	w.pass(5 * time.Hour)
	equal(t, w.round(), 0)
	must(w.Schedules.Pause(w.ctx, id, false))(t)
	equal(t, w.round(), 0)

	input := schedules.ScheduleInput{Name: "weekly", Rule: recur.Rule{Every: recur.Weekly, Weekday: "fri"}, Settings: settings{Incremental: true}}
	edited := must(w.Schedules.Update(w.ctx, id, input))(t)
	equal(t, edited.NextRun.Format(time.DateTime), "2026-06-05 00:00:00")
	contains(t, edited.CommandLine, "--incremental")
	_, err := w.Schedules.Create(w.ctx, w.id, input)
	refused(t, err, problem.Conflict, `"weekly"`)

	w.verdictsAfter(4 * 24 * time.Hour)
	ok(t, w.Schedules.Delete(w.ctx, id))
	w.pass(30 * 24 * time.Hour)
	equal(t, w.round(), 0)
	equal(t, w.lastOperation().Actor, "schedule weekly")
}

func TestAScheduleOfAllKeepsNoListAndOneOfSpecificKeepsItsOwn(t *testing.T) {
	w := onFiles(t, "a.csv", "id\n1\n")
	all := w.schedule(recur.Rule{Every: recur.Hourly}, settings{})
	w.write("b.csv", "id\n1\n")
	w.verdictsAfter(time.Hour)
	equal(t, w.lastOperation().Containers, 2)
	must(w.Schedules.Update(w.ctx, all.ID, schedules.ScheduleInput{Name: all.Name, Rule: all.Rule, Settings: settings{Tables: []string{"b"}}}))(t)
	w.write("c.csv", "id\n1\n")
	w.verdictsAfter(time.Hour)
	equal(t, w.lastOperation().Containers, 1)
}

func TestAScheduleOfSpecificChecksRunsThoseThatStillMatch(t *testing.T) {
	w := shop(t)
	tag := func(edit tags.TagEdit, name string) {
		edit.Checks = []int64{w.check("orders", name).ID}
		must(w.Tags.Edit(w.ctx, edit))(t)
	}
	w.schedule(recur.Rule{Every: recur.Hourly}, settings{Tags: []string{"money", "keys"}, Checks: []string{"paid", "order_id"}})
	tag(tags.TagEdit{Add: []string{"keys"}}, "size")
	equal(t, w.verdictsAfter(time.Hour), []string{"paid pass 3/0", "order_id pass 3/0"})
	tag(tags.TagEdit{Remove: []string{"keys"}}, "order_id")
	equal(t, w.verdictsAfter(time.Hour), []string{"paid pass 3/0"})
	ok(t, w.Checks.SetStatus(w.ctx, []int64{w.check("orders", "paid").ID}, store.CheckArchived, false))
	equal(t, w.verdictsAfter(time.Hour), nil)
	equal(t, w.lastOperation().Status, operation.Failure)
}
