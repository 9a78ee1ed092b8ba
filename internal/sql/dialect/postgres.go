package dialect

import (
	"fmt"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Postgres is the dialect of PostgreSQL. It takes text to be unpadded and under a deterministic collation, and a
// float to be a double: the source casts the columns that are not.
var Postgres = &Dialect{
	Name: "postgres", MaxItems: 1500, MaxPatterns: 32, RowStore: true, MisjudgesGroups: true,
	spelling: sync.OnceValue(postgres),
}

func postgres() *spelling {
	s := standard()
	s.escapedText, s.noNUL = "E$1", true
	s.exact, s.equalIsExact = `$1 COLLATE "C"`, true
	s.skipsNullTests = true
	s.with = "WITH %s AS (%s)"
	s.filterClause, s.nanDecimals, s.strictDivision = true, true, true
	s.regex = regexFlavor{endText: "$", escape: postgresEscape, lookaround: true, longest: true, maxRepeat: 255}

	s.types = byType{
		schema.Integer: "numeric(1000)", schema.Decimal: "numeric", schema.Float: "float8", schema.Boolean: "boolean",
		schema.Text: "text", schema.Date: "date", schema.Time: "time", schema.Timestamp: "timestamp",
		schema.TimestampTZ: "timestamptz", schema.UUID: "uuid", schema.Binary: "bytea",
	}
	s.decimal, s.maxDigits, s.finiteFloat = "numeric($1, $2)", 1000, "CAST($1 AS float8)"
	s.literals.set(byType{
		schema.Float: "CAST($1 AS float8)", schema.TimestampTZ: "TIMESTAMP $1 AT TIME ZONE 'UTC'",
		schema.UUID: "UUID $1", schema.Binary: "decode($1, 'hex')",
	})
	s.widen = byType{schema.Integer: "CAST($1 AS numeric)"}
	s.parses = s.castsOf(schema.Integer, schema.Decimal, schema.Float, schema.UUID,
		schema.Date, schema.Time, schema.Timestamp, schema.TimestampTZ)
	s.texts = same("CAST($1 AS text)", schema.Integer, schema.Decimal, schema.Float, schema.Boolean, schema.UUID,
		schema.Date, schema.Time, schema.Timestamp, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.TimestampTZ: "CAST($1 AT TIME ZONE 'UTC' AS text) || 'Z'",
		schema.Binary:      "'0x' || upper(encode($1, 'hex'))",
	})

	s.funcs.set(forms{
		"fail":      "CAST($1 || left(CAST($2 AS text), 0) AS $3)",
		"fail text": "CAST(CAST($1 || left(CAST($2 AS text), 0) AS integer) AS text)",
		"mod float": "", "round": "round(CAST($1 AS numeric), $2)",
		"floor decimal": "floor(CAST($1 AS numeric))", "ceil decimal": "ceil(CAST($1 AS numeric))",
		"is_nan": "$1 = 'NaN'", "is_finite": "abs($1) < 'Infinity'",
		"is_nan decimal": "CAST($1 AS numeric) = 'NaN'", "is_finite decimal": "CAST($1 AS numeric) * 0 <> 'NaN'",

		// A column's own collation may know no letter beyond ASCII. ICU maps these few by context or to two letters.
		"lower": `lower(translate($1, 'İΣ', 'iσ') COLLATE "und-x-icu") COLLATE "C"`,
		"upper": `upper(replace($1, 'ß', 'ẞ') COLLATE "und-x-icu") COLLATE "C"`,
		"trim":  "btrim($1, ' ')", "position": "strpos($1, $2)",
		"substring": "substr($1, CAST($2 AS integer), CAST($3 AS integer))",
		"matches":   "$1 ~ $2", "regex_replace": "regexp_replace($1, $2, $3, 'g')",
		"hash": "hashtext(CAST($1 AS text)) & 2147483647",

		"shift month": "$1 + INTERVAL '$2 months'", "shift day": "$1 + INTERVAL '$2 days'",
		"shift microsecond": "$1 + INTERVAL '$2 microseconds'",
		"epoch":             "round(CAST(extract(EPOCH FROM $1) AS numeric) * 1000000)",
		"to_instant":        "$1 AT TIME ZONE $2", "to_clock": "$1 AT TIME ZONE $2", "truncate": "date_trunc($2, $1)",
		"week": "extract(WEEK FROM $1)", "weekday": "extract(ISODOW FROM $1)", "day_of_year": "extract(DOY FROM $1)",
		"second": "floor(extract(SECOND FROM $1))",

		"min boolean": "bool_and($1)", "max boolean": "bool_or($1)",
		"min uuid": `min(CAST($1 AS text) COLLATE "C")`, "max uuid": `max(CAST($1 AS text) COLLATE "C")`,
		"min binary": "", "max binary": "",
		"quantile": "percentile_cont($2) WITHIN GROUP (ORDER BY $1)",

		"block":             "CAST($1 AS bigint) >> 6",
		"distinct_in_block": "length(replace(CAST(CAST(" + postgresBlockBits + " AS bit(64)) AS text), '0', ''))",
		"block_bits":        postgresBlockBits,
		"in_block":          "(($1 >> CAST(CAST($2 AS bigint) & 63 AS integer)) & 1) = 1",
		"block_offsets":     "sum(" + postgresBlockOffset + ")",
	})
	s.funcs.set(postgresChecksums())
	return s
}

// An integer that is not a stored column may be a numeric, which has no bit operators.
const (
	postgresBlockOffset = "CAST(CAST($1 AS bigint) & 63 AS integer)"
	postgresBlockBits   = "bit_or(CAST(1 AS bigint) << " + postgresBlockOffset + ")"
)

func postgresEscape(c rune) string {
	if c > 0xFFFF {
		return fmt.Sprintf(`\U%08X`, c)
	}
	return fmt.Sprintf(`\u%04X`, c)
}
