package redshift

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// The SVV_ALL views also have external tables and late-binding views, which pg_attribute lacks.
const schemasQuery = `
SELECT schema_name,
  CASE WHEN schema_name ~ '^pg_' OR schema_name IN ('information_schema', 'catalog_history') THEN 0 ELSE 1 END,
  CASE WHEN schema_name = 'public' THEN 1 ELSE 0 END
FROM svv_all_schemas WHERE database_name = current_database() ORDER BY 1`

const tablesQuery = `
SELECT schema_name, table_name, table_type FROM svv_all_tables
WHERE database_name = current_database() AND schema_name IN %s`

const fieldsQuery = `
SELECT schema_name, table_name, column_name, data_type, numeric_precision, numeric_scale, is_nullable
FROM svv_all_columns WHERE database_name = current_database() AND schema_name IN %s ORDER BY ordinal_position`

const keysQuery = `
SELECT n.nspname, c.relname, k.conname, CASE k.contype WHEN 'p' THEN 'P' WHEN 'u' THEN 'U' ELSE 'F' END, a.attname,
  pn.nspname, p.relname, pa.attname
FROM pg_constraint k
CROSS JOIN generate_series(1, 32) AS place(i)
JOIN pg_class c ON c.oid = k.conrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.conkey[place.i]
LEFT JOIN pg_class p ON p.oid = k.confrelid
LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
LEFT JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = k.confkey[place.i]
WHERE k.contype IN ('p', 'u', 'f') AND n.nspname IN %s ORDER BY place.i`

// SVV_TABLE_INFO needs a grant and leaves out empty tables, so it gives no data signal.
const estimatesQuery = `SELECT "schema", "table", estimated_visible_rows FROM svv_table_info WHERE "schema" IN %s`

const bytesQuery = `SELECT CAST(size AS BIGINT) * 1048576 FROM svv_table_info WHERE "schema" = %s AND "table" = %s`

const viewsQuery = `SELECT schemaname, viewname, definition FROM pg_views WHERE schemaname IN %s`

// storagePrefix starts the name of the table that holds a materialized view's rows.
const storagePrefix = "mv_tbl__"

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.Redshift)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		if !strings.HasPrefix(row[1], storagePrefix) {
			listing.AddTable(sqlsource.NameOf(row), schema.Container{Kind: sqlsource.KindOf(row[2])})
		}
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, schemas), func(row []string) {
		native, required := row[3], slices.Contains([]string{"no", "false"}, strings.ToLower(row[6]))
		if (native == "numeric" || native == "decimal") && row[4] != "" {
			native = fmt.Sprintf("%s(%s,%d)", native, row[4], sqlsource.Int(row[5]))
		}
		if !isNested(native) {
			listing.AddField(sqlsource.NameOf(row), fieldOf(row[2], native, !required))
		}
	})
	if err != nil {
		return err
	}
	if err := sqlsource.Optional(q.Rows(ctx, fmt.Sprintf(keysQuery, schemas), listing.AddKeyRow)); err != nil {
		return err
	}
	err = listing.Annotate(ctx, q, fmt.Sprintf(estimatesQuery, schemas), func(c *schema.Container, rest []string) {
		c.EstimatedRows = sqlsource.Count(rest[0])
	})
	if err != nil {
		return err
	}
	return listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas))
}

func size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	if want.Bytes {
		query := fmt.Sprintf(bytesQuery, dialect.Redshift.Text(c.Path[0]), dialect.Redshift.Text(c.Path[1]))
		size.Bytes, err = sqlsource.ReadBytes(ctx, q, query)
	}
	return size, err
}
