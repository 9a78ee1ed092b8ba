package rule

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func unique(e *Env) (rowTest, error) {
	key, err := e.judged()
	if err != nil {
		return rowTest{}, err
	}
	test := rowTest{asserted: present(key...)}
	if !provesUnique(e.Data.Container, key) {
		test.others = func(rows sqlexpr.Expr, along []metric.Metric) (Failures, error) {
			if distinct, err := e.isDistinctInView(key, along); err != nil || distinct {
				return Failures{}, err
			}
			return e.repeatsOf(lists.Map(key, sqlexpr.Operand.Finest), rows, along)
		}
	}
	return test, nil
}

// isDistinctInView counts a view's distinct keys in the read that its other checks share. Each query works the view
// out anew, so the grouping is sent only when some key repeats.
func (e *Env) isDistinctInView(key []sqlexpr.Operand, along []metric.Metric) (bool, error) {
	c := e.Data.Container
	if c.Kind != schema.View || c.Lineage == nil || len(key) != 1 || key[0].Fits != nil || e.Spec.Filter != "" {
		return false, nil
	}
	distinct := distinctCount(key[0]).exprs
	table, err := e.Data.Table()
	if err != nil || len(distinct) != 1 || !table.Supports(distinct[0]) {
		return false, err
	}
	counts := []metric.Metric{
		metric.Aggregate{Expr: distinct[0]},
		metric.Aggregate{Expr: sqlexpr.CountWhere(present(key[0]))},
	}
	results, err := e.measure(e.Data, slices.Concat(counts, along)...)
	return err == nil && results[0].Count() == results[1].Count(), err
}

// provesUnique reports whether a constraint that the engine enforces already keeps the key from repeating.
func provesUnique(c schema.Container, key []sqlexpr.Operand) bool {
	outsideKey := func(name string) bool {
		return !slices.ContainsFunc(key, func(o sqlexpr.Operand) bool {
			return o.Field.Name == name && o.Fits == nil && !o.Field.Type.IsOpaque()
		})
	}
	declaredKeys := append([][]string{c.PrimaryKey}, c.UniqueKeys...)
	return c.KeysEnforced && slices.ContainsFunc(declaredKeys, func(declared []string) bool {
		return len(declared) > 0 && !slices.ContainsFunc(declared, outsideKey)
	})
}

// repeatsOf groups misfits apart, and only when there are some: they are rare, and only equal each other.
func (e *Env) repeatsOf(key []sqlexpr.Operand, rows sqlexpr.Expr, along []metric.Metric) (Failures, error) {
	fits := fitting(key...)
	if fits == nil {
		return e.repeats(comparables(key), rows, along)
	}
	misfitting := sqlexpr.And(rows, sqlexpr.Not(fits))
	misfits := metric.Aggregate{Expr: sqlexpr.CountWhere(misfitting)}
	failures, err := e.repeats(comparables(key), sqlexpr.And(rows, fits), append(slices.Clone(along), misfits))
	if err != nil {
		return Failures{}, err
	}
	results, err := e.measure(e.Data, misfits)
	if err != nil || results[0].Count() < 2 {
		return failures, err
	}
	amongMisfits, err := e.repeats(identities(key), misfitting, nil)
	return failures.and(amongMisfits), err
}

func (e *Env) repeats(keys []sqlexpr.Expr, rows sqlexpr.Expr, along []metric.Metric) (Failures, error) {
	g := e.groupsOf(keys, Selector{Where: rows})
	g.query.Base.Having = sqlexpr.Test(sqlexpr.FnGt, g.size.Expr, sqlexpr.Int(1))
	blocks, known, err := e.crowdedBlocks(g, along)
	switch {
	case err != nil:
		return Failures{}, err
	case !known:
		return e.groupFailures(g, g.query, along)
	case !slices.ContainsFunc(blocks, block.hasSeveralRepeats):
		table, err := e.Data.Table()
		if err != nil {
			return Failures{}, err
		}
		return e.listedFailures(g, lonePairs(blocks), g.joined(table.Relation.From))
	}
	narrowed := g.query
	numbers := lists.Map(blocks, func(b block) schema.Value { return b.number })
	narrowed.Base.Where = sqlexpr.And(rows, sqlexpr.In{Value: blockOf(keys[0]), List: numbers})
	return e.groupFailures(g, narrowed, along)
}
