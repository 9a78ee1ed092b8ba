package files

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	parquetschema "github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

var wide1, wide2 = "1" + strings.Repeat("0", 38) + "1", "1" + strings.Repeat("0", 38) + "2"

func TestAnExactNumberNeverBecomesAFloat(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "whole", content: "id\n" + wide1 + "\n" + wide2, want: "id:text\n" + wide1 + "\n" + wide2},
		{name: "fractions", content: "n\n1." + wide1 + "\n2.5", want: "n:text\n1." + wide1 + "\n2.5"},
		{name: "one among many", content: "n\n" + wide1 + strings.Repeat("\n1", 200), want: "n:integer\n!" + wide1 + "..."},
		{name: "one among floats", content: "n\n" + wide1 + strings.Repeat("\n1e300", 200), want: "n:float\n!" + wide1 + "..."},
		{name: "printed floats", content: fmt.Sprintf("n\n%.40f\n%.18e", 0.1, 1e-30), want: "n:float\n0.1\n1e-30"},
		{name: "float set", content: "n\n" + wide1, settings: schema.FileSettings{Types: map[string]schema.Type{"n": schema.Float}}, want: "n:float\n1e+39"},
	})
	checkReadings(t, "a.jsonl", []reading{{content: `{"id":` + wide1 + "}", want: "id:text\n" + wide1}})

	decimal := &arrow.Decimal256Type{Precision: 50, Scale: 2}
	columns := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: decimal, Nullable: true}, {Name: "s", Type: arrow.StructOf(arrow.Field{Name: "n", Type: decimal})}, {Name: "l", Type: arrow.ListOf(decimal)},
	}, nil)
	f := &fixture{T: t}
	table, err := array.TableFromJSON(memory.DefaultAllocator, columns, []string{
		`[{"id": "` + wide1 + `", "s": {"n": "-1.25"}, "l": ["2"]}, {"id": null, "s": {"n": "` + wide2 + `"}, "l": []}]`,
	})
	f.must(err)
	var content bytes.Buffer
	f.must(pqarrow.WriteTable(table, &content, 10, nil, pqarrow.DefaultWriterProps()))
	checkReadings(t, "a.parquet", []reading{{content: content.String(),
		want: "id:text|s:json|s.n:text|l:array\n" + wide1 + `|{"n":"-1.25"}|-1.25|["2"]` + "\nNULL|" + `{"n":"` + wide2 + `"}|` + wide2 + "|[]"}})
}

func TestVersionsAreText(t *testing.T) {
	checkReadings(t, "a.csv", []reading{
		{name: "by name", content: "app_version\n1.10\n", want: "app_version:text\n1.10"},
		{name: "by spelling", content: "v\n1.1\n1.2\n1.10\n", want: "v:text\n1.1\n1.2\n1.10"},
		{name: "typed amounts", content: "price\n2.5\n2.50\n19.99\n", want: "price:decimal\n2.50\n2.50\n19.99"},
		{name: "a like name", content: "conversion\n1.10\n", want: "conversion:decimal\n1.10"},
		{name: "whole numbers", content: "version\n1\n2\n", want: "version:integer\n1\n2"},
	})
	checkReadings(t, "a.json", []reading{
		{name: "strings", content: `[{"v":"1.2"},{"v":"1.10"}]`, want: "v:text\n1.2\n1.10"},
		{name: "amounts as strings", content: `[{"v":"1.20"},{"v":"1.10"}]`, want: "v:decimal\n1.20\n1.10"},
		{name: "numbers", content: `[{"version":1.1},{"version":1.10}]`, want: "version:decimal\n1.10\n1.10"},
	})
	checkReadings(t, "a.xlsx", []reading{{content: workbook(t, nil, "S", []any{"v"}, []any{"1.2"}, []any{"1.10"}), want: "v:text\n1.2\n1.10"}})
}

func TestNanosecondsTellTimesApart(t *testing.T) {
	f := &fixture{T: t}
	inParquet := func(of arrow.DataType) string {
		table, err := array.TableFromJSON(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{{Name: "t", Type: of}}, nil),
			[]string{`[{"t": 123456100}, {"t": 123456900}]`})
		f.must(err)
		var content bytes.Buffer
		f.must(pqarrow.WriteTable(table, &content, 10, nil, pqarrow.DefaultWriterProps()))
		return content.String()
	}
	for _, c := range []struct{ file, content, want string }{
		{"t.csv", "t\n9999-12-31 10:00:00.123456100\n9999-12-31 10:00:00.1234569\n", "9999-12-31 10:00:00.123456%s"},
		{"t.csv", "t\n2026-01-05T10:00:00.123456100+02:00\n2026-01-05T08:00:00.1234569Z\n", "2026-01-05 08:00:00.123456%sZ"},
		{"t.csv", "t\n10:00:00.123456100\n10:00:00.1234569\n", "10:00:00.123456%s"},
		{"t.parquet", inParquet(arrow.FixedWidthTypes.Timestamp_ns), "1970-01-01 00:00:00.123456%sZ"},
		{"t.parquet", inParquet(arrow.FixedWidthTypes.Time64ns), "00:00:00.123456%s"},
	} {
		f := newFixture(t, tree{c.file: c.content})
		session, relation := f.begin(f.first())
		field := relation.Operands[0]
		toTheMicrosecond := sqlexpr.Lit(schema.Value{Type: field.Field.Type, Text: fmt.Sprintf(c.want, "")})
		rows, err := f.rows(session, selecting(relation.From, field.Finest().Typed, sqlexpr.Test(sqlexpr.FnGe, field.Typed, toTheMicrosecond)))
		f.must(err)
		f.equal(strings.Join(rows, " "), fmt.Sprintf(c.want+"|true "+c.want+"|true", "1", "9"))
	}
}

func TestNamesThatDifferOnlyInCase(t *testing.T) {
	f := newFixture(t, nil)
	content := f.parquet(`SELECT 1 "Total", -5 zzzzz, {'Sum': 2, 'yyy': 3} s, 1999 "year"`)
	f.write(tree{"t/Year=2026/a.parquet": strings.NewReplacer("zzzzz", "total", "yyy", "sum").Replace(content), "u/Year=2026/a.csv": "year\n1999\n"})
	f.equal(f.dump(f.first()), "Total:integer|total:integer|s:json|s.Sum:integer|s.sum:integer|year:integer|Year:integer\n1|-5|...")
	session, relation := f.begin(f.first())
	values, err := f.rows(session, selecting(relation.From, relation.Operands[4].Typed, relation.Operands[5].Typed, relation.Operands[6].Typed))
	f.must(err)
	f.equal(values[0], "3|1999|2026")
	text, err := f.inspect("u", schema.FileSettings{})
	f.must(err)
	f.equal(f.dump(text), "year:integer|Year:integer\n1999|2026")

	_, err = f.source.Inspect(t.Context(), schema.Container{Name: "q", Kind: schema.Computed, Query: "SELECT total FROM t"})
	f.equal(fmt.Sprint(err), `t has a field whose name differs from total only in case, which a query cannot tell apart; write it as "total (2)"`)
}

func TestSparksTimesAreInstants(t *testing.T) {
	f := &fixture{T: t}
	root, err := parquetschema.NewGroupNode("spark_schema", parquet.Repetitions.Required,
		parquetschema.FieldList{parquetschema.NewInt96Node("at", parquet.Repetitions.Required, -1)}, -1)
	f.must(err)
	const julianDayOf1970 = 2440588
	at := parquet.NewInt96([3]uint32{0, 0, julianDayOf1970 + 1})
	at.SetNanoSeconds(int64(3 * time.Hour))
	var content bytes.Buffer
	writer := parquetfile.NewParquetWriter(&content, root)
	group, err := writer.AppendRowGroupChecked()
	f.must(err)
	column, err := group.NextColumn()
	f.must(err)
	_, err = column.(*parquetfile.Int96ColumnChunkWriter).WriteBatch([]parquet.Int96{at}, nil, nil)
	f.must(err)
	f.must(writer.Close())
	checkReadings(t, "a.parquet", []reading{{content: content.String(), want: "at:timestamptz\n1970-01-02 03:00:00Z"}})
}

func TestTypesApplyToParquet(t *testing.T) {
	f := newFixture(t, tree{"ev/month=01/a.parquet": "SELECT 1 n", "ev/month=10/a.parquet": "SELECT 2 n", "ev/month=all/a.parquet": "SELECT 3 n"})
	c, err := f.inspect("", schema.FileSettings{Types: map[string]schema.Type{"month": schema.Integer, "n": schema.Text}})
	f.must(err)
	f.equal(f.dump(c), "n:text|month:integer\n1|1\n2|10\n3|!all")
}
