package dialect

import (
	"fmt"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Spark is the dialect of Spark SQL from 3.5, in a session that is in UTC and ANSI mode. It takes text to be
// unpadded and binary in collation, and a float to be a double: the source casts the columns that are not.
var Spark = &Dialect{Name: "spark", MaxItems: 1000, spelling: sync.OnceValue(spark)}

// Databricks speaks Spark's SQL, but a warehouse cannot be told to keep every place of a decimal. Two numbers
// are compared at the scale that 38 digits leave, so the source narrows wider ones to DatabricksWholeDigits.
var Databricks = &Dialect{Name: "databricks", MaxItems: Spark.MaxItems, spelling: sync.OnceValue(func() *spelling {
	s := spark()
	s.keepsPlaces = sparkKeepsPlaces
	s.funcs["disguise"] = "CASE WHEN hash($1) % 2 < 2 THEN $1 END" // for keys declared with RELY
	s.types[schema.Integer] = fmt.Sprintf("DECIMAL(%d, 0)", DatabricksWholeDigits)
	s.parses.set(s.castsOf(schema.Integer))
	return s
})}

// DatabricksWholeDigits leaves twelve places after the point.
const DatabricksWholeDigits = 26

func spark() *spelling {
	s := standard()
	// Before 4.1 a doubled quote is dropped, and ${name} is replaced even between quotes.
	s.lexicon = lexicon{
		nameQuotes: "``", awkward: "'$", character: "chr($1)", joinText: "concat($1, $2)", escapedText: "$1",
	}
	s.filterClause, s.equalIsExact = true, true
	s.regex = regexFlavor{endText: `\z`, escape: bracedHex, lookaround: true, backtracks: true}

	// Spark has no time of day. One is held as its text, which orders alike.
	s.types.set(byType{
		schema.Text: "STRING", schema.Time: "",
		schema.Timestamp: "TIMESTAMP_NTZ", schema.TimestampTZ: "TIMESTAMP", schema.Binary: "BINARY",
	})
	s.literals.set(byType{
		schema.Float: "CAST($1 AS DOUBLE)", schema.Time: "$1",
		schema.Timestamp: "TIMESTAMP_NTZ $1", schema.TimestampTZ: "TIMESTAMP $1",
	})
	// A result's precision grows by itself; starting from 38 digits would round its fraction away.
	s.widen = byType{schema.Integer: "$1 * CAST(1 AS DECIMAL(1, 0))"}
	s.parses = s.castsOf(schema.Integer, schema.Decimal, schema.Float, schema.Date, schema.Timestamp)
	s.parses[schema.UUID] = "lower($1)"
	s.texts = same("CAST($1 AS STRING)", schema.Integer, schema.Decimal, schema.Boolean, schema.UUID,
		schema.Date, schema.Time, schema.Timestamp, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{schema.TimestampTZ: "concat(CAST($1 AS STRING), 'Z')", schema.Binary: "concat('0x', hex($1))"})

	s.funcs.set(forms{
		"fail":   "CAST(raise_error($1) AS $3)",
		"is_nan": "CASE WHEN $1 IS NOT NULL THEN isnan($1) END", "is_finite": "abs($1) < CAST('Infinity' AS DOUBLE)",
		"floor float": sparkWhole("floor"), "ceil float": sparkWhole("ceil"),

		// Java maps these few letters by context or to two letters.
		"lower": "lower(translate($1, 'İΣ', 'iσ'))", "upper": "upper(replace($1, 'ß', 'ẞ'))",
		"trim": "trim($1)", "trim_left": "ltrim($1)", "trim_right": "rtrim($1)", "position": "instr($1, $2)",
		"substring": "substr($1, CAST($2 AS INT), CAST($3 AS INT))",
		"matches":   "$1 RLIKE $2", "regex_replace": "regexp_replace($1, $2, $3)",
		"hash": "CASE WHEN $1 IS NOT NULL THEN xxhash64($1) & 2147483647 END",

		"shift month": "$1 + INTERVAL '$2' MONTH", "shift day": "$1 + INTERVAL '$2' DAY",
		"shift microsecond": "$1 + INTERVAL '$2 microseconds'",
		"epoch":             "unix_micros(CAST($1 AS TIMESTAMP))",
		"to_instant":        "to_utc_timestamp(CAST($1 AS TIMESTAMP), $2)", "to_instant utc": "CAST($1 AS TIMESTAMP)",
		"to_clock": "CAST(from_utc_timestamp($1, $2) AS TIMESTAMP_NTZ)", "to_clock utc": "CAST($1 AS TIMESTAMP_NTZ)",
		"truncate": "CAST(date_trunc($2, $1) AS TIMESTAMP_NTZ)",
		"week":     "weekofyear($1)", "weekday": "weekday($1) + 1", "day_of_year": "dayofyear($1)",
		"hour": "hour($1)", "minute": "minute($1)", "second": "second($1)",

		"sum integer": "sum(CAST($1 AS DECIMAL(38, 0)))",
		"avg":         "avg(CAST($1 AS DOUBLE))", "quantile": "percentile(CAST($1 AS DOUBLE), $2)",
		"approx_quantile": "percentile_approx(CAST($1 AS DOUBLE), $2)", "approx_distinct": "approx_count_distinct($1)",

		"block": "shiftright(CAST($1 AS BIGINT), 6)", "block_offsets": "sum(" + sparkOffset + ")",
		"block_bits": sparkBits, "distinct_in_block": "bit_count(" + sparkBits + ")",
		"in_block": "(shiftright($1, CAST(CAST($2 AS BIGINT) & 63 AS INT)) & 1) = 1",
	})
	return s
}

const (
	sparkOffset = "CAST(CAST($1 AS BIGINT) & 63 AS INT)"
	sparkBits   = "bit_or(shiftleft(CAST(1 AS BIGINT), " + sparkOffset + "))"
)

// sparkWhole keeps a float a float, where the function alone would clip it to a BIGINT. From 2^52 it is whole.
func sparkWhole(function string) string {
	return "CASE WHEN abs($1) < 4503599627370496 THEN CAST(" + function + "($1) AS DOUBLE) ELSE $1 END"
}
