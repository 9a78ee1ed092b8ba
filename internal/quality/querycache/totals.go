package querycache

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Counts, sums, minima and maxima are kept for each file and merged, so a new file is the only one that is read.
// Other aggregates are kept for all the files together.

// formula is an expression on a view's rows, with all that it depends on besides those rows.
type formula struct {
	// key is empty where its value could differ another time.
	key     string
	cutoffs []cutoff
	// others are the views that its lookups read.
	others []*view
}

// total is one item of a query of totals.
type total struct {
	formula
	expr sqlexpr.Expr
	// lookups are the places of those that it needs, among the query's.
	lookups []int
	// atMost is set for a count within a window, and is the count without it.
	atMost *formula
	// byFile has its value in each of the view's files, as encodeValue spells it. It is nil unless that is kept.
	byFile []string
	value  schema.Value
}

// totalsQuery is one query of totals on its way to an answer.
type totalsQuery struct {
	*Cache
	view    *view
	lookups []sqlexpr.Join
	where   sqlexpr.Expr
}

// totalKey is the column of an aggregate that has no window, cutoff or lookup.
func totalKey(e sqlexpr.Expr) string { return digest(e, nil, "") }

// formulaOf describes an expression within a window, which may be nil.
func (v *view) formulaOf(e, window sqlexpr.Expr, lookups []sqlexpr.Join) formula {
	rows := joined(v.relation.From, lookups)
	views, repeatable := v.cache.viewsOf(&sqlexpr.Select{Items: []sqlexpr.Item{{Expr: e}}, From: rows, Where: window})
	f := formula{others: views[1:]}
	versions, known := versionsOf(f.others)
	if !repeatable || !known {
		return formula{}
	}
	if len(lookups) > 0 {
		versions += digest(lookups)
	}
	e = v.blankCutoffs(e, &f.cutoffs)
	window = v.blankCutoffs(window, &f.cutoffs)
	f.key = digest(e, window, versions)
	return f
}

// get gives what is kept of a formula in a file, or "".
func (c *Cache) get(of formula, f *file) string {
	if of.key == "" {
		return ""
	}
	return c.kept.get(of.key+c.sidesOf(of.cutoffs, f), f)
}

func (c *Cache) set(of formula, f *file, text string) {
	if of.key == "" {
		return
	}
	key := of.key + c.sidesOf(of.cutoffs, f)
	c.kept.set(key, f, text)
	if len(of.others) > 0 {
		c.dependsOn[key] = of.others
	}
}

// totals answers a query for which isTotals holds.
func (c *Cache) totals(
	ctx context.Context, v *view, lookups []sqlexpr.Join, q *sqlexpr.Select,
) ([]schema.Value, error) {
	tq := totalsQuery{c, v, lookups, q.Where}
	all := lists.Map(q.Items, func(item sqlexpr.Item) *total { return tq.newTotal(item.Expr) })
	var byFile, together []*total
	for _, t := range all {
		if v.isOwn() && (len(v.paths) == 1 || t.key != "" && isMergeable(t.expr)) {
			byFile = append(byFile, t)
		} else {
			together = append(together, t)
		}
	}
	err := tq.measureByFile(ctx, byFile)
	if err != nil && (ctx.Err() != nil || len(v.paths) == 1) {
		return nil, err
	}
	for _, t := range byFile {
		// After an error, the whole decides what is wrong: one damaged file among sound ones is no error there.
		if err != nil || !t.merge() {
			together = append(together, t)
		}
	}
	if err := tq.measureTogether(ctx, together); err != nil {
		return nil, err
	}
	return lists.Map(all, func(t *total) schema.Value { return t.value }), nil
}

func (q totalsQuery) newTotal(e sqlexpr.Expr) *total {
	t := &total{expr: e}
	var needed []sqlexpr.Join
	for i, join := range q.lookups {
		if mayRead(e, join) || mayRead(q.where, join) {
			t.lookups, needed = append(t.lookups, i), append(needed, join)
		}
	}
	bare, window := withoutWindow(e, q.where)
	t.formula = q.view.formulaOf(bare, window, needed)
	if count, _ := bare.(sqlexpr.Aggregate); window != nil && count.Fn == sqlexpr.Count {
		t.atMost = new(q.view.formulaOf(bare, nil, needed))
	}
	return t
}

// mayRead reports whether an expression may name a column of a lookup.
func mayRead(e sqlexpr.Expr, lookup sqlexpr.Join) bool {
	items := lookup.Right.(sqlexpr.Derived).Query.Items
	return sqlexpr.Contains(e, func(node sqlexpr.Expr) bool {
		column, isColumn := node.(sqlexpr.Column)
		isNamed := func(item sqlexpr.Item) bool { return item.As == column.Name }
		return isColumn && slices.ContainsFunc(items, isNamed) || sqlexpr.Is[sqlexpr.Native](node)
	})
}

// withoutWindow parts an aggregate from the rows that it is about. Where aggregates with several windows share a
// query, its WHERE has all the windows, and each one's filter begins with its own.
func withoutWindow(e, where sqlexpr.Expr) (bare, window sqlexpr.Expr) {
	aggregate, ok := e.(sqlexpr.Aggregate)
	if !ok {
		return e, where
	}
	filters := operandsOf(sqlexpr.FnAnd, aggregate.Filter)
	for _, window := range operandsOf(sqlexpr.FnOr, where) {
		own := operandsOf(sqlexpr.FnAnd, window)
		if len(own) <= len(filters) && slices.EqualFunc(own, filters[:len(own)], sqlexpr.Equal) {
			aggregate.Filter = sqlexpr.And(filters[len(own):]...)
			return aggregate, window
		}
	}
	return e, where
}

// measureByFile finds totals in each file.
// It reads new files for all the totals, and then known files for the totals that they lack.
func (q totalsQuery) measureByFile(ctx context.Context, all []*total) error {
	if len(all) == 0 {
		return nil
	}
	files := q.view.allFiles()
	lacking := make([]int, len(files))
	for _, t := range all {
		t.byFile = make([]string, len(files))
		for i, f := range files {
			if t.byFile[i] = q.get(t.formula, f); t.byFile[i] == "" && t.atMost != nil && q.get(*t.atMost, f) == "0" {
				t.byFile[i] = "0"
			}
			if t.byFile[i] == "" {
				lacking[i]++
			}
		}
	}
	var unknown, partlyKnown []int
	for i, n := range lacking {
		if n == len(all) {
			unknown = append(unknown, i)
		} else if n > 0 {
			partlyKnown = append(partlyKnown, i)
		}
	}
	if err := q.readFiles(ctx, unknown, all); err != nil {
		return err
	}
	isComplete := func(t *total) bool { return !slices.Contains(t.byFile, "") }
	return q.readFiles(ctx, partlyKnown, slices.DeleteFunc(slices.Clone(all), isComplete))
}

// readFiles measures totals in the view's files at some places, with one query.
func (q totalsQuery) readFiles(ctx context.Context, places []int, asked []*total) error {
	if len(places) == 0 {
		return nil
	}
	files := lists.Map(places, func(place int) *file { return q.view.files[place] })
	rows, err := q.view.part(ctx, files)
	if err != nil {
		return err
	}
	cutoffs := q.cutoffsOf(asked)
	query := q.queryFor(rows, asked)
	for _, each := range cutoffs {
		for _, e := range each.neighbours() {
			query.Items = append(query.Items, sqlexpr.Item{Expr: e})
		}
	}
	found, err := q.groupByFile(ctx, query, files)
	if err != nil {
		return err
	}
	for i, f := range files {
		neighbours := found[i][len(query.Items)-2*len(cutoffs):]
		for j, each := range cutoffs {
			q.keepGap(each, f, neighbours[2*j], neighbours[2*j+1])
		}
		for j, t := range asked {
			t.byFile[places[i]] = encodeValue(found[i][j])
			q.set(t.formula, f, t.byFile[places[i]])
		}
	}
	return nil
}

// cutoffsOf lists the distinct cutoffs of some totals, if the query reads every row and can so find their gaps.
func (q totalsQuery) cutoffsOf(asked []*total) (cutoffs []cutoff) {
	if q.where != nil {
		return nil
	}
	for _, t := range asked {
		for _, each := range t.cutoffs {
			isSame := func(c cutoff) bool { return c.gapsKey == each.gapsKey && c.literal == each.literal }
			if !slices.ContainsFunc(cutoffs, isSame) {
				cutoffs = append(cutoffs, each)
			}
		}
	}
	return cutoffs
}

// queryFor selects some totals, with only the lookups that they need.
func (q totalsQuery) queryFor(rows sqlexpr.From, asked []*total) *sqlexpr.Select {
	query := &sqlexpr.Select{Where: q.where}
	var needed []int
	for _, t := range asked {
		query.Items, needed = append(query.Items, sqlexpr.Item{Expr: t.expr}), append(needed, t.lookups...)
	}
	if !isTotals(query) { // they may all be constants
		query.Items = append(query.Items, sqlexpr.Item{Expr: sqlexpr.CountWhere(nil)})
	}
	slices.Sort(needed)
	query.From = joined(rows, lists.Map(slices.Compact(needed), func(i int) sqlexpr.Join { return q.lookups[i] }))
	return query
}

// groupByFile gives the row of a query of totals for each of the files that it reads.
func (q totalsQuery) groupByFile(ctx context.Context, totals *sqlexpr.Select, files []*file) ([][]schema.Value, error) {
	if len(files) == 1 { // grouping has a cost
		return q.collect(ctx, totals)
	}
	ofNoRows := lists.Map(totals.Items, func(item sqlexpr.Item) schema.Value {
		if aggregate, _ := item.Expr.(sqlexpr.Aggregate); aggregate.Fn == sqlexpr.Count {
			return schema.IntValue(0)
		}
		return schema.Value{}
	})
	found, places := make([][]schema.Value, len(files)), make(map[string]int, len(files))
	for i, f := range files {
		found[i], places[f.path] = ofNoRows, i
	}
	grouped, path := *totals, q.view.relation.Place.File
	grouped.Items, grouped.GroupBy = append(slices.Clone(totals.Items), sqlexpr.Item{Expr: path}), []sqlexpr.Expr{path}
	return found, q.read(ctx, &grouped, func(row []schema.Value) error {
		place, listed := places[row[len(row)-1].Text]
		if !listed {
			return problem.New(problem.Internal, "rows came from a file that was not asked for")
		}
		found[place] = slices.Clone(row)
		return nil
	})
}

// measureTogether finds totals in all the view's files at once, unless they were kept for these very files.
func (q totalsQuery) measureTogether(ctx context.Context, all []*total) error {
	rows := q.view.relation.From
	keyOf := func(t *total) (string, []*view) { return q.answerKey(q.queryFor(rows, []*total{t})) }
	var asked []*total
	for _, t := range all {
		key, _ := keyOf(t)
		if kept := q.kept.answer(key); kept != nil {
			t.value = kept.Rows[0][0]
		} else {
			asked = append(asked, t)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	found, err := q.collect(ctx, q.queryFor(rows, asked))
	if err != nil {
		return err
	}
	for i, t := range asked {
		t.value = found[0][i]
		key, views := keyOf(t)
		q.keepAnswer(key, views, [][]schema.Value{{t.value}})
	}
	return nil
}
