package diffs_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/diffreport"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/diffs"
)

// The tables are a little longer than the sample that a diff reads first, or it would need no checksums.
const sampleRows, tableRows = 4096, 4400

// keys are the ways to pair rows, by the places of their columns: an integer, a text, a UUID, and two fields.
var keys = [][]int{{0}, {1}, {2}, {3, 4}}

// newRow has keys that differ from its neighbour's only in letter case, and an id in the same bucket as that one's.
func newRow(random *rand.Rand, i int) row {
	r := row{
		strconv.Itoa((i/2-50)*1000 + i%2), fmt.Sprintf("%c%d", "kK"[i%2], i/2),
		fmt.Sprintf("%08x-0000-4000-8000-%012x", random.Uint32(), i), strconv.Itoa(i % 70), fmt.Sprint("é", i/70),
	}
	for _, c := range columns[keyColumns:] {
		r = append(r, c.values[random.IntN(len(c.values))])
	}
	return r
}

// makeTables gives a table, and a copy with one fault in each of many pairs of rows.
func makeTables(random *rand.Rand) (original, edited []row) {
	for i := range tableRows {
		original = append(original, newRow(random, i))
	}
	edited = lists.Map(original, slices.Clone[row])
	places := random.Perm(tableRows / 2)
	next := func() int {
		place := 2 * places[0]
		places = places[1:]
		return place
	}
	for field, c := range columns {
		for v := 1; v < len(c.values); v++ {
			i := next()
			original[i][field], edited[i][field] = c.values[v-1], c.values[v]
		}
		if len(c.values) > 0 { // two rows swap their values
			i := next()
			original[i][field], original[i+1][field] = c.values[1], c.values[2]
			edited[i][field], edited[i+1][field] = c.values[2], c.values[1]
		}
	}
	// Text moves from one field to the next.
	for _, move := range [][4]string{{"a|", "b", "a", "|b"}, {null, "b", "b", null}, {"", null, null, ""}, {"ab", "", "a", "b"}} {
		i := next()
		copy(original[i][keyColumns:], move[:2])
		copy(edited[i][keyColumns:], move[2:])
	}
	// Two texts differ only in the last byte of two 8-byte words, in a way that the embedded engine's hash misses.
	i := next()
	original[i][keyColumns], edited[i][keyColumns] = "order-00-line-02", "order-06-line-0X"

	noKey, twice := slices.Clone(original[next()]), original[next()]
	copy(noKey, slices.Repeat([]string{null}, keyColumns))
	original, edited = append(original, noKey, twice), append(edited, noKey, twice)
	again, gone := edited[next()], next()
	edited = append(edited, again, again, newRow(random, tableRows+2))
	edited = slices.Delete(edited, gone, gone+1)
	random.Shuffle(len(edited), func(i, j int) { edited[i], edited[j] = edited[j], edited[i] })
	return original, edited
}

// counts are what a comparison finds.
type counts struct {
	OnlyA, OnlyB, Changed int64
	Fields                map[string]int64
}

// compareByRow is the plain comparison that the checksums must agree with. It also gives what data_diff observes.
func compareByRow(a, b []row, key []int) (found counts, observed int) {
	byKey := map[string]*[2][]row{}
	for side, rows := range [][]row{a, b} {
		for _, r := range rows {
			name := strings.Join(lists.Map(key, func(i int) string { return r[i] }), "\n")
			if byKey[name] == nil {
				byKey[name] = new([2][]row)
			}
			byKey[name][side] = append(byKey[name][side], r)
		}
	}
	found.Fields = map[string]int64{}
	for name, rows := range byKey {
		left, right := without(rows[0], rows[1]), without(rows[1], rows[0])
		switch most := max(len(rows[0]), len(rows[1])); {
		case strings.Contains(name, null):
			observed += len(rows[0]) + len(rows[1])
		case most > 1 || len(left)+len(right) > 0:
			observed += most
		}
		if len(left) != 1 || len(right) != 1 {
			found.OnlyA, found.OnlyB = found.OnlyA+int64(len(left)), found.OnlyB+int64(len(right))
			continue
		}
		found.Changed++
		for i, c := range columns {
			if left[0][i] != right[0][i] {
				found.Fields["c_"+c.name]++
			}
		}
	}
	return found, observed
}

func without(rows, others []row) []row {
	rows = slices.Clone(rows)
	for _, other := range others {
		if i := slices.IndexFunc(rows, func(r row) bool { return slices.Equal(r, other) }); i >= 0 {
			rows = slices.Delete(rows, i, i+1)
		}
	}
	return rows
}

func countsOf(d diffreport.Diff) counts {
	found := counts{d.OnlyA, d.OnlyB, d.Changed, map[string]int64{}}
	for _, field := range d.Fields {
		found.Fields[field.Name] = field.Changed
	}
	return found
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func TestChecksumsAgreeWithARowByRowComparison(t *testing.T) {
	random, ctx := rand.New(rand.NewPCG(18, 1)), auth.Local(t.Context())
	original, edited := makeTables(random)
	tables := map[string][]row{"original": original, "edited": edited}
	w := openWorkspace(t)

	// Each engine's subtest runs inside that of the one before, whose source must still be there.
	stores, turn := map[string]datastores.Datastore{}, 0
	var meet func(t *testing.T, remaining []engine)
	meet = func(t *testing.T, remaining []engine) {
		if len(remaining) == 0 {
			return
		}
		e, ran := remaining[0], false
		t.Run(e.name, func(t *testing.T) {
			stores[e.name] = must(w.Datastores.Resolve(ctx, datastores.Target{Text: e.make(t, tables)}))
			for _, other := range slices.Sorted(maps.Keys(stores)) {
				turn++
				pair := enginePair{w, stores[e.name], stores[other], keys[turn%len(keys)], original, edited}
				t.Run("against "+other, pair.check)
			}
			ran = true
			meet(t, remaining[1:])
		})
		if !ran { // the engine cannot be had
			meet(t, remaining[1:])
		}
	}
	meet(t, engines)
}

// Between Parquet files the digests are added up outside the engine, in about one bucket for each row.
func TestFineBucketsAgreeWithARowByRowComparison(t *testing.T) {
	random, ctx := rand.New(rand.NewPCG(18, 2)), auth.Local(t.Context())
	w := openWorkspace(t)
	for _, key := range keys {
		original, edited := makeTables(random)
		folder := func() datastores.Datastore {
			path := exported("parquet")(t, map[string][]row{"original": original, "edited": edited})
			return must(w.Datastores.Resolve(ctx, datastores.Target{Text: path}))
		}
		pair := enginePair{w, folder(), folder(), key, original, edited}
		t.Run(fmt.Sprint(key), func(t *testing.T) {
			pair.check(t)
			if found := pair.compare(t, "edited"); found.ChecksumsFetched != found.A.Rows+found.B.Rows {
				t.Errorf("fetched %d checksums; want one for each row", found.ChecksumsFetched)
			}
		})
	}
}

type enginePair struct {
	*service.Workspace
	a, b             datastores.Datastore
	key              []int
	original, edited []row
}

func (p enginePair) keyNames() []string {
	return lists.Map(p.key, func(i int) string { return "c_" + columns[i].name })
}

// compare compares one side's original with a container of the other.
func (p enginePair) compare(t *testing.T, container string) diffreport.Diff {
	found, err := p.Diffs.Compare(auth.Local(t.Context()), diffs.DiffRequest{
		A: diffs.DiffSide{DatastoreID: p.a.ID, Container: "original"}, B: diffs.DiffSide{DatastoreID: p.b.ID, Container: container}, Key: p.keyNames(),
	})
	if err != nil {
		t.Fatal(err)
	}
	if found.Method == rule.ByStreaming {
		t.Errorf("%s by %v was streamed; retyped: %v", container, p.keyNames(), found.FieldsRetyped)
	}
	return found
}

func (p enginePair) check(t *testing.T) {
	ctx, key := auth.Local(t.Context()), p.keyNames()
	if same := p.compare(t, "original"); !same.Equal || same.RowsFetched > 2*sampleRows {
		t.Errorf("equal tables by %v: found %+v, and fetched %d rows", key, countsOf(same), same.RowsFetched)
	}
	want, observed := compareByRow(p.original, p.edited, p.key)
	found := p.compare(t, "edited")
	if got := countsOf(found); found.Equal || fmt.Sprint(got) != fmt.Sprint(want) || found.B.Rows != int64(len(p.edited)) {
		t.Errorf("by %v, in %d rows:\n got %+v\nwant %+v", key, found.B.Rows, got, want)
	}

	container := must(p.Containers.Find(ctx, p.a.ID, "original"))
	spec := rule.Spec{Rule: "data_diff", Key: key, Ref: &rule.Ref{Datastore: p.b.Name, Container: "edited"}}
	if verdict := must(p.Trial.Check(ctx, container.ID, spec)); verdict.Observed.Text != strconv.Itoa(observed) {
		t.Errorf("data_diff by %v: %s; want %d differences", key, verdict.Message, observed)
	}
}
