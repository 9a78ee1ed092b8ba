package db2

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Db2 pads the names of schemas to eight characters.
const schemasQuery = `
SELECT RTRIM(schemaname), CASE WHEN schemaname LIKE 'SYS%' OR schemaname IN ('NULLID', 'SQLJ') THEN 0 ELSE 1 END,
  CASE WHEN schemaname = CURRENT SCHEMA THEN 1 ELSE 0 END
FROM syscat.schemata ORDER BY 1`

const tablesQuery = `
SELECT RTRIM(tabschema), tabname, CASE type WHEN 'S' THEN 'MATERIALIZED' WHEN 'V' THEN 'VIEW' ELSE 'TABLE' END,
  VARCHAR(create_time) || '/' || VARCHAR(alter_time), card, status
FROM syscat.tables WHERE tabschema IN %s AND type IN ('T', 'V', 'S', 'N')`

// fieldsQuery gives a distinct type's source type and sizes, since its columns have a length of 0.
const fieldsQuery = `
SELECT RTRIM(c.tabschema), c.tabname, c.colname, COALESCE(t.sourcename, c.typename),
  COALESCE(t.length, c.length), COALESCE(t.scale, c.scale), c.codepage, c.nulls
FROM syscat.columns c
LEFT JOIN syscat.datatypes t ON t.typeschema = c.typeschema AND t.typename = c.typename AND t.metatype = 'T'
WHERE c.tabschema IN %s AND COALESCE(c.hidden, ' ') <> 'S' ORDER BY c.tabschema, c.tabname, c.colno`

const viewsQuery = `SELECT RTRIM(viewschema), viewname, text FROM syscat.views WHERE viewschema IN %s`

const keysQuery = `
SELECT RTRIM(t.tabschema), t.tabname, t.constname, t.type, k.colname, RTRIM(p.tabschema), p.tabname, p.colname
FROM syscat.tabconst t
  JOIN syscat.keycoluse k ON k.tabschema = t.tabschema AND k.tabname = t.tabname AND k.constname = t.constname
  LEFT JOIN syscat.references r ON r.tabschema = t.tabschema AND r.tabname = t.tabname AND r.constname = t.constname
  LEFT JOIN syscat.keycoluse p
    ON p.tabschema = r.reftabschema AND p.tabname = r.reftabname AND p.constname = r.refkeyname AND p.colseq = k.colseq
WHERE t.tabschema IN %s AND t.type IN ('P', 'U', 'F') ORDER BY t.constname, k.colseq`

// The counters start again when the database is activated, so that time is part of the signal. They miss LOAD and
// TRUNCATE, which mostly change the number of pages.
const signalsQuery = `
SELECT RTRIM(tabschema), tabname, SUM(rows_inserted), SUM(rows_updated), SUM(rows_deleted),
  SUM(COALESCE(data_object_l_pages, 0) + COALESCE(col_object_l_pages, 0)),
  (SELECT VARCHAR(MAX(db_conn_time)) FROM TABLE(MON_GET_DATABASE(-2)) d)
FROM TABLE(MON_GET_TABLE(NULL, NULL, -2)) t WHERE tabschema IN %s GROUP BY tabschema, tabname`

const partitionsQuery = `
SELECT p.datapartitionname, p.seqno FROM syscat.datapartitions p
WHERE p.tabschema = %s AND p.tabname = %s AND COALESCE(p.status, ' ') = ' ' ORDER BY p.seqno`

const bytesQuery = `SELECT SUM(data_object_p_size + col_object_p_size) * 1024 FROM TABLE(ADMIN_GET_TAB_INFO(%s, %s)) t`

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	schemas := listing.In(dialect.Db2)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, schemas), func(row []string) {
		listing.AddTable(sqlsource.NameOf(row), schema.Container{
			Kind: sqlsource.KindOf(row[2]), SchemaTime: row[3], EstimatedRows: sqlsource.Count(row[4]),
			Unloadable: obstacle(row[5]),
		})
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, schemas), func(row []string) {
		field := fieldOf(row[2], nativeOf(row[3], row[4], row[5], row[6]), row[7] == "Y")
		listing.AddField(sqlsource.NameOf(row), field)
	})
	if err != nil {
		return err
	}
	if err := listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, schemas)); err != nil {
		return err
	}
	if err := q.Rows(ctx, fmt.Sprintf(keysQuery, schemas), listing.AddKeyRow); err != nil {
		return err
	}
	return listing.Annotate(ctx, q, fmt.Sprintf(signalsQuery, schemas), sqlsource.NoteSignal)
}

func obstacle(status string) string {
	switch status {
	case "C":
		return "its constraints have not been checked since a load; run SET INTEGRITY on it"
	case "X":
		return "the view is inoperative; create it again"
	}
	return ""
}

func size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	d := dialect.Db2
	owner, table := d.Text(c.Path[0]), d.Text(c.Path[1])
	if want.Bytes {
		size.Bytes, err = sqlsource.ReadBytes(ctx, q, fmt.Sprintf(bytesQuery, owner, table))
	}
	if err == nil && want.Partitions {
		err = q.Rows(ctx, fmt.Sprintf(partitionsQuery, owner, table), func(row []string) {
			within := fmt.Sprintf("DATAPARTITIONNUM(%s) = %d", d.Quote(c.Fields[0].Name), sqlsource.Int(row[1]))
			size.Partitions = append(size.Partitions, source.Partition{Name: row[0], From: sqlsource.Subset(c, within)})
		})
	}
	return size, err
}
