package infer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/typo"
)

const digits = "0123456789"

// commonCodes lists the values that a rare one may be a misspelling of, commonest first.
func (c *column) commonCodes() []int32 {
	const kept = 200
	if c.common != nil {
		return c.common
	}
	c.common = []int32{}
	for code, n := range c.counts {
		if n >= established {
			c.common = append(c.common, int32(code))
		}
	}
	slices.SortStableFunc(c.common, func(a, b int32) int { return cmp.Compare(c.counts[b], c.counts[a]) })
	c.common = c.common[:min(kept, len(c.common))]
	return c.common
}

// isMisspelt reports whether a value is nearly the same as one that is many times commoner.
func (c *column) isMisspelt(code int32) bool {
	const timesCommoner = 8
	if c.typ != schema.Text {
		return false
	}
	for _, other := range c.commonCodes() {
		if c.counts[other] < timesCommoner*c.counts[code] {
			break
		}
		if alike(c.texts[code], c.texts[other], c.counts[other] >= 40*c.counts[code] && c.counts[code] < established) {
			return true
		}
	}
	return false
}

// alike reports whether two texts differ only in case and spacing, or by a slip of the keyboard. Texts that differ
// in a number name different things, and so do short ones, unless the one is very much rarer.
func alike(rare, common string, farRarer bool) bool {
	a, b := typo.Fold(rare), typo.Fold(common)
	if slices.Equal(a, b) {
		return len(a) > 0
	}
	slips := min(1+len(b)/6, 12)
	if len(b) < 5 && !farRarer || len(b) < 2 || !typo.WithinEdits(a, b, slips) {
		return false
	}
	notDigit := func(r rune) bool { return !unicode.IsDigit(r) }
	if slices.Equal(
		slices.DeleteFunc(slices.Clone(a), unicode.IsDigit), slices.DeleteFunc(slices.Clone(b), unicode.IsDigit),
	) {
		return false
	}
	// Where letters differ too, digits may be lost but not changed: "1o5" is a slip for "105", "b7" is none for "a8".
	return isSubsequence(slices.DeleteFunc(a, notDigit), slices.DeleteFunc(b, notDigit)) ||
		!strings.ContainsAny(common, digits)
}

func isSubsequence(part, whole []rune) bool {
	for _, r := range whole {
		if len(part) > 0 && part[0] == r {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// misspellings finds the rare variants of common values, in a field whose values nearly all recur. In one with
// many rare values, such as names, two that are alike are no sign of a fault.
// It lists only those that no other rule reports.
func (t *table) misspellings(c *column, others []*candidate) *candidate {
	const maxRare, maxVariants = 2000, 200
	if c.typ != schema.Text || c.masked || !c.whole || c.typicalCount() < established || len(c.texts) > maxRare {
		return nil
	}
	reported := map[int32]bool{}
	for _, other := range others {
		if slices.Contains(judgedBy(other.spec), c.name) {
			for _, row := range other.broken {
				reported[c.codes[row]] = true
			}
		}
	}
	var variants []string
	rare, rareVariants, typical := 0, 0, c.typicalCount()
	for code, n := range c.counts {
		misspelt := c.isMisspelt(int32(code))
		if misspelt && n*3 <= typical && !reported[int32(code)] {
			variants = append(variants, c.texts[code])
		}
		if n <= 2 {
			rare++
			if misspelt {
				rareVariants++
			}
		}
	}
	if len(variants) == 0 || len(variants) > maxVariants || 3*rareVariants < rare {
		return nil
	}
	return c.without(variants, t.formatTolerance(), "values are not a rare misspelling of a common one").
		named(c, "misspellings")
}
