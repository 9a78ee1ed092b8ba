package dialect

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// isPredicate reports whether e is written as a condition, as opposed to a value that is a boolean.
func isPredicate(e sqlexpr.Expr) bool {
	switch e := e.(type) {
	case sqlexpr.In:
		return true
	case sqlexpr.Native:
		return e.Of == schema.Boolean && len(e.Args) == 0
	case sqlexpr.Call:
		return e.Of == schema.Boolean && e.Fn != sqlexpr.FnCoalesce && e.Fn != sqlexpr.FnFail
	}
	return false
}

// condition writes an expression where the engine expects a condition.
func (r *renderer) condition(e sqlexpr.Expr) fragment {
	if _, isKey := r.groupKey(e); isPredicate(e) && !isKey {
		return r.node(e)
	}
	if r.noBooleans {
		return r.fill("$1 = 1", r.value(e))
	}
	return r.value(e)
}

// filter writes a condition of which only the truth matters: unknown counts as false.
func (r *renderer) filter(e sqlexpr.Expr) fragment {
	if _, isKey := r.groupKey(e); isKey {
		return r.condition(e)
	}
	call, _ := e.(sqlexpr.Call)
	if call.Fn == sqlexpr.FnIsTrue {
		return r.filter(call.Args[0])
	}
	if call.Fn == sqlexpr.FnAnd {
		if before, rest := splitAtFallible(call.Args); rest != nil {
			return r.condition(sqlexpr.If(sqlexpr.And(before...), sqlexpr.IsTrue(sqlexpr.And(rest...)), nil))
		}
	}
	return r.condition(e)
}

// splitAtFallible splits operands before the first one, other than the very first, that can end in an error.
func splitAtFallible(operands []sqlexpr.Expr) (before, rest []sqlexpr.Expr) {
	if i := slices.IndexFunc(operands[1:], mayFail); i >= 0 {
		return operands[:i+1], operands[i+1:]
	}
	return operands, nil
}

// mayFail reports whether evaluating e can be an error for some values.
func mayFail(e sqlexpr.Expr) bool {
	return sqlexpr.Contains(e, func(node sqlexpr.Expr) bool {
		switch node := node.(type) {
		case sqlexpr.Cast:
			return castMayFail(node)
		case sqlexpr.Call:
			return node.MayFail()
		}
		return false
	})
}

func (r *renderer) junction(e sqlexpr.Call) fragment {
	join, decided := sqlexpr.Or, sqlexpr.Or
	if e.Fn == sqlexpr.FnAnd {
		join = sqlexpr.And
		decided = func(operands ...sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Not(sqlexpr.And(operands...)) }
	}
	before, rest := splitAtFallible(e.Args)
	if rest == nil {
		return r.operands(e.Fn, before)
	}
	operands := r.operands(e.Fn, append(slices.Clone(before), join(rest...)))
	undecided := sqlexpr.Native{SQL: operands.sql, Of: schema.Boolean}
	return r.condition(sqlexpr.If(decided(before...), sqlexpr.Bool(e.Fn == sqlexpr.FnOr), undecided))
}

func (r *renderer) operands(junction sqlexpr.Func, operands []sqlexpr.Expr) fragment {
	parts := make([]string, len(operands))
	for i, operand := range operands {
		written := r.condition(operand)
		parts[i] = written.operand()
		if bindsTighter(operand, junction) {
			parts[i] = written.sql
		}
	}
	return compound(strings.Join(parts, " "+strings.ToUpper(string(junction))+" "))
}

// bindsTighter reports whether the SQL of e needs no brackets as an operand of AND or OR.
func bindsTighter(e sqlexpr.Expr, junction sqlexpr.Func) bool {
	call, ok := e.(sqlexpr.Call)
	return ok && (call.Fn == junction || call.Fn == sqlexpr.FnNot || call.Fn == sqlexpr.FnIsNull ||
		call.Fn == sqlexpr.FnIsNotNull || comparator(call.Fn) != "")
}

func (r *renderer) isTrue(e sqlexpr.Expr) fragment {
	if r.noBooleans {
		return r.fill("CASE WHEN $1 THEN 1 ELSE 0 END = 1", r.filter(e))
	}
	return r.fill("coalesce($1, FALSE)", r.filter(e))
}

func comparator(fn sqlexpr.Func) string {
	switch fn {
	case sqlexpr.FnEq:
		return "="
	case sqlexpr.FnNe:
		return "<>"
	case sqlexpr.FnLt:
		return "<"
	case sqlexpr.FnLe:
		return "<="
	case sqlexpr.FnGt:
		return ">"
	case sqlexpr.FnGe:
		return ">="
	}
	return ""
}

func (r *renderer) comparison(e sqlexpr.Call) fragment {
	left, right := e.Args[0], e.Args[1]
	isEquality := e.Fn == sqlexpr.FnEq || e.Fn == sqlexpr.FnNe
	side := r.sortKey
	if isEquality && (isLiteral(left) || isLiteral(right)) {
		side = r.equalityKey
	}
	compared := r.fill("$1 "+comparator(e.Fn)+" $2", side(left), side(right))
	if r.nanDecimals {
		compared.sql += r.decimalNaNGuard(e.Fn, left, right) + r.decimalNaNGuard(mirrored(e.Fn), right, left)
	}
	return compared
}

func mirrored(fn sqlexpr.Func) sqlexpr.Func {
	switch fn {
	case sqlexpr.FnLt:
		return sqlexpr.FnGt
	case sqlexpr.FnLe:
		return sqlexpr.FnGe
	case sqlexpr.FnGt:
		return sqlexpr.FnLt
	case sqlexpr.FnGe:
		return sqlexpr.FnLe
	}
	return fn
}

// decimalNaNGuard is the clause that makes "side fn other" false where it would hold because side is NaN.
func (r *renderer) decimalNaNGuard(fn sqlexpr.Func, side, other sqlexpr.Expr) string {
	switch {
	case side.Type() != schema.Decimal || isLiteral(side) || fn == sqlexpr.FnLt || fn == sqlexpr.FnLe:
		return ""
	case !isLiteral(other):
		return r.fill(" AND (CAST($1 AS numeric) <> 'NaN' OR $2 IS NULL)", r.value(side), r.value(other)).sql
	case fn == sqlexpr.FnEq:
		return ""
	}
	return r.fill(" AND CAST($1 AS numeric) <> 'NaN'", r.value(side)).sql
}

func isLiteral(e sqlexpr.Expr) bool {
	_, ok := e.(sqlexpr.Literal)
	return ok
}

func (r *renderer) in(e sqlexpr.In) fragment {
	if len(e.List) == 0 {
		return r.condition(sqlexpr.If(sqlexpr.IsNotNull(e.Value), sqlexpr.Bool(false), nil))
	}
	if r.castsLists && mayRound(e) {
		tests := make([]sqlexpr.Expr, len(e.List))
		for i, constant := range e.List {
			tests[i] = sqlexpr.Test(sqlexpr.FnEq, e.Value, sqlexpr.Lit(constant))
		}
		return r.operands(sqlexpr.FnOr, tests)
	}
	size := r.maxList
	if size == 0 {
		size = len(e.List)
	}
	value := r.equalityKey(e.Value).operand()
	var tests []string
	for chunk := range slices.Chunk(e.List, size) {
		list := make([]fragment, len(chunk))
		for i, constant := range chunk {
			list[i] = r.equalityKey(sqlexpr.Lit(constant))
		}
		tests = append(tests, value+" IN ("+joinSQL(list)+")")
	}
	return compound(strings.Join(tests, " OR "))
}

// mayRound reports whether a constant of the list could change if it were given the value's type. Such an engine
// also looks floats up by their bits, in which -0 is not 0.
func mayRound(e sqlexpr.In) bool {
	isFractional := e.Value.Type() == schema.Decimal || e.Value.Type() == schema.Float
	return isFractional || slices.ContainsFunc(e.List, func(constant schema.Value) bool {
		_, isSmall := constant.Int()
		return constant.Type != e.Value.Type() || constant.Type == schema.Integer && !isSmall
	})
}

// comparedAsText reports whether values of t are compared by their text.
func comparedAsText(t schema.Type) bool {
	return t == schema.Text || (t.IsOpaque() && t != schema.Binary)
}

// exactly writes a value so that, if it is text, it compares exactly and orders by code point.
func (r *renderer) exactly(e sqlexpr.Expr) fragment {
	switch {
	case !comparedAsText(e.Type()):
		return r.value(e)
	case isLiteral(e):
		return r.value(e) // it takes the collation of what it meets
	}
	return r.fill(r.exact, r.value(sqlexpr.AsText(e)))
}

// sortKey writes a value for comparing or sorting only: the result may be another value.
func (r *renderer) sortKey(e sqlexpr.Expr) fragment {
	if r.unpadded != "" && comparedAsText(e.Type()) {
		return r.fill(r.unpadded, r.exactly(e))
	}
	return r.exactly(e)
}

// equalityKey is sortKey for a test of equality, left plain where that is exact so that an index can serve it.
func (r *renderer) equalityKey(e sqlexpr.Expr) fragment {
	if r.equalIsExact && e.Type() == schema.Text {
		return r.value(e)
	}
	return r.sortKey(e)
}
