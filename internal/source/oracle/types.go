package oracle

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// nativeOf spells a type from the catalog's figures. INTEGER is a NUMBER with a scale and no precision.
func nativeOf(name, precision, scale, length, collation string) string {
	switch {
	case name == "NUMBER" && scale != "":
		name = fmt.Sprintf("NUMBER(%s,%s)", cmp.Or(precision, "38"), scale)
	case strings.Contains(name, "CHAR"):
		name += "(" + length + ")"
	}
	if collation != "" && collation != "USING_NLS_COMP" && collation != "BINARY" {
		name += " COLLATE " + collation
	}
	return name
}

func baseType(native string) (name string, sizes []int) {
	spelled, _, _ := strings.Cut(native, " COLLATE ")
	return sqlsource.SplitType(spelled)
}

func fieldOf(name, native string, nullable bool) schema.Field {
	base, sizes := baseType(native)
	field := schema.Field{Name: name, Type: portable(base), Native: native, Nullable: nullable}
	if base == "number" && len(sizes) == 2 && sizes[1] <= 0 {
		field.Type = schema.Integer
	}
	return sqlsource.Sized(field, sizes, 0)
}

// resultField reads the names that the wire protocol has for types.
func resultField(column *sql.ColumnType) schema.Field {
	native := cmp.Or(map[string]string{
		"NCHAR": "VARCHAR2", "IBFloat": "BINARY_FLOAT", "IBDouble": "BINARY_DOUBLE", "TimeStampDTY": "TIMESTAMP(9)",
		"TimeStampTZ_DTY": "TIMESTAMP(9) WITH TIME ZONE", "TimeStampLTZ_DTY": "TIMESTAMP(9) WITH LOCAL TIME ZONE",
		"OCIClobLocator": "CLOB", "LongVarChar": "CLOB", "OCIBlobLocator": "BLOB", "LongRaw": "BLOB",
	}[column.DatabaseTypeName()], column.DatabaseTypeName())
	// A number that was computed has no real precision or scale.
	precision, scale, _ := column.DecimalSize()
	if native == "NUMBER" && precision > 0 && scale >= 0 && scale <= precision {
		native = fmt.Sprintf("NUMBER(%d,%d)", precision, scale)
	}
	return fieldOf(column.Name(), native, true)
}

func portable(base string) schema.Type {
	switch base {
	case "number", "float": // a FLOAT is a NUMBER
		return schema.Decimal
	case "binary_float", "binary_double":
		return schema.Float
	case "boolean":
		return schema.Boolean
	case "char", "nchar", "varchar2", "nvarchar2", "clob", "nclob":
		return schema.Text
	case "date", "timestamp": // a DATE has a time of day
		return schema.Timestamp
	case "timestamp with time zone", "timestamp with local time zone":
		return schema.TimestampTZ
	case "json":
		return schema.JSON
	case "raw", "blob":
		return schema.Binary
	}
	return schema.Other
}

type reader struct {
	unicode bool // the database's character set holds every national character
}

func (r reader) operand(field schema.Field) sqlexpr.Operand {
	base, _ := baseType(field.Native)
	switch base {
	case "char", "nchar", "varchar2", "nvarchar2":
		return sqlsource.Converted(field, r.exactText(base, field.Native))
	case "clob", "nclob":
		// A CLOB cannot be compared, and converting a long one is an error.
		whole := sqlexpr.Column{Name: field.Name, Of: schema.Text}
		typed := sqlsource.Over(field, "TO_CHAR($1)", schema.Text)
		return asLOB(sqlexpr.Operand{Field: field, Typed: typed, Written: whole})
	case "blob":
		return asLOB(sqlexpr.ColumnOperand(field))
	case "number":
		return numberOperand(field)
	case "binary_float":
		// As sqlsource.Widened, but Oracle's own text of 0.1 has nine digits.
		return sqlsource.Single(field, "COALESCE("+
			"CASE WHEN TO_BINARY_FLOAT(TO_CHAR($1, '9.99999EEEE') DEFAULT NULL ON CONVERSION ERROR) = $1"+
			" THEN TO_BINARY_DOUBLE(TO_CHAR($1, '9.99999EEEE')) END, TO_BINARY_DOUBLE($1))")
	case "boolean":
		return sqlsource.Converted(field, "TO_NUMBER($1)")
	case "date":
		return sqlsource.Converted(field, "CAST($1 AS TIMESTAMP)")
	case "timestamp with time zone", "timestamp with local time zone":
		return sqlsource.Converted(field, "FROM_TZ(SYS_EXTRACT_UTC($1), '+00:00')")
	case "json":
		return sqlsource.KnownByText(field, "JSON_SERIALIZE($1 RETURNING VARCHAR2 ERROR ON ERROR)")
	case "xmltype":
		return sqlsource.KnownByText(field, "XMLSERIALIZE(CONTENT $1 AS VARCHAR2(4000))")
	}
	if strings.HasPrefix(base, "interval") || strings.HasSuffix(field.Native, "ROWID") {
		return sqlsource.KnownByText(field, "CAST($1 AS VARCHAR2(4000))")
	}
	if field.Type == schema.Other && !strings.HasPrefix(base, "long") {
		return objectOperand(field)
	}
	return sqlexpr.ColumnOperand(field)
}

func asLOB(operand sqlexpr.Operand) sqlexpr.Operand {
	field := operand.Field
	operand.Large = true
	operand.Prefix = sqlsource.Over(field, fmt.Sprintf("DBMS_LOB.SUBSTR($1, %d, 1)", sqlexpr.PrefixLength), field.Type)
	operand.Length = sqlsource.Over(field, "DBMS_LOB.GETLENGTH($1)", schema.Integer)
	return operand
}

// objectOperand never selects the bare column, since the driver panics on a value of a type that it was not told of.
// The server refuses the text of most such types, so only checks for NULL can judge them.
func objectOperand(field schema.Field) sqlexpr.Operand {
	operand := sqlsource.KnownByText(field, "TO_CHAR($1)")
	operand.Placeholder = sqlsource.Over(field, "CASE WHEN $1 IS NOT NULL THEN '(object)' END", schema.Text)
	return operand
}

// numberOperand writes a decimal with all the places of its scale, as other engines do.
func numberOperand(field schema.Field) sqlexpr.Operand {
	operand := sqlexpr.ColumnOperand(field)
	if field.Scale > 0 && field.Scale <= field.Precision {
		wholeDigits := max(0, field.Precision-field.Scale-1)
		mask := "FM" + strings.Repeat("9", wholeDigits) + "0." + strings.Repeat("0", field.Scale)
		operand.Written = sqlsource.Over(field, "TO_CHAR($1, '"+mask+"')", schema.Text)
	}
	return operand
}

func (r reader) exactText(base, native string) string {
	text := "$1"
	if strings.Contains(native, " COLLATE ") {
		text += " COLLATE BINARY"
	}
	if strings.HasSuffix(base, "char") {
		text = fmt.Sprintf(sqlsource.UnpaddedButPresent, text)
	}
	if strings.HasPrefix(base, "n") && r.unicode {
		text = "TO_CHAR(" + text + ")"
	}
	return text
}
