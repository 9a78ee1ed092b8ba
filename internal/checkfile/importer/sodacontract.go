package importer

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// sodaContract reads one of Soda's data contracts, which describe one dataset each.
func (t *translator) sodaContract(root *yamldoc.Node) {
	for _, node := range root.Get("checks").List() {
		t.sodaContractCheck(root, nil, node)
	}
	for _, column := range root.Get("columns").List() {
		for _, node := range column.Get("checks").List() {
			t.sodaContractCheck(root, column, node)
		}
	}
	if block := root.Get("reconciliation"); block != nil {
		t.leave(block.Line, "reconciliation",
			"write it as data_diff or aggregation_comparison, with the other datastore's name")
	}
}

func datasetName(qualified *yamldoc.Node) string { return path.Base(qualified.String()) }

func (t *translator) sodaContractCheck(root, column, node *yamldoc.Node) {
	container, kind, settings := datasetName(root.Get("dataset")), node.String(), node
	if len(node.Entries) > 0 {
		kind, settings = node.Entries[0].Key, node.Entries[0].Value
	}
	args := argumentsOf(settings)
	args.ignore("qualifier", "attributes")
	args.include(args.take("threshold"))
	o := &original{line: node.Line, what: kind + " on " + container, args: args}
	o.common.Description = args.text("name")
	o.common.Spec.Filter = both(root.Get("filter").String(), args.text("filter"))
	if args.text("level") == "warn" {
		o.common.Spec.Severity = rule.Warn
	}
	fields := args.take("columns", "column").Strings()
	if column != nil {
		fields, o.what = column.Get("name").Strings(), o.what+"."+column.Get("name").String()
		// A column can say what is missing or valid for all of its checks.
		for _, entry := range column.Entries {
			if bearsOn(kind, entry.Key) {
				args.entries = append(args.entries, entry)
			}
		}
	}
	specs, err := sodaContractRule(o, kind, fields, root)
	if isTemplate(o.common.Spec.Filter) || column.Get("column_expression") != nil {
		err = errors.New("it holds a variable or a column expression")
	}
	t.addTo(container, o, specs, err)
}

// bearsOn reports whether a column's setting changes the meaning of this kind of check.
func bearsOn(kind, setting string) bool {
	family, _, _ := strings.Cut(setting, "_")
	return family == "missing" && (kind == "missing" || kind == "invalid") ||
		kind == "invalid" && (family == "valid" || family == "invalid")
}

func sodaContractRule(o *original, kind string, fields []string, root *yamldoc.Node) ([]rule.Spec, error) {
	limit, err := readThreshold(o.args, func(key string) string { return key }, false)
	if err != nil {
		return nil, err
	}
	switch kind {
	case "schema":
		o.common.Spec.Filter = ""
		o.args.ignore("allow_other_column_order")
		o.differs("the fields' types and order are not compared")
		spec := rule.Spec{Rule: "expected_schema", AllowOtherFields: o.args.text("allow_extra_columns") == "true"}
		for _, column := range root.Get("columns").List() {
			spec.Fields = append(spec.Fields, column.Get("name").String())
		}
		return one(spec)
	case "failed_rows":
		limit.percent = o.args.text("metric") == "percent"
		if query := o.args.text("query", "keys_query"); query != "" {
			return sodaQuery(o, query, limit)
		}
		if expression := o.args.text("expression"); expression != "" {
			return sodaCondition(o, datasetName(root.Get("dataset")), expression, limit)
		}
	case "row_count":
		if limit.isAbsent() {
			limit.min = bound{text: "1"}
		}
	case "freshness":
		if limit.max.text, err = age(limit.max.text, o.args.text("unit")); err != nil {
			return nil, err
		}
	case "aggregate":
		kind = o.args.text("function")
	case "missing", "invalid", "duplicate":
		if o.args.text("metric") == "percent" {
			kind += "_percent"
		} else {
			kind += "_count"
		}
	}
	if !slices.Contains(sodaMetrics(), kind) {
		return nil, errNoMatch
	}
	return sodaMetric(o, kind, fields, limit)
}
