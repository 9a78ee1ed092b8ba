package dialect

import (
	"math"
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func (r *renderer) call(e sqlexpr.Call) fragment {
	if comparator(e.Fn) != "" {
		return r.comparison(e)
	}
	first := e.Args[0]
	switch e.Fn {
	case sqlexpr.FnAnd, sqlexpr.FnOr:
		return r.junction(e)
	case sqlexpr.FnNot:
		return r.fill("NOT $1", r.condition(first))
	case sqlexpr.FnIsNull:
		return r.fill("$1 IS NULL", r.presence(first))
	case sqlexpr.FnIsNotNull:
		return r.fill("$1 IS NOT NULL", r.presence(first))
	case sqlexpr.FnIsTrue:
		return r.isTrue(first)
	case sqlexpr.FnCoalesce:
		if len(e.Args) == 1 {
			return r.value(first)
		}
		r.refuseMixedScales(e.Args)
		return atom("coalesce(" + joinSQL(r.values(e.Args)) + ")")
	case sqlexpr.FnFail:
		return r.form(string(e.Fn), string(e.Of), r.value(first), r.value(e.Args[1]), atom(r.typeName(e.Of)))
	case sqlexpr.FnAdd, sqlexpr.FnSub, sqlexpr.FnMul, sqlexpr.FnNeg, sqlexpr.FnAbs:
		return r.arithmetic(e)
	case sqlexpr.FnDiv, sqlexpr.FnMod:
		return r.division(e)
	case sqlexpr.FnFloor, sqlexpr.FnCeil, sqlexpr.FnRound:
		return r.rounding(e)
	case sqlexpr.FnIsNaN, sqlexpr.FnIsFinite:
		return r.finiteness(e)
	case sqlexpr.FnMatches, sqlexpr.FnRegexReplace:
		return r.patternCall(e)
	case sqlexpr.FnConcat, sqlexpr.FnReplace, sqlexpr.FnPosition:
		return r.textCall(e)
	case sqlexpr.FnSubstring:
		if sqlexpr.Equal(e.Args[1], sqlexpr.Int(1)) && !sqlexpr.MayBeZero(e.Args[2]) {
			return r.form(string(e.Fn), "prefix", r.values(e.Args)...)
		}
	case sqlexpr.FnDigest:
		return r.digest(e)
	case sqlexpr.FnLocalDigest:
		return r.localDigest(e)
	case sqlexpr.FnShift:
		return r.shift(e)
	case sqlexpr.FnToInstant, sqlexpr.FnToClock:
		return r.changeZone(e)
	case sqlexpr.FnTruncate:
		unit := r.constant(e.Args[1]).Text
		return r.form(string(e.Fn), unit, r.value(asClock(first)), r.text(unit))
	}
	return r.plainCall(e)
}

// presence writes a value of which it only matters whether it is NULL.
func (r *renderer) presence(e sqlexpr.Expr) fragment {
	if native, ok := e.(sqlexpr.Native); ok && native.Presence != "" && r.grouped == nil {
		return r.fill(native.Presence, r.values(native.Args)...)
	}
	return r.value(e)
}

func (r *renderer) plainCall(e sqlexpr.Call) fragment {
	return r.form(string(e.Fn), string(e.Args[0].Type()), r.values(e.Args)...)
}

// constant gives the value of an argument that must be a literal.
func (r *renderer) constant(e sqlexpr.Expr) schema.Value {
	literal, ok := e.(sqlexpr.Literal)
	if !ok {
		r.fail(problem.New(problem.Internal, "a %T stands where a constant is needed", e))
	}
	return literal.Value
}

func isArithmetic(e sqlexpr.Expr) bool {
	call, _ := e.(sqlexpr.Call)
	return call.Fn == sqlexpr.FnAdd || call.Fn == sqlexpr.FnSub || call.Fn == sqlexpr.FnMul
}

// arithmetic widens one operand, unless one is wide already, and the engine widens the other to match.
func (r *renderer) arithmetic(e sqlexpr.Call) fragment {
	if r.keepsPlaces != nil && e.Of == schema.Decimal && len(e.Args) > 1 &&
		!r.keepsPlaces(e.Fn, digitsOf(e.Args[0]), digitsOf(e.Args[1])) {
		return r.unsupported("arithmetic on decimals of so many digits")
	}
	args := r.values(e.Args)
	narrow := 0
	for i, arg := range e.Args {
		if arg.Type() == schema.Float || isArithmetic(arg) {
			return r.form(string(e.Fn), string(e.Of), args...)
		}
		if isLiteral(e.Args[narrow]) {
			narrow = i
		}
	}
	if widen := r.widen[e.Args[narrow].Type()]; widen != "" {
		args[narrow] = r.fill(widen, args[narrow])
	}
	return r.form(string(e.Fn), string(e.Of), args...)
}

func (r *renderer) division(e sqlexpr.Call) fragment {
	dividend, divisor, result := e.Args[0], e.Args[1], schema.Integer
	switch {
	case e.Fn == sqlexpr.FnDiv || dividend.Type() == schema.Float || divisor.Type() == schema.Float:
		dividend, divisor, result = sqlexpr.AsFloat(dividend), sqlexpr.AsFloat(divisor), schema.Float
	case dividend.Type() == schema.Decimal || divisor.Type() == schema.Decimal:
		result = schema.Decimal
	}
	quotient := r.form(string(e.Fn), string(result), r.value(dividend), r.value(divisor))
	if r.strictDivision || !sqlexpr.MayBeZero(divisor) {
		return quotient
	}
	byZero := sqlexpr.And(sqlexpr.Test(sqlexpr.FnEq, e.Args[1], sqlexpr.Int(0)), sqlexpr.IsNotNull(e.Args[0]))
	return r.value(sqlexpr.Unless(byZero, "division by zero", e.Args[1], written(quotient, result)))
}

// written puts SQL that is already written back into a tree.
func written(f fragment, t schema.Type) sqlexpr.Expr { return sqlexpr.Native{SQL: f.sql, Of: t} }

func (r *renderer) rounding(e sqlexpr.Call) fragment {
	number, places := e.Args[0], int64(0)
	if len(e.Args) > 1 {
		places, _ = r.constant(e.Args[1]).Int()
	}
	var rounded fragment
	switch {
	case number.Type() == schema.Integer && places >= 0:
		return r.value(number)
	case e.Fn != sqlexpr.FnRound:
		rounded = r.plainCall(e)
	case number.Type() == schema.Float:
		rounded = r.roundFloat(r.value(number), places)
	default:
		rounded = r.form(string(e.Fn), string(number.Type()), r.value(number), signed(strconv.FormatInt(places, 10)))
	}
	if number.Type() == schema.Float && e.Of == schema.Integer {
		return r.castAs(rounded, r.types[schema.Integer])
	}
	return rounded
}

// roundFloat spells rounding out, because the engines' own functions break ties in different ways.
func (r *renderer) roundFloat(number fragment, places int64) fragment {
	unit := r.float(schema.FloatValue(math.Pow10(int(max(places, -places)))))
	scale, unscale := "*", "/"
	if places < 0 {
		scale, unscale = unscale, scale
	}
	whole := r.form(string(sqlexpr.FnFloor), string(schema.Float), r.fill("abs($1) "+scale+" $2 + 0.5", number, unit))
	// From 2^52 a float has no fraction, and scaling it could overflow.
	return r.fill("CASE WHEN abs($1) < 4503599627370496 THEN sign($1) * $3 "+unscale+" $2 ELSE $1 END",
		number, unit, whole)
}

func (r *renderer) finiteness(e sqlexpr.Call) fragment {
	of := e.Args[0].Type()
	if r.funcs[string(e.Fn)] != "" && (of == schema.Float || (of == schema.Decimal && r.nanDecimals)) {
		return r.plainCall(e)
	}
	if e.Fn == sqlexpr.FnIsNaN {
		return r.fill("$1 <> $1", r.value(e.Args[0]))
	}
	return r.fill("$1 = $1", r.value(e.Args[0]))
}

// searched writes text that a function looks into, where a collation would sway what it finds.
func (r *renderer) searched(e sqlexpr.Expr) fragment {
	if r.equalIsExact {
		return r.value(e)
	}
	return r.fill(r.exact, r.value(e))
}

func (r *renderer) textCall(e sqlexpr.Call) fragment {
	args := make([]fragment, len(e.Args))
	for i, arg := range e.Args {
		if isLiteral(arg) && (i > 0 || e.Fn == sqlexpr.FnConcat) {
			args[i] = r.value(arg)
		} else {
			args[i] = r.searched(arg)
		}
	}
	if e.Fn != sqlexpr.FnConcat {
		return r.form(string(e.Fn), string(schema.Text), args...)
	}
	joined, variant := args[0], string(schema.Text)
	if isNeverNull(e) {
		variant = "present"
	}
	for _, arg := range args[1:] {
		joined = r.form(string(e.Fn), variant, joined, arg)
	}
	return joined
}

// isNeverNull holds for constants, and for what only chooses among them or joins them.
func isNeverNull(e sqlexpr.Expr) bool {
	switch e := e.(type) {
	case sqlexpr.Literal:
		return !e.Value.IsNull()
	case sqlexpr.Case:
		return isNeverNull(e.Else) && !slices.ContainsFunc(e.Whens, func(when sqlexpr.When) bool {
			return !isNeverNull(when.Then)
		})
	case sqlexpr.Call:
		return e.Fn == sqlexpr.FnConcat && !slices.ContainsFunc(e.Args, func(arg sqlexpr.Expr) bool {
			return !isNeverNull(arg)
		})
	}
	return false
}

func asClock(e sqlexpr.Expr) sqlexpr.Expr {
	if e.Type() == schema.Timestamp {
		return e
	}
	return sqlexpr.Cast{Value: e, To: schema.Timestamp}
}

// shift adds months, then days, then the rest. An instant moves on the clock of UTC, not on the session's.
func (r *renderer) shift(e sqlexpr.Call) fragment {
	by, ok := e.Args[1].(sqlexpr.Interval)
	if !ok {
		return r.fail(problem.New(problem.Internal, "a %T stands where an interval is needed", e.Args[1]))
	}
	shifted := r.value(asClock(e.Args[0]))
	for _, step := range []struct {
		unit  string
		count int64
	}{{"month", int64(by.Months)}, {"day", int64(by.Days)}, {"microsecond", by.Clock.Microseconds()}} {
		if step.count != 0 {
			shifted = r.form(string(e.Fn), step.unit, shifted, atom(strconv.FormatInt(step.count, 10)))
		}
	}
	if e.Args[0].Type() == schema.TimestampTZ {
		return r.cast(sqlexpr.Cast{Value: written(shifted, schema.Timestamp), To: schema.TimestampTZ})
	}
	return shifted
}

func (r *renderer) changeZone(e sqlexpr.Call) fragment {
	moment, zone, variant := e.Args[0], r.constant(e.Args[1]).Text, "other zones"
	if e.Fn == sqlexpr.FnToInstant {
		moment = asClock(moment)
	}
	if zone == "UTC" {
		variant = "utc"
	}
	return r.form(string(e.Fn), variant, r.value(moment), r.text(zone))
}
