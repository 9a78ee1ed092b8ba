package sqlite

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// convert gives a stored value as the field's type, which is NULL where it does not fit. The second result is the
// value as written, and NULL where that is the text of the first.
func convert(cell any, field schema.Field, zone *time.Location) (typed, written schema.Value) {
	switch cell := cell.(type) {
	case nil:
		return typed, written
	case int64:
		stored := schema.IntValue(cell)
		return unlessMisfit(fromInteger(stored, cell, field, zone), stored)
	case float64:
		stored := schema.FloatValue(cell)
		return unlessMisfit(fromFloat(stored, cell, field, zone), stored)
	case []byte:
		if field.Type == schema.UUID && len(cell) == 16 {
			return fromText(schema.BinaryValue(cell).Text[len("0x"):], field, zone), written
		}
		if field.Type == schema.Binary || field.Type == schema.Text {
			return schema.BinaryValue(cell), written
		}
		return typed, schema.BinaryValue(cell)
	}
	text, _ := cell.(string)
	if typed = fromText(text, field, zone); typed.IsNull() || typed.Text != text || hasNanoseconds(typed) {
		written = schema.TextValue(text)
	}
	return typed, written
}

// hasNanoseconds reports whether a value is a time of which the embedded engine would lose digits.
func hasNanoseconds(v schema.Value) bool {
	const microsecondDigits = 6
	_, fraction, _ := strings.Cut(strings.TrimSuffix(v.Text, "Z"), ".")
	return (v.Type.IsTemporal() || v.Type == schema.Time) && len(fraction) > microsecondDigits
}

func unlessMisfit(typed, stored schema.Value) (_, written schema.Value) {
	if typed.IsNull() {
		written = stored
	}
	return typed, written
}

// The times that a number can stand for. A smaller one, such as 20240115, is more likely something else.
const (
	minSeconds, minMilliseconds, maxMilliseconds   = 1e8, 1e11, 1e14
	firstJulianDay, lastJulianDay, julianDayOf1970 = 1721425.5, 5373484.5, 2440587.5
)

func fromInteger(stored schema.Value, n int64, field schema.Field, zone *time.Location) schema.Value {
	switch {
	case field.Type == schema.Decimal:
		return padded(stored.Text, field.Scale)
	case field.Type.IsNumeric(), field.Type == schema.Text, field.Type == schema.JSON:
		return stored
	case field.Type == schema.Boolean && (n == 0 || n == 1):
		return schema.BoolValue(n == 1)
	case field.Type.IsTemporal():
		return fromEpoch(float64(n), field.Type, zone)
	}
	return schema.Value{}
}

func fromFloat(stored schema.Value, f float64, field schema.Field, zone *time.Location) schema.Value {
	const largestDecimal, maxPlaces, trustedDigits = 1e36, 18, 15
	switch {
	case field.Type == schema.Float, field.Type == schema.Text, field.Type == schema.JSON:
		return stored
	case field.Type.IsTemporal():
		return fromEpoch(f, field.Type, zone)
	case math.Abs(f) >= largestDecimal:
	case field.Type == schema.Integer && f == math.Trunc(f):
		return schema.Value{Type: schema.Integer, Text: strconv.FormatFloat(f, 'f', 0, 64)}
	case field.Type == schema.Decimal:
		// SQLite keeps a decimal as a float and vouches for 15 digits, so 0.1 + 0.2 is 0.3.
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'e', trustedDigits-1, 64), 64)
		text := strconv.FormatFloat(f, 'f', -1, 64)
		if _, places, _ := strings.Cut(text, "."); len(places) > maxPlaces {
			text = strconv.FormatFloat(f, 'f', maxPlaces, 64)
		}
		return padded(text, min(field.Scale, maxPlaces))
	}
	return schema.Value{}
}

// padded gives a decimal at least its declared places. SQLite does not round to them.
func padded(number string, scale int) schema.Value {
	whole, places, _ := strings.Cut(number, ".")
	if len(places) < scale {
		number = whole + "." + places + strings.Repeat("0", scale-len(places))
	}
	return schema.Value{Type: schema.Decimal, Text: number}
}

// fromEpoch reads a Julian day, or seconds or milliseconds since 1970.
func fromEpoch(number float64, typ schema.Type, zone *time.Location) schema.Value {
	const millisecondsPerDay = 86_400_000
	var at time.Time
	switch {
	case number >= firstJulianDay && number < lastJulianDay:
		at = time.UnixMilli(int64(math.Round((number - julianDayOf1970) * millisecondsPerDay)))
	case number >= minSeconds && number < minMilliseconds:
		at = time.UnixMicro(int64(math.Round(number * 1e6)))
	case number >= minMilliseconds && number < maxMilliseconds:
		at = time.UnixMilli(int64(number))
	default:
		return schema.Value{}
	}
	if typ == schema.Date && at.UnixMilli()%millisecondsPerDay == 0 {
		zone = time.UTC
	}
	return momentValue(at.In(zone), typ)
}

func fromText(text string, field schema.Field, zone *time.Location) schema.Value {
	switch field.Type {
	case schema.Text:
		return schema.TextValue(text)
	case schema.Date, schema.Timestamp, schema.TimestampTZ:
		return parseMoment(text, field.Type, zone)
	case schema.JSON:
		if json.Valid([]byte(text)) {
			return schema.Value{Type: schema.JSON, Text: text}
		}
	case schema.Binary:
		return schema.BinaryValue([]byte(text))
	case schema.UUID:
		if len(text) == 32 {
			text = text[:8] + "-" + text[8:12] + "-" + text[12:16] + "-" + text[16:20] + "-" + text[20:]
		}
		fallthrough
	case schema.Boolean, schema.Time:
		value, _ := sqlexpr.Coerce(text, field.Type, zone) // it is NULL where it does not fit
		return value
	}
	return schema.Value{} // SQLite has made a number of any text that is one
}

// parseMoment reads the ISO 8601 forms that SQLite's own functions do. One with an offset is put on the zone's clock.
func parseMoment(text string, typ schema.Type, zone *time.Location) schema.Value {
	const day = len(time.DateOnly)
	if len(text) < day || text[4] != '-' || strings.HasPrefix(text, "0000") {
		return schema.Value{}
	}
	layouts := []string{time.DateTime, time.DateTime + "Z07:00", time.DateTime + " Z07:00", time.DateTime + "Z07", time.DateTime + "Z0700",
		"2006-01-02 15:04", "2006-01-02 15:04Z07:00"}
	if len(text) == day {
		layouts = []string{time.DateOnly}
	} else if text[day] == 'T' {
		text = text[:day] + " " + text[day+1:]
	}
	for _, layout := range layouts {
		home := zone
		if typ == schema.Date || typ == schema.Timestamp && !strings.Contains(layout, "Z") {
			home = time.UTC // the zone's clock skips some times, which must stay as they are
		}
		if at, err := time.ParseInLocation(layout, text, home); err == nil {
			if typ != schema.Date {
				at = at.In(home)
			}
			return momentValue(at, typ)
		}
	}
	return schema.Value{}
}

// momentValue is NULL for a date that has a time of day.
func momentValue(at time.Time, typ schema.Type) schema.Value {
	if hour, minute, second := at.Clock(); typ == schema.Date && hour+minute+second+at.Nanosecond() != 0 {
		return schema.Value{}
	}
	return schema.TimeValue(typ, at)
}
