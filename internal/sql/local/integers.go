package local

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// QueryIntegers streams the rows of q in batches, column by column, without making text of them. Every item must be
// a 64-bit integer and never NULL. The slices are the engine's memory, and last only until each returns.
func (c *Conn) QueryIntegers(ctx context.Context, q *sqlexpr.Select, each func(columns [][]int64)) (err error) {
	sql, err := dialect.Embedded.Render(q)
	if err != nil {
		return err
	}
	items := make([]string, len(q.Items))
	for i := range items {
		items[i] = fmt.Sprintf("CAST(#%d AS BIGINT) AS item%[1]d", i+1)
	}
	// A table is filled on all threads, and spills. A long stream would keep this thread spinning while it waits.
	const table = "temp.assay_integers"
	create := "CREATE TEMP TABLE " + table + " AS SELECT " + strings.Join(items, ", ") + " FROM (" + sql + "\n)"
	if err := c.Exec(ctx, create); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.Exec(context.WithoutCancel(ctx), "DROP TABLE "+table)) }()
	columns := make([][]int64, len(items))
	return c.result(ctx, "FROM "+table, func(result *duckdb.Result) error {
		return eachChunk(ctx, result, func(chunk duckdb.DataChunk) error {
			for i := range columns {
				data := duckdb.VectorGetData(duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i)))
				columns[i] = unsafe.Slice((*int64)(data), duckdb.DataChunkGetSize(chunk))
			}
			each(columns)
			return nil
		})
	})
}
