package bigquery

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/lineage"
)

// The catalog comes from the API's resources, which are free. A query of INFORMATION_SCHEMA is billed.

// describers is how many tables are described at once, well below the API's limit on requests.
const describers = 6

type tableReference struct{ ProjectID, DatasetID, TableID string }

type table struct {
	TableReference         tableReference
	Type                   string
	Schema                 tableSchema
	NumRows, NumBytes      string
	LastModifiedTime       string
	View, MaterializedView struct{ Query string }
	// These are only ever tested for being there.
	StreamingBuffer, TimePartitioning, RangePartitioning, BiglakeConfiguration *struct{}

	TableConstraints struct {
		PrimaryKey  struct{ Columns []string }
		ForeignKeys []struct {
			ReferencedTable  tableReference
			ColumnReferences []struct{ ReferencingColumn, ReferencedColumn string }
		}
	}
}

// hasExactFigures is false while streamed rows are not counted yet, and for what BigQuery does not store itself.
func (t table) hasExactFigures() bool {
	isStored := t.Type == "TABLE" || t.Type == "SNAPSHOT"
	return isStored && t.StreamingBuffer == nil && t.BiglakeConfiguration == nil && t.NumRows != ""
}

type listPage struct {
	NextPageToken string
	Datasets      []struct{ DatasetReference datasetReference }
	Tables        []table
}

func (c *client) list(ctx context.Context, path string, each func(listPage)) error {
	for parameters := (url.Values{"maxResults": {"1000"}}); ; {
		var page listPage
		if err := c.get(ctx, path, parameters, &page); err != nil {
			return err
		}
		if each(page); page.NextPageToken == "" {
			return nil
		}
		parameters.Set("pageToken", page.NextPageToken)
	}
}

func (c *client) readSchemas(ctx context.Context, _ sqlsource.Querier) (found sqlsource.Schemas, err error) {
	err = c.list(ctx, pathOf(c.project, "datasets"), func(page listPage) {
		for _, dataset := range page.Datasets {
			found.Usual = append(found.Usual, dataset.DatasetReference.DatasetID)
		}
	})
	found.All = found.Usual
	for _, named := range c.datasets { // an account may read a dataset that it may not list
		if schema.Match(named, found.All) < 0 {
			found.All = append(found.All, named)
		}
	}
	if len(c.datasets) > 0 {
		err = sqlsource.Optional(err)
	}
	return found, err
}

func (c *client) describe(ctx context.Context, dataset, name string, described *table) error {
	return c.get(ctx, pathOf(c.project, "datasets", dataset, "tables", name), nil, described)
}

func (c *client) readCatalog(ctx context.Context, _ sqlsource.Querier, listing *sqlsource.Listing) error {
	var tables []table
	for _, dataset := range listing.Schemas {
		collect := func(page listPage) { tables = append(tables, page.Tables...) }
		if err := c.list(ctx, pathOf(c.project, "datasets", dataset, "tables"), collect); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(describers)
	for i, listed := range tables {
		group.Go(func() error {
			// One that cannot be described has no fields, and so is unloadable.
			reference := listed.TableReference
			return sqlsource.Optional(c.describe(ctx, reference.DatasetID, reference.TableID, &tables[i]))
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, t := range tables {
		c.addTable(listing, t)
	}
	return nil
}

func (c *client) addTable(listing *sqlsource.Listing, t table) {
	name := sqlsource.Name{Schema: t.TableReference.DatasetID, Table: t.TableReference.TableID}
	container := schema.Container{Kind: sqlsource.KindOf(t.Type), Fields: lists.Map(t.Schema.Fields, fieldOf)}
	if t.hasExactFigures() {
		container.DataSignal, container.EstimatedRows = t.LastModifiedTime+"/"+t.NumRows, sqlsource.Count(t.NumRows)
	}
	if query := t.View.Query + t.MaterializedView.Query; query != "" {
		container.Lineage = lineage.Parse(splitQuotedPaths(query), container.FieldNames())
	}
	listing.AddTable(name, container)
	for _, field := range t.TableConstraints.PrimaryKey.Columns {
		listing.AddKeyRow([]string{name.Schema, name.Table, "", string(sqlsource.PrimaryKey), field, "", "", ""})
	}
	for i, key := range t.TableConstraints.ForeignKeys {
		for _, pair := range key.ColumnReferences {
			if parent := key.ReferencedTable; parent.ProjectID == c.project {
				listing.AddKeyRow([]string{
					name.Schema, name.Table, strconv.Itoa(i), string(sqlsource.ForeignKey), pair.ReferencingColumn,
					parent.DatasetID, parent.TableID, pair.ReferencedColumn,
				})
			}
		}
	}
}

// splitQuotedPaths writes `project.dataset.table` as three quoted names, as other engines have it.
func splitQuotedPaths(query string) string {
	return quotedName().ReplaceAllStringFunc(query, func(quoted string) string {
		return strings.ReplaceAll(quoted, ".", "`.`")
	})
}

var quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]*`") })

// figures gives no time, since the table's also moves when its description or its labels change.
func (c *client) figures(
	ctx context.Context, _ sqlsource.Querier, container schema.Container,
) (size source.Size, err error) {
	var t table
	if err = c.describe(ctx, container.Path[0], container.Path[1], &t); err == nil && t.hasExactFigures() {
		size.Rows, size.Origin = sqlsource.Count(t.NumRows), "the table's metadata"
	}
	return size, err
}

const partitionsQuery = `
SELECT partition_id, total_rows FROM %s.INFORMATION_SCHEMA.PARTITIONS
WHERE table_name = %s AND total_rows > 0 ORDER BY 1`

func (c *client) size(
	ctx context.Context, q sqlsource.Querier, container schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	var t table
	if err := c.describe(ctx, container.Path[0], container.Path[1], &t); err != nil {
		return size, err
	}
	if t.hasExactFigures() {
		size.Bytes = sqlsource.Count(t.NumBytes)
	}
	switch d := dialect.BigQuery; {
	case !want.Partitions || t.TimePartitioning == nil && t.RangePartitioning == nil:
	case !t.hasExactFigures():
		err = problem.New(problem.Rejected,
			"BigQuery has no exact sizes of the partitions of %q, as while rows are streamed into it", container.Name).
			WithCure("check the sizes with time_distribution_size")
	default:
		query := fmt.Sprintf(partitionsQuery, d.Quote(c.project, container.Path[0]), d.Text(container.Path[1]))
		err = q.Rows(ctx, query, func(row []string) {
			size.Partitions = append(size.Partitions, source.Partition{Name: row[0], Rows: sqlsource.Count(row[1])})
		})
	}
	return size, err
}
