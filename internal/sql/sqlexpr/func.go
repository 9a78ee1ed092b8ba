package sqlexpr

// Func is an operator or scalar function. Unless said otherwise, it gives NULL when an argument is NULL.
type Func string

// Logic. And and Or take two or more arguments. An argument that can end in an error, such as a division, is
// not evaluated on a row that the arguments before it have decided.
const (
	FnAnd       Func = "and"
	FnOr        Func = "or"
	FnNot       Func = "not"
	FnIsNull    Func = "is_null"
	FnIsNotNull Func = "is_not_null"
	FnIsTrue    Func = "is_true" // never NULL
	FnCoalesce  Func = "coalesce"
	// FnFail (message, witness) ends the query with an error where it is evaluated. The witness is a value of
	// the row, never NULL there, that keeps an engine from evaluating the call ahead of time. See Unless.
	FnFail Func = "fail"
)

// Comparisons of two numbers, two values of one type, or a date and a timestamp. Text is compared exactly and
// ordered by code point, whatever its collation. Integers and decimals never pass through a float. Engines
// differ on NaN here, so build comparisons that may meet one with Compare.
const (
	FnEq Func = "eq"
	FnNe Func = "ne"
	FnLt Func = "lt"
	FnLe Func = "le"
	FnGt Func = "gt"
	FnGe Func = "ge"
)

// Numbers. Integer arithmetic does not overflow below the engine's widest decimal.
const (
	FnAdd      Func = "add"
	FnSub      Func = "sub"
	FnMul      Func = "mul"
	FnDiv      Func = "div" // gives a Float; division by zero is an error
	FnMod      Func = "mod" // has the sign of the dividend
	FnNeg      Func = "neg"
	FnAbs      Func = "abs"
	FnFloor    Func = "floor"
	FnCeil     Func = "ceil"
	FnRound    Func = "round" // (number, constant places), half away from zero
	FnPower    Func = "power" // this and the next three take and give a Float
	FnSqrt     Func = "sqrt"
	FnLn       Func = "ln"
	FnExp      Func = "exp"
	FnIsNaN    Func = "is_nan"
	FnIsFinite Func = "is_finite"
)

// Text. A pattern is a Literal in RE2 syntax, and matches anywhere unless anchored.
const (
	FnLength       Func = "length" // in characters
	FnLower        Func = "lower"
	FnUpper        Func = "upper"
	FnTrim         Func = "trim" // of spaces
	FnTrimLeft     Func = "trim_left"
	FnTrimRight    Func = "trim_right"
	FnPosition     Func = "position" // (text, part): where part first occurs, counted from 1, or 0
	FnConcat       Func = "concat"
	FnSubstring    Func = "substring" // (text, from, count); from is at least 1, and count at least 0
	FnReplace      Func = "replace"
	FnMatches      Func = "matches"       // (text, pattern)
	FnRegexReplace Func = "regex_replace" // (text, pattern, literal replacement), every match
	// FnHash gives a well-spread integer from 0 to 2^31-1 for a value of any type. It differs between engines.
	FnHash Func = "hash"
)

// Tests of text that few engines can express. The embedded DuckDB spells them all.
const (
	FnContainsCard Func = "contains_card" // 13 to 19 digits, with spaces or hyphens, that pass Luhn occur in it
	FnIsCard       Func = "is_card"       // the whole text is such a number
	FnIsJSON       Func = "is_json"
)

// Times.
const (
	FnShift     Func = "shift"      // (date or time, Interval); a date becomes a Timestamp
	FnEpoch     Func = "epoch"      // microseconds since 1970 as an Integer; a clock time is read as UTC
	FnToInstant Func = "to_instant" // (Timestamp or Date, zone name): that clock time as a TimestampTZ
	FnToClock   Func = "to_clock"   // (TimestampTZ, zone name): the Timestamp on that zone's clock
	// FnTruncate (Timestamp, unit) gives the start of its year, quarter, month, week, day, hour, minute or second.
	FnTruncate Func = "truncate"
)

// Parts of a Date or Timestamp, as Integers. Weeks start on Monday and are numbered as in ISO 8601.
const (
	FnYear      Func = "year"
	FnMonth     Func = "month"
	FnWeek      Func = "week"
	FnDay       Func = "day"
	FnWeekday   Func = "weekday" // Monday is 1
	FnDayOfYear Func = "day_of_year"
	FnHour      Func = "hour" // this and the next two take a Timestamp or a Time
	FnMinute    Func = "minute"
	FnSecond    Func = "second" // whole seconds
)

// Aggregator is an aggregate function. All ignore NULL; all but the counts give NULL on no rows.
type Aggregator string

// The aggregate functions. Min, Max and a distinct Count treat text exactly.
const (
	Count          Aggregator = "count"
	Sum            Aggregator = "sum" // exact to the engine's widest decimal, and an error beyond it
	Min            Aggregator = "min"
	Max            Aggregator = "max"
	Avg            Aggregator = "avg"
	Stddev         Aggregator = "stddev"   // of a sample
	Quantile       Aggregator = "quantile" // exact, interpolated
	ApproxQuantile Aggregator = "approx_quantile"
	ApproxDistinct Aggregator = "approx_distinct"
	LeastFew       Aggregator = "least_few" // the Few least values of a text, as a JSON array
)
