package dialect

import (
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Oracle is the dialect of Oracle Database from 12.2. The session has NLS_COMP and NLS_SORT set to BINARY, and a
// decimal point. It takes text to be a VARCHAR2 with no collation of its own, a boolean to be 1 or 0, a float to be
// a BINARY_DOUBLE and a timestamp to be a TIMESTAMP: the source casts the columns that are not.
var Oracle = &Dialect{Name: "oracle", MaxItems: 900, spelling: sync.OnceValue(oracle)}

// OracleWithoutUnicode is the dialect of a database in another character set. What needs a constant beyond
// ASCII is left to Assay, since the server would put a stand-in for each character that it lacks.
var OracleWithoutUnicode = &Dialect{
	Name: Oracle.Name, MaxItems: Oracle.MaxItems,
	spelling: sync.OnceValue(func() *spelling {
		s := oracle()
		s.onlyASCII, s.funcs["upper"] = true, ""
		return s
	}),
}

func oracle() *spelling {
	s := standard()
	s.character, s.maxText, s.funcs["substring"] = "chr($1)", 4000, "substr4($1, $2, $3)"
	s.takeEmptyTextForNull()
	s.noBooleans, s.noValues, s.noTable, s.maxList = true, true, "DUAL", 1000
	s.limit, s.anyOrder, s.timeDigits = "FETCH FIRST $1 ROWS ONLY", "ORDER BY NULL", 9
	s.regex = regexFlavor{endText: `\z`, posix: true, backtracks: true, maxRepeat: 255, maxBytes: 512}

	s.types = byType{
		schema.Integer: "NUMBER(38)", schema.Decimal: "NUMBER", schema.Float: "BINARY_DOUBLE",
		schema.Boolean: "NUMBER(1)",
		schema.Text:    "VARCHAR2(4000)", schema.Date: "DATE", schema.Timestamp: "TIMESTAMP(9)",
		schema.TimestampTZ: "TIMESTAMP(9) WITH TIME ZONE", schema.Binary: "RAW(2000)",
	}
	s.decimal = "NUMBER($1, $2)"
	s.finiteFloat = "to_binary_double('$1')"
	s.varyingText = "CAST($1 AS VARCHAR2(4000))"
	s.widen = nil
	s.literals.set(byType{
		schema.Float: "to_binary_double(replace($1, 'Infinity', 'INF'))", schema.Time: "",
		schema.TimestampTZ: "from_tz(TIMESTAMP $1, '+00:00')", schema.Binary: "hextoraw($1)",
	})
	// A decimal does not know its field's places, so the source gives its text.
	s.texts = same("to_char($1)", schema.Integer, schema.UUID, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Date:        "to_char($1, 'YYYY-MM-DD')",
		schema.Timestamp:   trimmedFraction("to_char($1, " + ninePlaces + ")"),
		schema.TimestampTZ: unlessNull(trimmedFraction("to_char(sys_extract_utc($1), "+ninePlaces+")") + " || 'Z'"),
		schema.Binary:      unlessNull("'0x' || rawtohex($1)"),
	})

	s.funcs.set(forms{
		"fail": "CAST($1 || CASE WHEN $2 IS NULL THEN '.' END AS $3)", "fail text": "",
		"is_nan": "$1 = BINARY_DOUBLE_NAN", "is_finite": "abs($1) < BINARY_DOUBLE_INFINITY",

		// LENGTH4 and INSTR4 count whole characters, but take no CLOB.
		"length": "length4(to_char($1))",
		"position": "CASE WHEN instr($1, $2) > 1 THEN length4(to_char(substr($1, 1, instr($1, $2) - 1))) + 1" +
			" ELSE instr($1, $2) END",
		"upper":   "upper(replace($1, 'ß', 'ẞ'))",
		"matches": "regexp_like($1, $2, 'c')", "hash": "ora_hash($1, 2147483647)",

		"quantile": "percentile_cont($2) WITHIN GROUP (ORDER BY $1)", "approx_distinct": "approx_count_distinct($1)",
		"approx_quantile": "approx_percentile($2) WITHIN GROUP (ORDER BY $1)",
	})
	s.funcs.set(oracleTimeForms())
	return s
}

// oracleTimeForms adds no months: ADD_MONTHS keeps to the end of the month, and an interval fails there.
func oracleTimeForms() forms {
	const days = "(trunc($1) - DATE '1970-01-01') * 86400000000"
	const epoch = days + " + to_number(to_char($1, 'SSSSSFF6'))"
	table := forms{
		"shift day":         "$1 + numtodsinterval($2, 'DAY')",
		"shift microsecond": "$1 + numtodsinterval($2 / 1000000, 'SECOND')",
		"epoch":             epoch, "epoch date": days,
		"epoch timestamptz": strings.ReplaceAll(epoch, "$1", "sys_extract_utc($1)"),
		// In another zone, a clock time that the zone skips is an error.
		"to_instant utc": "from_tz($1, '+00:00')", "to_clock": "CAST($1 AT TIME ZONE $2 AS TIMESTAMP(9))",
		"to_date": "trunc($1)",

		"truncate second": "CAST(trunc($1, 'MI') AS TIMESTAMP)" +
			" + numtodsinterval(floor(extract(SECOND FROM $1)), 'SECOND')",
		"week": "to_number(to_char($1, 'IW'))", "weekday": "trunc($1) - trunc($1, 'IW') + 1",
		"day_of_year": "to_number(to_char($1, 'DDD'))", "second": "floor(extract(SECOND FROM $1))",
	}
	formats := forms{
		"year": "YYYY", "quarter": "Q", "month": "MM", "week": "IW", "day": "DD", "hour": "HH24", "minute": "MI",
	}
	for unit, format := range formats {
		table["truncate "+unit] = "CAST(trunc($1, '" + format + "') AS TIMESTAMP)"
	}
	return table
}
