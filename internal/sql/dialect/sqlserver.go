package dialect

import (
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// The dialects of SQL Server's family. They take text to be unpadded, a boolean to be a bit, a timestamp to be a
// datetime2, a float to be a float(53) and a UUID to be lower-case text: the source casts the columns that are
// not. The session has ANSI_WARNINGS on, so that an overflow or a division by zero is an error.
var (
	// SQLServer is the dialect of SQL Server from 2016, which has no patterns.
	SQLServer = &Dialect{Name: "sqlserver", MaxItems: 1000, spelling: sync.OnceValue(transactSQL)}
	// SQLServer2025 is the dialect of SQL Server from 2025, and of Azure SQL, at compatibility level 170.
	SQLServer2025 = &Dialect{Name: "sqlserver2025", MaxItems: 1000, spelling: sync.OnceValue(func() *spelling {
		s := transactSQL()
		s.regex = regexFlavor{re2: true, maxBytes: 4000}
		s.funcs.set(forms{
			// REGEXP_COUNT and REGEXP_REPLACE find nothing in empty text, and the latter gives & a meaning.
			"matches":         "CASE WHEN $1 IS NULL THEN NULL WHEN regexp_like($1, $2, 'c') THEN 1 ELSE 0 END = 1",
			"approx_distinct": "approx_count_distinct($1)",
		})
		return s
	})}
	// Synapse is the dialect of Azure Synapse's dedicated and serverless pools.
	Synapse = &Dialect{Name: "synapse", MaxItems: 900, spelling: sync.OnceValue(func() *spelling {
		s := transactSQL()
		s.noValues = true
		// Text is already grouped by a value that is computed from it.
		s.funcs.set(forms{"disguise": "CASE WHEN datalength($1) >= 0 THEN $1 END", "disguise text": ""})
		return s
	})}
)

func transactSQL() *spelling {
	s := standard()
	// A backslash before a line break would join the lines, so line breaks stay outside the quotes.
	s.lexicon = lexicon{
		nameQuotes: "[]", textPrefix: "N", awkward: "\r\n",
		character: "nchar($1)", joinText: "CAST($1 AS nvarchar(max)) + $2",
	}
	s.exact, s.unpadded = "CAST($1 AS nvarchar(max))"+transactExact, "$1 + nchar(0)"
	s.noBooleans, s.noNullsLast, s.strictDivision, s.keepsPlaces = true, true, true, transactKeepsPlaces
	s.limit, s.anyOrder, s.maxList, s.timeDigits = "", "ORDER BY (SELECT NULL)", 2000, 7
	s.noNestedWith = true
	s.maxCases = 8 // of ten, since a query may put two more around an expression

	s.types = byType{
		schema.Integer: "decimal(38, 0)", schema.Decimal: "decimal(38, 12)", schema.Float: "float",
		schema.Boolean: "int",
		schema.Text:    "nvarchar(max)", schema.Date: "date", schema.Time: "time(7)", schema.Timestamp: "datetime2(7)",
		schema.TimestampTZ: "datetimeoffset(7)", schema.Binary: "varbinary(max)",
	}
	s.literals = s.castsOf(schema.Date, schema.Time, schema.Timestamp, schema.TimestampTZ)
	s.literals[schema.Binary] = "CONVERT(varbinary(max), $1, 2)"
	// With all 38 digits before the point, adding a decimal would round it to a whole number.
	s.widen = byType{schema.Integer: "$1 * CAST(1 AS decimal(1, 0))"}
	s.texts = same("CAST($1 AS nvarchar(max))",
		schema.Integer, schema.Decimal, schema.UUID, schema.JSON, schema.Array, schema.Other)
	s.texts.set(byType{
		schema.Date:      "CONVERT(nvarchar(10), $1, 23)",
		schema.Time:      transactTimeText("CONVERT(nvarchar(16), CAST($1 AS time(7)), 121)", "8"),
		schema.Timestamp: transactTimeText("CONVERT(nvarchar(27), CAST($1 AS datetime2(7)), 121)", "19"),
		schema.TimestampTZ: transactTimeText(
			"CONVERT(nvarchar(27), CAST(switchoffset($1, 0) AS datetime2(7)), 121)", "19") + " + 'Z'",
		schema.Binary: "CONVERT(nvarchar(max), $1, 1)",
	})

	s.funcs.set(forms{
		"fail": "CAST(concat($1, CASE WHEN $2 IS NULL THEN N'' END) AS $3)", "fail text": "",
		"mod": "$1 % $2", "mod float": "", "ceil": "ceiling($1)", "ln": "log($1)",
		"round": "round($1 + 0.0, $2)", // a digit more, for the carry

		"count rows": "count_big(*)", "count": "count_big($1)", "sum integer": "sum(CAST($1 AS decimal(38, 0)))",
		"avg": "avg(CAST($1 AS float))", "stddev": "stdev(CAST($1 AS float))",
		"min boolean": "min(CAST($1 AS int))", "max boolean": "max(CAST($1 AS int))",
	})
	s.funcs.set(transactTextForms())
	s.funcs.set(transactTimeForms())
	return s
}

const (
	transactExact = " COLLATE Latin1_General_100_BIN2"
	// transactWhole makes a pair of surrogates count as one character.
	transactWhole = " COLLATE Latin1_General_100_CS_AS_SC"
)

func transactTextForms() forms {
	const text = "CAST($1 AS nvarchar(max))"
	return forms{
		"length":    "len(" + text + transactWhole + " + N'.') - 1", // LEN leaves out spaces at the end
		"lower":     "lower(" + text + transactWhole + ")" + transactExact,
		"upper":     "upper(replace(" + text + transactExact + ", N'ß', N'ẞ')" + transactWhole + ")" + transactExact,
		"substring": "substring(" + text + transactWhole + ", CAST($2 AS bigint), CAST($3 AS bigint))" + transactExact,
		"concat":    "$1 + $2", "trim": "ltrim(rtrim($1))", "trim_left": "ltrim($1)", "trim_right": "rtrim($1)",
		"position": "CASE WHEN datalength($2) = 0 AND $1 IS NOT NULL THEN 1 WHEN charindex($2, $1) = 0 THEN 0" +
			" ELSE len(left($1, charindex($2, $1) - 1)" + transactWhole + " + N'.') END",
		"hash": "CAST(substring(hashbytes('SHA2_256', CAST($1 AS nvarchar(4000))), 1, 4) AS int) & 2147483647",
	}
}

func transactTimeForms() forms {
	// The first day of the calendar was a Monday. DATEPART's own weekday follows a setting of the session.
	const sinceMonday = "datediff(DAY, CAST('0001-01-01' AS date), $1) % 7"
	const midnight = "CAST(CAST($1 AS date) AS datetime2(7))"
	firstOf := func(month string) string { return "CAST(datefromparts(year($1), " + month + ", 1) AS datetime2(7))" }
	sinceMidnight := func(unit string) string {
		return "dateadd(" + unit + ", datediff(" + unit + ", " + midnight + ", $1), " + midnight + ")"
	}
	const inUTC = "CAST(switchoffset($1, 0) AS datetime2(7))"
	const days = "CAST(datediff(DAY, CAST('1970-01-01' AS date), $1) AS bigint) * 86400000000"
	const epoch = days + " + CAST(datediff(SECOND, " + midnight + ", $1) AS bigint) * 1000000" +
		" + datepart(MICROSECOND, $1)"
	table := forms{
		"shift month": "dateadd(MONTH, $2, $1)", "shift day": "dateadd(DAY, $2, $1)",
		// DATEADD counts in 32 bits.
		"shift microsecond": "dateadd(MICROSECOND, CAST($2 AS bigint) % 60000000, " +
			"dateadd(MINUTE, CAST($2 AS bigint) / 60000000, $1))",
		"epoch": epoch, "epoch date": days, "epoch timestamptz": strings.ReplaceAll(epoch, "$1", inUTC),
		// Other zones go by the names of Windows.
		"to_instant utc": "todatetimeoffset($1, 0)", "to_clock utc": inUTC,

		"truncate year": firstOf("1"), "truncate quarter": firstOf("datepart(QUARTER, $1) * 3 - 2"),
		"truncate month": firstOf("month($1)"),
		"truncate week":  "dateadd(DAY, -(" + sinceMonday + "), " + midnight + ")", "truncate day": midnight,
		"truncate hour": sinceMidnight("HOUR"), "truncate minute": sinceMidnight("MINUTE"),
		"truncate second": sinceMidnight("SECOND"),
		"week":            "datepart(ISO_WEEK, $1)", "weekday": sinceMonday + " + 1",
		"day_of_year": "datepart(DAYOFYEAR, $1)",
	}
	for _, part := range []string{"year", "month", "day", "hour", "minute", "second"} {
		table[part] = "datepart(" + strings.ToUpper(part) + ", $1)"
	}
	return table
}

// transactTimeText drops the zeros, and then the point, from the end of a time's text. Before 2022 only spaces
// can be trimmed.
func transactTimeText(formatted, wholeLength string) string {
	trim := func(text, mark string) string {
		return "replace(rtrim(replace(" + text + ", '" + mark + "', ' ')), ' ', '" + mark + "')"
	}
	return "left(" + formatted + ", " + wholeLength + ") + " + trim(trim("right("+formatted+", 8)", "0"), ".")
}
