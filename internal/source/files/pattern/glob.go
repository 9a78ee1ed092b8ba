package pattern

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Glob compiles a glob over paths from the root: * and ? within a name, ** across folders, [a-z] and {a,b}.
func Glob(glob string) (*regexp.Regexp, error) {
	if path.IsAbs(glob) || slices.Contains(strings.Split(glob, "/"), "..") {
		return nil, problem.New(problem.Invalid, "the glob %q leaves the datastore", glob).
			WithCure("write it from the datastore's folder, as in exports/orders_*.csv")
	}
	var expression strings.Builder
	braces := 0
	for rest := strings.TrimPrefix(glob, "./"); rest != ""; {
		piece, length := regexp.QuoteMeta(rest[:1]), 1
		switch c := rest[0]; {
		case strings.HasPrefix(rest, "**/"):
			piece, length = `(?:.*/)?`, 3
		case strings.HasPrefix(rest, "**"):
			piece, length = `.*`, 2
		case c == '*':
			piece = `[^/]*`
		case c == '?':
			piece = `[^/]`
		case c == '[':
			piece, length = class(rest)
		case c == '{':
			piece, braces = `(?:`, braces+1
		case c == '}' && braces > 0:
			piece, braces = `)`, braces-1
		case c == ',' && braces > 0:
			piece = `|`
		}
		expression.WriteString(piece)
		rest = rest[length:]
	}
	compiled, err := regexp.Compile(`(?s)^` + expression.String() + `$`)
	if err != nil {
		return nil, problem.New(problem.Invalid,
			"the glob %q has a bracket or brace that is not closed, or a range that runs backwards", glob).
			WithCure("mend it, and write a bracket that is part of a name as [[]")
	}
	return compiled, nil
}

// class translates the character class that a glob starts with. One that is never closed gives what cannot compile.
func class(glob string) (expression string, length int) {
	start, negation := 1, ""
	if strings.HasPrefix(glob, "[!") || strings.HasPrefix(glob, "[^") {
		start, negation = 2, "^/"
	}
	end := strings.IndexByte(glob[min(start+1, len(glob)):], ']')
	if end < 0 {
		return "(", len(glob)
	}
	end += start + 1
	members := regexp.QuoteMeta(glob[start:end])
	if members[0] == '-' {
		members = `\` + members
	}
	return "[" + negation + members + "]", end + 1
}
