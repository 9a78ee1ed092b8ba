package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/source/lake"
)

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

// readerFeatures are those that Assay implements. Writers turn on the variant features for tables that have no such
// column, so a variant is refused by its type instead.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck",
	"typeWidening", "typeWidening-preview", "variantType", "variantType-preview",
	"variantShredding", "variantShredding-preview",
}

func (p *protocol) check() error {
	const newestReader = 3
	if p.MinReaderVersion > newestReader {
		return lake.Unsupported(lake.Delta, fmt.Sprintf("reader version %d", p.MinReaderVersion))
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(readerFeatures, feature) {
			return lake.Unsupported(lake.Delta, "the reader feature "+feature)
		}
	}
	return nil
}

type metadata struct {
	ID               string
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

// dataType is a type's name, or an object that describes a nested type.
type dataType struct {
	Type                            string
	Fields                          []structField
	ElementType, KeyType, ValueType *dataType
}

type structField struct {
	Name     string
	Type     *dataType
	Metadata struct {
		ID           int64  `json:"delta.columnMapping.id"`
		PhysicalName string `json:"delta.columnMapping.physicalName"`
	}
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	type plain dataType
	return json.Unmarshal(data, (*plain)(t))
}

var primitives = map[string]string{
	"string": "VARCHAR", "long": "BIGINT", "integer": "INTEGER", "short": "SMALLINT", "byte": "TINYINT",
	"float": "FLOAT", "double": "DOUBLE", "boolean": "BOOLEAN", "binary": "BLOB", "date": "DATE",
	"timestamp": "TIMESTAMPTZ", "timestamp_ntz": "TIMESTAMP", "void": "VARCHAR",
}

// mapping is a table's column mapping mode: none, name or id.
type mapping string

func (m *metadata) columns(p *protocol) ([]lake.Column, error) {
	if provider := cmp.Or(m.Format.Provider, "parquet"); provider != "parquet" {
		return nil, lake.Unsupported(lake.Delta, "data files in "+provider)
	}
	var root dataType
	if err := json.Unmarshal([]byte(m.SchemaString), &root); err != nil {
		return nil, lake.Damaged(lake.Delta, "its schema cannot be parsed: %w", err)
	}
	mode := mapping("none")
	if p.MinReaderVersion >= 2 { // below that, the property has no effect
		mode = cmp.Or(mapping(m.Configuration["delta.columnMapping.mode"]), mode)
	}
	if mode != "none" && mode != "name" && mode != "id" {
		return nil, lake.Unsupported(lake.Delta, "the column mapping mode "+string(mode))
	}
	table, err := mode.column(&root)
	for i, column := range table.Children {
		table.Children[i].Partition = lists.ContainsFold(m.PartitionColumns, column.Name)
	}
	return table.Children, err
}

func (m mapping) column(t *dataType) (lake.Column, error) {
	if t == nil {
		return lake.Column{}, lake.Damaged(lake.Delta, "a column of its schema has no type")
	}
	switch t.Type {
	case "struct":
		return m.nested(lake.Struct, t.Fields...)
	case "array":
		return m.nested(lake.List, structField{Type: t.ElementType})
	case "map":
		return m.nested(lake.Map, structField{Type: t.KeyType}, structField{Type: t.ValueType})
	}
	if decimal, ok := lake.DecimalType(t.Type); ok {
		return lake.Column{Type: decimal}, nil
	}
	if primitives[t.Type] == "" {
		return lake.Column{}, lake.Unsupported(lake.Delta, "the type "+t.Type)
	}
	return lake.Column{Type: primitives[t.Type]}, nil
}

func (m mapping) nested(kind lake.Kind, fields ...structField) (lake.Column, error) {
	parent := lake.Column{Kind: kind}
	for _, field := range fields {
		child, err := m.column(field.Type)
		if err != nil {
			return lake.Column{}, err
		}
		child.Name, child.Stored = field.Name, []string{field.Name}
		if m != "none" {
			child.Stored[0] = cmp.Or(field.Metadata.PhysicalName, field.Name)
		}
		if m == "id" {
			child.ID = field.Metadata.ID
		}
		parent.Children = append(parent.Children, child)
	}
	return parent, nil
}
