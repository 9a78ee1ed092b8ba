package iceberg

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/lake"
)

// applyDeletes reads the position deletes and the deletion vectors into the files that they apply to.
func (r *reader) applyDeletes(ctx context.Context) error {
	vectors := map[string][]entry{}
	for _, e := range r.deletes {
		path, err := r.relative(e.File.Path)
		switch {
		case err != nil:
		case strings.EqualFold(e.File.Format, "parquet"):
			err = r.readPositions(ctx, path, *e.Sequence)
		case strings.EqualFold(e.File.Format, "puffin") && e.File.Target != nil && e.File.Offset != nil:
			vectors[path] = append(vectors[path], e)
		default:
			err = lake.Unsupported(lake.Iceberg, "delete files in "+e.File.Format)
		}
		if err != nil {
			return err
		}
	}
	paths := slices.Sorted(maps.Keys(vectors))
	return r.folder.Read(ctx, paths, func(i int, content []byte) error {
		for _, e := range vectors[paths[i]] {
			rows, err := lake.VectorAt(content, *e.File.Offset, e.File.Records)
			if err != nil {
				return lake.Damaged(lake.Iceberg, "a deletion vector cannot be read: %w", err)
			}
			r.deletedIn(*e.File.Target, *e.Sequence).Or(rows)
		}
		return nil
	})
}

func (r *reader) readPositions(ctx context.Context, path string, sequence int64) error {
	var target string
	var deleted *roaring64.Bitmap
	return r.folder.Select(ctx, path, "t.file_path, t.pos", func(row []schema.Value) error {
		position, ok := row[1].Int()
		if !ok || position < 0 {
			return lake.Damaged(lake.Iceberg, "a delete file holds a row without a position")
		}
		if deleted == nil || row[0].Text != target {
			target, deleted = row[0].Text, r.deletedIn(row[0].Text, sequence)
		}
		deleted.Add(uint64(position))
		return nil
	})
}

// deletedIn gives the set to which a delete adds its rows. That is a set of no file where the data file is gone from
// the table, or is newer than the delete.
func (r *reader) deletedIn(location string, sequence int64) *roaring64.Bitmap {
	i, isLive := r.byLocation[PathOf(location)]
	if !isLive || r.sequences[i] > sequence {
		return roaring64.New()
	}
	file := &r.table.Files[i]
	if file.Deleted == nil {
		file.Deleted = roaring64.New()
	}
	return file.Deleted
}
