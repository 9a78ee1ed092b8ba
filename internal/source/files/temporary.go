package files

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// copyKey names a part of one version of a file.
type copyKey struct{ path, stamp, part string }

// temporaryCopy gives the path of what write makes of a part of a file, which is made once an operation.
func (d *datastore) temporaryCopy(ctx context.Context, path, part string, write func(io.Writer) error) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", fileError(err)
	}
	key := copyKey{path, stampOf(fileOf(path, info)), part}
	d.mu.Lock()
	copied := d.copies[key]
	d.mu.Unlock()
	if copied == "" {
		if copied, err = d.writeTemporary(ctx, write); err != nil {
			return "", err
		}
		d.mu.Lock()
		d.copies[key] = copied
		d.mu.Unlock()
	}
	return copied, nil
}

// forEngine makes a fetcher whose paths can stand in SQL. A file whose path is not UTF-8 is copied.
func (d *datastore) forEngine(fetch fetcher) fetcher {
	return func(ctx context.Context, file schema.File) (string, error) {
		path, err := fetch(ctx, file)
		if err != nil || utf8.ValidString(path) {
			return path, err
		}
		return d.temporaryCopy(ctx, path, "", func(out io.Writer) error {
			in, err := os.Open(path)
			if err != nil {
				return fileError(err)
			}
			defer in.Close()
			_, err = io.Copy(out, in)
			return err
		})
	}
}

func (d *datastore) writeTemporary(ctx context.Context, write func(io.Writer) error) (string, error) {
	dir, err := d.engine.TempDir()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "copy")
	if err != nil {
		return "", diskError(err)
	}
	out := bufio.NewWriterSize(temporaryWriter{ctx, file}, 128<<10)
	if err = write(out); err == nil {
		err = out.Flush()
	}
	if closeErr := file.Close(); closeErr != nil && err == nil {
		err = diskError(closeErr)
	}
	if err != nil {
		return "", errors.Join(ctx.Err(), err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// temporaryWriter fails in ways that cannot be taken for a fault of the file that is being read.
type temporaryWriter struct {
	ctx  context.Context
	file *os.File
}

func (w temporaryWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, problem.New(problem.Transient, "%w", err)
	}
	n, err := w.file.Write(p)
	if err != nil {
		err = diskError(err)
	}
	return n, err
}

func diskError(err error) error {
	return problem.New(problem.Unavailable, "cannot write a temporary file: %w", err).
		WithCure("make room on that disk, or set TMPDIR to a folder on another")
}
