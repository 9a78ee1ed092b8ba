package sqlexpr

import (
	"math/big"

	"github.com/assay-dq/assay/internal/base/schema"
)

func (b *binder) arithmetic(operator string, at int, left, right term) term {
	if t, ok := b.timeArithmetic(operator, at, left, right); ok {
		return t
	}
	x, y := b.number(left), b.number(right)
	if divisor, ok := exactConstant(y); ok && divisor.Sign() == 0 && (operator == "/" || operator == "%") {
		return b.fail(errorAt(at, "division by zero"))
	}
	if operator == "%" {
		return term{expr: Fn(FnMod, widest(x.Type(), y.Type()), x, y)}
	}
	return term{expr: Calculate(map[string]Func{"+": FnAdd, "-": FnSub, "*": FnMul, "/": FnDiv}[operator], x, y)}
}

// slack is a little more than the relative error of dividing two exact numbers as floats. Moving a quotient by
// that much before rounding it puts an exact tie, or an exact whole number, on the right side.
const slack = 0x1p-50

func float(f float64) Expr { return Lit(schema.FloatValue(f)) }

func roundTo(e Expr, places int64) Expr {
	if !isQuotient(e) {
		return Fn(FnRound, e.Type(), e, Int(places))
	}
	e = times(e, float(1+slack))
	if places <= 0 {
		return Fn(FnRound, schema.Integer, e, Int(places))
	}
	return Cast{Value: e, To: schema.Decimal, Precision: maxDecimalDigits, Scale: int(places)}
}

// toWhole is the floor or the ceiling.
func toWhole(fn Func, e Expr) Expr {
	r, exact := asRatio(e)
	if !exact {
		return Fn(fn, schema.Float, e)
	}
	if isQuotient(e) && widest(r.top.Type(), r.bottom.Type()) == schema.Decimal {
		towards := map[Func]Func{FnFloor: FnAdd, FnCeil: FnSub}[fn]
		e = Calculate(towards, e, times(Fn(FnAbs, schema.Float, e), float(slack)))
	}
	return Fn(fn, schema.Integer, e)
}

func towardsZero(e Expr) Expr {
	return If(Test(FnLt, e, Int(0)), toWhole(FnCeil, e), toWhole(FnFloor, e))
}

func abs(e Expr) Expr {
	if constant, ok := exactConstant(e); ok {
		return Lit(schema.RatValue(constant.Abs(constant)))
	}
	if r, _ := asRatio(e); isQuotient(e) {
		return ratio{abs(r.top), abs(r.bottom)}.value()
	}
	return Fn(FnAbs, e.Type(), e)
}

// defined applies a function of floats. An argument that compares so with 0 is an error on every engine.
func defined(fn Func, x Expr, undefined Func, message string) Expr {
	return Unless(Test(undefined, x, float(0)), message, x, Fn(fn, schema.Float, x))
}

// power multiplies out a small whole exponent, which keeps an exact number exact.
func power(x, y Expr) Expr {
	const maxFactors = 4
	if n, ok := exactConstant(y); ok && n.IsInt() && n.Sign() > 0 && n.Cmp(big.NewRat(maxFactors, 1)) <= 0 {
		product := x
		for range n.Num().Int64() - 1 {
			product = times(product, x)
		}
		return product
	}
	x, y = AsFloat(x), AsFloat(y)
	undefined := Or(
		And(Test(FnEq, x, float(0)), Test(FnLt, y, float(0))),
		And(Test(FnLt, x, float(0)), Test(FnNe, y, Fn(FnFloor, schema.Float, y))))
	return Unless(undefined, "power met numbers for which it is not defined",
		Calculate(FnAdd, x, y), Fn(FnPower, schema.Float, x, y))
}
