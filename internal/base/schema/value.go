package schema

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// Layouts of the canonical text of times.
const (
	DateLayout        = time.DateOnly
	TimeLayout        = "15:04:05.999999999"
	TimestampLayout   = "2006-01-02 15:04:05.999999999"
	TimestampTZLayout = "2006-01-02 15:04:05.999999999Z07:00"
)

// Canonical text of the floats that are not numbers.
const (
	NaN         = "NaN"
	Infinity    = "Infinity"
	NegInfinity = "-Infinity"
)

// Value is one cell, held as its type and its canonical text so that nothing is rounded on the way.
// The zero Value is NULL. It marshals with its type, for storage; Plain gives the form shown to people.
type Value struct {
	Type Type   `json:"type,omitempty"`
	Text string `json:"text,omitempty"`
}

// TextValue makes a text value.
func TextValue(s string) Value { return Value{Text, s} }

// IntValue makes an integer value.
func IntValue(n int64) Value { return Value{Integer, strconv.FormatInt(n, 10)} }

// BoolValue makes a boolean value.
func BoolValue(b bool) Value { return Value{Boolean, strconv.FormatBool(b)} }

// BinaryValue makes a binary value, written 0xFF00FE.
func BinaryValue(b []byte) Value { return Value{Binary, "0x" + strings.ToUpper(hex.EncodeToString(b))} }

// FloatValue makes a float value with the shortest text that reads back as f.
func FloatValue(f float64) Value {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return Value{Float, NaN}
	case math.IsInf(f, 1):
		return Value{Float, Infinity}
	case math.IsInf(f, -1):
		return Value{Float, NegInfinity}
	case size != 0 && (size < 1e-4 || size >= 1e15):
		return Value{Float, strconv.FormatFloat(f, 'e', -1, 64)}
	}
	return Value{Float, strconv.FormatFloat(f, 'f', -1, 64)}
}

// RatValue makes an integer or decimal value: exact where r has a finite expansion, else to 12 places.
func RatValue(r *big.Rat) Value {
	if r.IsInt() {
		return Value{Integer, r.Num().String()}
	}
	places, exact := r.FloatPrec()
	if !exact {
		places = 12
	}
	return Value{Decimal, r.FloatString(places)}
}

// TimeValue makes a value of a date or time type. A TimestampTZ is held in UTC; the others take t's clock.
func TimeValue(typ Type, t time.Time) Value {
	if typ == TimestampTZ {
		t = t.UTC()
	}
	return Value{typ, t.Format(layoutOf(typ))}
}

func layoutOf(typ Type) string {
	switch typ {
	case Date:
		return DateLayout
	case Time:
		return TimeLayout
	case TimestampTZ:
		return TimestampTZLayout
	default:
		return TimestampLayout
	}
}

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.Type == "" }

// Bool reports whether v is true. NULL is not.
func (v Value) Bool() bool { return v.Text == "true" || v.Text == "1" }

// Rat returns v as an exact number. It fails on NULL, NaN, infinity and other types.
func (v Value) Rat() (*big.Rat, bool) {
	if !v.Type.IsNumeric() {
		return nil, false
	}
	return new(big.Rat).SetString(v.Text)
}

// Int returns v as a whole number. It fails on a fraction and on what does not fit.
func (v Value) Int() (int64, bool) {
	if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil && v.Type == Integer {
		return n, true
	}
	if v.Type == Integer {
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n, true
		}
	}
	r, ok := v.Rat()
	if !ok || !r.IsInt() || !r.Num().IsInt64() {
		return 0, false
	}
	return r.Num().Int64(), true
}

// Float returns the float nearest to v, NaN and infinity included.
func (v Value) Float() (float64, bool) {
	if !v.Type.IsNumeric() {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Text, 64)
	return f, err == nil
}

// Time returns v as an instant, reading a value without a zone as a clock time in zone.
func (v Value) Time(zone *time.Location) (time.Time, bool) {
	if !v.Type.IsTemporal() {
		return time.Time{}, false
	}
	t, err := time.ParseInLocation(layoutOf(v.Type), v.Text, zone)
	return t, err == nil
}

// String is the value as people read it.
func (v Value) String() string {
	if v.IsNull() {
		return "NULL"
	}
	return v.Text
}

// Plain is v as a bare JSON value. Numbers are exact; NaN and infinity are strings.
func (v Value) Plain() json.RawMessage {
	_, isNumber := v.Rat()
	switch {
	case v.IsNull():
		return json.RawMessage("null")
	case v.Type == Boolean:
		return json.RawMessage(strconv.FormatBool(v.Bool()))
	case isNumber && json.Valid([]byte(v.Text)):
		return json.RawMessage(v.Text)
	}
	return quote(v.Text)
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	return quoted
}
