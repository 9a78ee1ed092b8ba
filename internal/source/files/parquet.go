package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// readOptions says where a query of Parquet files is to run.
type readOptions struct {
	// deleted names the connection's table of a table's deleted rows.
	deleted string
	// standalone means that people are shown the query, so it must quote no value of a row.
	standalone bool
}

// parquetQuery spells the rows of some Parquet files with all the pattern's fields. Neighbours that are laid out
// alike share one read, so that the rows stay in file order.
func (s *session) parquetQuery(d *description, files []fetched, options readOptions) (string, error) {
	listed := lists.Map(files, func(file fetched) schema.File { return file.File })
	groups := groupByLayout(d, files, d.isRegrouped(listed))
	if len(groups) == 0 {
		items := make([]string, len(d.naming.columns))
		for i, column := range d.naming.columns {
			of := schema.Field{Type: column.Of}
			if column.face == typedFace {
				of = d.Fields[column.field]
			}
			items[i] = "CAST(NULL AS " + storedType(of) + ") AS " + local.Name(column.Name)
		}
		return "SELECT " + strings.Join(items, ", ") + " WHERE false", nil
	}
	reads := make([]string, len(groups))
	for i, group := range groups {
		var err error
		if d.table != nil {
			reads[i], err = s.readTable(d, group, options)
		} else {
			reads[i], err = s.readAlike(d, group, options)
		}
		if err != nil {
			return "", err
		}
	}
	return strings.Join(reads, " UNION ALL "), nil
}

// isRegrouped reports whether layouts alternate so often that the files are not read in their order.
func (d *description) isRegrouped(files []schema.File) bool {
	const maxReads = 64
	reads := 0
	for i, file := range files {
		if i == 0 || d.layoutOf(file) != d.layoutOf(files[i-1]) {
			reads++
		}
	}
	return reads > maxReads
}

func groupByLayout(d *description, files []fetched, anyOrder bool) [][]fetched {
	var groups [][]fetched
	latest := map[*layout]int{}
	for _, file := range files {
		l := d.layoutOf(file.File)
		if at, ok := latest[l]; !ok || !anyOrder && at != len(groups)-1 {
			latest[l], groups = len(groups), append(groups, nil)
		}
		groups[latest[l]] = append(groups[latest[l]], file)
	}
	return groups
}

func (s *session) readAlike(d *description, files []fetched, options readOptions) (string, error) {
	l := d.layoutOf(files[0].File)
	from, members := parquetColumns(l, files)
	paths, places := make([]string, len(files)), make([][]place, len(files))
	for i, file := range files {
		if paths[i] = file.Path; i == 0 || strings.Contains(file.Path, "=") {
			places[i] = placesIn(file.File, l, d.index)
		}
	}
	items := []string{"file_row_number + 1", perFile(paths)}
	for field, p := range places[0] {
		if p.column < 0 {
			text, err := keyColumn(files, places, field, options)
			if err != nil {
				return "", err
			}
			items = append(items, "CAST("+text+" AS "+storedType(d.Fields[field])+")")
			continue
		}
		item, err := s.converted(members[p.column], l.Types[p.column], d.Fields[field])
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	return d.selectNamed(append(items, "file_row_number"), from), nil
}

// selectNamed spells a query whose items are the pattern's columns.
func (d *description) selectNamed(items []string, from string) string {
	for i, column := range d.naming.columns {
		items[i] += " AS " + local.Name(column.Name)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from
}

// parquetColumns spells the FROM item of files that have one layout, and each of its members.
func parquetColumns(l *layout, files []fetched) (from string, members []string) {
	// Columns get names of their own, so that none hides the engine's file_index or file_row_number.
	var aliases []string
	members = make([]string, len(l.Members))
	var parents []string // of the member at hand, by depth
	for i, path := range l.Members {
		depth := len(path) - 1
		if depth == 0 {
			aliases = append(aliases, fmt.Sprintf("c%d", i))
			members[i] = "p." + aliases[len(aliases)-1]
		} else {
			members[i] = "struct_extract(" + parents[depth-1] + ", " + local.Literal(l.Types[i].Name) + ")"
		}
		parents = append(parents[:depth], members[i])
		if l.Types[i].Native == int96 {
			members[i] = "(" + members[i] + " AT TIME ZONE 'UTC')"
		}
	}
	return readParquet(files) + " p(" + strings.Join(aliases, ", ") + ")", members
}

// perFile spells a text that depends on the file that a row comes from.
func perFile(texts []string) string {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] }) {
		return local.Literal(texts[0])
	}
	return textList(texts) + "[CAST(file_index AS BIGINT) + 1]"
}

// textList spells a list as one string of JSON, which is much quicker to parse and to bind than thousands of literals.
func textList[T string | *string](texts []T) string {
	return "from_json(" + local.Literal(string(encode(texts))) + `, '["VARCHAR"]')`
}

// keyColumn spells the text that each file's folders give a field, and NULL where they give none.
func keyColumn(files []fetched, places [][]place, field int, options readOptions) (string, error) {
	values := make([]string, len(places))
	for i, inFile := range places {
		if inFile != nil {
			values[i] = string(inFile[field].constant.Text)
		}
	}
	if options.standalone {
		return folderValue(files, values)
	}
	return "nullif(" + perFile(values) + ", '')", nil
}

// storedType spells the type that a field's column has. Values of nested types are held as JSON text.
func storedType(field schema.Field) string {
	switch {
	case field.Type == schema.Text, field.Type.IsOpaque() && field.Type != schema.Binary:
		return "VARCHAR"
	case field.Type == schema.Float:
		return "DOUBLE"
	case field.Native == "", field.Native == int96, field.Native == "TIMESTAMP_S", field.Native == "TIMESTAMP_MS":
		return string(field.Type)
	}
	return field.Native
}

// converted spells a file's column as its field's stored type.
func (s *session) converted(column string, own, field schema.Field) (string, error) {
	switch {
	case own.Type == schema.JSON, own.Type == schema.Array:
		return local.AsText(column, own.Type), nil
	case own.Type == schema.Float && field.Type.IsNumeric() && field.Type != schema.Float:
		column = "CAST(" + column + " AS VARCHAR)" // its shortest digits, and not those of its binary fraction
	case own.Native == "FLOAT": // through its text, so that 1.1 does not become 1.100000023841858
		column = "CAST(CAST(" + column + " AS VARCHAR) AS DOUBLE)"
	}
	native := sqlexpr.Native{SQL: column, Of: own.Type}
	switch {
	case field.Type == schema.Text && own.Type != schema.Text:
		return dialect.DuckDB.Expr(sqlexpr.AsText(native))
	case field.Type == schema.TimestampTZ && own.Type != schema.TimestampTZ && !own.Untyped:
		return dialect.DuckDB.Expr(sqlexpr.ToInstant(native, s.zone))
	}
	return "CAST(" + column + " AS " + storedType(field) + ")", nil
}

// findDamaged reads every value of each file, to name those whose footer is sound but whose pages are not.
func (s *session) findDamaged(ctx context.Context, files []fetched) (broken []source.BrokenFile) {
	for _, file := range files {
		err := s.conn.Exec(ctx, "SELECT max(hash(COLUMNS(*))) FROM "+readParquet([]fetched{file}))
		if local.MayBeDamage(err) {
			broken = append(broken, source.BrokenFile{Path: file.Path, Cause: parquetError(file, err).Error()})
		}
	}
	return broken
}
