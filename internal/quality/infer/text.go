package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// garbledPattern matches the replacement character, and UTF-8 that was read as Windows-1252.
const garbledPattern = "\uFFFD|[ÃÂ][\u00A1-¿]|â€"

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var garbledText = lazyPattern(garbledPattern)

// textRules gives the one rule that best describes how a text field is written, or else some loose ones.
func (t *table) textRules(c *column) []*candidate {
	if c.present < MinRows {
		return nil
	}
	if c.whole {
		proposers := []func(*column) *candidate{t.knownFormat, t.typeInText, t.shapePattern, t.fixedAlphabet}
		for _, propose := range proposers {
			if found := propose(c); found != nil && t.validate(found) {
				return weaker(found)
			}
		}
	}
	return weaker(
		t.notEmpty(c), t.disguisedNulls(c), t.garbled(c), t.padded(c), t.maxLength(c), t.minLength(c), t.writing(c),
		t.misplaced(c),
	)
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
	const suspectUpTo = 0.25
	switch {
	case c.stats.Personal == mask.Email:
		return certain(t.matching(c, `^[^@\s]+@[^@\s]+\.[^@\s]+$`, sure, "values are e-mail addresses"), suspectUpTo)
	case c.stats.Personal == mask.Card:
		return certain(c.on(rule.Spec{Rule: "is_credit_card"}, sure, t.formatTolerance(), "values are card numbers",
			func(code int32) bool {
				return mask.Recognise(c.name, schema.TextValue(c.texts[code])) == mask.Card
			}), suspectUpTo)
	case c.mostly(func(text string) bool { return strings.HasPrefix(text, "http") }):
		return t.matching(c, `^https?://\S+$`, sure, "values are web addresses")
	}
	return nil
}

// garbled finds text that has been through the wrong encoding.
func (t *table) garbled(c *column) *candidate {
	isGarbled := func(text string) bool {
		return len(text) != utf8.RuneCountInString(text) && garbledText().MatchString(text)
	}
	if !slices.ContainsFunc(c.texts, isGarbled) {
		return nil
	}
	condition := "NOT regexp_like(" + quoteName(c.name) + ", " + quoteText(garbledPattern) + ")"
	return c.unless(isGarbled, condition, 0.5, "values show no sign of a wrong encoding").named(c, "encoding")
}

// padded finds, at the thorough level, a few values with spaces around them.
func (t *table) padded(c *column) *candidate {
	isPadded := func(text string) bool { trimmed := strings.Trim(text, " "); return trimmed != text && trimmed != "" }
	if t.level != Thorough || !slices.ContainsFunc(c.texts, isPadded) {
		return nil
	}
	name := quoteName(c.name)
	condition := "(trim(" + name + ") = " + name + " OR trim(" + name + ") = '')"
	return c.unless(isPadded, condition, t.tolerance(), "values have no space at either end").named(c, "padding")
}

func hasLeadingZero(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.Trim(text, digits) == ""
}
