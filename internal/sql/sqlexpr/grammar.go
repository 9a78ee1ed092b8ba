package sqlexpr

import "github.com/assay-dq/assay/internal/base/schema"

// The grammars of typed text. They keep to the part of RE2 that every engine's patterns share.
const (
	integerGrammar = `[+-]?[0-9]+`
	decimalGrammar = `[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?`
	floatGrammar   = decimalGrammar + `|NaN|-?Infinity`
	trueGrammar    = `[Tt][Rr][Uu][Ee]|[Yy][Ee][Ss]|[TtYy1]`
	falseGrammar   = `[Ff][Aa][Ll][Ss][Ee]|[Nn][Oo]|[FfNn0]`
	uuidGrammar    = `[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`

	yearGrammar     = `([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])`
	monthDayGrammar = `((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)`
	fourthGrammar   = `(0[48]|[2468][048]|[13579][26])`
	leapDayGrammar  = `([0-9]{2}` + fourthGrammar + `|` + fourthGrammar + `00)-02-29`
	dateGrammar     = `(` + yearGrammar + `-` + monthDayGrammar + `|` + leapDayGrammar + `)`
	timeGrammar     = `([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]{1,9})?)?`
	offsetGrammar   = `(Z|[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?)`
)

// castGrammar is the pattern of the text that Cast turns into t, or "" when it turns none.
func castGrammar(t schema.Type) string {
	switch t {
	case schema.Integer:
		return integerGrammar
	case schema.Decimal:
		return decimalGrammar
	case schema.Float:
		return floatGrammar
	case schema.Boolean:
		return trueGrammar + `|` + falseGrammar
	case schema.UUID:
		return uuidGrammar
	case schema.Date:
		return dateGrammar
	case schema.Time:
		return timeGrammar
	case schema.Timestamp:
		return dateGrammar + `([ T]` + timeGrammar + `)?`
	case schema.TimestampTZ:
		return dateGrammar + `[ T]` + timeGrammar + offsetGrammar
	default:
		return ""
	}
}

func whole(grammar string) string { return `^(` + grammar + `)$` }

// Castable holds where Cast can turn the text into t. It is nil for a type that no text is cast to.
func Castable(text Expr, t schema.Type) Expr {
	if castGrammar(t) == "" {
		return nil
	}
	return Matches(text, whole(castGrammar(t)))
}

// SpellsTrue holds where the text is one of the spellings of true.
func SpellsTrue(text Expr) Expr { return Matches(text, whole(trueGrammar)) }

// ParsesAs holds where the whole text is a value of type t, by one strict grammar on every engine: dates are
// ISO 8601 and on the calendar, and a timestamp may have an offset. It is NULL where the text is.
func ParsesAs(text Expr, t schema.Type) Expr {
	switch {
	case t == schema.JSON:
		return Test(FnIsJSON, text)
	case t == schema.Timestamp || t == schema.TimestampTZ:
		return Matches(text, whole(dateGrammar+`([ T]`+timeGrammar+offsetGrammar+`?)?`))
	case castGrammar(t) == "":
		return If(IsNotNull(text), Bool(true), nil)
	}
	return Castable(text, t)
}

// As reads an operand's text as type t. It is for a field whose type is not known: see schema.Field.Untyped.
func (o Operand) As(t schema.Type) Operand {
	o.Field.Type, o.Field.Untyped = t, false
	fits := Castable(o.Written, t)
	if fits == nil {
		o.Typed, o.Fits = o.Written, nil
		return o
	}
	o.Typed, o.Fits = If(fits, Cast{Value: o.Written, To: t}, nil), Or(IsNull(o.Written), fits)
	return o
}
