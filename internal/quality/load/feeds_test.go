package load_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/load/loadtest"
)

var allFeeds = flag.Bool("all-feeds", false, "replay every simulated feed at full length, for the benchmarks' figures")

func TestSimulatedFeeds(t *testing.T) {
	const seed, few, many = 7, 20, 60
	groups := map[string][]loadtest.Feed{"some": {loadtest.Totals(seed, few), loadtest.Tickets(seed, few), loadtest.Weather(seed, few)}}
	if *allFeeds {
		groups = map[string][]loadtest.Feed{"tuned on": loadtest.Tuned(seed, many), "held out": loadtest.HeldOut(seed, many)}
	}
	for name, feeds := range groups {
		t.Run(name, func(t *testing.T) {
			var total tally
			for _, feed := range feeds {
				total.add(measureFeed(t, feed).replay(t.Logf))
			}
			t.Log(total)
			if 100*total.caught < 90*total.incidents || 100*total.named < 85*total.inSegment || 100*total.alarms > 5*total.days {
				t.Error("want 90% caught, 85% named and alarms on at most 5% of the days")
			}
		})
	}
}

func TestCausesAreNamed(t *testing.T) {
	feed := loadtest.Shop(3, 11)
	m := measureFeed(t, feed)
	want := map[string]load.Cause{
		"cents in one segment": load.UnitChanged, "default value": load.DefaultValue, "truncation": load.Truncated,
		"clock shift": load.ClockShifted, "loaded twice": load.LoadedTwice, "swapped fields": load.FieldsSwapped,
		"cut short": load.CutShort, "segment stops": load.SegmentMissing, "nulls": "",
	}
	m.replay(func(string, ...any) {})
	for name, incident := range m.incidents {
		cause, listed := want[incident.Name]
		if fault := ownFault(m.broken.Load(name)); listed && (fault == nil || fault.Cause != cause) {
			t.Errorf("%s: got %+v, want the cause %q", incident.Name, fault, cause)
		}
	}
}

// started gives a feed's history after its first scan, and its later loads.
func started(t *testing.T, feed loadtest.Feed) (*load.History, []*load.Load) {
	measured := measureClean(t, feed)
	h := &load.History{Plan: measured.Plan, Loads: slices.Clone(measured.Loads[:feed.History])}
	h.Start()
	return h, measured.Loads[feed.History:]
}

func plant(feed loadtest.Feed, incident loadtest.Incident, loads ...int) {
	for _, i := range loads {
		feed.Loads[feed.History+i], _ = feed.Broken(feed.History+i, incident)
	}
}

func verdictsOf(loads []*load.Load) string {
	var verdicts []string
	for _, l := range loads {
		verdicts = append(verdicts, string(l.Verdict))
	}
	return strings.Join(verdicts, " ")
}

func TestALastingChangeIsOneFaultAndHidesNoOther(t *testing.T) {
	feed := loadtest.Shop(4, 8)
	plant(feed, loadtest.Convert("new prices", "price", 10, 0).In("country", "Germany"), 0, 1, 2, 3, 4, 5, 6)
	plant(feed, loadtest.Set("nulls", "product", 0.5, ""), 2)
	h, later := started(t, feed)
	for _, l := range later[:5] {
		h.Add(l)
	}
	standing := h.Standing()
	if len(standing) != 2 || standing[0].Since != later[0].Name || standing[0].Load != later[4] || standing[1].Since != later[2].Name {
		t.Fatalf("got %+v, want the new prices up to the last load, and the nulls", standing)
	}
	h.Accept(later[0].Name, true)
	for _, l := range later[5:] {
		h.Add(l)
	}
	// The old prices are a change too, once the new ones are the baseline.
	if got, want := verdictsOf(later), "accepted accepted faulty accepted accepted good good faulty"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnAcceptedSingleEventMovesNoBaseline(t *testing.T) {
	feed := loadtest.Shop(5, 4)
	plant(feed, loadtest.Convert("a sale", "price", 0.1, 0), 0, 3)
	h, later := started(t, feed)
	h.Add(later[0])
	h.Accept(later[0].Name, true)
	for _, l := range later[1:] {
		h.Add(l)
	}
	if got, want := verdictsOf(later), "accepted good good faulty"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAHolidayMayBeQuiet(t *testing.T) {
	// Presidents' Day of 2021 is the shop's 43rd load.
	feed := loadtest.Shop(6, 0)
	feed.History, feed.Loads = 42, feed.Loads[:44]
	holiday := &feed.Loads[42]
	holiday.Rows = slices.Collect(func(yield func([]string) bool) {
		for i := 0; i < len(holiday.Rows) && yield(holiday.Rows[i]); i += 4 {
		}
	})
	for calendar, want := range map[string]load.Verdict{"": load.Faulty, "US": load.Good, "DE": load.Faulty} {
		h, later := started(t, feed)
		h.Calendar = calendar
		if h.Add(later[0]); later[0].Verdict != want {
			t.Errorf("with the calendar %q, %s is %s, want %s", calendar, later[0].Name, later[0].Verdict, want)
		}
	}
}

func TestSensitivityOrdersTheAlarms(t *testing.T) {
	feed := loadtest.Payments(8, 6)
	for i, factor := range []float64{1.3, 1.5, 1.7, 2, 2.5, 4} {
		plant(feed, loadtest.Convert("dearer", "fee", factor, 0), i)
	}
	h, later := started(t, feed)
	var alarms []int
	for _, sensitivity := range []load.Sensitivity{load.Low, load.High} {
		count := 0
		for _, l := range later {
			branch, copied := *h, *l
			branch.Loads, branch.Sensitivity = slices.Clone(h.Loads), sensitivity
			if branch.Add(&copied); copied.Verdict == load.Faulty {
				count++
			}
		}
		alarms = append(alarms, count)
	}
	if alarms[0] == 0 || alarms[0] >= alarms[1] {
		t.Errorf("got %v alarms at low and high sensitivity, want some, and more at high", alarms)
	}
}
