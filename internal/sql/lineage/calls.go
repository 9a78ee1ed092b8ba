package lineage

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed builtins.txt
var builtinList string

// builtins holds the keywords, types and functions of all engines that read nothing but their arguments.
var builtins = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(builtinList) {
		line, _, _ = strings.Cut(line, "#")
		for name := range strings.FieldsSeq(line) {
			names[name] = true
		}
	}
	return names
})

// IsBuiltin reports whether a call of this name, in lower case, is taken for one that reads only its arguments.
func IsBuiltin(name string) bool { return builtins()[name] }

// noteCall records tokens[i] if it is the name of a function that may read any table.
func (p *parser) noteCall(tokens []token, i int) {
	name, before, after := strings.ToLower(tokens[i].text), at(tokens, i-1), at(tokens, i+1)
	isType := before.is("as") || before.is(":") && at(tokens, i-2).is(":")
	if after.kind == group && after.text == ")" && !isType && (!IsBuiltin(name) || p.overloads[name]) {
		p.calls[name] = true
	}
}

// attribute is a name after a point, as in staff.salary.
type attribute struct{ of, name string }

// noteRowCalls finds the functions that are called like columns: PostgreSQL reads staff.pay as pay(staff).
func (p *parser) noteRowCalls(isColumn func(name string) bool) {
	for _, a := range p.attributes {
		if p.relations[a.of] && !p.isAlias[a.name] && !isColumn(a.name) {
			p.calls[a.name] = true
		}
	}
}
