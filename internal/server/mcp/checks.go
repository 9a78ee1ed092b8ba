package mcp

import (
	"context"
	"encoding/json"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/store"
)

func (t tools) addChecks() {
	add(t, "list_rules", readsState, "List the rule types that a check can have, each with an example.", listRules)
	add(t, "get_rule", readsState, "Describe a rule type with all of its parameters.", getRule)
	add(t, "list_checks", readsState,
		"List a container's authored and inferred checks, each with its last outcome.",
		t.listChecks)
	add(t, "try_check", readsSource,
		"Judge a check on a container's present rows, and give the outcome with examples. "+
			"Neither the check nor the outcome is saved. It needs the editor role.",
		t.tryCheck)
}

type ruleSummary struct {
	Name       string `json:"name"`
	PassesWhen string `json:"passes_when"`
	Example    string `json:"example"`
}

func listRules(ctx context.Context, _ struct{}) (store.Listing[ruleSummary], error) {
	summaries := lists.Map(rule.Types(), func(t rule.Type) ruleSummary {
		return ruleSummary{Name: t.Name, PassesWhen: t.Summary, Example: "{rule: " + t.Name + ", " + t.Example + "}"}
	})
	return store.Listing[ruleSummary]{Items: summaries, Total: int64(len(summaries))}, auth.RequireAny(ctx, auth.Viewer)
}

type ruleRef struct {
	Name string `json:"name" jsonschema:"A rule type's name, from list_rules"`
}

func getRule(ctx context.Context, in ruleRef) (rule.Type, error) {
	ruleType, found := rule.Lookup(in.Name)
	if !found {
		return ruleType, problem.New(problem.NotFound, "there is no rule %q", in.Name).
			WithCure("%s", problem.Suggest(in.Name, rule.Names()))
	}
	return ruleType, auth.RequireAny(ctx, auth.Viewer)
}

type checkQuery struct {
	containerRef
	Field   string       `json:"field,omitempty" jsonschema:"Only those that judge this field"`
	Outcome scan.Outcome `json:"outcome,omitempty" jsonschema:"The last outcome: pass, fail, error or skipped"`
	paging
}

func (t tools) listChecks(ctx context.Context, in checkQuery) (store.Listing[checks.Check], error) {
	container, err := t.findContainer(ctx, in.containerRef)
	if err != nil {
		return store.Listing[checks.Check]{}, err
	}
	filter := store.CheckFilter{ContainerID: container.ID, Field: in.Field, Outcome: in.Outcome}
	return t.svc.Checks.List(ctx, filter, in.page())
}

type checkTrial struct {
	containerRef
	Check json.RawMessage   `json:"check" jsonschema:"A rule type and its parameters, such as {\"rule\": \"not_null\", \"field\": \"id\"}"`
	Vars  map[string]string `json:"vars,omitempty" jsonschema:"The values of the check's ${name} placeholders"`
}

func (t tools) tryCheck(ctx context.Context, in checkTrial) (report.Check, error) {
	container, err := t.findContainer(ctx, in.containerRef)
	if err != nil {
		return report.Check{}, err
	}
	spec, err := rule.Decode(in.Check)
	if err != nil {
		return report.Check{}, err
	}
	verdict, err := t.svc.Trial.CheckWithVars(ctx, container.ID, spec, in.Vars)
	if err != nil {
		return report.Check{}, err
	}
	check := report.NewCheck(spec.DefaultName(), spec, verdict)
	check.Origin, check.Message = string(store.Authored), inToolTerms.Replace(check.Message)
	return check, nil
}
