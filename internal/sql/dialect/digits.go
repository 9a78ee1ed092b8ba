package dialect

import (
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// digits are the most that an exact number's type can have before and after the point.
type digits struct{ whole, places int }

const (
	maxDecimalDigits = 38
	// widenedInteger is the digits of a 64-bit integer once it has been made a decimal.
	widenedInteger = 22
	// minPlaces are kept in any case by the engines that give up places.
	minPlaces = 6
)

// digitsOf assumes the worst of a number that was computed, or whose type is not known.
func digitsOf(e sqlexpr.Expr) digits {
	switch e := e.(type) {
	case sqlexpr.Literal:
		whole, places, _ := strings.Cut(strings.TrimPrefix(e.Value.Text, "-"), ".")
		if !strings.ContainsAny(e.Value.Text, "eE") {
			return digits{len(whole), len(places)}
		}
	case sqlexpr.Native:
		if len(e.Args) == 1 && e.Args[0].Type() == e.Of { // a source's way of reading a column
			return digitsOf(e.Args[0])
		}
	case sqlexpr.Column:
		if e.Of == schema.Integer {
			return digits{whole: widenedInteger}
		}
		if e.Precision > 0 {
			return digits{e.Precision - e.Scale, e.Scale}
		}
	}
	if e.Type() == schema.Integer {
		return digits{whole: maxDecimalDigits}
	}
	return digits{maxDecimalDigits, maxDecimalDigits}
}

// resultDigits are what a product, or else a sum, needs if nothing is to be lost.
func resultDigits(fn sqlexpr.Func, a, b digits) digits {
	if fn == sqlexpr.FnMul {
		return digits{a.whole + b.whole + 1, a.places + b.places}
	}
	return digits{max(a.whole, b.whole) + 1, max(a.places, b.places)}
}

func sparkKeepsPlaces(fn sqlexpr.Func, a, b digits) bool {
	needed := resultDigits(fn, a, b)
	return needed.whole+needed.places <= maxDecimalDigits || needed.places <= minPlaces
}

// transactKeepsPlaces differs in a sum, which gives up the digit for its carry and then every place.
func transactKeepsPlaces(fn sqlexpr.Func, a, b digits) bool {
	if fn == sqlexpr.FnMul {
		return sparkKeepsPlaces(fn, a, b)
	}
	needed := resultDigits(fn, a, b)
	return needed.whole-1+needed.places <= maxDecimalDigits
}

// snowflakeKeepsPlaces knows that a product has no more places than twelve, or than one of its factors.
func snowflakeKeepsPlaces(fn sqlexpr.Func, a, b digits) bool {
	return resultDigits(fn, a, b).places <= max(a.places, b.places, 12)
}
