package dialect

import (
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// BigQuery is the dialect of GoogleSQL. It takes text to have no collation, and a UUID to be text.
var BigQuery = &Dialect{Name: "bigquery", MaxItems: 500, spelling: sync.OnceValue(bigQuery)}

func bigQuery() *spelling {
	s := standard()
	// A quote cannot be doubled, and a line cannot end between quotes.
	s.lexicon = lexicon{
		nameQuotes: "``", escapedNames: true, awkward: "'\n\r",
		character: "chr($1)", joinText: "concat($1, $2)", escapedText: "$1",
		lineComments: []string{"#"}, tripleQuotes: true,
	}
	s.equalIsExact, s.strictDivision, s.keysByMin, s.noFloatPartitions = true, true, true, true
	// A column that has its table's name would otherwise mean the whole row.
	s.aliasTables, s.noValues, s.noTable = true, true, "UNNEST([1])"
	s.regex = regexFlavor{re2: true}

	s.types = byType{
		schema.Integer: "BIGNUMERIC", schema.Decimal: "BIGNUMERIC", schema.Float: "FLOAT64",
		schema.Boolean: "BOOL", schema.Text: "STRING",
		schema.Date: "DATE", schema.Time: "TIME", schema.Timestamp: "DATETIME",
		schema.TimestampTZ: "TIMESTAMP", schema.Binary: "BYTES",
	}
	// CAST takes no digits, so a narrower decimal is rounded and tested by hand.
	s.decimal, s.exactDecimal, s.clipsCasts = "BIGNUMERIC", "CAST($1 AS BIGNUMERIC)", true
	s.keepsPlaces = func(fn sqlexpr.Func, a, b digits) bool { return resultDigits(fn, a, b).places <= maxDecimalDigits }
	s.literals.set(byType{
		schema.Integer: "CAST($1 AS BIGNUMERIC)", schema.Float: "CAST($1 AS FLOAT64)", schema.Binary: "from_hex($1)",
		schema.Timestamp: "DATETIME $1", schema.TimestampTZ: "timestamp($1, 'UTC')",
	})
	s.widen = same("CAST($1 AS BIGNUMERIC)", schema.Integer, schema.Decimal)
	s.parses = s.castsOf(schema.Float, schema.Date)
	s.parses[schema.UUID] = "lower($1)"
	s.texts = same("CAST($1 AS STRING)", schema.Integer, schema.Decimal, schema.Boolean, schema.UUID, schema.Date,
		schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Time:        "format_time('%H:%M:%E*S', $1)",
		schema.Timestamp:   "format_datetime('%E4Y-%m-%d %H:%M:%E*S', $1)",
		schema.TimestampTZ: "format_timestamp('%E4Y-%m-%d %H:%M:%E*SZ', $1, 'UTC')",
		schema.Binary:      "concat('0x', upper(to_hex($1)))",
	})

	const fingerprint = "farm_fingerprint(to_json_string($1))"
	s.funcs.set(forms{
		"fail": "error($1)", "disguise": "CASE WHEN mod(" + fingerprint + ", 2) < 2 THEN $1 END",
		"mod float": "", "round": "round(CAST($1 AS BIGNUMERIC), $2)",
		"is_nan": "is_nan($1)", "is_finite": "NOT (is_nan($1) OR is_inf($1))",

		"lower": "lower(translate($1, 'İΣ', 'iσ'))", "upper": "upper(replace($1, 'ß', 'ẞ'))",
		"substring": "substr($1, CAST($2 AS INT64), CAST($3 AS INT64))", "position": "strpos($1, $2)",
		"matches": "regexp_contains($1, $2)", "regex_replace": "regexp_replace($1, $2, $3)",
		"hash": unlessNull(fingerprint + " & 2147483647"),

		"shift month": "datetime_add($1, INTERVAL $2 MONTH)", "shift day": "datetime_add($1, INTERVAL $2 DAY)",
		"shift microsecond": "datetime_add($1, INTERVAL $2 MICROSECOND)",
		"epoch":             "unix_micros(timestamp($1, 'UTC'))", "epoch timestamptz": "unix_micros($1)",
		"to_instant": "timestamp($1, $2)", "to_clock": "datetime($1, $2)",
		"truncate week": "datetime_trunc($1, ISOWEEK)",
		"week":          "extract(ISOWEEK FROM $1)", "weekday": "mod(extract(DAYOFWEEK FROM $1) + 5, 7) + 1",
		"day_of_year": "extract(DAYOFYEAR FROM $1)", "second": "extract(SECOND FROM $1)",

		"count where": "countif($1)",
		"sum integer": "sum(CAST($1 AS BIGNUMERIC))", "sum decimal": "sum(CAST($1 AS BIGNUMERIC))",
		"avg": "avg(CAST($1 AS FLOAT64))", "stddev": "stddev_samp(CAST($1 AS FLOAT64))",
		"approx_quantile": "approx_quantiles(CAST($1 AS FLOAT64), 1000)[SAFE_OFFSET(CAST($2 * 1000 AS INT64))]",
		"approx_distinct": "approx_count_distinct($1)",
	})
	for _, unit := range []string{"year", "quarter", "month", "day", "hour", "minute", "second"} {
		s.funcs["truncate "+unit] = "datetime_trunc($1, " + strings.ToUpper(unit) + ")"
	}
	return s
}
