// Package schema is the engine-neutral model of data: types, values, fields and containers.
package schema

// Type is a portable field type.
type Type string

// The portable types.
const (
	Integer     Type = "integer"
	Decimal     Type = "decimal"
	Float       Type = "float"
	Boolean     Type = "boolean"
	Text        Type = "text"
	Date        Type = "date"
	Time        Type = "time"
	Timestamp   Type = "timestamp"   // a clock time in the datastore's zone
	TimestampTZ Type = "timestamptz" // an instant
	UUID        Type = "uuid"
	JSON        Type = "json" // also structs and maps
	Array       Type = "array"
	Binary      Type = "binary"
	Other       Type = "other" // known only by its text
)

// Types lists every portable type.
func Types() []Type {
	return []Type{
		Integer, Decimal, Float, Boolean, Text, Date, Time, Timestamp, TimestampTZ, UUID, JSON, Array, Binary, Other,
	}
}

// IsNumeric reports whether values of t are numbers.
func (t Type) IsNumeric() bool { return t == Integer || t == Decimal || t == Float }

// IsTemporal reports whether values of t are points on the calendar.
func (t Type) IsTemporal() bool { return t == Date || t == Timestamp || t == TimestampTZ }

// IsOpaque reports whether values of t are compared by their text, for want of a portable equality.
func (t Type) IsOpaque() bool { return t == JSON || t == Array || t == Binary || t == Other }
