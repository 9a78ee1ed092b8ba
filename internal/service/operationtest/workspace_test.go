// Package operationtest drives whole operations through the service, on real files and databases.
package operationtest

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

type settings = operation.Settings

const testKey = "a key that only these tests use, of ample length"

func sources() source.Registry {
	return source.Registry{files.Connector, postgres.Connector, mysql.Connector}
}

// workspace is a state with one datastore, on a clock that the test moves.
type workspace struct {
	*service.Workspace
	t      *testing.T
	ctx    context.Context
	config service.Config
	id     int64
	// db or folder is the datastore's source.
	db     *testengine.Database
	folder string

	mu  sync.Mutex
	now time.Time
	log bytes.Buffer
}

func newWorkspace(t *testing.T, stateURL string) *workspace {
	t.Helper()
	w := &workspace{t: t, ctx: auth.Local(t.Context()), now: time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)}
	w.config = service.Config{
		Home: t.TempDir(), StateURL: stateURL, Key: testKey, Sources: sources(), Log: slog.New(slog.NewTextHandler(w, nil)),
		Now: func() time.Time { return w.pass(time.Millisecond) },
	}
	w.Workspace = w.reopen()
	return w
}

// reopen gives another service on the same state, as a second process or a restart would.
func (w *workspace) reopen() *service.Workspace {
	w.t.Helper()
	opened := must(service.Open(w.ctx, w.config))(w.t)
	w.t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func (w *workspace) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *workspace) pass(length time.Duration) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now = w.now.Add(length)
	return w.now
}

func (w *workspace) setClock(to time.Time) { w.pass(to.Sub(w.pass(0))) }

func (w *workspace) register(target string) *workspace {
	w.t.Helper()
	w.id = must(w.Datastores.Resolve(w.ctx, datastores.Target{Text: target}))(w.t).ID
	return w
}

func onDatabase(t *testing.T, db *testengine.Database, statements string) *workspace {
	t.Helper()
	t.Parallel()
	w := newWorkspace(t, "")
	w.db = db
	w.exec(statements)
	return w.register(db.URL)
}

func onPostgres(t *testing.T, statements string) *workspace {
	t.Helper()
	return onDatabase(t, testengine.Postgres(t), statements)
}

// onFiles takes a path and its text, in turn.
func onFiles(t *testing.T, pathsAndTexts ...string) *workspace {
	t.Helper()
	t.Parallel()
	w := newWorkspace(t, "")
	w.folder = t.TempDir()
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		w.write(pair[0], pair[1])
	}
	return w.register(w.folder)
}

func (w *workspace) exec(format string, args ...any) {
	w.t.Helper()
	if len(args) > 0 {
		format = fmt.Sprintf(format, args...)
	}
	w.db.Exec(w.t, format)
}

// write puts a file in the folder, with a time of its own.
func (w *workspace) write(name, text string) {
	w.t.Helper()
	path, at := filepath.Join(w.folder, name), w.pass(time.Second)
	ok(w.t, os.WriteFile(path, []byte(text), 0o600))
	ok(w.t, os.Chtimes(path, at, at))
}

// checksFile reads containers as they would stand under that key of a checks file.
func (w *workspace) checksFile(containers string) []checkfile.File {
	w.t.Helper()
	return []checkfile.File{must(checkfile.Parse("checks.yaml", []byte("version: 1\ncontainers: {"+containers+"}\n")))(w.t)}
}

func (w *workspace) apply(containers string) *workspace {
	w.t.Helper()
	must(w.Apply.Files(w.ctx, w.id, apply.ApplyRequest{Files: w.checksFile(containers)}))(w.t)
	return w
}

// try runs an operation. A scan has profiling off unless it says otherwise.
func (w *workspace) try(s settings) (report.Result, error) {
	if s.Type == "" && s.Profile == "" {
		s.Profile = operation.ProfileOff
	}
	return w.Operations.Run(w.ctx, w.id, runner.RunRequest{Settings: s})
}

func (w *workspace) run(s settings) report.Result {
	w.t.Helper()
	return must(w.try(s))(w.t)
}

// expect runs an operation, and holds it to an exit code and to each check's verdict as verdicts writes it.
func (w *workspace) expect(s settings, exit int, want ...string) report.Result {
	w.t.Helper()
	result := w.run(s)
	if got := verdicts(result); result.ExitCode(false) != exit || !slices.Equal(got, want) {
		var shown bytes.Buffer
		ok(w.t, result.Write(&shown, report.Options{Format: report.Text}))
		w.t.Fatalf("got exit %d with %q, want exit %d with %q\n%s", result.ExitCode(false), got, exit, want, &shown)
	}
	return result
}

// verdicts writes each check as "name outcome", with "asserted/failing" where it has them.
func verdicts(result report.Result) (all []string) {
	for _, container := range result.Containers {
		for _, check := range container.Checks {
			line := fmt.Sprintf("%s %s", check.Name, check.Outcome)
			if check.Asserted != nil && check.Failing != nil {
				line += fmt.Sprintf(" %d/%d", *check.Asserted, *check.Failing)
			}
			all = append(all, line)
		}
	}
	return all
}

func names(result report.Result) (all []string) {
	for _, container := range result.Containers {
		all = append(all, container.Name)
	}
	return all
}

// anomalies lists those of some statuses, the open ones by default, oldest first.
func (w *workspace) anomalies(statuses ...store.AnomalyStatus) []anomalies.Anomaly {
	w.t.Helper()
	list := must(w.Anomalies.List(w.ctx, store.AnomalyFilter{Statuses: statuses}, store.Page{}))(w.t).Items
	slices.SortFunc(list, func(a, b anomalies.Anomaly) int { return int(a.ID - b.ID) })
	return list
}

func (w *workspace) score() float64 {
	w.t.Helper()
	return *must(w.Overview.Get(w.ctx))(w.t).Score
}

// expectAnomalies holds all anomalies, oldest first, to "status kind", with a shape's count of rows after it.
func (w *workspace) expectAnomalies(want ...string) {
	w.t.Helper()
	var got []string
	for _, anomaly := range w.anomalies(store.AnomalyStatuses()...) {
		line := fmt.Sprintf("%s %s", anomaly.Status, anomaly.Kind)
		if anomaly.Failing != nil {
			line += fmt.Sprintf(" %d", *anomaly.Failing)
		}
		got = append(got, line)
	}
	equal(w.t, got, want)
}

func (w *workspace) triage(status store.AnomalyStatus, list ...anomalies.Anomaly) {
	w.t.Helper()
	for _, anomaly := range list {
		ok(w.t, w.Anomalies.Triage(w.ctx, anomalies.Triage{IDs: []int64{anomaly.ID}, Status: status}))
	}
}

func (w *workspace) container(name string) containers.ContainerDetail {
	w.t.Helper()
	return must(w.Containers.Find(w.ctx, w.id, name))(w.t)
}

func (w *workspace) check(container, name string) checks.Check {
	w.t.Helper()
	checks := must(w.Store().ChecksOn(w.ctx, w.container(container).ID))(w.t)
	i := slices.IndexFunc(checks, func(check store.Check) bool { return check.Name == name })
	if i < 0 {
		w.t.Fatalf("there is no check %q in %q", name, container)
	}
	return must(w.Checks.Get(w.ctx, checks[i].ID))(w.t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q does not hold %q", text, part)
	}
}

func refused(t *testing.T, err error, code problem.Code, part string) {
	t.Helper()
	if !problem.Is(err, code) {
		t.Fatalf("got the error %v, want one of the kind %s", err, code)
	}
	contains(t, err.Error(), part)
}

// eventually waits for something that another goroutine or process brings about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute in vain for %s", what)
		}
	}
}
