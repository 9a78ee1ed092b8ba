package dialect

import (
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// MySQL is the dialect of MySQL from 8.0.17. The session is in UTC and speaks utf8mb4.
var MySQL = &Dialect{Name: "mysql", MaxItems: 1000, RowStore: true, spelling: sync.OnceValue(func() *spelling {
	s := mySQLFamily("utf8mb4_0900_bin")
	s.funcs.set(forms{"matches": "regexp_like($1, $2, 'c')", "regex_replace": "regexp_replace($1, $2, $3, 1, 0, 'c')"})
	return s
})}

// mySQLFamily is what MySQL and MariaDB share, given the binary collation that does not pad.
// Their CAST gives 0 or NULL for text that does not fit, so text is never cast there.
func mySQLFamily(collation string) *spelling {
	s := standard()
	s.lexicon = lexicon{
		nameQuotes: "``", awkward: `\`,
		character: "CONVERT(char($1) USING utf8mb4) COLLATE " + collation, joinText: "concat($1, $2)",
		lineComments: []string{"#"}, spacedComments: true,
	}
	// MariaDB works out any other common table expression anew wherever it is read, and MySQL may.
	s.with = "WITH RECURSIVE %[1]s AS ((%[2]s) UNION ALL SELECT * FROM %[1]s WHERE 1 = 0)"
	s.exact = "CONVERT($1 USING utf8mb4) COLLATE " + collation
	s.clipsCasts, s.noNullsLast, s.keysByMin, s.noValues, s.noTable = true, true, true, true, "DUAL"
	s.skipsNullTests = true
	// Their $ also matches before a last line break.
	s.regex = regexFlavor{endText: "$(?!(?s:.))", escape: bracedHex, lookaround: true, backtracks: true}

	s.types = byType{
		schema.Integer: "DECIMAL(65, 0)", schema.Decimal: "DECIMAL(65, 30)", schema.Float: "DOUBLE",
		schema.Boolean: "SIGNED",
		schema.Text:    "CHAR", schema.Date: "DATE", schema.Time: "TIME(6)", schema.Timestamp: "DATETIME(6)",
		schema.TimestampTZ: "DATETIME(6)", schema.Binary: "BINARY",
	}
	s.maxDigits = 65
	s.literals[schema.TimestampTZ] = "TIMESTAMP $1"
	s.widen = byType{schema.Integer: "CAST($1 AS DECIMAL(65, 0))"}
	s.texts = same("CAST($1 AS CHAR)",
		schema.Integer, schema.Decimal, schema.UUID, schema.Date, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Time:        mySQLTimeText("time_format($1, '%H:%i:%s.%f')"),
		schema.Timestamp:   mySQLTimeText("date_format($1, '%Y-%m-%d %H:%i:%s.%f')"),
		schema.TimestampTZ: "concat(" + mySQLTimeText("date_format($1, '%Y-%m-%d %H:%i:%s.%f')") + ", 'Z')",
		schema.Binary:      "concat('0x', hex($1))",
	})

	const midnight = "CAST(CAST($1 AS DATE) AS DATETIME)"
	s.funcs.set(forms{
		// No function raises an error, but an overflow does, and its message quotes the expression.
		"fail": "CAST(exp(1000 + length($1) + ($2 IS NULL)) AS $3)",

		"length": "char_length($1)", "concat": "concat($1, $2)", "position": "locate($2, $1)",
		"lower": "lower(CONVERT($1 USING utf8mb4) COLLATE utf8mb4_unicode_520_ci) COLLATE " + collation,
		"upper": "upper(replace(CONVERT($1 USING utf8mb4), 'ß', 'ẞ') COLLATE utf8mb4_unicode_520_ci) COLLATE " +
			collation,
		"trim": "trim($1)", "trim_left": "ltrim($1)", "trim_right": "rtrim($1)",
		"hash": "crc32(CONVERT($1 USING utf8mb4)) * 48271 % 2147483647",

		"shift month": "$1 + INTERVAL $2 MONTH", "shift day": "$1 + INTERVAL $2 DAY",
		"shift microsecond": "$1 + INTERVAL $2 MICROSECOND",
		"epoch":             "timestampdiff(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', $1)",
		// Other zones need tables that many servers lack, and without them give NULL.
		"to_instant utc": "$1", "to_clock utc": "$1",
		"truncate year":    "CAST(makedate(year($1), 1) AS DATETIME)",
		"truncate quarter": "CAST(makedate(year($1), 1) AS DATETIME) + INTERVAL (quarter($1) - 1) QUARTER",
		"truncate month":   midnight + " - INTERVAL (day($1) - 1) DAY",
		"truncate week":    midnight + " - INTERVAL weekday($1) DAY",
		"truncate day":     midnight,
		"truncate hour":    midnight + " + INTERVAL hour($1) HOUR",
		"truncate minute":  midnight + " + INTERVAL (hour($1) * 60 + minute($1)) MINUTE",
		"truncate second":  "$1 - INTERVAL microsecond($1) MICROSECOND",
		"week":             "week($1, 3)", "weekday": "weekday($1) + 1",
		"day_of_year": "dayofyear($1)", "second": "second($1)",

		// The mean of exact numbers has only four more places than they have.
		"avg": "avg($1 * 1.0000000000000000)", "avg float": "avg($1)", "stddev": "stddev_samp(CAST($1 AS DOUBLE))",

		// The bit operators take a negative number for a large one.
		"block":      "CASE WHEN $1 < 0 THEN -1 - CAST(~$1 >> 6 AS SIGNED) ELSE CAST($1 >> 6 AS SIGNED) END",
		"block_bits": mySQLBlockBits, "distinct_in_block": "bit_count(" + mySQLBlockBits + ")",
		"in_block": "(($1 >> ($2 & 63)) & 1) = 1", "block_offsets": "sum($1 & 63)",
	})
	s.funcs.set(mySQLChecksums())
	return s
}

const mySQLBlockBits = "bit_or(1 << ($1 & 63))"

func mySQLTimeText(formatted string) string {
	return "trim(TRAILING '.' FROM trim(TRAILING '0' FROM " + formatted + "))"
}
