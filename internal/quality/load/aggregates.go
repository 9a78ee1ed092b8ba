package load

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// subject is a field that is being measured.
type subject struct {
	Field
	operand sqlexpr.Operand
	masked  bool
}

// probe is how one field's cell is measured: values worked out once for each row, and aggregates over them.
type probe struct {
	prefix     string
	inputs     []sqlexpr.Item
	stats      []stat
	aggregates []sqlexpr.Expr
}

// largest stands among a probe's stats for a number's maximum. It is not kept: it shows whether the field holds
// something that masking hides, such as card numbers.
const largest = statCount

func (p *probe) input(e sqlexpr.Expr) sqlexpr.Expr {
	item := sqlexpr.Item{Expr: e, As: metric.Numbered(p.prefix, len(p.inputs))}
	p.inputs = append(p.inputs, item)
	return item.Column()
}

func (p *probe) take(s stat, fn sqlexpr.Aggregator, of sqlexpr.Expr) {
	p.stats, p.aggregates = append(p.stats, s), append(p.aggregates, sqlexpr.Aggregate{Fn: fn, Arg: of})
}

func (p *probe) count(s stat, condition sqlexpr.Expr) {
	p.stats, p.aggregates = append(p.stats, s), append(p.aggregates, sqlexpr.CountWhere(condition))
}

// moments takes the count, mean and deviation that start at the given stat, of a value that is there where a
// condition holds. Some engines work an input out again for each aggregate, so the count goes by the condition.
func (p *probe) moments(first stat, of, where sqlexpr.Expr) {
	p.count(first, where)
	p.take(first+1, sqlexpr.Avg, of)
	p.take(first+2, sqlexpr.Stddev, of)
}

func (p *probe) extremes(of sqlexpr.Expr) {
	p.take(least, sqlexpr.Min, of)
	p.take(most, sqlexpr.Max, of)
}

// probeOf plans a field's measurement. A brief one takes only its missing values and a number's level.
func (r *reader) probeOf(s subject, index int, brief bool) *probe {
	p := &probe{prefix: metric.Numbered("assay_f", index) + "_"}
	value := p.input(s.operand.Presence())
	p.count(present, sqlexpr.IsNotNull(value))
	if brief {
		if s.Role == Number && !s.masked {
			p.probeLevel(s.operand)
		}
		return p
	}
	if s.operand.Fits != nil && s.operand.Field.Type != schema.Text {
		p.count(placeholders, p.input(sqlexpr.Not(s.operand.Fits)))
	}
	if !s.Usual.IsNull() && !s.masked && s.Usual.Type == s.operand.Field.Type {
		p.count(usual, sqlexpr.In{Value: p.input(s.operand.Typed), List: []schema.Value{s.Usual}})
	}
	switch {
	case s.Role == Text:
		r.probeText(p, s, value)
	case s.masked:
	case s.Role == Number:
		p.probeNumber(s.operand)
	case s.Role == Time:
		p.probeTime(onClock(r.table, s.operand.Typed, r.zone, r.now))
	}
	return p
}

func float(f float64) sqlexpr.Expr { return sqlexpr.Lit(schema.FloatValue(f)) }

func calculate(fn sqlexpr.Func, args ...sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Fn(fn, schema.Float, args...)
}

// isOrdinary holds for a number that is not NaN, and whose square does not overflow.
func isOrdinary(number sqlexpr.Expr) sqlexpr.Expr {
	switch number.Type() {
	case schema.Float:
		return sqlexpr.Test(sqlexpr.FnLt, calculate(sqlexpr.FnAbs, number), float(1e60))
	case schema.Decimal:
		return sqlexpr.Test(sqlexpr.FnIsFinite, number)
	}
	return sqlexpr.IsNotNull(number)
}

// ordinaryNumber is a number as a float, or NULL where it is not ordinary.
func ordinaryNumber(number sqlexpr.Expr) sqlexpr.Expr {
	if number.Type() == schema.Integer {
		return sqlexpr.AsFloat(number)
	}
	return sqlexpr.If(isOrdinary(number), sqlexpr.AsFloat(number), nil)
}

// hasSize holds for an ordinary number other than 0.
func hasSize(number sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.And(isOrdinary(number), sqlexpr.Test(sqlexpr.FnNe, number, sqlexpr.Int(0)))
}

// probeLevel measures the logarithms of a number's sizes. Their mean is a level that a few huge values hardly move.
// It gives the input that holds the number.
func (p *probe) probeLevel(o sqlexpr.Operand) sqlexpr.Expr {
	number := p.input(o.Typed)
	size := sqlexpr.If(hasSize(o.Typed), calculate(sqlexpr.FnAbs, sqlexpr.AsFloat(o.Typed)), nil)
	p.moments(sizeCount, p.input(calculate(sqlexpr.FnLn, size)), hasSize(number))
	p.take(largest, sqlexpr.Max, number)
	return number
}

func (p *probe) probeNumber(o sqlexpr.Operand) {
	number, value := p.probeLevel(o), p.input(ordinaryNumber(o.Typed))
	p.moments(valueCount, value, isOrdinary(number))
	p.count(zeros, sqlexpr.Test(sqlexpr.FnEq, number, sqlexpr.Int(0)))
	p.count(negatives, sqlexpr.And(sqlexpr.Test(sqlexpr.FnLt, number, sqlexpr.Int(0)), isOrdinary(number)))
	if o.Field.Type == schema.Integer {
		return
	}
	p.count(fractions, hasMorePlaces(value, 1))
	if isDeclared := o.Fits == nil && o.Field.Precision > 0; !isDeclared || o.Field.Scale > 2 {
		p.count(manyDecimals, hasMorePlaces(value, 100))
	}
}

// hasMorePlaces holds where a number times scale is not whole, beyond what a float's rounding explains.
func hasMorePlaces(value sqlexpr.Expr, scale float64) sqlexpr.Expr {
	const slack = 0.001
	scaled := calculate(sqlexpr.FnMul, value, float(scale))
	whole := calculate(sqlexpr.FnFloor, calculate(sqlexpr.FnAdd, scaled, float(slack)))
	return sqlexpr.Test(sqlexpr.FnGt, calculate(sqlexpr.FnSub, scaled, whole), float(slack))
}

// placeholderSpellings lists the usual ways of writing that a value is missing.
var placeholderSpellings = sync.OnceValue(func() []string {
	spellings := []string{"", " ", "-", "--", "?", `\N`, "NaN"}
	placeholders := []string{"n/a", "#n/a", "null", "(null)", "none", "nil", "nan", "unknown", "undefined", "missing"}
	for _, word := range placeholders {
		spellings = append(spellings, word, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:])
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
})

func isPlaceholder(text sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.In{Value: text, List: lists.Map(placeholderSpellings(), schema.TextValue)}
}

// matchesPlaceholder is isPlaceholder for the embedded engine, which plans a join for each long list.
func matchesPlaceholder(text sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Matches(text, "^(?:"+strings.Join(lists.Map(placeholderSpellings(), regexp.QuoteMeta), "|")+")$")
}

// shapePatterns are what the shapes of text are counted by.
func shapePatterns() map[stat]string {
	return map[stat]string{
		withDigit: `[0-9]`, withLower: `[a-z]`, withUpper: `[A-Z]`, withNonASCII: `[^\t\n\r -~]`, padded: `^ | $`,
	}
}

// probeText takes a text's lengths and shapes. The text is the input that holds the written value.
func (r *reader) probeText(p *probe, s subject, text sqlexpr.Expr) {
	// Fetching the rows for a figure that the engine cannot give would cost more than the figure is worth.
	length := sqlexpr.AsFloat(sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, s.operand.Presence()))
	if r.table.Supports(length) {
		logLength := calculate(sqlexpr.FnLn, calculate(sqlexpr.FnAdd, length, float(1)))
		p.moments(sizeCount, p.input(logLength), sqlexpr.IsNotNull(text))
		p.extremes(p.input(length))
	}
	if r.table.Dialect == dialect.DuckDB {
		p.count(placeholders, matchesPlaceholder(text))
	} else if condition := isPlaceholder(text); r.table.Supports(condition) {
		p.count(placeholders, condition)
	}
	if s.Category && !s.masked { // another shape would be a new value
		return
	}
	patterns := shapePatterns()
	for shape := withDigit; shape <= padded; shape++ {
		if condition := sqlexpr.Matches(text, patterns[shape]); r.table.Supports(condition) {
			p.count(shape, condition)
		}
	}
}

// hoursOf is a time in hours since 1970.
func hoursOf(clock sqlexpr.Expr) sqlexpr.Expr {
	microseconds := sqlexpr.AsFloat(sqlexpr.Fn(sqlexpr.FnEpoch, schema.Integer, clock))
	return calculate(sqlexpr.FnDiv, microseconds, float(float64(time.Hour.Microseconds())))
}

func (p *probe) probeTime(clock sqlexpr.Expr) {
	moment := p.input(clock)
	p.moments(valueCount, p.input(hoursOf(clock)), sqlexpr.IsNotNull(moment))
	if clock.Type() == schema.Date {
		return
	}
	hour := sqlexpr.Fn(sqlexpr.FnHour, schema.Integer, clock)
	minute := sqlexpr.Fn(sqlexpr.FnMinute, schema.Integer, clock)
	timeOfDay := p.input(calculate(sqlexpr.FnAdd, sqlexpr.AsFloat(hour),
		calculate(sqlexpr.FnDiv, sqlexpr.AsFloat(minute), float(60))))
	p.moments(sizeCount, timeOfDay, sqlexpr.IsNotNull(moment))
	p.extremes(timeOfDay)
	midnight := sqlexpr.Fn(sqlexpr.FnTruncate, schema.Timestamp, moment, sqlexpr.Str(string(Day)))
	p.count(atMidnight, sqlexpr.Test(sqlexpr.FnEq, moment, midnight))
	hour = p.input(hour)
	for i, s := range []stat{beforeSix, beforeNoon, beforeEighteen} {
		p.count(s, sqlexpr.Test(sqlexpr.FnLt, hour, sqlexpr.Int(int64(6*(i+1)))))
	}
}
