// Package lineage works out what views and computed containers read. Parse reads it from a query's text, and a
// Graph follows it through a datastore's containers. Both err towards naming too much, since masking relies on them.
package lineage

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

var (
	setOperators = []string{"union", "intersect", "except", "minus"}
	clauses      = []string{
		"select", "from", "where", "group", "having", "qualify", "window", "order", "limit", "fetch",
	}
	// generators are the table functions that read only their arguments.
	generators = []string{
		"unnest", "generate_series", "range", "explode", "flatten", "json_table", "openjson", "string_split",
	}
)

// anyColumn stands among an expression's names when it reads whole rows.
const anyColumn = "*"

// item is one entry of a select list.
type item struct {
	// name is empty where the engine makes one up.
	name   string
	reads  []string
	isStar bool
}

// parser tracks names without their scopes: a name stands for every column and alias of that name in the query.
type parser struct {
	inputs  []schema.Input
	partial bool
	// opaque means that columns are renamed in a way that aliases does not hold.
	opaque bool
	// aliases gives the names that each alias is computed from.
	aliases map[string][]string
	// relations holds the names of tables and their aliases. In an expression, one is a whole row.
	relations map[string]bool
	// bare holds the names that expressions use without a qualifier.
	bare map[string]bool
	// ctes are the names that WITH has defined at this point.
	ctes []string
	// calls holds the names of the functions that may be a user's own. A built-in's name is one only if it is among
	// overloads.
	calls, overloads map[string]bool
	// attributes are the qualified names in expressions, and isAlias holds the names that the query gives to columns.
	attributes []attribute
	isAlias    map[string]bool
	// items is the outermost select list.
	items []item
}

// Parse reads the lineage of a SELECT or a CREATE VIEW, in any engine's SQL, whose result has these fields.
// What it cannot follow makes the lineage partial, or leaves a field's columns unknown.
func Parse(query string, fields []string) *schema.Lineage { return parse(query, nil).lineage(fields) }

func parse(query string, overloads map[string]bool) *parser {
	p := &parser{
		aliases: map[string][]string{}, relations: map[string]bool{}, bare: map[string]bool{},
		calls: map[string]bool{}, isAlias: map[string]bool{}, overloads: overloads,
	}
	tokens, ok := tokenize(query)
	if !ok {
		p.partial = true
		return p
	}
	if at(tokens, 0).is("create", "alter") {
		tokens = tokens[slices.IndexFunc(tokens, func(t token) bool { return t.is("as") })+1:]
	}
	p.items = p.query(tokens)
	return p
}

func (p *parser) lineage(fields []string) *schema.Lineage {
	items := p.items
	found := &schema.Lineage{Inputs: p.inputs, Partial: p.partial, CallsUnknown: len(p.calls) > 0}
	if p.opaque || p.partial || !hasStar(items) && len(items) != len(fields) {
		return found
	}
	for i, field := range fields {
		reads := []string{strings.ToLower(field)}
		if !hasStar(items) {
			reads = items[i].reads
		}
		if columns, known := p.columns(reads); known {
			if found.Fields == nil {
				found.Fields = map[string][]schema.Column{}
			}
			found.Fields[field] = columns
		}
	}
	return found
}

func hasStar(items []item) bool {
	return slices.ContainsFunc(items, func(it item) bool { return it.isStar })
}

// columns follows names through the aliases. It is false if they lead to a whole row or to an unknown function.
func (p *parser) columns(names []string) (columns []schema.Column, known bool) {
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if name == anyColumn || p.calls[name] || p.relations[name] && p.bare[name] {
			return nil, false
		}
		if !seen[name] {
			seen[name], queue = true, append(queue, p.aliases[name]...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		columns = append(columns, schema.Column{Name: name})
	}
	return columns, true
}

// query reads a query with its WITH and its set operations, and gives its select list.
func (p *parser) query(tokens []token) (items []item) {
	outer := p.ctes
	defer func() { p.ctes = outer }()
	tokens = p.with(tokens)
	isSetOperator := func(i int) bool { return tokens[i].is(setOperators...) && !at(tokens, i-1).is("*", ".") }
	for n, branch := range split(tokens, isSetOperator) {
		if n == 0 {
			items = p.branch(branch)
			continue
		}
		if at(branch, 0).is("all", "distinct") {
			branch = branch[1:]
		}
		more := p.branch(branch)
		if hasStar(items) || hasStar(more) || len(more) != len(items) {
			p.opaque = true
			continue
		}
		for i := range items {
			items[i].reads = slices.Concat(items[i].reads, more[i].reads)
			p.define(items[i].name, more[i].reads)
		}
	}
	return items
}

// with reads a leading WITH, and gives what follows it.
func (p *parser) with(tokens []token) []token {
	if !at(tokens, 0).is("with") {
		return tokens
	}
	recursive := at(tokens, 1).is("recursive")
	if recursive {
		tokens = tokens[1:]
	}
	for more := true; more; more = at(tokens, 0).is(",") {
		name := strings.ToLower(at(tokens, 1).text)
		body := slices.IndexFunc(tokens, func(t token) bool { return t.kind == group && isQuery(t.inner) })
		if body < 0 {
			p.partial = true
			return nil
		}
		if recursive {
			p.ctes = append(p.ctes, name)
		}
		p.opaque = p.opaque || at(tokens, 2).kind == group // it renames its columns
		p.subquery(tokens[body].inner)
		p.ctes, tokens = append(p.ctes, name), tokens[body+1:]
	}
	return tokens
}

// subquery reads a query whose columns an outer one selects by name.
func (p *parser) subquery(tokens []token) {
	for _, it := range p.query(tokens) {
		p.opaque = p.opaque || it.name == "" && len(it.reads) > 0
	}
}

// branch reads one SELECT.
func (p *parser) branch(tokens []token) []item {
	if first := at(tokens, 0); first.kind == group {
		p.names(tokens[1:])
		return p.query(first.inner)
	}
	if isPivot(tokens) {
		p.partial, p.opaque = true, true
		p.names(p.table(tokens[1:]))
		return nil
	}
	if !at(tokens, 0).is("select", "from") {
		p.partial, p.opaque = p.partial || !at(tokens, 0).is("values"), true
		p.names(tokens)
		return nil
	}
	startsClause := func(i int) bool {
		// Not in IS DISTINCT FROM or WITHIN GROUP, and not as a column's name.
		return tokens[i].is(clauses...) && !at(tokens, i-1).is("distinct", "within", ".", "as")
	}
	items, keyword := []item{{isStar: true}}, 0
	for _, clause := range split(tokens, startsClause)[1:] {
		switch tokens[keyword].text {
		case "select":
			items = p.selectList(clause)
		case "from":
			p.from(clause)
		default:
			p.names(clause)
		}
		keyword += len(clause) + 1
	}
	return items
}

func (p *parser) selectList(tokens []token) (items []item) {
	if at(tokens, 0).is("distinct", "all") {
		tokens = tokens[1:]
	}
	if at(tokens, 0).is("on", "top") && len(tokens) > 2 {
		p.names(tokens[1:2])
		tokens = tokens[2:]
	}
	for _, entry := range split(tokens, func(i int) bool { return tokens[i].is(",") }) {
		items = append(items, p.item(entry))
	}
	return items
}

func (p *parser) item(tokens []token) (it item) {
	for i, t := range tokens {
		if t.is("*") && (i == 0 || i == len(tokens)-1 || tokens[i-1].is(".")) {
			rest := tokens[i+1:]
			onlyDrops := len(rest) == 0 || len(rest) == 2 && rest[0].is("exclude", "except")
			p.opaque = p.opaque || !onlyDrops
			p.names(rest)
			return item{isStar: true}
		}
	}
	last, before := at(tokens, len(tokens)-1), at(tokens, len(tokens)-2)
	followsOperator := before.kind == symbol && strings.ContainsAny(before.text, "+-*/%|&<>=:^")
	if (last.isName() || last.kind == text) && !followsOperator {
		it.name = strings.ToLower(last.text)
	}
	if before.is("as") {
		tokens = tokens[:len(tokens)-2]
	}
	earlier := len(p.attributes)
	it.reads = p.names(tokens)
	if !slices.ContainsFunc(p.attributes[earlier:], func(a attribute) bool { return a.name == it.name }) {
		p.isAlias[it.name] = true
	}
	p.opaque = p.opaque || slices.ContainsFunc(tokens, func(t token) bool { return t.is("columns") })
	p.define(it.name, it.reads)
	if at(tokens, 1).is("=", ":") { // SQL Server and DuckDB can put the alias first
		p.define(strings.ToLower(tokens[0].text), it.reads)
	}
	return it
}

func (p *parser) define(alias string, reads []string) {
	p.aliases[alias] = append(p.aliases[alias], reads...)
}

// names gives the names in an expression that may be columns, and reads its subqueries.
func (p *parser) names(tokens []token) (names []string) {
	for i, t := range tokens {
		before, after := at(tokens, i-1), at(tokens, i+1)
		switch {
		case t.kind == group && isQuery(t.inner):
			for _, it := range p.query(t.inner) {
				if names = append(names, it.reads...); it.isStar && !before.is("exists") {
					names = append(names, anyColumn)
				}
			}
		case t.kind == group && (len(t.inner) != 1 || !t.inner[0].is("*") || !before.is("count")):
			names = append(names, p.names(t.inner)...)
		case t.is("$") || t.is("*") && (i == 0 || before.is(".", ",")):
			names = append(names, anyColumn)
		case t.isName():
			name := strings.ToLower(t.text)
			// A function with a quoted or qualified name is a user's own, and may read any table.
			p.partial = p.partial || after.kind == group && (t.kind == quotedName || before.is("."))
			p.noteCall(tokens, i)
			if before.is(".") && !after.is(".") {
				p.attributes = append(p.attributes, attribute{strings.ToLower(at(tokens, i-2).text), name})
			}
			p.bare[name] = p.bare[name] || !before.is(".") && !after.is(".")
			names = append(names, name)
		}
	}
	return names
}

// from reads the tables and joins of a FROM clause.
func (p *parser) from(tokens []token) {
	startsTable := func(i int) bool { return tokens[i].is(",", "join", "straight_join", "apply") }
	for _, table := range split(tokens, startsTable) {
		if condition := slices.IndexFunc(table, func(t token) bool { return t.is("on", "using") }); condition >= 0 {
			p.names(table[condition:])
			table = table[:condition]
		}
		if at(table, 0).is("lateral", "only") {
			table = table[1:]
		}
		rest := p.table(table)
		for i, t := range rest {
			if t.isName() && !t.is("as") {
				p.relations[strings.ToLower(t.text)] = true
			} else if t.kind == group && !at(rest, i-1).is("with") {
				// This is a list of aliases, a PIVOT or a function's arguments.
				p.opaque = true
				p.names(rest[i : i+1])
			}
		}
	}
}

// table reads the table, subquery or function that tokens start with, and gives the rest.
func (p *parser) table(tokens []token) []token {
	switch first := at(tokens, 0); {
	case first.kind == group && isQuery(first.inner):
		p.subquery(first.inner)
		return tokens[1:]
	case first.kind == group:
		p.from(first.inner)
		return tokens[1:]
	case !first.isName():
		p.partial = true
		return nil
	}
	path, next := dottedName(tokens, 0)
	name := strings.ToLower(path[len(path)-1])
	isRecorded := slices.ContainsFunc(p.inputs, func(in schema.Input) bool { return slices.Equal(in.Path, path) })
	switch p.relations[name] = true; {
	case at(tokens, next).kind == group:
		p.partial = p.partial || !slices.Contains(generators, name)
	case len(path) == 1 && (name == "dual" || slices.Contains(p.ctes, name)):
	case !isRecorded:
		p.inputs = append(p.inputs, schema.Input{Path: path})
	}
	return tokens[next:]
}
