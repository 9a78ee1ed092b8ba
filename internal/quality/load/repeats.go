package load

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// countRepeats counts the rows that are copies of another in their load, for each segment. It follows countValues,
// which often shows that there can be none.
func (r *reader) countRepeats(all tallies) error {
	g := r.groupBy(valuesOf(r.dimensions)...)
	var compared []int
	for i, s := range r.subjects[:min(len(r.subjects), maxDetailedFields)] {
		value := r.comparable(s)
		if value == nil || slices.Contains(r.surrogate, s.Name) {
			continue
		}
		if s.groupsAsItIs() {
			value = s.operand.Typed
		}
		g.inputs = append(g.inputs, sqlexpr.Item{Expr: value, As: metric.Numbered("assay_value", i)})
		compared = append(compared, i)
	}
	if len(compared) == 0 {
		return nil
	}
	mayRepeat := r.planned != nil
	for _, name := range r.names {
		all[name].countedRepeats = true
		mayRepeat = mayRepeat || !all[name].hasUniqueField(compared)
	}
	if !mayRepeat {
		return nil
	}
	copies := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_copies"}
	query := r.query(g, func(rows sqlexpr.From) *sqlexpr.Select {
		repeated := &sqlexpr.Select{
			Items: append(metric.Passed(g.keys...), copies), From: rows, GroupBy: metric.Columns(g.inputs),
			Having: sqlexpr.Test(sqlexpr.FnGt, copies.Expr, sqlexpr.Int(1)),
		}
		totals := []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: copies.Column()}}, {Expr: copies.Expr}}
		return &sqlexpr.Select{
			Items:   append(metric.Passed(g.keys...), totals...),
			From:    sqlexpr.Derived{Query: repeated},
			GroupBy: metric.Columns(g.keys),
		}
	})
	return r.stream(repeatsQuery, query, func(row []schema.Value) error {
		name, row := r.loadOf(row)
		t, repeats := all[name], number(row[len(row)-2])-number(row[len(row)-1])
		if t == nil {
			return nil
		}
		t.whole.repeats += repeats
		for i, d := range r.dimensions {
			if segment := t.segments[d.Field][row[i]]; segment != nil {
				segment.repeats += repeats
			}
		}
		return nil
	})
}

// hasUniqueField reports whether one of some fields is known to have a different value in each row of a load.
func (t *tally) hasUniqueField(fields []int) bool {
	return slices.ContainsFunc(fields, func(i int) bool { return t.columns[i].singles == t.whole.rows })
}
