package infer

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
)

// spareSubgroups leaves out of a rule the kinds of row that break it as a matter of course, such as the totals among
// counties. Slips fall anywhere, while such rows share a value in another field that hardly any other row has.
// A time or a load stamp explains nothing, since a bad load is a fault.
func (t *table) spareSubgroups(c *candidate) {
	expectsMany := c.tolerance > 0.1
	if t.level == Thorough || c.certain || expectsMany ||
		c.judge == nil || c.spec.Field == "" || c.isVague() || len(c.broken) < established {
		return
	}
	var best *column
	var bestTexts []string
	maxRows := 0
	for _, other := range t.where(maxRelated, (*column).mayNameSubgroups) {
		if texts, rows := other.valuesThatBreak(c); other.name != c.spec.Field && rows > maxRows {
			best, bestTexts, maxRows = other, texts, rows
		}
	}
	if 2*maxRows < len(c.broken) {
		return
	}
	condition := "concat(" + quoteName(best.name) + ", '') NOT IN " + quoteList(bestTexts)
	c.narrow(condition, func(row int) bool {
		return !best.has(row) || !slices.Contains(bestTexts, best.texts[best.codes[row]])
	})
	c.broken = slices.DeleteFunc(c.broken, func(row int) bool { return c.judge(row) != breaks })
}

func (c *column) mayNameSubgroups() bool {
	isExact := c.typ == schema.Text || c.typ == schema.Integer
	return isExact && c.whole && !c.masked && !c.isLoadStamp() && len(c.texts) > 1
}

// valuesThatBreak lists the few recurring values whose rows nearly all break a rule, and counts those rows.
func (c *column) valuesThatBreak(found *candidate) (texts []string, rows int) {
	const maxValues = 3
	broken := map[int32]int{}
	for _, row := range found.broken {
		if c.has(row) {
			broken[c.codes[row]]++
		}
	}
	for code, n := range broken {
		// Equal amounts make no kind of row, unless they are none at all.
		isKind := c.typ == schema.Text || len(c.texts) <= maxListed || c.words.isLabel() || c.points[code] == 0
		if isKind && n >= established && share(n, c.counts[code]) >= 0.7 && len(c.texts[code]) <= maxListedLen {
			texts, rows = append(texts, c.texts[code]), rows+n
		}
	}
	if len(texts) > maxValues {
		return nil, 0
	}
	slices.Sort(texts)
	return texts, rows
}
