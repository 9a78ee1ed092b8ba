package grid_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// roomy gives a text the spare capacity that a chunk of a file has, without which no line is split the short way.
func roomy(text string) []byte { return []byte(text + strings.Repeat(`,"`, 50))[:len(text)] }

// checkBlocks holds that blocks have the first cells of the very records that are read one at a time.
func checkBlocks(t *testing.T, syntax record.Syntax, whole record.Chunk, cells int) {
	var want, got, wantBroken, gotBroken []string
	for _, r := range record.Head(syntax, whole, len(whole.Data)) {
		if r.Broken != "" {
			wantBroken = append(wantBroken, fmt.Sprint(r.Line, r.Broken))
		} else {
			want = append(want, fmt.Sprint(r.Line, r.Cells[:cells]))
		}
	}
	var blocks record.BlockReader
	whole.Data = roomy(string(whole.Data))
	blocks.Begin(syntax, whole, cells, func(r *record.Record) { gotBroken = append(gotBroken, fmt.Sprint(r.Line, r.Broken)) })
	for block := blocks.Next(3); block != nil; block = blocks.Next(3) {
		for row, line := range block.Lines {
			read := make([]record.Cell, cells)
			for i := range read {
				column := block.Column(i)
				read[i] = column.Cell(row)
			}
			got = append(got, fmt.Sprint(line, read))
		}
	}
	if !slices.Equal(got, want) || !slices.Equal(gotBroken, wantBroken) {
		t.Errorf("blocks give\n%v %v in place of\n%v %v", got, gotBroken, want, wantBroken)
	}
}

func TestTablesOfMostlyOrdinaryLines(t *testing.T) {
	ordinary := []string{"1", "22.5", "", "word", `"quoted"`, `""`, `"a, b; c"`, strings.Repeat("long", 17), `"` + strings.Repeat("x,", 40) + `"`}
	odd := []string{`"say ""hi"""`, "\"two\nlines\"", `5"`, `"`, `"a"b`, ` "a"`, `"a" `, `"a\"b"`, "# note", "h0", "\ufeffh0", "a,b", "\r", "\n"}
	random := rand.New(rand.NewPCG(3, 4))
	for i := 0; i < 1500 && !t.Failed(); i++ {
		separator, end := []string{",", ";", "\t"}[random.IntN(3)], []string{"\n", "\r\n"}[random.IntN(2)]
		cells := make([]string, 2+random.IntN(8))
		for column := range cells {
			cells[column] = fmt.Sprint("h", column)
		}
		header := strings.Join(cells, separator)
		lines, kinds := []string{header}, []int{4, len(ordinary)}[random.IntN(2)]
		for range 12 {
			for column := range cells {
				if cells[column] = ordinary[random.IntN(kinds)]; random.IntN(25) == 0 {
					cells[column] = odd[random.IntN(len(odd))]
				}
			}
			if lines = append(lines, strings.Join(cells, separator)); random.IntN(20) == 0 {
				lines = append(lines, header)
			}
		}
		text := strings.Join(lines, end) + end
		if checkLayout(t, text, random.Uint()); t.Failed() {
			t.Logf("in %q", text)
		}
	}
}
