package dialect

import (
	"errors"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
)

func always(value string) Variables { return func(string) (string, error) { return value, nil } }

func TestACheckQueryThatCouldWriteIsRefused(t *testing.T) {
	for _, query := range []string{
		"SELECT 1; DROP TABLE t", "CALL tidy()", "SELECT 1 /* ; */; SELECT 2", "SELECT $$a$$",
		"WITH d AS (UPDATE t SET a = 1 RETURNING a) SELECT a FROM d", "SELECT * FROM FINAL TABLE (UPDATE (SELECT a FROM t) SET a = 1)",
		"SELECT a INTO copy FROM t", "SELECT 1. INTO OUTFILE 'x'", "SELECT 1e0INTO @a", "SELECT @a := 1",
		"SELECT a FROM t FOR UPDATE", "SELECT a FROM t FOR/**/SHARE", "SELECT a FROM t FOR KEY SHARE", "SELECT a FROM t LOCK IN SHARE MODE",
		"SELECT a FROM t WITH (UPDLOCK)", "SELECT NEXT VALUE FOR ids", "SELECT ids.NEXTVAL FROM dual",
		"SELECT nextval('ids')", "SELECT pg_catalog.\"setval\" /* x */ ('ids', 1)", "SELECT SET_CONFIG -- x\n ('a', 'b', false)",
		"SELECT (pid).pg_terminate_backend FROM t", `SELECT U&"ne\0078tval"('ids')`, `SELECT U&"ne!0078tval" UESCAPE '!' ('ids')`,
		"SELECT dblink_exec('x', 'y')", "SELECT lo_export(1, 'x')", "SELECT pg_advisory_lock(1)", "SELECT pg_read_file('x')",
		"SELECT pg_stat_reset()", "SELECT query_to_xml('x', true, true, '')", "SELECT get_lock('a', 1)", "SELECT load_file('x')",
		"SELECT * FROM OPENQUERY(other, 'x')", "SELECT utl_file.fremove('a', 'b') FROM dual", "SELECT SYSTEM$ABORT_SESSION(1)",
		"SELECT * FROM TABLE(pg.system.query(query => 'x'))", "SELECT reflect('a', 'b')", "SELECT * FROM read_text('x')", "FROM checkpoint()",
		"SELECT * FROM t, dblink(a, b) AS (n int)", "SELECT * FROM f() WITH ORDINALITY AS (n int), dblink(a, b) AS (m int)",
		"WITH c AS (SELECT 1) SELECT a, reflect(b, c) AS (d)", "WITH nextval(n) AS (SELECT nextval(s)) SELECT 1",
		"WITH query(n) AS (SELECT 1) SELECT * FROM query(n)", "WITH file(a) AS b SELECT b", "SELECT DISTINCT ON (a) nextval(b) FROM t",
		"SELECT * FROM glob('*')", "SELECT * FROM t, main.glob(concat('a', '*'))", "SELECT * FROM t JOIN glob(['a', 'b']) ON true",
		"SELECT n GLOB (nextval(s)) FROM t",
		"SELECT * FROM orders_${x}", `SELECT "${x}" FROM t`, `SELECT 'a\b${x}'`,
	} {
		for _, d := range all() {
			if _, err := d.CheckQuery(query, always("1")); !problem.Is(err, problem.Invalid) {
				t.Errorf("%s: %q gave %v", d.Name, query, err)
			}
		}
	}
}

func TestACheckQueryKeepsHarmlessNames(t *testing.T) {
	for _, query := range []string{
		`SELECT t.update, t.file, url, "delete", 'nextval(1); FOR UPDATE', pg_rating, substring(a FROM 1 FOR 2), last_scan FROM t`,
		"WITH last_scan(n) AS (SELECT 1) SELECT n FROM last_scan",
		`WITH a AS (SELECT 1), read_log (n, "m") AS (SELECT 1, 2), pg_log(n) AS (SELECT 1) SELECT 1`,
		"SELECT * FROM (WITH RECURSIVE file(n) AS NOT MATERIALIZED (SELECT 1) SELECT n FROM file) url(n) JOIN (VALUES (1)) AS cluster(n) USING (n)",
		"SELECT glob('7*', n) FROM t WHERE n GLOB ('7' || '*') OR lower(n) NOT GLOB (m) OR (glob(lower(m), n))",
	} {
		for _, d := range all() {
			if got, err := d.CheckQuery(query, nil); err != nil || got != query {
				t.Errorf("%s: %s gave %q, %v", d.Name, query, got, err)
			}
		}
	}
}

func TestVariablesBecomeConstants(t *testing.T) {
	for _, c := range []struct {
		dialect           *Dialect
		text, value, want string
	}{
		{Postgres, "${v}", "12.50", "12.50"},
		{Postgres, "1 -${v}", "-5", "1 - (-5)"},
		{Postgres, "${v}", "007", "'007'"},
		{Postgres, "'${v}'", "7", "'7'"},
		{Postgres, "DATE '${v}'", "2026-01-31", "DATE '2026-01-31'"},
		{Postgres, "'it''s ${v}%' -- ${other}", "o'k", "'it''s o''k%'"},
		{Postgres, "'a$${v}b'", "7", "('a$' || '{v}b')"},
		{Postgres, `E'\t$$${v}'`, "7", `(E'\t$$' || E'{v}')`},
		{Postgres, "'$${v} is ${v}'", "7", "(chr(36) || '{v} is 7')"},
		{MySQL, "'it''s $${v}'", "7", "concat('it''s $', '{v}')"},
		{SQLServer, "${v}", "true", "1"},
		{SQLServer, "N'${v}'", "é", "N'é'"},
		{DuckDB, "${v}", `a\`, "('a' || chr(92))"},
	} {
		if got, err := c.dialect.CheckQuery("SELECT "+c.text, always(c.value)); err != nil || got != "SELECT "+c.want {
			t.Errorf("%s: %s with %q gave %q, %v", c.dialect.Name, c.text, c.value, got, err)
		}
	}
	missing := errors.New("no value")
	if _, err := Postgres.CheckQuery("SELECT '${v}'", func(string) (string, error) { return "", missing }); !errors.Is(err, missing) {
		t.Errorf("a variable without a value gave %v", err)
	}
}

func TestNoValueOfAVariableIsSQL(t *testing.T) {
	for _, value := range []string{`' OR injected --`, `\' OR injected --`, `\\'); injected`, "'''injected", "${v} injected", "*/ injected", "\n injected"} {
		for _, d := range all() {
			query, err := d.CheckQuery("SELECT ${v}, 'a${v}'", always(value))
			if err != nil {
				t.Errorf("%s: %q gave %v", d.Name, value, err)
				continue
			}
			g, _ := d.guard(query, "query")
			for _, token := range g.tokens {
				if strings.Contains(token, "INJECTED") && token[0] != '\'' {
					t.Errorf("%s: %q became SQL in %s", d.Name, value, query)
				}
			}
		}
	}
}
