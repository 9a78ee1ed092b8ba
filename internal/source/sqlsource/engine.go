// Package sqlsource is what all SQL sources share: targets, pooled connections, sessions, time limits, catalog
// assembly and the decoding of values. An engine's package supplies only what differs, as an Engine.
package sqlsource

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Engine is one datastore's engine. The functions that are marked optional may be nil.
type Engine struct {
	Dialect   *dialect.Dialect
	Transport Transport
	// Qualifier goes before each table's path, for an engine that needs the name of its catalog there. Optional.
	Qualifier []string
	// Classify gives a driver's error its kind, cause and cure, or nil to leave that to the common rules.
	Classify func(err error) *problem.Error
	// Adapt fits the engine to the server's version, once connected. Optional.
	Adapt func(ctx context.Context, q Querier, engine *Engine) error
	// Schemas lists the schemas that the account can see.
	Schemas func(ctx context.Context, q Querier) (Schemas, error)
	// Catalog adds the containers of the listing's schemas to it.
	Catalog func(ctx context.Context, q Querier, listing *Listing) error
	// Signal reads a data signal that costs a query for each container. Optional.
	Signal func(ctx context.Context, q Querier, c schema.Container) (string, error)
	// Describe gives the fields of a query's result. It is nil where the connections are Describers.
	Describe func(ctx context.Context, q Querier, query string) ([]schema.Field, error)
	// UseSchema gives the statement that has bare names resolve in a schema, whose name is quoted. Optional.
	UseSchema func(quoted string) string
	// SetSchema does the same for a connection that names the schema in each request. Optional.
	SetSchema func(conn Conn, name string)
	// Natives gives the full native types of a container's fields by name, where the listing has less. Optional.
	Natives func(ctx context.Context, q Querier, c schema.Container) (map[string]string, error)
	// Operand reads a field whose type needs care. Optional.
	Operand func(schema.Field) sqlexpr.Operand
	// Member reads what a path leads to in a JSON field, and is false when no record has it. Optional.
	Member func(
		ctx context.Context, s source.Session, from sqlexpr.From, parent schema.Field, path []string,
	) (sqlexpr.Operand, bool)
	// Size measures a table. Optional.
	Size func(ctx context.Context, q Querier, c schema.Container, want source.SizeRequest) (source.Size, error)
	// Figures reads the exact rows of a table, and when it last changed, from the engine's metadata. Optional.
	Figures func(ctx context.Context, q Querier, c schema.Container) (source.Size, error)
	// Meter is set where queries are billed by their bytes.
	Meter source.Metered
	// Unmask is how an account gets to see real values, on an engine that masks whatever a query computes from a
	// protected field. Each container is then tested for such fields before it is read. Optional.
	Unmask string
	// Waking tells the error of a connection to a database that is on its way up. Optional.
	Waking func(error) bool
	// ConnectLimit replaces the usual wait for a connection, where a person must sign in. Optional.
	ConnectLimit time.Duration
	// Secrets are hidden in messages, for a driver that may repeat them.
	Secrets []string
}

// Schemas are the schemas of a database.
type Schemas struct {
	// All can be asked for by name. Usual are those that are listed when none is asked for.
	All, Usual []string
	Default    string
}

// Transport makes connections. Its errors, and theirs, are the driver's own.
type Transport interface {
	Connect(ctx context.Context) (Conn, error)
	Close() error
}

// Conn is one connection. Its first query begins a read-only snapshot, where the engine has them.
type Conn interface {
	// Query streams rows of the cells that Decode takes. When ctx ends or each fails, it stops the query in
	// the engine. A query that the engine rejects leaves the snapshot usable.
	Query(ctx context.Context, query string, each func(cells []any) error) error
	// Reset ends the snapshot, so that the connection can serve another session.
	Reset(ctx context.Context) error
	Close() error
}

// Describer is a Conn that can describe the result of a query that gives no rows.
type Describer interface {
	Fields(ctx context.Context, query string) ([]schema.Field, error)
}

// Pinner is a Conn that must know a table before its snapshot begins, to keep it from being rewritten.
type Pinner interface {
	Pin(c schema.Container)
}

// Querier runs catalog queries. Its errors are problems.
type Querier interface {
	// Rows streams the result of a query as text. NULL is "". The slice is reused between calls.
	Rows(ctx context.Context, query string, each func(row []string)) error
}
