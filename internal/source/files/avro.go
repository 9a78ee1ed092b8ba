package files

import (
	"context"
	"io"
	"os"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/avrofile"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

// An Avro file is read through a temporary Parquet copy, so everything that holds of Parquet holds of it.

func isAvro(file schema.File) bool {
	_, format := pattern.Split(file.Path)
	return format == pattern.Avro
}

// fetchParquet gives the path at which the engine finds a file's rows.
func (d *datastore) fetchParquet(ctx context.Context, file schema.File) (string, error) {
	if !isAvro(file) {
		return d.forEngine(d.storage.Fetch)(ctx, file)
	}
	return d.avroCopy(ctx, file, "rows", (*avrofile.Reader).WriteParquet)
}

// fetchFooter gives the path at which the engine finds a file's columns.
func (d *datastore) fetchFooter(ctx context.Context, file schema.File) (string, error) {
	if !isAvro(file) {
		return d.forEngine(d.storage.Footer)(ctx, file)
	}
	return d.avroCopy(ctx, file, "schema", (*avrofile.Reader).WriteSchema)
}

func (d *datastore) avroCopy(
	ctx context.Context, file schema.File, part string, write func(*avrofile.Reader, io.Writer) error,
) (string, error) {
	path, err := d.storage.Fetch(ctx, file)
	if err != nil {
		return "", err
	}
	return d.temporaryCopy(ctx, path, part, func(out io.Writer) error {
		return withAvro(path, func(r *avrofile.Reader) error { return write(r, out) })
	})
}

// countAvro counts a file's records by the headers of its blocks.
func (d *datastore) countAvro(ctx context.Context, file schema.File) (rows int64, err error) {
	path, err := d.storage.Fetch(ctx, file)
	if err != nil {
		return 0, err
	}
	err = withAvro(path, func(r *avrofile.Reader) error {
		rows, err = r.Count()
		return err
	})
	return rows, err
}

func withAvro(path string, use func(*avrofile.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fileError(err)
	}
	defer file.Close()
	reader, err := avrofile.NewReader(file, avrofile.Schemas{})
	if err == nil {
		err = use(reader)
	}
	if err != nil && problem.CodeOf(err) == problem.Internal {
		return problem.New(problem.Unreadable, "it is not a sound Avro file: %w", err).
			WithCure("write or copy it again")
	}
	return err
}
