package infer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// The rules of this file are loose ones, for text that has neither a list of values nor a shape.

// maxLength bounds free text loosely enough for any ordinary value.
func (t *table) maxLength(c *column) *candidate {
	var lengths []float64
	for _, code := range c.codes[:t.early] {
		if code != nullCode {
			lengths = append(lengths, float64(utf8.RuneCountInString(c.texts[code])))
		}
	}
	slices.Sort(lengths)
	if c.stats.Lengths == nil || !c.whole {
		return nil
	}
	bound, ok := t.tailBound(lengths, float64(c.stats.Lengths.Max))
	if !ok {
		return nil
	}
	bound = roundUp(bound)
	return c.on(rule.Spec{Rule: "max_length", Value: number(bound)}, possible, t.tolerance(),
		"values are far shorter than this",
		func(code int32) bool { return float64(utf8.RuneCountInString(c.texts[code])) <= bound })
}

// minLength notices abbreviations in a field whose values recur and are all spelled out.
func (t *table) minLength(c *column) *candidate {
	const spelledOut = 3
	if c.stats.Lengths == nil || c.stats.Lengths.Min < spelledOut ||
		len(c.texts) < 10 || c.typicalCount() < established {
		return nil
	}
	return c.on(rule.Spec{Rule: "min_length", Value: number(spelledOut)}, possible, 0,
		"values are longer than an abbreviation",
		func(code int32) bool { return utf8.RuneCountInString(c.texts[code]) >= spelledOut })
}

// isShortText reports whether a field holds many different names, places or the like.
func (c *column) isShortText() bool {
	const minDistinct, maxMeanLength = 20, 40
	return c.typ == schema.Text && len(c.texts) >= minDistinct &&
		c.stats.Lengths != nil && c.stats.Lengths.Mean <= maxMeanLength
}

// writing holds short text to habits that it has never broken: to have no digit, as names and places do, and then
// its use of capitals, or always to have one, as street addresses do.
func (t *table) writing(c *column) *candidate {
	if !c.isShortText() {
		return nil
	}
	// Values that have stopped coming, or very many of them, make it safe to speak of all.
	settled := len(c.texts) >= 300 || c.typicalCount() >= established
	for _, habit := range []struct {
		safe           bool
		pattern, claim string
	}{
		{settled, `^[^a-z0-9@][^0-9@]*[a-z][^0-9@]*$`, "values are capitalised words with no digit and no @"},
		{settled, `^[^A-Z0-9@]*$`, "values hold no capital, no digit and no @"},
		{settled || c.words.has("city country state first last surname forename"), `^[^0-9@]*$`,
			"values hold no digit and no @"},
		{settled, `[0-9]`, "values hold a digit"},
	} {
		if habit.safe && !slices.ContainsFunc(c.texts, breaksPattern(habit.pattern)) {
			found := t.matching(c, habit.pattern, possible, habit.claim)
			found.tolerance = 0
			return found
		}
	}
	return nil
}

func breaksPattern(pattern string) func(string) bool {
	compiled := lazyPattern(pattern)()
	return func(text string) bool { return !compiled.MatchString(text) }
}

// misplaced keeps the commonest values of a neighbour, such as a country, out of a field such as a city. Nothing
// else tells two such fields apart when they are swapped.
func (t *table) misplaced(c *column) *candidate {
	const reach, kept = 2, 5
	if !c.isShortText() {
		return nil
	}
	at := slices.Index(t.columns, c)
	for _, other := range t.columns[max(0, at-reach):min(len(t.columns), at+reach+1)] {
		if other == c || other.masked || !other.isShortText() ||
			len(other.commonCodes()) < kept || share(other.present, t.rows) < 0.9 {
			continue
		}
		var texts []string
		rows := 0
		for _, code := range other.commonCodes()[:kept] {
			texts, rows = append(texts, other.texts[code]), rows+other.counts[code]
		}
		isMarkerOrCode := func(text string) bool { return missing.IsMarker(text) || strings.ContainsAny(text, digits) }
		if share(rows, other.present) < 0.4 || slices.ContainsFunc(texts, isMarkerOrCode) {
			continue
		}
		found := c.without(texts, t.tolerance()/4, "values are not among the commonest of "+other.name)
		if t.validate(found) {
			return found.named(c, "not_"+other.name)
		}
	}
	return nil
}
