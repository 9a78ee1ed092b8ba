package rule

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
)

// Describe puts a check into one plain clause, such as "amount must be between 0 and 100".
func (s Spec) Describe() string {
	t, ok := Lookup(s.Rule)
	if !ok || checkRequired(t, s) != nil {
		return s.Rule
	}
	if pace, ok := s.pace(); ok {
		return pace.words()
	}
	words := t.says(s)
	if len(s.GroupBy) > 0 {
		words += " for each " + joinNames(s.GroupBy)
	}
	if s.Filter != "" {
		words += " where " + s.Filter
	}
	return words
}

func listScalars(scalars []Scalar) string { return abridged(lists.Map(scalars, Scalar.String)) }

func abridged(items []string) string { return abridgedBy(items, ", ") }

func abridgedBy(items []string, separator string) string {
	const shown = 8
	if len(items) <= shown+1 {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], separator), len(items)-shown)
}
