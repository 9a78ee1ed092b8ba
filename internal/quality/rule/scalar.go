package rule

import (
	"encoding/json"
	"math/big"
	"strings"
)

// Scalar is a parameter as it was written. The type of the field that it meets decides how it is read, so a
// number is never rounded on the way. In JSON it is a bare number, string, boolean or null.
type Scalar struct {
	Text string
	Kind ScalarKind
}

// ScalarKind is how a Scalar was written.
type ScalarKind int

// The ways of writing a Scalar.
const (
	Quoted ScalarKind = iota // text
	Bare                     // a number or a boolean
	None                     // null
)

// MarshalJSON implements json.Marshaler.
func (s Scalar) MarshalJSON() ([]byte, error) {
	switch {
	case s.Kind == None:
		return []byte("null"), nil
	case s.Kind == Bare && json.Valid([]byte(s.Text)):
		return []byte(s.Text), nil
	}
	return json.Marshal(s.Text)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
		*s = Scalar{Kind: None}
	case '"', '[', '{':
		s.Kind = Quoted
		return json.Unmarshal(data, &s.Text)
	default:
		*s = Scalar{Text: string(data), Kind: Bare}
	}
	return nil
}

// String is the scalar as it was written.
func (s Scalar) String() string {
	switch {
	case s.Kind == None:
		return "null"
	case s.Text == "":
		return `""`
	}
	return s.Text
}

// number is nil for an absent scalar, and for one that is not a plain decimal number.
func (s *Scalar) number() *big.Rat {
	// A longer exponent would cost memory without end, and no engine holds such a number.
	const maxExponent = len("-308")
	if s == nil || strings.Trim(s.Text, "0123456789+-.eE") != "" {
		return nil
	}
	if _, exponent, _ := strings.Cut(strings.ToLower(s.Text), "e"); len(exponent) > maxExponent {
		return nil
	}
	number, _ := new(big.Rat).SetString(s.Text)
	return number
}

func (s *Scalar) float() *float64 {
	number := s.number()
	if number == nil {
		return nil
	}
	nearest, _ := number.Float64()
	return &nearest
}

// whole is a count, or byDefault when it is absent.
func (s *Scalar) whole(byDefault int64) int64 {
	if number := s.number(); number != nil {
		return number.Num().Int64()
	}
	return byDefault
}
