package databricks

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const tablesQuery = `
SELECT table_schema, table_name, table_type, unix_millis(last_altered) FROM information_schema.tables
WHERE table_schema IN %s AND table_type <> 'METRIC_VIEW' AND NOT startswith(table_name, '__materialization_')`

const fieldsQuery = `
SELECT table_schema, table_name, column_name, full_data_type, is_nullable
FROM information_schema.columns WHERE table_schema IN %s ORDER BY ordinal_position`

const viewsQuery = `
SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE table_schema IN %s`

// Databricks does not enforce these keys.
const keysQuery = `
SELECT k.table_schema, k.table_name, k.constraint_name, left(t.constraint_type, 1), k.column_name,
  p.table_schema, p.table_name, p.column_name
FROM information_schema.key_column_usage k
  JOIN information_schema.table_constraints t
    ON t.constraint_schema = k.constraint_schema AND t.constraint_name = k.constraint_name
  LEFT JOIN information_schema.referential_constraints r
    ON r.constraint_schema = k.constraint_schema AND r.constraint_name = k.constraint_name
  LEFT JOIN information_schema.key_column_usage p ON p.constraint_catalog = r.unique_constraint_catalog
    AND p.constraint_schema = r.unique_constraint_schema AND p.constraint_name = r.unique_constraint_name
    AND p.ordinal_position = k.position_in_unique_constraint
WHERE k.table_schema IN %s ORDER BY k.constraint_name, k.ordinal_position`

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.Databricks)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		listing.AddTable(sqlsource.NameOf(row), schema.Container{Kind: sqlsource.KindOf(row[2]), SchemaTime: row[3]})
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, schemas), func(row []string) {
		listing.AddField(sqlsource.NameOf(row), sparksql.Field(row[2], row[3], row[4] == "YES"))
	})
	if err != nil {
		return err
	}
	if err := listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas)); err != nil {
		return err
	}
	return sqlsource.Optional(q.Rows(ctx, fmt.Sprintf(keysQuery, schemas), listing.AddKeyRow))
}
