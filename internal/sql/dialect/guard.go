package dialect

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxNative is the longest native expression or query, in bytes.
const maxNative = 256 << 10

// NativeExpr admits a person's text as one expression in the engine's own SQL.
func (d *Dialect) NativeExpr(text string, of schema.Type) (sqlexpr.Expr, error) {
	g, err := d.guard(text, "expression")
	if err != nil {
		return nil, err
	}
	if g.hasList {
		return nil, g.refuse("is a list").WithCure("write one expression, and join conditions with AND or OR")
	}
	return sqlexpr.Native{SQL: "(" + g.text() + ")", Of: of}, nil
}

// NativeSelect admits a person's text as one query in the engine's own SQL. It may end in a semicolon.
func (d *Dialect) NativeSelect(text string) (sqlexpr.From, error) {
	g, err := d.guard(text, "query")
	if err != nil {
		return nil, err
	}
	if !g.startsQuery(g.firstWord) {
		return nil, g.refuse("is not a SELECT").WithCure("start it with SELECT or WITH")
	}
	if err := g.refuseDynamicPivot(); err != nil {
		return nil, err
	}
	if g.firstWord == "WITH" && d.spelling().noNestedWith {
		return g.hoistWith()
	}
	return sqlexpr.NativeFrom{SQL: "(" + g.text() + ") assay_query"}, nil
}

// SQLiteSelect admits a person's text as one query in SQLite's SQL. Assay writes no other SQL of that engine.
func SQLiteSelect(text string) (sqlexpr.From, error) {
	sqlite := Dialect{spelling: func() *spelling { return &spelling{lexicon: lexicon{nameQuotes: "[]"}} }}
	return sqlite.NativeSelect(text)
}

// guard proves that text cannot reach beyond a pair of brackets around it. It drops comments, and refuses
// whatever a setting or a version of the engine could make it read in another way.
type guard struct {
	lexicon
	kind, rest string
	kept       strings.Builder
	open       []rune // the closing brackets that are due
	previous   string // the last token, in upper case
	firstWord  string
	hasList    bool
	ended      bool
	// tokens are all that were kept, in upper case.
	tokens []string
	// outer are the tokens that stand in no bracket, and the brackets that close there.
	outer []placedToken
	// variables is set where they are filled in, as constants of dialect. Elsewhere they are refused.
	variables Variables
	dialect   *Dialect
}

func (d *Dialect) guard(text, kind string) (*guard, error) {
	g := &guard{lexicon: d.spelling().lexicon, kind: kind, rest: text}
	return g, g.run()
}

func (g *guard) run() error {
	switch {
	case len(g.rest) > maxNative:
		return g.refuse("is longer than %d KB", maxNative>>10).WithCure("put it in a view")
	case !utf8.ValidString(g.rest) || strings.ContainsRune(g.rest, 0):
		return g.refuse("holds a NUL or bytes that are not UTF-8").WithCure("remove them")
	}
	for g.rest != "" {
		if err := g.step(); err != nil {
			return err
		}
	}
	switch {
	case len(g.open) > 0:
		return g.refuse("lacks a closing %c", g.open[len(g.open)-1]).WithCure("close every bracket")
	case g.previous == "":
		return g.refuse("is empty").WithCure("write one %s", g.kind)
	}
	return nil
}

func (g *guard) text() string { return strings.Trim(g.kept.String(), " \t\r\n") }

func (g *guard) refuse(format string, args ...any) *problem.Error {
	return problem.New(problem.Invalid, "the native "+g.kind+" "+format, args...)
}

func (g *guard) keep(n int) {
	g.kept.WriteString(g.rest[:n])
	g.previous, g.rest = strings.ToUpper(g.rest[:n]), g.rest[n:]
	g.tokens = append(g.tokens, g.previous)
	if len(g.open) == 0 {
		g.outer = append(g.outer, placedToken{g.previous, g.kept.Len() - n})
	}
}

func isWordRune(c rune) bool {
	return c == '_' || c == '$' || c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c)
}

func (g *guard) step() error {
	c, size := utf8.DecodeRuneInString(g.rest)
	startsWith := func(mark string) bool { return strings.HasPrefix(g.rest, mark) }
	switch {
	case strings.ContainsRune(" \t\r\n", c):
		g.kept.WriteRune(c)
		g.rest = g.rest[size:]
		return nil
	case startsWith("--") || slices.ContainsFunc(g.lineComments, startsWith):
		return g.lineComment()
	case startsWith("/*"):
		return g.blockComment()
	case c == ';' && g.kind == "query" && len(g.open) == 0:
		g.ended, g.rest = true, g.rest[size:]
		return nil
	case c == ';' || g.ended:
		return g.refuse("holds a semicolon or a second statement").WithCure("write one %s", g.kind)
	case startsWithVariable(g.rest) && g.variables != nil:
		return g.bareVariable()
	case startsWithVariable(g.rest):
		return g.refuseVariable(g.rest)
	case c == '\'' || c == '"':
		return g.quoted(byte(c))
	case c == rune(g.nameQuotes[0]):
		return g.quoted(g.nameQuotes[1])
	case isWordRune(c):
		return g.word()
	}
	return g.mark(c)
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[\pL\pN_]+\}`) })

func startsWithVariable(text string) bool {
	if !strings.HasPrefix(text, "${") {
		return false
	}
	written := text[:strings.IndexByte(text, '}')+1]
	return written != "" && variable().FindString(written) == written
}

// refuseVariable keeps a variable from being compared as text, which would match no row and so pass.
func (g *guard) refuseVariable(text string) error {
	if g.variables != nil {
		return g.refuse("holds the variable %s in a name, but a variable is always a value",
			variable().FindString(text)).
			WithCure("write the name out; text goes between single quotes")
	}
	return g.refuse("holds the variable %s, which is not filled in there", variable().FindString(text)).
		WithCure("move that condition to the filter of a check without native: true, or to a sql check; " +
			"if the text itself is meant, join it from two strings")
}

func (g *guard) lineComment() error {
	if g.spacedComments && len(g.rest) > 2 && g.rest[0] == '-' && !unicode.IsSpace(rune(g.rest[2])) {
		return g.refuse("holds -- with no space after it").
			WithCure("write a comment as -- text, and two minus signs as - -")
	}
	end := strings.IndexAny(g.rest, "\r\n")
	if end < 0 {
		end = len(g.rest)
	}
	g.rest = g.rest[end:]
	return nil
}

func (g *guard) blockComment() error {
	body, rest, closed := strings.Cut(g.rest[2:], "*/")
	if !closed || strings.Contains(body, "/*") {
		return g.refuse("holds a comment that is nested or never closed").WithCure("remove the comment")
	}
	g.kept.WriteByte(' ')
	g.rest = rest
	return nil
}

// quoted keeps a string or a quoted name. It ends at the same place whether or not a backslash escapes.
func (g *guard) quoted(closing byte) error {
	if g.previous == "Q" || g.previous == "NQ" {
		return g.refuse("holds a q'...' string").WithCure("write it between plain quotes")
	}
	if g.tripleQuotes && strings.HasPrefix(g.rest, strings.Repeat(string(closing), 3)) {
		return g.refuse("holds a triple-quoted string").WithCure("write it between plain quotes")
	}
	escaped := false
	for i := 1; i < len(g.rest); i++ {
		switch c := g.rest[i]; {
		case c != closing:
			escaped = c == '\\' && !escaped
		case escaped:
			return g.refuse("holds a backslash before a quote, which engines read in different ways").
				WithCure("write a quote inside quotes twice, and a last backslash by its character code")
		case i+1 < len(g.rest) && g.rest[i+1] == closing:
			i++
		case closing == '\'' && g.variables != nil && variable().MatchString(g.rest[:i]):
			return g.quotedVariables(i + 1)
		case variable().MatchString(g.rest[:i]):
			return g.refuseVariable(g.rest[:i])
		default:
			g.keep(i + 1)
			return nil
		}
	}
	return g.refuse("lacks a closing %c", closing).WithCure("close every quote")
}

func (g *guard) word() error {
	end := strings.IndexFunc(g.rest, func(c rune) bool { return !isWordRune(c) })
	if end < 0 {
		end = len(g.rest)
	}
	word := strings.ToUpper(g.rest[:end])
	isCall := strings.HasPrefix(strings.TrimLeft(g.rest[end:], " \t\r\n"), "(")
	keyword := word[len(leadingNumber().FindString(word)):] // some engines read 1e0INTO as two words
	writes := keyword == "UPDATE" || keyword == "DELETE" || keyword == "INTO" && !g.atUnpivotNames() ||
		!isCall && (keyword == "INSERT" || keyword == "MERGE")
	switch dollars := strings.Count(word, "$"); {
	case startsWithVariable(g.rest[end-1:]):
		return g.refuseVariable(g.rest[end-1:])
	case dollars > 1 || (dollars == 1 && (word[0] < 'A' || word[0] > 'Z')):
		return g.refuse("holds a dollar quote or a parameter").WithCure("write text between plain quotes")
	case writes && !g.followsQualifier():
		return g.refuse("holds %s, and Assay only reads", keyword).WithCure("remove it, or quote it if it is a name")
	}
	if g.firstWord == "" {
		g.firstWord = word
	}
	g.keep(end)
	return nil
}

var leadingNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+(?:E\d+)?`) })

// followsQualifier reports whether the next word is a name after a point, as in t.update. The point of 1. is none.
func (g *guard) followsQualifier() bool {
	last := len(g.tokens) - 1
	return g.previous == "." && last > 0 && leadingNumber().FindString(g.tokens[last-1]) == ""
}

func (g *guard) mark(c rune) error {
	const openers, closers = "([{", ")]}"
	switch {
	case c == '\\' || c == '`' || unicode.IsControl(c):
		return g.refuse("holds %q outside quotes", c).WithCure("remove it")
	case strings.ContainsRune(openers, c):
		g.open = append(g.open, rune(closers[strings.IndexRune(openers, c)]))
	case strings.ContainsRune(closers, c):
		if len(g.open) == 0 || g.open[len(g.open)-1] != c {
			return g.refuse("has a %c that closes nothing", c).WithCure("balance the brackets")
		}
		g.open = g.open[:len(g.open)-1]
	case c == ',' && len(g.open) == 0:
		g.hasList = true
	}
	g.keep(1)
	return nil
}
