package rule

import (
	"fmt"
	"math/big"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func fieldRules() []Type {
	other := required("other", FieldKind, "the field to compare with")
	return []Type{
		{
			Name: "equal_to_field", Scope: RowLocal, Summary: "The value equals another field's.",
			Params: []Param{
				fieldParam(), other, toleranceParam(),
				optional("inclusive", BooleanKind,
					"taken as on the other comparisons of fields; equal values pass either way"),
			},
			Example: "field: billed, other: paid, tolerance: 0.01",
			says: func(s Spec) string {
				return fmt.Sprintf("%s must equal %s%s", s.Field, s.Other, s.toleranceWords())
			},
			judge: byPair(anyType, func(e *Env, field, other sqlexpr.Operand) (sqlexpr.Expr, error) {
				return e.near("other", field.Comparable(), other.Comparable())
			}),
		},
		orderRule("greater_than_field", "The value is above another field's.", greater(), other),
		orderRule("less_than_field", "The value is below another field's.", less(), other),
		{
			Name: "between_fields", Scope: RowLocal, Summary: "The value is within two other fields', ends included.",
			Params: []Param{
				fieldParam(), required("min_field", FieldKind, "the field with the lower limit"),
				required("max_field", FieldKind, "the field with the upper limit"),
			},
			Example: "field: price, min_field: floor_price, max_field: list_price",
			says: func(s Spec) string {
				return fmt.Sprintf("%s must be between %s and %s", s.Field, s.MinField, s.MaxField)
			},
			judge: byRow(betweenFields),
		},
	}
}

func orderRule(name, summary string, side direction, other Param) Type {
	return Type{
		Name: name, Scope: RowLocal, Summary: summary,
		Params: []Param{
			fieldParam(), other, booleanParam("inclusive", "false", "equal values pass"), toleranceParam(),
		},
		Example: "field: shipped_at, other: ordered_at",
		says: func(s Spec) string {
			return fmt.Sprintf("%s must be %s %s%s", s.Field, side.in(s, false).words, s.Other, s.toleranceWords())
		},
		judge: byPair(aNumberOrTime, func(e *Env, field, other sqlexpr.Operand) (sqlexpr.Expr, error) {
			return e.beyond("other", field.Typed, side.in(e.Spec, false), other.Typed)
		}),
	}
}

func byPair(
	n func() need, passes func(e *Env, field, other sqlexpr.Operand) (sqlexpr.Expr, error),
) func(*Env) (Verdict, error) {
	return byRow(func(e *Env) (rowTest, error) {
		operands, err := e.related(n(), [2]string{"field", e.Spec.Field}, [2]string{"other", e.Spec.Other})
		if err != nil {
			return rowTest{}, err
		}
		test, err := passes(e, operands[0], operands[1])
		return typedTest(test, operands...), err
	})
}

// related finds fields, each given as its parameter and its name, that are compared with each other. One with
// no values yet is read as the type of one that has some.
func (e *Env) related(n need, fields ...[2]string) ([]sqlexpr.Operand, error) {
	if n.types == nil && e.Spec.Tolerance != nil {
		n = aNumberOrTime()
	}
	n = n.like(e.Spec.Tolerance)
	var known schema.Type
	for _, field := range fields {
		if operand, err := e.Data.Operand(field[1]); err == nil && !operand.Field.Untyped {
			known = operand.Field.Type
		}
	}
	operands := make([]sqlexpr.Operand, len(fields))
	for i, field := range fields {
		var err error
		if operands[i], err = e.Data.operand(field[0], field[1], n); err != nil {
			return nil, err
		}
		raw, _ := e.Data.Operand(field[1])
		if raw.Field.Untyped && (known.IsNumeric() || known.IsTemporal() ||
			known == schema.Boolean) {
			operands[i] = raw.As(known)
		}
	}
	return operands, nil
}

func betweenFields(e *Env) (rowTest, error) {
	s := e.Spec
	operands, err := e.related(aNumberOrTime(),
		[2]string{"field", s.Field}, [2]string{"min_field", s.MinField}, [2]string{"max_field", s.MaxField})
	if err != nil {
		return rowTest{}, err
	}
	low, err := e.relate("min_field", operands[0].Typed, sqlexpr.FnGe, operands[1].Typed)
	if err != nil {
		return rowTest{}, err
	}
	high, err := e.relate("max_field", operands[0].Typed, sqlexpr.FnLe, operands[2].Typed)
	return typedTest(sqlexpr.And(low, high), operands...), err
}

// near holds where value equals target, give or take the check's tolerance.
func (e *Env) near(param string, value, target sqlexpr.Expr) (sqlexpr.Expr, error) {
	if e.Spec.Tolerance == nil {
		return e.relate(param, value, sqlexpr.FnEq, target)
	}
	low, err := e.beyond(param, value, greater().orEqual(), target)
	if err != nil {
		return nil, err
	}
	high, err := e.beyond(param, value, less().orEqual(), target)
	return sqlexpr.And(low, high), err
}

// beyond holds where value is on one side of limit, which the check's tolerance moves in value's favour.
func (e *Env) beyond(param string, value sqlexpr.Expr, side direction, limit sqlexpr.Expr) (sqlexpr.Expr, error) {
	tolerance := e.Spec.Tolerance
	if tolerance == nil {
		return e.relate(param, value, side.fn, limit)
	}
	amount := tolerance.number()
	length, notDuration := ParseDuration(tolerance.Text)
	switch of := limit.Type(); {
	case amount != nil && amount.Sign() == 0:
	case of.IsNumeric() && tolerance.percent() != nil:
		return e.beyondByShare(param, value, side, limit, tolerance.percent())
	case of.IsNumeric() && amount != nil:
		move, slack := sqlexpr.FnAdd, schema.RatValue(amount)
		if side.upward() {
			move = sqlexpr.FnSub
		}
		limit = sqlexpr.Calculate(move, limit, sqlexpr.Lit(slack))
	case of.IsTemporal() && notDuration == nil:
		if side.upward() {
			length = -length
		}
		if of == schema.Date {
			of = schema.Timestamp
		}
		limit = sqlexpr.Fn(sqlexpr.FnShift, of, limit, sqlexpr.Interval{Clock: length})
	default:
		return nil, refuse("tolerance", "%s does not suit a %s field; "+
			"numbers take a number or a percentage, and times a duration such as 5m", tolerance, of)
	}
	return e.relate(param, value, side.fn, limit)
}

// beyondByShare is beyond for a tolerance that is a share of limit. Whether the shrunk or the grown limit is the
// easier one depends on its sign, so passing either is enough.
func (e *Env) beyondByShare(
	param string, value sqlexpr.Expr, side direction, limit sqlexpr.Expr, share *big.Rat,
) (sqlexpr.Expr, error) {
	var either sqlexpr.Expr
	one := big.NewRat(1, 1)
	for _, factor := range []*big.Rat{new(big.Rat).Sub(one, share), new(big.Rat).Add(one, share)} {
		scaled := sqlexpr.Calculate(sqlexpr.FnMul, limit, sqlexpr.Lit(schema.RatValue(factor)))
		passes, err := e.relate(param, value, side.fn, scaled)
		if err != nil {
			return nil, err
		}
		either = sqlexpr.Or(either, passes)
	}
	return either, nil
}
