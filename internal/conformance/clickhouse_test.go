package conformance

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/clickhouse"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/testengine"
)

// clickHouseHost stores rows by their bytes, so that they do not depend on the dialect that is being tested.
// ClickHouse has no column for a clock time, a time of day or binary data, so a table with one is written inline.
func clickHouseHost(t *testing.T, engine *local.Engine) host {
	server := testengine.StartClickHouse(t)
	opened := sourcetest.Open(t, clickhouse.Connector, server.URL, source.Env{Local: engine})
	inline, tables := inlineHost(opened), 0
	types := map[schema.Type]string{
		schema.Integer: "Int64", schema.Float: "Float64", schema.Boolean: "Bool", schema.Text: "String", schema.JSON: "String",
		schema.Date: "Date32", schema.TimestampTZ: "DateTime64(6, 'Asia/Tokyo')", schema.UUID: "UUID",
	}
	return func(ctx context.Context, c *testCase, held *table) (source.Source, schema.Container, error) {
		isStorable := isWellTyped(held)
		for _, either := range []*table{&c.table, cmp.Or(c.Ref, held)} {
			for _, field := range either.Fields {
				isStorable = isStorable && (types[field.Type] != "" || field.Type == schema.Decimal)
			}
		}
		if !isStorable {
			return inline(ctx, c, held)
		}
		tables++
		name := cmp.Or(held.Title, fmt.Sprint("t", tables))
		columns := lists.Map(held.Fields, func(field schema.Field) string {
			kind := cmp.Or(types[field.Type], fmt.Sprintf("Decimal(%d, %d)", field.Precision, field.Scale))
			return dialect.ClickHouse.Quote(field.Name) + " Nullable(" + kind + ")"
		})
		statements := "CREATE TABLE " + dialect.ClickHouse.Quote(name) + " (" + strings.Join(columns, ", ") + ") ENGINE = Memory"
		for _, row := range held.Rows {
			statements += "; INSERT INTO " + dialect.ClickHouse.Quote(name) + " SELECT " + strings.Join(lists.Map(row, clickHouseCell), ", ")
		}
		server.Exec(t, statements)
		container, err := opened.Inspect(ctx, sourcetest.List(t, opened)[name])
		return opened, container, err
	}
}

func clickHouseCell(v schema.Value) string {
	switch v.Type {
	case "":
		return "NULL"
	case schema.TimestampTZ:
		return "toDateTime64('" + strings.TrimSuffix(v.Text, "Z") + "', 6, 'UTC')"
	}
	return fmt.Sprintf("unhex('%x')", v.Text)
}
