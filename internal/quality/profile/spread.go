package profile

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/stats"
)

// maxBins bounds a histogram.
const maxBins = 20

const secondsPerDay = 24 * 60 * 60

// Position places a finite number or a time on a line. A time is in seconds, and a clock time is read as UTC.
func Position(v schema.Value) (float64, bool) {
	if v.Type.IsTemporal() {
		t, ok := v.Time(time.UTC)
		return float64(t.Unix()) + float64(t.Nanosecond())/1e9, ok
	}
	f, ok := v.Float()
	return f, ok && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// ValueAt is the value at a position, for a field of the given type. A number is not rounded to the type, since a
// quartile may lie between two integers.
func ValueAt(position float64, typ schema.Type) schema.Value {
	if typ.IsTemporal() {
		return schema.TimeValue(typ, time.Unix(int64(math.Round(position)), 0).UTC())
	}
	// Fifteen digits drop the noise of binary arithmetic.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(position, 'g', 15, 64), 64)
	return schema.FloatValue(rounded)
}

// describeSpread adds the quartiles and the histogram of numbers and times.
func (f *Field) describeSpread(values []schema.Value, rows int64) {
	var positions []float64
	for _, v := range values {
		if position, ok := Position(v); ok {
			positions = append(positions, position)
		}
	}
	if len(positions) == 0 {
		return
	}
	slices.Sort(positions)
	quartile := func(fraction float64) schema.Value { return ValueAt(stats.Quantile(positions, fraction), f.Type) }
	f.Q1, f.Median, f.Q3 = quartile(0.25), quartile(0.5), quartile(0.75)

	low, high := positions[0], positions[len(positions)-1]
	if least, ok := Position(f.Min); ok {
		low = min(low, least)
	}
	if most, ok := Position(f.Max); ok {
		high = max(high, most)
	}
	weight := float64(rows-f.Nulls-f.Misfits-f.NonFinite) / float64(len(positions))
	f.Histogram = histogram(positions, binEdges(low, high, f.Type), f.Type, weight)
}

// binEdges cuts a range into equal bins. Those of integers and dates are whole, so that each holds as many
// possible values as the next.
func binEdges(low, high float64, typ schema.Type) []float64 {
	width, unit := high/maxBins-low/maxBins, 0.0
	switch {
	case typ == schema.Date:
		unit = secondsPerDay
	case typ == schema.Integer || typ.IsTemporal():
		unit = 1
	}
	if unit > 0 {
		width = math.Ceil((width+unit/maxBins)/unit) * unit
	}
	edges := []float64{low}
	for i := 1; i < maxBins; i++ {
		if edge := low + float64(i)*width; edge > edges[len(edges)-1] && edge <= high {
			edges = append(edges, edge)
		}
	}
	return append(edges, high)
}

func histogram(sorted, edges []float64, typ schema.Type, weight float64) []Bin {
	bins := make([]Bin, len(edges)-1)
	var counted int64
	for i := range bins {
		below := len(sorted)
		if i < len(bins)-1 {
			below, _ = slices.BinarySearch(sorted, edges[i+1])
		}
		upTo := int64(math.Round(float64(below) * weight)) // rounding the running total keeps the sum exact
		bins[i] = Bin{Low: ValueAt(edges[i], typ), High: ValueAt(edges[i+1], typ), Rows: upTo - counted}
		counted = upTo
	}
	return bins
}
