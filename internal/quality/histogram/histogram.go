// Package histogram tells how far two distributions differ, given their counts in the same bins, and whether sampling
// noise could explain that.
package histogram

import "math"

// MinRows is the least number of rows on each side from which a comparison can tell anything.
const MinRows = 10

const (
	// minBinRows is how many rows a bin must be expected to have on the smaller side. Thinner bins are joined.
	minBinRows = 5
	// minShare stands in for the share of an empty bin, whose logarithm would be infinite.
	minShare = 1e-4
	// deviations is how far a G statistic must lie above chance, as a standard normal deviate.
	deviations = 3.7
)

// Bin counts the rows that have some of the values, on each side.
type Bin struct{ Rows, RefRows float64 }

func (b Bin) plus(other Bin) Bin { return Bin{b.Rows + other.Rows, b.RefRows + other.RefRows} }

func total(bins []Bin) (sum Bin) {
	for _, bin := range bins {
		sum = sum.plus(bin)
	}
	return sum
}

// share is the bin's share of the rows of both sides together.
func (b Bin) share(all Bin) float64 { return (b.Rows + b.RefRows) / (all.Rows + all.RefRows) }

// g is the bin's part of the G statistic.
func (b Bin) g(all Bin) float64 {
	return deviance(b.Rows, b.share(all)*all.Rows) + deviance(b.RefRows, b.share(all)*all.RefRows)
}

// isThin reports whether a bin is too small for the test. It goes by both sides together, since picking bins by one
// side's counts would pick its noise. A small bin that is far beyond chance, as a new value's can be, still counts.
func (b Bin) isThin(all Bin) bool {
	const beyondChance = 30
	return b.share(all)*min(all.Rows, all.RefRows) < minBinRows && b.g(all) < beyondChance
}

// Comparison is how two distributions differ.
type Comparison struct {
	// Index is the population stability index: the sum over the bins of (p - q) ln(p / q).
	Index float64
	// Significant means that a G-test finds a difference that two samples of one distribution would hardly show.
	Significant bool
}

// CompareRanges compares bins that are in order, but for the last, which holds the rows that have no place in it.
func CompareRanges(bins []Bin) Comparison {
	all, last := total(bins), len(bins)-1
	var joined []Bin
	var open Bin
	for _, bin := range bins[:last] {
		if open = open.plus(bin); !open.isThin(all) {
			joined, open = append(joined, open), Bin{}
		}
	}
	if len(joined) > 0 {
		joined[len(joined)-1], open = joined[len(joined)-1].plus(open), Bin{}
	}
	return CompareCategories(append(joined, open, bins[last], Bin{}))
}

// CompareCategories compares bins that have no order. The last holds all values too rare for a bin of their own.
func CompareCategories(bins []Bin) Comparison {
	all, last := total(bins), len(bins)-1
	var kept []Bin
	thin := bins[last]
	for _, bin := range bins[:last] {
		if bin.isThin(all) {
			thin = thin.plus(bin)
		} else {
			kept = append(kept, bin)
		}
	}
	if thin.Rows+thin.RefRows > 0 {
		kept = append(kept, thin)
	}
	return Comparison{Index: stabilityIndex(kept, all), Significant: isSignificant(kept, all)}
}

func stabilityIndex(bins []Bin, all Bin) (index float64) {
	// A sample says of a value that it lacks only that it is rarer than one row in so many.
	floor := max(minShare, 0.5/min(all.Rows, all.RefRows))
	for _, bin := range bins {
		p, q := max(bin.Rows/all.Rows, floor), max(bin.RefRows/all.RefRows, floor)
		index += (p - q) * math.Log(p/q)
	}
	return index
}

func isSignificant(bins []Bin, all Bin) bool {
	if len(bins) < 2 {
		return false
	}
	var g float64
	for _, bin := range bins {
		g += bin.g(all)
	}
	// By Wilson and Hilferty, the cube root of a chi-squared variable over its degrees of freedom is nearly normal.
	freedom := float64(len(bins) - 1)
	variance := 2 / (9 * freedom)
	return math.Cbrt(g/freedom) > 1-variance+deviations*math.Sqrt(variance)
}

func deviance(observed, expected float64) float64 {
	if observed == 0 {
		return 0
	}
	return 2 * observed * math.Log(observed/expected)
}
