package rule

import (
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// rowReader reads the compared values of one side's rows.
type rowReader struct {
	// exprs are each field's value, and then the extras.
	exprs  []sqlexpr.Expr
	extras []extraValue
	// singles are the places of the fields that hold single-precision floats.
	singles []int
}

// extraValue is a text that stands for a field's value where it is not NULL: a misfit, a time with its nanoseconds,
// or a value as it is written.
type extraValue struct {
	field int
	of    schema.Type
	// isWritten marks the text of a number or a time, which gives the typed value its digits. Where that value is
	// NULL, the text is a misfit.
	isWritten, decimalComma bool
}

func (d *diff) reader(side int) rowReader {
	var r rowReader
	for i := range d.paired {
		r.exprs = append(r.exprs, d.paired[i].expr(side))
	}
	for i := range d.paired {
		p, operand := &d.paired[i], d.paired[i].operands[side]
		if operand.Single {
			r.singles = append(r.singles, i)
		}
		if operand.Precise != nil && !p.asText {
			r.addExtra(operand.Precise, extraValue{field: i, of: operand.Field.Type})
		}
		if operand.Unrounded != nil && !p.asText {
			r.addExtra(operand.Unrounded, extraValue{field: i, of: operand.Field.Type})
		}
		if text := p.fineTime(side); text != nil {
			r.addExtra(text, extraValue{field: i, of: schema.Text, isWritten: true})
		}
		extra := extraValue{field: i, of: schema.Text}
		switch misfit := p.misfit(side); {
		case misfit == nil:
		case isWrittenNumber(operand):
			extra.isWritten, extra.decimalComma = true, operand.Field.DecimalComma
			r.addExtra(operand.Written, extra)
		default:
			r.addExtra(misfit, extra)
		}
	}
	return r
}

func (r *rowReader) addExtra(expr sqlexpr.Expr, extra extraValue) {
	r.exprs, r.extras = append(r.exprs, expr), append(r.extras, extra)
}

// values puts the extras of a fetched row in their places.
func (r *rowReader) values(row []schema.Value) []schema.Value {
	values := row[:len(r.exprs)-len(r.extras)]
	for _, field := range r.singles {
		values[field] = shortestSingle(values[field])
	}
	for i, extra := range r.extras {
		switch text, value := row[len(values)+i], &values[extra.field]; {
		case text.IsNull():
		case extra.isWritten && value.Type.IsNumeric():
			*value = withWrittenDigits(*value, text.Text, extra.decimalComma)
		case extra.isWritten && !value.IsNull():
			*value = withWrittenFraction(*value, text.Text)
		default:
			*value = schema.Value{Type: extra.of, Text: text.Text}
		}
	}
	return values
}
