package diffs_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // makes the test's files

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/testengine"
)

const null = "<null>"

// column has a type for each family of engines, and values that all differ. Neighbours among them are those that a
// careless checksum would take for equal.
type column struct {
	name                    string
	postgres, mysql, duckDB string
	values                  []string
}

// keyColumns is how many columns come before those that have values to choose from.
const keyColumns = 5

var columns = []column{
	{"id", "bigint", "bigint", "bigint", nil},
	{"code", "text", "varchar(20) COLLATE utf8mb4_general_ci", "text", nil},
	{"uid", "uuid", "char(36)", "uuid", nil},
	{"part", "smallint", "int", "integer", nil},
	{"slot", "text", "varchar(20) CHARACTER SET latin1", "text", nil},
	{"s1", "text", "varchar(40) COLLATE utf8mb4_general_ci", "text", []string{null, "", " ", "a ", "a", "A", "á", "😀", "😁", "a|", "1:a", "NULL"}},
	{"s2", "varchar(40)", "text CHARACTER SET latin1", "text", []string{"", null, "|b", "b", "é", "Ã©", "0:"}},
	{"n", "bigint", "bigint", "bigint", []string{null, "0", "-1", "4294967295", "9007199254740992", "9007199254740993"}},
	{"d", "numeric", "decimal(24,6)", "decimal(20,4)", []string{null, "0", "-0.0001", "0.1", "1", "10", "100", "100.001", "-0.5"}},
	{"price", "decimal(9,2)", "decimal(9,2)", "double", []string{"0.1", "0.11", null, "0", "-7", "1234567.89"}},
	{"f", "double precision", "double", "double", []string{null, "0", "0.3", "0.30000000000000004", "1", "2", "-2", "1e15", "1e22", "1.5e-7"}},
	{"b", "boolean", "boolean", "boolean", []string{null, "FALSE", "TRUE"}},
	{"at", "timestamp", "datetime(6)", "timestamp", []string{null, "2026-03-29 02:30:00", "2026-03-29 02:30:00.000001", "2026-03-29 02:30:00.1", "2026-03-30 00:00:00"}},
	{"instant", "timestamptz", "timestamp(6) NULL", "timestamptz", []string{null, "2026-10-25 00:30:00+00:00", "2026-10-25 00:30:00+01:00", "2026-10-25 00:30:00.5+01:00"}},
	{"day", "date", "date", "date", []string{null, "1969-12-31", "1970-01-01", "2020-10-10"}},
	{"clock", "time", "time(6)", "time", []string{null, "00:00:00", "10:00:00", "10:00:00.01", "10:00:00.1"}},
}

type row []string

// engine makes a source that holds the tables, and gives its target.
type engine struct {
	name string
	make func(t *testing.T, tables map[string][]row) string
}

var engines = []engine{
	{"postgres", onServer(testengine.Postgres, func(c column) string { return c.postgres })},
	{"mysql", onServer(testengine.MySQL, func(c column) string { return c.mysql })},
	{"mariadb", onServer(testengine.MariaDB, func(c column) string { return c.mysql })},
	{"sqlite", inFile("sqlite")},
	{"duckdb", inFile("duckdb")},
	{"parquet", exported("parquet")},
	{"jsonl", exported("jsonl")},
}

func onServer(start func(testing.TB) *testengine.Database, typeOf func(column) string) func(*testing.T, map[string][]row) string {
	return func(t *testing.T, tables map[string][]row) string {
		db := start(t)
		if strings.HasPrefix(db.URL, "mysql") { // MariaDB takes no offset in a time
			tables = inUTC(tables)
			db.DB.SetMaxOpenConns(1)
			db.Exec(t, "SET time_zone = '+00:00'")
		}
		load(t, db.DB, tables, typeOf)
		return db.URL
	}
}

func inUTC(tables map[string][]row) map[string][]row {
	utc := strings.NewReplacer("25 00:30:00+01:00", "24 23:30:00", "25 00:30:00.5+01:00", "24 23:30:00.5", "+00:00", "")
	converted := map[string][]row{}
	for name, rows := range tables {
		converted[name] = lists.Map(rows, func(r row) row { return lists.Map(r, utc.Replace) })
	}
	return converted
}

func inFile(driver string) func(*testing.T, map[string][]row) string {
	return func(t *testing.T, tables map[string][]row) string {
		path := filepath.Join(t.TempDir(), "data."+driver)
		db := open(t, driver, path)
		defer db.Close()
		load(t, db, tables, func(c column) string { return c.duckDB })
		return path
	}
}

func exported(extension string) func(*testing.T, map[string][]row) string {
	return func(t *testing.T, tables map[string][]row) string {
		folder, db := t.TempDir(), open(t, "duckdb", "")
		defer db.Close()
		load(t, db, tables, func(c column) string { return c.duckDB })
		for name := range tables {
			execute(t, db, fmt.Sprintf("COPY %s TO '%s'", name, filepath.Join(folder, name+"."+extension)))
		}
		return folder
	}
}

func open(t *testing.T, driver, path string) *sql.DB {
	if driver == "duckdb" {
		path += "?autoinstall_known_extensions=false&threads=1"
	}
	db, err := sql.Open(driver, path)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func execute(t *testing.T, db *sql.DB, statement string) {
	if _, err := db.Exec(statement); err != nil {
		t.Fatalf("%v\n%.300s", err, statement)
	}
}

func load(t *testing.T, db *sql.DB, tables map[string][]row, typeOf func(column) string) {
	definitions := lists.Map(columns, func(c column) string { return "c_" + c.name + " " + typeOf(c) })
	for name, rows := range tables {
		execute(t, db, fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.Join(definitions, ", ")))
		for batch := range slices.Chunk(rows, 1000) {
			tuples := lists.Map(batch, func(r row) string { return "(" + strings.Join(lists.Map(r, literal), ", ") + ")" })
			execute(t, db, fmt.Sprintf("INSERT INTO %s VALUES %s", name, strings.Join(tuples, ", ")))
		}
	}
}

func literal(value string) string {
	switch value {
	case null:
		return "NULL"
	case "TRUE", "FALSE":
		return value
	}
	return "'" + value + "'"
}
