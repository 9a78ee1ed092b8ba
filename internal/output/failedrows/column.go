package failedrows

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// column keeps its field's type while Parquet can hold each of its values exactly as that, and else becomes text.
type column struct {
	name string
	typ  schema.Type
	// whole and fraction are the most digits that its numbers have before and after the point.
	whole, fraction int
	// isList means that each value is texts with listSeparator between them.
	isList bool
}

const listSeparator = "\x1f"

// columnOf keeps a decimal's declared places, so that its type does not depend on the rows.
func columnOf(field schema.Field) column {
	c := column{name: field.Name, typ: field.Type}
	if field.Type == schema.Decimal && field.Precision > 0 && field.Precision <= local.WideDigits {
		c.fraction = max(field.Scale, 0)
	}
	return c
}

func (c *column) include(value schema.Value) {
	if c.typ != schema.Text && !c.holds(value) {
		c.typ = schema.Text
	}
}

func (c *column) holds(value schema.Value) bool {
	switch {
	case c.typ == schema.Float:
		number, isNumber := value.Float()
		return isNumber && !isRoundedInteger(value.Text, number)
	case c.typ.IsNumeric() && value.Type.IsNumeric():
		whole, fraction, _ := strings.Cut(strings.TrimLeft(value.Text, "-0"), ".")
		c.whole, c.fraction = max(c.whole, len(whole)), max(c.fraction, len(fraction))
		return isDigits(whole) && isDigits(fraction) && c.whole+c.fraction <= local.WideDigits
	case value.Type != c.typ:
		return false
	case c.typ == schema.Time:
		at, err := time.Parse(schema.TimeLayout, value.Text)
		return err == nil && fitsMicroseconds(at, value)
	case c.typ.IsTemporal():
		at, isTime := value.Time(time.UTC)
		return isTime && at.Year() > 0 && fitsMicroseconds(at, value)
	}
	return true
}

// isRoundedInteger reports whether a text is a whole number that its nearest float does not spell.
func isRoundedInteger(text string, nearest float64) bool {
	const safeDigits = 15
	return len(text) > safeDigits && isDigits(strings.TrimPrefix(text, "-")) &&
		text != strconv.FormatFloat(nearest, 'f', 0, 64) && text != strconv.FormatFloat(nearest, 'f', -1, 64)
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// fitsMicroseconds also refuses a comma before the fraction, which Go reads and the engine does not.
func fitsMicroseconds(at time.Time, value schema.Value) bool {
	return at.Nanosecond()%int(time.Microsecond) == 0 && !strings.Contains(value.Text, ",")
}

// fromText spells the conversion of canonical text to the column's type.
func (c *column) fromText(text string) string {
	native := string(c.typ) // the engine knows most types by their portable names
	switch {
	case c.isList:
		return "string_split(" + text + ", " + local.Literal(listSeparator) + ")"
	case c.typ == schema.Binary:
		return "unhex(substr(" + text + ", 3))"
	case c.typ == "" || c.typ == schema.Text || c.typ.IsOpaque():
		return text
	case c.typ == schema.Float:
		native = "DOUBLE"
	case c.typ == schema.Integer && c.fraction == 0 && c.whole <= local.NarrowDigits:
		native = "BIGINT"
	case c.typ.IsNumeric():
		native = fmt.Sprintf("DECIMAL(%d,%d)", local.WideDigits, c.fraction)
	}
	return "CAST(" + text + " AS " + native + ")"
}
