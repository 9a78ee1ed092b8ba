package redshift

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

// systemViews has PostgreSQL stand in for Redshift. That proves the wire, and nothing of the dialect.
const systemViews = `
CREATE SCHEMA pretend;
CREATE VIEW pretend.svv_all_schemas AS SELECT current_database() AS database_name, 'public' AS schema_name;
CREATE VIEW pretend.svv_all_tables AS SELECT table_catalog AS database_name, table_schema AS schema_name, * FROM information_schema.tables;
CREATE VIEW pretend.svv_all_columns AS SELECT table_catalog AS database_name, table_schema AS schema_name, * FROM information_schema.columns;`

func TestTheWire(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, systemViews+"ALTER DATABASE "+db.Name+` SET search_path = public, pretend;
		CREATE TABLE customers (id int PRIMARY KEY, code char(4), seen timestamptz);
		CREATE TABLE orders (customer int REFERENCES customers, total numeric(10, 2));
		CREATE TABLE mv_tbl__totals__0 (n int);
		CREATE VIEW codes AS SELECT code AS label FROM customers;
		CREATE SEQUENCE counter;
		INSERT INTO customers VALUES (1, 'ab', '2026-01-02 03:04:05+01')`)
	address, _, _ := strings.Cut(db.URL[strings.Index(db.URL, "://"):], "?")
	opened := st.Open(t, Connector, "redshift"+address+"?sslmode=disable", source.Env{})
	listed := st.List(t, opened)
	st.Equal(t, st.Outlines(listed), map[string]string{
		"customers": "table: id integer!, code text, seen timestamptz(0,6); key [id]",
		"orders":    "table: customer integer, total decimal(10,2); [customer] -> customers[id]",
		"codes":     "view: label text",
	})
	st.Equal(t, listed["customers"].KeysEnforced, false)
	st.Equal(t, st.Origins(listed, "codes"), "label < customers.code")

	r := st.Read(t, opened, "customers")
	r.WantFirstRow(t, opened, map[string]string{"id": "1", "code": "ab", "seen": "2026-01-02 02:04:05Z"})
	_, err := r.Select(t.Context(), st.Native("nextval('counter')"))
	st.WantProblem(t, err, problem.Rejected, "read-only")
	r.Want(t, "1", st.Count())

	computed := st.ReadContainer(t, opened, schema.Container{Name: "c", Kind: schema.Computed, Query: "SELECT total FROM orders"})
	st.Equal(t, st.Outline(computed.Container), "computed: total decimal(10,2)")
}

func TestExternalTablesHaveHivesTypes(t *testing.T) {
	listed := st.Catalog{
		{To: "svv_all_tables", Rows: "lake|events|EXTERNAL TABLE"},
		{To: "svv_all_columns", Rows: `lake|events|name|string|||
			lake|events|price|decimal(8,3)|8|3|
			lake|events|tags|array<string>|||`},
		{To: "SELECT"},
	}.List(t, readCatalog, "lake")
	st.Equal(t, st.Outline(listed["events"]), "table: name text, price decimal(8,3)")
}

func TestAClosedPort(t *testing.T) { st.WantRefused(t, Connector, "redshift://ann@%s/shop") }
