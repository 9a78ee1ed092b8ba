package band

import (
	"math"
	"slices"
	"time"
)

// occasion is a kind of day that comes back, such as the first of the month or a Sunday.
type occasion struct {
	// before gives the same day so many periods earlier.
	before func(t time.Time, periods int) time.Time
	// times is how often in a row a peak must have come on it to be expected again.
	times int
}

func occasions() []occasion {
	everyDay := func(time.Time) bool { return true }
	workingDay := func(t time.Time) bool { return t.Weekday() != time.Saturday && t.Weekday() != time.Sunday }
	return []occasion{
		{before: func(t time.Time, weeks int) time.Time { return t.AddDate(0, 0, -7*weeks) }, times: 3},
		{before: monthly(1, everyDay), times: 2},
		{before: monthly(-1, everyDay), times: 2},
		{before: monthly(1, workingDay), times: 2},
		{before: monthly(-1, workingDay), times: 2},
	}
}

// monthly finds the day of an earlier month that has the same place among the days that count. They are counted
// from the month's start in direction 1, and from its end in direction -1. It gives zero where there is no such day.
func monthly(direction int, counts func(time.Time) bool) func(time.Time, int) time.Time {
	daysOf := func(t time.Time, monthsAgo int) []time.Time {
		var days []time.Time
		first := t.AddDate(0, -monthsAgo, 1-t.Day())
		for d := first; d.Month() == first.Month(); d = d.AddDate(0, 0, 1) {
			if counts(d) {
				days = append(days, d)
			}
		}
		if direction < 0 {
			slices.Reverse(days)
		}
		return days
	}
	return func(t time.Time, months int) time.Time {
		place, earlier := slices.IndexFunc(daysOf(t, 0), t.Equal), daysOf(t, months)
		if place < 0 || place >= len(earlier) {
			return time.Time{}
		}
		return earlier[place]
	}
}

// recurring gives how far below and above its forecast the figure has been on the last days like this one, such as
// the firsts of the month. Points that failed count too, or a peak could never be learned.
func (f fit) recurring(measured []Point, at time.Time, width float64) (below, above float64) {
	var past series
	for _, p := range usable(measured) {
		value, _ := p.Value.Float()
		past.at, past.value = append(past.at, seconds(p.At)), append(past.value, value)
	}
	for _, o := range occasions() {
		var peaks []float64
		for back := 1; back <= o.times; back++ {
			peak := f.peakAt(measured, past, o.before(at, back))
			if math.Abs(peak) <= width {
				break
			}
			peaks = append(peaks, peak)
		}
		if len(peaks) < o.times {
			continue
		}
		// The peaks must be alike: on one side, and none twice the size of another.
		if least, most := slices.Min(peaks), slices.Max(peaks); least > most/2 && least > 0 {
			above = max(above, most)
		} else if most < least/2 && most < 0 {
			below = min(below, least)
		}
	}
	return below, above
}

// peakAt gives how far the measurement at about a time lay from its forecast. It is 0 where there is none, where it
// found nothing at all, or where the figure did not come back afterwards, since those are faults.
func (f fit) peakAt(measured []Point, past series, at time.Time) float64 {
	reach := time.Duration(min(past.step(), day) / 2 * float64(time.Second))
	i, _ := slices.BinarySearchFunc(measured, at.Add(-reach), func(p Point, t time.Time) int { return p.At.Compare(t) })
	if at.IsZero() || i == len(measured) || measured[i].At.After(at.Add(reach)) {
		return 0
	}
	value, _ := measured[i].Value.Float()
	const maxPeakLength = 4 // measurements
	peak := measured[i:min(len(measured), i+maxPeakLength)]
	comesBack := slices.ContainsFunc(peak, func(p Point) bool { return !p.isMiss() })
	if value == 0 || !comesBack {
		return 0
	}
	then := seconds(measured[i].At)
	earlier, _ := slices.BinarySearch(past.at, then)
	if earlier >= warmUp {
		if foreseen, ok := f.forecast(past.head(earlier), then); ok {
			return value - foreseen
		}
	}
	if f.builds {
		return 0
	}
	usual, _ := level(past.head(min(past.len(), earlier+recent/2)), then)
	return value - usual
}
