package postgres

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
SELECT n.nspname,
  (n.nspname NOT LIKE 'pg!_%' ESCAPE '!' AND n.nspname <> 'information_schema' AND has_schema_privilege(n.oid, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_namespace'::regclass
      AND d.objid = n.oid AND d.deptype = 'e'))::int,
  (n.nspname = coalesce(current_schema(), 'public'))::int
FROM pg_namespace n ORDER BY 1`

// listed starts each query. It leaves out partitions and what extensions own.
const listed = `
WITH RECURSIVE listed AS (
  SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispopulated,
    has_schema_privilege(n.oid, 'USAGE') AS usable, has_table_privilege(c.oid, 'SELECT') AS granted
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname IN %s AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
    AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass
      AND refclassid = 'pg_extension'::regclass AND deptype = 'e'))`

// tablesQuery sums a table's signal and estimate over its partitions and heirs. The counters stand still on a
// standby, so there the signal is unknown. A key does not cover heirs.
const tablesQuery = listed + `,
family (root, member) AS (
  SELECT oid, oid FROM listed
    UNION SELECT f.root, i.inhrelid FROM family f JOIN pg_inherits i ON i.inhparent = f.member)
SELECT l.nspname, l.relname, l.relkind, l.usable,
  l.granted OR has_any_column_privilege(l.oid, 'SELECT'), l.relispopulated,
  CASE WHEN bool_and(m.relkind IN ('r', 'm', 'p')) AND NOT pg_is_in_recovery() AND current_setting('track_counts')::bool
    THEN concat_ws(':', sum(m.relfilenode::int8), sum(pg_stat_get_tuples_inserted(m.oid)),
      sum(pg_stat_get_tuples_updated(m.oid)), sum(pg_stat_get_tuples_deleted(m.oid))) END,
  CASE WHEN bool_and(m.relkind = 'p' OR m.relkind <> 'v' AND m.reltuples >= 0)
    THEN sum(m.reltuples::int8) FILTER (WHERE m.relkind <> 'p') END,
  l.relkind = 'p' OR count(*) = 1, ` + policyState + `
FROM listed l JOIN family f ON f.root = l.oid JOIN pg_class m ON m.oid = f.member
GROUP BY l.oid, l.nspname, l.relname, l.relkind, l.usable, l.granted, l.relispopulated`

// typeNote is what follows a type's name in a field's native type; t is the type and co its collation.
const typeNote = `CASE WHEN t.typtype = 'e' THEN ' (enum)'
  WHEN t.typname = 'citext' AND NOT pg_type_is_visible(t.oid) THEN ' (citext)'
  WHEN NOT co.collisdeterministic THEN ' (nondeterministic)' ELSE '' END`

// fieldsQuery follows domains down to their base type. Where some columns are granted, it lists only those.
const fieldsQuery = listed + `,
domains (oid, base, typmod) AS (
  SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
  UNION ALL SELECT d.oid, t.typbasetype, t.typtypmod FROM domains d
    JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd'),
bases AS (SELECT d.* FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype <> 'd')
SELECT l.nspname, l.relname, a.attname,
  format_type(t.oid, coalesce(b.typmod, a.atttypmod)) || ` + typeNote + ` ||
    CASE WHEN b.oid IS NULL THEN '' ELSE ' (domain ' || format_type(b.oid, NULL) || ')' END,
  NOT a.attnotnull OR l.relkind = 'f'
FROM listed l JOIN pg_attribute a ON a.attrelid = l.oid
  LEFT JOIN bases b ON b.oid = a.atttypid
  JOIN pg_type t ON t.oid = coalesce(b.base, a.atttypid)
  LEFT JOIN pg_collation co ON co.oid = a.attcollation
WHERE a.attnum > 0 AND NOT a.attisdropped
  AND (l.granted OR has_column_privilege(l.oid, a.attnum, 'SELECT') OR NOT has_any_column_privilege(l.oid, 'SELECT'))
ORDER BY a.attrelid, a.attnum`

const keysQuery = listed + `
SELECT l.nspname, l.relname, k.oid, k.kind, a.attname, pn.nspname, p.relname, pa.attname
FROM listed l JOIN (
    SELECT i.indrelid AS owner, i.indexrelid AS oid, CASE WHEN i.indisprimary THEN 'P' ELSE 'U' END AS kind,
      (i.indkey::int2[])[0:i.indnkeyatts - 1] AS fields, 0::oid AS parent, NULL::int2[] AS targets
    FROM pg_index i WHERE i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    UNION ALL
    SELECT conrelid, oid, 'F', conkey, confrelid, confkey FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
  ) k ON k.owner = l.oid
  CROSS JOIN unnest(k.fields, k.targets) WITH ORDINALITY AS part (field, target, place)
  JOIN pg_attribute a ON a.attrelid = l.oid AND a.attnum = part.field
  LEFT JOIN pg_class p ON p.oid = k.parent
  LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
  LEFT JOIN pg_attribute pa ON pa.attrelid = k.parent AND pa.attnum = part.target
ORDER BY k.oid, part.place`

const resultTypesQuery = `
SELECT format_type(t.oid, r.typmod) || ` + typeNote + `
FROM (VALUES %s) r (place, type, typmod, origin, origin_column) JOIN pg_type t ON t.oid = r.type
  LEFT JOIN pg_attribute a ON a.attrelid = r.origin AND a.attnum = r.origin_column
  LEFT JOIN pg_collation co ON co.oid = a.attcollation
ORDER BY r.place`

const leavesQuery = `
WITH RECURSIVE family (oid) AS (
  SELECT %s::regclass::oid UNION SELECT i.inhrelid FROM family f JOIN pg_inherits i ON i.inhparent = f.oid)
SELECT n.nspname, c.relname, c.oid, c.relispartition,
  has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
  CASE WHEN c.relkind <> 'f' THEN pg_table_size(c.oid) END
FROM family f JOIN pg_class c ON c.oid = f.oid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind <> 'p' ORDER BY 1, 2`

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing, allowPolicies bool) error {
	schemas := listing.In(dialect.Postgres)
	hasHeirs := false
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		hasHeirs = hasHeirs || row[8] != "t"
		name := sqlsource.NameOf(row)
		listing.AddTable(name, schema.Container{
			Kind:       kindOf(row[2]),
			Unloadable: obstacle(name, row[3] == "t", row[4] == "t", row[5] == "t"),
			DataSignal: row[6], EstimatedRows: sqlsource.Count(row[7]), KeysEnforced: row[8] == "t",
		})
		if !allowPolicies {
			notePolicies(listing.Table(name), row[9])
		}
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, schemas), func(row []string) {
		listing.AddField(sqlsource.NameOf(row), fieldOf(row[2], row[3], row[4] == "t"))
	})
	if err != nil {
		return err
	}
	if err := listing.ReadOverloads(ctx, q, functionsQuery); err != nil {
		return err
	}
	if hasHeirs {
		if err := readAncestors(ctx, q, listing, schemas); err != nil {
			return err
		}
	}
	if err := readViews(ctx, q, listing, schemas); err != nil {
		return err
	}
	return q.Rows(ctx, fmt.Sprintf(keysQuery, schemas), listing.AddKeyRow)
}

func kindOf(relkind string) schema.Kind {
	switch relkind {
	case "v":
		return schema.View
	case "m":
		return schema.MaterializedView
	}
	return schema.Table
}

// obstacle says why a container cannot be read, or gives "".
func obstacle(name sqlsource.Name, usable, granted, populated bool) string {
	table := dialect.Postgres.Quote(name.Schema, name.Table)
	switch {
	case !usable:
		return "the account may not use its schema; have its owner run GRANT USAGE ON SCHEMA " +
			dialect.Postgres.Quote(name.Schema) + " for the account"
	case !granted:
		return "the account may not read it; have its owner run GRANT SELECT ON " + table + " for the account"
	case !populated:
		return "the materialized view has never been filled; run REFRESH MATERIALIZED VIEW " + table
	}
	return ""
}

func size(ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest) (source.Size, error) {
	var size source.Size
	total, allLocal := int64(0), true
	table := dialect.Postgres.Text(dialect.Postgres.Quote(c.Path...))
	err := q.Rows(ctx, fmt.Sprintf(leavesQuery, table), func(row []string) {
		if bytes := sqlsource.Count(row[5]); bytes != nil {
			total += *bytes
		} else {
			allLocal = false
		}
		if !want.Partitions || row[3] != "t" {
			return
		}
		partition := source.Partition{Name: row[1], From: sqlexpr.Table{Path: []string{row[0], row[1]}}}
		if row[4] != "t" {
			partition.From = sqlsource.Subset(c, "tableoid = "+row[2]) // only the parent's grant covers it
		}
		size.Partitions = append(size.Partitions, partition)
	})
	if want.Bytes && allLocal {
		size.Bytes = &total
	}
	return size, err
}
