package infer

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// The texts that join what accepting adds to a filter and to a pattern.
const (
	FilterJoint  = " AND "
	PatternJoint = "|"
)

// allowValues adds the values that were seen to a list or a pattern, or moves a bound just as far as they go. Any
// other rule comes back as it was.
func allowValues(request Request, spec rule.Spec, seen Seen) Retuning {
	zone, values := request.Profiled.Request.Target.Zone, valuesOf(seen.Rows, spec.Field)
	if spec.Rule == "matches_pattern" && len(values) > 0 {
		added := patternOf(spec.Field, values, len(seen.Identity) == 0)
		spec.Pattern += PatternJoint + added
		return Retuning{Spec: spec, Added: added}
	}
	for _, value := range values {
		length := schema.IntValue(int64(utf8.RuneCountInString(value.Text)))
		switch spec.Rule {
		case "expected_values":
			if !slices.ContainsFunc(spec.Values, func(listed rule.Scalar) bool { return listed.Text == value.Text }) {
				spec.Values = append(slices.Clip(spec.Values), scalarOf(value))
			}
		case "min_value":
			spec.Value = lowerTo(spec.Value, value, zone)
		case "max_value":
			spec.Value = raiseTo(spec.Value, value, zone)
		case "greater_than":
			spec.Value, spec.Inclusive = lowerTo(spec.Value, value, zone), new(true)
		case "less_than":
			spec.Value, spec.Inclusive = raiseTo(spec.Value, value, zone), new(true)
		case "after_date_time":
			spec.Value = lowerTo(spec.Value, nextTime(value, -1), zone)
		case "before_date_time":
			spec.Value = raiseTo(spec.Value, nextTime(value, 1), zone)
		case "min_length":
			spec.Value = lowerTo(spec.Value, length, zone)
		case "max_length":
			spec.Value = raiseTo(spec.Value, length, zone)
		case "between":
			if spec.Inclusive == nil || *spec.Inclusive {
				spec.Min, spec.Max = lowerTo(spec.Min, value, zone), raiseTo(spec.Max, value, zone)
			}
		}
	}
	return Retuning{Spec: spec}
}

// patternOf matches exactly these values or, for the examples of many rows, the shapes that they share.
func patternOf(field string, values []schema.Value, ofManyRows bool) string {
	if ofManyRows {
		strays := newColumn(profile.Column{Field: schema.Field{Name: field, Type: schema.Text}, Values: values})
		if found := (&table{rows: len(values), early: len(values)}).shapePattern(strays); found != nil {
			return found.spec.Pattern
		}
	}
	literals := lists.Map(values, func(value schema.Value) string { return "^" + regexp.QuoteMeta(value.Text) + "$" })
	return strings.Join(literals, PatternJoint)
}

func scalarOf(value schema.Value) rule.Scalar {
	if _, finite := value.Rat(); finite || value.Type == schema.Boolean {
		return rule.Scalar{Text: value.Text, Kind: rule.Bare}
	}
	return rule.Scalar{Text: value.Text}
}

// nextTime is the day or the second after a time for a side of 1, and the one before it for -1.
func nextTime(value schema.Value, side int) schema.Value {
	at, isTime := value.Time(time.UTC)
	switch {
	case !isTime:
		return value
	case value.Type == schema.Date:
		return schema.TimeValue(value.Type, at.AddDate(0, 0, side))
	}
	return schema.TimeValue(value.Type, at.Add(time.Duration(side)*time.Second))
}

func raiseTo(bound *rule.Scalar, seen schema.Value, zone *time.Location) *rule.Scalar {
	return moveTo(bound, seen, 1, zone)
}

func lowerTo(bound *rule.Scalar, seen schema.Value, zone *time.Location) *rule.Scalar {
	return moveTo(bound, seen, -1, zone)
}

// moveTo moves a bound to a value that lies beyond it: above it for a side of 1, and below it for -1.
func moveTo(bound *rule.Scalar, seen schema.Value, side int, zone *time.Location) *rule.Scalar {
	if bound == nil {
		return nil
	}
	isBeyond := false
	if at, isTime := seen.Time(zone); isTime {
		limit, err := sqlexpr.Coerce(bound.Text, seen.Type, zone)
		old, _ := limit.Time(zone)
		isBeyond = err == nil && at.Compare(old) == side
	} else if exact, isNumber := seen.Rat(); isNumber {
		old, isBound := new(big.Rat).SetString(bound.Text)
		isBeyond = isBound && exact.Cmp(old) == side
	}
	if !isBeyond {
		return bound
	}
	return new(scalarOf(seen))
}
