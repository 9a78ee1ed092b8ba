package files

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/sql/local"
)

// The setters of this file are the long way, which reads any spelling of a type.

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
		t.spoiled.Store(string(t.piece.file.path), true) // beside other files it might fit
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

func (t *thread) setPrecise(s *step, cell record.Cell, row int) {
	cell.Text = record.Trim(cell.Text)
	read := s.format.Moment
	if s.format.Type == schema.Time {
		read = func(cell record.Cell) (value.Moment, bool) { return value.ParseTime(cell.Text) }
	}
	m, ok := read(cell)
	if !ok || t.isNull(s, cell) {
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
