// Package local runs the embedded DuckDB, confined to the folders that an operation needs.
package local

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Options configures an Engine. The zero value is ready to use.
type Options struct {
	// TempDir is where the engine makes its private folder; empty means the system's place for such folders.
	TempDir string
}

// Engine is one operation's DuckDB instance. It starts on first use and is safe for concurrent use.
type Engine struct {
	options Options
	feeds   feeds

	mu       sync.Mutex
	readable []string
	siblings []*Engine
	conns    map[*Conn]bool
	scratch  *Scratch
	db       duckdb.Database
	admin    *Conn // nil until the engine has started
	closed   bool
}

// New makes an engine that can read no file. It costs nothing until it is used.
func New(options Options) *Engine {
	return &Engine{options: options, conns: map[*Conn]bool{}}
}

// Reading returns an engine that may read the given folders and files, whose paths are absolute and hold no
// link. That is e, unless e has started without them: its confinement is final, so a sibling then shares its
// memory budget and closes with it.
func (e *Engine) Reading(paths ...string) *Engine {
	e.mu.Lock()
	defer e.mu.Unlock()
	missing := slices.DeleteFunc(slices.Clone(paths), e.canRead)
	if len(missing) == 0 || e.admin == nil || e.closed {
		e.readable = append(e.readable, missing...)
		return e
	}
	if last := len(e.siblings) - 1; last >= 0 {
		return e.siblings[last].Reading(paths...)
	}
	sibling := New(e.options)
	e.siblings = append(e.siblings, sibling)
	return sibling.Reading(paths...)
}

func (e *Engine) canRead(path string) bool {
	return slices.ContainsFunc(e.readable, func(allowed string) bool {
		return path == allowed || strings.HasPrefix(path, allowed+string(filepath.Separator))
	})
}

// TempDir returns the engine's private folder, which goes when the engine closes or the process dies.
func (e *Engine) TempDir() (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tempDir()
}

func (e *Engine) tempDir() (string, error) {
	if e.closed {
		return "", errClosed()
	}
	if e.scratch == nil {
		made, err := NewScratch(e.options.TempDir)
		if err != nil {
			return "", err
		}
		made.RemoveAfterCrash()
		e.scratch = made
	}
	return e.scratch.Dir, nil
}

// Conn opens a connection, and starts the engine if need be.
func (e *Engine) Conn(ctx context.Context) (*Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if e.admin == nil {
		if err := e.start(); err != nil {
			return nil, err
		}
	}
	conn := &Conn{engine: e}
	if err := conn.connect(e.db); err != nil {
		return nil, err
	}
	e.conns[conn] = true
	return conn, nil
}

func (e *Engine) start() error {
	dir, err := e.tempDir()
	if err != nil {
		return err
	}
	started, err := takeInstance()
	if err != nil {
		return err
	}
	readable := append([]string{dir}, e.readable...)
	err = started.admin.Exec(context.Background(), confinement(filepath.Join(dir, "spill"), readable))
	if err != nil {
		return started.abandon(err)
	}
	e.db, e.admin = started.db, started.admin
	e.admin.engine = e
	registerFeedFunction(e.admin.handle, &e.feeds)
	budget, _ := processBudget() // the instance has started, so there is one
	budget.join(e.admin)
	return nil
}

// confinement shuts out every file but the readable ones. The order matters: each step forbids those before it.
func confinement(spill string, paths []string) string {
	var readable []string
	for _, path := range paths {
		readable = append(readable, path, Path(path))
	}
	return strings.Join([]string{
		"SET disabled_optimizers = 'late_materialization'", // it breaks on a bound on a Parquet row's number
		"SET temp_directory = " + Literal(spill),
		"SET allowed_directories = " + List(readable),
		"SET allowed_paths = " + List(readable),
		"SET allowed_configs = ['memory_limit']",
		"SET enable_external_access = false",
		"SET lock_configuration = true",
	}, ";")
}

// Close stops the engine, its connections and its siblings, and removes its folder.
func (e *Engine) Close() error {
	e.mu.Lock()
	if e.closed {
		e.mu.Unlock()
		return nil
	}
	e.closed = true
	conns, admin := e.conns, e.admin
	e.conns, e.admin = nil, nil
	e.mu.Unlock()

	var errs []error
	for _, sibling := range e.siblings {
		errs = append(errs, sibling.Close())
	}
	for conn := range conns {
		errs = append(errs, conn.Close())
	}
	if admin != nil {
		budget, _ := processBudget() // the engine has started, so there is one
		budget.leave(admin)
		errs = append(errs, admin.Close())
		duckdb.Close(&e.db)
	}
	if e.scratch != nil {
		errs = append(errs, e.scratch.Remove())
	}
	return errors.Join(errs...)
}

func (e *Engine) forget(conn *Conn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.conns, conn)
}

func errClosed() error {
	return problem.New(problem.Internal, "the embedded engine was used after it had closed")
}
