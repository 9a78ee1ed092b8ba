package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/typo"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Suspect is one entry of not_suspect: a value that is probably wrong, everywhere or in certain rows.
type Suspect struct {
	Value Scalar `json:"value"`
	// With holds the row's values of the check's By fields. Without them, any row with the value is meant.
	With       []Scalar `json:"with,omitempty"`
	Suggestion *Scalar  `json:"suggestion,omitempty"`
	Reason     *Scalar  `json:"reason,omitempty"`
}

func suspectRules() []Type {
	suspects := required("suspects", MatchKind, "the suspect values, the likeliest first")
	suspects.Members = []Param{
		required("value", ValueKind, "the value, as it is written"),
		optional("with", ValuesKind, "the row's values of the fields in by; without them, any row"),
		optional("suggestion", ValueKind, "what it probably should be"),
		optional("reason", ValueKind, "why it is suspect"),
	}
	return []Type{
		{
			Name: "not_suspect", Scope: RowLocal,
			Summary: "The value is not one of the listed suspects. " +
				"Inference lists the cells that look wrong in this way.",
			Params: []Param{
				fieldParam(), optional("by", FieldsKind, "the fields that tell a suspect's row from others"), suspects,
			},
			Example: "field: city, by: [id], " +
				"suspects: [{value: Lodnon, suggestion: London}, {value: Paris, with: [17]}]",
			says:  func(s Spec) string { return s.Field + " must not hold one of the values that look wrong" },
			check: checkSuspects,
			judge: byRow(notSuspect),
		},
		{
			Name: "no_null_markers", Scope: WholeContainer,
			Summary: "No field writes a missing value as one of some texts. " +
				"Several fields give one finding, without rows.",
			Params: []Param{
				required("fields", FieldsKind, "the fields to judge"),
				required("values", ValuesKind, "the texts that stand for a missing value"),
			},
			Example: `fields: [rate, count], values: [N/A, ":"]`,
			says: func(s Spec) string {
				return fmt.Sprintf("%s must not write a missing value as %s", abridged(s.Fields), listScalars(s.Values))
			},
			judge: noNullMarkers,
		},
	}
}

func checkSuspects(s Spec) error {
	for _, suspect := range s.Suspects {
		if len(suspect.With) > 0 && len(suspect.With) != len(s.By) {
			return refuse("suspects.with", "%s has %s for the %s in by; give one for each",
				suspect.Value, console.Count(len(suspect.With), "value"), console.Count(len(s.By), "field"))
		}
	}
	return nil
}

func notSuspect(e *Env) (rowTest, error) {
	field, err := e.field(anyType())
	if err != nil {
		return rowTest{}, err
	}
	by, err := e.Data.operands("by", e.Spec.By)
	if err != nil {
		return rowTest{}, err
	}
	faces := lists.Map(append([]sqlexpr.Operand{field}, by...), writtenOrTyped)
	var anywhere, inRows [][]schema.Value
	for _, suspect := range e.Spec.Suspects {
		tuple, err := e.tupleOf(suspect, faces)
		switch {
		case err != nil:
			return rowTest{}, err
		case len(tuple) == 1:
			anywhere = append(anywhere, tuple)
		default:
			inRows = append(inRows, tuple)
		}
	}
	var listed sqlexpr.Expr
	if len(anywhere) > 0 {
		listed = metric.AmongTuples(faces[:1], anywhere)
	}
	if len(inRows) > 0 {
		listed = sqlexpr.Or(listed, metric.AmongTuples(faces, inRows))
	}
	// A NULL in one of the by fields leaves the comparison unknown, and that row is no suspect.
	passes := sqlexpr.Test(sqlexpr.FnEq, sqlexpr.If(listed, sqlexpr.Int(1), sqlexpr.Int(0)), sqlexpr.Int(0))
	return rowTest{asserted: present(field), passes: passes}, nil
}

// writtenOrTyped is the face in which examples show a field.
func writtenOrTyped(field sqlexpr.Operand) sqlexpr.Expr {
	if field.Field.Type.IsOpaque() {
		return field.Written
	}
	return field.Presence()
}

func (e *Env) tupleOf(suspect Suspect, faces []sqlexpr.Expr) ([]schema.Value, error) {
	scalars := append([]Scalar{suspect.Value}, suspect.With...)
	tuple := make([]schema.Value, len(scalars))
	for i, scalar := range scalars {
		if scalar.Kind == None {
			continue
		}
		var err error
		if tuple[i], err = sqlexpr.Coerce(scalar.Text, faces[i].Type(), e.Data.Zone); err != nil {
			return nil, refuse("suspects", "%s is not of its field's type: %w", scalar, err)
		}
	}
	return tuple, nil
}

// Hint is what a check can tell of one failing row, beyond that it fails.
type Hint struct {
	// Rank orders a check's rows, the likeliest to be wrong first.
	Rank int
	// Suggestion is what the judged value probably should be, and Reason why it is suspect. Either may be empty.
	Suggestion, Reason string
}

// HintFor explains a failing row. It goes by the row as it is shown, so a masked row gets no hint.
func (s Spec) HintFor(row schema.Row) Hint {
	value, _ := row.Get(s.Field)
	switch s.Rule {
	case "not_suspect":
		for rank, suspect := range s.Suspects {
			if suspect.Value.Text == value.Text && suspect.isIn(row, s.By) {
				return Hint{Rank: rank, Suggestion: suspect.Suggestion.text(), Reason: suspect.Reason.text()}
			}
		}
	case "expected_values":
		meant, ok := typo.Correct(value.Text, lists.Map(s.Values, Scalar.String))
		if ok && !value.Type.IsNumeric() {
			return Hint{Suggestion: meant}
		}
	}
	return Hint{}
}

func (s Suspect) isIn(row schema.Row, by []string) bool {
	return len(s.With) == 0 || slices.EqualFunc(s.With, by, func(with Scalar, field string) bool {
		value, _ := row.Get(field)
		return value.Text == with.Text
	})
}

func (s *Scalar) text() string {
	if s == nil {
		return ""
	}
	return s.Text
}

func noNullMarkers(e *Env) (Verdict, error) {
	fields, err := e.judged()
	if err != nil {
		return Verdict{}, err
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	markers := lists.Map(e.Spec.Values, func(marker Scalar) schema.Value { return schema.TextValue(marker.Text) })
	counts, err := e.aggregate(e.Data, in, lists.Map(fields, func(field sqlexpr.Operand) sqlexpr.Expr {
		return sqlexpr.CountWhere(sqlexpr.In{Value: field.Written, List: markers})
	})...)
	if err != nil {
		return Verdict{}, err
	}
	var cells int64
	var marked []string
	for i, field := range fields {
		if n := count(counts[i]); n > 0 {
			cells, marked = cells+n, append(marked, field.Field.Name)
		}
	}
	verdict := Verdict{Observed: schema.IntValue(cells), Message: "no cell holds such a text"}
	if cells > 0 {
		quote := func(marker schema.Value) string { return fmt.Sprintf("%q", marker.Text) }
		quoted := strings.Join(lists.Map(markers, quote), ", ")
		verdict.Failed = true
		verdict.Message = fmt.Sprintf("a missing value is written as %s in %s of %s",
			quoted, console.Count(cells, "cell"), abridged(marked))
		if e.Data.Container.Kind == schema.FilePattern {
			verdict.Message += fmt.Sprintf("; to read it as NULL, set null_values: [%s] or pass --null-value", quoted)
		}
	}
	return verdict, nil
}
