package plan

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxLookups bounds the joins of one query, well below any engine's limit and its planner's patience.
const maxLookups = 16

// maxDistinct bounds the distinct counts of one query. Each holds its values in memory, and DuckDB plans a join for
// each, in a time that grows steeply and cannot be interrupted.
const maxDistinct = 32

// maxEmbeddedItems bounds the items of one query on files. Planning takes more than linear time, and each item takes a
// vector of Assay's own memory in every thread.
const maxEmbeddedItems = 1000

// MaxItems is how many items should share a SELECT.
func (t *Table) MaxItems() int {
	switch {
	case t.Dialect != dialect.DuckDB:
		return t.Dialect.MaxItems
	case len(t.Relation.Operands) > maxEmbeddedItems: // its sample and its checks take much memory too
		return maxEmbeddedItems / 2
	}
	return maxEmbeddedItems
}

// batch is aggregates that share one SELECT.
type batch []wanted[metric.Aggregate]

// fuse packs aggregates into as few queries as the dialect allows. Those with a window are kept apart from
// the rest, so that their query can leave out the rows that none of them wants. One that must be evaluated
// locally gets a query of its own, which copies only what it needs.
func (t *Table) fuse(aggregates []wanted[metric.Aggregate]) []batch {
	var whole, windowed batch
	var alone []batch
	for _, aggregate := range aggregates {
		switch m := aggregate.metric; {
		case !t.Supports(m.Expr) || !t.Supports(m.Window):
			alone = append(alone, batch{aggregate})
		case m.Window != nil:
			windowed = append(windowed, aggregate)
		default:
			whole = append(whole, aggregate)
		}
	}
	exprOf := func(w wanted[metric.Aggregate]) sqlexpr.Expr { return w.metric.Expr }
	var batches []batch
	for _, all := range []batch{whole, windowed} {
		for _, part := range ByPatterns(t.Dialect, all, exprOf) {
			batches = append(batches, t.split(part)...)
		}
	}
	return append(batches, alone...)
}

func (t *Table) split(all batch) []batch {
	var batches []batch
	var current batch
	lookups, distinct := map[string]bool{}, 0
	for _, aggregate := range all {
		if len(current) == t.MaxItems() || len(lookups) >= maxLookups || distinct >= maxDistinct {
			batches, current, distinct = append(batches, current), nil, 0
			clear(lookups)
		}
		current = append(current, aggregate)
		if count, ok := aggregate.metric.Expr.(sqlexpr.Aggregate); ok && count.Distinct {
			distinct++
		}
		for _, lookup := range aggregate.metric.Lookups {
			lookups[lookup.Keys.Items[0].As] = true
		}
	}
	if len(current) > 0 {
		batches = append(batches, current)
	}
	return batches
}

// Grouped is one query that gives a key and then each aggregate, for each value of the key that a row has.
// The aggregates must be few enough to share a SELECT.
func Grouped(key sqlexpr.Expr, aggregates []metric.Aggregate) metric.Query {
	b := make(batch, len(aggregates))
	for i, aggregate := range aggregates {
		b[i].metric = aggregate
	}
	q := b.query()
	q.Base.Items, q.Base.GroupBy = slices.Insert(q.Base.Items, 0, sqlexpr.Item{Expr: key}), []sqlexpr.Expr{key}
	return q
}

func (b batch) query() metric.Query {
	var q metric.Query
	var windows []sqlexpr.Expr
	for _, aggregate := range b {
		window := aggregate.metric.Window
		isSame := func(w sqlexpr.Expr) bool { return sqlexpr.Equal(w, window) }
		if window != nil && !slices.ContainsFunc(windows, isSame) {
			windows = append(windows, window)
		}
		q.Lookups = append(q.Lookups, aggregate.metric.Lookups...)
	}
	q.Base.Where = sqlexpr.Or(windows...)
	for _, aggregate := range b {
		expr := aggregate.metric.Expr
		if len(windows) > 1 {
			expr = metric.Narrow(expr, aggregate.metric.Window)
		}
		q.Base.Items = append(q.Base.Items, sqlexpr.Item{Expr: expr})
	}
	return q
}
