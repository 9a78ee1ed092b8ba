package load

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// minPoints is how many values a figure needs in the baseline.
const minPoints = 7

// sample is one load's value of a figure.
type sample struct {
	known bool
	value float64
	// n is how many rows it rests on. For a count it is the load's size against the usual one.
	n float64
	// spread is the deviation among those rows: of their logarithms, for a figure on the log scale.
	spread float64
	// common is how far the typical segment was from its own usual value in this load, on the figure's scale.
	common float64
}

// scale is how a figure's values vary, and so how they are transformed and how sampling error is worked out.
type scale int

const (
	linear scale = iota
	logarithmic
	share
	count
)

// series is one figure over the loads of a window.
type series struct {
	scale   scale
	samples []sample
	// offset is added before a logarithm is taken, so that values near zero do not swing widely.
	offset float64
	// zero, if set, stands in for a value of 0 on the log scale.
	zero float64
	// floor is the least error that a forecast is taken to have, and large a change that matters for certain.
	floor, large float64
	// priorSpread is the spread among the rows of the whole load. It stands in for that of a segment with few rows.
	priorSpread float64
	// clustering, if set, gives how many rows count as one.
	clustering func() float64
	// drawn means that the values vary at least as much as chance has it, however steady they have been.
	drawn bool
}

func (s *series) transform(value float64) float64 {
	switch s.scale {
	case logarithmic, count:
		if value == 0 {
			value = s.zero
		}
		return math.Log(max(value+s.offset, math.SmallestNonzeroFloat64))
	case share:
		return math.Asin(math.Sqrt(min(max(value, 0), 1)))
	}
	return value
}

func (s *series) restore(y float64) float64 {
	switch s.scale {
	case logarithmic, count:
		return max(0, math.Exp(y)-s.offset)
	case share:
		return math.Pow(math.Sin(min(max(y, 0), math.Pi/2)), 2)
	}
	return y
}

// estimate is how one load's value stands to its forecast.
type estimate struct {
	known bool
	// value and expected are in the figure's own unit. Miss and deviation are on its scale.
	value, expected float64
	miss, deviation float64
	// usualDeviation is that of an ordinary load. A load whose own values lie far apart has a larger one.
	usualDeviation float64
	rows           float64
}

// z is the miss in standard deviations.
func (e estimate) z() float64 {
	if !e.known {
		return 0
	}
	return e.miss / e.deviation
}

// fit forecasts each point of a series from the baseline, and works out how far off a forecast may be.
// It gives nil where the baseline has too few points.
func (s *series) fit(points []point, loads int) []estimate {
	values := make([]float64, len(points))
	for i := range points {
		points[i].y = s.transform(points[i].value)
		values[i] = points[i].y
	}
	if len(baselineOf(points, values)) < minPoints {
		return nil
	}
	f := bestForecast(points)
	f.allowForOccasions(points)
	deviations := s.deviations(points, f)
	estimates := make([]estimate, loads)
	usual := math.Inf(1)
	if s.scale == linear {
		usual = 2 * stats.Median(baselineOf(points, deviations))
	}
	previous := -1
	for i, p := range points {
		miss := f.misses[i]
		// An odd point in the baseline may have begun a new level, or have thrown this forecast off.
		if previous >= 0 && math.Abs(f.misses[previous]) > 3*deviations[previous] {
			miss = smaller(miss, f.adjusted[i]-f.adjusted[previous])
			if f.model >= lastValue {
				miss = smaller(miss, f.misses[i]+f.misses[previous])
			}
		}
		if !math.IsNaN(miss) {
			estimates[p.load] = estimate{
				known: true, value: p.value, expected: s.restore(p.y - miss), miss: miss,
				deviation: deviations[i], rows: p.n,
				usualDeviation: min(usual, deviations[i]),
			}
		}
		if p.baseline {
			previous = i
		}
	}
	return estimates
}

func smaller(a, b float64) float64 {
	if math.Abs(b) < math.Abs(a) {
		return b
	}
	return a
}

// deviations gives the error that each forecast may have. It has three parts: sampling error, which small loads
// have more of; what varies from load to load whatever their size; and the tails that the series has shown.
func (s *series) deviations(points []point, f forecast) []float64 {
	const (
		// maxClustering bounds how much more than independent rows a small load is taken to vary.
		maxClustering = 1.7
		// normalTail is about the second largest of some dozens of normal errors.
		normalTail = 2.2
	)
	sampling := s.samplingErrors(points, f.misses)
	misses, ratios := make([]float64, len(points)), make([]float64, len(points))
	for i := range points {
		misses[i] = f.misses[i] / f.widths[i]
		if ratios[i] = misses[i] * 0; sampling[i] > 0 {
			ratios[i] = misses[i] / sampling[i]
		}
	}
	seen := stats.Sizes(baselineOf(points, ratios))
	if len(seen) == 0 {
		return slices.Repeat([]float64{math.Inf(1)}, len(points))
	}
	// A feed with the same keys in each load varies less than a sample would. Rare events may just not have come yet.
	steadiness := 1.0
	if !s.drawn {
		steadiness = min(1, seen[len(seen)-1])
	}
	clustering := min(math.Sqrt(stats.Spread(seen)), maxClustering) * steadiness
	typical := steadiness * stats.Median(baselineOf(points, sampling))
	between := max(0, math.Pow(stats.Spread(baselineOf(points, misses)), 2)-typical*typical)

	deviations := make([]float64, len(points))
	for i := range points {
		own := steadiness * sampling[i]
		deviations[i] = max(math.Sqrt(between*f.widths[i]*f.widths[i]+own*own+s.floor*s.floor), clustering*sampling[i])
		ratios[i] = math.Abs(f.misses[i]) / deviations[i]
	}
	sizes := stats.Sizes(baselineOf(points, ratios))
	// A short history has not shown its tails yet. That of a share which never moved is covered by sampling error.
	spread, doubt := max(1, stats.Spread(sizes)), 1+3/float64(len(sizes))
	if s.scale != share || sizes[len(sizes)-1] > 0 {
		doubt += math.Pow(9/float64(len(sizes)), 2)
	}
	for i, p := range points {
		deviations[i] *= max(spread*doubt, nthLargest(sizes, 2, ratios[i], p.baseline)/normalTail)
	}
	return deviations
}

// nthLargest gives the nth largest of sorted values, leaving out own if that is among them.
// It is 0 if they are too few.
func nthLargest(sorted []float64, n int, own float64, among bool) float64 {
	if among && n <= len(sorted) && own >= sorted[len(sorted)-n] {
		n++
	}
	if n > len(sorted) {
		return 0
	}
	return sorted[len(sorted)-n]
}

// samplingErrors gives the error that each point would have if its rows were drawn independently. For shares and
// counts, whose chances are far from normal when few rows are involved, it is the error under which the miss would
// be as surprising as it truly is.
func (s *series) samplingErrors(points []point, misses []float64) []float64 {
	const priorRows = 40
	var rows, freedom, spreads float64
	for _, p := range points {
		if p.baseline {
			rows, freedom, spreads = rows+p.n, freedom+max(0, p.n-1), spreads+max(0, p.n-1)*p.spread
		}
	}
	usualSpread := spreads / max(1, freedom)
	if s.priorSpread > usualSpread {
		usualSpread = (spreads + priorRows*s.priorSpread) / (freedom + priorRows)
	}
	cluster := 1.0
	if s.clustering != nil {
		cluster = s.clustering()
	}
	errors := make([]float64, len(points))
	for i, p := range points {
		if cluster > 1 {
			p.n = max(1, p.n/cluster)
		}
		expected, surprise := s.restore(p.y-misses[i]), 0.0
		switch s.scale {
		case linear:
			errors[i] = max(p.spread, usualSpread) / math.Sqrt(p.n)
		case logarithmic:
			errors[i] = usualSpread / math.Sqrt(p.n)
		case share:
			rarest := 0.5 / (rows + 1)
			expected = min(max(expected, rarest), 1-rarest)
			errors[i] = 0.5 / math.Sqrt(p.n)
			surprise = 2 * p.n * (divergence(p.value, expected) + divergence(1-p.value, 1-expected))
		case count:
			expected = max(expected, s.offset/4)
			errors[i] = 1 / math.Sqrt((expected+s.offset)*p.n)
			surprise = 2 * p.n * divergence(p.value, expected)
		}
		if surprise > 1 && misses[i] != 0 {
			errors[i] = math.Abs(misses[i]) / math.Sqrt(surprise)
		}
	}
	return errors
}

// divergence is half the Poisson deviance of an amount from the expected one. Those of a share and of its rest add
// up to half the binomial deviance.
func divergence(amount, expected float64) float64 {
	if amount <= 0 {
		return expected
	}
	return amount*math.Log(amount/expected) - amount + expected
}
