// Package suspect finds the cells of a sample that are probably wrong, although no rule says so.
//
// Each kind of evidence gives clues: a cell, and how likely that evidence alone makes it to be wrong. Few clues are
// enough by themselves, so those on one cell are weighed together. Where cells contradict each other, each gets a
// clue, and blaming one clears the others.
package suspect

import (
	"math"
	"slices"
)

// MinRows is the size below which a sample shows too little of what is usual.
const MinRows = 50

// Missing is the code of a cell without a usable value.
const Missing = -1

// maxRelated bounds the columns among which pairs are tried, since the work grows with its square.
const maxRelated = 40

// Kind is what a column's values are.
type Kind int

// The kinds of column.
const (
	Text   Kind = iota
	Amount      // numbers that measure something
	Label       // numbers that name something
	Time
)

// Column is one field's sampled values. Values that are written alike share a code.
type Column struct {
	Name string
	Kind Kind
	// Codes gives each row's place in Texts and Points, or Missing.
	Codes []int32
	Texts []string
	// Points places each number or time on a line. It is nil for text.
	Points []float64
	// Format writes a point as a value, for suggestions. It is nil for text.
	Format func(point float64) string
}

// Table is a sample.
type Table struct {
	Rows    int
	Columns []Column
	// Whole means that no row was left out, so that a value which occurs once is unique.
	Whole bool
	// Ordered means that the rows are whole and stand as they were written, so that neighbours tell of each other.
	Ordered bool
}

// IsOddRow reports whether a row with so many unusual cells is another kind of record, such as a total.
func (t Table) IsOddRow(unusual int) bool { return unusual > max(2, len(t.Columns)/5) }

// Cell is a place in a Table.
type Cell struct{ Row, Column int }

// column is a Column with its counts.
type column struct {
	Column
	index   int
	counts  []int
	present int
	// rowsOf lists the rows of each code, in order.
	rowsOf [][]int
	// commonest is the code with the most rows.
	commonest int32
}

func newColumn(index int, from Column) *column {
	c := &column{
		Column: from,
		index:  index,
		counts: make([]int, len(from.Texts)),
		rowsOf: make([][]int, len(from.Texts)),
	}
	for row, code := range c.Codes {
		if code == Missing {
			continue
		}
		c.rowsOf[code] = append(c.rowsOf[code], row)
		c.present++
		if c.counts[code]++; c.counts[code] > c.counts[c.commonest] {
			c.commonest = code
		}
	}
	return c
}

func (c *column) has(row int) bool { return c.Codes[row] != Missing }

func (c *column) cell(row int) Cell { return Cell{row, c.index} }

func (c *column) text(row int) string { return c.Texts[c.Codes[row]] }

// count is how many rows have the value of a row.
func (c *column) count(row int) int { return c.counts[c.Codes[row]] }

// point is a row's number or time, and NaN where it has none.
func (c *column) point(row int) float64 {
	if c.Points == nil || !c.has(row) {
		return math.NaN()
	}
	return c.Points[c.Codes[row]]
}

// filledRows lists the rows that have a value.
func (c *column) filledRows() []int {
	rows := make([]int, 0, c.present)
	for row := range c.Codes {
		if c.has(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// pointsAt gives the numbers or times of some rows.
func (c *column) pointsAt(rows []int) []float64 {
	points := make([]float64, len(rows))
	for i, row := range rows {
		points[i] = c.point(row)
	}
	return points
}

func (c *column) distinctShare() float64 { return share(len(c.Texts), c.present) }

// commonestShare is how often guessing the commonest value would be right.
func (c *column) commonestShare() float64 { return share(c.counts[c.commonest], c.present) }

// firstWhere lists at most limit of the columns that pass a test.
func firstWhere(columns []*column, limit int, test func(*column) bool) []*column {
	passing := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !test(c) })
	return passing[:min(limit, len(passing))]
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// ramp is 0 at from and 1 at to, and moves evenly between them. from may be the greater.
func ramp(x, from, to float64) float64 { return min(1, max(0, (x-from)/(to-from))) }
