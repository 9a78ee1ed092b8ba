package dialect

import (
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// ClickHouse is the dialect of ClickHouse, under the settings that its source sends. It takes every time to be a
// DateTime64 in UTC, a date to be a Date32, and a time of day, a UUID and binary data to be text.
var ClickHouse = &Dialect{Name: "clickhouse", MaxItems: 500, spelling: sync.OnceValue(clickHouse)}

func clickHouse() *spelling {
	s := standard()
	s.lexicon = lexicon{
		nameQuotes: `""`, escapedNames: true, escapedText: "$1", character: "char($1)", joinText: "concat($1, $2)",
		lineComments: []string{"#", "//"},
	}
	s.equalIsExact, s.noValues, s.maxDigits, s.clipsCasts = true, true, 76, true
	s.firstYear, s.lastYear = 1900, 2299
	s.castsLists, s.noMixedScales = true, true
	s.regex = regexFlavor{re2: true, prefix: "(?-s)"} // its dot takes a newline by default

	const clock = "DateTime64(6, 'UTC')"
	s.types = byType{
		schema.Integer: "Nullable(Decimal(76, 0))", schema.Decimal: "Nullable(Decimal(76, 12))",
		schema.Float:   "Nullable(Float64)",
		schema.Boolean: "Nullable(Bool)", schema.Text: "Nullable(String)", schema.Date: "Nullable(Date32)",
		schema.Timestamp: "Nullable(" + clock + ")", schema.TimestampTZ: "Nullable(" + clock + ")",
	}
	s.decimal, s.exactDecimal = "Nullable(Decimal($1, $2))", "toDecimal256($1, $2)"
	s.literals = byType{
		schema.Integer: "toDecimal256($1, 0)", schema.Float: "toFloat64($1)",
		schema.Date: "toDate32($1)", schema.Time: "$1",
		schema.Timestamp: "toDateTime64($1, 6, 'UTC')", schema.TimestampTZ: "toDateTime64($1, 6, 'UTC')",
		schema.Binary: "concat('0x', $1)",
	}
	// Its integers and decimals wrap silently.
	s.widen = byType{schema.Integer: "toDecimal256($1, 0)", schema.Decimal: "$1 * toDecimal256(1, 0)"}
	s.texts = same("toString($1)",
		schema.Integer, schema.UUID, schema.Date, schema.Time, schema.Binary, schema.JSON, schema.Array, schema.Other)
	const clockText = `replaceRegexpOne(toString($1), '[.]0*$|([.][0-9]*[1-9])0*$', '\\1')`
	s.texts.set(byType{schema.Timestamp: clockText, schema.TimestampTZ: "concat(" + clockText + ", 'Z')"})

	s.funcs.set(forms{
		// Its CASE may evaluate a branch on rows that do not take it, so what can fail is left to Assay.
		"mod": "", "mod integer": "toInt256($1) % toInt256($2)",
		"round": "round(toDecimal256($1, 0), $2)", "round decimal": "round($1 * toDecimal256(1, 0), $2)",
		"disguise float": "$1 + 0", // it groups by the bits, and this makes -0 the same key as 0
		"is_nan":         "isNaN($1)", "is_finite": "isFinite($1)",

		"length": "lengthUTF8($1)", "position": "positionUTF8($1, $2)", "concat": "concat($1, $2)",
		"lower": "lowerUTF8(translateUTF8($1, 'İΣ', 'iσ'))", "upper": "upperUTF8(replaceAll($1, 'ß', 'ẞ'))",
		"trim": "trimBoth($1)", "trim_left": "trimLeft($1)", "trim_right": "trimRight($1)",
		"substring": "substringUTF8($1, toInt64($2), toInt64($3))", "replace": "replaceAll($1, $2, $3)",
		"matches": "match($1, $2)", "hash": "bitAnd(cityHash64(toString($1)), 2147483647)",

		"shift month": "addMonths($1, $2)", "shift day": "addDays($1, $2)",
		"shift microsecond": "addMicroseconds($1, $2)",
		"epoch":             "toUnixTimestamp64Micro(toDateTime64($1, 6, 'UTC'))",
		"to_instant utc":    "$1", "to_clock utc": "$1", "to_clock": "toDateTime64(toString($1, $2), 6, 'UTC')",
		"truncate": "toDateTime64(date_trunc($2, $1), 6, 'UTC')",
		"week":     "toISOWeek($1)", "weekday": "toDayOfWeek($1)",
		"day_of_year": "toDayOfYear($1)", "second": "toSecond($1)",
		"hour time": "toUInt8(substring($1, 1, 2))", "minute time": "toUInt8(substring($1, 4, 2))",
		"second time": "toUInt8(substring($1, 7, 2))",

		// Over no rows, the plain functions give 0 or NaN.
		"min": "minOrNull($1)", "max": "maxOrNull($1)", "avg": "avgOrNull(toFloat64($1))",
		"sum": "sumOrNull($1)", "sum integer": "sumOrNull(toDecimal256($1, 0))",
		"sum decimal":     "sumOrNull($1 * toDecimal256(1, 0))",
		"stddev":          "if(count($1) > 1, stddevSampStable(toFloat64($1)), NULL)",
		"quantile":        "quantileExactInclusiveOrNull($2)(toFloat64($1))",
		"approx_quantile": "quantileOrNull($2)(toFloat64($1))", "approx_distinct": "uniq($1)",
	})
	return s
}
