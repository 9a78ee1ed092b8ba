package checkfile

import (
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Template holds checks for every container that matches, now or later.
type Template struct {
	// Name is unique in its file.
	Name string   `json:"name"`
	At   Position `json:"at"`
	// A container matches when its name fits one of Containers or it has one of Tags, and it fits none of Exclude.
	Containers []string `json:"containers,omitempty"`
	Tags       []string `json:"tags,omitempty"`
	Exclude    []string `json:"exclude,omitempty"`
	// With Fields (wildcards) or FieldTags, a check that names no field is made once for each field that matches.
	Fields    []string `json:"fields,omitempty"`
	FieldTags []string `json:"field_tags,omitempty"`
	Checks    []Check  `json:"checks"`
}

// Tagged is a container or a field with its tags, inherited ones included.
type Tagged struct {
	Name string
	Tags []string
}

// Matches reports whether the template applies to a container.
func (t Template) Matches(container Tagged) bool {
	return container.matches(t.Containers, t.Tags) && !container.matches(t.Exclude, nil)
}

// Expand gives the checks that the template puts on a container with these fields.
func (t Template) Expand(container Tagged, fields []Tagged) []Check {
	if !t.Matches(container) {
		return nil
	}
	var checks []Check
	for _, check := range t.Checks {
		if !t.perField() || len(check.Spec.Judged()) > 0 || !takesField(check.Spec.Rule) {
			checks = append(checks, check)
			continue
		}
		for _, field := range fields {
			if field.matches(t.Fields, t.FieldTags) {
				checks = append(checks, check.on(field.Name))
			}
		}
	}
	return checks
}

func (t Template) perField() bool { return len(t.Fields)+len(t.FieldTags) > 0 }

func takesField(ruleName string) bool {
	ruleType, _ := rule.Lookup(ruleName)
	_, takes := ruleType.Param("field")
	return takes
}

func (c Check) on(field string) Check {
	c.Spec.Field = field
	if c.Name != "" {
		c.Name = field + "_" + c.Name
	}
	return c
}

func (t Tagged) matches(wildcards, tags []string) bool {
	return slices.ContainsFunc(wildcards, func(wildcard string) bool { return fits(wildcard, t.Name) }) ||
		slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(t.Tags, tag) })
}

// fits matches in any letter case. A slash is an ordinary character in a name.
func fits(wildcard, name string) bool {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "/", "\x00")) }
	matched, err := path.Match(plain(wildcard), plain(name))
	return matched && err == nil
}
