//go:build odbc

package odbc_test

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/odbc"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/testengine"
)

// connect goes through PostgreSQL's ODBC driver, since Db2's cannot be had.
func connect(t *testing.T, target string) (sqlsource.Conn, error) {
	t.Helper()
	address, err := url.Parse(target)
	st.Must(t, err)
	password, _ := address.User.Password()
	transport, err := odbc.New(odbc.Config{
		Attributes: map[string]string{
			"DRIVER": "PostgreSQL Unicode", "SERVER": address.Hostname(), "PORT": address.Port(), "DATABASE": address.Path[1:],
			"UID": address.User.Username(), "PWD": password, "CommLog": "0", "ByteaAsLongVarBinary": "1",
		},
		Tag: "assay scan 7", Setup: []string{"SET default_transaction_read_only = on"},
		Field: func(name, native string, _ bool) schema.Field { return schema.Field{Name: name, Native: native} },
	})
	st.Must(t, err)
	t.Cleanup(func() { transport.Close() })
	conn, err := transport.Connect(t.Context())
	if refusal, ok := errors.AsType[*odbc.Error](err); ok && refusal.State == "01000" {
		testengine.Require(t, "PostgreSQL's ODBC driver", err)
	}
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

func TestValuesArriveWhole(t *testing.T) {
	_, target := testengine.Postgres(t).User(t, "p;w={d} x")
	conn, err := connect(t, target)
	st.Must(t, err)
	const query = `SELECT 100000000000000000000.01::numeric(30, 2) AS "größe", 0.1::float8 + 0.2 AS f, timestamp '2024-01-02 03:04:05.25' AS at,
		'x' || repeat('é😀', 5000) AS long, '' AS blank, decode(repeat('ff00', 5000), 'hex') AS bytes, NULL::int AS missing`
	types := []schema.Type{schema.Decimal, schema.Float, schema.Timestamp, schema.Text, schema.Text, schema.Binary, schema.Integer}
	var got []string
	st.Must(t, conn.Query(t.Context(), query, func(cells []any) error {
		for i, cell := range cells {
			got = append(got, sqlsource.Decode(cell, types[i]).String())
		}
		return nil
	}))
	st.Equal(t, got, []string{
		"100000000000000000000.01", "0.30000000000000004", "2024-01-02 03:04:05.25", "x" + strings.Repeat("é😀", 5000), "",
		"0x" + strings.Repeat("FF00", 5000), "NULL",
	})
	fields, err := conn.(sqlsource.Describer).Fields(t.Context(), query)
	st.Must(t, err)
	st.Equal(t, fields[:3], []schema.Field{{Name: "größe", Native: "DECIMAL(30,2)"}, {Name: "f", Native: "DOUBLE"}, {Name: "at", Native: "TIMESTAMP(6)"}})
}

func TestErrorsAndCancel(t *testing.T) {
	db := testengine.Postgres(t)
	_, target := db.User(t, "right")
	if _, err := connect(t, strings.Replace(target, "right", "wrong", 1)); err == nil || !strings.Contains(err.Error(), "password") {
		t.Errorf("got %v", err)
	}
	conn, err := connect(t, target)
	st.Must(t, err)
	noRows := func([]any) error { return nil }
	refusal, _ := errors.AsType[*odbc.Error](conn.Query(t.Context(), "CREATE TABLE t (a int)", noRows))
	st.Equal(t, refusal.State, "25006")

	running := func() bool {
		return db.Text(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep' AND query LIKE '/* assay scan 7 */%'") != "0"
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- conn.Query(ctx, "SELECT pg_sleep(600)", noRows) }()
	st.Eventually(t, "the query runs", running)
	cancel()
	if err := <-ended; err == nil || running() {
		t.Errorf("the query goes on; got %v", err)
	}
}
