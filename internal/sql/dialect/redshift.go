package dialect

import (
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Redshift is the dialect of Amazon Redshift, in a session that is in UTC. It takes text to be VARCHAR, a float to
// be a double, and a UUID to be text. Its documents do not say how patterns treat line ends, so Assay matches them.
var Redshift = &Dialect{Name: "redshift", MaxItems: 500, spelling: sync.OnceValue(redshift)}

func redshift() *spelling {
	s := standard()
	s.awkward, s.character, s.noNUL, s.maxText = `\`, "chr($1)", true, 65535
	// Comparisons ignore spaces at the end, and a database or a column can ignore case.
	s.exact, s.unpadded = "collate($1, 'case_sensitive')", "$1 || chr(1)"
	s.strictDivision, s.noValues = true, true

	s.types.set(byType{
		schema.Float: "DOUBLE PRECISION", schema.Text: "VARCHAR(65535)", schema.TimestampTZ: "TIMESTAMPTZ",
		schema.Binary: "VARBYTE",
	})
	s.finiteFloat, s.varyingText = "CAST('$1' AS DOUBLE PRECISION)", "CAST($1 AS VARCHAR(65535))"
	s.literals.set(byType{
		schema.Float: "CAST($1 AS DOUBLE PRECISION)", schema.TimestampTZ: "CAST($1 AS TIMESTAMPTZ)",
		schema.Binary: "from_hex($1)",
	})
	clockText := trimmedFraction("to_char(CAST($1 AS TIMESTAMP), 'YYYY-MM-DD HH24:MI:SS.US')")
	s.texts = same("CAST($1 AS VARCHAR)", schema.Integer, schema.Decimal, schema.UUID)
	s.texts.set(same("CAST($1 AS VARCHAR(65535))", schema.JSON, schema.Array, schema.Other))
	s.texts.set(byType{
		schema.Date:      "to_char($1, 'YYYY-MM-DD')",
		schema.Timestamp: clockText, schema.TimestampTZ: clockText + " || 'Z'",
		schema.Binary: "'0x' || upper(to_hex($1))",
	})

	s.funcs.set(forms{
		// The planner trusts keys that nothing enforces. No key is of the two types that cannot be hashed.
		"disguise": "CASE WHEN mod(fnv_hash($1), 2) < 2 THEN $1 END", "disguise time": "", "disguise binary": "",
		"mod float": "", "is_nan": "$1 = 'NaN'", "is_finite": "abs($1) < 'Infinity'",

		"length": "len($1)", "trim": "btrim($1, ' ')", "position": "strpos($1, $2)",
		"lower": "lower(translate($1, 'İΣ', 'iσ'))", "upper": "upper(replace($1, 'ß', 'ẞ'))",
		"substring": "substring($1, CAST($2 AS INTEGER), CAST($3 AS INTEGER))",
		"hash":      unlessNull("fnv_hash($1) & 2147483647"), "hash time": "", "hash binary": "",

		"shift month": "dateadd(month, $2, $1)", "shift day": "dateadd(day, $2, $1)",
		"shift microsecond": "dateadd(second, $2 / 1000000, dateadd(microsecond, $2 % 1000000, $1))",
		"epoch":             "datediff(microsecond, TIMESTAMP '1970-01-01 00:00:00', CAST($1 AS TIMESTAMP))",
		"to_instant":        "$1 AT TIME ZONE $2", "to_clock": "$1 AT TIME ZONE $2", "truncate": "date_trunc($2, $1)",
		"week": "extract(WEEK FROM $1)", "weekday": "mod(CAST(extract(DOW FROM $1) AS INTEGER) + 6, 7) + 1",
		"day_of_year": "extract(DOY FROM $1)", "second": "floor(extract(SECOND FROM $1))",

		"min boolean": "bool_and($1)", "max boolean": "bool_or($1)", "min binary": "", "max binary": "",
		"sum integer": "sum(CAST($1 AS DECIMAL(38, 0)))",
		// On exact numbers these keep only the places of their argument. Its quantiles cannot share a query.
		"avg": "avg(CAST($1 AS DOUBLE PRECISION))", "stddev": "stddev_samp(CAST($1 AS DOUBLE PRECISION))",
	})
	return s
}
