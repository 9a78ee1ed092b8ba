package dialect

import (
	"slices"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// withoutNullTests turns "x IS NOT NULL AND x < 0" into "x < 0". Both are true on the same rows, and the second costs
// less on each.
func withoutNullTests(filter sqlexpr.Expr) sqlexpr.Expr {
	all, _ := filter.(sqlexpr.Call)
	if all.Fn != sqlexpr.FnAnd || mayFail(filter) {
		return filter
	}
	isImplied := func(conjunct sqlexpr.Expr) bool {
		test, _ := conjunct.(sqlexpr.Call)
		return test.Fn == sqlexpr.FnIsNotNull &&
			slices.ContainsFunc(all.Args, func(other sqlexpr.Expr) bool { return isNullWith(other, test.Args[0]) })
	}
	return sqlexpr.And(slices.DeleteFunc(slices.Clone(all.Args), isImplied)...)
}

// isNullWith reports whether e is certain to be NULL wherever value is.
func isNullWith(e, value sqlexpr.Expr) bool {
	follows := func(arg sqlexpr.Expr) bool { return isNullWith(arg, value) }
	switch e := e.(type) {
	case sqlexpr.Column:
		return sqlexpr.Equal(e, value)
	case sqlexpr.In:
		return follows(e.Value)
	case sqlexpr.Call:
		switch e.Fn {
		case sqlexpr.FnAnd, sqlexpr.FnOr:
			return !slices.ContainsFunc(e.Args, func(arg sqlexpr.Expr) bool { return !follows(arg) })
		case sqlexpr.FnNot, sqlexpr.FnLength, sqlexpr.FnMatches, sqlexpr.FnIsNaN:
			return follows(e.Args[0])
		}
		return comparator(e.Fn) != "" && slices.ContainsFunc(e.Args, follows)
	}
	return false
}
