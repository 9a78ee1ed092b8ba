package files

import (
	"errors"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/sql/local"
)

// errOutgrown ends a statement that met a number with more digits than its column has. Nothing is rounded: the
// column is widened and the statement runs again.
var errOutgrown = errors.New("a number has more digits than the sample of its field showed")

// step turns one field's cells into the faces that a query wants.
type step struct {
	field  int
	format *value.Format
	// places are those of the written, the typed, the fits, the present and the precise face among the query's vectors, or -1.
	places [5]int
	// Each thread has its own copy of a step, with the vectors at those places.
	written, typed, fitting, present, precise *local.Vector
	// set reads a cell that is not blank, and sets it in the vector, if there is one, when it fits.
	set    setter
	common common
}

// common names the spelling that nearly all of a field's cells have, where there is a short way to read it.
type common uint8

const (
	noCommon common = iota
	commonText
	commonNumber
	commonDate
	commonClock
)

type setter func(t *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome

type outcome uint8

const (
	misfit outcome = iota
	fits
	outgrown
)

func newStep(field int, format *value.Format) step {
	s := step{field: field, format: format, places: [5]int{-1, -1, -1, -1, -1}}
	switch format.Type {
	case schema.Text:
		s.common = commonText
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
		s.set = setInstant
	case schema.Time:
		s.set = setClock
	case schema.Boolean:
		s.set = setBool
	case schema.UUID:
		s.set = setUUID
	default:
		s.set = setNested
	}
	return s
}

// bind gives a thread's copy of a step its vectors.
func (s *step) bind(vectors []local.Vector) {
	for i, vector := range []**local.Vector{&s.written, &s.typed, &s.fitting, &s.present, &s.precise} {
		if s.places[i] >= 0 {
			*vector = &vectors[s.places[i]]
		}
	}
}

// convertCommon sets one row the short way, and is false, with nothing set, for a text that needs the long one.
func (s *step) convertCommon(text []byte, row int) bool {
	var n int64
	ok := false
	switch s.common {
	case commonText:
		ok = len(text) > 0
	case commonNumber:
		n, ok = s.format.CommonNumber(text)
	case commonDate:
		n, ok = value.CommonDate(text)
	case commonClock:
		n, ok = value.CommonClock(text)
	}
	if !ok || s.precise != nil {
		return false
	}
	if s.written != nil {
		s.written.SetText(row, text)
	}
	if s.fitting != nil {
		s.fitting.SetBool(row, true)
	}
	if s.present != nil {
		s.present.SetBool(row, true)
	}
	switch {
	case s.typed == nil:
	case s.common == commonDate:
		s.typed.SetDate(row, n)
	default:
		s.typed.SetInt(row, n)
	}
	return true
}

// convert sets one row of a step's vectors, and is false when the field has outgrown its column.
func (t *thread) convert(s *step, cell record.Cell, row int) bool {
	trimmed := cell
	if s.set != nil { // spaces are no part of a number or a time
		trimmed.Text = record.Trim(cell.Text)
	}
	isNull := trimmed.IsNull() || t.nulls.holds(cell)
	switch {
	case s.written == nil:
	case isNull:
		s.written.SetNull(row)
	default:
		s.written.SetText(row, cell.Text)
	}
	switch {
	case s.present == nil:
	case isNull:
		s.present.SetNull(row)
	default:
		s.present.SetBool(row, true)
	}
	if s.precise != nil {
		t.setPrecise(s, trimmed, isNull, row)
	}
	if s.typed == nil && s.fitting == nil {
		return true
	}
	result := misfit
	if !isNull {
		result = s.set(t, s, trimmed, s.typed, row)
	}
	if result == misfit && s.typed != nil {
		s.typed.SetNull(row)
	}
	if s.fitting != nil {
		s.fitting.SetBool(row, isNull || result == fits)
	}
	return result != outgrown
}

func outcomeOf(ok bool) outcome {
	if ok {
		return fits
	}
	return misfit
}

func setNumber(t *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	f := s.format
	n, ok := f.Number(cell)
	if n.Scale > f.Scale {
		n = n.Tight(f.Scale)
	}
	switch wide := isWide(f); {
	case !ok, n.Scale > 0 && f.Type == schema.Integer:
		return misfit
	case max(n.Whole, f.Whole)+max(n.Scale, f.Scale) > local.WideDigits:
		t.spoiled.Store(string(t.open.path), true) // beside other files it might fit
		return misfit
	case into == nil:
	case n.Scale > f.Scale, !wide && n.Whole+f.Scale > local.NarrowDigits:
		t.outgrow(s.field, n)
		return outgrown
	default:
		switch small, big := n.Scaled(f.Scale); {
		case big != nil && wide:
			into.SetBig(row, big)
		case big != nil:
			into.SetInt(row, big.Int64())
		case wide:
			into.SetWide(row, small)
		default:
			into.SetInt(row, small)
		}
	}
	return fits
}

func setFloat(_ *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	f, ok := s.format.Float(cell)
	if ok && into != nil {
		into.SetFloat(row, f)
	}
	return outcomeOf(ok)
}

func setDate(_ *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	m, ok := s.format.Moment(cell)
	if ok = ok && m.Micros == 0; ok && into != nil {
		into.SetDate(row, m.Days)
	}
	return outcomeOf(ok)
}

func setTimestamp(t *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	m, ok := s.format.Moment(cell)
	if ok && into != nil {
		into.SetInt(row, m.In(t.reader.zone))
	}
	return outcomeOf(ok)
}

func setInstant(t *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	m, ok := s.format.Moment(cell)
	if ok && into != nil {
		into.SetInt(row, m.Instant(t.reader.zone))
	}
	return outcomeOf(ok)
}

func (t *thread) setPrecise(s *step, cell record.Cell, isNull bool, row int) {
	read := s.format.Moment
	if s.format.Type == schema.Time {
		read = func(cell record.Cell) (value.Moment, bool) { return value.ParseTime(cell.Text) }
	}
	m, ok := read(cell)
	if isNull || !ok {
		s.precise.SetNull(row)
		return
	}
	micros := m.In(t.reader.zone)
	if s.format.Type == schema.TimestampTZ {
		micros = m.Instant(t.reader.zone)
	}
	at := time.UnixMicro(micros).Add(time.Duration(m.Nanos)).UTC()
	s.precise.SetText(row, []byte(schema.TimeValue(s.format.Type, at).Text))
}

func setClock(_ *thread, _ *step, cell record.Cell, into *local.Vector, row int) outcome {
	micros, ok := value.ParseClock(cell.Text)
	if ok && into != nil {
		into.SetInt(row, micros)
	}
	return outcomeOf(ok)
}

func setBool(_ *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	b, ok := s.format.Bool(cell)
	if ok && into != nil {
		into.SetBool(row, b)
	}
	return outcomeOf(ok)
}

func setUUID(_ *thread, _ *step, cell record.Cell, into *local.Vector, row int) outcome {
	id, ok := value.ParseUUID(cell.Text)
	if ok && into != nil {
		into.SetUUID(row, id)
	}
	return outcomeOf(ok)
}

func setNested(_ *thread, s *step, cell record.Cell, into *local.Vector, row int) outcome {
	ok := s.format.IsNested(cell)
	if ok && into != nil {
		into.SetText(row, cell.Text)
	}
	return outcomeOf(ok)
}
