package redshift

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const byteaOID, geometryOID, geographyOID, superOID, varbyteOID = pgtype.ByteaOID, 3000, 3001, 4000, 6551

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := sqlsource.SplitType(native)
	return sqlsource.Sized(schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}, sizes, 6)
}

// portable also knows Hive's names, which external tables have.
func portable(base string) schema.Type {
	switch base {
	case "smallint", "integer", "bigint", "tinyint", "int":
		return schema.Integer
	case "numeric", "decimal":
		return schema.Decimal
	case "real", "double precision", "float", "double":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "character", "character varying", "char", "varchar", "bpchar", "text", "string", "name":
		return schema.Text
	case "date":
		return schema.Date
	case "time without time zone":
		return schema.Time
	case "timestamp without time zone", "timestamp":
		return schema.Timestamp
	case "timestamp with time zone":
		return schema.TimestampTZ
	case "super":
		return schema.JSON
	case "binary varying", "varbyte", "binary":
		return schema.Binary
	}
	return schema.Other
}

// isNested tells the columns of an external table that a query cannot select whole.
func isNested(native string) bool { return strings.Contains(native, "<") }

func resultField(column pgconn.FieldDescription) schema.Field {
	native := map[uint32]string{
		pgtype.Int2OID: "smallint", pgtype.Int4OID: "integer", pgtype.Int8OID: "bigint", pgtype.NumericOID: "numeric",
		pgtype.Float4OID: "real", pgtype.Float8OID: "double precision", pgtype.BoolOID: "boolean",
		pgtype.BPCharOID: "character", pgtype.VarcharOID: "character varying",
		pgtype.TextOID: "text", pgtype.UnknownOID: "text",
		pgtype.DateOID: "date", pgtype.TimeOID: "time without time zone",
		pgtype.TimestampOID: "timestamp without time zone", pgtype.TimestamptzOID: "timestamp with time zone",
		superOID: "super", varbyteOID: "varbyte", geometryOID: "geometry", geographyOID: "geography",
	}[column.DataTypeOID]
	// The modifier holds the precision and the scale in two halves, after a header of four bytes.
	if digits := column.TypeModifier - 4; native == "numeric" && digits > 0 {
		native = fmt.Sprintf("numeric(%d,%d)", digits>>16, digits&0xFFFF)
	}
	return fieldOf(column.Name, cmp.Or(native, fmt.Sprint("type ", column.DataTypeOID)), true)
}

func operand(field schema.Field) sqlexpr.Operand {
	switch base, _ := sqlsource.SplitType(field.Native); base {
	case "character", "char", "bpchar":
		return sqlsource.Converted(field, "rtrim(CAST($1 AS VARCHAR(4096)), ' ')")
	case "real", "float":
		return sqlsource.Widened(field, "VARCHAR", "REAL", "DOUBLE PRECISION")
	case "super":
		return sqlsource.KnownByText(field, "CASE WHEN $1 IS NOT NULL THEN json_serialize($1) END")
	case "geometry", "geography":
		return sqlsource.KnownByText(field, "ST_AsText($1)")
	}
	return sqlexpr.ColumnOperand(field)
}
