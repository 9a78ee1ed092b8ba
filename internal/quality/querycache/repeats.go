package querycache

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A search for repeated keys keeps the groups that it found, and the versions of the files that it covered. Later, a
// group can differ only if a new file has its key, or if it was found then and a file that is gone could have had it.
// Only those groups are counted again, in the files whose spans of the key could hold them.

const (
	// maxGroups bounds the groups that are kept.
	maxGroups = 2001
	// maxComparisons bounds the work of telling which files overlap. Past it, all are taken to.
	maxComparisons = 200_000
)

// repeatSearch is a grouping that keeps the groups with too many rows. Taking rows away never adds to those.
type repeatSearch struct {
	*Cache
	view  *view
	query *sqlexpr.Select
	// keyItems are the places of the grouping keys among the items.
	keyItems []int
}

// repeatSearchIn recognises a repeatSearch on several of the container's files.
func (c *Cache) repeatSearchIn(q *sqlexpr.Select) (repeatSearch, bool) {
	s := repeatSearch{Cache: c, view: c.viewOf(q.From), query: q}
	if s.view == nil || !s.view.isOwn() || len(s.view.paths) < 2 ||
		q.Distinct || len(q.GroupBy) == 0 || !meansRepeats(q.Having) {
		return s, false
	}
	for _, key := range q.GroupBy {
		if !s.view.isExactKey(key) || !s.view.rulesOutNull(q.Where, key) {
			return s, false
		}
		s.keyItems = append(s.keyItems, itemOf(q, key))
	}
	isUnnamed := func(item sqlexpr.Item) bool { return item.As == "" }
	isUnlisted := func(order sqlexpr.Order) bool { return itemOf(q, order.Expr) < 0 }
	_, repeatable := c.viewsOf(q)
	return s, repeatable && !sqlexpr.Contains(q.Where, spellsComputedDecimal) && !slices.Contains(s.keyItems, -1) &&
		!slices.ContainsFunc(q.Items, isUnnamed) && !slices.ContainsFunc(q.OrderBy, isUnlisted)
}

func itemOf(q *sqlexpr.Select, e sqlexpr.Expr) int {
	return slices.IndexFunc(q.Items, func(item sqlexpr.Item) bool { return sqlexpr.Equal(item.Expr, e) })
}

// meansRepeats reports whether a group must have more rows than a constant, or than distinct values.
func meansRepeats(having sqlexpr.Expr) bool {
	test, _ := having.(sqlexpr.Call)
	if test.Fn != sqlexpr.FnGt || !sqlexpr.Equal(test.Args[0], sqlexpr.CountWhere(nil)) {
		return false
	}
	bound, _ := test.Args[1].(sqlexpr.Aggregate)
	return sqlexpr.Is[sqlexpr.Literal](test.Args[1]) || bound.Fn == sqlexpr.DistinctInBlock && bound.Filter == nil
}

// fieldOf gives the field by which a key groups, alone or in blocks.
func fieldOf(key sqlexpr.Expr) sqlexpr.Expr {
	if call, ok := key.(sqlexpr.Call); ok && call.Fn == sqlexpr.FnBlock {
		return call.Args[0]
	}
	return key
}

// isExactKey reports whether a key's values can be compared here, and sent back as constants, with nothing lost.
func (v *view) isExactKey(key sqlexpr.Expr) bool {
	operand, ok := v.operandOf(fieldOf(key))
	return ok && isOrdered(key.Type()) && key.Type() != schema.Float && !strings.Contains(operand.Field.Native, "_NS")
}

// rulesOutNull reports whether a condition holds only where a key has a value.
func (v *view) rulesOutNull(condition, key sqlexpr.Expr) bool {
	operand, _ := v.operandOf(fieldOf(key))
	requires := func(test sqlexpr.Expr) bool {
		isTest := func(e sqlexpr.Expr) bool { return sqlexpr.Equal(e, test) }
		return slices.ContainsFunc(operandsOf(sqlexpr.FnAnd, condition), isTest)
	}
	return requires(sqlexpr.IsNotNull(operand.Presence())) && (operand.Fits == nil || requires(operand.Fits))
}

// keyRanges are the metrics that give the spans of the keys of any searches for repeats. They share the counting read.
func (c *Cache) keyRanges(rows sqlexpr.From, metrics []metric.Metric) (ranges []metric.Metric) {
	for _, m := range metrics {
		query, isQuery := m.(metric.Query)
		if !isQuery {
			continue
		}
		search, ok := c.repeatSearchIn(innermost(query.Over(rows)))
		if !ok {
			continue
		}
		for _, key := range search.query.GroupBy {
			for _, e := range slices.Concat(extremes(key), extremes(fieldOf(key))) {
				ranges = append(ranges, metric.Aggregate{Expr: e})
			}
		}
	}
	return ranges
}

// withKeptRepeats gives a query with the same result.
// If it begins with a search for repeats, that is replaced by its groups.
func (c *Cache) withKeptRepeats(ctx context.Context, q *sqlexpr.Select) (*sqlexpr.Select, error) {
	search, ok := c.repeatSearchIn(innermost(q))
	if !ok {
		return q, nil
	}
	groups, ok, err := search.groups(ctx)
	if err != nil || !ok {
		return q, ctx.Err() // after another error, the query itself decides what is wrong
	}
	items := search.query.Items
	rows := sqlexpr.Values{Fields: plan.Fields(items), Rows: groups}
	listed := &sqlexpr.Select{Items: metric.Passed(items...), From: rows, Limit: search.query.Limit}
	for _, order := range search.query.OrderBy {
		column := items[itemOf(search.query, order.Expr)].Column()
		listed.OrderBy = append(listed.OrderBy, sqlexpr.Order{Expr: column, Desc: order.Desc})
	}
	return withInnermost(q, listed), nil
}

// groups gives all that the search finds. It is false where they are too many.
func (s repeatSearch) groups(ctx context.Context) (groups [][]schema.Value, ok bool, err error) {
	key, files := digest("repeats", s.query), s.view.allFiles()
	found := &answer{Versions: lists.Map(files, func(f *file) string { return f.version })}
	earlier := s.kept.answer(key)
	added, gone := s.changesSince(earlier)
	switch {
	case earlier != nil && earlier.TooMany && len(gone) == 0:
		found.TooMany = true
	case earlier == nil || earlier.TooMany || 2*len(added) > len(files):
		found.Rows, err = s.search(ctx, s.view.relation.From, nil)
	default:
		found.Rows, err = s.update(ctx, earlier.Rows, added, gone)
	}
	if err != nil {
		return nil, false, err
	}
	if len(found.Rows) > maxGroups {
		found.Rows, found.TooMany = nil, true
	}
	if len(added)+len(gone) > 0 {
		s.kept.setAnswer(key, found)
	}
	return found.Rows, !found.TooMany, nil
}

// changesSince gives the files that an earlier search did not cover, and those that it covered and that are gone.
func (s repeatSearch) changesSince(earlier *answer) (added, gone []*file) {
	if earlier == nil {
		return s.view.files, nil
	}
	covered, current := map[string]bool{}, map[string]bool{}
	for _, version := range earlier.Versions {
		covered[version] = version != ""
	}
	for _, f := range s.view.files {
		if current[f.version] = covered[f.version]; !covered[f.version] {
			added = append(added, f)
		}
	}
	for _, version := range earlier.Versions {
		slot, known := s.kept.slots[version]
		if !known {
			slot = noSlot
		}
		if !current[version] {
			gone = append(gone, &file{slot: slot})
		}
	}
	return added, gone
}

// search runs the grouping on some rows, of which among may pick whole groups. It gives at most one group too many.
func (s repeatSearch) search(ctx context.Context, rows sqlexpr.From, among sqlexpr.Expr) ([][]schema.Value, error) {
	q := *s.query
	q.From, q.Where, q.OrderBy, q.Limit = rows, sqlexpr.And(q.Where, among), nil, maxGroups+1
	return s.collect(ctx, &q)
}

// update brings the groups of an earlier search up to date.
func (s repeatSearch) update(
	ctx context.Context, earlier [][]schema.Value, added, gone []*file,
) ([][]schema.Value, error) {
	boxOf := s.boxes()
	var standing, doubtful [][]schema.Value
	wanted, lost := lists.Map(added, boxOf), lists.Map(gone, boxOf)
	for _, group := range earlier {
		key := box(lists.Map(s.keyOf(group), spanOfValue))
		if len(earlier)*len(lost) > maxComparisons || key.mayOverlapAny(lost) {
			doubtful, wanted = append(doubtful, s.keyOf(group)), append(wanted, key)
		} else {
			standing = append(standing, group)
		}
	}
	files := slices.Clone(s.view.files)
	if len(files)*len(wanted) <= maxComparisons {
		isUnaffected := func(f *file) bool { return !slices.Contains(added, f) && !boxOf(f).mayOverlapAny(wanted) }
		files = slices.DeleteFunc(files, isUnaffected)
	}
	if len(files) == 0 {
		return standing, nil
	}
	groups, err := s.recount(ctx, files, added, doubtful)
	counted := map[string]bool{}
	for _, group := range groups {
		counted[s.nameOf(group)] = true
	}
	isCounted := func(group []schema.Value) bool { return counted[s.nameOf(group)] }
	return append(groups, slices.DeleteFunc(standing, isCounted)...), err
}

// recount searches some files for the groups whose key is in the added files, or is listed.
func (s repeatSearch) recount(
	ctx context.Context, files, added []*file, listed [][]schema.Value,
) ([][]schema.Value, error) {
	rows, err := s.view.part(ctx, files)
	if err != nil {
		return nil, err
	}
	if len(files) == len(added) {
		return s.search(ctx, rows, nil)
	}
	keys := s.query.GroupBy
	var among sqlexpr.Expr
	if len(listed) > 0 {
		among = metric.AmongTuples(keys, listed)
	}
	if len(added) > 0 {
		news, err := s.view.part(ctx, added)
		if err != nil {
			return nil, err
		}
		newKeys := sqlexpr.Select{
			Distinct: true, Items: metric.Items("assay_key", keys), From: news, Where: s.query.Where,
		}
		lookup, isNew := metric.NewLookup(keys, newKeys)
		rows, among = metric.Joined(rows, []metric.Lookup{lookup}), sqlexpr.Or(among, isNew)
	}
	return s.search(ctx, rows, among)
}

func (s repeatSearch) keyOf(group []schema.Value) []schema.Value {
	return lists.Map(s.keyItems, func(i int) schema.Value { return group[i] })
}

// nameOf is equal for two groups with the same key, however many places a number is written with.
func (s repeatSearch) nameOf(group []schema.Value) string {
	return digest(lists.Map(s.keyOf(group), func(v schema.Value) []byte {
		if exact, ok := v.Rat(); ok {
			return []byte(exact.String())
		}
		return []byte(v.Text)
	}))
}

// box is the span of each part of a key.
type box []span

func (s repeatSearch) boxes() func(*file) box {
	parts := lists.Map(s.query.GroupBy, s.spansOf)
	return func(f *file) box { return lists.Map(parts, func(spanIn func(*file) span) span { return spanIn(f) }) }
}

func (b box) mayOverlapAny(others []box) bool {
	return slices.ContainsFunc(others, func(other box) bool { return slices.EqualFunc(b, other, span.mayOverlap) })
}
