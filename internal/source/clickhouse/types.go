package clickhouse

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// unwrap takes off the wrappers that change how a type is stored, and gives its name and its arguments.
func unwrap(native string) (name, arguments string, nullable bool) {
	for {
		name, arguments, _ = strings.Cut(native, "(")
		arguments = strings.TrimSuffix(arguments, ")")
		switch name {
		case "Nullable":
			native, nullable = arguments, true
		case "LowCardinality":
			native = arguments
		case "SimpleAggregateFunction":
			_, native, _ = strings.Cut(arguments, ", ")
		default:
			return name, arguments, nullable || name == "Dynamic" || name == "Variant"
		}
	}
}

func fieldOf(name, native string) schema.Field {
	base, arguments, nullable := unwrap(native)
	first, second, _ := strings.Cut(arguments, ", ")
	field := schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}
	return sqlsource.Sized(field, []int{sqlsource.Int(first), sqlsource.Int(second)}, 0)
}

func portable(base string) schema.Type {
	switch base {
	case "Int8", "Int16", "Int32", "Int64", "Int128", "Int256",
		"UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "UInt256":
		return schema.Integer
	case "Decimal":
		return schema.Decimal
	case "Float32", "Float64", "BFloat16":
		return schema.Float
	case "Bool":
		return schema.Boolean
	case "String", "FixedString", "Enum8", "Enum16":
		return schema.Text
	case "Date", "Date32":
		return schema.Date
	case "DateTime", "DateTime64":
		return schema.TimestampTZ
	case "UUID":
		return schema.UUID
	case "Map", "Tuple", "JSON":
		return schema.JSON
	case "Array":
		return schema.Array
	}
	return schema.Other
}

func operand(field schema.Field) sqlexpr.Operand {
	switch base, _, _ := unwrap(field.Native); {
	case base == "FixedString": // it is padded with NULs, and often holds a hash
		return sqlsource.Converted(field, "if(isValidUTF8($1), CAST($1 AS Nullable(String)), concat('0x', hex($1)))")
	case strings.HasPrefix(base, "Enum"), base == "UUID": // neither sorts as its text does
		return sqlsource.Converted(field, "toString($1)")
	case field.Type == schema.Float && base != "Float64": // widened directly, 0.1 would become 0.10000000149
		return sqlsource.Single(field, "toFloat64(toString($1))")
	case base == "Date": // its own type ends in 2149, and wraps
		return sqlsource.Converted(field, "toDate32($1)")
	case field.Type == schema.TimestampTZ:
		return sqlsource.Converted(field, fmt.Sprintf("toDateTime64($1, %d, 'UTC')", max(6, field.Scale)))
	case field.Type == schema.Decimal:
		column := sqlexpr.ColumnOperand(field)
		column.Written = sqlsource.Over(field, fmt.Sprintf("toDecimalString($1, %d)", field.Scale), schema.Text)
		return column
	case field.Type == schema.JSON, field.Type == schema.Array:
		return sqlsource.KnownByText(field, "toJSONString($1)")
	case field.Type == schema.Other:
		return sqlsource.KnownByText(field, "CASE WHEN $1 IS NOT NULL THEN toString($1) END")
	}
	return sqlexpr.ColumnOperand(field)
}
