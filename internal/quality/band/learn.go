package band

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// MinHistory is the number of baseline measurements that a band needs.
const MinHistory = 7

const (
	// deviations is the band's half width, in robust standard deviations of the forecast's past errors.
	deviations = 4.0
	// minTrials and maxTrials bound how many of the latest points each model is tried on.
	minTrials, maxTrials = 56, 400
	// warmUp is how many points come before the first that is foreseen.
	warmUp = 3
	// clearlyBetter is the share of a simpler model's error that a richer one must stay below.
	clearlyBetter = 0.85
)

// Learn gives the range in which a measurement at the given time is expected. Several forecasts (a level, a trend,
// steady growth, each with a daily or weekly rhythm) are tried on the history, and the one that would have done best
// is used. All rest on medians, so an old spike moves neither the middle nor the width. Points later than the
// time are ignored. The error says that the history is too short.
func Learn(history []Point, at time.Time) (Range, error) {
	points := slices.DeleteFunc(usable(history), func(p Point) bool { return p.At.After(at) })
	if len(points) < MinHistory {
		return Range{}, tooShort(len(points))
	}
	past := baseline(points).onBeat()
	low, high := expect(past, seconds(at))
	offset := lastingOffset(past, history, seconds(at))
	low, high = low+min(offset, 0), high+max(offset, 0)
	return Range{Low: &low, High: &high}, nil
}

// lastingOffset is how far a running total stood off its course a day or a step ago, if it failed then. One thin or
// thick day stays in a total for ever, and must not fail all the ordinary days after it. A fall, or a leap of
// several days' growth, is not forgiven.
func lastingOffset(past series, history []Point, at float64) float64 {
	const mostDays = 3
	lastAt, last := past.last()
	stretch := max(past.step(), day)
	if !past.isRunningTotal() {
		return 0
	}
	for _, p := range slices.Backward(history) {
		then := seconds(p.At)
		v, ok := p.Value.Float()
		if !ok || then <= lastAt || at-then < 0.95*stretch {
			continue
		}
		chosen, _ := choose(past, then)
		foreseen, _ := chosen.forecast(past, then)
		gain := (last - past.value[0]) / (lastAt - past.at[0]) * stretch
		if v >= last && v-foreseen <= mostDays*gain {
			return v - foreseen
		}
		break
	}
	return 0
}

func tooShort(have int) error {
	return fmt.Errorf("too little history to learn from: %d of the %d measurements needed", have, MinHistory)
}

// baseline moves what came before each accepted point to that point's level, which keeps the trend and the rhythm.
func baseline(points []Point) series {
	var s series
	for _, p := range points {
		at := seconds(p.At)
		v, _ := p.Value.Float()
		if p.Accepted && s.len() > warmUp {
			chosen, _ := choose(s, at)
			foreseen, _ := chosen.forecast(s, at)
			for i := range s.value {
				s.value[i] += v - foreseen
			}
		}
		s.at, s.value = append(s.at, at), append(s.value, v)
	}
	return s
}

// choose gives the model that foresaw the latest points best, with its errors on them.
func choose(s series, at float64) (model, []float64) {
	all := models()
	best, bestErrors := all[0], backtest(all[0], s)
	for _, candidate := range all[1:] {
		if _, ok := candidate.forecast(s, at); !ok || s.isRunningTotal() && !candidate.builds {
			continue
		}
		errors := backtest(candidate, s)
		if len(errors) < min(len(bestErrors), MinHistory) {
			continue
		}
		shared := min(len(errors), len(bestErrors))
		if loss(errors[:shared]) < clearlyBetter*loss(bestErrors[:shared]) {
			best, bestErrors = candidate, errors
		}
	}
	return best, bestErrors
}

// backtest gives the errors of foreseeing each of the latest points from those before it, latest first.
func backtest(m model, s series) []float64 {
	// Frequent measurements are tried over two weeks, so that nights and weekends are among them.
	lastAt, _ := s.last()
	first, _ := slices.BinarySearch(s.at, lastAt-2*week)
	first = max(warmUp, min(first, s.len()-minTrials))
	var errors []float64
	for i := s.len() - 1; i >= first; i -= 1 + (s.len()-first)/maxTrials {
		if foreseen, ok := m.forecast(s.head(i), s.at[i]); ok {
			errors = append(errors, s.value[i]-foreseen)
		}
	}
	return errors
}

// spikes is how many of the largest errors are put down to what nothing could foresee. Beyond that they recur, as
// a nightly load does among hourly measurements.
func spikes(errors []float64) int { return min(len(errors)/8, 7) }

// loss is the mean size of the errors that are no spikes.
func loss(errors []float64) float64 {
	sizes := stats.Sizes(errors)[:len(errors)-spikes(errors)]
	total := 0.0
	for _, size := range sizes {
		total += size
	}
	return total / float64(len(sizes))
}

func expect(s series, at float64) (low, high float64) {
	chosen, errors := choose(s, at)
	middle, _ := chosen.forecast(s, at)
	low, high = middle, middle
	lastAt, last := s.last()
	// Few errors tell little about their spread.
	width := deviations * (1 + 3/float64(len(errors))) * stats.Spread(errors)
	if step := s.step(); step > 0 {
		if step < day/2 { // what comes about once a day is too rare to show in the spread
			days := int(float64(len(errors)) * step / day)
			width = max(width, 1.25*stats.Sizes(errors)[len(errors)-1-max(spikes(errors)/3, days/2)]*min(1, float64(days)))
		}
		steps := (at - lastAt) / step
		if chosen.builds {
			width *= math.Sqrt(max(1, steps))
		}
		if chosen.builds && steps < 0.5 {
			low, high = min(low, last), max(high, last)
		}
		// Off the usual beat, the next load may or may not have arrived.
		if steps < 0.5 || math.Abs(steps-math.Round(steps)) > 0.1 {
			for _, beat := range []float64{math.Floor(steps), math.Floor(steps) + 1} {
				if v, ok := chosen.forecast(s, lastAt+beat*step); ok {
					low, high = min(low, v), max(high, v)
				}
			}
		}
	}
	if at-lastAt > lastAt-s.at[0] { // a trend is not trusted further ahead than it was seen
		low, high = min(low, last), max(high, last)
	}
	width = max(width, leastWidth(s))
	return low - width, high + width
}

// leastWidth keeps a series that has been perfectly regular from failing on the smallest change.
func leastWidth(s series) float64 {
	latest := s.tail(recent).value
	if change := stats.Quantile(stats.Sizes(differences(latest)), 0.75); change > 0 {
		return 0.15 * change
	}
	return 0.05 * math.Abs(stats.Median(latest))
}

// LearnMaxAge gives the age beyond which data is later than it has usually been. The points hold ages in seconds.
// The error says that the history is too short.
func LearnMaxAge(history []Point) (time.Duration, error) {
	const (
		kept     = 1000
		headroom = 1.5
	)
	points := usable(history)
	if len(points) < MinHistory {
		return 0, tooShort(len(points))
	}
	// The longest wait of each stretch between two updates: a weekend recurs among them, an outage does not.
	var waits []float64
	accepted, previous := 0.0, math.Inf(1)
	for _, p := range points[max(0, len(points)-kept):] {
		age, _ := p.Value.Float()
		updatedAt := seconds(p.At) - age
		if math.Abs(updatedAt-previous) > 1 {
			waits = append(waits, age)
		}
		waits[len(waits)-1], previous = max(waits[len(waits)-1], age), updatedAt
		if p.Accepted {
			accepted = max(accepted, age)
		}
	}
	if len(waits) < 3 {
		return 0, fmt.Errorf("too little history to learn from: %d of the 3 updates needed", len(waits))
	}
	slices.Sort(waits)
	// A wait counts as usual once it has come about every other week, and twice at the least.
	weeks := (seconds(points[len(points)-1].At) - seconds(points[max(0, len(points)-kept)].At)) / week
	rank := min(max(2, int(weeks/2)), (len(waits)+1)/2)
	usual := max(waits[len(waits)-rank], accepted)
	return max(time.Duration(headroom*usual*float64(time.Second)), time.Minute).Round(time.Minute), nil
}
