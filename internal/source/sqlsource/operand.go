package sqlsource

import (
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Over applies a template, in which $1 stands for the field's column, and gives the result a type.
func Over(field schema.Field, template string, of schema.Type) sqlexpr.Expr {
	return sqlexpr.Native{SQL: template, Args: []sqlexpr.Expr{sqlexpr.ColumnOf(field)}, Of: of}
}

// Converted is the operand of a column that a template turns into the engine's usual form of the field's type.
func Converted(field schema.Field, template string) sqlexpr.Operand {
	typed := Over(field, template, field.Type)
	return sqlexpr.Operand{Field: field, Typed: typed, Written: sqlexpr.AsText(typed)}
}

// UnpaddedButPresent is the format of a CHAR(n) without its padding, where the empty text is NULL. One that is all
// spaces keeps one, or no check of its value would judge it.
const UnpaddedButPresent = "COALESCE(RTRIM(%[1]s), SUBSTR(%[1]s, 1, 1))"

// KnownByText is the operand of an opaque column, which a template turns into text.
func KnownByText(field schema.Field, template string) sqlexpr.Operand {
	return sqlexpr.Operand{
		Field: field, Typed: Over(field, template, field.Type), Written: Over(field, template, schema.Text),
	}
}

// Widened is the operand of a single-precision float. Widened directly, 0.1 would become 0.10000000149, so it
// goes through its text where that reads back the same. The arguments are the engine's names for the three types.
func Widened(field schema.Field, text, single, double string) sqlexpr.Operand {
	asText := "CAST($1 AS " + text + ")"
	readsBack := "CAST(" + asText + " AS " + single + ") = $1"
	return Single(field, "CASE WHEN "+readsBack+" THEN CAST("+asText+" AS "+double+") ELSE CAST($1 AS "+double+") END")
}

// Single is the operand of a single-precision float, which a template turns into a double.
func Single(field schema.Field, template string) sqlexpr.Operand {
	operand := Converted(field, template)
	operand.Single = true
	return operand
}
