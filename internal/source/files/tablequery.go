package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/jsontext"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/sql/local"
)

// typeOf spells a column's DuckDB type.
func typeOf(column lake.Column) string {
	switch column.Kind {
	case lake.Struct:
		members := lists.Map(column.Children, func(member lake.Column) string {
			return local.Name(member.Name) + " " + typeOf(member)
		})
		return "STRUCT(" + strings.Join(members, ", ") + ")"
	case lake.List:
		return typeOf(column.Children[0]) + "[]"
	case lake.Map:
		return "MAP(" + typeOf(column.Children[0]) + ", " + typeOf(column.Children[1]) + ")"
	}
	return column.Type
}

// describeColumns gives the layout that a Parquet file with exactly a table's columns would have.
func (d *datastore) describeColumns(ctx context.Context, columns []lake.Column) (*layout, error) {
	switch {
	case len(columns) == 0:
		return nil, problem.New(problem.Unreadable, "the table has no columns").
			WithCure("add some, or leave it out with --exclude")
	case len(columns) > record.MaxFields:
		return nil, record.TooWide()
	}
	conn, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	items := lists.Map(columns, func(c lake.Column) string {
		return "CAST(NULL AS " + typeOf(c) + ") AS " + local.Name(c.Name)
	})
	described, err := conn.Describe(ctx, "SELECT "+strings.Join(items, ", "))
	l := &layout{}
	l.addColumns(described, nil, nil)
	return l, err
}

// readTable is readAlike for the files of a table.
func (s *session) readTable(d *description, files []fetched, options readOptions) (string, error) {
	stored := d.layoutOf(files[0].File).Stored
	var members []string
	for _, column := range d.table.columns {
		if at := findStored(stored, column); at >= 0 && !column.Partition {
			members = appendMembers(members, column, &stored[at], fmt.Sprintf("p.c%d", at), 1)
			continue
		}
		value, err := d.table.constant(column, files, options)
		if err != nil {
			return "", err
		}
		members = appendMembers(members, column, nil, value, 1)
	}
	paths := lists.Map(files, func(file fetched) string { return file.Path })
	items := []string{"file_row_number + 1", perFile(paths)}
	for i, member := range members {
		item, err := s.converted(member, d.table.declared.Types[i], d.Fields[i])
		if err != nil {
			return "", err
		}
		items = append(items, item)
	}
	aliases := make([]string, len(stored))
	for i := range aliases {
		aliases[i] = fmt.Sprintf("c%d", i)
	}
	query := d.selectNamed(append(items, "file_row_number"), readParquet(files)+" p("+strings.Join(aliases, ", ")+")")
	if d.hasDeletes(files) {
		query += " WHERE " + notDeleted(paths, options.deleted)
	}
	return query, nil
}

// findStored finds a column among those of a file: by its id where both have ids, and else by name.
func findStored(stored []storedColumn, column lake.Column) int {
	if column.ID != 0 && slices.ContainsFunc(stored, func(s storedColumn) bool { return s.ID != 0 }) {
		return slices.IndexFunc(stored, func(s storedColumn) bool { return s.ID == column.ID })
	}
	names, wanted := lists.Map(stored, func(s storedColumn) string { return s.Name }), column.Stored
	if len(wanted) == 0 {
		wanted = []string{column.Name}
	}
	for _, name := range wanted {
		if at := schema.Match(name, names); at >= 0 {
			return at
		}
	}
	return -1
}

// appendMembers spells a column and then its members, in the order of a layout's.
func appendMembers(members []string, column lake.Column, node *storedColumn, value string, depth int) []string {
	members = append(members, project(column, node, value))
	if column.Kind == lake.Struct && depth < jsontext.MaxDepth {
		for _, member := range column.Children {
			memberNode, memberValue := extract(member, node, value)
			members = appendMembers(members, member, memberNode, memberValue, depth+1)
		}
	}
	return members
}

// extract spells a member of a stored struct. It gives no node for one that the file lacks.
func extract(member lake.Column, parent *storedColumn, value string) (*storedColumn, string) {
	if parent == nil {
		return nil, "NULL"
	}
	if at := findStored(parent.Children, member); at >= 0 {
		return &parent.Children[at], "struct_extract(" + value + ", " + local.Literal(parent.Children[at].Name) + ")"
	}
	return nil, "CASE WHEN " + value + " IS NOT NULL THEN " + literalOrNull(member.Default) + " END"
}

// project spells a stored value with the names and types that the table gives it today.
func project(column lake.Column, node *storedColumn, value string) string {
	switch {
	case node == nil, column.Kind != node.Kind, column.Kind == lake.Primitive:
		return "CAST(" + value + " AS " + typeOf(column) + ")"
	case column.Kind == lake.List:
		element := project(column.Children[0], &node.Children[0], "item")
		return "list_transform(" + value + ", lambda item: " + element + ")"
	case column.Kind == lake.Map:
		key := project(column.Children[0], &node.Children[0], "struct_extract(entry, 'key')")
		item := project(column.Children[1], &node.Children[1], "struct_extract(entry, 'value')")
		return "map_from_entries(list_transform(map_entries(" + value + "), lambda entry: {'key': " +
			key + ", 'value': " + item + "}))"
	}
	members := lists.Map(column.Children, func(member lake.Column) string {
		memberNode, memberValue := extract(member, node, value)
		return local.Name(member.Name) + " := " + project(member, memberNode, memberValue)
	})
	return "CASE WHEN " + value + " IS NOT NULL THEN struct_pack(" + strings.Join(members, ", ") + ") END"
}

// constant spells a column that the files do not hold: its partition's value, its default, or NULL.
func (t *table) constant(column lake.Column, files []fetched, options readOptions) (string, error) {
	texts, differ := make([]*string, len(files)), false
	for i, file := range files {
		text, isSet := t.files[file.Path].Constants[column.Name]
		if texts[i] = text; !isSet {
			texts[i] = column.Default
		}
		differ = differ || texts[i] != texts[0] && literalOrNull(texts[i]) != literalOrNull(texts[0])
	}
	switch {
	case options.standalone:
		return partitionValue(files, texts)
	case !differ:
		return literalOrNull(texts[0]), nil
	}
	return "CAST(" + textList(texts) + " AS " + typeOf(column) + "[])[CAST(file_index AS BIGINT) + 1]", nil
}

func literalOrNull(text *string) string {
	if text == nil {
		return "NULL"
	}
	return local.Literal(*text)
}

func (d *description) hasDeletes(files []fetched) bool {
	hasDeletedRows := func(file fetched) bool { return d.table.files[file.Path].Deleted != nil }
	return d.table != nil && slices.ContainsFunc(files, hasDeletedRows)
}

// notDeleted holds for the rows of some files that lie in none of the runs that loadDeletes lists. A row's key is its
// file's index above 40 bits of its position. Unlike a join, NOT IN keeps the rows in their order.
func notDeleted(paths []string, deleted string) string {
	files := fmt.Sprintf("(SELECT unnest(%s) AS path, unnest(range(%d)) AS n)", textList(paths), len(paths))
	return "(CAST(file_index AS BIGINT) << 40) + file_row_number NOT IN " +
		"(SELECT (n << 40) + unnest(range(CAST(first AS BIGINT), CAST(last AS BIGINT) + 1)) FROM " +
		deleted + " JOIN " + files + " USING (path))"
}

// loadDeletes gives the connection a table of the runs of deleted rows in the fetched files.
func (s *session) loadDeletes(ctx context.Context, o *opened) error {
	if !o.hasDeletes(o.parquet) {
		return nil
	}
	fields := []schema.Field{
		{Name: "path", Type: schema.Text}, {Name: "first", Type: schema.Integer},
		{Name: "last", Type: schema.Integer},
	}
	loaded, err := s.conn.Load(ctx, fields, func(add func([]schema.Value) error) error {
		for _, file := range o.parquet {
			for first, last := range o.table.files[file.Path].DeletedRuns(o.Files[file.Path].Rows) {
				row := []schema.Value{schema.TextValue(file.Path), schema.IntValue(first), schema.IntValue(last)}
				if err := add(row); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil {
		o.deleted = local.Name(loaded.Path[0])
	}
	return err
}
