// Package diffreport writes how two containers differ: as text, as Markdown for a pull request, or as JSON.
package diffreport

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Format is a way to write a Diff.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
)

// Diff is how container B differs from container A. Its JSON form is a public interface.
type Diff struct {
	Equal     bool                `json:"equal"`
	A         DiffContainer       `json:"a"`
	B         DiffContainer       `json:"b"`
	Filter    string              `json:"filter,omitempty"`
	Key       report.List[string] `json:"key"`
	KeyOrigin rule.KeyOrigin      `json:"key_origin" enum:"given,declared,discovered,none"`

	OnlyA         int64 `json:"only_a"`
	OnlyB         int64 `json:"only_b"`
	Changed       int64 `json:"changed"`
	Unchanged     int64 `json:"unchanged"`
	AmbiguousKeys int64 `json:"ambiguous_keys" doc:"Repeated keys whose rows differ"`

	Fields        report.List[ChangedField] `json:"fields" doc:"The fields in which some row changed, the most changed first"`
	FieldsAdded   report.List[TypedField]   `json:"fields_added" doc:"Only B has them"`
	FieldsRemoved report.List[TypedField]   `json:"fields_removed" doc:"Only A has them"`
	FieldsRetyped report.List[RetypedField] `json:"fields_retyped"`
	Compared      report.List[string]       `json:"fields_compared"`
	Examples      DiffExamples              `json:"examples"`

	Method           rule.DiffMethod `json:"method" enum:"checksums,in_source,streaming"`
	RowsFetched      int64           `json:"rows_fetched" doc:"The rows that came out of the sources"`
	ChecksumsFetched int64           `json:"checksums_fetched"`

	// result has the examples with their types, which text and Markdown need.
	result rule.DiffResult
}

// DiffContainer is one side of a diff.
type DiffContainer struct {
	Datastore string `json:"datastore"`
	Container string `json:"container"`
	Rows      int64  `json:"rows"`
	LeftOut   string `json:"left_out,omitempty" doc:"Names the lines of text files that were taken for no records"`
}

// ChangedField says in how many rows a field changed, and how.
type ChangedField struct {
	Name string `json:"name"`
	rule.FieldChanges
	LargestChange float64     `json:"largest_change,omitempty" doc:"In seconds for a time. A masked field has none"`
	Example       *ChangedRow `json:"example,omitempty"`
}

// TypedField is a field that only one side has.
type TypedField struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// RetypedField is a field with its type on each side.
type RetypedField struct {
	Name   string `json:"name"`
	A      string `json:"a"`
	B      string `json:"b"`
	Counts bool   `json:"counts" doc:"False across two kinds of source, where only the values decide"`
}

// DiffExamples are the differing rows with the least keys.
type DiffExamples struct {
	OnlyA   report.List[json.RawMessage] `json:"only_a"`
	OnlyB   report.List[json.RawMessage] `json:"only_b"`
	Changed report.List[ChangedRow]      `json:"changed"`
}

// ChangedRow holds three objects: a row's key, and the values that differ on each side.
type ChangedRow struct {
	Key json.RawMessage `json:"key"`
	A   json.RawMessage `json:"a"`
	B   json.RawMessage `json:"b"`
}

// New makes the report of a result.
func New(result rule.DiffResult, filter string, a, b DiffContainer) Diff {
	a.Rows, b.Rows = result.Rows[0], result.Rows[1]
	a.LeftOut, b.LeftOut = result.LeftOut[0], result.LeftOut[1]
	return Diff{
		Equal: result.Equal, A: a, B: b, Filter: filter, Key: result.Key, KeyOrigin: result.KeyOrigin,
		OnlyA: result.OnlyA, OnlyB: result.OnlyB, Changed: result.Changed,
		Unchanged:     a.Rows - result.OnlyA - result.Changed,
		AmbiguousKeys: result.AmbiguousKeys,
		Fields:        lists.Map(result.Fields, changedField),
		FieldsAdded:   lists.Map(result.Added, typedField),
		FieldsRemoved: lists.Map(result.Removed, typedField),
		FieldsRetyped: lists.Map(result.Retyped, retypedField),
		Compared:      result.Compared,
		Examples: DiffExamples{
			OnlyA:   lists.Map(result.ExamplesOnlyA, schema.Row.Plain),
			OnlyB:   lists.Map(result.ExamplesOnlyB, schema.Row.Plain),
			Changed: lists.Map(result.ExamplesChanged, changedRow),
		},
		Method: result.Method, RowsFetched: result.Fetched, ChecksumsFetched: result.Checksums, result: result,
	}
}

func typeName(field schema.Field) string { return cmp.Or(field.Native, string(field.Type)) }

func typedField(field schema.Field) TypedField { return TypedField{field.Name, typeName(field)} }

func retypedField(field rule.RetypedField) RetypedField {
	retyped := RetypedField{Name: field.A.Name, A: typeName(field.A), B: typeName(field.B), Counts: field.Counts}
	if retyped.A == retyped.B { // two engines may mean different things by one name
		retyped.A, retyped.B = string(field.A.Type), string(field.B.Type)
	}
	return retyped
}

func changedRow(row rule.ChangedRow) ChangedRow {
	return ChangedRow{Key: row.Key.Plain(), A: row.A.Plain(), B: row.B.Plain()}
}

func changedField(field rule.FieldDiff) ChangedField {
	changed := ChangedField{Name: field.Field.Name, FieldChanges: field.FieldChanges, LargestChange: field.Largest}
	if field.Example != nil {
		changed.Example = new(changedRow(*field.Example))
	}
	return changed
}

// Write writes the report. The style is that of the terminal, for text.
func (d Diff) Write(w io.Writer, format Format, style console.Style) error {
	if format == JSON {
		return report.WriteJSON(w, d)
	}
	text := d.text(style)
	if format == Markdown {
		text = d.markdown()
	}
	_, err := io.WriteString(w, text)
	return err
}
