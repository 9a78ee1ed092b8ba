package rule

import (
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func keyRules() []Type {
	return []Type{
		{
			Name: "unique", Scope: RowInContainer,
			Summary: "No other row has its key. " +
				"Every row of a repeated key fails; a key with a NULL part is not asserted.",
			Params: fieldOrFields(), OneOf: []string{"field", "fields"}, Example: "field: id",
			says:  func(s Spec) string { return joinNames(s.Judged()) + " must be unique" },
			judge: byRow(unique),
		},
		{
			Name: "determined_by", Scope: RowInContainer,
			Summary: "The value is the commonest among the rows that share other fields. Values that tie all pass.",
			Params:  []Param{fieldParam(), required("by", FieldsKind, "the fields that determine it")},
			Example: "field: city, by: [zip]",
			says: func(s Spec) string {
				return fmt.Sprintf("%s must be the value that most rows with the same %s have",
					s.Field, joinNames(s.By))
			},
			judge: byRow(determinedBy),
		},
	}
}

func determinedBy(e *Env) (rowTest, error) {
	field, err := e.field(anyType())
	if err != nil {
		return rowTest{}, err
	}
	by, err := e.Data.operands("by", e.Spec.By)
	if err != nil {
		return rowTest{}, err
	}
	determinant := identities(by)
	outvoted := func(g groups) metric.Query {
		most := sqlexpr.Item{As: "assay_most", Expr: sqlexpr.Window{
			Of:          &sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: g.size.Column()},
			PartitionBy: metric.Columns(g.keys[:len(determinant)]),
		}}
		g.query.Then = func(base sqlexpr.From) *sqlexpr.Select {
			compared := &sqlexpr.Select{Items: append(metric.Passed(g.items()...), most), From: base}
			return &sqlexpr.Select{
				Items: metric.Passed(g.items()...),
				From:  sqlexpr.Derived{Query: compared},
				Where: sqlexpr.Test(sqlexpr.FnLt, g.size.Column(), most.Column()),
			}
		}
		return g.query
	}
	keys := slices.Concat(determinant, identities([]sqlexpr.Operand{field}))
	outvotedRows := func(rows sqlexpr.Expr, along []metric.Metric) (Failures, error) {
		g := e.groupsOf(keys, Selector{Where: rows})
		g.query = outvoted(g)
		return e.groupFailures(g, g.query, along)
	}
	return rowTest{asserted: present(append(by, field)...), others: outvotedRows}, nil
}

// groupFailures finds the rows of g's failing groups. They are measured by query, which gives the same groups
// as g's own, perhaps faster.
func (e *Env) groupFailures(g groups, query metric.Query, along []metric.Metric) (Failures, error) {
	table, err := e.Data.Table()
	if err != nil {
		return Failures{}, err
	}
	var all *Selector
	if table.Supports(g.among.Where) {
		all = g.joined(table.Relation.From)
	}
	g.query = query
	failures, err := e.failingGroups(g, all, along)
	if err != nil {
		return Failures{}, err
	}
	return e.exactly(g, failures)
}

// joined picks the rows of the failing groups by a join, for a query that must list them all.
func (g groups) joined(container sqlexpr.From) *Selector {
	g.watched.Expr = sqlexpr.Int(0) // Env.Watch quotes the values of rows, and this query is shown to people
	g.query.Base.Items = g.items()
	failing := sqlexpr.Derived{Query: g.query.Over(container)}
	lookup, _ := metric.NewLookup(g.keyExprs(), sqlexpr.Select{Items: metric.Passed(g.keys...), From: failing})
	matched := sqlexpr.Item{Expr: sqlexpr.Int(1), As: lookup.Keys.Items[0].As + "_found"}
	var same []sqlexpr.Expr
	for i, key := range g.keyExprs() {
		theirs := lookup.Keys.Items[i].Column()
		equal := sqlexpr.Test(sqlexpr.FnEq, key, theirs)
		if slices.ContainsFunc(g.keyExprs(), isMisfitText) {
			equal = sqlexpr.Or(equal, sqlexpr.And(sqlexpr.IsNull(key), sqlexpr.IsNull(theirs)))
		}
		same = append(same, equal)
	}
	lookup.Keys.Items, lookup.On = append(lookup.Keys.Items, matched), sqlexpr.And(same...)
	return &Selector{sqlexpr.And(g.among.Where, sqlexpr.IsNotNull(matched.Column())), []metric.Lookup{lookup}}
}

// isMisfitText reports whether a key came from misfitText, whose presence means that keys can be NULL.
func isMisfitText(key sqlexpr.Expr) bool {
	branches, ok := key.(sqlexpr.Case)
	return ok && branches.Else == nil
}
