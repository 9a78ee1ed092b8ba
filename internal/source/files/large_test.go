package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// largeRows makes a file of several chunks, of which the sample sees only a part.
const largeRows = 60_000

// largeCSV has a line break in every tenth record. Rows are replaced by their numbers.
func largeCSV(replaced map[int]string) string {
	var text strings.Builder
	text.WriteString("Title\r\n\r\nid,amount,day,rare,note\r\n")
	for i := 1; i <= largeRows; i++ {
		switch {
		case replaced[i] != "":
			text.WriteString(replaced[i] + "\r\n")
		case i%10 == 0:
			fmt.Fprintf(&text, "%d,1.25,01/02/2026,,\"two, \"\"quoted\"\"\r\nlines\"\r\n", i)
		default:
			fmt.Fprintf(&text, "%d,1.25,01/02/2026,,a note of some length\r\n", i)
		}
	}
	return text.String() + "\r\nSource: nowhere\r\n"
}

func lineOf(row int) int { return 3 + row + (row-1)/10 }

func TestWhatTheSampleMissesIsStillReadExactly(t *testing.T) {
	content := largeCSV(map[int]string{
		3001: "3001,1.250001,13/02/2026,,x",
		4001: "4001,100000000000000000000,01/02/2026,7,x",
		5001: "1.5,1.25,01/02/2026,,x",
		6001: "6001,short",
		7001: `7001,1.25,01/02/2026,,"open`,
	})
	for name, content := range map[string]string{"a.csv": content, "a.csv.gz": gzipped(content)} {
		f := newFixture(t, tree{name: content})
		c := f.first()
		f.equal(string(encode(c.Layout)), `{"encoding":"utf-8","separator":",","header_row":3,"footer_rows":1,"date_order":"dmy","decimal_mark":"."}`)
		session, relation := f.begin(c)
		id, amount, day, rare := relation.Operands[0], relation.Operands[1], relation.Operands[2], relation.Operands[3]

		totals, err := f.rows(session, selecting(relation.From, sqlexpr.CountWhere(nil), sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: amount.Typed},
			sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: day.Typed}, sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: rare.Typed}))
		f.must(err)
		f.equal(totals[0], "59998|100000000000000074996.250001|2026-02-13|7")
		f.equal(strings.Join(f.damage(relation), "\n"),
			fmt.Sprintf("%s:%d: it has 2 cells where the table has 5\n%[1]s:%[3]d: a quote opens and never closes", name, lineOf(6001), lineOf(7001)))

		q := selecting(relation.From, relation.Place.Position, id.Written)
		q.Where, q.Limit = sqlexpr.Or(sqlexpr.Not(id.Fits), sqlexpr.Compare(sqlexpr.FnGe, id.Typed, sqlexpr.Int(largeRows))), 5
		examples, err := f.rows(session, q)
		f.must(err)
		f.equal(fmt.Sprint(examples), fmt.Sprintf("[%d|1.5 %d|60000]", lineOf(5001), lineOf(largeRows)))
	}
}

func TestABoundOnTheLineLosesNoRowAndNoDamage(t *testing.T) {
	f := newFixture(t, tree{"a.csv": largeCSV(map[int]string{largeRows - 1000: "short"})})
	session, relation := f.begin(f.first())
	count := func(where sqlexpr.Expr) string {
		q := selecting(relation.From, sqlexpr.CountWhere(nil))
		q.Where = where
		rows, err := f.rows(session, q)
		f.must(err)
		return rows[0]
	}
	head := sqlexpr.Test(sqlexpr.FnLe, relation.Place.Index, sqlexpr.Int(int64(lineOf(20_001))))
	f.equal(count(head)+" "+count(nil)+" "+count(head), "20001 59999 20001")
	f.equal(fmt.Sprint(len(f.damage(relation))), "1")
}

func TestAStretchOfCodesMakesASortedFieldText(t *testing.T) {
	var content strings.Builder
	content.WriteString("county,name\n")
	for i := range 20_000 {
		county := 10_000 + i
		if i/500 == 4 {
			county = i
		}
		fmt.Fprintf(&content, "%05d,a name that is long enough to fill two chunks\n", county)
	}
	for name, content := range map[string]string{"a.csv": content.String(), "a.csv.gz": gzipped(content.String())} {
		f := newFixture(t, tree{name: content})
		f.equal(string(f.first().Fields[0].Type), string(schema.Text))
	}
}

func TestAStreamSurvivesAColumnThatWidens(t *testing.T) {
	f := newFixture(t, nil)
	const rows = 1_500_000 // past what the engine buffers
	f.write(tree{"a.csv": "n\n" + strings.Repeat("1.5\n", rows-20_000) + "2.125\n" + strings.Repeat("1.5\n", 19_999)})
	session, relation := f.begin(f.first())
	seen, odd := 0, ""
	f.must(session.Query(t.Context(), selecting(relation.From, relation.Operands[0].Typed, relation.Place.Position), func(row []schema.Value) error {
		if seen++; row[0].Text[0] == '2' {
			odd = fmt.Sprint(seen, row)
		}
		return nil
	}))
	f.equal(fmt.Sprint(seen, " ", odd), "1500000 1480001 [2.125 1480002]")
}

func TestBadBytesLateInAFileBreakIt(t *testing.T) {
	f := newFixture(t, tree{"a.csv": largeCSV(map[int]string{1: "1,1,13/02/2026,1,x", 50_001: "1,1,,,\xff"})})
	session, relation := f.begin(f.first())
	_, err := f.rows(session, selecting(relation.From, sqlexpr.CountWhere(nil)))
	f.must(err)
	f.equal(strings.Join(f.damage(relation), "\n"), fmt.Sprintf("a.csv: line %d holds bytes that are not utf-8...", lineOf(50_001)))
}

func TestManyLongFilesAreSampledBeyondTheirHeads(t *testing.T) {
	text := "n,code\n" + strings.Repeat("1,1234567\n", 20_000) + strings.Repeat("2,0000042\n", 45_000)
	many := tree{}
	for i := range windows / minWindows {
		many[fmt.Sprintf("t_%d.csv", i)] = text
	}
	f := newFixture(t, many)
	fields := f.first().Fields
	f.equal(fmt.Sprint(fields[0].Type, " ", fields[1].Type), "integer text")
}
