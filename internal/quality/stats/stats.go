// Package stats holds the robust statistics that learned bands and inference share.
package stats

import (
	"math"
	"slices"
)

// Quantile interpolates the value below which a fraction of the sorted values lie. It is NaN for no values.
func Quantile(sorted []float64, fraction float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	whole, part := math.Modf(fraction * float64(len(sorted)-1))
	at := int(whole)
	if part == 0 {
		return sorted[at]
	}
	return sorted[at]*(1-part) + sorted[at+1]*part
}

// Sorted returns a sorted copy.
func Sorted(values []float64) []float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted
}

// Median is the middle of values in any order.
func Median(values []float64) float64 { return Quantile(Sorted(values), 0.5) }

// Sizes returns the absolute values, sorted.
func Sizes(values []float64) []float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	return sizes
}

// Spread estimates the standard deviation of errors around zero, unmoved by the largest fifth of them.
func Spread(errors []float64) float64 {
	const normalMedian, normal80th = 0.6745, 1.2816 // of a standard normal's absolute value
	sizes := Sizes(errors)
	return max(Quantile(sizes, 0.5)/normalMedian, Quantile(sizes, 0.8)/normal80th)
}

// Line fits y = intercept + slope*x by the median slope between points, so that stray points do not tilt it.
// The slope is 0 when all x are equal.
func Line(x, y []float64) (intercept, slope float64) {
	const partners = 16 // each point is paired with about this many others, which keeps the work linear
	var slopes []float64
	stride := max(1, len(x)/partners)
	for i := range x {
		for j := i + stride; j < len(x); j += stride {
			if x[j] != x[i] {
				slopes = append(slopes, (y[j]-y[i])/(x[j]-x[i]))
			}
		}
	}
	if len(slopes) > 0 {
		slope = Median(slopes)
	}
	offsets := make([]float64, len(x))
	for i := range x {
		offsets[i] = y[i] - slope*x[i]
	}
	return Median(offsets), slope
}

// MeanAndVariance gives those of a sample. The variance of fewer than two values is 0.
func MeanAndVariance(values []float64) (mean, variance float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		variance += (v - mean) * (v - mean) / max(float64(len(values)-1), 1)
	}
	return mean, variance
}
