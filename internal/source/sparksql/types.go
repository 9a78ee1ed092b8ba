package sparksql

import (
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Field reads a type in either of Spark's spellings: bigint or long, array<int> or array.
func Field(name, native string, nullable bool) schema.Field {
	base, sizes := baseType(native)
	return sqlsource.Sized(schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}, sizes, 6)
}

func baseType(native string) (name string, sizes []int) {
	name, sizes = sqlsource.SplitType(native)
	name, _, _ = strings.Cut(name, " collate ")
	return name, sizes
}

func portable(base string) schema.Type {
	switch base {
	case "tinyint", "byte", "smallint", "short", "int", "integer", "bigint", "long":
		return schema.Integer
	case "decimal":
		return schema.Decimal
	case "float", "double":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "string", "char", "varchar":
		return schema.Text
	case "date":
		return schema.Date
	case "timestamp_ntz":
		return schema.Timestamp
	case "timestamp":
		return schema.TimestampTZ
	case "struct", "map", "variant":
		return schema.JSON
	case "array":
		return schema.Array
	case "binary":
		return schema.Binary
	}
	return schema.Other
}

// Operand gives the dialect what it expects: text that compares exactly, and floats that are doubles.
func Operand(field schema.Field) sqlexpr.Operand {
	base, _ := baseType(field.Native)
	text := "$1"
	if strings.Contains(strings.ToLower(field.Native), " collate ") {
		text = "$1 COLLATE UTF8_BINARY"
	}
	switch {
	case base == "char":
		return sqlsource.Converted(field, "rtrim("+text+")")
	case field.Type == schema.Text && text != "$1":
		return sqlsource.Converted(field, text)
	case base == "float":
		return sqlsource.Widened(field, "STRING", "FLOAT", "DOUBLE")
	case field.Type == schema.JSON, field.Type == schema.Array:
		return sqlsource.KnownByText(field, "to_json($1)")
	case field.Type == schema.Other:
		return sqlsource.KnownByText(field, "CAST($1 AS STRING)")
	}
	return sqlexpr.ColumnOperand(field)
}
