package dialect

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestOnlyImpliedTestsForNullAreLeftOut(t *testing.T) {
	a, b := sqlexpr.Column{Name: "a", Of: schema.Integer}, sqlexpr.Column{Name: "b", Of: schema.Integer}
	negative := func(e sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Test(sqlexpr.FnLt, e, sqlexpr.Int(0)) }
	for want, rest := range map[string]sqlexpr.Expr{
		`NOT ("a" < 0)`:                                 sqlexpr.Not(negative(a)),
		`"a" IS NOT NULL AND "b" < 0`:                   negative(b),
		`"a" IS NOT NULL AND ("a" < 0 OR "b" < 0)`:      sqlexpr.Or(negative(a), negative(b)),
		`"a" IS NOT NULL AND NOT ("a" < 0 AND "b" < 0)`: sqlexpr.Not(sqlexpr.And(negative(a), negative(b))),
		`"a" IS NOT NULL AND coalesce("a", "b") < 0`:    negative(sqlexpr.Fn(sqlexpr.FnCoalesce, schema.Integer, a, b)),
	} {
		got, err := Postgres.Expr(sqlexpr.CountWhere(sqlexpr.And(sqlexpr.IsNotNull(a), rest)))
		if want = "count(*) FILTER (WHERE " + want + ")"; got != want || err != nil {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}
