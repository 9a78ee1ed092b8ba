package load

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

// stat is one measurement of one field over some rows. Stored figures are keyed by these numbers, so a new stat
// goes at the end.
type stat int

const (
	// Counts of rows.
	present stat = iota
	placeholders
	usual
	zeros
	negatives
	fractions
	manyDecimals
	withDigit
	withLower
	withUpper
	withNonASCII
	padded
	atMidnight
	beforeSix
	beforeNoon
	beforeEighteen

	// The count, mean and deviation of a field's numbers, or of its times in hours since 1970.
	valueCount
	valueMean
	valueDeviation
	// The same of the logarithm of a number's size or of a text's length, or of a time's hour of the day.
	sizeCount
	sizeMean
	sizeDeviation

	// The extremes of a text's length, or of a time's hour of the day.
	least
	most
	statCount
)

// cell holds the stats of one field over some rows.
type cell [statCount]float64

// add makes c stand for the rows of both cells.
func (c *cell) add(other *cell) {
	if c[sizeCount] == 0 {
		c[least], c[most] = other[least], other[most]
	} else if other[sizeCount] > 0 {
		c[least], c[most] = min(c[least], other[least]), max(c[most], other[most])
	}
	for s := range valueCount {
		c[s] += other[s]
	}
	addMoments(c[valueCount:sizeCount], other[valueCount:sizeCount])
	addMoments(c[sizeCount:least], other[sizeCount:least])
}

// addMoments pools two triples of count, mean and sample deviation into the first.
func addMoments(a, b []float64) {
	if a[0] == 0 || b[0] == 0 {
		if a[0] == 0 {
			copy(a, b)
		}
		return
	}
	n, gap := a[0]+b[0], b[1]-a[1]
	squares := (a[0]-1)*a[2]*a[2] + (b[0]-1)*b[2]*b[2] + gap*gap*a[0]*b[0]/n
	a[0], a[1], a[2] = n, a[1]+gap*b[0]/n, math.Sqrt(squares/(n-1))
}

// part is the figures of some of a load's rows.
type part struct {
	rows float64
	// repeats counts the rows that are copies of another.
	repeats float64
	// cells go in step with the load's columns. A segment may have only the first ones.
	cells []cell
}

func (p *part) add(other *part) {
	p.rows, p.repeats = p.rows+other.rows, p.repeats+other.repeats
	if len(p.cells) < len(other.cells) {
		p.cells = append(p.cells, make([]cell, len(other.cells)-len(p.cells))...)
	}
	for i := range other.cells {
		p.cells[i].add(&other.cells[i])
	}
}

// column is a field as one load was measured.
type column struct {
	name string
	role Role
	// measured has a bit for each stat that was taken.
	measured uint32
	// distinct counts its values, and singles those that one row holds. Both are 0 where values were not counted.
	distinct, singles float64
	// commonest counts the rows of its commonest value, which commonValue holds unless it is masked.
	commonest   float64
	commonValue string
}

func (c column) has(s stat) bool { return c.measured&(1<<s) != 0 }

// division is a load divided by the values of one field. The parts of a category that is no dimension have only rows.
type division struct {
	field string
	// values is sorted, and parts goes in step with it. Rows with other values, or with none, are in rest.
	values []string
	parts  []part
	rest   part
}

func (d *division) part(value string) *part {
	if i, found := slices.BinarySearch(d.values, value); found {
		return &d.parts[i]
	}
	return nil
}

// without adds up the parts of all other values.
func (d *division) without(value string) *part {
	others := &part{}
	others.add(&d.rest)
	for i := range d.parts {
		if d.values[i] != value {
			others.add(&d.parts[i])
		}
	}
	return others
}

// figures is all that is kept of one load's rows.
type figures struct {
	columns   []column
	whole     part
	divisions []division
	// countedRepeats means that repeated rows were looked for.
	countedRepeats bool
}

func (f *figures) column(name string) int {
	return slices.IndexFunc(f.columns, func(c column) bool { return c.name == name })
}

// places gives the place of each column by its name.
func (f *figures) places() map[string]int {
	places := make(map[string]int, len(f.columns))
	for i, c := range f.columns {
		places[c.name] = i
	}
	return places
}

func (f *figures) hasColumnsOf(other *figures) bool {
	return slices.EqualFunc(f.columns, other.columns, func(a, b column) bool { return a.name == b.name })
}

func (f *figures) division(field string) *division {
	if i := slices.IndexFunc(f.divisions, func(d division) bool { return d.field == field }); i >= 0 {
		return &f.divisions[i]
	}
	return nil
}

// cells lists a column's cell in the whole load and in each segment.
func (f *figures) cells(column int) []*cell {
	var cells []*cell
	for _, p := range f.parts() {
		if column < len(p.cells) {
			cells = append(cells, &p.cells[column])
		}
	}
	return cells
}

func (f *figures) parts() []*part {
	parts := []*part{&f.whole}
	for i := range f.divisions {
		d := &f.divisions[i]
		for j := range d.parts {
			parts = append(parts, &d.parts[j])
		}
		parts = append(parts, &d.rest)
	}
	return parts
}

// mask drops all that tells of the values of masked fields.
func (f *figures) mask(gate *mask.Gate) {
	f.divisions = slices.DeleteFunc(f.divisions, func(d division) bool { return gate.Masked(d.field) })
	for i, c := range f.columns {
		if gate.Masked(c.name) {
			f.forgetValues(i)
		} else if c.commonValue != "" {
			f.columns[i].commonValue = gate.Value(c.name, schema.TextValue(c.commonValue)).Text
		}
	}
}

// forgetValues keeps of a column only how many values it has and, of text, their lengths and shapes.
func (f *figures) forgetValues(column int) {
	c := &f.columns[column]
	c.commonValue = ""
	for s := usual; s < statCount; s++ {
		if c.role == Text && s != usual {
			continue
		}
		c.measured &^= 1 << s
		for _, each := range f.cells(column) {
			each[s] = 0
		}
	}
}

// differences names the fields in which two measurements of a load differ, and reports whether its rows do.
// Sums of floats depend on the order of the rows, so the last digit is not compared.
func (f *figures) differences(other *figures) (fields []string, rows bool) {
	for i, c := range f.columns {
		j := other.column(c.name)
		if j < 0 || len(f.whole.cells) <= i || len(other.whole.cells) <= j {
			continue
		}
		o := other.columns[j]
		differs := c.distinct > 0 && o.distinct > 0 && (c.distinct != o.distinct || c.commonest != o.commonest)
		for s := range statCount {
			differs = differs || c.has(s) && o.has(s) && !s.isClose(f.whole.cells[i][s], other.whole.cells[j][s])
		}
		if differs || divisionsDiffer(f.division(c.name), other.division(c.name)) {
			fields = append(fields, c.name)
		}
	}
	return fields, f.whole.rows != other.whole.rows
}

func divisionsDiffer(a, b *division) bool {
	if a == nil || b == nil {
		return false
	}
	sameRows := func(p, q part) bool { return p.rows == q.rows }
	return !slices.Equal(a.values, b.values) || !slices.EqualFunc(a.parts, b.parts, sameRows)
}

// digits is how many significant digits of a stat are kept. Zero means all of a whole number.
func (s stat) digits() int {
	switch s {
	case valueMean:
		return 10
	case sizeMean, least, most:
		return 5
	case valueDeviation, sizeDeviation:
		return 3
	}
	return 0
}

func (s stat) isClose(a, b float64) bool {
	if s.digits() == 0 {
		return a == b
	}
	return math.Abs(a-b) <= 1e-9+max(math.Abs(a), math.Abs(b))*math.Pow10(1-s.digits())*1.01
}
