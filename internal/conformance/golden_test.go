package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// understudy plays an engine that has no server here. It writes each query in that engine's dialect, and has the
// embedded engine answer it. So what the dialect cannot express takes the local path, as it would on the server.
type understudy struct {
	source.Source
	dialect *dialect.Dialect
	engine  *local.Engine
	queries []sqlexpr.Select
}

func (u *understudy) Dialect() *dialect.Dialect { return u.dialect }

func (u *understudy) Begin(context.Context) (source.Session, error) {
	return understudySession{understudy: u}, nil
}

type understudySession struct {
	source.Session
	understudy *understudy
}

func (understudySession) Consistent(context.Context) bool { return true }
func (understudySession) Close() error                    { return nil }

func (s understudySession) Query(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	u := s.understudy
	if _, err := u.dialect.Render(q); err != nil {
		return err
	}
	u.queries = append(u.queries, *q)
	conn, err := u.engine.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Query(ctx, q, each)
}

func TestEnginesWithoutAServer(t *testing.T) {
	for _, e := range []struct {
		dialect *dialect.Dialect
		parser  string           // sqlglot's name for it; it knows no Db2
		base    *dialect.Dialect // whose statements its golden file does not repeat
		notHeld []string
	}{
		{dialect.SQLServer, "tsql", nil, []string{nanCase}},
		{dialect.SQLServer2025, "tsql", dialect.SQLServer, []string{nanCase}},
		{dialect.Synapse, "tsql", dialect.SQLServer, []string{nanCase}},
		{dialect.Oracle, "oracle", nil, []string{emptyTextCase}},
		{dialect.Db2, "", nil, []string{nanCase}},
		{dialect.Snowflake, "snowflake", nil, nil},
		{dialect.Databricks, "databricks", nil, nil},
		{dialect.Redshift, "redshift", nil, nil},
		{dialect.BigQuery, "bigquery", nil, nil},
	} {
		t.Run(e.dialect.Name, func(t *testing.T) {
			t.Parallel()
			u := &understudy{dialect: e.dialect, engine: newEngine(t)}
			r := runner{engine: "understudy", host: inlineHost(u), local: u.engine}
			golden := newTranscript(e.dialect, e.base)
			for _, c := range slices.DeleteFunc(suite(t), hasQueries) {
				runAll(t, r, []testCase{c}, append([]string{misfitCase, zeroDateCase}, e.notHeld...))
				golden.add(&c, u.queries)
				u.queries = nil
			}
			compareGolden(t, filepath.Join("testdata", e.dialect.Name+".sql"), golden.text.String())
			if e.parser != "" {
				t.Run("sqlglot", func(t *testing.T) { mustParse(t, e.parser, golden.parsable) })
			}
		})
	}
}

// A database's quirks leave more to Assay, which must then reach the same verdicts.
func TestQuirkyDatabasesWithoutAServer(t *testing.T) {
	t.Parallel()
	u := &understudy{dialect: dialect.Db2With(dialect.Db2Quirks{EmptyIsNull: true, LooseSearch: true, SilentFaults: true}), engine: newEngine(t)}
	runAll(t, runner{engine: "understudy", host: inlineHost(u), local: u.engine}, slices.DeleteFunc(suite(t), hasQueries), []string{misfitCase, zeroDateCase, nanCase, emptyTextCase})
}

func compareGolden(t *testing.T, path, got string) {
	if *update {
		sourcetest.Must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	sourcetest.Must(t, err)
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("the SQL changed; if that is meant, run make generate\n%s", diff)
	}
}

func mustParse(t *testing.T, parser string, statements []string) {
	python := filepath.Join(testengine.Home("sqlglot"), "bin", "python")
	if _, err := os.Stat(python); err != nil {
		testengine.Require(t, "sqlglot", testengine.ErrNotInstalled)
	}
	input, err := json.Marshal(statements)
	sourcetest.Must(t, err)
	command := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "parse.py"), parser)
	command.Stdin = bytes.NewReader(input)
	if faults, err := command.CombinedOutput(); err != nil || len(faults) > 0 {
		t.Errorf("sqlglot: %v\n%s", err, faults)
	}
}
