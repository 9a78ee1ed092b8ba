package plan

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// streamLocally copies the least data that q needs into the embedded engine, and runs q there. Where q only
// counts, that is the distinct values with their counts.
func (t *Table) streamLocally(ctx context.Context, q metric.Query, each func(row []schema.Value) error) error {
	var pushed, kept []sqlexpr.Expr
	for _, condition := range conjuncts(q.Base.Where) {
		if t.Supports(condition) {
			pushed = append(pushed, condition)
		} else {
			kept = append(kept, condition)
		}
	}
	q.Base.Where = sqlexpr.And(kept...)
	h := newHoister(t.Supports)
	q.Base = h.query(q.Base)
	if len(h.items) == 0 {
		h.column(sqlexpr.Int(1))
	}

	from := metric.Joined(t.Relation.From, q.Lookups)
	copied := sqlexpr.Select{Items: h.items, From: from, Where: sqlexpr.And(pushed...)}
	q.Lookups = nil
	weight := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_weight"}
	if weighted, ok := weigh(q.Base, weight.Column()); ok && !slices.ContainsFunc(h.items, cannotGroup) {
		for _, item := range h.items {
			copied.GroupBy = append(copied.GroupBy, item.Expr)
		}
		copied.Items, q.Base = append(copied.Items, weight), weighted
	}

	conn, err := t.Local.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	table, err := conn.Load(ctx, Fields(copied.Items), func(add func([]schema.Value) error) error {
		return t.Session.Query(ctx, &copied, add)
	})
	if err != nil {
		return err
	}
	return conn.Query(ctx, q.Over(table), each)
}

func cannotGroup(item sqlexpr.Item) bool {
	return item.Expr.Type().IsOpaque() || !readsOneRow(item.Expr)
}

// Fields describes the rows that items give, for loading them into the embedded engine.
func Fields(items []sqlexpr.Item) []schema.Field {
	fields := make([]schema.Field, len(items))
	for i, item := range items {
		fields[i] = schema.Field{Name: item.As, Type: item.Expr.Type(), Nullable: true}
	}
	return fields
}

func conjuncts(condition sqlexpr.Expr) []sqlexpr.Expr {
	if call, ok := condition.(sqlexpr.Call); ok && call.Fn == sqlexpr.FnAnd {
		return call.Args
	}
	if condition == nil {
		return nil
	}
	return []sqlexpr.Expr{condition}
}

// weigh rewrites q to read distinct rows that each stand for weight rows. It fails where q needs every row.
func weigh(q sqlexpr.Select, weight sqlexpr.Expr) (sqlexpr.Select, bool) {
	folds, exact := len(q.GroupBy) > 0 || q.Distinct, true
	rewrite := func(e sqlexpr.Expr) sqlexpr.Expr {
		return sqlexpr.Rewrite(e, func(node sqlexpr.Expr) sqlexpr.Expr {
			switch node := node.(type) {
			case sqlexpr.Window:
				exact = false
			case sqlexpr.Aggregate:
				folds = true
				if node.Fn == sqlexpr.Count && !node.Distinct {
					return weightedCount(node, weight)
				}
				ignoresRepeats := node.Distinct ||
					node.Fn == sqlexpr.Min || node.Fn == sqlexpr.Max || node.Fn == sqlexpr.ApproxDistinct
				exact = exact && ignoresRepeats
			}
			return nil
		})
	}
	q.Items, q.OrderBy = slices.Clone(q.Items), slices.Clone(q.OrderBy)
	for i := range q.Items {
		q.Items[i].Expr = rewrite(q.Items[i].Expr)
	}
	for i := range q.OrderBy {
		q.OrderBy[i].Expr = rewrite(q.OrderBy[i].Expr)
	}
	q.Having = rewrite(q.Having)
	return q, folds && exact
}

func weightedCount(count sqlexpr.Aggregate, weight sqlexpr.Expr) sqlexpr.Expr {
	filter := count.Filter
	if count.Arg != nil {
		filter = sqlexpr.And(filter, sqlexpr.IsNotNull(count.Arg))
	}
	total := sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: weight, Filter: filter}
	return sqlexpr.Fn(sqlexpr.FnCoalesce, schema.Integer, total, sqlexpr.Int(0))
}
