package value

import (
	"bytes"
	"math"

	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/source/files/record"
)

const (
	wideDigits = 38
	// A float prints with up to floatDigits digits. More than floatScale after the point is no amount that a
	// person chose, and leaves no room to multiply exactly.
	floatDigits = 17
	floatScale  = 12
	// shownScale is how far zeros that end a fraction are kept, so that 12.50 stays 12.50.
	shownScale = 6
)

// Tally counts what the values of one field could be. The zero Tally is ready to use.
type Tally struct {
	values, markers int // values are without the markers

	bools, uuids, clocks, objects, arrays, infinities int

	clockNanos bool

	point, comma numbers
	marks
	currency string
	priced   int
	versions versions

	iso, named, dayFirst, monthFirst moments
	// eitherOrder counts the dates that fit both orders with different meanings, and dotted those written with points.
	eitherOrder, dotted int
}

// marks counts the numbers that hint at the decimal mark without proving it.
type marks struct {
	// A number with one mark and three digits after it fits either way.
	eitherPoint, eitherComma int
	// Whole numbers without a mark: of three digits, and of more.
	hundreds, thousands int
}

// numbers describes the values that are numbers under one decimal mark.
type numbers struct {
	count, only               int // only: fit under no other mark
	pointed, fractions, coded int
	floats, oversized         int
	whole, scale              int
}

func (s *numbers) add(n Number) {
	s.count++
	if n.Coded {
		s.coded++
	}
	if n.Scale > 0 {
		s.pointed++
	}
	written := n
	if n = n.Tight(shownScale); n.Tight(0).Scale > 0 {
		s.fractions++
	}
	switch {
	case n.Whole+n.Scale > wideDigits && written.isOversized():
		s.oversized++
		return
	case n.Whole+n.Scale > wideDigits:
		s.floats++
		return
	case n.Scale > floatScale && len(bytes.TrimLeft([]byte(n.digits()), "-")) <= floatDigits:
		s.floats++
	}
	if max(s.whole, n.Whole)+max(s.scale, n.Scale) <= wideDigits {
		s.whole, s.scale = max(s.whole, n.Whole), max(s.scale, n.Scale)
	}
}

// moments describes the values that are dates in one spelling.
type moments struct {
	count, only, timed, zoned int
	nanos                     bool
}

func (s *moments) add(m Moment) {
	s.count++
	s.nanos = s.nanos || m.Nanos > 0
	if m.HasTime {
		s.timed++
	}
	if m.Zoned {
		s.zoned++
	}
}

func (s moments) plus(other moments) moments {
	return moments{
		count: s.count + other.count, timed: s.timed + other.timed, zoned: s.zoned + other.zoned,
		nanos: s.nanos || other.nanos,
	}
}

// Add counts one cell.
func (t *Tally) Add(cell record.Cell) {
	if cell.IsNull() {
		return
	}
	if cell.Text = record.Trim(cell.Text); saysNoValue(cell.Text) {
		t.markers++
		return
	}
	t.values++
	t.versions.add(cell)
	var common CommonMoments
	_, isClock := common.Clock(cell.Text)
	_, isDate := common.Date(cell.Text)
	switch {
	case cell.Kind == record.Object:
		t.objects++
	case cell.Kind == record.Array:
		t.arrays++
	case isClock, isDate: // spares trying it as a number
		t.iso.add(Moment{HasTime: isClock})
	case t.addNumber(cell), t.addMoment(cell.Text):
	default:
		t.addOther(cell)
	}
}

// saysNoValue is isMarker with the words and marks of statistical tables, which could be names in a header.
func saysNoValue(text []byte) bool {
	if len(text) > 0 && '0' <= text[0] && text[0] <= '9' {
		return false
	}
	return isMarker(text) || missing.IsMarker(string(text)) || missing.IsSuppressionMark(string(text))
}

func (t *Tally) addNumber(cell record.Cell) bool {
	if isLetter(cell.Text[0]) {
		return false
	}
	currency := ""
	point, pointFits := parsePlain(cell.Text, '.')
	if !pointFits {
		if currency = currencyOf(cell.Text); t.currency != "" && currency != "" && currency != t.currency {
			return false
		}
		point, pointFits = ParseNumber(cell.Text, '.', currency)
	}
	comma, commaFits := point, pointFits
	marked := cell.Kind != record.Native && bytes.ContainsAny(cell.Text, ".,")
	if marked {
		comma, commaFits = ParseNumber(cell.Text, ',', currency)
	}
	switch {
	case !pointFits && !commaFits:
		return false
	case !commaFits:
		t.point.only++
	case !pointFits:
		t.comma.only++
	case marked && bytes.IndexByte(cell.Text, '.') >= 0:
		t.eitherPoint++
	case marked:
		t.eitherComma++
	case point.Whole > 3:
		t.thousands++
	case point.Whole == 3:
		t.hundreds++
	}
	if pointFits {
		t.point.add(point)
	}
	if commaFits {
		t.comma.add(comma)
	}
	if currency != "" {
		t.currency, t.priced = currency, t.priced+1
	}
	return true
}

func (t *Tally) addMoment(text []byte) bool {
	dayFirst, dayFits := ParseMoment(text, DayFirst)
	switch {
	case dayFits && dayFirst.Spelling == ISO:
		t.iso.add(dayFirst)
		return true
	case dayFits && dayFirst.Spelling == Named:
		t.named.add(dayFirst)
		return true
	}
	monthFirst, monthFits := ParseMoment(text, MonthFirst)
	switch {
	case !dayFits && !monthFits:
		return false
	case !monthFits:
		t.dayFirst.only++
	case !dayFits:
		t.monthFirst.only++
	case dayFirst.Days != monthFirst.Days:
		t.eitherOrder++
	}
	if dayFits {
		t.dayFirst.add(dayFirst)
	}
	if monthFits {
		t.monthFirst.add(monthFirst)
	}
	if _, ok := ParseMoment(text, ""); ok {
		t.dotted++
	}
	return true
}

func (t *Tally) addOther(cell record.Cell) {
	if _, ok := new(Format).Bool(cell); ok {
		t.bools++
	} else if _, ok := ParseUUID(cell.Text); ok {
		t.uuids++
	} else if m, ok := ParseTime(cell.Text); ok {
		t.clocks, t.clockNanos = t.clocks+1, t.clockNanos || m.Nanos > 0
	} else if f, ok := parseNonFinite(cell.Text); ok && math.IsInf(f, 0) {
		t.infinities++
	}
}
