package rule

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// The sizes of floats in bits, and the significant digits that each is sure to keep.
const (
	singleBits, singleDigits = 32, 6
	doubleBits, doubleDigits = 64, 15
)

// isWrittenNumber reports whether a field holds numbers with a fraction as text, as that of a CSV file does.
func isWrittenNumber(o sqlexpr.Operand) bool {
	hasFraction := o.Field.Type == schema.Decimal || o.Field.Type == schema.Float
	return hasFraction && o.Field.Native == "" && fitting(o) != nil
}

// isWrittenFloat reports whether a field's text may have more digits than the float that it is read as.
func isWrittenFloat(o sqlexpr.Operand) bool {
	return o.Field.Type == schema.Float && isWrittenNumber(o)
}

func isStoredDouble(o sqlexpr.Operand) bool {
	return o.Field.Type == schema.Float && !o.Single && !isWrittenNumber(o)
}

func isSingle(o sqlexpr.Operand) bool { return o.Single }

func (p *pairing) either(holds func(sqlexpr.Operand) bool) bool {
	return holds(p.operands[0]) || holds(p.operands[1])
}

// comparesWrittenDigits reports whether a written float counts with all its digits. Against a stored double it is
// the nearest double, which is what loading it gives.
func (p *pairing) comparesWrittenDigits() bool {
	return p.copied && p.either(isWrittenFloat) && !p.either(isStoredDouble)
}

// normalNumber is a text that two numbers of the paired fields share exactly when they count as equal.
func (p *pairing) normalNumber(side int, v schema.Value) string {
	switch {
	case !p.copied || !p.has(schema.Float):
	case p.either(isSingle):
		return shortestSpelling(normalNumber(v), singleBits, singleDigits)
	case p.comparesWrittenDigits():
		return shortestSpelling(normalNumber(v), doubleBits, doubleDigits)
	case isWrittenFloat(p.operands[side]):
		if nearest, ok := v.Float(); ok {
			v = schema.FloatValue(nearest)
		}
	}
	return normalNumber(v)
}

// shortestSpelling gives a float's shortest text for any text that spells it, and any other number as it is. Programs
// print one float with various numbers of digits: the single 0.1 is also 0.100000001 and 0.10000000149011612. A text
// spells a float if it is read as that float and is right to its last digit, so 16777217 does not spell 16777216.
func shortestSpelling(number string, bits, safeDigits int) string {
	if len(number) <= safeDigits {
		return number
	}
	nearest, err := strconv.ParseFloat(number, bits)
	if err != nil || math.IsInf(nearest, 0) {
		return number
	}
	shortest := strconv.FormatFloat(nearest, 'f', -1, bits)
	if number == shortest || number == strconv.FormatFloat(nearest, 'f', -1, doubleBits) || isRounded(number, nearest) {
		return shortest
	}
	return number
}

// isRounded reports whether a plain number is within half a unit of its last significant digit of a float.
func isRounded(number string, float float64) bool {
	whole, fraction, _ := strings.Cut(number, ".")
	lastPlace := -len(fraction)
	if fraction == "" {
		lastPlace = len(whole) - len(strings.TrimRight(whole, "0"))
	}
	halfUnit, okUnit := new(big.Rat).SetString("0.5e" + strconv.Itoa(lastPlace))
	gap, ok := new(big.Rat).SetString(number)
	return ok && okUnit && gap.Abs(gap.Sub(gap, new(big.Rat).SetFloat64(float))).Cmp(halfUnit) <= 0
}

// shortestSingle gives a single-precision float with no more digits than it needs. Some engines hand it over widened.
func shortestSingle(v schema.Value) schema.Value {
	single, err := strconv.ParseFloat(v.Text, singleBits)
	if err != nil {
		return v
	}
	digits := strconv.FormatFloat(single, 'g', -1, singleBits)
	short, _ := strconv.ParseFloat(digits, doubleBits) // its own output parses
	return schema.Value{Type: v.Type, Text: schema.FloatValue(short).Text}
}

// withWrittenDigits gives a number the digits that its file has. As typed, a decimal is padded to its field's scale,
// and a float is rounded.
func withWrittenDigits(typed schema.Value, written string, decimalComma bool) schema.Value {
	if written == typed.Text {
		return typed
	}
	plain := schema.Value{Type: typed.Type, Text: unsignedNumber(written, decimalComma)}
	if strings.HasPrefix(typed.Text, "-") {
		plain.Text = "-" + plain.Text
	}
	// The two differ where the file has a spelling that only its own reader knows.
	a, okA := plain.Float()
	b, okB := typed.Float()
	isSame := okA && okB && a == b && json.Valid([]byte(plain.Text))
	if isSame && (typed.Type == schema.Float || normalNumber(plain) == normalNumber(typed)) {
		return plain
	}
	if typed.Type == schema.Decimal {
		typed.Text = normalNumber(typed)
	}
	return typed
}

// unsignedNumber drops a written number's sign, currency, separators of thousands and leading zeros.
func unsignedNumber(written string, decimalComma bool) string {
	mark := byte('.')
	if decimalComma {
		mark = ','
	}
	var kept []byte
	for i := range len(written) {
		followsE := len(kept) > 0 && (kept[len(kept)-1] == 'e' || kept[len(kept)-1] == 'E')
		switch c := written[i]; {
		case c == mark:
			kept = append(kept, '.')
		case '0' <= c && c <= '9', c == 'e', c == 'E', followsE && (c == '-' || c == '+'):
			kept = append(kept, c)
		}
	}
	number := strings.TrimSuffix(strings.TrimLeft(string(kept), "0"), ".")
	if number == "" || number[0] < '0' || number[0] > '9' {
		return "0" + number
	}
	return number
}

// longFloat is the text of a written float that may have more digits than its typed value, and NULL for other values.
// It is nil where no such digits count.
func (p *pairing) longFloat(side int) sqlexpr.Expr {
	operand := p.operands[side]
	if p.asText || !p.comparesWrittenDigits() || !isWrittenFloat(operand) {
		return nil
	}
	length := sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, operand.Written)
	isLong := sqlexpr.Test(sqlexpr.FnGt, length, sqlexpr.Int(doubleDigits))
	return sqlexpr.If(sqlexpr.And(operand.Fits, isLong), operand.Written, nil)
}
