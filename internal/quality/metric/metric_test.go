package metric_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func column(name string) sqlexpr.Expr { return sqlexpr.Column{Name: name, Of: schema.Integer} }

func equals(name string, value sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Test(sqlexpr.FnEq, column(name), value)
}

func lookupIn(table, key string) metric.Lookup {
	keys := sqlexpr.Select{Distinct: true, Items: []sqlexpr.Item{{Expr: column("id")}}, From: sqlexpr.Table{Path: []string{table}}}
	lookup, _ := metric.NewLookup([]sqlexpr.Expr{column(key)}, keys)
	return lookup
}

// nearlyEqualMetrics builds metrics of which each differs from another in one detail.
func nearlyEqualMetrics() map[string]metric.Metric {
	count := func(filter sqlexpr.Expr) metric.Aggregate { return metric.Aggregate{Expr: sqlexpr.CountWhere(filter)} }
	of := func(aggregate sqlexpr.Aggregate) metric.Aggregate { return metric.Aggregate{Expr: aggregate} }
	first := func(limit int) func(sqlexpr.From) *sqlexpr.Select {
		return func(base sqlexpr.From) *sqlexpr.Select { return &sqlexpr.Select{From: base, Limit: limit} }
	}
	rows, isOne := sqlexpr.CountWhere(nil), equals("a", sqlexpr.Int(1))
	base := sqlexpr.Select{Items: []sqlexpr.Item{{Expr: rows}}}
	grouped := sqlexpr.Select{Items: base.Items, GroupBy: []sqlexpr.Expr{column("a")}}
	return map[string]metric.Metric{
		"all rows":             count(nil),
		"a filter":             count(isOne),
		"another constant":     count(equals("a", sqlexpr.Int(2))),
		"the constant as text": count(equals("a", sqlexpr.Str("1"))),
		"an empty constant":    count(equals("a", sqlexpr.Str(""))),
		"a NULL constant":      count(equals("a", sqlexpr.Null{Of: schema.Text})),
		"another field":        count(equals("A", sqlexpr.Int(1))),
		"a window":             metric.Aggregate{Expr: rows, Window: isOne},
		"a lookup":             metric.Aggregate{Expr: rows, Lookups: []metric.Lookup{lookupIn("customers", "a")}},
		"another lookup":       metric.Aggregate{Expr: rows, Lookups: []metric.Lookup{lookupIn("products", "a")}},
		"values":               of(sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: column("a")}),
		"distinct values":      of(sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: column("a"), Distinct: true}),
		"their sum":            of(sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: column("a")}),
		"a quantile":           of(sqlexpr.Aggregate{Fn: sqlexpr.Quantile, Arg: column("a"), Fraction: 0.5}),
		"another quantile":     of(sqlexpr.Aggregate{Fn: sqlexpr.Quantile, Arg: column("a"), Fraction: 0.9}),
		"a query":              metric.Query{Base: base},
		"a grouped query":      metric.Query{Base: grouped},
		"a query's lookup":     metric.Query{Base: base, Lookups: []metric.Lookup{lookupIn("customers", "a")}},
		"an outer query":       metric.Query{Base: base, Then: first(1)},
		"another outer query":  metric.Query{Base: base, Then: first(2)},
	}
}

func TestIdentityIsTheWholeDefinition(t *testing.T) {
	rebuilt, names := nearlyEqualMetrics(), map[string]string{}
	for name, m := range nearlyEqualMetrics() {
		id := metric.Identity(m)
		if other, taken := names[id]; taken {
			t.Errorf("%q and %q share an identity", name, other)
		}
		names[id] = name
		if metric.Identity(rebuilt[name]) != id {
			t.Errorf("%q has another identity when it is built again", name)
		}
	}
}

func TestEachDistinctLookupIsJoinedOnce(t *testing.T) {
	buyer, seller := lookupIn("people", "buyer"), lookupIn("people", "seller")
	if buyer.Keys.Items[0].As == seller.Keys.Items[0].As {
		t.Fatal("two lookups give their columns one name")
	}
	join := func(rows sqlexpr.From, lookup metric.Lookup) sqlexpr.From {
		return sqlexpr.Join{Kind: sqlexpr.LeftJoin, Left: rows, Right: sqlexpr.Derived{Query: lookup.Keys}, On: lookup.On}
	}
	orders := sqlexpr.Table{Path: []string{"orders"}}
	got := metric.Joined(orders, []metric.Lookup{buyer, seller, lookupIn("people", "buyer")})
	if diff := cmp.Diff(join(join(orders, buyer), seller), got); diff != "" {
		t.Error(diff)
	}
}

func TestNarrowReachesEveryAggregateAndKeepsItsFilter(t *testing.T) {
	own, added := equals("a", sqlexpr.Int(1)), equals("b", sqlexpr.Int(2))
	difference := func(x, y sqlexpr.Expr) sqlexpr.Expr {
		return sqlexpr.Fn(sqlexpr.FnSub, schema.Integer, sqlexpr.CountWhere(x), sqlexpr.CountWhere(y))
	}
	original := difference(nil, own)
	if diff := cmp.Diff(difference(added, sqlexpr.And(added, own)), metric.Narrow(original, added)); diff != "" {
		t.Error(diff)
	}
	if !sqlexpr.Equal(original, difference(nil, own)) {
		t.Error("the original was changed")
	}
}

func TestAmongTuplesMatchesNullAndNaN(t *testing.T) {
	a, b := column("a"), sqlexpr.Column{Name: "b", Of: schema.Float}
	one, half, nan := schema.IntValue(1), schema.FloatValue(0.5), schema.Value{Type: schema.Float, Text: schema.NaN}
	in := func(key sqlexpr.Expr, values ...schema.Value) sqlexpr.Expr {
		return sqlexpr.In{Value: key, List: values}
	}
	want := sqlexpr.Or(
		sqlexpr.And(in(a, one), sqlexpr.Or(in(b, half), sqlexpr.Test(sqlexpr.FnIsNaN, b))),
		sqlexpr.And(sqlexpr.IsNull(a), sqlexpr.IsNull(b)))
	got := metric.AmongTuples([]sqlexpr.Expr{a, b}, [][]schema.Value{{one, nan}, {{}, {}}, {one, half}})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	// A nil condition would mean every row.
	if none := metric.AmongTuples([]sqlexpr.Expr{a}, nil); !sqlexpr.Equal(none, sqlexpr.Bool(false)) {
		t.Errorf("no tuples give %v", none)
	}
}
