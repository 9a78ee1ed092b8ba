// Package store keeps Assay's own state in SQLite or PostgreSQL, with one set of queries for both.
// It decides nothing and checks no rights.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Engine is the database that holds the state.
type Engine string

// The engines.
const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
)

// FileName is the name of the SQLite state in its folder.
const FileName = "assay.db"

// Advisory locks on a PostgreSQL state.
const (
	writeLock int64 = 0x617373617901 + iota
	migrationLock
)

// Store is an open state. Its own Queries run outside any transaction. It is safe for concurrent use, also
// by several processes.
type Store struct {
	*Queries
	db     *sql.DB
	writer chan struct{} // queues this process's writers, who would otherwise poll the database's lock
	// unsynced has the SQLite connections whose commits do not wait for the disk. See GroupCommits.
	unsynced *sql.DB
	// unwritable is why the state was opened only for reading, if it was.
	unwritable error
}

// Open opens the state in the PostgreSQL database at stateURL or, where that is empty, in the folder home.
// It creates and migrates the state as needed.
func Open(ctx context.Context, home, stateURL string) (*Store, error) {
	if stateURL != "" {
		return openPostgres(ctx, stateURL)
	}
	return openFile(ctx, filepath.Join(home, FileName))
}

// openFile opens the SQLite state at path, which only its owner may read.
func openFile(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, fileProblem(path, err)
	}
	s, err := connectSQLite(path, false)
	if err != nil {
		return nil, err
	}
	s, err = migrated(ctx, s)
	if problem.Is(err, problem.Unavailable) && probeDisk(path) != nil {
		return openOnFullDisk(ctx, path, err)
	}
	return s, err
}

// connectSQLite opens a file. An exclusive connection keeps other processes out, and so needs no file of shared memory.
func connectSQLite(path string, exclusive bool) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fileProblem(path, err)
	}
	synced, err := sqliteConnector(path, "FULL", exclusive)
	if err != nil {
		return nil, err
	}
	unsynced, err := sqliteConnector(path, "NORMAL", exclusive)
	if err != nil {
		return nil, err
	}
	s := newStore(sql.OpenDB(synced), SQLite, path)
	s.unsynced = sql.OpenDB(unsynced)
	return s, nil
}

func sqliteConnector(path, synchronous string, exclusive bool) (driver.Connector, error) {
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			"busy_timeout(60000)", "foreign_keys(1)", "synchronous(" + synchronous + ")",
			"fullfsync(1)", "secure_delete(1)",
		},
	}
	if exclusive {
		options.Set("vfs", "unix-excl")
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: options.Encode()}
	connector, err := sqlite.NewConnector(address.String())
	if err != nil {
		return nil, fmt.Errorf("open the state %s: %w", path, err)
	}
	return compilingOnce{connector}, nil
}

// createPrivate makes the file before SQLite does, since SQLite gives its side files the same mode.
func createPrivate(path string) error {
	// Closing a file drops all of a process's locks on it, so one that exists is never opened here.
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if os.IsExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func openPostgres(ctx context.Context, stateURL string) (*Store, error) {
	config, err := pgx.ParseConfig(stateURL)
	if err != nil { // the cause may quote the password
		return nil, problem.New(problem.Invalid, "the state's URL is not a PostgreSQL URL").
			WithCure("write it as postgres://user:password@host:5432/database")
	}
	where := fmt.Sprintf("postgres://%s@%s:%d/%s", config.User, config.Host, config.Port, config.Database)
	return migrated(ctx, newStore(stdlib.OpenDB(*config), Postgres, where))
}

func newStore(db *sql.DB, engine Engine, where string) *Store {
	s := &Store{Queries: &Queries{run: db, engine: engine, where: where}, db: db, writer: make(chan struct{}, 1)}
	s.limitConnections()
	return s
}

func (s *Store) limitConnections() {
	const connections = 16
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)
}

func migrated(ctx context.Context, s *Store) (*Store, error) {
	if err := s.migrate(ctx); err != nil {
		_ = s.Close() // the first error says more
		return nil, err
	}
	return s, nil
}

// Close closes the state.
func (s *Store) Close() (err error) {
	if s.unsynced != nil {
		err = s.unsynced.Close()
	}
	return s.explain(errors.Join(err, s.db.Close()))
}

// DB gives the connection pool, for a job queue that keeps its own tables beside the state.
func (s *Store) DB() *sql.DB { return s.db }

// Ping reports whether the state can be read.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.version(ctx)
	return err
}

// Write runs change in one transaction, which is committed unless change fails. Writers take turns on both
// engines and across processes, so what change reads stays true until it returns. It must therefore be quick,
// never wait for a source, and never call Write.
func (s *Store) Write(ctx context.Context, change func(q *Queries) error) error {
	if s.unwritable != nil {
		return s.unwritable
	}
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-ctx.Done():
		return ctx.Err()
	}
	db := s.db
	if group, ok := ctx.Value(commitGroupKey{s}).(*commitGroup); ok {
		db = s.unsynced
		defer group.pending.Store(true)
	}
	var done *Queries
	err := s.transact(ctx, db, nil, func(q *Queries) error {
		done = q
		if s.engine == Postgres {
			if err := q.exec(ctx, `SELECT pg_advisory_xact_lock(?)`, writeLock); err != nil {
				return err
			}
		}
		return change(q)
	})
	if err != nil || !done.shred || s.engine != SQLite {
		return err
	}
	if done.rebuild {
		err = s.exec(ctx, `VACUUM`)
	}
	return errors.Join(err, s.exec(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`))
}

// Shred asks that what this transaction overwrites or deletes leaves SQLite's files as soon as it commits.
func (q *Queries) Shred() { q.shred = true }

// Rebuild is Shred that also writes the whole file anew. SQLite moves rows between pages, and leaves stale copies
// in their gaps that nothing else clears.
func (q *Queries) Rebuild() { q.shred, q.rebuild = true, true }

// Read runs read on one snapshot of the state, without holding up writers.
func (s *Store) Read(ctx context.Context, read func(q *Queries) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if s.engine == Postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	return s.transact(ctx, s.db, options, read)
}

func (s *Store) transact(ctx context.Context, db *sql.DB, options *sql.TxOptions, work func(q *Queries) error) error {
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	q := &Queries{run: tx, tx: tx, engine: s.engine, where: s.where}
	if err = work(q); err == nil {
		err = s.explain(tx.Commit())
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
