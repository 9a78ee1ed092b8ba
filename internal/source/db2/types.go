package db2

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// nativeOf spells a type from the catalog's figures. Characters with no code page are bytes.
func nativeOf(name, length, scale, codePage string) string {
	switch name = strings.TrimSpace(name); name {
	case "DECIMAL":
		return name + "(" + length + "," + scale + ")"
	case "TIMESTAMP":
		return name + "(" + scale + ")"
	case "CHARACTER", "VARCHAR":
		if codePage == "0" {
			return name + "(" + length + ") FOR BIT DATA"
		}
		return name + "(" + length + ")"
	}
	return name
}

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := sqlsource.SplitType(native)
	return sqlsource.Sized(schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}, sizes, 0)
}

func portable(base string) schema.Type {
	switch base {
	case "smallint", "integer", "bigint":
		return schema.Integer
	case "decimal", "decfloat":
		return schema.Decimal
	case "real", "double":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "character", "varchar", "long varchar", "clob", "graphic", "vargraphic", "dbclob":
		return schema.Text
	case "date":
		return schema.Date
	case "time":
		return schema.Time
	case "timestamp":
		return schema.Timestamp
	case "binary", "varbinary", "blob", "character for bit data", "varchar for bit data":
		return schema.Binary
	}
	return schema.Other
}

type reader struct{ emptyIsNull bool }

func (r reader) operand(field schema.Field) sqlexpr.Operand {
	unpadded := "RTRIM($1)"
	if r.emptyIsNull {
		unpadded = fmt.Sprintf(sqlsource.UnpaddedButPresent, "$1")
	}
	switch base, _ := sqlsource.SplitType(field.Native); base {
	case "character":
		return sqlsource.Converted(field, unpadded)
	case "graphic":
		return sqlsource.Converted(field, "VARCHAR("+unpadded+")")
	case "vargraphic":
		return sqlsource.Converted(field, "VARCHAR($1)")
	case "real":
		return sqlsource.Widened(field, "VARCHAR(30)", "REAL", "DOUBLE")
	case "decfloat":
		return withoutNaN(field)
	case "boolean":
		return sqlsource.Converted(field, "CAST($1 AS SMALLINT)")
	case "character for bit data", "varchar for bit data":
		return sqlsource.Converted(field, "VARBINARY($1)")
	case "xml":
		return sqlsource.KnownByText(field, "XMLSERIALIZE($1 AS CLOB(16M))")
	}
	return sqlexpr.ColumnOperand(field)
}

// withoutNaN makes a DECFLOAT's NaN a misfit. Db2 ranks it above every number, so it would pass a lower bound.
func withoutNaN(field schema.Field) sqlexpr.Operand {
	const ifNaN = "CASE WHEN COMPARE_DECFLOAT($1, $1) = 3 THEN "
	read := sqlexpr.ColumnOperand(field)
	read.Typed = sqlsource.Over(field, ifNaN+"NULL ELSE $1 END", field.Type)
	read.Fits = sqlsource.Over(field, ifNaN+"0 ELSE 1 END", schema.Boolean)
	return read
}
