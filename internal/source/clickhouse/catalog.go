package clickhouse

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const schemasQuery = `
SELECT name, lower(name) NOT IN ('system', 'information_schema'), name = currentDatabase()
FROM system.databases ORDER BY name`

// Reading a queue would take its messages away, and Null and Set tables give no rows.
const tablesQuery = `
SELECT database, name, multiIf(engine = 'MaterializedView', 'MATERIALIZED', engine LIKE '%%View', 'VIEW', 'TABLE'),
  toUnixTimestamp(metadata_modification_time), total_rows
FROM system.tables WHERE database IN %s AND NOT startsWith(name, '.inner')
  AND engine NOT IN ('Kafka', 'RabbitMQ', 'NATS', 'FileLog', 'S3Queue', 'AzureQueue', 'Null', 'Set')`

// The state of an aggregate is no value until it is merged.
const fieldsQuery = `
SELECT database, table, name, type FROM system.columns
WHERE database IN %s AND default_kind <> 'EPHEMERAL' AND NOT startsWith(type, 'AggregateFunction') ORDER BY position`

// Each insert and mutation takes a new block number. A part's time would also move when parts are merged.
const signalsQuery = `
SELECT database, table, sum(held), sum(newest) FROM (
  SELECT database, table, sum(rows) AS held, max(greatest(toInt64(max_block_number), toInt64(data_version))) AS newest
  FROM system.parts WHERE active AND database IN %s GROUP BY database, table, partition_id)
GROUP BY database, table`

const viewsQuery = `SELECT database, name, as_select FROM system.tables WHERE database IN %s AND engine = 'View'`

const sizeQuery = `SELECT total_bytes, partition_key FROM system.tables WHERE database = %s AND name = %s`

// readCatalog lists no keys, since a primary key only orders the rows and is never unique.
func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	databases := listing.In(dialect.ClickHouse)
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, databases), func(row []string) {
		listing.AddTable(sqlsource.NameOf(row), schema.Container{
			Kind: sqlsource.KindOf(row[2]), SchemaTime: row[3], EstimatedRows: sqlsource.Count(row[4]),
		})
	})
	if err != nil {
		return err
	}
	err = q.Rows(ctx, fmt.Sprintf(fieldsQuery, databases), func(row []string) {
		listing.AddField(sqlsource.NameOf(row), fieldOf(row[2], row[3]))
	})
	if err != nil {
		return err
	}
	if err := listing.Annotate(ctx, q, fmt.Sprintf(signalsQuery, databases), sqlsource.NoteSignal); err != nil {
		return err
	}
	return listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, databases))
}

func describe(ctx context.Context, q sqlsource.Querier, query string) (fields []schema.Field, err error) {
	err = q.Rows(ctx, "DESCRIBE ("+query+")", func(row []string) { fields = append(fields, fieldOf(row[0], row[1])) })
	return fields, err
}

// size counts the rows of partitions, since those of the parts include replaced and deleted ones.
func size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	d, isPartitioned := dialect.ClickHouse, false
	err = q.Rows(ctx, fmt.Sprintf(sizeQuery, d.Text(c.Path[0]), d.Text(c.Path[1])), func(row []string) {
		size.Bytes, isPartitioned = sqlsource.Count(row[0]), row[1] != ""
	})
	if err != nil || !want.Partitions || !isPartitioned {
		return size, err
	}
	query := "SELECT _partition_id, count() FROM " + d.Quote(c.Path...) + " GROUP BY 1 ORDER BY 1"
	err = q.Rows(ctx, query, func(row []string) {
		size.Partitions = append(size.Partitions, source.Partition{Name: row[0], Rows: sqlsource.Count(row[1])})
	})
	return size, err
}
