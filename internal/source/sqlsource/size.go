package sqlsource

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// CountPartitions counts the partitions of a table that is partitioned by the values of some of its fields.
// It gives none for a table with no such keys.
func CountPartitions(
	ctx context.Context, q Querier, d *dialect.Dialect, c schema.Container, keys []string,
) ([]source.Partition, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	quoted := make([]string, len(keys))
	for i, key := range keys {
		if !slices.Contains(c.FieldNames(), key) {
			return nil, problem.New(problem.Rejected,
				"the partitions of %q cannot be counted: they are by %s, which is not a field", c.Name, key).
				WithCure("check the sizes with time_distribution_size, or on a view that groups the rows")
		}
		quoted[i] = d.Quote(key)
	}
	list := strings.Join(quoted, ", ")
	var partitions []source.Partition
	query := "SELECT count(*), " + list + " FROM " + d.Quote(c.Path...) + " GROUP BY " + list + " ORDER BY " + list
	err := q.Rows(ctx, query, func(row []string) {
		parts := make([]string, len(keys))
		for i, key := range keys {
			parts[i] = key + "=" + row[1+i]
		}
		partitions = append(partitions, source.Partition{Name: strings.Join(parts, "/"), Rows: Count(row[0])})
	})
	return partitions, err
}

// ReadBytes runs a query that gives a table's size. It gives nil when the account may not run it.
func ReadBytes(ctx context.Context, q Querier, query string) (bytes *int64, err error) {
	err = q.Rows(ctx, query, func(row []string) { bytes = Count(row[0]) })
	return bytes, Optional(err)
}

// Subset is the rows of a table for which a condition in the engine's own SQL holds, for counting.
func Subset(table schema.Container, condition string) sqlexpr.From {
	return sqlexpr.Derived{Query: &sqlexpr.Select{
		Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1), As: "one"}},
		From:  sqlexpr.Table{Path: table.Path},
		Where: sqlexpr.Native{SQL: condition, Of: schema.Boolean},
	}}
}
