package trino_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/conformance/verifytest"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/trino"
	"github.com/assay-dq/assay/internal/testengine"
)

// newSchema runs statements in a new schema of a catalog, and opens that.
func newSchema(t *testing.T, catalog string, statements ...string) (*sql.DB, source.Source) {
	t.Helper()
	address, err := url.Parse(testengine.Trino(t))
	st.Must(t, err)
	name := "s" + strings.ToLower(rand.Text())
	db, err := sql.Open("trino", fmt.Sprintf("http://admin@%s?catalog=%s&schema=%s", address.Host, catalog, name))
	st.Must(t, err)
	t.Cleanup(func() { db.Close() })
	exec(t, db, append([]string{"CREATE SCHEMA " + name}, statements...)...)
	address.Path = "/" + catalog + "/" + name
	return db, st.Open(t, trino.Connector, address.String(), source.Env{Tag: "assay " + name})
}

func exec(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.Exec(statement)
		st.Must(t, err)
	}
}

func TestListingAndValues(t *testing.T) {
	_, s := newSchema(t, "memory", `CREATE TABLE "line items" (id bigint, cost decimal(10, 2), at timestamp(6))`,
		`CREATE VIEW recent AS SELECT id FROM "line items"`,
		`CREATE TABLE t AS SELECT 9000000000000000000 AS big, DECIMAL '100000000000000000000.01' AS wide, REAL '0.1' AS single,
			REAL '1234567.5' AS long_single, nan() AS nan, true AS yes, CAST('ab' AS char(5)) AS padded, DATE '2024-02-29' AS day,
			TIME '10:00:00.50' AS clock, TIMESTAMP '2024-01-02 03:04:00.123456789' AS at, TIMESTAMP '2024-01-02 03:04:00 +05:30' AS instant,
			UUID 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' AS id, JSON '{"a":1}' AS doc, CAST(ROW(1, 'x') AS ROW(n int, s varchar)) AS pair,
			ARRAY[1, NULL] AS list, X'FF00FE' AS bytes, IPADDRESS '10.0.0.1' AS host, CAST(NULL AS array(int)) AS missing`)
	listed := st.List(t, s)
	st.Equal(t, st.Outline(listed["line items"]), "table: id integer, cost decimal(10,2), at timestamp(0,6)")
	st.Equal(t, st.Outline(listed["recent"]), "view: id integer")
	st.Equal(t, st.Origins(listed, "recent"), "id < line items.id")
	r := st.ReadContainer(t, s, listed["t"])
	r.WantFirstRow(t, s, map[string]string{
		"big": "9000000000000000000", "wide": "100000000000000000000.01", "single": "0.1", "long_single": "1234567.5", "nan": "NaN",
		"yes": "true", "padded": "ab", "day": "2024-02-29", "clock": "10:00:00.5", "at": "2024-01-02 03:04:00.123456789",
		"instant": "2024-01-01 21:34:00Z", "id": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "doc": `{"a":1}`, "pair": `{"n":1,"s":"x"}`,
		"list": "[1,null]", "bytes": "0xFF00FE", "host": "10.0.0.1", "missing": "NULL",
	})
	st.Equal(t, r.PartitionCounts(t), map[string]string{"t": "1"})
	computed := st.ReadContainer(t, s, schema.Container{Kind: schema.Computed, Query: `SELECT * FROM "line items"`})
	st.Equal(t, st.Outline(computed.Container), "computed: id integer, cost decimal(10,2), at timestamp(0,6)")
	elsewhere := schema.Container{Kind: schema.Computed, Path: []string{"information_schema"}, Query: "SELECT * FROM schemata WHERE schema_name = 'default'"}
	st.ReadContainer(t, s, elsewhere).Want(t, "1", st.Count())
}

func dropIcebergZone(t *testing.T, db *sql.DB, zone string) {
	exec(t, db, "DELETE FROM t WHERE zone = '"+zone+"'")
}

// dropDeltaZone commits to the table's log as another writer would, since Trino changes no Delta table on a local disk.
func dropDeltaZone(t *testing.T, db *sql.DB, zone string) {
	var file string
	st.Must(t, db.QueryRow(`SELECT "$path" FROM t WHERE zone = '`+zone+`'`).Scan(&file))
	table, name, _ := strings.Cut(strings.TrimPrefix(file, "file:"), "/zone=")
	commits, err := filepath.Glob(filepath.Join(table, "_delta_log", "[0-9]*.json"))
	st.Must(t, err)
	commit := fmt.Appendf(nil, `{"commitInfo": {"timestamp": %[1]d, "operation": "DELETE", "isolationLevel": "Serializable"}}
{"remove": {"path": %[2]q, "deletionTimestamp": %[1]d, "dataChange": true}}
`, time.Now().UnixMilli(), "zone="+name)
	st.Must(t, os.WriteFile(filepath.Join(table, "_delta_log", fmt.Sprintf("%020d.json", len(commits))), commit, 0o600))
}

func TestVersionedTables(t *testing.T) {
	for catalog, format := range map[string]struct {
		partitioning string
		dropZone     func(*testing.T, *sql.DB, string)
	}{"iceberg": {"partitioning", dropIcebergZone}, "delta_lake": {"partitioned_by", dropDeltaZone}} {
		t.Run(catalog, func(t *testing.T) {
			db, s := newSchema(t, catalog, `CREATE TABLE t WITH (`+format.partitioning+` = ARRAY['zone']) AS
				SELECT * FROM (VALUES (1, 'n'), (2, 'n'), (3, 's'), (4, 'w')) v (id, zone)`)
			before := st.Read(t, s, "t")
			st.Equal(t, st.Outline(before.Container), "table: id integer, zone text")
			st.Equal(t, before.PartitionCounts(t), map[string]string{"zone=n": "2", "zone=s": "1", "zone=w": "1"})
			st.Equal(t, st.Read(t, s, "t").Container.DataSignal, before.Container.DataSignal)

			format.dropZone(t, db, "s")
			after := st.Read(t, s, "t")
			if signal := after.Container.DataSignal; signal == "" || signal == before.Container.DataSignal {
				t.Errorf("the signal is %q after a change", signal)
			}
			after.Want(t, "3", st.Count())
			before.Want(t, "4", st.Count())

			_, err := before.Select(t.Context(), st.Native("no_such_field"))
			st.WantProblem(t, err, problem.Rejected, "no_such_field")
			before.Want(t, "3", st.Count())
			format.dropZone(t, db, "w")
			before.Want(t, "3", st.Count())
		})
	}
}

func TestPartitionsByATransformAreRefused(t *testing.T) {
	_, s := newSchema(t, "iceberg", `CREATE TABLE hidden (at date) WITH (partitioning = ARRAY['month(at)'])`)
	hidden := st.Read(t, s, "hidden")
	_, err := hidden.Size(t.Context(), hidden.Container, source.SizeRequest{Partitions: true})
	st.WantProblem(t, err, problem.Rejected, "month(at)")
}

func TestASessionOutlivesItsTransaction(t *testing.T) {
	db, s := newSchema(t, "memory", "CREATE TABLE t AS SELECT 0 AS n")
	r := st.Read(t, s, "t")
	r.Want(t, "1", st.Count())
	var id string
	st.Must(t, db.QueryRow(`SELECT transaction_id FROM system.runtime.transactions
		WHERE read_only AND NOT auto_commit_context ORDER BY create_time DESC LIMIT 1`).Scan(&id))
	_, err := db.Exec("ROLLBACK", sql.Named("X-Trino-Transaction-Id", id))
	st.Must(t, err)
	r.Want(t, "1", st.Count())
}

func TestErrors(t *testing.T) {
	db, s := newSchema(t, "memory", "CREATE TABLE t AS SELECT 0 AS n")
	r := st.Read(t, s, "t")
	_, err := r.Select(t.Context(), st.Native("1 / n"))
	st.WantProblem(t, err, problem.Rejected, "Division by zero")
	r.Want(t, "1", st.Count())
	exec(t, db, "DROP TABLE t")
	_, err = r.Select(t.Context(), st.Count())
	st.WantProblem(t, err, problem.Unreadable, "dropped")

	_, err = st.Connect(t.Context(), trino.Connector, strings.Replace(testengine.Trino(t), "/memory/", "/nowhere/", 1), source.Env{})
	st.WantProblem(t, err, problem.NotFound, "nowhere")
	st.WantRefused(t, trino.Connector, "trino://ann@%s/memory")
}

func TestCancelStopsTheTaggedQuery(t *testing.T) {
	db, s := newSchema(t, "memory", "CREATE TABLE t AS SELECT x AS n FROM UNNEST(sequence(1, 10000)) u (x)")
	r := st.Read(t, s, "t")
	running := func() (found bool) {
		st.Must(t, db.QueryRow("SELECT count(*) > 0 FROM system.runtime.queries WHERE state = 'RUNNING' AND query LIKE '/* assay ' || current_schema || '%'").Scan(&found))
		return found
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := r.Select(ctx, st.Native("(SELECT max(a.n + b.n * c.n) FROM t a, t b, t c)"))
		ended <- err
	}()
	st.Eventually(t, "the query runs", running)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	st.Eventually(t, "the query has ended", func() bool { return !running() })
}

func TestBlocks(t *testing.T) {
	st.WantBlocks(t, st.Open(t, trino.Connector, testengine.Trino(t), source.Env{}))
}

func TestConformance(t *testing.T) {
	verifytest.Conforms(t, trino.Connector, testengine.Trino(t))
}
