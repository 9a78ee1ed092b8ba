// Package sqlite reads a SQLite database file. SQLite has neither exact decimals nor times, and any column can
// hold any type. So a session copies a container into the embedded engine in one read, judges each value on the
// way, and runs its queries there. The file is locked only for that read.
package sqlite

import (
	"context"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/dbfile"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector reads SQLite files.
var Connector = dbfile.Kind{
	About:      source.Connector{Name: "sqlite", Title: "SQLite file", Example: "./shop.sqlite", TestedOn: "SQLite 3"},
	Extensions: []string{".sqlite", ".sqlite3"},
	HasHeader:  hasHeader,
	Open: func(_ context.Context, path string, env source.Env) (source.Source, error) {
		return &database{path: path, env: sqlsource.WithDefaults(env)}, nil
	},
}.Connector()

// database implements source.Source. It holds no connection between two reads.
type database struct {
	path string
	env  source.Env
	// strictQuotes keeps SQLite from taking an unknown name in double quotes for text, as many views rely on.
	strictQuotes bool
}

func (*database) Dialect() *dialect.Dialect { return dialect.DuckDB }

func (d *database) Begin(ctx context.Context) (source.Session, error) {
	return &session{database: d, tables: map[string]*table{}}, ctx.Err()
}

func (*database) Close() error { return nil }
