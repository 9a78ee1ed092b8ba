package plan

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A row store reads whole rows, so a grouping by one column costs it as much reading as all the aggregates do. Where
// the groups are few, the aggregates are computed for each group in that same read, and added up. That also tells which
// groups hold the failing rows, so the search for examples can skip the others.

const (
	// maxSharedRows keeps the partial aggregates of all groups within a server's working memory.
	maxSharedRows = 10_000_000
	// Up to maxUnprobedRows the groups fit however many they are.
	// Beyond it, the first probeRows tell how large they are.
	maxUnprobedRows = 20_000
	probeRows       = 1000
	minGroupRows    = 16
)

// shareRead measures one batch and one grouping in a single read, where it can. It returns what is left to measure.
func (t *Table) shareRead(
	ctx context.Context, batches []batch, queries []wanted[metric.Query],
) ([]batch, []wanted[metric.Query], error) {
	b := slices.IndexFunc(batches, t.addsUp)
	q := slices.IndexFunc(queries, func(query wanted[metric.Query]) bool { return query.metric.Shares != nil })
	if !t.Dialect.RowStore || b < 0 || q < 0 {
		return batches, queries, nil
	}
	read := sharedRead{grouping: queries[q], batch: batches[b]}
	few, err := t.hasFewGroups(ctx, read.grouping.metric)
	if few {
		err = t.measureShared(ctx, read)
	}
	switch {
	case err != nil && !IsOwnFault(err):
		return nil, nil, err
	case !few, err != nil: // a rejected read goes the usual way, so that the bad metric errors alone
		return batches, queries, nil
	}
	return slices.Delete(batches, b, b+1), slices.Delete(queries, q, q+1), nil
}

// addsUp reports whether every aggregate of a batch follows exactly from its values for the groups.
func (t *Table) addsUp(b batch) bool {
	const groupingItems = 16
	return len(b)+groupingItems < t.MaxItems()/2 && !slices.ContainsFunc(b, func(w wanted[metric.Aggregate]) bool {
		return w.metric.Window != nil || merger(w.metric.Expr) == "" || !t.Supports(w.metric.Expr)
	})
}

// merger is the aggregator that combines an aggregate's partial values, or "" where none does so exactly.
func merger(e sqlexpr.Expr) sqlexpr.Aggregator {
	aggregate, ok := e.(sqlexpr.Aggregate)
	if !ok || aggregate.Distinct {
		return ""
	}
	switch aggregate.Fn {
	case sqlexpr.Count:
		return sqlexpr.Sum
	case sqlexpr.Sum:
		if of := aggregate.Arg.Type(); of == schema.Integer || of == schema.Decimal {
			return sqlexpr.Sum
		}
	case sqlexpr.Min, sqlexpr.Max:
		if of := aggregate.Arg.Type(); of.IsNumeric() || of.IsTemporal() {
			return aggregate.Fn
		}
	}
	return ""
}

func (t *Table) hasFewGroups(ctx context.Context, grouping metric.Query) (bool, error) {
	estimate := grouping.Shares.EstimatedRows
	if estimate != nil && (*estimate <= maxUnprobedRows || *estimate > maxSharedRows) {
		return *estimate <= maxUnprobedRows, nil
	}
	key := sqlexpr.Item{Expr: grouping.Base.GroupBy[0], As: "assay_group"}
	distinctKeys := sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: key.Column(), Distinct: true}
	sample := &sqlexpr.Select{Items: []sqlexpr.Item{key}, From: t.Relation.From, Limit: probeRows}
	probe := &sqlexpr.Select{
		Items: []sqlexpr.Item{{Expr: sqlexpr.CountWhere(nil)}, {Expr: distinctKeys}},
		From:  sqlexpr.Derived{Query: sample},
	}
	var few bool
	err := t.Session.Query(ctx, probe, func(row []schema.Value) error {
		rows, _ := row[0].Int()
		groups, _ := row[1].Int()
		few = rows < probeRows || estimate != nil && groups*minGroupRows <= rows
		return nil
	})
	return few && err == nil, err
}

// sharedRead is a grouping and the aggregates that go with it.
type sharedRead struct {
	grouping wanted[metric.Query]
	batch    batch
}

// A row of a shared read has the group's key, its two marks, the grouping's items, and the aggregates' totals.
const (
	keyColumn = iota
	wantedColumn
	failingColumn
	firstItemColumn
)

func (t *Table) measureShared(ctx context.Context, read sharedRead) error {
	rows, err := t.collect(ctx, read.query())
	if err != nil {
		return err
	}
	grouping := read.grouping.metric.Base
	totals := firstItemColumn + len(grouping.Items)
	var groups, failing [][]schema.Value
	for _, row := range rows {
		if row[wantedColumn].Bool() && len(groups) < grouping.Limit {
			groups = append(groups, row[firstItemColumn:totals])
		}
		if row[failingColumn].Bool() {
			failing = append(failing, row[keyColumn:keyColumn+1])
		}
	}
	t.known[read.grouping.id] = metric.Result{Rows: groups}
	for i, aggregate := range read.batch {
		total := ofNoRows(aggregate.metric)
		if len(rows) > 0 {
			total = rows[0][totals+i]
		}
		result := metric.Result{Rows: [][]schema.Value{{total}}}
		if aggregate.metric.Failing && len(rows) <= grouping.Limit {
			result.Within = metric.AmongTuples(grouping.GroupBy, failing)
		}
		t.known[aggregate.id] = result
	}
	return nil
}

// ofNoRows is the total of an empty table, which has no group to carry it.
func ofNoRows(m metric.Aggregate) schema.Value {
	if aggregate, _ := m.Expr.(sqlexpr.Aggregate); aggregate.Fn == sqlexpr.Count {
		return schema.IntValue(0)
	}
	return schema.Value{}
}

// query lists the groups that the grouping wants, and then those with failing rows.
// All others become one group with no key.
func (s sharedRead) query() metric.Query {
	grouping, whole := s.grouping.metric.Base, s.batch.query()
	key := sqlexpr.Item{Expr: grouping.GroupBy[0], As: "assay_group"}
	isWanted := sqlexpr.Item{Expr: mark(sqlexpr.And(sqlexpr.IsNotNull(key.Expr), grouping.Having)), As: "assay_wanted"}
	exprOf := func(item sqlexpr.Item) sqlexpr.Expr { return item.Expr }
	items := metric.Items("assay_item", lists.Map(grouping.Items, exprOf))
	partials := metric.Items("assay_partial", lists.Map(whole.Base.Items, exprOf))
	whole.Base.Items = slices.Concat([]sqlexpr.Item{key, isWanted}, items, partials)
	whole.Base.GroupBy = grouping.GroupBy

	fails := sqlexpr.Bool(false)
	for i, partial := range partials {
		if s.batch[i].metric.Failing {
			fails = sqlexpr.Or(fails, isPositive(partial))
		}
	}
	listedKey := sqlexpr.If(sqlexpr.Or(isPositive(isWanted), fails), key.Column(), nil)
	listed := []sqlexpr.Item{
		{Expr: listedKey, As: key.As},
		greatest(isWanted),
		{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: mark(fails)}, As: "assay_failing"},
	}
	listed = append(listed, lists.Map(items, greatest)...)
	final := metric.Passed(listed...)
	for _, partial := range partials {
		merged := sqlexpr.Aggregate{Fn: merger(partial.Expr), Arg: partial.Column()}
		listed = append(listed, sqlexpr.Item{Expr: merged, As: partial.As})
		final = append(final, sqlexpr.Item{Expr: sqlexpr.Window{Of: &merged}})
	}
	whole.Then = func(base sqlexpr.From) *sqlexpr.Select {
		totals := &sqlexpr.Select{Items: listed, From: base, GroupBy: []sqlexpr.Expr{listedKey}}
		return &sqlexpr.Select{
			Items:   final,
			From:    sqlexpr.Derived{Query: totals},
			OrderBy: []sqlexpr.Order{{Expr: isWanted.Column(), Desc: true}, {Expr: key.Column()}},
			Limit:   grouping.Limit + 1,
		}
	}
	whole.HideStatistics = s.grouping.metric.HideStatistics
	return whole
}

func mark(condition sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.If(condition, sqlexpr.Int(1), sqlexpr.Int(0))
}

func isPositive(item sqlexpr.Item) sqlexpr.Expr {
	return sqlexpr.Test(sqlexpr.FnGt, item.Column(), sqlexpr.Int(0))
}

// greatest passes on an item of a group that is listed by itself.
func greatest(item sqlexpr.Item) sqlexpr.Item {
	return sqlexpr.Item{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: item.Column()}, As: item.As}
}
