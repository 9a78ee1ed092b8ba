package band

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// cycles is how many earlier days or weeks a rhythm is read from.
const cycles = 5

// model is one way to foresee a series.
type model struct {
	// forecast fails where the past is too short for it.
	forecast func(past series, at float64) (float64, bool)
	// builds means that it adds to the last value, so its error grows with the time since.
	builds bool
	// drifts means that it goes on in the direction of the latest points, and so may leave the values seen so far.
	drifts bool
	// period is that of its rhythm, and 0 where it has none.
	period float64
}

// models lists the ways to foresee a series, simplest first.
func models() []model {
	all := []model{
		{forecast: level},
		{forecast: growthPerSecond, builds: true, drifts: true},
		{forecast: growthPerBeat, builds: true, drifts: true},
		{forecast: growthPerMeasurement, builds: true, drifts: true},
		{forecast: trend, drifts: true},
	}
	for _, period := range []float64{day, week} {
		all = append(all,
			model{forecast: rhythm(period, false), period: period},
			model{forecast: rhythm(period, true), period: period, drifts: true},
			model{forecast: rhythmicGrowth(period), period: period, drifts: true, builds: true})
	}
	return all
}

// modelsFor lists the models that suit a series. The first is always the level.
func modelsFor(s series) []model {
	isTotal, oscillates := s.isRunningTotal(), s.oscillates()
	all := models()
	return append(all[:1], slices.DeleteFunc(all[1:], func(m model) bool {
		if oscillates {
			// Within a cycle the latest points always lean one way, which says nothing of the next.
			return !m.hasRhythm(s) || m.drifts && !s.driftsOver(m.period)
		}
		return isTotal && !m.builds
	})...)
}

// hasRhythm reports whether the series is measured often enough to show the model's period.
func (m model) hasRhythm(s series) bool { return m.period > 1.5*s.step() }

func level(past series, _ float64) (float64, bool) {
	return stats.Median(past.tail(recent).value), true
}

func trend(past series, at float64) (float64, bool) {
	past = past.tail(recent)
	since := make([]float64, past.len())
	for i, t := range past.at {
		since[i] = t - at
	}
	now, _ := stats.Line(since, past.value)
	return now, true
}

// growthPerBeat suits regular loads that are measured at slightly irregular times.
func growthPerBeat(past series, at float64) (float64, bool) {
	lastAt, last := past.last()
	step := past.step()
	return last + stats.Median(differences(past.tail(recent).value))*math.Round((at-lastAt)/step), step > 0
}

// growthPerMeasurement suits a scan that follows each load, whenever that comes.
func growthPerMeasurement(past series, _ float64) (float64, bool) {
	_, last := past.last()
	return last + stats.Median(differences(past.tail(recent).value)), true
}

func growthPerSecond(past series, at float64) (float64, bool) {
	past = past.tail(recent)
	var rates []float64
	gains := differences(past.value)
	for i, gap := range differences(past.at) {
		if gap > 0 {
			rates = append(rates, gains[i]/gap)
		}
	}
	lastAt, last := past.last()
	return last + stats.Median(rates)*(at-lastAt), len(rates) > 0
}

// rhythm foresees the value of the same moment in earlier periods, moved by the drift from period to period if asked.
func rhythm(period float64, drifting bool) func(series, float64) (float64, bool) {
	return func(past series, at float64) (float64, bool) {
		reach := past.reach(period)
		drift := 0.0
		if drifting {
			drift = stats.Median(past.changesOver(period))
		}
		var earlier []float64
		for back := 1.0; back <= 2*cycles && len(earlier) < cycles; back++ {
			if v, ok := past.near(at-back*period, reach); ok {
				earlier = append(earlier, v+back*drift)
			}
		}
		return stats.Median(earlier), len(earlier) > 0 && !math.IsNaN(drift)
	}
}

// rhythmicGrowth adds to the last value what the series gained over the same stretch of earlier periods.
func rhythmicGrowth(period float64) func(series, float64) (float64, bool) {
	return func(past series, at float64) (float64, bool) {
		lastAt, last := past.last()
		var gains []float64
		for back := 1.0; back <= 2*cycles && len(gains) < cycles; back++ {
			from, hasFrom := past.between(lastAt - back*period)
			to, hasTo := past.between(at - back*period)
			if hasFrom && hasTo {
				gains = append(gains, to-from)
			}
		}
		return last + stats.Median(gains), len(gains) > 0
	}
}
