package infer

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Seen is what an anomaly showed of one check's failure.
type Seen struct {
	// Rows are its examples, masked.
	Rows []schema.Row
	// Identity names the fields that identify its record. It is empty unless the anomaly is about one record.
	Identity []string
	// Failing counts the failing rows that the person knew of.
	Failing  int64
	Observed schema.Value
	Message  string
}

// Retuning is a rule that is changed to allow what was seen.
type Retuning struct {
	Spec rule.Spec
	// Added is the text that was joined to the rule's filter or pattern, if any.
	Added string
	// MayExemptOthers means that the filter could not name the record by its whole identity.
	MayExemptOthers bool
}

// Retune gives the rules that may allow what was seen, the narrowest first. The caller tries them on the data. current
// is the rule's verdict on the data as it is now. Of the request's profile only Target and Local are needed.
func Retune(
	ctx context.Context, request Request, spec rule.Spec, seen Seen, current scan.CheckResult,
) ([]Retuning, error) {
	if len(spec.GroupBy) > 0 && !spec.Scope().JudgesRows() {
		return exemptGroups(ctx, request, spec, seen)
	}
	if !spec.Scope().JudgesRows() {
		widened, err := allowFigure(ctx, request, spec, seen, current)
		return unlessRevealing(request, Retuning{Spec: widened}), err
	}
	retunings := unlessRevealing(request, allowValues(request, spec, seen))
	if len(seen.Identity) > 0 && len(seen.Rows) > 0 && !spec.Native {
		exemptions, err := exemptRecord(ctx, request, spec, seen)
		if err != nil {
			return nil, err
		}
		retunings = append(retunings, exemptions...)
	}
	// A coverage cannot tell rows apart, so it is only for a person who has seen how many fail.
	if failing, asserted := current.Failing, current.Asserted; failing != nil && asserted != nil {
		if *failing > 0 && *failing <= seen.Failing && *failing < *asserted {
			spec.Coverage = coverageFor(*failing, *asserted)
			retunings = append(retunings, Retuning{Spec: spec})
		}
	}
	return retunings, nil
}

func unlessRevealing(request Request, retuning Retuning) []Retuning {
	if _, reveals := Redact(retuning.Spec, request.Profiled.Request.Target.Mask); reveals {
		return nil
	}
	return []Retuning{retuning}
}

// coverageFor is the share that passes, rounded down so finely that one more failing row is too many.
func coverageFor(failing, asserted int64) *rule.Scalar {
	digits := len(strconv.FormatInt(asserted, 10))
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)
	passing := new(big.Int).Mul(big.NewInt(asserted-failing), scale)
	share := new(big.Rat).SetFrac(passing.Quo(passing, big.NewInt(asserted)), scale)
	return &rule.Scalar{Text: strings.TrimRight(share.FloatString(digits), "0"), Kind: rule.Bare}
}

// allowFigure changes a container rule so that the figure that was seen passes.
func allowFigure(
	ctx context.Context, request Request, spec rule.Spec, seen Seen, current scan.CheckResult,
) (rule.Spec, error) {
	target := request.Profiled.Request.Target
	changed := problem.New(problem.Conflict, "the data has changed since the anomaly was last seen").
		WithCure("scan again, and look at what it shows then")
	switch spec.Rule {
	case "expected_schema":
		if current.Outcome == scan.Fail && current.Message != seen.Message {
			return spec, changed
		}
		return fitSchema(spec, target.Container), nil
	case "metric", "volumetric", "distinct_count", "sum":
		spec.Min = lowerTo(spec.Min, seen.Observed, target.Zone)
		spec.Max = raiseTo(spec.Max, seen.Observed, target.Zone)
		if _, finite := seen.Observed.Rat(); spec.Value != nil && finite {
			spec.Value = new(scalarOf(seen.Observed))
		}
	case "freshness":
		if current.Outcome != scan.Fail || current.Measurement == nil {
			return spec, nil
		}
		if current.Observed != seen.Observed {
			return spec, changed
		}
		seconds, _ := current.Measurement.Value.Int()
		spec.MaxAge = ageAbove(time.Duration(seconds) * time.Second)
	case "aggregation_comparison":
		return renewPace(ctx, request, spec)
	}
	return spec, nil
}

// ageAbove is the next whole minute, hour or day after an age, which goes on growing until the next scan.
func ageAbove(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute+1)
	case age < 2*day:
		return fmt.Sprintf("%dh", age/time.Hour+1)
	}
	return fmt.Sprintf("%dd", age/day+1)
}

// valuesOf gives the distinct values that rows have in a field, without NULL.
func valuesOf(rows []schema.Row, field string) (values []schema.Value) {
	for _, row := range rows {
		at := schema.Match(field, lists.Map(row, func(cell schema.Cell) string { return cell.Field }))
		if at >= 0 && !row[at].Value.IsNull() && !slices.Contains(values, row[at].Value) {
			values = append(values, row[at].Value)
		}
	}
	return values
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
	if spec.Ref == nil || spec.Ref.Container != read.Target.Container.Name ||
		spec.Ref.Filter != spec.Filter || spec.Filter == "" {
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
