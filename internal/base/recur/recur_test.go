package recur_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/recur"
)

func TestNextRuns(t *testing.T) {
	const newYork, lordHowe = "America/New_York", "Australia/Lord_Howe"
	for name, test := range map[string]struct {
		rule  recur.Rule
		after string
		want  []string
	}{
		"midnight in UTC by default": {recur.Rule{Every: recur.Daily}, "2026-01-01T00:00:00Z", []string{"01-02 00:00 +0000"}},
		"weekly":                     {recur.Rule{Every: recur.Weekly, Weekday: "Sun", At: "6:05"}, "2026-01-01T00:00:00Z", []string{"01-04 06:05 +0000", "01-11 06:05 +0000"}},
		"a day that a month lacks":   {recur.Rule{Every: recur.Monthly, Day: 31}, "2026-01-31T00:00:00Z", []string{"02-28 00:00 +0000", "03-31 00:00 +0000"}},
		"a day or a weekday":         {recur.Rule{Cron: "0 0 3 * mon"}, "2026-01-01T00:00:00Z", []string{"01-03 00:00 +0000", "01-05 00:00 +0000"}},
		"over both changes at once":  {recur.Rule{Cron: "0 9 1 1 *", Zone: newYork}, "2026-01-02T00:00:00Z", []string{"01-01 09:00 -0500"}},
		"a skipped hour": {
			recur.Rule{Every: recur.Daily, At: "02:30", Zone: newYork}, "2026-03-07T12:00:00Z", []string{"03-08 03:00 -0400", "03-09 02:30 -0400"},
		},
		"a repeated hour": {
			recur.Rule{Every: recur.Daily, At: "01:30", Zone: newYork}, "2026-10-31T12:00:00Z", []string{"11-01 01:30 -0400", "11-02 01:30 -0500"},
		},
		"from within the repeat": {recur.Rule{Every: recur.Daily, At: "01:30", Zone: newYork}, "2026-11-01T06:10:00Z", []string{"11-02 01:30 -0500"}},
		"hourly through a repeated hour": {
			recur.Rule{Every: recur.Hourly, Zone: newYork}, "2026-11-01T04:30:00Z", []string{"11-01 01:00 -0400", "11-01 01:00 -0500", "11-01 02:00 -0500"},
		},
		"hourly through a skipped hour": {
			recur.Rule{Every: recur.Hourly, At: ":30", Zone: newYork}, "2026-03-08T06:00:00Z", []string{"03-08 01:30 -0500", "03-08 03:30 -0400"},
		},
		"a change of half an hour": {
			recur.Rule{Every: recur.Daily, At: "01:45", Zone: lordHowe}, "2026-04-04T00:00:00Z", []string{"04-05 01:45 +1100", "04-06 01:45 +1030"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			recurrence, err := test.rule.Compile()
			after, badTime := time.Parse(time.RFC3339, test.after)
			if err != nil || badTime != nil {
				t.Fatal(err, badTime)
			}
			var got []string
			for _, run := range recurrence.Upcoming(after, len(test.want)) {
				got = append(got, run.Format("01-02 15:04 -0700"))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestEveryDailyRuleRunsOnceADayAllYear(t *testing.T) {
	for _, zone := range []string{"Europe/London", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll"} {
		for _, at := range []string{"00:00", "00:30", "01:00", "01:30", "02:00", "02:15", "03:00", "23:30"} {
			recurrence, err := recur.Rule{Every: recur.Daily, At: at, Zone: zone}.Compile()
			if err != nil {
				t.Fatal(err)
			}
			runs := recurrence.Upcoming(time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC), 365)
			for i, run := range runs[1:] {
				if run.YearDay() != runs[i].YearDay()%365+1 {
					t.Fatalf("daily at %s in %s: %s follows %s", at, zone, run, runs[i])
				}
			}
		}
	}
}

func TestARuleThatCannotBeKeptIsRefused(t *testing.T) {
	for want, rule := range map[string]recur.Rule{
		`did you mean "daily"`:  {Every: "dayly"},
		"IANA":                  {Every: recur.Daily, Zone: "Local"},
		"not a time of day":     {Every: recur.Daily, At: "25:00"},
		`did you mean "monday"`: {Every: recur.Weekly, Weekday: "mondy"},
		"only a weekly":         {Every: recur.Daily, Weekday: "monday"},
		"from 1 to 31":          {Every: recur.Monthly, Day: 32},
		"cannot be read":        {Cron: "* * *"},
		"never comes due":       {Cron: "0 0 30 2 *"},
		"names a zone":          {Cron: "TZ=Asia/Tokyo 0 0 * * *"},
	} {
		if _, err := rule.Compile(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", rule, err, want)
		}
	}
}
