package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func rulesCommand() *cobra.Command {
	return formatted(stateless("rules [RULE]", "List the rule types, or describe one", listRules,
		"assay rules", "assay rules between"))
}

func listRules(_ context.Context, c *call) error {
	types := rule.Types()
	if name := c.arg(0); name != "" {
		ruleType, found := rule.Lookup(name)
		if !found {
			return problem.New(problem.NotFound, "there is no rule %q", name).
				WithCure("%s", problem.Suggest(name, rule.Names()))
		}
		if types = []rule.Type{ruleType}; !c.wantsJSON() {
			c.printRule(ruleType)
			return nil
		}
	}
	return printList(c, types, "", "rule parameters passes-when", func(t rule.Type) []string {
		own := slices.DeleteFunc(slices.Clone(t.Params), func(p rule.Param) bool { return p.Common })
		return []string{t.Name, commas(lists.Map(own, func(p rule.Param) string { return p.Name })), t.Summary}
	})
}

func (c *call) printRule(t rule.Type) {
	c.printFacts(
		fact{"rule", t.Name},
		fact{"passes when", t.Summary},
		fact{"category", string(t.Category)},
		fact{"scope", string(t.Scope)},
		fact{"dimension", string(t.Dimension)},
		fact{"needs one of", commas(t.OneOf)},
		fact{"example", "{rule: " + t.Name + ", " + t.Example + "}"},
	)
	var params []rule.Param
	for _, param := range t.Params {
		params = append(params, param)
		for _, member := range param.Members {
			member.Name = param.Name + "." + member.Name
			params = append(params, member)
		}
	}
	printSection(c, "Parameters", params, "name kind default meaning", func(p rule.Param) []string {
		meaning := strings.TrimSuffix(p.Hint+": "+commas(p.Choices), ": ")
		return []string{p.Name, string(p.Kind), p.Default + wordIf(p.Required, "(required)"), meaning}
	})
}
