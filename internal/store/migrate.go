package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Migrations are written once, as PostgreSQL DDL that SQLite also takes after respell.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

type migration struct {
	version int64
	ddl     string
}

func migrations() ([]migration, error) {
	entries, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return nil, fmt.Errorf("list the migrations: %w", err)
	}
	list := make([]migration, len(entries))
	for i, entry := range entries {
		ddl, err := migrationFiles.ReadFile("migrations/" + entry.Name())
		if err != nil {
			return nil, fmt.Errorf("read a migration: %w", err)
		}
		list[i].ddl = string(ddl)
		if list[i].version, err = goose.NumericComponent(entry.Name()); err != nil {
			return nil, fmt.Errorf("read a migration: %w", err)
		}
	}
	return list, nil
}

// respell makes both engines give ids that are never reused, and sort text by its bytes.
func respell(ddl string, engine Engine) string {
	if engine == SQLite {
		return strings.ReplaceAll(ddl, "BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
	}
	return strings.ReplaceAll(ddl, " TEXT", ` TEXT COLLATE "C"`)
}

// version is the number of the last migration that the state has had, and 0 for an empty one.
func (q *Queries) version(ctx context.Context) (int64, error) {
	probe := `SELECT count(*) > 0 FROM sqlite_master WHERE name = 'goose_db_version'`
	if q.engine == Postgres {
		probe = `SELECT to_regclass('goose_db_version') IS NOT NULL`
	}
	if begun, err := value[bool](ctx, q, probe); err != nil || !begun {
		return 0, err
	}
	return value[int64](ctx, q, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`)
}

// isBehind reports whether the state lacks a migration. One from a newer Assay is an error.
func (s *Store) isBehind(ctx context.Context) (bool, error) {
	known, err := migrations()
	if err != nil {
		return false, err
	}
	latest := known[len(known)-1].version
	current, err := s.version(ctx)
	if current > latest {
		return false, problem.New(problem.Conflict,
			"the state %s was written by a newer Assay: it has version %d, and this one knows %d",
			s.where, current, latest).WithCure("upgrade Assay; the state has not been touched")
	}
	return current < latest, err
}

func (s *Store) migrate(ctx context.Context) error {
	if behind, err := s.isBehind(ctx); err != nil || !behind {
		return err
	}
	known, err := migrations()
	if err != nil {
		return err
	}
	if s.engine == SQLite {
		return s.migrateSQLite(ctx, known)
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(1, 300))
	if err != nil {
		return s.explain(err)
	}
	return s.applyMigrations(ctx, known, goose.DialectPostgres, goose.WithSessionLocker(locker))
}

func (s *Store) migrateSQLite(ctx context.Context, known []migration) error {
	turn := flock.New(s.where + ".lock")
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fileProblem(s.where, err)
	}
	defer turn.Close()
	version, err := s.version(ctx)
	if err != nil {
		return err
	}
	// A new state has nothing to lose yet, so it is made without waiting for the disk.
	// The setting belongs to a connection.
	s.db.SetMaxOpenConns(1)
	defer s.limitConnections()
	if version == 0 {
		err = s.exec(ctx, `PRAGMA synchronous = OFF`)
	}
	if err == nil {
		err = s.exec(ctx, `PRAGMA journal_mode = WAL`)
	}
	if err == nil {
		err = s.applyMigrations(ctx, known, goose.DialectSQLite3)
	}
	if err != nil {
		return err
	}
	return s.exec(ctx, `PRAGMA synchronous = FULL`)
}

func (s *Store) applyMigrations(
	ctx context.Context, known []migration, dialect goose.Dialect, options ...goose.ProviderOption,
) error {
	steps := make([]*goose.Migration, len(known))
	for i, step := range known {
		steps[i] = goose.NewGoMigration(step.version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, respell(step.ddl, s.engine))
			return err
		}}, nil)
	}
	provider, err := goose.NewProvider(dialect, s.db, nil,
		append(options, goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))...)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return s.explain(err)
}
