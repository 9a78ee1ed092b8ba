package report

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// MarkSuspect says that the check's failing rows are only unusual. It gives each example what the rule can tell of
// it, and puts the likeliest to be wrong first.
func (c *Check) MarkSuspect(spec rule.Spec) {
	c.Suspect = true
	for i, example := range c.Examples {
		c.Examples[i].Hint = spec.HintFor(example.Row)
	}
	slices.SortStableFunc(c.Examples, func(a, b Example) int { return a.Hint.Rank - b.Hint.Rank })
}

// withHints puts the examples' suggestions and reasons, where there are any, in the place of the context.
func (g Grid) withHints(examples []Example) Grid {
	for _, column := range []struct {
		name string
		text func(Example) string
	}{
		{"suggestion", func(e Example) string { return e.Hint.Suggestion }},
		{"reason", func(e Example) string { return e.Hint.Reason }},
	} {
		if !slices.ContainsFunc(examples, func(e Example) bool { return column.text(e) != "" }) {
			continue
		}
		kept := len(g.Header) - g.Context
		g.Header, g.Context, g.hinted = append(g.Header[:kept], column.name), 0, true
		for i, example := range examples {
			g.Rows[i] = append(g.Rows[i][:kept], GridCell{Text: column.text(example)})
		}
	}
	return g
}
