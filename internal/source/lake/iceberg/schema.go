package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/source/lake"
)

// dataType is a type's name, or an object that describes a nested type or a whole schema.
type dataType struct {
	Type     string        `json:"type"`
	SchemaID int64         `json:"schema-id"`
	Fields   []structField `json:"fields"`
	Element  *dataType     `json:"element"`
	Key      *dataType     `json:"key"`
	Value    *dataType     `json:"value"`
}

type structField struct {
	ID      int64           `json:"id"`
	Name    string          `json:"name"`
	Type    *dataType       `json:"type"`
	Default json.RawMessage `json:"initial-default"`
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	type plain dataType
	return json.Unmarshal(data, (*plain)(t))
}

var primitives = map[string]string{
	"boolean": "BOOLEAN", "int": "INTEGER", "long": "BIGINT", "float": "FLOAT", "double": "DOUBLE",
	"date": "DATE", "time": "TIME", "timestamp": "TIMESTAMP", "timestamptz": "TIMESTAMPTZ",
	"timestamp_ns": "TIMESTAMP_NS", "timestamptz_ns": "TIMESTAMPTZ_NS",
	"string": "VARCHAR", "uuid": "UUID", "binary": "BLOB", "fixed": "BLOB", "unknown": "VARCHAR",
}

// mappedField is an entry of a table's name mapping, which finds columns in files that were written without ids.
type mappedField struct {
	ID     int64         `json:"field-id"`
	Names  []string      `json:"names"`
	Fields []mappedField `json:"fields"`
}

// storedNames has the names of the name mapping by field id.
type storedNames map[int64][]string

func (n storedNames) add(fields []mappedField) {
	for _, field := range fields {
		n[field.ID] = field.Names
		n.add(field.Fields)
	}
}

func (m *Metadata) columns() ([]lake.Column, error) {
	current := m.Schema
	isCurrent := func(s *dataType) bool { return s != nil && s.SchemaID == m.CurrentSchemaID }
	if i := slices.IndexFunc(m.Schemas, isCurrent); i >= 0 {
		current = m.Schemas[i]
	}
	names := storedNames{}
	if text := m.Properties["schema.name-mapping.default"]; text != "" {
		var mapping []mappedField
		if err := json.Unmarshal([]byte(text), &mapping); err != nil {
			return nil, lake.Damaged(lake.Iceberg, "its name mapping cannot be parsed: %w", err)
		}
		names.add(mapping)
	}
	table, err := names.column(current)
	return table.Children, err
}

func (n storedNames) column(t *dataType) (lake.Column, error) {
	if t == nil {
		return lake.Column{}, lake.Damaged(lake.Iceberg, "its schema is missing or incomplete")
	}
	switch t.Type {
	case "struct":
		return n.nested(lake.Struct, t.Fields...)
	case "list":
		return n.nested(lake.List, structField{Type: t.Element})
	case "map":
		return n.nested(lake.Map, structField{Type: t.Key}, structField{Type: t.Value})
	}
	if decimal, ok := lake.DecimalType(t.Type); ok {
		return lake.Column{Type: decimal}, nil
	}
	unsized, _, _ := strings.Cut(t.Type, "[")
	if primitives[unsized] == "" {
		return lake.Column{}, lake.Unsupported(lake.Iceberg, "the type "+t.Type)
	}
	return lake.Column{Type: primitives[unsized]}, nil
}

func (n storedNames) nested(kind lake.Kind, fields ...structField) (lake.Column, error) {
	parent := lake.Column{Kind: kind}
	for _, field := range fields {
		child, err := n.column(field.Type)
		if err != nil {
			return lake.Column{}, err
		}
		child.Name, child.ID, child.Stored = field.Name, field.ID, n[field.ID]
		if len(field.Default) > 0 && string(field.Default) != "null" {
			if child.Kind != lake.Primitive {
				return lake.Column{}, lake.Unsupported(lake.Iceberg, "a default value of a nested column")
			}
			child.Default = new(defaultText(field.Default, child.Type))
		}
		parent.Children = append(parent.Children, child)
	}
	return parent, nil
}

// defaultText spells a JSON value as the text that DuckDB casts to the type.
func defaultText(value json.RawMessage, typ string) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	if data, err := hex.DecodeString(text); err == nil && typ == "BLOB" {
		return lake.BlobText(data)
	}
	return text
}
