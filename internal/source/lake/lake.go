// Package lake describes one version of a Delta or Iceberg table: its columns, its Parquet files and their deleted
// rows. The packages below it read that from a table's metadata, and the files source reads the rows.
package lake

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Format is a table format, by the name that people know it by.
type Format string

// The formats.
const (
	Delta   Format = "Delta"
	Iceberg Format = "Iceberg"
)

// ContainerPath is the schema.Container's Path of a table.
func ContainerPath(id string, format Format) []string { return []string{id, "table", string(format)} }

// IsTable reports whether a container of files is a Delta or Iceberg table.
func IsTable(c schema.Container) bool { return c.Kind == schema.FilePattern && len(c.Path) == 3 }

// Snapshot is a table as of one commit.
type Snapshot struct {
	// ID tells the table from an earlier one in the same place.
	ID      string
	Columns []Column
	Files   []DataFile
	// PartitionSources gives, by the key of a key=value folder, the columns that its value is taken from.
	PartitionSources map[string][]string
	// Changed is the time of the last commit that changed rows. A compaction is not one.
	Changed time.Time
}

// Kind says how a column nests.
type Kind uint8

// The kinds of column.
const (
	Primitive Kind = iota
	Struct
	List
	Map
)

// Column is a column of a table, or a part of a nested one.
type Column struct {
	Name string
	// ID, unless it is 0, finds the column in a Parquet file that has field ids. Stored lists its names in other files.
	ID     int64
	Stored []string
	Kind   Kind
	// Type is the DuckDB type of a primitive column.
	Type string
	// Children are a struct's members, a list's element, or a map's key and value.
	Children []Column
	// Partition means that the values are in DataFile.Constants, whatever the file holds.
	Partition bool
	// Default is the text of the value in files that were written before the column was added. Nil is NULL.
	Default *string
}

// DataFile is a Parquet file that holds some of a table's rows.
type DataFile struct {
	// Path starts at the table's folder.
	Path string
	// Partition is equal for the files of one partition, and empty in a table without partitions.
	Partition string
	// Constants has the text of the columns that have one value in the whole file, by name. Nil is NULL.
	Constants map[string]*string
	// Deleted holds the positions of the deleted rows, counted from 0. It is nil where there are none.
	Deleted *roaring64.Bitmap
}

// DeletedRuns yields the first and the last position of each run of deleted rows, in a file of so many rows.
func (f *DataFile) DeletedRuns(rows int64) iter.Seq2[int64, int64] {
	return func(yield func(first, last int64) bool) {
		if f.Deleted == nil {
			return
		}
		for positions := f.Deleted.Iterator(); positions.HasNext() && positions.PeekNext() < uint64(rows); {
			first := positions.Next()
			last := first
			for positions.HasNext() && positions.PeekNext() == last+1 {
				last = positions.Next()
			}
			if !yield(int64(first), int64(last)) {
				return
			}
		}
	}
}

// BlobText spells bytes as the text that DuckDB casts to a BLOB.
func BlobText(data []byte) string {
	var text strings.Builder
	for _, b := range data {
		fmt.Fprintf(&text, `\x%02X`, b)
	}
	return text.String()
}

// Folder is where a table lies. All paths start at it.
type Folder interface {
	// List gives the paths of the files directly in a folder.
	List(folder string) []string
	// Read calls each with the content of the files, in their order.
	Read(ctx context.Context, paths []string, each func(i int, content []byte) error) error
	// Select streams DuckDB's values of some items for each row of a Parquet file, which the items know as t.
	Select(ctx context.Context, path, items string, each func(row []schema.Value) error) error
}

// Unsupported refuses a table that needs a feature which Assay lacks.
func Unsupported(format Format, feature string) error {
	return problem.New(problem.Unreadable, "this %s table uses %s, which Assay does not read", format, feature).
		WithCure("scan it through Trino, Spark or Databricks")
}

// Damaged refuses a table whose metadata is incomplete or cannot be parsed.
func Damaged(format Format, cause string, args ...any) error {
	return problem.New(problem.Unreadable, "this "+string(format)+" table is damaged: "+cause, args...).
		WithCure("copy or restore the whole table, with its metadata")
}
