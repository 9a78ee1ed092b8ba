package oracle

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const schemasQuery = `
SELECT u.username, CASE WHEN u.oracle_maintained = 'N' THEN 1 ELSE 0 END,
  CASE WHEN u.username = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 1 ELSE 0 END
FROM all_users u WHERE u.username IN (SELECT owner FROM all_objects WHERE object_type IN ('TABLE', 'VIEW')) ORDER BY 1`

// tablesQuery leaves out the recycle bin and the tables that only serve another object. A materialized view is
// listed by the table that holds it.
const tablesQuery = `
SELECT o.owner, o.object_name, CASE WHEN m.mview_name IS NULL THEN o.object_type ELSE 'MATERIALIZED VIEW' END,
  TO_CHAR(o.last_ddl_time, 'YYYY-MM-DD HH24:MI:SS'), t.num_rows
FROM all_objects o
  LEFT JOIN all_tables t ON t.owner = o.owner AND t.table_name = o.object_name
  LEFT JOIN all_mviews m ON m.owner = o.owner AND m.mview_name = o.object_name
WHERE o.owner IN %s AND o.secondary = 'N' AND (o.object_type = 'VIEW' OR o.object_type = 'TABLE'
  AND t.dropped = 'NO' AND t.nested = 'NO' AND t.temporary = 'N' AND t.iot_name IS NULL
  AND t.table_name NOT LIKE 'MLOG$%%')`

const fieldsQuery = `
SELECT owner, table_name, column_name, data_type, data_precision, data_scale, char_length, nullable, collation
FROM all_tab_columns WHERE owner IN %s ORDER BY owner, table_name, column_id`

// text_vc holds only the start of a long definition.
const viewsQuery = `SELECT owner, view_name, text_vc FROM all_views WHERE owner IN %s AND text_length < 4000`

// inputsQuery serves materialized views, and the views that viewsQuery leaves out.
const inputsQuery = `
SELECT owner, name, referenced_owner, referenced_name FROM all_dependencies
WHERE owner IN %s AND type IN ('VIEW', 'MATERIALIZED VIEW') AND referenced_owner <> 'SYS'
  AND NOT (referenced_owner = owner AND referenced_name = name) ORDER BY 1, 2, 3, 4`

const keysQuery = `
SELECT k.owner, k.table_name, k.constraint_name, CASE k.constraint_type WHEN 'R' THEN 'F' ELSE k.constraint_type END,
  c.column_name, p.owner, p.table_name, p.column_name
FROM all_constraints k JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
  LEFT JOIN all_cons_columns p
    ON p.owner = k.r_owner AND p.constraint_name = k.r_constraint_name AND p.position = c.position
WHERE k.owner IN %s AND k.constraint_type IN ('P', 'U', 'R') AND k.status = 'ENABLED' AND k.validated = 'VALIDATED'
ORDER BY k.owner, k.constraint_name, c.position`

// A direct load leaves repeats in a table whose key stays enabled and validated. Only the index shows it.
const unusableIndexesQuery = `
SELECT i.table_owner, i.table_name FROM all_indexes i
WHERE i.table_owner IN %s AND (i.status = 'UNUSABLE' OR (i.owner, i.index_name) IN (
  SELECT index_owner, index_name FROM all_ind_partitions WHERE status = 'UNUSABLE'
  UNION ALL SELECT index_owner, index_name FROM all_ind_subpartitions WHERE status = 'UNUSABLE'))`

// Gathering statistics empties the counters, so its time is part of the signal. On a standby they stand still.
const signalsQuery = `
SELECT t.owner, t.table_name, TO_CHAR(t.last_analyzed, 'YYYY-MM-DD HH24:MI:SS'),
  SUM(m.inserts), SUM(m.updates), SUM(m.deletes), MAX(m.truncated), TO_CHAR(MAX(m.timestamp), 'YYYY-MM-DD HH24:MI:SS')
FROM all_tables t LEFT JOIN all_tab_modifications m ON m.table_owner = t.owner AND m.table_name = t.table_name
WHERE t.owner IN %s AND t.monitoring = 'YES' AND SYS_CONTEXT('USERENV', 'DATABASE_ROLE') = 'PRIMARY'
  AND (t.last_analyzed IS NOT NULL OR m.table_name IS NOT NULL)
GROUP BY t.owner, t.table_name, t.last_analyzed`

const partitionsQuery = `
SELECT p.partition_name, s.subpartition_name FROM all_tab_partitions p
  LEFT JOIN all_tab_subpartitions s
    ON s.table_owner = p.table_owner AND s.table_name = p.table_name AND s.partition_name = p.partition_name
WHERE p.table_owner = %s AND p.table_name = %s ORDER BY p.partition_position, s.subpartition_position`

// Without an administrator's rights, only an account's own segments can be seen.
const bytesQuery = `
SELECT SUM(bytes) FROM user_segments WHERE USER = %s AND segment_name = %s AND segment_type LIKE 'TABLE%%'`

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.Oracle)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		kind := sqlsource.KindOf(row[2])
		listing.AddTable(sqlsource.NameOf(row), schema.Container{
			Kind: kind, SchemaTime: row[3], EstimatedRows: sqlsource.Count(row[4]), KeysEnforced: kind == schema.Table,
		})
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, schemas), func(row []string) {
		field := fieldOf(row[2], nativeOf(row[3], row[4], row[5], row[6], row[8]), row[7] == "Y")
		listing.AddField(sqlsource.NameOf(row), field)
	})
	if err != nil {
		return err
	}
	if err := listing.ReadInputs(ctx, q, fmt.Sprintf(inputsQuery, schemas)); err != nil {
		return err
	}
	if err := listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas)); err != nil {
		return err
	}
	if err := q.Rows(ctx, fmt.Sprintf(keysQuery, schemas), listing.AddKeyRow); err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(unusableIndexesQuery, schemas), func(row []string) {
		if table := listing.Table(sqlsource.NameOf(row)); table != nil {
			table.KeysEnforced = false
		}
	})
	if err != nil {
		return err
	}
	return listing.Annotate(ctx, q, fmt.Sprintf(signalsQuery, schemas), sqlsource.NoteSignal)
}

func size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	d := dialect.Oracle
	owner, table := d.Text(c.Path[0]), d.Text(c.Path[1])
	if want.Bytes {
		size.Bytes, err = sqlsource.ReadBytes(ctx, q, fmt.Sprintf(bytesQuery, owner, table))
	}
	if err == nil && want.Partitions {
		err = q.Rows(ctx, fmt.Sprintf(partitionsQuery, owner, table), func(row []string) {
			level, name := " PARTITION (", row[0]
			if row[1] != "" {
				level, name = " SUBPARTITION (", row[1]
			}
			from := sqlexpr.NativeFrom{SQL: d.Quote(c.Path...) + level + d.Quote(name) + ")"}
			size.Partitions = append(size.Partitions, source.Partition{Name: name, From: from})
		})
	}
	return size, err
}
