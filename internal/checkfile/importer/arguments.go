package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// arguments are an original's settings. They remember which were read, so that none is dropped unseen.
type arguments struct {
	entries []yamldoc.Entry
	read    map[string]bool
	// passedOver marks the settings that do not bear on a verdict.
	passedOver map[string]bool
}

func argumentsOf(nodes ...*yamldoc.Node) *arguments {
	args := &arguments{read: map[string]bool{}, passedOver: map[string]bool{}}
	for _, node := range nodes {
		args.include(node)
	}
	return args
}

func (a *arguments) include(node *yamldoc.Node) { a.entries = append(a.entries, node.Pairs()...) }

// take returns the value of the first of these keys that has one. A space in a key counts as an underscore.
func (a *arguments) take(keys ...string) *yamldoc.Node {
	for _, entry := range a.entries {
		if slices.Contains(keys, strings.ReplaceAll(entry.Key, " ", "_")) && !entry.Value.IsNull() {
			a.read[entry.Key] = true
			return entry.Value
		}
	}
	return nil
}

// ignore passes over settings that do not bear on a verdict.
func (a *arguments) ignore(keys ...string) {
	for _, key := range keys {
		a.take(key)
		a.passedOver[key] = true
	}
}

func (a *arguments) has(key string) bool {
	return slices.ContainsFunc(a.entries, func(entry yamldoc.Entry) bool { return entry.Key == key })
}

func (a *arguments) text(keys ...string) string { return strings.TrimSpace(a.take(keys...).String()) }

func (a *arguments) isFalse(key string) bool { return strings.EqualFold(a.text(key), "false") }

func (a *arguments) unused() []string {
	var keys []string
	for _, entry := range a.entries {
		if !a.read[entry.Key] && !entry.Value.IsNull() {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

// templated reports whether a setting holds Jinja or a variable, which only the other tool can fill in.
func (a *arguments) templated() bool {
	return slices.ContainsFunc(a.entries, func(entry yamldoc.Entry) bool {
		return entry.Key != "description" && !a.passedOver[entry.Key] &&
			slices.ContainsFunc(entry.Value.Strings(), isTemplate)
	})
}

func isTemplate(text string) bool { return isJinja(text) || strings.Contains(text, "${") }

func isJinja(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }

func scalar(node *yamldoc.Node) *rule.Scalar {
	switch {
	case node.IsNull():
		return nil
	case node.Kind == yamldoc.Literal:
		return number(node.Text)
	}
	return &rule.Scalar{Text: node.Text}
}

func number(text string) *rule.Scalar { return &rule.Scalar{Text: text, Kind: rule.Bare} }

func scalars(list *yamldoc.Node) []rule.Scalar {
	var values []rule.Scalar
	for _, item := range list.List() {
		if !item.IsNull() {
			values = append(values, *scalar(item))
		}
	}
	return values
}

// sqlName writes a field's name for an expression. It has quotes only where it must, since MySQL reads a name in
// double quotes as text.
func (o *original) sqlName(field string) string {
	field, isQuoted := unquoteName(field)
	needsQuotes := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	isPlain := !strings.ContainsFunc(field, needsQuotes)
	if parsed, err := sqlexpr.Parse(field); isPlain && !isQuoted && err == nil && len(parsed.Fields()) == 1 {
		return field
	}
	o.quotesName = true
	return `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
}

// notIn is the rule that a field holds none of the listed values.
func (o *original) notIn(field string, values []rule.Scalar) rule.Spec {
	literals := lists.Map(values, func(value rule.Scalar) string {
		if value.Kind == rule.Bare {
			return value.Text
		}
		return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
	})
	return rule.Spec{
		Rule: "satisfies_expression", Expression: o.sqlName(field) + " NOT IN (" + strings.Join(literals, ", ") + ")",
	}
}

// on names one field by `field` and several by `fields`.
func on(ruleName string, fields ...string) rule.Spec {
	if len(fields) == 1 {
		return rule.Spec{Rule: ruleName, Field: fields[0]}
	}
	return rule.Spec{Rule: ruleName, Fields: fields}
}

func reference(ruleName string, fields []string, container string, to []string) rule.Spec {
	spec, other := on(ruleName, fields...), on(ruleName, to...)
	spec.Ref = &rule.Ref{Container: container, Field: other.Field, Fields: other.Fields}
	return spec
}

// valued makes a rule for each of the settings that is given, as {key, rule} pairs.
func (a *arguments) valued(field string, pairs ...[2]string) []rule.Spec {
	var specs []rule.Spec
	for _, pair := range pairs {
		if value := a.take(pair[0]); value.IsScalar() {
			specs = append(specs, rule.Spec{Rule: pair[1], Field: field, Value: scalar(value)})
		}
	}
	return specs
}
