package rule

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// differenceKind is a way in which a row differs, as seen from side 0.
type differenceKind int

const (
	added differenceKind = iota
	removed
	changed
	repeatedKey
	nullKey
	differenceKinds
)

func (k differenceKind) String() string {
	return [...]string{"added", "removed", "changed", "repeated key", "null key"}[k]
}

// onlyOn is the kind of a row that only one side has.
func onlyOn(side int) differenceKind { return [...]differenceKind{added, removed}[side] }

// difference is a row that differs. Its values have not been masked.
type difference struct {
	kind   differenceKind
	values []schema.Value
	// A changed row has side 0's values above, side 1's here, and the places of those that differ.
	others []schema.Value
	fields []int
}

// tally counts the differences among distinct rows that come grouped by their key.
type tally struct {
	diff   *diff
	method DiffMethod
	// rows counts each side's rows. It is complete unless they were compared in the source.
	rows     [2]int64
	counts   [differenceKinds]int64
	examples [differenceKinds]shortlist
	fields   []fieldTally
	// ambiguousKeys counts the keys that have a difference and are repeated on a side. Clashes holds, for each side,
	// the least of the unequal rows that share such a key. Every method fetches all rows of those keys, and no others
	// are kept, so a key that is chosen by them does not depend on the method.
	ambiguousKeys int64
	clashes       [2]shortlist

	tolerance *Scalar
	// atWarnLevel, if set, counts the same rows under the tolerance of the check's warn level.
	atWarnLevel *tally

	key keyTally
	// types are those of each side's fields. The buffers after it are reused from row to row.
	types     [2][]schema.Type
	values    [2][]schema.Value
	differing []int
}

// keyTally is what has been seen of the current key.
type keyTally struct {
	// first holds each side's first distinct row.
	first [2]version
	times [2]int64
	// surplus counts each side's rows that have no equal on the other.
	surplus [2]int64
	// pending is the first of those rows. It is noted once it is clear that it is not one half of a changed row.
	pending [2]string
	// distinct holds the least of each side's distinct rows, once it has two.
	distinct [2][]string
}

// maxClashes bounds the rows that are kept to choose a better key by.
const maxClashes = 64

func (d *diff) newTally(method DiffMethod) *tally {
	spec := d.env.Spec
	t := d.newTallyWithin(method, spec.Tolerance)
	if spec.Warn != nil && spec.Warn.Tolerance != nil {
		t.atWarnLevel = d.newTallyWithin(method, spec.Warn.Tolerance)
	}
	return t
}

func (d *diff) newTallyWithin(method DiffMethod, tolerance *Scalar) *tally {
	t := &tally{diff: d, method: method, tolerance: tolerance, fields: make([]fieldTally, len(d.paired))}
	t.clashes[0].limit, t.clashes[1].limit = maxClashes, maxClashes
	for kind := range t.examples {
		t.examples[kind].limit = d.env.Examples
	}
	for i := range d.paired {
		t.fields[i].example.limit = min(1, d.env.Examples)
		for side := range t.types {
			t.types[side] = append(t.types[side], d.paired[i].expr(side).Type())
		}
	}
	return t
}

func (t *tally) total() (rows int64) {
	for _, n := range t.counts {
		rows += n
	}
	return rows
}

func (t *tally) unpack(side int, packed string) []schema.Value {
	t.values[side] = unpackValues(t.values[side], packed, t.types[side])
	return t.values[side]
}

// add takes a distinct row of the current key. Rows that both sides hold cancel out.
func (t *tally) add(v version) {
	if t.atWarnLevel != nil {
		t.atWarnLevel.add(v)
	}
	key := &t.key
	for side, times := range v.times {
		if times == 0 {
			continue
		}
		if key.times[side] == 0 {
			key.first[side] = v
		} else {
			t.meetAgain(side, v)
		}
		key.times[side] += times
		surplus := times - v.times[1-side]
		if surplus <= 0 {
			continue
		}
		if key.surplus[side] == 0 {
			key.pending[side] = v.packed[side]
		} else if !t.diff.strictKey {
			t.note(onlyOn(side), 0, side, v.packed[side])
		}
		key.surplus[side] += surplus
	}
}

// meetAgain takes a further distinct row that one side has for the current key.
func (t *tally) meetAgain(side int, v version) {
	first, distinct := &t.key.first[side], &t.key.distinct[side]
	if len(*distinct) == 0 {
		*distinct = append(*distinct, first.packed[side])
	}
	if *distinct = append(*distinct, v.packed[side]); len(*distinct) >= 2*maxClashes {
		*distinct = leastRows(*distinct)
	}
	if v.packed[side] < first.packed[side] { // they come in no fixed order, and the same should be shown each time
		*first = v
	}
}

func leastRows(packed []string) []string {
	slices.Sort(packed)
	return packed[:min(len(packed), maxClashes)]
}

// noteAmbiguousKey takes the current key as one that is repeated and has a difference.
func (t *tally) noteAmbiguousKey() {
	t.ambiguousKeys++
	for side, rows := range t.key.distinct {
		for _, packed := range leastRows(rows) {
			t.clashes[side].offer(difference{values: t.unpack(side, packed)})
		}
	}
}

// endKey judges the current key, all of whose rows have been added.
func (t *tally) endKey() {
	if t.atWarnLevel != nil {
		t.atWarnLevel.endKey()
	}
	key := &t.key
	defer func() { *key = keyTally{} }()
	t.rows[0], t.rows[1] = t.rows[0]+key.times[0], t.rows[1]+key.times[1]
	most, side := max(key.times[0], key.times[1]), 0
	if key.times[0] == 0 {
		side = 1
	}
	switch first := key.first[side]; {
	case t.diff.strictKey && first.hasNullKey:
		t.note(nullKey, key.times[0]+key.times[1], side, first.packed[side])
		return
	case t.diff.strictKey && most > 1:
		t.note(repeatedKey, most, side, first.packed[side])
		return
	case key.surplus == [2]int64{}:
		return
	case most > 1 && t.diff.keySize > 0:
		t.noteAmbiguousKey()
	}
	if key.surplus == [2]int64{1, 1} {
		t.compareFields(t.unpack(0, key.pending[0]), t.unpack(1, key.pending[1]))
		return
	}
	for side, rows := range key.surplus {
		if rows > 0 {
			t.note(onlyOn(side), rows, side, key.pending[side])
		}
	}
}

func (t *tally) note(kind differenceKind, rows int64, side int, packed string) {
	t.counts[kind] += rows
	t.examples[kind].offer(difference{kind: kind, values: t.unpack(side, packed)})
}

func (t *tally) compareFields(mine, theirs []schema.Value) {
	d := t.diff
	t.differing = t.differing[:0]
	for i := d.keySize; i < len(d.paired); i++ {
		if !d.paired[i].same(mine[i], theirs[i], t.tolerance) {
			t.differing = append(t.differing, i)
		}
	}
	if len(t.differing) == 0 {
		return
	}
	example := difference{kind: changed, values: mine, others: theirs, fields: t.differing}
	t.counts[changed]++
	t.examples[changed].offer(example)
	for _, i := range t.differing {
		t.fields[i].add(&d.paired[i], mine[i], theirs[i])
		t.fields[i].example.offer(example)
	}
}

// fieldTally says how one field's values changed from side 0 to side 1.
type fieldTally struct {
	FieldChanges
	// largest is the largest change of a number, or of a time in seconds.
	largest float64
	example shortlist
}

func (f *fieldTally) add(p *pairing, from, to schema.Value) {
	f.Changed++
	switch {
	case to.IsNull():
		f.ToNull++
	case from.IsNull():
		f.FromNull++
	case from.Type.IsNumeric() && to.Type.IsNumeric():
		f.moveBy(numberChange(from, to))
	case from.Type.IsTemporal() && to.Type.IsTemporal():
		a, okA := from.Time(p.zones[0])
		b, okB := to.Time(p.zones[1])
		if okA && okB {
			f.moveBy(float64(b.Unix()-a.Unix()) + float64(b.Nanosecond()-a.Nanosecond())/float64(time.Second))
		}
	case strings.TrimSpace(from.Text) == strings.TrimSpace(to.Text):
		f.SpacesOnly++
	case strings.EqualFold(from.Text, to.Text):
		f.CaseOnly++
	}
}

// numberChange subtracts exactly where two numbers are too close for floats to tell apart.
func numberChange(from, to schema.Value) float64 {
	const closeness = 1e-9
	a, _ := from.Float()
	b, _ := to.Float()
	if math.Abs(b-a) > closeness*math.Abs(a) {
		return b - a
	}
	x, isFiniteX := from.Rat()
	y, isFiniteY := to.Rat()
	if !isFiniteX || !isFiniteY {
		return b - a
	}
	change, _ := y.Sub(y, x).Float64()
	return change
}

func (f *fieldTally) moveBy(change float64) {
	if change > 0 {
		f.Increased++
	} else if change < 0 {
		f.Decreased++
	}
	if size := math.Abs(change); size > f.largest && !math.IsInf(size, 0) {
		f.largest = size
	}
}

// shortlist keeps the differences with the least keys, so that the examples do not depend on the order of reading.
type shortlist struct {
	limit int
	// kept has its first limit entries in order once isFull is set.
	kept   []difference
	isFull bool
}

func (s *shortlist) offer(d difference) {
	if s.limit == 0 || s.isFull && compareDifferences(d, s.kept[s.limit-1]) >= 0 {
		return
	}
	d.values, d.others, d.fields = cloneValues(d.values), cloneValues(d.others), slices.Clone(d.fields)
	if s.kept = append(s.kept, d); len(s.kept) >= 2*s.limit {
		s.kept, s.isFull = s.sorted(), true
	}
}

func (s *shortlist) sorted() []difference {
	slices.SortFunc(s.kept, compareDifferences)
	return s.kept[:min(len(s.kept), s.limit)]
}

func compareDifferences(a, b difference) int {
	return slices.CompareFunc(a.values, b.values, compareValues)
}

// compareValues orders numbers by size and all else by its text.
func compareValues(a, b schema.Value) int {
	if a.Type.IsNumeric() && b.Type.IsNumeric() {
		x, _ := a.Float()
		y, _ := b.Float()
		if order := cmp.Compare(x, y); order != 0 {
			return order
		}
	}
	return cmp.Or(strings.Compare(a.Text, b.Text), cmp.Compare(a.Type, b.Type))
}
