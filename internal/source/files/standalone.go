package files

import (
	"cmp"
	"fmt"
	"index/suffixarray"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// standaloneFiles bounds the files that a query lists, since each finding keeps its text.
const standaloneFiles = 32

// standalone gives the source.Relation.Standalone of a container that reads these files.
func (s *session) standalone(own ...*opened) func(query string) string {
	return func(query string) string { return s.defineViews(query, own) }
}

// defineViews defines the views that a query names with DuckDB's own readers. It leaves the query as it is where
// those cannot read the files as Assay does, or where the definitions could show a masked value.
func (s *session) defineViews(query string, own []*opened) string {
	var definitions []string
	for _, view := range slices.Sorted(maps.Keys(s.byView)) {
		if !strings.Contains(query, "FROM "+local.Name(view)) {
			continue
		}
		// A finding is masked with its own container's folders, and not with those of one that its check refers to.
		o := s.byView[view]
		isOwn := slices.ContainsFunc(own, func(other *opened) bool { return other.container.Name == o.container.Name })
		if !isOwn && o.hasKeyFolders() {
			return query
		}
		rows, ok := s.stockRows(o, query)
		if !ok {
			return query
		}
		definitions = append(definitions, local.Name(view)+" AS ("+rows+")")
	}
	if len(definitions) == 0 {
		return query
	}
	return "WITH " + strings.Join(definitions, ", ") + " " + query
}

func (s *session) stockRows(o *opened, query string) (string, bool) {
	folder, isLocal := s.storage.Storage.(*folder)
	if !isLocal || len(o.files) == 0 || len(o.files) > standaloneFiles {
		return "", false
	}
	files := lists.Map(o.files, func(file schema.File) fetched {
		return fetched{File: file, local: folder.local(file.Path)}
	})
	isCopied := func(file fetched) bool {
		return !utf8.ValidString(file.local) || o.Files[file.Path].Recode || isAvro(file.File) || isMember(file.File)
	}
	if slices.ContainsFunc(files, isCopied) || o.hasDeletes(files) || o.table != nil && hasDefault(o.table.columns) {
		return "", false
	}
	if o.isParquet() {
		rows, err := s.parquetQuery(o.description, files, readOptions{standalone: true})
		return rows, err == nil
	}
	var items, reads []string
	text := suffixarray.New([]byte(query)) // a search for each of thousands of columns would take seconds
	for _, column := range o.naming.columns {
		if text.Lookup([]byte(local.Name(column.Name)), 1) != nil {
			item, ok := o.stockColumn(column)
			if !ok {
				return "", false
			}
			items = append(items, item+" AS "+local.Name(column.Name))
		}
	}
	for _, group := range groupByLayout(o.description, files, true) {
		read, ok := o.stockCells(group)
		if !ok {
			return "", false
		}
		reads = append(reads, read)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM (" + strings.Join(reads, " UNION ALL ") + ")", true
}

// stockCells spells the cells of text files that are laid out alike, in a column for each field: f0, f1 and so on.
func (o *opened) stockCells(files []fetched) (string, bool) {
	l := o.layoutOf(files[0].File)
	if slices.ContainsFunc(files, func(file fetched) bool { return isRarelyCompressed(file.Path) }) {
		return "", false
	}
	from, cell := stockReader(l, pathList(files))
	if from == "" || l.Encoding != "" && l.Encoding != "utf-8" || o.Shown.FooterRows != nil {
		return "", false
	}
	var items []string
	for _, p := range placesIn(files[0].File, l, o.index) {
		item := "NULL"
		if p.column >= 0 {
			item = cell(p.column)
		} else if strings.Contains(files[0].Path, "=") { // its value comes from a folder's name
			return "", false
		}
		if nulls := lists.Map(o.container.Settings.NullValues, local.Literal); len(nulls) > 0 {
			item = fmt.Sprintf("CASE WHEN trim(%s) NOT IN (%s) THEN %[1]s END", item, strings.Join(nulls, ", "))
		}
		items = append(items, fmt.Sprintf("%s AS f%d", item, p.field))
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from, true
}

// isRarelyCompressed reports whether a file is compressed in a way that DuckDB's own readers lack.
func isRarelyCompressed(path string) bool {
	return strings.HasSuffix(path, ".bz2") || strings.HasSuffix(path, ".xz")
}

// stockReader gives no FROM item for sheets, JSON documents, and tables with margins or padding.
func stockReader(l *layout, paths string) (from string, cell func(column int) string) {
	switch t := l.Table; {
	case t == nil && l.Records == "":
		objects := "read_ndjson_objects(" + paths + ", ignore_errors = true) WHERE json IS NOT NULL"
		return objects, func(column int) string {
			return "json_extract_string(json, " + local.Literal(source.JSONPointer(l.Members[column])) + ")"
		}
	case l.Dialect == nil, l.Dialect.Backslash, l.Dialect.Aligned, t.Width != len(t.Columns), t.Padding != nil:
		return "", nil
	}
	cell = func(column int) string { return fmt.Sprintf("c%d", column) }
	columns := make([]string, l.Table.Width)
	for i := range columns {
		columns[i] = cell(i) + ": 'VARCHAR'"
	}
	return fmt.Sprintf(
		`read_csv(%s, auto_detect = false, skip = %d, delim = %s, quote = '"', escape = '"', ignore_errors = true, columns = {%s})`,
		paths, l.Table.Start-1, local.Literal(cmp.Or(l.Dialect.Separator, "\x1f")), strings.Join(columns, ", ")), cell
}

// stockColumn spells one face of a field, for values in their plain spellings.
func (o *opened) stockColumn(column feedColumn) (string, bool) {
	written, format := fmt.Sprintf("f%d", column.field), o.Formats[column.field]
	if column.face == writtenFace {
		return written, true
	}
	if column.face != typedFace && column.face != fitsFace ||
		format.Currency != "" || format.Spellings&^value.ISO != 0 {
		return "", false
	}
	text := "trim(" + written + ")"
	if format.Type.IsNumeric() {
		text = "replace(" + text + ", ',', '')"
		if format.Mark == ',' {
			text = "translate(trim(" + written + "), ',.', '.')"
		}
	}
	typed := sqlexpr.Operand{Written: sqlexpr.Native{SQL: text, Of: schema.Text}}.As(format.Type)
	face := typed.Typed
	if column.face == fitsFace {
		if face = typed.Fits; face == nil {
			return "true", true
		}
	}
	spelled, err := dialect.DuckDB.Expr(face)
	return spelled, err == nil
}
