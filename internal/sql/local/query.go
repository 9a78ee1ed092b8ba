package local

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Query streams the rows of q, each value with the type of its item. The slice is reused between calls, and
// each must not use the connection.
func (c *Conn) Query(ctx context.Context, q *sqlexpr.Select, each func(row []schema.Value) error) error {
	sql, err := dialect.Embedded.Render(q)
	if err != nil {
		return err
	}
	types := make([]schema.Type, len(q.Items))
	for i, item := range q.Items {
		types[i] = item.Expr.Type()
	}
	return c.Rows(ctx, sql, func(row []schema.Value) error {
		for i, want := range types {
			row[i] = Retype(row[i], want)
		}
		return each(row)
	})
}
