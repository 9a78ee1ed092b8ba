package dialect

import (
	"maps"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// spelling is an engine's table. Most entries are templates, in which $1, $2 ... stand for arguments; the
// renderer adds the brackets that they need. What has no template is unsupported, and is evaluated locally.
// Each engine starts from standard and changes what differs.
type spelling struct {
	lexicon

	// types are the names that CAST takes. Integer's holds 38 digits where the engine can.
	types byType
	// decimal is the type with $1 digits, $2 of them after the point; maxDigits bounds $1.
	decimal   string
	maxDigits int
	// literals take the value's canonical text, quoted: a TimestampTZ's is in UTC with no offset, and a Binary's
	// is bare hex. A Float has the template only for NaN and infinity, and an Integer only beyond 64 bits.
	// Without one, a UUID is text.
	literals byType
	// finiteFloat makes the number $1 a Float, where writing it with an exponent does not.
	finiteFloat string
	// exactDecimal makes a decimal of the quoted number $1, which has $2 places, where a bare one would be a float.
	exactDecimal string
	// firstYear and lastYear bound the times of an engine that would clip others; 0 means any.
	firstYear, lastYear int
	// varyingText gives the text constant $1 a type of varying length, where a column of constants would be padded.
	varyingText string
	// timeDigits is how many digits after the second a constant keeps.
	timeDigits int
	// texts give the canonical text of each type.
	texts byType
	// parses turn text that is known to fit sqlexpr.Castable into each type.
	parses byType
	// widen makes a number wide enough that arithmetic on it does not overflow. No entry means that it is.
	widen byType

	// keepsPlaces says whether a sum, difference or product of two decimals is exact, for an engine that gives
	// up places after the point to make a result fit its type.
	keepsPlaces func(fn sqlexpr.Func, a, b digits) bool

	// funcs are keyed by a sqlexpr.Func or Aggregator, with or without a variant after a space. The variant,
	// which is looked up first, is the type of the first argument, or else:
	//	shift      month, day or microsecond; $2 is the count
	//	truncate   the unit
	//	substring  prefix, where it cannot be empty unless the text is
	//	concat     present, where no part can be NULL
	//	to_instant, to_clock   utc
	// An aggregate is one call, so that DISTINCT, FILTER and OVER can be added; $2 is a quantile's fraction and
	// $3 the number of least_few. "count where" counts the rows on which $1 holds, where that is faster than FILTER.
	// "count rows" counts rows, "fail" has the result's type as $3, and "to_date" is for where CAST keeps the time.
	// "disguise" gives $1 back in a way that the planner cannot see through. It is for an engine that trusts
	// keys which it does not enforce, and so finds no repeats when it groups by one.
	funcs forms
	regex regexFlavor

	// exact makes text compare exactly and order by code point, and keeps its value.
	exact string
	// equalIsExact means that text needs exact only for order, and to settle two columns' collations.
	equalIsExact bool
	// unpadded is for an engine whose comparisons ignore spaces at the end. It turns exact text into something
	// that compares and orders as the text should.
	unpadded string

	filterClause   bool // aggregates take FILTER (WHERE ...)
	noBooleans     bool // a condition is not a value, and a boolean is stored as 1 or 0
	nanDecimals    bool // a decimal can be NaN, which ranks highest
	strictDivision bool // division by zero is an error
	longNumbers    bool // a constant may have more than maxDigits digits
	clipsCasts     bool // a number too large for its CAST is not an error
	anyWindow      bool // every aggregate, distinct ones too, can be computed over a window
	noNullsLast    bool // ORDER BY lacks NULLS LAST
	noNestedWith   bool // WITH can only begin a statement
	// skipsNullTests leaves out of a filter the tests for NULL that the rest of it implies.
	skipsNullTests bool
	// keysByMin means that a grouping key that is not a bare column is recognised only as a whole select item.
	keysByMin bool
	// noValues means that constant rows are written as a union of queries.
	noValues bool
	// castsLists means that IN gives its constants the type of the value, which may round them.
	castsLists bool
	// noMixedScales means that CASE and coalesce cannot choose between decimals of different scales.
	noMixedScales bool
	// aliasTables gives every table an alias, and noFloatPartitions means that no window is partitioned by a float.
	aliasTables, noFloatPartitions bool

	// with defines the rows of the query %[2]s under the name %[1]s, so that they are worked out once.
	with string

	limit    string // the clause that keeps $1 rows; empty for SELECT TOP
	noTable  string // the FROM item of a query that has no table
	anyOrder string // the ORDER BY of a row number that needs none, where the engine demands one
	maxList  int    // the longest IN list; 0 means any
	maxCases int    // how deep an expression may nest CASE; 0 means any
}

type (
	byType map[schema.Type]string
	forms  map[string]string
)

// set changes templates. An empty one takes the entry away.
func (f forms) set(changes forms) { maps.Copy(f, changes) }

// drop leaves functions to Assay.
func (f forms) drop(names ...string) {
	for _, name := range names {
		f[name] = ""
	}
}

func (t byType) set(changes byType) { maps.Copy(t, changes) }

// find gives the template of a variant, else that of the function.
func (f forms) find(name, variant string) string {
	if template, ok := f[name+" "+variant]; ok {
		return template
	}
	return f[name]
}

// standard is what most engines share.
func standard() *spelling {
	return &spelling{
		lexicon: lexicon{nameQuotes: `""`, joinText: "$1 || $2"},
		types: byType{
			schema.Integer: "DECIMAL(38, 0)", schema.Decimal: "DECIMAL(38, 12)", schema.Float: "DOUBLE",
			schema.Boolean: "BOOLEAN", schema.Text: "VARCHAR", schema.Date: "DATE", schema.Time: "TIME",
			schema.Timestamp: "TIMESTAMP", schema.TimestampTZ: "TIMESTAMP WITH TIME ZONE",
		},
		decimal:   "DECIMAL($1, $2)",
		maxDigits: 38,
		literals: byType{
			schema.Date: "DATE $1", schema.Time: "TIME $1", schema.Timestamp: "TIMESTAMP $1", schema.Binary: "X$1",
		},
		timeDigits: 6,
		texts:      byType{},
		parses:     byType{},
		widen:      byType{schema.Integer: "CAST($1 AS DECIMAL(38, 0))"},
		funcs: forms{
			"add": "$1 + $2", "sub": "$1 - $2", "mul": "$1 * $2", "div": "$1 / $2", "mod": "mod($1, $2)",
			"neg": "-$1", "abs": "abs($1)", "floor": "floor($1)", "ceil": "ceil($1)", "round": "round($1, $2)",
			"power": "power($1, $2)", "sqrt": "sqrt($1)", "ln": "ln($1)", "exp": "exp($1)",

			"length": "length($1)", "lower": "lower($1)", "upper": "upper($1)", "concat": "$1 || $2",
			"trim": "trim($1, ' ')", "trim_left": "ltrim($1, ' ')", "trim_right": "rtrim($1, ' ')",
			"substring": "substr($1, $2, $3)", "replace": "replace($1, $2, $3)", "position": "position($2 IN $1)",

			"year": "extract(YEAR FROM $1)", "month": "extract(MONTH FROM $1)", "day": "extract(DAY FROM $1)",
			"hour": "extract(HOUR FROM $1)", "minute": "extract(MINUTE FROM $1)",

			"count rows": "count(*)", "count": "count($1)", "sum": "sum($1)", "min": "min($1)", "max": "max($1)",
			"avg": "avg($1)", "stddev": "stddev_samp($1)",
		},
		exact: "$1",
		limit: "LIMIT $1",
	}
}

// takeEmptyTextForNull drops the functions that can give the empty text, which would leave their row unjudged.
func (s *spelling) takeEmptyTextForNull() {
	s.noEmptyText, s.funcs["substring prefix"] = true, s.funcs["substring"]
	s.funcs.drop("trim", "trim_left", "trim_right", "replace", "regex_replace", "substring")
	s.funcs.set(forms{
		"concat":         "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN $1 || $2 END",
		"concat present": "$1 || $2",
	})
}

// castsOf makes a plain CAST the template of each of the types.
func (s *spelling) castsOf(types ...schema.Type) byType {
	casts := byType{}
	for _, t := range types {
		casts[t] = "CAST($1 AS " + s.types[t] + ")"
	}
	return casts
}

// same gives each of the types one template.
func same(template string, types ...schema.Type) byType {
	table := byType{}
	for _, t := range types {
		table[t] = template
	}
	return table
}

// ninePlaces is the format of a timestamp's text on the engines that follow Oracle's formats.
const ninePlaces = "'YYYY-MM-DD HH24:MI:SS.FF9'"

// trimmedFraction drops the zeros, and then the point, from the end of a time's text.
func trimmedFraction(formatted string) string { return "rtrim(rtrim(" + formatted + ", '0'), '.')" }

// unlessNull makes a template give NULL where $1 is.
func unlessNull(template string) string { return "CASE WHEN $1 IS NOT NULL THEN " + template + " END" }
