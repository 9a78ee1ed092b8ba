package dialect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// placedToken is a token in upper case, and where it starts in the text that the guard has kept.
type placedToken struct {
	text   string
	offset int
}

// namedQueries matches the outline of a WITH clause, in which n stands for a name and ) for a pair of brackets.
var namedQueries = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:n\)?AS\),)*n\)?AS\)$`) })

// hoistWith splits the WITH clause off a query, so that it can begin the statement. No bracket then surrounds the
// clause, and SQL Server needs no semicolon between statements, so it must be a list of named queries and nothing else.
func (g *guard) hoistWith() (sqlexpr.From, error) {
	main := slices.IndexFunc(g.outer, func(token placedToken) bool { return token.text == "SELECT" })
	var outline strings.Builder
	for _, token := range g.outer[1:max(1, main)] {
		if token.text != "AS" && token.text != ")" && token.text != "," {
			token.text = "n"
		}
		outline.WriteString(token.text)
	}
	if g.outer[0].text != "WITH" || !namedQueries().MatchString(outline.String()) {
		return nil, g.refuse("has a WITH clause that Assay cannot move to the start of its own query").
			WithCure("write it as WITH name AS (...), name AS (...) SELECT ...")
	}
	text, start := g.kept.String(), g.outer[main].offset
	with := strings.TrimLeft(text[:start], " \t\r\n")
	return sqlexpr.NativeFrom{With: with, SQL: "(" + strings.TrimSpace(text[start:]) + ") assay_query"}, nil
}

// native writes a FROM item in the engine's own SQL, and notes its WITH clause.
func (r *renderer) native(from sqlexpr.NativeFrom) string {
	if r.firstNative.SQL == "" {
		r.firstNative = from
	}
	// A name that one query defines could stand for a table of the other.
	if from != r.firstNative && from.With+r.firstNative.With != "" {
		r.fail(problem.New(problem.Invalid,
			"a query that starts with WITH cannot be read beside another computed container on this engine").
			WithCure("write each named query as a subquery after FROM or JOIN, or put the whole in a view"))
	}
	return from.SQL
}
