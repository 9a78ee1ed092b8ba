package trino

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const formatQuery = `SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = current_catalog`

const schemasQuery = `
SELECT schema_name, IF(schema_name = 'information_schema', 0, 1), IF(schema_name = 'default', 1, 0)
FROM information_schema.schemata ORDER BY 1`

const tablesQuery = `
SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema IN %s`

const materializedQuery = `
SELECT schema_name, name FROM system.metadata.materialized_views
WHERE catalog_name = current_catalog AND schema_name IN %s`

const fieldsQuery = `
SELECT table_schema, table_name, column_name, data_type, is_nullable
FROM information_schema.columns WHERE table_schema IN %s ORDER BY ordinal_position`

const viewsQuery = `
SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE table_schema IN %[1]s
UNION ALL
SELECT schema_name, name, definition FROM system.metadata.materialized_views
WHERE catalog_name = current_catalog AND schema_name IN %[1]s`

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.Trino)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		listing.AddTable(sqlsource.NameOf(row), schema.Container{Kind: sqlsource.KindOf(row[2])})
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(materializedQuery, schemas), func(row []string) {
		listing.AddTable(sqlsource.NameOf(row), schema.Container{Kind: schema.MaterializedView})
	})
	if sqlsource.Optional(err) != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, schemas), func(row []string) {
		listing.AddField(sqlsource.NameOf(row), fieldOf(row[2], row[3], row[4] != "NO"))
	})
	if err != nil {
		return err
	}
	return listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas))
}

// signalOf reads the current version of a table in the given format, and is nil for one that has no versions.
func signalOf(format string) func(context.Context, sqlsource.Querier, schema.Container) (string, error) {
	versionOf := map[string]string{"iceberg": "max_by(snapshot_id, made_current_at)", "delta_lake": "max(version)"}
	version := versionOf[format]
	if version == "" {
		return nil
	}
	return func(ctx context.Context, q sqlsource.Querier, c schema.Container) (signal string, err error) {
		if c.Kind == schema.Table {
			history := dialect.Trino.Quote(c.Path[0], c.Path[1]+"$history")
			err = q.Rows(ctx, "SELECT "+version+" FROM "+history, func(row []string) { signal = row[0] })
		}
		return signal, err
	}
}

var partitioning = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s+(?:partitioned_by|partitioning) = ARRAY\['(.*)'\]`)
})

// size gives no bytes, because Trino has only estimates of them.
func size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	if !want.Partitions || c.Kind != schema.Table {
		return size, nil
	}
	var keys []string
	err = q.Rows(ctx, "SHOW CREATE TABLE "+dialect.Trino.Quote(c.Path...), func(row []string) {
		if match := partitioning().FindStringSubmatch(row[0]); match != nil {
			keys = strings.Split(strings.ReplaceAll(match[1], `"`, ""), "','")
		}
	})
	if err == nil {
		size.Partitions, err = sqlsource.CountPartitions(ctx, q, dialect.Trino, c, keys)
	}
	return size, err
}
