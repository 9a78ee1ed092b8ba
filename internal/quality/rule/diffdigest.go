package rule

import (
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// This file spells a row's digest. Two values may get the same text only if they count as equal, or a difference would
// go unseen. The reverse is only a matter of speed: equal values with different texts are fetched, and then agree.

// digestOf is the digest of some fields of one side's row. It is nil if one of them has no canonical text.
// A local digest can be compared only with another.
func digestOf(fields []pairing, side int, isLocal bool) sqlexpr.Expr {
	var parts []sqlexpr.Expr
	for i := range fields {
		p := &fields[i]
		value, misfit := p.canonical(side), p.misfit(side)
		if digits := p.excessDigits(side); digits != nil && !isLocal {
			parts = append(parts, sqlexpr.If(sqlexpr.IsNotNull(digits), marked("~", digits), nil))
		}
		switch {
		case value == nil:
			return nil
		case isLocal:
			parts = append(parts, p.localParts(side, value)...)
		case p.expr(side).Type() == schema.Text:
			// The length tells NULL from the empty text, and says where the text ends whatever it holds.
			value = orElse(value, misfit)
			parts = append(parts, sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, value), sqlexpr.Str(":"), value)
		case misfit != nil:
			parts = append(parts, orElse(plainText(value), markedMisfit(p.operands[side])), sqlexpr.Str("|"))
		default:
			parts = append(parts, value, sqlexpr.Str("|"))
		}
	}
	if isLocal {
		return sqlexpr.Fn(sqlexpr.FnLocalDigest, schema.Integer, parts...)
	}
	// A row that an engine cannot digest must not look like the other side's.
	return orElse(sqlexpr.Fn(sqlexpr.FnDigest, schema.Integer, parts...), sqlexpr.Int(int64(side+1)))
}

// localParts spares the canonical text where both sides store the field alike.
func (p *pairing) localParts(side int, canonical sqlexpr.Expr) []sqlexpr.Expr {
	const microsecondDigits = 6
	a, b := p.operands[0].Field, p.operands[1].Field
	parts := []sqlexpr.Expr{plainText(canonical)}
	isAlike := a.Type == b.Type && (a.Scale == b.Scale || max(a.Scale, b.Scale) <= microsecondDigits)
	if a.Type == schema.Decimal {
		isAlike = p.sharesScale() && a.Precision == b.Precision
	}
	if isAlike {
		parts[0] = p.expr(side)
	}
	if digits := p.excessDigits(side); digits != nil {
		parts = append(parts, digits)
	} else if p.excessDigits(1-side) != nil {
		parts = append(parts, sqlexpr.Null{Of: schema.Text})
	}
	if misfit := p.misfit(side); misfit != nil {
		return append(parts, misfit)
	}
	if p.fits(1-side) != nil {
		return append(parts, sqlexpr.Null{Of: schema.Text})
	}
	return parts
}

// excessDigits is the text of a value whose typed form lacks digits that count, and NULL for other values. It is nil
// where the field can have none.
func (p *pairing) excessDigits(side int) sqlexpr.Expr {
	if text := p.operands[side].Unrounded; text != nil && !p.asText {
		return text
	}
	if text := p.longFloat(side); text != nil {
		return text
	}
	return p.fineTime(side)
}

// markedMisfit is a misfit's text in a form that no value of the field's type has, and NULL for any other value.
func markedMisfit(operand sqlexpr.Operand) sqlexpr.Expr {
	return sqlexpr.If(sqlexpr.Not(operand.Fits), marked("?", operand.Written), nil)
}

// marked puts a mark and a text's length before it.
func marked(mark string, text sqlexpr.Expr) sqlexpr.Expr {
	length := plainText(sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, text))
	return sqlexpr.Fn(sqlexpr.FnConcat, schema.Text, sqlexpr.Str(mark), length, sqlexpr.Str(":"), text)
}

func orElse(value, otherwise sqlexpr.Expr) sqlexpr.Expr {
	if otherwise == nil {
		return value
	}
	return sqlexpr.Fn(sqlexpr.FnCoalesce, value.Type(), value, otherwise)
}

// canonical is a side's value as a Text, an Integer or a Decimal that prints alike on every engine, or nil.
func (p *pairing) canonical(side int) sqlexpr.Expr {
	value, other := p.expr(side), p.expr(1-side)
	switch of := value.Type(); {
	case p.operands[side].Precise != nil && !p.asText, p.asText && p.has(schema.Array):
		return nil // nanoseconds are compared as they are fetched, and {} is both an empty array and an empty object
	case p.operands[side].Field.Type == schema.UUID && p.operands[side].Fits == nil:
		return sqlexpr.AsText(p.operands[side].Typed) // it is in lower case already, and lowering is slow
	case of == schema.Text:
		return value
	case of == schema.UUID:
		return sqlexpr.AsText(value)
	case of == schema.Float || other.Type() == schema.Float:
		return canonicalFloat(value)
	case of == schema.Boolean:
		return sqlexpr.Cast{Value: value, To: schema.Integer}
	case of == schema.Integer, of == schema.Decimal && p.sharesScale():
		return value
	case of == schema.Decimal, of == schema.Time:
		return trimZeros(value)
	}
	return p.canonicalMoment(side)
}

// sharesScale reports whether both fields are decimals that always print with the same number of places.
func (p *pairing) sharesScale() bool {
	isEnforced := func(o sqlexpr.Operand) bool {
		return o.Field.Type == schema.Decimal && o.Fits == nil && o.Field.Precision > o.Field.Scale
	}
	a, b := p.operands[0], p.operands[1]
	return isEnforced(a) && isEnforced(b) && a.Field.Scale == b.Field.Scale
}

// canonicalFloat is the text of a number that is compared with a float. An exact number counts as equal to the float
// whose shortest text it is, which is sure to be the nearest float only up to 15 digits.
func canonicalFloat(value sqlexpr.Expr) sqlexpr.Expr {
	if value.Type() == schema.Boolean {
		value = sqlexpr.Cast{Value: value, To: schema.Integer}
	}
	bits := sqlexpr.Fn(sqlexpr.FnFloatBits, schema.Text, sqlexpr.AsFloat(value))
	if value.Type() == schema.Float {
		return bits
	}
	text := plainText(value)
	isShort := sqlexpr.Test(sqlexpr.FnLe, sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, text), sqlexpr.Int(doubleDigits))
	return sqlexpr.If(isShort, bits, text)
}

// canonicalMoment is the text of a date or a timestamp. It is nil where a clock time would have to be placed in a zone
// other than UTC, since engines differ on the hours that a change of clocks skips or repeats.
func (p *pairing) canonicalMoment(side int) sqlexpr.Expr {
	for i := range p.operands {
		of := p.operands[i].Field.Type
		if !p.sharesClock() && (of == schema.Date || of == schema.Timestamp && p.zones[i].String() != "UTC") {
			return nil
		}
	}
	value, field := p.expr(side), p.operands[side].Field
	if field.Type == schema.TimestampTZ {
		value = sqlexpr.Cast{Value: value, To: schema.Timestamp}
	}
	if field.Type == schema.Date || field.Scale == 0 {
		return plainText(value)
	}
	return trimZeros(value)
}

func plainText(value sqlexpr.Expr) sqlexpr.Expr {
	if value.Type() == schema.Text {
		return value
	}
	return sqlexpr.Fn(sqlexpr.FnPlainText, schema.Text, value)
}

func trimZeros(value sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Fn(sqlexpr.FnTrimZeros, schema.Text, value)
}
