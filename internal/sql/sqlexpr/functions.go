package sqlexpr

import (
	"math"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

// maxPlaces is how many places a number can be rounded to.
const maxPlaces = 18

// function is one that a portable expression can call.
type function struct {
	usage       string // its parameters; an optional one is in square brackets, and ... allows more
	least, most int    // arguments; most is negative for any number
	aggregate   bool
	bind        func(b *binder, args []term) term
}

type library map[string]function

// add defines a function under each of its names, which spaces set apart.
func (l library) add(names, usage string, bind func(b *binder, args []term) term) {
	f := function{usage: usage, bind: bind, aggregate: bind == nil}
	if usage != "" {
		f.most = strings.Count(usage, ",") + 1
		f.least = f.most - strings.Count(usage, "[")
	}
	if strings.HasSuffix(usage, "...") {
		f.least, f.most = f.least-1, -1
	}
	for name := range strings.FieldsSeq(names) {
		l[name] = f
	}
}

// plain defines a function whose result needs no more than an expression.
func (l library) plain(names, usage string, bind func(b *binder, args []term) Expr) {
	l.add(names, usage, func(b *binder, args []term) term { return term{expr: bind(b, args)} })
}

var functions = sync.OnceValue(func() library {
	l := library{}
	l.addChoices()
	l.addNumbers()
	l.addText()
	l.addTimes()
	l.add("count", "[value]", nil)
	l.add("count_if", "condition", nil)
	l.add("sum avg stddev stddev_samp median", "number", nil)
	l.add("min max", "value", nil)
	l.add("quantile", "number, fraction", nil)
	return l
})

func (b *binder) call(n *node) term {
	f := functions()[n.text]
	if f.aggregate {
		return b.aggregate(n)
	}
	return f.bind(b, b.all(n.args))
}

func (l library) addChoices() {
	l.plain("coalesce ifnull nvl", "value, ...", func(b *binder, args []term) Expr {
		values := b.alike(args)
		return Fn(FnCoalesce, values[0].Type(), values...)
	})
	l.plain("nullif", "value, other", func(b *binder, args []term) Expr {
		value := b.value(args[0])
		return If(b.compare(FnEq, args[1].at, args[0], args[1]), Null{Of: value.Type()}, value)
	})
	l.plain("fits", "field", func(b *binder, args []term) Expr {
		switch field := args[0].field; {
		case field == nil:
			return b.fail(errorAt(args[0].at, "fits takes a field's name")).expr
		case field.Fits != nil:
			return field.Fits
		}
		return Bool(true)
	})
	l.add("if iif", "condition, value, otherwise", (*binder).cases)
	l.plain("greatest", "value, ...", func(b *binder, args []term) Expr { return extreme(FnGe, b.alike(args)) })
	l.plain("least", "value, ...", func(b *binder, args []term) Expr { return extreme(FnLe, b.alike(args)) })
}

// extreme is the first value that no later one beats. NULL is passed over, and NaN beats every number.
func extreme(atLeast Func, values []Expr) Expr {
	const most = 100
	last := len(values) - 1
	if last == 0 {
		return values[0]
	}
	if last >= most {
		return extreme(atLeast, []Expr{extreme(atLeast, values[:last/2]), extreme(atLeast, values[last/2:])})
	}
	picked := Case{Else: values[last]}
	for _, value := range values {
		if value.Type() == schema.Float {
			picked.Whens = append(picked.Whens, When{Test(FnIsNaN, value), value})
		}
	}
	for i, value := range values[:last] {
		unbeaten := []Expr{IsNotNull(value)}
		for _, later := range values[i+1:] {
			unbeaten = append(unbeaten, Or(IsNull(later), Test(atLeast, value, later)))
		}
		picked.Whens = append(picked.Whens, When{And(unbeaten...), value})
	}
	return picked
}

func (l library) addNumbers() {
	onNumber := func(names string, apply func(Expr) Expr) {
		l.plain(names, "number", func(b *binder, args []term) Expr { return apply(b.number(args[0])) })
	}
	ln := func(x Expr) Expr {
		return defined(FnLn, AsFloat(x), FnLe, "a logarithm met a number that is not positive")
	}
	l.add("abs", "number", func(b *binder, args []term) term {
		if isLength(args[0]) || hasSpan(args[0]) {
			return spanTerm(abs(b.microseconds(args[0])))
		}
		return term{expr: abs(b.number(args[0]))}
	})
	l.add("mod", "number, divisor", func(b *binder, args []term) term {
		return b.arithmetic("%", args[1].at, args[0], args[1])
	})
	l.plain("power pow", "number, exponent", func(b *binder, args []term) Expr {
		return power(b.number(args[0]), b.number(args[1]))
	})
	l.plain("round", "number, [places]", func(b *binder, args []term) Expr {
		if len(args) == 1 {
			return roundTo(b.number(args[0]), 0)
		}
		return roundTo(b.number(args[0]), b.smallConstant(args[1], "the number of places", -maxPlaces, maxPlaces))
	})
	onNumber("floor", func(x Expr) Expr { return toWhole(FnFloor, x) })
	onNumber("ceil ceiling", func(x Expr) Expr { return toWhole(FnCeil, x) })
	onNumber("trunc", towardsZero)
	onNumber("sign", func(x Expr) Expr {
		return Case{Whens: []When{
			{Compare(FnGt, x, Int(0)), Int(1)},
			{Compare(FnLt, x, Int(0)), Int(-1)},
			{Compare(FnEq, x, Int(0)), Int(0)},
		}}
	})
	onNumber("sqrt", func(x Expr) Expr { return defined(FnSqrt, AsFloat(x), FnLt, "sqrt met a negative number") })
	onNumber("ln", ln)
	onNumber("log10", func(x Expr) Expr {
		const places = 14 // so that a power of ten has a whole logarithm
		return roundTo(Calculate(FnDiv, ln(x), float(math.Ln10)), places)
	})
	onNumber("exp", func(x Expr) Expr { return Fn(FnExp, schema.Float, AsFloat(x)) })
	onNumber("is_nan isnan", func(x Expr) Expr { return Test(FnIsNaN, x) })
	onNumber("is_finite isfinite", func(x Expr) Expr { return Test(FnIsFinite, x) })
}

func (l library) addText() {
	onText := func(names, usage string, fn Func, of schema.Type) {
		l.plain(names, usage, func(b *binder, args []term) Expr { return Fn(fn, of, lists.Map(args, b.text)...) })
	}
	test := func(names string, before, after bool) {
		l.plain(names, "text, part", func(b *binder, args []term) Expr {
			return textTest(b.text(args[0]), b.text(args[1]), before, after)
		})
	}
	onText("length char_length character_length len", "text", FnLength, schema.Integer)
	onText("lower", "text", FnLower, schema.Text)
	onText("upper", "text", FnUpper, schema.Text)
	onText("trim", "text", FnTrim, schema.Text)
	onText("ltrim", "text", FnTrimLeft, schema.Text)
	onText("rtrim", "text", FnTrimRight, schema.Text)
	onText("replace", "text, part, replacement", FnReplace, schema.Text)
	onText("strpos instr", "text, part", FnPosition, schema.Integer)
	test("starts_with", false, true)
	test("ends_with", true, false)
	test("contains", true, true)
	l.plain("position", "part, text", func(b *binder, args []term) Expr {
		return Fn(FnPosition, schema.Integer, b.text(args[1]), b.text(args[0]))
	})
	l.plain("concat", "text, text, ...", func(b *binder, args []term) Expr {
		return concat(lists.Map(args, func(t term) Expr {
			if text := b.text(t); isConstant(text) {
				return text
			}
			return Fn(FnCoalesce, schema.Text, b.text(t), Str(""))
		}))
	})
	l.plain("substring substr", "text, from, [count]", (*binder).substring)
	l.plain("left", "text, count", func(b *binder, args []term) Expr {
		return Fn(FnSubstring, schema.Text, b.text(args[0]), Int(1), b.count(args[1]))
	})
	l.plain("right", "text, count", func(b *binder, args []term) Expr {
		return lastCharacters(b.text(args[0]), b.count(args[1]))
	})
	l.plain("regexp_like regexp_matches", "text, pattern", func(b *binder, args []term) Expr {
		return Matches(b.text(args[0]), b.pattern(args[1]))
	})
	l.plain("regexp_replace", "text, pattern, replacement", func(b *binder, args []term) Expr {
		return Fn(FnRegexReplace, schema.Text,
			b.text(args[0]), Str(b.pattern(args[1])), Str(b.constant(args[2], "the replacement")))
	})
}

func length(text Expr) Expr {
	if constant, ok := text.(Literal); ok {
		return Int(int64(utf8.RuneCountInString(constant.Value.Text)))
	}
	return Fn(FnLength, schema.Integer, text)
}

func atLeast(least int64, n Expr) Expr {
	if constant, ok := n.(Literal); ok {
		value, _ := constant.Value.Int()
		return Int(max(least, value))
	}
	return If(Test(FnLt, n, Int(least)), Int(least), n)
}

func lastCharacters(text, count Expr) Expr {
	start := atLeast(1, Calculate(FnSub, length(text), Calculate(FnSub, count, Int(1))))
	return Fn(FnSubstring, schema.Text, text, start, count)
}

// count reads a number of characters. Engines give a negative constant different meanings, so it is refused.
func (b *binder) count(t term) Expr {
	if isConstant(t.expr) {
		return Int(b.smallConstant(t, "a count of characters", 0, math.MaxInt32/2))
	}
	return atLeast(0, b.whole(t))
}

func (b *binder) substring(args []term) Expr {
	text := b.text(args[0])
	from, count := b.whole(args[1]), length(text)
	if isConstant(from) {
		from = Int(b.smallConstant(args[1], "the first character's position", 1, math.MaxInt32/2))
	}
	if len(args) > 2 {
		count = b.count(args[2])
	}
	return Fn(FnSubstring, schema.Text, text, atLeast(1, from), count)
}

func (b *binder) pattern(t term) string {
	pattern := b.constant(t, "a pattern")
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		b.fail(errorAt(t.at, "%w", err).
			WithCure("write it in RE2 syntax, which has no lookaround and no back-reference"))
	}
	return pattern
}

func (l library) addTimes() {
	now := func(b *binder, _ []term) Expr { return Lit(schema.TimeValue(schema.TimestampTZ, b.Now)) }
	l.plain("now current_timestamp", "", now)
	l.plain("current_date", "", func(b *binder, _ []term) Expr { return b.asDate(now(b, nil)) })
	l.plain("date", "time", func(b *binder, args []term) Expr {
		return b.cast(&node{text: "date", at: args[0].at}, args).expr
	})
	l.add("extract date_part", "part, time", (*binder).extract)
	l.add("date_trunc", "unit, time", (*binder).dateTrunc)
	l.add("date_diff", "unit, start, end", (*binder).dateDiff)
	for _, unit := range append(unitNames(), "epoch") {
		l.plain(unit, "time", func(b *binder, args []term) Expr { return b.part(unit, args[0].at, args[0]) })
	}
}

func (b *binder) aggregate(n *node) term {
	if !b.overRows {
		return b.fail(errorAt(n.at, "the aggregate %s cannot be used here, where one row is judged at a time", n.text).
			WithCure("use the rule aggregation_comparison, or greatest and least to compare fields"))
	}
	if n.distinct && !slices.Contains([]string{"count", "sum", "avg"}, n.text) {
		return b.fail(errorAt(n.at, "%s does not take DISTINCT", n.text))
	}
	b.overRows = false
	defer func() { b.overRows = true }()
	folded, args := Aggregate{Fn: Aggregator(n.text), Distinct: n.distinct}, b.all(n.args)
	if n.filter != nil {
		folded.Filter = b.condition(b.bind(n.filter))
	}
	switch n.text {
	case "count_if":
		folded = CountWhere(And(folded.Filter, b.condition(args[0])))
	case "count":
		if n.distinct {
			folded.Arg = b.comparable(args[0])
		} else if len(args) > 0 {
			folded.Arg = b.presence(args[0])
		}
	case "min", "max":
		folded.Arg = b.comparable(args[0])
	default:
		folded.Arg = b.number(args[0])
		return b.numericAggregate(folded, args)
	}
	return term{expr: folded}
}

func (b *binder) numericAggregate(folded Aggregate, args []term) term {
	switch folded.Fn {
	case Sum:
		return term{expr: Fn(FnCoalesce, folded.Type(), folded, b.widenTo(Int(0), folded.Type()))}
	case "median":
		folded.Fn, folded.Fraction = Quantile, 0.5
	case Quantile:
		fraction, err := strconv.ParseFloat(b.constant(args[1], "the fraction"), 64)
		if folded.Fraction = fraction; err != nil || !(fraction >= 0 && fraction <= 1) {
			return b.fail(errorAt(args[1].at, "the fraction must be from 0 to 1"))
		}
	case "stddev_samp":
		folded.Fn = Stddev
	}
	return term{expr: folded}
}
