package load

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// comparedText is how many characters of a text tell it from others.
const comparedText = 200

// comparable gives a subject's value as a text or a float that every engine can group by, or nil.
func (r *reader) comparable(s subject) sqlexpr.Expr {
	var value sqlexpr.Expr
	switch typed := s.operand.Typed; {
	case s.operand.Field.Type.IsOpaque() || s.Role == Presence:
		return nil
	case s.Role == Number || typed.Type() == schema.Float:
		value = ordinaryNumber(typed)
	case s.Role == Time:
		value = hoursOf(typed)
	case typed.Type() == schema.Text:
		value = sqlexpr.Fn(sqlexpr.FnSubstring, schema.Text, s.operand.Presence(), sqlexpr.Int(1), sqlexpr.Int(comparedText))
	default:
		value = sqlexpr.AsText(typed)
	}
	if typed := s.operand.Typed; typed.Type() == schema.Boolean {
		value = sqlexpr.Case{Whens: []sqlexpr.When{
			{If: typed, Then: sqlexpr.Str("true")}, {If: sqlexpr.Not(typed), Then: sqlexpr.Str("false")},
		}}
	}
	if !r.table.Supports(value) {
		return nil
	}
	return value
}

// textMark starts each text in the query for values. Joining it on gives all fields one collation, so that one
// column can hold them.
const textMark = "="

// countValues takes each field's distinct values, commonest value and mix of categories, in one read: each row is
// paired with the number of each field, and the pairs are grouped by value.
func (r *reader) countValues(all tallies) error {
	field := sqlexpr.Item{Expr: sqlexpr.Column{Name: "assay_field", Of: schema.Integer}, As: "assay_field"}
	numbers := sqlexpr.Values{Fields: []schema.Field{{Name: field.As, Type: schema.Integer}}}
	g := r.groupBy()
	picks := map[schema.Type]*sqlexpr.Case{schema.Text: {}, schema.Float: {}}
	var categories []schema.Value
	for i, s := range r.subjects[:min(len(r.subjects), maxDetailedFields)] {
		value := r.comparable(s)
		if value == nil {
			continue
		}
		if value.Type() == schema.Text {
			value = sqlexpr.Fn(sqlexpr.FnConcat, schema.Text, sqlexpr.Str(textMark), value)
		}
		input := sqlexpr.Item{Expr: value, As: metric.Numbered("assay_value", i)}
		index := schema.IntValue(int64(i))
		isField := sqlexpr.Test(sqlexpr.FnEq, field.Expr, sqlexpr.Lit(index))
		pick := picks[value.Type()]
		pick.Whens = append(pick.Whens, sqlexpr.When{If: isField, Then: input.Column()})
		g.inputs, numbers.Rows = append(g.inputs, input), append(numbers.Rows, []schema.Value{index})
		if r.isCategory(s) && value.Type() == schema.Text {
			categories = append(categories, index)
		}
	}
	if len(numbers.Rows) == 0 {
		return nil
	}
	text := sqlexpr.Item{Expr: orConstant(picks[schema.Text], sqlexpr.Str(textMark), field), As: "assay_text"}
	amount := sqlexpr.Item{Expr: orConstant(picks[schema.Float], float(0), field), As: "assay_number"}
	keys := append(slices.Clone(g.keys), field)
	query := r.query(g, func(rows sqlexpr.From) *sqlexpr.Select {
		pairs := &sqlexpr.Select{
			Items: append(metric.Passed(keys...), text, amount), From: sqlexpr.Join{Left: rows, Right: numbers},
		}
		return commonestValues(pairs, keys, text, amount, categories)
	})
	return r.table.Stream(r.ctx, query, func(row []schema.Value) error {
		if name, row := r.loadOf(row); all[name] != nil {
			r.noteValue(all[name], row)
		}
		return nil
	})
}

// orConstant stands in for a choice among no fields with an expression of the same type that is always NULL.
func orConstant(pick *sqlexpr.Case, constant sqlexpr.Expr, field sqlexpr.Item) sqlexpr.Expr {
	if len(pick.Whens) == 0 {
		return sqlexpr.If(sqlexpr.IsNull(field.Expr), constant, nil)
	}
	return *pick
}

func (r *reader) isCategory(s subject) bool {
	isDimension := slices.ContainsFunc(r.dimensions, func(d dimension) bool { return d.Field == s.Name })
	return s.Category && !s.masked && !isDimension
}

// commonestValues gives, for each load and field, a row for the commonest value or for each of the commonest
// categories: the keys, its rank, rows, text and number, and the field's distinct and single values. The values of
// other fields are first folded by how often they occur, so that few rows are sorted.
func commonestValues(pairs *sqlexpr.Select, keys []sqlexpr.Item, text, amount sqlexpr.Item, categories []schema.Value) *sqlexpr.Select {
	groups := metric.Columns(keys)
	rows := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_rows"}
	counted := &sqlexpr.Select{
		Items: append(metric.Passed(append(slices.Clone(keys), text, amount)...), rows), From: sqlexpr.Derived{Query: pairs},
		Where:   sqlexpr.Or(sqlexpr.IsNotNull(text.Column()), sqlexpr.IsNotNull(amount.Column())),
		GroupBy: append(slices.Clone(groups), text.Column(), amount.Column()),
	}
	isCategory := metric.AmongTuples(groups[len(groups)-1:], singletons(categories))
	values := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_values"}
	firstText := sqlexpr.Item{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: text.Column()}, As: "assay_first_text"}
	firstAmount := sqlexpr.Item{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: amount.Column()}, As: "assay_first_number"}
	folded := &sqlexpr.Select{
		Items: append(metric.Passed(append(slices.Clone(keys), rows)...), values, firstText, firstAmount),
		From:  sqlexpr.Derived{Query: counted}, GroupBy: append(slices.Clone(groups), rows.Column()),
	}
	if len(categories) > 0 {
		folded.GroupBy = append(folded.GroupBy, sqlexpr.If(isCategory, text.Column(), nil))
	}
	total := func(of sqlexpr.Expr, as string) sqlexpr.Item {
		return sqlexpr.Item{Expr: sqlexpr.Window{Of: &sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: of}, PartitionBy: groups}, As: as}
	}
	order := []sqlexpr.Order{{Expr: rows.Column(), Desc: true}, {Expr: firstText.Column()}}
	rank := sqlexpr.Item{Expr: sqlexpr.Window{PartitionBy: groups, OrderBy: order}, As: "assay_rank"}
	single := sqlexpr.If(sqlexpr.Test(sqlexpr.FnEq, rows.Column(), sqlexpr.Int(1)), values.Column(), sqlexpr.Int(0))
	ranked := &sqlexpr.Select{From: sqlexpr.Derived{Query: folded}, Items: slices.Concat(
		metric.Passed(keys...), []sqlexpr.Item{rank}, metric.Passed(rows, firstText, firstAmount),
		[]sqlexpr.Item{total(values.Column(), "assay_distinct"), total(single, "assay_singles")},
	)}
	wanted := sqlexpr.If(isCategory, sqlexpr.Int(maxCategories), sqlexpr.Int(1))
	return &sqlexpr.Select{
		Items: metric.Passed(ranked.Items...), From: sqlexpr.Derived{Query: ranked},
		Where: sqlexpr.Test(sqlexpr.FnLe, rank.Column(), wanted),
	}
}

func (r *reader) noteValue(t *tally, row []schema.Value) {
	index, rank, rows, text, amount := int(number(row[0])), number(row[1]), number(row[2]), row[3], row[4]
	s, c := r.subjects[index], &t.columns[index]
	value := schema.TextValue(strings.TrimPrefix(text.Text, textMark))
	if r.isCategory(s) && !text.IsNull() {
		t.segment(s.Name, value).rows = rows
	}
	if rank > 1 {
		return
	}
	c.commonest, c.distinct, c.singles = rows, number(row[5]), number(row[6])
	switch {
	case rows == 1 || s.Role == Time:
	case text.IsNull():
		c.commonValue = schema.FloatValue(number(amount)).Text
	case !r.gate.Hides(s.Name, value):
		c.commonValue = label(value.Text)
	}
}

// countRepeats counts the rows that are copies of another in their load, for each segment.
func (r *reader) countRepeats(all tallies) error {
	g := r.groupBy(valuesOf(r.dimensions)...)
	for i, s := range r.subjects[:min(len(r.subjects), maxDetailedFields)] {
		if value := r.comparable(s); value != nil && !slices.Contains(r.surrogate, s.Name) {
			g.inputs = append(g.inputs, sqlexpr.Item{Expr: value, As: metric.Numbered("assay_value", i)})
		}
	}
	if len(g.inputs) == len(g.keys) {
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
			Items: append(metric.Passed(g.keys...), totals...), From: sqlexpr.Derived{Query: repeated}, GroupBy: metric.Columns(g.keys),
		}
	})
	for _, name := range r.names {
		all[name].countedRepeats = true
	}
	return r.table.Stream(r.ctx, query, func(row []schema.Value) error {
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
