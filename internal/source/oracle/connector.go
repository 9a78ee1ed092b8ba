// Package oracle reads Oracle Database, from version 12.2.
package oracle

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to Oracle.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "oracle", Title: "Oracle", Schemes: []string{"oracle"}, Example: "oracle://user@host:1521/service",
		Settings: sqlsource.ServerSettings("1521", sqlsource.Password(), []source.Setting{
			{Name: "service", Hint: "the service name"},
			{Name: "sid", Hint: "the SID, for a database that has no service name"},
			{Name: "auth",
				Hint:    "how to sign in: with the ticket of kinit, with the wallet's certificate, or by default with the password",
				Choices: []string{"password", "kerberos", "certificate"}},
			{Name: "sslmode", Hint: "how TLS is used; verify-full with a wallet, else disable",
				Choices: []string{"disable", "require", "verify-full"}},
			{Name: "wallet", Hint: "the folder of a wallet, for TLS and for a password that is kept in it"},
		}, sqlsource.Secret("wallet_password", "the password of a wallet that does not open by itself")),
	},
	Form:      sqlsource.Form{Path: []string{"service"}, Identity: []string{"sid"}},
	Variables: map[string]string{"password": "ORACLE_PASSWORD"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.Oracle,
		Transport: transport,
		Classify:  classify,
		Adapt:     adapt,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: sqlsource.Statement("ALTER SESSION SET CURRENT_SCHEMA ="),
		Catalog:   readCatalog,
		Size:      size,
		Unmask:    "have an administrator exempt the account from the redaction policy",
		Secrets:   []string{settings["password"], settings["wallet_password"]},
	}, err
}

func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	const query = "SELECT value FROM nls_database_parameters WHERE parameter = 'NLS_CHARACTERSET'"
	return q.Rows(ctx, query, func(row []string) {
		unicode := strings.HasSuffix(row[0], "UTF8")
		if engine.Operand = (reader{unicode}).operand; !unicode {
			engine.Dialect = dialect.OracleWithoutUnicode
		}
	})
}
