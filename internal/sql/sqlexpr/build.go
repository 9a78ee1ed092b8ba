package sqlexpr

import (
	"reflect"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Lit makes a constant.
func Lit(v schema.Value) Expr { return Literal{v} }

// Int makes an integer constant.
func Int(n int64) Expr { return Literal{schema.IntValue(n)} }

// Str makes a text constant.
func Str(s string) Expr { return Literal{schema.TextValue(s)} }

// Bool makes a boolean constant.
func Bool(b bool) Expr { return Literal{schema.BoolValue(b)} }

// Fn applies a function whose result has the given type.
func Fn(fn Func, of schema.Type, args ...Expr) Expr { return Call{Fn: fn, Args: args, Of: of} }

// Test applies a function whose result is a condition.
func Test(fn Func, args ...Expr) Expr { return Fn(fn, schema.Boolean, args...) }

// And holds when all its conditions do. It drops nil ones, and is nil, meaning every row, when none is left.
func And(conditions ...Expr) Expr { return junction(FnAnd, conditions) }

// Or holds when one of its conditions does. It drops nil ones, and is nil when none is left.
func Or(conditions ...Expr) Expr { return junction(FnOr, conditions) }

func junction(fn Func, conditions []Expr) Expr {
	var kept []Expr
	for _, condition := range conditions {
		if call, ok := condition.(Call); ok && call.Fn == fn {
			kept = append(kept, call.Args...)
		} else if condition != nil {
			kept = append(kept, condition)
		}
	}
	switch len(kept) {
	case 0:
		return nil
	case 1:
		return kept[0]
	}
	return Test(fn, kept...)
}

// Not negates a condition. It keeps nil, so that an absent condition stays absent.
func Not(condition Expr) Expr {
	if condition == nil {
		return nil
	}
	switch call, _ := condition.(Call); call.Fn {
	case FnNot:
		return call.Args[0]
	case FnIsNull:
		return IsNotNull(call.Args[0])
	case FnIsNotNull:
		return IsNull(call.Args[0])
	}
	return Test(FnNot, condition)
}

// IsNull tests for NULL.
func IsNull(e Expr) Expr { return Test(FnIsNull, e) }

// IsNotNull tests for a value.
func IsNotNull(e Expr) Expr { return Test(FnIsNotNull, e) }

// IsTrue turns an unknown condition into a false one.
func IsTrue(e Expr) Expr { return Test(FnIsTrue, e) }

// Matches tests text against an RE2 pattern.
func Matches(text Expr, pattern string) Expr { return Test(FnMatches, text, Str(pattern)) }

// If is then where the condition holds, and otherwise, which may be nil for NULL, elsewhere.
func If(condition, then, otherwise Expr) Expr {
	return Case{Whens: []When{{condition, then}}, Else: otherwise}
}

// Unless is value, or an error with the message on a row where bad holds. See FnFail for the witness.
func Unless(bad Expr, message string, witness, value Expr) Expr {
	return If(bad, Fn(FnFail, value.Type(), Str(message), witness), value)
}

// AsText is e's canonical text.
func AsText(e Expr) Expr {
	if e.Type() == schema.Text {
		return e
	}
	return Cast{Value: e, To: schema.Text}
}

// AsFloat is the float nearest to a number.
func AsFloat(e Expr) Expr {
	if e.Type() == schema.Float {
		return e
	}
	if constant, ok := e.(Literal); ok {
		if f, ok := constant.Value.Float(); ok {
			return Lit(schema.FloatValue(f))
		}
	}
	return Cast{Value: e, To: schema.Float}
}

// Compare applies a comparison that NaN fails on every engine. It compares a quotient of exact numbers exactly.
func Compare(fn Func, left, right Expr) Expr {
	if x, y, ok := asRatios(left, right); ok {
		return compareRatios(fn, x, y)
	}
	return compareFloats(fn, left, right)
}

func compareFloats(fn Func, left, right Expr) Expr {
	comparison := Test(fn, left, right)
	var isNaN []Expr
	for _, side := range []Expr{left, right} {
		if constant, ok := side.(Literal); side.Type() == schema.Float && (!ok || constant.Value.Text == schema.NaN) {
			isNaN = append(isNaN, Test(FnIsNaN, side))
		}
	}
	guarded := And(comparison, Not(Or(isNaN...)))
	if len(isNaN) == 0 || isConstant(left) || isConstant(right) {
		return guarded
	}
	// NaN against NULL must stay unknown, which the bare AND would turn false.
	return If(And(IsNotNull(left), IsNotNull(right)), guarded, nil)
}

func isConstant(e Expr) bool {
	_, ok := e.(Literal)
	return ok
}

// CountWhere counts the rows for which the condition is true, or all rows when it is nil.
func CountWhere(condition Expr) Aggregate { return Aggregate{Fn: Count, Filter: condition} }

// Equal reports whether two expressions have the same definition.
func Equal(a, b Expr) bool { return reflect.DeepEqual(a, b) }
