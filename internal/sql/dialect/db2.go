package dialect

import (
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Db2 is the dialect of Db2 for Linux, UNIX and Windows from 11.1, in a Unicode database. It takes text to be an
// unpadded VARCHAR, a boolean to be 1 or 0, and a float to be a DOUBLE: the source casts the columns that are not.
var Db2 = Db2With(Db2Quirks{})

// Db2Quirks are the ways in which a database can be set up that change what a query means.
type Db2Quirks struct {
	NoUnicode   bool
	EmptyIsNull bool // varchar2_compat
	// LooseSearch means that the collation lets a search for one letter find another.
	LooseSearch bool
	// SilentFaults means that an overflow or a division by zero gives NULL: dft_sqlmathwarn.
	SilentFaults bool
}

// Db2With is the dialect of such a database. What its quirks would sway is left to Assay.
func Db2With(quirks Db2Quirks) *Dialect {
	return &Dialect{Name: "db2", MaxItems: 450, spelling: sync.OnceValue(func() *spelling {
		s := db2()
		if s.onlyASCII = quirks.NoUnicode; quirks.NoUnicode {
			s.funcs.drop("length", "position", "substring", "matches", "regex_replace", "min text", "max text")
		}
		if quirks.EmptyIsNull {
			s.takeEmptyTextForNull()
		}
		if quirks.LooseSearch {
			s.funcs.drop("position", "replace")
		}
		if quirks.SilentFaults {
			s.strictDivision, s.clipsCasts = false, true
			s.funcs.drop("add", "sub", "mul", "div", "power", "exp", "sum")
		}
		return s
	})}
}

func db2() *spelling {
	s := standard()
	s.character, s.maxText, s.unpadded = "X'00'", 32000, "varbinary($1)" // CHR(0) is a space
	s.noBooleans, s.noNullsLast, s.strictDivision = true, true, true
	s.limit, s.noTable, s.timeDigits, s.maxDigits = "FETCH FIRST $1 ROWS ONLY", "SYSIBM.SYSDUMMY1", 9, 31
	s.regex = regexFlavor{endText: `\z`, escape: bracedHex, lookaround: true, backtracks: true, maxBytes: 32000}

	// No type has a zone, so an instant is a timestamp in UTC. A TIME has no fraction, so nothing is cast to it.
	s.types = byType{
		schema.Integer: "DECIMAL(31, 0)", schema.Decimal: "DECIMAL(31, 12)", schema.Float: "DOUBLE",
		schema.Boolean: "SMALLINT",
		schema.Text:    "VARCHAR(1)", schema.Date: "DATE",
		schema.Timestamp: "TIMESTAMP(9)", schema.TimestampTZ: "TIMESTAMP(9)",
		schema.Binary: "VARBINARY(1)",
	}
	s.literals.set(byType{schema.TimestampTZ: "TIMESTAMP $1", schema.Binary: "BX$1"})
	s.widen = byType{schema.Integer: "CAST($1 AS DECIMAL(31, 0))"}
	s.texts = same("varchar($1)", schema.Integer, schema.UUID, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Decimal:     "regexp_replace(varchar($1), '(?<![0-9])[.]', '0.')",
		schema.Date:        "varchar_format($1, 'YYYY-MM-DD')",
		schema.Time:        "char($1, JIS)",
		schema.Timestamp:   trimmedFraction("varchar_format($1, " + ninePlaces + ")"),
		schema.TimestampTZ: trimmedFraction("varchar_format($1, "+ninePlaces+")") + " || 'Z'",
		schema.Binary:      "'0x' || hex($1)",
	})

	const days = "(bigint(days($1)) - 719163) * 86400000000"
	s.funcs.set(forms{
		"fail": "CAST(raise_error('70001', $1) AS $3)", "mod decimal": "", "mod float": "",
		"disguise": "greatest($1, $1)", // for keys declared NOT ENFORCED

		// Lengths are in bytes unless a unit is named, and which letters change case depends on a locale.
		"length": "length($1, CODEUNITS32)", "position": "locate($2, $1, 1, CODEUNITS32)", "lower": "", "upper": "",
		"substring": "substring($1, integer($2), integer($3), CODEUNITS32)",
		"trim":      "trim($1)", "trim_left": "ltrim($1)", "trim_right": "rtrim($1)",
		"matches": "regexp_like($1, $2, 'c')", "regex_replace": "regexp_replace($1, $2, $3, 1, 0, 'c')",
		"hash": "bitand(hash4(varchar($1)), 2147483647)",

		"shift month": "$1 + ($2) MONTHS", "shift day": "$1 + ($2) DAYS",
		"shift microsecond": "$1 + ($2 * 0.000001) SECONDS",
		"epoch":             days + " + bigint(midnight_seconds($1)) * 1000000 + microsecond($1)", "epoch date": days,
		"to_instant utc": "$1", "to_clock utc": "$1", "truncate": "date_trunc($2, $1)",
		"truncate week": "date_trunc('day', $1) - (dayofweek_iso($1) - 1) DAYS",
		"to_date":       "date(date_trunc('day', $1))", // under date_compat a DATE has a time of day
		"week":          "week_iso($1)", "weekday": "dayofweek_iso($1)",
		"day_of_year": "dayofyear($1)", "second": "second($1)",

		"count rows": "count_big(*)", "count": "count_big($1)", "sum integer": "sum(CAST($1 AS DECIMAL(31, 0)))",
		// The usual collation is not by code point. The bytes that come back are the text's UTF-8.
		"min text": "min(varbinary($1))", "max text": "max(varbinary($1))",
		"avg": "avg(CAST($1 AS DOUBLE))", "quantile": "percentile_cont($2) WITHIN GROUP (ORDER BY CAST($1 AS DOUBLE))",
	})
	return s
}
