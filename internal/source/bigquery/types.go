package bigquery

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

type tableSchema struct{ Fields []column }

type column struct {
	Name, Type, Mode string
	Precision, Scale string
}

func fieldOf(c column) schema.Field {
	field := schema.Field{Name: c.Name, Type: portable(c.Type), Native: c.Type, Nullable: c.Mode != "REQUIRED"}
	switch {
	case c.Mode == "REPEATED":
		field.Type, field.Native = schema.Array, "ARRAY<"+c.Type+">"
	case field.Type == schema.Decimal && c.Precision != "":
		field.Precision, field.Scale = sqlsource.Int(c.Precision), sqlsource.Int(c.Scale)
		field.Native = fmt.Sprintf("%s(%d, %d)", c.Type, field.Precision, field.Scale)
	case c.Type == "NUMERIC":
		field.Precision, field.Scale = 38, 9
	case field.Type != schema.Decimal:
		field = sqlsource.Sized(field, nil, 6)
	}
	return field
}

// portable knows both the API's names and those of GoogleSQL.
func portable(name string) schema.Type {
	switch name {
	case "INTEGER", "INT64":
		return schema.Integer
	case "NUMERIC", "BIGNUMERIC":
		return schema.Decimal
	case "FLOAT", "FLOAT64":
		return schema.Float
	case "BOOLEAN", "BOOL":
		return schema.Boolean
	case "STRING":
		return schema.Text
	case "BYTES":
		return schema.Binary
	case "DATE":
		return schema.Date
	case "TIME":
		return schema.Time
	case "DATETIME":
		return schema.Timestamp
	case "TIMESTAMP":
		return schema.TimestampTZ
	case "JSON", "RECORD", "STRUCT":
		return schema.JSON
	}
	return schema.Other
}

func operand(field schema.Field) sqlexpr.Operand {
	switch {
	case field.Type == schema.Text:
		// A collation would make it compare loosely.
		return sqlsource.Converted(field, "collate($1, '')")
	case field.Type == schema.JSON, field.Type == schema.Array:
		return sqlsource.KnownByText(field, "CASE WHEN $1 IS NOT NULL THEN to_json_string($1) END")
	case field.Native == "GEOGRAPHY":
		return sqlsource.KnownByText(field, "st_astext($1)")
	case field.Type == schema.Other:
		return sqlsource.KnownByText(field, "CAST($1 AS STRING)")
	}
	return sqlexpr.ColumnOperand(field)
}

// member reads a member of a record or a document as text, which a check may read as any type.
func member(
	ctx context.Context, s source.Session, from sqlexpr.From, parent schema.Field, path []string,
) (sqlexpr.Operand, bool) {
	if strings.ContainsAny(strings.Join(path, ""), "\"\\'\n\r") {
		return sqlexpr.Operand{}, false
	}
	args := []sqlexpr.Expr{operand(parent).Typed, sqlexpr.Str(`$."` + strings.Join(path, `"."`) + `"`)}
	const template = "coalesce(json_value($1, $2), nullif(json_query($1, $2), 'null'))"
	text := sqlexpr.Native{SQL: template, Args: args, Of: schema.Text}
	if source.IsMisspelt(ctx, s, from, args[0], text) {
		return sqlexpr.Operand{}, false
	}
	name := parent.Name + "." + strings.Join(path, ".")
	field := schema.Field{Name: name, Type: schema.Text, Untyped: true, Nullable: true, Parent: parent.Name}
	return sqlexpr.Operand{Field: field, Typed: text, Written: text}, true
}

// cell reads a value of a result. The API writes each as text, but for nested ones.
func cell(value any, of column) any {
	text, isText := value.(string)
	switch {
	case value == nil:
		return nil
	case !isText:
		nested, _ := json.Marshal(value) // it was decoded from JSON
		return string(nested)
	case of.Type == "DATETIME":
		return strings.Replace(text, "T", " ", 1)
	case of.Type == "TIMESTAMP":
		if microseconds, err := strconv.ParseInt(text, 10, 64); err == nil {
			return time.UnixMicro(microseconds).UTC()
		}
	case of.Type == "BYTES":
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			return data
		}
	}
	return text
}
