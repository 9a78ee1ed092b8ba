// Package value holds the strict grammars by which text is a number, a time or a boolean, and works out from a
// sample which of them a field follows. Nothing here rounds.
package value

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"strings"
)

const (
	narrowDigits = 18 // always fit an int64
	maxExponent  = 400
)

// Number is an exact number: Unscaled, or Big where that is set, divided by ten to the power of Scale.
type Number struct {
	Unscaled int64
	Big      *big.Int
	Scale    int
	// Whole counts the digits before the point, leading zeros aside.
	Whole int
	// Coded marks digits that read like a code rather than an amount: 007, or +4930123456.
	Coded bool
	// Scientific marks a number that is written with an exponent.
	Scientific bool
}

// ParseNumber reads a number with the given decimal mark, and optionally the given currency sign.
func ParseNumber(text []byte, mark byte, currency string) (Number, bool) {
	if n, ok := parsePlain(text, mark); ok {
		return n, true
	}
	if len(text) == 0 || len(text) > 2*maxExponent || isLetter(text[0]) {
		return Number{}, false
	}
	return parseDecorated(string(text), mark, currency)
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func parsePlain(text []byte, mark byte) (Number, bool) {
	unscaled, whole, scale := scanPlain(text, mark)
	return Number{Unscaled: unscaled, Whole: whole, Scale: scale}, whole >= 0
}

// scanPlain is the short way for what nearly all numbers look like: -123.45. For others, whole is negative.
func scanPlain(text []byte, mark byte) (unscaled int64, whole, scale int) {
	digits := text
	if len(text) > 1 && text[0] == '-' {
		digits = text[1:]
	}
	if whole = len(digits); whole == 0 || whole > narrowDigits {
		return 0, -1, 0
	}
	for i, c := range digits {
		switch {
		case c-'0' <= 9:
			unscaled = unscaled*10 + int64(c-'0')
		case c == mark && scale == 0 && i > 0 && i < len(digits)-1:
			whole, scale = i, len(digits)-1-i
		default:
			return 0, -1, 0
		}
	}
	if digits[0] == '0' {
		if whole > 1 {
			return 0, -1, 0
		}
		whole = 0
	}
	if len(digits) < len(text) {
		unscaled = -unscaled
	}
	return unscaled, whole, scale
}

func parseDecorated(text string, mark byte, currency string) (Number, bool) {
	plus := text[0] == '+'
	text, negative := cutSign(text)
	if currency != "" {
		text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, currency), currency))
		if !negative {
			text, negative = cutSign(text)
		}
	}
	exponent, scientific := 0, false
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		var err error
		if exponent, err = strconv.Atoi(text[i+1:]); err != nil || exponent > maxExponent || exponent < -maxExponent {
			return Number{}, false
		}
		text, scientific = text[:i], true
	}
	grouped, fraction, pointed := strings.Cut(text, string(mark))
	whole, ok := ungroup(grouped)
	if !ok || !allDigits(fraction) || fraction == "" && (pointed || whole == "") {
		return Number{}, false
	}
	const phoneDigits = 8
	isCoded := len(whole) > 1 && whole[0] == '0' || plus && !pointed && len(whole) >= phoneDigits
	n := Number{Scale: len(fraction) - exponent, Coded: isCoded}
	n.Scientific = scientific
	digits := strings.TrimLeft(whole+fraction, "0")
	if n.Scale < 0 && digits != "" {
		digits += strings.Repeat("0", -n.Scale)
	}
	n.Scale = max(n.Scale, 0)
	n.Whole = max(len(digits)-n.Scale, 0)
	signed := "0" + digits
	if negative {
		signed = "-" + signed
	}
	if len(digits) > narrowDigits {
		n.Big, _ = new(big.Int).SetString(signed, 10) // only digits are left
	} else {
		n.Unscaled, _ = strconv.ParseInt(signed, 10, 64)
	}
	return n, true
}

// cutSign takes off a sign as people, typesetters and accountants write it.
func cutSign(text string) (rest string, negative bool) {
	for _, minus := range [][2]string{{"-", ""}, {"\u2212", ""}, {"(", ")"}, {"", "-"}} {
		if inner, ok := strings.CutPrefix(text, minus[0]); ok {
			if inner, ok = strings.CutSuffix(inner, minus[1]); ok {
				return inner, true
			}
		}
	}
	return strings.TrimPrefix(text, "+"), false
}

// ungroup takes the thousands marks out of the digits before the point. Groups are of three, or in the Indian
// way of two but for the last.
func ungroup(text string) (string, bool) {
	if allDigits(text) {
		return text, true
	}
	for _, mark := range []string{",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"} {
		groups := strings.Split(text, mark)
		if len(groups) == 1 {
			continue
		}
		size := len(groups[1])
		ok := (size == 3 || size == 2 && mark == ",") && len(groups[len(groups)-1]) == 3 &&
			groups[0] != "" && len(groups[0]) <= size && text[0] != '0'
		for _, group := range groups[1 : len(groups)-1] {
			ok = ok && len(group) == size
		}
		digits := strings.Join(groups, "")
		return digits, ok && allDigits(digits)
	}
	return "", false
}

func allDigits(text string) bool { return strings.TrimLeft(text, "0123456789") == "" }

// Tight drops the zeros that end the fraction, down to the given scale.
func (n Number) Tight(scale int) Number {
	for n.Scale > scale {
		if n.Big != nil {
			quotient, remainder := new(big.Int).QuoRem(n.Big, big.NewInt(10), new(big.Int))
			if remainder.Sign() != 0 {
				break
			}
			if n.Big = quotient; n.Whole+n.Scale-1 <= narrowDigits {
				n.Big, n.Unscaled = nil, quotient.Int64()
			}
		} else if n.Unscaled%10 == 0 {
			n.Unscaled /= 10
		} else {
			break
		}
		n.Scale--
	}
	return n
}

// Scaled gives the number's digits at a scale that is no less than its own: as a big number if they need it.
func (n Number) Scaled(scale int) (int64, *big.Int) {
	if n.Big == nil && n.Whole+scale <= narrowDigits {
		for range scale - n.Scale {
			n.Unscaled *= 10
		}
		return n.Unscaled, nil
	}
	digits := n.Big
	if digits == nil {
		digits = big.NewInt(n.Unscaled)
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale-n.Scale)), nil)
	return 0, power.Mul(power, digits)
}

// Float gives the nearest float.
func (n Number) Float() float64 {
	const exactWhole, exactPower = 1 << 53, 22
	if n.Big == nil && n.Unscaled < exactWhole && n.Unscaled > -exactWhole && n.Scale <= exactPower {
		return float64(n.Unscaled) / math.Pow10(n.Scale)
	}
	f, _ := strconv.ParseFloat(n.digits()+"e-"+strconv.Itoa(n.Scale), 64) // too large a number is an infinity
	return f
}

// isOversized reports whether a number has more digits than a decimal holds, and is not how a float was printed.
func (n Number) isOversized() bool {
	if n.Whole+n.Scale <= wideDigits {
		return false
	}
	digits := strings.TrimLeft(n.digits(), "-0")
	switch {
	case n.Scientific:
		return len(strings.TrimRight(digits, "0")) > wideDigits
	case n.Scale == 0:
		return true
	case n.Whole == 0 && len(strings.TrimRight(digits, "0")) <= floatDigits:
		return false
	}
	printed := strings.Replace(strconv.FormatFloat(n.Float(), 'f', n.Scale, 64), ".", "", 1)
	return strings.TrimLeft(printed, "-0") != digits
}

func (n Number) digits() string {
	if n.Big != nil {
		return n.Big.String()
	}
	return strconv.FormatInt(n.Unscaled, 10)
}

// parseNonFinite reads NaN and the infinities.
func parseNonFinite(text []byte) (float64, bool) {
	if len(text) > len("-infinity") || !bytes.ContainsAny(text, "nN") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil
}

// currencyOf gives the currency sign that a text holds, if any.
func currencyOf(text []byte) string {
	for _, sign := range []string{"$", "€", "£", "¥", "₹"} {
		if bytes.Contains(text, []byte(sign)) {
			return sign
		}
	}
	return ""
}
