package grid_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/delimited"
	"github.com/assay-dq/assay/internal/source/files/grid"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/sheet"
)

func spell(records []record.Record) (spelled []string) {
	for _, r := range records {
		spelled = append(spelled, fmt.Sprint(r))
	}
	return spelled
}

// FuzzLayout holds that any text gives a table whose rows are all accounted for, wherever it is cut into chunks.
func FuzzLayout(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,2\n3\n", "Title\r\n\r\n;x;y;\r\n;1,5;\"q\r\nr\";\r\n;;;\r\nSource: z", "sep=|\n\"a\\\"|b\n\"", "v\n\n1\n\"\"\nTotal,1\n", "a\x1fb\n\n\x1c1\n",
	} {
		f.Add(seed, uint(5))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		checkLayout(t, text, at)
	})
}

// TestTextsOfAwkwardPieces gets further than the fuzzer does in the same time, since few pieces matter here.
func TestTextsOfAwkwardPieces(t *testing.T) {
	pieces := []string{",", ",", ",", ";", "\t", "\n", "\n", "\n", "\r", "\r\n", `"`, `\`, " ", "a", "b c", "1", "2026", "Total", "Note:", "\x1f", "# "}
	random := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < 20_000 && !t.Failed(); i++ {
		text := ""
		for range random.IntN(24) {
			text += pieces[random.IntN(len(pieces))]
		}
		if checkLayout(t, text, random.Uint()); t.Failed() {
			t.Logf("in %q", text)
		}
	}
}

func checkLayout(t *testing.T, text string, at uint) {
	whole := record.Chunk{Data: roomy(text), Line: 1, Last: true}
	dialect := delimited.Detect(whole, "")
	checkTable(t, dialect, whole, false)
	checkTable(t, sheet.Rows{}, whole, true)

	cut := dialect.Cut(whole.Data, int(at%uint(len(text)+1)), true)
	first, second := record.Chunk{Data: whole.Data[:cut], Line: 1}, record.Chunk{Data: whole.Data[cut:], Line: 1 + record.CountLines(whole.Data[:cut])}
	apart := append(record.Head(dialect, first, len(text)), record.Head(dialect, second, len(text))...)
	if together := record.Head(dialect, whole, len(text)); !slices.Equal(spell(together), spell(apart)) {
		t.Errorf("cut at %d gives\n%v in place of\n%v", cut, apart, together)
	}
}

func checkTable(t *testing.T, rows record.Syntax, whole record.Chunk, ragged bool) {
	table, err := grid.Detect(rows, whole, schema.FileSettings{}, ragged)
	if err != nil || len(table.Columns) == 0 {
		return
	}
	if names := slices.Compact(slices.Sorted(slices.Values(table.Columns))); len(names) < len(table.Columns) || names[0] == "" {
		t.Errorf("the columns are %q", table.Columns)
	}
	body := grid.Body{Syntax: rows, Table: table}
	checkBlocks(t, body, whole, []int{0, 1, len(table.Columns), len(table.Columns)}[len(whole.Data)%4])
	given := map[int64]bool{}
	for _, r := range record.Head(body, whole, len(whole.Data)) {
		if given[r.Line] = true; r.Broken == "" && len(r.Cells) != len(table.Columns) {
			t.Errorf("line %d has %d cells for %d columns", r.Line, len(r.Cells), len(table.Columns))
		}
	}
	_, notes := body.Footer(whole)
	for _, r := range record.Head(rows, whole, len(whole.Data)) {
		isHeading := slices.ContainsFunc(table.Headings, func(heading []string) bool {
			return slices.EqualFunc(r.Cells, heading, func(cell record.Cell, text string) bool {
				return strings.Trim(string(cell.Text), "\ufeff\"") == strings.Trim(text, "\ufeff\"")
			})
		})
		isComment := r.Cells[0].Kind == record.Comment || strings.HasPrefix(string(r.Cells[0].Text), "#")
		if r.Line >= table.Start && r.Filled() > 0 && !given[r.Line] && !isHeading && !isComment {
			if notes--; notes < 0 {
				t.Errorf("line %d vanished", r.Line)
			}
		}
	}
}
