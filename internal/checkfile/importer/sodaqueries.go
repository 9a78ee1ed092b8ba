package importer

import (
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/lineage"
)

type queryGrammar struct{ variable, asName, subquery *regexp.Regexp }

var sodaSQL = sync.OnceValue(func() queryGrammar {
	return queryGrammar{
		variable: regexp.MustCompile(`\$\{\s*(?:var\.)?(\w+)\s*\}`),
		asName:   regexp.MustCompile(`(?i)(?:\b(?:from|join)\s+|\.)\$\{|\}\.`),
		subquery: regexp.MustCompile(`(?i)\(\s*(?:select|with)\b`),
	}
})

// sodaQuery translates a query whose rows are the failures. Soda applies no filter to one.
func sodaQuery(o *original, query string, limit threshold) ([]rule.Spec, error) {
	o.common.Spec.Filter, o.common.Name = "", nameFrom(o.common.Description)
	query = sodaSQL().variable.ReplaceAllString(strings.TrimSpace(query), "$${$1}")
	switch {
	case limit.percent:
		return nil, errors.New("its threshold is a share, and a query does not say of how many rows")
	case isTemplate(sodaSQL().variable.ReplaceAllString(query, "")), sodaSQL().asName.MatchString(query):
		return nil, errors.New("it holds a template, or a variable that is no value")
	case isTemplate(query):
		o.differs("its variables are values, which each scan must be given with --var")
	}
	return limit.tolerate(o, rule.Spec{Rule: rule.SQL, Query: query})
}

// sodaCondition translates a condition that holds on the failing rows. Only a query can hold a subquery.
func sodaCondition(o *original, container, condition string, limit threshold) ([]rule.Spec, error) {
	if container != "" && sodaSQL().subquery.MatchString(condition) {
		return sodaQuery(o, "SELECT * FROM "+container+" WHERE "+both(o.common.Spec.Filter, condition), limit)
	}
	specs, err := limit.tolerate(o, rule.Spec{Rule: "satisfies_expression", Expression: "NOT (" + condition + ")"})
	if err == nil || limit.percent {
		return specs, err
	}
	return limit.counts(rule.Spec{Rule: "volumetric", Filter: condition})
}

// nameFrom makes a check's name of a title, since a sql check has no fields to be named after.
func nameFrom(title string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(title), isSeparator)
	return shortName(strings.Join(words, "_"))
}

// sodaLooseChecks reads the block `checks:`, whose queries belong to no dataset. Each goes on the first table that it
// reads.
func (t *translator) sodaLooseChecks(block *yamldoc.Node) {
	for _, node := range block.List() {
		levels := sodaOriginals(node, "no dataset")
		inputs := lineage.Parse(levels[0].args.text("fail_query"), nil).Inputs
		if levels[0].text != "failed rows" || len(inputs) == 0 {
			t.leave(node.Line, levels[0].text, "it is under no `checks for TABLE:`, and its table is not known")
			continue
		}
		path := inputs[0].Path
		t.addLevels(strings.Join(path[max(0, len(path)-2):], "."), translateLevels(levels))
	}
}

// widenedWarning turns a warning in a range that the failures adjoin into one from that range on. It gives any other
// warning as it is.
func widenedWarning(warn, fail *yamldoc.Node) *yamldoc.Node {
	ends := soda().between.FindStringSubmatch(strings.TrimPrefix(warn.String(), "when "))
	failing := soda().comparison.FindStringSubmatch(strings.TrimPrefix(fail.String(), "when "))
	if ends == nil || failing == nil {
		return warn
	}
	var numbers []*big.Rat
	for _, text := range []string{ends[2], ends[3], strings.TrimRight(failing[2], " %")} {
		value, err := bound{text: text}.rat()
		if err != nil {
			return warn
		}
		numbers = append(numbers, value)
	}
	operator, end, endIsOpen, farEndIsOpen := ">", ends[2], ends[1] == "(", ends[4] == ")"
	gap := numbers[2].Cmp(numbers[1])
	if failing[1][0] == '<' {
		operator, end, endIsOpen, farEndIsOpen = "<", ends[3], ends[4] == ")", ends[1] == "("
		gap = numbers[0].Cmp(numbers[2])
	}
	if !slices.Contains([]string{operator, operator + "="}, failing[1]) || gap > 0 ||
		gap == 0 && farEndIsOpen && failing[1] == operator {
		return warn
	}
	if !endIsOpen {
		operator += "="
	}
	if strings.Contains(warn.String(), "%") {
		end += "%"
	}
	return &yamldoc.Node{Kind: yamldoc.Text, Text: "when " + operator + " " + end}
}
