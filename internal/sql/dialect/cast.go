package dialect

import (
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func castMayFail(e sqlexpr.Cast) bool {
	from := e.Value.Type()
	switch e.To {
	case schema.Text:
		return false
	case schema.Decimal:
		return e.Precision > 0 || from == schema.Text || from == schema.Float
	case schema.Integer:
		return from != schema.Integer && from != schema.Boolean
	}
	return from == schema.Text
}

func (r *renderer) cast(e sqlexpr.Cast) fragment {
	from, utc := e.Value.Type(), sqlexpr.Str("UTC")
	switch {
	case from == e.To && e.Precision == 0:
		return r.value(e.Value)
	case e.To == schema.Text:
		return r.asText(e.Value)
	case from == schema.Text:
		return r.parse(e)
	case from == schema.Boolean && e.To.IsNumeric():
		return r.fill("CASE WHEN $1 THEN 1 WHEN NOT $1 THEN 0 END", r.condition(e.Value))
	case from.IsNumeric() && e.To.IsNumeric():
		return r.castNumber(e)
	case from == schema.TimestampTZ:
		return r.cast(sqlexpr.Cast{Value: sqlexpr.Fn(sqlexpr.FnToClock, schema.Timestamp, e.Value, utc), To: e.To})
	case from.IsTemporal() && e.To == schema.TimestampTZ:
		return r.value(sqlexpr.Fn(sqlexpr.FnToInstant, e.To, e.Value, utc))
	case from.IsTemporal() && e.To == schema.Date && r.funcs["to_date"] != "":
		return r.form("to_date", string(from), r.value(e.Value))
	case from.IsTemporal() && (e.To.IsTemporal() || e.To == schema.Time) && r.types[e.To] != "":
		return r.castAs(r.value(e.Value), r.types[e.To])
	}
	return r.unsupported("a cast from %s to %s", from, e.To)
}

func (r *renderer) castAs(value fragment, typeName string) fragment {
	return r.fill("CAST($1 AS $2)", value, atom(typeName))
}

func (r *renderer) asText(e sqlexpr.Expr) fragment {
	if constant, ok := e.(sqlexpr.Literal); ok && !constant.Value.IsNull() {
		return r.text(constant.Value.Text)
	}
	if template := r.texts[e.Type()]; template != "" {
		return r.fill(template, r.value(e))
	}
	if e.Type() == schema.Boolean {
		return r.fill("CASE WHEN $1 THEN $2 WHEN NOT $1 THEN $3 END", r.condition(e), r.text("true"), r.text("false"))
	}
	return r.unsupported("the text of a %s", e.Type())
}

// parse checks text against the portable grammar first, since each engine's own CAST takes or rounds more.
func (r *renderer) parse(e sqlexpr.Cast) fragment {
	fits := sqlexpr.Castable(e.Value, e.To)
	var parsed sqlexpr.Expr
	switch {
	case e.To == schema.Boolean:
		parsed = sqlexpr.SpellsTrue(e.Value)
	case fits == nil || r.parses[e.To] == "":
		return r.unsupported("a cast from text to %s", e.To)
	case e.To == schema.Decimal:
		parsed = written(r.castAs(r.value(e.Value), r.decimalName(e.Precision, e.Scale)), e.To)
	default:
		parsed = written(r.fill(r.parses[e.To], r.value(e.Value)), e.To)
	}
	fault := "CAST met text that is not a valid " + string(e.To)
	return r.value(sqlexpr.Unless(sqlexpr.Not(fits), fault, e.Value, parsed))
}

func (r *renderer) decimalName(precision, scale int) string {
	if precision == 0 {
		return r.types[schema.Decimal]
	}
	if precision > r.maxDigits {
		return r.unsupported("a decimal of %d digits", precision).sql
	}
	return r.fill(r.decimal, atom(strconv.Itoa(precision)), atom(strconv.Itoa(scale))).sql
}

func (r *renderer) castNumber(e sqlexpr.Cast) fragment {
	number := e.Value
	switch {
	case e.To == schema.Float:
		return r.castAs(r.value(number), r.types[e.To])
	case e.To == schema.Integer:
		whole := written(r.castAs(r.value(number), r.types[e.To]), e.To)
		fraction := sqlexpr.Test(sqlexpr.FnNe, number, sqlexpr.Fn(sqlexpr.FnFloor, number.Type(), number))
		return r.value(sqlexpr.Unless(fraction, "CAST met a number that is not whole", number, whole))
	case e.Precision == 0 && number.Type() == schema.Integer:
		return r.value(number)
	case e.Precision == 0:
		return r.castAs(r.value(number), r.types[e.To])
	}
	rounded := sqlexpr.Fn(sqlexpr.FnRound, number.Type(), number, sqlexpr.Int(int64(e.Scale)))
	narrowed := r.castAs(r.value(rounded), r.decimalName(e.Precision, e.Scale))
	if !r.clipsCasts {
		return narrowed
	}
	zeros := strings.Repeat("0", max(0, e.Precision-e.Scale))
	limit := sqlexpr.Lit(schema.Value{Type: schema.Integer, Text: "1" + zeros})
	tooLarge := sqlexpr.Test(sqlexpr.FnGe, sqlexpr.Fn(sqlexpr.FnAbs, number.Type(), rounded), limit)
	return r.value(sqlexpr.Unless(tooLarge, "CAST met a number with too many digits", number, written(narrowed, e.To)))
}
