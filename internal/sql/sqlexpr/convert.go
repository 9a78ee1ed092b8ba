package sqlexpr

import (
	"maps"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// The decimal of a CAST that gives no digits: one that every engine has.
const (
	maxDecimalDigits = 38
	defaultScale     = 12
)

var castTypes = sync.OnceValue(func() map[string]schema.Type {
	return map[string]schema.Type{
		"integer": schema.Integer, "int": schema.Integer, "bigint": schema.Integer, "smallint": schema.Integer,
		"decimal": schema.Decimal, "numeric": schema.Decimal, "float": schema.Float, "double": schema.Float,
		"text": schema.Text, "varchar": schema.Text, "string": schema.Text,
		"boolean": schema.Boolean, "bool": schema.Boolean,
		"date": schema.Date, "time": schema.Time, "timestamp": schema.Timestamp, "datetime": schema.Timestamp,
		"timestamptz": schema.TimestampTZ, "uuid": schema.UUID,
	}
})

func typeNamed(name string) schema.Type { return castTypes()[name] }

func typeNames() []string { return slices.Sorted(maps.Keys(castTypes())) }

// cast binds a CAST, whose terms are the value and then the numbers of the type.
func (b *binder) cast(n *node, terms []term) term {
	value, sizes, to := terms[0], terms[1:], typeNamed(n.text)
	switch {
	case len(sizes) > 2 || (len(sizes) > 0 && to != schema.Decimal):
		return b.fail(errorAt(n.at, "the type %s takes no such size", n.text).WithCure("leave the size out"))
	case to == schema.Text:
		return term{expr: b.text(value)}
	}
	if value.loose && to.IsTemporal() {
		value = b.settle(value, widest(to, schema.Timestamp))
	}
	e := b.value(b.settle(value, to))
	converted := b.convert(e, to)
	switch {
	case converted == nil:
		return b.fail(errorAt(n.at, "%s cannot be cast to %s", describe(e.Type()), n.text))
	case to == schema.Decimal:
		return term{expr: b.toDecimal(e, sizes)}
	}
	return term{expr: converted}
}

func (b *binder) toDecimal(e Expr, sizes []term) Expr {
	if e.Type().IsOpaque() {
		e = AsText(e)
	}
	narrowed := Cast{Value: e, To: schema.Decimal, Precision: maxDecimalDigits, Scale: defaultScale}
	switch {
	case len(sizes) > 0:
		precision := b.smallConstant(sizes[0], "a decimal's digits", 1, maxDecimalDigits)
		narrowed.Precision, narrowed.Scale = int(precision), 0
	case isExact(constantType(e)):
		return e
	}
	if len(sizes) > 1 {
		mostPlaces := min(maxPlaces, int64(narrowed.Precision))
		narrowed.Scale = int(b.smallConstant(sizes[1], "a decimal's places", 0, mostPlaces))
	}
	if isQuotient(e) {
		narrowed.Value = roundTo(e, int64(narrowed.Scale))
	}
	return narrowed
}

// convert casts to any type but text, and gives nil where there is no such cast.
func (b *binder) convert(e Expr, to schema.Type) Expr {
	from := e.Type()
	switch {
	case from == to:
		return e
	case from.IsOpaque():
		return b.convert(AsText(e), to)
	case from == schema.Text && to.IsTemporal():
		return b.parseMoment(e, to)
	case from == schema.Text, to.IsNumeric() && (from.IsNumeric() || from == schema.Boolean):
		return Cast{Value: e, To: to}
	case from == schema.Integer && to == schema.Boolean:
		return Test(FnNe, e, Int(0))
	case !from.IsTemporal():
		return nil
	case to == schema.Date:
		return b.asDate(e)
	case to == schema.TimestampTZ:
		return ToInstant(e, b.Zone)
	case to == schema.Timestamp:
		return b.widenTo(ToClock(e, b.Zone), to)
	case to == schema.Time && from != schema.Date:
		return Cast{Value: ToClock(e, b.Zone), To: to}
	}
	return nil
}

// parseMoment reads text with or without an offset.
func (b *binder) parseMoment(text Expr, to schema.Type) Expr {
	instant, clock := Cast{Value: text, To: schema.TimestampTZ}, Cast{Value: text, To: schema.Timestamp}
	return If(Castable(text, schema.TimestampTZ), b.convert(instant, to), b.convert(clock, to))
}
