// Package snowflake reads one database of a Snowflake account.
package snowflake

import (
	"strings"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to Snowflake.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "snowflake", Title: "Snowflake", Schemes: []string{"snowflake"},
		Example: "snowflake://user@organization-account/database/schema?warehouse=name&private_key_file=key.p8",
		Settings: sqlsource.ServerSettings("443",
			[]source.Setting{
				{Name: "database", Hint: "the database to read", Required: true},
				{Name: "warehouse", Hint: "the warehouse that does the work; by default the user's"},
				{Name: "role", Hint: "the role to take; by default the user's"},
				{Name: "auth", Hint: "how to sign in; by default with the key, token or password that is given",
					Choices: []string{"key-pair", "token", "oauth", "password", "browser", "aws", "azure", "gcp"}},
				{Name: "sslrootcert", Hint: "the file of the authority's certificate, behind a proxy that ends TLS"},
			},
			sqlsource.Secret("private_key", "a private key in PEM form"),
			sqlsource.Secret("private_key_password", "the passphrase of that key"),
			sqlsource.Secret("token", "a programmatic access token, or an OAuth one with auth=oauth"),
			sqlsource.Password()),
	},
	Form: sqlsource.Form{Path: []string{"database", "schema"}, Identity: []string{"role"}, Fill: fill},
	Variables: map[string]string{
		"password": "SNOWFLAKE_PASSWORD", "token": "SNOWFLAKE_TOKEN", "private_key_password": "PRIVATE_KEY_PASSPHRASE",
	},
	Engine: newEngine,
}.Connector()

const domain = ".snowflakecomputing."

// fill turns an account's name into its host's.
func fill(settings source.Settings) (source.Settings, error) {
	host := settings["host"]
	if host == "" || strings.Contains(host, domain) || settings["port"] != "" && settings["port"] != "443" {
		return settings, nil
	}
	return settings.With(source.Settings{"host": host + domain + "com"}), nil
}

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.Snowflake,
		Transport: transport,
		Classify:  classify,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: sqlsource.Statement("USE SCHEMA"),
		Catalog:   readCatalog,
		Signal:    signal,
		Operand:   operand,
		Size:      size,
		Unmask:    "take a role that the projection or aggregation policy allows",
		Secrets:   []string{settings["password"], settings["token"]},

		ConnectLimit: connectLimit(settings),
	}, err
}
