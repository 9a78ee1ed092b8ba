//go:build odbc

package odbc

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf16"

	"github.com/alexbrainman/odbc/api"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// transport calls ODBC itself, because the database/sql driver over the same calls turns decimals into floats.
type transport struct {
	Config
	environment handle
}

// New starts the driver manager.
func New(config Config) (sqlsource.Transport, error) {
	environment, err := handle{}.allocate(api.SQL_HANDLE_ENV)
	if err == nil {
		result := api.SQLSetEnvUIntPtrAttr(api.SQLHENV(environment.raw), api.SQL_ATTR_ODBC_VERSION, api.SQL_OV_ODBC3, 0)
		err = environment.check(result)
	}
	if err != nil {
		return nil, sqlsource.Unusable(err)
	}
	return &transport{config, environment}, nil
}

func (t *transport) Close() error { return t.environment.free() }

type conn struct {
	*transport
	link handle
}

func (t *transport) Connect(ctx context.Context) (sqlsource.Conn, error) {
	link, err := t.environment.allocate(api.SQL_HANDLE_DBC)
	if err != nil {
		return nil, err
	}
	text := api.StringToUTF16(t.ConnectionString())
	result := api.SQLDriverConnect(
		api.SQLHDBC(link.raw), 0, wide(text), api.SQL_NTS, nil, 0, nil, api.SQL_DRIVER_NOPROMPT)
	if err := link.check(result); err != nil {
		return nil, errors.Join(err, link.free())
	}
	c := &conn{t, link}
	for _, statement := range t.Setup {
		if err := c.send(ctx, statement, func(handle, []column) error { return nil }); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

// send runs a statement and hands it to read. Meanwhile the end of ctx cancels it from another thread.
func (c *conn) send(ctx context.Context, query string, read func(handle, []column) error) error {
	statement, err := c.link.allocate(api.SQL_HANDLE_STMT)
	if err != nil {
		return err
	}
	defer statement.free() //nolint:errcheck // disconnecting frees it in any case
	cancelled := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		api.SQLCancel(statement.statement())
		close(cancelled)
	})
	defer func() {
		if !stop() {
			<-cancelled
		}
	}()
	text := api.StringToUTF16(sqlsource.Comment(c.Tag) + query)
	if err := statement.check(api.SQLPrepare(statement.statement(), wide(text), api.SQL_NTS)); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := statement.check(api.SQLExecute(statement.statement())); err != nil {
		return err
	}
	columns, err := statement.columns()
	if err != nil {
		return err
	}
	return read(statement, columns)
}

func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	return c.send(ctx, query, func(statement handle, columns []column) error {
		cells, buffer := make([]any, len(columns)), make([]uint16, 4096)
		for ctx.Err() == nil {
			result := api.SQLFetch(statement.statement())
			if result == api.SQL_NO_DATA {
				return nil
			}
			err := statement.check(result)
			for i := 0; err == nil && i < len(cells); i++ {
				cells[i], err = statement.cell(columns[i], buffer)
			}
			if err == nil {
				err = each(cells)
			}
			if err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func (c *conn) Fields(ctx context.Context, query string) (fields []schema.Field, err error) {
	err = c.send(ctx, query, func(_ handle, columns []column) error {
		for _, column := range columns {
			fields = append(fields, c.Field(column.name, column.native(), true))
		}
		return nil
	})
	return fields, err
}

func (c *conn) Reset(context.Context) error { return nil }

func (c *conn) Close() error {
	return errors.Join(c.link.check(api.SQLDisconnect(api.SQLHDBC(c.link.raw))), c.link.free())
}

type column struct {
	number       api.SQLUSMALLINT
	name         string
	kind, digits api.SQLSMALLINT
	size         api.SQLULEN
}

func (h handle) columns() ([]column, error) {
	var count, length, nullable api.SQLSMALLINT
	err := h.check(api.SQLNumResultCols(h.statement(), &count))
	columns, name := make([]column, count), make([]uint16, 1024)
	for i := 0; err == nil && i < len(columns); i++ {
		c := &columns[i]
		c.number = api.SQLUSMALLINT(i + 1)
		err = h.check(api.SQLDescribeCol(h.statement(), c.number, wide(name), api.SQLSMALLINT(len(name)),
			&length, &c.kind, &c.size, &c.digits, &nullable))
		c.name = string(utf16.Decode(name[:min(int(length), len(name))]))
	}
	return columns, err
}

// The types that Db2 adds to ODBC's.
const (
	sqlBoolean  = 16
	sqlBlob     = -98
	sqlDecfloat = -360
)

func (c column) native() string {
	switch c.kind {
	case api.SQL_TINYINT, api.SQL_SMALLINT, api.SQL_INTEGER, api.SQL_BIGINT:
		return "BIGINT"
	case api.SQL_NUMERIC, api.SQL_DECIMAL:
		return fmt.Sprintf("DECIMAL(%d,%d)", c.size, c.digits)
	case sqlDecfloat:
		return "DECFLOAT"
	case api.SQL_REAL:
		return "REAL"
	case api.SQL_FLOAT, api.SQL_DOUBLE:
		return "DOUBLE"
	case api.SQL_BIT, sqlBoolean:
		return "BOOLEAN"
	case api.SQL_CHAR, api.SQL_WCHAR:
		return "CHARACTER"
	case api.SQL_TYPE_DATE:
		return "DATE"
	case api.SQL_TYPE_TIME:
		return "TIME"
	case api.SQL_TYPE_TIMESTAMP:
		return fmt.Sprintf("TIMESTAMP(%d)", c.digits)
	case api.SQL_BINARY, api.SQL_VARBINARY, api.SQL_LONGVARBINARY, sqlBlob:
		return "VARBINARY"
	}
	return "VARCHAR"
}
