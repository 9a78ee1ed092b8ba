package dialect

import (
	"regexp"
	"slices"
	"sync"
)

// DuckDB's PIVOT and UNPIVOT are queries of their own, under either of two names.
func isPivot(word string) bool   { return word == "PIVOT" || word == "PIVOT_WIDER" }
func isUnpivot(word string) bool { return word == "UNPIVOT" || word == "PIVOT_LONGER" }

// startsQuery reports whether a word in upper case can be the first of a query.
func (g *guard) startsQuery(word string) bool {
	return slices.Contains([]string{"SELECT", "WITH", "VALUES", "FROM", "TABLE"}, word) ||
		g.pivotQueries && (isPivot(word) || isUnpivot(word))
}

var intoName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i)INTO\s+NAME\b`) })

// atUnpivotNames reports whether the rest starts with the clause INTO NAME, which names the columns of an UNPIVOT.
func (g *guard) atUnpivotNames() bool {
	return g.pivotQueries && intoName().MatchString(g.rest) && slices.ContainsFunc(g.tokens, isUnpivot)
}

// refuseDynamicPivot refuses a PIVOT that does not list its values. DuckDB runs one as a CREATE TYPE and a query,
// and names its columns after the data, where no mask would reach.
func (g *guard) refuseDynamicPivot() error {
	for i, token := range g.tokens {
		if g.pivotQueries && isPivot(token) && (i == 0 || g.tokens[i-1] != ".") && !g.listsValues(g.tokens[i+1:]) {
			return g.refuse("has a PIVOT that does not list its values, for which DuckDB would create a type").
				WithCure("list them for each field, as in ON year IN (2025, 2026)")
		}
	}
	return nil
}

// listsValues reports whether each field of a PIVOT has IN with a list, given the tokens after that word.
func (g *guard) listsValues(tokens []string) bool {
	opensQuery := func(i int) bool { return i+1 < len(tokens) && tokens[i] == "(" && g.startsQuery(tokens[i+1]) }
	if len(tokens) > 0 && tokens[0] == "(" && !opensQuery(0) {
		return true // the standard form, whose grammar has the list
	}
	// The fields follow the last ON, since the table before them may be a join.
	var depth, fields, lists int
	inFields := false
	for i, token := range tokens {
		switch {
		case token == "(" || token == "[" || token == "{":
			depth++
		case token == ")" || token == "]" || token == "}":
			if depth--; depth < 0 {
				return lists >= fields
			}
		case depth > 0:
		case token == "ON":
			inFields, fields, lists = true, 1, 0
		case slices.Contains([]string{"USING", "GROUP", "ORDER", "LIMIT"}, token):
			inFields = false
		case inFields && token == ",":
			fields++
		case inFields && token == "IN" && !opensQuery(i+1):
			lists++
		}
	}
	return lists >= fields
}
