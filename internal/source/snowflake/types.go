package snowflake

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func nativeOf(name, precision, scale, timeDigits string) string {
	switch {
	case name == "NUMBER", name == "FIXED":
		return fmt.Sprintf("NUMBER(%s,%s)", precision, scale)
	case strings.HasPrefix(name, "TIME") && timeDigits != "":
		return name + "(" + timeDigits + ")"
	}
	return name
}

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := sqlsource.SplitType(native)
	field := schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}
	if base == "number" && len(sizes) == 2 && sizes[1] == 0 {
		field.Type = schema.Integer
	}
	return sqlsource.Sized(field, sizes, 9)
}

func resultField(column *sql.ColumnType) schema.Field {
	precision, scale, _ := column.DecimalSize()
	native := nativeOf(column.DatabaseTypeName(), strconv.FormatInt(precision, 10), strconv.FormatInt(scale, 10), "")
	return fieldOf(column.Name(), native, true)
}

func portable(base string) schema.Type {
	switch base {
	case "number", "decfloat":
		return schema.Decimal
	case "float", "real":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "text":
		return schema.Text
	case "date":
		return schema.Date
	case "time":
		return schema.Time
	case "timestamp_ntz":
		return schema.Timestamp
	case "timestamp_ltz", "timestamp_tz":
		return schema.TimestampTZ
	case "uuid":
		return schema.UUID
	case "variant", "object", "map":
		return schema.JSON
	case "array":
		return schema.Array
	case "binary":
		return schema.Binary
	}
	return schema.Other
}

func operand(field schema.Field) sqlexpr.Operand {
	switch {
	case field.Type == schema.JSON, field.Type == schema.Array:
		return sqlsource.KnownByText(field, "TO_JSON(CAST($1 AS VARIANT))")
	case field.Type == schema.UUID:
		return sqlsource.Converted(field, "TO_VARCHAR($1)")
	case strings.HasPrefix(field.Native, "GEO"):
		return sqlsource.KnownByText(field, "ST_ASWKT($1)")
	case strings.HasPrefix(field.Native, "VECTOR"):
		return sqlsource.KnownByText(field, "TO_JSON(CAST($1 AS ARRAY))")
	}
	return sqlexpr.ColumnOperand(field)
}
