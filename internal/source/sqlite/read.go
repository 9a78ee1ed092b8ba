package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/dbfile"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

const logSuffix, indexSuffix = "-wal", "-shm"

func openReadOnly(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&" + options}).String())
}

// probe reads the file's header through SQLite. Closing a descriptor of our own would drop every lock that the
// process holds on the file.
func probe(path, options string) (code int) {
	db, err := openReadOnly(path, options)
	if err == nil {
		defer db.Close()
		_, err = db.Exec("PRAGMA schema_version")
	}
	return codeOf(err)
}

func hasHeader(path string) bool {
	code := probe(path, "immutable=1")
	return code == sqlitecode.SQLITE_OK || code == sqlitecode.SQLITE_CORRUPT
}

// usesLog reports whether the file is in WAL mode, which cannot be opened without locks.
func usesLog(path string) bool { return probe(path, "nolock=1") == sqlitecode.SQLITE_CANTOPEN }

func codeOf(err error) int {
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok {
		return refusal.Code() & 0xFF
	}
	if err != nil {
		return sqlitecode.SQLITE_ERROR
	}
	return sqlitecode.SQLITE_OK
}

func (d *database) signal() string { return dbfile.Signal(d.path, d.path+logSuffix) }

// reader runs queries in one snapshot of the file.
type reader struct{ conn *sql.Conn }

// read does work in one snapshot. Even read-only, SQLite makes a log and its index beside a file in WAL mode, so
// such a file is opened in the usual way only while it has both.
func (d *database) read(ctx context.Context, work func(context.Context, reader) error) error {
	limited, cancel := context.WithTimeout(ctx, d.env.QueryTimeout)
	defer cancel()
	before := d.signal()
	log, noLog := os.Stat(d.path + logSuffix)
	_, noIndex := os.Stat(d.path + indexSuffix)
	var err error
	locked := false
	switch {
	case noLog == nil && noIndex == nil:
		locked, err = true, d.readFile(limited, d.path, "readonly_shm=1", work)
	case noLog == nil && log.Size() > 0:
		err = d.readCopy(limited, work)
	case usesLog(d.path):
		err = d.readFile(limited, d.path, "immutable=1", work)
	default:
		locked, err = true, d.readFile(limited, d.path, "", work)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case (!locked || codeOf(err) == sqlitecode.SQLITE_CANTOPEN) && d.signal() != before:
		// A writer came, or took its log away.
		return sqlsource.Conflict.Problem("the file was written while it was read")
	case err != nil && limited.Err() != nil:
		return sqlsource.TimedOut("the file was not read in %s", d.env.QueryTimeout)
	}
	return d.classify(err)
}

func (d *database) readFile(ctx context.Context, path, options string, work func(context.Context, reader) error) error {
	db, err := openReadOnly(path, fmt.Sprintf("%s&_dqs=%t&_pragma=busy_timeout(%d)",
		options, !d.strictQuotes, d.env.LockTimeout.Milliseconds()))
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	const begin = "PRAGMA query_only = ON; BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1"
	if _, err := conn.ExecContext(ctx, begin); err != nil {
		return err
	}
	return work(ctx, reader{conn})
}

// readCopy reads a file that has a log but no index of it, as a backup has. SQLite builds the index beside the copy.
func (d *database) readCopy(ctx context.Context, work func(context.Context, reader) error) error {
	parent, err := d.env.Local.TempDir()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(parent, "sqlite")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "copy")
	if err := errors.Join(copyFile(d.path, copied), copyFile(d.path+logSuffix, copied+logSuffix)); err != nil {
		return err
	}
	return d.readFile(ctx, copied, "", work)
}

func copyFile(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, original)
	return errors.Join(err, copied.Close())
}

func (d *database) classify(err error) error {
	if _, classed := errors.AsType[*problem.Error](err); classed || err == nil {
		return err
	}
	if _, fromEngine := errors.AsType[*sqlite.Error](err); !fromEngine {
		return problem.New(problem.Unreadable, "%s cannot be read: %w", d.path, err).
			WithCure("check the file, and that TMPDIR has room")
	}
	switch codeOf(err) {
	case sqlitecode.SQLITE_BUSY, sqlitecode.SQLITE_LOCKED:
		return sqlsource.LockWait.Problem("a program is writing to " + d.path)
	case sqlitecode.SQLITE_READONLY:
		return problem.New(problem.Unreadable, "%s has an unfinished write, which only a writer can undo", d.path).
			WithCure("open it once with the program that writes it, or with sqlite3")
	case sqlitecode.SQLITE_ERROR:
		return sqlsource.Refusal.Problem(messageOf(err))
	}
	return problem.New(problem.Unreadable, "%s cannot be read: %s", d.path, messageOf(err)).
		WithCure("check it with PRAGMA integrity_check, and that its -wal and -shm files may be read too")
}

// messageOf drops the kind and the code that the driver puts around SQLite's message.
func messageOf(err error) string {
	message := strings.TrimPrefix(err.Error(), "SQL logic error: ")
	if i := strings.LastIndex(message, " ("); i > 0 {
		return message[:i]
	}
	return message
}

// cells streams a query's rows. The slice is reused between calls.
func (r reader) cells(ctx context.Context, query string, each func(cells []any) error) error {
	rows, err := r.conn.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	cells, targets := make([]any, len(names)), make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := each(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Rows implements sqlsource.Querier.
func (r reader) Rows(ctx context.Context, query string, each func(row []string)) error {
	return r.cells(ctx, query, func(cells []any) error {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = sqlsource.Decode(cell, schema.Text).Text
		}
		each(row)
		return nil
	})
}
