package infer

import (
	"reflect"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

var (
	// A portable expression's quoted names, texts, words and numbers.
	expressionToken = lazyPattern(`"(?:[^"]|"")*"|'(?:[^']|'')*'|[\pL_][\pL\pN_]*|\d[\d.]*`)
	// A pattern's escapes, classes and counts, and the letters and digits that stand for themselves.
	patternToken = lazyPattern(`\\p.|\\.|\[[^\]]*\]|\{[\d,]+\}|https\?|[\pL\pN]+`)
)

// Redact replaces with its shape whatever an inferred rule has learned of a masked field's values. A rule that it
// changed no longer means anything, and is only fit to be archived.
func Redact(spec rule.Spec, gate *mask.Gate) (redacted rule.Spec, changed bool) {
	redacted = spec
	hide := func(scalar rule.Scalar) rule.Scalar { return redactScalar(scalar, spec.Field, gate) }
	redacted.Values = slices.Clone(spec.Values)
	for i, value := range spec.Values {
		redacted.Values[i] = hide(value)
	}
	redacted.Suspects = slices.Clone(spec.Suspects)
	for i, suspect := range spec.Suspects {
		redacted.Suspects[i], _ = redactSuspect(suspect, spec, gate)
	}
	if boundsValues(spec) {
		for _, bound := range []**rule.Scalar{&redacted.Value, &redacted.Min, &redacted.Max} {
			if *bound != nil {
				*bound = new(hide(**bound))
			}
		}
	}
	if spec.Warn != nil {
		if level, quotes := Redact(spec.AtWarnLevel(), gate); quotes {
			redacted.Warn = spec.WithWarnLevel(level).Warn
		}
	}
	if gate.Masked(spec.Field) {
		redacted.Pattern = patternToken().ReplaceAllStringFunc(spec.Pattern, hideLiteral)
	}
	redacted.Filter = redactExpression(spec.Filter, gate, false)
	redacted.Expression = redactExpression(spec.Expression, gate, spec.Field != "" && gate.Masked(spec.Field))
	if spec.Ref != nil {
		ref := *spec.Ref
		ref.Filter = redactExpression(ref.Filter, gate, false)
		redacted.Ref = &ref
	}
	return redacted, !reflect.DeepEqual(redacted, spec)
}

func redactScalar(scalar rule.Scalar, field string, gate *mask.Gate) rule.Scalar {
	shown := gate.Value(field, schema.TextValue(scalar.Text))
	if scalar.Kind != rule.None && (shown.Text != scalar.Text || gate.Masked(field)) {
		return rule.Scalar{Text: shown.Text}
	}
	return scalar
}

// redactSuspect hides what one entry of a list of suspects holds of masked fields.
func redactSuspect(suspect rule.Suspect, spec rule.Spec, gate *mask.Gate) (redacted rule.Suspect, changed bool) {
	redacted = suspect
	redacted.Value, redacted.With = redactScalar(suspect.Value, spec.Field, gate), slices.Clone(suspect.With)
	if suspect.Suggestion != nil {
		redacted.Suggestion = new(redactScalar(*suspect.Suggestion, spec.Field, gate))
	}
	for i, field := range spec.By[:min(len(spec.By), len(suspect.With))] {
		redacted.With[i] = redactScalar(suspect.With[i], field, gate)
	}
	return redacted, !reflect.DeepEqual(redacted, suspect)
}

// boundsValues reports whether a rule's bounds are on a field's values, rather than on a length or a count.
func boundsValues(spec rule.Spec) bool {
	return spec.Field != "" && !strings.HasSuffix(spec.Rule, "_length") && spec.Rule != "distinct_count" &&
		!strings.HasPrefix(spec.Aggregate, "null_") && !strings.HasSuffix(spec.Aggregate, "count")
}

func hideLiteral(token string) string {
	if strings.ContainsAny(token[:1], `\[{`) || token == "https?" {
		return token
	}
	return mask.Shape(token)
}

// redactExpression shapes the constants of an expression that reads a masked field, or that foretells one.
func redactExpression(text string, gate *mask.Gate, hidden bool) string {
	hidden = hidden || slices.ContainsFunc(rule.Spec{Filter: text}.Reads(), gate.Masked)
	return expressionToken().ReplaceAllStringFunc(text, func(token string) string {
		isConstant := strings.ContainsAny(token[:1], "'"+digits) && token != "0" && token != "1"
		switch {
		case isConstant && hidden:
			return mask.Shape(token)
		case token[0] == '\'':
			return mask.Scrub(token)
		}
		return token
	})
}

func (t *table) reveals(spec rule.Spec) bool {
	_, changed := Redact(spec, t.gate)
	return changed
}

// Unlearn takes out of a rule what it still has of a learned one, and puts back what was there before. What a person
// has changed since stays.
func Unlearn(spec, learned, before rule.Spec) rule.Spec {
	if len(spec.Values) > 0 {
		spec.Values = slices.DeleteFunc(slices.Clone(spec.Values), func(value rule.Scalar) bool {
			same := func(other rule.Scalar) bool { return other.Text == value.Text }
			return slices.ContainsFunc(learned.Values, same) && !slices.ContainsFunc(before.Values, same)
		})
	}
	spec.Suspects = slices.DeleteFunc(slices.Clone(spec.Suspects), func(suspect rule.Suspect) bool {
		same := func(other rule.Suspect) bool { return reflect.DeepEqual(other, suspect) }
		return slices.ContainsFunc(learned.Suspects, same) && !slices.ContainsFunc(before.Suspects, same)
	})
	putBackBound(&spec.Value, learned.Value, before.Value)
	putBackBound(&spec.Min, learned.Min, before.Min)
	putBackBound(&spec.Max, learned.Max, before.Max)
	putBack(&spec.Pattern, learned.Pattern, before.Pattern)
	putBack(&spec.Filter, learned.Filter, before.Filter)
	putBack(&spec.Expression, learned.Expression, before.Expression)
	if reflect.DeepEqual(spec.Warn, learned.Warn) {
		spec.Warn = before.Warn
	}
	if reflect.DeepEqual(spec.Ref, learned.Ref) {
		spec.Ref = before.Ref
	}
	return spec
}

func putBackBound(bound **rule.Scalar, learned, before *rule.Scalar) {
	if *bound != nil && learned != nil && (*bound).Text == learned.Text {
		*bound = before
	}
}

func putBack(text *string, learned, before string) {
	if learned != "" && strings.Contains(*text, learned) {
		*text = strings.Replace(*text, learned, before, 1)
	}
}
