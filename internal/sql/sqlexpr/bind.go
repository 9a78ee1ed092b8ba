package sqlexpr

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// maxNodes bounds a bound tree. Some forms repeat an operand, so nesting them multiplies its size.
const maxNodes = 50_000

// Condition binds the expression as a condition on one row.
func (p *Parsed) Condition(scope Scope) (Bound, error) {
	b := newBinder(scope)
	return b.finish(b.condition(b.bind(p.root)))
}

// Value binds the expression as a value computed from one row.
func (p *Parsed) Value(scope Scope) (Bound, error) {
	b := newBinder(scope)
	return b.finish(b.value(b.bind(p.root)))
}

// Aggregate binds the expression as one value computed from all rows. Its Fits is still a condition on one row.
func (p *Parsed) Aggregate(scope Scope) (Bound, error) {
	b := newBinder(scope)
	b.overRows = true
	return b.finish(b.value(b.bind(p.root)))
}

// binder keeps the first error and from then on gives NULL, so that its methods return only terms.
type binder struct {
	Scope
	fits []Expr
	// overRows means that the place being bound takes aggregates, and no field outside one.
	overRows bool
	visits   int
	err      error
}

func newBinder(scope Scope) *binder {
	scope.Zone = orUTC(scope.Zone)
	return &binder{Scope: scope}
}

// term is a bound part of an expression whose use has not yet chosen how to read it.
type term struct {
	expr Expr
	at   int
	// field is set for a bare field, which has several faces.
	field *Operand
	// loose marks a quoted constant or a variable, which takes the type that its use needs.
	loose bool
	// span is a length of time in microseconds, set for the difference of two times.
	span Expr
}

func (t term) kind() schema.Type { return t.expr.Type() }

func (t term) isNull() bool {
	_, ok := t.expr.(Null)
	return ok && t.field == nil
}

// isOpen reports whether the term has no type of its own yet.
func (t term) isOpen() bool {
	return t.loose || t.isNull() || (t.field != nil && t.field.Field.Untyped)
}

func (b *binder) finish(e Expr) (Bound, error) {
	if b.err != nil {
		return Bound{}, b.err
	}
	return Bound{Expr: e, Fits: And(b.fits...)}, nil
}

func (b *binder) fail(err error) term {
	if b.err == nil {
		b.err = err
	}
	return term{expr: Null{Of: schema.Text}}
}

func (b *binder) failAt(at int, err error) term {
	return b.fail(fmt.Errorf("at character %d: %w", at, err))
}

func (b *binder) bind(n *node) term {
	if b.err != nil {
		return b.fail(b.err)
	}
	b.visits++
	t := b.node(n)
	if b.err == nil && (b.visits > maxNodes || isTooLarge(t.expr)) {
		b.fail(errorAt(n.at, "the expression is too large").WithCure("split it into several checks"))
	}
	if b.err != nil {
		return b.fail(b.err)
	}
	t.at = n.at
	return t
}

func isTooLarge(e Expr) bool {
	count := 0
	Rewrite(e, func(node Expr) Expr {
		if count++; count > maxNodes {
			return node
		}
		return nil
	})
	return count > maxNodes
}

func (b *binder) all(nodes []*node) []term {
	terms := make([]term, len(nodes))
	for i, n := range nodes {
		terms[i] = b.bind(n)
	}
	return terms
}

func (b *binder) node(n *node) term {
	switch n.kind {
	case fieldNode:
		return b.field(n)
	case textNode:
		valueOf := func(name string) string { return b.variable(name, n.at).Text }
		return term{expr: Str(expand(n.text, valueOf)), loose: true}
	case variableNode:
		if value := b.variable(n.text, n.at); !value.IsNull() {
			return term{expr: Lit(value), loose: true}
		}
		return term{expr: Null{Of: schema.Text}}
	case numberNode:
		return term{expr: Lit(number(n.text, schema.Decimal))}
	case keywordNode:
		if n.text == "null" {
			return term{expr: Null{Of: schema.Text}}
		}
		return term{expr: Bool(n.text == "true")}
	case intervalNode:
		return b.interval(b.bind(n.args[0]), n.text)
	case caseNode:
		return b.cases(b.all(n.args))
	case castNode:
		return b.cast(n, b.all(n.args))
	case callNode:
		return b.call(n)
	}
	return b.operator(n.text, n.at, b.all(n.args))
}

func (b *binder) field(n *node) term {
	operand, err := b.Field(n.text)
	switch {
	case err != nil && n.quoted:
		return b.fail(fmt.Errorf("%w (double quotes name a field; text goes in single quotes)", err))
	case err != nil:
		return b.fail(err)
	case b.overRows:
		return b.fail(errorAt(n.at, "the field %q stands outside an aggregate", n.text).
			WithCure("put it in one, such as sum() or max()"))
	}
	return term{expr: operand.Typed, field: &operand}
}

func (b *binder) variable(name string, at int) schema.Value {
	value, ok := b.Vars[name]
	if !ok {
		cure := "give it one with --var " + name + "=VALUE"
		if nearest := problem.Nearest(name, slices.Sorted(maps.Keys(b.Vars))); nearest != "" {
			cure = "did you mean ${" + nearest + "}?"
		}
		b.fail(errorAt(at, "the variable ${%s} has no value", name).WithCure("%s", cure))
	}
	return value
}

// value reads a term as its own type, and notes that the row must fit that type.
func (b *binder) value(t term) Expr {
	if isLength(t) {
		return b.fail(errorAt(t.at, "a length of time is not a value here").
			WithCure("add it to a time, compare it with an INTERVAL, or count its units with date_diff")).expr
	}
	isSameTest := func(e Expr) bool { return Equal(e, t.field.Fits) }
	if t.field != nil && t.field.Fits != nil && !slices.ContainsFunc(b.fits, isSameTest) {
		b.fits = append(b.fits, t.field.Fits)
	}
	return t.expr
}

// text reads a term as text: a field as it is written, whether or not it fits its type.
func (b *binder) text(t term) Expr {
	if t.field != nil {
		return t.field.Written
	}
	if constant, ok := t.expr.(Literal); ok {
		return Str(constant.Value.Text)
	}
	return AsText(b.value(t))
}

// presence reads a term only to see whether it is NULL.
func (b *binder) presence(t term) Expr {
	switch {
	case t.field != nil:
		return t.field.Presence()
	case t.span != nil:
		return t.span
	}
	return b.value(t)
}

// settle gives an open term the type that its use needs. Any other term stays as it is.
func (b *binder) settle(t term, as schema.Type) term {
	switch {
	case !t.isOpen():
		return t
	case t.isNull():
		return term{expr: Null{Of: as}, at: t.at}
	case t.field != nil:
		if as == schema.Integer {
			as = schema.Decimal
		}
		operand := t.field.As(as)
		return term{expr: operand.Typed, field: &operand, at: t.at}
	}
	value, err := Coerce(t.expr.(Literal).Value.Text, as, b.Zone)
	if err != nil {
		return b.failAt(t.at, err)
	}
	return term{expr: Lit(value), at: t.at}
}

// expect reads a term as a value of a type that fits, and gives an open term the type as.
func (b *binder) expect(t term, as schema.Type, fits func(schema.Type) bool) Expr {
	e := b.value(b.settle(t, as))
	if fits(e.Type()) {
		return e
	}
	found := describe(e.Type())
	if t.field != nil {
		found = fmt.Sprintf("the field %q, which is %s", t.field.Field.Name, found)
	}
	expected, cure := describe(as), "convert it with CAST"
	if as == schema.Boolean {
		expected, cure = "a condition", "compare it with something"
	}
	b.fail(errorAt(t.at, "expected %s, found %s", expected, found).WithCure("%s", cure))
	return Null{Of: as}
}

func (b *binder) condition(t term) Expr {
	return b.expect(t, schema.Boolean, func(t schema.Type) bool { return t == schema.Boolean })
}

func (b *binder) number(t term) Expr { return b.expect(t, schema.Decimal, schema.Type.IsNumeric) }

func (b *binder) moment(t term) Expr {
	if t.loose && t.kind().IsTemporal() {
		return t.expr
	}
	return b.expect(t, schema.Timestamp, schema.Type.IsTemporal)
}

// whole reads a term as an Integer. A fraction is an error.
func (b *binder) whole(t term) Expr {
	e := b.number(t)
	if e.Type() == schema.Integer {
		return e
	}
	if isConstant(e) {
		b.fail(errorAt(t.at, "expected a whole number"))
	}
	return Cast{Value: e, To: schema.Integer}
}

// constant reads a term that must not depend on the row.
func (b *binder) constant(t term, what string) string {
	literal, ok := t.expr.(Literal)
	if !ok {
		b.fail(errorAt(t.at, "%s must be a constant", what))
	}
	return literal.Value.Text
}

// smallConstant reads a whole constant within bounds.
func (b *binder) smallConstant(t term, what string, least, most int64) int64 {
	n, ok := number(b.constant(t, what), schema.Decimal).Int()
	if !ok || n < least || n > most {
		b.fail(errorAt(t.at, "%s must be a whole number from %d to %d", what, least, most))
		return least
	}
	return n
}

// alike reads terms as values of one type, as the branches of a CASE must be.
func (b *binder) alike(terms []term) []Expr {
	common := schema.Type("")
	for _, t := range terms {
		if !t.isOpen() {
			common = widest(common, t.kind())
		}
	}
	if common == "" || common.IsOpaque() {
		common = schema.Text
	}
	values := make([]Expr, len(terms))
	for i, t := range terms {
		if common == schema.Text && (t.isOpen() || t.kind().IsOpaque()) {
			values[i] = b.text(t)
		} else {
			values[i] = b.value(b.settle(t, common))
		}
	}
	for _, value := range values {
		common = widest(common, value.Type())
	}
	for i, value := range values {
		if values[i] = b.widenTo(value, common); values[i] == nil {
			values[i] = b.fail(errorAt(terms[i].at,
				"expected %s like the values beside it, found %s", describe(common), describe(value.Type())).
				WithCure("convert it with CAST")).expr
		}
	}
	return values
}

// widest is the type that holds the values of both, or else the first.
func widest(a, b schema.Type) schema.Type {
	ladders := [][]schema.Type{
		{schema.Integer, schema.Decimal, schema.Float},
		{schema.Date, schema.Timestamp, schema.TimestampTZ},
	}
	for _, ladder := range ladders {
		if i, j := slices.Index(ladder, a), slices.Index(ladder, b); i >= 0 && j >= 0 {
			return ladder[max(i, j)]
		}
	}
	if a == "" {
		return b
	}
	return a
}

// widenTo converts a value to a type that holds it, and gives nil for any other type.
func (b *binder) widenTo(e Expr, to schema.Type) Expr {
	switch {
	case e.Type() == to:
		return e
	case widest(e.Type(), to) != to:
		return nil
	case to == schema.Float:
		return AsFloat(e)
	case to == schema.TimestampTZ:
		return ToInstant(e, b.Zone)
	}
	return Cast{Value: e, To: to}
}

func (b *binder) cases(args []term) term {
	var conditions []Expr
	var results []term
	for i, arg := range args {
		if i%2 == 0 && i+1 < len(args) {
			conditions = append(conditions, b.condition(arg))
		} else {
			results = append(results, arg)
		}
	}
	var bound Case
	for i, result := range b.alike(results) {
		if i < len(conditions) {
			bound.Whens = append(bound.Whens, When{conditions[i], result})
		} else {
			bound.Else = result
		}
	}
	return term{expr: bound}
}
