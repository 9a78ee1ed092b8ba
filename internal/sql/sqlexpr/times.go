package sqlexpr

import (
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

const day = 24 * time.Hour

func unitNames() []string {
	return []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}
}

// unitNamed gives the unit of time that a word names, in the singular or the plural, or "".
func unitNamed(word string) string {
	if unit := strings.TrimSuffix(strings.ToLower(word), "s"); slices.Contains(unitNames(), unit) {
		return unit
	}
	return ""
}

func unitInterval(unit string) Interval {
	return map[string]Interval{
		"year": {Months: 12}, "quarter": {Months: 3}, "month": {Months: 1}, "week": {Days: 7}, "day": {Days: 1},
		"hour": {Clock: time.Hour}, "minute": {Clock: time.Minute}, "second": {Clock: time.Second},
	}[unit]
}

// isModest reports whether the interval is short enough for every engine to add it to a date of our time.
func (i Interval) isModest() bool {
	const years = 1000
	const maxClockSpan = 100 * 366 * day
	return max(i.Months, -i.Months) <= 12*years && max(i.Days, -i.Days) <= 366*years && i.Clock.Abs() <= maxClockSpan
}

// times multiplies an interval. A fraction of a day becomes hours; a fraction of a month cannot be had.
func (i Interval) times(factor *big.Rat) (Interval, bool) {
	scaled := func(n int64) *big.Rat { return new(big.Rat).Mul(big.NewRat(n, 1), factor) }
	months, days, clock := scaled(int64(i.Months)), scaled(int64(i.Days)), scaled(int64(i.Clock))
	if !days.IsInt() {
		clock.Add(clock, days.Mul(days, big.NewRat(int64(day), 1)))
		days.SetInt64(0)
	}
	for _, part := range []*big.Rat{months, days, clock} {
		if !part.IsInt() || part.Num().BitLen() > 62 {
			return Interval{}, false
		}
	}
	product := Interval{int(months.Num().Int64()), int(days.Num().Int64()), time.Duration(clock.Num().Int64())}
	return product, product.isModest()
}

func (i Interval) plus(other Interval) Interval {
	return Interval{i.Months + other.Months, i.Days + other.Days, i.Clock + other.Clock}
}

func (b *binder) interval(amount term, unit string) term {
	text := b.constant(amount, "an interval") + " " + unit
	sum, ok := parseInterval(text)
	if !ok {
		return b.fail(errorAt(amount.at, "%q is not a length of time that can be used", strings.TrimSpace(text)).
			WithCure("write it like INTERVAL '3 days' or INTERVAL '1 hour 30 minutes'"))
	}
	return term{expr: sum}
}

func parseInterval(text string) (sum Interval, ok bool) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		start := strings.IndexFunc(text, unicode.IsLetter)
		if start < 0 {
			return sum, false
		}
		rest := strings.TrimLeftFunc(text[start:], unicode.IsLetter)
		amount, isNumber := number(strings.TrimSpace(text[:start]), schema.Decimal).Rat()
		unit := unitNamed(text[start : len(text)-len(rest)])
		if !isNumber || unit == "" {
			return sum, false
		}
		part, fits := unitInterval(unit).times(amount)
		if sum, text, ok = sum.plus(part), rest, true; !fits || !sum.isModest() {
			return sum, false
		}
	}
	return sum, ok
}

func spanTerm(microseconds Expr) term {
	return term{expr: Fn(FnCoalesce, schema.Other, microseconds), span: microseconds}
}

// isLength reports whether a term is a length of time and nothing else. The days between dates are also a number.
func isLength(t term) bool {
	_, isInterval := t.expr.(Interval)
	return isInterval || (t.span != nil && t.kind() != schema.Integer)
}

// hasSpan reports whether a term is a field that holds lengths of time. Where no length is called for, it is text.
func hasSpan(t term) bool { return t.field != nil && t.field.Span != nil }

// comparesLengths reports whether a comparison is one of lengths of time. A field that holds them may also
// be tested for equality with its own text, such as '01:00:00'.
func comparesLengths(fn Func, left, right term) bool {
	if isLength(left) || isLength(right) {
		return true
	}
	if hasSpan(right) {
		left, right = right, left
	}
	if !hasSpan(left) {
		return false
	}
	if right.loose {
		if by, ok := parseInterval(right.expr.(Literal).Value.Text); ok && by.Months == 0 {
			return true
		}
	}
	return hasSpan(right) || fn != FnEq && fn != FnNe
}

func (b *binder) microseconds(t term) Expr {
	if t.loose {
		t = b.interval(t, "")
	}
	by, isInterval := t.expr.(Interval)
	switch {
	case t.span != nil:
		return t.span
	case hasSpan(t):
		return t.field.Span
	case !isInterval:
		return b.fail(errorAt(t.at, "expected a length of time").WithCure("write one like INTERVAL '3 days'")).expr
	case by.Months != 0:
		return b.fail(errorAt(t.at, "months and years have no fixed length").
			WithCure("add the interval to a time and compare the times")).expr
	}
	return Int(int64(by.Days)*day.Microseconds() + by.Clock.Microseconds())
}

// timeArithmetic binds arithmetic that involves a time or an interval, and reports whether it does.
func (b *binder) timeArithmetic(operator string, at int, left, right term) (term, bool) {
	if !isLength(left) && !isLength(right) && !left.kind().IsTemporal() && !right.kind().IsTemporal() {
		return term{}, false
	}
	left, right = b.settleCount(left), b.settleCount(right)
	_, isInterval := left.expr.(Interval)
	if (operator == "+" && (isInterval || left.kind().IsNumeric())) || (operator == "*" && isInterval) {
		left, right = right, left
	}
	by, rightIsInterval := right.expr.(Interval)
	own, leftIsInterval := left.expr.(Interval)
	days, rightIsNumber := exactConstant(right.expr)
	factor, leftIsNumber := exactConstant(left.expr)
	adds := operator == "+" || operator == "-"
	if operator == "-" {
		by = Interval{-by.Months, -by.Days, -by.Clock}
	}
	switch {
	case operator == "*" && rightIsInterval && leftIsNumber:
		if product, ok := by.times(factor); ok {
			return term{expr: product}, true
		}
	case adds && rightIsInterval && leftIsInterval && own.plus(by).isModest():
		return term{expr: own.plus(by)}, true
	case adds && rightIsInterval && !isLength(left):
		return term{expr: b.shift(b.moment(left), by)}, true
	case adds && left.kind() == schema.Date && rightIsNumber && days.IsInt():
		if operator == "-" {
			days.Neg(days)
		}
		if by, ok := unitInterval("day").times(days); ok {
			return term{expr: b.asDate(b.shift(b.value(left), by))}, true
		}
	case operator == "-" && !isLength(left) && !isLength(right) && !right.kind().IsNumeric():
		return b.difference(b.meet(left, right)), true
	}
	return b.fail(errorAt(at, "%s cannot be applied to these times", operator).
		WithCure("add or subtract a constant INTERVAL, or subtract one time from another")), true
}

// settleCount reads a variable that holds a number as one, as in current_date - ${days}.
func (b *binder) settleCount(t term) term {
	if t.loose && compiled().number.MatchString(t.expr.(Literal).Value.Text) {
		return b.settle(t, schema.Decimal)
	}
	return t
}

// shift moves a time. Months and days are those of the zone's calendar.
func (b *binder) shift(e Expr, by Interval) Expr {
	if e.Type() == schema.TimestampTZ && (by.Months != 0 || by.Days != 0) {
		e = ToInstant(b.shift(ToClock(e, b.Zone), Interval{Months: by.Months, Days: by.Days}), b.Zone)
		by = Interval{Clock: by.Clock}
	}
	of := widest(e.Type(), schema.Timestamp)
	if constant, ok := e.(Literal); ok {
		if t, ok := constant.Value.Time(time.UTC); ok {
			return Lit(schema.TimeValue(of, addMonths(t, by.Months).AddDate(0, 0, by.Days).Add(by.Clock)))
		}
	}
	if by == (Interval{}) && e.Type() == of {
		return e
	}
	return Fn(FnShift, of, e, by)
}

// addMonths stops at the end of a shorter month, as SQL does.
func addMonths(t time.Time, months int) time.Time {
	moved := t.AddDate(0, months, 0)
	if moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

func (b *binder) asDate(e Expr) Expr {
	e = ToClock(e, b.Zone)
	if constant, ok := e.(Literal); ok {
		if t, ok := constant.Value.Time(time.UTC); ok {
			return Lit(schema.TimeValue(schema.Date, t))
		}
	}
	return Cast{Value: e, To: schema.Date}
}

func epoch(e Expr) Expr {
	if constant, ok := e.(Literal); ok {
		if t, ok := constant.Value.Time(time.UTC); ok {
			return Int(t.UnixMicro())
		}
	}
	return Fn(FnEpoch, schema.Integer, e)
}

func (b *binder) difference(later, earlier term) term {
	x, y := b.moment(later), b.moment(earlier)
	if aligned, other, err := Align(x, y, b.Zone); err == nil {
		x, y = aligned, other
	}
	span := Calculate(FnSub, epoch(x), epoch(y))
	if later.kind() == schema.Date && earlier.kind() == schema.Date {
		days := Fn(FnDiv, schema.Float, span, Int(day.Microseconds()))
		return term{expr: Fn(FnFloor, schema.Integer, days), span: span}
	}
	return spanTerm(span)
}

func (b *binder) unit(t term, allowed []string) string {
	word := b.constant(t, "the unit")
	if unit := unitNamed(word); slices.Contains(allowed, unit) {
		return unit
	}
	b.fail(errorAt(t.at, "%q is not a unit that can be used here", word).WithCure("%s", problem.Suggest(word, allowed)))
	return allowed[0]
}

// dateDiff counts the whole units from one time to another.
func (b *binder) dateDiff(args []term) term {
	unit := b.unit(args[0], []string{"week", "day", "hour", "minute", "second"})
	span := b.difference(b.meet(args[2], args[1])).span
	return term{expr: towardsZero(Calculate(FnDiv, span, b.microseconds(term{expr: unitInterval(unit)})))}
}

func (b *binder) dateTrunc(args []term) term {
	e := b.moment(args[1])
	truncated := Fn(FnTruncate, schema.Timestamp, ToClock(e, b.Zone), Str(b.unit(args[0], unitNames())))
	if e.Type() == schema.Date {
		return term{expr: b.asDate(truncated)}
	}
	return term{expr: truncated}
}

func (b *binder) extract(args []term) term {
	return term{expr: b.part(strings.ToLower(b.constant(args[0], "the part")), args[0].at, args[1])}
}

func (b *binder) part(name string, at int, of term) Expr {
	switch name {
	case "epoch":
		if isLength(of) || hasSpan(of) {
			return ratio{b.microseconds(of), Int(time.Second.Microseconds())}.value()
		}
		return ratio{epoch(ToInstant(b.moment(of), b.Zone)), Int(time.Second.Microseconds())}.value()
	case "quarter":
		return Fn(FnCeil, schema.Integer, Fn(FnDiv, schema.Float, b.part("month", at, of), Int(3)))
	case "dow":
		return Fn(FnMod, schema.Integer, b.part("isodow", at, of), Int(7))
	case "hour", "minute", "second":
		fn := map[string]Func{"hour": FnHour, "minute": FnMinute, "second": FnSecond}[name]
		if of.kind() == schema.Time {
			return Fn(fn, schema.Integer, b.value(of))
		}
		return Fn(fn, schema.Integer, b.widenTo(ToClock(b.moment(of), b.Zone), schema.Timestamp))
	}
	fn, ok := map[string]Func{
		"year": FnYear, "month": FnMonth, "week": FnWeek, "day": FnDay, "isodow": FnWeekday, "doy": FnDayOfYear,
	}[name]
	if !ok {
		parts := append(unitNames(), "dow", "isodow", "doy", "epoch")
		return b.fail(errorAt(at, "%q is not a part of a time", name).WithCure("%s", problem.Suggest(name, parts))).expr
	}
	return Fn(fn, schema.Integer, ToClock(b.moment(of), b.Zone))
}
