package duckdb

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/dbfile"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/local"
)

const lockRetry = 100 * time.Millisecond

// transport keeps the file attached only while a session reads it, because a reader locks every writer out.
type transport struct {
	path, catalog string
	lockTimeout   time.Duration
	// engine serves this file alone, so that no other datastore's query can name its tables.
	engine *local.Engine

	mu      sync.Mutex
	readers int
	// attached is the file's signal when it was attached.
	attached string
}

func newTransport(path string, lockTimeout time.Duration) *transport {
	// Views may name the catalog, which DuckDB calls after the file.
	catalog, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	if slices.Contains([]string{"", "main", "memory", "system", "temp"}, strings.ToLower(catalog)) {
		catalog += "_db"
	}
	engine := local.New(local.Options{}).Reading(path, path+".wal", path+".wal.checkpoint", path+".wal.recovery")
	return &transport{path: path, catalog: catalog, lockTimeout: lockTimeout, engine: engine}
}

func (t *transport) signal() string { return dbfile.Signal(t.path, t.path+".wal") }

func (t *transport) Connect(context.Context) (sqlsource.Conn, error) { return &conn{file: t}, nil }

func (t *transport) Close() error { return t.engine.Close() }

// acquire counts a reader, attaches the file for the first, and gives the signal of what is attached.
func (t *transport) acquire(ctx context.Context, wire *local.Conn) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.readers == 0 {
		if err := t.attach(ctx, wire); err != nil {
			return "", err
		}
		t.attached = t.signal()
	}
	t.readers++
	return t.attached, nil
}

func (t *transport) attach(ctx context.Context, wire *local.Conn) error {
	statement := "ATTACH " + local.Literal(t.path) + " AS " + local.Name(t.catalog) + " (TYPE duckdb, READ_ONLY)"
	for giveUp := time.Now().Add(t.lockTimeout); ; {
		err := wire.Exec(ctx, statement)
		said, _ := errors.AsType[problem.EngineMessage](err)
		switch {
		case err == nil || said == "":
			return err
		case !strings.Contains(string(said), "Could not set lock"):
			return problem.New(problem.Unreadable, "%s cannot be opened: %w", t.path, said).
				WithCure("check that it is whole and not encrypted; a copy needs the .wal file that lay beside it")
		case time.Now().After(giveUp):
			return problem.New(problem.Timeout,
				"%s is open for writing in another program, which locks readers out", t.path).
				WithCure("close it there or open it read-only, or raise the datastore's lock timeout")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

func (t *transport) release(ctx context.Context, wire *local.Conn) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.readers--; t.readers > 0 {
		return nil
	}
	return wire.Exec(ctx, "USE memory; DETACH "+local.Name(t.catalog))
}

// conn holds the file from its first query until it is reset.
type conn struct {
	file     *transport
	wire     *local.Conn
	attached string
}

func (c *conn) begin(ctx context.Context) error {
	if c.wire != nil {
		return nil
	}
	wire, err := c.file.engine.Conn(ctx)
	if err != nil {
		return err
	}
	if c.attached, err = c.file.acquire(ctx, wire); err != nil {
		wire.Close()
		return err
	}
	c.wire = wire
	return wire.Exec(ctx, "USE "+local.Name(c.file.catalog)+".main")
}

func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	if err := c.begin(ctx); err != nil {
		return err
	}
	var cells []any
	err := c.wire.Rows(ctx, query, func(row []schema.Value) error {
		cells = cells[:0]
		for _, value := range row {
			cells = append(cells, value)
		}
		return each(cells)
	})
	// The lock does not stop a program that copies over the file.
	if c.file.signal() != c.attached {
		return sqlsource.Conflict.Problem("the file was written while it was read")
	}
	return err
}

func (c *conn) Fields(ctx context.Context, query string) ([]schema.Field, error) {
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	columns, err := c.wire.Describe(ctx, query)
	return lists.Map(columns, func(column local.Described) schema.Field { return column.Field }), err
}

func (c *conn) Reset(ctx context.Context) error {
	if c.wire == nil {
		return nil
	}
	wire := c.wire
	c.wire = nil
	return errors.Join(c.file.release(ctx, wire), wire.Close())
}

func (c *conn) Close() error { return c.Reset(context.Background()) }
