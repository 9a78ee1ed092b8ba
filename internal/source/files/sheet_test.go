package files

import (
	"archive/zip"
	"bytes"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/sheet"
)

// workbook has another library write sheets, given as a name and then rows.
func workbook(t *testing.T, edit func(*excelize.File), sheets ...any) string {
	t.Helper()
	f, book := &fixture{T: t}, excelize.NewFile()
	name, row := "", 0
	for _, item := range sheets {
		switch item := item.(type) {
		case string:
			_, err := book.NewSheet(item)
			f.must(err)
			name, row = item, 0
		case []any:
			row++
			cell, err := excelize.CoordinatesToCellName(1, row)
			f.must(err)
			f.must(book.SetSheetRow(name, cell, &item))
		}
	}
	if edit != nil {
		edit(book)
	}
	content, err := book.WriteToBuffer()
	f.must(err)
	return content.String()
}

func TestSheets(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2026, 1, d, 0, 0, 0, 0, time.UTC) }
	format := func(book *excelize.File, from, to, code string) {
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		_ = book.SetCellStyle("Orders", from, to, style)
	}
	tenth := 0.1
	f := newFixture(t, tree{"book.xlsx": workbook(t, func(book *excelize.File) {
		format(book, "D4", "D6", "dd/mm/yyyy")
		format(book, "F4", "F6", "00000")
		format(book, "C4", "C6", `#,##0.00 "days"`)
	},
		"Orders", []any{"Orders of January"}, []any{}, []any{nil, "id", "amount", "day", "at", "zip", "note", "paid"},
		[]any{nil, 1, tenth + 0.2, day(3), day(3).Add(90 * time.Minute), 2134, "two\nlines", true},
		[]any{}, []any{nil, "2", "1.5", "2026-01-04", nil, 10001}, []any{}, []any{nil, "Source: the shop"},
		"Staff", []any{"name"}, []any{"Ann"}, []any{}, []any{"Bob"},
	)})
	f.equal(f.list(), "book:1 book.Staff:1")
	orders := f.first()
	f.equal(f.dump(orders), "id:integer|amount:decimal|day:date|at:timestamp|zip:text|note:text|paid:boolean\n"+
		"1|0.3|2026-01-03|2026-01-03 01:30:00|02134|two\nlines|true\n2|1.5|2026-01-04|NULL|10001|NULL|NULL")
	f.equal(string(encode(orders.Layout)), `{"header_row":3,"footer_rows":1,"decimal_mark":"."}`)
	session, relation := f.begin(orders)
	lines, err := f.rows(session, selecting(relation.From, relation.Place.Position))
	f.must(err)
	f.equal(lines[0]+" "+lines[1], "4 6")

	staff, err := f.inspect("book.Staff", schema.FileSettings{})
	f.must(err)
	f.equal(f.dump(staff), "name:text\nAnn\nNULL\nBob")
}

func TestASheetsLongIntegerIsWrittenWithoutAnExponent(t *testing.T) {
	f := newFixture(t, tree{"ids.xlsx": workbook(t, func(book *excelize.File) {
		_ = book.SetCellDefault("Ids", "A2", "4.11111111111111E15")
	}, "Ids", []any{"id"}, []any{0}, []any{int64(-2e15)})})
	session, relation := f.begin(f.first())
	written, err := f.rows(session, selecting(relation.From, relation.Operands[0].Written))
	f.must(err)
	f.equal(written[0]+" "+written[1], "4111111111111110 -2000000000000000")
}

func TestSeveralTablesAreNamedForTheirSheets(t *testing.T) {
	f := newFixture(t, tree{"budget.xlsx": workbook(t, nil, "Plan", []any{"a", "b"}, "Actual", []any{"a", "b"})})
	f.equal(f.list(), "budget.Actual:1 budget.Plan:1")
}

func TestWorkbooksOfAPattern(t *testing.T) {
	f := newFixture(t, tree{
		"sales_1.xlsx":   workbook(t, nil, "Jan", []any{"n"}, []any{1}),
		"sales_2.xlsx":   workbook(t, func(book *excelize.File) { _ = book.SetCellFormula("Feb", "A3", "A2+1") }, "Feb", []any{"n"}, []any{2}),
		"sales_3.xlsx":   "not a workbook",
		"~$sales_2.xlsx": "a lock",
	})
	f.equal(f.list(), "sales:3")
	f.equal(f.dump(f.first()), "n:integer\n1\n2\n!=A2+1\nsales_3.xlsx: it is not an xlsx workbook...")
	f.write(tree{"sales_3.xlsx": workbook(t, nil, "Notes", []any{"hello"}, "Feb", []any{"n"}, []any{3})})
	f.equal(f.list(), "sales:2 sales.Jan:1 sales.Notes:1")
}

func TestAWorkbookPastTheLimitIsNotUnpacked(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: sheet.MaxBytes + 1})
	_ = archive.Close()
	checkReadings(t, "a.xlsx", []reading{{content: packed.String(), want: "a.xlsx cannot be read: unpacked, the workbook is larger than the limit of 2048 MB..."}})
}
