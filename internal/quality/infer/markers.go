package infer

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// isMarker reports whether a value stands for a missing one.
func (c *column) isMarker(code int32) bool {
	if c.misfits[code] {
		return missing.IsMarkerAmongNumbers(c.texts[code])
	}
	return c.typ == schema.Text && missing.IsMarker(c.texts[code])
}

// isHabit reports whether a value occurs too often to be a slip.
func (c *column) isHabit(code int32) bool {
	const habitualShare, habitualCount = 0.02, 10
	return c.counts[code] >= habitualCount || share(c.counts[code], c.present) >= habitualShare
}

// findConventions notes the markers by which each field is in the habit of writing a missing value. One that is a
// habit of some field of numbers or times is so in all of them.
func (t *table) findConventions() {
	shared := map[string]bool{}
	for _, c := range t.columns {
		for code, text := range c.texts {
			if c.misfits[code] && c.isHabit(int32(code)) {
				shared[text] = true
			}
		}
	}
	for _, c := range t.columns {
		for code, text := range c.texts {
			if (c.isHabit(int32(code)) || shared[text]) && c.isMarker(int32(code)) {
				c.convention = append(c.convention, text)
				c.awaitsNulls = c.awaitsNulls || shared[text]
			}
		}
		slices.Sort(c.convention)
	}
}

// markers lists the texts in a field that stand for a missing value, by convention or not.
func (c *column) markers() (texts []string) {
	for code, text := range c.texts {
		if c.isMarker(int32(code)) {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return texts
}

// spare leaves the rows with some markers out of a rule that they would break.
func (c *column) spare(found *candidate, markers []string) {
	if len(markers) == 0 {
		return
	}
	found.narrow(c.noneOf(markers), func(row int) bool {
		return !c.has(row) || !slices.Contains(markers, c.texts[c.codes[row]])
	})
}

// noneOf is the condition that a field is not written as one of some texts.
func (c *column) noneOf(texts []string) string {
	if c.typ == schema.Text {
		return quoteName(c.name) + " NOT IN " + quoteList(texts)
	}
	return "concat(" + quoteName(c.name) + ", '') NOT IN " + quoteList(texts)
}

// disguisedNulls finds the markers that are too rare to be their field's convention.
func (t *table) disguisedNulls(c *column) *candidate {
	rare := slices.DeleteFunc(c.markers(), func(text string) bool { return slices.Contains(c.convention, text) })
	if len(rare) == 0 {
		return nil
	}
	return c.without(rare, t.formatTolerance(), "values are more than a placeholder for a missing one").
		named(c, "placeholders")
}

// nullMarkers warns once of all the typed fields of a text file whose convention Assay could read as NULL.
func (t *table) nullMarkers() *candidate {
	spec := rule.Spec{Rule: "no_null_markers", Severity: rule.Warn}
	var texts []string
	for _, c := range t.columns {
		if c.lax && c.typ != schema.Text && len(c.convention) > 0 {
			spec.Fields, texts = append(spec.Fields, c.name), append(texts, c.convention...)
		}
	}
	if len(texts) == 0 || t.container.Kind != schema.FilePattern {
		return nil
	}
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		spec.Values = append(spec.Values, rule.Scalar{Text: text})
	}
	return &candidate{
		spec: spec, name: "null_markers", trust: possible, suspect: true,
		evidence: "These texts recur among numbers or times, so they are taken as missing values and fail no other check.",
	}
}

var (
	// wordText matches a word or two, or a short code such as B1. A date with its month spelled out does not match.
	wordText = lazyPattern(`^[<>]?(\pL[\pL ./'-]{0,23}|\pL{1,2}-?\d{1,2})$`)
	// errorText matches what programs write where they could not work a value out.
	errorText = lazyPattern(`(?i)\b(err|error|invalid|overflow|inf|infinity)\b`)
)

// isRecurringWord reports whether a text among numbers or times is the field's own way to say something, as G is among
// floors. It must recur throughout the rows, since one that fills a short stretch is a bad load.
func (t *table) isRecurringWord(c *column, code int32) bool {
	const minCount, minSpan = 3, 1.0 / 3
	text := strings.TrimSpace(c.texts[code])
	if c.counts[code] < minCount || !c.isHabit(code) || !wordText().MatchString(text) || errorText().MatchString(text) {
		return false
	}
	first, last := slices.Index(c.codes, code), t.rows-1
	for c.codes[last] != code {
		last--
	}
	// Rows without a time may be sorted by kind, so there only a word that is new in the later rows is held
	// against them.
	return share(last-first, t.rows) >= minSpan || first < t.early && t.clock() == nil
}

// wordsAmongValues lists the recurring words of a field of another type than text. Markers are not among them.
func (t *table) wordsAmongValues(c *column) (texts []string) {
	for code, text := range c.texts {
		if c.misfits[code] && !c.isMarker(int32(code)) && t.isRecurringWord(c, int32(code)) {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return texts
}

// ownWords warns of a field's recurring words. That leaves is_type free to fail on any other text.
func (t *table) ownWords(c *column) *candidate {
	texts := t.wordsAmongValues(c)
	if len(texts) == 0 {
		return nil
	}
	return c.without(texts, 1,
		"values are not a word that recurs in place of one, which may be the field's convention").named(c, "words")
}

// isMeantAmongNumbers reports whether a text that is no plain number is still the kind of thing that tables put
// among them on purpose: a fraction among whole numbers, an open or closed range, 12A, or the label of a total.
func isMeantAmongNumbers(text string) bool {
	return meantText().MatchString(strings.ToLower(strings.TrimSpace(text)))
}

var meantText = lazyPattern(`^(-?\d*\.\d+|[<>≤≥]=? ?[\d.,]+|[\d.,]+ ?[+*]|\d+ ?(-|–|to) ?\d+|\d+[a-d]|(grand |sub)?totals?|all( \pL+)?|other|overall)$`)
