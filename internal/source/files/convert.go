package files

import (
	"errors"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/sql/local"
)

// errOutgrown ends a statement that met a number with more digits than its column has. Nothing is rounded: the
// column is widened and the statement runs again.
var errOutgrown = errors.New("a number has more digits than the sample of its field showed")

// step turns one field's cells into the faces that a query wants, a column of a block at a time.
type step struct {
	field  int
	format *value.Format
	// places are those of the written, the typed, the fits, the present and the precise face among the
	// query's vectors, or -1.
	places [5]int
	// Each thread has its own copy of a step, with the vectors at those places.
	written, typed, fitting, present, precise *local.Vector
	// set reads a cell that is not blank, and sets it in the vector, if there is one, when it fits.
	set    setter
	common common
	// valueBytes is the size of a typed value, or 0 for one of varying size.
	valueBytes int
}

func (s *step) wantsTexts() bool { return s.written != nil || s.precise != nil }

// common names the spelling that nearly all of a field's cells have, where there is a short way to read it.
type common uint8

const (
	noCommon common = iota
	commonNumber
	commonDate
	commonClock
	commonInstant
)

type setter func(t *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome

type outcome uint8

const (
	misfit outcome = iota
	fits
	outgrown
)

func newStep(field int, format *value.Format, nulls nullValues) step {
	s := step{
		field:      field,
		format:     format,
		places:     [5]int{-1, -1, -1, -1, -1},
		valueBytes: typedColumn(format).ValueBytes(),
	}
	switch format.Type {
	case schema.Text:
	case schema.Integer, schema.Decimal:
		if s.set = setNumber; !isWide(format) {
			s.common = commonNumber
		}
	case schema.Float:
		s.set = setFloat
	case schema.Date:
		s.set, s.common = setDate, commonDate
	case schema.Timestamp:
		s.set, s.common = setTimestamp, commonClock
	case schema.TimestampTZ:
		s.set, s.common = setInstant, commonInstant
	case schema.Time:
		s.set = setClock
	case schema.Boolean:
		s.set = setBool
	case schema.UUID:
		s.set = setUUID
	default:
		s.set = setNested
	}
	readsAsValue := func(null string) bool {
		column := record.ConstantColumn(record.Cell{Text: []byte(null)})
		return len(s.readCommon(&column, make([]int64, 1), nil)) == 0
	}
	if slices.ContainsFunc(nulls, readsAsValue) { // such as -999
		s.common = noCommon
	}
	return s
}

// bind gives a thread's copy of a step the vectors of a new batch.
// Every row is present and fits until it is found not to.
func (s *step) bind(vectors []local.Vector) {
	for i, vector := range []**local.Vector{&s.written, &s.typed, &s.fitting, &s.present, &s.precise} {
		if s.places[i] >= 0 {
			*vector = &vectors[s.places[i]]
		}
	}
	for _, vector := range []*local.Vector{s.fitting, s.present} {
		if vector != nil {
			vector.SetAllTrue()
		}
	}
}

// readCommon reads the short way as many rows as there are values, and appends the rows that need the long
// way to others.
func (s *step) readCommon(column *record.Column, values []int64, others []int) []int {
	if s.common == commonNumber {
		return s.format.CommonNumbers(column, values, others)
	}
	var moments value.CommonMoments
	for row := range values {
		ok := false
		switch text := column.Bytes(row); s.common {
		case commonDate:
			values[row], ok = moments.Date(text)
		case commonClock:
			values[row], ok = moments.Clock(text)
		case commonInstant:
			values[row], ok = moments.Instant(text)
		}
		if !ok {
			others = append(others, row)
		}
	}
	return others
}

// rowRange is the rows of a batch that one block fills.
type rowRange struct{ first, count int }

func (t *thread) isNull(s *step, cell record.Cell) bool {
	if s.set != nil { // spaces are no part of a number or a time
		cell.Text = record.Trim(cell.Text)
	}
	return cell.IsNull() || t.nulls.holds(cell)
}

// convertValues sets the typed, the fits and the present face, and notes the block's rows that are NULL in t.nullRows.
// It gives the worst outcome.
func (t *thread) convertValues(s *step, column *record.Column, rows rowRange) outcome {
	t.nullRows, t.otherRows = t.nullRows[:0], t.otherRows[:0]
	readsValues := s.typed != nil || s.fitting != nil
	switch {
	case !readsValues && s.present == nil:
	case !readsValues:
		for row := range rows.count {
			if t.isNull(s, column.Cell(row)) {
				t.nullRows = append(t.nullRows, row)
			}
		}
	case s.typed != nil && s.common != noCommon && s.common != commonDate:
		t.otherRows = s.readCommon(column, s.typed.Ints(rows.first, rows.count), t.otherRows)
	default:
		t.values = slices.Grow(t.values[:0], rows.count)[:rows.count]
		if t.otherRows = s.readCommon(column, t.values, t.otherRows); s.typed != nil && s.common == commonDate {
			for row, days := range t.values {
				s.typed.SetDate(rows.first+row, days)
			}
		}
	}
	worst := fits
	for _, row := range t.otherRows {
		cell := column.Cell(row)
		if cell.IsNull() || t.isNull(s, cell) {
			t.nullRows = append(t.nullRows, row)
			continue
		}
		cell.Text = record.Trim(cell.Text)
		switch s.set(t, s, cell, s.typed, rows.first+row) {
		case outgrown:
			return outgrown
		case misfit:
			worst = misfit
			s.setMisfit(rows.first + row)
		}
	}
	s.setNulls(rows.first, t.nullRows)
	return worst
}

func (s *step) setNulls(first int, rows []int) {
	if s.typed != nil {
		s.typed.SetNulls(first, rows)
	}
	if s.present != nil {
		s.present.SetNulls(first, rows)
	}
}

func (s *step) setMisfit(row int) {
	if s.typed != nil {
		s.typed.SetNull(row)
	}
	if s.fitting != nil {
		s.fitting.SetBool(row, false)
	}
}
