package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// compilingOnce gives connections that keep their compiled statements. SQLite's driver compiles a statement
// each time that it runs, which costs more than running most of them.
type compilingOnce struct{ driver.Connector }

func (c compilingOnce) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	full, ok := conn.(sqliteConn)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver gave a connection of type %T", conn), conn.Close())
	}
	return &keepingConn{sqliteConn: full, idle: map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// keepingConn holds the statements that are not running now, by their text.
type keepingConn struct {
	sqliteConn
	idle map[string]statement
}

// isWorthKeeping leaves out pragmas, some of which act as they are compiled, and definitions.
func isWorthKeeping(query string) bool {
	return slices.ContainsFunc([]string{"SELECT", "INSERT", "UPDATE", "DELETE"}, func(verb string) bool {
		return strings.HasPrefix(query, verb)
	})
}

func (c *keepingConn) take(ctx context.Context, query string) (statement, error) {
	if kept, found := c.idle[query]; found {
		delete(c.idle, query)
		return kept, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	full, ok := prepared.(statement)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver gave a statement of type %T", prepared), prepared.Close())
	}
	return full, nil
}

// putBack keeps a statement that ran well, in place of any other once there are many.
func (c *keepingConn) putBack(query string, used statement, failure error) error {
	const maxKept = 100
	if _, twice := c.idle[query]; twice || failure != nil {
		_ = used.Close() // it can only repeat the failure
		return failure
	}
	c.idle[query] = used
	for other, kept := range c.idle {
		if len(c.idle) <= maxKept {
			break
		}
		delete(c.idle, other)
		return kept.Close()
	}
	return nil
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !isWorthKeeping(query) {
		return c.sqliteConn.ExecContext(ctx, query, args)
	}
	compiled, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := compiled.ExecContext(ctx, args)
	return result, c.putBack(query, compiled, err)
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !isWorthKeeping(query) {
		return c.sqliteConn.QueryContext(ctx, query, args)
	}
	compiled, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := compiled.QueryContext(ctx, args)
	if err != nil {
		return nil, c.putBack(query, compiled, err)
	}
	return borrowedRows{Rows: rows, done: func(failure error) error { return c.putBack(query, compiled, failure) }}, nil
}

func (c *keepingConn) Close() error {
	var err error
	for _, kept := range c.idle {
		err = errors.Join(err, kept.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}

// borrowedRows gives its statement back when it is closed.
type borrowedRows struct {
	driver.Rows
	done func(failure error) error
}

func (r borrowedRows) Close() error { return r.done(r.Rows.Close()) }
