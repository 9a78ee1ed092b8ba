package infer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

const (
	maxListed    = 40
	maxListedLen = 60
	// established is how often a value must occur to be taken as meant.
	established = 5
)

// valueSet lists the values of a field that has few, all met early and often. A few strays may stand beside them.
func (t *table) valueSet(c *column) *candidate {
	if !c.mayBeClosed() {
		return nil
	}
	counts, present := c.countsOf(t.early)
	listed, rarest := map[int32]bool{}, present
	for code, n := range counts {
		if n >= established && !c.isStray(int32(code)) {
			listed[int32(code)], rarest = true, min(rarest, c.counts[code])
		} else if c.isRareCategory(int32(code), n) {
			listed[int32(code)] = true
		}
	}
	if len(listed) == 0 || len(listed) > maxListed || present < 10*len(listed) || !t.isClosed(c, listed, rarest) {
		return nil
	}
	if !c.words.isCategory() && c.comesInStretches(listed) {
		return nil
	}
	var texts []string
	for code := range listed {
		texts = append(texts, c.texts[code])
	}
	slices.Sort(texts)
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxListedLen }) ||
		len(texts) == 1 && (present < 100 || strings.ContainsAny(texts[0], digits)) ||
		!c.words.isCategory() && areNumbered(texts) {
		return nil
	}
	claim := fmt.Sprintf("values are among the same %d, which all appear early and often", len(texts))
	if len(texts) == 1 {
		claim = "values are the same"
	}
	spec := rule.Spec{Rule: "expected_values", Values: c.scalars(listed)}
	found := c.on(spec, sure, t.formatTolerance(), claim, func(code int32) bool { return listed[code] })
	if c.typ == schema.Text {
		found.guard = quoteName(c.name) + " IN " + quoteList(texts)
	}
	found.weaker = true
	t.spareMisfits(found, c)
	return found
}

// areNumbered reports whether texts are one word with a number, as in pump-1 and pump-2. The next may come any day.
func areNumbered(texts []string) bool {
	const minStem, minCount = 2, 3 // Q1 to Q4 are a scale, and ipv4 and ipv6 a choice
	stem := strings.TrimRight(texts[0], digits)
	return len(stem) >= minStem && len(texts) >= minCount && !strings.ContainsAny(stem, digits) &&
		!slices.ContainsFunc(texts, func(text string) bool {
			return text == stem || strings.TrimRight(text, digits) != stem
		})
}

// comesInStretches reports whether several values each have their turn and never return, as when one series is
// stored after another. The next stretch then brings a new one.
func (c *column) comesInStretches(listed map[int32]bool) bool {
	turns := slices.Compact(slices.DeleteFunc(slices.Clone(c.codes), func(code int32) bool { return !listed[code] }))
	return len(listed) > 1 && len(turns) == len(listed)
}

func (c *column) mayBeClosed() bool {
	if c.masked || !c.whole || c.words.isOpenSet() || c.distinctShare() > 0.2 {
		return false
	}
	if c.typ == schema.Integer {
		isFlag := len(c.texts) == 2 && slices.Contains(c.texts, "0") && slices.Contains(c.texts, "1")
		return c.words.isCategory() || isFlag && c.words.has("is has active enabled deleted")
	}
	return c.typ == schema.Text
}

func (c *column) scalars(codes map[int32]bool) []rule.Scalar {
	var values []rule.Scalar
	for code := range codes {
		if c.typ == schema.Integer {
			values = append(values, *number(c.points[code]))
		} else {
			values = append(values, rule.Scalar{Text: c.texts[code]})
		}
	}
	slices.SortFunc(values, func(a, b rule.Scalar) int { return strings.Compare(a.Text, b.Text) })
	return values
}

// isRareCategory reports whether a rare word is meant: it recurs in earlier and later rows, and is no misspelling.
func (c *column) isRareCategory(code int32, early int) bool {
	return c.typ == schema.Text && c.counts[code] >= established &&
		early >= 2 && early < c.counts[code] && !c.isSlip(code)
}

// isStray reports whether a value of a small set looks like a fault even though it recurs.
func (c *column) isStray(code int32) bool {
	part := share(c.counts[code], c.present)
	return part < 0.001 || part <= 0.006 && c.counts[code] <= 30 || c.isSlip(code)
}

// isSlip reports whether a value is of the wrong type, or is seldom met and is blank, a placeholder or a misspelling
// of a far commoner one.
func (c *column) isSlip(code int32) bool {
	text, part := c.texts[code], share(c.counts[code], c.present)
	return c.misfits[code] ||
		part <= 0.02 && (strings.TrimSpace(text) == "" || missing.IsMarker(text)) ||
		part <= 0.05 && c.isMisspelt(code)
}

// isClosed tells a fixed set with a few strays from the head of an open set, whose values tail off.
func (t *table) isClosed(c *column, listed map[int32]bool, rarest int) bool {
	unexplained := 0
	for code, n := range c.counts {
		code := int32(code)
		if listed[code] || c.isSlip(code) {
			continue
		}
		if unexplained += n; 10*n > rarest || n >= established && !c.isStray(code) {
			return false
		}
	}
	// New values must have stopped coming well before the end of the part that proposes.
	met := map[int32]bool{}
	for _, code := range c.codes[:t.early*3/4] {
		if listed[code] {
			met[code] = true
		}
	}
	// The longer the list, the likelier that there is more to it.
	return len(met) == len(listed) && max(4, len(listed)/2)*unexplained <= rarest
}
