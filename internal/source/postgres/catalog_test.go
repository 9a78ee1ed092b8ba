package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/postgres"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

func open(t *testing.T, target string) source.Source {
	t.Helper()
	return st.Open(t, postgres.Connector, target, source.Env{})
}

const partitioned = `
	CREATE TABLE events (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
	CREATE TABLE events_a PARTITION OF events FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
	CREATE TABLE events_rest PARTITION OF events DEFAULT PARTITION BY HASH (id);
	CREATE TABLE events_b PARTITION OF events_rest FOR VALUES WITH (MODULUS 1, REMAINDER 0);
	INSERT INTO events VALUES (1, '2020-05-01'), (2, '2020-06-01'), (3, '2022-01-01');`

func TestListsEveryKindOfContainer(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, partitioned+`
		CREATE DOMAIN price AS numeric(10, 2); CREATE DOMAIN fee AS price; CREATE TYPE mood AS ENUM ('sad', 'ok');
		CREATE SCHEMA "Sales";
		CREATE TABLE "Sales"."Line Items" (b int, a int, gone int, cost fee, how mood, PRIMARY KEY (a, b) INCLUDE (how));
		ALTER TABLE "Sales"."Line Items" DROP gone;
		CREATE TABLE notes (x int, y int, code text UNIQUE, at timestamptz(3), id int, day date,
			FOREIGN KEY (y, x) REFERENCES "Sales"."Line Items" (a, b), FOREIGN KEY (id, day) REFERENCES events);
		CREATE UNIQUE INDEX ON notes (x) WHERE y > 0; CREATE UNIQUE INDEX ON notes (y, lower(code));
		CREATE VIEW recent AS SELECT x FROM notes;
		CREATE MATERIALIZED VIEW kept AS SELECT 1 AS n;
		CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA;
		CREATE EXTENSION file_fdw; CREATE EXTENSION pg_buffercache; CREATE SERVER disk FOREIGN DATA WRAPPER file_fdw;
		CREATE FOREIGN TABLE outside (line text) SERVER disk OPTIONS (filename 'PG_VERSION');`)
	s := open(t, db.URL)
	listed := st.List(t, s)
	st.Equal(t, st.Outlines(listed), map[string]string{
		"Sales.Line Items": "table: b integer!, a integer!, cost decimal(10,2), how text; key [a b]",
		"events":           "table: id integer!, day date!; key [id day]",
		"notes": "table: x integer, y integer, code text, at timestamptz(0,3), id integer, day date; unique [code]" +
			"; [y x] -> Sales.Line Items[a b]; [id day] -> events[id day]",
		"recent": "view: x integer", "kept": "materialized_view: n integer", "unfilled": "materialized_view: n integer",
		"outside": "table: line text",
	})
	_, err := s.Inspect(t.Context(), listed["unfilled"])
	st.WantProblem(t, err, problem.Unreadable, "REFRESH")
	for _, name := range []string{"outside", "kept"} {
		st.Read(t, s, name).Want(t, "1", st.Count())
	}

	st.Equal(t, st.List(t, s, "sales")["Line Items"].Path, []string{"Sales", "Line Items"})
	_, err = s.List(t.Context(), source.Scope{Schemas: []string{"sails"}})
	st.WantProblem(t, err, problem.NotFound, `did you mean "Sales"`)
}

func TestRightsDecideWhatIsListed(t *testing.T) {
	db := testengine.Postgres(t)
	user, target := db.User(t, "secret")
	db.Exec(t, partitioned+fmt.Sprintf(`
		CREATE TABLE closed (a int); CREATE TABLE partly (a int PRIMARY KEY, b int); INSERT INTO partly VALUES (1, 2);
		CREATE SCHEMA private; CREATE TABLE private.t (a int);
		GRANT SELECT (b) ON partly TO %s; GRANT SELECT ON events TO %[1]s`, user))
	s := open(t, target)
	listed := st.List(t, s)
	st.Equal(t, len(listed), 3)
	st.Equal(t, st.Outline(listed["partly"]), "table: b integer")
	partly := st.Read(t, s, "partly")
	partly.Want(t, "2", partly.Operand("b").Typed)
	_, err := s.Inspect(t.Context(), listed["closed"])
	st.WantProblem(t, err, problem.Unreadable, `GRANT SELECT ON "public"."closed"`)
	_, err = s.Inspect(t.Context(), st.List(t, s, "private")["t"])
	st.WantProblem(t, err, problem.Unreadable, "GRANT USAGE")

	events := st.Read(t, s, "events")
	st.Equal(t, events.PartitionCounts(t), map[string]string{"events_a": "2", "events_b": "1"})
	events.Close()
	db.Exec(t, "REVOKE SELECT ON events FROM "+user)
	_, err = events.Select(t.Context(), st.Count())
	st.WantProblem(t, err, problem.Forbidden, "events")
}

func TestSizeNeverPassesAnEstimateForACount(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, partitioned+"CREATE TABLE plain AS SELECT 1 AS a")
	s := open(t, db.URL)
	events := st.Read(t, s, "events")
	size, err := events.Size(t.Context(), events.Container, source.SizeRequest{Bytes: true})
	st.Must(t, err)
	if size.Rows != nil || events.Container.EstimatedRows != nil || *size.Bytes < 2*8192 {
		t.Errorf("rows %v, estimate %v, bytes %d", size.Rows, events.Container.EstimatedRows, *size.Bytes)
	}
	st.Equal(t, events.PartitionCounts(t), map[string]string{"events_a": "2", "events_b": "1"})
	st.Equal(t, st.Read(t, s, "plain").PartitionCounts(t), map[string]string{"plain": "1"})
	db.Exec(t, "ANALYZE")
	st.Equal(t, st.List(t, s)["events"].EstimatedRows, new(int64(3)))
}

func TestSignalFollowsTheData(t *testing.T) {
	db := testengine.Postgres(t)
	db.DB.SetMaxIdleConns(0) // a backend reports its counters when it ends
	db.Exec(t, partitioned+"CREATE TABLE still (a int); CREATE VIEW v AS TABLE events")
	s := open(t, db.URL)
	st.Eventually(t, "the inserts are counted", func() bool { return strings.HasSuffix(st.List(t, s)["events"].DataSignal, ":3:0:0") })
	for _, change := range []string{"UPDATE events_b SET id = 4", "DELETE FROM events WHERE id = 1", "TRUNCATE events_a"} {
		before := st.List(t, s)
		db.Exec(t, change)
		st.Eventually(t, "the signal shows "+change, func() bool { return st.List(t, s)["events"].DataSignal != before["events"].DataSignal })
		st.Equal(t, st.List(t, s)["still"].DataSignal, before["still"].DataSignal)
		st.Equal(t, before["v"].DataSignal, "")
	}
}

func TestListingTakesAFewStatements(t *testing.T) {
	server := testengine.PrivatePostgres(t, "log_statement=all")
	db := server.Database(t)
	db.Exec(t, `DO $$ BEGIN FOR i IN 1..200 LOOP
		EXECUTE format('CREATE SCHEMA IF NOT EXISTS s%s; CREATE TABLE s%1$s.t%s (id int PRIMARY KEY, a date)', i % 20, i); END LOOP; END $$`)
	before := len(server.Log())
	st.Equal(t, len(st.List(t, open(t, db.URL))), 200)
	if statements := strings.Count(server.Log()[before:], "LOG:"); statements == 0 || statements > 10 {
		t.Errorf("the listing took %d statements", statements)
	}
}

func TestComputedContainer(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE SCHEMA shop; CREATE TABLE shop.t (code char(4), cost numeric(8, 2)); INSERT INTO shop.t VALUES ('a', 1.5)`)
	s := open(t, db.URL+"&schema=shop")
	computed := func(query string) schema.Container {
		return schema.Container{Name: "c", Kind: schema.Computed, Query: query}
	}
	r := st.ReadContainer(t, s, computed("SELECT code, cost, now() AS at FROM t; -- all"))
	st.Equal(t, st.Outline(r.Container), "computed: code text, cost decimal(8,2), at timestamptz(0,6)")
	r.Want(t, "a|1.50", r.Operand("code").Typed, r.Operand("cost").Typed)

	_, err := s.Inspect(t.Context(), computed("SELECT code, cost AS code FROM t"))
	st.WantProblem(t, err, problem.Invalid, "two fields")
	_, err = s.Inspect(t.Context(), computed("SELECT nothing FROM t"))
	st.WantProblem(t, err, problem.Rejected, "nothing")
}

func TestKeysAreTrustedOnlyWhereTheyCannotFail(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE sound (id int PRIMARY KEY, note text); CREATE TABLE collated (id int PRIMARY KEY, code text UNIQUE);
		CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE heir () INHERITS (parent)`)
	listed := st.List(t, open(t, db.URL))
	for name, want := range map[string]bool{"sound": true, "collated": false, "parent": false} {
		st.Equal(t, listed[name].KeysEnforced, want)
	}
}

func TestListsWhatViewsRead(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, partitioned+`
		CREATE TABLE staff (id int, salary int, dept text);
		CREATE FUNCTION pay_of(int) RETURNS int LANGUAGE sql AS 'SELECT salary FROM staff WHERE id = $1';
		CREATE VIEW swapped (id, "net pay") AS SELECT salary, id FROM staff;
		CREATE MATERIALIZED VIEW above AS SELECT id, id * 12 AS yearly FROM swapped;
		CREATE VIEW stacked AS SELECT id FROM staff UNION SELECT salary FROM staff;
		CREATE VIEW whole AS SELECT id, to_jsonb(s) AS doc FROM staff s;
		CREATE VIEW called AS SELECT id, pay_of(id) AS pay FROM staff;
		CREATE VIEW dumped AS SELECT id, query_to_xml('SELECT salary FROM staff', true, true, '')::text AS doc FROM staff;
		CREATE VIEW lowered AS SELECT lower(dept) AS dept FROM staff;
		CREATE TABLE information_schema.temps () INHERITS (staff);
		CREATE VIEW unlisted AS SELECT salary FROM information_schema.temps;
		CREATE VIEW part AS SELECT day FROM events_a;
		CREATE VIEW constant AS SELECT 1 AS n;`)
	listed := st.List(t, open(t, db.URL))
	for view, want := range map[string]string{
		"swapped":  "id < staff.salary; net pay < staff.id",
		"above":    "id < swapped.id; yearly < swapped.id",
		"stacked":  "id < staff.id staff.salary",
		"whole":    "id < staff.id; doc < staff.id staff.salary staff.dept",
		"called":   "id < staff.id; pay < staff.id ?",
		"dumped":   "id < staff.id; doc < staff.id ?",
		"lowered":  "dept < staff.dept",
		"unlisted": "salary < ?",
		"part":     "day < events.day",
		"constant": "n <",
	} {
		st.Equal(t, st.Origins(listed, view), want)
	}
}
