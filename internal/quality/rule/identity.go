package rule

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Scope is that of the check's rule type, but for an expression that reads the clock, and for max_failing.
func (s Spec) Scope() Scope {
	t, _ := Lookup(s.Rule)
	if t.Scope == RowLocal && (s.readsClock(s.Filter) || s.readsClock(s.Expression)) {
		return RowAndTime
	}
	if t.Scope == RowLocal && s.countsAllRows() {
		return RowInContainer
	}
	return t.Scope
}

// FiltersByClock reports whether the filter may take other rows as time passes.
func (s Spec) FiltersByClock() bool { return s.readsClock(s.Filter) }

func (s Spec) readsClock(expression string) bool {
	if expression == "" || s.Native {
		return expression != "" // nothing says what native SQL reads
	}
	parsed, err := sqlexpr.Parse(expression)
	return err == nil && parsed.UsesNow()
}

// Category is that of the check's rule type.
func (s Spec) Category() Category {
	t, _ := Lookup(s.Rule)
	return t.Category
}

// Judged lists the fields that the check judges, not those that it compares with.
func (s Spec) Judged() []string {
	if named := fieldList(s.Field, s.Fields); len(named) > 0 || s.Native {
		return named
	}
	return expressionFields(s.Expression)
}

func fieldList(one string, many []string) []string {
	if one != "" {
		return []string{one}
	}
	return slices.Clone(many)
}

func expressionFields(text string) []string {
	if text == "" {
		return nil
	}
	parsed, err := sqlexpr.Parse(text)
	if err != nil {
		return nil
	}
	return parsed.Fields()
}

// Operands is Reads without the fields that only the filter names.
func (s Spec) Operands() []string {
	s.Filter = ""
	return s.Reads()
}

// Reads lists every field of its own container that the check names. Those in native SQL are not known.
func (s Spec) Reads() []string {
	named := slices.Concat(s.Judged(), []string{s.Other, s.MinField, s.MaxField}, s.By, s.Key, s.GroupBy)
	for _, match := range s.Match {
		named = append(named, match.Field)
	}
	if !s.Native {
		named = slices.Concat(named, expressionFields(s.Expression), expressionFields(s.Filter))
	}
	var reads []string
	for _, name := range named {
		if name != "" && !slices.Contains(reads, name) {
			reads = append(reads, name)
		}
	}
	return reads
}

// Identity is how an unnamed check is known: by its rule, its fields and its filter. Where two tie, their other
// parameters tell them apart.
func (s Spec) Identity() string {
	fields := s.Judged()
	for i := range fields {
		fields[i] = strings.ToLower(fields[i])
	}
	slices.Sort(fields)
	return string(encoded(slices.Concat([]string{s.Rule, strings.Join(strings.Fields(s.Filter), " ")}, fields)))
}

// DefaultName is the name that an unnamed check gets, unless another check of its container has it.
func (s Spec) DefaultName() string {
	const maxFields = 3
	fields := s.Judged()
	if len(fields) > maxFields || s.Rule == "expected_schema" {
		fields = nil
	}
	text := strings.ToLower(strings.Join(append(fields, s.Aggregate, s.Rule), " "))
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Join(words, "_")
}
