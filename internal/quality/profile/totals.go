package profile

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// questions gathers aggregates, each with what to do with its answer, so that they share a read.
type questions struct {
	metrics []metric.Metric
	uses    []func(metric.Result)
}

func (q *questions) ask(aggregate sqlexpr.Expr, use func(metric.Result)) {
	q.metrics, q.uses = append(q.metrics, metric.Aggregate{Expr: aggregate}), append(q.uses, use)
}

// value asks for a figure that is left out where the source cannot give it, as when a deviation overflows.
func (q *questions) value(aggregate sqlexpr.Expr, into *schema.Value) {
	q.ask(aggregate, func(r metric.Result) {
		if r.Err == nil {
			*into = r.Value()
		}
	})
}

// count asks for a figure without which the field counts as unmeasured.
func (q *questions) count(aggregate sqlexpr.Expr, of *Field, into *int64) {
	q.ask(aggregate, func(r metric.Result) {
		if r.Err != nil {
			of.Error = r.Err.Error()
			return
		}
		*into = r.Count()
	})
}

func (p *profiler) answer(ctx context.Context, q questions) error {
	results, err := p.memo.Measure(ctx, p.table, q.metrics...)
	for i, result := range results {
		q.uses[i](result)
	}
	return err
}

// measureTotals takes every figure that one pass gives exactly.
func (p *profiler) measureTotals(ctx context.Context) error {
	var q questions
	var uncounted error
	q.ask(sqlexpr.CountWhere(nil), func(r metric.Result) {
		if uncounted = r.Err; r.Err == nil {
			p.profile.Rows = r.Count()
		}
	})
	p.profile.Fields = make([]Field, len(p.operands))
	for i, operand := range p.operands {
		p.profile.Fields[i] = Field{Name: operand.Field.Name, Type: operand.Field.Type}
		p.askOfField(&q, operand, &p.profile.Fields[i])
	}
	for _, i := range p.scatteredCandidates() {
		p.askIfScattered(&q, i)
	}
	p.askForDistinct(&q)
	if err := p.answer(ctx, q); err != nil {
		return err
	}
	for i, f := range p.profile.Fields {
		if f.Error != "" {
			p.profile.Fields[i] = Field{Name: f.Name, Type: f.Type, Error: f.Error}
		}
	}
	return uncounted
}

func (p *profiler) askOfField(q *questions, o sqlexpr.Operand, f *Field) {
	q.count(sqlexpr.CountWhere(sqlexpr.IsNull(o.Presence())), f, &f.Nulls)
	if o.Prefix != nil {
		p.askOfLarge(q, o, f)
		return
	}
	if o.Fits != nil {
		q.count(sqlexpr.CountWhere(sqlexpr.Not(o.Fits)), f, &f.Misfits)
	}
	var ordered, finite sqlexpr.Expr
	if f.Type == schema.Float || f.Type == schema.Decimal { // some engines let a decimal be NaN
		ordered, finite = sqlexpr.Not(sqlexpr.Test(sqlexpr.FnIsNaN, o.Typed)), sqlexpr.Test(sqlexpr.FnIsFinite, o.Typed)
		q.count(sqlexpr.CountWhere(sqlexpr.Not(finite)), f, &f.NonFinite)
	}
	if f.Type.IsNumeric() || f.Type.IsTemporal() || f.Type == schema.Time || f.Type == schema.Text {
		q.value(sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: o.Typed, Filter: ordered}, &f.Min)
		q.value(sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: o.Typed, Filter: ordered}, &f.Max)
	}
	if f.Type.IsNumeric() {
		q.value(sqlexpr.Aggregate{Fn: sqlexpr.Avg, Arg: o.Typed, Filter: finite}, &f.Mean)
		q.value(sqlexpr.Aggregate{Fn: sqlexpr.Stddev, Arg: o.Typed, Filter: finite}, &f.Deviation)
	}
	if f.Type == schema.Text {
		q.count(sqlexpr.CountWhere(p.isBlank(o.Written)), f, &f.Blanks)
	}
	if f.Type == schema.Text || f.Type.IsOpaque() {
		askLengths(q, sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, o.Written), f)
	}
}

// askOfLarge measures a value that the source cannot compare by its length and its start.
func (p *profiler) askOfLarge(q *questions, o sqlexpr.Operand, f *Field) {
	askLengths(q, o.Length, f)
	if f.Type == schema.Text {
		empty := sqlexpr.Test(sqlexpr.FnEq, o.Length, sqlexpr.Int(0))
		short := sqlexpr.Test(sqlexpr.FnLe, o.Length, sqlexpr.Int(sqlexpr.PrefixLength))
		q.count(sqlexpr.CountWhere(sqlexpr.Or(empty, sqlexpr.And(short, p.isBlank(o.Prefix)))), f, &f.Blanks)
	}
}

func (p *profiler) isBlank(text sqlexpr.Expr) sqlexpr.Expr {
	// Only text that sorts before "!" can be blank, which spares nearly every row the pattern.
	blank := sqlexpr.And(sqlexpr.Test(sqlexpr.FnLt, text, sqlexpr.Str("!")), sqlexpr.Matches(text, `^\s*$`))
	if p.table.Supports(blank) {
		return blank
	}
	for _, space := range []string{"\t", "\n", "\r"} {
		text = sqlexpr.Fn(sqlexpr.FnReplace, schema.Text, text, sqlexpr.Str(space), sqlexpr.Str(" "))
	}
	return sqlexpr.Test(sqlexpr.FnEq, sqlexpr.Fn(sqlexpr.FnTrim, schema.Text, text), sqlexpr.Str(""))
}

func askLengths(q *questions, length sqlexpr.Expr, f *Field) {
	var shortest, longest schema.Value
	q.value(sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: length}, &shortest)
	q.value(sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: length}, &longest)
	q.ask(sqlexpr.Aggregate{Fn: sqlexpr.Avg, Arg: length}, func(r metric.Result) {
		if r.Err != nil || r.Value().IsNull() {
			return
		}
		f.Lengths = &Lengths{}
		f.Lengths.Min, _ = shortest.Int()
		f.Lengths.Max, _ = longest.Int()
		f.Lengths.Mean, _ = r.Value().Float()
	})
}

// scatteredCandidates lists the first few fields that may be sampled by. It takes a declared key at its word.
func (p *profiler) scatteredCandidates() (places []int) {
	const tried = 3
	for i, o := range p.operands {
		if key := p.container.PrimaryKey; p.container.KeysEnforced && len(key) == 1 && key[0] == o.Field.Name {
			p.scattered = o.Comparable()
			return nil
		}
		keyLike := o.Field.Type == schema.Integer || o.Field.Type == schema.UUID || o.Field.Type == schema.Text
		if keyLike && !o.Large && len(places) < tried && p.table.Supports(approxDistinct(o)) {
			places = append(places, i)
		}
	}
	return places
}

func approxDistinct(o sqlexpr.Operand) sqlexpr.Expr {
	return sqlexpr.Aggregate{Fn: sqlexpr.ApproxDistinct, Arg: o.Typed}
}

// askIfScattered takes a field to sample by if it proves nearly unique.
func (p *profiler) askIfScattered(q *questions, place int) {
	o, f := p.operands[place], &p.profile.Fields[place]
	q.ask(approxDistinct(o), func(r metric.Result) {
		if r.Err == nil && p.scattered == nil && f.Nulls+f.Misfits == 0 &&
			float64(r.Count()) > 0.7*float64(p.profile.Rows) {
			p.scattered = o.Typed
		}
	})
}
