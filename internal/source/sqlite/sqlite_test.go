package sqlite

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// create makes a file, and keeps its writer open.
func create(t *testing.T, statements string) (path string, writer *sql.DB) {
	path = filepath.Join(t.TempDir(), "shop 1%.db")
	writer, err := sql.Open("sqlite", path)
	st.Must(t, err)
	writer.SetMaxOpenConns(1)
	t.Cleanup(func() { writer.Close() })
	run(t, writer, "PRAGMA synchronous = OFF;"+statements)
	return path, writer
}

func run(t *testing.T, writer *sql.DB, statements string) {
	t.Helper()
	_, err := writer.Exec(statements)
	st.Must(t, err)
}

func openFile(t *testing.T, path string) source.Source {
	engine := local.New(local.Options{TempDir: t.TempDir()})
	t.Cleanup(func() { engine.Close() })
	zone, err := time.LoadLocation("Europe/Paris")
	st.Must(t, err)
	return st.Open(t, Connector, path, source.Env{Local: engine, Zone: zone, LockTimeout: 10 * time.Millisecond})
}

func TestCatalog(t *testing.T) {
	path, _ := create(t, `
		CREATE TABLE Customers (id INTEGER PRIMARY KEY AUTOINCREMENT, email TEXT NOT NULL UNIQUE, born TEXT, seen TEXT, anything);
		CREATE TABLE orders (a INT, b INT, customer INT REFERENCES customers, total DECIMAL(10, 2), PRIMARY KEY (b, a));
		CREATE UNIQUE INDEX partly ON orders (total) WHERE a > 0;
		CREATE UNIQUE INDEX computed ON orders (a + b);
		INSERT INTO customers VALUES (1, 'a@b.c', '1990-01-02', '2026-01-02T03:04:05Z', 1.5);
		CREATE VIEW mails AS SELECT email AS address, id + 1 AS next FROM customers WHERE email <> "none";
		CREATE VIEW broken AS SELECT * FROM gone;
		CREATE VIRTUAL TABLE notes USING fts5(body);`)
	listed := st.List(t, openFile(t, path))
	st.Equal(t, st.Outlines(listed), map[string]string{
		"Customers": "table: id integer!, email text!, born date, seen timestamp(0,6), anything float; key [id]; unique [email]",
		"orders":    "table: a integer, b integer, customer integer, total decimal(10,2); key [b a]; [customer] -> Customers[id]",
		"mails":     "view: address text, next integer",
		"broken":    "view: ",
		"notes":     "table: body text",
	})
	st.Equal(t, listed["broken"].Unloadable, "no such table: main.gone; mend it, or make a plain table of it if it needs an extension")
	st.Equal(t, st.Origins(listed, "mails"), "address < Customers.email; next < Customers.id")
}

func TestASettledTypeStays(t *testing.T) {
	path, writer := create(t, `CREATE TABLE t (day TEXT); INSERT INTO t VALUES ('2026-01-02')`)
	opened := openFile(t, path)
	before := st.List(t, opened)["t"]
	run(t, writer, `INSERT INTO t VALUES ('soon'), ('later')`)
	after, err := opened.List(t.Context(), source.Scope{Known: []schema.Container{before}})
	st.Must(t, err)
	st.Equal(t, st.Outline(after[0]), "table: day date")
}

func TestEachValueIsJudgedByItsStoredType(t *testing.T) {
	for _, c := range []struct{ declared, values, want string }{
		{"INTEGER", `(7), ('abc'), (1.5), (x'01'), (NULL)`, "7|7|true\nNULL|abc|false\nNULL|1.5|false\nNULL|0x01|false\nNULL|NULL|true"},
		{"DECIMAL(8,2)", `(0.1 + 0.2), (3), ('')`, "0.30|0.30000000000000004|true\n3.00|3.00|true\nNULL||false"},
		{"DECIMAL(20,4)", `(1234567890123.456)`, "1234567890123.4560|1234567890123.4560|true"},
		{"NUMERIC", `(-1e-20)`, "-0.000000000000000001|-0.00000000000000000001|true"},
		{"", `(1.5), (9007199254740993)`, "1.5|1.5|true\n9007199254740993.0|9007199254740993|true"},
		{"BOOLEAN", `(1), ('f'), (2)`, "true|true|true\nfalse|f|true\nNULL|2|false"},
		{"DATE", `('2026-02-30'), ('2026-02-03 00:00:00'), (20260203)`, "NULL|2026-02-30|false\n2026-02-03|2026-02-03 00:00:00|true\nNULL|20260203|false"},
		{"DATETIME", `('2026-01-02T03:00:00Z'), ('2026-03-29 02:30')`, "2026-01-02 04:00:00|2026-01-02T03:00:00Z|true\n2026-03-29 02:30:00|2026-03-29 02:30|true"},
		{"DATETIME", `(1767322800), (1767322800000), (julianday('2026-01-02 03:00'))`,
			"2026-01-02 04:00:00|2026-01-02 04:00:00|true\n2026-01-02 04:00:00|2026-01-02 04:00:00|true\n2026-01-02 04:00:00|2026-01-02 04:00:00|true"},
	} {
		path, _ := create(t, "CREATE TABLE t (v "+c.declared+"); INSERT INTO t VALUES "+c.values)
		r := st.Read(t, openFile(t, path), "t")
		r.Want(t, c.want, r.Operand("v").Typed, r.Operand("v").Written, r.Operand("v").Fits)
	}
}

func TestValuesAreToldApartByAllTheirDigits(t *testing.T) {
	for declared, values := range map[string]string{
		"TEXT":        `('2026-01-05T10:00:00.123456100Z'), ('2026-01-05T10:00:00.1234562Z'), ('2026-01-05 11:00:00.1234562'), ('2026-01-05 11:00:00.123456')`,
		"TIMESTAMPTZ": `('2026-01-05 10:00:00.0000001Z'), ('2026-01-05 10:00:00.0000002Z'), ('2026-01-05 10:00Z')`,
		"TIME":        `('10:00:00.0000001'), ('10:00:00.0000002'), ('10:00:00')`,
		"DATETIME":    `(1767322800000), (1767322800000.25), (1767322800000.5)`,
		"NUMERIC":     `(1e-20), (2e-20), (1e-18), (1e-20)`,
		"":            `(1.5), (9007199254740993), (9007199254740992)`,
	} {
		path, _ := create(t, "CREATE TABLE t (v "+declared+"); INSERT INTO t VALUES "+values)
		r := st.Read(t, openFile(t, path), "t")
		r.Want(t, "3", sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: r.Operand("v").Finest().Typed, Distinct: true})
	}
}

func TestAnIntegerThatAFloatWouldRoundDoesNotFitOne(t *testing.T) {
	got := convert(int64(1<<53+1), schema.Field{Type: schema.Float}, time.UTC)
	st.Equal(t, []string{got.typed.String(), got.written.Text}, []string{"NULL", "9007199254740993"})
}

func folderOf(t *testing.T, path string) map[string]string {
	entries, err := os.ReadDir(filepath.Dir(path))
	st.Must(t, err)
	stamps := map[string]string{}
	for _, entry := range entries {
		info, err := entry.Info()
		st.Must(t, err)
		stamps[entry.Name()] = info.ModTime().String()
	}
	return stamps
}

func TestTheLogIsReadAndNothingIsWritten(t *testing.T) {
	path, writer := create(t, `PRAGMA journal_mode = WAL; CREATE TABLE t (n INT); INSERT INTO t VALUES (1)`)
	wantRows := func(path, rows string) (signal string) {
		t.Helper()
		before := folderOf(t, path)
		r := st.Read(t, openFile(t, path), "t")
		r.Want(t, rows, st.Count())
		st.Equal(t, folderOf(t, path), before)
		return r.Container.DataSignal
	}
	first := wantRows(path, "1")
	st.Equal(t, wantRows(path, "1"), first)
	run(t, writer, `INSERT INTO t VALUES (2)`)
	if wantRows(path, "2") == first {
		t.Error("a commit to the log did not move the signal")
	}
	backup := filepath.Join(t.TempDir(), "backup.db")
	st.Must(t, copyFile(path, backup))
	st.Must(t, copyFile(path+logSuffix, backup+logSuffix))
	wantRows(backup, "2")
	st.Must(t, writer.Close())
	wantRows(path, "2")
}

func TestAnOpenSessionKeepsNoWriterOut(t *testing.T) {
	path, writer := create(t, `CREATE TABLE t (n INT); INSERT INTO t VALUES (1)`)
	opened := openFile(t, path)
	r := st.Read(t, opened, "t")
	r.Want(t, "1", st.Count())
	run(t, writer, `INSERT INTO t VALUES (2)`)
	r.Want(t, "1", st.Count())
	run(t, writer, `BEGIN EXCLUSIVE`)
	_, err := opened.List(t.Context(), source.Scope{})
	st.WantProblem(t, err, problem.Timeout, "locked")
}

func TestSizesNeedNoCopy(t *testing.T) {
	path, _ := create(t, `CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2)`)
	r := st.Read(t, openFile(t, path), "t")
	rows, err := r.Size(t.Context(), r.Container, source.SizeRequest{})
	st.Must(t, err)
	bytes, err := r.Size(t.Context(), r.Container, source.SizeRequest{Bytes: true})
	st.Must(t, err)
	st.Equal(t, []int64{*rows.Rows, *bytes.Bytes}, []int64{2, 4096})
	st.Equal(t, r.Session.(*session).conn == nil, true)
	st.Equal(t, r.PartitionCounts(t), map[string]string{"t": "2"})
}

func TestComputedContainers(t *testing.T) {
	path, _ := create(t, `CREATE TABLE t (n INT, doc JSON); INSERT INTO t VALUES (1, '{"a": "x"}'), (-9223372036854775808, NULL)`)
	opened := openFile(t, path)
	computed := func(query string) schema.Container {
		return schema.Container{Name: "c", Kind: schema.Computed, Query: query}
	}
	r := st.ReadContainer(t, opened, computed(`SELECT [n] * 2 AS twice, doc FROM t WHERE n > 0;`))
	member, _ := r.Member("doc.a")
	r.Want(t, "2|x", r.Operand("twice").Typed, member.Typed)
	_, err := opened.Inspect(t.Context(), computed(`SELECT "misspelt" FROM t`))
	st.WantProblem(t, err, problem.Rejected, "no such column")
	_, err = opened.Inspect(t.Context(), computed(`DELETE FROM t`))
	st.WantProblem(t, err, problem.Invalid)

	failing := computed(`SELECT abs(n) AS size FROM t`)
	failing.Fields = []schema.Field{{Name: "size", Type: schema.Integer}}
	_, err = st.ReadContainer(t, opened, failing).Select(t.Context(), sqlexpr.Int(1))
	st.WantProblem(t, err, problem.Rejected, "integer overflow")
}

func TestAFileIsKnownByItsContent(t *testing.T) {
	path, _ := create(t, `CREATE TABLE t (n INT)`)
	other, named := filepath.Join(t.TempDir(), "other.db"), filepath.Join(t.TempDir(), "named.sqlite")
	for _, text := range []string{other, named} {
		st.Must(t, os.WriteFile(text, []byte("id,name\n1,a name that is long enough\n"), 0o600))
	}
	st.Equal(t, []bool{Connector.TakesPath(path), Connector.TakesPath(other), Connector.TakesPath(filepath.Dir(path))}, []bool{true, false, false})
	_, err := st.Connect(t.Context(), Connector, named, source.Env{})
	st.WantProblem(t, err, problem.Unreadable, "cannot be read as a SQLite file")
}
