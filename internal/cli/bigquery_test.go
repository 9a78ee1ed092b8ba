package cli

import (
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-dq/assay/internal/testengine"
)

// TestBilling runs against a stand-in for BigQuery's API, whose counting queries DuckDB answers.
func TestBilling(t *testing.T) {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&threads=1")
	if err == nil {
		t.Cleanup(func() { db.Close() })
		_, err = db.Exec("ATTACH ':memory:' AS acme; CREATE SCHEMA acme.shop; CREATE TABLE acme.shop.orders AS SELECT 1 AS id;" +
			"CREATE TABLE acme.shop.returns AS FROM acme.shop.orders")
	}
	if err != nil {
		t.Fatal(err)
	}
	api := testengine.StartBigQuery(t)
	api.Bytes = 3e9
	api.Tables = map[string]string{"orders": `{"numRows": "1", "schema": {"fields": [{"name": "id", "type": "INTEGER"}]}}`}
	api.Tables["returns"] = api.Tables["orders"]
	api.Answer = func(query string) ([]string, [][]any, error) {
		var counts []any
		err := db.QueryRow("SELECT list_value(*COLUMNS(*))::VARCHAR[] FROM (" + strings.ReplaceAll(query, "`", `"`) + ")").Scan(&counts)
		return slices.Repeat([]string{"INTEGER"}, len(counts)), [][]any{counts}, err
	}
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "billing"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": runAssay},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ASSAY_HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("TARGET", api.URL)
			return nil
		},
	})
}
