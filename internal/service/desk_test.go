package service_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// desk is a workspace with one datastore in hand, used as a person would use it.
type desk struct {
	*service.Workspace
	t      *testing.T
	ctx    context.Context
	config service.Config
	folder string
	id     int64
	ahead  atomic.Int64
}

func newDesk(t *testing.T, stateURL string) *desk {
	d := &desk{t: t, ctx: auth.Local(t.Context()), folder: filepath.Join(t.TempDir(), "shop")}
	d.config = service.Config{
		Home: filepath.Join(t.TempDir(), "home"), StateURL: stateURL, Sources: source.Registry{files.Connector, postgres.Connector},
		Now: func() time.Time { return time.Now().Add(time.Duration(d.ahead.Load())) },
	}
	d.reopen()
	t.Cleanup(func() { d.Close() })
	return d
}

// atDesk runs a test on a SQLite state.
func atDesk(t *testing.T) *desk {
	t.Parallel()
	return newDesk(t, "")
}

// atBothDesks runs a test on a SQLite state and on a PostgreSQL one.
func atBothDesks(t *testing.T, test func(t *testing.T, d *desk)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, newDesk(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(t, newDesk(t, testengine.Postgres(t).URL)) })
}

func (d *desk) reopen() {
	d.t.Helper()
	if d.Workspace != nil {
		d.ok(d.Close())
	}
	var err error
	d.Workspace, err = service.Open(d.ctx, d.config)
	d.ok(err)
}

func (d *desk) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// sure gives a result whose error a test does not expect.
func sure[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func errOf[T any](_ T, err error) error { return err }

func (d *desk) same(what string, got, want any) {
	d.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		d.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (d *desk) refused(err error, code problem.Code, holds ...string) {
	d.t.Helper()
	if !problem.Is(err, code) {
		d.t.Fatalf("got %v (%s), want a problem of the kind %s", err, problem.CodeOf(err), code)
	}
	for _, part := range holds {
		if !strings.Contains(err.Error(), part) {
			d.t.Errorf("%q lacks %q", err, part)
		}
	}
}

// as acts with a role on the datastore in hand, and with none elsewhere.
func (d *desk) as(role auth.Role) context.Context {
	return auth.WithPrincipal(d.t.Context(), auth.Principal{Name: string(role), Role: auth.None, Grants: map[int64]auth.Role{d.id: role}})
}

// put writes a file of the folder, and takes the folder in hand if no datastore is.
func (d *desk) put(name string, lines ...string) {
	d.t.Helper()
	path := filepath.Join(d.folder, name)
	d.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	d.ok(os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	if d.id == 0 {
		d.take(d.folder)
	}
}

func (d *desk) take(target string) datastores.Datastore {
	d.t.Helper()
	found, err := d.Datastores.Resolve(d.ctx, datastores.Target{Text: target})
	d.ok(err)
	d.id = found.ID
	return found
}

// database makes a PostgreSQL source and takes it in hand.
func (d *desk) database(statements string) *testengine.Database {
	db := testengine.Postgres(d.t)
	db.Exec(d.t, statements)
	d.take(db.URL)
	return db
}

func (d *desk) run(settings operation.Settings, files ...checkfile.File) report.Result {
	d.t.Helper()
	result, err := d.Operations.Run(d.ctx, d.id, runner.RunRequest{Settings: settings, Files: files})
	d.ok(err)
	return result
}

func (d *desk) sync() report.Result {
	d.t.Helper()
	return d.run(operation.Settings{Type: operation.Sync})
}

// scan scans without profiling.
func (d *desk) scan(files ...checkfile.File) report.Result {
	d.t.Helper()
	return d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileOff}, files...)
}

func (d *desk) container(name string) containers.ContainerDetail {
	d.t.Helper()
	c, err := d.Containers.Find(d.ctx, d.id, name)
	d.ok(err)
	return c
}

func (d *desk) field(container, name string) labels.Field {
	d.t.Helper()
	for _, field := range d.container(container).Fields {
		if field.Name == name {
			return field
		}
	}
	d.t.Fatalf("%s has no field %s", container, name)
	return labels.Field{}
}

func (d *desk) fieldRef(container, name string) labels.FieldRef {
	return labels.FieldRef{ContainerID: d.container(container).ID, Field: name}
}

func (d *desk) check(container, name string) checks.Check {
	d.t.Helper()
	checks, err := d.Store().ChecksOn(d.ctx, d.container(container).ID)
	d.ok(err)
	i := slices.IndexFunc(checks, func(check store.Check) bool { return check.Name == name })
	if i < 0 {
		d.t.Fatalf("there is no check %q in %q", name, container)
	}
	check, err := d.Checks.Get(d.ctx, checks[i].ID)
	d.ok(err)
	return check
}

func specIn(text string) rule.Spec { return sure(checkfile.ParseCheck(text)).Spec }

func (d *desk) create(container, spec string) checks.Check {
	d.t.Helper()
	check, err := d.Checks.Create(d.ctx, checks.NewCheck{ContainerID: d.container(container).ID, Spec: specIn(spec)})
	d.ok(err)
	return check
}

func checksFile(name string, lines ...string) checkfile.File {
	return sure(checkfile.Parse(name, []byte("version: 1\n"+strings.Join(lines, "\n")+"\n")))
}

// checksOn is a file that holds only checks, of one container. The first is on line 5.
func checksOn(name, container string, checks ...string) checkfile.File {
	return checksFile(name, "containers:", "  "+container+":", "    checks:", "      - "+strings.Join(checks, "\n      - "))
}

// apply gives the differences, each as "added orders.id_unique".
func (d *desk) apply(files ...checkfile.File) []string {
	d.t.Helper()
	applied, err := d.Apply.Files(d.ctx, d.id, apply.ApplyRequest{Files: files})
	d.ok(err)
	return each(applied.Differences, func(x apply.Difference) string {
		return strings.TrimSuffix(string(x.Action)+" "+x.Container+"."+x.Check, ".")
	})
}

func each[T, U any](items []T, part func(T) U) (parts []U) {
	for _, item := range items {
		parts = append(parts, part(item))
	}
	return parts
}

func (d *desk) checkNames(filter store.CheckFilter) []string {
	return each(sure(d.Checks.List(d.ctx, filter, store.Page{})).Items, func(c checks.Check) string { return c.Name })
}

func (d *desk) containerNames(filter store.ContainerFilter) []string {
	return each(sure(d.Containers.List(d.ctx, filter, store.Page{})).Items, func(c containers.Container) string { return c.Name })
}

func (d *desk) anomalies(statuses ...store.AnomalyStatus) []anomalies.Anomaly {
	return sure(d.Anomalies.List(d.ctx, store.AnomalyFilter{Statuses: statuses}, store.Page{})).Items
}

// outcomes gives each check's outcome, by "container.check".
func outcomesIn(result report.Result) map[string]string {
	outcomes := map[string]string{}
	for _, c := range result.Containers {
		for _, check := range c.Checks {
			outcomes[c.Name+"."+check.Name] = string(check.Outcome)
		}
	}
	return outcomes
}

// homeHolds reports whether any file of the home holds the text.
func (d *desk) homeHolds(text string) (found bool) {
	d.ok(filepath.WalkDir(d.config.Home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "-shm") {
			found = found || strings.Contains(string(sure(os.ReadFile(path))), text)
		}
		return err
	}))
	return found
}

// shop puts a folder in hand whose order 2 has no city and a negative amount, and whose order 3 has no city.
func (d *desk) shop() {
	d.put("orders.csv", "id,city,amount", "1,Rome,10", "2,,-5", "3,,7", "4,Oslo,20")
	d.put("customers.csv", "id,name", "1,Adalbert", "2,Bo")
	d.sync()
}
