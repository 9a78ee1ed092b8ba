package local

import (
	"context"
	"fmt"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Described is a column of a query's result, or a member of a struct in one.
type Described struct {
	Field   schema.Field
	Members []Described
}

// Describe gives the columns of a query without running it.
func (c *Conn) Describe(ctx context.Context, sql string) ([]Described, error) {
	var columns []Described
	err := c.run(ctx, func() error {
		statement, err := c.prepare(sql)
		if err != nil {
			return err
		}
		defer duckdb.DestroyPrepare(&statement)
		for i := range duckdb.PreparedStatementColumnCount(statement) {
			name := duckdb.PreparedStatementColumnName(statement, i)
			columns = append(columns, describe(name, duckdb.PreparedStatementColumnLogicalType(statement, i)))
		}
		return nil
	})
	return columns, err
}

// describe takes over the logical type, and destroys it.
func describe(name string, logical duckdb.LogicalType) Described {
	defer duckdb.DestroyLogicalType(&logical)
	kind := duckdb.GetTypeId(logical)
	field := knownType(kind)
	field.Name, field.Nullable = name, true
	var members []Described
	switch {
	case kind == duckdb.TypeDecimal:
		field.Precision, field.Scale = int(duckdb.DecimalWidth(logical)), int(duckdb.DecimalScale(logical))
		field.Native = fmt.Sprintf("DECIMAL(%d,%d)", field.Precision, field.Scale)
	case kind == duckdb.TypeStruct:
		for i := range duckdb.StructTypeChildCount(logical) {
			child := duckdb.StructTypeChildName(logical, i)
			members = append(members, describe(child, duckdb.StructTypeChildType(logical, i)))
		}
	case duckdb.LogicalTypeGetAlias(logical) == "JSON":
		field.Type, field.Native = schema.JSON, "JSON"
	}
	return Described{field, members}
}

// AsText spells the text of a column whose portable type is opaque. Nested values are written as JSON.
func AsText(column string, typ schema.Type) string {
	if typ == schema.JSON || typ == schema.Array {
		column = "to_json(" + column + ")"
	}
	return "CAST(" + column + " AS VARCHAR)"
}

func portableType(kind duckdb.Type) schema.Type { return knownType(kind).Type }

func knownType(kind duckdb.Type) schema.Field {
	field, known := map[duckdb.Type]schema.Field{
		duckdb.TypeBoolean:       {Type: schema.Boolean, Native: "BOOLEAN"},
		duckdb.TypeTinyInt:       {Type: schema.Integer, Native: "TINYINT"},
		duckdb.TypeSmallInt:      {Type: schema.Integer, Native: "SMALLINT"},
		duckdb.TypeInteger:       {Type: schema.Integer, Native: "INTEGER"},
		duckdb.TypeBigInt:        {Type: schema.Integer, Native: "BIGINT"},
		duckdb.TypeHugeInt:       {Type: schema.Integer, Native: "HUGEINT"},
		duckdb.TypeUTinyInt:      {Type: schema.Integer, Native: "UTINYINT"},
		duckdb.TypeUSmallInt:     {Type: schema.Integer, Native: "USMALLINT"},
		duckdb.TypeUInteger:      {Type: schema.Integer, Native: "UINTEGER"},
		duckdb.TypeUBigInt:       {Type: schema.Integer, Native: "UBIGINT"},
		duckdb.TypeDecimal:       {Type: schema.Decimal},
		duckdb.TypeFloat:         {Type: schema.Float, Native: "FLOAT"},
		duckdb.TypeDouble:        {Type: schema.Float, Native: "DOUBLE"},
		duckdb.TypeVarchar:       {Type: schema.Text, Native: "VARCHAR"},
		duckdb.TypeSQLNull:       {Type: schema.Text, Native: "NULL", Untyped: true},
		duckdb.TypeEnum:          {Type: schema.Text, Native: "ENUM"},
		duckdb.TypeBlob:          {Type: schema.Binary, Native: "BLOB"},
		duckdb.TypeUUID:          {Type: schema.UUID, Native: "UUID"},
		duckdb.TypeDate:          {Type: schema.Date, Native: "DATE"},
		duckdb.TypeTime:          {Type: schema.Time, Native: "TIME", Scale: 6},
		duckdb.TypeTimeNS:        {Type: schema.Time, Native: "TIME_NS", Scale: 9},
		duckdb.TypeTimestampS:    {Type: schema.Timestamp, Native: "TIMESTAMP_S"},
		duckdb.TypeTimestampMS:   {Type: schema.Timestamp, Native: "TIMESTAMP_MS", Scale: 3},
		duckdb.TypeTimestamp:     {Type: schema.Timestamp, Native: "TIMESTAMP", Scale: 6},
		duckdb.TypeTimestampNS:   {Type: schema.Timestamp, Native: "TIMESTAMP_NS", Scale: 9},
		duckdb.TypeTimestampTZ:   {Type: schema.TimestampTZ, Native: "TIMESTAMPTZ", Scale: 6},
		duckdb.TypeTimestampTZNS: {Type: schema.TimestampTZ, Native: "TIMESTAMPTZ_NS", Scale: 9},
		duckdb.TypeTimeTZ:        {Type: schema.Other, Native: "TIMETZ"},
		duckdb.TypeInterval:      {Type: schema.Other, Native: "INTERVAL"},
		duckdb.TypeStruct:        {Type: schema.JSON, Native: "STRUCT"},
		duckdb.TypeMap:           {Type: schema.JSON, Native: "MAP"},
		duckdb.TypeVariant:       {Type: schema.JSON, Native: "VARIANT"},
		duckdb.TypeList:          {Type: schema.Array, Native: "LIST"},
		duckdb.TypeArray:         {Type: schema.Array, Native: "ARRAY"},
	}[kind]
	if !known {
		field.Type = schema.Other
	}
	return field
}
