package infer

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// garbledPattern matches the replacement character, and UTF-8 that was read as Windows-1252.
const garbledPattern = "\uFFFD|[ÃÂ][\u00A1-¿]|â€"

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	integerText = lazyPattern(`^-?(0|[1-9]\d{0,17})$`)
	decimalText = lazyPattern(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	withUnit    = lazyPattern(`^[$€£¥]? ?-?\d[\d,]*(\.\d+)?( ?[%$€£¥]| \pL{1,8}\.?)?$`)
	garbledText = lazyPattern(garbledPattern)
	uuidText    = lazyPattern(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
)

// ownType checks the type of a field whose source does not enforce it.
func (t *table) ownType(c *column) *candidate {
	name := map[schema.Type]string{
		schema.Integer: "integer", schema.Decimal: "decimal", schema.Float: "decimal", schema.Boolean: "boolean", schema.Date: "date",
		schema.Timestamp: "timestamp", schema.TimestampTZ: "timestamp", schema.UUID: "uuid",
	}[c.typ]
	if !c.lax || name == "" || c.present == 0 {
		return nil
	}
	widened := 0
	for code, count := range c.counts {
		if c.widened[code] {
			widened += count
		}
	}
	habitual := share(widened, c.present) > t.formatTolerance()
	if habitual {
		name = map[schema.Type]string{schema.Integer: "decimal", schema.Date: "timestamp"}[c.typ]
	}
	// Other rules leave misfits to this one, so it stands however many there are.
	found := c.on(rule.Spec{Rule: "is_type", Type: name}, sure, 1, "values are of type "+name,
		func(code int32) bool { return !c.misfits[code] && (habitual || !c.widened[code]) })
	if !c.masked {
		c.spare(found, c.markers())
	}
	found.certain = c.hasJunk()
	return found
}

// hasJunk reports whether some value that does not fit the field's type cannot have been meant. Misfits that the
// sample lacks are taken to be such.
func (c *column) hasJunk() bool {
	shapes := map[string]int{}
	for code, text := range c.texts {
		if c.misfits[code] {
			shapes[mask.Shape(text)] += c.counts[code]
		}
	}
	for code, text := range c.texts {
		if !c.misfits[code] || c.isMarker(int32(code)) {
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

// textRules gives the one rule that best describes how a text field is written, or else some loose ones.
func (t *table) textRules(c *column) []*candidate {
	if c.present < MinRows {
		return nil
	}
	if c.whole {
		for _, propose := range []func(*column) *candidate{t.knownFormat, t.typeInText, t.spoiltNumbers, t.shapePattern, t.fixedAlphabet} {
			if found := propose(c); found != nil && t.validate(found) {
				return weaker(found)
			}
		}
	}
	return weaker(t.notEmpty(c), t.disguisedNulls(c), t.garbled(c), t.padded(c), t.maxLength(c), t.minLength(c), t.writing(c), t.misplaced(c))
}

func (t *table) matching(c *column, pattern string, trust float64, claim string) *candidate {
	compiled := regexp.MustCompile(pattern)
	found := c.on(rule.Spec{Rule: "matches_pattern", Pattern: pattern}, trust, t.formatTolerance(), claim,
		func(code int32) bool { return compiled.MatchString(c.texts[code]) })
	found.guard = "regexp_like(" + quoteName(c.name) + ", " + quoteText(pattern) + ")"
	return found
}

// mostly reports whether nearly all of the first values pass a test. It spares most fields a full trial.
func (c *column) mostly(test func(string) bool) bool {
	const tried = 50
	passed, seen := 0, 0
	for _, code := range c.codes {
		if code == nullCode {
			continue
		}
		if test(c.texts[code]) {
			passed++
		}
		if seen++; seen == tried {
			break
		}
	}
	return share(passed, seen) >= 0.7
}

func (t *table) knownFormat(c *column) *candidate {
	switch {
	case c.stats.Personal == mask.Email:
		return certain(t.matching(c, `^[^@\s]+@[^@\s]+\.[^@\s]+$`, sure, "values are e-mail addresses"))
	case c.stats.Personal == mask.Card:
		return certain(c.on(rule.Spec{Rule: "is_credit_card"}, sure, t.formatTolerance(), "values are card numbers",
			func(code int32) bool { return mask.Recognise(c.name, schema.TextValue(c.texts[code])) == mask.Card }))
	case c.mostly(func(text string) bool { return strings.HasPrefix(text, "http") }):
		return t.matching(c, `^https?://\S+$`, sure, "values are web addresses")
	}
	return nil
}

// typeInText finds a text field that holds values of another type.
func (t *table) typeInText(c *column) *candidate {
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
		{"integer", integerText().MatchString}, {"decimal", decimalText().MatchString}, {"uuid", uuidText().MatchString},
		{"date", parsesAs(time.DateOnly)}, {"timestamp", parsesAs(time.DateTime, time.RFC3339, "2006-01-02T15:04:05")}, {"json", isDocument},
	} {
		if !c.mostly(typ.parses) {
			continue
		}
		found := c.on(rule.Spec{Rule: "is_type", Type: typ.name}, sure, t.formatTolerance(), "values are of type "+typ.name,
			func(code int32) bool { return typ.parses(c.texts[code]) })
		if t.validate(found) && (best == nil || len(found.broken) < len(best.broken)) {
			best = found
			best.certain = slices.ContainsFunc(best.broken, func(row int) bool {
				text := c.texts[c.codes[row]]
				return !missing.IsMarkerAmongNumbers(text) && !isMeantAmongNumbers(text)
			})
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
	if numbers < 2*dressed || 2*numbers < placeholders || share(numbers+dressed+placeholders, c.present) < 1-t.formatTolerance()/2 {
		return nil
	}
	c.convention = nil // at this level the placeholders are what is looked for
	return c.on(rule.Spec{Rule: "is_type", Type: "decimal"}, possible, 0.7, "values are plain numbers, and the rest placeholders or numbers with a unit",
		func(code int32) bool { return decimalText().MatchString(c.texts[code]) })
}

// garbled finds text that has been through the wrong encoding.
func (t *table) garbled(c *column) *candidate {
	isGarbled := func(text string) bool {
		return len(text) != utf8.RuneCountInString(text) && garbledText().MatchString(text)
	}
	if !slices.ContainsFunc(c.texts, isGarbled) {
		return nil
	}
	return c.unless(isGarbled, "NOT regexp_like("+quoteName(c.name)+", "+quoteText(garbledPattern)+")", 0.5, "values show no sign of a wrong encoding").named(c, "encoding")
}

// padded finds, at the thorough level, a few values with spaces around them.
func (t *table) padded(c *column) *candidate {
	isPadded := func(text string) bool { trimmed := strings.Trim(text, " "); return trimmed != text && trimmed != "" }
	if t.level != Thorough || !slices.ContainsFunc(c.texts, isPadded) {
		return nil
	}
	name := quoteName(c.name)
	return c.unless(isPadded, "(trim("+name+") = "+name+" OR trim("+name+") = '')", t.tolerance(), "values have no space at either end").named(c, "padding")
}

func hasLeadingZero(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.Trim(text, digits) == ""
}
