package mysql_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/mysql"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

const threeRows = "CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2), (3);"

func onBoth(t *testing.T, test func(t *testing.T, db *testengine.Database)) {
	t.Run("mysql", func(t *testing.T) { test(t, testengine.MySQL(t)) })
	t.Run("mariadb", func(t *testing.T) { test(t, testengine.MariaDB(t)) })
}

func open(t *testing.T, target string) source.Source {
	t.Helper()
	return st.Open(t, mysql.Connector, target, source.Env{})
}

func TestListingWithTheLeastGrant(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		user, target := db.User(t, `p@$$%41#/`)
		db.Exec(t, "CREATE TABLE `Line Items` (b int, a bigint unsigned, cost decimal(10, 2), ok boolean, at datetime(3), PRIMARY KEY (a, b));"+
			"CREATE TABLE notes (x int, y bigint unsigned, code varchar(9) UNIQUE, FOREIGN KEY (y, x) REFERENCES `Line Items` (a, b));"+
			"CREATE VIEW recent AS SELECT x FROM notes; CREATE TABLE gone (a int); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone;"+
			fmt.Sprintf("GRANT SELECT ON %s.* TO %s", db.Name, user))
		s := open(t, target)
		st.Equal(t, s.Dialect().Name, t.Name()[strings.LastIndex(t.Name(), "/")+1:])
		listed := st.List(t, s)
		st.Equal(t, st.Outlines(listed), map[string]string{
			"Line Items": "table: b integer!, a integer!, cost decimal(10,2), ok boolean, at timestamp(0,3); key [a b]",
			"notes":      "table: x integer, y integer, code text; unique [code]; [y x] -> Line Items[a b]",
			"recent":     "view: x integer", "broken": "view: ",
		})
		st.Equal(t, st.Origins(st.List(t, open(t, db.URL)), "recent"), "x < notes.x")
		st.Equal(t, st.Origins(listed, "recent"), "x < ?") // without SHOW VIEW
		_, err := s.Inspect(t.Context(), listed["broken"])
		st.WantProblem(t, err, problem.Unreadable, "view")
		st.Equal(t, st.List(t, open(t, target+"?tinyint1=integer"))["Line Items"].Fields[3].Type, schema.Integer)

		computed := st.ReadContainer(t, s, schema.Container{Kind: schema.Computed, Query: "SELECT a, cost, at, code FROM `Line Items`, notes"})
		st.Equal(t, st.Outline(computed.Container), "computed: a integer, cost decimal(10,2), at timestamp(0,3), code text")
		computed.Want(t, "0", st.Count())
	})
}

func TestRights(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		user, target := db.User(t, "secret")
		_, err := st.Connect(t.Context(), mysql.Connector, target, source.Env{})
		st.WantProblem(t, err, problem.NotFound, db.Name)
		_, err = st.Connect(t.Context(), mysql.Connector, strings.Replace(target, "secret", "wrong", 1), source.Env{})
		st.WantProblem(t, err, problem.Unauthenticated, "password")

		setDefault := "SET DEFAULT ROLE %[1]s_role TO %[1]s"
		if strings.HasSuffix(t.Name(), "mariadb") {
			setDefault = "SET DEFAULT ROLE %[1]s_role FOR %[1]s"
		}
		db.Exec(t, threeRows+fmt.Sprintf(`CREATE TABLE closed (a int); CREATE TABLE partly (a int, b int);
			GRANT INSERT ON closed TO %[1]s; GRANT SELECT (b) ON partly TO %[1]s;
			CREATE ROLE %[1]s_role; GRANT SELECT ON t TO %[1]s_role; GRANT %[1]s_role TO %[1]s;`+setDefault, user))
		defer db.Exec(t, "DROP ROLE "+user+"_role")
		s := open(t, target)
		listed := st.List(t, s)
		st.Equal(t, st.Outline(listed["partly"]), "table: b integer")
		_, err = s.Inspect(t.Context(), listed["closed"])
		st.WantProblem(t, err, problem.Unreadable, "GRANT SELECT")
		st.Read(t, s, "t").Want(t, "3", st.Count())
	})
}

func TestValuesAreCanonical(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, `SET time_zone = '+05:30'; CREATE TABLE t (big bigint unsigned, filled int(5) zerofill, wide decimal(30, 2),
			single float, long_single float, twice double, yes boolean, flag bit(1), bits bit(12), born year, padded char(5),
			latin varchar(9) CHARSET latin1, mood enum('sad', 'ok'), tags set('a', 'b'), day date, clock time(2), span time,
			at datetime(6), instant timestamp NULL, doc json, bytes varbinary(9), spot point, missing date);
			INSERT INTO t VALUES (18446744073709551615, 42, 100000000000000000000.01, 0.1, 1234567.5, 0.1e0 + 0.2e0, true, 1, 2049, 2024, 'ab',
			'é', 'ok', 'b,a', '2024-02-29', '10:00:00.50', '30:00:00', '2024-01-02 03:04:05.25', '2024-01-02 03:04:05', '{"a": 1}',
			0xFF00FE, Point(1, 2), NULL)`)
		s := open(t, db.URL)
		st.Read(t, s, "t").WantFirstRow(t, s, map[string]string{
			"big": "18446744073709551615", "filled": "42", "wide": "100000000000000000000.01", "single": "0.1", "long_single": "1234567.5",
			"twice": "0.30000000000000004", "yes": "true", "flag": "true", "bits": "2049", "born": "2024", "padded": "ab", "latin": "é",
			"mood": "ok", "tags": "a,b", "day": "2024-02-29", "clock": "10:00:00.5", "span": "30:00:00", "at": "2024-01-02 03:04:05.25",
			"instant": "2024-01-01 21:34:05Z", "doc": `{"a": 1}`, "bytes": "0xFF00FE", "spot": "POINT(1 2)", "missing": "NULL",
		})
	})
}

func TestValuesThatDoNotFit(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, `SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE t (at datetime, day date NOT NULL, ok boolean);
			INSERT INTO t VALUES ('2024-01-02 03:04:05', '2024-02-30', 0), (0, 0, 2), (NULL, '2024-00-10', NULL)`)
		r := st.Read(t, open(t, db.URL), "t")
		for field, rows := range map[string]string{
			"at":  "2024-01-02 03:04:05|2024-01-02 03:04:05|true\nNULL|0000-00-00 00:00:00|false\nNULL|NULL|true",
			"day": "NULL|2024-02-30|false\nNULL|0000-00-00|false\nNULL|2024-00-10|false",
			"ok":  "false|false|true\nNULL|2|false\nNULL|NULL|true",
		} {
			r.Want(t, rows, r.Operand(field).Typed, r.Operand(field).Written, r.Operand(field).Fits)
		}
		missing := &sqlexpr.Select{From: r.From, Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, Where: sqlexpr.IsNull(r.Operand("day").Presence())}
		st.Must(t, r.Query(t.Context(), missing, func([]schema.Value) error { return errors.New("a zero date counts as NULL") }))
	})
}

func TestLongTextIsGroupedWhole(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, "CREATE TABLE t (body longtext); INSERT INTO t VALUES (concat(repeat('x', 5000), 'a')), (concat(repeat('x', 5000), 'b'))")
		r, groups := st.Read(t, open(t, db.URL), "t"), 0
		body := r.Operand("body").Typed
		q := &sqlexpr.Select{From: r.From, Items: []sqlexpr.Item{{Expr: st.Count()}}, GroupBy: []sqlexpr.Expr{body}, OrderBy: []sqlexpr.Order{{Expr: body}}}
		st.Must(t, r.Query(t.Context(), q, func([]schema.Value) error { groups++; return nil }))
		st.Equal(t, groups, 2)
	})
}

func TestSignalAndSize(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, `CREATE TABLE t (n int) PARTITION BY RANGE (n) (PARTITION low VALUES LESS THAN (3), PARTITION high VALUES LESS THAN MAXVALUE);
			ANALYZE TABLE t; INSERT INTO t VALUES (1), (2), (3); CREATE TABLE plain (n int); INSERT INTO plain VALUES (1)`)
		s := open(t, db.URL)
		r := st.Read(t, s, "t")
		st.Equal(t, r.PartitionCounts(t), map[string]string{"low": "2", "high": "1"})
		st.Equal(t, st.Read(t, s, "plain").PartitionCounts(t), map[string]string{"plain": "1"})
		size, err := r.Size(t.Context(), r.Container, source.SizeRequest{Bytes: true})
		if err != nil || size.Rows != nil || *size.Bytes == 0 {
			t.Errorf("got %+v, %v", size, err)
		}
		before := st.List(t, s)["plain"].DataSignal
		st.Eventually(t, "the signal moves", func() bool {
			db.Exec(t, "UPDATE plain SET n = n + 1")
			return st.List(t, s)["plain"].DataSignal != before
		})
	})
}

func TestSessionReadsOneSnapshotAndCannotWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, threeRows+"CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM u; RETURN 1; END; CREATE TABLE u (n int)")
		r := st.Read(t, open(t, db.URL), "t")
		r.Want(t, "3", st.Count())
		db.Exec(t, "INSERT INTO t VALUES (4)")
		for expression, cause := range map[string]string{"gone": "gone", "wipe()": "READ ONLY", "1; SELECT 2": "syntax"} {
			_, err := r.Select(t.Context(), st.Native(expression))
			st.WantProblem(t, err, problem.Rejected, cause)
			r.Want(t, "3", st.Count())
		}
		r.Close()
		db.Exec(t, "DROP TABLE t")
		_, err := r.Select(t.Context(), st.Count())
		st.WantProblem(t, err, problem.Unreadable, "dropped")
	})
}

func TestCancelKillsTheTaggedQuery(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, threeRows)
		r := st.Read(t, st.Open(t, mysql.Connector, db.URL, source.Env{Tag: "assay scan 7"}), "t")
		running := func() bool {
			return db.Text(t, "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE '/* assay scan 7 */%benchmark%'") != "0"
		}
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := r.Select(ctx, st.Native("benchmark(100000000000, md5(n))"))
			ended <- err
		}()
		st.Eventually(t, "the query runs", running)
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		st.Eventually(t, "the query has ended", func() bool { return !running() })
	})
}

func TestLockedTableAndLostConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testengine.Database) {
		db.Exec(t, threeRows)
		proxy := testengine.NewProxy(t, db.URL)
		r := st.Read(t, st.Open(t, mysql.Connector, proxy.URL, source.Env{LockTimeout: time.Second}), "t")
		db.DB.SetMaxOpenConns(1)
		db.Exec(t, "LOCK TABLES t WRITE")
		_, err := r.Select(t.Context(), st.Count())
		db.Exec(t, "UNLOCK TABLES")
		st.WantProblem(t, err, problem.Timeout, "locked")

		r.Want(t, "3", st.Count())
		proxy.Drop()
		_, err = r.Select(t.Context(), st.Count())
		st.WantProblem(t, err, problem.Transient, "lost")
	})
}
