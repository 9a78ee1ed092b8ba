package rule

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Selector picks rows in the source. The zero Selector picks none.
type Selector struct {
	Where   sqlexpr.Expr
	Lookups []metric.Lookup
}

func (s Selector) or(other Selector) Selector {
	return Selector{sqlexpr.Or(s.Where, other.Where), slices.Concat(s.Lookups, other.Lookups)}
}

// Failures says how many rows fail, and how to find them. No selector picks a row that passes.
type Failures struct {
	Count int64
	// Examples picks Picked rows: all that fail, or at least as many as will be shown.
	Examples Selector
	Picked   int64
	// Within, if set, is a cheap condition that holds on every failing row.
	Within sqlexpr.Expr
	// Watched picks every failing row for which Env.Watch holds.
	Watched Selector
	// All picks the failing rows and quotes none of their values, but leaves out those of Keyed. It may have to
	// be evaluated locally.
	All   Selector
	Keyed []Keyed
	// Listed, if set, picks the same rows as All by their keys or places, which spares a join. Env.ListAll asks for it.
	Listed sqlexpr.Expr
}

// Keyed is failing rows that no condition can pick, such as those missing from another datastore: the rows of
// Among whose keys are one of the tuples. Tuples is filled only when Env.ListAll asks for it.
type Keyed struct {
	Among  sqlexpr.Expr
	Keys   []sqlexpr.Expr
	Tuples [][]schema.Value
}

// MostKeyed bounds Keyed.Tuples, which are held in memory. A longer list has one more, and is cut there.
const MostKeyed = 500_000

func selected(failing Selector, rows int64) Failures {
	if rows == 0 {
		return Failures{}
	}
	return Failures{Count: rows, Examples: failing, Picked: rows, Watched: failing, All: failing}
}

// and joins the failures of two sets of rows that have none in common.
func (f Failures) and(other Failures) Failures {
	var listed sqlexpr.Expr
	if (f.Count == 0 || f.Listed != nil) && (other.Count == 0 || other.Listed != nil) {
		listed = sqlexpr.Or(f.Listed, other.Listed)
	}
	return Failures{
		Listed: listed,
		Count:  f.Count + other.Count, Picked: f.Picked + other.Picked, Keyed: slices.Concat(f.Keyed, other.Keyed),
		Examples: f.Examples.or(other.Examples), Watched: f.Watched.or(other.Watched), All: f.All.or(other.All),
	}
}

// groups is rows grouped by keys, where a group fails or passes as a whole.
type groups struct {
	// among is the rows that were grouped.
	among Selector
	keys  []sqlexpr.Item
	// size counts a group's rows, and watched those for which Env.Watch holds.
	size, watched sqlexpr.Item
	// query gives the failing groups: keys, size and watched.
	query metric.Query
}

func (e *Env) groupsOf(keys []sqlexpr.Expr, among Selector) groups {
	g := groups{
		among:   among,
		keys:    metric.Items("assay_key", keys),
		size:    sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_size"},
		watched: sqlexpr.Item{Expr: sqlexpr.Int(0), As: "assay_watched"},
	}
	if e.Watch != nil {
		g.watched.Expr = sqlexpr.CountWhere(e.Watch)
	}
	base := sqlexpr.Select{Items: g.items(), Where: among.Where, GroupBy: keys}
	g.query = metric.Query{Base: base, Lookups: among.Lookups}
	return g
}

func (g groups) items() []sqlexpr.Item { return append(slices.Clone(g.keys), g.size, g.watched) }

func (g groups) keyExprs() []sqlexpr.Expr {
	exprs := make([]sqlexpr.Expr, len(g.keys))
	for i, key := range g.keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// listed narrows the failing groups to the first few and the watched ones, each followed by its rank and
// the rows of all failing groups.
func (g groups) listed(failing sqlexpr.From, first int) *sqlexpr.Select {
	rank := sqlexpr.Item{Expr: sqlexpr.Window{OrderBy: metric.Ascending(metric.Columns(g.keys)...)}, As: "assay_rank"}
	sum := &sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: g.size.Column()}
	total := sqlexpr.Item{Expr: sqlexpr.Window{Of: sum}, As: "assay_total"}
	ranked := &sqlexpr.Select{Items: append(metric.Passed(g.items()...), rank, total), From: failing}
	return &sqlexpr.Select{
		Items: metric.Passed(ranked.Items...),
		From:  sqlexpr.Derived{Query: ranked},
		Where: sqlexpr.Or(
			sqlexpr.Test(sqlexpr.FnLe, rank.Column(), sqlexpr.Int(int64(max(first, 1)))),
			sqlexpr.Test(sqlexpr.FnGt, g.watched.Column(), sqlexpr.Int(0))),
		OrderBy: metric.Ascending(rank.Column()),
	}
}

// failingGroups measures g, along with other metrics. all, if set, picks every failing row.
func (e *Env) failingGroups(g groups, all *Selector, along []metric.Metric) (Failures, error) {
	query, failing := g.query, g.query.Then
	query.Then = func(base sqlexpr.From) *sqlexpr.Select {
		if failing != nil {
			base = sqlexpr.Derived{Query: failing(base)}
		}
		return g.listed(base, e.listLength(all))
	}
	results, err := e.measure(e.Data, append([]metric.Metric{query}, along...)...)
	if err != nil {
		return Failures{}, err
	}
	return e.listedFailures(g, results[0].Rows, all)
}

func (e *Env) listLength(all *Selector) int {
	switch {
	case !e.ListAll:
		return e.Examples
	case all == nil:
		return MostKeyed + 1
	}
	return max(e.Examples, maxPlaces)
}

// listedFailures turns the rows of g.listed into selectors of the rows that have those keys.
func (e *Env) listedFailures(g groups, listed [][]schema.Value, all *Selector) (Failures, error) {
	table, err := e.Data.Table()
	if err != nil || len(listed) == 0 {
		return Failures{}, err
	}
	width := len(g.keys)
	failures := Failures{Count: count(listed[0][width+3])}
	var shown, watched [][]schema.Value
	for _, row := range listed {
		if failures.Picked < int64(e.Examples) {
			shown = append(shown, row[:width])
			failures.Picked += count(row[width])
		}
		if count(row[width+1]) > 0 {
			watched = append(watched, row[:width])
		}
	}
	among := g.among.Where
	if !table.Supports(among) {
		among = nil // its parts are the keys, or else exactly applies it
	}
	pick := func(tuples [][]schema.Value) Selector {
		return Selector{sqlexpr.And(among, metric.AmongTuples(g.keyExprs(), tuples)), g.among.Lookups}
	}
	failures.Examples, failures.Watched = pick(shown), pick(watched)
	if all != nil {
		failures.All = *all
		if e.ListAll && table.Relation.Place != nil && len(all.Lookups) > 0 {
			failures.Listed = g.byKeys(listed, failures.Count)
		}
		return failures, nil
	}
	keyed := Keyed{Among: g.among.Where, Keys: g.keyExprs()}
	if e.ListAll {
		for _, row := range listed {
			keyed.Tuples = append(keyed.Tuples, row[:width])
		}
	}
	failures.Keyed = []Keyed{keyed}
	return failures, nil
}

// byKeys picks the rows of the listed groups, if those are few, have a key of one part, and hold all failing rows.
func (g groups) byKeys(listed [][]schema.Value, failing int64) sqlexpr.Expr {
	if len(g.keys) > 1 || len(g.among.Lookups) > 0 || len(listed) > maxPlaces {
		return nil
	}
	keys := make([][]schema.Value, len(listed))
	for i, row := range listed {
		keys[i], failing = row[:1], failing-count(row[1])
	}
	if failing != 0 {
		return nil
	}
	return sqlexpr.And(g.among.Where, metric.AmongTuples(g.keyExprs(), keys))
}

// exactly mends the selectors of groups whose filter the source cannot evaluate. They pick every row with a
// failing key, so the filter is applied to those rows locally.
func (e *Env) exactly(g groups, failures Failures) (Failures, error) {
	table, err := e.Data.Table()
	if err != nil || failures.Count == 0 || table.Supports(g.among.Where) {
		return failures, err
	}
	candidates := sqlexpr.And(g.among.Where, sqlexpr.Or(failures.Examples.Where, failures.Watched.Where))
	parts := slices.Concat(g.keyExprs(), table.Parts(g.among.Where))
	exact, err := e.failingGroups(e.groupsOf(parts, Selector{Where: candidates}), &Selector{}, nil)
	exact.Count, exact.Keyed = failures.Count, failures.Keyed
	return exact, err
}
