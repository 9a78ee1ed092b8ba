package rule

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func textRules() []Type {
	return []Type{
		lengthRule("min_length", "The text has at least so many characters.", greater().orEqual()),
		lengthRule("max_length", "The text has at most so many characters.", less().orEqual()),
		{
			Name: "matches_pattern", Scope: RowLocal,
			Summary: "An RE2 pattern matches the text, anywhere unless it is anchored.",
			Params:  []Param{fieldParam(), required("pattern", PatternKind, "the pattern, in RE2 syntax")},
			Example: `field: sku, pattern: '^SKU-\d{6}$'`,
			says:    func(s Spec) string { return s.Field + " must match the pattern " + s.Pattern },
			judge:   byText(func(s Spec, text sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Matches(text, s.Pattern) }),
		},
		{
			Name: "is_type", Scope: RowLocal, Summary: "The text parses as a value of a type.",
			Params: []Param{
				fieldParam(),
				required("type", ChoiceKind, "the type").
					of("integer", "decimal", "boolean", "date", "timestamp", "uuid", "json"),
			},
			Example: "field: quantity, type: integer",
			says:    func(s Spec) string { return fmt.Sprintf("%s must be of type %s", s.Field, s.Type) },
			judge:   byRow(isType),
		},
	}
}

func lengthRule(name, summary string, side direction) Type {
	return Type{
		Name: name, Scope: RowLocal, Summary: summary,
		Params:  []Param{fieldParam(), required("value", CountKind, "the length, in characters")},
		Example: "field: country, value: 2",
		says: func(s Spec) string {
			return fmt.Sprintf("%s must have %s %s characters", s.Field, side.words, s.Value)
		},
		judge: byText(func(s Spec, text sqlexpr.Expr) sqlexpr.Expr {
			length := sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, text)
			return sqlexpr.Test(side.fn, length, sqlexpr.Lit(schema.RatValue(s.Value.number())))
		}),
	}
}

func isType(e *Env) (rowTest, error) {
	field, err := e.field(anyType())
	if err != nil {
		return rowTest{}, err
	}
	own, wanted := field.Field.Type, schema.Type(e.Spec.Type)
	passes := sqlexpr.ParsesAs(field.Written, wanted)
	// A field of the wanted type knows best: its file may spell dates and numbers in its own way.
	if own == wanted || own.IsTemporal() && wanted == schema.Timestamp ||
		own == schema.Integer && wanted == schema.Decimal {
		switch {
		case field.Fits == nil && own == schema.Decimal: // it may still hold NaN
		case field.Fits == nil:
			passes = sqlexpr.Bool(true)
		default:
			spelled := sqlexpr.Bool(true)
			if wider := WiderSpelling(field.Field); wider != "" && own == wanted {
				spelled = sqlexpr.Not(sqlexpr.Matches(field.Written, wider))
			}
			passes = sqlexpr.Case{
				Whens: []sqlexpr.When{{If: field.Fits, Then: spelled}},
				Else:  sqlexpr.And(passes, sqlexpr.Bool(own != wanted)),
			}
		}
	}
	return rowTest{asserted: present(field), passes: passes}, nil
}

// WiderSpelling is the pattern of the texts that fit a field but are written as a wider type: 5.0 or 1e3 for an
// integer, or midnight for a date. It is empty where the type has none.
func WiderSpelling(field schema.Field) string {
	switch {
	case field.Type == schema.Date:
		return ":"
	case field.Type != schema.Integer:
		return ""
	case field.DecimalComma:
		return "[,eE]"
	}
	return "[.eE]"
}
