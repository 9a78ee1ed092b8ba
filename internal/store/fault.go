package store

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"github.com/assay-dq/assay/internal/base/problem"
)

// explain turns a driver's error into a problem with its cause and cure.
func (q *Queries) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if known, ok := errors.AsType[*problem.Error](err); ok {
		return known
	}
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteProblem(q.where, cause)
	}
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return postgresProblem(q.where, cause)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return problem.New(problem.Unavailable, "cannot reach the state %s: %w", q.where, err).
			WithCure("check ASSAY_STATE_URL, and that the server is running")
	}
	return problem.New(problem.Internal, "state %s: %w", q.where, err)
}

func sqliteProblem(where string, cause *sqlite.Error) error {
	switch cause.Code() {
	case sqlitecode.SQLITE_CONSTRAINT_UNIQUE, sqlitecode.SQLITE_CONSTRAINT_PRIMARYKEY:
		return duplicate(cause)
	case sqlitecode.SQLITE_IOERR_SHMSIZE:
		return diskFull(where)
	case sqlitecode.SQLITE_CONSTRAINT_FOREIGNKEY:
		return orphan(cause)
	}
	const primaryCode = 0xff
	switch cause.Code() & primaryCode {
	case sqlitecode.SQLITE_FULL:
		return diskFull(where)
	case sqlitecode.SQLITE_READONLY, sqlitecode.SQLITE_CANTOPEN, sqlitecode.SQLITE_PERM:
		return readOnly(where)
	case sqlitecode.SQLITE_CORRUPT, sqlitecode.SQLITE_NOTADB:
		return damaged(where, cause)
	case sqlitecode.SQLITE_BUSY:
		return problem.New(problem.Transient, "another process keeps the state %s locked", where).
			WithCure("try again when it has finished")
	case sqlitecode.SQLITE_IOERR:
		return problem.New(problem.Unavailable, "cannot read or write the state %s: %w", where, cause).
			WithCure("check that its disk has free space and is sound; what was saved before is kept")
	}
	return problem.New(problem.Internal, "state %s: %w", where, cause)
}

func postgresProblem(where string, cause *pgconn.PgError) error {
	switch cause.Code {
	case "23505":
		return duplicate(cause)
	case "23503":
		return orphan(cause)
	case "53100":
		return diskFull(where)
	case "25006", "42501":
		return problem.New(problem.Unavailable, "cannot write the state %s: %w", where, cause).
			WithCure("point ASSAY_STATE_URL at a primary server, with a role that may create and change tables")
	case "28000", "28P01", "3D000":
		return problem.New(problem.Unavailable, "cannot open the state %s: %w", where, cause).
			WithCure("check the user, password and database in ASSAY_STATE_URL")
	}
	return problem.New(problem.Internal, "state %s: %w", where, cause)
}

// fileProblem explains an error of the file system in the state's folder.
func fileProblem(path string, cause error) error {
	switch {
	case errors.Is(cause, syscall.ENOSPC):
		return diskFull(path)
	case errors.Is(cause, fs.ErrPermission), errors.Is(cause, syscall.EROFS):
		return readOnly(path)
	}
	return problem.New(problem.Unavailable, "cannot open the state %s: %w", path, cause).
		WithCure("set ASSAY_HOME to a folder that you can write")
}

func duplicate(cause error) error {
	return problem.New(problem.Conflict, "that exists already: %w", cause)
}

func orphan(cause error) error {
	return problem.New(problem.Conflict, "something that this belongs to has been deleted: %w", cause)
}

func damaged(where string, cause error) error {
	return problem.New(problem.Unreadable, "the state %s is damaged: %w", where, cause).
		WithCure("run `assay restore BACKUP`, or move the file away to start afresh")
}

func diskFull(where string) error {
	return problem.New(problem.Unavailable, "the disk that holds the state %s is full", where).
		WithCure("free some space and try again; what was saved before is kept")
}

func readOnly(where string) error {
	return problem.New(problem.Unavailable, "cannot write the state %s: it or its folder is read-only", where).
		WithCure("make the folder and every file in it writable for this user, or set ASSAY_HOME to another folder")
}
