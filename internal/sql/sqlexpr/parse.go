package sqlexpr

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// The limits of a portable expression.
const (
	MaxLength = 64 << 10 // bytes
	MaxDepth  = 100      // brackets, calls and operators within one another
)

// Parsed is a portable expression whose syntax is right, and whose names are not yet resolved.
type Parsed struct{ root *node }

type nodeKind int

const (
	fieldNode nodeKind = iota
	textNode
	numberNode
	variableNode
	keywordNode  // true, false or null
	intervalNode // args: the amount; text: the unit, if it is given apart
	operatorNode
	caseNode // args: condition and result in turn, then the ELSE if there is one
	castNode // args: the value, then the type's numbers; text: the type
	callNode
)

type node struct {
	kind nodeKind
	text string
	args []*node
	at   int

	quoted   bool  // a field's name was in quotes
	distinct bool  // of an aggregate
	filter   *node // of an aggregate
	depth    int
}

// Parse reads a portable expression. Its errors give the position of the fault.
func Parse(text string) (*Parsed, error) {
	if len(text) > MaxLength {
		return nil, problem.New(problem.Invalid, "the expression is longer than %d KB", MaxLength>>10).
			WithCure("split it into several checks, or keep a long list in a container and use exists_in")
	}
	tokens, err := lex(text)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	root := p.expression()
	if next := p.peek(); next.kind != endToken {
		p.fail(errorAt(next.at, "expected an operator or the end, found %s", next).WithCure("%s", cureForExtra(next)))
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Parsed{root}, nil
}

func cureForExtra(extra token) string {
	switch {
	case extra.is(")"):
		return "balance the brackets"
	case extra.kind == wordToken:
		return "join conditions with AND or OR, and put a name with spaces in double quotes"
	}
	return "write one expression"
}

// Fields lists the names of the fields that the expression reads, as they are written, each once.
func (p *Parsed) Fields() []string {
	return p.collect(func(n *node) []string {
		if n.kind != fieldNode {
			return nil
		}
		return []string{n.text}
	})
}

// Vars lists the names of the expression's ${name} variables, each once.
func (p *Parsed) Vars() []string {
	return p.collect(func(n *node) (names []string) {
		switch n.kind {
		case variableNode:
			names = []string{n.text}
		case textNode:
			expand(n.text, func(name string) string {
				names = append(names, name)
				return ""
			})
		}
		return names
	})
}

// UsesNow reports whether the expression's value depends on the time of the scan.
func (p *Parsed) UsesNow() bool {
	return nil != p.collect(func(n *node) []string {
		if n.kind != callNode || (n.text != "now" && !isBareFunction(n.text)) {
			return nil
		}
		return []string{n.text}
	})
}

func (p *Parsed) collect(pick func(*node) []string) []string {
	var found []string
	seen, visited := map[string]bool{}, map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if visited[n] {
			return // the branches of a CASE share its subject
		}
		visited[n] = true
		for _, name := range pick(n) {
			if !seen[name] {
				seen[name], found = true, append(found, name)
			}
		}
		for _, child := range n.args {
			visit(child)
		}
		if n.filter != nil {
			visit(n.filter)
		}
	}
	visit(p.root)
	return found
}

// expand replaces each ${name} in text.
func expand(text string, value func(name string) string) string {
	var expanded strings.Builder
	for text != "" {
		name, length := variableAt(text)
		if length == 0 {
			expanded.WriteByte(text[0])
			text = text[1:]
			continue
		}
		expanded.WriteString(value(name))
		text = text[length:]
	}
	return expanded.String()
}

// parser keeps the first error and from then on sees only the end, so that its methods return only nodes.
type parser struct {
	tokens  []token
	nesting int
	err     error
}

func (t token) is(text string) bool {
	return (t.kind == wordToken || t.kind == symbolToken) && strings.EqualFold(t.text, text)
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(n, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

// accept takes the words or symbols if they all come next.
func (p *parser) accept(texts ...string) bool {
	for i, text := range texts {
		if !p.ahead(i).is(text) {
			return false
		}
	}
	p.tokens = p.tokens[len(texts):]
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(errorAt(p.peek().at, "expected %q, found %s", strings.ToUpper(text), p.peek()))
	}
}

func (p *parser) fail(err error) *node {
	if p.err == nil {
		p.err, p.tokens = err, p.tokens[len(p.tokens)-1:]
	}
	return &node{kind: keywordNode, text: "null"}
}

func (p *parser) tooDeep(at int) *node {
	return p.fail(errorAt(at, "the expression nests more than %d deep", MaxDepth).
		WithCure("split it into several checks"))
}

func (p *parser) node(kind nodeKind, text string, at int, args ...*node) *node {
	n := &node{kind: kind, text: text, at: at, args: args}
	for _, arg := range args {
		n.depth = max(n.depth, arg.depth+1)
	}
	if n.depth > MaxDepth {
		return p.tooDeep(at)
	}
	return n
}

func (p *parser) operator(name string, at int, args ...*node) *node {
	return p.node(operatorNode, name, at, args...)
}

// nested parses a part that can hold itself.
func (p *parser) nested(part func() *node) *node {
	if p.nesting > MaxDepth {
		return p.tooDeep(p.peek().at)
	}
	p.nesting++
	defer func() { p.nesting-- }()
	return part()
}

func (p *parser) expression() *node {
	return p.nested(func() *node {
		return p.chain("or", func() *node { return p.chain("and", p.negation) })
	})
}

// chain parses operands joined by one operator into a single node, however many they are.
func (p *parser) chain(operator string, operand func() *node) *node {
	operands := []*node{operand()}
	at := p.peek().at
	for p.accept(operator) {
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return p.operator(operator, at, operands...)
}

func (p *parser) negation() *node {
	if at := p.peek().at; p.accept("not") {
		return p.operator("not", at, p.nested(p.negation))
	}
	tested := p.comparison()
	for at := p.peek().at; p.accept("is"); at = p.peek().at {
		tested = p.negatedIf(p.accept("not"), p.isTest(tested, at))
	}
	return tested
}

func (p *parser) negatedIf(negated bool, n *node) *node {
	if negated {
		return p.operator("not", n.at, n)
	}
	return n
}

func (p *parser) isTest(tested *node, at int) *node {
	if p.accept("distinct", "from") {
		return p.operator("is distinct from", at, tested, p.concatenation())
	}
	for _, word := range []string{"null", "true", "false"} {
		if p.accept(word) {
			return p.operator("is "+word, at, tested)
		}
	}
	return p.fail(errorAt(p.peek().at, "expected NULL, TRUE, FALSE or DISTINCT FROM after IS, found %s", p.peek()).
		WithCure("compare values with ="))
}

func (p *parser) comparison() *node {
	left := p.concatenation()
	next := p.peek()
	if next.kind == symbolToken && comparisonOf(next.text) != "" {
		return p.operator(p.next().text, next.at, left, p.concatenation())
	}
	negatable := []string{"in", "between", "like", "ilike"}
	negated := next.is("not") && slices.ContainsFunc(negatable, p.ahead(1).is) && p.accept("not")
	args := []*node{left}
	name := strings.ToLower(p.peek().text)
	switch {
	case p.accept("in"):
		p.expect("(")
		args = append(args, p.list()...)
		p.expect(")")
	case p.accept("between"):
		args = append(args, p.concatenation())
		p.expect("and")
		args = append(args, p.concatenation())
	case p.accept("like"), p.accept("ilike"):
		if args = append(args, p.concatenation()); p.accept("escape") {
			args = append(args, p.concatenation())
		}
	default:
		return left
	}
	return p.negatedIf(negated, p.operator(name, next.at, args...))
}

func (p *parser) list() []*node {
	items := []*node{p.expression()}
	for p.accept(",") {
		items = append(items, p.expression())
	}
	return items
}

func (p *parser) concatenation() *node {
	return p.chain("||", func() *node {
		return p.leftToRight(func() *node { return p.leftToRight(p.signed, "*", "/", "%") }, "+", "-")
	})
}

func (p *parser) leftToRight(operand func() *node, operators ...string) *node {
	left := operand()
	for slices.ContainsFunc(operators, p.peek().is) {
		operator := p.next()
		left = p.operator(operator.text, operator.at, left, operand())
	}
	return left
}

func (p *parser) signed() *node {
	at := p.peek().at
	switch {
	case p.accept("-"):
		return p.operator("negative", at, p.nested(p.signed))
	case p.accept("+"):
		return p.nested(p.signed)
	}
	value := p.primary()
	for p.accept("::") {
		value = p.castTo(value)
	}
	return value
}
