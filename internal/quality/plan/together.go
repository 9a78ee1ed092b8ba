package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Together is several queries that share one read of a table. The source sets the columns that they name aside,
// for the rows that Where picks, and each query reads those in place of the table.
type Together struct {
	Where sqlexpr.Expr
	// Limit bounds the rows that are set aside.
	Limit int
	// Queries have no lookups.
	Queries []metric.Query
}

// StreamTogether gives the rows of all the queries, in no order, each with the index of its query. The error is
// dialect.ErrUnsupported where they cannot share a statement.
func (t *Table) StreamTogether(
	ctx context.Context, all Together, each func(query int, row []schema.Value) error,
) error {
	shared := sqlexpr.Derived{Query: &sqlexpr.Select{
		Items: columnsOf(all.Queries), From: t.Relation.From, Where: all.Where, Limit: all.Limit,
		SharedAs: "assay_shared",
	}}
	// The statement's first column numbers the query. Each query then has columns of its own, which the others pad.
	padding, starts := []sqlexpr.Expr{nil}, []int{1}
	parts := make([]*sqlexpr.Select, len(all.Queries))
	for i, query := range all.Queries {
		parts[i] = query.Over(shared)
		parts[i].Items = slices.Clone(parts[i].Items)
		for j, item := range parts[i].Items {
			parts[i].Items[j].As = metric.Numbered("assay_result", j)
			padding = append(padding, t.Dialect.Padding(item.Expr.Type()))
		}
		starts = append(starts, len(padding))
	}
	if !t.Dialect.SharesRows() || len(padding) > t.MaxItems() {
		return fmt.Errorf("share one read among %d queries: %w", len(parts), dialect.ErrUnsupported)
	}
	var union sqlexpr.Union
	var columns []sqlexpr.Expr
	for i, part := range parts {
		exprs := slices.Clone(padding)
		exprs[0] = sqlexpr.Int(int64(i))
		copy(exprs[starts[i]:], metric.Columns(part.Items))
		padded := &sqlexpr.Select{Items: metric.Items("assay_column", exprs), From: sqlexpr.Derived{Query: part}}
		union.Queries = append(union.Queries, padded)
		columns = append(columns, exprs[len(columns):starts[i+1]]...)
	}
	statement := &sqlexpr.Select{Items: metric.Passed(metric.Items("assay_column", columns)...), From: union}
	t.reads++
	return t.Session.Query(ctx, statement, func(row []schema.Value) error {
		query, _ := row[0].Int()
		return each(int(query), row[starts[query]:starts[query+1]])
	})
}

// columnsOf lists the table's columns that some queries read.
func columnsOf(queries []metric.Query) []sqlexpr.Item {
	var exprs []sqlexpr.Expr
	for _, query := range queries {
		exprs = append(exprs, query.RowExprs()...)
	}
	return metric.Selected(sqlexpr.ColumnsIn(exprs...))
}
