package rule

import (
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

// A key is sought among the likeliest fields, and has at most maxKeySize of them.
const (
	maxKeyFields = 12
	maxKeySize   = 4
)

var (
	identifierName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:(^|[^a-z])(id|key|pk|uuid|guid)$|^id[^a-z])|[a-z](Id|ID|Key)$`)
	})
	keyPartName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|[^a-z])(code|no|nr|num|number|line|seq|sku|version|date|day|month|year)$`)
	})
)

// keyCandidate is a set of fields, by their places in diff.paired, that tells the sampled rows of a side apart.
type keyCandidate struct {
	fields []int
	// cost is low for fields that people use as keys, and overlap counts the values that both samples have.
	cost, overlap int
}

// keySearch looks for a key in the samples. A wrong key cannot make unequal containers equal: it only shows a changed
// row as one that each side lacks.
type keySearch struct {
	// hashes holds, for each side and each distinct row, the hash of each value. That of NULL is 0.
	hashes [2][][]uint64
	costs  []int
	found  []keyCandidate
}

// discoverKey gives the likeliest key, or nil. Clashes are further rows of each side that it must tell apart.
func (d *diff) discoverKey(clashes [2][][]schema.Value) []int {
	var search keySearch
	seed := maphash.MakeSeed()
	for side, s := range d.samples {
		search.hashes[side] = d.hashDistinctRows(seed, side, slices.Concat(s.rows, clashes[side]))
	}
	var fields []int
	for i := range d.paired {
		cost, eligible := d.keyCost(i)
		if search.costs = append(search.costs, cost); eligible {
			fields = append(fields, i)
		}
	}
	slices.SortStableFunc(fields, func(a, b int) int { return cmp.Compare(search.costs[a], search.costs[b]) })
	fields = fields[:min(len(fields), maxKeyFields)]
	slices.Sort(fields)
	search.extend(nil, fields)
	if len(search.found) == 0 {
		return nil
	}
	// Values that the other side mostly lacks, such as the time of loading, pair nothing.
	most := slices.Max(lists.Map(search.found, func(c keyCandidate) int { return c.overlap }))
	pairing := slices.DeleteFunc(search.found, func(c keyCandidate) bool { return 2*c.overlap < most })
	return slices.MinFunc(pairing, func(a, b keyCandidate) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(b.overlap, a.overlap),
			slices.Compare(a.fields, b.fields))
	}).fields
}

// keyCost says how unlikely a field is as a part of the key. Measures and documents are none.
func (d *diff) keyCost(field int) (cost int, eligible bool) {
	const leading = 3
	f := d.paired[field].operands[0].Field
	position := slices.Index(d.sides[0].Container.FieldNames(), f.Name)
	switch {
	case identifierName().MatchString(f.Name) && position == 0:
		return 2, true
	case identifierName().MatchString(f.Name):
		return 3, true
	case keyPartName().MatchString(f.Name):
		return 4, true
	case f.Type == schema.Float, f.Type == schema.Decimal && (f.Scale > 0 || f.Precision == 0), f.Type.IsOpaque():
		return 0, false
	case position < leading:
		return 5 + 3*position, true
	}
	return 20, true
}

func (d *diff) hashDistinctRows(seed maphash.Seed, side int, rows [][]schema.Value) (hashed [][]uint64) {
	seen := map[string]bool{}
	for _, values := range rows {
		normal := normalRow(d.paired, side, values)
		if seen[normal] {
			continue
		}
		seen[normal] = true
		hashes := make([]uint64, len(values))
		for i, value := range values {
			if !value.IsNull() {
				hashes[i] = maphash.String(seed, d.paired[i].normal(side, value))
			}
		}
		hashed = append(hashed, hashes)
	}
	return hashed
}

// extend tries the chosen fields with each of the remaining ones, and goes on from those that are no key yet.
func (s *keySearch) extend(chosen, remaining []int) {
	for i, field := range remaining {
		fields := append(slices.Clone(chosen), field)
		// One side is enough, since repeated keys on the other may be the very fault that is looked for.
		if s.isUnique(0, fields) || s.isUnique(1, fields) {
			s.found = append(s.found, s.candidate(fields))
		} else if len(fields) < maxKeySize {
			s.extend(fields, remaining[i+1:])
		}
	}
}

func (s *keySearch) isUnique(side int, fields []int) bool {
	seen := map[uint64]bool{}
	for _, row := range s.hashes[side] {
		key := combineHashes(row, fields)
		if seen[key] || key == 0 {
			return false
		}
		seen[key] = true
	}
	return len(seen) > 0
}

func (s *keySearch) candidate(fields []int) keyCandidate {
	c, mine := keyCandidate{fields: fields}, map[uint64]bool{}
	for _, field := range fields {
		c.cost += s.costs[field]
	}
	for _, row := range s.hashes[0] {
		mine[combineHashes(row, fields)] = true
	}
	for _, row := range s.hashes[1] {
		if key := combineHashes(row, fields); mine[key] {
			c.overlap, mine[key] = c.overlap+1, false
		}
	}
	return c
}

// combineHashes is the hash of some of a row's values. It is 0 if all of them are NULL.
func combineHashes(row []uint64, fields []int) (hash uint64) {
	const oddMultiplier = 0x9E3779B97F4A7C15
	for _, field := range fields {
		hash = hash*oddMultiplier + row[field]
	}
	return hash
}

// withKey is d with the given fields as its key, and so moved to the front. It also gives each field's earlier place.
func (d *diff) withKey(key []int) (keyed *diff, places []int) {
	places = slices.Clone(key)
	for i := range d.paired {
		if !slices.Contains(key, i) {
			places = append(places, i)
		}
	}
	keyed = new(*d)
	keyed.paired, keyed.keySize = pick(d.paired, places), len(key)
	if d.samples != nil {
		reordered := func(values []schema.Value) []schema.Value { return pick(values, places) }
		keyed.samples = new(*d.samples)
		for side, s := range d.samples {
			keyed.samples[side].rows = lists.Map(s.rows, reordered)
		}
	}
	return keyed, places
}

func pick[T any](items []T, places []int) []T {
	return lists.Map(places, func(place int) T { return items[place] })
}

// compareByDiscoveredKey compares by the key that the samples suggest. Where differing rows then turn out to share a
// key, it looks for one that tells those apart too.
func (d *diff) compareByDiscoveredKey() (*tally, error) {
	const attempts = 3
	if err := d.takeSamples(); err != nil {
		return nil, err
	}
	var clashes [2][][]schema.Value
	key := d.discoverKey(clashes)
	for attempt := 1; ; attempt++ {
		keyed, places := d.withKey(key)
		found, err := keyed.compare()
		if err != nil || found.ambiguousKeys == 0 {
			return found, err
		}
		for side := range found.clashes {
			for _, clash := range found.clashes[side].sorted() {
				restored := make([]schema.Value, len(clash.values))
				for i, place := range places {
					restored[place] = clash.values[i]
				}
				clashes[side] = append(clashes[side], restored)
			}
		}
		better := d.discoverKey(clashes)
		if len(key) == len(d.paired) {
			keyed.keySize, found.ambiguousKeys = 0, 0 // all the fields, and rows still repeat: that is no key
		}
		if better == nil || slices.Equal(better, key) || attempt == attempts {
			return found, nil
		}
		key, d.fetched, d.summed = better, keyed.fetched, keyed.summed
	}
}
