package band_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
)

const day = 24 * time.Hour

var monday = time.Date(2026, 1, 5, 6, 0, 0, 0, time.UTC)

func measured(n int, step time.Duration, value func(i int) float64) []band.Point {
	points := make([]band.Point, n)
	for i := range points {
		points[i] = band.Point{At: monday.Add(time.Duration(i) * step), Value: schema.FloatValue(value(i))}
	}
	return points
}

func expect(t *testing.T, history []band.Point, at time.Time, inside float64, outside ...float64) {
	t.Helper()
	r, err := band.Learn(history, at)
	if err != nil {
		t.Fatal(err)
	}
	if !r.Contains(inside) {
		t.Errorf("%v is outside %v to %v", inside, *r.Low, *r.High)
	}
	for _, v := range outside {
		if r.Contains(v) {
			t.Errorf("%v is inside %v to %v", v, *r.Low, *r.High)
		}
	}
}

// alarms judges each point as a scan would, from the given one on, and counts those that fail.
func alarms(t *testing.T, points []band.Point, from int) int {
	t.Helper()
	count := 0
	for i := from; i < len(points); i++ {
		r, err := band.Learn(points[:i], points[i].At)
		if err != nil {
			t.Fatal(err)
		}
		if v, _ := points[i].Value.Float(); !r.Contains(v) {
			t.Logf("point %d: %v is outside %v to %v", i, v, *r.Low, *r.High)
			points[i].Rejected = true
			count++
		}
	}
	return count
}

func TestOldSpikeDoesNotWidenTheBand(t *testing.T) {
	for _, step := range []time.Duration{0, 50 * time.Millisecond, time.Hour, day} {
		history := measured(30, step, func(i int) float64 {
			if i == 9 {
				return 1000
			}
			return float64(98 + i*7%5)
		})
		expect(t, history, monday.Add(30*step), 101, 130, 70)
		expect(t, history, monday.Add(30*step+time.Minute), 101, 130, 70)
	}
}

func TestTooLittleHistory(t *testing.T) {
	history := measured(band.MinHistory, day, func(int) float64 { return 5 })
	history[0].Rejected = true
	if _, err := band.Learn(history, monday.Add(9*day)); err == nil || !strings.Contains(err.Error(), "6 of the 7") {
		t.Errorf("got %v", err)
	}
}

func TestFollowsTrendAndRhythm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	weekly := func(i int) float64 { return []float64{1000, 1000, 1000, 1000, 1000, 300, 300}[i%7] }
	noisy := func(f func(int) float64) func(int) float64 {
		return func(i int) float64 { return f(i) + 10*random.NormFloat64() }
	}
	t.Run("trend", func(t *testing.T) {
		expect(t, measured(40, day, noisy(func(i int) float64 { return 1000 + 100*float64(i) })), monday.Add(40*day), 5000, 4800, 5200)
	})
	t.Run("week with trend", func(t *testing.T) {
		history := measured(47, day, noisy(func(i int) float64 { return weekly(i) + 10*float64(i) }))
		expect(t, history, monday.Add(47*day), 770, 1470, 500)
		expect(t, history[:46], monday.Add(46*day), 1460, 760)
	})
	t.Run("day", func(t *testing.T) {
		wave := func(i int) float64 { return 500 + 400*math.Sin(float64(i)*math.Pi/12) }
		expect(t, measured(246, time.Hour, noisy(wave)), monday.Add(246*time.Hour), 900, 500)
	})
	t.Run("running total", func(t *testing.T) {
		total := 1e7
		history := measured(42, day, func(i int) float64 { total += noisy(weekly)(i); return total })
		expect(t, history, monday.Add(42*day), total+1000, total, total+500, total+2000)
		expect(t, history, monday.Add(41*day+time.Minute), total, total/2)
	})
}

func TestOrdinaryDataRaisesFewAlarms(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	if n := alarms(t, measured(200, day, func(int) float64 { return 100 + 5*random.NormFloat64() }), band.MinHistory); n > 1 {
		t.Errorf("%d alarms on noise", n)
	}
}

func TestHourlyScansOfANightlyLoad(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	total := 50_000.0
	var points []band.Point
	for i, p := range measured(24*46, time.Hour, func(i int) float64 {
		if i%24 == 20 {
			total += 1000 + 30*random.NormFloat64()
		}
		return total
	}) {
		if i%24 == 0 || i > 24*30 { // a month of daily history, as seeding gives
			points = append(points, p)
		}
	}
	if n := alarms(t, points, 31); n > 0 {
		t.Errorf("%d alarms", n)
	}
}

func TestAcceptedPointSetsTheLevel(t *testing.T) {
	history := measured(21, day, func(i int) float64 { return float64(100 + i%3) })
	history[20].Value, history[20].Rejected = schema.IntValue(500), true
	expect(t, history, monday.Add(21*day), 101, 500)
	history[20].Accepted = true
	expect(t, history, monday.Add(21*day), 501, 101)
}

func TestLearnMaxAge(t *testing.T) {
	// Hourly scans of a table that is loaded on working days, with one long outage.
	loaded := 0
	history := measured(24*40, time.Hour, func(i int) float64 {
		if days := i / 24; i%24 == 0 && days%7 < 5 && (days < 8 || days > 17) {
			loaded = i
		}
		return float64(i-loaded) * 3600
	})
	age, err := band.LearnMaxAge(history)
	if err != nil || age < 3*day || age > 5*day {
		t.Errorf("got %v, %v; want room for a weekend but not for the outage", age, err)
	}
	if _, err := band.LearnMaxAge(history[:20]); err == nil {
		t.Error("an age was learned from a single update")
	}
}

func TestAFaultInATotalFailsWhileItIsThere(t *testing.T) {
	for name, offset := range map[string]func(days int) float64{
		"a doubled day": func(int) float64 { return 1000 },
		"a thin day":    func(int) float64 { return -700 },
		"lost rows":     func(int) float64 { return -15_000 },
		"a stall":       func(days int) float64 { return -1000 * float64(days) },
	} {
		random := rand.New(rand.NewPCG(7, 8))
		total := 0.0
		points := measured(90, day, func(i int) float64 {
			if total += 1000 + 40*random.NormFloat64(); 30 <= i && i < 80 && (i < 35 || name != "a stall") {
				return total + offset(i-29)
			}
			return total
		})
		want := 50
		if name == "a stall" {
			want = 5
		}
		if n := alarms(t, points, 20); n != want {
			t.Errorf("%s raised %d alarms, want one on each of its %d days", name, n, want)
		}
	}
}

func TestAnAcceptedDoubleLoadIsTheNewCourse(t *testing.T) {
	points := measured(34, day, func(i int) float64 { return float64(1000*(i+min(1, i/30)) + i%3) })
	if n := alarms(t, points, 20); n != 4 {
		t.Fatalf("%d alarms", n)
	}
	points[33].Accepted = true
	expect(t, points, monday.Add(34*day), 35_000, 34_000, 36_000)
}

// failingFiles judges the row counts of daily files in turn, and lists those that fail.
func failingFiles(t *testing.T, first time.Time, files int, rows func(i int, at time.Time) int) []int {
	t.Helper()
	var history []band.Point
	var failing []int
	for i := range files {
		at := first.AddDate(0, 0, i)
		found := rows(i, at)
		r, err := band.Figure{IsCount: true, IsPerLoad: true}.Learn(history, at)
		if err == nil && *r.Low < 0 {
			t.Errorf("the band of file %d starts at %v", i, *r.Low)
		}
		failed := err == nil && !r.Contains(float64(found))
		if failed {
			failing = append(failing, i)
		}
		history = append(history, band.Point{At: at, Value: schema.IntValue(int64(found)), Rejected: failed})
	}
	return failing
}

func TestACycleIsNotTakenForATrend(t *testing.T) {
	for period := 2; period <= 12; period++ {
		for stride := 1; stride < period; stride++ {
			failing := failingFiles(t, monday, 95, func(i int, _ time.Time) int { return 40 + i*stride%period })
			// A cycle that is longer than the first history looks like a trend until it turns.
			if len(failing) > 2 || len(failing) > 0 && period < band.MinHistory {
				t.Errorf("period %d, stride %d: %v fail", period, stride, failing)
			}
		}
	}
}

func TestWeeklyRhythmInFiles(t *testing.T) {
	for _, files := range []int{10, 59} {
		failing := failingFiles(t, monday, files, func(i int, _ time.Time) int {
			if i == files-1 {
				return 0
			}
			return []int{100, 100, 100, 100, 100, 10, 10}[i%7]
		})
		if !slices.Equal(failing, []int{files - 1}) {
			t.Errorf("of %d files, %v fail", files, failing)
		}
	}
	failing := failingFiles(t, monday, 95, func(i int, _ time.Time) int { return []int{100, 101, 102, 100, 101, 102, 10}[i%7] })
	if len(failing) > 0 && failing[len(failing)-1] > 21 {
		t.Errorf("with quiet Sundays, %v fail", failing)
	}
}

func TestAMonthlyPeakPassesOnceItHasRecurred(t *testing.T) {
	newYear := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	isWorking := func(at time.Time) bool { return at.Weekday() != time.Saturday && at.Weekday() != time.Sunday }
	for name, c := range map[string]struct {
		isPeak func(at time.Time) bool
		want   []int
	}{
		"the first":  {func(at time.Time) bool { return at.Day() == 1 }, []int{31}},
		"the last":   {func(at time.Time) bool { return at.AddDate(0, 0, 1).Day() == 1 }, []int{30, 58}},
		"irregular":  {func(at time.Time) bool { return at.YearDay()%37 == 0 }, []int{36, 73, 110, 147}},
		"for a time": {func(at time.Time) bool { return at.YearDay() > 50 && at.YearDay() <= 53 }, []int{50, 51, 52}},
		"the first working day": {func(at time.Time) bool {
			return isWorking(at) && (at.Day() == 1 || at.Day() <= 3 && at.Weekday() == time.Monday)
		}, []int{32}},
	} {
		failing := failingFiles(t, newYear, 160, func(i int, at time.Time) int {
			if c.isPeak(at) {
				return 300
			}
			return 100 + i%5
		})
		if !slices.Equal(failing, c.want) {
			t.Errorf("%s: %v fail, want %v", name, failing, c.want)
		}
	}
}

func TestALastingChangeIsNotLearnedAsAPeak(t *testing.T) {
	failing := failingFiles(t, monday, 130, func(i int, _ time.Time) int { return 100*(1+min(1, i/30)) + i%5 })
	if len(failing) != 100 {
		t.Errorf("%d of the 100 doubled files fail", len(failing))
	}
}

func TestHourlyScansSeeADoubleLoadAndNotALateOne(t *testing.T) {
	const faultDay = 17
	for name, c := range map[string]struct {
		hours []int // of that day's loads
		want  int
	}{
		"late":      {[]int{7}, 0},
		"early":     {[]int{0}, 0},
		"doubled":   {[]int{2, 2}, 3*24 - 2},
		"run again": {[]int{2, 5}, 3*24 - 5},
	} {
		random := rand.New(rand.NewPCG(5, 6))
		total := 50_000.0
		points := measured(24*(faultDay+3), time.Hour, func(i int) float64 {
			hours := []int{2}
			if i/24 == faultDay {
				hours = c.hours
			}
			for _, hour := range hours {
				if hour == i%24 {
					total += 1000 + 30*random.NormFloat64()
				}
			}
			return total
		})
		if n := alarms(t, points, 24*(faultDay-1)); n != c.want {
			t.Errorf("%s: %d alarms, want %d", name, n, c.want)
		}
	}
}
