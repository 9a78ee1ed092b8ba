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
		value = sqlexpr.Fn(sqlexpr.FnSubstring, schema.Text,
			s.operand.Presence(), sqlexpr.Int(1), sqlexpr.Int(comparedText))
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

// groupsAsItIs reports whether a subject is an integer or a time. Those need not be converted in every row only to
// be grouped.
func (s subject) groupsAsItIs() bool {
	of := s.operand.Typed.Type()
	return of == schema.Integer || of.IsTemporal()
}

// textMark starts each text in the query for values. Joining it on gives all fields one collation, so that one
// column can hold them.
const textMark = "="

// minRowsByField is the number of rows from which grouping each field apart saves more than planning that costs.
const minRowsByField = 20_000

// valued is a field whose values are counted: its number among the subjects, and the input that holds its value.
type valued struct {
	number schema.Value
	role   Role
	input  sqlexpr.Item
}

// The columns of the rows that say how often each field has each value in each load. They follow the load's key.
var (
	fieldColumn  = sqlexpr.Column{Name: "assay_field", Of: schema.Integer}
	textColumn   = sqlexpr.Column{Name: "assay_text", Of: schema.Text}
	numberColumn = sqlexpr.Column{Name: "assay_number", Of: schema.Float}
	rowsColumn   = sqlexpr.Column{Name: "assay_rows", Of: schema.Integer}
)

func named(column sqlexpr.Column, e sqlexpr.Expr) sqlexpr.Item {
	return sqlexpr.Item{Expr: e, As: column.Name}
}

func marked(value sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Fn(sqlexpr.FnConcat, schema.Text, sqlexpr.Str(textMark), sqlexpr.AsText(value))
}

// countValues takes each field's distinct values, commonest value and mix of categories. Each column is read once.
func (r *reader) countValues(all tallies) error {
	byField := r.table.Dialect.SharesRows() && r.expectedRows >= minRowsByField
	var fields []valued
	var categories []schema.Value
	for i, s := range r.subjects[:min(len(r.subjects), maxDetailedFields)] {
		value := r.comparable(s)
		if value == nil {
			continue
		}
		number := schema.IntValue(int64(i))
		if r.isCategory(s) && value.Type() == schema.Text {
			categories = append(categories, number)
		}
		switch {
		case byField && s.groupsAsItIs() && s.Role != Number:
			value = s.operand.Typed
		case !byField && value.Type() == schema.Text:
			value = marked(value)
		}
		input := sqlexpr.Item{Expr: value, As: metric.Numbered("assay_value", i)}
		fields = append(fields, valued{number: number, role: s.Role, input: input})
	}
	perQuery := maxDetailedFields
	if r.table.SplitsByField(r.expectedRows) {
		perQuery = 1
	}
	for part := range slices.Chunk(fields, perQuery) {
		if err := r.readValues(all, part, categories, byField); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readValues(all tallies, fields []valued, categories []schema.Value, byField bool) error {
	g := r.groupBy()
	for _, f := range fields {
		g.inputs = append(g.inputs, f.input)
	}
	query := r.query(g, func(rows sqlexpr.From) *sqlexpr.Select {
		if byField {
			return commonestValues(countByField(rows, g.keys, fields, categories), g.keys, categories)
		}
		return commonestValues(countInPairs(rows, g.keys, fields), g.keys, categories)
	})
	if byField && len(fields) > 1 && r.planned == nil { // a prefetch shares the table's own rows
		query.Base.SharedAs = "assay_values"
	}
	return r.stream(valuesQuery, query, func(row []schema.Value) error {
		if name, row := r.loadOf(row); all[name] != nil {
			r.noteValue(all[name], row)
		}
		return nil
	})
}

// countInPairs pairs each row with the number of each field, and groups the pairs by value. It reads the rows once
// on any engine.
func countInPairs(rows sqlexpr.From, keys []sqlexpr.Item, fields []valued) sqlexpr.From {
	numbers := sqlexpr.Values{Fields: []schema.Field{{Name: fieldColumn.Name, Type: schema.Integer}}}
	picks := map[schema.Type]*sqlexpr.Case{schema.Text: {}, schema.Float: {}}
	for _, f := range fields {
		pick, isField := picks[f.input.Expr.Type()], sqlexpr.Test(sqlexpr.FnEq, fieldColumn, sqlexpr.Lit(f.number))
		pick.Whens = append(pick.Whens, sqlexpr.When{If: isField, Then: f.input.Column()})
		numbers.Rows = append(numbers.Rows, []schema.Value{f.number})
	}
	pairs := &sqlexpr.Select{From: sqlexpr.Join{Left: rows, Right: numbers}, Items: append(metric.Passed(keys...),
		named(fieldColumn, fieldColumn),
		named(textColumn, orConstant(picks[schema.Text], sqlexpr.Str(textMark))),
		named(numberColumn, orConstant(picks[schema.Float], float(0))),
	)}
	return sqlexpr.Derived{Query: &sqlexpr.Select{
		Items:   append(metric.Passed(pairs.Items...), named(rowsColumn, sqlexpr.CountWhere(nil))),
		From:    sqlexpr.Derived{Query: pairs},
		Where:   sqlexpr.Or(sqlexpr.IsNotNull(textColumn), sqlexpr.IsNotNull(numberColumn)),
		GroupBy: metric.Columns(pairs.Items),
	}}
}

// countByField groups each field apart, in its own type, which is several times faster where the engine shares the
// rows. A value that a single row holds is named only if it is a category.
func countByField(rows sqlexpr.From, keys []sqlexpr.Item, fields []valued, categories []schema.Value) sqlexpr.From {
	var union sqlexpr.Union
	for _, f := range fields {
		groups := metric.Passed(append(slices.Clone(keys), f.input)...)
		counts := &sqlexpr.Select{
			Items: append(groups, named(rowsColumn, sqlexpr.CountWhere(nil))), From: rows,
			Where: sqlexpr.IsNotNull(f.input.Column()), GroupBy: metric.Columns(groups),
		}
		var text, amount sqlexpr.Expr = sqlexpr.Null{Of: schema.Text}, sqlexpr.Null{Of: schema.Float}
		switch value := f.input.Column(); {
		case value.Of == schema.Float:
			amount = value
		case slices.Contains(categories, f.number):
			text = marked(value)
		case f.role == Time: // its commonest value is never named
		default:
			text = sqlexpr.If(sqlexpr.Test(sqlexpr.FnGt, rowsColumn, sqlexpr.Int(1)), marked(value), nil)
		}
		items := append(metric.Passed(keys...),
			named(fieldColumn, sqlexpr.Lit(f.number)), named(textColumn, text),
			named(numberColumn, amount), named(rowsColumn, rowsColumn),
		)
		union.Queries = append(union.Queries, &sqlexpr.Select{From: sqlexpr.Derived{Query: counts}, Items: items})
	}
	return union
}

// orConstant stands in for a choice among no fields with an expression of the same type that is always NULL.
func orConstant(pick *sqlexpr.Case, constant sqlexpr.Expr) sqlexpr.Expr {
	if len(pick.Whens) == 0 {
		return sqlexpr.If(sqlexpr.IsNull(fieldColumn), constant, nil)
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
func commonestValues(counted sqlexpr.From, loadKeys []sqlexpr.Item, categories []schema.Value) *sqlexpr.Select {
	keys := append(slices.Clone(loadKeys), named(fieldColumn, fieldColumn))
	groups, rows := metric.Columns(keys), named(rowsColumn, rowsColumn)
	isCategory := metric.AmongTuples(groups[len(groups)-1:], singletons(categories))
	values := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_values"}
	firstText := sqlexpr.Item{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: textColumn}, As: "assay_first_text"}
	firstAmount := sqlexpr.Item{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: numberColumn}, As: "assay_first_number"}
	folded := &sqlexpr.Select{
		Items: append(metric.Passed(append(slices.Clone(keys), rows)...), values, firstText, firstAmount),
		From:  counted, GroupBy: append(slices.Clone(groups), rowsColumn),
	}
	if len(categories) > 0 {
		folded.GroupBy = append(folded.GroupBy, sqlexpr.If(isCategory, textColumn, nil))
	}
	total := func(of sqlexpr.Expr, as string) sqlexpr.Item {
		sum := &sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: of}
		return sqlexpr.Item{Expr: sqlexpr.Window{Of: sum, PartitionBy: groups}, As: as}
	}
	order := []sqlexpr.Order{{Expr: rowsColumn, Desc: true}, {Expr: firstText.Column()}}
	rank := sqlexpr.Item{Expr: sqlexpr.Window{PartitionBy: groups, OrderBy: order}, As: "assay_rank"}
	single := sqlexpr.If(sqlexpr.Test(sqlexpr.FnEq, rowsColumn, sqlexpr.Int(1)), values.Column(), sqlexpr.Int(0))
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
