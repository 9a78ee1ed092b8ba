package scan

import (
	"errors"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxSortKeys bounds the fields that order the examples of a container without a key.
const maxSortKeys = 16

var errEnough = errors.New("every check has its examples")

// fetchExamples gets the first failing rows of every failed row check, with one read for each reading.
func (r *run) fetchExamples() error {
	for _, read := range slices.Compact([]*reading{r.whole, r.rowLocal}) {
		var failed []*trial
		for _, t := range r.trials {
			if t.reads[0] == read && t.err == nil && t.verdict.Failed && r.wanted(t) > 0 {
				failed = append(failed, t)
			}
		}
		if len(failed) == 0 {
			continue
		}
		r.progress("fetching examples")
		conditionOf := func(t *trial) sqlexpr.Expr { return t.verdict.Failures.Examples.Where }
		for _, part := range plan.ByPatterns(read.opened.Dialect, failed, conditionOf) {
			if err := r.gatherExamples(read.opened, part); err != nil {
				return err
			}
		}
	}
	return nil
}

// wanted is how many of a trial's failing rows are fetched.
func (r *run) wanted(t *trial) int {
	if r.locates(t) {
		return int(t.verdict.Failures.Picked)
	}
	return int(min(int64(r.Examples), t.verdict.Failures.Picked))
}

// fetch reads examples from one table.
type fetch struct {
	*run
	table *plan.Table
	// shown are the fields of an example.
	shown []sqlexpr.Operand
}

func (r *run) newFetch(table *plan.Table) fetch {
	shown := rule.TopLevel(table.Relation.Operands)
	// The rest of the select list says which checks a row fails, and where it is.
	if room := table.Dialect.MaxItems - maxSortKeys - 4; len(shown) > room {
		needed := slices.Clone(r.Key)
		for _, t := range r.trials {
			if t.verdict.Failed {
				needed = append(needed, r.judgedFields(t.Spec)...)
			}
		}
		room -= len(needed)
		shown = slices.DeleteFunc(shown, func(o sqlexpr.Operand) bool {
			room--
			return room < 0 && !slices.Contains(needed, o.Field.Name)
		})
	}
	return fetch{r, table, shown}
}

// bisect keeps a query that the source rejects from costing other checks their examples.
func (f fetch) bisect(trials []*trial) error {
	err := f.fetch(trials)
	switch {
	case err == nil || !plan.IsOwnFault(err):
		return err
	case len(trials) == 1:
		t := trials[0]
		t.verdict.Message += "; its examples could not be fetched: " + masked(err, nil, t.reads...)
		return nil
	}
	return errors.Join(f.bisect(trials[:len(trials)/2]), f.bisect(trials[len(trials)/2:]))
}

func (f fetch) fetch(trials []*trial) error {
	for among := f.likelyKeys(trials); len(trials) > 0; among = nil {
		for _, t := range trials {
			t.examples = nil
		}
		query, limit := f.query(trials, among)
		rows := 0
		err := f.table.Stream(f.ctx, query, func(row []schema.Value) error {
			rows++
			return f.take(trials, row)
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
		trials = f.lacking(trials)
		if len(trials) > 0 && among == nil && (limit == 0 || rows < limit) {
			f.consistent = false // rows that were counted are gone
			return nil
		}
	}
	return nil
}

func (f fetch) lacking(trials []*trial) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return len(t.examples) >= f.wanted(t) })
}

// query selects, for each row among some that fails any of the trials, which of them it fails, its place and its
// fields. A limit above 0 means that it may end before every trial has its rows.
func (f fetch) query(trials []*trial, among sqlexpr.Expr) (query metric.Query, limit int) {
	var conditions []sqlexpr.Expr
	most := f.Examples
	for _, t := range trials {
		most = max(most, f.wanted(t))
		picks := t.verdict.Failures.Examples
		conditions, query.Lookups = append(conditions, picks.Where), append(query.Lookups, picks.Lookups...)
	}
	query.Base = sqlexpr.Select{
		Items: metric.Items("assay_item", f.rowExprs(conditions)),
		Where: sqlexpr.And(among, knownPlaces(trials), sqlexpr.Or(conditions...)),
	}
	switch {
	case f.table.Relation.Ordered && len(query.Lookups) == 0 && among == nil:
		query.Base.Limit = f.likelyEnough(trials)
		return query, query.Base.Limit
	case len(trials) == 1:
		query.Base.OrderBy, query.Base.Limit = f.order(), most
		return query, 0
	}
	// A trial's first rows are all among the first of the rows that fail the same set of trials.
	items, sortKeys := query.Base.Items, metric.Items("assay_order", f.sortKeys())
	query.Base.Items = slices.Concat(items, sortKeys)
	query.Then = func(base sqlexpr.From) *sqlexpr.Select {
		order := metric.Ascending(metric.Columns(sortKeys)...)
		rank := sqlexpr.Item{As: "assay_rank", Expr: sqlexpr.Window{
			PartitionBy: []sqlexpr.Expr{items[0].Column()}, OrderBy: order,
		}}
		ranked := &sqlexpr.Select{Items: append(metric.Passed(slices.Concat(items, sortKeys)...), rank), From: base}
		return &sqlexpr.Select{
			Items:   metric.Passed(items...),
			From:    sqlexpr.Derived{Query: ranked},
			Where:   sqlexpr.Test(sqlexpr.FnLe, rank.Column(), sqlexpr.Int(int64(most))),
			OrderBy: order,
		}
	}
	return query, 0
}

// rowExprs select a row: a mark for each condition that holds on it, its place if it has one, and its fields.
func (f fetch) rowExprs(conditions []sqlexpr.Expr) []sqlexpr.Expr {
	marks := make([]sqlexpr.Expr, len(conditions))
	for i, condition := range conditions {
		marks[i] = sqlexpr.If(condition, sqlexpr.Str("1"), sqlexpr.Str("0"))
	}
	exprs := []sqlexpr.Expr{concatenated(marks)}
	if place := f.table.Relation.Place; place != nil {
		exprs = append(exprs, place.File, place.Position)
	}
	for _, operand := range f.shown {
		exprs = append(exprs, operand.Presence())
	}
	return exprs
}

// split takes a row of rowExprs apart.
func (f fetch) split(row []schema.Value) (marks string, place Example, values []schema.Value) {
	marks, values = row[0].Text, row[1:]
	if f.table.Relation.Place != nil {
		place.File = values[0].Text
		place.Line, _ = values[1].Int()
		values = values[2:]
	}
	return marks, place, values
}

// masked is a row as it was written, through the masking gate.
func (f fetch) masked(values []schema.Value) schema.Row {
	row := make(schema.Row, len(values))
	for i, operand := range f.shown {
		row[i] = schema.Cell{Field: operand.Field.Name, Value: rule.AsWritten(operand.Field, values[i])}
	}
	return f.Target.Mask.Row(row)
}

// concatenated nests by halves, since engines bound both a call's arguments and an expression's depth.
func concatenated(texts []sqlexpr.Expr) sqlexpr.Expr {
	if len(texts) == 1 {
		return texts[0]
	}
	half := len(texts) / 2
	return sqlexpr.Fn(sqlexpr.FnConcat, schema.Text, concatenated(texts[:half]), concatenated(texts[half:]))
}

func (f fetch) order() []sqlexpr.Order { return metric.Ascending(f.sortKeys()...) }

// sortKeys make the same data give the same rows: file order, else the key and then the other fields.
func (f fetch) sortKeys() []sqlexpr.Expr {
	if place := f.table.Relation.Place; place != nil {
		return []sqlexpr.Expr{place.File, place.Position}
	}
	var keys []sqlexpr.Expr
	for _, operand := range slices.Concat(named(f.shown, f.Key), f.shown) {
		key := operand.Comparable()
		unsortable := operand.Field.Type.IsOpaque() || operand.Large
		isSame := func(k sqlexpr.Expr) bool { return sqlexpr.Equal(k, key) }
		if len(keys) < maxSortKeys && !unsortable && !slices.ContainsFunc(keys, isSame) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return []sqlexpr.Expr{f.shown[0].Written}
	}
	return keys
}

// take gives a fetched row to the trials that it fails and that still want one.
func (f fetch) take(trials []*trial, row []schema.Value) error {
	marks, place, values := f.split(row)
	enough := true
	for i, t := range trials {
		if marks[i] == '1' && len(t.examples) < f.wanted(t) {
			t.examples = append(t.examples, f.example(t, place, values))
		}
		enough = enough && len(t.examples) >= f.wanted(t)
	}
	if enough && f.table.Relation.Ordered {
		return errEnough
	}
	return nil
}

func (f fetch) example(t *trial, example Example, values []schema.Value) Example {
	raw := make(schema.Row, len(values))
	for i, operand := range f.shown {
		raw[i] = schema.Cell{Field: operand.Field.Name, Value: values[i]}
	}
	example.Row = f.masked(values)
	example.Record, example.Aliases = f.identify(raw, t.Identities)
	return example
}
