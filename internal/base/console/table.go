package console

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	gap            = "  "
	minColumnWidth = 9 // a column is never cut narrower than this
)

// Cell is one cell of a table.
type Cell struct {
	Text  string
	Tone  Tone
	Right bool
}

// Table is rows of cells under a header, which may be empty.
type Table struct {
	Header []string
	Indent string
	// Spare counts the columns at the right that are left out when there is no room for them.
	Spare int
	// Prose means that the last column is wrapped rather than cut.
	Prose bool
	rows  [][]Cell
}

// Add adds a row of plain text.
func (t *Table) Add(texts ...string) {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	t.AddCells(cells...)
}

// AddCells adds a row.
func (t *Table) AddCells(cells ...Cell) {
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i].Text = Safe(cells[i].Text)
	}
	t.rows = append(t.rows, cells)
}

// Write writes the table within the style's columns, cutting the widest cells first.
func (t *Table) Write(w io.Writer, style Style) {
	rows := t.rows
	if len(t.Header) > 0 {
		rows = slices.Concat([][]Cell{t.headerCells()}, rows)
	}
	widths := naturalWidths(rows)
	if t.Prose && len(widths) > 1 && style.Columns > 0 && t.span(widths) > style.Columns {
		t.writeFolded(w, style, rows, widths[:len(widths)-1])
		return
	}
	widths = t.fit(widths, style.Columns)
	for _, row := range rows {
		fmt.Fprintln(w, strings.TrimRight(t.line(style, row, widths), " "))
	}
}

// writeFolded wraps the last column beside the others, or below them where they leave it too little room.
func (t *Table) writeFolded(w io.Writer, style Style, rows [][]Cell, widths []int) {
	const minProse, inset = 30, 4
	widths = t.fit(widths, style.Columns)
	margin := t.span(widths) + len(gap)
	below := style.Columns-margin < minProse
	if below {
		margin = len(t.Indent) + inset
	}
	for i, row := range rows {
		lead, prose := t.line(style, row, widths)+gap, Cell{}
		if isHeader := i == 0 && len(t.Header) > 0; len(row) > len(widths) && (!below || !isHeader) {
			prose = row[len(widths)]
		}
		if below || prose.Text == "" {
			fmt.Fprintln(w, strings.TrimRight(lead, " "))
			lead = strings.Repeat(" ", margin)
		}
		if prose.Text == "" {
			continue
		}
		for _, text := range Wrap(prose.Text, style.Columns-margin) {
			fmt.Fprintln(w, lead+style.Paint(prose.Tone, text))
			lead = strings.Repeat(" ", margin)
		}
	}
}

func (t *Table) line(style Style, row []Cell, widths []int) string {
	var cells []string
	for i, cell := range row[:min(len(row), len(widths))] {
		text := Cut(cell.Text, widths[i])
		padding := strings.Repeat(" ", widths[i]-Width(text))
		if cell.Right {
			cells = append(cells, padding+style.Paint(cell.Tone, text))
		} else {
			cells = append(cells, style.Paint(cell.Tone, text)+padding)
		}
	}
	return t.Indent + strings.Join(cells, gap)
}

func (t *Table) span(widths []int) int {
	span := len(t.Indent) - len(gap)
	for _, width := range widths {
		span += len(gap) + width
	}
	return span
}

func (t *Table) headerCells() []Cell {
	cells := make([]Cell, len(t.Header))
	for i, title := range t.Header {
		right := slices.ContainsFunc(t.rows, func(row []Cell) bool { return i < len(row) && row[i].Right })
		cells[i] = Cell{Text: Safe(title), Tone: Faint, Right: right}
	}
	return cells
}

func naturalWidths(rows [][]Cell) []int {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(cell.Text))
		}
	}
	return widths
}

func (t *Table) fit(widths []int, columns int) []int {
	if columns <= 0 || len(widths) == 0 {
		return widths
	}
	needed := max(1, len(widths)-t.Spare)
	used := len(t.Indent) - len(gap)
	for i, width := range widths {
		widths[i] = min(width, columns)
		if i >= needed && used+len(gap)+widths[i] > columns {
			widths = widths[:i]
			break
		}
		used += len(gap) + widths[i]
	}
	for ; used > columns && slices.Max(widths) > minColumnWidth; used-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}
