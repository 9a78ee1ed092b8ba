package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Writable reports whether the state can take changes: a SQLite state needs room on its disk, and a PostgreSQL
// state a server that is not read-only.
func (s *Store) Writable(ctx context.Context) error {
	if s.unwritable != nil {
		return s.unwritable
	}
	if s.engine == SQLite {
		return probeDisk(s.where)
	}
	return s.exec(ctx, `UPDATE settings SET value = value WHERE FALSE`)
}

// probeDisk writes and removes a file beside the state, as large as a small transaction.
func probeDisk(path string) error {
	const probeSize = 64 << 10
	file, err := os.CreateTemp(filepath.Dir(path), ".probe-")
	if err != nil {
		return fileProblem(path, err)
	}
	_, err = file.Write(make([]byte, probeSize))
	if err = errors.Join(err, file.Close(), os.Remove(file.Name())); err != nil {
		return fileProblem(path, err)
	}
	return nil
}

// openOnFullDisk opens a state for reading when there is no room for SQLite's shared memory. cause is why it
// could not be opened as usual, and what every Write then returns.
func openOnFullDisk(ctx context.Context, path string, cause error) (*Store, error) {
	s, err := connectSQLite(path, true)
	if err != nil {
		return nil, cause
	}
	if behind, err := s.isBehind(ctx); err != nil || behind {
		_ = s.Close() // the first error says more
		return nil, cause
	}
	s.unwritable = cause
	return s, nil
}
