package rule

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// valueField is the field of a rule that holds values to limits. Where the rule takes numbers, a field of lengths of
// time is read as its microseconds.
func (e *Env) valueField(n need) (sqlexpr.Operand, error) {
	field, err := e.Data.Operand(e.Spec.Field)
	if err != nil || field.Span == nil || !slices.Contains(n.types, schema.Integer) {
		return e.field(n)
	}
	field.Typed, field.Field.Type = field.Span, schema.Integer
	return field, nil
}

// isSpan reports whether valueField has read a field as microseconds.
func isSpan(field sqlexpr.Operand) bool {
	return field.Span != nil && field.Field.Type == schema.Integer
}

// spanValue reads a limit such as 1h, -5m or 0 as microseconds.
func spanValue(param string, scalar Scalar, field sqlexpr.Operand) (schema.Value, error) {
	if amount := scalar.number(); amount != nil && amount.Sign() == 0 {
		return schema.IntValue(0), nil
	}
	text, negative := strings.CutPrefix(strings.TrimSpace(scalar.Text), "-")
	length, err := ParseDuration(text)
	if err != nil {
		return schema.Value{}, refuse(param, "%q holds lengths of time, and %w", field.Field.Name, err)
	}
	if negative {
		length = -length
	}
	return schema.IntValue(length.Microseconds()), nil
}
