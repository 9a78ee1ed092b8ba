package dialect

import (
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Trino is the dialect of Trino. It takes text to be VARCHAR and a float to be a double: the source casts the
// columns that are not. MaxItems keeps the code that Trino generates for one query under the JVM's limits.
var Trino = &Dialect{Name: "trino", MaxItems: 400, spelling: sync.OnceValue(trino)}

func trino() *spelling {
	s := standard()
	s.character = "chr($1)"
	s.filterClause, s.equalIsExact, s.timeDigits = true, true, 9
	s.regex = regexFlavor{endText: `\z`, lookaround: true, backtracks: true}

	s.types.set(byType{
		schema.Time: "TIME(6)", schema.Timestamp: "TIMESTAMP(6)", schema.TimestampTZ: "TIMESTAMP(6) WITH TIME ZONE",
		schema.UUID: "UUID", schema.Binary: "VARBINARY",
	})
	s.literals.set(byType{
		schema.Integer: "DECIMAL $1", schema.Float: "CAST($1 AS DOUBLE)", schema.UUID: "UUID $1",
		schema.TimestampTZ: "with_timezone(TIMESTAMP $1, 'UTC')",
	})
	s.widen = byType{schema.Integer: "$1 * DECIMAL '1'"}
	s.parses = s.castsOf(schema.Integer, schema.Decimal, schema.Float, schema.UUID, schema.Date, schema.Time)
	s.parses[schema.Timestamp] = "CAST(replace($1, 'T', ' ') AS TIMESTAMP(6))"

	const clock, utcClock = "CAST($1 AS TIMESTAMP(9))", "CAST(at_timezone($1, 'UTC') AS TIMESTAMP(9))"
	s.texts = same("CAST($1 AS VARCHAR)", schema.Integer, schema.Decimal, schema.Boolean, schema.UUID, schema.Date,
		schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Time:        trinoTimeText("CAST($1 AS TIME(9))"),
		schema.Timestamp:   trinoTimeText(clock),
		schema.TimestampTZ: trinoTimeText(utcClock) + " || 'Z'",
		schema.Binary:      "'0x' || to_hex($1)",
	})

	s.funcs.set(forms{
		"fail":   "CAST(fail($1) AS $3)",
		"is_nan": "is_nan($1)", "is_finite": "is_finite($1)",

		"upper": "upper(replace($1, 'ß', 'ẞ'))", "position": "strpos($1, $2)",
		"substring": "substr($1, CAST($2 AS BIGINT), CAST($3 AS BIGINT))",
		// Trino finds empty text between any two characters.
		"replace": "CASE WHEN $2 = '' AND $3 IS NOT NULL THEN $1 ELSE replace($1, $2, $3) END",
		"matches": "regexp_like($1, $2)", "regex_replace": "regexp_replace($1, $2, $3)",
		"hash":        trinoHash("to_utf8(CAST($1 AS VARCHAR))"),
		"hash binary": trinoHash("$1"),

		"shift month": "date_add('month', $2, $1)", "shift day": "date_add('day', $2, $1)",
		"shift microsecond": "date_add('millisecond', $2 / 1000, $1)", // it has no finer unit
		"epoch":             trinoEpoch(clock), "epoch timestamptz": trinoEpoch(utcClock),
		"to_instant": "with_timezone($1, $2)", "to_clock": "CAST(at_timezone($1, $2) AS TIMESTAMP(6))",
		"truncate": "date_trunc($2, $1)",
		"week":     "week($1)", "weekday": "day_of_week($1)", "day_of_year": "day_of_year($1)", "second": "second($1)",

		"sum integer": "sum(CAST($1 AS DECIMAL(38, 0)))",
		"avg":         "avg(CAST($1 AS DOUBLE))", "stddev": "stddev_samp(CAST($1 AS DOUBLE))",
		"approx_quantile": "approx_percentile(CAST($1 AS DOUBLE), $2)", "approx_distinct": "approx_distinct($1)",

		"block": "bitwise_right_shift_arithmetic(CAST($1 AS BIGINT), 6)", "block_offsets": "sum(" + trinoOffset + ")",
		"block_bits": trinoBits, "distinct_in_block": "bit_count(" + trinoBits + ", 64)",
		"in_block": "bitwise_and(bitwise_right_shift($1, CAST(bitwise_and(CAST($2 AS BIGINT), 63) AS INTEGER)), 1) = 1",
	})
	return s
}

const (
	trinoOffset = "bitwise_and(CAST($1 AS BIGINT), 63)"
	trinoBits   = "bitwise_or_agg(bitwise_left_shift(BIGINT '1', CAST(" + trinoOffset + " AS INTEGER)))"
)

func trinoTimeText(nineDigits string) string {
	return "rtrim(rtrim(CAST(" + nineDigits + " AS VARCHAR), '0'), '.')"
}

func trinoHash(bytes string) string {
	return "bitwise_and(from_big_endian_64(xxhash64(" + bytes + ")), 2147483647)"
}

// trinoEpoch takes the microseconds from the text, since no function gives more than milliseconds.
func trinoEpoch(nineDigits string) string {
	return "date_diff('second', TIMESTAMP '1970-01-01 00:00:00', date_trunc('second', " + nineDigits + ")) * 1000000" +
		" + CAST(substr(CAST(" + nineDigits + " AS VARCHAR), -9, 6) AS BIGINT)"
}
