package band

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// fit is a model with its errors on the latest points.
type fit struct {
	model
	errors []float64
}

// choose gives the model that foresaw the latest points best, with its errors on them.
func choose(among []model, s series, at float64) fit {
	best := fit{among[0], backtest(among[0], s)}
	margin := clearlyBetter
	if s.oscillates() {
		margin = farBetter
	}
	for _, candidate := range among[1:] {
		if _, ok := candidate.forecast(s, at); !ok {
			continue
		}
		errors := backtest(candidate, s)
		if len(errors) < min(len(best.errors), MinHistory) {
			continue
		}
		shared := min(len(errors), len(best.errors))
		if loss(errors[:shared]) < margin*loss(best.errors[:shared]) {
			best = fit{candidate, errors}
		}
	}
	return best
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

// width is how far a measurement on the usual beat may lie from its forecast.
func (f fit) width(s series) float64 {
	sizes := stats.Sizes(f.errors)
	// Few errors tell little about their spread.
	width := deviations * (1 + 3/float64(len(sizes))) * stats.Spread(sizes)
	width = max(width, 1.25*sizes[len(sizes)-1-max(spikes(sizes), 1)]) // an error that recurs is no fault
	// What comes about once a day is too rare to show in the spread.
	if step := s.step(); step > 0 && step < day/2 {
		days := int(float64(len(sizes)) * step / day)
		width = max(width, 1.25*sizes[len(sizes)-1-max(spikes(sizes)/3, days/2)]*min(1, float64(days)))
	}
	return max(width, minWidth(s))
}

// expect gives the range of the forecast itself, which is a single value on the usual beat.
func (f fit) expect(s series, at float64) (low, high float64) {
	lastAt, last := s.last()
	middle, ok := f.forecast(s, at)
	if !ok {
		middle = last
	}
	low, high = middle, middle
	if step := s.step(); step > 0 {
		steps := (at - lastAt) / step
		if f.builds && steps < 0.5 {
			low, high = min(low, last), max(high, last)
		}
		// Off the usual beat, the next load may or may not have arrived.
		if steps < 0.5 || math.Abs(steps-math.Round(steps)) > 0.1 {
			for _, beat := range []float64{math.Floor(steps), math.Floor(steps) + 1} {
				if v, ok := f.forecast(s, lastAt+beat*step); ok {
					low, high = min(low, v), max(high, v)
				}
			}
		}
		if f.builds && steps > 1 { // the errors of the steps between add up
			added := f.width(s) * (math.Sqrt(steps) - 1)
			low, high = low-added, high+added
		}
	}
	// A daily load may come early or late, but not twice.
	if load := s.dailyLoad(); load > 0 {
		low = min(low, last)
		if before, _ := s.near(at-day/2, day); before == last {
			high = max(high, last+load)
		}
	}
	if at-lastAt > lastAt-s.at[0] { // a trend is not trusted further ahead than it was seen
		low, high = min(low, last), max(high, last)
	}
	return low, high
}

// minWidth keeps a series that has been perfectly regular from failing on the smallest change.
func minWidth(s series) float64 {
	if load := s.dailyLoad(); load > 0 {
		return load/2 + deviations*math.Sqrt(load)
	}
	latest := s.tail(recent).value
	if change := stats.Quantile(stats.Sizes(differences(latest)), 0.75); change > 0 {
		return 0.15 * change
	}
	return steadyShare * math.Abs(stats.Median(latest))
}
