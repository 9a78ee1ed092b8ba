// Package spark reads one catalog of a Spark cluster, from version 3.5, through Spark Connect.
package spark

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const tokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"

// Connector connects to Spark.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "spark", Title: "Spark", Schemes: []string{"spark", "sc"},
		Example: "spark://host:15002/schema", TestedOn: "Spark 4.1",
		Settings: sqlsource.ServerSettings("15002",
			[]source.Setting{{Name: "catalog", Hint: "the catalog to read; by default the cluster's own"}},
			sqlsource.Secret("token", "a bearer token"), sqlsource.TLSSettings()),
	},
	Form:      sqlsource.Form{Path: []string{"schema"}, Identity: []string{"catalog"}, Fill: fill},
	Variables: map[string]string{"token": tokenVariable},
	Engine:    newEngine,
}.Connector()

// fill reads Spark's own way of giving parameters: sc://host/;user_id=ann;use_ssl=true.
func fill(settings source.Settings) (source.Settings, error) {
	schema, parameters, _ := strings.Cut(settings["schema"], ";")
	settings = settings.With(nil)
	settings["schema"] = schema
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		switch name, value, _ := strings.Cut(parameter, "="); {
		case name == "user_id":
			settings["user"] = value
		case name == "use_ssl" && strings.EqualFold(value, "true"):
			settings["sslmode"] = "verify-full"
		case name != "use_ssl":
			settings[name] = value
		}
	}
	return settings, nil
}

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	transport, err := newTransport(settings, env)
	return sqlsource.Engine{
		Dialect:   dialect.Spark,
		Transport: transport,
		Classify:  classify,
		Adapt:     adapt,
		Schemas:   sparksql.Schemas,
		UseSchema: sqlsource.Statement("USE SCHEMA"),
		Catalog:   sparksql.Catalog,
		Describe:  sparksql.DescribeQuery,
		Natives:   sparksql.Natives,
		Operand:   sparksql.Operand,
		Size:      sparksql.Size,
		Secrets:   []string{settings["token"]},
	}, err
}

// adapt asks for data signals only where Delta, which alone has them, is installed.
func adapt(ctx context.Context, q sqlsource.Querier, engine *sqlsource.Engine) error {
	return sqlsource.Optional(q.Rows(ctx, "SET spark.sql.extensions", func(row []string) {
		if strings.Contains(row[1], "Delta") {
			engine.Signal = sparksql.Signal
		}
	}))
}
