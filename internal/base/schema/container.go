package schema

import (
	"encoding/json"
	"strings"
	"time"
)

// Field is a column.
type Field struct {
	Name     string `json:"name"`
	Type     Type   `json:"type"`
	Native   string `json:"native,omitempty"` // the engine's own spelling of the type
	Nullable bool   `json:"nullable"`
	// Precision and Scale are a decimal's digits. A time's Scale is its digits after the second.
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Parent names the top-level field that holds a nested member such as address.city.
	Parent string `json:"parent,omitempty"`
	// Untyped marks a text file's field in which no value has been seen.
	// It is Text, and a check may read it as any type.
	Untyped bool `json:"untyped,omitempty"`
	// Doubt gives the cause and the cure when a text file's values can be read in two ways, as 03/04/2026 can.
	// Such a field can only be read as written.
	Doubt string `json:"doubt,omitempty"`
	// DecimalComma marks a text file's number that has a comma, and not a point, before its fraction.
	DecimalComma bool `json:"decimal_comma,omitempty"`
}

// Kind says what a container is in its source.
type Kind string

// The kinds of container.
const (
	Table            Kind = "table"
	View             Kind = "view"
	MaterializedView Kind = "materialized_view"
	FilePattern      Kind = "file"
	Computed         Kind = "computed"
)

// Container is a table, a view or a file pattern, as its source describes it.
type Container struct {
	// Name is unique in the datastore: "table" in the default schema, else "schema.table".
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Path is how the source finds it: the parts of a table's qualified name, or a file pattern's identity.
	// A computed container's is the schema in which its query's bare names resolve, or empty for the connection's.
	Path []string `json:"path,omitempty"`
	// Query is the SELECT that defines a computed container.
	Query string `json:"query,omitempty"`
	// Fields is empty for a file pattern that has not been inspected yet.
	Fields []Field `json:"fields,omitempty"`

	PrimaryKey []string   `json:"primary_key,omitempty"`
	UniqueKeys [][]string `json:"unique_keys,omitempty"`
	// KeysEnforced means that the engine holds PrimaryKey and UniqueKeys true of every row that a query sees.
	KeysEnforced bool        `json:"keys_enforced,omitempty"`
	References   []Reference `json:"references,omitempty"`
	// Lineage is what a view reads. It is nil for other kinds, and for a view that was listed without one.
	Lineage *Lineage `json:"lineage,omitempty"`
	// Ancestors names the tables that it inherits from, at any remove. Its rows are among theirs.
	Ancestors []string `json:"ancestors,omitempty"`
	// Overloads names the users' functions in its database that are named like a built-in one of any engine.
	Overloads []string `json:"overloads,omitempty"`

	// SchemaTime and DataSignal are opaque tokens, compared for inequality. Empty means unknown.
	SchemaTime string `json:"schema_time,omitempty"`
	DataSignal string `json:"data_signal,omitempty"`
	// SharedSignal means that DataSignal also moves when other containers change, so it cannot prove this one fresh.
	SharedSignal bool `json:"shared_signal,omitempty"`
	// EstimatedRows is the engine's guess, and nil where it has none. It is never a count.
	EstimatedRows *int64 `json:"estimated_rows,omitempty"`
	// CountedRows is its size as the running operation has counted it, in another snapshot. It is mostly nil.
	CountedRows *int64 `json:"-"`

	Files []File `json:"files,omitempty"`
	// FolderFields gives the fields whose values a table's key=value folders hold, where the key is not the field's
	// name. A key with no fields may hold any field's values.
	FolderFields map[string][]string `json:"folder_fields,omitempty"`
	// Settings is what a person set for reading the files; Layout is what is in force, worked-out parts included.
	Settings FileSettings `json:"settings,omitzero"`
	Layout   FileSettings `json:"layout,omitzero"`
	// Memo is what the source learned and wants handed back. It never holds a row's values.
	Memo json.RawMessage `json:"memo,omitempty"`

	// Unloadable gives the cause and the cure when the container is listed but cannot be opened.
	Unloadable string `json:"unloadable,omitempty"`
}

// Reference is a declared foreign key.
type Reference struct {
	Fields    []string `json:"fields"`
	Container string   `json:"container"`
	To        []string `json:"to"`
}

// File is one file of a pattern. A change of size, time or tag makes it another file.
type File struct {
	Path     string    `json:"path"` // relative to the datastore's root, with slashes
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	Tag      string    `json:"tag,omitempty"` // an object store's content tag
	// Inode spells a local file's inode and when that last changed, which shows a write that restored the file's time.
	// A new owner or mount changes it too, so it ends only what was learned of the file.
	Inode string `json:"inode,omitempty"`
}

// FieldNames lists the names of c's fields in order.
func (c Container) FieldNames() []string {
	names := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		names[i] = field.Name
	}
	return names
}

// Field finds a field by the name that a person wrote. See Match.
func (c Container) Field(name string) (Field, bool) {
	for i := range c.Fields { // most names are exact, which needs no list of all
		if c.Fields[i].Name == name {
			return c.Fields[i], true
		}
	}
	if i := Match(name, c.FieldNames()); i >= 0 {
		return c.Fields[i], true
	}
	return Field{}, false
}

// Match finds name among names: an exact match wins, else the one name that differs only in letter case.
// It returns -1 when there is none or several.
func Match(name string, names []string) int {
	found, alike := -1, 0
	for i, candidate := range names {
		if candidate == name {
			return i
		}
		if strings.EqualFold(candidate, name) {
			found, alike = i, alike+1
		}
	}
	if alike != 1 {
		return -1
	}
	return found
}
