package rule

import (
	"fmt"
	"math/big"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func valueRules() []Type {
	limit := required("value", ValueKind, "the limit: a number or a time")
	return []Type{
		{
			Name: "expected_values", Scope: RowLocal, Summary: "The value is in the list.",
			Params:  []Param{fieldParam(), required("values", ValuesKind, "the allowed values")},
			Example: "field: status, values: [new, paid, void]",
			says:    func(s Spec) string { return s.Field + " must be one of " + listScalars(s.Values) },
			judge:   byRow(expectedValues),
		},
		{
			Name: "equal_to", Scope: RowLocal, Summary: "The value equals a constant.",
			Params:  []Param{fieldParam(), required("value", ValueKind, "the constant"), toleranceParam()},
			Example: "field: currency, value: EUR",
			says: func(s Spec) string {
				return fmt.Sprintf("%s must equal %s%s", s.Field, s.Value, s.toleranceWords())
			},
			judge: byValue(anyType, equalTo),
		},
		limitRule("greater_than", "The value is above a limit.", greater(), limit,
			booleanParam("inclusive", "false", "the limit itself passes")),
		limitRule("less_than", "The value is below a limit.", less(), limit,
			booleanParam("inclusive", "false", "the limit itself passes")),
		{
			Name: "between", Scope: RowLocal, Summary: "The number or time is within two limits.",
			Params: []Param{
				fieldParam(),
				required("min", ValueKind, "the lower limit"),
				required("max", ValueKind, "the upper limit"),
				booleanParam("inclusive", "true", "the limits themselves pass"),
			},
			Example: "field: amount, min: 0, max: 10000",
			says: func(s Spec) string {
				if !s.inclusive(true) {
					return fmt.Sprintf("%s must be above %s and below %s", s.Field, s.Min, s.Max)
				}
				return fmt.Sprintf("%s must be between %s and %s", s.Field, s.Min, s.Max)
			},
			judge: byValue(aNumberOrTime, between),
		},
		limitRule("min_value", "The value is at least a limit.", greater().orEqual(), limit),
		limitRule("max_value", "The value is at most a limit.", less().orEqual(), limit),
		signRule("positive", "The number is above 0.", greater()),
		signRule("not_negative", "The number is 0 or above.", greater().orEqual()),
	}
}

// direction is one side of a limit.
type direction struct {
	fn    sqlexpr.Func
	words string
}

func greater() direction { return direction{sqlexpr.FnGt, "greater than"} }
func less() direction    { return direction{sqlexpr.FnLt, "less than"} }

func (d direction) orEqual() direction {
	if d.upward() {
		return direction{sqlexpr.FnGe, "at least"}
	}
	return direction{sqlexpr.FnLe, "at most"}
}

func (d direction) upward() bool { return d.fn == sqlexpr.FnGt || d.fn == sqlexpr.FnGe }

// in applies a check's inclusive parameter.
func (d direction) in(s Spec, byDefault bool) direction {
	if s.inclusive(byDefault) {
		return d.orEqual()
	}
	return d
}

func (s Spec) inclusive(byDefault bool) bool {
	if s.Inclusive == nil {
		return byDefault
	}
	return *s.Inclusive
}

func limitRule(name, summary string, side direction, params ...Param) Type {
	return Type{
		Name: name, Scope: RowLocal, Summary: summary,
		Params: append([]Param{fieldParam()}, params...), Example: "field: quantity, value: 10",
		says: func(s Spec) string { return fmt.Sprintf("%s must be %s %s", s.Field, side.in(s, false).words, s.Value) },
		judge: byValue(aNumberOrTime, func(e *Env, field sqlexpr.Operand) (sqlexpr.Expr, error) {
			return e.compare(field, side.in(e.Spec, false).fn, "value", e.Spec.Value)
		}),
	}
}

func signRule(name, summary string, side direction) Type {
	return Type{
		Name: name, Scope: RowLocal, Summary: summary, Params: []Param{fieldParam()}, Example: "field: quantity",
		says: func(s Spec) string { return fmt.Sprintf("%s must be %s 0", s.Field, side.words) },
		judge: byValue(aNumber, func(_ *Env, field sqlexpr.Operand) (sqlexpr.Expr, error) {
			return sqlexpr.Compare(side.fn, field.Typed, sqlexpr.Int(0)), nil
		}),
	}
}

func between(e *Env, field sqlexpr.Operand) (sqlexpr.Expr, error) {
	low, err := e.compare(field, greater().in(e.Spec, true).fn, "min", e.Spec.Min)
	if err != nil {
		return nil, err
	}
	high, err := e.compare(field, less().in(e.Spec, true).fn, "max", e.Spec.Max)
	return sqlexpr.And(low, high), err
}

func equalTo(e *Env, field sqlexpr.Operand) (sqlexpr.Expr, error) {
	if e.Spec.Tolerance == nil {
		return e.compare(field, sqlexpr.FnEq, "value", e.Spec.Value)
	}
	if field.Field.Untyped {
		field = field.As(aNumberOrTime().like(e.Spec.Value).types[0])
	}
	value, err := e.value("value", *e.Spec.Value, field)
	if err != nil {
		return nil, err
	}
	if middle, isNumber := value.Rat(); isNumber && e.Spec.Tolerance.margin(middle) != nil {
		tolerance := e.Spec.Tolerance.margin(middle)
		// The ends are worked out exactly here, so that no engine's arithmetic rounds them.
		low := schema.RatValue(new(big.Rat).Sub(middle, tolerance))
		high := schema.RatValue(middle.Add(middle, tolerance))
		return sqlexpr.And(
			sqlexpr.Compare(sqlexpr.FnGe, field.Typed, sqlexpr.Lit(low)),
			sqlexpr.Compare(sqlexpr.FnLe, field.Typed, sqlexpr.Lit(high))), nil
	}
	return e.near("value", field.Comparable(), sqlexpr.Lit(value))
}

// listedValues is a list of parameters, read for one field.
type listedValues struct {
	typed []schema.Value
	// markers are entries that are not of a text file's field's type, such as N/A. They match as written.
	markers []schema.Value
}

func (e *Env) listed(field sqlexpr.Operand, scalars ...Scalar) (listedValues, error) {
	var list listedValues
	for _, scalar := range scalars {
		if scalar.Kind == None {
			continue
		}
		value, err := e.value("values", scalar, field)
		switch {
		case err == nil:
			list.typed = append(list.typed, value)
		case fitting(field) != nil:
			list.markers = append(list.markers, schema.TextValue(scalar.Text))
		default:
			return list, err
		}
	}
	return list, nil
}

// holds is true where the field's value is in the list. It is not NULL where the field has a value.
func (e *Env) holds(list listedValues, field sqlexpr.Operand) (sqlexpr.Expr, error) {
	var tests []sqlexpr.Expr
	var same []schema.Value
	own := field.Comparable()
	for _, value := range list.typed {
		if value.Text != schema.NaN || value.Type != schema.Float {
			if value.Type == own.Type() || value.Type.IsNumeric() {
				same = append(same, value)
				continue
			}
			test, err := e.relate("values", own, sqlexpr.FnEq, sqlexpr.Lit(value))
			if err != nil {
				return nil, err
			}
			tests = append(tests, test)
		}
	}
	if len(same) > 0 {
		tests = append(tests, sqlexpr.In{Value: own, List: same})
	}
	if len(tests) == 0 {
		tests = append(tests, sqlexpr.Bool(false))
	}
	typed := sqlexpr.And(fitting(field), sqlexpr.Or(tests...))
	if len(list.markers) == 0 {
		return typed, nil
	}
	return sqlexpr.Or(typed, sqlexpr.In{Value: field.Written, List: list.markers}), nil
}

func expectedValues(e *Env) (rowTest, error) {
	field, err := e.field(anyType())
	if err != nil {
		return rowTest{}, err
	}
	list, err := e.listed(field, e.Spec.Values...)
	if err != nil {
		return rowTest{}, err
	}
	passes, err := e.holds(list, field)
	return rowTest{asserted: present(field), passes: passes}, err
}
