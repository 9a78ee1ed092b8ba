package sqlexpr

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Operand is a field as a query sees it. It has three faces: as written, typed, and whether it fits.
type Operand struct {
	Field schema.Field
	// Typed has the field's type. It is NULL where the value is missing or does not fit, and never an error.
	Typed Expr
	// Written is the value as text, and NULL only where it is missing.
	Written Expr
	// Fits is false where a value is present but is not of the field's type, and otherwise true, never NULL.
	// It is nil where the source enforces the type.
	Fits Expr
	// Precise, if set, is the canonical text of a time whose digits past the microsecond Typed lacks.
	Precise Expr
	// Unrounded, if set, is the canonical text of a value that has more digits than Typed holds, and NULL for others.
	Unrounded Expr
	// Currency is the sign that a text file's numbers are written with, and that Typed lacks.
	Currency string
	// Stored, if set, is the value as its column has it, where the other faces respell it: a text with the padding of
	// its type, or the number of a boolean.
	Stored Expr
	// Single marks a float that is stored in single precision. Typed has it as a double.
	Single bool
	// Large marks a value that the source cannot sort, and whose typed face may fail.
	Large bool
	// Prefix and Length are set for a large value, and never fail.
	// Prefix has its first PrefixLength characters or bytes.
	Prefix, Length Expr
	// Placeholder is set for a value that cannot be fetched. It is a text that is NULL only where the value is missing.
	Placeholder Expr
	// Span is set for a length of time, and gives it in microseconds.
	Span Expr
}

// PrefixLength is how much of a large value its Prefix has.
const PrefixLength = 1000

// ColumnOf is the column that holds a field.
func ColumnOf(field schema.Field) Column {
	column := Column{Name: field.Name, Of: field.Type}
	if field.Type == schema.Decimal {
		column.Precision, column.Scale = field.Precision, field.Scale
	}
	return column
}

// ColumnOperand is the operand of a column whose type the source enforces.
func ColumnOperand(field schema.Field) Operand {
	column := ColumnOf(field)
	return Operand{Field: field, Typed: column, Written: AsText(column)}
}

// Presence is the cheapest face that is NULL exactly where the value is missing.
func (o Operand) Presence() Expr {
	switch {
	case o.Placeholder != nil:
		return o.Placeholder
	case o.Fits != nil, o.Large && o.Field.Type == schema.Text:
		return o.Written
	}
	return o.Typed
}

// Comparable is the face that equality works on: the typed one, or the text for a type that has no equality.
func (o Operand) Comparable() Expr {
	if o.Field.Type.IsOpaque() {
		return o.Written
	}
	return o.Typed
}

// Finest is the operand by which a field's values are told from each other.
func (o Operand) Finest() Operand {
	if o.Unrounded != nil {
		o.Precise = Fn(FnCoalesce, schema.Text, o.Unrounded, AsText(o.Typed))
	}
	if o.Precise != nil {
		o.Typed, o.Field.Type = o.Precise, schema.Text
	}
	return o
}

// Scope is what a portable expression may refer to.
type Scope struct {
	// Field resolves a name as a person wrote it, or says why it cannot.
	Field func(name string) (Operand, error)
	Now   time.Time
	Zone  *time.Location
	// Vars are the values of ${name} placeholders. They enter the tree as literals.
	Vars map[string]schema.Value
}

// Bound is a portable expression with its names resolved and its types checked.
type Bound struct {
	Expr Expr
	// Fits is false on a row where a value that the expression reads as typed does not fit; nil when none can.
	Fits Expr
}
