package web

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func decodeSpec(t *testing.T, text string) rule.Spec {
	t.Helper()
	spec, err := rule.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// throughTheForm shows a spec and reads it back as a browser would send it, without the original to fall back on.
func throughTheForm(t *testing.T, spec rule.Spec) {
	t.Helper()
	inputs := inputsOf(spec)
	for _, values := range inputs {
		for i, text := range values {
			values[i] = strings.ReplaceAll(text, "\n", "\r\n")
		}
	}
	got, err := specFrom(spec.Rule, inputs, rule.Spec{})
	if diff := cmp.Diff(spec, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%s does not come back from its form: %v\n%s", spec.Rule, err, diff)
	}
}

func TestEveryRuleTypeGoesThroughItsForm(t *testing.T) {
	for _, each := range rule.Types() {
		check, err := checkfile.ParseCheck("{rule: " + each.Name + ", " + each.Example + "}")
		if err != nil {
			t.Fatalf("%s: %v", each.Name, err)
		}
		throughTheForm(t, check.Spec)

		var page strings.Builder
		if err := ruleInputs(ruleForm{each, inputsOf(check.Spec), []string{"id"}}).Render(t.Context(), &page); err != nil {
			t.Fatal(err)
		}
		for _, p := range each.Params {
			if !strings.Contains(page.String(), `name="`+paramInput(p.Name)) {
				t.Errorf("the form of %s has no input for %s", each.Name, p.Name)
			}
		}
	}
}

func TestOddValuesGoThroughTheFormUnchanged(t *testing.T) {
	for _, text := range []string{
		`{"rule": "expected_values", "field": " a b ", "values": ["007", "5", 5, 0.10, true, "true", "null", "", " x ", "a\nb", "\"q\"", "[1]", "<é&>"]}`,
		`{"rule": "distribution", "field": "n", "threshold": 0.25, "warn": {"threshold": 0.1}}`,
		`{"rule": "freshness", "max_age": "1d", "warn": {"max_age": "2h"}}`,
		`{"rule": "unique", "field": "n", "max_failing": 5, "warn": {"max_failing": 0}}`,
		`{"rule": "aggregation_comparison", "expression": "sum(n)", "comparison": "eq", "tolerance": "1%", "group_by": ["at"],
			"ref": {"container": "daily", "group_by": ["day"]}, "warn": {"tolerance": "0.5%"}}`,
		`{"rule": "equal_to", "field": "n", "value": 12345678901234567890.123456789}`,
		`{"rule": "matches_pattern", "field": "s", "pattern": " a+ "}`,
		`{"rule": "between", "field": "n", "min": 0, "max": 1, "inclusive": false, "filter": "a = 1\nAND b = 2"}`,
		`{"rule": "expected_schema", "fields": {"a: b": "text", "c": "integer"}}`,
		`{"rule": "entity_resolution", "field": "id", "match": ["name", {"field": "city", "weight": 2}]}`,
	} {
		throughTheForm(t, decodeSpec(t, text))
	}
}

func TestAnUntouchedFormKeepsTheRuleAsItWas(t *testing.T) {
	spec := decodeSpec(t, `{"rule": "between", "field": "n", "min": 0, "max": 1, "inclusive": true, "coverage": 1, "severity": "error"}`)
	inputs := inputsOf(spec)
	if got, err := specFrom(spec.Rule, inputs, spec); err != nil || !cmp.Equal(got, spec) {
		t.Errorf("got %+v, %v", got, err)
	}
	inputs.Set("p.max", "2")
	if got, err := specFrom(spec.Rule, inputs, spec); err != nil || got.Max.Text != "2" {
		t.Errorf("after an edit, got %+v, %v", got, err)
	}
}

func TestAnotherRuleTypeKeepsTheFieldButNotADefault(t *testing.T) {
	between, _ := rule.Lookup("between")
	kept := keepCompatibleInputs(url.Values{"p.field": {"n"}, "p.filter": {"a = 1"}, "p.inclusive": {"false"}}, between)
	if kept.Get("p.field") != "n" || kept.Get("p.filter") != "a = 1" || kept.Has("p.inclusive") {
		t.Errorf("kept %v", kept)
	}
}
