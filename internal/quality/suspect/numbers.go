package suspect

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// outliers finds the numbers that lie far beyond all the others, with nothing in between.
func (a *analysis) outliers(c *column) {
	sorted := stats.Sorted(c.pointsAt(c.filledRows()))
	low, high := stats.Quantile(sorted, 0.05), stats.Quantile(sorted, 0.95)
	if high-low <= 1e-12*math.Abs(high) {
		return
	}
	// The bulk goes on for as long as values follow each other closely.
	width := high - low
	from, _ := slices.BinarySearch(sorted, low)
	for from > 0 && sorted[from]-sorted[from-1] <= width {
		from--
	}
	to, _ := slices.BinarySearch(sorted, high)
	to = min(to, len(sorted)-1) // rounding can put a quantile above the greatest value
	for to < len(sorted)-1 && sorted[to+1]-sorted[to] <= width {
		to++
	}
	// A tail that is long within the bulk goes on beyond it.
	middle := stats.Quantile(sorted, 0.5)
	evenness := ramp((sorted[to]-sorted[from])/(stats.Quantile(sorted, 0.75)-stats.Quantile(sorted, 0.25)), 14, 6)
	for code, point := range c.Points {
		beyond := max(sorted[from]-point, point-sorted[to]) / (sorted[to] - sorted[from])
		if beyond <= 0 || c.counts[code] > 3 || point == 0 && middle > 0 {
			continue
		}
		weight := (0.35 + 0.45*evenness) * ramp(math.Log2(beyond), -2, 2)
		if c.Kind == Label {
			weight /= 2
		}
		a.addToValue(c, code, clue{
			source: outlier,
			weight: weight,
			reason: "it lies far outside the range of the other values",
		})
	}
}

// placesOf counts a number's decimal places, or its final zeros as negative places. It overlooks a float's noise.
func placesOf(n float64) float64 {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(n), 'e', 13, 64), "e")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it
	return float64(len(strings.TrimRight(mantissa, "0")) - len("0.") - power)
}

// places gives placesOf for each distinct value.
func (c *column) places() []float64 {
	places := make([]float64, len(c.Points))
	for code, point := range c.Points {
		places[code] = placesOf(point)
	}
	return places
}

// oddPrecision finds the numbers that have more digits than their column is rounded to.
func (a *analysis) oddPrecision(c *column) {
	places := c.places()
	var ofRows []float64
	for _, row := range c.filledRows() {
		if c.point(row) != 0 {
			ofRows = append(ofRows, places[c.Codes[row]])
		}
	}
	if len(ofRows) < MinRows {
		return
	}
	slices.Sort(ofRows)
	usual := stats.Quantile(ofRows, 0.9)
	// Numbers that are rounded to significant digits have more places the smaller they are.
	smallest := math.Inf(1)
	for code, point := range c.Points {
		if places[code] == usual && point != 0 {
			smallest = min(smallest, math.Abs(point))
		}
	}
	for code, own := range places {
		if own <= usual || c.counts[code] > 2 || math.Abs(c.Points[code]) < smallest {
			continue
		}
		weight := 0.3 + 0.25*ramp(own-usual, 1, 2)
		if usual <= -2 && own >= 0 {
			weight = 0.75
		}
		a.addToValue(c, code, clue{
			source: precision,
			weight: weight,
			reason: "it has more digits than the other values are rounded to",
		})
	}
}

// groupOutliers finds the numbers that are far from those of their group, where groups keep close together.
func (a *analysis) groupOutliers() {
	const maxGroupings, maxAmounts = 8, 16
	groupings := firstWhere(a.columns, maxGroupings, func(c *column) bool {
		return c.Kind != Amount && len(c.Texts) > 1 && c.distinctShare() <= 0.2
	})
	for _, c := range firstWhere(a.columns, maxAmounts, (*column).isContinuous) {
		sorted := stats.Sorted(c.pointsAt(c.filledRows()))
		overall := stats.Quantile(sorted, 0.75) - stats.Quantile(sorted, 0.25)
		for _, by := range groupings {
			a.outliersWithin(c, by, overall)
		}
	}
}

// isContinuous reports whether a column holds amounts of many different sizes.
func (c *column) isContinuous() bool { return c.Kind == Amount && len(c.Texts) >= 20 }

func (a *analysis) outliersWithin(c, by *column, overall float64) {
	const minGroup = 5
	type group struct {
		rows            []int
		middle, quarter float64
	}
	var groups []group
	var widths []float64
	for _, rows := range by.rowsOf {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !c.has(row) })
		if len(rows) >= minGroup {
			sorted := stats.Sorted(c.pointsAt(rows))
			width := stats.Quantile(sorted, 0.75) - stats.Quantile(sorted, 0.25)
			groups, widths = append(groups, group{rows, stats.Quantile(sorted, 0.5), width}), append(widths, width)
		}
	}
	usual := stats.Median(widths)
	if !(usual > 0 && usual < 0.3*overall) {
		return
	}
	far := map[int]float64{}
	grouped := 0
	for _, g := range groups {
		grouped += len(g.rows)
		for _, row := range g.rows {
			if distance := math.Abs(c.point(row)-g.middle) / max(g.quarter, usual); distance > 3 {
				far[row] = distance
			}
		}
	}
	trust := ramp(share(len(far), grouped), 0.08, 0.03)
	for row, distance := range far {
		a.add(c.cell(row), clue{
			source: grouping, weight: trust * (0.25 + 0.25*ramp(distance, 3, 10)), rivals: []Cell{by.cell(row)},
			reason: "it lies far from the values of the rows with the same " + by.Name,
		})
	}
}
