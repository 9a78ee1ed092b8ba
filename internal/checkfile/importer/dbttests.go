package importer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// dbtTest translates a built-in test, or one of dbt-utils or dbt-expectations.
func dbtTest(name, field string, o *original) ([]rule.Spec, error) {
	args := o.args
	switch name {
	case "not_null", "expect_column_values_to_not_be_null":
		return one(on("not_null", field))
	case "unique", "expect_column_values_to_be_unique":
		return one(on("unique", field))
	case "unique_combination_of_columns", "expect_compound_columns_to_be_unique":
		o.differs("a row with a NULL in one of the fields is not asserted")
		return one(on("unique", args.take("combination_of_columns", "column_list").Strings()...))
	case "accepted_values", "expect_column_values_to_be_in_set":
		values, err := dbtValues(args)
		return []rule.Spec{{Rule: "expected_values", Field: field, Values: values}}, err
	case "not_accepted_values", "expect_column_values_to_not_be_in_set":
		values, err := dbtValues(args)
		return []rule.Spec{o.notIn(field, values)}, err
	case "relationships", "relationships_where":
		parent, err := dbtRelation(args.text("to"))
		spec := reference("exists_in", []string{field}, parent, []string{args.text("field")})
		spec.Filter, spec.Ref.Filter = args.text("from_condition"), args.text("to_condition")
		return []rule.Spec{spec}, err
	case "accepted_range", "expect_column_values_to_be_between":
		return dbtRange(field, o), nil
	case "expression_is_true":
		expression := args.text("expression")
		if field != "" {
			expression = o.sqlName(field) + " " + expression
		}
		return one(rule.Spec{Rule: "satisfies_expression", Expression: expression, Filter: args.text("condition")})
	case "not_empty_string":
		if args.isFalse("trim_whitespace") {
			return one(rule.Spec{Rule: "min_length", Field: field, Value: number("1")})
		}
		return one(on("not_empty", field))
	case "not_null_proportion":
		return one(rule.Spec{Rule: "not_null", Field: field, Coverage: scalar(args.take("at_least"))})
	case "expect_column_values_to_match_regex":
		args.ignore("is_raw")
		return one(rule.Spec{Rule: "matches_pattern", Field: field, Pattern: args.take("regex").String()})
	case "expect_column_value_lengths_to_equal":
		return args.valued(field, [2]string{"value", "min_length"}, [2]string{"value", "max_length"}), nil
	case "expect_column_value_lengths_to_be_between":
		return dbtBounds(args).lengthRange(field)
	case "expect_column_to_exist":
		return one(rule.Spec{Rule: "expected_schema", Fields: []string{field}, AllowOtherFields: true})
	}
	return dbtTableTest(name, field, o)
}

// dbtValues reads a list of values. With quote: false each is SQL, of which only constants are translated.
func dbtValues(args *arguments) ([]rule.Scalar, error) {
	values := scalars(args.take("values", "value_set"))
	if !strings.EqualFold(args.text("quote", "quote_values"), "false") {
		return values, nil
	}
	for i, value := range values {
		sql := strings.TrimSpace(value.Text)
		inner, opens := strings.CutPrefix(sql, "'")
		inner, closes := strings.CutSuffix(inner, "'")
		_, notNumber := bound{text: sql}.rat()
		switch {
		case value.Kind == rule.Bare:
		case opens && closes && !strings.ContainsAny(strings.ReplaceAll(inner, "''", ""), `'\`):
			values[i].Text = strings.ReplaceAll(inner, "''", "'")
		case notNumber == nil && !strings.Contains(sql, "/") || strings.EqualFold(sql, "true") ||
			strings.EqualFold(sql, "false"):
			values[i] = *number(strings.ToLower(sql))
		default:
			return nil, fmt.Errorf("its value %s is SQL, and no plain constant", sql)
		}
	}
	return values, nil
}

// dbtBounds reads the range of a test of dbt-expectations.
func dbtBounds(args *arguments) threshold {
	strict := strings.EqualFold(args.text("strictly"), "true")
	return threshold{min: bound{args.text("min_value"), strict}, max: bound{args.text("max_value"), strict}}
}

func dbtAggregates() map[string]string {
	return map[string]string{
		"expect_column_min_to_be_between": "min", "expect_column_max_to_be_between": "max",
		"expect_column_sum_to_be_between":  "sum",
		"expect_column_mean_to_be_between": "avg", "expect_column_median_to_be_between": "median",
		"expect_column_stdev_to_be_between": "stddev",
	}
}

// dbtTableTest translates the tests that judge a table as a whole.
func dbtTableTest(name, field string, o *original) ([]rule.Spec, error) {
	args := o.args
	groups := args.take("group_by_columns", "group_by").Strings()
	if function, known := dbtAggregates()[name]; known {
		return one(dbtBounds(args).bounding(o, rule.Spec{
			Rule: "metric", Field: field, Aggregate: function, GroupBy: groups,
		}))
	}
	switch name {
	case "at_least_one":
		return one(rule.Spec{Rule: "distinct_count", Field: field, Min: number("1"), GroupBy: groups})
	case "not_constant":
		o.differs("a field or a group with no values, or only NULLs, fails too")
		return one(rule.Spec{Rule: "distinct_count", Field: field, Min: number("2"), GroupBy: groups})
	case "recency":
		maxAge, err := age(args.text("interval"), args.text("datepart"))
		field = cmp.Or(args.text("field"), field)
		return []rule.Spec{{Rule: "freshness", Field: field, MaxAge: maxAge, GroupBy: groups}}, err
	case "expect_table_row_count_to_be_between":
		return dbtBounds(args).counts(rule.Spec{Rule: "volumetric", GroupBy: groups})
	case "expect_table_row_count_to_equal":
		rows := scalar(args.take("value"))
		return one(rule.Spec{Rule: "volumetric", Min: rows, Max: rows, GroupBy: groups})
	case "expect_column_unique_value_count_to_be_between":
		return dbtBounds(args).counts(rule.Spec{Rule: "distinct_count", Field: field, GroupBy: groups})
	case "equal_rowcount", "fewer_rows_than":
		other, err := dbtRelation(args.text("compare_model"))
		spec := sameRowCount(other)
		if spec.GroupBy = groups; name == "fewer_rows_than" {
			spec.Comparison = "lt"
		}
		return []rule.Spec{spec}, err
	case "equality":
		o.differs("a row must be repeated as often on each side")
		other, err := dbtRelation(args.text("compare_model"))
		fields := args.take("compare_columns").Strings()
		return []rule.Spec{{Rule: "is_replica_of", Ref: &rule.Ref{Container: other}, Fields: fields}}, err
	}
	return nil, errNoMatch
}

func sameRowCount(other string) rule.Spec {
	return rule.Spec{Rule: "aggregation_comparison", Expression: "count(*)", Comparison: "eq", Ref: &rule.Ref{
		Container: other, Expression: "count(*)",
	}}
}

// dbtRange reads bounds that are numbers or, when they are text, SQL.
func dbtRange(field string, o *original) []rule.Spec {
	args := o.args
	low, high := args.take("min_value"), args.take("max_value")
	strict := args.isFalse("inclusive") || strings.EqualFold(args.text("strictly"), "true")
	if low != nil && high != nil && low.Kind == yamldoc.Literal && high.Kind == yamldoc.Literal {
		spec := rule.Spec{Rule: "between", Field: field, Min: scalar(low), Max: scalar(high)}
		if strict {
			spec.Inclusive = new(false)
		}
		return []rule.Spec{spec}
	}
	var specs []rule.Spec
	for _, end := range []struct {
		value                    *yamldoc.Node
		closed, open, comparison string
	}{{low, "min_value", "greater_than", " >"}, {high, "max_value", "less_than", " <"}} {
		ruleName, comparison := end.closed, end.comparison+"= "
		if strict {
			ruleName, comparison = end.open, end.comparison+" "
		}
		switch {
		case end.value == nil:
		case end.value.Kind == yamldoc.Literal:
			specs = append(specs, rule.Spec{Rule: ruleName, Field: field, Value: scalar(end.value)})
		default:
			specs = append(specs, rule.Spec{
				Rule: "satisfies_expression", Expression: o.sqlName(field) + comparison + end.value.String(),
			})
		}
	}
	return specs
}
