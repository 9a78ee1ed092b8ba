// Package clickhouse reads a ClickHouse server over its HTTP interface.
package clickhouse

import (
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to ClickHouse. Its tests run on the embedded engine, which is no server.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "clickhouse", Title: "ClickHouse", Schemes: []string{"clickhouse"},
		Example:  "clickhouse://user@host:8443/database",
		Settings: sqlsource.ServerSettings("8123", sqlsource.Password(), sqlsource.TLSSettings()),
	},
	Form:      sqlsource.Form{Path: []string{"schema"}},
	Variables: map[string]string{"password": "CLICKHOUSE_PASSWORD"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	server, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.ClickHouse,
		Transport: server,
		Classify:  classify,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		SetSchema: func(c sqlsource.Conn, name string) { c.(*conn).database = name },
		Catalog:   readCatalog,
		Describe:  describe,
		Operand:   operand,
		Size:      size,
		Secrets:   []string{settings["password"]},
	}, err
}
