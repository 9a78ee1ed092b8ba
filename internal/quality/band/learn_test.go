package band_test

import (
	"math"
	"math/rand/v2"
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

func TestOneThinDayFailsOnce(t *testing.T) {
	grown := func(lost func(i int) float64) []band.Point {
		return measured(40, day, func(i int) float64 { return 1000*float64(i) + float64(i%3) - lost(i) })
	}
	from := func(first int, rows float64) func(int) float64 {
		return func(i int) float64 { return rows * float64(min(1, max(0, i-first+1))) }
	}
	if n := alarms(t, grown(from(30, 600)), 20); n != 1 {
		t.Errorf("a thin day raised %d alarms", n)
	}
	if n := alarms(t, grown(from(30, 15_000)), 20); n != 10 {
		t.Errorf("lost rows raised %d alarms, want one each day", n)
	}
	if n := alarms(t, grown(func(i int) float64 { return 1000 * float64(max(0, i-29)) }), 20); n != 10 {
		t.Errorf("a stall raised %d alarms, want one each day", n)
	}
}
