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

// findConventions notes the markers by which each field is in the habit of writing a missing value. One that is a
// habit of some field of numbers or times is so in all of them.
func (t *table) findConventions() {
	const habitualShare, habitualCount = 0.02, 10
	isHabit := func(c *column, code int) bool {
		return c.counts[code] >= habitualCount || share(c.counts[code], c.present) >= habitualShare
	}
	shared := map[string]bool{}
	for _, c := range t.columns {
		for code, text := range c.texts {
			if c.misfits[code] && isHabit(c, code) {
				shared[text] = true
			}
		}
	}
	for _, c := range t.columns {
		for code, text := range c.texts {
			if (isHabit(c, code) || shared[text]) && c.isMarker(int32(code)) {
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
	found.narrow(c.noneOf(markers), func(row int) bool { return !c.has(row) || !slices.Contains(markers, c.texts[c.codes[row]]) })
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
	return c.without(rare, t.formatTolerance(), "values are more than a placeholder for a missing one").named(c, "placeholders")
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

// isMeantAmongNumbers reports whether a text that is no plain number is still the kind of thing that tables put
// among them on purpose: a fraction among whole numbers, an open or closed range, 12A, or the label of a total.
func isMeantAmongNumbers(text string) bool {
	return meantText().MatchString(strings.ToLower(strings.TrimSpace(text)))
}

var meantText = lazyPattern(`^(-?\d*\.\d+|[<>≤≥]=? ?[\d.,]+|[\d.,]+ ?[+*]|\d+ ?(-|–|to) ?\d+|\d+[a-d]|(grand |sub)?totals?|all( \pL+)?|other|overall)$`)
