package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func countIdentity(condition sqlexpr.Expr) string {
	return metric.Identity(metric.Aggregate{Expr: sqlexpr.CountWhere(condition)})
}

func rowCountIdentity() string { return countIdentity(nil) }

// addsUp reports whether a metric is a count to which each file adds the same, whatever is read beside it.
func addsUp(m metric.Metric) bool {
	aggregate, _ := m.(metric.Aggregate)
	count, _ := aggregate.Expr.(sqlexpr.Aggregate)
	adds := count.Fn == sqlexpr.Count && !count.Distinct && len(aggregate.Lookups) == 0
	for _, expr := range []sqlexpr.Expr{count, aggregate.Window} {
		sqlexpr.Walk(expr, func(node sqlexpr.Expr) {
			switch node := node.(type) {
			case sqlexpr.Native:
				adds = false
			case sqlexpr.Cast: // a computed decimal is spelled with as many places as any file of text has needed
				_, stored := node.Value.(sqlexpr.Column)
				adds = adds && (stored || node.To != schema.Text || node.Value.Type() != schema.Decimal)
			}
		})
	}
	return adds
}

// measureByFile uses the earlier partials where all the metrics add up. Where one does not, the files are read
// anyway, and the others come with that read.
func (k *keeper) measureByFile(metrics []metric.Metric) ([]metric.Result, error) {
	table := k.whole.opened
	if table.Relation.Version != nil && !slices.ContainsFunc(metrics, func(m metric.Metric) bool { return !addsUp(m) }) {
		// A query that is rejected goes the usual way, so that the bad check errors alone.
		if results, err := k.sums(metrics); results != nil || err != nil && !plan.IsOwnFault(err) {
			return results, err
		}
	}
	k.counted = append(k.counted, table)
	return table.Measure(k.ctx, metrics...)
}

// sums adds up each metric's counts in the files. It gives nil where there are too many to keep.
func (k *keeper) sums(metrics []metric.Metric) ([]metric.Result, error) {
	ids, wanted := make([]string, len(metrics)), map[string]bool{}
	var unknown []counting
	for i, m := range metrics {
		if ids[i] = metric.Identity(m); k.counts[ids[i]] == nil && !wanted[ids[i]] {
			unknown, wanted[ids[i]] = append(unknown, counting{id: ids[i], metric: m.(metric.Aggregate)}), true
		}
	}
	if len(unknown) >= k.whole.opened.MaxItems() || (len(k.counts)+len(unknown))*len(k.Target.Container.Files) > maxKeptCounts {
		return nil, nil
	}
	if err := k.count(unknown); err != nil {
		return nil, err
	}
	results := make([]metric.Result, len(metrics))
	for i, id := range ids {
		var sum int64
		for _, count := range k.counts[id] {
			sum += count
		}
		results[i] = metric.Result{Rows: [][]schema.Value{{schema.IntValue(sum)}}}
	}
	return results, nil
}

// counting is one metric on its way to a count in each file.
type counting struct {
	id     string
	metric metric.Aggregate
	counts []int64
}

// count finds metrics in every file, with at most one read.
func (k *keeper) count(all []counting) error {
	if k.files == nil {
		if err := k.recall(); err != nil {
			return err
		}
	}
	var asked []counting
	unread := map[int]bool{}
	for i := range all {
		c, lacks := &all[i], false
		c.counts = make([]int64, len(k.files))
		earlier, known := k.earlier.Counts[c.id]
		// A window, such as on one record, finds nothing in a file where the count without it is 0.
		atMost := k.counts[metric.Identity(metric.Aggregate{Expr: c.metric.Expr})]
		for place, file := range k.files {
			switch {
			case known && file.earlier >= 0:
				c.counts[place] = earlier[file.earlier]
			case atMost == nil || atMost[place] > 0:
				unread[place], lacks = true, true
			}
		}
		if lacks {
			asked = append(asked, *c)
		}
	}
	if len(asked) > 0 {
		if err := k.countIn(slices.Sorted(maps.Keys(unread)), asked); err != nil {
			return err
		}
	}
	for _, c := range all {
		k.counts[c.id] = c.counts
	}
	return nil
}

// countIn reads some files, and sets their counts.
func (k *keeper) countIn(places []int, asked []counting) error {
	table, err := k.read(places)
	if err != nil {
		return err
	}
	k.counted = append(k.counted, table)
	aggregates := make([]metric.Aggregate, len(asked))
	for i, c := range asked {
		aggregates[i] = c.metric
	}
	byPath := make(map[string]int, len(places))
	for _, place := range places {
		byPath[k.files[place].path] = place
	}
	query := plan.Grouped(table.Relation.Place.File, aggregates)
	if len(places) == 1 { // grouping has a cost
		query.Base.Items[0].Expr, query.Base.GroupBy = sqlexpr.Str(k.files[places[0]].path), nil
	}
	return table.Stream(k.ctx, query, func(row []schema.Value) error {
		place, listed := byPath[row[0].Text]
		if !listed {
			return problem.New(problem.Internal, "rows came from a file that was not asked for")
		}
		for i, c := range asked {
			c.counts[place], _ = row[i+1].Int()
		}
		return nil
	})
}

// damage is that of the whole reading, since no file that has any is ever left unread.
func (k *keeper) damage(ctx context.Context) (all source.Damage, err error) {
	named := map[string]bool{}
	for _, table := range k.counted {
		damage, err := table.Relation.Damage(ctx)
		if err != nil {
			return all, err
		}
		if damage.RowCount > all.RowCount {
			all.RowCount, all.Rows = damage.RowCount, damage.Rows
		}
		for _, file := range damage.Files {
			if !named[file.Path] {
				all.Files, named[file.Path] = append(all.Files, file), true
			}
		}
	}
	return all, nil
}
