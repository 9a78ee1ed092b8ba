package infer

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Retune accepts what a container holds now as normal: it gives the nearest rule that the data passes. Bounds,
// lists, patterns and schemas are widened; any other row rule gets a coverage. A check that goes by history comes back
// unchanged, since there it is the measurement that is accepted. Of the request's profile only Target and Local
// are needed.
func Retune(ctx context.Context, request Request, spec rule.Spec) (Proposal, error) {
	accepted := func(spec rule.Spec) Proposal {
		return Proposal{Spec: spec, Confidence: likely, Evidence: "A person accepted the data of " + request.Now.Format(time.DateOnly) + " as normal."}
	}
	if Learns(spec) || spec.Comparison == "change" || spec.Comparison == "percent_change" {
		return accepted(spec), nil
	}
	outcome, err := evaluateOne(ctx, request, spec)
	if err != nil || outcome.Outcome != scan.Fail {
		return accepted(spec), err
	}
	widened, err := widen(ctx, request, spec, outcome)
	if err != nil {
		return Proposal{}, err
	}
	if outcome, err = evaluateOne(ctx, request, widened); err != nil {
		return Proposal{}, err
	}
	switch {
	case outcome.Outcome != scan.Fail:
	case outcome.Asserted != nil && outcome.Failing != nil && *outcome.Failing < *outcome.Asserted:
		widened.Coverage = coverageFor(*outcome.Failing, *outcome.Asserted)
	default:
		return Proposal{}, problem.New(problem.Conflict, "no setting of this %s check would pass the data as it is now", spec.Rule).
			WithCure("edit the check, or archive it")
	}
	return accepted(widened), nil
}

func evaluateOne(ctx context.Context, request Request, spec rule.Spec) (scan.CheckResult, error) {
	results, err := evaluate(ctx, request, []rule.Spec{spec})
	if err != nil {
		return scan.CheckResult{}, err
	}
	if results[0].Outcome == scan.Error {
		return scan.CheckResult{}, problem.New(problem.Conflict, "the check cannot be evaluated: %s", results[0].Message).WithCure("edit the check, or archive it")
	}
	return results[0], nil
}

// coverageFor lets through a little more than the share that fails now.
func coverageFor(failing, asserted int64) *rule.Scalar {
	failed := share(failing, asserted)
	allowed := min(roundUp(1.2*failed), (1+failed)/2)
	return number(significant(1-allowed, 12))
}

func widen(ctx context.Context, request Request, spec rule.Spec, outcome scan.CheckResult) (rule.Spec, error) {
	target := request.Profiled.Request.Target
	if spec.Rule == "expected_schema" {
		return fitSchema(spec, target.Container), nil
	}
	widened := spec
	var err error
	switch spec.Rule {
	case "metric", "volumetric", "distinct_count", "sum":
		widened.Min, widened.Max = below(spec.Min, outcome.Observed), above(spec.Max, outcome.Observed)
		if spec.Value != nil && outcome.Observed.Type.IsNumeric() {
			widened.Value = &rule.Scalar{Text: outcome.Observed.Text, Kind: rule.Bare}
		}
	case "freshness":
		if outcome.Measurement != nil {
			age, _ := outcome.Measurement.Value.Float()
			widened.MaxAge = fmt.Sprintf("%.0fh", math.Ceil(1.5*age/hour))
		}
	case "aggregation_comparison":
		widened, err = renewPace(ctx, request, spec)
	case "matches_pattern":
		widened.Pattern, err = withNewShapes(ctx, request, spec)
	case "expected_values":
		widened.Values, err = withNewValues(ctx, request, spec)
	case "min_value", "greater_than", "after_date_time", "min_length", "max_value", "less_than", "before_date_time", "max_length", "between":
		widened, err = widenBounds(ctx, request, spec)
	}
	if _, reveals := Redact(widened, target.Mask); reveals || err != nil {
		return spec, err
	}
	return widened, nil
}

func fitSchema(spec rule.Spec, container schema.Container) rule.Spec {
	fitted := spec
	fitted.Fields, fitted.Types = nil, map[string]string{}
	for _, field := range container.Fields {
		at := schema.Match(field.Name, spec.Fields)
		if at < 0 && spec.AllowOtherFields && field.Parent != "" {
			continue
		}
		fitted.Fields = append(fitted.Fields, field.Name)
		if at < 0 || spec.Types[spec.Fields[at]] != "" {
			fitted.Types[field.Name] = string(field.Type)
		}
	}
	return fitted
}

// renewPace starts an inferred check of the pace of rows again from the newest. Other comparisons are left alone.
func renewPace(ctx context.Context, request Request, spec rule.Spec) (rule.Spec, error) {
	read := request.Profiled.Request
	if spec.Ref == nil || spec.Ref.Container != read.Target.Container.Name || spec.Ref.Filter != spec.Filter || spec.Filter == "" {
		return spec, nil
	}
	read.Fields = spec.Reads()
	profiled, err := profile.Run(ctx, read)
	if err != nil {
		return spec, err
	}
	request.Profiled = profiled
	if renewed := newTable(request).pace(0); renewed != nil {
		return renewed.spec, nil
	}
	return spec, nil
}

// withNewShapes adds to a pattern the shapes of the values that it does not match, where these have few.
func withNewShapes(ctx context.Context, request Request, spec rule.Spec) (string, error) {
	const examined = 5000
	rows, err := measureField(ctx, request, spec, func(field sqlexpr.Operand, within sqlexpr.Expr) metric.Query {
		return metric.Query{Base: sqlexpr.Select{
			Items: []sqlexpr.Item{{Expr: field.Written}}, Where: sqlexpr.And(within, sqlexpr.Not(sqlexpr.Matches(field.Written, spec.Pattern))), Limit: examined,
		}}
	})
	if err != nil || len(rows) == 0 {
		return spec.Pattern, err
	}
	strays := profile.Column{Field: schema.Field{Name: spec.Field, Type: schema.Text}}
	for _, row := range rows {
		strays.Values = append(strays.Values, row[0])
	}
	c := newColumn(strays)
	c.masked = request.Profiled.Request.Target.Mask.Masked(spec.Field)
	if found := (&table{rows: len(rows), early: len(rows)}).shapePattern(c); found != nil {
		return spec.Pattern + "|" + found.spec.Pattern, nil
	}
	return spec.Pattern, nil
}

// measureField runs a query about a rule's field, over the rows that have a value and pass the rule's filter.
func measureField(ctx context.Context, request Request, spec rule.Spec, ask func(field sqlexpr.Operand, within sqlexpr.Expr) metric.Query) ([][]schema.Value, error) {
	read := request.Profiled.Request
	table, err := read.Open(ctx)
	if err != nil {
		return nil, err
	}
	operand := func(name string) (sqlexpr.Operand, error) {
		at := schema.Match(name, read.Target.Container.FieldNames())
		if at < 0 {
			return sqlexpr.Operand{}, problem.New(problem.NotFound, "%s has no field %q", read.Target.Container.Name, name)
		}
		return table.Relation.Operands[at], nil
	}
	field, err := operand(spec.Field)
	if err != nil {
		return nil, err
	}
	var within sqlexpr.Bound
	if spec.Filter != "" && !spec.Native {
		parsed, err := sqlexpr.Parse(spec.Filter)
		if err != nil {
			return nil, err
		}
		if within, err = parsed.Condition(sqlexpr.Scope{Field: operand, Now: request.Now, Zone: read.Target.Zone}); err != nil {
			return nil, err
		}
	}
	results, err := table.Measure(ctx, ask(field, sqlexpr.And(within.Expr, sqlexpr.IsNotNull(field.Typed))))
	if err != nil {
		return nil, err
	}
	return results[0].Rows, nil // none where the source refused, and a coverage is then all that can be done
}

func withNewValues(ctx context.Context, request Request, spec rule.Spec) ([]rule.Scalar, error) {
	limit := len(spec.Values) + maxListed
	rows, err := measureField(ctx, request, spec, func(field sqlexpr.Operand, within sqlexpr.Expr) metric.Query {
		value := field.Comparable()
		return metric.Query{Base: sqlexpr.Select{
			Items: []sqlexpr.Item{{Expr: value}}, Where: within, GroupBy: []sqlexpr.Expr{value}, OrderBy: metric.Ascending(value), Limit: limit + 1,
		}}
	})
	if err != nil || len(rows) > limit {
		return spec.Values, err
	}
	values := slices.Clone(spec.Values)
	for _, row := range rows {
		if !slices.ContainsFunc(values, func(v rule.Scalar) bool { return v.Text == row[0].Text }) {
			value := rule.Scalar{Text: row[0].Text}
			if row[0].Type.IsNumeric() {
				value.Kind = rule.Bare
			}
			values = append(values, value)
		}
	}
	return values, nil
}

func widenBounds(ctx context.Context, request Request, spec rule.Spec) (rule.Spec, error) {
	rows, err := measureField(ctx, request, spec, func(field sqlexpr.Operand, within sqlexpr.Expr) metric.Query {
		value := field.Typed
		if spec.Rule == "min_length" || spec.Rule == "max_length" {
			value = sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, field.Written)
		} else if value.Type() == schema.Float {
			within = sqlexpr.And(within, sqlexpr.Test(sqlexpr.FnIsFinite, value))
		}
		ends := []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: value}}, {Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: value}}}
		return metric.Query{Base: sqlexpr.Select{Items: ends, Where: within}}
	})
	if err != nil || len(rows) == 0 {
		return spec, err
	}
	least, most := rows[0][0], rows[0][1]
	spec.Min, spec.Max = below(spec.Min, least), above(spec.Max, most)
	if slices.Contains([]string{"min_value", "greater_than", "after_date_time", "min_length"}, spec.Rule) {
		spec.Value = below(spec.Value, least)
	} else {
		spec.Value = above(spec.Value, most)
	}
	return spec, nil
}

func above(bound *rule.Scalar, seen schema.Value) *rule.Scalar { return beyond(bound, seen, 1) }
func below(bound *rule.Scalar, seen schema.Value) *rule.Scalar { return beyond(bound, seen, -1) }

// beyond moves a bound a little past a value that has reached it, upward for a side of 1 and downward for -1.
func beyond(bound *rule.Scalar, seen schema.Value, side int) *rule.Scalar {
	if bound == nil {
		return nil
	}
	if at, ok := seen.Time(time.UTC); ok {
		limit, err := sqlexpr.Coerce(bound.Text, seen.Type, time.UTC)
		if old, _ := limit.Time(time.UTC); err != nil || at.Compare(old) == -side {
			return bound
		}
		return &rule.Scalar{Text: at.AddDate(0, 0, 2*side).Format(schema.DateLayout)}
	}
	exact, isNumber := seen.Rat()
	old, isBound := new(big.Rat).SetString(bound.Text)
	if !isNumber || !isBound || exact.Cmp(old) == -side {
		return bound
	}
	n, _ := exact.Float64()
	moved := significant(n+float64(side)*0.2*math.Abs(n), 2)
	if seen.Type == schema.Integer {
		moved = float64(side) * math.Ceil(float64(side)*moved)
	}
	return number(moved)
}
