package files

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/jsontext"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/sql/local"
)

// int96 is the physical type in which Spark and Hive write instants. The engine takes it for a clock time.
const int96 = "INT96"

// schemaNode is a column or a group as a Parquet footer declares it.
type schemaNode struct {
	name, physical string
	// annotation is the converted type, such as LIST.
	annotation    string
	precision, id int64
	children      []schemaNode
}

// hasWideDecimal reports whether the node holds a decimal that the engine would round to a float.
func (n schemaNode) hasWideDecimal() bool {
	return n.precision > local.WideDigits || slices.ContainsFunc(n.children, schemaNode.hasWideDecimal)
}

// storedColumn is a column of a Parquet file, as a table's column is matched to it.
type storedColumn struct {
	Name string    `json:"name"`
	ID   int64     `json:"id,omitempty"`
	Kind lake.Kind `json:"kind,omitempty"`
	// Children are a struct's members, a list's element, or a map's key and value.
	Children []storedColumn `json:"children,omitempty"`
}

// stored leaves out the repeated group that Parquet puts within a list or a map.
func (n schemaNode) stored() storedColumn {
	column, children := storedColumn{Name: n.name, ID: n.id}, n.children
	switch {
	case len(children) == 0:
	case n.annotation == "LIST":
		column.Kind = lake.List
		// In the lists of old writers, the repeated group is itself the element.
		repeated := children[0]
		if len(repeated.children) == 1 && repeated.name != "array" && repeated.name != n.name+"_tuple" {
			children = repeated.children
		}
	case strings.HasPrefix(n.annotation, "MAP") && len(children[0].children) == 2:
		column.Kind, children = lake.Map, children[0].children
	default:
		column.Kind = lake.Struct
	}
	column.Children = lists.Map(children, schemaNode.stored)
	return column
}

// readSchema gives the root of a file's schema, which the footer lists depth first.
func readSchema(ctx context.Context, conn *local.Conn, file []fetched) (schemaNode, error) {
	var rows [][]schema.Value
	query := `SELECT name, type, "precision", num_children, field_id, converted_type FROM parquet_schema(` +
		pathList(file) + ")"
	err := conn.Rows(ctx, query, func(row []schema.Value) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	if err != nil || len(rows) == 0 {
		return schemaNode{}, err
	}
	var next func() schemaNode
	next = func() schemaNode {
		node := schemaNode{name: rows[0][0].Text, physical: rows[0][1].Text, annotation: rows[0][5].Text}
		node.id, _ = rows[0][4].Int()
		node.precision, _ = rows[0][2].Int()
		children, _ := rows[0][3].Int()
		for rows = rows[1:]; children > 0 && len(rows) > 0; children-- {
			node.children = append(node.children, next())
		}
		return node
	}
	return next(), nil
}

// describeParquet gives a file's layout. The engine's description is corrected by the footer: it renames a column
// whose name differs from another's only in case, and misreads some types.
func describeParquet(ctx context.Context, conn *local.Conn, file []fetched, isOfTable bool) (*layout, error) {
	columns, err := conn.Describe(ctx, "FROM "+readParquet(file))
	if err != nil {
		return nil, err
	}
	if len(columns) > record.MaxFields {
		return nil, record.TooWide()
	}
	root, err := readSchema(ctx, conn, file)
	l := &layout{WideDecimals: root.hasWideDecimal()}
	l.addColumns(columns, root.children, nil)
	if isOfTable {
		l.Stored = lists.Map(root.children, schemaNode.stored)
	}
	return l, err
}

func (l *layout) addColumns(columns []local.Described, nodes []schemaNode, parent []string) {
	for i, column := range columns {
		node, field := schemaNode{name: column.Field.Name}, column.Field
		if len(nodes) == len(columns) {
			node = nodes[i]
		}
		switch {
		case node.physical == int96 && field.Type == schema.Timestamp:
			field.Type, field.Native = schema.TimestampTZ, int96
		case node.precision > local.WideDigits && field.Type == schema.Float:
			field.Type, field.Native = textType.Type, textType.Native
		}
		path := append(slices.Clone(parent), node.name)
		l.Members, l.Types = append(l.Members, path), append(l.Types, field)
		if len(path) < jsontext.MaxDepth {
			l.addColumns(column.Members, node.children, path)
		}
	}
}
