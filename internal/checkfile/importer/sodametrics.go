package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func sodaMetrics() []string {
	return []string{
		"row_count", "freshness", "missing_count", "missing_percent", "invalid_count", "invalid_percent",
		"duplicate_count", "duplicate_percent", "min", "max", "avg", "sum", "stddev", "min_length", "max_length",
	}
}

// sodaMetric translates a metric and its threshold, for SodaCL and for Soda's contracts.
func sodaMetric(o *original, metric string, fields []string, limit threshold) ([]rule.Spec, error) {
	metric, limit.percent = strings.CutSuffix(metric, "_percent")
	switch metric = strings.TrimSuffix(metric, "_count"); {
	case metric == "row":
		return limit.counts(rule.Spec{Rule: "volumetric"})
	case metric == "duplicate":
		return limit.tolerate(o, on("unique", fields...))
	case len(fields) != 1:
		return nil, errors.New("it does not name one column")
	}
	switch field := fields[0]; metric {
	case "freshness":
		if limit.min.text != "" && limit.min != limit.max {
			return nil, errors.New("it asks for a least age")
		}
		return one(rule.Spec{Rule: "freshness", Field: field, MaxAge: limit.max.text})
	case "missing":
		return limit.missing(o, field, o.args.take("missing_values"))
	case "invalid":
		specs, err := sodaValidity(field, o)
		if err != nil {
			return nil, err
		}
		// To Soda a missing value is neither valid nor invalid.
		if markers := o.args.take("missing_values"); len(scalars(markers)) > 0 {
			o.common.Spec.Filter = both(o.common.Spec.Filter, o.notIn(field, scalars(markers)).Expression)
		}
		return limit.tolerate(o, specs...)
	default:
		return limit.aggregate(o, metric, field)
	}
}

func sodaValidity(field string, o *original) ([]rule.Spec, error) {
	args := o.args
	specs := args.valued(field,
		[2]string{"valid_min", "min_value"}, [2]string{"valid_max", "max_value"},
		[2]string{"valid_min_length", "min_length"}, [2]string{"valid_max_length", "max_length"},
		[2]string{"valid_length", "min_length"}, [2]string{"valid_length", "max_length"})
	if values := args.take("valid_values"); values != nil {
		specs = append(specs, rule.Spec{Rule: "expected_values", Field: field, Values: scalars(values)})
	}
	if values := args.take("invalid_values"); values != nil {
		specs = append(specs, o.notIn(field, scalars(values)))
	}
	if pattern := args.take("valid_regex"); pattern != nil {
		specs = append(specs, rule.Spec{Rule: "matches_pattern", Field: field, Pattern: pattern.String()})
	}
	if format := args.take("valid_format"); format != nil {
		spec, err := sodaFormat(field, format)
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	if data := args.take("valid_reference_data"); data != nil {
		specs = append(specs,
			reference("exists_in", []string{field}, datasetName(data.Get("dataset")), data.Get("column").Strings()))
	}
	if len(specs) == 0 {
		return nil, errors.New("no rule matches what it calls valid")
	}
	return specs, nil
}

func sodaFormat(field string, format *yamldoc.Node) (rule.Spec, error) {
	if pattern := format.Get("regex"); pattern != nil {
		return rule.Spec{Rule: "matches_pattern", Field: field, Pattern: pattern.String()}, nil
	}
	return namedFormat(field, format.String())
}

func namedFormat(field, format string) (rule.Spec, error) {
	switch format {
	case "email":
		return rule.Spec{Rule: "matches_pattern", Field: field, Pattern: `^[^@\s]+@[^@\s]+\.[^@\s]+$`}, nil
	case "uuid", "integer", "decimal":
		return rule.Spec{Rule: "is_type", Field: field, Type: format}, nil
	case "credit card number":
		return on("is_credit_card", field), nil
	}
	return rule.Spec{}, fmt.Errorf("no rule matches the format %q", format)
}
