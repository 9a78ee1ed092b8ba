package grid

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// headRows bounds the rows from which a table is worked out, beyond a header row that a person has named.
const headRows = 300

// Detect finds the table at the start of a file. It has no columns where the file holds nothing. Ragged rows,
// like a sheet's, end at their last value.
func Detect(rows record.Syntax, head record.Chunk, settings schema.FileSettings, ragged bool) (*Table, error) {
	named := 0
	if settings.HeaderRow != nil {
		named = *settings.HeaderRow
	}
	start := newTop(headOf(rows, head, named+headRows), ragged)
	if settings.HeaderRow == nil {
		start = start.withoutComments()
	}
	if len(start.rows) == 0 {
		return &Table{}, nil
	}
	first, hasHeader := 0, named > 0
	switch {
	case settings.HeaderRow == nil:
		if first = start.first(); start.isUpperHeader(first) {
			first++
		}
		hasHeader = start.isHeader(first)
	case hasHeader:
		if first = slices.IndexFunc(start.rows, func(r *row) bool { return r.Line == int64(named) }); first < 0 {
			return nil, problem.New(problem.Unreadable,
				"header_row is %d, but no row with names starts at that line", named).
				WithCure("set header_row to the line that holds the header, or to 0 if there is none")
		}
	}
	if start.rows[first].Width > record.MaxFields {
		return nil, record.TooWide()
	}

	table := &Table{Start: start.rows[first].Line, FooterRows: settings.FooterRows}
	header, body := &row{}, start.rows[first:]
	if hasHeader {
		header, body = body[0], body[1:]
		table.HeaderLine, table.Start = header.Line, header.LastLine+1
		if body = table.skipUnits(body, settings.UnitsRow); isUnlikeRecords(header, body) {
			table.Headings = append(table.Headings, textsOf(header))
		}
	}
	if hasHeader && settings.HeaderRow == nil && len(repeated(trimmedTexts(header.Cells))) > 0 {
		header = header.withCells(start.qualifiedNames(first))
	}
	if hasHeader && !ragged && lacksRowNames(rows, header, body) {
		header = header.withCells(slices.Concat([]record.Cell{{}}, header.Cells))
	}
	body = slices.DeleteFunc(slices.Clone(body), func(r *row) bool { return r.Cells[0].Kind == record.Comment })
	right := table.span(header, body, ragged)
	table.Columns = columnNames(header.Cells, table.Left, right)
	witnesses := slices.DeleteFunc(slices.Clone(body[:min(len(body), witnessRows)]), hasCommentMark)
	table.Keyed = columnLook(witnesses, table.Left) > value.LikeLabel
	table.Padding = padding(header, body, table.Left, right, settings.Trim)
	if len(table.Columns) == 1 && !table.Keyed { // a lone word may well be both a name and a value
		table.Headings = nil
	}
	return table, nil
}

// skipUnits moves the start past a row of units, and gives the rows that are left.
func (t *Table) skipUnits(body []*row, setting *bool) []*row {
	if len(body) == 0 || setting != nil && !*setting {
		return body
	}
	recognised := isUnits(body[0], body[1:min(len(body), 1+witnessRows)])
	if recognised { // else it may be a record after all, whose values are not to be kept
		t.Headings = append(t.Headings, textsOf(body[0]))
	} else if setting == nil {
		return body
	}
	t.HasUnits, t.Start = true, body[0].LastLine+1
	return body[1:]
}

// span sets Left and Width, and gives the end of the columns that have a name or a value.
func (t *Table) span(header *row, body []*row, ragged bool) (right int) {
	usual := commonest(body, widthOf)
	if !ragged {
		if t.Width = header.Width; t.Width == 0 {
			t.Width = usual
		}
		hasOddWidth := func(r *row) bool { return r.Width != t.Width && r.Width != usual }
		body = slices.DeleteFunc(slices.Clone(body), hasOddWidth)
	}
	t.Left = record.MaxFields
	for _, r := range append([]*row{header}, body...) {
		for i, cell := range r.Cells {
			if !cell.IsBlank() && (ragged || i < t.Width) {
				t.Left, right = min(t.Left, i), max(right, i+1)
			}
		}
	}
	if t.HeaderLine == 0 && !ragged || right == 0 {
		t.Left, right = 0, t.Width
	}
	// Rows may all end in a separator that the header lacks, but one such row alone has a cell too many.
	ending := 0
	for _, r := range body {
		if r.Width == usual && usual > t.Width && !slices.ContainsFunc(r.Cells[min(right, len(r.Cells)):], isFilled) {
			ending++
		}
	}
	if !ragged && ending > 0 && ending*10 >= len(body)*9 {
		t.Width = usual
	}
	return min(right, record.MaxFields)
}

func isFilled(cell record.Cell) bool { return !cell.IsBlank() }

// columnNames gives each column a name of its own: column_3 for an empty one, price_2 for a second price.
func columnNames(header []record.Cell, left, right int) []string {
	names, written := make([]string, right-left), map[string]bool{}
	for i := range names {
		if left+i < len(header) {
			isControl := func(r rune) bool { return r < ' ' }
			names[i] = strings.Join(strings.FieldsFunc(string(record.Trim(header[left+i].Text)), isControl), " ")
			written[names[i]] = true
		}
	}
	seen := map[string]int{}
	for i, name := range names {
		if name == "" {
			name = fmt.Sprintf("column_%d", i+1)
			if written[name] {
				seen[name]++
			}
		}
		for names[i] = name; seen[name] > 0; seen[name]++ {
			if names[i] = fmt.Sprintf("%s_%d", name, seen[name]+1); !written[names[i]] {
				break
			}
		}
		seen[name]++
		written[names[i]] = true
	}
	return names
}

// padding tells spaces that belong to the layout from spaces that belong to the data. A column that is padded
// throughout is layout. A lone padded value is a fault that checks should see.
func padding(header *row, body []*row, left, right int, setting *bool) []Padding {
	columns := make([]Padding, right-left)
	if setting != nil {
		if !*setting {
			return nil
		}
		return slices.Repeat([]Padding{PaddedThroughout}, len(columns))
	}
	padded := 0
	for i := range columns {
		if columns[i] = columnPadding(header, body, left+i); columns[i] != Unpadded {
			padded++
		}
	}
	if padded == 0 {
		return nil
	}
	for i := range columns {
		if padded*2 >= len(columns) {
			columns[i] = max(columns[i], PaddedOutsideQuotes)
		}
	}
	return columns
}

func columnPadding(header *row, body []*row, column int) Padding {
	isPadded := func(cell record.Cell) bool { return len(record.Trim(cell.Text)) < len(cell.Text) }
	namePadded := column < len(header.Cells) && isPadded(header.Cells[column])
	var values, padded, quoted int
	widths := map[int]bool{}
	for _, r := range body {
		if column >= len(r.Cells) {
			continue
		}
		cell := r.Cells[column]
		if cell.IsNull() || cell.Kind == record.Quoted && !isPadded(cell) && namePadded {
			continue
		}
		values++
		widths[utf8.RuneCount(cell.Text)] = true
		if isPadded(cell) {
			if padded++; cell.Kind == record.Quoted {
				quoted++
			}
		}
	}
	aligned := len(widths) == 1 && values >= 5 && padded >= 2
	switch {
	case !aligned && (values < 3 || padded*10 < values*9) && (!namePadded || padded*2 < values):
		return Unpadded
	case quoted*2 > padded:
		return PaddedThroughout
	}
	return PaddedOutsideQuotes
}
