package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

type sodaGrammar struct{ metric, history, reference, between, comparison *regexp.Regexp }

var soda = sync.OnceValue(func() sodaGrammar {
	return sodaGrammar{
		metric:     regexp.MustCompile(`^(\w+)\s*(?:\(([^)]*)\))?\s*(.*)$`),
		history:    regexp.MustCompile(`^(change|change percent|anomaly score|anomaly detection) for row_count\b\s*(.*)$`),
		reference:  regexp.MustCompile(`^values in \(?([^()]+?)\)? must (not )?exist in (\S+?)\s*[ (]\(?([^()]+)\)?$`),
		between:    regexp.MustCompile(`^between\s+([(\[]?)\s*(\S+?)\s*%?\s+and\s+(\S+?)\s*%?\s*([)\]]?)$`),
		comparison: regexp.MustCompile(`^([<>=!]+)\s*(\S.*)$`),
	}
})

func isSodaCL(root *yamldoc.Node) bool {
	return slices.ContainsFunc(root.Pairs(), func(entry yamldoc.Entry) bool {
		return strings.HasPrefix(entry.Key, "checks for ") || strings.HasPrefix(entry.Key, "for each ") ||
			entry.Key == "checks" && entry.Value.Kind == yamldoc.List
	})
}

func (t *translator) sodaCL(root *yamldoc.Node) {
	for _, block := range root.Pairs() {
		if subject, isChecks := strings.CutPrefix(block.Key, "checks for "); isChecks {
			t.sodaBlock(root, subject, block)
		} else if strings.HasPrefix(block.Key, "for each dataset ") || strings.HasPrefix(block.Key, "for each table ") {
			t.sodaForEach(block.Value)
		} else if block.Key == "checks" {
			t.sodaLooseChecks(block.Value)
		} else if !strings.HasPrefix(block.Key, "filter ") {
			t.leave(block.Line, block.Key, errNoMatch.Error())
		}
	}
}

// sodaBlock reads the checks for "table" or "table [filter]".
func (t *translator) sodaBlock(root *yamldoc.Node, subject string, block yamldoc.Entry) {
	name, _, filtered := strings.Cut(subject, "[")
	container, filter := unquote(name), root.Get("filter "+subject)
	for _, node := range block.Value.List() {
		checks := sodaOriginals(node, container)
		for _, check := range checks {
			if check.table = strings.TrimSpace(name); filtered {
				check.args.include(filter)
				check.common.Spec.Filter = both(check.args.text("where"), check.common.Spec.Filter)
			}
		}
		levels := translateLevels(checks)
		for i := range levels {
			if filtered && filter == nil {
				levels[i].err = errors.New("its filter is not defined in this file")
			} else if filtered && filter.Get("where").String() == "" {
				levels[i].err = errors.New("its filter has no where")
			}
		}
		t.addLevels(container, levels)
	}
}

func translateLevels(checks []*sodaCheck) []translation {
	return lists.Map(checks, func(check *sodaCheck) translation {
		specs, err := check.translate()
		return translation{original: &check.original, specs: specs, err: err}
	})
}

func (t *translator) sodaForEach(block *yamldoc.Node) {
	template := checkfile.Template{Name: fmt.Sprint("for_each_", len(t.File.Templates)+1)}
	for _, dataset := range slices.Concat(block.Get("datasets").Strings(), block.Get("tables").Strings()) {
		dataset = strings.ReplaceAll(dataset, "%", "*")
		if excluded, isExcluded := strings.CutPrefix(dataset, "exclude "); isExcluded {
			template.Exclude = append(template.Exclude, unquote(excluded))
		} else {
			template.Containers = append(template.Containers, unquote(strings.TrimPrefix(dataset, "include ")))
		}
	}
	if len(template.Containers) == 0 {
		template.Containers = []string{"*"}
	}
	for _, node := range block.Get("checks").List() {
		template.Checks = appendNew(template.Checks,
			t.finishLevels(translateLevels(sodaOriginals(node, "each dataset"))))
	}
	if len(template.Checks) > 0 {
		t.File.Templates = append(t.File.Templates, template)
	}
}

// sodaCheck is one line of SodaCL, at one of its alert levels.
type sodaCheck struct {
	original
	text string
	// table is the dataset as it is written. It is empty where the check is for several.
	table string
	// alert says when the check warns or fails; nil when the line holds its own threshold.
	alert *yamldoc.Node
	// alertIsRead means that the translation has taken the alert into account.
	alertIsRead bool
}

func sodaOriginals(node *yamldoc.Node, container string) []*sodaCheck {
	text, settings := node.String(), node
	if len(node.Entries) > 0 {
		text, settings = node.Entries[0].Key, node.Entries[0].Value
	}
	at := func(level string) *sodaCheck {
		args := argumentsOf(settings)
		args.ignore("warn", "fail", "samples_limit", "samples_columns", "attributes", "identity", "collect_failed_rows")
		check := &sodaCheck{text: text, alert: settings.Get(level), original: original{
			line: node.Line, what: text + " on " + container, args: args,
		}}
		check.common.Description, check.common.Spec.Filter = args.text("name"), args.text("filter")
		if level == "warn" {
			check.common.Spec.Severity, check.alert = rule.Warn, widenedWarning(check.alert, settings.Get("fail"))
		}
		return check
	}
	switch {
	case settings.Get("warn") == nil:
		return []*sodaCheck{at("fail")}
	case settings.Get("fail") == nil:
		return []*sodaCheck{at("warn")}
	}
	return []*sodaCheck{at("fail"), at("warn")}
}

func (c *sodaCheck) translate() ([]rule.Spec, error) {
	specs, err := c.rules()
	if err == nil && c.alert != nil && !c.alertIsRead {
		return nil, fmt.Errorf("nothing matches its threshold %q", c.alert.String())
	}
	return specs, err
}

// failedRows bounds the rows on which a condition holds, or that a query gives.
func (c *sodaCheck) failedRows() ([]rule.Spec, error) {
	limit, err := c.rowsThreshold()
	if err != nil {
		return nil, err
	}
	if query := c.args.text("fail_query"); query != "" {
		return sodaQuery(&c.original, query, limit)
	}
	if condition := c.args.text("fail_condition"); condition != "" {
		return sodaCondition(&c.original, c.table, condition, limit)
	}
	return nil, errors.New("it has neither a fail condition nor a fail query")
}

// rowsThreshold reads how many failing rows the alert of a check allows, whose line has no threshold.
func (c *sodaCheck) rowsThreshold() (threshold, error) {
	if c.alert == nil {
		return threshold{}, nil
	}
	limit, err := c.threshold("")
	limit.percent = strings.Contains(c.alert.String(), "%")
	return limit, err
}

func (c *sodaCheck) rules() ([]rule.Spec, error) {
	if isTemplate(c.text) {
		return nil, errors.New("it holds a variable")
	}
	if parts := soda().reference.FindStringSubmatch(c.text); parts != nil {
		ruleName := strings.ReplaceAll(parts[2], " ", "_") + "exists_in"
		limit, err := c.rowsThreshold()
		if err != nil {
			return nil, err
		}
		return limit.tolerate(&c.original,
			reference(ruleName, nameList(parts[1]), unquote(parts[3]), nameList(parts[4])))
	}
	other, compares := strings.CutPrefix(c.text, "row_count same as ")
	if compares && !strings.Contains(other, " in ") {
		return one(sameRowCount(unquote(other)))
	}
	if c.text == "failed rows" {
		return c.failedRows()
	}
	if c.text == "schema" {
		return c.schema()
	}
	if parts := soda().history.FindStringSubmatch(c.text); parts != nil {
		return c.rowsOverTime(parts[1], parts[2])
	}
	parts := soda().metric.FindStringSubmatch(c.text)
	if parts == nil || !slices.Contains(sodaMetrics(), parts[1]) {
		return nil, errNoMatch
	}
	limit, err := c.threshold(parts[3])
	if err != nil {
		return nil, err
	}
	return sodaMetric(&c.original, parts[1], nameList(parts[2]), limit)
}

// rowsOverTime translates the checks that hold the row count against its history.
func (c *sodaCheck) rowsOverTime(kind, thresholdText string) ([]rule.Spec, error) {
	if strings.HasPrefix(kind, "anomaly") {
		c.differs("the band is Assay's own, and is learned anew")
		return one(rule.Spec{Rule: "volumetric", Comparison: "learned"})
	}
	limit, err := c.threshold(strings.ReplaceAll(thresholdText, "+", ""))
	if err != nil {
		return nil, err
	}
	c.differs("a count that failed is no baseline until a person accepts it")
	if kind == "change" {
		return limit.counts(rule.Spec{Rule: "volumetric", Comparison: "change"})
	}
	return one(limit.bounding(&c.original, rule.Spec{Rule: "volumetric", Comparison: "percent_change"}))
}

// threshold reads the line's own threshold, or turns round the condition of its alert.
func (c *sodaCheck) threshold(text string) (threshold, error) {
	var limit threshold
	if c.alert != nil {
		text, c.alertIsRead = strings.TrimPrefix(c.alert.String(), "when "), true
		if strings.HasPrefix(text, "between") {
			return limit, errThreshold
		}
		text = strings.TrimPrefix(text, "not ")
	}
	if parts := soda().between.FindStringSubmatch(text); parts != nil {
		return threshold{min: bound{parts[2], parts[1] == "("}, max: bound{parts[3], parts[4] == ")"}}, nil
	}
	parts := soda().comparison.FindStringSubmatch(text)
	if parts == nil {
		return limit, errThreshold
	}
	operator := parts[1]
	if c.alert != nil {
		operator = map[string]string{
			"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "=", "<>": "=",
		}[operator]
	}
	if operator == "!=" && parts[2] == "0" && strings.HasPrefix(c.text, "row_count") {
		operator = ">"
	}
	err := limit.compare(operator, parts[2])
	return limit, err
}

func (c *sodaCheck) schema() ([]rule.Spec, error) {
	c.args.include(c.alert)
	c.alertIsRead = true
	spec := rule.Spec{
		Rule: "expected_schema", AllowOtherFields: true, Fields: c.args.take("when_required_column_missing").Strings(),
	}
	for _, column := range c.args.take("when_wrong_column_type").Pairs() {
		c.differs("the fields must exist, but their types are not compared")
		if !slices.Contains(spec.Fields, column.Key) {
			spec.Fields = append(spec.Fields, column.Key)
		}
	}
	return one(spec)
}

func nameList(text string) []string {
	var names []string
	for name := range strings.SplitSeq(text, ",") {
		if name = unquote(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func unquote(name string) string { return strings.Trim(name, " \"`") }
