package scan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

func now() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC) }

// fixture is an open datastore.
type fixture struct {
	t      *testing.T
	db     *testengine.Database
	source source.Source
	local  *local.Engine
	// queries counts what the last scan sent.
	queries int
}

func onPostgres(t *testing.T, setup string) *fixture {
	t.Helper()
	db := testengine.Postgres(t)
	db.Exec(t, setup)
	f := opened(t, postgres.Connector, db.URL)
	f.db = db
	return f
}

func onFile(t *testing.T, name, text string) *fixture {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return opened(t, files.Connector, path)
}

func onParquet(t *testing.T, query string) *fixture {
	t.Helper()
	dir, f := t.TempDir(), &fixture{t: t}
	engine := local.New(local.Options{})
	defer engine.Close()
	conn, err := engine.Reading(dir).Conn(t.Context())
	f.must(err)
	f.must(conn.Exec(t.Context(), "COPY ("+query+") TO "+local.Literal(filepath.Join(dir, "t.parquet"))+" (ROW_GROUP_SIZE 2048)"))
	return opened(t, files.Connector, dir)
}

func opened(t *testing.T, connector source.Connector, target string) *fixture {
	t.Helper()
	f := &fixture{t: t, local: local.New(local.Options{})}
	t.Cleanup(func() { _ = f.local.Close() })
	settings, err := connector.Parse(target)
	f.must(err)
	f.source, err = connector.Open(t.Context(), settings, source.Env{Zone: time.UTC, Local: f.local})
	f.must(err)
	t.Cleanup(func() { _ = f.source.Close() })
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

type countingSession struct {
	source.Session
	count *int
}

func (s countingSession) Query(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	*s.count++
	return s.Session.Query(ctx, q, each)
}

func (f *fixture) target(session source.Session, name string) (scan.Target, error) {
	containers, err := f.source.List(f.t.Context(), source.Scope{})
	f.must(err)
	for _, c := range containers {
		if c.Name == name {
			c, err = f.source.Inspect(f.t.Context(), c)
			return scan.Target{Source: f.source, Session: session, Container: c, Zone: time.UTC}, err
		}
	}
	return scan.Target{}, problem.New(problem.NotFound, "there is no container %q", name)
}

// scan runs checks, written as in a checks file, on the container t. A ref to the datastore "other" reads the
// same data through a session of its own.
func (f *fixture) scan(adjust func(*scan.Request), checks ...string) scan.Result {
	f.t.Helper()
	request, done := f.request(checks...)
	defer done()
	if adjust != nil {
		adjust(&request)
	}
	result, err := scan.Run(f.t.Context(), request)
	f.must(err)
	return result
}

func (f *fixture) request(checks ...string) (request scan.Request, done func()) {
	f.t.Helper()
	var sessions [2]source.Session
	for i := range sessions {
		session, err := f.source.Begin(f.t.Context())
		f.must(err)
		sessions[i] = countingSession{session, &f.queries}
	}
	box, err := secret.NewBox([]byte("a key for tests"))
	f.must(err)
	request = scan.Request{Key: []string{"id"}, Examples: 10, Now: now(), Local: f.local, Box: box}
	request.Resolve = func(_ context.Context, datastore, container string) (scan.Target, error) {
		if datastore != "" {
			return f.target(sessions[1], container)
		}
		return f.target(sessions[0], container)
	}
	request.Target, err = f.target(sessions[0], "t")
	f.must(err)
	for _, check := range checks {
		var members map[string]any
		f.must(yaml.Unmarshal([]byte("{"+check+"}"), &members))
		given, err := json.Marshal(members)
		f.must(err)
		spec, err := rule.Decode(given)
		f.must(err)
		request.Checks = append(request.Checks, scan.Check{Spec: spec})
	}
	f.queries = 0
	return request, func() {
		for _, session := range sessions {
			_ = session.Close()
		}
	}
}

// summary is a result as "outcome asserted/failing" or "outcome observed", then the examples' first cells.
func summary(c scan.CheckResult) string {
	text := string(c.Outcome)
	if c.Asserted != nil {
		text += fmt.Sprintf(" %d/%d", *c.Asserted, *c.Failing)
	} else if !c.Observed.IsNull() {
		text += " " + c.Observed.Text
	}
	var firsts []string
	for _, example := range c.Examples {
		firsts = append(firsts, example.Row[0].Value.String())
	}
	if len(firsts) > 0 {
		text += fmt.Sprint(" ", firsts)
	}
	return text
}

func want(t *testing.T, result scan.Result, summaries ...string) {
	t.Helper()
	if len(result.Checks) != len(summaries) {
		t.Fatalf("got %d results, want %d", len(result.Checks), len(summaries))
	}
	for i, check := range result.Checks {
		if got := summary(check); got != summaries[i] {
			t.Errorf("check %d: got %s, want %s\n%s", i, got, summaries[i], check.Message)
		}
	}
}
