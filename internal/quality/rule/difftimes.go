package rule

import (
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// finerThanMicroseconds matches the seconds of a written time that has digits past the sixth place.
const finerThanMicroseconds = `:[0-9][0-9][.,][0-9]{6}0*[1-9][0-9]*`

var fineSeconds = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(finerThanMicroseconds) })

// fineTime is the text of a time whose typed value has lost digits, and NULL for other values. The times of a text file
// are cut to microseconds if its sample had no finer one. It is nil for other fields.
func (p *pairing) fineTime(side int) sqlexpr.Expr {
	operand := p.operands[side]
	of := operand.Field.Type
	hasClock := of == schema.Time || of == schema.Timestamp || of == schema.TimestampTZ
	if !hasClock || !p.embedded[side] || p.fits(side) == nil || operand.Precise != nil || operand.Unrounded != nil {
		return nil
	}
	isFine := sqlexpr.And(operand.Fits, sqlexpr.Matches(operand.Written, finerThanMicroseconds))
	return sqlexpr.If(isFine, operand.Written, nil)
}

// withWrittenFraction gives a time the fraction of a second that its text has, up to nanoseconds.
func withWrittenFraction(typed schema.Value, written string) schema.Value {
	const start, nanosecondDigits = len(":00."), 9
	seconds := fineSeconds().FindString(written)
	if seconds == "" {
		return typed
	}
	fraction := strings.TrimRight(seconds[start:min(len(seconds), start+nanosecondDigits)], "0")
	clock, isUTC := strings.CutSuffix(typed.Text, "Z")
	whole, _, _ := strings.Cut(clock, ".")
	if typed.Text = strings.TrimSuffix(whole+"."+fraction, "."); isUTC {
		typed.Text += "Z"
	}
	return typed
}
