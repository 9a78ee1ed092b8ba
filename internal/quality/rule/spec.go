// Package rule holds the rule types. Each describes its parameters, asks for metrics and judges the numbers.
// None names an engine or writes SQL text.
package rule

// Spec is a rule type with its parameters: the part of a check that decides its verdict. Its JSON form has
// the keys of the checks file. Which parameters a type takes is in its Type.
type Spec struct {
	Rule string `json:"rule"`

	Field    string   `json:"field,omitempty"`
	Fields   []string `json:"fields,omitempty"`
	Other    string   `json:"other,omitempty"`
	MinField string   `json:"min_field,omitempty"`
	MaxField string   `json:"max_field,omitempty"`
	By       []string `json:"by,omitempty"`
	Key      []string `json:"key,omitempty"`

	Value     *Scalar  `json:"value,omitempty"`
	Values    []Scalar `json:"values,omitempty"`
	Min       *Scalar  `json:"min,omitempty"`
	Max       *Scalar  `json:"max,omitempty"`
	Tolerance *Scalar  `json:"tolerance,omitempty"`
	Inclusive *bool    `json:"inclusive,omitempty"`

	Pattern    string   `json:"pattern,omitempty"`
	Absent     bool     `json:"absent,omitempty"`
	Type       string   `json:"type,omitempty"`
	Parts      []string `json:"parts,omitempty"`
	Expression string   `json:"expression,omitempty"`
	Query      string   `json:"query,omitempty"`
	Ref        *Ref     `json:"ref,omitempty"`

	Aggregate  string `json:"aggregate,omitempty"`
	Measure    string `json:"measure,omitempty"`
	Comparison string `json:"comparison,omitempty"`
	Window     string `json:"window,omitempty"`
	Interval   string `json:"interval,omitempty"`
	Until      string `json:"until,omitempty"`
	MaxAge     string `json:"max_age,omitempty"` // a duration, or "learned"
	Estimate   bool   `json:"estimate,omitempty"`

	Sensitivity string `json:"sensitivity,omitempty"`

	// Types holds the types that expected_schema asks of some of its Fields.
	Types            map[string]string `json:"types,omitempty"`
	AllowOtherFields bool              `json:"allow_other_fields,omitempty"`

	Match     []Match `json:"match,omitempty"`
	Threshold *Scalar `json:"threshold,omitempty"`

	Suspects []Suspect `json:"suspects,omitempty"`

	GroupBy  []string `json:"group_by,omitempty"`
	Filter   string   `json:"filter,omitempty"`
	Native   bool     `json:"native,omitempty"`
	Coverage *Scalar  `json:"coverage,omitempty"`
	// MaxFailing is the number of rows that may fail a row rule.
	MaxFailing *Scalar  `json:"max_failing,omitempty"`
	Warn       *Level   `json:"warn,omitempty"`
	Severity   Severity `json:"severity,omitempty"`
}

// Ref is the other side of a rule that compares containers.
type Ref struct {
	Datastore  string   `json:"datastore,omitempty"` // empty means the check's own
	Container  string   `json:"container,omitempty"` // empty, where the rule allows it, means the check's own
	Field      string   `json:"field,omitempty"`
	Fields     []string `json:"fields,omitempty"`
	Filter     string   `json:"filter,omitempty"`
	Expression string   `json:"expression,omitempty"`
	GroupBy    []string `json:"group_by,omitempty"`
}

// Match is one field that entity_resolution compares.
type Match struct {
	Field      string  `json:"field"`
	Weight     *Scalar `json:"weight,omitempty"`
	Comparison string  `json:"comparison,omitempty"`
}

// Severity says whether a failure changes the exit code. The empty one means Error.
type Severity string

// The severities.
const (
	Error Severity = "error"
	Warn  Severity = "warn"
)
