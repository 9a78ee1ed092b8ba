package conformance

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// fileHost keeps the tables of a case as files in one folder. Write gives the settings that the file needs.
func fileHost(extension string, holds func(*table) bool, write func(t *testing.T, path string, held *table) schema.FileSettings) func(*testing.T, *local.Engine) host {
	return func(t *testing.T, engine *local.Engine) host {
		root := t.TempDir()
		engine.Reading(root)
		var current *testCase
		var opened source.Source
		return func(ctx context.Context, c *testCase, held *table) (source.Source, schema.Container, error) {
			if !holds(held) {
				return nil, schema.Container{}, errNotHeld
			}
			folder, name := filepath.Join(root, c.Name), cmp.Or(held.Title, "own")
			if held == c.Ref {
				name = "ref"
			}
			sourcetest.Must(t, os.MkdirAll(folder, 0o700))
			settings := write(t, filepath.Join(folder, name+extension), held)
			if c != current || held != c.Ref { // a query finds both of a case's files in one source
				current, opened = c, sourcetest.Open(t, files.Connector, folder, source.Env{Local: engine, Zone: c.zone})
			}
			container := sourcetest.List(t, opened)[name]
			container.Settings = settings
			container, err := opened.Inspect(ctx, container)
			return opened, container, err
		}
	}
}

// cachedHost has every query of another host's text files read from the cache of parsed rows.
func cachedHost(plain func(*testing.T, *local.Engine) host) func(*testing.T, *local.Engine) host {
	return func(t *testing.T, engine *local.Engine) host {
		hold := plain(t, engine)
		return func(ctx context.Context, c *testCase, held *table) (source.Source, schema.Container, error) {
			opened, container, err := hold(ctx, c, held)
			return cachedSource{opened}, container, err
		}
	}
}

type cachedSource struct{ source.Source }

func (s cachedSource) Begin(ctx context.Context) (source.Session, error) {
	session, err := s.Source.Begin(ctx)
	return cachedSession{session}, err
}

type cachedSession struct{ source.Session }

// Relation fills the cache by counting the rows.
func (s cachedSession) Relation(ctx context.Context, c schema.Container, read source.Read) (*source.Relation, error) {
	read.Repeatedly = true
	relation, err := s.Session.Relation(ctx, c, read)
	if err != nil {
		return nil, err
	}
	count := &sqlexpr.Select{From: relation.From, Items: []sqlexpr.Item{{Expr: sqlexpr.CountWhere(nil)}}}
	return relation, s.Query(ctx, count, func([]schema.Value) error { return nil })
}

func isWellTyped(held *table) bool { return len(held.misfits()) == 0 }

// hasNoEmptyText tells what a text file can hold: an empty cell is NULL there.
func hasNoEmptyText(held *table) bool {
	return !hasCell(held, func(v schema.Value) bool { return v == schema.TextValue("") })
}

// writeCSV leaves types to be worked out, but for those that no text can tell. Its spaces are data, not layout.
func writeCSV(t *testing.T, path string, held *table) schema.FileSettings {
	quoted := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	settings := schema.FileSettings{Types: map[string]schema.Type{}, Trim: new(false)}
	var cells []string
	for _, field := range held.Fields {
		cells = append(cells, quoted(field.Name))
		ambiguous := field.Type == schema.Text || field.Type == schema.Float || len(held.misfits()) > 0
		if ambiguous && len(held.Rows) > 0 {
			settings.Types[field.Name] = field.Type
		}
	}
	lines := []string{strings.Join(cells, ",")}
	for _, row := range held.Rows {
		for i, cell := range row {
			if cells[i] = cell.Text; cell.Type == schema.Text {
				cells[i] = quoted(cell.Text)
			}
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	sourcetest.Must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return settings
}

func writeParquet(t *testing.T, path string, held *table) schema.FileSettings {
	writeWithDuckDB(t, path, held, parquetType, "", "held", "COPY held TO "+local.Literal(path)+" (FORMAT parquet)")
	return schema.FileSettings{}
}

func parquetType(field schema.Field) string {
	if field.Type == schema.Decimal {
		return fmt.Sprintf("decimal(%d, %d)", field.Precision, field.Scale)
	}
	return cmp.Or(map[schema.Type]string{schema.Integer: "bigint", schema.Float: "double"}[field.Type], string(field.Type))
}
