package dialect

import (
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// DuckDB is the dialect of the embedded engine. It spells everything, since it evaluates what others cannot.
var DuckDB = &Dialect{Name: "duckdb", MaxItems: 4000, spelling: sync.OnceValue(duckDB)}

// Embedded is DuckDB with the faster pattern matcher that only Assay's own instance has. SQL that is shown to
// people is written in DuckDB, so that they can run it.
var Embedded = &Dialect{Name: DuckDB.Name, MaxItems: DuckDB.MaxItems, spelling: sync.OnceValue(func() *spelling {
	s := duckDB()
	s.funcs["matches"] = "assay_matches($1, $2)"
	return s
})}

func duckDB() *spelling {
	s := standard()
	s.character, s.pivotQueries = "chr($1)", true
	// It has FILTER, but copies every aggregate's argument for each one that has the clause.
	s.anyWindow, s.longNumbers = true, true
	s.skipsNullTests = true
	s.with = "WITH %s AS MATERIALIZED (%s)"
	s.regex = regexFlavor{re2: true}

	s.types.set(byType{
		schema.Integer: "HUGEINT", schema.TimestampTZ: "TIMESTAMPTZ", schema.UUID: "UUID", schema.Binary: "BLOB",
	})
	s.literals.set(byType{
		schema.Float: "CAST($1 AS DOUBLE)", schema.TimestampTZ: "CAST($1 || '+00' AS TIMESTAMPTZ)",
		schema.UUID: "UUID $1", schema.Binary: "unhex($1)",
	})
	s.widen = byType{schema.Integer: "CAST($1 AS HUGEINT)", schema.Decimal: "$1 * CAST(1 AS DECIMAL(19, 0))"}
	s.parses = s.castsOf(
		schema.Integer, schema.Decimal, schema.Float, schema.UUID, schema.Date, schema.Time, schema.Timestamp)
	s.parses[schema.TimestampTZ] = `CAST(regexp_replace($1, '^(.{16})([Z+-])', '\1:00\2') AS TIMESTAMPTZ)`
	s.texts = same("CAST($1 AS VARCHAR)", schema.Integer, schema.Boolean, schema.UUID,
		schema.Date, schema.Time, schema.Timestamp, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Decimal:     `regexp_replace(CAST($1 AS VARCHAR), '^(-?)[.]', '\10.')`,
		schema.Float:       duckDBFloatText,
		schema.TimestampTZ: "CAST($1 AT TIME ZONE 'UTC' AS VARCHAR) || 'Z'",
		schema.Binary:      "'0x' || hex($1)",
	})

	s.funcs.set(forms{
		"fail": "CAST(error($1) AS $3)",
		// Decimals of one type keep the remainder exact; otherwise wide ones go through a float.
		"mod": "$1 % $2", "mod decimal": "($1 + 0 * $2) % ($2 + 0 * $1)",
		"is_nan": "isnan($1)", "is_finite": "isfinite($1)",

		"substring": "substr($1, CAST($2 AS BIGINT), CAST($3 AS BIGINT))", "position": "strpos($1, $2)",
		"matches": "regexp_matches($1, $2)", "regex_replace": "regexp_replace($1, $2, $3, 'g')",
		"hash":    unlessNull("CAST(hash($1) >> 33 AS BIGINT)"),
		"is_card": duckDBIsCard(), "contains_card": duckDBContainsCard(), "is_json": duckDBIsJSON,

		"shift month": "$1 + to_months($2)", "shift day": "$1 + to_days($2)",
		"shift microsecond": "$1 + to_microseconds($2)",
		"epoch":             "epoch_us($1)", "to_instant": "$1 AT TIME ZONE $2", "to_clock": "$1 AT TIME ZONE $2",
		"truncate": "CAST(date_trunc($2, $1) AS TIMESTAMP)",
		"week":     "week($1)", "weekday": "isodow($1)", "day_of_year": "dayofyear($1)", "second": "second($1)",

		"quantile":        "quantile_cont(CAST($1 AS DOUBLE), $2)",
		"approx_quantile": "approx_quantile(CAST($1 AS DOUBLE), $2)",
		"approx_distinct": "approx_count_distinct($1)",

		"count where": "coalesce(count_if($1), 0)", "least_few": "CAST(to_json(min($1, $3)) AS VARCHAR)",
		"block": "$1 >> 6", "distinct_in_block": "bit_count(bit_or(CAST(1 AS UBIGINT) << CAST($1 & 63 AS UBIGINT)))",
		"in_block":      "(($1 >> CAST($2 & 63 AS UBIGINT)) & 1) = 1",
		"block_bits":    "bit_or(CAST(1 AS UBIGINT) << CAST($1 & 63 AS UBIGINT))",
		"block_offsets": "sum(CAST($1 & 63 AS INTEGER))",
	})
	s.funcs.set(duckDBChecksums())
	return s
}

// duckDBFloatText mends DuckDB's own text, which ends whole numbers in .0 and takes to exponents only at 1e16.
const duckDBFloatText = `CASE WHEN isnan($1) THEN 'NaN'` +
	` WHEN isinf($1) THEN replace(CAST($1 AS VARCHAR), 'inf', 'Infinity')` +
	` WHEN abs($1) >= 1e15 AND abs($1) < 1e16` +
	` THEN rtrim(rtrim(regexp_replace(replace(CAST($1 AS VARCHAR), '.', ''), '[0-9]', '\0.'), '0'), '.') || 'e+15'` +
	` ELSE regexp_replace(CAST($1 AS VARCHAR), '[.]0$', '') END`

// duckDBIsJSON refuses the NaN, infinity and trailing commas that json_valid lets through.
const duckDBIsJSON = `json_valid($1)` +
	` AND NOT regexp_matches(regexp_replace($1, '"(?:[^"\\]|\\.)*"', '0', 'g'), ',\s*[\]}]|(?i:nan|inf)')`

// duckDBLuhn tests the digits d. Every second one from the right is doubled, and its digits are added.
const duckDBLuhn = `length(d) BETWEEN 13 AND 19 AND list_sum(list_transform(range(1, length(d) + 1), lambda p:` +
	` ascii(CASE WHEN p % 2 = 0 THEN translate(d[-p], '123456789', '246813579') ELSE d[-p] END) - 48)) % 10 = 0`

func duckDBIsCard() string {
	return `CASE WHEN regexp_full_match($1, ' *[0-9](?:[ -]*[0-9]){12,18} *')` +
		` THEN list_transform([translate($1, ' -', '')], lambda d: ` + duckDBLuhn + `)[1]` +
		` WHEN $1 IS NOT NULL THEN FALSE END`
}

// duckDBContainsCard tries every stretch of whole groups in each run of digits, so that a number beside a card,
// such as its expiry date, does not hide it.
func duckDBContainsCard() string {
	return strings.Join([]string{
		`CASE WHEN regexp_matches($1, '[0-9](?:[ -]?[0-9]){12}') THEN len(list_filter(flatten(flatten(list_transform(`,
		`list_transform(regexp_extract_all($1, '[0-9](?:[ -]?[0-9]){12,}'), ` +
			`lambda r: regexp_split_to_array(r, '[ -]')), `,
		`lambda g: list_transform(range(1, len(g) + 1), lambda i: list_transform(range(i, least(i + 18, len(g)) + 1), `,
		`lambda j: list_aggregate(g[i:j], 'string_agg', '')))))), lambda d: `, duckDBLuhn, `)) > 0`,
		` WHEN $1 IS NOT NULL THEN FALSE END`,
	}, "")
}
