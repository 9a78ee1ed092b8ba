// Package connectors lists every kind of source that Assay is built with.
package connectors

import (
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/bigquery"
	"github.com/assay-dq/assay/internal/source/clickhouse"
	"github.com/assay-dq/assay/internal/source/databricks"
	"github.com/assay-dq/assay/internal/source/db2"
	"github.com/assay-dq/assay/internal/source/duckdb"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/icebergrest"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/objectstore"
	"github.com/assay-dq/assay/internal/source/oracle"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/redshift"
	"github.com/assay-dq/assay/internal/source/snowflake"
	"github.com/assay-dq/assay/internal/source/spark"
	"github.com/assay-dq/assay/internal/source/sqlite"
	"github.com/assay-dq/assay/internal/source/sqlserver"
	"github.com/assay-dq/assay/internal/source/trino"
)

// All returns every connector, in the order in which they are shown.
func All() source.Registry {
	return source.Registry{
		files.Connector, objectstore.S3, objectstore.GCS, objectstore.AzureBlob, icebergrest.Connector,
		sqlite.Connector, duckdb.Connector,
		postgres.Connector, mysql.Connector,
		trino.Connector, spark.Connector, databricks.Connector,
		snowflake.Connector, bigquery.Connector, redshift.Connector, clickhouse.Connector,
		sqlserver.Connector, sqlserver.AzureSQL, sqlserver.Synapse, oracle.Connector, db2.Connector,
	}
}
