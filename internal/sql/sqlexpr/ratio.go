package sqlexpr

import (
	"math/big"

	"github.com/assay-dq/assay/internal/base/schema"
)

// ratio is an exact number as a quotient that is left undivided. Engines divide decimals to different numbers of
// places, or through a float, but all of them multiply exactly.
type ratio struct{ top, bottom Expr }

func isExact(t schema.Type) bool { return t == schema.Integer || t == schema.Decimal }

// asRatio sees through a division or a mean of exact numbers. It fails for any other Float.
func asRatio(e Expr) (ratio, bool) {
	switch e := e.(type) {
	case Call:
		if e.Fn == FnDiv {
			return ratio{e.Args[0], e.Args[1]}, isExact(e.Args[0].Type()) && isExact(e.Args[1].Type())
		}
	case Aggregate:
		if e.Fn == Avg {
			sum, count := e, e
			sum.Fn, count.Fn = Sum, Count
			return ratio{sum, count}, isExact(e.Arg.Type())
		}
	}
	return ratio{e, Int(1)}, isExact(e.Type())
}

// isQuotient reports whether e is a Float only because it divides exact numbers.
func isQuotient(e Expr) bool {
	_, ok := asRatio(e)
	return ok && e.Type() == schema.Float
}

// Undivided gives the two exact numbers of which e is the quotient, if it is one.
func Undivided(e Expr) (top, bottom Expr, ok bool) {
	r, _ := asRatio(e)
	return r.top, r.bottom, isQuotient(e)
}

// asRatios is asRatio for two exact numbers of which at least one is a quotient.
func asRatios(left, right Expr) (x, y ratio, ok bool) {
	x, leftIsExact := asRatio(left)
	y, rightIsExact := asRatio(right)
	return x, y, leftIsExact && rightIsExact && (isQuotient(left) || isQuotient(right))
}

// value divides, or multiplies where the bottom is a constant such as 100.
func (r ratio) value() Expr {
	const fewPlaces = 6
	if bottom, ok := exactConstant(r.bottom); ok && bottom.Sign() != 0 {
		inverse := bottom.Inv(bottom)
		if places, exact := inverse.FloatPrec(); exact && places <= fewPlaces {
			return times(r.top, Lit(schema.RatValue(inverse)))
		}
	}
	return Fn(FnDiv, schema.Float, r.top, r.bottom)
}

func exactConstant(e Expr) (*big.Rat, bool) {
	constant, ok := e.(Literal)
	if !ok || !isExact(e.Type()) {
		return nil, false
	}
	return constant.Value.Rat()
}

func times(left, right Expr) Expr { return Calculate(FnMul, left, right) }

// Calculate applies FnAdd, FnSub, FnMul or FnDiv to two numbers. It works out constants itself, and keeps a
// quotient of exact numbers in the form that Compare compares exactly.
func Calculate(fn Func, left, right Expr) Expr {
	if fn == FnDiv {
		if x, ok := asRatio(left); ok && isExact(right.Type()) {
			return ratio{x.top, times(x.bottom, right)}.value()
		}
		return Fn(fn, schema.Float, left, right)
	}
	if x, y, ok := asRatios(left, right); ok {
		if fn != FnMul {
			x.top, y.top = times(x.top, y.bottom), times(y.top, x.bottom)
		}
		return ratio{Calculate(fn, x.top, y.top), times(x.bottom, y.bottom)}.value()
	}
	if constant := calculateConstants(fn, left, right); constant != nil {
		return constant
	}
	of := widest(left.Type(), right.Type())
	switch {
	case fn == FnMul && Equal(left, Int(1)):
		return right
	case fn == FnMul && Equal(right, Int(1)):
		return left
	case fn == FnMul && Equal(left, Int(-1)):
		return Fn(FnNeg, of, right)
	case of == schema.Float:
		left, right = AsFloat(left), AsFloat(right)
	}
	return Fn(fn, of, left, right)
}

// calculateConstants gives nil unless both numbers are exact constants, and the result is of a sane length.
func calculateConstants(fn Func, left, right Expr) Expr {
	const longest = 400
	x, leftIsConstant := exactConstant(left)
	y, rightIsConstant := exactConstant(right)
	if !leftIsConstant || !rightIsConstant {
		return nil
	}
	operation := map[Func]func(*big.Rat, *big.Rat) *big.Rat{FnAdd: x.Add, FnSub: x.Sub, FnMul: x.Mul}[fn]
	if result := schema.RatValue(operation(x, y)); len(result.Text) <= longest {
		return Lit(result)
	}
	return nil
}

// compareRatios compares by multiplying across. It divides only where that is NULL or an error.
func compareRatios(fn Func, x, y ratio) Expr {
	left, right, bottom := times(x.top, y.bottom), times(y.top, x.bottom), times(x.bottom, y.bottom)
	if constant, ok := exactConstant(bottom); ok && constant.Sign() != 0 {
		if constant.Sign() < 0 {
			left, right = right, left
		}
		return Test(fn, left, right)
	}
	return Case{
		Whens: []When{
			{Test(FnGt, bottom, Int(0)), Test(fn, left, right)},
			{Test(FnLt, bottom, Int(0)), Test(fn, right, left)},
		},
		Else: compareFloats(fn, x.value(), y.value()),
	}
}
