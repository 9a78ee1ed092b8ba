package infer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// events has 24 rows each weekday and 8 at weekends, from 50 days before now up to a time.
func events(typ string, until time.Time) profiletest.Table {
	table := profiletest.Table{Name: "events", Columns: []string{"happened " + typ, "size bigint"}}
	layout := map[string]string{"date": time.DateOnly, "timestamp": time.DateTime}[typ]
	for at := now().Add(-50 * day); !at.After(until); at = at.Add(time.Hour) {
		if weekend := at.Weekday() == time.Saturday || at.Weekday() == time.Sunday; !weekend || at.Hour()%3 == 0 {
			table.Rows = append(table.Rows, []string{at.Format(layout), "10"})
		}
	}
	return table
}

func learned(proposals []infer.Proposal) []infer.Proposal {
	return slices.DeleteFunc(proposals, func(p infer.Proposal) bool { return !infer.Learns(p.Spec) })
}

func TestBandsStartFromExistingRows(t *testing.T) {
	profiletest.OnEveryEngine(t, events("timestamp", now()), func(t *testing.T, d *profiletest.Datastore) {
		proposals := learned(inferred(t, request(d, "events", infer.Basic)).Proposals)
		sourcetest.Equal(t, len(proposals), 2)
		sourcetest.Equal(t, findings(t, d, "events", now(), proposals...), "")
		tomorrow := now().Add(day)
		sourcetest.Equal(t, findings(t, profiletest.AsFiles(t, events("timestamp", tomorrow)), "events", tomorrow, proposals...), "")
		sourcetest.Equal(t, findings(t, profiletest.AsFiles(t, events("timestamp", now().Add(day/2))), "events", tomorrow, proposals...), "volumetric")
		sourcetest.Equal(t, findings(t, d, "events", now().Add(3*day), proposals...), "freshness happened; volumetric")
	})
}

func TestAnExtractOfThePastIsNotExpectedToBeFresh(t *testing.T) {
	d := profiletest.AsFiles(t, events("date", now().Add(-20*day)))
	sourcetest.Equal(t, len(learned(inferred(t, request(d, "events", infer.Basic)).Proposals)), 0)
}

func TestSeed(t *testing.T) {
	yesterday := now().Truncate(day).Add(-time.Hour)
	d := profiletest.AsFiles(t, events("date", yesterday))
	for _, spec := range []rule.Spec{
		{Rule: "volumetric", Comparison: rule.Learned, Filter: "size > 5 -- all of them"},
		{Rule: "metric", Field: "size", Aggregate: "sum", Comparison: rule.Learned},
		{Rule: "freshness", Field: "happened", MaxAge: rule.Learned},
	} {
		history, err := infer.Seed(t.Context(), d.Request("events"), spec, now())
		sourcetest.Must(t, err)
		check := infer.Proposal{Spec: spec, History: history}
		sourcetest.Equal(t, findings(t, d, "events", now(), check), "")
		sourcetest.Equal(t, findings(t, d, "events", now().Add(3*day), check), label(spec))
	}
	history, err := infer.Seed(t.Context(), profiletest.AsFiles(t, customers()).Request("customers"), rule.Spec{Rule: "volumetric", Comparison: rule.Learned}, now())
	sourcetest.Equal(t, fmt.Sprint(history, err), "[] <nil>")
}

func seeded(t *testing.T, d *profiletest.Datastore, spec rule.Spec) infer.Proposal {
	t.Helper()
	history, err := infer.Seed(t.Context(), d.Request("events"), spec, now())
	sourcetest.Must(t, err)
	return infer.Proposal{Spec: spec, History: history}
}

func TestAWindowOnTheClockIsSeededAsOfEachDay(t *testing.T) {
	for _, c := range []struct {
		typ, filter string
		silent      time.Duration
		want        string
	}{
		{"timestamp", "happened > now() - interval '1 day'", 0, ""},
		{"timestamp", "happened > now() - interval '1 day'", 5 * time.Hour, ""},
		{"timestamp", "happened > now() - interval '1 day'", 30 * time.Hour, "volumetric"},
		{"timestamp", "happened > now() - interval '1 day'", 10 * day, "volumetric"},
		{"timestamp", "happened > now() - interval '1 day'", 38 * day, "volumetric"},
		{"timestamp", "happened > now() - interval '7 days'", 0, ""},
		{"timestamp", "happened > now() - interval '7 days'", 4 * day, "volumetric"},
		{"timestamp", "happened > now() - interval '3 hours'", 5 * time.Hour, "volumetric"},
		{"date", "happened = current_date - 1", 13 * time.Hour, ""},
		{"date", "happened >= current_date - 7", 13 * time.Hour, ""},
		{"date", "happened = current_date - 1", 10 * day, "volumetric"},
	} {
		table := profiletest.Table{Name: "events", Columns: []string{"happened " + c.typ}}
		layout := map[string]string{"date": time.DateOnly, "timestamp": time.DateTime}[c.typ]
		for at := now().Add(-50 * day); !at.After(now().Add(-c.silent)); at = at.Add(time.Hour) {
			table.Rows = append(table.Rows, []string{at.Format(layout)})
		}
		d := profiletest.AsFiles(t, table)
		check := seeded(t, d, rule.Spec{Rule: "volumetric", Comparison: rule.Learned, Filter: c.filter})
		if got := findings(t, d, "events", now(), check); got != c.want {
			t.Errorf("%s, silent for %s: found %q, want %q", c.filter, c.silent, got, c.want)
		}
	}
}

func TestInferredBandsPassWhenSeededAgain(t *testing.T) {
	for _, age := range []time.Duration{0, 21 * time.Hour, 30 * time.Hour} {
		d := profiletest.AsFiles(t, events("timestamp", now().Add(-age)))
		proposals := learned(inferred(t, request(d, "events", infer.Basic)).Proposals)
		sourcetest.Equal(t, len(proposals), 2)
		for _, p := range proposals {
			sourcetest.Equal(t, findings(t, d, "events", now(), seeded(t, d, p.Spec)), "")
		}
	}
}

func TestOneSilentFeedOfTwoFailsItsLearnedWindow(t *testing.T) {
	table := profiletest.Table{Name: "events", Columns: []string{"happened timestamp", "feed text"}}
	for at := now().Add(-50 * day); !at.After(now()); at = at.Add(6 * time.Hour) {
		table.Rows = append(table.Rows, []string{at.Format(time.DateTime), "live"})
		if now().Sub(at) > 20*day {
			table.Rows = append(table.Rows, []string{at.Format(time.DateTime), "dead"})
		}
	}
	d := profiletest.AsFiles(t, table)
	for _, window := range []string{"1 day", "7 days"} {
		for feed, want := range map[string]string{"live": "", "dead": "volumetric"} {
			filter := fmt.Sprintf("feed = '%s' AND happened > now() - interval '%s'", feed, window)
			check := seeded(t, d, rule.Spec{Rule: "volumetric", Comparison: rule.Learned, Filter: filter})
			if got := findings(t, d, "events", now(), check); got != want {
				t.Errorf("%s: found %q, want %q, after %v", filter, got, want, check.History)
			}
		}
	}
}
