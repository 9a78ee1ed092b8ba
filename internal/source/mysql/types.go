package mysql

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := baseType(native)
	field := schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}
	if native == "tinyint(1)" || native == "bit(1)" {
		field.Type = schema.Boolean
	}
	return sqlsource.Sized(field, sizes, 0)
}

func resultField(column *sql.ColumnType) schema.Field {
	native := strings.TrimPrefix(strings.ToLower(column.DatabaseTypeName()), "unsigned ")
	if precision, scale, sized := column.DecimalSize(); sized && native == "decimal" {
		native = fmt.Sprintf("decimal(%d,%d)", precision, scale)
	} else if sized && strings.Contains(native, "time") {
		native = fmt.Sprintf("%s(%d)", native, min(scale, 6))
	}
	return fieldOf(column.Name(), native, true)
}

// baseType leaves out words such as unsigned.
func baseType(native string) (name string, sizes []int) {
	name, sizes = sqlsource.SplitType(native)
	name, _, _ = strings.Cut(name, " ")
	return name, sizes
}

func portable(base string) schema.Type {
	switch base {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit":
		return schema.Integer
	case "decimal":
		return schema.Decimal
	case "float", "double":
		return schema.Float
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		return schema.Text
	case "date":
		return schema.Date
	case "time":
		return schema.Time
	case "datetime":
		return schema.Timestamp
	case "timestamp":
		return schema.TimestampTZ
	case "uuid":
		return schema.UUID
	case "json":
		return schema.JSON
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector":
		return schema.Binary
	}
	return schema.Other
}

const asText = "CAST($1 AS CHAR)"

func operand(field schema.Field) sqlexpr.Operand {
	base, _ := baseType(field.Native)
	switch {
	case field.Type.IsTemporal():
		return misfitting(field, "$1", "MONTH($1) > 0 AND DAYOFMONTH($1) BETWEEN 1 AND DAYOFMONTH(LAST_DAY($1))")
	case base == "tinyint" && field.Type == schema.Boolean:
		flag := misfitting(field, "$1 = 1", "$1 IN (0, 1)")
		flag.Stored = sqlsource.Over(field, "$1 + 0", schema.Integer) // MySQL would load the word true as 0
		return flag
	case field.Type == schema.Boolean:
		return sqlsource.Converted(field, "CAST($1 AS UNSIGNED) = 1")
	case base == "bit", base == "year":
		return sqlsource.Converted(field, "CAST($1 AS UNSIGNED)")
	case base == "float":
		return sqlsource.Widened(field, "CHAR", "FLOAT", "DOUBLE")
	case strings.HasSuffix(field.Native, " zerofill"):
		return sqlsource.Converted(field, "$1 + 0")
	case base == "enum", base == "set", base == "uuid":
		return sqlsource.Converted(field, asText)
	case strings.Contains(base, "geom"),
		strings.HasSuffix(base, "point"), strings.HasSuffix(base, "linestring"), strings.HasSuffix(base, "polygon"):
		return sqlsource.KnownByText(field, "ST_AsText($1)")
	case field.Type == schema.Other:
		return sqlsource.KnownByText(field, asText)
	}
	return sqlexpr.ColumnOperand(field)
}

// misfitting is the operand of a column that can hold more than its type allows: a zero date, or 2 for a boolean.
// It never asks whether the bare column IS NULL, which in a WHERE also holds for the zero date.
func misfitting(field schema.Field, value, valid string) sqlexpr.Operand {
	typed := sqlsource.Over(field, "CASE WHEN "+valid+" THEN "+value+" END", field.Type)
	written := sqlexpr.Native{
		SQL: "coalesce($2, " + asText + ")", Presence: "$1 + 0",
		Args: []sqlexpr.Expr{sqlexpr.ColumnOf(field), sqlexpr.AsText(typed)}, Of: schema.Text,
	}
	fits := sqlsource.Over(field, "("+valid+") IS TRUE OR ($1 + 0) IS NULL", schema.Boolean)
	return sqlexpr.Operand{Field: field, Typed: typed, Written: written, Fits: fits}
}
