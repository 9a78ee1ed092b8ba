// Package redshift reads one database of Amazon Redshift, provisioned or serverless.
package redshift

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to Redshift.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "redshift", Title: "Amazon Redshift", Schemes: []string{"redshift"},
		Example: "redshift://user@host:5439/database",
		Settings: sqlsource.ServerSettings("5439", sqlsource.Password(), []source.Setting{
			{Name: "database", Hint: "the database to read", Required: true},
			{Name: "sslmode", Hint: "how TLS is used", Default: "verify-full",
				Choices: []string{"disable", "require", "verify-ca", "verify-full"}},
			{Name: "sslrootcert", Hint: "the file of the authority's certificate"},
		}),
	},
	Form:      sqlsource.Form{Path: []string{"database"}},
	Variables: map[string]string{"password": "PGPASSWORD"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	config, err := postgres.ParseConfig(settings)
	if err != nil {
		return sqlsource.Engine{}, err
	}
	return sqlsource.Engine{
		Dialect:   dialect.Redshift,
		Transport: newTransport(config, env),
		Classify:  classify,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: sqlsource.Statement("SET search_path TO"),
		Catalog:   readCatalog,
		Operand:   operand,
		Size:      size,
	}, nil
}

func classify(err error) *problem.Error {
	// Redshift has no pg_hba.conf to point at.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "28000" {
		return sqlsource.BadCredentials.Problem(refusal.Message)
	}
	return postgres.Classify(err)
}
