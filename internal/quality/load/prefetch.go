package load

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A load's figures take several queries, and on a table without an index each is a read of all of it. Where the
// engine can share rows, they are sent ahead as one statement, before it is known which loads are due. The reader
// then takes each query's rows from there. It asks the source only for loads that the statement did not cover, so
// a wrong guess costs a read and changes no figure.

const (
	// maxSharedCells bounds the cells of a table that the source sets aside for the statement.
	maxSharedCells = 50_000_000
	// maxPrefetchedValues bounds the values of its result that are held here.
	maxPrefetchedValues = 2_000_000

	censusQuery, valuesQuery, repeatsQuery = "census", "values", "repeats"
)

// prefetch holds the results of queries that were sent ahead, by the queries' names.
type prefetch map[string]*prefetched

// prefetched is one query that was sent ahead.
type prefetched struct {
	query metric.Query
	// from is the Order of the first load that it reads.
	from int64
	// rows has the rows of each load that the query covers, by the load's name.
	rows map[string][][]schema.Value
}

// rowsOf gives a query's rows for some loads. It is false unless they are all there.
func (p prefetch) rowsOf(query string, names []string) (rows [][]schema.Value, ok bool) {
	if p[query] == nil {
		return nil, false
	}
	for _, name := range names {
		own, covered := p[query].rows[name]
		if !covered {
			return nil, false
		}
		rows = append(rows, own...)
	}
	return rows, true
}

// stream gives the rows of one of the reader's queries.
func (r *reader) stream(name string, query metric.Query, each func(row []schema.Value) error) error {
	if r.planned != nil {
		r.planned(name, query)
		return nil
	}
	rows, ok := r.prefetched.rowsOf(name, r.names)
	if !ok {
		return r.table.Stream(r.ctx, query, each)
	}
	for _, row := range rows {
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}

// scope says which figures are prefetched. Each bound is the first load that gets them, and nil means all.
type scope struct {
	detailed, counted *Load
	// brief adds the figures of old loads, and uncounted leaves out the values and the repeated rows.
	brief, uncounted bool
	// rows is about how many are read.
	rows int64
}

// canPrefetch reports whether it is worth having the source set so many rows aside. The embedded engine reads only
// the columns and blocks that a query needs, so it gains nothing.
func (u *update) canPrefetch(table *plan.Table, rows int64) bool {
	return table.Dialect.SharesRows() && table.Dialect != dialect.DuckDB && rows <= u.maxSharedRows()
}

func (u *update) maxSharedRows() int64 {
	return maxSharedCells / int64(max(1, len(u.Container.Fields)))
}

// tableRows is the container's number of rows as far as it is known, or 0.
func (u *update) tableRows() int64 { return *cmp.Or(u.Rows, u.Container.EstimatedRows, new(int64)) }

// firstScope guesses from the plan's sample what a first scan will measure. It errs towards more.
func (u *update) firstScope() scope {
	const leastShare = 0.8
	s := scope{rows: u.tableRows()}
	var expected []found
	for _, sampled := range u.Plan.Sampled {
		l := Load{Order: sampled.Order}
		if u.Plan.Kind == ByTime {
			l = u.Plan.Every.load(time.Unix(sampled.Order, 0).UTC())
		}
		if l.Rows = int64(leastShare * float64(sampled.Rows)); !l.At.After(u.clock) {
			expected = append(expected, found{Load: l})
		}
	}
	if old := u.countOld(expected); old > 0 {
		s.detailed = &expected[old].Load
	}
	counted := u.countable(expected, func(l found) int64 { return l.Rows })
	if s.uncounted = len(counted) == 0 && len(expected) > 0; len(counted) > 0 && len(counted) < len(expected) {
		s.counted = &counted[0].Load
	}
	s.brief = len(expected) >= u.Plan.window()/2
	return s
}

// laterScope expects the watched loads and one more, or all of the table where there is no window.
func (u *update) laterScope(watched map[*Load]bool, window sqlexpr.Expr) scope {
	var s scope
	var largest int64
	for l := range watched {
		s.rows, largest = s.rows+l.Rows, max(largest, l.Rows)
	}
	if s.rows, s.uncounted = s.rows+largest, largest > MaxCountedRows; window == nil {
		s.rows = max(s.rows, u.tableRows())
	}
	return s
}

// prefetchPeriods is census, with the figures of the loads fetched in the same read where that can be done.
func (u *update) prefetchPeriods(
	table *plan.Table, a axis, watched map[*Load]bool, window sqlexpr.Expr,
) ([]found, error) {
	s := u.laterScope(watched, window)
	if !u.Started {
		s = u.firstScope()
	}
	isBlind := !u.Started && len(u.Plan.Sampled) == 0
	if isBlind || !u.canPrefetch(table, s.rows) {
		return u.census(table, a, window)
	}
	where, err := u.censusRows(table, a, window)
	if err != nil {
		return nil, err
	}
	loads := selection{table: table, key: a.key, nameOf: a.nameOf}
	p := u.planPrefetch(loads, s, func(first Load) sqlexpr.Expr { return a.bound(sqlexpr.FnGe, first) })
	// Only a count of all the loads shows whether the limit has cut the rows short.
	p[censusQuery] = &prefetched{query: loads.census(0)}
	results, err := u.send(table, where, p)
	if err != nil {
		return nil, err
	}
	listed, rows := a.listed(results[censusQuery]), int64(0)
	for _, l := range listed {
		rows += l.Rows
	}
	if results == nil || rows > u.maxSharedRows() {
		return u.census(table, a, window)
	}
	delete(p, censusQuery)
	u.keepPrefetched(p, results, loads, listed)
	return listed, nil
}

// prefetchSnapshot fetches all the figures of a container that is replaced whole, if its size shows that it has
// changed. Otherwise the values may not be needed.
func (u *update) prefetchSnapshot(now found, last *Load) error {
	if u.Rows == nil || *u.Rows > MaxCountedRows || last != nil && (last.Rows == *u.Rows || u.Filter != nil) {
		return nil
	}
	loads, err := u.selectLoads(u.Request, []found{now})
	if err != nil || !u.canPrefetch(loads.table, *u.Rows) {
		return err
	}
	where := loads.where
	loads.where = nil
	p := u.planPrefetch(loads, scope{rows: *u.Rows}, nil)
	p[censusQuery] = &prefetched{query: loads.census(0)}
	results, err := u.send(loads.table, where, p)
	if results != nil && int64(number(results[censusQuery][0][0])) <= u.maxSharedRows() {
		delete(p, censusQuery)
		u.keepPrefetched(p, results, loads, []found{now})
	}
	return err
}

// planPrefetch gathers the queries that a reader would send. since gives the condition for a load and all later ones.
func (u *update) planPrefetch(loads selection, s scope, since func(first Load) sqlexpr.Expr) prefetch {
	p, r := prefetch{}, u.newReader(loads)
	r.maxRows, r.expectedRows = maxGroups*u.Plan.Depth(), s.rows
	startAt := func(first *Load) {
		from := int64(math.MinInt64)
		if r.where = nil; first != nil {
			from, r.where = first.Order, since(*first)
		}
		r.planned = func(name string, query metric.Query) { p[name] = &prefetched{query: query, from: from} }
	}
	// While a reader only plans, nothing can fail.
	if s.brief {
		startAt(nil)
		_, _ = r.measureBriefly()
	}
	startAt(s.detailed)
	all, _ := r.measureSegments()
	if !s.uncounted {
		startAt(s.counted)
		_, _ = r.countValues(all), r.countRepeats(all)
	}
	return p
}

// send runs the queries as one statement, and gives the rows of each. They are nil where the source refuses that or
// gives too many. The queries are then sent one by one, and so report their own errors.
func (u *update) send(table *plan.Table, where sqlexpr.Expr, p prefetch) (map[string][][]schema.Value, error) {
	names := slices.Sorted(maps.Keys(p))
	together := plan.Together{Where: where, Limit: int(u.maxSharedRows()) + 1}
	for _, name := range names {
		together.Queries = append(together.Queries, p[name].query)
	}
	results, values := map[string][][]schema.Value{}, 0
	err := table.StreamTogether(u.ctx, together, func(query int, row []schema.Value) error {
		// The rest is drained, since a query that is cut off takes the session's snapshot with it.
		if values += len(row); values <= maxPrefetchedValues {
			results[names[query]] = append(results[names[query]], slices.Clone(row))
		}
		return nil
	})
	switch {
	case err == nil && values <= maxPrefetchedValues:
		return results, nil
	case err == nil, u.ctx.Err() == nil && (plan.IsOwnFault(err) || problem.IsPermanent(err)):
		return nil, nil
	}
	return nil, err
}

// keepPrefetched sorts each query's rows by their loads, for the readers that follow.
func (u *update) keepPrefetched(p prefetch, results map[string][][]schema.Value, loads selection, listed []found) {
	for name, each := range p {
		if len(results[name]) > maxGroups*u.Plan.Depth() { // its limit has cut it short
			continue
		}
		each.rows = map[string][][]schema.Value{}
		for _, l := range listed {
			if l.Order >= each.from {
				each.rows[l.Name] = nil
			}
		}
		for _, row := range results[name] {
			load, _ := loads.loadOf(row)
			each.rows[load] = append(each.rows[load], row)
		}
	}
	u.prefetched = p
}
