package dialect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// value writes an expression where the engine expects a value.
func (r *renderer) value(e sqlexpr.Expr) fragment {
	if key, ok := r.groupKey(e); ok {
		return key
	}
	if r.noBooleans && isPredicate(e) {
		return r.fill("CASE WHEN $1 THEN 1 WHEN NOT $1 THEN 0 END", r.condition(e))
	}
	return r.node(e)
}

func (r *renderer) groupKey(e sqlexpr.Expr) (fragment, bool) {
	if r.grouped == nil {
		return fragment{}, false
	}
	return r.grouped(e)
}

func (r *renderer) values(list []sqlexpr.Expr) []fragment {
	fragments := make([]fragment, len(list))
	for i, e := range list {
		fragments[i] = r.value(e)
	}
	return fragments
}

func (r *renderer) node(e sqlexpr.Expr) fragment {
	if r.err != nil {
		return atom("NULL")
	}
	switch e := e.(type) {
	case sqlexpr.Column:
		return atom(r.quote(e.Name))
	case sqlexpr.Literal:
		return r.literal(e.Value)
	case sqlexpr.Null:
		return r.null(e.Of)
	case sqlexpr.Call:
		return r.call(e)
	case sqlexpr.In:
		return r.in(e)
	case sqlexpr.Case:
		return r.cases(e)
	case sqlexpr.Cast:
		return r.cast(e)
	case sqlexpr.Aggregate:
		return r.aggregate(e)
	case sqlexpr.Window:
		return r.window(e)
	case sqlexpr.Native:
		return r.fill(e.SQL, r.values(e.Args)...)
	}
	return r.fail(problem.New(problem.Internal, "a %T has no SQL of its own", e))
}

func (r *renderer) null(t schema.Type) fragment {
	if t == "" || (t == schema.Binary && r.types[t] == "") {
		return atom("NULL")
	}
	return atom("CAST(NULL AS " + r.typeName(t) + ")")
}

// typeName names a type. One that the engine lacks is held as text.
func (r *renderer) typeName(t schema.Type) string {
	if name := r.types[t]; name != "" {
		return name
	}
	return r.types[schema.Text]
}

func (r *renderer) cases(e sqlexpr.Case) fragment {
	r.refuseMixedScales(append(lists.Map(e.Whens, func(when sqlexpr.When) sqlexpr.Expr { return when.Then }), e.Else))
	var sql strings.Builder
	sql.WriteString("CASE")
	for _, when := range e.Whens {
		fmt.Fprintf(&sql, " WHEN %s THEN %s", r.filter(when.If).sql, r.value(when.Then).sql)
	}
	if e.Else != nil {
		sql.WriteString(" ELSE " + r.value(e.Else).sql)
	}
	return atom(sql.String() + " END")
}

// refuseMixedScales refuses a choice between a decimal and any other value, whose scales may differ.
func (r *renderer) refuseMixedScales(choices []sqlexpr.Expr) {
	values, hasDecimal := 0, false
	for _, choice := range choices {
		if _, isNull := choice.(sqlexpr.Null); choice != nil && !isNull {
			values, hasDecimal = values+1, hasDecimal || choice.Type() == schema.Decimal
		}
	}
	if r.noMixedScales && hasDecimal && values > 1 {
		r.unsupported("a choice between decimals")
	}
}

// form fills in the template of a function, or of its variant.
func (r *renderer) form(name, variant string, args ...fragment) fragment {
	template := r.funcs.find(name, variant)
	if template == "" {
		return r.unsupported("%s of %s", name, variant)
	}
	return r.fill(template, args...)
}

func (r *renderer) aggregate(e sqlexpr.Aggregate) fragment {
	defer r.ungrouped()()
	if e.Fn == sqlexpr.ApproxQuantile && r.funcs[string(e.Fn)] == "" {
		e.Fn = sqlexpr.Quantile
	}
	countsWhere := r.funcs["count where"] != ""
	// The other engines cannot count a column of every type.
	test, _ := e.Filter.(sqlexpr.Call)
	if (r.filterClause || countsWhere) && test.Fn == sqlexpr.FnIsNotNull && e.Arg == nil {
		e.Arg, e.Filter = test.Args[0], nil
	}
	if r.skipsNullTests {
		e.Filter = withoutNullTests(e.Filter)
	}
	if e.Arg == nil && e.Filter != nil && countsWhere {
		return r.form("count", "where", r.filter(e.Filter))
	}
	return r.filtered(e)
}

// filtered writes an aggregate as one call, with a FILTER clause where that is safe.
func (r *renderer) filtered(e sqlexpr.Aggregate) fragment {
	// FILTER does not keep every engine from evaluating the argument on the other rows.
	if e.Filter != nil && (!r.filterClause || mayFail(e.Arg) || e.Fn == sqlexpr.DistinctInBlock) {
		if e.Arg == nil {
			e.Arg = sqlexpr.Int(1)
		}
		e.Arg, e.Filter = sqlexpr.If(e.Filter, e.Arg, nil), nil
	}
	call := r.aggregateCall(e)
	if e.Distinct {
		call = strings.Replace(call, "(", "(DISTINCT ", 1)
	}
	if e.Filter != nil {
		call += " FILTER (WHERE " + r.filter(e.Filter).sql + ")"
	}
	return atom(call)
}

func (r *renderer) aggregateCall(e sqlexpr.Aggregate) string {
	if e.Arg == nil {
		return r.funcs["count rows"]
	}
	var arg fragment
	switch {
	case e.Fn == sqlexpr.Min || e.Fn == sqlexpr.Max:
		arg = r.exactly(e.Arg)
	case e.Distinct:
		arg = r.disguised(r.sortKey(e.Arg), e.Arg.Type())
	case e.Fn == sqlexpr.ApproxDistinct:
		arg = r.sortKey(e.Arg)
	default:
		arg = r.value(e.Arg)
	}
	fraction, few := atom(strconv.FormatFloat(e.Fraction, 'f', -1, 64)), atom(strconv.Itoa(e.Few))
	return r.form(string(e.Fn), string(e.Arg.Type()), arg, fraction, few).sql
}

// ungrouped stops the substitution of grouping keys until the function that it returns is called.
func (r *renderer) ungrouped() (restore func()) {
	grouped := r.grouped
	r.grouped = nil
	return func() { r.grouped = grouped }
}

func (r *renderer) window(e sqlexpr.Window) fragment {
	isFloat := func(key sqlexpr.Expr) bool { return key.Type() == schema.Float }
	if r.noFloatPartitions && slices.ContainsFunc(e.PartitionBy, isFloat) {
		return r.unsupported("a window by a float")
	}
	var clauses []string
	if keys := r.groupingKeys(e.PartitionBy); len(keys) > 0 {
		clauses = append(clauses, "PARTITION BY "+joinSQL(keys))
	}
	if order := r.order(e.OrderBy); order != "" {
		clauses = append(clauses, order)
	} else if e.Of == nil && r.anyOrder != "" {
		clauses = append(clauses, r.anyOrder)
	}
	call := "row_number()"
	if e.Of != nil {
		call = r.windowed(*e.Of)
		if len(e.OrderBy) > 0 { // Redshift takes no running total without a frame
			clauses = append(clauses, "ROWS UNBOUNDED PRECEDING")
		}
	}
	return atom(call + " OVER (" + strings.Join(clauses, " ") + ")")
}

// windowed writes a window's aggregate, whose argument is evaluated after grouping.
func (r *renderer) windowed(e sqlexpr.Aggregate) string {
	holistic := []sqlexpr.Aggregator{sqlexpr.Quantile, sqlexpr.ApproxQuantile, sqlexpr.ApproxDistinct}
	if !r.anyWindow && (e.Distinct || slices.Contains(holistic, e.Fn)) {
		return r.unsupported("this aggregate over a window").sql
	}
	return r.filtered(e).sql
}
