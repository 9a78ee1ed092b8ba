// Package databricks reads one catalog through a Databricks SQL warehouse or cluster.
package databricks

import (
	"context"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to Databricks.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "databricks", Title: "Databricks", Schemes: []string{"databricks"},
		Example: "databricks://workspace-host/catalog/schema?http_path=/sql/1.0/warehouses/id",
		Settings: sqlsource.ServerSettings("443",
			[]source.Setting{
				{Name: "catalog", Hint: "the catalog to read", Required: true},
				{Name: "http_path", Hint: "the HTTP path in the warehouse's connection details", Required: true},
				{Name: "client_id", Hint: "a service principal's id, to sign in with OAuth M2M"},
				{Name: "auth", Hint: "browser signs a person in; by default the client id or the token is used",
					Choices: []string{"browser"}},
				{Name: "sslmode", Hint: "disable is for a local proxy that adds TLS",
					Choices: []string{"disable", "verify-full"}},
			},
			sqlsource.Secret("client_secret", "the service principal's OAuth secret"),
			sqlsource.Secret("token", "a personal access token")),
	},
	Form:      sqlsource.Form{Path: []string{"catalog", "schema"}},
	Variables: map[string]string{"token": "DATABRICKS_TOKEN", "client_secret": "DATABRICKS_CLIENT_SECRET"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.Databricks,
		Transport: transport,
		Classify:  classify,
		Adapt:     adapt,
		Schemas:   sparksql.Schemas,
		UseSchema: sqlsource.Statement("USE SCHEMA"),
		Catalog:   readCatalog,
		Signal:    sparksql.Signal,
		Describe:  sparksql.DescribeQuery,
		Natives:   sparksql.Natives,
		Operand:   operand,
		Size:      sparksql.Size,
		Waking:    waking,
		Secrets:   []string{settings["token"], settings["client_secret"]},
	}, err
}

// adapt lists as Spark does outside Unity Catalog, where there is no information schema.
func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	return q.Rows(ctx, "SELECT current_catalog()", func(row []string) {
		if row[0] == "hive_metastore" || row[0] == "spark_catalog" {
			engine.Catalog = sparksql.Catalog
		}
	})
}
