package plan

import (
	"maps"

	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// ByPatterns splits items so that no part has more patterns than the engine keeps compiled. Each item goes to the first
// part that has room for it, so items with one pattern stay together.
func ByPatterns[T any](d *dialect.Dialect, items []T, expr func(T) sqlexpr.Expr) [][]T {
	if d.MaxPatterns == 0 {
		return [][]T{items}
	}
	var parts [][]T
	var patterns []map[string]bool
	for _, item := range items {
		own := patternsOf(expr(item))
		place := 0
		for place < len(parts) && len(patterns[place])+countNew(own, patterns[place]) > d.MaxPatterns {
			place++
		}
		if place == len(parts) {
			parts, patterns = append(parts, nil), append(patterns, map[string]bool{})
		}
		parts[place] = append(parts[place], item)
		maps.Copy(patterns[place], own)
	}
	return parts
}

func patternsOf(e sqlexpr.Expr) map[string]bool {
	patterns := map[string]bool{}
	sqlexpr.Walk(e, func(node sqlexpr.Expr) {
		if call, _ := node.(sqlexpr.Call); call.Fn == sqlexpr.FnMatches || call.Fn == sqlexpr.FnRegexReplace {
			pattern, _ := call.Args[1].(sqlexpr.Literal)
			patterns[string(call.Fn)+" "+pattern.Value.Text] = true
		}
	})
	return patterns
}

func countNew(own, present map[string]bool) int {
	count := 0
	for pattern := range own {
		if !present[pattern] {
			count++
		}
	}
	return count
}
