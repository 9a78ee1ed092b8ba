package postgres

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const cancelWait = 2 * time.Second

const watchClient = `CASE WHEN pg_catalog.current_setting('client_connection_check_interval', true) IS NOT NULL
  AND pg_catalog.version() LIKE '%%linux%%'
  THEN pg_catalog.set_config('client_connection_check_interval', '%s', %t) END`

// transport has the settings in two forms: for a whole connection, and for one transaction, which suits a pooler.
type transport struct {
	config          *pgconn.Config
	sessionSettings string
	// lockTimeout is set by a statement that, unlike settings, takes no snapshot.
	lockTimeout, settings string
}

func newTransport(config *pgconn.Config, env source.Env, schemas []string, allowPolicies bool) *transport {
	return &transport{
		config: config, lockTimeout: "SET LOCAL lock_timeout = " + milliseconds(env.LockTimeout),
		sessionSettings: settingsQuery(env, schemas, allowPolicies, false),
		settings:        settingsQuery(env, schemas, allowPolicies, true),
	}
}

func settingsQuery(env source.Env, schemas []string, allowPolicies, isLocal bool) string {
	var calls []string
	set := func(name, value string) {
		calls = append(calls, fmt.Sprintf("pg_catalog.set_config('%s', %s, %t)", name, value, isLocal))
	}
	const workMem = "pg_catalog.current_setting('work_mem')"
	text := dialect.Postgres.Text
	// The server's own limit ends a query whose client was killed.
	set("statement_timeout", text(milliseconds(env.QueryTimeout+cancelWait)))
	// A server of version 14 or later on Linux also notices within seconds that the client is gone.
	calls = append(calls, fmt.Sprintf(watchClient, milliseconds(cancelWait), isLocal))
	if !allowPolicies {
		// A query from which a policy would hide rows is then refused, also through a view.
		set("row_security", "'off'")
	}
	// Compiling a wide fused query takes longer than running it.
	set("jit", "'off'")
	// With the factory's 4MB, most groupings spill to disk. A value that somebody has chosen stays.
	set("work_mem", "CASE "+workMem+" WHEN '4MB' THEN '32MB' ELSE "+workMem+" END")
	set("TimeZone", text(env.Zone.String()))
	set("DateStyle", "'ISO, YMD'")
	set("IntervalStyle", "'postgres'")
	set("extra_float_digits", "'3'")
	set("bytea_output", "'hex'")
	set("standard_conforming_strings", "'on'")
	if len(schemas) > 0 {
		set("search_path", searchPath(dialect.Postgres.Quote(schemas[0])))
	}
	if !isLocal {
		set("lock_timeout", text(milliseconds(env.LockTimeout)))
		// Some versions begin a chained transaction with the defaults.
		set("default_transaction_isolation", "'repeatable read'")
		set("default_transaction_read_only", "'on'")
	}
	return "SELECT " + strings.Join(calls, ", ")
}

// searchPath spells the search path with a schema, whose name is quoted, put first.
func searchPath(quoted string) string {
	return dialect.Postgres.Text(quoted+", ") + " || pg_catalog.current_setting('search_path')"
}

func useSchema(quoted string) string {
	return "SELECT pg_catalog.set_config('search_path', " + searchPath(quoted) + ", true)"
}

func milliseconds(d time.Duration) string { return fmt.Sprint(min(max(1, d.Milliseconds()), 1<<31-1)) }

func (t *transport) Connect(ctx context.Context) (sqlsource.Conn, error) {
	wire, err := pgconn.ConnectConfig(ctx, t.config)
	if err != nil {
		return nil, err
	}
	opened := &conn{transport: t, wire: wire}
	if err = refuseLookalike(wire); err == nil {
		err = opened.configure(ctx)
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

// refuseLookalike tells other engines by their greeting, before any statement is sent. Redshift's LOCK has no
// modes, and would keep every other reader out.
func refuseLookalike(wire *pgconn.PgConn) error {
	const redshiftVersion = "8.0.2"
	switch {
	case wire.ParameterStatus("padb_version") != "" || wire.ParameterStatus("server_version") == redshiftVersion:
		return problem.New(problem.Invalid, "the server is Amazon Redshift, not PostgreSQL").
			WithCure("start the URL with redshift://")
	case wire.ParameterStatus("crdb_version") != "":
		return problem.New(problem.Invalid, "the server is CockroachDB, for which Assay has no connector").
			WithCure("export the tables as Parquet or CSV files, and scan those")
	}
	return nil
}

func (t *transport) Close() error { return nil }

// conn sends the statements that open a snapshot in the same round trip as its first query. The extended
// protocol refuses a text that holds two statements.
type conn struct {
	*transport
	wire *pgconn.PgConn
	snapshot
	// configured means that the connection has its settings, so that no transaction needs them.
	configured bool
	// chainTimer is set while a transaction waits for the next session.
	// chainEnded is closed once the timer has ended that transaction.
	chainTimer *time.Timer
	chainEnded chan struct{}
}

// send runs a query in the snapshot, and hands its result to read.
func (c *conn) send(
	ctx context.Context, query string, wantsSavepoint bool, read func(*pgconn.ResultReader) error,
) error {
	pinned := !c.taken && len(c.pins) > 0
	preamble := c.preamble(wantsSavepoint)
	var batch pgconn.Batch
	for _, statement := range append(preamble, query) {
		batch.ExecParams(statement, nil, nil, nil, nil)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	results, begun := c.wire.ExecBatch(running, &batch), 0
	for ; begun < len(preamble) && results.NextResult(); begun++ {
		_, _ = results.ResultReader().Close() // results keeps the error
	}
	if begun == len(preamble) && results.NextResult() {
		if err := read(results.ResultReader()); err != nil {
			stop()
			return errors.Join(err, results.Close())
		}
	}
	err := results.Close()
	c.answered = c.answered || err == nil
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case !refused || c.wire.IsClosed() || ctx.Err() != nil:
		return err
	case begun == len(preamble):
		return errors.Join(err, c.recoverFromRejection(ctx))
	case pinned && (refusal.Code == noPrivilege || refusal.Code == wrongObjectType):
		// A foreign table cannot be locked, nor one of which only some columns are granted.
		c.pins = nil
		if err := c.rollBack(ctx); err != nil {
			return err
		}
		return c.send(ctx, query, wantsSavepoint, read)
	}
	c.pins = nil
	return errors.Join(err, c.rollBack(ctx))
}

func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	return c.send(ctx, query, true, rowReader(each))
}

// QueryWithoutSavepoint implements sqlsource.Savepointer.
func (c *conn) QueryWithoutSavepoint(ctx context.Context, query string, each func(cells []any) error) error {
	return c.send(ctx, query, false, rowReader(each))
}

func rowReader(each func(cells []any) error) func(*pgconn.ResultReader) error {
	return func(result *pgconn.ResultReader) error {
		columns := result.FieldDescriptions()
		cells := make([]any, len(columns))
		for result.NextRow() {
			for i, text := range result.Values() {
				cells[i] = Cell(text, columns[i].DataTypeOID)
			}
			if err := each(cells); err != nil {
				return err
			}
		}
		return nil
	}
}

// Cell turns a value of the wire protocol, in text, into what sqlsource.Decode takes.
func Cell(text []byte, typeID uint32) any {
	switch {
	case text == nil:
		return nil
	case typeID == pgtype.ByteaOID:
		bytes, _ := hex.AppendDecode([]byte{}, text[len(`\x`):]) // bytea_output is hex
		return bytes
	}
	return string(text)
}

func (c *conn) Fields(ctx context.Context, query string) ([]schema.Field, error) {
	var names, types []string
	err := c.send(ctx, query, true, func(result *pgconn.ResultReader) error {
		for i, column := range result.FieldDescriptions() {
			names = append(names, column.Name)
			types = append(types, fmt.Sprintf("(%d, %d::oid, %d, %d::oid, %d)",
				i, column.DataTypeOID, column.TypeModifier, column.TableOID, column.TableAttributeNumber))
		}
		return nil
	})
	if err != nil || len(names) == 0 {
		return nil, err
	}
	var fields []schema.Field
	err = c.Query(ctx, fmt.Sprintf(resultTypesQuery, strings.Join(types, ", ")), func(cells []any) error {
		fields = append(fields, fieldOf(names[len(fields)], sqlsource.Decode(cells[0], schema.Text).Text, true))
		return nil
	})
	return fields, err
}

func (c *conn) Close() error {
	c.stopChainTimer()
	ctx, cancel := context.WithTimeout(context.Background(), cancelWait)
	defer cancel()
	return c.wire.Close(ctx)
}
