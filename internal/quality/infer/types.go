package infer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

var (
	integerText = lazyPattern(`^-?(0|[1-9]\d{0,17})$`)
	decimalText = lazyPattern(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	withUnit    = lazyPattern(`^[$€£¥]? ?-?\d[\d,]*(\.\d+)?( ?[%$€£¥]| \pL{1,8}\.?)?$`)
	uuidText    = lazyPattern(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
)

// laxType is the name that is_type has for a field's type. It is empty where the source enforces the type.
func (c *column) laxType() string {
	if !c.lax || c.present == 0 {
		return ""
	}
	return map[schema.Type]string{
		schema.Integer: "integer", schema.Decimal: "decimal", schema.Float: "decimal",
		schema.Boolean: "boolean", schema.Date: "date",
		schema.Timestamp: "timestamp", schema.TimestampTZ: "timestamp", schema.UUID: "uuid",
	}[c.typ]
}

// widenedShare is the share of values that are written as a wider type, as 5.0 is among integers.
func (c *column) widenedShare() float64 {
	widened := 0
	for code, count := range c.counts {
		if c.widened[code] {
			widened += count
		}
	}
	return share(widened, c.present)
}

// reportsMisfits reports whether other rules can leave a field's misfits to is_type.
func (t *table) reportsMisfits(c *column) bool {
	if !t.level.includes(Standard) || t.rows < MinRows || c.laxType() == "" {
		return false
	}
	// A few widened values make is_type a warning, and a later misfit must still fail the scan.
	widened := c.widenedShare()
	return c.stats.Misfits > 0 || widened == 0 || widened > t.formatTolerance()
}

// ownType checks the type of a field whose source does not enforce it.
func (t *table) ownType(c *column) *candidate {
	name := c.laxType()
	if name == "" {
		return nil
	}
	habitual := c.widenedShare() > t.formatTolerance()
	if habitual {
		name = map[schema.Type]string{schema.Integer: "decimal", schema.Date: "timestamp"}[c.typ]
	}
	// Other rules leave misfits to this one, so it stands however many there are.
	found := c.on(rule.Spec{Rule: "is_type", Type: name}, sure, 1, "values are of type "+name,
		func(code int32) bool { return !c.misfits[code] && (habitual || !c.widened[code]) })
	if !c.masked {
		c.spare(found, append(c.markers(), t.wordsAmongValues(c)...))
	}
	found.certain = t.hasJunk(c)
	return found
}

// hasJunk reports whether some value that does not fit the field's type cannot have been meant. Misfits that the
// sample lacks are taken to be such.
func (t *table) hasJunk(c *column) bool {
	shapes := map[string]int{}
	for code, text := range c.texts {
		if c.misfits[code] {
			shapes[mask.Shape(text)] += c.counts[code]
		}
	}
	for code, text := range c.texts {
		if !c.misfits[code] || c.isMarker(int32(code)) || t.isRecurringWord(c, int32(code)) {
			continue
		}
		// Numbers that name something may have a second series, such as C1001 for a cancelled 1001.
		isSeries := c.words.isLabel() && strings.ContainsAny(text, digits) && shapes[mask.Shape(text)] >= 2*established
		if !c.typ.IsNumeric() || !isSeries && !isMeantAmongNumbers(text) {
			return true
		}
	}
	return len(shapes) == 0 && c.stats.Misfits > 0
}

// typeInText finds a text field that holds values of another type. Where many do not, spoiltNumbers may say why.
func (t *table) typeInText(c *column) *candidate {
	found := t.parsedType(c)
	if found != nil {
		strict := *found
		if strict.suspectUpTo = 0; t.validate(&strict) {
			return found
		}
	}
	return cmp.Or(t.spoiltNumbers(c), found)
}

// parsedType gives the type that most of a text field's values parse as.
func (t *table) parsedType(c *column) *candidate {
	const suspectUpTo = 0.25
	parsesAs := func(layouts ...string) func(string) bool {
		return func(text string) bool {
			return slices.ContainsFunc(layouts, func(layout string) bool {
				_, err := time.Parse(layout, text)
				return err == nil
			})
		}
	}
	isDocument := func(text string) bool { return strings.IndexAny(text, "{[") == 0 && json.Valid([]byte(text)) }
	if slices.ContainsFunc(c.texts, hasLeadingZero) || c.words.isLabel() && c.mostly(integerText().MatchString) {
		return nil // digits that are a code have a shape, not a type
	}
	var best *candidate
	for _, typ := range []struct {
		name   string
		parses func(string) bool
	}{
		{"integer", integerText().MatchString},
		{"decimal", decimalText().MatchString},
		{"uuid", uuidText().MatchString},
		{"date", parsesAs(time.DateOnly)},
		{"timestamp", parsesAs(time.DateTime, time.RFC3339, "2006-01-02T15:04:05")},
		{"json", isDocument},
	} {
		if !c.mostly(typ.parses) {
			continue
		}
		found := c.on(rule.Spec{Rule: "is_type", Type: typ.name}, sure, t.formatTolerance(),
			"values are of type "+typ.name,
			func(code int32) bool { return typ.parses(c.texts[code]) })
		strays := 0
		for code, text := range c.texts {
			if !typ.parses(text) && !missing.IsMarkerAmongNumbers(text) && !isMeantAmongNumbers(text) {
				strays += c.counts[code]
				found.certain = found.certain || !t.isRecurringWord(c, int32(code))
			}
		}
		if strays > 0 {
			// Only the strays may exceed the tolerance. Many fractions or ranges show that the type is another.
			found.suspectUpTo = min(suspectUpTo, share(strays, c.present)+found.tolerance)
		}
		if t.validate(found) && (best == nil || len(found.broken) < len(best.broken)) {
			best = found
		}
	}
	return best
}

// spoiltNumbers finds, at the thorough level, a field of numbers that is text only because many of its values are
// placeholders or carry a unit.
func (t *table) spoiltNumbers(c *column) *candidate {
	if t.level != Thorough || c.words.isLabel() || len(c.texts) < 10 {
		return nil
	}
	var numbers, dressed, placeholders int
	for code, text := range c.texts {
		switch {
		case decimalText().MatchString(text):
			numbers += c.counts[code]
		case missing.IsMarker(text):
			placeholders += c.counts[code]
		case withUnit().MatchString(text) && !hasLeadingZero(text):
			dressed += c.counts[code]
		}
	}
	if numbers < 2*dressed || 2*numbers < placeholders ||
		share(numbers+dressed+placeholders, c.present) < 1-t.formatTolerance()/2 {
		return nil
	}
	c.convention = nil // at this level the placeholders are what is looked for
	return c.on(rule.Spec{Rule: "is_type", Type: "decimal"}, possible, 0.7,
		"values are plain numbers, and the rest placeholders or numbers with a unit",
		func(code int32) bool { return decimalText().MatchString(c.texts[code]) })
}
