// Package sqlserver reads SQL Server from 2016, Azure SQL, and the dedicated and serverless pools of Azure Synapse.
package sqlserver

import (
	"context"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// The connectors of SQL Server's family.
var (
	Connector = kind("sqlserver", "SQL Server", "sqlserver://user@host:1433/database", "mssql").Connector()
	AzureSQL  = kind("azuresql", "Azure SQL",
		"azuresql://name.database.windows.net/database?auth=azure-cli").Connector()
	Synapse = kind("synapse", "Azure Synapse", "synapse://name.sql.azuresynapse.net/pool?auth=azure-cli").Connector()
)

func kind(name, title, example string, otherSchemes ...string) sqlsource.Kind {
	return sqlsource.Kind{
		About: source.Connector{
			Name: name, Title: title, Schemes: append([]string{name}, otherSchemes...), Example: example,
			Settings: sqlsource.ServerSettings("",
				sqlsource.Secret("password",
					"the account's password, a service principal's secret, or an access token"),
				[]source.Setting{
					{Name: "database", Hint: "the database or pool", Required: true},
					{Name: "instance", Hint: "a named instance, to find its port"},
					{Name: "auth", Hint: `how to sign in; password by default, which is NTLM for a user DOMAIN\name`,
						Choices: []string{
							"password", "kerberos", "service-principal",
							"managed-identity", "workload-identity", "azure-cli", "token",
						}},
					{Name: "tenant", Hint: "the Entra ID tenant of a service principal, whose client id is the user"},
					{Name: "encrypt", Hint: "how TLS is used; true by default",
						Choices: []string{"true", "strict", "false", "disable"}},
					{Name: "trustservercertificate",
						Hint:    "accept any certificate, such as the one that a server makes for itself",
						Choices: []string{"true", "false"}},
					{Name: "sslrootcert", Hint: "the file of the authority's certificate"},
					{Name: "applicationintent", Hint: "ReadOnly picks a readable replica",
						Choices: []string{"ReadOnly", "ReadWrite"}},
				}),
		},
		Form:      sqlsource.Form{Path: []string{"database"}, Identity: []string{"instance"}, Fill: fill},
		Variables: map[string]string{"password": "SQLCMDPASSWORD"},
		Engine: func(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
			transport, err := newTransport(settings, env, name != "synapse")
			return sqlsource.Engine{
				Transport: transport,
				Classify:  classify,
				Adapt:     adapt,
				Schemas:   sqlsource.ReadSchemas(schemasQuery),
				Operand:   operand,
				Unmask:    "have an administrator GRANT UNMASK to the account",
				Waking:    waking,
				Secrets:   []string{settings["password"]},
			}, err
		},
	}
}

// fill leaves the port of a named instance for the server's browser service to give.
func fill(settings source.Settings) (source.Settings, error) {
	if settings["instance"] != "" {
		return settings, nil
	}
	return source.Settings{"port": "1433"}.With(settings), nil
}

const editionQuery = `
SELECT CAST(SERVERPROPERTY('EngineEdition') AS int),
  (SELECT compatibility_level FROM sys.databases WHERE name = DB_NAME())`

func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	const dedicatedPool, serverlessPool, firstLevelWithPatterns = "6", "11", 170
	return q.Rows(ctx, editionQuery, func(row []string) {
		edition := server()
		switch {
		case row[0] == dedicatedPool:
			engine.Dialect, edition = dialect.Synapse, dedicated()
		case row[0] == serverlessPool:
			engine.Dialect, edition = dialect.Synapse, catalog{}
		case sqlsource.Int(row[1]) >= firstLevelWithPatterns:
			engine.Dialect = dialect.SQLServer2025
		default:
			engine.Dialect = dialect.SQLServer
		}
		engine.Catalog, engine.Size = edition.read, edition.size
	})
}
