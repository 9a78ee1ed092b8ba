package plan

import (
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// hoister splits expressions in two: the largest parts that a first query can compute for each row, and the
// rest, which then reads those parts as columns.
type hoister struct {
	computes func(sqlexpr.Expr) bool
	items    []sqlexpr.Item
	byID     map[string]sqlexpr.Expr
}

func newHoister(computes func(sqlexpr.Expr) bool) *hoister {
	return &hoister{computes: computes, byID: map[string]sqlexpr.Expr{}}
}

// query rewrites every clause of q but its From.
func (h *hoister) query(q sqlexpr.Select) sqlexpr.Select {
	items := make([]sqlexpr.Item, len(q.Items))
	for i, item := range q.Items {
		items[i] = sqlexpr.Item{Expr: h.expr(item.Expr), As: item.As}
	}
	var groupBy []sqlexpr.Expr
	for _, key := range q.GroupBy {
		groupBy = append(groupBy, h.expr(key))
	}
	var orderBy []sqlexpr.Order
	for _, order := range q.OrderBy {
		orderBy = append(orderBy, sqlexpr.Order{Expr: h.expr(order.Expr), Desc: order.Desc})
	}
	q.Items, q.GroupBy, q.OrderBy, q.Where, q.Having = items, groupBy, orderBy, h.expr(q.Where), h.expr(q.Having)
	return q
}

func (h *hoister) expr(e sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Rewrite(e, func(node sqlexpr.Expr) sqlexpr.Expr {
		if readsOneRow(node) && h.computes(node) {
			return h.column(node)
		}
		if _, ok := node.(sqlexpr.Case); ok {
			// A branch may rely on an earlier one to keep it from failing, so only plain reads leave it.
			return sqlexpr.Rewrite(node, h.plainRead)
		}
		return nil
	})
}

func (h *hoister) plainRead(node sqlexpr.Expr) sqlexpr.Expr {
	read := node
	if cast, ok := node.(sqlexpr.Cast); ok && cast.To == schema.Text {
		read = cast.Value
	}
	switch read.(type) {
	case sqlexpr.Column, sqlexpr.Native:
		if h.computes(node) {
			return h.column(node)
		}
	}
	return nil
}

func (h *hoister) column(e sqlexpr.Expr) sqlexpr.Expr {
	id := metric.ExprIdentity(e)
	if column, ok := h.byID[id]; ok {
		return column
	}
	item := sqlexpr.Item{Expr: e, As: metric.Numbered("assay_part", len(h.items))}
	h.items = append(h.items, item)
	h.byID[id] = item.Column()
	return item.Column()
}

// readsOneRow reports whether e depends on a row's columns, and on no other row.
func readsOneRow(e sqlexpr.Expr) bool {
	reads := func(node sqlexpr.Expr) bool {
		return sqlexpr.Is[sqlexpr.Column](node) || sqlexpr.Is[sqlexpr.Native](node)
	}
	return sqlexpr.Contains(e, reads) && !sqlexpr.Summarises(e)
}

// Parts lists the largest parts of e that the source can compute. Rows that agree in them agree in e.
func (t *Table) Parts(e sqlexpr.Expr) []sqlexpr.Expr {
	h := newHoister(t.Supports)
	h.expr(e)
	parts := make([]sqlexpr.Expr, len(h.items))
	for i, item := range h.items {
		parts[i] = item.Expr
	}
	return parts
}
