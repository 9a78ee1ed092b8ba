package infer

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func (c *column) notNull(trust, tolerance float64, claim string) *candidate {
	return &candidate{
		spec: rule.Spec{Rule: "not_null", Field: c.name}, trust: trust, tolerance: tolerance, claim: claim,
		judge: func(row int) verdict { return holds(c.has(row)) },
	}
}

// presence asks for a value in a field that nearly always has one.
func (t *table) presence(c *column) *candidate {
	if field, _ := t.container.Field(c.name); !field.Nullable && c.stats.Nulls == 0 {
		found := c.notNull(declared, 1, "")
		found.evidence = "The source declares that it is never NULL."
		return found
	}
	isOwnKey := c == t.ownKey()
	if t.rows < MinRows && !isOwnKey || c.awaitsNulls {
		return nil
	}
	found := c.notNull(sure, t.tolerance(), "rows have a value")
	found.certain = namesOwnKey(c.words, t.container)
	switch {
	case isOwnKey && (c == t.columns[0] || c.words.endsIn("id")):
		// A field that is mostly empty may be one that only some kinds of row have.
		found.tolerance, found.suspectUpTo = 0.5, 1
	case isOwnKey, t.leadsAsKey(c):
		found.suspectUpTo = 0.5
	}
	return found
}

// fillRate watches a field that is often NULL for becoming much more so.
func (t *table) fillRate(c *column) *candidate {
	_, earlyPresent := c.countsOf(t.early)
	early, late := share(earlyPresent, t.early), share(c.present-earlyPresent, t.rows-t.early)
	filled := 1 - share(c.stats.Nulls, t.total)
	noise := math.Sqrt(filled * (1 - filled) / float64(t.rows-t.early))
	least := math.Floor(100*(filled-max(0.15*filled, 3*noise))) / 100
	if t.rows < 100 || c.awaitsNulls || c == t.ownKey() ||
		1-filled <= t.tolerance() || least < 0.05 || math.Abs(early-late) > 3*noise+0.02 {
		return nil
	}
	return &candidate{
		spec: rule.Spec{
			Rule: "metric", Field: c.name, Aggregate: "null_percent", Max: number(math.Round(100 * (1 - least))),
		},
		trust: possible, evidence: "It is NULL in " + percent(1-filled) + " of the rows, earlier and later alike.",
	}
}

func percent(fraction float64) string { return numberText(significant(100*fraction, 2)) + "%" }

func (t *table) notEmpty(c *column) *candidate {
	return c.on(rule.Spec{Rule: "not_empty"}, likely, t.tolerance(), "values hold more than white space",
		func(code int32) bool { return strings.TrimSpace(c.texts[code]) != "" })
}

// without makes the rule that some texts do not occur.
func (c *column) without(texts []string, tolerance float64, claim string) *candidate {
	slices.Sort(texts)
	isListed := func(text string) bool {
		_, listed := slices.BinarySearch(texts, text)
		return listed
	}
	return c.unless(isListed, c.noneOf(texts), tolerance, claim)
}

// unless makes the rule of a condition that rules out a kind of fault.
func (c *column) unless(isFault func(text string) bool, condition string, tolerance float64, claim string) *candidate {
	spec := rule.Spec{Rule: "satisfies_expression", Expression: condition}
	found := c.on(spec, possible, tolerance, claim, func(code int32) bool { return !isFault(c.texts[code]) })
	found.spec.Field, found.guard = "", condition
	return found
}

// conditionalPresence finds a field that has a value in some states of a row and none in the others, as a shipping
// date does.
func (t *table) conditionalPresence(c *column) *candidate {
	const maxStates, minStateRows = 12, 20
	if share(t.rows-c.present, t.rows) <= t.tolerance() {
		return nil
	}
	isState := func(s *column) bool { return s != c && s.typ == schema.Text && len(s.texts) <= maxStates }
	for _, state := range t.where(maxRelated, isState) {
		rows, _ := state.countsOf(t.early)
		filled := make([]int, len(rows))
		for row := range t.early {
			if state.has(row) && c.has(row) {
				filled[state.codes[row]]++
			}
		}
		var full []string
		explained, allFilled := 0, 0
		for code, n := range rows {
			allFilled += filled[code]
			if n >= minStateRows && share(n-filled[code], n) <= t.tolerance() {
				full, explained = append(full, state.texts[code]), explained+filled[code]
			}
		}
		if len(full) > 0 && share(explained, allFilled) >= 0.9 {
			slices.Sort(full)
			found := c.notNull(likely, t.tolerance(),
				"rows with such a "+state.name+" have a value, which other rows seldom do")
			found.narrow(quoteName(state.name)+" IN "+quoteList(full), func(row int) bool {
				return state.has(row) && slices.Contains(full, state.texts[state.codes[row]])
			})
			return found
		}
	}
	return nil
}
