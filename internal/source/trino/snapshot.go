package trino

import (
	"context"
	"errors"
	"net/http"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// transactionAware says that the client knows of transactions, without which Trino starts none.
type transactionAware struct{ http.RoundTripper }

func (t transactionAware) RoundTrip(request *http.Request) (*http.Response, error) {
	const header = "X-Trino-Transaction-Id"
	if request.Header.Get(header) == "" {
		request = request.Clone(request.Context())
		request.Header.Set(header, "NONE")
	}
	return t.RoundTripper.RoundTrip(request)
}

// snapshots reads each container in a read-only transaction, in which an Iceberg or Delta table keeps one version.
// Listings go without, since a transaction costs two more statements.
type snapshots struct{ *sqlsource.Driver }

func (s snapshots) Connect(ctx context.Context) (sqlsource.Conn, error) {
	plain, err := s.Driver.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &conn{plain: plain, driver: s.Driver}, nil
}

type conn struct {
	plain         sqlsource.Conn
	driver        *sqlsource.Driver
	wanted, begun bool
}

func (c *conn) Pin(schema.Container) { c.wanted = true }

func (c *conn) Fields(ctx context.Context, query string) ([]schema.Field, error) {
	return c.plain.(sqlsource.Describer).Fields(ctx, query)
}

// Query begins a new transaction after a rejected query, which ends the last. Where the server keeps none, as after
// a long pause or behind a balancer, the session goes on as on an engine without snapshots.
func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	if c.wanted && !c.begun {
		err := c.exec(ctx, "START TRANSACTION READ ONLY")
		if _, refused := errors.AsType[*trino.ErrTrino](err); err != nil && !refused {
			return err
		}
		c.wanted, c.begun = err == nil, err == nil
	}
	delivered := false
	err := c.plain.Query(ctx, query, func(cells []any) error {
		delivered = true
		return each(cells)
	})
	refusal, refused := errors.AsType[*trino.ErrTrino](err)
	if !refused || !c.begun {
		return err
	}
	if err := c.end(ctx); err != nil {
		return err
	}
	if refusal.ErrorName == "UNKNOWN_TRANSACTION" && !delivered {
		c.wanted = false
		return c.plain.Query(ctx, query, each)
	}
	return err
}

func (c *conn) exec(ctx context.Context, statement string) error {
	return c.plain.Query(ctx, statement, func([]any) error { return nil })
}

// end leaves the transaction. Where the server will not, a new connection is the only way to forget its id.
func (c *conn) end(ctx context.Context) error {
	if !c.begun {
		return nil
	}
	c.begun = false
	err := c.exec(ctx, "ROLLBACK")
	if _, refused := errors.AsType[*trino.ErrTrino](err); !refused {
		return err
	}
	fresh, err := c.driver.Connect(ctx)
	if err == nil {
		c.plain.Close()
		c.plain = fresh
	}
	return err
}

func (c *conn) Reset(ctx context.Context) error {
	c.wanted = false
	return c.end(ctx)
}

func (c *conn) Close() error {
	if c.begun {
		ctx, cancel := context.WithTimeout(context.Background(), sqlsource.FarewellLimit)
		defer cancel()
		_ = c.exec(ctx, "ROLLBACK") // the server also ends one that stands idle
	}
	return c.plain.Close()
}
