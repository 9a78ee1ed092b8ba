// Package trino reads one catalog of a Trino cluster.
package trino

import (
	"context"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to Trino.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "trino", Title: "Trino", Schemes: []string{"trino"},
		Example: "trino://user@host:8080/catalog/schema", TestedOn: "Trino 434",
		Settings: sqlsource.ServerSettings("8080",
			[]source.Setting{{Name: "catalog", Hint: "the catalog to read", Required: true}},
			sqlsource.Password(), sqlsource.Secret("token", "a JWT or OAuth access token"), sqlsource.TLSSettings(),
			[]source.Setting{{Name: "krb5_config", Hint: "a krb5.conf, to sign in with the Kerberos ticket of kinit"}}),
	},
	Form:      sqlsource.Form{Path: []string{"catalog", "schema"}},
	Variables: map[string]string{"password": "TRINO_PASSWORD"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.Trino,
		Transport: transport,
		Classify:  classify,
		Adapt:     adapt,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: sqlsource.Statement("USE"),
		Catalog:   readCatalog,
		Operand:   operand,
		Size:      size,
		Secrets:   []string{settings["password"], settings["token"]},
	}, err
}

// adapt finds the catalog's table format, since only some keep a history.
func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	return sqlsource.Optional(q.Rows(ctx, formatQuery, func(row []string) { engine.Signal = signalOf(row[0]) }))
}
