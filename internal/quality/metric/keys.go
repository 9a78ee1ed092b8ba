package metric

import (
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Numbered is a generated column name.
func Numbered(prefix string, i int) string { return prefix + strconv.Itoa(i+1) }

// Items names expressions prefix1, prefix2 and so on.
func Items(prefix string, exprs []sqlexpr.Expr) []sqlexpr.Item {
	items := make([]sqlexpr.Item, len(exprs))
	for i, e := range exprs {
		items[i] = sqlexpr.Item{Expr: e, As: Numbered(prefix, i)}
	}
	return items
}

// Columns refers to items from an enclosing query.
func Columns(items []sqlexpr.Item) []sqlexpr.Expr {
	columns := make([]sqlexpr.Expr, len(items))
	for i, item := range items {
		columns[i] = item.Column()
	}
	return columns
}

// Passed selects items again, under the same names, in an enclosing query.
func Passed(items ...sqlexpr.Item) []sqlexpr.Item {
	passed := make([]sqlexpr.Item, len(items))
	for i, item := range items {
		passed[i] = sqlexpr.Item{Expr: item.Column(), As: item.As}
	}
	return passed
}

// Selected selects columns under their own names.
func Selected(columns []sqlexpr.Column) []sqlexpr.Item {
	items := make([]sqlexpr.Item, len(columns))
	for i, column := range columns {
		items[i] = sqlexpr.Item{Expr: column, As: column.Name}
	}
	return items
}

// Ascending sorts by each expression in turn.
func Ascending(exprs ...sqlexpr.Expr) []sqlexpr.Order {
	order := make([]sqlexpr.Order, len(exprs))
	for i, e := range exprs {
		order[i] = sqlexpr.Order{Expr: e}
	}
	return order
}

// AmongTuples holds where keys equal one of the tuples. NULL equals NULL here.
func AmongTuples(keys []sqlexpr.Expr, tuples [][]schema.Value) sqlexpr.Expr {
	if len(tuples) == 0 {
		return sqlexpr.Bool(false)
	}
	// Tuples that share their first part share one test of it, which keeps long lists cheap.
	var heads []schema.Value
	tails := map[schema.Value][][]schema.Value{}
	for _, tuple := range tuples {
		if _, seen := tails[tuple[0]]; !seen {
			heads = append(heads, tuple[0])
		}
		tails[tuple[0]] = append(tails[tuple[0]], tuple[1:])
	}
	if len(keys) == 1 {
		return among(keys[0], heads)
	}
	var matches []sqlexpr.Expr
	for _, head := range heads {
		matches = append(matches, sqlexpr.And(among(keys[0], []schema.Value{head}), AmongTuples(keys[1:], tails[head])))
	}
	return sqlexpr.Or(matches...)
}

func among(key sqlexpr.Expr, values []schema.Value) sqlexpr.Expr {
	var tests []sqlexpr.Expr
	var listed []schema.Value
	for _, value := range values {
		switch {
		case value.IsNull():
			tests = append(tests, sqlexpr.IsNull(key))
		case value.Type == schema.Float && value.Text == schema.NaN:
			tests = append(tests, sqlexpr.Test(sqlexpr.FnIsNaN, key))
		default:
			listed = append(listed, value)
		}
	}
	if len(listed) > 0 {
		tests = slices.Insert(tests, 0, sqlexpr.Expr(sqlexpr.In{Value: key, List: listed}))
	}
	return sqlexpr.Or(tests...)
}

// Narrow adds a condition to the filter of every aggregate in e.
func Narrow(e, condition sqlexpr.Expr) sqlexpr.Expr {
	if condition == nil {
		return e
	}
	return sqlexpr.Rewrite(e, func(node sqlexpr.Expr) sqlexpr.Expr {
		aggregate, ok := node.(sqlexpr.Aggregate)
		if !ok {
			return nil
		}
		aggregate.Filter = sqlexpr.And(condition, aggregate.Filter)
		return aggregate
	})
}
