// Package bigquery reads one project of Google BigQuery, over its REST API.
package bigquery

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const maxBytesSetting = "max_bytes_billed"

// Connector connects to BigQuery.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "bigquery", Title: "Google BigQuery", Schemes: []string{"bigquery"},
		Example: "bigquery://project/dataset",
		Settings: slices.Concat(
			[]source.Setting{
				{Name: "project", Hint: "the project that holds the data", Required: true},
				{Name: "schema", Hint: "the datasets to list, joined by commas; bare table names are in the first"},
			},
			sqlsource.Secret("key", "the JSON key of a service account, or GOOGLE_APPLICATION_CREDENTIALS"),
			[]source.Setting{
				{Name: "auth",
					Hint:    "credentials (a key or gcloud's login), or instance (the machine's service account)",
					Choices: []string{"credentials", "instance"}},
				{Name: maxBytesSetting, Hint: "the most that one run may be billed, such as 1TB", Default: "100GB"},
				{Name: "billing_project",
					Hint: "the project that runs the queries and pays for them; by default the one that holds the data"},
				{Name: "endpoint",
					Hint: "a private or regional address of the API, such as https://bigquery-name.p.googleapis.com"},
			},
			sqlsource.Secret("token", "an OAuth access token, in place of a key")),
	},
	Form:      sqlsource.Form{Host: "project", Path: []string{"schema"}, Identity: []string{"endpoint"}},
	Variables: map[string]string{"token": "GOOGLE_OAUTH_ACCESS_TOKEN"},
	Engine:    newEngine,
}.Connector()

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	c, err := newClient(settings, env)
	if err != nil {
		return sqlsource.Engine{}, err
	}
	return sqlsource.Engine{
		Dialect:   dialect.BigQuery,
		Transport: c,
		Qualifier: []string{c.project},
		Classify:  func(error) *problem.Error { return nil }, // the client gives problems
		Schemas:   c.readSchemas,
		SetSchema: func(wire sqlsource.Conn, name string) { wire.(*conn).dataset = name },
		Catalog:   c.readCatalog,
		Operand:   operand,
		Member:    member,
		Size:      c.size,
		Figures:   c.figures,
		Meter:     c,
		Secrets:   []string{settings["token"]},
	}, nil
}

// Estimate implements source.Metered.
func (c *client) Estimate(ctx context.Context, container schema.Container, query string) (int64, error) {
	wire := c.newConn()
	if container.Kind == schema.Computed && len(container.Path) > 0 {
		wire.dataset = container.Path[0]
	}
	planned, err := wire.dryRun(ctx, query)
	return planned.estimate(), err
}

// MaxBytes implements source.Metered.
func (c *client) MaxBytes() int64 { return c.budget.limit }

// CountBilled implements source.Metered.
func (c *client) CountBilled(bytes int64) { c.budget.useAtLeast(bytes) }
