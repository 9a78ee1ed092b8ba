package api

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// schemas describes the types whose JSON is not that of their Go form.
func schemas() huma.Registry {
	registry := huma.NewMapRegistry("#/components/schemas/", schemaName)
	registry.RegisterTypeAlias(reflect.TypeFor[rule.Spec](), reflect.TypeFor[Spec]())
	registry.RegisterTypeAlias(reflect.TypeFor[report.Figure](), reflect.TypeFor[json.RawMessage]())
	registry.RegisterTypeAlias(reflect.TypeFor[report.Example](), reflect.TypeFor[map[string]json.RawMessage]())
	registry.RegisterTypeAlias(reflect.TypeFor[report.Nullable](), reflect.TypeFor[nullableText]())
	return registry
}

// schemaName puts its package before the name of a type that is not a resource of the API, as several share one.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, from := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	qualified := []string{
		"report", "profile", "scan", "schema", "recur", "operation", "source", "rule", "alert", "load",
	}
	if !slices.Contains(qualified, from) {
		return name
	}
	return strings.ToUpper(from[:1]) + from[1:] + name
}

type nullableText struct{}

// Schema implements huma.SchemaProvider.
func (nullableText) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true}
}

// Spec is a rule as it was sent. The rule types themselves read it, so that a mistake gets the message that it
// gets in a checks file.
type Spec struct{ json.RawMessage }

func (s Spec) decode() (rule.Spec, error) { return rule.Decode(s.RawMessage) }

// Schema implements huma.SchemaProvider, from the rule types' own descriptions.
func (Spec) Schema(huma.Registry) *huma.Schema {
	described := &huma.Schema{
		Type: huma.TypeObject, Required: []string{"rule"}, AdditionalProperties: true,
		Description: "A rule type and its parameters, as in a checks file. " +
			Prefix + "/rules says which parameters each type takes.",
		Properties: map[string]*huma.Schema{
			"rule": {Type: huma.TypeString, Description: "One of " + strings.Join(rule.Names(), ", ")},
		},
	}
	for _, ruleType := range rule.Types() {
		for _, param := range ruleType.Params {
			if described.Properties[param.Name] == nil {
				described.Properties[param.Name] = &huma.Schema{}
			}
		}
	}
	return described
}
