// Package duckdb reads a DuckDB database file, which it attaches read-only to an embedded engine of its own.
package duckdb

import (
	"context"
	"os"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/dbfile"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector reads DuckDB files.
var Connector = dbfile.Kind{
	About: source.Connector{
		Name: "duckdb", Title: "DuckDB file", Example: "./shop.duckdb", TestedOn: "Files of DuckDB 1.5 and 2.0",
	},
	Extensions: []string{".duckdb", ".ddb"},
	HasHeader:  hasHeader,
	Open:       open,
}.Connector()

func hasHeader(path string) bool {
	const magic, offset = "DUCK", 8
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var found [len(magic)]byte
	_, err = file.ReadAt(found[:], offset)
	return err == nil && string(found[:]) == magic
}

func open(ctx context.Context, path string, env source.Env) (source.Source, error) {
	file := newTransport(path, sqlsource.WithDefaults(env).LockTimeout)
	return sqlsource.Open(ctx, sqlsource.Engine{
		Dialect:   dialect.DuckDB,
		Transport: file,
		Qualifier: []string{file.catalog},
		Classify:  func(error) *problem.Error { return nil }, // the embedded engine gives problems
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: func(quoted string) string { return "USE " + dialect.DuckDB.Quote(file.catalog) + "." + quoted },
		Catalog:   file.readCatalog,
		Operand:   operand,
		Member:    member,
	}, env, path, nil)
}
