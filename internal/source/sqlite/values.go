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

// faces are the forms in which a stored value is copied.
type faces struct {
	// typed has the field's type, and is NULL where the value does not fit.
	typed schema.Value
	// written is the value as it is stored, and NULL where that is the text of unrounded or of typed.
	written schema.Value
	// unrounded is the canonical text of a value of which the embedded engine lacks digits, and else NULL.
	unrounded schema.Value
}

// mayBeRounded reports whether SQLite can hold values of a type with more digits than the embedded engine does.
func mayBeRounded(typ schema.Type) bool {
	return typ == schema.Decimal || typ == schema.Time || typ == schema.Timestamp || typ == schema.TimestampTZ
}

// convert reads a stored value as the field's type.
func convert(cell any, field schema.Field, zone *time.Location) (f faces) {
	switch cell := cell.(type) {
	case nil:
		return f
	case int64:
		stored := schema.IntValue(cell)
		if field.Type == schema.Decimal && field.Scale == 0 { // else it would be written with the places of other rows
			return faces{typed: padded(stored.Text, 0), written: stored}
		}
		return unlessMisfit(fromInteger(stored, cell, field, zone), stored)
	case float64:
		if field.Type == schema.Decimal && math.Abs(cell) < largestExact {
			return decimalOf(cell, field.Scale)
		}
		stored := schema.FloatValue(cell)
		return unlessMisfit(fromFloat(stored, cell, field, zone), stored)
	case []byte:
		if field.Type == schema.UUID && len(cell) == 16 {
			return faces{typed: fromText(schema.BinaryValue(cell).Text[len("0x"):], field, zone)}
		}
		if field.Type == schema.Binary || field.Type == schema.Text {
			return faces{typed: schema.BinaryValue(cell)}
		}
		return faces{written: schema.BinaryValue(cell)}
	}
	text, _ := cell.(string)
	if f.typed = fromText(text, field, zone); f.typed.IsNull() || f.typed.Text != text {
		f.written = schema.TextValue(text)
	}
	if mayBeRounded(field.Type) && placesOf(strings.TrimSuffix(f.typed.Text, "Z")) > microsecondPlaces {
		f.unrounded = schema.TextValue(f.typed.Text)
	}
	return f
}

const microsecondPlaces = 6

func unlessMisfit(typed, stored schema.Value) faces {
	if typed.IsNull() {
		return faces{written: stored}
	}
	return faces{typed: typed}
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
	case field.Type == schema.Float && !fitsFloat(n):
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
	switch {
	case field.Type == schema.Float, field.Type == schema.Text, field.Type == schema.JSON:
		return stored
	case field.Type.IsTemporal():
		return fromEpoch(f, field.Type, zone)
	case field.Type == schema.Integer && f == math.Trunc(f) && math.Abs(f) < largestExact:
		return schema.Value{Type: schema.Integer, Text: strconv.FormatFloat(f, 'f', 0, 64)}
	}
	return schema.Value{}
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
		at = time.UnixMilli(int64(number)).Add(time.Duration(math.Round(math.Mod(number, 1)*1e3)) * time.Microsecond)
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
	layouts := []string{time.DateTime, time.DateTime + "Z07:00", time.DateTime + " Z07:00",
		time.DateTime + "Z07", time.DateTime + "Z0700",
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
