package dialect

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// statement is a query's tokens, in upper case, with its round brackets paired.
type statement struct {
	tokens []string
	// partner gives, by the place of a bracket, that of its other half.
	partner map[int]int
}

func newStatement(tokens []string) statement {
	s := statement{tokens: tokens, partner: map[int]int{}}
	var open []int
	for i, token := range tokens {
		if token == "(" {
			open = append(open, i)
		} else if last := len(open) - 1; token == ")" && last >= 0 {
			s.partner[i], s.partner[open[last]], open = open[last], i, open[:last]
		}
	}
	return s
}

// is reports whether the token at i is one of these. Beyond either end, it is "".
func (s statement) is(i int, texts ...string) bool {
	if i < 0 || i >= len(s.tokens) {
		return slices.Contains(texts, "")
	}
	return slices.Contains(texts, s.tokens[i])
}

// uncalledNames gives the places of the names that stand before a bracket, and yet call nothing that has effects.
func (s statement) uncalledNames() map[int]bool {
	found := map[int]bool{}
	for i := range s.tokens {
		if s.is(i, "WITH") && s.is(i-1, "", "(") {
			s.addCTENames(i+1, found)
		}
		if s.is(i+1, "(") && (s.isTableAlias(i) || s.is(i, "GLOB") && s.isPatternMatch(i)) {
			found[i] = true
		}
	}
	return found
}

// addCTENames follows a list of name (columns) AS (query) from its start. Looking at one entry alone is not enough,
// since PostgreSQL's FROM a, f(x) AS (n int) is a call.
func (s statement) addCTENames(name int, found map[int]bool) {
	if s.is(name, "RECURSIVE") {
		name++
	}
	for {
		as := name + 1
		if s.isColumnList(as) {
			as = s.partner[as] + 1
		}
		body := as + 1
		for s.is(body, "NOT", "MATERIALIZED") {
			body++
		}
		if !s.is(as, "AS") || !s.is(body, "(") {
			return
		}
		if found[name] = true; !s.is(s.partner[body]+1, ",") {
			return
		}
		name = s.partner[body] + 2
	}
}

// isTableAlias reports whether the name at i, with a list of columns, follows AS or a subquery of a FROM clause.
func (s statement) isTableAlias(i int) bool {
	followsTable := s.is(i-1, ")") && s.is(s.partner[i-1]-1, "FROM", "JOIN", "LATERAL", ",")
	return (followsTable || s.is(i-1, "AS")) && s.isColumnList(i+1)
}

// isColumnList reports whether a bracket opens at i that holds only names, with commas between them.
func (s statement) isColumnList(i int) bool {
	if !s.is(i, "(") {
		return false
	}
	for ; i+2 < len(s.tokens); i += 2 {
		first, _ := utf8.DecodeRuneInString(s.tokens[i+1])
		if !isWordRune(first) && !strings.ContainsRune("\"`[", first) {
			return false
		}
		if !s.is(i+2, ",") {
			return s.is(i+2, ")")
		}
	}
	return false
}

// isPatternMatch tells the operator GLOB, and SQLite's glob(pattern, text), from DuckDB's glob(pattern). That one
// lists files, and stands where a table does.
func (s statement) isPatternMatch(i int) bool {
	startsTable := s.is(i-1, "FROM", "JOIN", "LATERAL", ",", "(", ".", ":",
		"PIVOT", "UNPIVOT", "PIVOT_WIDER", "PIVOT_LONGER")
	if !startsTable {
		return true
	}
	for at := i + 2; at < s.partner[i+1] && !s.is(at, "[", "{"); at++ {
		if s.is(at, ",") {
			return true
		}
		if s.is(at, "(") {
			at = s.partner[at]
		}
	}
	return false
}
