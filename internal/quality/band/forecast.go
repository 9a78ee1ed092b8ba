package band

import (
	"math"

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
}

// models lists the ways to foresee a series, simplest first.
func models() []model {
	return []model{
		{forecast: level},
		{forecast: growthPerSecond, builds: true},
		{forecast: growthPerBeat, builds: true},
		{forecast: growthPerMeasurement, builds: true},
		{forecast: trend},
		{forecast: rhythm(day, false)},
		{forecast: rhythm(day, true)},
		{forecast: rhythmicGrowth(day), builds: true},
		{forecast: rhythm(week, false)},
		{forecast: rhythm(week, true)},
		{forecast: rhythmicGrowth(week), builds: true},
	}
}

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
		reach := min(past.step()/2, period/14)
		drift := 0.0
		if drifting {
			drift = driftPerPeriod(past, period, reach)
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

func driftPerPeriod(past series, period, reach float64) float64 {
	var drifts []float64
	latest := past.tail(3 * recent)
	for i, at := range latest.at {
		if before, ok := past.near(at-period, reach); ok {
			drifts = append(drifts, latest.value[i]-before)
		}
	}
	return stats.Median(drifts)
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
