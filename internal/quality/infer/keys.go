package infer

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// keys gives the declared keys, and looks for others. The first is the one that best identifies a record.
func (t *table) keys() []*candidate {
	var found []*candidate
	for _, key := range slices.Concat([][]string{t.container.PrimaryKey}, t.container.UniqueKeys) {
		if len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return t.column(name) == nil }) {
			found = append(found, &candidate{
				spec:      uniqueSpec(key),
				trust:     declared,
				tolerance: 1,
				evidence:  "The source declares it as a key.",
			})
		}
	}
	// An own key that many rows repeat is kept to warn of them, but the search goes on for a better one.
	var doubtful []*candidate
	if len(found) == 0 {
		switch key := t.namedKey(); {
		case key == nil:
		case share(len(key.broken), t.rows) > key.tolerance && t.reloadedRows() == 0:
			doubtful = append(doubtful, key)
		default:
			found = append(found, key)
		}
	}
	if t.rows < MinRows {
		return append(found, doubtful...)
	}
	for _, c := range t.columns {
		isOnField := func(key *candidate) bool { return key.spec.Field == c.name }
		isKnown := slices.ContainsFunc(slices.Concat(found, doubtful), isOnField)
		if !isKnown && t.mayBeKey(c, len(found) == 0) {
			found = append(found, present(t.singleKey(c))...)
		}
	}
	if len(found) == 0 && len(t.columns) == len(t.container.Fields) {
		found = t.combinedKeys()
		// A part of a combined key is meant to repeat, unless its rows were loaded twice.
		doubtful = slices.DeleteFunc(doubtful, func(part *candidate) bool {
			return part.suspectUpTo < 1 && slices.ContainsFunc(found, func(key *candidate) bool {
				return key.trust > possible && slices.Contains(key.spec.Fields, part.spec.Field)
			})
		})
	}
	return append(found, doubtful...)
}

// singleKey tries a field that may be a key.
func (t *table) singleKey(c *column) *candidate {
	key := t.unique(c)
	key.weaker = c != t.columns[0] && !namesOwnKey(c.words, t.container)
	if !t.validate(key) {
		return nil
	}
	key.certain = c.words.isKey() || c.stats.Personal != "" || c.typ == schema.UUID ||
		t.isCertainRepeat([]*column{c}, key.broken)
	return key
}

// maxRepeated is the share of rows with the same key and other contents beyond which a field is no key,
// whatever its name.
const maxRepeated = 1.0 / 3

// ownKey is the field that is called id or is named after its container, or nil.
func (t *table) ownKey() *column {
	field, _ := keyOf(t.container)
	if c := t.column(field.Name); c != nil && c.present >= 2 && namesOwnKey(c.words, t.container) {
		return c
	}
	return nil
}

// leadsAsKey reports whether a field comes first, is named like a key and repeats only in reloaded rows.
func (t *table) leadsAsKey(c *column) bool {
	return c == t.columns[0] && c.words.isKey() && len(c.texts)+t.reloadedRows() >= c.present
}

// seldomRepeats reports whether nine tenths of a field's values are distinct, if rows that were loaded
// again count once.
func (t *table) seldomRepeats(c *column) bool {
	if reloaded := t.reloadedRows(); reloaded > 0 {
		return share(len(c.texts), max(1, c.present-reloaded)) >= 0.9
	}
	return share(c.stats.Distinct, t.total-c.stats.Nulls) >= 0.9
}

// lineNumberOf finds the field that numbers the rows which share a key, as the lines of an order or the versions of
// a record are numbered. It is nil where the key repeats only in copies.
func (t *table) lineNumberOf(key *column) *column {
	for _, c := range t.columns {
		if c == key || c.typ != schema.Integer || c.distinctShare() > 0.5 ||
			!c.words.has("line lineno position pos seq sequence version revision") {
			continue
		}
		pairs := groupRows(t.rows, key, c)
		if len(pairs.counts) > len(key.counts) && len(pairs.counts)+t.copies.count >= key.present {
			return c
		}
	}
	return nil
}

// combinedKeys looks for fields that identify a row together. Rows that are loaded twice differ in their load
// stamps, so a key does without those where it can. It cannot where each load is a snapshot of the same records.
func (t *table) combinedKeys() []*candidate {
	isContent := func(c *column) bool { return !c.isLoadStamp() }
	if key := t.compositeKey(isContent); key != nil {
		return []*candidate{key}
	}
	content := t.wholeRow(isContent)
	if !slices.ContainsFunc(t.columns, (*column).isLoadStamp) {
		return present(content)
	}
	if content != nil {
		content.tolerance, content.certain = max(content.tolerance, reloadedShare), true
		content.suspectUpTo = max(content.suspectUpTo, reloadedShare)
	}
	anyColumn := func(*column) bool { return true }
	stamped := t.compositeKey(anyColumn)
	if content != nil && t.validate(content) {
		return present(stamped, content)
	}
	return present(cmp.Or(stamped, t.wholeRow(anyColumn)))
}

// reloadedShare is the most rows that are put down to a double load when they repeat but for their load stamps.
const reloadedShare = 0.25

// isLoadStamp reports whether a field tells of the load that brought a row, and not of the record itself.
func (c *column) isLoadStamp() bool {
	const loading = "load loaded ingest ingested ingestion insert inserted import imported etl elt batch " +
		"sync synced extract extracted export exported dw dwh airbyte fivetran sdc dlt"
	if slices.Contains([]string{"sourcefile", "sourcefilename", "srcfile", "runid", "dagrunid"}, c.words.joined()) {
		return true
	}
	return c.words.has(loading) &&
		(c.typ.IsTemporal() || c.words.isKey() || c.words.endsIn("batch at ts timestamp file"))
}

// namedKey takes a field that is called id, or is named after its container, at its word: it needs few rows, and
// stands more repeats.
func (t *table) namedKey() *candidate {
	c := t.ownKey()
	if c == nil || !c.whole {
		return nil
	}
	parts := []*column{c}
	if line := t.lineNumberOf(c); line != nil {
		parts = append(parts, line)
	}
	key, groups := certain(t.unique(parts...), maxRepeated), groupRows(t.rows, parts...)
	if t.rows >= MinRows/2 {
		key.tolerance = max(0.1, share(2, t.rows))
	}
	switch {
	case t.repeatsAreCopies(groups, t.copies, key.tolerance):
		key.tolerance = 1
	case t.isLoadedTwice(groups):
		key.suspectUpTo = 1
	case len(parts) == 1 && share(c.stats.Distinct, t.total-c.stats.Nulls) < 1-maxRepeated:
		return nil // which spares the source a query
	case t.repeatsAreMeant(groups):
		key.suspectUpTo = key.tolerance
	}
	if !t.validate(key) {
		return nil
	}
	return key
}

// isLoadedTwice reports whether the rows that share a key are pairs that differ only in their load stamps. That is a
// double load, or else two snapshots of the same records.
func (t *table) isLoadedTwice(key *column) bool {
	content := t.where(len(t.columns), func(c *column) bool { return !c.isLoadStamp() })
	if len(content) == len(t.columns) {
		return false
	}
	found := t.findCopies(content)
	return found.times == 2 && t.repeatsAreCopies(key, found, 0)
}

func uniqueSpec(key []string) rule.Spec {
	if len(key) == 1 {
		return rule.Spec{Rule: "unique", Field: key[0]}
	}
	return rule.Spec{Rule: "unique", Fields: key}
}

// mayBeKey tells a field that is meant to be unique from one that has only happened to be, such as a price, a name
// or a reference to a large table.
func (t *table) mayBeKey(c *column, first bool) bool {
	if !c.whole || !t.seldomRepeats(c) || share(c.present, t.rows) < 0.9 {
		return false
	}
	leads := first && c == t.columns[0]
	if namesOwnKey(c.words, t.container) || c.words.joined() == "uuid" || c.words.joined() == "guid" {
		return true
	}
	// Away from the front, a few repeats are more likely a reference that seldom recurs than a key with faults.
	unrivalled := leads || first && len(c.texts)+t.reloadedRows() >= c.present && t.rows >= 100
	switch c.typ {
	case schema.Integer:
		points := c.pointsOf(0, t.rows)
		dense := len(points) > 0 && points[len(points)-1]-points[0] < 1.2*float64(t.total)
		return c.words.isKey() && (unrivalled || first && dense) || leads && dense
	case schema.UUID:
		return unrivalled
	case schema.Text:
		if c.stats.Personal != "" { // in a table of orders, a customer's address will come again
			return leads || t.rows >= 100 && wordsOf(entityOf(t.container)).has("user customer account member")
		}
		return c.words.isKey() && !c.words.has("zip postal post phone") && unrivalled
	case schema.Date, schema.Timestamp, schema.TimestampTZ:
		return leads && t.isRegular(c)
	}
	return false
}

// isRegular reports whether a field's times follow each other at a fixed step, as in a time series.
func (t *table) isRegular(c *column) bool {
	points := slices.Compact(c.pointsOf(0, t.rows))
	steps := map[float64]int{}
	most := 0
	for i := 1; i < len(points); i++ {
		step := points[i] - points[i-1]
		steps[step]++
		most = max(most, steps[step])
	}
	return share(most, len(points)) >= 0.7
}

func (t *table) unique(columns ...*column) *candidate {
	groups := groupRows(t.rows, columns...)
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	claim := "values occur only once"
	if len(columns) > 1 {
		claim = "rows differ from every other in these fields"
	}
	// Both rows of a repeat fail, so twice the usual share is let through.
	found := &candidate{spec: uniqueSpec(names), trust: sure, tolerance: 2 * t.tolerance(), claim: claim,
		judge: func(row int) verdict {
			if !groups.has(row) {
				return ignored
			}
			return holds(groups.counts[groups.codes[row]] == 1)
		}}
	if t.copies.reloaded && t.tellsCopies(columns) && t.repeatsAreCopies(groups, t.copies, found.tolerance) {
		found.tolerance, found.suspectUpTo = 1, 1
	}
	return found
}

// groupRows gives a column whose codes stand for the combinations of others. A combination with a NULL is missing.
func groupRows(rows int, columns ...*column) *column {
	combined := columns[0]
	for _, next := range columns[1:] {
		pairs := map[[2]int32]int32{}
		grouped := &column{codes: make([]int32, rows)}
		for row := range rows {
			if !combined.has(row) || !next.has(row) {
				grouped.codes[row] = nullCode
				continue
			}
			pair := [2]int32{combined.codes[row], next.codes[row]}
			code, seen := pairs[pair]
			if !seen {
				code = int32(len(pairs))
				pairs[pair], grouped.counts = code, append(grouped.counts, 0)
			}
			grouped.codes[row] = code
			grouped.counts[code]++
			grouped.present++
		}
		combined = grouped
	}
	return combined
}

// repeatsByChance is how many pairs of sampled rows would agree in all the columns if these were unrelated.
func (t *table) repeatsByChance(columns ...*column) float64 {
	pairs := float64(t.rows) * float64(t.rows-1) / 2
	for _, c := range columns {
		pairs *= c.chanceOfMatch()
	}
	return pairs
}

// repeatsByMatchesSeen is repeatsByChance without its caution, which takes a field to have no more values than
// the sample has rows.
func (t *table) repeatsByMatchesSeen(columns []*column) float64 {
	all := float64(t.rows) * float64(t.rows-1) / 2
	pairs := all
	for _, c := range columns {
		matches := 1.0
		for _, count := range c.counts {
			matches += float64(count) * float64(count-1) / 2
		}
		pairs *= matches / all
	}
	return pairs
}

// compositeKey finds two or three labelling fields that repeat together far less than chance would have it.
func (t *table) compositeKey(eligible func(*column) bool) *candidate {
	const maxParts = 7
	reloaded := t.reloadedRows()
	originals := t.rows - reloaded
	parts := t.where(maxParts, func(c *column) bool {
		labels := c.typ == schema.Text || c.typ == schema.UUID || c.typ.IsTemporal() ||
			c.typ == schema.Integer && (c.words.isLabel() || c.words.has("line month week day hour"))
		return labels && eligible(c) && c.whole && c.present == t.rows &&
			len(c.texts) > 1 && share(len(c.texts), originals) < 0.9
	})
	for size := 2; size <= 3; size++ {
		for _, key := range subsets(parts, size) {
			found := t.unique(key...)
			if !t.validate(found) {
				continue
			}
			byChance := t.repeatsByChance(key...) * math.Pow(share(originals, t.rows), 2)
			unexplained := len(found.broken)
			if found.suspectUpTo > 0 {
				unexplained = max(0, unexplained-2*reloaded)
			}
			if byChance >= 10*float64(1+unexplained) {
				found.trust, found.certain = likely, t.isCertainRepeat(key, found.broken)
				return found
			}
		}
	}
	return nil
}

// wholeRow finds repeated rows in a container without a key, where chance alone would not repeat one.
func (t *table) wholeRow(eligible func(*column) bool) *candidate {
	const maxParts, growth = 16, 10.0
	parts := t.where(maxParts, func(c *column) bool {
		return eligible(c) && c.whole && !c.typ.IsOpaque() && c.present == t.rows && len(c.texts) > 1
	})
	chance := t.repeatsByChance(parts...)
	if len(parts) >= 3 && slices.ContainsFunc(t.columns, func(c *column) bool { return !eligible(c) }) {
		chance = t.repeatsByMatchesSeen(parts)
	}
	scale := growth * share(t.total, int64(t.rows)) * share(t.rows-t.reloadedRows(), t.rows)
	if len(parts) < 2 || chance*scale*scale > 0.05 {
		return nil
	}
	found := t.unique(parts...)
	found.trust, found.name = possible, "duplicate_rows"
	if t.copies.reloaded { // without a key, equal rows may be meant
		found.tolerance, found.suspectUpTo = 2*t.tolerance(), 1
	}
	return found
}

// subsets lists the ways to pick size items, in order.
func subsets[T any](items []T, size int) [][]T {
	if size == 0 {
		return [][]T{nil}
	}
	var all [][]T
	for i, item := range items {
		for _, rest := range subsets(items[i+1:], size-1) {
			all = append(all, append([]T{item}, rest...))
		}
	}
	return all
}

// soundKey names the first key that no row lacks or repeats.
func (t *table) soundKey(confirmed []*candidate) []string {
	for _, c := range confirmed {
		if c.spec.Rule == "unique" && c.trust > possible && c.failing == 0 && c.asserted == t.total {
			return c.spec.Judged()
		}
	}
	return nil
}
