package local

import (
	"context"
	"fmt"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// The digits that a number can have in a narrow and in a Wide column.
const (
	NarrowDigits = 18
	WideDigits   = 38
)

// Feed is a table whose rows Go code makes, anew for each query that reads it.
type Feed interface {
	// Shape gives the columns, and a guess at the number of rows by which joins are ordered.
	Shape() (columns []Column, rows int64)
	// Open starts a pass that makes only the wanted columns, given by their places in the shape.
	Open(ctx context.Context, wanted []int) (Pass, error)
}

// Pass is one reading of a feed. The engine takes a filler for each thread that it reads with. Where the
// order of rows matters, it takes one.
type Pass interface {
	Filler() Filler
	Close()
}

// Filler sets up to BatchRows rows in one vector for each wanted column, and returns how many. Zero ends its work.
type Filler func(vectors []Vector) (rows int, err error)

// Column is a column of a feed. Values of an opaque type are fed as text.
type Column struct {
	Name string
	Type schema.Type
	// Scale is a decimal's digits after the point. Wide gives an integer or a decimal room for WideDigits.
	Scale int
	Wide  bool
}

// ValueBytes is the size of a value in a vector, or 0 for one that is fed as text.
func (c Column) ValueBytes() int {
	switch c.Type {
	case schema.Integer, schema.Decimal:
		if c.Wide {
			return 16
		}
		return 8
	case schema.Float, schema.Time, schema.Timestamp, schema.TimestampTZ:
		return 8
	case schema.Boolean:
		return 1
	case schema.Date:
		return 4
	case schema.UUID:
		return 16
	}
	return 0
}

func (c Column) logicalType() duckdb.LogicalType {
	switch {
	case c.Type == schema.Decimal && c.Wide:
		return duckdb.CreateDecimalType(WideDigits, uint8(c.Scale))
	case c.Type == schema.Decimal:
		return duckdb.CreateDecimalType(NarrowDigits, uint8(c.Scale))
	case c.Type == schema.Integer && c.Wide:
		return duckdb.CreateLogicalType(duckdb.TypeHugeInt)
	}
	kind, known := map[schema.Type]duckdb.Type{
		schema.Integer: duckdb.TypeBigInt, schema.Float: duckdb.TypeDouble, schema.Boolean: duckdb.TypeBoolean,
		schema.Date: duckdb.TypeDate, schema.Time: duckdb.TypeTime, schema.UUID: duckdb.TypeUUID,
		schema.Timestamp: duckdb.TypeTimestamp, schema.TimestampTZ: duckdb.TypeTimestampTZ,
	}[c.Type]
	if !known {
		kind = duckdb.TypeVarchar
	}
	return duckdb.CreateLogicalType(kind)
}

// Attach lets this connection's queries read a feed. An error of the feed is returned by the query as it is.
func (c *Conn) Attach(feed Feed) sqlexpr.NativeFrom {
	id := c.engine.feeds.add(attachment{feed, c})
	c.feeds = append(c.feeds, id)
	return sqlexpr.NativeFrom{SQL: fmt.Sprintf("%s(%d)", feedFunction, id)}
}

type attachment struct {
	feed Feed
	conn *Conn
}

// fail keeps the first error for the statement to return, since only its text passes through the engine.
func (a attachment) fail(err error) string {
	a.conn.mu.Lock()
	defer a.conn.mu.Unlock()
	if a.conn.feedErr == nil {
		a.conn.feedErr = err
	}
	return err.Error()
}

func (a attachment) context() context.Context {
	a.conn.mu.Lock()
	defer a.conn.mu.Unlock()
	return a.conn.ctx
}

// feeds are the attachments of one engine, by the number that queries name them with.
type feeds struct {
	mu   sync.Mutex
	last int64
	byID map[int64]attachment
}

func (f *feeds) add(a attachment) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byID == nil {
		f.byID = map[int64]attachment{}
	}
	f.last++
	f.byID[f.last] = a
	return f.last
}

func (f *feeds) find(id int64) (attachment, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	a, ok := f.byID[id]
	return a, ok
}

func (f *feeds) remove(ids []int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range ids {
		delete(f.byID, id)
	}
}
