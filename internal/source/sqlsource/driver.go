package sqlsource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Driver is the Transport of an engine that has a database/sql driver.
type Driver struct {
	DB *sql.DB
	// Tag starts each query as a comment, unless it is empty.
	Tag string
	// Admit refuses a server that Assay cannot read, before Setup is sent to it. Optional.
	Admit func(ctx context.Context, conn *sql.Conn) error
	// Setup runs once on each connection.
	Setup []string
	// Begin opens a session's snapshot and End closes it. Both are empty where the engine has none.
	Begin, End string
	// NotInSnapshot tells the error of a table that cannot be read between Begin and End. The session then does
	// without them. Optional.
	NotInSnapshot func(error) bool
	// ManualCommit stops a driver from committing after each statement, which would end the snapshot.
	ManualCommit bool
	// Field describes a result's column, unless the Engine has Describe.
	Field func(*sql.ColumnType) schema.Field
	// Canceller gives the statement that stops a connection's query from another connection, for a driver that
	// only hangs up. Optional.
	Canceller func(ctx context.Context, conn *sql.Conn) (string, error)
}

// Connect implements Transport.
func (d *Driver) Connect(ctx context.Context) (Conn, error) {
	d.DB.SetMaxIdleConns(0) // the source keeps the idle ones, and a closed one must really close
	wire, err := d.DB.Conn(ctx)
	if err != nil {
		return nil, err
	}
	c := &driverConn{Driver: d, wire: wire}
	if err := c.setUp(ctx); err != nil {
		wire.Close()
		return nil, err
	}
	return c, nil
}

// Close implements Transport.
func (d *Driver) Close() error { return d.DB.Close() }

type driverConn struct {
	*Driver
	wire   *sql.Conn
	cancel string
	begun  bool
	// gaveRow means that the current query can no longer be sent again.
	gaveRow bool
}

func (c *driverConn) setUp(ctx context.Context) (err error) {
	if c.Admit != nil {
		if err := c.Admit(ctx, c.wire); err != nil {
			return err
		}
	}
	for _, statement := range c.Setup {
		if _, err := c.wire.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	if c.Canceller != nil {
		c.cancel, err = c.Canceller(ctx, c.wire)
	}
	if err == nil && c.ManualCommit {
		err = c.wire.Raw(func(conn any) error {
			_, err := conn.(driver.ConnBeginTx).BeginTx(context.WithoutCancel(ctx), driver.TxOptions{})
			return err
		})
	}
	return err
}

// send runs a query in the snapshot, and hands its rows to read.
func (c *driverConn) send(ctx context.Context, query string, read func(*sql.Rows, []*sql.ColumnType) error) error {
	if c.Begin != "" && !c.begun {
		if _, err := c.wire.ExecContext(ctx, c.Begin); err != nil {
			return err
		}
		c.begun = true
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer c.cancelIfStopped(ctx)
	rows, err := c.wire.QueryContext(ctx, Comment(c.Tag)+query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err == nil {
		err = read(rows, columns)
	}
	if err != nil {
		stop() // closing would otherwise read the rest of the result
		return err
	}
	return rows.Err()
}

// sendAnyhow is send, but leaves the snapshot for a query that cannot run in it and has given no row yet.
func (c *driverConn) sendAnyhow(
	ctx context.Context, query string, read func(*sql.Rows, []*sql.ColumnType) error,
) error {
	c.gaveRow = false
	err := c.send(ctx, query, read)
	if err == nil || c.gaveRow || c.NotInSnapshot == nil || !c.NotInSnapshot(err) {
		return err
	}
	if _, err := c.wire.ExecContext(ctx, c.End); err != nil {
		return err
	}
	return c.send(ctx, query, read)
}

func (c *driverConn) cancelIfStopped(query context.Context) {
	if query.Err() == nil || c.cancel == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(query), FarewellLimit)
	defer cancel()
	_, _ = c.DB.ExecContext(ctx, c.cancel) // the query may have ended, and the engine's own time limit remains
}

func (c *driverConn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	return c.sendAnyhow(ctx, query, func(rows *sql.Rows, columns []*sql.ColumnType) error {
		cells, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			c.gaveRow = true
			if err := each(cells); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *driverConn) Fields(ctx context.Context, query string) (fields []schema.Field, err error) {
	err = c.sendAnyhow(ctx, query, func(rows *sql.Rows, columns []*sql.ColumnType) error {
		fields = nil
		for _, column := range columns {
			fields = append(fields, c.Field(column))
		}
		rows.Next() // some drivers report a failure only now
		return nil
	})
	return fields, err
}

func (c *driverConn) Reset(ctx context.Context) error {
	if !c.begun {
		return nil
	}
	c.begun = false
	_, err := c.wire.ExecContext(ctx, c.End)
	return err
}

func (c *driverConn) Close() error { return c.wire.Close() }

// PlainTag keeps the characters of a tag that are safe in a comment, a header or a connection string.
func PlainTag(tag string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ._-", r)) {
			return r
		}
		return '-'
	}, tag)
}

// Comment is a tag as the start of a query.
func Comment(tag string) string {
	if tag == "" {
		return ""
	}
	return "/* " + PlainTag(tag) + " */ "
}
