package infer

import (
	"context"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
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

var (
	orKeyword = lazyPattern(`(?i)\bor\b`)
	// maskedPart matches what is left of personal data that was recognised inside a field that is not masked.
	maskedPart = lazyPattern(`[Aa]{3}|9{3}|@`)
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

// exemptRecord gives rules whose filter leaves out one record for as long as it has the values that were seen. Each
// names the record by fewer certain values than the last, and none quotes a masked one.
func exemptRecord(ctx context.Context, request Request, spec rule.Spec, seen Seen) ([]Retuning, error) {
	read := request.Profiled.Request
	opened, err := read.Open(ctx)
	if err != nil {
		return nil, err
	}
	identifying := slices.Concat(seen.Identity, spec.Reads())
	var retunings []Retuning
	for _, trustsShapes := range []bool{true, false} {
		var named, all []string
		isWhole := true
		for _, cell := range seen.Rows[0] {
			test := cellTest(opened.Relation.Operands, cell, read.Target.Mask)
			if text := cell.Value.Text; !trustsShapes && text != "" && (mask.Shape(text) == text || maskedPart().MatchString(text)) {
				test = ""
			}
			if test == "" {
				isWhole = isWhole && !slices.Contains(seen.Identity, cell.Field)
				continue
			}
			if all = append(all, test); schema.Match(cell.Field, identifying) >= 0 {
				named = append(named, test)
			}
		}
		if !isWhole {
			named = all
		}
		if len(named) > 0 {
			retunings = append(retunings, exempting(spec, named, isWhole))
		}
	}
	return retunings, nil
}

func exempting(spec rule.Spec, tests []string, isWhole bool) Retuning {
	added := "(" + strings.Join(tests, " AND ") + ") IS NOT TRUE"
	switch {
	case spec.Filter == "":
		spec.Filter = added
	case orKeyword().MatchString(spec.Filter):
		spec.Filter = "(" + spec.Filter + ")" + FilterJoint + added
	default:
		spec.Filter += FilterJoint + added
	}
	return Retuning{Spec: spec, Added: added, MayExemptOthers: !isWhole}
}

// cellTest is the condition that a field has a cell's value. It is empty where that cannot be written.
func cellTest(operands []sqlexpr.Operand, cell schema.Cell, gate *mask.Gate) string {
	at := slices.IndexFunc(operands, func(o sqlexpr.Operand) bool { return o.Field.Name == cell.Field })
	if at < 0 || gate.Masked(cell.Field) {
		return ""
	}
	operand, name, value := operands[at], quoteName(cell.Field), cell.Value
	switch {
	case value.IsNull():
		return name + " IS NULL"
	case operand.Large || operand.Field.Type.IsOpaque() || value.Type == schema.Binary || strings.Contains(value.Text, "${"):
		return ""
	case operand.Fits != nil:
		// LIKE takes the cell as written. Read as its type, a misfit in any other row would fail that row.
		return name + " LIKE " + quoteText(strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(value.Text))
	case scalarOf(value).Kind == rule.Bare:
		return name + " = " + value.Text
	}
	return name + " = " + quoteText(value.Text)
}
