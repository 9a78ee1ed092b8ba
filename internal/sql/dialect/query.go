package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func (r *renderer) query(q *sqlexpr.Select) string {
	defer r.ungrouped()()
	q = r.distinctAsGroups(q)
	source := r.source(q)

	clauses := []string{"SELECT"}
	if q.Distinct {
		clauses = append(clauses, "DISTINCT")
	}
	if q.Limit > 0 && r.limit == "" {
		clauses = append(clauses, "TOP "+strconv.Itoa(q.Limit))
	}
	keys := r.keysOf(q)
	clauses = append(clauses, r.items(q, keys), source)
	if q.Having != nil {
		clauses = append(clauses, "HAVING "+r.filter(q.Having).sql)
	}
	clauses = append(clauses, r.order(q.OrderBy))
	if q.Limit > 0 && r.limit != "" {
		clauses = append(clauses, r.fill(r.limit, atom(strconv.Itoa(q.Limit))).sql)
	}
	return joinClauses(clauses)
}

func joinClauses(clauses []string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), " ")
}

// source writes the clauses from FROM to GROUP BY.
func (r *renderer) source(q *sqlexpr.Select) string {
	var clauses []string
	if q.From != nil {
		clauses = append(clauses, "FROM "+r.from(q.From))
	} else if r.noTable != "" {
		clauses = append(clauses, "FROM "+r.noTable)
	}
	if q.Where != nil {
		clauses = append(clauses, "WHERE "+r.filter(q.Where).sql)
	}
	if len(q.GroupBy) > 0 {
		clauses = append(clauses, "GROUP BY "+joinSQL(r.groupingKeys(q.GroupBy)))
	}
	return joinClauses(clauses)
}

// distinctAsGroups turns DISTINCT into GROUP BY where keys are not written as their values are: engines let a
// DISTINCT query sort only by its own items.
func (r *renderer) distinctAsGroups(q *sqlexpr.Select) *sqlexpr.Select {
	if !q.Distinct || len(q.GroupBy) > 0 || (len(q.OrderBy) == 0 && r.unpadded == "") {
		return q
	}
	grouped := *q
	grouped.Distinct = false
	for _, item := range q.Items {
		if sqlexpr.Summarises(item.Expr) {
			return q
		}
		grouped.GroupBy = append(grouped.GroupBy, item.Expr)
	}
	return &grouped
}

// groupingKey writes a value that rows are grouped by, and that keeps its value.
func (r *renderer) groupingKey(e sqlexpr.Expr) fragment {
	switch {
	case isLiteral(e) && e.Type() != "":
		return r.castAs(r.value(e), r.typeName(e.Type())) // a bare number would mean an item's position
	case r.equalIsExact && e.Type() == schema.Text:
		return r.disguised(r.value(e), e.Type())
	}
	return r.disguised(r.exactly(e), e.Type())
}

// disguised keeps the planner from taking a value for a declared key.
func (r *renderer) disguised(value fragment, t schema.Type) fragment {
	if template := r.funcs.find("disguise", string(t)); template != "" {
		return r.fill(template, value)
	}
	return value
}

func (r *renderer) groupingKeys(list []sqlexpr.Expr) []fragment {
	var keys []fragment
	for _, e := range list {
		keys = append(keys, r.groupingKey(e))
		if r.unpadded != "" && comparedAsText(e.Type()) {
			keys = append(keys, r.sortKey(e))
		}
	}
	return keys
}

// keysOf writes q's grouping keys, and makes the clauses written from now on repeat them word for word.
func (r *renderer) keysOf(q *sqlexpr.Select) []fragment {
	if len(q.GroupBy) == 0 {
		return nil
	}
	keys := make([]fragment, len(q.GroupBy))
	for i, e := range q.GroupBy {
		keys[i] = r.groupingKey(e)
	}
	r.grouped = func(e sqlexpr.Expr) (fragment, bool) {
		i := indexOf(q.GroupBy, e)
		if i < 0 || isLiteral(e) {
			return fragment{}, false
		}
		if column, ok := e.(sqlexpr.Column); r.keysByMin && (!ok || keys[i].sql != r.quote(column.Name)) {
			return r.fill("min($1)", keys[i]), true
		}
		return keys[i], true
	}
	return keys
}

func indexOf(list []sqlexpr.Expr, e sqlexpr.Expr) int {
	return slices.IndexFunc(list, func(other sqlexpr.Expr) bool { return sqlexpr.Equal(other, e) })
}

func (r *renderer) items(q *sqlexpr.Select, keys []fragment) string {
	if len(q.Items) == 0 {
		return "1 AS one"
	}
	items := make([]fragment, len(q.Items))
	for i, item := range q.Items {
		switch key := indexOf(q.GroupBy, item.Expr); {
		case key >= 0:
			items[i] = keys[key]
		case q.Distinct:
			items[i] = r.groupingKey(item.Expr)
		default:
			items[i] = r.value(item.Expr)
		}
		if name := r.quote(item.As); item.As != "" && items[i].sql != name {
			items[i].sql += " AS " + name
		}
	}
	return joinSQL(items)
}

func (r *renderer) order(orders []sqlexpr.Order) string {
	var keys []string
	for _, order := range orders {
		if isLiteral(order.Expr) {
			continue
		}
		key := r.sortKey(order.Expr).sql
		if order.Desc {
			key += " DESC"
		}
		if r.noNullsLast {
			keys = append(keys, r.fill("CASE WHEN $1 IS NULL THEN 1 ELSE 0 END", r.value(order.Expr)).sql, key)
		} else {
			keys = append(keys, key+" NULLS LAST")
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return "ORDER BY " + strings.Join(keys, ", ")
}

func (r *renderer) alias() string {
	r.aliases++
	return "assay_" + strconv.Itoa(r.aliases)
}

func (r *renderer) from(from sqlexpr.From) string {
	switch from := from.(type) {
	case sqlexpr.Table:
		if r.aliasTables {
			return r.quote(from.Path...) + " " + r.alias()
		}
		return r.quote(from.Path...)
	case sqlexpr.NativeFrom:
		return r.native(from)
	case sqlexpr.Derived:
		return r.derived(from.Query)
	case sqlexpr.Union:
		return r.union(from.Queries)
	case sqlexpr.Join:
		return r.join(from)
	case sqlexpr.Values:
		return r.constantRows(from)
	}
	return r.fail(problem.New(problem.Internal, "a %T is not a relation", from)).sql
}

// unsorted drops an order that decides nothing in a nested query, and that some engines refuse there.
func unsorted(q *sqlexpr.Select) *sqlexpr.Select {
	if q.Limit > 0 {
		return q
	}
	plain := *q
	plain.OrderBy = nil
	return &plain
}

func (r *renderer) union(queries []*sqlexpr.Select) string {
	parts := make([]string, len(queries))
	for i, q := range queries {
		if q.Limit == 0 {
			parts[i] = r.query(unsorted(q))
			continue
		}
		// Not every engine takes a limit inside a union, and some take no nested query with an unnamed item.
		named := *q
		named.Items = slices.Clone(q.Items)
		for j := range min(len(named.Items), len(queries[0].Items)) {
			named.Items[j].As = queries[0].Items[j].As
		}
		parts[i] = "SELECT * FROM " + r.from(sqlexpr.Derived{Query: &named})
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ") " + r.alias()
}

func (r *renderer) join(join sqlexpr.Join) string {
	left, right, on, kind := r.from(join.Left), r.from(join.Right), "1 = 1", " JOIN "
	if _, nested := join.Right.(sqlexpr.Join); nested {
		right = "(" + right + ")"
	}
	if join.On != nil {
		on = r.filter(join.On).sql
	}
	if join.Kind == sqlexpr.LeftJoin {
		kind = " LEFT JOIN "
	}
	return left + kind + right + " ON " + on
}

func (r *renderer) constantRows(table sqlexpr.Values) string {
	rows, where := table.Rows, sqlexpr.Expr(nil)
	if len(rows) == 0 {
		rows = [][]schema.Value{make([]schema.Value, len(table.Fields))}
		where = sqlexpr.Test(sqlexpr.FnEq, sqlexpr.Int(1), sqlexpr.Int(0))
	}
	if r.noValues || where != nil {
		queries := make([]*sqlexpr.Select, len(rows))
		for i, row := range rows {
			queries[i] = &sqlexpr.Select{Items: r.cells(table.Fields, row), Where: where}
		}
		return r.union(queries)
	}
	tuples, names := make([]string, len(rows)), make([]string, len(table.Fields))
	for i, row := range rows {
		var cells []fragment
		for _, cell := range r.cells(table.Fields, row) {
			cells = append(cells, r.value(cell.Expr))
		}
		tuples[i] = "(" + joinSQL(cells) + ")"
	}
	for i, field := range table.Fields {
		names[i] = r.quote(field.Name)
	}
	return "(VALUES " + strings.Join(tuples, ", ") + ") " + r.alias() + " (" + strings.Join(names, ", ") + ")"
}

// cells gives a row's constants the types of their fields, which an engine would otherwise guess.
func (r *renderer) cells(fields []schema.Field, row []schema.Value) []sqlexpr.Item {
	cells := make([]sqlexpr.Item, len(fields))
	for i, field := range fields {
		cell := r.literal(row[i])
		switch {
		case field.Type == schema.Decimal && field.Precision > 0:
			cell = r.castAs(cell, r.decimalName(field.Precision, field.Scale))
		case row[i].IsNull():
			cell = r.null(field.Type)
		case field.Type == schema.Text && r.varyingText != "":
			cell = r.fill(r.varyingText, cell)
		}
		cells[i] = sqlexpr.Item{Expr: written(cell, schema.Other), As: field.Name}
	}
	return cells
}
