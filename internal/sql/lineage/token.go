package lineage

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type tokenKind int

const (
	word tokenKind = iota
	quotedName
	text
	symbol // numbers too
	group  // what stands in brackets
)

type token struct {
	kind tokenKind
	// text is in lower case for a word, and has no quotes. A group's is its closing bracket.
	text  string
	inner []token
}

// is reports whether t is one of these keywords or symbols.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.Contains(texts, t.text)
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

// at gives tokens[i], or a symbol without text beyond either end.
func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{kind: symbol}
	}
	return tokens[i]
}

// tokenPattern covers the quoting of all engines. Its groups are a comment, a word, a quoted name and a text.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(--[^\n]*|/\*(?s:.*?)\*/)|([\pL_][\pL\pM\pN_$]*)|` +
		"(\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`|" + `\[[\pL_][\pL\pM\pN_ -]*\])|('(?:[^']|'')*')|\d+|\S`)
})

const maxDepth = 200

// tokenize nests a query's tokens by its brackets. It is false for text that engines would split in different ways.
func tokenize(query string) ([]token, bool) {
	if strings.Contains(query, `\'`) || strings.Contains(query, "$$") || strings.Contains(query, "/*!") {
		return nil, false
	}
	open := [][]token{nil}
	for _, match := range tokenPattern().FindAllStringSubmatch(query, -1) {
		t := token{kind: symbol, text: match[0]}
		switch {
		case match[1] != "" || t.is(";"):
			continue
		case match[2] != "":
			t = token{kind: word, text: strings.ToLower(t.text)}
		case match[3] != "":
			t = token{kind: quotedName, text: unquote(t.text)}
		case match[4] != "":
			t = token{kind: text, text: unquote(t.text)}
		case t.is("'", `"`, "`", "#") || len(open) > maxDepth:
			return nil, false
		case t.is("(", "[", "{"):
			open = append(open, nil)
			continue
		case t.is(")", "]", "}"):
			if len(open) == 1 {
				return nil, false
			}
			t, open = token{kind: group, text: t.text, inner: open[len(open)-1]}, open[:len(open)-1]
		}
		open[len(open)-1] = append(open[len(open)-1], t)
	}
	return open[0], len(open) == 1
}

func unquote(quoted string) string {
	quote := quoted[len(quoted)-1:]
	return strings.ReplaceAll(quoted[1:len(quoted)-1], quote+quote, quote)
}

// split cuts tokens at each separator, which it drops.
func split(tokens []token, isSeparator func(i int) bool) (parts [][]token) {
	start := 0
	for i := range tokens {
		if isSeparator(i) {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}

// dottedName reads a name such as sales.orders from tokens[i], and gives the index after it.
func dottedName(tokens []token, i int) (parts []string, next int) {
	parts = []string{tokens[i].text}
	for at(tokens, i+1).is(".") && at(tokens, i+2).isName() {
		i += 2
		parts = append(parts, tokens[i].text)
	}
	return parts, i + 1
}

// isQuery reports whether the tokens of a group are a query, rather than an expression or a join.
func isQuery(tokens []token) bool {
	if first := at(tokens, 0); first.kind == group {
		return isQuery(first.inner) && (len(tokens) == 1 || tokens[1].is(setOperators...))
	}
	return at(tokens, 0).is("select", "with", "from", "table", "values") || isPivot(tokens)
}

// isPivot reports whether tokens are one of DuckDB's queries that start with PIVOT or UNPIVOT.
func isPivot(tokens []token) bool {
	return at(tokens, 0).is("pivot", "unpivot", "pivot_wider", "pivot_longer") &&
		(at(tokens, 1).isName() || at(tokens, 1).kind == group)
}
