// Package db2 reads Db2 for Linux, UNIX and Windows, from version 11.1, through IBM's ODBC driver.
package db2

import (
	"context"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/odbc"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to Db2, in a build with the tag odbc.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "db2", Title: "Db2", Schemes: []string{"db2"}, Example: "db2://user@host:50000/database",
		Settings: sqlsource.ServerSettings("50000", sqlsource.Password(),
			[]source.Setting{
				{Name: "database", Hint: "the database", Required: true},
				{Name: "auth",
					Hint:    "how to sign in; by default with the token, API key or password that is given",
					Choices: []string{"kerberos", "server-encrypt"}},
				{Name: "sslmode",
					Hint:    "how TLS is used; by default verify-full with a token, an API key or sslrootcert",
					Choices: []string{"disable", "verify-full"}},
				{Name: "sslrootcert", Hint: "the file of the server's certificate, or its authority's"},
			},
			sqlsource.Secret("token", "a JWT"), sqlsource.Secret("api_key", "an IBM Cloud API key")),
	},
	Form:      sqlsource.Form{Path: []string{"database"}},
	Variables: map[string]string{"password": "DB2_PASSWORD"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := odbc.New(configOf(settings, env))
	return sqlsource.Engine{
		Dialect:   dialect.Db2,
		Transport: transport,
		Classify:  classify,
		Adapt:     adapt,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: sqlsource.Statement("SET SCHEMA"),
		Catalog:   readCatalog,
		Size:      size,
		Secrets:   []string{settings["password"], settings["token"], settings["api_key"]},
	}, err
}

// These try each quirk out, since reading the database's configuration takes a right.
const (
	quirksQuery = `
SELECT HEX('é'), CASE WHEN '' IS NULL THEN 1 ELSE 0 END, LOCATE('a', 'A') + LOCATE('e', 'é') FROM SYSIBM.SYSDUMMY1`
	faultQuery = `SELECT 1 / (COUNT(*) - 1) FROM SYSIBM.SYSDUMMY1`
)

func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	var quirks dialect.Db2Quirks
	err := q.Rows(ctx, quirksQuery, func(row []string) {
		quirks = dialect.Db2Quirks{NoUnicode: row[0] != "C3A9", EmptyIsNull: row[1] == "1", LooseSearch: row[2] != "0"}
	})
	if err == nil {
		err = sqlsource.Optional(q.Rows(ctx, faultQuery, func([]string) { quirks.SilentFaults = true }))
	}
	engine.Dialect, engine.Operand = dialect.Db2With(quirks), reader{quirks.EmptyIsNull}.operand
	return err
}
