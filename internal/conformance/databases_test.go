package conformance

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/testengine"
)

// server says how to make tables on a database server. It sends values as parameters, so that the rows do not
// depend on the dialect that is being tested.
type server struct {
	connector source.Connector
	database  func(testing.TB) *testengine.Database
	setup     string
	quote     string
	types     map[string]string
	parameter func(n int) string
	// beforeInsert goes in front of each INSERT.
	beforeInsert string
	holds        func(t *table) bool
}

func postgresServer() server {
	return server{
		connector: postgres.Connector, database: testengine.Postgres, quote: `"`,
		setup: "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level1', deterministic = false)",
		types: map[string]string{
			"integer": "bigint", "float": "float8", "binary": "bytea", "char": "char(8)", "long": "text",
			"text": `text COLLATE "en-x-icu"`, "nocase": "text COLLATE nocase",
		},
		parameter: func(n int) string { return fmt.Sprint("$", n) },
		holds:     isWellTyped,
	}
}

func mySQLServer(database func(testing.TB) *testengine.Database) server {
	return server{
		connector: mysql.Connector, database: database, quote: "`", setup: "SELECT 1",
		types: map[string]string{
			"integer": "bigint", "float": "double", "binary": "varbinary(100)", "char": "char(8)", "uuid": "char(36)",
			"text": "varchar(200) CHARACTER SET utf8mb4", "nocase": "varchar(200) CHARACTER SET latin1",
			"long": "mediumtext", "timestamp": "datetime(6)", "timestamptz": "timestamp(6) NULL",
		},
		parameter:    func(int) string { return "?" },
		beforeInsert: "SET sql_mode = '', time_zone = '+00:00'; ",
		holds: func(t *table) bool {
			isOther := func(misfit string) bool { return !strings.HasPrefix(misfit, "0000-00-00") }
			return !hasCell(t, isNotFinite) && !slices.ContainsFunc(t.misfits(), isOther)
		},
	}
}

func hasCell(t *table, test func(schema.Value) bool) bool {
	return slices.ContainsFunc(t.Rows, func(row []schema.Value) bool { return slices.ContainsFunc(row, test) })
}

func isNotFinite(v schema.Value) bool {
	_, finite := v.Rat()
	return v.Type == schema.Float && !finite
}

func (s server) name(name string) string {
	return s.quote + strings.ReplaceAll(name, s.quote, s.quote+s.quote) + s.quote
}

func (s server) typeOf(field schema.Field) string {
	if field.Type == schema.Decimal {
		return fmt.Sprintf("decimal(%d, %d)", field.Precision, field.Scale)
	}
	kind := cmp.Or(field.Native, string(field.Type))
	return cmp.Or(s.types[kind], kind)
}

func (s server) argument(v schema.Value) any {
	switch {
	case v.IsNull():
		return nil
	case v.Type == schema.Boolean:
		return v.Bool()
	case v.Type == schema.Binary:
		bytes, _ := hex.DecodeString(v.Text[2:])
		return bytes
	case v.Type == schema.TimestampTZ && s.beforeInsert != "":
		return strings.TrimSuffix(v.Text, "Z")
	}
	return v.Text
}

func (s server) create(t *testing.T, db *testengine.Database, name string, held *table) {
	var columns, tuples []string
	var arguments []any
	for _, field := range held.Fields {
		columns = append(columns, s.name(field.Name)+" "+s.typeOf(field))
	}
	db.Exec(t, "CREATE TABLE "+s.name(name)+" ("+strings.Join(columns, ", ")+")")
	for _, row := range held.Rows {
		var marks []string
		for _, cell := range row {
			arguments = append(arguments, s.argument(cell))
			marks = append(marks, s.parameter(len(arguments)))
		}
		tuples = append(tuples, "("+strings.Join(marks, ", ")+")")
	}
	if len(tuples) > 0 {
		db.Exec(t, s.beforeInsert+"INSERT INTO "+s.name(name)+" VALUES "+strings.Join(tuples, ", "), arguments...)
	}
}

func (s server) open(t *testing.T, engine *local.Engine) (*testengine.Database, source.Source) {
	db := s.database(t)
	db.Exec(t, s.setup)
	return db, sourcetest.Open(t, s.connector, db.URL, source.Env{Local: engine})
}

func (s server) host(t *testing.T, engine *local.Engine) host {
	db, opened := s.open(t, engine)
	tables := 0
	return func(ctx context.Context, _ *testCase, held *table) (source.Source, schema.Container, error) {
		if !s.holds(held) {
			return nil, schema.Container{}, errNotHeld
		}
		tables++
		name := cmp.Or(held.Title, fmt.Sprint("t", tables))
		s.create(t, db, name, held)
		container, err := opened.Inspect(ctx, sourcetest.List(t, opened)[name])
		return opened, container, err
	}
}
