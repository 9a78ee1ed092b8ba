package files

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

// Spool saves a stream in a folder, since a scan reads its data more than once, and gives the file's path.
// A name without the extension of a data file gets the one that the content shows.
func Spool(ctx context.Context, stream io.Reader, folder, name string) (string, error) {
	path := filepath.Join(folder, filepath.Base(name))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", diskError(err)
	}
	defer file.Close()
	copied := make(chan error, 1)
	go func() { // a read of a silent pipe cannot be interrupted
		_, err := io.Copy(temporaryWriter{ctx, file}, stream)
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err = <-copied:
	}
	switch {
	case err != nil:
		return "", problem.New(problem.Unreadable, "the input cannot be saved: %w", err)
	case pattern.IsData(name):
		return path, nil
	}
	named := path + "." + extensionOf(path)
	if err := os.Rename(path, named); err != nil {
		return "", diskError(err)
	}
	return named, nil
}

// extensionOf tells a file's format by its start.
// What it cannot tell is delimited text, whose reader says what is wrong.
func extensionOf(path string) string {
	if archive, err := zip.OpenReader(path); err == nil {
		defer archive.Close()
		if slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == "xl/workbook.xml" }) {
			return string(pattern.Workbook)
		}
		return "zip"
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		start := make([]byte, len("PAR1\x15"))
		_, _ = io.ReadFull(file, start) // a shorter file is neither of these
		switch {
		case string(start) == "PAR1\x15": // the last byte opens a Thrift structure, and no text has it
			return string(pattern.Parquet)
		case bytes.HasPrefix(start, []byte("Obj\x01")):
			return string(pattern.Avro)
		}
	}
	if text, err := openText(path, ""); err == nil {
		defer text.close()
		head, _ := text.Peek(headBytes)
		if start := bytes.TrimLeft(head.Data, "[ \t\r\n"); bytes.HasPrefix(start, []byte("{")) {
			return string(pattern.JSON)
		}
	}
	return string(pattern.CSV)
}
