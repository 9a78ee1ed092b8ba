package sqlexpr

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

func isReserved(word string) bool {
	return slices.Contains([]string{
		"and", "or", "not", "is", "in", "like", "between", "when", "then", "else", "from", "distinct",
	}, word)
}

// isBareFunction reports whether a function is called without brackets.
func isBareFunction(word string) bool { return word == "current_date" || word == "current_timestamp" }

// primary parses a value with no operator outside brackets.
func (p *parser) primary() *node {
	t := p.next()
	switch {
	case t.kind == textToken:
		return p.node(textNode, t.text, t.at)
	case t.kind == numberToken:
		return p.node(numberNode, t.text, t.at)
	case t.kind == variableToken:
		return p.node(variableNode, t.text, t.at)
	case t.kind == nameToken:
		return p.field(t)
	case t.is("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case t.kind != wordToken:
		return p.fail(errorAt(t.at, "expected a field or a value, found %s", t))
	}
	return p.word(t)
}

func (p *parser) word(t token) *node {
	word, next := strings.ToLower(t.text), p.peek()
	isConstant := next.kind == textToken || next.kind == variableToken
	switch {
	case word == "select" || (word == "exists" && next.is("(")):
		return p.fail(errorAt(t.at, "an expression cannot hold a query").
			WithCure("use the rule exists_in, or set native: true"))
	case isReserved(word):
		return p.fail(errorAt(t.at, "expected a field or a value, found %s", t).
			WithCure("if that is a field's name, put it in double quotes"))
	case word == "true" || word == "false" || word == "null":
		return p.node(keywordNode, word, t.at)
	case word == "case":
		return p.cases(t.at)
	case word == "interval" && (isConstant || next.kind == numberToken):
		return p.interval(t.at)
	case isConstant && typeNamed(word) != "":
		return p.node(castNode, word, t.at, p.primary())
	case p.accept("("):
		return p.call(word, t.at)
	case isBareFunction(word):
		return p.node(callNode, word, t.at)
	}
	return p.field(t)
}

func (p *parser) field(first token) *node {
	name := first.text
	for p.accept(".") {
		part := p.next()
		if part.kind != wordToken && part.kind != nameToken {
			return p.fail(errorAt(part.at, "expected a name after the dot, found %s", part))
		}
		name += "." + part.text
	}
	field := p.node(fieldNode, name, first.at)
	field.quoted = first.kind == nameToken
	return field
}

func (p *parser) interval(at int) *node {
	amount, unit := p.primary(), ""
	if next := p.peek(); next.kind == wordToken && unitNamed(next.text) != "" {
		unit = p.next().text
	}
	return p.node(intervalNode, unit, at, amount)
}

func (p *parser) cases(at int) *node {
	var subject *node
	if !p.peek().is("when") {
		subject = p.expression()
	}
	var args []*node
	for p.expect("when"); ; {
		condition := p.expression()
		if subject != nil {
			condition = p.operator("=", condition.at, subject, condition)
		}
		p.expect("then")
		if args = append(args, condition, p.expression()); !p.accept("when") {
			break
		}
	}
	if p.accept("else") {
		args = append(args, p.expression())
	}
	p.expect("end")
	return p.node(caseNode, "", at, args...)
}

func (p *parser) castTo(value *node) *node {
	t := p.next()
	name, args := strings.ToLower(t.text), []*node{value}
	if t.kind != wordToken || typeNamed(name) == "" {
		return p.fail(errorAt(t.at, "expected a type, found %s", t).WithCure("%s", problem.Suggest(name, typeNames())))
	}
	if p.accept("(") {
		args = append(args, p.list()...)
		p.expect(")")
	}
	switch {
	case name == "timestamp" && p.accept("with", "time", "zone"):
		name = "timestamptz"
	case name == "timestamp":
		p.accept("without", "time", "zone")
	case name == "double":
		p.accept("precision")
	}
	return p.node(castNode, name, t.at, args...)
}

// call parses a call from after its opening bracket.
func (p *parser) call(name string, at int) *node {
	if name == "cast" {
		value := p.expression()
		p.expect("as")
		cast := p.castTo(value)
		p.expect(")")
		return cast
	}
	f, known := functions()[name]
	if !known {
		cure := "see the list of functions, or set native: true for the source's own"
		if nearest := problem.Nearest(name, slices.Sorted(maps.Keys(functions()))); nearest != "" {
			cure = "did you mean " + nearest + "?"
		}
		return p.fail(errorAt(at, "there is no function %s", name).WithCure("%s", cure))
	}
	distinct := f.aggregate && p.accept("distinct")
	args := p.arguments(name, distinct)
	p.expect(")")
	if len(args) < f.least || (f.most >= 0 && len(args) > f.most) || (distinct && len(args) == 0) {
		return p.fail(errorAt(at, "%s has the wrong number of arguments", name).WithCure("write %s(%s)", name, f.usage))
	}
	call := p.node(callNode, name, at, args...)
	call.distinct = distinct
	if f.aggregate && p.accept("filter", "(", "where") {
		call.filter = p.expression()
		p.expect(")")
	}
	return call
}

// arguments parses a call's arguments, and turns the forms with keywords into plain lists.
func (p *parser) arguments(name string, distinct bool) []*node {
	switch {
	case p.peek().is(")"), name == "count" && !distinct && p.accept("*"):
		return nil
	case name == "extract":
		part := p.next()
		p.expect("from")
		return []*node{p.node(textNode, part.text, part.at), p.expression()}
	case name == "position":
		part := p.concatenation()
		p.expect("in")
		return []*node{part, p.expression()}
	}
	args := p.list()
	if name == "substring" && len(args) == 1 && p.accept("from") {
		if args = append(args, p.expression()); p.accept("for") {
			args = append(args, p.expression())
		}
	}
	return args
}
