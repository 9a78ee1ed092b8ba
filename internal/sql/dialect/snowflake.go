package dialect

import (
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Snowflake is the dialect of Snowflake. It depends on no parameter of the session but that quoted names keep
// their case. It takes a UUID to be text.
var Snowflake = &Dialect{Name: "snowflake", MaxItems: 1000, spelling: sync.OnceValue(snowflake)}

func snowflake() *spelling {
	s := standard()
	s.escapedText, s.character, s.lineComments = "$1", "chr($1)", []string{"//"}
	// VALUES takes only the simplest constants.
	s.exact, s.strictDivision, s.noValues = "collate($1, '')", true, true
	s.maxList, s.anyOrder, s.timeDigits, s.keepsPlaces = 16000, "ORDER BY NULL", 9, snowflakeKeepsPlaces
	s.regex = regexFlavor{endText: "$", posix: true, longest: true, maxRepeat: 255}

	s.types.set(byType{schema.Timestamp: "TIMESTAMP_NTZ", schema.TimestampTZ: "TIMESTAMP_TZ", schema.Binary: "BINARY"})
	s.finiteFloat, s.widen = "CAST('$1' AS DOUBLE)", nil
	s.literals = byType{
		schema.Float: "CAST(replace($1, 'Infinity', 'inf') AS DOUBLE)", schema.Binary: "to_binary($1, 'HEX')",
		schema.Date: "to_date($1, 'AUTO')", schema.Time: "to_time($1, 'AUTO')",
		schema.Timestamp:   "to_timestamp_ntz($1, 'AUTO')",
		schema.TimestampTZ: "to_timestamp_tz($1 || ' +00:00', 'AUTO')",
	}
	s.parses = s.castsOf(schema.Integer, schema.Decimal)
	s.texts = same("to_varchar($1)",
		schema.Integer, schema.Decimal, schema.Boolean, schema.UUID, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Date:        "to_varchar($1, 'YYYY-MM-DD')",
		schema.Time:        trimmedFraction("to_varchar($1, 'HH24:MI:SS.FF9')"),
		schema.Timestamp:   trimmedFraction("to_varchar($1, " + ninePlaces + ")"),
		schema.TimestampTZ: trimmedFraction("to_varchar(convert_timezone('UTC', $1), "+ninePlaces+")") + " || 'Z'",
		schema.Binary:      "'0x' || hex_encode($1)",
	})

	s.funcs.set(forms{
		"fail": "CAST($1 || left(to_varchar($2), 0) AS $3)", "fail text": "",
		"disguise": "CASE WHEN hash($1) % 2 < 2 THEN $1 END", // for keys declared with RELY
		"is_nan":   "$1 = 'NaN'", "is_finite": "abs($1) < 'inf'",

		"lower": "lower(translate(collate($1, ''), 'İΣ', 'iσ'))", "upper": "upper(replace(collate($1, ''), 'ß', 'ẞ'))",
		"position": "position($2, $1)",
		// REGEXP_LIKE must match the whole text.
		"matches":       "regexp_like($1, '.*(' || $2 || ').*', 'cs')",
		"regex_replace": "regexp_replace($1, $2, $3, 1, 0, 'c')",
		"hash":          unlessNull("bitand(hash($1), 2147483647)"),

		"shift month": "dateadd(MONTH, $2, $1)", "shift day": "dateadd(DAY, $2, $1)",
		"shift microsecond": "dateadd(MICROSECOND, $2, $1)",
		"epoch":             "date_part(EPOCH_MICROSECOND, $1)",
		"epoch date":        "date_part(EPOCH_MICROSECOND, CAST($1 AS TIMESTAMP_NTZ))",
		"to_instant": "to_timestamp_tz(to_varchar(convert_timezone($2, 'UTC', $1), " + ninePlaces +
			") || ' +00:00', 'AUTO')",
		"to_clock":      "CAST(convert_timezone($2, $1) AS TIMESTAMP_NTZ)",
		"truncate":      "date_trunc($2, $1)",
		"truncate week": "dateadd(DAY, 1 - dayofweekiso($1), date_trunc('day', $1))",
		"week":          "weekiso($1)", "weekday": "dayofweekiso($1)",
		"day_of_year": "dayofyear($1)", "second": "extract(SECOND FROM $1)",

		// On exact numbers these keep only a few places.
		"avg": "avg(CAST($1 AS DOUBLE))", "stddev": "stddev_samp(CAST($1 AS DOUBLE))",
		"quantile":        "percentile_cont($2) WITHIN GROUP (ORDER BY CAST($1 AS DOUBLE))",
		"approx_quantile": "approx_percentile($1, $2)", "approx_distinct": "approx_count_distinct($1)",
	})
	return s
}
