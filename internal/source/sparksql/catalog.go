// Package sparksql is what Spark and Databricks share: their types, errors, and the catalog that SHOW gives.
package sparksql

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/lineage"
)

// Schemas lists the schemas of the current catalog.
func Schemas(ctx context.Context, q sqlsource.Querier) (sqlsource.Schemas, error) {
	found := sqlsource.Schemas{Default: "default"}
	err := q.Rows(ctx, "SHOW SCHEMAS", func(row []string) {
		name := row[0]
		if inner, quoted := strings.CutPrefix(name, "`"); quoted {
			name = strings.ReplaceAll(strings.TrimSuffix(inner, "`"), "``", "`")
		}
		found.All = append(found.All, name)
		if name != "information_schema" {
			found.Usual = append(found.Usual, name)
		}
	})
	return found, err
}

// Catalog lists each schema with one statement, and describes by itself only a table of which that says too
// little: a Delta table in a Hive metastore, or any in a catalog that has no extended listing.
func Catalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	for _, schemaName := range listing.Schemas {
		var names []sqlsource.Name
		add := func(row []string) {
			if row[2] != "true" { // temporary
				names = append(names, sqlsource.Name{Schema: schemaName, Table: row[1]})
				listing.AddTable(names[len(names)-1], containerOf(strings.Join(row[3:], "")))
			}
		}
		err := q.Rows(ctx, "SHOW TABLE EXTENDED IN "+dialect.Spark.Quote(schemaName)+" LIKE '*'", add)
		if err != nil && sqlsource.Optional(err) == nil {
			err = q.Rows(ctx, "SHOW TABLES IN "+dialect.Spark.Quote(schemaName), add)
		}
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := describeIfBare(ctx, q, listing.Table(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	fieldLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^ \|-- (.*): (.+?) \(nullable = (true|false)\)$`)
	})
	viewText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\nView Text: (.*?)\nView (?:Original Text|Schema Mode|Catalog and Namespace): `)
	})
	estimateLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^Statistics: .* (\d+) rows$`)
	})
)

// containerOf reads the "Name: value" lines and the tree of fields that SHOW TABLE EXTENDED gives.
func containerOf(information string) schema.Container {
	c := schema.Container{Kind: schema.Table}
	if strings.Contains(information, "\nType: VIEW\n") {
		c.Kind = schema.View
	}
	if match := estimateLine().FindStringSubmatch(information); match != nil {
		c.EstimatedRows = sqlsource.Count(match[1])
	}
	if strings.Contains(strings.ToLower(information), "\nprovider: delta\n") {
		return c // the metastore holds a stand-in for its fields
	}
	if tree := strings.LastIndex(information, "Schema: root\n"); tree >= 0 {
		for _, match := range fieldLine().FindAllStringSubmatch(information[tree:], -1) {
			c.Fields = append(c.Fields, Field(match[1], match[2], match[3] == "true"))
		}
	}
	if match := viewText().FindStringSubmatch(information); match != nil {
		c.Lineage = lineage.Parse(match[1], c.FieldNames())
	}
	return c
}

func describeIfBare(ctx context.Context, q sqlsource.Querier, c *schema.Container) (err error) {
	if len(c.Fields) > 0 {
		return nil
	}
	if c.Fields, _, err = describe(ctx, q, *c); err != nil && sqlsource.Optional(err) == nil {
		c.Unloadable, err = err.Error(), nil
	}
	return err
}

// describe reads a table's fields, and the fields or transforms by which it is partitioned.
func describe(
	ctx context.Context, q sqlsource.Querier, c schema.Container,
) (fields []schema.Field, keys []string, err error) {
	section := ""
	err = q.Rows(ctx, "DESCRIBE TABLE "+dialect.Spark.Quote(c.Path...), func(row []string) {
		switch name, native := row[0], row[1]; {
		case name == "" || name == "# col_name" || name == "Not partitioned":
		case native == "":
			section = name
		case section == "":
			fields = append(fields, Field(name, native, true))
		case section == "# Partition Information":
			keys = append(keys, name)
		case section == "# Partitioning":
			keys = append(keys, native)
		}
	})
	return fields, keys, err
}

// DescribeQuery gives the fields of a query's result.
func DescribeQuery(ctx context.Context, q sqlsource.Querier, query string) (fields []schema.Field, err error) {
	err = q.Rows(ctx, "DESCRIBE QUERY "+query, func(row []string) {
		fields = append(fields, Field(row[0], row[1], true))
	})
	return fields, err
}

// Natives tells CHAR(n), whose values are padded, from the STRING that listings show in its place.
func Natives(ctx context.Context, q sqlsource.Querier, c schema.Container) (map[string]string, error) {
	fields, _, err := describe(ctx, q, c)
	natives := map[string]string{}
	for _, field := range fields {
		natives[field.Name] = field.Native
	}
	return natives, err
}

// Signal is the version of a Delta table. Other formats refuse the statement, and have none.
func Signal(ctx context.Context, q sqlsource.Querier, c schema.Container) (signal string, err error) {
	if c.Kind == schema.Table {
		err = q.Rows(ctx, "DESCRIBE HISTORY "+dialect.Spark.Quote(c.Path...)+" LIMIT 1", func(row []string) {
			signal = row[0] + "/" + row[1]
		})
	}
	return signal, err
}

// Size counts partitions, and gives the bytes of a Delta table.
func Size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	const sizeInBytes = 10 // or the column before it, where there is no clusteringColumns
	if want.Bytes {
		err = q.Rows(ctx, "DESCRIBE DETAIL "+dialect.Spark.Quote(c.Path...), func(row []string) {
			if len(row) > sizeInBytes {
				if size.Bytes = sqlsource.Count(row[sizeInBytes]); size.Bytes == nil {
					size.Bytes = sqlsource.Count(row[sizeInBytes-1])
				}
			}
		})
		if sqlsource.Optional(err) != nil {
			return size, err
		}
	}
	if !want.Partitions {
		return size, nil
	}
	_, keys, err := describe(ctx, q, c)
	if err == nil {
		size.Partitions, err = sqlsource.CountPartitions(ctx, q, dialect.Spark, c, keys)
	}
	return size, err
}
