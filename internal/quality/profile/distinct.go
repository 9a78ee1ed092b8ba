package profile

import (
	"context"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// exactDistinctCells is the size of container, in cells, up to which distinct values are counted exactly.
	exactDistinctCells = 2_000_000
	// distinctHeld is about how many values of a field the source holds in memory for an estimate.
	distinctHeld = 30_000
)

// countDistinct counts the distinct values of a container larger than its sample. On a large one it counts only
// the values whose hash falls in a small share, and scales up: that is good to about 1% and works on any engine.
func (p *profiler) countDistinct(ctx context.Context, sample Sample) error {
	exact := p.profile.Rows*int64(len(sample.Columns)) <= exactDistinctCells
	var q questions
	for _, column := range sample.Columns {
		f, o := &p.profile.Fields[column.index], p.operands[column.index]
		present := p.profile.Rows - f.Nulls
		guess, settled := guessDistinct(column, present)
		if present == 0 || !exact && settled && f.Distinct > 0 {
			continue
		}
		value := o.Comparable()
		if f.Misfits > 0 {
			value = o.Written
		}
		count, share := sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: value, Distinct: true}, 1.0
		if !exact && guess > distinctHeld {
			share = distinctHeld / guess
			count.Filter = hashedInto(value, share)
		}
		q.ask(count, func(r metric.Result) {
			if r.Err != nil {
				return // the sample's own count stands, marked as approximate
			}
			f.Distinct = min(present, max(f.Distinct, int64(math.Round(float64(r.Count())/share))))
			if share == 1 {
				f.Approximate = slices.DeleteFunc(f.Approximate, func(figure Figure) bool { return figure == Distinct })
			}
		})
	}
	return p.answer(ctx, q)
}

// guessDistinct estimates a field's distinct values from how many the sample met once and twice (Chao's estimator).
// The count is settled when the sample met every value more than once.
func guessDistinct(column Column, present int64) (guess float64, settled bool) {
	var once, twice float64
	counts := tally(column.Values)
	for _, rows := range counts {
		switch rows {
		case 1:
			once++
		case 2:
			twice++
		}
	}
	return min(float64(present), float64(len(counts))+once*(once-1)/(2*(twice+1))), once == 0 && !column.Cut
}
