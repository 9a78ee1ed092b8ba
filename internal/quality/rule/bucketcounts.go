package rule

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxCachedBuckets bounds a bucketCache, at 16 bytes for each.
const maxCachedBuckets = 10_000_000

// bucketCache holds the buckets that have rows, so that one query serves all groups and both levels of a check.
type bucketCache struct{ byGroup map[string][]bucket }

// eachBucket gives the buckets of the current group that have rows, in order.
func (e *Env) eachBucket(field sqlexpr.Operand, in scope, grid bucketGrid, each func(bucket) error) error {
	if e.buckets == nil {
		return e.streamBuckets(field, in, grid, func(_ string, b bucket) error { return each(b) })
	}
	if e.buckets.byGroup == nil {
		byGroup, total := map[string][]bucket{}, 0
		err := e.streamBuckets(field, in, grid, func(group string, b bucket) error {
			if total++; total > maxCachedBuckets {
				return problem.New(problem.Invalid,
					"with group_by or warn, up to %s buckets may have rows", console.Number(maxCachedBuckets)).
					WithCure("take a longer interval, or add a filter")
			}
			byGroup[group] = append(byGroup[group], b)
			return nil
		})
		if err != nil {
			return err
		}
		e.buckets.byGroup = byGroup
	}
	var values []schema.Value
	if e.group != nil {
		values = e.group.values
	}
	for _, b := range e.buckets.byGroup[TupleName(values)] {
		if err := each(b); err != nil {
			return err
		}
	}
	return nil
}

// streamBuckets reads the buckets that have rows. Those of each group come in order.
func (e *Env) streamBuckets(
	field sqlexpr.Operand, in scope, grid bucketGrid, each func(group string, b bucket) error,
) error {
	table, err := e.Data.Table()
	if err != nil {
		return err
	}
	fields, err := e.Data.operands("group_by", e.Spec.GroupBy)
	if err != nil {
		return err
	}
	start, keys := grid.startOf(field.Typed), identities(fields)
	bucketItems := []sqlexpr.Item{{Expr: start}, {Expr: sqlexpr.CountWhere(nil)}}
	query := metric.Query{Base: sqlexpr.Select{
		Items:   slices.Concat(bucketItems, metric.Items("assay_key", keys)),
		Where:   sqlexpr.And(in.rows, present(field)),
		GroupBy: append([]sqlexpr.Expr{start}, keys...), OrderBy: metric.Ascending(start),
	}}
	current := map[string]bucket{} // the days of a month are added up in it
	err = table.Stream(e.Ctx, query, func(row []schema.Value) error {
		group, next := TupleName(row[2:]), bucket{grid.floor(count(row[0])), count(row[1])}
		finished := current[group]
		if finished.start == next.start || finished.rows == 0 {
			current[group] = bucket{next.start, next.rows + finished.rows}
			return nil
		}
		current[group] = next
		return each(group, finished)
	})
	for group, last := range current {
		if err == nil {
			err = each(group, last)
		}
	}
	return err
}
