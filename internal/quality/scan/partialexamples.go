package scan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/querycache"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A pattern's first failing rows are those of its first failing files. So each file's are kept, masked, in the query
// cache, and a scan reads only the files that hold examples which were not kept.

// maxKeptExampleBytes bounds the examples that are kept of one check in one file.
const maxKeptExampleBytes = 2 << 20

// cache gives the session's query cache, or nil.
func (r *run) cache() *querycache.Cache {
	cache, _ := r.Target.Session.(*querycache.Cache)
	return cache
}

// measure goes through the query cache, if the table's session is one. That comes before the memo, since the next
// scan can reuse only what the cache has seen.
func (r *run) measure(table *plan.Table, metrics []metric.Metric) ([]metric.Result, error) {
	if cache, ok := table.Session.(*querycache.Cache); ok {
		return cache.Measure(r.ctx, table, metrics)
	}
	if r.Target.Memo != nil && table.Session == r.Target.Session {
		return r.Target.Memo.Measure(r.ctx, table, metrics...)
	}
	return table.Measure(r.ctx, metrics...)
}

// firstRowsOfFile are the first rows of one file that a selector picks.
type firstRowsOfFile struct {
	Rows []keptExample
	// More means that the file may have further ones.
	More bool
}

// keptExample is an Example with the fields that its own JSON leaves out.
type keptExample struct {
	Row     schema.Row
	Line    int64
	Record  Record
	Aliases []string `json:",omitempty"`
	// Brief marks a row that was fetched only to be counted by load and segment, and has just the cells for that.
	Brief bool `json:",omitempty"`
}

// gathering is one trial's examples on their way together.
type gathering struct {
	*trial
	shares []querycache.Share
	// first has an entry for each share, which is nil where nothing is known.
	first []*firstRowsOfFile
}

// gatherExamples gives trials their examples, from the query cache where it has them.
func (r *run) gatherExamples(table *plan.Table, trials []*trial) error {
	var all, lacking []gathering
	var uncached []*trial
	unread := map[int]bool{}
	for _, t := range trials {
		g, err := r.newGathering(table, t)
		if err != nil {
			return err
		}
		if g.shares == nil {
			uncached = append(uncached, t)
			continue
		}
		places := r.unreadPlaces(g)
		if all = append(all, g); len(places) > 0 {
			lacking = append(lacking, g)
		}
		for _, place := range places {
			unread[place] = true
		}
	}
	if err := r.fetchFrom(table, slices.Sorted(maps.Keys(unread)), lacking); err != nil {
		return err
	}
	for _, g := range all {
		r.deliver(g)
	}
	if len(uncached) == 0 {
		return nil
	}
	return r.newFetch(table).bisect(uncached)
}

// newGathering has no shares where the examples cannot be kept.
func (r *run) newGathering(table *plan.Table, t *trial) (g gathering, err error) {
	picks := t.verdict.Failures.Examples
	if r.cache() == nil {
		return g, nil
	}
	g.trial = t
	g.shares, err = r.cache().Shares(table.Relation, picks.Where, picks.Lookups, r.exampleTopic(table, t))
	g.first = lists.Map(g.shares, func(share querycache.Share) (first *firstRowsOfFile) {
		if share.Rows == 0 {
			return &firstRowsOfFile{}
		}
		if json.Unmarshal([]byte(share.Note()), &first) != nil {
			return nil
		}
		return first
	})
	return g, err
}

// exampleTopic stands for all that a trial's examples depend on, besides their rows.
func (r *run) exampleTopic(table *plan.Table, t *trial) string {
	var located []string
	if r.locates(t) {
		located = r.Locator.Fields()
	}
	shown := r.shownFields(table)
	fields := fmt.Sprintf("%q %q %q %q", shown, r.Key, r.aliasFields(t, shown), located)
	return r.Box.Digest(fields, r.Target.Mask.String())
}

func (r *run) shownFields(table *plan.Table) []string {
	return lists.Map(r.newFetch(table).shown, func(o sqlexpr.Operand) string { return o.Field.Name })
}

// aliasFields are the identities under which a kept example has aliases. They stay the same when a first finding
// brings its own, which is the key or, for a row without one, all the fields.
func (r *run) aliasFields(t *trial, shown []string) [][]string {
	others := slices.DeleteFunc(slices.Clone(t.Identities), func(fields []string) bool {
		return slices.Equal(fields, r.Key) || slices.Equal(fields, shown)
	})
	if len(r.Key) == 0 {
		return others
	}
	return append(others, shown)
}

// unreadPlaces lists the files that may hold examples which were not kept.
func (r *run) unreadPlaces(g gathering) (places []int) {
	allKnown := g.rowsKnownOutside(nil) == g.verdict.Failures.Picked
	wanted, before := int64(r.wanted(g.trial)), int64(0)
	for place, first := range g.first {
		if before >= wanted {
			break
		}
		rows := g.shares[place].Rows
		if first == nil {
			first = &firstRowsOfFile{More: true}
		}
		kept := int64(len(first.Rows))
		shown := first.Rows[:max(0, min(kept, int64(r.Examples)-before))]
		isShort := first.More && !allKnown && kept != rows && before+kept < wanted
		if isShort || slices.ContainsFunc(shown, func(e keptExample) bool { return e.Brief }) {
			places = append(places, place)
		}
		before += max(rows, kept)
	}
	return places
}

// rowsKnownOutside counts the kept rows of the files that are not at some places, which must be sorted.
func (g gathering) rowsKnownOutside(places []int) (rows int64) {
	for place, first := range g.first {
		if _, inside := slices.BinarySearch(places, place); first != nil && !inside {
			rows += int64(len(first.Rows))
		}
	}
	return rows
}

// rowsAtMost bounds the rows that a trial picks in the files at some places.
func (g gathering) rowsAtMost(places []int) (rows int64) {
	for _, place := range places {
		if g.shares[place].Rows < 0 {
			return g.verdict.Failures.Picked - g.rowsKnownOutside(places)
		}
		rows += g.shares[place].Rows
	}
	return rows
}

// fetchFrom fetches examples as if the table had only some of its files, and keeps them.
func (r *run) fetchFrom(whole *plan.Table, places []int, lacking []gathering) (err error) {
	if len(lacking) == 0 {
		return nil
	}
	table, shares := whole, lacking[0].shares
	if len(places) < len(shares) {
		paths := lists.Map(places, func(place int) string { return shares[place].Path })
		if table, err = r.whole.open(source.Read{Files: paths}); err != nil {
			return err
		}
	}
	narrowed := make([]*trial, len(lacking))
	for i, g := range lacking {
		narrowed[i] = new(*g.trial)
		narrowed[i].Identities = r.aliasFields(g.trial, r.shownFields(table))
		failures := &narrowed[i].verdict.Failures
		if failures.Picked = g.rowsAtMost(places); r.locates(g.trial) {
			failures.Count = failures.Picked
		}
	}
	consistent := r.consistent // these files may well have fewer rows than their bound
	err = r.newFetch(table).bisect(narrowed)
	r.consistent = consistent
	if table != whole && r.metDamagedFile(table, err) { // only the whole reports it, and goes on without it
		return r.fetchFrom(whole, lacking[0].allPlaces(), lacking)
	}
	if err != nil {
		return err
	}
	for i, g := range lacking {
		if told := narrowed[i].verdict.Message; told != g.verdict.Message { // it says why there are none
			g.verdict.Message = told
			clear(g.first)
			continue
		}
		r.keep(g, places, narrowed[i])
	}
	return nil
}

// metDamagedFile reports whether a fetch from some of the files failed on one of them, or left one out.
func (r *run) metDamagedFile(part *plan.Table, fetchErr error) bool {
	damage, err := part.Relation.Damage(r.ctx)
	return problem.Is(fetchErr, problem.Unreadable) || err != nil || len(damage.Files) > 0
}

func (g gathering) allPlaces() []int {
	places := make([]int, len(g.shares))
	for place := range places {
		places[place] = place
	}
	return places
}

// keep notes the rows that were fetched of the files at some places. It leaves the files that the fetch did not reach.
func (r *run) keep(g gathering, places []int, fetched *trial) {
	left := fetched.examples
	cutShort := len(left) >= r.wanted(fetched) && int64(len(left)) < fetched.verdict.Failures.Picked
	for _, place := range places {
		if len(left) == 0 && cutShort {
			return
		}
		first := &firstRowsOfFile{}
		for ; len(left) > 0 && left[0].File == g.shares[place].Path; left = left[1:] {
			first.Rows = append(first.Rows, r.keptExample(left[0], len(fetched.examples)-len(left)))
		}
		first.More, g.first[place] = cutShort && len(left) == 0, first
		if note, err := json.Marshal(first); err == nil && len(note) <= maxKeptExampleBytes {
			g.shares[place].SetNote(string(note))
		}
	}
}

// keptExample keeps a row whole only if so few came before it that it may be shown.
func (r *run) keptExample(e Example, before int) keptExample {
	if before < r.Examples {
		return keptExample{Row: e.Row, Line: e.Line, Record: e.Record, Aliases: e.Aliases}
	}
	located := r.Locator.Fields()
	cells := slices.DeleteFunc(slices.Clone(e.Row), func(cell schema.Cell) bool {
		return !slices.Contains(located, cell.Field)
	})
	return keptExample{Row: cells, Record: Record{Digest: e.Record.Digest}, Aliases: e.Aliases, Brief: true}
}

// deliver gives a trial its examples. Kept rows past those are known to fail too, which spares looking them up.
func (r *run) deliver(g gathering) {
	var all []Example
	for place, first := range g.first {
		if first == nil {
			continue
		}
		for _, e := range first.Rows {
			all = append(all, Example{
				Row: e.Row, File: g.shares[place].Path, Line: e.Line, Record: e.Record, Aliases: e.Aliases,
			})
		}
	}
	wanted := min(r.wanted(g.trial), len(all))
	g.examples, g.alsoFailing = all[:wanted:wanted], all[wanted:]
}
