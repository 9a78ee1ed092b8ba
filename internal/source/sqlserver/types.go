package sqlserver

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// nativeOf spells a type from the catalog's figures. A length is in bytes, and -1 for max.
func nativeOf(name string, length, precision, scale int) string {
	switch name {
	case "decimal", "numeric":
		return fmt.Sprintf("%s(%d,%d)", name, precision, scale)
	case "time", "datetime2", "datetimeoffset":
		return fmt.Sprintf("%s(%d)", name, scale)
	case "char", "varchar", "binary", "varbinary", "nchar", "nvarchar":
		if length < 0 {
			return name + "(max)"
		}
		if strings.HasPrefix(name, "n") {
			length /= 2
		}
		return fmt.Sprintf("%s(%d)", name, length)
	}
	return name
}

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := sqlsource.SplitType(native)
	switch base {
	case "money", "smallmoney":
		sizes = []int{19, 4}
	case "datetime":
		sizes = []int{3}
	}
	return sqlsource.Sized(schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}, sizes, 0)
}

func resultField(column *sql.ColumnType) schema.Field {
	precision, scale, _ := column.DecimalSize()
	native := nativeOf(strings.ToLower(column.DatabaseTypeName()), -1, int(precision), int(scale))
	return fieldOf(column.Name(), native, true)
}

func portable(base string) schema.Type {
	switch base {
	case "tinyint", "smallint", "int", "bigint":
		return schema.Integer
	case "decimal", "numeric", "money", "smallmoney":
		return schema.Decimal
	case "real", "float":
		return schema.Float
	case "bit":
		return schema.Boolean
	case "char", "varchar", "nchar", "nvarchar", "text", "ntext", "sysname":
		return schema.Text
	case "date":
		return schema.Date
	case "time":
		return schema.Time
	case "datetime", "datetime2", "smalldatetime":
		return schema.Timestamp
	case "datetimeoffset":
		return schema.TimestampTZ
	case "uniqueidentifier":
		return schema.UUID
	case "json":
		return schema.JSON
	case "binary", "varbinary", "image", "timestamp": // the last is a row version
		return schema.Binary
	}
	return schema.Other
}

func operand(field schema.Field) sqlexpr.Operand {
	const asText = "CAST($1 AS nvarchar(max))"
	switch base, _ := sqlsource.SplitType(field.Native); base {
	case "char", "nchar":
		return sqlsource.Converted(field, "RTRIM($1)")
	case "text", "ntext":
		return sqlsource.Converted(field, asText)
	case "real":
		return sqlsource.Widened(field, "varchar(30)", "real", "float")
	case "money", "smallmoney":
		return sqlsource.Converted(field, "CAST($1 AS decimal(19, 4))")
	case "datetime", "smalldatetime":
		return sqlsource.Converted(field, "CAST($1 AS datetime2(3))")
	case "uniqueidentifier":
		return sqlsource.Converted(field, "LOWER(CAST($1 AS nchar(36)))")
	case "image", "timestamp":
		return sqlsource.Converted(field, "CAST($1 AS varbinary(max))")
	}
	if field.Type == schema.JSON || field.Type == schema.Other {
		return sqlsource.KnownByText(field, asText)
	}
	return sqlexpr.ColumnOperand(field)
}
