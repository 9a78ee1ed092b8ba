package files

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/assay-dq/assay/internal/base/schema"
)

func TestLoneQuotesSwallowNoRecord(t *testing.T) {
	checkReadings(t, "a.tsv", []reading{
		{name: "tabs", content: "id\tsize\tqty\n1\t\"A4\t5\n2\tB5\t-1\n3\t7\"\t2\n", want: "id:integer|size:text|qty:integer\n1|\"A4|5\n2|B5|-1\n3|7\"|2"},
		{name: "in the last column", content: "id\tsize\n1\t\"A4\n2\t7\"\n", want: "id:integer|size:text\n1|\"A4\n2|7\""},
		{name: "a real cell", content: "id\tnote\tqty\n1\t\"two\nlines\"\t5\n2\tx\t6\n", want: "id:integer|note:text|qty:integer\n1|two\nlines|5\n2|x|6"},
		{name: "commas", content: "id,size,qty\n1,\"A4,5\n2,B5,-1\n3,7 in\",2\n",
			want: "id:integer|size:text|qty:integer\n2|B5|-1\n3|7 in\"|2\na.tsv:2: a quote opens and never closes"},
		{name: "a real cell with commas", content: "id,at,qty\n1,\"Main St,4\nRome,Italy\",2\n", want: "id:integer|at:text|qty:integer\n1|Main St,4\nRome,Italy|2"},
	})
}

func TestAlignedColumns(t *testing.T) {
	const (
		rows = "  2020      1  410.21\n  2020     12  411.05\n  2021      1   99.50\n"
		want = "year:integer|month:integer|mean:decimal\n2020|1|410.21\n2020|12|411.05\n2021|1|99.50"
	)
	checkReadings(t, "a.txt", []reading{
		{name: "a header", content: "year  month    mean\n" + rows, want: want},
		{name: "separator set", content: "year  month    mean\n" + rows, settings: schema.FileSettings{Separator: "space"}, want: want},
		{name: "a ruler", content: "  year  month    mean\n  ----  -----  ------\n" + rows, want: want},
		{name: "a title", content: "Monthly means of carbon dioxide\n\nyear  month    mean\n" + rows, want: want},
		{name: "names in a comment", content: "# Monthly means, by station\n# Free to use\n#\n# year month mean\n" + rows, want: want},
		{name: "names in a comment, without a space", content: "# Monthly means\n#year month mean\n" + rows, want: strings.Replace(want, "year", "#year", 1)},
		{name: "many comments", content: strings.Repeat("# a, b; c\n", 400) + "# year month mean\n#\n" + rows, want: want},
		{name: "a comment between", content: "year month mean\n" + strings.Replace(rows, "\n", "\n# batch 2\n", 1), want: want},
		{name: "single spaces", content: "year month mean\n2020 1 410.21\n2020 12 411.05\n2021 1 99.50\n", want: want},
		{name: "no header", content: rows, want: "column_1:integer|column_2:integer|column_3:decimal\n2020|1|410.21..."},
		{name: "spaces in cells, and empty ones", content: "city       rain  days\nNew York     12     3\nRome                4\nOslo         30     5\n",
			want: "city:text|rain:integer|days:integer\nNew York|12|3\nRome|NULL|4\nOslo|30|5"},
		{name: "a short row", content: "year month mean\n" + strings.Repeat(rows, 4) + "2022 1\n", want: want + "..."},
		{name: "single spaces set", content: "a b c\n1  3\n4 5 6\n", settings: schema.FileSettings{Separator: "space"}, want: "a:integer|b:integer|c:integer\n1|NULL|3\n4|5|6"},
		{name: "names", content: "full name\nAnn Lee\nBob Ray\n", want: "full name:text\nAnn Lee\nBob Ray"},
		{name: "times", content: "created at\n2026-01-01 10:00\n2026-01-02 11:00\n", want: "created at:timestamp\n2026-01-01 10:00:00..."},
		{name: "phones", content: "phone\n030 123 4567\n040 765 4321\n", want: "phone:text\n030 123 4567..."},
		{name: "phones below two words", content: "phone number\n030 123 4567\n040 765 4321\n", want: "phone number:text\n030 123 4567..."},
		{name: "rooms", content: "room name\nRoom 1\nRoom 2\n", want: "room name:text\nRoom 1\nRoom 2"},
	})
}

func TestComments(t *testing.T) {
	const want = "id:integer|name:text|qty:integer\n1|a|5\n2|b|6"
	checkReadings(t, "a.csv", []reading{
		{name: "as wide as the table", content: "# exported by tool, version 2, all rows\nid,name,qty\n1,a,5\n2,b,6\n", want: want},
		{name: "without a space", content: "#exported by tool, version 2, all rows\nid,name,qty\n1,a,5\n2,b,6\n", want: want},
		{name: "between rows", content: "id,name,qty\n# first\n1,a,5\n# second batch\n#third\n# late, partial, unchecked\n2,b,6\n", want: want},
		{name: "above words", content: "# staff, by town\nname,town\nAnn,Rome\n# moved\nBob,Oslo\n", want: "name:text|town:text\nAnn|Rome\nBob|Oslo"},
		{name: "a name", content: "# of kids,name\n2,Ann\n3,Bob\n", want: "# of kids:integer|name:text\n2|Ann\n3|Bob"},
		{name: "a column of row numbers", content: "#,name\n1,Ann\n2,Bob\n", want: "#:integer|name:text\n1|Ann\n2|Bob"},
		{name: "values", content: "tag,n\n#go,1\n# 2,2\n#cut\n", want: "tag:text|n:integer\n#go|1\n# 2|2\na.csv:4: it has 1 cell..."},
		{name: "a key that does not fit", content: "id,n\n1,1\n# 2,2\n3,3\n4,4\n", want: "id:integer|n:integer\n1|1\n!# 2|2\n3|3\n4|4"},
	})
}

func TestAHeaderWithoutANameForTheRowNames(t *testing.T) {
	const want = "column_1:integer|height:integer|weight:integer\n1|161|61\n2|170|72"
	checkReadings(t, "a.txt", []reading{
		{name: "tabs", content: "\"height\"\t\"weight\"\n\"1\"\t161\t61\n\"2\"\t170\t72\n", want: want},
		{name: "spaces", content: "\"height\" \"weight\"\n\"1\" 161 61\n\"2\" 170 72\n", want: want},
		{name: "no quotes", content: "height\tweight\n1\t161\t61\n2\t170\t72\n", want: want},
		{name: "decimal commas", content: "item,price\npen,5,70\nink,6,10\n", want: "item:text|price:text\na.txt:2: it has 3 cells..."},
		{name: "the last name is missing", content: "id\tqty\n1\t5\t7\n2\t6\t8\n", want: "id:text|qty:text\na.txt:2: it has 3 cells..."},
	})
}

func merged(ranges string) func(*excelize.File) {
	return func(book *excelize.File) {
		for cells := range strings.FieldsSeq(ranges) {
			from, to, _ := strings.Cut(cells, ":")
			_ = book.MergeCell("S", from, to)
		}
	}
}

func TestMergedCells(t *testing.T) {
	checkReadings(t, "a.xlsx", []reading{
		{name: "down and across, below a title",
			content: workbook(t, merged("A1:C1 A3:A4 A5:A6 B6:C6"), "S", []any{"Sales by shop"}, []any{"region", "plan", "sales"},
				[]any{"North", 1, 2}, []any{nil, 3, 4}, []any{"South", 5, nil}, []any{nil, 7}, []any{nil, 8, 9}),
			want: "region:text|plan:integer|sales:integer\nNorth|1|2\nNorth|3|4\nSouth|5|NULL\nSouth|7|7\nNULL|8|9"},
		{name: "tall records",
			content: workbook(t, merged("A2:A3 B2:B3"), "S", []any{"id", "n"}, []any{1, 2}, []any{}, []any{3, 4}),
			want:    "id:integer|n:integer\n1|2\n3|4"},
	})
}

func TestAHeaderOfTwoRows(t *testing.T) {
	const (
		rows = "North,1,2,3,4\nSouth,5,6,7,8\n"
		want = "Region:text|2025 Plan:integer|2025 Actual:integer|2026 Plan:integer|2026 Actual:integer\nNorth|1|2|3|4\nSouth|5|6|7|8"
	)
	checkReadings(t, "a.xlsx", []reading{{want: want, content: workbook(t, merged("A1:A2 B1:C1 D1:E1"), "S",
		[]any{"Region", 2025, nil, 2026}, []any{nil, "Plan", "Actual", "Plan", "Actual"}, []any{"North", 1, 2, 3, 4}, []any{"South", 5, 6, 7, 8})}})
	checkReadings(t, "a.csv", []reading{
		{name: "saved from a sheet", content: "Region,2025,,2026,\n,Plan,Actual,Plan,Actual\n" + rows, want: want},
		{name: "every group named", content: "Region,2025,2025,2026,2026\n,Plan,Actual,Plan,Actual\n" + rows, want: want},
	})
}
