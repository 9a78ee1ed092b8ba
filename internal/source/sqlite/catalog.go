package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sqlitecode "modernc.org/sqlite/lib"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const mainSchema = "main"

// alias is that of a native query, and is given to tables too. A name that it qualifies is never taken for text.
const alias = "assay_query"

// Shadow tables hold the insides of a virtual one, such as a full-text index.
const tablesQuery = `
SELECT 'main', name, upper(type) FROM pragma_table_list
WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`

// The only column of a primary key is the row id if its type is INTEGER, and then cannot be NULL.
const fieldsQuery = `
SELECT name, type, "notnull" OR (pk = 1 AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1)
FROM pragma_table_xinfo(%s) WHERE hidden <> 1 ORDER BY cid`

// A foreign key spells names as its author did, and refers to the primary key where it names no column.
const keysQuery = `
SELECT 'main', %[1]s, 0, 'P', name, '', '', '', pk FROM pragma_table_xinfo(%[1]s) WHERE pk > 0
UNION ALL
SELECT 'main', %[1]s, i.name, 'U', c.name, '', '', '', c.seqno FROM pragma_index_list(%[1]s) i, pragma_index_info(i.name) c
WHERE i."unique" AND NOT i.partial AND i.origin <> 'pk'
UNION ALL
SELECT 'main', %[1]s, k.id, 'F', k."from", 'main', p.name,
  (SELECT name FROM pragma_table_xinfo(p.name) WHERE coalesce(name = k."to" COLLATE NOCASE, pk = k.seq + 1)), k.seq
FROM pragma_foreign_key_list(%[1]s) k JOIN sqlite_schema p ON p.type = 'table' AND p.name = k."table" COLLATE NOCASE
ORDER BY 4, 3, 9`

const viewsQuery = `SELECT 'main', name, sql FROM sqlite_schema WHERE type = 'view'`

// List implements source.Source.
func (d *database) List(ctx context.Context, scope source.Scope) ([]schema.Container, error) {
	only := []string{mainSchema}
	listing, err := sqlsource.NewListing(sqlsource.Schemas{All: only, Usual: only, Default: mainSchema}, scope.Schemas)
	if err != nil {
		return nil, err
	}
	known := map[string][]schema.Field{}
	for _, c := range scope.Known {
		known[c.Name] = c.Fields
	}
	signal := d.signal()
	err = d.read(ctx, func(ctx context.Context, r reader) error {
		var names []sqlsource.Name
		err := r.Rows(ctx, tablesQuery, func(row []string) {
			listing.AddTable(sqlsource.NameOf(row), schema.Container{
				Kind:         sqlsource.KindOf(row[2]),
				DataSignal:   signal,
				SharedSignal: true,
			})
			names = append(names, sqlsource.NameOf(row))
		})
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := r.describe(ctx, listing, name, known[name.Table]); err != nil {
				return err
			}
		}
		return listing.ReadViews(ctx, r, viewsQuery)
	})
	if err != nil {
		return nil, err
	}
	return listing.Containers(), nil
}

// describe adds a container's fields and keys, or the reason why it cannot be read.
func (r reader) describe(
	ctx context.Context, listing *sqlsource.Listing, name sqlsource.Name, known []schema.Field,
) error {
	var fields []schema.Field
	err := r.Rows(ctx, fmt.Sprintf(fieldsQuery, local.Literal(name.Table)), func(row []string) {
		fields = append(fields, fieldOf(row[0], row[1], row[2] != "1"))
	})
	if err == nil {
		err = r.settleTypes(ctx, local.Name(name.Table)+" "+alias, fields, known)
	}
	if err == nil {
		listing.Table(name).Fields = fields
		err = r.Rows(ctx, fmt.Sprintf(keysQuery, local.Literal(name.Table)), listing.AddKeyRow)
	}
	if code := codeOf(err); ctx.Err() == nil && (code == sqlitecode.SQLITE_ERROR || code == sqlitecode.SQLITE_CORRUPT) {
		listing.Table(name).Unloadable = messageOf(err) +
			"; mend it, or make a plain table of it if it needs an extension"
		return nil
	}
	return err
}

// Inspect implements source.Source.
func (d *database) Inspect(ctx context.Context, c schema.Container) (schema.Container, error) {
	if c.Kind != schema.Computed {
		if c.Unloadable != "" {
			return c, problem.New(problem.Unreadable, "%s", c.Unloadable)
		}
		return c, nil
	}
	from, err := fromOf(c)
	if err != nil {
		return c, err
	}
	known := c.Fields
	c.Unloadable = ""
	strict := database{path: d.path, env: d.env, strictQuotes: true}
	err = strict.read(ctx, func(ctx context.Context, r reader) (err error) {
		if c.Fields, err = r.resultFields(ctx, "SELECT * FROM "+from+" LIMIT 0"); err != nil {
			return err
		}
		return r.settleTypes(ctx, from, c.Fields, known)
	})
	return c, err
}

func (r reader) resultFields(ctx context.Context, query string) (fields []schema.Field, err error) {
	rows, err := r.conn.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	for _, column := range columns {
		// SQLite calls the second of two columns "name:1".
		name, isRepeat := strings.CutSuffix(column.Name(), ":1")
		hasName := func(other schema.Field) bool { return strings.EqualFold(other.Name, name) }
		if isRepeat && slices.ContainsFunc(fields, hasName) {
			return nil, problem.New(problem.Invalid, "the query gives two fields named %s", name).
				WithCure("give each a name of its own with AS")
		}
		fields = append(fields, fieldOf(column.Name(), column.DatabaseTypeName(), true))
	}
	return fields, rows.Err()
}

// fromOf spells a container as a FROM item of SQLite.
func fromOf(c schema.Container) (string, error) {
	if c.Kind != schema.Computed {
		return local.Name(c.Path[len(c.Path)-1]) + " " + alias, nil
	}
	from, err := dialect.SQLiteSelect(c.Query)
	native, _ := from.(sqlexpr.NativeFrom)
	return native.SQL, err
}

// selectStored reads fields as they are stored. The driver would turn the text of a bare DATE column into a time.
func selectStored(fields []schema.Field, from string) string {
	items := make([]string, len(fields))
	for i, field := range fields {
		items[i] = "+" + alias + "." + local.Name(field.Name)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from
}
