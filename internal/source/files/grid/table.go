// Package grid finds the table in rows of cells, as delimited text and sheets hold them: below titles, above
// notes, with or without a header.
package grid

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// Padding says which cells of a column lose the spaces round them.
type Padding uint8

// The kinds of padding.
const (
	Unpadded Padding = iota
	PaddedOutsideQuotes
	PaddedThroughout
)

// Table is where a file's records are.
type Table struct {
	Columns []string `json:"columns"`
	// HeaderLine is 0 where there is no header. Start is the first line that may hold a record.
	HeaderLine int64 `json:"header_line"`
	Start      int64 `json:"start"`
	// HasUnits means that a row of units lies between the header and Start.
	HasUnits bool `json:"has_units,omitempty"`
	// Headings holds the cells of the header and of the units, which are no records when they come again.
	Headings [][]string `json:"headings,omitempty"`
	// Left counts the empty columns before the table. Width counts all the cells of a row, with the empty ones
	// on either side, and is 0 in a sheet, whose rows end at their last value.
	Left  int `json:"left,omitempty"`
	Width int `json:"width,omitempty"`
	// Padding has an entry for each column, or none.
	Padding []Padding `json:"padding,omitempty"`
	// Keyed means that the first column holds numbers or times, so that words there do not begin a record.
	Keyed bool `json:"keyed,omitempty"`
	// FooterRows is a person's count of the rows below the table.
	FooterRows *int `json:"footer_rows,omitempty"`
}

// Body is the record.Syntax that gives a table's records, each with one cell for each column.
type Body struct {
	record.Syntax
	Table *Table
	// OnSkip, if set, is told each line below the header that holds letters or digits and is left out.
	OnSkip func(line int64)
}

// RowSplitter is a syntax of rows with a short way to read ordinary ones.
type RowSplitter interface {
	// SplitRows is record.Splitter's Split. The run adds only rows that have width cells and that takes accepts.
	SplitRows(chunk record.Chunk, width int, takes func(line int64, first []byte) bool) (record.Reader, record.Run)
}

// Read implements record.Syntax.
// It leaves out empty lines, comments, repeated headings, and what lies above and below the table.
func (b Body) Read(chunk record.Chunk) record.Reader {
	records, _ := b.Split(chunk)
	return records
}

// Split implements record.Splitter. A row is ordinary when it is a record just as it stands.
func (b Body) Split(chunk record.Chunk) (record.Reader, record.Run) {
	t := b.Table
	end, _ := b.Footer(chunk)
	splitter, ok := b.Syntax.(RowSplitter)
	if !ok || t.Width == 0 || t.Width != len(t.Columns) || t.Padding != nil {
		return b.records(b.Syntax.Read(chunk), end), nil
	}
	rows, run := splitter.SplitRows(chunk, t.Width, func(line int64, first []byte) bool {
		return line >= t.Start && line < end && !t.mayBeginSkipped(first)
	})
	return b.records(rows, end), run
}

// records picks the table's records from the rows above the line at which it ends.
func (b Body) records(next record.Reader, end int64) record.Reader {
	t := b.Table
	return func(into *record.Record) bool {
		for next(into) {
			if into.Line < t.Start || into.Line >= end ||
				t.mayBeSkipped(into) && (t.repeatsHeading(into) || t.isComment(into)) {
				b.skip(into)
				continue
			}
			if into.Broken == "" && (into.Width != t.Width || t.Width != len(t.Columns)) {
				if len(t.Columns) > 1 && into.Width != t.Width && into.Filled() == 0 {
					continue
				}
				t.fit(into)
			}
			if t.Width == 0 {
				spreadMerged(into)
			}
			if t.Padding != nil && into.Broken == "" {
				t.trim(into.Cells)
			}
			return true
		}
		return false
	}
}

func (b Body) skip(r *record.Record) {
	isBelowHeader := r.Line >= b.Table.Start || b.Table.HasUnits && r.Line > b.Table.HeaderLine
	if b.OnSkip != nil && isBelowHeader && slices.ContainsFunc(r.Cells, hasWords) {
		b.OnSkip(r.Line)
	}
}

func hasWords(cell record.Cell) bool {
	return bytes.ContainsFunc(cell.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// spreadMerged gives a merged cell's value to the columns that it spans. A caption alone in its row is not spread.
func spreadMerged(row *record.Record) {
	isSpanned := func(cell record.Cell) bool { return cell.Kind == record.Spanned }
	if !slices.ContainsFunc(row.Cells, isSpanned) || row.Filled() < 2 {
		return
	}
	for i := 1; i < len(row.Cells); i++ {
		if isSpanned(row.Cells[i]) {
			row.Cells[i] = row.Cells[i-1]
		}
	}
}

// fit cuts a row down to the table's columns, or marks it as broken.
func (t *Table) fit(row *record.Record) {
	right := t.Left + len(t.Columns)
	if t.Width > 0 && row.Width != t.Width && row.Width != right {
		row.Broken = fmt.Sprintf("it has %s where the table has %d",
			cells(row.Width), max(right, min(row.Width, t.Width)))
		if row.LastLine > row.Line {
			row.Broken += fmt.Sprintf(", and runs to line %d within quotes", row.LastLine)
		}
		return
	}
	for i, cell := range row.Cells {
		if (i < t.Left || i >= right) && !cell.IsBlank() {
			row.Broken = fmt.Sprintf("cell %d holds a value but lies outside the table's columns", i+1)
			return
		}
	}
	for len(row.Cells) < right {
		row.Cells = append(row.Cells, record.Cell{})
	}
	row.Cells = row.Cells[:copy(row.Cells, row.Cells[t.Left:right])]
}

func cells(count int) string {
	if count == 1 {
		return "1 cell"
	}
	return fmt.Sprintf("%d cells", count)
}

func (t *Table) trim(cells []record.Cell) {
	for i, cell := range cells {
		if t.Padding[i] == PaddedThroughout || t.Padding[i] == PaddedOutsideQuotes && cell.Kind != record.Quoted {
			cells[i].Text = record.Trim(cell.Text)
		}
	}
}
