package querycache

import (
	"slices"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// This file tells what a query reads and what kind of query it is. Each test lists what it accepts, so that a new
// kind of node or relation is never cached by accident.

func tableName(from sqlexpr.From) (string, bool) {
	if table, ok := from.(sqlexpr.Table); ok && len(table.Path) == 1 {
		return table.Path[0], true
	}
	return "", false
}

// viewOf gives the view that a FROM item names, or nil.
func (c *Cache) viewOf(from sqlexpr.From) *view {
	if name, ok := tableName(from); ok {
		return c.views[name]
	}
	return nil
}

// viewsOf lists the views that a query reads, leftmost first, and reports whether its answer depends on nothing else.
func (c *Cache) viewsOf(q *sqlexpr.Select) (views []*view, repeatable bool) {
	repeatable = true
	visitFrom := func(from sqlexpr.From) {
		switch from.(type) {
		case sqlexpr.Derived, sqlexpr.Join, sqlexpr.Union, sqlexpr.Values:
		default:
			if v := c.viewOf(from); v != nil {
				views = append(views, v)
			} else {
				repeatable = false
			}
		}
	}
	visit := func(node sqlexpr.Expr) {
		switch node := node.(type) {
		case sqlexpr.Column, sqlexpr.Literal, sqlexpr.Null, sqlexpr.Interval, sqlexpr.Call, sqlexpr.In, sqlexpr.Case,
			sqlexpr.Cast, sqlexpr.Aggregate, sqlexpr.Window:
		case sqlexpr.Native: // a person's may read anything
			repeatable = repeatable && slices.ContainsFunc(views, func(v *view) bool { return v.spells(node) })
		default:
			repeatable = false
		}
	}
	sqlexpr.WalkQuery(q, visitFrom, visit)
	return views, repeatable
}

// lookupsOn splits a FROM item into one view and the lookups that are joined to it. The view is nil for any other item.
func (c *Cache) lookupsOn(from sqlexpr.From) (v *view, lookups []sqlexpr.Join) {
	join, isJoin := from.(sqlexpr.Join)
	if !isJoin {
		return c.viewOf(from), nil
	}
	if !isLookup(join) {
		return nil, nil
	}
	v, lookups = c.lookupsOn(join.Left)
	join.Left = nil
	return v, append(lookups, join)
}

// isLookup reports whether a join keeps each row exactly once: it matches all the keys by which its
// right side is distinct.
func isLookup(join sqlexpr.Join) bool {
	right, isDerived := join.Right.(sqlexpr.Derived)
	if !isDerived || join.Kind != sqlexpr.LeftJoin {
		return false
	}
	q, matches := right.Query, operandsOf(sqlexpr.FnAnd, join.On)
	isDistinct := q.Distinct && len(q.Items) == len(matches)
	if len(matches) == 0 || len(q.Items) < len(matches) || !isDistinct && len(q.GroupBy) != len(matches) {
		return false
	}
	for i, match := range matches {
		test, _ := match.(sqlexpr.Call)
		if test.Fn != sqlexpr.FnEq || !sqlexpr.Equal(test.Args[1], q.Items[i].Column()) {
			return false
		}
		if !isDistinct && !sqlexpr.Equal(q.GroupBy[i], q.Items[i].Expr) {
			return false
		}
	}
	return true
}

func joined(rows sqlexpr.From, lookups []sqlexpr.Join) sqlexpr.From {
	for _, join := range lookups {
		join.Left = rows
		rows = join
	}
	return rows
}

// operandsOf lists the conditions that AND or OR joins, or else the condition itself.
func operandsOf(junction sqlexpr.Func, condition sqlexpr.Expr) []sqlexpr.Expr {
	if call, ok := condition.(sqlexpr.Call); ok && call.Fn == junction {
		return call.Args
	}
	if condition == nil {
		return nil
	}
	return []sqlexpr.Expr{condition}
}

// isTotals reports whether a query gives one row of aggregates.
func isTotals(q *sqlexpr.Select) bool {
	if q.Distinct || len(q.GroupBy) > 0 || q.Having != nil || len(q.OrderBy) > 0 || q.Limit > 0 {
		return false
	}
	return slices.ContainsFunc(q.Items, func(item sqlexpr.Item) bool {
		return sqlexpr.Contains(item.Expr, sqlexpr.Is[sqlexpr.Aggregate])
	})
}

// isHistogram reports whether a query counts rows by a number or a time. Counts by text could be a copy of a field.
func isHistogram(q *sqlexpr.Select) bool {
	if len(q.GroupBy) != 1 || len(q.Items) != 2 {
		return false
	}
	key := q.GroupBy[0].Type()
	return (key.IsNumeric() || key.IsTemporal()) && sqlexpr.Equal(q.Items[1].Expr, sqlexpr.CountWhere(nil))
}

// isProbe reports whether a query only asks whether there are some rows.
func isProbe(q *sqlexpr.Select) bool {
	return q.Limit > 0 && len(q.Items) == 1 && sqlexpr.Is[sqlexpr.Literal](q.Items[0].Expr)
}

// innermost is the query that reads the container, below any that work on its rows.
func innermost(q *sqlexpr.Select) *sqlexpr.Select {
	if derived, ok := q.From.(sqlexpr.Derived); ok {
		return innermost(derived.Query)
	}
	return q
}

// withInnermost is q with another query in place of its innermost.
func withInnermost(q, inner *sqlexpr.Select) *sqlexpr.Select {
	derived, ok := q.From.(sqlexpr.Derived)
	if !ok {
		return inner
	}
	outer := *q
	outer.From = sqlexpr.Derived{Query: withInnermost(derived.Query, inner)}
	return &outer
}
