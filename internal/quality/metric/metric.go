// Package metric defines what can be measured of a container. A metric's identity is its whole definition,
// filter included: equal metrics are computed once, and different ones never share a result.
package metric

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Metric is an Aggregate or a Query.
type Metric interface{ isMetric() }

// Aggregate is one value over a container's rows. Those of one container share a read.
type Aggregate struct {
	// Expr holds aggregates, and no column outside them.
	Expr sqlexpr.Expr
	// Window, if set, narrows every aggregate in Expr. Unlike a filter, it also spares the source other rows.
	Window  sqlexpr.Expr
	Lookups []Lookup
	// Failing marks a count of failing rows, whose Result may then say where they are. It is no part of the identity.
	Failing bool `json:"-"`
}

// Query is a bounded set of rows that needs a read of its own, as grouping does.
type Query struct {
	// Base reads the container. Its From is left empty.
	Base    sqlexpr.Select
	Lookups []Lookup
	// Then, if set, makes the final query from the rows of Base.
	Then func(base sqlexpr.From) *sqlexpr.Select
	// Shares, if set, offers this query's read to the aggregates.
	Shares *Sharing
	// HideStatistics keeps the engine's planner from guessing the number of groups by a column's distinct values.
	HideStatistics bool
}

// Sharing marks a query that groups every row by one integer key, leaves out only the rows where that is NULL, and
// gives the first few groups that meet its Having, in the order of the key.
type Sharing struct {
	// EstimatedRows is the container's, if it has one.
	EstimatedRows *int64
}

func (Aggregate) isMetric() {}
func (Query) isMetric()     {}

// Over is the whole query, reading the container from rows.
func (q Query) Over(rows sqlexpr.From) *sqlexpr.Select {
	base := q.Base
	if q.HideStatistics {
		rows = q.withoutStatistics(rows)
	}
	base.From = Joined(rows, q.Lookups)
	if q.Then == nil {
		return &base
	}
	return q.Then(sqlexpr.Derived{Query: &base})
}

// RowExprs lists what the query works out from each row of the container and its lookups.
func (q Query) RowExprs() []sqlexpr.Expr {
	var exprs []sqlexpr.Expr
	for _, lookup := range q.Lookups {
		exprs = append(exprs, lookup.On)
	}
	for _, item := range q.Base.Items {
		exprs = append(exprs, item.Expr)
	}
	return append(exprs, q.Base.Where)
}

// withoutStatistics adds no rows to the rows. PostgreSQL has no statistics of a union, but still reads this one in
// parallel.
func (q Query) withoutStatistics(rows sqlexpr.From) sqlexpr.From {
	exprs := q.RowExprs()
	if slices.ContainsFunc(exprs, mayNameAnyColumn) {
		return rows
	}
	columns := Selected(slices.DeleteFunc(sqlexpr.ColumnsIn(exprs...), q.looksUp))
	all := &sqlexpr.Select{Items: columns, From: rows}
	none := &sqlexpr.Select{Items: columns, From: rows, Where: sqlexpr.Bool(false)}
	return sqlexpr.Union{Queries: []*sqlexpr.Select{all, none}}
}

// mayNameAnyColumn reports whether e holds a person's own SQL.
func mayNameAnyColumn(e sqlexpr.Expr) bool {
	return sqlexpr.Contains(e, func(node sqlexpr.Expr) bool {
		native, ok := node.(sqlexpr.Native)
		return ok && len(native.Args) == 0
	})
}

// looksUp reports whether a column comes from one of the lookups.
func (q Query) looksUp(column sqlexpr.Column) bool {
	gives := func(item sqlexpr.Item) bool { return item.As == column.Name }
	return slices.ContainsFunc(q.Lookups, func(l Lookup) bool { return slices.ContainsFunc(l.Keys.Items, gives) })
}

// Lookup brings the columns of at most one row of Keys to each row of the container, NULL where none matches.
type Lookup struct {
	Keys *sqlexpr.Select
	On   sqlexpr.Expr
}

// NewLookup matches keys against the first items of a query in which those never repeat, naming its items so that
// they collide with no other lookup's. It also returns the condition that a row found its match.
func NewLookup(keys []sqlexpr.Expr, others sqlexpr.Select) (lookup Lookup, found sqlexpr.Expr) {
	prefix := "assay_" + digest(keys, others)[:8] + "_"
	items := make([]sqlexpr.Item, len(others.Items))
	for i, item := range others.Items {
		items[i] = sqlexpr.Item{Expr: item.Expr, As: Numbered(prefix, i)}
	}
	matches := make([]sqlexpr.Expr, len(keys))
	for i, key := range keys {
		matches[i] = sqlexpr.Test(sqlexpr.FnEq, key, items[i].Column())
	}
	others.Items = items
	return Lookup{Keys: &others, On: sqlexpr.And(matches...)}, sqlexpr.IsNotNull(items[0].Column())
}

// Joined is rows with the columns of each distinct lookup.
func Joined(rows sqlexpr.From, lookups []Lookup) sqlexpr.From {
	seen := map[string]bool{}
	for _, lookup := range lookups {
		if name := lookup.Keys.Items[0].As; !seen[name] {
			seen[name] = true
			keys := sqlexpr.Derived{Query: lookup.Keys}
			rows = sqlexpr.Join{Kind: sqlexpr.LeftJoin, Left: rows, Right: keys, On: lookup.On}
		}
	}
	return rows
}

// Result is a measured metric.
type Result struct {
	Rows [][]schema.Value
	// Err says why this metric alone could not be measured.
	Err error
	// Within, if set, is a cheap condition that holds on every row that a Failing aggregate has counted.
	Within sqlexpr.Expr `json:"-"`
}

// Value is an Aggregate's value.
func (r Result) Value() schema.Value { return r.Rows[0][0] }

// Count is an Aggregate's value as a count. A sum of no counts is 0.
func (r Result) Count() int64 {
	n, _ := r.Value().Int()
	return n
}

// Identity is equal for two metrics exactly when their definitions are.
func Identity(m Metric) string {
	if query, ok := m.(Query); ok {
		return digest(query.Over(nil))
	}
	return digest(m)
}

// ExprIdentity is equal for two expressions exactly when their definitions are.
func ExprIdentity(e sqlexpr.Expr) string { return digest(e) }

func digest(trees ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(trees) // trees of plain structs always encode
	return hex.EncodeToString(hash.Sum(nil))
}
