package profile

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

const (
	commonKept = 10
	shapesKept = 5
)

// describe adds the figures that come from the sample. They are exact when the sample is whole.
func (f *Field) describe(column Column, rows int64, whole bool) {
	counts := tally(column.Values)
	sampled := 0
	for _, n := range counts {
		sampled += n
	}
	f.Distinct = int64(len(counts))
	if rows == f.Nulls {
		return
	}
	if !whole || column.Cut {
		f.Approximate = append(f.Approximate, Distinct)
	}
	if sampled == 0 {
		return
	}
	weight := float64(rows-f.Nulls) / float64(sampled)
	f.Personal = personal(column, sampled)
	if f.Type == schema.Text {
		f.Shapes = commonest(shapeCounts(counts), shapesKept, weight)
	}
	for value, n := range counts {
		// A cut value could end in half of something that masking looks for. A few chance repeats in a sample
		// would be scaled up to a figure that means nothing.
		if column.Cut && utf8.RuneCountInString(value.Text) >= MaxText || !whole && float64(n) < min(weight, 10) {
			delete(counts, value)
		}
	}
	f.Common = commonest(counts, commonKept, weight)
	f.describeSpread(column.Values, rows)
	if !whole {
		f.markSampled()
	}
}

func (f *Field) markSampled() {
	for _, figure := range []struct {
		name Figure
		has  bool
	}{
		{Quartiles, !f.Median.IsNull()}, {Common, len(f.Common) > 0}, {Shapes, len(f.Shapes) > 0},
		{Histogram, len(f.Histogram) > 0},
	} {
		if figure.has {
			f.Approximate = append(f.Approximate, figure.name)
		}
	}
}

// tally counts the rows of each value but NULL.
func tally(values []schema.Value) map[schema.Value]int {
	counts := map[schema.Value]int{}
	for _, v := range values {
		if !v.IsNull() {
			counts[v]++
		}
	}
	return counts
}

func shapeCounts(counts map[schema.Value]int) map[schema.Value]int {
	shapes := map[schema.Value]int{}
	for value, n := range counts {
		shapes[schema.TextValue(mask.Shape(value.Text))] += n
	}
	return shapes
}

// commonest keeps the top counts, each sampled row standing for weight rows.
func commonest(counts map[schema.Value]int, kept int, weight float64) []Count {
	var all []Count
	for value, n := range counts {
		all = append(all, Count{value, int64(math.Round(float64(n) * weight))})
	}
	slices.SortFunc(all, func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Rows, a.Rows), cmp.Compare(a.Value.Text, b.Value.Text))
	})
	return slices.Clone(all[:min(kept, len(all))])
}

// personal gives the kind of personal data that most of a field's values are.
func personal(column Column, present int) mask.Kind {
	const examined = 500
	kinds, seen := map[mask.Kind]int{}, 0
	stride, met := max(1, present/examined), 0
	for _, v := range column.Values {
		if v.IsNull() {
			continue
		}
		if met++; met%stride == 0 {
			kinds[mask.Recognise(column.Field.Name, v)]++
			seen++
		}
	}
	for kind, n := range kinds {
		if 2*n > seen {
			return kind
		}
	}
	return ""
}
