package duckdb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// newFile makes a file, and gives its writer, which may also write in the folder DIR beside it.
func newFile(t *testing.T) (path string, write func(statements string)) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	st.Must(t, err)
	engine := local.New(local.Options{TempDir: t.TempDir()})
	t.Cleanup(func() { engine.Close() })
	conn, err := engine.Reading(dir).Conn(t.Context())
	st.Must(t, err)
	write = func(statements string) {
		t.Helper()
		st.Must(t, conn.Exec(t.Context(), strings.ReplaceAll(statements, "DIR", dir)))
	}
	write("ATTACH 'DIR/shop.db' AS shop; USE shop")
	return filepath.Join(dir, "shop.db"), write
}

func create(t *testing.T, statements string) string {
	path, write := newFile(t)
	write(statements + "; USE memory; DETACH shop")
	return path
}

func TestCatalog(t *testing.T) {
	path := create(t, `
		CREATE TABLE customers (id INTEGER PRIMARY KEY, email VARCHAR NOT NULL UNIQUE);
		CREATE TABLE orders (customer INTEGER REFERENCES customers (id), total DECIMAL(10, 2));
		CREATE VIEW mails AS SELECT email AS address FROM shop.main.customers;
		COPY (SELECT 1 AS n) TO 'DIR/beside.csv'; CREATE VIEW outside AS FROM 'DIR/beside.csv';
		CREATE SCHEMA shop.shop; CREATE TABLE shop.shop.stock AS SELECT 5 AS n`)
	st.Equal(t, Connector.TakesPath(path), true)
	opened := st.Open(t, Connector, path, source.Env{})
	listed := st.List(t, opened)
	st.Equal(t, st.Outlines(listed), map[string]string{
		"customers":  "table: id integer!, email text!; key [id]; unique [email]",
		"orders":     "table: customer integer, total decimal(10,2); [customer] -> customers[id]",
		"mails":      "view: address text",
		"outside":    "view: ",
		"shop.stock": "table: n integer",
	})
	st.Equal(t, st.Origins(listed, "mails"), "address < customers.email")
	_, err := opened.Inspect(t.Context(), listed["outside"])
	st.WantProblem(t, err, problem.Unreadable, "only its own datastore")
	st.Read(t, opened, "shop.stock").Want(t, "1", st.Count())
	computed := schema.Container{Name: "c", Kind: schema.Computed, Path: []string{"shop"}, Query: "SELECT n FROM stock"}
	st.ReadContainer(t, opened, computed).Want(t, "1", st.Count())
}

func TestTypes(t *testing.T) {
	opened := st.Open(t, Connector, create(t, `CREATE TYPE mood AS ENUM ('z', 'a'); CREATE TABLE t AS SELECT 0.1::FLOAT AS single,
		'z'::mood AS mood, {'city': 'Oslo'} AS address, [1, 2] AS list, TIMESTAMP_S '2026-01-02 03:04:05' AS second, INTERVAL 1 DAY AS span`), source.Env{})
	r := st.Read(t, opened, "t")
	r.WantFirstRow(t, opened, map[string]string{
		"single": "0.1", "mood": "z", "address": `{"city":"Oslo"}`, "list": "[1,2]", "second": "2026-01-02 03:04:05", "span": "1 day",
	})
	r.Want(t, "86400000000", r.Operand("span").Span)
	city, _ := r.Member("address.city")
	r.Want(t, "Oslo|true", city.Typed, sqlexpr.Test(sqlexpr.FnGt, r.Operand("mood").Typed, sqlexpr.Str("a")))
}

func TestTheLogIsReadAndTheFileIsHeldOnlyByASession(t *testing.T) {
	live, write := newFile(t)
	path := filepath.Join(t.TempDir(), "backup.duckdb")
	commitAndCopy := func(statements string) {
		write(statements)
		for _, suffix := range []string{"", ".wal"} {
			content, err := os.ReadFile(live + suffix)
			st.Must(t, err)
			st.Must(t, os.WriteFile(path+suffix, content, 0o600))
		}
	}
	commitAndCopy("CREATE TABLE t AS SELECT 1 AS n")
	opened := st.Open(t, Connector, path, source.Env{})
	before := st.Read(t, opened, "t")
	before.Want(t, "1", st.Count())
	st.Must(t, before.Close())

	commitAndCopy("INSERT INTO t VALUES (2)")
	after := st.Read(t, opened, "t")
	after.Want(t, "2", st.Count())
	st.Must(t, after.Close())
	if after.Container.DataSignal == before.Container.DataSignal {
		t.Error("a commit to the log did not move the signal")
	}
	st.Equal(t, st.List(t, opened)["t"].DataSignal, after.Container.DataSignal)
	entries, err := os.ReadDir(filepath.Dir(path))
	st.Must(t, err)
	st.Equal(t, len(entries), 2)
}
