package dialect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
)

// maxFragment bounds one expression's SQL, since a template that repeats its argument doubles it at each level.
const maxFragment = 16 << 20

// fragment is the SQL of an expression.
type fragment struct {
	sql string
	// compound means that it needs brackets to be an operand.
	compound bool
}

func atom(sql string) fragment     { return fragment{sql: sql} }
func compound(sql string) fragment { return fragment{sql: sql, compound: true} }

func (f fragment) operand() string {
	if f.compound {
		return "(" + f.sql + ")"
	}
	return f.sql
}

// fill puts arguments in a template, in brackets where their place does not set them apart.
func (r *renderer) fill(template string, args ...fragment) fragment {
	if template == "$1" {
		return args[0]
	}
	var sql strings.Builder
	for i := 0; i < len(template); i++ {
		n := argumentAt(template, i)
		switch {
		case n < 0 || n >= len(args):
			sql.WriteByte(template[i])
			continue
		case isSetApart(template[:i], template[i+2:]):
			sql.WriteString(args[n].sql)
		default:
			sql.WriteString(args[n].operand())
		}
		i++
	}
	if sql.Len() > maxFragment {
		return r.fail(problem.New(problem.Invalid, "the expression is too large to write as SQL").
			WithCure("split it into several checks"))
	}
	return fragment{sql: sql.String(), compound: !isOperand(template)}
}

// argumentAt gives the index of the argument whose mark starts at i, or -1.
func argumentAt(template string, i int) int {
	if template[i] != '$' || i+1 == len(template) || template[i+1] < '1' || template[i+1] > '9' {
		return -1
	}
	return int(template[i+1] - '1')
}

func isSetApart(before, after string) bool {
	opens := func(mark string) bool { return strings.HasSuffix(before, mark) }
	closes := func(mark string) bool { return strings.HasPrefix(after, mark) }
	return slices.ContainsFunc([]string{"(", ", ", "WHEN ", "THEN ", "ELSE "}, opens) &&
		slices.ContainsFunc([]string{")", ",", " AS ", " THEN ", " WHEN ", " ELSE ", " END"}, closes)
}

// isOperand reports whether SQL is one name, call, bracket or CASE, which no operator next to it can split.
func isOperand(sql string) bool {
	if strings.HasPrefix(sql, "CASE ") && strings.HasSuffix(sql, " END") && strings.Count(sql, "CASE ") == 1 {
		return true
	}
	depth, quote := 0, rune(0)
	for _, c := range sql {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && !isWordRune(c) && c != '.':
			return false
		}
	}
	return true
}

var caseMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'[^']*'|\[(?:[^\]]|\]\])*\]|\bCASE\b|\bEND\b`)
})

// caseDepth is how deep CASE is nested in SQL, outside text and bracketed names.
func caseDepth(sql string) (deepest int) {
	depth := 0
	for _, mark := range caseMarks().FindAllString(sql, -1) {
		switch mark {
		case "CASE":
			depth++
			deepest = max(deepest, depth)
		case "END":
			depth--
		}
	}
	return deepest
}

func joinSQL(fragments []fragment) string {
	parts := make([]string, len(fragments))
	for i, f := range fragments {
		parts[i] = f.sql
	}
	return strings.Join(parts, ", ")
}
