package band

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/quality/stats"
)

const (
	day  = 24 * 60 * 60.0
	week = 7 * day
	// recent is how many of the latest points set the level, the trend and the pace of measuring.
	recent = 14
)

// series is a baseline, oldest first, with times in seconds.
type series struct{ at, value []float64 }

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// finite returns the points that hold a finite number, oldest first.
func finite(history []Point) []Point {
	points := slices.DeleteFunc(slices.Clone(history), func(p Point) bool {
		v, ok := p.Value.Float()
		return !ok || math.IsNaN(v) || math.IsInf(v, 0)
	})
	slices.SortStableFunc(points, func(a, b Point) int { return a.At.Compare(b.At) })
	return points
}

// measuredBy returns the finite points up to a time, oldest first.
func measuredBy(history []Point, at time.Time) []Point {
	return slices.DeleteFunc(finite(history), func(p Point) bool { return p.At.After(at) })
}

// usable returns the points that may serve as a baseline.
func usable(points []Point) []Point { return slices.DeleteFunc(slices.Clone(points), Point.isMiss) }

func (s series) len() int          { return len(s.at) }
func (s series) head(n int) series { return series{s.at[:n], s.value[:n]} }

func (s series) tail(n int) series {
	from := max(0, s.len()-n)
	return series{s.at[from:], s.value[from:]}
}

func (s series) last() (at, value float64) { return s.at[s.len()-1], s.value[s.len()-1] }

// step is the usual time between measurements.
func (s series) step() float64 { return stats.Median(differences(s.tail(recent).at)) }

// isRunningTotal reports whether the series has lately risen and never fallen.
func (s series) isRunningTotal() bool {
	latest := s.tail(minTrials).value
	return slices.IsSorted(latest) && latest[0] < latest[len(latest)-1]
}

// isRising reports whether the series has lately gained more than it has given back.
func (s series) isRising() bool {
	latest := s.tail(minTrials).value
	return latest[len(latest)-1]-latest[0] > (slices.Max(latest)-slices.Min(latest))/2 && !s.oscillates()
}

// oscillates reports whether the series has lately swung back and forth between its highest and lowest values.
func (s series) oscillates() bool {
	const minSwings = 3
	latest := s.tail(minTrials).value
	sorted := stats.Sorted(latest)
	low, high := stats.Quantile(sorted, 0.25), stats.Quantile(sorted, 0.75)
	swings, side := -1, 0
	for _, v := range latest {
		if v <= low && side >= 0 {
			swings, side = swings+1, -1
		} else if v >= high && v > low && side <= 0 {
			swings, side = swings+1, 1
		}
	}
	return swings >= minSwings
}

// reach is how far a measurement may lie from a moment of a period and still stand for it.
func (s series) reach(period float64) float64 { return min(s.step()/2, period/14) }

// changesOver gives how the latest points differ from those a period earlier.
func (s series) changesOver(period float64) []float64 {
	var changes []float64
	latest, reach := s.tail(3*recent), s.reach(period)
	for i, at := range latest.at {
		if before, ok := s.near(at-period, reach); ok {
			changes = append(changes, latest.value[i]-before)
		}
	}
	return changes
}

// driftsOver reports whether the changes from period to period go mostly one way, by their number and by their size.
func (s series) driftsOver(period float64) bool {
	var net, total, netSteps, steps float64
	for _, change := range s.changesOver(period) {
		net, total = net+change, total+math.Abs(change)
		netSteps, steps = netSteps+float64(cmp.Compare(change, 0)), steps+1
	}
	mostly := min(0.6, 10/steps) // the more changes there are, the less of a lean can be chance
	return math.Abs(net) > mostly*total && math.Abs(netSteps) > mostly*steps
}

// dailyLoad gives the size of a large load of a total that is measured many times a day and grows about once a
// day. It is 0 for any other series.
func (s series) dailyLoad() float64 {
	const minLoads, maxLoads = 7, 16 // in two weeks
	if s.step() >= day/4 {
		return 0
	}
	lastAt, _ := s.last()
	first, _ := slices.BinarySearch(s.at, lastAt-2*week)
	loads := stats.Sorted(slices.DeleteFunc(differences(s.value[first:]), func(gain float64) bool { return gain == 0 }))
	if len(loads) < minLoads || len(loads) > maxLoads || loads[0] < 0 {
		return 0
	}
	return stats.Quantile(loads, 0.75)
}

func differences(values []float64) []float64 {
	var steps []float64
	for i := 1; i < len(values); i++ {
		steps = append(steps, values[i]-values[i-1])
	}
	return steps
}

// near gives the measurement closest to a time, if one lies within reach.
func (s series) near(at, reach float64) (float64, bool) {
	i, _ := slices.BinarySearchFunc(s.at, at, cmp.Compare)
	if i == s.len() || i > 0 && at-s.at[i-1] < s.at[i]-at {
		i--
	}
	return s.value[i], math.Abs(s.at[i]-at) <= reach
}

// between interpolates the series at a time within it.
func (s series) between(at float64) (float64, bool) {
	i, exact := slices.BinarySearch(s.at, at)
	if exact {
		return s.value[i], true
	}
	if i == 0 || i == s.len() {
		return 0, false
	}
	share := (at - s.at[i-1]) / (s.at[i] - s.at[i-1])
	return s.value[i-1] + share*(s.value[i]-s.value[i-1]), true
}

// onBeat thins out measurements that have lately come faster than most of the recent past was measured. A few
// hourly ones after weeks of daily ones say too little about the hours to be used as such.
func (s series) onBeat() series {
	lastAt, _ := s.last()
	first, _ := slices.BinarySearch(s.at, lastAt-2*week)
	gaps := stats.Sorted(differences(s.at[max(0, min(first, s.len()-recent)):]))
	total := 0.0
	for _, gap := range gaps {
		total += gap
	}
	beat, covered := 0.0, 0.0
	for _, gap := range gaps {
		if beat, covered = gap, covered+gap; 2*covered >= total {
			break
		}
	}
	if s.step() > beat/2 && lastAt-s.at[s.len()-2] > beat/2 {
		return s
	}
	thinned := series{[]float64{s.at[0]}, []float64{s.value[0]}}
	for i := 1; i < s.len(); i++ {
		keptAt, _ := thinned.last()
		nextIsCloser := i+1 < s.len() && math.Abs(s.at[i+1]-keptAt-beat) < math.Abs(s.at[i]-keptAt-beat)
		if s.at[i]-keptAt >= 0.9*beat && !nextIsCloser {
			thinned.at, thinned.value = append(thinned.at, s.at[i]), append(thinned.value, s.value[i])
		}
	}
	if thinned.len() < MinHistory {
		return s
	}
	return thinned
}
