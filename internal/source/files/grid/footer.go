package grid

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// footerRows bounds the rows, blank ones aside, that are taken for notes without a person saying so.
const footerRows = 100

// Footer gives the line at which the table ends, and counts the rows from there on that are not blank. In doubt a
// row belongs to the table, where it is judged or reported as broken.
func (b Body) Footer(chunk record.Chunk) (end int64, rows int) {
	if !chunk.Last {
		return math.MaxInt64, 0
	}
	t, most := b.Table, footerRows
	if t.FooterRows != nil {
		most = *t.FooterRows
	} else if last := b.tail(b.lastRows(chunk), 1); len(last) == 1 &&
		t.mayBeRecord(last[0]) && !t.isLabelledTotal(last[0]) {
		return last[0].LastLine + 1, 0
	}
	tail := b.tail(chunk, most+1)
	kept := len(tail)
	if t.FooterRows != nil {
		kept = max(0, kept-most)
	} else {
		kept = t.beforeNotes(tail)
		if kept > 0 && b.isTotal(chunk, tail[kept-1]) {
			kept--
		}
	}
	switch {
	case kept > 0 && t.FooterRows != nil && most == 0 && t.Width > 1:
		return math.MaxInt64, 0
	case kept > 0:
		return tail[kept-1].LastLine + 1, len(tail) - kept
	case len(tail) > 0:
		return tail[0].Line, len(tail)
	}
	return chunk.Line, 0
}

// filledLength leaves out the empty rows at the end of some text, of which a sheet may save a million.
func filledLength(data []byte) int { return len(bytes.TrimRight(data, ",;|\t\" \r\n")) }

// Cut implements record.Syntax. What may prove to be the end of the table stays together with all that follows it.
func (b Body) Cut(data []byte, limit int, final bool) int {
	if !final {
		limit = min(limit, max(0, filledLength(data)-record.TailBytes))
	}
	return b.Syntax.Cut(data, limit, final)
}

// lastRows gives the part of a chunk that begins with its last row that is not empty.
func (b Body) lastRows(chunk record.Chunk) record.Chunk {
	from := b.Syntax.Cut(chunk.Data, max(0, filledLength(chunk.Data)-1), true)
	return record.Chunk{Data: chunk.Data[from:], Line: chunk.Line + record.CountLines(chunk.Data[:from]), Last: true}
}

// tail gives the last rows of the table's part of a chunk that are not blank.
func (b Body) tail(chunk record.Chunk, count int) []*row {
	var current record.Record
	var lines []int64
	for next := b.Syntax.Read(chunk); next(&current); {
		if current.Line >= b.Table.Start && b.Table.holdsSomething(&current) {
			lines = append(lines, current.Line)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	var tail []*row
	from, afterBlank := lines[max(0, len(lines)-count)], false
	for next := b.Syntax.Read(chunk); next(&current); {
		holds := b.Table.holdsSomething(&current)
		if holds && current.Line >= from {
			tail = append(tail, &row{Record: current.Clone(), filled: current.Filled(), afterBlank: afterBlank})
		}
		afterBlank = !holds
	}
	return tail
}

// holdsSomething is false for a blank row. In a single column, only an empty line is one: "" is how a last NULL
// is written there.
func (t *Table) holdsSomething(r *record.Record) bool {
	return slices.ContainsFunc(r.Cells, isFilled) ||
		t.Width == 1 && (r.Cells[0].Kind == record.Quoted || !r.Cells[0].IsNull())
}

// beforeNotes counts the rows of the tail that are left when the notes at its end are taken off.
func (t *Table) beforeNotes(tail []*row) int {
	kept := len(tail)
	ignoreDoubleSpacing(tail)
	for i := len(tail) - 1; i >= 0 && !t.mayBeRecord(tail[i]); i-- {
		if t.isNote(tail[i]) && (kept == i+1 || tail[i].afterBlank) {
			kept = i
		}
	}
	return kept
}

// ignoreDoubleSpacing forgets the blank lines of a file that has one before every row, since they set nothing apart.
func ignoreDoubleSpacing(tail []*row) {
	const enoughRows = 3
	if len(tail) < enoughRows || slices.ContainsFunc(tail[1:], func(r *row) bool { return !r.afterBlank }) {
		return
	}
	for _, r := range tail {
		r.afterBlank = false
	}
}

// mayBeRecord reports whether a row has the shape of a record, or begins as one does.
func (t *Table) mayBeRecord(r *row) bool {
	fills := r.Width == t.Width || r.Width == t.Left+len(t.Columns) || t.Width == 0
	isPair := r.filled == 2 && len(t.Columns) > 2 && bytes.HasSuffix(firstText(r), []byte(":"))
	return fills && r.filled > 1 && !isPair || t.Keyed && r.look(t.Left) > value.LikeLabel || r.filled == 0
}

func firstText(r *row) []byte { return record.Trim(r.Cells[slices.IndexFunc(r.Cells, isFilled)].Text) }

// isTotal recognises a last row that sums up the others: it is labelled so, and either its label stands where
// keys do or its figures are the sums.
func (b Body) isTotal(chunk record.Chunk, r *row) bool {
	if !b.Table.isLabelledTotal(r) {
		return false
	}
	for column := b.Table.Left + 1; column < len(r.Cells); column++ {
		if r.look(column) != value.LikeNothing && r.look(column) != value.LikeNumber {
			return false
		}
	}
	return b.Table.Keyed || b.sumsTo(chunk, r, '.') || b.sumsTo(chunk, r, ',')
}

func (t *Table) isLabelledTotal(r *row) bool {
	if r.filled < 2 || len(r.Cells) <= t.Left {
		return false
	}
	label := strings.TrimSuffix(strings.ToLower(string(record.Trim(r.Cells[t.Left].Text))), ":")
	totalLabels := []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "合计", "合計"}
	return slices.Contains(totalLabels, label)
}

func (b Body) sumsTo(chunk record.Chunk, total *row, mark byte) bool {
	amount := func(cell record.Cell) float64 {
		n, _ := value.ParseNumber(record.Trim(cell.Text), mark, "")
		return n.Float()
	}
	sums := make([]float64, len(total.Cells))
	var current record.Record
	for next := b.Syntax.Read(chunk); next(&current) && current.Line < total.Line; {
		for i := 0; current.Line >= b.Table.Start && i < min(len(sums), len(current.Cells)); i++ {
			sums[i] += amount(current.Cells[i])
		}
	}
	proved := false
	for i, cell := range total.Cells {
		if stated := amount(cell); stated != 0 {
			if proved = math.Abs(sums[i]-stated) <= 1e-9*math.Abs(stated); !proved {
				return false
			}
		}
	}
	return proved
}
