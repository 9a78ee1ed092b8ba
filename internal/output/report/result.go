// Package report holds the result of an operation, decides its exit code, and writes it for people and programs.
package report

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Result is what a sync, profile or scan found. Everything in it has passed the masking gate.
type Result struct {
	Operation Operation `json:"operation"`
	// Incidents are those that a scan opened, saw again or mended.
	Incidents  []Incident      `json:"incidents,omitempty"`
	Containers List[Container] `json:"containers"`
	// Notes are remarks on the whole operation, such as that its tags matched nothing.
	Notes []string `json:"notes,omitempty"`
}

// Operation says which run a result belongs to.
type Operation struct {
	ID        int64     `json:"id"`
	Type      string    `json:"type"`   // sync, profile or scan
	Status    string    `json:"status"` // queued, running, success, failure or aborted
	Datastore string    `json:"datastore"`
	Started   time.Time `json:"started_at,omitzero"`
	Seconds   float64   `json:"seconds"`
	// Error says why the operation as a whole failed.
	Error  string `json:"error,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
	// NotKept means that it ran in a throwaway state, as a scan of standard input does.
	NotKept bool `json:"-"`
}

// Container is one container's part of a result.
type Container struct {
	Name   string      `json:"name"`
	Kind   schema.Kind `json:"kind,omitempty"`
	Status string      `json:"status"` // available, changed, inaccessible or unloadable
	// Records counts the rows that a scan read, and those of Reused. For a profile it is the container's size.
	Records  int64       `json:"records"`
	Reused   scan.Reused `json:"reused,omitzero"`
	Profiled bool        `json:"profiled"`
	// Error gives the cause and the cure when the container could not be evaluated.
	Error  Nullable    `json:"error"`
	Fields List[Field] `json:"fields"`
	Checks List[Check] `json:"checks"`

	// PassedRowsRefused means that it was evaluated, and that Error only says why it has no file of passed rows.
	PassedRowsRefused bool `json:"-"`
	// Limited means that the read stopped at the record limit, so that a pass speaks only of the rows before it.
	Limited bool `json:"limited,omitempty"`
	// ActiveChecks counts all of the container's active checks, selected or not.
	ActiveChecks int `json:"active_checks"`
	// Inferred counts the checks that this operation inferred.
	Inferred int `json:"inferred,omitempty"`
	// ProfileReason says why it was or was not profiled, as a clause: "new", "schema unchanged".
	ProfileReason string  `json:"profile_reason,omitempty"`
	SavedSeconds  float64 `json:"saved_seconds,omitempty"`
	// Stale means that the data has changed since the last profile.
	Stale bool `json:"stale,omitempty"`
	// Key names the fields that identify a record; example rows show them first.
	Key []string `json:"key,omitempty"`

	// Files counts a pattern's files, and Layout is how they are read, worked-out parts included.
	Files       int                 `json:"files,omitempty"`
	Layout      schema.FileSettings `json:"layout,omitzero"`
	BrokenFiles []BrokenFile        `json:"broken_files,omitempty"`
	// BrokenRowCount counts the lines that are not records, and BrokenRows holds the first of them.
	BrokenRowCount int64       `json:"broken_row_count,omitempty"`
	BrokenRows     []BrokenRow `json:"broken_rows,omitempty"`

	// Changes are what the sync found, each as a clause: "new", "field note added".
	Changes []string `json:"changes,omitempty"`
	// Notes are remarks such as "read in full: it has no incremental identifier".
	Notes []string `json:"notes,omitempty"`
	// SQL holds the queries that a dry run would send.
	SQL []string `json:"sql,omitempty"`
	// BytesBilled is what a source that bills by bytes charged for its queries. In a dry run, BytesEstimated is the
	// most that those in SQL would cost.
	BytesBilled    int64 `json:"bytes_billed,omitempty"`
	BytesEstimated int64 `json:"bytes_estimated,omitempty"`
}

// Field is a container's field.
type Field struct {
	Name   string      `json:"name"`
	Type   schema.Type `json:"type"`
	Native string      `json:"native,omitempty"`
	Masked bool        `json:"masked,omitempty"`
	// Doubt gives the cause and the cure when a text file's values can be read in two ways.
	Doubt string   `json:"doubt,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// Statistics is set by Container.AddProfile.
	*Statistics
}

// Check is one check's verdict. In a dry run and in a profile's list of inferred checks the outcome is skipped.
type Check struct {
	Name   string       `json:"name"`
	Rule   string       `json:"rule"`
	Fields List[string] `json:"fields"`
	Origin string       `json:"origin"` // authored or inferred

	Outcome  scan.Outcome  `json:"outcome"`
	Asserted *int64        `json:"asserted"`
	Failing  *int64        `json:"failing"`
	Observed Figure        `json:"observed"`
	Message  string        `json:"message"`
	Examples List[Example] `json:"examples"`

	Severity rule.Severity `json:"severity"`
	// Suspect means that the failing rows are only unusual, not certainly wrong.
	Suspect bool `json:"suspect,omitempty"`
	// Expects says in words what the check asks for.
	Expects     string `json:"expects,omitempty"`
	Description string `json:"description,omitempty"`
	// Reads lists every field that the check reads, so that example rows can show them.
	Reads []string `json:"-"`
	// Evidence is why an inferred check was kept, and Confidence, from 0 to 1, is how sure that is.
	Evidence   string  `json:"evidence,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
	// Source says where a Metadata check's figure came from.
	Source string      `json:"source,omitempty"`
	Band   *band.Range `json:"band,omitempty"`
	// Unresolved counts the active faults that earlier reads found and that this incremental read did not cover.
	Unresolved int64 `json:"unresolved,omitempty"`
	// Locus is the load and segment in which the fault lies.
	load.Locus
	// File names the file that was judged, where each is judged on its own.
	File string `json:"file,omitempty"`
	// At is the file and line at which the check was written.
	At  string `json:"at,omitempty"`
	SQL string `json:"sql,omitempty"`
}

// BrokenFile is a file that cannot be read at all.
type BrokenFile struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// BrokenRow is a line that is not a record of its file.
type BrokenRow struct {
	File  string `json:"file"`
	Line  int64  `json:"line"`
	Cause string `json:"cause"`
}

// Example is a failing row. In JSON it is an object of its cells, with _file, _line, _suggestion and _reason
// where they are known.
type Example struct {
	Row  schema.Row
	File string
	Line int64
	// Hint is set for a suspect.
	Hint rule.Hint
}

// MarshalJSON implements json.Marshaler.
func (e Example) MarshalJSON() ([]byte, error) {
	row := slices.Clone(e.Row)
	add := func(name string, value schema.Value) {
		if _, taken := row.Get(name); !taken {
			row = append(row, schema.Cell{Field: name, Value: value})
		}
	}
	if e.File != "" {
		add("_file", schema.TextValue(e.File))
	}
	if e.Line > 0 {
		add("_line", schema.IntValue(e.Line))
	}
	if e.Hint.Suggestion != "" {
		add("_suggestion", schema.TextValue(e.Hint.Suggestion))
	}
	if e.Hint.Reason != "" {
		add("_reason", schema.TextValue(e.Hint.Reason))
	}
	return row.Plain(), nil
}

// Figure is a value that is a bare, exact JSON value.
type Figure struct{ schema.Value }

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) { return f.Plain(), nil }

// Nullable is text that is null in JSON when it is empty.
type Nullable string

// MarshalJSON implements json.Marshaler.
func (n Nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// List is a slice that is [] in JSON when it is nil.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if l == nil {
		return []byte("[]"), nil
	}
	return json.Marshal([]T(l))
}
