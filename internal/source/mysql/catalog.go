package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const schemasQuery = `
SELECT schema_name,
  COALESCE(CAST(schema_name AS BINARY) = CAST(DATABASE() AS BINARY),
    schema_name NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')),
  CAST(schema_name AS BINARY) = CAST(DATABASE() AS BINARY)
FROM information_schema.schemata ORDER BY 1`

// The update time is lost on a restart, which makes the signal unknown.
const tablesQuery = `
SELECT table_schema, table_name, table_type, CONCAT(create_time, '/', update_time), table_rows, table_comment, engine
FROM information_schema.tables WHERE table_schema IN %s AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')`

const fieldsQuery = `
SELECT table_schema, table_name, column_name, column_type, is_nullable, privileges
FROM information_schema.columns WHERE table_schema IN %s ORDER BY ordinal_position`

// The definition is empty for an account without SHOW VIEW.
const viewsQuery = `SELECT table_schema, table_name, view_definition FROM information_schema.views
  WHERE table_schema IN %s`

const functionsQuery = `SELECT routine_name FROM information_schema.routines
  WHERE routine_schema IN %s AND routine_type = 'FUNCTION'`

const uniqueKeysQuery = `
SELECT table_schema, table_name, index_name, IF(index_name = 'PRIMARY', 'P', 'U'), column_name, NULL, NULL, NULL
FROM information_schema.statistics WHERE table_schema IN %s AND non_unique = 0 ORDER BY index_name, seq_in_index`

const referencesQuery = `
SELECT table_schema, table_name, constraint_name, 'F', column_name,
  referenced_table_schema, referenced_table_name, referenced_column_name
FROM information_schema.key_column_usage WHERE table_schema IN %s AND referenced_table_name IS NOT NULL
ORDER BY constraint_name, ordinal_position`

const partitionsQuery = `
SELECT COALESCE(subpartition_name, partition_name), data_length FROM information_schema.partitions
WHERE table_schema = %s AND table_name = %s ORDER BY partition_ordinal_position, subpartition_ordinal_position`

type catalog struct {
	booleans bool // a TINYINT(1) is one
}

func (c catalog) read(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.MySQL)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		if slices.Contains(listing.Schemas, row[0]) { // the catalog may compare names without regard to case
			listing.AddTable(sqlsource.NameOf(row), containerOf(row))
		}
	})
	if err != nil {
		return err
	}
	if err := c.readFields(ctx, q, listing); err != nil {
		return err
	}
	if err := listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas)); err != nil {
		return err
	}
	if err := listing.ReadOverloads(ctx, q, fmt.Sprintf(functionsQuery, schemas)); err != nil {
		return err
	}
	if err := q.Rows(ctx, fmt.Sprintf(uniqueKeysQuery, schemas), listing.AddKeyRow); err != nil {
		return err
	}
	return q.Rows(ctx, fmt.Sprintf(referencesQuery, schemas), listing.AddKeyRow)
}

func containerOf(row []string) schema.Container {
	if !strings.HasSuffix(row[2], "VIEW") {
		return schema.Container{
			Kind: schema.Table, DataSignal: row[3],
			EstimatedRows: sqlsource.Count(row[4]), KeysEnforced: row[6] == "InnoDB",
		}
	}
	view := schema.Container{Kind: schema.View}
	if strings.Contains(row[5], "references invalid") {
		view.Unloadable = brokenView + "; " + brokenViewCure
	}
	return view
}

func (c catalog) readFields(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	return q.Rows(ctx, fmt.Sprintf(fieldsQuery, listing.In(dialect.MySQL)), func(row []string) {
		field := fieldOf(row[2], row[3], row[4] == "YES")
		if row[3] == "tinyint(1)" && !c.booleans {
			field.Type = schema.Integer
		}
		if strings.Contains(row[5], "select") {
			listing.AddField(sqlsource.NameOf(row), field)
		} else {
			listing.Withhold(sqlsource.NameOf(row), field)
		}
	})
}

func size(ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest) (source.Size, error) {
	var size source.Size
	total := int64(0)
	query := fmt.Sprintf(partitionsQuery, dialect.MySQL.Text(c.Path[0]), dialect.MySQL.Text(c.Path[1]))
	err := q.Rows(ctx, query, func(row []string) {
		if bytes := sqlsource.Count(row[1]); want.Bytes && bytes != nil {
			total += *bytes
			size.Bytes = &total
		}
		if want.Partitions && row[0] != "" {
			from := dialect.MySQL.Quote(c.Path...) + " PARTITION (" + dialect.MySQL.Quote(row[0]) + ")"
			partition := source.Partition{Name: row[0], From: sqlexpr.NativeFrom{SQL: from}}
			size.Partitions = append(size.Partitions, partition)
		}
	})
	return size, err
}
