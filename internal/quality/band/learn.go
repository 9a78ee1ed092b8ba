package band

import (
	"fmt"
	"math"
	"slices"
	"time"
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
	// farBetter takes its place on a series that swings, where some rhythm always fits a few points by chance.
	farBetter = 0.6
	// steadyShare is how far, as a share of its level, a figure may move that has hardly moved so far.
	steadyShare = 0.05
)

// Figure says what is known of a measured figure beside its history.
type Figure struct {
	// IsCount means that it cannot be negative.
	IsCount bool
	// IsPerLoad means that each measurement is of other rows, such as one file's, so that a fault does not carry over.
	IsPerLoad bool
	// Among is how many figures are judged together, as a check's groups are. 0 means that it is alone.
	Among int
}

// Learn is Figure.Learn for a figure of which only the history is known.
func Learn(history []Point, at time.Time) (Range, error) { return Figure{}.Learn(history, at) }

// Learn gives the range in which a measurement at the given time is expected. Several forecasts (a level, a trend,
// steady growth, each with a daily or weekly rhythm) are tried on the history, and the one that would have done best
// is used. All rest on medians, so an old spike moves neither the middle nor the width. Points later than the
// time are ignored. The error says that the history is too short.
func (f Figure) Learn(history []Point, at time.Time) (Range, error) {
	measured := measuredBy(history, at)
	points := usable(measured)
	if len(points) < MinHistory {
		return Range{}, tooShort(len(points))
	}
	past := baseline(points).onBeat()
	chosen := choose(modelsFor(past), past, seconds(at))
	misses := latestMisses(measured)
	accumulates := !f.IsPerLoad && (past.isRunningTotal() || past.isRising())
	offset := 0.0
	if accumulates && chosen.builds {
		past, offset = chosen.onCourse(past, misses)
	} else if chosen.builds && math.Abs(chosen.errors[0]) > chosen.width(past) {
		// The last point is a peak, which is nothing to build on.
		chosen = choose(slices.DeleteFunc(modelsFor(past), func(m model) bool { return m.builds }), past, seconds(at))
	}
	low, high := chosen.expect(past, seconds(at))
	width := chosen.width(past)
	if f.IsPerLoad && !chosen.builds {
		width = max(width, steadyShare*math.Abs(low+high)/2)
	}
	width = f.widened(width, len(chosen.errors))
	if len(misses) > 0 && chosen.drifts && !chosen.hasRhythm(past) && !accumulates {
		// The trend may have been a stretch of a cycle, and must not lead the band away for good.
		usual := past.tail(recent).value
		low, high = min(low, slices.Min(usual)), max(high, slices.Max(usual))
	}
	below, above := chosen.recurring(measured, at, width)
	halfway := low + offset/2
	low, high = low+below-width, high+above+width
	// A total that is off its course must come most of the way back, which an ordinary day's noise does not do.
	if offset > 0 {
		high = min(high, halfway)
	} else if offset < 0 {
		low = max(low, halfway)
	}
	if f.IsCount {
		low = max(low, minCount(past, (low+high)/2))
		high = max(high, low)
	}
	return Range{Low: &low, High: &high}, nil
}

// minCount is the floor of a count's band. However wide that is, a count that has always been well above zero is
// not expected to be zero.
func minCount(past series, expected float64) float64 {
	const wellAboveZero = 5
	if min(slices.Min(past.value), expected) < wellAboveZero {
		return 0
	}
	return 1
}

// latestMisses gives the points that have failed since the last one that is part of the baseline.
func latestMisses(measured []Point) []Point {
	first := len(measured)
	for first > 0 && measured[first-1].isMiss() {
		first--
	}
	return measured[first:]
}

// onCourse carries a running total's baseline through its misses, less the offset that the fault added or took. A
// doubled or thin load stays in a total, and the band would else widen day by day until it let the fault pass.
func (f fit) onCourse(past series, misses []Point) (carried series, offset float64) {
	if len(misses) == 0 {
		return past, 0
	}
	past = series{slices.Clone(past.at), slices.Clone(past.value)}
	step, width := past.step(), f.width(past)
	for _, miss := range misses {
		at := seconds(miss.At)
		foreseen, ok := f.forecast(past, at)
		if previous, _ := past.last(); !ok || at-previous < 0.9*step {
			continue
		}
		value, _ := miss.Value.Float()
		if low, high := f.expect(past, at); value-offset < low-width || value-offset > high+width {
			offset = value - foreseen
		}
		past.at, past.value = append(past.at, at), append(past.value, value-offset)
	}
	return past, offset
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
			foreseen, _ := choose(modelsFor(s), s, at).forecast(s, at)
			for i := range s.value {
				s.value[i] += v - foreseen
			}
		}
		s.at, s.value = append(s.at, at), append(s.value, v)
	}
	return s
}
