package grid

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

const (
	// titleRows bounds the rows that may stand above a header, and witnessRows those that a header is compared with.
	titleRows   = 100
	witnessRows = 30
)

// row is a record with what is asked of it again and again.
type row struct {
	record.Record
	filled     int
	afterBlank bool
	looks      []value.Look
}

func (r *row) withCells(cells []record.Cell) *row {
	return &row{Record: record.Record{Line: r.Line, LastLine: r.LastLine, Cells: cells, Width: len(cells)}}
}

func (r *row) look(column int) value.Look {
	if r.looks == nil {
		r.looks = make([]value.Look, len(r.Cells))
		for i, cell := range r.Cells {
			r.looks[i] = value.LookOf(cell)
		}
	}
	if column >= len(r.looks) {
		return value.LikeNothing
	}
	return r.looks[column]
}

// top is the start of a file without its blank rows.
type top struct {
	rows []*row
	// ragged means that the width of a row says nothing, as in a sheet.
	ragged bool
}

func newTop(records []record.Record, ragged bool) top {
	t, afterBlank := top{ragged: ragged}, false
	for _, r := range records {
		filled := r.Filled()
		if filled > 0 {
			t.rows = append(t.rows, &row{Record: r, filled: filled, afterBlank: afterBlank})
		}
		afterBlank = filled == 0
	}
	return t
}

// commonest gives the figure that most of the rows share; of two that are as common, the one seen first.
func commonest(rows []*row, figure func(*row) int) int {
	counts, best := map[int]int{}, 0
	for _, r := range rows {
		if n := figure(r); n > 0 {
			if counts[n]++; counts[n] > counts[best] {
				best = n
			}
		}
	}
	return best
}

func widthOf(r *row) int { return r.Width }

// below gives the rows that would be the first records under the given one.
func (t top) below(i int) []*row { return t.rows[i+1 : min(len(t.rows), i+1+witnessRows)] }

// columnLook gives the look of most of a column's values.
func columnLook(rows []*row, column int) value.Look {
	return value.Look(commonest(rows, func(r *row) int { return int(r.look(column)) }))
}

// compare counts the columns of values in which a row stands out as a header does, and those in which it blends in.
func (t top) compare(i int) (standsOut, blendsIn int) {
	r, below := t.rows[i], t.below(i)
	years := isYears(r, below)
	for column := range r.Cells {
		switch own, usual := r.look(column), columnLook(below, column); {
		case own == value.LikeNothing:
		case own == value.LikeNumber && years, usual > value.LikeLabel && own != usual:
			standsOut++
		case own > value.LikeLabel && usual != value.LikeLabel:
			blendsIn++
		}
	}
	return standsOut, blendsIn
}

// isYears recognises a header whose only numbers are years in order, above columns that hold other numbers.
func isYears(r *row, below []*row) bool {
	year := func(of *row, column int) int {
		if column >= len(of.Cells) {
			return 0
		}
		if n, err := strconv.Atoi(string(record.Trim(of.Cells[column].Text))); err == nil && n >= 1800 && n <= 2200 {
			return n
		}
		return 0
	}
	var years []int
	for column := range r.Cells {
		if r.look(column) != value.LikeNumber {
			continue
		}
		holdsYears := commonest(below, func(b *row) int { return year(b, column) }) > 0 &&
			!slices.ContainsFunc(below, func(b *row) bool {
				return b.look(column) != value.LikeNothing && year(b, column) == 0
			})
		if year(r, column) == 0 || holdsYears {
			return false
		}
		years = append(years, year(r, column))
	}
	if len(years) > 1 && years[0] > years[1] {
		slices.Reverse(years)
	}
	return len(years) > 1 && slices.IsSorted(years) && years[0] != years[1]
}

func (t top) convinces(i int) bool {
	standsOut, blendsIn := t.compare(i)
	return standsOut > 0 && blendsIn == 0
}

// first finds the row at which the table begins.
func (t top) first() int {
	found := max(t.pastTitles(), t.pastProse())
	fullest := t.rows[found].filled
	for i := found + 1; i < min(len(t.rows), titleRows); i++ {
		if t.rows[i].filled >= fullest && t.supersedes(i, found) {
			found = i
		} else if t.rows[i].filled >= fullest && i > found+witnessRows {
			break
		}
		fullest = max(fullest, t.rows[i].filled)
	}
	return found
}

// pastTitles finds the first row that is neither a comment nor a lone cell above a wider table.
func (t top) pastTitles() int {
	width := commonest(t.rows, widthOf)
	for i, r := range t.rows[:min(len(t.rows), titleRows)] {
		first := record.Trim(r.Cells[0].Text)
		isComment := bytes.HasPrefix(first, []byte("# ")) && (r.Width != width || r.filled == 1) ||
			bytes.HasPrefix(first, []byte("sep="))
		// A table of two columns whose first has no name is how a data frame is saved with its index.
		isIndexed := r.Width == 2 && width == 2 && len(first) == 0 && t.convinces(i)
		isLone := r.filled == 1 && !isIndexed && (r.look(0) <= value.LikeLabel || r.Width != width) &&
			slices.ContainsFunc(t.rows[i+1:], func(later *row) bool { return later.filled > 1 }) && !t.isSparseHeader(i)
		if !isComment && !isLone {
			return i
		}
	}
	return 0
}

// pastProse finds a clear header below an empty line, where nothing above has the table's width. A title may have
// more words than aligned columns have names.
func (t top) pastProse() int {
	width := commonest(t.rows, widthOf)
	i := slices.IndexFunc(t.rows, func(r *row) bool { return r.Width == width })
	if t.ragged || i < 0 || i >= titleRows || !t.rows[i].afterBlank || !t.convinces(i) {
		return 0
	}
	return i
}

// isSparseHeader recognises a header that names only its first column: values follow it at once.
func (t top) isSparseHeader(i int) bool {
	_, blendsIn := t.compare(i + 1)
	return !t.ragged && blendsIn > 0 && !t.rows[i+1].afterBlank &&
		t.rows[i].Width == t.rows[i+1].Width && !t.rows[i].isPhrase()
}

// supersedes reports whether a later row is the header, which makes the earlier one part of the titles.
func (t top) supersedes(later, earlier int) bool {
	l, e := t.rows[later], t.rows[earlier]
	fuller := !slices.ContainsFunc(t.rows[earlier:later], func(r *row) bool { return r.filled >= l.filled })
	if !fuller && !l.afterBlank {
		return false
	}
	standsOut, blendsIn := t.compare(later)
	below := t.below(later)
	switch {
	case blendsIn > 0, len(below) == 0 && !l.afterBlank:
		return false
	case !t.ragged && len(below) > 0 && e.Width == commonest(below, widthOf) && l.Width != e.Width:
		return false
	case !fuller && e.filled == 1:
		return standsOut > 0 && e.isPhrase() && l.look(0) == value.LikeLabel
	case !fuller:
		return standsOut > 0 && !t.convinces(earlier)
	}
	return standsOut > 0 || l.afterBlank || e.filled*2 <= l.filled && (t.ragged || e.Width < l.Width)
}

// isPhrase reports whether a row begins with several words, as a title does more often than a name.
func (r *row) isPhrase() bool { return bytes.ContainsRune(record.Trim(r.Cells[0].Text), ' ') }

// isHeader reports whether the row that begins a table names its columns.
func (t top) isHeader(i int) bool {
	standsOut, blendsIn := t.compare(i)
	if standsOut > 0 || blendsIn > 0 {
		return standsOut >= blendsIn
	}
	// Among words alone, a value gives itself away by coming again in its column. A repeated header does not count.
	r := t.rows[i]
	for column, cell := range r.Cells {
		repeats := 0
		for _, other := range t.rows[i+1:] {
			if column < len(other.Cells) && r.look(column) == value.LikeLabel &&
				bytes.Equal(other.Cells[column].Text, cell.Text) && !sameCells(r, other) {
				repeats++
			}
		}
		if repeats >= 2 {
			return false
		}
	}
	return true
}

func sameCells(a, b *row) bool {
	return slices.EqualFunc(a.Cells, b.Cells, func(x, y record.Cell) bool { return bytes.Equal(x.Text, y.Text) })
}
