package duckdb

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const schemasQuery = `
SELECT schema_name, 1, CAST(schema_name = 'main' AS INTEGER) FROM duckdb_schemas()
WHERE database_name = current_database() ORDER BY 1`

const inScope = `database_name = current_database() AND schema_name IN %[1]s`

const tablesQuery = `
SELECT schema_name, table_name, 'TABLE', estimated_size FROM duckdb_tables() WHERE ` + inScope + `
UNION ALL
SELECT schema_name, view_name, 'VIEW', NULL FROM duckdb_views() WHERE NOT internal AND ` + inScope

const requiredQuery = `
SELECT schema_name, table_name, constraint_column_names[1] FROM duckdb_constraints()
WHERE constraint_type = 'NOT NULL' AND ` + inScope

// A foreign key cannot leave its schema.
const keysQuery = `
SELECT schema_name, table_name, constraint_index, left(constraint_type, 1), unnest(constraint_column_names),
  schema_name, referenced_table, unnest(referenced_column_names)
FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') AND ` + inScope

const viewsQuery = `SELECT schema_name, view_name, sql FROM duckdb_views() WHERE NOT internal AND ` + inScope

func (t *transport) readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas, signal := listing.In(dialect.DuckDB), t.signal()
	var names []sqlsource.Name
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		c := schema.Container{
			Kind: sqlsource.KindOf(row[2]), EstimatedRows: sqlsource.Count(row[3]),
			DataSignal: signal, SharedSignal: true,
		}
		listing.AddTable(sqlsource.NameOf(row), c)
		names = append(names, sqlsource.NameOf(row))
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := t.describe(ctx, q.(sqlsource.Describer), listing.Table(name)); err != nil {
			return err
		}
	}
	err = listing.Annotate(ctx, q, fmt.Sprintf(requiredQuery, schemas), func(c *schema.Container, rest []string) {
		if i := slices.Index(c.FieldNames(), rest[0]); i >= 0 {
			c.Fields[i].Nullable = false
		}
	})
	if err != nil {
		return err
	}
	if err := q.Rows(ctx, fmt.Sprintf(keysQuery, schemas), listing.AddKeyRow); err != nil {
		return err
	}
	return listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas))
}

// describe binds a query on the container, since the catalog keeps a view's fields as they were when it was made.
func (t *transport) describe(ctx context.Context, q sqlsource.Describer, c *schema.Container) (err error) {
	c.Fields, err = q.Fields(ctx, "FROM "+dialect.DuckDB.Quote(t.catalog, c.Path[0], c.Path[1]))
	if problem.Is(err, problem.Rejected) {
		c.Unloadable = fmt.Sprintf(
			"%v; mend the view, or make it a table if it reads other files or needs an extension", err)
		return nil
	}
	return err
}
