package rule

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func timeRules() []Type {
	return []Type{
		momentRule("after_date_time", "The time is strictly later than a constant.", sqlexpr.FnGt, "after"),
		momentRule("before_date_time", "The time is strictly earlier than a constant.", sqlexpr.FnLt, "before"),
		{
			Name: "not_future", Scope: RowAndTime, Summary: "The time is not after the start of the scan.",
			Params: []Param{fieldParam()}, Example: "field: ordered_at",
			says: func(s Spec) string { return s.Field + " must not be in the future" },
			judge: byValue(aTime, func(e *Env, field sqlexpr.Operand) (sqlexpr.Expr, error) {
				return e.notFuture(field), nil
			}),
		},
	}
}

func momentRule(name, summary string, fn sqlexpr.Func, words string) Type {
	return Type{
		Name: name, Scope: RowLocal, Summary: summary,
		Params: []Param{
			fieldParam(),
			required("value", ValueKind, "a date or time; without a zone it is in the datastore's"),
		},
		Example: "field: ordered_at, value: 2020-01-01",
		says:    func(s Spec) string { return fmt.Sprintf("%s must be %s %s", s.Field, words, s.Value) },
		judge: byValue(aTime, func(e *Env, field sqlexpr.Operand) (sqlexpr.Expr, error) {
			return e.compare(field, fn, "value", e.Spec.Value)
		}),
	}
}

func (e *Env) notFuture(field sqlexpr.Operand) sqlexpr.Expr {
	now := schema.TimeValue(field.Typed.Type(), e.Now.In(e.Data.Zone))
	return sqlexpr.Compare(sqlexpr.FnLe, field.Typed, sqlexpr.Lit(now))
}
