package profile

import (
	"cmp"
	"context"
	"hash/maphash"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// exactDistinctCells is the size of container, in cells, up to which distinct values are counted exactly.
	exactDistinctCells = 2_000_000
	// distinctHeld is about how many values of a field the source holds in memory for an estimate.
	distinctHeld = 30_000
	// maxCountedFields bounds the fields whose distinct values the source counts, since every few take a
	// read of their own.
	maxCountedFields = 64
)

// uncounted is a field whose distinct values the sample does not settle.
type uncounted struct {
	*Field
	value sqlexpr.Expr
	// present counts its values, and guess is the sample's estimate of the distinct ones.
	present int64
	guess   float64
}

func (u uncounted) setEstimate(distinct float64) {
	u.Distinct = min(u.present, max(u.Distinct, int64(math.Round(distinct))))
}

func (u uncounted) setExact(distinct int64) {
	u.setEstimate(float64(distinct))
	u.Approximate = slices.DeleteFunc(u.Approximate, func(figure Figure) bool { return figure == Distinct })
}

// distinctCount is a field's number of distinct values.
type distinctCount struct {
	distinct float64
	// exact means that the source has counted them all, and fromSample that it was not asked.
	exact, fromSample bool
}

func (u uncounted) set(count distinctCount) {
	if u.setEstimate(count.distinct); count.exact {
		u.setExact(int64(count.distinct))
	}
}

// countDistinct counts the distinct values of a container larger than its sample.
func (p *profiler) countDistinct(ctx context.Context, sample Sample) error {
	exact := p.profile.Rows*int64(len(sample.Columns)) <= exactDistinctCells
	var fields []uncounted
	for _, column := range sample.Columns {
		f, o := &p.profile.Fields[column.index], p.operands[column.index]
		present := p.profile.Rows - f.Nulls
		guess, settled := guessDistinct(tally(column.Values), present)
		if present == 0 || !exact && settled && !column.Cut && f.Distinct > 0 {
			continue
		}
		if count, ok := p.distinct[column.index]; ok && f.Misfits == 0 &&
			(count.exact || !exact) && (!count.fromSample || !column.Cut) {
			uncounted{Field: f, present: present}.set(count)
			continue
		}
		if o.Prefix != nil && column.Cut { // values that start alike may differ
			uncounted{Field: f, present: present}.setEstimate(guess)
			continue
		}
		value := sampledFace(o)
		if f.Misfits > 0 {
			value = o.Written
		}
		fields = append(fields, uncounted{f, value, present, guess})
	}
	switch {
	case len(fields) <= maxCountedFields:
		return p.countInSource(ctx, fields, exact)
	case exact:
		return p.countStreamed(ctx, fields)
	}
	// The sample says least about the fields in which it met few repeats, and keys are among those.
	slices.SortStableFunc(fields, func(a, b uncounted) int { return cmp.Compare(b.guess, a.guess) })
	for _, f := range fields[maxCountedFields:] {
		f.setEstimate(f.guess)
	}
	return p.countInSource(ctx, fields[:maxCountedFields], false)
}

func (p *profiler) countInSource(ctx context.Context, fields []uncounted, exact bool) error {
	var q questions
	for _, f := range fields {
		askDistinct(&q, f.value, f.guess, exact, f.set)
	}
	if !p.table.SplitsByField(p.profile.Rows) {
		return p.answer(ctx, q)
	}
	for i, asked := range q.metrics {
		count := asked.(metric.Aggregate).Expr.(sqlexpr.Aggregate)
		window := count.Filter
		count.Filter = nil
		metrics := []metric.Metric{metric.Aggregate{Expr: count, Window: window}}
		if err := p.answer(ctx, questions{metrics, q.uses[i : i+1]}); err != nil {
			return err
		}
	}
	return nil
}

// askDistinct counts, unless it must be exact, only the values whose hash falls in a small share, and scales up.
// That is good to about 1% and works on any engine. Where the source refuses, the sample's own count stands.
func askDistinct(q *questions, value sqlexpr.Expr, guess float64, exact bool, use func(distinctCount)) {
	count, share := sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: value, Distinct: true}, 1.0
	if !exact && guess > distinctHeld {
		share = distinctHeld / guess
		count.Filter = hashedInto(value, share)
	}
	q.ask(count, func(r metric.Result) {
		if r.Err == nil {
			use(distinctCount{distinct: float64(r.Count()) / share, exact: share == 1})
		}
	})
}

// countStreamed reads a wide container that has few rows, and counts its values here.
func (p *profiler) countStreamed(ctx context.Context, fields []uncounted) error {
	seed := maphash.MakeSeed()
	for part := range slices.Chunk(fields, p.table.MaxItems()) {
		items := metric.Items("assay_face", lists.Map(part, func(f uncounted) sqlexpr.Expr { return f.value }))
		hashes := make([][]uint64, len(part))
		err := p.table.Stream(ctx, metric.Query{Base: sqlexpr.Select{Items: items}}, func(row []schema.Value) error {
			for i, value := range row {
				if !value.IsNull() {
					hashes[i] = append(hashes[i], maphash.String(seed, value.Text))
				}
			}
			return nil
		})
		if plan.IsOwnFault(err) {
			continue // the sample's own counts stand
		} else if err != nil {
			return err
		}
		for i, f := range part {
			slices.Sort(hashes[i])
			f.setExact(int64(len(slices.Compact(hashes[i]))))
		}
	}
	return nil
}

// guessDistinct estimates a field's distinct values from how many the sample met once and twice (Chao's estimator).
// The count is settled when the sample met every value more than once.
func guessDistinct(counts map[schema.Value]int, present int64) (guess float64, settled bool) {
	var once, twice float64
	for _, rows := range counts {
		switch rows {
		case 1:
			once++
		case 2:
			twice++
		}
	}
	return min(float64(present), float64(len(counts))+once*(once-1)/(2*(twice+1))), once == 0
}
