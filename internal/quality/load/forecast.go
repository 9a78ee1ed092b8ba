package load

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// recent is how many points make a local level or a local drift.
const recent = 7

// point is one load's value of a figure, on the scale on which it is forecast.
type point struct {
	sample
	// load is its place in the window.
	load int
	y    float64
	season
	// baseline means that forecasts may rest on it, and accepted that it may start a new level.
	baseline, accepted bool
}

// model is a way to forecast a series.
type model int

const (
	constant   model = iota // the median of all points
	localLevel              // the median of the last few
	lastValue
	lastValueWithDrift
	models
)

// forecast is what a model made of each point.
type forecast struct {
	// misses holds each point's distance from its forecast, or NaN where too few points came before.
	misses []float64
	// widths says how much more room each point needs, because its forecast rests on older points.
	widths []float64
	// adjusted holds the points without their season.
	adjusted []float64
	model    model
	// relative means that it rests on how the other segments moved.
	relative bool
}

// bestForecast tries each model, with and without the seasons and what all segments share, and keeps the simplest
// that is clearly better.
func bestForecast(points []point) forecast {
	margin := 0.97 - 1.8/float64(len(points)) // on few points, some model fits well by luck
	plain := make([]float64, len(points))
	for i, p := range points {
		plain[i] = p.y
	}
	followAccepted(points, plain)
	best, lowest := forecast{}, math.Inf(1)
	try := func(m model, values []float64, relative bool) {
		if values == nil || lowest == 0 {
			return
		}
		f := m.forecast(points, values)
		if loss := f.loss(points); loss < margin*lowest || best.misses == nil {
			f.relative = relative
			best, lowest = f, loss
		}
	}
	seasonal := withoutSeasons(points, plain)
	for m := range models {
		try(m, plain, false)
		try(m, seasonal, false)
	}
	if relative := withoutCommon(points, plain); relative != nil {
		try(constant, relative, true)
		try(localLevel, relative, true)
		try(constant, withoutSeasons(points, relative), true)
	}
	best.doubtCommon(points)
	return best
}

// withoutCommon takes from each value the move that all segments share. It gives nil where there is none.
func withoutCommon(points []point, values []float64) []float64 {
	if !slices.ContainsFunc(points, func(p point) bool { return p.common != 0 }) {
		return nil
	}
	relative := slices.Clone(values)
	for i, p := range points {
		relative[i] -= p.common
	}
	return relative
}

// doubtCommon excuses a segment that did not follow the others in a move that is itself far out of the ordinary.
func (f forecast) doubtCommon(points []point) {
	if !f.relative {
		return
	}
	moves := make([]float64, len(points))
	for i, p := range points {
		moves[i] = p.common
	}
	limit := 4 * stats.Spread(baselineOf(points, moves))
	for i, move := range moves {
		if math.Abs(move) > limit && f.misses[i]*move < 0 {
			f.misses[i] = math.Copysign(max(0, math.Abs(f.misses[i])-math.Abs(move)), f.misses[i])
		}
	}
}

// loss averages the square roots of the misses, which a few large ones hardly move.
func (f forecast) loss(points []point) float64 {
	const warmUp = 3
	sum, seen := 0.0, 0
	for i, p := range points {
		if p.baseline {
			if seen++; seen > warmUp {
				sum += math.Sqrt(math.Abs(f.misses[i]))
			}
		}
	}
	return sum
}

func (m model) forecast(points []point, values []float64) forecast {
	f := forecast{
		misses:   make([]float64, len(points)),
		widths:   make([]float64, len(points)),
		adjusted: values,
		model:    m,
	}
	past, steps := make([]float64, 0, len(points)), make([]float64, 0, len(points))
	last := -1
	for i, p := range points {
		f.misses[i], f.widths[i] = math.NaN(), 1
		gap := 1.0
		if last >= 0 {
			gap = float64(p.load - points[last].load)
		}
		switch {
		case m == constant:
			f.misses[i] = values[i]
		case len(past) < 3:
		case m == localLevel:
			f.misses[i], f.widths[i] = values[i]-recentMedian(past), math.Sqrt(1+(gap-1)/4)
		case m == lastValue:
			f.misses[i], f.widths[i] = values[i]-values[last], gapWidth(gap)
		default:
			f.misses[i], f.widths[i] = values[i]-values[last]-gap*recentMedian(steps), gapWidth(gap)
		}
		if p.baseline {
			if last >= 0 {
				steps = append(steps, (values[i]-values[last])/gap)
			}
			past, last = append(past, values[i]), i
		}
	}
	// Taking off the usual miss gives the constant model its level, and the others a steady trend.
	if m != lastValueWithDrift {
		bias := stats.Median(baselineOf(points, f.misses))
		for i := range f.misses {
			f.misses[i] -= bias
		}
	}
	return f
}

// gapWidth grows faster than a random walk's error does, since a trend may have bent meanwhile.
func gapWidth(gap float64) float64 {
	if gap == 1 {
		return 1
	}
	return math.Pow(gap, 0.75)
}

// baselineOf picks the values of the baseline's points, where they have one.
func baselineOf(points []point, values []float64) []float64 {
	picked := make([]float64, 0, len(points))
	for i, p := range points {
		if p.baseline && !math.IsNaN(values[i]) {
			picked = append(picked, values[i])
		}
	}
	return picked
}

func recentMedian(values []float64) float64 { return smallMedian(values[max(0, len(values)-recent):]) }

// smallMedian is the median of a short list, without allocating.
func smallMedian(values []float64) float64 {
	var buffer [32]float64
	sorted := append(buffer[:0], values...)
	slices.Sort(sorted)
	return stats.Quantile(sorted, 0.5)
}

// withoutSeasons takes from each value the usual effect of its phase, as the other points of that phase show it.
// It gives nil where there are no phases.
func withoutSeasons(points []point, values []float64) []float64 {
	phases := 0
	var base []int
	for i, p := range points {
		if phases = max(phases, p.phase+1); p.baseline {
			base = append(base, i)
		}
	}
	if phases == 1 {
		return nil
	}
	span := min(recent, len(base))
	if phases > recent {
		span = min(24, len(base))
	}
	levels := baselineOf(points, values)
	effects, byPhase := make([]float64, len(points)), make([][]int, phases)
	for j, i := range base {
		from := min(max(0, j-span/2), len(base)-span)
		effects[i] = values[i] - smallMedian(levels[from:from+span])
		byPhase[points[i].phase] = append(byPhase[points[i].phase], i)
	}
	adjusted := slices.Clone(values)
	var others []float64
	for i, p := range points {
		others = others[:0]
		for _, j := range byPhase[p.phase] {
			if j != i {
				others = append(others, effects[j])
			}
		}
		if len(others) > 0 {
			adjusted[i] -= smallMedian(others)
		}
	}
	return adjusted
}

// followAccepted moves the values before an accepted jump to the new level. An accepted jump that the next point
// does not follow was a single event, and leaves the baseline.
func followAccepted(points []point, values []float64) {
	for i, p := range points {
		past := []float64(nil)
		if p.accepted && p.baseline {
			past = baselineOf(points[:i], values)
		}
		if len(past) < 3 {
			continue
		}
		steps := make([]float64, len(past)-1)
		for j := range steps {
			steps[j] = past[j+1] - past[j]
		}
		level := recentMedian(past)
		jump := values[i] - level
		switch {
		case math.Abs(jump) <= 2*stats.Spread(steps):
		case i+1 < len(points) && math.Abs(values[i+1]-level) < math.Abs(values[i+1]-values[i]):
			points[i].baseline = false
		default:
			for j := range i {
				values[j] += jump
			}
		}
	}
}

// allowForOccasions shrinks the miss of a month's end or start by as much as the other ones missed in that direction.
func (f forecast) allowForOccasions(points []point) {
	const slack = 1.3
	raw := slices.Clone(f.misses)
	for i, p := range points {
		if p.occasion != monthEnd && p.occasion != monthStart {
			continue
		}
		allowed := 0.0
		for j, other := range points {
			if j != i && other.baseline && other.occasion == p.occasion && raw[i]*raw[j] > 0 {
				allowed = max(allowed, slack*math.Abs(raw[j]))
			}
		}
		// Some of the miss stays, so that such days do not make the series look steadier than it is.
		f.misses[i] = math.Copysign(max(math.Abs(raw[i])-allowed, min(math.Abs(raw[i]), allowed/8)), raw[i])
	}
}
