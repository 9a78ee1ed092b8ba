package mask

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Screen gives a quick test for the values of a field, which have the given type. It is false for a value that is sure
// to pass the gate unchanged, so that few of millions need the gate itself. It is nil if all are sure to.
func (g *Gate) Screen(field string, typ schema.Type) func(schema.Value) bool {
	isPresent := func(v schema.Value) bool { return !v.IsNull() }
	switch {
	case g.Masked(field):
		return isPresent
	case g.unmasked(field),
		typ == schema.Float, typ == schema.Boolean, typ == schema.UUID, typ == schema.Time, typ.IsTemporal():
		return nil
	case typ == schema.Binary, ssnName().MatchString(field):
		return isPresent
	}
	return func(v schema.Value) bool { return mayBePersonal(v.Text) }
}

// mayBePersonal is false for a text that has no sign of an e-mail address, and too few digits close together for a
// card number or an SSN.
func mayBePersonal(text string) bool {
	const longestJoint = len(" - ")
	var digits, last, secondLast int
	gap := longestJoint + 1
	for i := 0; i < len(text); {
		if c := text[i]; !isDigit(c) {
			if c == '@' || c == '%' && strings.HasPrefix(text[i:], "%40") {
				return true
			}
			if c != ' ' && c != '-' && c < 0x80 { // a wider character may be a no-break space
				gap = longestJoint
			}
			i, gap = i+1, gap+1
			continue
		}
		from := i
		for i < len(text) && isDigit(text[i]) {
			i++
		}
		if gap > longestJoint {
			digits, last, secondLast = 0, 0, 0
		}
		group := i - from
		if digits += group; digits >= minCardDigits || secondLast == 3 && last == 2 && group == 4 {
			return true
		}
		gap, last, secondLast = 0, group, last
	}
	return false
}

// Line masks a line that could not be split into its fields, so that any of them may be anywhere in it.
func (g *Gate) Line(fields []string, text string) string {
	mayHoldSSN := func(field string) bool { return ssnName().MatchString(field) && !g.unmasked(field) }
	if g.MasksAny() || slices.ContainsFunc(fields, mayHoldSSN) {
		return Shape(text)
	}
	return Scrub(text)
}
