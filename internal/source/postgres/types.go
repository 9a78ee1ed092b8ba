package postgres

import (
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// fieldOf reads a native type: what format_type gives, then notes in brackets such as " (enum)".
func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := baseType(native)
	field := schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}
	switch {
	case strings.Contains(native, " (enum)"), strings.Contains(native, " (citext)"):
		field.Type = schema.Text
	case base == "money":
		sizes = []int{19, 2}
	}
	return sqlsource.Sized(field, sizes, 6)
}

func baseType(native string) (name string, sizes []int) {
	spelled, _, _ := strings.Cut(native, " (")
	return sqlsource.SplitType(spelled)
}

func portable(base string) schema.Type {
	switch base {
	case "smallint", "integer", "bigint", "oid":
		return schema.Integer
	case "numeric", "money":
		return schema.Decimal
	case "real", "double precision":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "text", "character varying", "character", "bpchar", "name", `"char"`, "citext":
		return schema.Text
	case "date":
		return schema.Date
	case "time without time zone":
		return schema.Time
	case "timestamp without time zone":
		return schema.Timestamp
	case "timestamp with time zone":
		return schema.TimestampTZ
	case "uuid":
		return schema.UUID
	case "json", "jsonb":
		return schema.JSON
	case "bytea":
		return schema.Binary
	}
	if strings.HasSuffix(base, "[]") {
		return schema.Array
	}
	return schema.Other
}

// operand gives the dialect what it expects: text that compares exactly, and floats that are doubles.
func operand(field schema.Field) sqlexpr.Operand {
	base, _ := baseType(field.Native)
	isText := base == "text" || base == "character varying"
	plainText := isText && !strings.Contains(field.Native, " (nondeterministic)")
	switch {
	case field.Type == schema.Text && !plainText:
		text := sqlsource.Converted(field, `CAST($1 AS text) COLLATE "default"`)
		if base == "character" {
			text.Stored = sqlexpr.ColumnOf(field)
		}
		return text
	case base == "real":
		// Widened directly, 0.1 would become 0.10000000149.
		return sqlsource.Single(field, "CAST(CAST($1 AS text) AS double precision)")
	case base == "money":
		return sqlsource.Converted(field, "CAST($1 AS numeric)")
	case base == "oid":
		return sqlsource.Converted(field, "CAST($1 AS bigint)")
	case base == "inet":
		return sqlsource.KnownByText(field, "abbrev($1)")
	case field.Type == schema.Other, field.Type == schema.Array:
		opaque := sqlsource.KnownByText(field, `CAST($1 AS text) COLLATE "default"`)
		if field.Type == schema.Other && (base == "interval" || strings.HasPrefix(base, "interval ")) {
			const microseconds = "round(CAST(extract(EPOCH FROM $1) AS numeric) * 1000000)"
			opaque.Span = sqlsource.Over(field, microseconds, schema.Integer)
		}
		return opaque
	}
	return sqlexpr.ColumnOperand(field)
}
