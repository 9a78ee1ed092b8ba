package rule

import (
	"fmt"
	"slices"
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
	if filter := s.filterWords(); filter != "" {
		words += " where " + filter
	}
	return words
}

// filterWords is the filter without its leading tests that a field of the rule fits its type, which go without saying.
func (s Spec) filterWords() string {
	filter := s.Filter
	if strings.Contains(strings.ToUpper(filter), " OR ") {
		return filter
	}
	s.Filter = ""
	for filter != "" {
		first, rest, _ := strings.Cut(filter, " AND ")
		fits := func(field string) bool { return first == "fits("+field+")" || first == `fits("`+field+`")` }
		if !slices.ContainsFunc(s.Reads(), fits) {
			break
		}
		filter = rest
	}
	return filter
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
