package rule

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func aggregateRules() []Type {
	return []Type{
		{
			Name: "required_values", Scope: WholeContainer, Summary: "Each listed value occurs.",
			Params: []Param{
				fieldParam(), required("values", ValuesKind, "the values that must occur"), groupByParam(),
			},
			Example: "field: region, values: [north, south]",
			says:    func(s Spec) string { return s.Field + " must hold each of " + listScalars(s.Values) },
			judge:   requiredValues,
		},
		{
			Name: "distinct_count", Scope: WholeContainer,
			Summary: "The exact number of distinct values is within bounds.",
			Params:  slices.Concat([]Param{fieldParam()}, limitParams(CountKind), []Param{groupByParam()}),
			OneOf:   []string{"min", "max"}, Example: "field: country, min: 5, max: 50",
			says:  func(s Spec) string { return s.boundsWords(aggregateWords("distinct_count", s.Field)) },
			judge: func(e *Env) (Verdict, error) { return e.judgeAggregate("distinct_count", e.judgeFigure) },
		},
		{
			Name: "sum", Scope: WholeContainer, Summary: "The exact total equals a value, or is within bounds.",
			Params: slices.Concat(
				[]Param{
					fieldParam(), optional("value", NumberKind, "the total"),
					numberToleranceParam(
						"the difference from value to allow: a number, or a percentage of value such as 0.5%"),
				},
				limitParams(NumberKind), []Param{groupByParam()}),
			OneOf: []string{"value", "min", "max"}, Example: "field: share, value: 100, tolerance: 0.01",
			says: func(s Spec) string {
				if s.Value != nil {
					return fmt.Sprintf("%s must be %s%s", aggregateWords("sum", s.Field), s.Value, s.toleranceWords())
				}
				return s.boundsWords(aggregateWords("sum", s.Field))
			},
			check: checkSum,
			judge: func(e *Env) (Verdict, error) { return e.judgeAggregate("sum", e.judgeSum) },
		},
		{
			Name: "metric", Scope: WholeContainer,
			Summary: "An aggregate of a field is within bounds. Each value is kept and charted.",
			Params: slices.Concat([]Param{fieldParam(), required("aggregate", ChoiceKind, "what to measure").of(
				"min", "max", "sum", "avg", "stddev", "median", "p25", "p75", "p90", "p95", "p99",
				"count", "distinct_count", "null_count", "null_percent")}, boundsParams(), []Param{groupByParam()}),
			Example: "field: amount, aggregate: avg, min: 20, max: 80",
			says:    func(s Spec) string { return s.boundsWords(aggregateWords(s.Aggregate, s.Field)) },
			check:   checkBounds,
			judge:   func(e *Env) (Verdict, error) { return e.judgeAggregate(e.Spec.Aggregate, e.judgeFigure) },
		},
	}
}

func checkSum(s Spec) error {
	switch {
	case s.Value != nil && (s.Min != nil || s.Max != nil):
		return refuse("value", "give either value or min and max")
	case s.Value == nil && s.Tolerance != nil:
		return refuse("tolerance", "it goes with value")
	}
	return nil
}

func (e *Env) judgeSum(total figure) (Verdict, error) {
	if e.Spec.Value == nil {
		return e.judgeFigure(total)
	}
	return e.verdictOn(total, closeTo(total.value, schema.RatValue(e.Spec.Value.number()), e.Spec.Tolerance), ""), nil
}

// measurement is the aggregates that make up a figure, and how they do.
type measurement struct {
	exprs   []sqlexpr.Expr
	combine func(values []schema.Value) schema.Value
	// typed says that it reads the field's values as their type, and so may reveal them.
	typed bool
}

func first(values []schema.Value) schema.Value { return values[0] }

func measurementOf(aggregate string, field sqlexpr.Operand) measurement {
	of := func(fn sqlexpr.Aggregator) sqlexpr.Expr {
		return sqlexpr.Aggregate{Fn: fn, Arg: field.Typed, Filter: sqlexpr.Not(isNaN(field))}
	}
	missing := sqlexpr.CountWhere(sqlexpr.Not(present(field)))
	switch aggregate {
	case "count":
		return measurement{exprs: []sqlexpr.Expr{sqlexpr.CountWhere(present(field))}, combine: first}
	case "null_count":
		return measurement{exprs: []sqlexpr.Expr{missing}, combine: first}
	case "null_percent":
		percentage := func(v []schema.Value) schema.Value {
			return quotient(schema.IntValue(100*count(v[0])), v[1])
		}
		return measurement{exprs: []sqlexpr.Expr{missing, sqlexpr.CountWhere(nil)}, combine: percentage}
	case "distinct_count":
		return distinctCount(field)
	case "sum":
		zeroIfNull := func(v []schema.Value) schema.Value {
			if v[0].IsNull() {
				return schema.IntValue(0)
			}
			return v[0]
		}
		return measurement{exprs: []sqlexpr.Expr{of(sqlexpr.Sum)}, typed: true, combine: zeroIfNull}
	case "avg":
		return measurement{exprs: []sqlexpr.Expr{of(sqlexpr.Sum), sqlexpr.CountWhere(present(field))}, typed: true,
			combine: func(v []schema.Value) schema.Value { return quotient(v[0], v[1]) }}
	case "min", "max", "stddev":
		return measurement{exprs: []sqlexpr.Expr{of(sqlexpr.Aggregator(aggregate))}, typed: true, combine: first}
	}
	percent, err := strconv.Atoi(strings.TrimPrefix(aggregate, "p"))
	if err != nil {
		percent = 50 // the median
	}
	quantile := sqlexpr.Aggregate{
		Fn: sqlexpr.Quantile, Arg: field.Typed, Filter: sqlexpr.Not(isNaN(field)), Fraction: float64(percent) / 100,
	}
	return measurement{exprs: []sqlexpr.Expr{quantile}, typed: true, combine: first}
}

func distinctCount(field sqlexpr.Operand) measurement {
	m := measurement{combine: func(values []schema.Value) schema.Value {
		var total int64
		for _, value := range values {
			total += count(value)
		}
		return schema.IntValue(total)
	}}
	for _, identity := range identities([]sqlexpr.Operand{field.Finest()}) {
		m.exprs = append(m.exprs, sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: identity, Distinct: true})
	}
	return m
}

// quotient divides by a count: exactly, unless the total is a float. It is NULL when the count is 0.
func quotient(total, rows schema.Value) schema.Value {
	if count(rows) == 0 || total.IsNull() {
		return schema.Value{}
	}
	if exact, ok := total.Rat(); ok && total.Type != schema.Float {
		return schema.RatValue(exact.Quo(exact, big.NewRat(count(rows), 1)))
	}
	approximate, _ := total.Float()
	return schema.FloatValue(approximate / float64(count(rows)))
}

// isNaN is nil for a field that cannot hold NaN.
func isNaN(field sqlexpr.Operand) sqlexpr.Expr {
	if of := field.Typed.Type(); of != schema.Float && of != schema.Decimal {
		return nil
	}
	return sqlexpr.Test(sqlexpr.FnIsNaN, field.Typed)
}

func (e *Env) aggregated(aggregate string) (sqlexpr.Operand, error) {
	switch aggregate {
	case "count", "distinct_count", "null_count", "null_percent":
		return e.field(anyType())
	case "min", "max":
		if !e.Spec.usesHistory() {
			numberOrTime := need{slices.Concat(aNumber().types, aTime().types), "a number or a time"}
			return e.field(numberOrTime.like(e.Spec.Min, e.Spec.Max))
		}
	}
	return e.field(aNumber())
}

func (e *Env) judgeAggregate(aggregate string, judge func(figure) (Verdict, error)) (Verdict, error) {
	field, err := e.aggregated(aggregate)
	if err != nil {
		return Verdict{}, err
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	m := measurementOf(aggregate, field)
	if _, _, err := e.limits(m.exprs[0].Type()); err != nil {
		return Verdict{}, err
	}
	var fits, notANumber, infinite sqlexpr.Expr
	var found figure
	if m.typed {
		fits, notANumber, found.reveals = field.Fits, isNaN(field), []string{field.Field.Name}
	}
	if notANumber != nil {
		infinite = sqlexpr.Not(sqlexpr.Test(sqlexpr.FnIsFinite, field.Typed))
	}
	flaws := []sqlexpr.Expr{in.unusable(fits), countIfAny(notANumber), countIfAny(infinite)}
	values, err := e.aggregate(e.Data, in, append(flaws, m.exprs...)...)
	switch {
	case err != nil:
		return Verdict{}, err
	case count(values[0]) > 0:
		return e.misfitVerdict(count(values[0])), nil
	case count(values[1]) > 0:
		// Engines rank NaN differently, so it is left out of the aggregate and put back here.
		found.value = schema.Value{Type: schema.Float, Text: schema.NaN}
	default:
		found.value = m.combine(values[3:])
	}
	if _, finite := found.value.Rat(); found.value.Type == schema.Float && !finite && count(values[2]) == 0 {
		return Verdict{}, problem.New(problem.Rejected,
			"working out %s overflows a float", aggregateWords(aggregate, field.Field.Name)).
			WithCure("leave out the extreme rows with a filter")
	}
	return judge(found)
}

func requiredValues(e *Env) (Verdict, error) {
	field, err := e.field(anyType())
	if err != nil {
		return Verdict{}, err
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	counts := make([]sqlexpr.Expr, len(e.Spec.Values))
	for i, value := range e.Spec.Values {
		list, err := e.listed(field, value)
		if err != nil {
			return Verdict{}, err
		}
		occurs := sqlexpr.Not(present(field))
		if value.Kind != None {
			if occurs, err = e.holds(list, field); err != nil {
				return Verdict{}, err
			}
		}
		counts[i] = sqlexpr.CountWhere(sqlexpr.And(sqlexpr.Not(in.undecided), occurs))
	}
	found, err := e.aggregate(e.Data, in, counts...)
	if err != nil {
		return Verdict{}, err
	}
	var missing []Scalar
	for i, rows := range found {
		if count(rows) == 0 {
			missing = append(missing, e.Spec.Values[i])
		}
	}
	if len(missing) > 0 {
		message := fmt.Sprintf("%s; found no row with %s", e.Spec.Describe(), listScalars(missing))
		return Verdict{Failed: true, Message: message}, nil
	}
	return Verdict{Message: "every listed value occurs"}, nil
}
