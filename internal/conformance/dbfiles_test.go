package conformance

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/duckdb"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlite"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/testengine"
)

// databaseFileHost keeps each case's tables in a file of their own, which has the case's zone.
func databaseFileHost(c source.Connector, holds func(*table) bool, create func(t *testing.T, path, name string, held *table)) func(*testing.T, *local.Engine) host {
	return func(t *testing.T, engine *local.Engine) host {
		var current *testCase
		var opened source.Source
		return func(ctx context.Context, tc *testCase, held *table) (source.Source, schema.Container, error) {
			if !holds(held) {
				return nil, schema.Container{}, errNotHeld
			}
			if tc != current {
				if opened != nil {
					opened.Close()
				}
				path := filepath.Join(t.TempDir(), "case.db")
				create(t, path, cmp.Or(tc.Title, "own"), &tc.table)
				if tc.Ref != nil {
					create(t, path, "ref", tc.Ref)
				}
				current, opened = tc, sourcetest.Open(t, c, path, source.Env{Local: engine, Zone: tc.zone})
			}
			name := cmp.Or(held.Title, "own")
			if held == tc.Ref {
				name = "ref"
			}
			container, err := opened.Inspect(ctx, sourcetest.List(t, opened)[name])
			return opened, container, err
		}
	}
}

func sqliteHost() func(*testing.T, *local.Engine) host {
	s := server{
		quote: `"`, parameter: func(int) string { return "?" },
		types: map[string]string{"binary": "blob", "char": "char(8)", "long": "text", "nocase": "text COLLATE NOCASE"},
	}
	holds := func(held *table) bool {
		return !hasCell(held, func(v schema.Value) bool {
			const floatDigits = 15
			digits := strings.Trim(strings.ReplaceAll(v.Text, ".", ""), "-0")
			return v.Type == schema.Float && v.Text == "NaN" || v.Type == schema.Decimal && len(digits) > floatDigits
		})
	}
	return databaseFileHost(sqlite.Connector, holds, func(t *testing.T, path, name string, held *table) {
		db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
		sourcetest.Must(t, err)
		defer db.Close()
		s.create(t, &testengine.Database{DB: db}, name, held)
	})
}

func duckDBHost() func(*testing.T, *local.Engine) host {
	return databaseFileHost(duckdb.Connector, isWellTyped, func(t *testing.T, path, name string, held *table) {
		writeWithDuckDB(t, path, held, func(field schema.Field) string {
			if field.Native == "nocase" {
				return "VARCHAR COLLATE NOCASE"
			}
			return parquetType(field)
		}, "ATTACH "+local.Literal(path)+" AS stored", "stored."+local.Name(name), "DETACH stored")
	})
}

// writeWithDuckDB makes a table of the rows between two statements, on an engine that may write beside path.
func writeWithDuckDB(t *testing.T, path string, held *table, typeOf func(schema.Field) string, before, name, after string) {
	writer := local.New(local.Options{})
	defer writer.Close()
	conn, err := writer.Reading(filepath.Dir(path)).Conn(t.Context())
	sourcetest.Must(t, err)
	defer conn.Close()

	var columns []string
	for _, field := range held.Fields {
		columns = append(columns, local.Name(field.Name)+" "+typeOf(field))
	}
	statements := []string{before, "BEGIN", "CREATE TABLE " + name + " (" + strings.Join(columns, ", ") + ")"}
	for _, row := range held.Rows {
		var cells []string
		for _, cell := range row {
			switch cell.Type {
			case "":
				cells = append(cells, "NULL")
			case schema.Binary:
				cells = append(cells, "unhex("+local.Literal(cell.Text[2:])+")")
			default:
				cells = append(cells, local.Literal(cell.Text))
			}
		}
		statements = append(statements, "INSERT INTO "+name+" VALUES ("+strings.Join(cells, ", ")+")")
	}
	sourcetest.Must(t, conn.Exec(t.Context(), strings.Join(append(statements, "COMMIT", after), ";")))
}
