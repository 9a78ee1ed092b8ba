package rule

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/assay-dq/assay/internal/base/lists"
)

const (
	referencePage   = "../../../docs/rules.md"
	referenceMarker = "<!-- What follows is generated from the rule descriptions by make generate. -->\n"
)

var update = flag.Bool("update", false, "write the rule reference again")

func exampleOf(t Type) string { return fmt.Sprintf("{rule: %s, %s}", t.Name, t.Example) }

func TestEveryExampleIsAValidCheck(t *testing.T) {
	for _, typ := range Types() {
		var check map[string]any
		if err := yaml.Unmarshal([]byte(exampleOf(typ)), &check); err != nil {
			t.Fatalf("%s: %v", typ.Name, err)
		}
		given, err := json.Marshal(check)
		if err != nil {
			t.Fatalf("%s: %v", typ.Name, err)
		}
		if spec := decoded(t, string(given)); spec.Describe() == spec.Rule || strings.Contains(spec.Describe(), "%!") {
			t.Errorf("%s is described as %q", typ.Name, spec.Describe())
		}
	}
}

func writeParams(page *strings.Builder, prefix string, params []Param) {
	for _, p := range params {
		if p.Kind == LevelKind {
			names := lists.Map(p.Members, func(member Param) string { return member.Name })
			fmt.Fprintf(page, "| `warn` |  | a [warn level](#warn-levels), with any of `%s` |\n", strings.Join(names, "`, `"))
		}
		if p.Common {
			continue
		}
		need := p.Default
		if p.Required {
			need = "required"
		}
		meaning := p.Hint
		if p.Kind != DurationKind && len(p.Choices) > 0 {
			meaning += ": `" + strings.Join(p.Choices, "`, `") + "`"
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", prefix, p.Name, need, meaning)
		writeParams(page, p.Name+".", p.Members)
	}
}

func reference() string {
	var page strings.Builder
	heading := ""
	for _, t := range Types() {
		family := "Container rules"
		if t.Scope.JudgesRows() {
			family = "Row rules"
		} else if t.Category == Metadata {
			family = "Metadata rules"
		}
		if family != heading {
			heading = family
			fmt.Fprintf(&page, "\n## %s\n", family)
		}
		fmt.Fprintf(&page, "\n### `%s`\n\n%s", t.Name, t.Summary)
		if len(t.OneOf) > 0 {
			fmt.Fprintf(&page, " It needs `%s`.", strings.Join(t.OneOf, "` or `"))
		}
		fmt.Fprintf(&page, " Scope: %s. Dimension: %s.\n\n```yaml\n- %s\n```\n\n| Parameter | Default | Meaning |\n|---|---|---|\n", t.Scope, t.Dimension, exampleOf(t))
		writeParams(&page, "", t.Params)
	}
	return page.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	stored, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(stored), referenceMarker)
	current := introduction + referenceMarker + reference()
	if *update {
		if err := os.WriteFile(referencePage, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(stored) != current {
		t.Error("docs/rules.md is stale; run make generate")
	}
}

func TestThatARulesOwnFieldFitsGoesWithoutSaying(t *testing.T) {
	for filter, want := range map[string]string{
		"fits(amount)":                     "",
		`fits("amount") AND qty > 1`:       "qty > 1",
		"fits(qty)":                        "fits(qty)",
		"fits(amount) AND qty > 1 OR free": "fits(amount) AND qty > 1 OR free",
	} {
		spec := decoded(t, `{"rule": "not_negative", "field": "amount"}`)
		spec.Filter = filter
		if _, got, _ := strings.Cut(spec.Describe(), " where "); got != want {
			t.Errorf("the filter %s is told as %q, want %q", filter, got, want)
		}
	}
}
