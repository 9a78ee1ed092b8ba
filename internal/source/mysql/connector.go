// Package mysql reads MySQL, from version 8.0.17, and MariaDB, from 10.5.
package mysql

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to MySQL and MariaDB.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "mysql", Title: "MySQL and MariaDB", Schemes: []string{"mysql", "mariadb"},
		Example: "mysql://user@host:3306/database", TestedOn: "MySQL 8.4, MariaDB 10.11",
		Settings: sqlsource.ServerSettings("3306", sqlsource.Password(), []source.Setting{
			{Name: "database", Hint: "the database to list; without it, all that the account can see"},
			{Name: "socket", Hint: "a Unix socket to use in place of the host and port"},
			{Name: "sslmode", Hint: "how TLS is used; verify-full with sslrootcert, else prefer",
				Choices: []string{"disable", "prefer", "require", "verify-full"}},
			{Name: "sslrootcert", Hint: "the file of the authority's certificate"},
			{Name: "sslcert", Hint: "the file of a client certificate"},
			{Name: "sslkey", Hint: "the file of the client certificate's key"},
			{Name: "tinyint1", Hint: "the type of a TINYINT(1), which is how BOOLEAN is stored; boolean by default",
				Choices: []string{"boolean", "integer"}},
		}),
	},
	Form:      sqlsource.Form{Path: []string{"database"}, Identity: []string{"socket"}},
	Variables: map[string]string{"password": "MYSQL_PWD"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.MySQL,
		Transport: transport,
		Classify:  classify,
		Adapt:     adapt,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: sqlsource.Statement("USE"),
		Catalog:   catalog{booleans: settings["tinyint1"] != "integer"}.read,
		Operand:   operand,
		Size:      size,
	}, err
}

func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	return q.Rows(ctx, "SELECT VERSION()", func(row []string) {
		if strings.Contains(row[0], "MariaDB") {
			engine.Dialect = dialect.MariaDB
		}
	})
}
