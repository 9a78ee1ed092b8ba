package sqlsource

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// Decode turns a driver's cell into a value of the given type, in canonical text. A cell is nil, text, bytes,
// a number, a boolean, a time or a value.
// Text that is no value of the type, such as an infinite date, is kept as it is.
func Decode(cell any, typ schema.Type) schema.Value {
	switch v := cell.(type) {
	case nil:
		return schema.Value{}
	case schema.Value:
		return local.Retype(v, typ)
	case string:
		return decodeText(v, typ)
	case []byte:
		if typ == schema.Binary {
			return schema.BinaryValue(v)
		}
		return decodeText(string(v), typ)
	case time.Time:
		if typ.IsTemporal() || typ == schema.Time {
			return schema.TimeValue(typ, v)
		}
		return schema.Value{Type: typ, Text: schema.TimeValue(schema.TimestampTZ, v).Text}
	case float64:
		return decodeText(strconv.FormatFloat(v, 'f', -1, 64), typ)
	case float32:
		return decodeText(strconv.FormatFloat(float64(v), 'f', -1, 32), typ)
	}
	return decodeText(fmt.Sprint(cell), typ)
}

func decodeText(text string, typ schema.Type) schema.Value {
	switch typ {
	case schema.Integer:
		if whole, fraction, _ := strings.Cut(text, "."); strings.Trim(fraction, "0") == "" {
			text = whole
		}
	case schema.Decimal:
		if digits := strings.TrimPrefix(text, "-"); strings.HasPrefix(digits, ".") {
			text = text[:len(text)-len(digits)] + "0" + digits
		}
	case schema.Float:
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return schema.FloatValue(f)
		}
	case schema.Boolean:
		if b, err := strconv.ParseBool(text); err == nil {
			return schema.BoolValue(b)
		}
	case schema.UUID:
		text = strings.ToLower(text)
	case schema.Date, schema.Time, schema.Timestamp, schema.TimestampTZ:
		if isCanonicalTime(text, typ) {
			break
		}
		if t, ok := parseTime(text, typ); ok {
			return schema.TimeValue(typ, t)
		}
	}
	return schema.Value{Type: typ, Text: text}
}

// isCanonicalTime spares most dates and timestamps a parse: text of this form would come out as it went in.
func isCanonicalTime(text string, typ schema.Type) bool {
	if typ == schema.Date {
		return len(text) == len(time.DateOnly)
	}
	const wholeSeconds = len(time.DateTime)
	if typ != schema.Timestamp || len(text) < wholeSeconds || text[wholeSeconds-len(":05")] != ':' {
		return false
	}
	fraction := text[wholeSeconds:]
	return fraction == "" ||
		fraction[0] == '.' && len(fraction) <= len(".999999999") && !strings.HasSuffix(fraction, "0")
}

// parseTime reads ISO text. The layouts take a fraction of a second without naming it.
func parseTime(text string, typ schema.Type) (time.Time, bool) {
	layouts := []string{time.DateTime, time.DateOnly}
	switch typ {
	case schema.Date:
		layouts = []string{time.DateOnly, time.DateTime}
	case schema.Time:
		layouts = []string{time.TimeOnly}
	case schema.TimestampTZ:
		layouts = []string{
			time.DateTime + "Z07", time.DateTime,
			time.DateTime + "Z07:00", time.DateTime + "Z07:00:00", time.DateTime + " Z07:00",
		}
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Int reads a catalog's number. What is none gives 0.
func Int(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// Count reads a catalog's count or size. What is none, or negative, gives nil.
func Count(text string) *int64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 {
		return nil
	}
	return new(int64(n))
}

// SplitType takes a type such as "TIMESTAMP(3) WITH TIME ZONE" apart: its name in lower case, and its numbers.
// The name of a nested type, such as "array(row(a int))" or "map<string,int>", is its first word.
func SplitType(native string) (name string, sizes []int) {
	native = strings.ToLower(native)
	open := strings.IndexAny(native, "(<")
	if open < 0 {
		return native, nil
	}
	inside, after, _ := strings.Cut(native[open+1:], ")")
	for part := range strings.SplitSeq(inside, ",") {
		size, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil {
			return native[:open], nil
		}
		sizes = append(sizes, size)
	}
	return native[:open] + after, sizes
}

// Sized sets a decimal's precision and scale, or a time's digits, from the numbers in its type's name.
func Sized(field schema.Field, sizes []int, timeDigits int) schema.Field {
	switch field.Type {
	case schema.Decimal:
		sizes = append(sizes, 0, 0)
		field.Precision, field.Scale = sizes[0], sizes[1]
	case schema.Time, schema.Timestamp, schema.TimestampTZ:
		field.Scale = append(sizes, timeDigits)[0]
	}
	return field
}

// Scaled writes the decimal whose digits are unscaled, scale of them after the point.
func Scaled(unscaled *big.Int, scale int) string {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, unit).FloatString(scale)
}
