package redshift

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

type transport struct {
	config *pgconn.Config
	// setup must succeed. A server that refuses one of the optional statements is read without it.
	setup    string
	optional []string
}

func newTransport(config *pgconn.Config, env source.Env) *transport {
	tag := sqlsource.PlainTag(env.Tag)
	config.RuntimeParams["application_name"] = tag
	timeout := min((env.QueryTimeout + sqlsource.FarewellLimit).Milliseconds(), math.MaxInt32)
	return &transport{
		config: config,
		setup: fmt.Sprintf(
			"SET timezone TO 'UTC'; SET datestyle TO 'ISO, YMD'; SET extra_float_digits TO 2; SET statement_timeout TO %d",
			timeout),
		optional: []string{
			"SET enable_case_sensitive_identifier TO true",
			"SET query_group TO " + dialect.Redshift.Text(tag),
		},
	}
}

func (t *transport) Connect(ctx context.Context) (sqlsource.Conn, error) {
	wire, err := pgconn.ConnectConfig(ctx, t.config)
	if err != nil {
		return nil, err
	}
	c := conn{wire}
	for _, statement := range t.optional {
		_ = wire.Exec(ctx, statement).Close() // a lost connection shows below
	}
	if err := wire.Exec(ctx, t.setup).Close(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (*transport) Close() error { return nil }

// conn never sends LOCK, which is always exclusive on Redshift.
type conn struct{ wire *pgconn.PgConn }

// send runs a query in the snapshot. There are no savepoints, so after a rejected query a new snapshot begins.
// The extended protocol refuses a text that holds two statements.
func (c conn) send(ctx context.Context, query string, read func(*pgconn.ResultReader) error) error {
	if c.wire.TxStatus() == 'I' {
		if err := c.wire.Exec(ctx, "BEGIN READ ONLY").Close(); err != nil {
			return err
		}
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	result := c.wire.ExecParams(running, query, nil, nil, nil, nil)
	stopped := read(result)
	if stopped != nil {
		stop()
	}
	_, err := result.Close()
	if err != nil && !c.wire.IsClosed() && ctx.Err() == nil {
		err = errors.Join(err, c.Reset(ctx))
	}
	return errors.Join(stopped, err)
}

func (c conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	return c.send(ctx, query, func(result *pgconn.ResultReader) error {
		columns := result.FieldDescriptions()
		cells := make([]any, len(columns))
		for result.NextRow() {
			for i, text := range result.Values() {
				cells[i] = cell(text, columns[i].DataTypeOID)
			}
			if err := each(cells); err != nil {
				return err
			}
		}
		return nil
	})
}

func cell(text []byte, typeID uint32) any {
	if typeID == varbyteOID && text != nil { // it comes as bare hex
		return postgres.Cell(append([]byte(`\x`), text...), byteaOID)
	}
	return postgres.Cell(text, typeID)
}

func (c conn) Fields(ctx context.Context, query string) (fields []schema.Field, err error) {
	err = c.send(ctx, query, func(result *pgconn.ResultReader) error {
		for _, column := range result.FieldDescriptions() {
			fields = append(fields, resultField(column))
		}
		return nil
	})
	return fields, err
}

func (c conn) Reset(ctx context.Context) error {
	if c.wire.TxStatus() == 'I' {
		return nil
	}
	return c.wire.Exec(ctx, "ROLLBACK").Close()
}

func (c conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), sqlsource.FarewellLimit)
	defer cancel()
	return c.wire.Close(ctx)
}
