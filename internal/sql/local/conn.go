package local

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Conn runs one statement at a time. Its tables and feeds are its own, and go when it closes.
type Conn struct {
	engine *Engine
	handle duckdb.Connection
	tables int
	feeds  []int64

	running sync.Mutex // held for the length of a statement

	mu sync.Mutex
	// ctx is the running statement's, and feedErr the first error that one of its feeds gave.
	ctx     context.Context
	feedErr error
}

func (c *Conn) connect(db duckdb.Database) error {
	if duckdb.Connect(db, &c.handle) == duckdb.StateError {
		return problem.New(problem.Internal, "cannot connect to the embedded engine")
	}
	return nil
}

// Exec runs statements that Assay wrote.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	return c.run(ctx, func() error {
		var result duckdb.Result
		defer duckdb.DestroyResult(&result)
		if duckdb.Query(c.handle, sql, &result) == duckdb.StateError {
			return engineError(duckdb.ResultError(&result))
		}
		return nil
	})
}

// Rows streams the rows of one query that Assay wrote, each value with the type that the engine gave it.
// The slice is reused between calls, and each must not use the connection.
func (c *Conn) Rows(ctx context.Context, sql string, each func(row []schema.Value) error) error {
	return c.result(ctx, sql, func(result *duckdb.Result) error { return stream(ctx, result, each) })
}

// result runs a query, and has read take its rows.
func (c *Conn) result(ctx context.Context, sql string, read func(*duckdb.Result) error) error {
	return c.run(ctx, func() error {
		statement, err := c.prepareReadable(sql)
		if err != nil {
			return err
		}
		defer duckdb.DestroyPrepare(&statement)
		var result duckdb.Result
		defer duckdb.DestroyResult(&result)
		if err := execute(statement, &result); err != nil {
			return err
		}
		return read(&result)
	})
}

func (c *Conn) prepare(sql string) (duckdb.PreparedStatement, error) {
	var statement duckdb.PreparedStatement
	if duckdb.Prepare(c.handle, sql, &statement) == duckdb.StateError {
		defer duckdb.DestroyPrepare(&statement)
		return duckdb.PreparedStatement{}, engineError(duckdb.PrepareError(statement))
	}
	return statement, nil
}

// prepareReadable prepares a query so that every column has a decoder: the others become text.
func (c *Conn) prepareReadable(sql string) (duckdb.PreparedStatement, error) {
	statement, err := c.prepare(sql)
	if err != nil {
		return statement, err
	}
	items := make([]string, duckdb.PreparedStatementColumnCount(statement))
	converted := false
	for i := range items {
		items[i] = fmt.Sprintf("#%d", i+1)
		if kind := duckdb.PreparedStatementColumnType(statement, duckdb.IdxT(i)); !decodable(kind) {
			items[i], converted = AsText(items[i], portableType(kind)), true
		}
	}
	if !converted {
		return statement, nil
	}
	duckdb.DestroyPrepare(&statement)
	return c.prepare("SELECT " + strings.Join(items, ", ") + " FROM (" + sql + "\n)")
}

func stream(ctx context.Context, result *duckdb.Result, each func([]schema.Value) error) error {
	decoders := make([]decoder, duckdb.ColumnCount(result))
	for i := range decoders {
		logical := duckdb.ColumnLogicalType(result, duckdb.IdxT(i))
		decoders[i] = decoderFor(logical)
		duckdb.DestroyLogicalType(&logical)
	}
	return eachChunk(ctx, result, func(chunk duckdb.DataChunk) error { return decodeChunk(chunk, decoders, each) })
}

func eachChunk(ctx context.Context, result *duckdb.Result, each func(duckdb.DataChunk) error) error {
	for ctx.Err() == nil {
		chunk := duckdb.FetchChunk(*result)
		if chunk.Ptr == nil {
			if message := duckdb.ResultError(result); message != "" {
				return engineError(message)
			}
			return nil
		}
		err := each(chunk)
		duckdb.DestroyDataChunk(&chunk)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// run does work that talks to the engine, and interrupts it when ctx ends.
func (c *Conn) run(ctx context.Context, work func() error) error {
	c.running.Lock()
	defer c.running.Unlock()
	if c.handle.Ptr == nil {
		return errClosed()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c.mu.Lock()
	c.ctx, c.feedErr = ctx, nil
	c.mu.Unlock()
	defer c.interruptOn(ctx)()

	err := work()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case c.feedErr != nil:
		return c.feedErr
	}
	return err
}

// interruptOn keeps interrupting, because the engine forgets an interrupt that comes between two steps.
func (c *Conn) interruptOn(ctx context.Context) (stop func()) {
	const again = 20 * time.Millisecond
	finished, stopped := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for {
			duckdb.Interrupt(c.handle)
			select {
			case <-finished:
				return
			case <-time.After(again):
			}
		}
	})
	return func() {
		close(finished)
		if !cancel() {
			<-stopped
		}
	}
}

// Close ends the connection, once the statement that is running has ended.
func (c *Conn) Close() error {
	c.running.Lock()
	duckdb.Disconnect(&c.handle)
	c.engine.feeds.remove(c.feeds)
	c.running.Unlock()
	c.engine.forget(c)
	return nil
}
