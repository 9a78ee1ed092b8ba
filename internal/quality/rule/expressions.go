package rule

import (
	"fmt"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func expressionRules() []Type {
	return []Type{
		{
			Name: "satisfies_expression", Scope: RowLocal,
			Summary: "A SQL condition is not false. A row on which it is NULL is not asserted.",
			Params:  []Param{required("expression", ExpressionKind, "the condition")},
			Example: `expression: "discount <= amount / 2"`,
			says:    func(s Spec) string { return "rows must satisfy " + s.Expression },
			judge:   byRow(satisfiesExpression),
		},
		{
			Name: "predicted_by", Scope: RowLocal,
			Summary: "The value is within a tolerance of an expression over the row.",
			Params: []Param{
				fieldParam(), required("expression", ExpressionKind, "what the value should be"), toleranceParam(),
			},
			Example: `field: total, expression: "quantity * price", tolerance: 0.01`,
			says: func(s Spec) string {
				return fmt.Sprintf("%s must equal %s%s", s.Field, s.Expression, s.toleranceWords())
			},
			judge: byRow(predictedBy),
		},
	}
}

// known holds where an expression has a value, or would have had one if its operands fitted their types.
func known(bound sqlexpr.Bound) sqlexpr.Expr {
	return sqlexpr.Or(sqlexpr.Not(bound.Fits), sqlexpr.IsNotNull(bound.Expr))
}

func satisfiesExpression(e *Env) (rowTest, error) {
	condition, err := e.bind(e.Data, "expression", e.Spec.Expression, asCondition)
	if err != nil {
		return rowTest{}, err
	}
	return rowTest{asserted: known(condition), fits: condition.Fits, passes: condition.Expr}, nil
}

func predictedBy(e *Env) (rowTest, error) {
	field, err := e.field(aNumberOrTime().like(e.Spec.Tolerance))
	if err != nil {
		return rowTest{}, err
	}
	predicted, err := e.bind(e.Data, "expression", e.Spec.Expression, asNumber)
	if err != nil {
		return rowTest{}, err
	}
	passes, err := e.near("expression", field.Typed, predicted.Expr)
	return rowTest{
		asserted: sqlexpr.And(present(field), known(predicted)),
		fits:     sqlexpr.And(field.Fits, predicted.Fits),
		passes:   passes,
	}, err
}
