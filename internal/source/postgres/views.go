package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// viewRules is the stored form of each view. Unlike pg_get_viewdef, reading it waits for no lock on a table.
const viewRules = listed + `,
rules AS (
  SELECT l.oid AS view, l.nspname, l.relname, r.oid, r.ev_action::text AS tree
  FROM listed l JOIN pg_rewrite r ON r.ev_class = l.oid AND r.rulename = '_RETURN')`

// keepsRows holds for the stored form of a query that reads one whole relation, and neither drops nor repeats a row.
const keepsRows = `r.tree LIKE ALL (ARRAY['%% :hasAggs false %%', '%% :hasTargetSRFs false %%',
      '%% :inh true %%', '%% :quals <>}%%',
      '%% :groupClause <> %%', '%% :groupingSets <> %%', '%% :havingQual <> %%', '%% :distinctClause <> %%',
      '%% :limitOffset <> %%', '%% :limitCount <> %%', '%% :setOperations <> %%'])
    AND r.tree NOT LIKE ALL (ARRAY['%%{QUERY %%{QUERY %%', '%%{RANGETBLREF %%{RANGETBLREF %%',
      '%%{TABLESAMPLECLAUSE %%'])`

// tableReaders matches the functions of the engine and its extensions that read what an argument names.
const tableReaders = `^((query|table|cursor|schema|database)_to_xml.*|ts_stat|ts_rewrite|crosstab[0-9]?|connectby|xpath_table|dblink.*|` +
	`get_raw_page|pg_read_(binary_)?file)$`

// inputsQuery gives a row for each column that a view reads, and at least one for each view. A partition stands
// for its root, and a whole row is read as column 0. A view may read any table if it calls one of tableReaders, or a
// function or an operator that is no extension's, or if it reads an unlisted table that has parents or heirs.
const inputsQuery = viewRules + `,
readers AS (SELECT array_agg('%%:funcid ' || oid || ' %%') AS patterns
  FROM pg_proc WHERE proname ~ '` + tableReaders + `'),
facts AS MATERIALIZED (
  SELECT r.view, r.nspname, r.relname, r.oid, strpos(r.tree, ':varattno 0 ') > 0 AS whole_rows,
    ` + keepsRows + ` AS keeps_rows,
    EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND CASE
      WHEN d.refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
        THEN NOT EXISTS (SELECT FROM pg_depend e WHERE e.classid = d.refclassid
          AND e.objid = d.refobjid AND e.deptype = 'e')
      WHEN d.refclassid = 'pg_class'::regclass
        THEN d.refobjid IN (SELECT unnest(ARRAY[inhrelid, inhparent]) FROM pg_inherits EXCEPT SELECT oid FROM listed)
          AND pg_partition_root(d.refobjid) IS NULL END)
      OR r.tree LIKE ANY (readers.patterns) AS calls
  FROM rules r, readers)
SELECT f.nspname, f.relname, f.calls, n.nspname, c.relname, c.relkind, a.attname, f.keeps_rows AND c.oid = d.refobjid
FROM facts f
  LEFT JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = f.oid
    AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> f.view
  LEFT JOIN pg_class c ON c.oid = coalesce(pg_partition_root(d.refobjid), d.refobjid)
  LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid AND NOT f.whole_rows
ORDER BY f.view, n.nspname, c.relname, a.attname`

// copiesQuery gives the fields of views that are plain copies of one column. Subqueries have entries of the same
// form, so all entries with a field's place and name must agree.
const copiesQuery = viewRules + `,
entries AS (
  SELECT r.view, r.nspname, r.relname, m[1]::int2 AS place, m[2] AS name,
    min(m[3]::int8)::oid AS origin, min(m[4]::int2) AS origin_column
  FROM rules r, unnest(string_to_array(r.tree, ' :resno ')) WITH ORDINALITY part (entry, n),
    LATERAL (SELECT ARRAY[split_part(entry, ' ', 1),
      split_part(split_part(entry, ' :resname ', 2), ' :ressortgroupref ', 1),
      split_part(split_part(entry, ' :resorigtbl ', 2), ' ', 1),
      split_part(split_part(entry, ' :resorigcol ', 2), ' ', 1)] AS m) parts
  WHERE n > 1 GROUP BY 1, 2, 3, 4, 5 HAVING min(m[3]) = max(m[3]) AND min(m[4]) = max(m[4]))
SELECT e.nspname, e.relname, v.attname, c.relname, a.attname
FROM entries e JOIN pg_attribute v ON v.attrelid = e.view AND v.attnum = e.place
  AND v.attname = replace(e.name, E'\\', '')
  JOIN pg_attribute a ON a.attrelid = e.origin AND a.attnum = e.origin_column AND a.attnum > 0
  JOIN pg_class c ON c.oid = coalesce(pg_partition_root(e.origin), e.origin)`

// functionsQuery names the functions that are neither the engine's, whose ids are lower, nor an extension's.
const functionsQuery = `
SELECT DISTINCT p.proname FROM pg_proc p WHERE p.oid >= 16384
  AND NOT EXISTS (SELECT FROM pg_depend e WHERE e.classid = 'pg_proc'::regclass
    AND e.objid = p.oid AND e.deptype = 'e')`

// ancestorsQuery pairs each table with those that it inherits from, at any remove.
const ancestorsQuery = listed + `,
ancestry (heir, ancestor) AS (
  SELECT oid, oid FROM listed
    UNION SELECT a.heir, i.inhparent FROM ancestry a JOIN pg_inherits i ON i.inhrelid = a.ancestor)
SELECT h.nspname, h.relname, p.nspname, p.relname
FROM ancestry a JOIN listed h ON h.oid = a.heir JOIN listed p ON p.oid = a.ancestor
WHERE a.heir <> a.ancestor ORDER BY 3, 4`

// readAncestors records which tables show the rows of which others.
func readAncestors(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing, schemas string) error {
	return q.Rows(ctx, fmt.Sprintf(ancestorsQuery, schemas), func(row []string) {
		heir, ancestor := listing.Table(sqlsource.NameOf(row)), listing.Table(sqlsource.NameOf(row[2:]))
		if heir != nil && ancestor != nil {
			heir.Ancestors = append(heir.Ancestors, ancestor.Name)
		}
	})
}

// readViews records what each view reads.
func readViews(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing, schemas string) error {
	if !listing.HasViews() {
		return nil
	}
	if err := listing.Annotate(ctx, q, fmt.Sprintf(inputsQuery, schemas), addInput); err != nil {
		return err
	}
	return listing.Annotate(ctx, q, fmt.Sprintf(copiesQuery, schemas), func(view *schema.Container, row []string) {
		if view.Lineage == nil {
			return
		}
		if view.Lineage.Fields == nil {
			view.Lineage.Fields = map[string][]schema.Column{}
		}
		view.Lineage.Fields[row[0]] = []schema.Column{{Table: row[1], Name: row[2]}}
	})
}

// addInput takes the rest of a row of inputsQuery.
func addInput(view *schema.Container, row []string) {
	if view.Lineage == nil {
		view.Lineage = &schema.Lineage{Partial: row[0] == "t", KeepsRows: row[5] == "t"}
	}
	path, column, inputs := []string{row[1], row[2]}, row[4], view.Lineage.Inputs
	if row[2] == "" {
		return
	}
	if len(inputs) == 0 || !slices.Equal(inputs[len(inputs)-1].Path, path) {
		inputs = append(inputs, schema.Input{Path: path, Kind: kindOf(row[3])})
	}
	if last := &inputs[len(inputs)-1]; column != "" {
		last.Fields = append(last.Fields, column)
	}
	view.Lineage.Inputs = inputs
}
