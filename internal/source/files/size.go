package files

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Size implements source.Session. With a broken file, no figure is the pattern's.
func (s *session) Size(ctx context.Context, c schema.Container, want source.SizeRequest) (source.Size, error) {
	if c.Kind == schema.Computed {
		return source.Size{}, nil
	}
	d, err := s.describe(ctx, c)
	if err != nil {
		return source.Size{}, err
	}
	files, broken, err := d.choose(want.Files)
	if err != nil {
		return source.Size{}, err
	}
	if len(broken) > 0 {
		return source.Size{}, brokenError(broken)
	}
	size := source.Size{Bytes: new(int64), Origin: "file times"}
	if d.isParquet() {
		size.Rows, size.Origin = new(int64), "Parquet footers and file times"
	}
	if slices.ContainsFunc(files, isAvro) {
		size.Origin = "Avro block counts and file times"
	}
	for _, file := range files {
		*size.Bytes += file.Size
		if size.Rows != nil {
			*size.Rows += d.rowsIn(file)
		}
		if size.Modified == nil || file.Modified.After(*size.Modified) {
			size.Modified = &file.Modified
		}
		if want.Partitions && d.table == nil {
			partition, err := s.partition(ctx, d, file)
			if err != nil {
				return source.Size{}, err
			}
			size.Partitions = append(size.Partitions, partition)
		}
	}
	if d.table != nil {
		size.Origin, size.Modified = "the table's commits and Parquet footers", nil
		if !d.table.changed.IsZero() {
			size.Modified = &d.table.changed
		}
		if want.Partitions {
			size.Partitions = d.tablePartitions(files)
		}
	}
	return size, nil
}

func (s *session) partition(ctx context.Context, d *description, file schema.File) (source.Partition, error) {
	l := d.layoutOf(file)
	partition := source.Partition{Name: file.Path, Fields: []schema.Field{}}
	// JSON without records has no way to name its fields, so it lacks none.
	unnamed := l.Table == nil && len(l.Members) == 0
	for _, p := range placesIn(file, l, d.index) {
		field := d.Fields[p.field]
		if p.column >= 0 && d.isParquet() && !l.Types[p.column].Untyped {
			field.Type, field.Native = l.Types[p.column].Type, l.Types[p.column].Native
		}
		if p.column >= 0 || p.constant.Text != nil || unnamed {
			partition.Fields = append(partition.Fields, field)
		}
	}
	if d.isParquet() {
		partition.Rows = new(d.Files[file.Path].Rows)
		return partition, nil
	}
	o, err := s.open(ctx, d.container, []string{file.Path})
	if err == nil {
		s.willRead(o)
		partition.From = sqlexpr.NativeFrom{SQL: o.rows}
	}
	return partition, err
}
