package infer

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
)

// copies describes the sampled rows that equal an earlier one. Rows that share a key and differ may show that it is no
// key, as the lines of an order do. Copies show nothing of the kind, however many there are.
type copies struct {
	// isCopy is nil where count is 0.
	isCopy []bool
	count  int
	// reloaded means that they look like a repeated load: they form a block, chance does not explain them, and
	// nearly all rows that recur do so equally often. times is how often that is.
	reloaded bool
	times    int
}

// findCopies compares the rows by some of their fields.
func (t *table) findCopies(columns []*column) copies {
	tellsRowsApart := func(c *column) bool { return len(c.texts) == t.rows }
	if len(columns) < 2 || len(t.columns) < len(t.container.Fields) || slices.ContainsFunc(columns, tellsRowsApart) {
		return copies{}
	}
	found, occurrences := copies{isCopy: make([]bool, t.rows)}, map[string]int{}
	var content []byte
	var originals []string
	for row := range t.rows {
		content = content[:0]
		for _, c := range columns {
			content = binary.AppendVarint(content, int64(c.codes[row]))
		}
		if occurrences[string(content)]++; occurrences[string(content)] > 1 {
			found.isCopy[row] = true
			found.count++
		} else {
			originals = append(originals, string(content))
		}
	}
	if found.count == 0 {
		return copies{}
	}
	byTimes, recurring := map[int]int{}, 0
	for _, times := range occurrences {
		if times > 1 {
			byTimes[times]++
			recurring++
		}
	}
	byFrequency := func(a, b int) int { return byTimes[a] - byTimes[b] }
	found.times = slices.MaxFunc(slices.Sorted(maps.Keys(byTimes)), byFrequency)
	filled := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.present < t.rows })
	recurs := lists.Map(originals, func(content string) bool { return occurrences[content] > 1 })
	// Equal rows that are meant, such as two tickets in one order, are scattered. A load is one stretch of the rows.
	isBlock := 4*min(countRuns(recurs), countRuns(t.inSourceOrder(found.isCopy))) <= recurring ||
		t.isThinnedBlock(recurs, recurring)
	found.reloaded = isBlock && share(byTimes[found.times], recurring) >= 0.9 &&
		10*t.repeatsByChance(filled...) < float64(found.count)
	return found
}

// isThinnedBlock reports whether the rows that recur are as dense, from the first to the last, as sampling would leave
// a block. A container with a nearly unique field is sampled by that field, which keeps copies together.
func (t *table) isThinnedBlock(recurs []bool, recurring int) bool {
	sampled := share(int64(t.rows), t.total)
	isNearlyUnique := func(c *column) bool { return share(c.stats.Distinct, t.total) > 0.7 }
	if sampled >= 1 || slices.ContainsFunc(t.columns, isNearlyUnique) {
		return false
	}
	first, last := slices.Index(recurs, true), len(recurs)-1
	for !recurs[last] {
		last--
	}
	// This is the chance that both rows of a pair were sampled, given that one was.
	expected := sampled / (2 - sampled)
	return share(recurring, last-first+1) >= 0.75*expected
}

// countRuns counts the unbroken stretches of true.
func countRuns(marks []bool) (runs int) {
	for i, marked := range marks {
		if marked && (i == 0 || !marks[i-1]) {
			runs++
		}
	}
	return runs
}

// inSourceOrder puts the rows' marks in the order in which the source gave the rows.
func (t *table) inSourceOrder(marks []bool) []bool {
	ordered := slices.Clone(marks)
	for row, place := range t.arrival {
		ordered[place] = marks[row]
	}
	return ordered
}

// repeatsAreMeant reports whether the rows that share a key and differ look like the versions of one record, or like
// its lines. Lines agree in some field that seldom agrees by chance, as those of an order do in its date.
func (t *table) repeatsAreMeant(key *column) bool {
	if slices.ContainsFunc(t.columns, (*column).marksVersions) {
		return true
	}
	repeats := key.present - len(key.counts) - t.copies.count
	return repeats > 0 && slices.ContainsFunc(t.columns, func(c *column) bool {
		if c == key || c.present < t.rows || c.chanceOfMatch() > 0.1 {
			return false
		}
		differing := len(groupRows(t.rows, key, c).counts) - len(key.counts)
		return share(differing, repeats) <= 0.1
	})
}

// marksVersions reports whether a field tells when a row is in force, as valid_from and is_current do.
func (c *column) marksVersions() bool {
	return c.typ.IsTemporal() && c.words.has("valid effective snapshot") || c.words.endsIn("current latest")
}

// reloadedRows counts the sampled rows that are put down to a repeated load.
func (t *table) reloadedRows() int {
	if t.copies.reloaded {
		return t.copies.count
	}
	return 0
}

// tellsCopies reports whether it means something that rows which share a key are equal in the other fields too. It
// does not where those may follow from one part of the key, as a price does from a product, unless every row recurs.
func (t *table) tellsCopies(key []*column) bool {
	if len(key) == 1 || 2*t.copies.count >= t.rows {
		return true
	}
	finest := slices.MaxFunc(key, func(a, b *column) int { return len(a.texts) - len(b.texts) })
	return slices.ContainsFunc(t.columns, func(c *column) bool { return len(c.texts) > len(finest.texts) })
}

// repeatsAreCopies reports whether a key would be within a tolerance but for copies.
func (t *table) repeatsAreCopies(key *column, found copies, tolerance float64) bool {
	copied := 0
	for row, isCopy := range found.isCopy {
		if isCopy && key.has(row) {
			copied++
		}
	}
	conflicts := key.present - len(key.counts) - copied
	// A sample holds both rows of a pair the more seldom, the smaller a part of the container it is.
	conflicting := share(2*conflicts, key.present) * share(t.total, int64(t.rows))
	return copied > 0 && copied >= 3*conflicts && conflicting <= tolerance
}
