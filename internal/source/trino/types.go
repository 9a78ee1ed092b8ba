package trino

import (
	"database/sql"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := sqlsource.SplitType(native)
	return sqlsource.Sized(schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}, sizes, 3)
}

func resultField(column *sql.ColumnType) schema.Field {
	field := fieldOf(column.Name(), strings.ToLower(column.DatabaseTypeName()), true)
	precision, scale, sized := column.DecimalSize()
	if !sized {
		return field
	}
	if field.Type == schema.Decimal {
		field.Native = fmt.Sprintf("decimal(%d,%d)", precision, scale)
	}
	return sqlsource.Sized(field, []int{int(precision), int(scale)}, 0)
}

func portable(base string) schema.Type {
	switch base {
	case "tinyint", "smallint", "integer", "bigint":
		return schema.Integer
	case "decimal":
		return schema.Decimal
	case "real", "double":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "char", "varchar":
		return schema.Text
	case "date":
		return schema.Date
	case "time":
		return schema.Time
	case "timestamp":
		return schema.Timestamp
	case "timestamp with time zone":
		return schema.TimestampTZ
	case "uuid":
		return schema.UUID
	case "json", "map", "row":
		return schema.JSON
	case "array":
		return schema.Array
	case "varbinary":
		return schema.Binary
	}
	return schema.Other
}

// unwritable matches a nested type with a part that Trino cannot turn into JSON.
var unwritable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ (](?:char\(|time\(|time zone|interval |(?:varbinary|uuid|ipaddress)[,)])`)
})

func operand(field schema.Field) sqlexpr.Operand {
	base, _ := sqlsource.SplitType(field.Native)
	nested := field.Type == schema.JSON || field.Type == schema.Array
	switch {
	case base == "char":
		return sqlsource.Converted(field, "rtrim(CAST($1 AS VARCHAR), ' ')")
	case base == "real":
		return sqlsource.Widened(field, "VARCHAR", "REAL", "DOUBLE")
	case nested && !unwritable().MatchString(field.Native):
		return sqlsource.KnownByText(field, "CASE WHEN $1 IS NOT NULL THEN json_format(CAST($1 AS JSON)) END")
	case base == "geometry":
		return sqlsource.KnownByText(field, "ST_AsText($1)")
	case base == "time with time zone", base == "ipaddress", strings.HasPrefix(base, "interval"):
		return sqlsource.KnownByText(field, "CAST($1 AS VARCHAR)")
	}
	return sqlexpr.ColumnOperand(field)
}
