package diffs_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/diffreport"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/diffs"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/duckdb"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sqlite"
	"github.com/assay-dq/assay/internal/testengine"
)

func openWorkspace(t *testing.T) *service.Workspace {
	sources := source.Registry{files.Connector, postgres.Connector, mysql.Connector, sqlite.Connector, duckdb.Connector}
	w := must(service.Open(auth.Local(t.Context()), service.Config{Home: t.TempDir(), Sources: sources}))
	t.Cleanup(func() { w.Close() })
	return w
}

// sideOf names the container t of a target.
func sideOf(t *testing.T, w *service.Workspace, target string) diffs.DiffSide {
	datastore := must(w.Datastores.Resolve(auth.Local(t.Context()), datastores.Target{Text: target}))
	return diffs.DiffSide{DatastoreID: datastore.ID, Container: "t"}
}

func compare(t *testing.T, w *service.Workspace, request diffs.DiffRequest) diffreport.Diff {
	t.Helper()
	found, err := w.Diffs.Compare(auth.Local(t.Context()), request)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// csvFolder gives a folder whose file t.csv has these lines.
func csvFolder(t *testing.T, lines []string) string {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "t.csv"), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

// numbered formats the values, and after them enough of the filler for checksums to be used, each with its place.
func numbered(format string, values []string, filler string) (rows []string) {
	for i, value := range slices.Concat(values, slices.Repeat([]string{filler}, tableRows)) {
		rows = append(rows, fmt.Sprintf(format, i, value))
	}
	return rows
}

func valuesInCSV(t *testing.T, values []string, filler string) string {
	return csvFolder(t, slices.Insert(numbered("%d,%s", values, filler), 0, "id,v"))
}

func loadValues(t *testing.T, db *sql.DB, columnType string, values []string, filler string) {
	execute(t, db, "CREATE TABLE t (id integer, v "+columnType+")")
	execute(t, db, "INSERT INTO t VALUES "+strings.Join(numbered("(%d, '%s')", values, filler), ", "))
}

func valuesInFile(t *testing.T, driver, columnType string, values []string, filler string) string {
	path := filepath.Join(t.TempDir(), "data."+driver)
	db := open(t, driver, path)
	defer db.Close()
	loadValues(t, db, columnType, values, filler)
	return path
}

// valuePair is a value on each side of a comparison.
type valuePair struct {
	a, b    string
	changed bool
}

func sidesOf(cases []valuePair) (a, b []string) {
	for _, c := range cases {
		a, b = append(a, c.a), append(b, c.b)
	}
	return a, b
}

// valueIn gives the text of the one value in an object such as {"v":1.50}.
func valueIn(object []byte) string {
	_, value, _ := strings.Cut(string(object), ":")
	return strings.Trim(value, `" }`)
}

// wantChanges checks that just the changed cases are found, each with the digits that it was written with.
func wantChanges(t *testing.T, found diffreport.Diff, cases []valuePair) {
	t.Helper()
	var want []string
	for _, c := range cases {
		if c.changed {
			want = append(want, c.a+" to "+c.b)
		}
	}
	isPadded := func(field diffreport.RetypedField) bool { return strings.HasPrefix(field.B, "DECIMAL(") }
	got := lists.Map(found.Examples.Changed, func(row diffreport.ChangedRow) string {
		b := valueIn(row.B)
		if slices.ContainsFunc(found.FieldsRetyped, isPadded) {
			b = strings.TrimSuffix(strings.TrimRight(b, "0"), ".")
		}
		return valueIn(row.A) + " to " + b
	})
	if !slices.Equal(got, want) || found.OnlyA+found.OnlyB > 0 {
		t.Errorf("by %s, against %+v:\n got %q\nwant %q", found.Method, found.FieldsRetyped, got, want)
	}
}

func TestASinglePrecisionFloatEqualsItsSpellingsAndNoOtherNumber(t *testing.T) {
	cases := []valuePair{
		{"1234567.9", "1234567.9", false},
		{"1234567.9", "1234567.875", false},
		{"1234567.9", "1234567.88", false},
		{"-12345.678", "-12345.678", false},
		{"3.1415927", "3.1415927", false},
		{"123456790", "123456792", false},
		{"0.1", "0.100000001", false},
		{"0.1", "0.10000000149011612", false},
		{"1234567.9", "1234567.8", true},
		{"1234567.9", "1234567.91", true},
		{"1234567.9", "1234570", true},
		{"16777216", "16777217", true},
		{"0.1", "0.1000000001", true},
		{"3.1415927", "3.141592653589793", true},
	}
	a, b := sidesOf(cases)
	w := openWorkspace(t)
	others := []diffs.DiffSide{
		sideOf(t, w, valuesInCSV(t, b, "0.5")),
		sideOf(t, w, valuesInFile(t, "sqlite", "real", b, "0.5")),
		sideOf(t, w, valuesInFile(t, "duckdb", "decimal(38,20)", b, "0.5")),
		sideOf(t, w, valuesInFile(t, "duckdb", "text", b, "0.5")),
	}
	onServer := func(start func(testing.TB) *testengine.Database, columnType string) func(*testing.T) string {
		return func(t *testing.T) string {
			db := start(t)
			loadValues(t, db.DB, columnType, a, "0.5")
			return db.URL
		}
	}
	for name, store := range map[string]func(*testing.T) string{
		"postgres": onServer(testengine.Postgres, "real"),
		"mysql":    onServer(testengine.MySQL, "float"),
		"mariadb":  onServer(testengine.MariaDB, "float"),
		"duckdb":   func(t *testing.T) string { return valuesInFile(t, "duckdb", "float", a, "0.5") },
		"parquet": func(t *testing.T) string {
			folder, db := t.TempDir(), open(t, "duckdb", "")
			defer db.Close()
			loadValues(t, db, "float", a, "0.5")
			execute(t, db, fmt.Sprintf("COPY t TO '%s'", filepath.Join(folder, "t.parquet")))
			return folder
		},
	} {
		t.Run(name, func(t *testing.T) {
			singles := sideOf(t, w, store(t))
			for _, other := range others {
				wantChanges(t, compare(t, w, diffs.DiffRequest{A: singles, B: other, Key: []string{"id"}}), cases)
			}
		})
	}
}

func TestAWrittenFloatCountsWithAllItsDigits(t *testing.T) {
	const filler = "0.1234567890123" // so many places make the field a float
	cases := []valuePair{
		{"0.1", "0.10000000000000001", false},
		{"0.30000000000000004", "0.30000000000000004", false},
		{"1.000000000000000001", "1.000000000000000001", false},
		{"1.000000000000000001", "1.000000000000000002", true},
		{"1.000000000000000001", "1", true},
		{"9007.1992547409931", "9007.1992547409932", true},
	}
	a, b := sidesOf(cases)
	w := openWorkspace(t)
	written := sideOf(t, w, valuesInCSV(t, a, filler))
	check := func(t *testing.T, target string, cases []valuePair) {
		found := compare(t, w, diffs.DiffRequest{A: written, B: sideOf(t, w, target), Key: []string{"id"}})
		if wantChanges(t, found, cases); found.Method != rule.ByChecksums {
			t.Errorf("compared by %s", found.Method)
		}
	}
	check(t, valuesInCSV(t, b, filler), cases)
	check(t, valuesInFile(t, "duckdb", "double", a, filler), nil)
	t.Run("postgres", func(t *testing.T) {
		db := testengine.Postgres(t)
		loadValues(t, db.DB, "numeric", b, filler)
		check(t, db.URL, cases)
	})
}

func TestATimeInSQLiteCountsWithAllItsDigits(t *testing.T) {
	const second = "2026-01-01 10:00:00"
	cases := []valuePair{
		{second + ".000000001", second + ".000000001000", false},
		{second + ".000000001", second + ".000000002", true},
		{second, second + ".0000001", true},
	}
	a, b := sidesOf(cases)
	w := openWorkspace(t)
	wantChanges(t, compare(t, w, diffs.DiffRequest{
		A: sideOf(t, w, valuesInFile(t, "sqlite", "datetime", a, second)),
		B: sideOf(t, w, valuesInFile(t, "sqlite", "datetime", b, second)),
	}), cases)
}

func TestSQLiteDecimalsCountWithAllTheirDigits(t *testing.T) {
	cases := []valuePair{
		{"0.00000000000000000001", "0.00000000000000000001", false},
		{"0.30000000000000004", "0.3", false},
		{"0.00000000000000000001", "0.00000000000000000002", true},
		{"0.0003333333333333333", "0.0003333333333333334", true},
	}
	a, b := sidesOf(cases)
	w := openWorkspace(t)
	side := func(values []string) diffs.DiffSide {
		return sideOf(t, w, valuesInFile(t, "sqlite", "numeric", values, "0.5"))
	}
	wantChanges(t, compare(t, w, diffs.DiffRequest{A: side(a), B: side(b), Key: []string{"id"}}), cases)
}

func TestAmountsInTwoCurrenciesDiffer(t *testing.T) {
	w := openWorkspace(t)
	side := func(sign string) diffs.DiffSide { return sideOf(t, w, valuesInCSV(t, nil, sign+"10.00")) }
	dollars := side("$")
	for sign, want := range map[string]int64{"€": tableRows, "$": 0, "": 0} {
		if found := compare(t, w, diffs.DiffRequest{A: dollars, B: side(sign), Key: []string{"id"}}); found.Changed != want {
			t.Errorf("against %q, %d rows changed", sign, found.Changed)
		}
	}
}
