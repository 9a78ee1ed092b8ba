package files

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	cleanCSV  = "id,name,amount,day\n1,Zoë,1234.50,2026-01-31\n2,Bob Ray,-7.25,2026-02-03\n3,,8.00,\n"
	cleanDump = "id:integer|name:text|amount:decimal|day:date\n1|Zoë|1234.50|2026-01-31\n2|Bob Ray|-7.25|2026-02-03\n3|NULL|8.00|NULL"
)

func respelled(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	var readings []reading
	for name, content := range map[string]string{
		"clean":                         cleanCSV,
		"gzip":                          gzipped(cleanCSV),
		"crlf":                          respelled("\n", "\r\n"),
		"cr":                            respelled("\n", "\r"),
		"mixed line ends":               respelled("day\n", "day\r\n", "31\n", "31\r"),
		"no last line end":              strings.TrimSpace(cleanCSV),
		"end-of-file mark":              cleanCSV + "\x1a",
		"byte-order mark":               "\ufeff" + cleanCSV,
		"utf-16le":                      utf16(unicode.LittleEndian, unicode.UseBOM, respelled(",", "\t")),
		"utf-16be":                      utf16(unicode.BigEndian, unicode.UseBOM, cleanCSV),
		"pipes":                         respelled(",", "|"),
		"separator hint":                "sep=~\n" + respelled(",", "~"),
		"decimal comma":                 respelled(",", ";", ".", ","),
		"thousands points":              respelled(",", ";", "1234.", "1.234,", ".", ","),
		"thousands spaces":              respelled(",", ";", "1234.", "1\u00a0234,", ".", ","),
		"thousands commas":              respelled("1234.50", `"1,234.50"`),
		"accounts":                      respelled("1234.50", `"$1,234.50"`, "-7.25", "($7.25)", "8.00", "$8.00"),
		"exponent":                      respelled("1234.50", "1.2345E+03"),
		"day first":                     respelled("2026-01-31", "31/01/2026", "2026-02-03", "03/02/2026"),
		"month first":                   respelled("2026-01-31", "1/31/26", "2026-02-03", "2/3/26"),
		"month names":                   respelled("2026-01-31", "31-Jan-26", "2026-02-03", `"Tue, February 3rd, 2026"`),
		"all quoted":                    `"` + strings.TrimSuffix(respelled(",", `","`, "\n", "\"\n\""), `"`),
		"joined files":                  respelled("3,,", "id,name,amount,day\n3,,") + "id,name,amount,day\n",
		"joined files with their marks": "\ufeff" + respelled("id,", `"id",`, "2,Bob", "\ufeff\"id\",name,amount,day\n2,Bob"),
		"units":                         respelled("day\n", "day\n,,[kg/m²],yyyy-mm-dd\n"),
		"joined files with units":       respelled("day\n", "day\n-,,EUR,\n", "3,,", "id,name,amount,day\n-,,EUR,\n3,,"),
		"space after comma":             respelled(",", ", "),
		"spaces all round":              respelled(",", " , "),
		"aligned":                       "id | name    | amount  | day\n1  | Zoë     | 1234.50 | 2026-01-31\n2  | Bob Ray | -7.25   | 2026-02-03\n3  |         | 8.00    |\n",
		"trailing separator":            respelled("\n", ",\n"),
		"rows alone trail":              respelled("31\n", "31,\n", "03\n", "03,\n", ",\n", ",,\n"),
		"header alone trails":           respelled("day\n", "day,\n"),
		"empty first column":            "," + strings.TrimSuffix(respelled("\n", "\n,"), ","),
		"title":                         "Orders, by day\n\n" + cleanCSV,
		"bare title":                    "Orders\n" + cleanCSV,
		"padded title":                  "Orders,,,\n,,,\n" + cleanCSV,
		"comments":                      "# Exported: today\n# Source: shop, north\n" + cleanCSV,
		"details above":                 "Region:,North\nYear:,2026\n" + cleanCSV,
		"group names above":             "Details,,Values,\n" + cleanCSV,
		"blank lines":                   "\n" + respelled("31\n", "31\n\n   \n") + "\n\n",
		"empty rows below":              cleanCSV + ",,,\n,,,\n",
		"a sheet's worth of empty rows": cleanCSV + "Source: the shop,,,\n" + strings.Repeat(",,,\n", 200_000),
		"notes below":                   cleanCSV + ",,,\nSource: the shop,,,\nFigures are in euros,,,\n",
		"count below":                   cleanCSV + "(3 rows)\n",
		"total below":                   cleanCSV + "Total,,1235.25,\n",
		"code fence":                    "```csv\n" + cleanCSV + "```\n",
	} {
		readings = append(readings, reading{name: name, content: content, want: cleanDump})
	}
	checkReadings(t, "orders.csv", readings)
}

func TestHeaders(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "none", content: "1,a\n2,b\n", want: "column_1:integer|column_2:text\n1|a\n2|b"},
		{name: "none among words", content: "ann,red\nbob,red\ncy,red\n", want: "column_1:text|column_2:text\nann|red..."},
		{name: "none below a title", content: "My list\n\n1,a\n2,b\n", want: "column_1:integer|column_2:text\n1|a\n2|b"},
		{name: "words alone", content: "name,city\nAnn,Rome\n", want: "name:text|city:text\nAnn|Rome"},
		{name: "alone", content: "a,b\n", want: "a:text|b:text"},
		{name: "years", content: "land,2024,2025\nx,5,6\ny,7,8\n", want: "land:text|2024:integer|2025:integer\nx|5|6\ny|7|8"},
		{name: "dates", content: "land,1/22/20,1/23/20\nx,5,6\n", want: "land:text|1/22/20:integer|1/23/20:integer\nx|5|6"},
		{name: "numbered questions", content: "who,1,2\nAnn,yes,no\n", want: "who:text|1:text|2:text\nAnn|yes|no"},
		{name: "repeated and empty", content: "a,,a,A,a_2\n1,2,3,4,5\n", want: "a:integer|column_2:integer|a_3:integer|A:integer|a_2:integer\n1|2|3|4|5"},
		{name: "unnamed index", content: ",v\n0,5\n1,6\n", want: "column_1:integer|v:integer\n0|5\n1|6"},
		{name: "sparse first record", content: "id,a,b\n1,,\n2,x,y\n", want: "id:integer|a:text|b:text\n1|NULL|NULL\n2|x|y"},
		{name: "a field named as a face", content: "a,a (fits),(line)\n1,x,y\n", want: "a:integer|a (fits):text|(line):text\n1|x|y"},
		{name: "set", content: "x,y\na,b\n1,2\n", settings: schema.FileSettings{HeaderRow: new(2)}, want: "a:integer|b:integer\n1|2"},
		{name: "set to none", content: "a,b\n", settings: schema.FileSettings{HeaderRow: new(0)}, want: "column_1:text|column_2:text\na|b"},
		{name: "set past the end", content: "a,b\n", settings: schema.FileSettings{HeaderRow: new(5)}, want: "a.csv cannot be read: header_row is 5..."},
	})
}

func TestOneColumn(t *testing.T) {
	checkReadings(t, "a.txt", []reading{
		{name: "an empty line is NULL", content: "v\n1\n\n3\n\n", want: "v:integer\n1\nNULL\n3"},
		{name: "an empty line first", content: "v\n\nab\ncd\n", want: "v:text\nNULL\nab\ncd"},
		{name: "an empty line between words", content: "v\nab\n\nA1\n", want: "v:text\nab\nNULL\nA1"},
		{name: "a marker after an empty line", content: "v\n\nn/k\n1\n2\n3\n", want: "v:integer\nNULL\n!n/k\n1\n2\n3"},
		{name: "a last NULL", content: "v\n1\n\"\"\n", want: "v:integer\n1\nNULL"},
		{name: "a last value of spaces", content: "v\nab\n  \n", want: "v:text\nab\n  "},
		{name: "decimal commas", content: "amount\n1,5\n2,25\n", want: "amount:decimal\n1.50\n2.25"},
		{name: "names with commas", content: "name\nRay, Bob\nLee, Ann\n", want: "name:text\nRay, Bob\nLee, Ann"},
		{name: "one value with a comma", content: "city name\nRome\nParis, TX\nOslo\nBern\n", want: "city name:text\nRome\nParis, TX\nOslo\nBern"},
	})
}

func TestCellsAsWritten(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "quotes", content: "a,b\n\"x \"\"y\"\", z\",\"two\r\nlines\"\n5\" nail,\"q\" r\n", want: "a:text|b:text\nx \"y\", z|two\r\nlines\n5\" nail|\"q\" r"},
		{name: "backslashes", content: "a,b\n\"say \\\"hi\\\", then go\",1\n", want: "a:text|b:integer\nsay \"hi\", then go|1"},
		{name: "a last backslash", content: "a,b\n\"C:\\\",1\n", want: "a:text|b:integer\nC:\\|1"},
		{name: "a lone padded value is data", content: "n,s\n 1 ,paid \n2,new\n3,  \n", want: "n:integer|s:text\n1|paid \n2|new\n3|  "},
		{name: "trim set", content: "n,s\n1,paid \n2,new\n3,  \n", settings: schema.FileSettings{Trim: new(true)}, want: "n:integer|s:text\n1|paid\n2|new\n3|NULL"},
		{name: "trim unset", content: "n, s\n1, a\n", settings: schema.FileSettings{Trim: new(false)}, want: "n:integer|s:text\n1| a"},
		{name: "markers", content: "n,m\n1,a\nN/A,b\nnull,c\n", want: "n:integer|m:text\n1|a\n!N/A|b\n!null|c"},
		{name: "null_values", content: "n,m\n1,N/A\nN/A,b\n", settings: schema.FileSettings{NullValues: []string{"N/A"}}, want: "n:integer|m:text\n1|NULL\nNULL|b"},
		{name: "leading zeros", content: "zip\n10001\n02134\n", want: "zip:text\n10001\n02134"},
		{name: "types set", content: "a,b,c\n007,20260131,yes\n1.5,x,no\n", want: "a:integer|b:date|c:boolean\n7|2026-01-31|true\n!1.5|!x|false",
			settings: schema.FileSettings{Types: map[string]schema.Type{"A": schema.Integer, "b": schema.Date, "c": schema.Boolean}}},
		{name: "day numbers", content: "d,t\n46053,46053.0625\n", want: "d:date|t:timestamp\n2026-01-31|2026-01-31 01:30:00",
			settings: schema.FileSettings{Types: map[string]schema.Type{"d": schema.Date, "t": schema.Timestamp}}},
		{name: "wide numbers", content: "i,d\n9000000000000000000,100000000000000000000.01\n-1,2\n", want: "i:integer|d:decimal\n9000000000000000000|100000000000000000000.01\n-1|2.00"},
		{name: "floats", content: "f\n0.30000000000000004\nNaN\n-inf\n1e300\n", want: "f:float\n0.30000000000000004\nNaN\n-Infinity\n1e+300"},
		{name: "other types", content: "b,u,t,z\nTRUE,F47AC10B-58CC-4372-A567-0E02B2C3D479,1:05 PM,2026-01-31T10:00:00.5+05:30\n",
			want: "b:boolean|u:uuid|t:time|z:timestamptz\ntrue|f47ac10b-58cc-4372-a567-0e02b2c3d479|13:05:00|2026-01-31 04:30:00.5Z"},
		{name: "a stray spelling", content: "d\n2026-01-01\n2026-01-02\n2026-01-03\n03/04/2026\n", want: "d:date\n2026-01-01\n2026-01-02\n2026-01-03\n!03/04/2026"},
	})
}

func TestAmbiguity(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "dates", content: "d\n03/04/2026\n05/06/2026\n", want: `the dates in "d" can be read in two ways: no day is above 12, so 03/04 may be 3 April or March 4; set date_order to dmy or mdy`},
		{name: "dates set", content: "d\n03/04/2026\n", settings: schema.FileSettings{DateOrder: "mdy"}, want: "d:date\n2026-03-04"},
		{name: "dates settled by a neighbour", content: "d,e\n03/04/2026,13/04/2026\n", want: "d:date|e:date\n2026-04-03|2026-04-13"},
		{name: "dates with points", content: "d\n03.04.2026\n", want: "d:date\n2026-04-03"},
		{name: "dates in both orders", content: "d\n13/04/2026\n04/13/2026\n", want: `the dates in "d" can be read in two ways: some have the day first...`},
		{name: "numbers", content: "k;n\na;1.234\nb;2.500\n", want: `the numbers in "n" can be read in two ways...`},
		{name: "numbers set", content: "k;n\na;1.234\n", settings: schema.FileSettings{DecimalMark: ","}, want: "k:text|n:integer\na|1234"},
		{name: "numbers settled by a neighbour", content: "n;m\n1.234;0,5\n", want: "n:integer|m:decimal\n1234|0.5"},
		{name: "numbers between commas", content: "n,m\n1.234,\"2,500\"\n", want: "n:decimal|m:integer\n1.234|2500"},
		{name: "a comma between tabs", content: "k\tn\na\t1,234\nb\t2,500\n", want: `the numbers in "n" can be read in two ways...`},
	})
}

func TestNoRowVanishes(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "too many and too few", content: "a,b\n1,\"x\ny\"\n2,x,\n3\n4,z\n",
			want: "a:integer|b:text\n1|x\ny\n4|z\na.csv:4: it has 3 cells where the table has 2\na.csv:5: it has 1 cell where the table has 2"},
		{name: "most are short", content: "a,b,c\n1,2\n3,4\n5,6,7\n", want: "a:integer|b:integer|c:integer\n5|6|7\na.csv:2: it has 2 cells..."},
		{name: "all are long", content: "a,b\nx,y,z\nu,v,w\n", want: "a:text|b:text\na.csv:2: it has 3 cells..."},
		{name: "the first is long", content: "a,b\nx,y,z\nu,v\nr,s\n", want: "a:text|b:text\nu|v\nr|s\na.csv:2: it has 3 cells..."},
		{name: "the first is long and wordy", content: "id,n\nx,y,z\n1,2\n3,4\n", want: "id:integer|n:integer\n1|2\n3|4\na.csv:2: it has 3 cells..."},
		{name: "cut short", content: "a,b,c\n1,x,y\n2,x", want: "a:integer|b:text|c:text\n1|x|y\na.csv:3: it has 2 cells where the table has 3"},
		{name: "cut short in a name", content: "a,b,c\nAnn Lee,x,y\nBob Ra", want: "a:text|b:text|c:text\nAnn Lee|x|y\na.csv:3: it has 1 cell where the table has 3"},
		{name: "an open quote", content: "a,b\n1,\"x\n2,y\n3,\"z\"\n", want: "a:integer|b:text\n2|y\n3|z\na.csv:2: a quote opens and never closes"},
		{name: "a last record of few values", content: "a,b,c\nAnn,x,y\nBob Ray,,\n", want: "a:text|b:text|c:text\nAnn|x|y\nBob Ray|NULL|NULL"},
		{name: "a record of NULLs", content: "a,b\n1,x\n,\n2,y\n", want: "a:integer|b:text\n1|x\nNULL|NULL\n2|y"},
		{name: "a firm called Total", content: "firm,n\nShell,5\nTotal,9\n", want: "firm:text|n:integer\nShell|5\nTotal|9"},
		{name: "footer_rows", content: "a,b\n1,x\n2,y\n", settings: schema.FileSettings{FooterRows: new(1)}, want: "a:integer|b:text\n1|x"},
		{name: "footer_rows none", content: "a,b\n1,x\nSource: us\n", settings: schema.FileSettings{FooterRows: new(0)}, want: "a:integer|b:text\n1|x\na.csv:3: it has 1 cell..."},
	})
}

func TestFilesThatCannotBeRead(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "bad bytes", content: "a,b\n1,x\n2,Zo\xeb\n", want: "a.csv cannot be read: line 3 holds bytes that are not utf-8; set encoding..."},
		{name: "encoding set", content: "a\nZo\xeb\n", settings: schema.FileSettings{Encoding: "Windows-1252"}, want: "a:text\nZoë"},
		{name: "wrong encoding set", content: "a\n\x81\n", settings: schema.FileSettings{Encoding: "shift_jis"}, want: "a.csv cannot be read: line 2 holds bytes that are not shift_jis..."},
		{name: "unknown encoding", content: "a\n", settings: schema.FileSettings{Encoding: "latin-one"}, want: `there is no encoding "latin-one"...`},
		{name: "utf-16 without a mark", content: utf16(unicode.BigEndian, unicode.IgnoreBOM, "a,b\n"), want: "a.csv cannot be read: line 1 is full of zero bytes..."},
		{name: "cut gzip", content: gzipped(cleanCSV)[:40], want: "a.csv cannot be read: it is cut short..."},
		{name: "empty", content: "\n", want: "a.csv is empty..."},
		{name: "too wide", content: strings.Repeat("a,", 20_000), want: "a.csv cannot be read: it has more than the limit of 16384 fields..."},
		{name: "too long", content: gzipped("a\n1\n" + strings.Repeat("x", 65<<20)), want: "a.csv cannot be read: the record at line 3 is longer than the limit of 64 MB..."},
	})
}

func TestAValueThatDoesNotFitIsStillPresent(t *testing.T) {
	f := newFixture(t, tree{"a.csv": "n,day\n1,03/04/2026\n2,\n,05/06/2026\nn/k,\n"})
	session, relation := f.begin(f.first())
	n, day := relation.Operands[0], relation.Operands[1]
	counts, err := f.rows(session, selecting(relation.From,
		sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: n.Written}, sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: n.Typed},
		sqlexpr.CountWhere(sqlexpr.IsNull(n.Written)), sqlexpr.CountWhere(sqlexpr.IsNotNull(day.Written))))
	f.must(err)
	f.equal(counts[0], "3|2|1|2")
}

func TestWhatOnlyLooksLikeAHeadingIsARecord(t *testing.T) {
	const rest, dumped = "a,1\nb,2\nc,3\n", "a|1\nb|2\nc|3"
	checkReadings(t, "a.csv", []reading{
		{name: "a word that is no unit", content: "item,qty\n,n/k\n" + rest, want: "item:text|qty:integer\nNULL|!n/k\n" + dumped},
		{name: "a unit beside a value", content: "item,qty\nflour,kg\n" + rest, want: "item:text|qty:integer\nflour|!kg\n" + dumped},
		{name: "said to be no units", content: "item,qty\n,kg\n" + rest, settings: schema.FileSettings{UnitsRow: new(false)},
			want: "item:text|qty:integer\nNULL|!kg\n" + dumped},
		{name: "said to be units", content: "item,qty\nname,crates\n" + rest, settings: schema.FileSettings{UnitsRow: new(true)},
			want: "item:text|qty:integer\n" + dumped},
		{name: "a part of the header", content: "item,qty\n" + rest + "item,4\n", want: "item:text|qty:integer\n" + dumped + "\nitem|4"},
		{name: "numbered columns", content: "0,1\n1,1\n0,1\n", settings: schema.FileSettings{HeaderRow: new(1)}, want: "0:integer|1:integer\n1|1\n0|1"},
		{name: "one numbered column", content: "0\n7\n0\n", settings: schema.FileSettings{HeaderRow: new(1)}, want: "0:integer\n7\n0"},
		{name: "years", content: "2024,2025\n1,3\n2024,2025\n5,6\n", want: "2024:integer|2025:integer\n1|3\n2024|2025\n5|6"},
		{name: "names that are values", content: "home,away\nhome,home\nhome,away\naway,away\n", settings: schema.FileSettings{HeaderRow: new(1)},
			want: "home:text|away:text\nhome|home\nhome|away\naway|away"},
		{name: "one column of words", content: "word\nup\nword\n", want: "word:text\nup\nword"},
	})
}

func TestARepeatedHeaderIsLeftOutWhicheverFieldsAreRead(t *testing.T) {
	const header = "a,b,c,d,e\n"
	f := newFixture(t, tree{"t.csv": header + "a,1,1,1,1\nx,2,2,2,2\n" + header + "y,3,3,3,3\n"})
	session, relation := f.begin(f.first())
	lines, err := f.rows(session, selecting(relation.From, relation.Place.Position))
	f.must(err)
	f.equal(strings.Join(lines, " "), "2 3 5")
}
