package profiling

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxMemoCells bounds the result of a query that is remembered whole.
const maxMemoCells = 20_000

// memoSession remembers answers. Inference confirms each check with the queries that the scan then asks, so a
// scan that follows a profile in one session need not read the container for them again.
type memoSession struct {
	source.Session
	dialect *dialect.Dialect
	// answers holds rows by their query's SQL. A query of totals is kept as one query for each total.
	answers map[string][][]schema.Value
}

// memoize makes a database's session remember its answers. Files are left alone, since reading them is also how
// their broken rows are found.
func memoize(target *scan.Target) {
	if _, done := target.Session.(*memoSession); done || len(target.Container.Files) > 0 {
		return
	}
	if kind := target.Container.Kind; kind != schema.FilePattern && kind != schema.Computed {
		target.Session = &memoSession{target.Session, target.Source.Dialect(), map[string][][]schema.Value{}}
	}
}

// Query implements source.Session.
func (m *memoSession) Query(ctx context.Context, query *sqlexpr.Select, each func([]schema.Value) error) error {
	if isTotals(query) {
		return m.queryTotals(ctx, query, each)
	}
	text, err := m.dialect.Render(query)
	if err != nil {
		return m.Session.Query(ctx, query, each)
	}
	rows, known := m.answers[text]
	if known {
		for _, row := range rows {
			if err := each(slices.Clone(row)); err != nil {
				return err
			}
		}
		return nil
	}
	cells := 0
	err = m.Session.Query(ctx, query, func(row []schema.Value) error {
		if cells += len(row); cells <= maxMemoCells {
			rows = append(rows, slices.Clone(row))
		}
		return each(row)
	})
	if err == nil && cells <= maxMemoCells {
		m.answers[text] = rows
	}
	return err
}

// queryTotals answers from memory only if it knows every total, so that all come from one read.
func (m *memoSession) queryTotals(ctx context.Context, query *sqlexpr.Select, each func([]schema.Value) error) error {
	rows, err := m.dialect.Render(&sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, From: query.From, Where: query.Where})
	if err != nil {
		return m.Session.Query(ctx, query, each)
	}
	keys := make([]string, len(query.Items))
	var known []schema.Value
	for i, item := range query.Items {
		keys[i] = rows + metric.ExprIdentity(item.Expr)
		if answer, ok := m.answers[keys[i]]; ok {
			known = append(known, answer[0][0])
		}
	}
	if len(known) == len(keys) {
		return each(known)
	}
	return m.Session.Query(ctx, query, func(row []schema.Value) error {
		for i, key := range keys {
			m.answers[key] = [][]schema.Value{{row[i]}}
		}
		return each(row)
	})
}

// isTotals reports whether a query gives one row of aggregates, each of which is independent of the others.
func isTotals(query *sqlexpr.Select) bool {
	if len(query.Items) == 0 || query.Distinct || len(query.GroupBy) > 0 || query.Having != nil || query.Limit > 0 {
		return false
	}
	return !slices.ContainsFunc(query.Items, func(item sqlexpr.Item) bool {
		aggregates := false
		sqlexpr.Walk(item.Expr, func(node sqlexpr.Expr) {
			_, isAggregate := node.(sqlexpr.Aggregate)
			aggregates = aggregates || isAggregate
		})
		return !aggregates
	})
}
