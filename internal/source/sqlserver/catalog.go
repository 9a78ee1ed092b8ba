package sqlserver

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// The schemas from 16384 up belong to the fixed roles.
const schemasQuery = `
SELECT name,
  CASE WHEN name IN ('sys', 'INFORMATION_SCHEMA', 'sysdiag', 'queryinsights') OR schema_id >= 16384 THEN 0 ELSE 1 END,
  CASE WHEN name = COALESCE(SCHEMA_NAME(), 'dbo') THEN 1 ELSE 0 END
FROM sys.schemas ORDER BY name`

const objects = ` FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id `

const tablesQuery = `
SELECT s.name, o.name, RTRIM(o.type), CONVERT(varchar(33), o.modify_date, 126)` + objects + `
WHERE s.name IN %s AND o.type IN ('U', 'V', 'ET') AND o.is_ms_shipped = 0`

// fieldsQuery gives an alias type's base type. Its first argument gives a column's access.
const fieldsQuery = `
SELECT s.name, o.name, c.name,
  COALESCE(CASE WHEN t.is_user_defined = 0 OR t.is_assembly_type = 1 THEN t.name END, TYPE_NAME(c.system_type_id)),
  c.max_length, c.precision, c.scale, CAST(c.is_nullable AS int), %s` + objects + `
  JOIN sys.columns c ON c.object_id = o.object_id LEFT JOIN sys.types t ON t.user_type_id = c.user_type_id
WHERE s.name IN %s AND o.type IN ('U', 'V', 'ET') ORDER BY c.object_id, c.column_id`

// The definition is NULL for an account without VIEW DEFINITION.
const viewsQuery = `
SELECT s.name, o.name, m.definition` + objects + `JOIN sys.sql_modules m ON m.object_id = o.object_id
WHERE s.name IN %s AND o.type = 'V'`

// A column's access is 1 where it can be read, and else one of these.
const (
	denied    = "0"
	encrypted = "2"
	internal  = "3"
)

// columnAccess knows a graph table's internal columns, which no query may name, without graph_type, which 2016 lacks:
// the other hidden columns, of temporal and ledger tables, are generated.
func columnAccess() string {
	return fmt.Sprintf("CASE WHEN c.is_hidden = 1 AND c.generated_always_type = 0 THEN %s "+
		"WHEN c.encryption_type IS NOT NULL THEN %s ELSE %s END",
		internal, encrypted, maySelect())
}

// maySelect says whether the account sees a column's real values. Without UNMASK, whatever is computed from a
// masked column is masked too, so a count of its failing rows would read 0.
func maySelect() string {
	// Not every version takes a column's name in brackets.
	holds := func(right string) string {
		const onTable = "HAS_PERMS_BY_NAME(QUOTENAME(s.name) + '.' + QUOTENAME(o.name), 'OBJECT', "
		return fmt.Sprintf("1 IN (%[1]s'%[2]s', c.name, 'COLUMN'), %[1]s'%[2]s', QUOTENAME(c.name), 'COLUMN'))",
			onTable, right)
	}
	const unmasksAll = "HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 1"
	return fmt.Sprintf("CASE WHEN %s AND (c.is_masked = 0 OR %s OR %s) THEN 1 ELSE 0 END",
		holds("SELECT"), unmasksAll, holds("UNMASK"))
}

const uniqueKeysQuery = `
SELECT s.name, o.name, i.name, CASE WHEN i.is_primary_key = 1 THEN 'P' ELSE 'U' END, c.name,
  NULL, NULL, NULL` + objects + `
  JOIN sys.indexes i ON i.object_id = o.object_id
  JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
  JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE s.name IN %s AND i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0 AND i.is_hypothetical = 0
  AND k.key_ordinal > 0
ORDER BY i.object_id, i.index_id, k.key_ordinal`

const referencesQuery = `
SELECT s.name, o.name, k.constraint_object_id, 'F', c.name, ps.name, p.name, pc.name` + objects + `
  JOIN sys.foreign_key_columns k ON k.parent_object_id = o.object_id
  JOIN sys.columns c ON c.object_id = o.object_id AND c.column_id = k.parent_column_id
  JOIN sys.objects p ON p.object_id = k.referenced_object_id JOIN sys.schemas ps ON ps.schema_id = p.schema_id
  JOIN sys.columns pc ON pc.object_id = p.object_id AND pc.column_id = k.referenced_column_id
WHERE s.name IN %s ORDER BY k.constraint_object_id, k.constraint_column_id`

const estimatesQuery = `
SELECT s.name, o.name, SUM(p.rows)` + objects + `JOIN sys.partitions p ON p.object_id = o.object_id
  AND p.index_id IN (0, 1)
WHERE s.name IN %s AND o.type = 'U' GROUP BY s.name, o.name`

// On a replica the times stand still.
const updatesQuery = `
SELECT s.name, o.name, CONVERT(varchar(33), MAX(u.last_user_update), 126)` + objects + `
  JOIN sys.dm_db_index_usage_stats u ON u.object_id = o.object_id AND u.database_id = DB_ID()
WHERE s.name IN %s AND o.type = 'U' AND DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_WRITE'
GROUP BY s.name, o.name`

const nodeTables = objects + `
  JOIN sys.pdw_table_mappings m ON m.object_id = o.object_id JOIN sys.pdw_nodes_tables n ON n.name = m.physical_name`

// A replicated table is counted once for each copy, so it gets no estimate.
const poolEstimatesQuery = `
SELECT s.name, o.name, SUM(p.row_count)` + nodeTables + `
  JOIN sys.dm_pdw_nodes_db_partition_stats p
    ON p.object_id = n.object_id AND p.pdw_node_id = n.pdw_node_id AND p.distribution_id = n.distribution_id
    AND p.index_id < 2
  JOIN sys.pdw_table_distribution_properties d ON d.object_id = o.object_id
    AND d.distribution_policy_desc <> 'REPLICATE'
WHERE s.name IN %s GROUP BY s.name, o.name`

const poolUpdatesQuery = `
SELECT s.name, o.name, CONVERT(varchar(33), MAX(u.last_user_update), 126)` + nodeTables + `
  JOIN sys.dm_pdw_nodes_db_index_usage_stats u ON u.object_id = n.object_id AND u.pdw_node_id = n.pdw_node_id
WHERE s.name IN %s GROUP BY s.name, o.name`

const bytesQuery = `
SELECT SUM(a.used_pages) * 8192 FROM sys.partitions p JOIN sys.allocation_units a ON a.container_id = p.partition_id
WHERE p.object_id = OBJECT_ID(%s) AND p.index_id IN (0, 1)`

const partitionsQuery = `
SELECT p.partition_number, f.name, c.name
FROM sys.indexes i JOIN sys.partition_schemes ps ON ps.data_space_id = i.data_space_id
  JOIN sys.partition_functions f ON f.function_id = ps.function_id
  JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.partition_ordinal = 1
  JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
  JOIN sys.partitions p ON p.object_id = i.object_id AND p.index_id = i.index_id
WHERE i.object_id = OBJECT_ID(%s) AND i.index_id IN (0, 1) ORDER BY p.partition_number`

// catalog holds the queries that an edition has. A serverless pool has none of them.
type catalog struct {
	access, estimates, updates, bytes, partitions string
	keys                                          []string
	enforcesKeys                                  bool
}

func server() catalog {
	return catalog{
		access: columnAccess(), estimates: estimatesQuery, updates: updatesQuery,
		bytes: bytesQuery, partitions: partitionsQuery,
		keys: []string{uniqueKeysQuery, referencesQuery}, enforcesKeys: true,
	}
}

func dedicated() catalog {
	return catalog{
		estimates: poolEstimatesQuery, updates: poolUpdatesQuery, partitions: partitionsQuery,
		keys: []string{uniqueKeysQuery},
	}
}

func (c catalog) read(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.SQLServer)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		container := schema.Container{Kind: schema.Table, SchemaTime: row[3], KeysEnforced: c.enforcesKeys}
		if row[2] == "V" {
			container.Kind = schema.View
		}
		listing.AddTable(sqlsource.NameOf(row), container)
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, cmp.Or(c.access, "1"), schemas), func(row []string) {
		native := nativeOf(row[3], sqlsource.Int(row[4]), sqlsource.Int(row[5]), sqlsource.Int(row[6]))
		field := fieldOf(row[2], native, row[7] == "1")
		switch row[8] {
		case internal:
		case denied:
			listing.Withhold(sqlsource.NameOf(row), field)
		case encrypted:
			listing.WithholdBecause(sqlsource.NameOf(row), field,
				"it is under Always Encrypted, so the server cannot compute with its values")
		default:
			listing.AddField(sqlsource.NameOf(row), field)
		}
	})
	if err == nil {
		err = listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas))
	}
	for _, query := range c.keys {
		if err == nil {
			err = sqlsource.Optional(q.Rows(ctx, fmt.Sprintf(query, schemas), listing.AddKeyRow))
		}
	}
	if err != nil || c.estimates == "" {
		return err
	}
	return c.readActivity(ctx, q, listing, schemas)
}

// readActivity joins the row count to the time of the last update, which misses a TRUNCATE.
func (c catalog) readActivity(
	ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing, schemas string,
) error {
	counts := map[*schema.Container]string{}
	err := listing.Annotate(ctx, q, fmt.Sprintf(c.estimates, schemas), func(table *schema.Container, rest []string) {
		table.EstimatedRows, counts[table] = sqlsource.Count(rest[0]), rest[0]
	})
	if err != nil {
		return err
	}
	return listing.Annotate(ctx, q, fmt.Sprintf(c.updates, schemas), func(table *schema.Container, rest []string) {
		if rest[0] != "" {
			table.DataSignal = rest[0] + "/" + counts[table]
		}
	})
}

func (c catalog) size(
	ctx context.Context, q sqlsource.Querier, table schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	d := dialect.SQLServer
	name := d.Text(d.Quote(table.Path...))
	if want.Bytes && c.bytes != "" {
		size.Bytes, err = sqlsource.ReadBytes(ctx, q, fmt.Sprintf(c.bytes, name))
	}
	if err == nil && want.Partitions && c.partitions != "" {
		err = q.Rows(ctx, fmt.Sprintf(c.partitions, name), func(row []string) {
			within := fmt.Sprintf("$PARTITION.%s(%s) = %d", d.Quote(row[1]), d.Quote(row[2]), sqlsource.Int(row[0]))
			partition := source.Partition{Name: row[0], From: sqlsource.Subset(table, within)}
			size.Partitions = append(size.Partitions, partition)
		})
	}
	return size, err
}
