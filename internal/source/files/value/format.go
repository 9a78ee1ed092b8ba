package value

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// Format is how one field's values are written. Its methods take a cell whose text is trimmed.
type Format struct {
	Type schema.Type `json:"type"`
	// Unseen means that no value gave a reason for the type, and Empty that there was no value at all.
	Unseen bool `json:"unseen,omitempty"`
	Empty  bool `json:"empty,omitempty"`
	// Fixed means that a person chose the type, so that 007 is 7, yes is true and 20260131 is a date.
	Fixed bool `json:"fixed,omitempty"`
	// Doubt is the cause and the cure when the values can be read in two ways.
	Doubt string `json:"doubt,omitempty"`

	// Mark is the decimal mark. Where it is zero, a number that depends on it does not fit.
	Mark     byte   `json:"mark,omitempty"`
	Currency string `json:"currency,omitempty"`
	// Whole and Scale are the most digits that were seen before and after the point.
	Whole int `json:"whole,omitempty"`
	Scale int `json:"scale,omitempty"`

	Order string `json:"order,omitempty"`
	// Spellings are those that fit besides ISO.
	Spellings Spelling `json:"spellings,omitempty"`
	// Nanos means that some time has digits past the microsecond.
	Nanos bool `json:"nanos,omitempty"`
}

// Number reads an integer or a decimal.
func (f *Format) Number(cell record.Cell) (Number, bool) {
	mark := f.Mark
	if cell.Kind == record.Native || mark == 0 {
		mark = '.'
	}
	n, ok := ParseNumber(cell.Text, mark, f.Currency)
	if ok && f.Mark == 0 && cell.Kind != record.Native && (n.Scale == 3 || n.Whole > 3 && n.Whole < len(cell.Text)) {
		other, alsoFits := ParseNumber(cell.Text, ',', f.Currency)
		ok = !alsoFits || other.Scale == n.Scale
	}
	return n, ok && (f.Fixed || !n.Coded)
}

// Float reads a float. An exact number that is too long for a decimal is rounded only if a person chose the type.
func (f *Format) Float(cell record.Cell) (float64, bool) {
	if n, ok := f.Number(cell); ok {
		return n.Float(), f.Fixed || !n.Tight(0).isOversized() || !n.isOversized()
	}
	return parseNonFinite(cell.Text)
}

// serialDigits is the length of a spreadsheet's day numbers from 1927 to 2173.
const serialDigits = 5

// Moment reads a date or a timestamp.
func (f *Format) Moment(cell record.Cell) (Moment, bool) {
	if f.Spellings&Serial != 0 {
		if n, ok := f.Number(cell); ok && n.Whole == serialDigits && n.Float() > 0 {
			const daysTo1970 = 25569
			days, fraction := math.Modf(n.Float())
			micros := int64(math.Round(fraction*MicrosPerDay/1e6)) * 1e6
			return Moment{Days: int64(days) - daysTo1970, Micros: micros, Spelling: Serial}, true
		}
	}
	m, ok := ParseMoment(cell.Text, f.Order)
	return m, ok && m.Spelling&(f.Spellings|ISO) != 0
}

// Bool reads a boolean.
func (f *Format) Bool(cell record.Cell) (value, ok bool) {
	if len(cell.Text) > len("false") {
		return false, false
	}
	switch strings.ToLower(string(cell.Text)) {
	case "true":
		return true, true
	case "false":
		return false, true
	case "t", "yes", "y", "1":
		return true, f.Fixed
	case "f", "no", "n", "0":
		return false, f.Fixed
	}
	return false, false
}

// IsNested reports whether a cell fits a field of JSON values or of arrays.
func (f *Format) IsNested(cell record.Cell) bool {
	switch {
	case cell.Kind == record.Array:
		return true
	case f.Type == schema.Array:
		return bytes.HasPrefix(cell.Text, []byte("[")) && json.Valid(cell.Text)
	}
	return cell.Kind == record.Object || json.Valid(cell.Text)
}

// ParseUUID reads a UUID with its four hyphens.
func ParseUUID(text []byte) (id [16]byte, ok bool) {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return id, false
	}
	digits := make([]byte, 0, 32)
	for _, group := range [...][]byte{text[:8], text[9:13], text[14:18], text[19:23], text[24:]} {
		digits = append(digits, group...)
	}
	_, err := hex.Decode(id[:], digits)
	return id, err == nil
}

// isMarker reports whether a text is one of the usual ways to say that there is no value. Markers are values all
// the same, but they say nothing about the type of their field.
func isMarker(text []byte) bool {
	if len(text) > len("undefined") {
		return false
	}
	switch strings.ToLower(string(text)) {
	case "", "n/a", "na", "n.a.", "null", "(null)", "nil", "none", "nan", "nat", "<na>", `\n`,
		"-", "--", "–", "—", ".", "..", "...", "?",
		"missing", "unknown", "undefined", "empty", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return true
	}
	return false
}

// Look is what a cell appears to be when nothing is known of its field.
type Look uint8

// The looks of a cell.
const (
	LikeNothing Look = iota // blank, or a marker such as N/A
	LikeLabel
	LikeNumber
	LikeTime
	LikeBool
	LikeID // an e-mail address, a URL or a UUID
)

// LookOf tells a label from a value.
func LookOf(cell record.Cell) Look {
	text := record.Trim(cell.Text)
	if isMarker(text) {
		return LikeNothing
	}
	amount, currency := bytes.TrimSuffix(text, []byte("%")), currencyOf(text)
	for _, mark := range []byte{'.', ','} {
		if _, ok := ParseNumber(amount, mark, currency); ok {
			return LikeNumber
		}
	}
	for _, order := range []string{DayFirst, MonthFirst} {
		if _, ok := ParseMoment(text, order); ok {
			return LikeTime
		}
	}
	if _, ok := ParseClock(text); ok {
		return LikeTime
	}
	if _, ok := new(Format).Bool(record.Cell{Text: text}); ok {
		return LikeBool
	}
	_, isUUID := ParseUUID(text)
	isAddress := bytes.IndexByte(text, '@') > 0 && bytes.IndexByte(text, '.') > 0 || bytes.Contains(text, []byte("://"))
	if isUUID || isAddress && bytes.IndexByte(text, ' ') < 0 {
		return LikeID
	}
	return LikeLabel
}
