package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// place is where a state is, so that a test can open it more than once.
type place struct{ home, url string }

// onBothEngines runs a test on a new SQLite state and on a new PostgreSQL one.
func onBothEngines(t *testing.T, test func(t *testing.T, at place)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, place{home: filepath.Join(t.TempDir(), "a home?#%")}) })
	t.Run("postgres", func(t *testing.T) { test(t, place{url: testengine.Postgres(t).URL}) })
}

func (p place) open(t *testing.T) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), p.home, p.url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// sure gives a result whose error a test does not expect.
func sure[T any](result T, err error) T {
	succeed(err)
	return result
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func expectProblem(t *testing.T, err error, code problem.Code, holds string) {
	t.Helper()
	if !problem.Is(err, code) || !strings.Contains(err.Error(), holds) {
		t.Errorf("got %v (%s), want a problem of the kind %s that says %q", err, problem.CodeOf(err), code, holds)
	}
}

func noon() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 123456000, time.UTC) }

func addDatastore(ctx context.Context, q *store.Queries, name string) store.Datastore {
	d := store.Datastore{Name: name, Target: "/" + name, CreatedAt: noon()}
	succeed(q.InsertDatastore(ctx, &d))
	return d
}

func addContainer(ctx context.Context, q *store.Queries, d store.Datastore, name string) store.Container {
	c := store.Container{DatastoreID: d.ID, Name: name, Status: store.Available, CreatedAt: noon()}
	succeed(q.InsertContainer(ctx, &c))
	succeed(q.MarkSynced(ctx, d.ID, noon()))
	return c
}

func addCheck(ctx context.Context, q *store.Queries, c store.Container, spec rule.Spec) store.Check {
	check := store.Check{
		DatastoreID: c.DatastoreID, ContainerID: c.ID, Name: spec.DefaultName(), Spec: spec, Status: store.CheckActive, CreatedAt: noon(), UpdatedAt: noon(),
	}
	succeed(q.SaveCheck(ctx, &check, c.Name))
	return check
}

func TestRowsComeBackAsTheyWent(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		d := store.Datastore{Name: `it's a "name"? $1 \`, Target: "/ü", Secrets: []byte{0xff, 0, 0xfe}, CreatedAt: noon(), Options: store.DatastoreOptions{Include: []string{"a\x00"}}}
		succeed(s.InsertDatastore(ctx, &d))
		expect(t, "datastore", sure(s.Datastore(ctx, d.ID)), d)
		c := store.Container{DatastoreID: d.ID, Name: "007", Records: new(int64(1) << 62), IdentifierChosen: true, CreatedAt: noon(), FileSettings: schema.FileSettings{HeaderRow: new(0)}}
		succeed(s.InsertContainer(ctx, &c))
		expect(t, "container", sure(s.Container(ctx, c.ID)), c)
		for _, masked := range []*bool{new(false), new(true), nil} {
			note := store.FieldNote{ContainerID: c.ID, Name: "f", Masked: masked}
			succeed(s.SaveFieldNote(ctx, note))
			expect(t, "note", sure(s.FieldNotes(ctx, c.ID)), []store.FieldNote{note})
		}
		check := addCheck(ctx, s.Queries, c, rule.Spec{Rule: "max_value", Field: "f", Value: &rule.Scalar{Text: "100000000000000000000.010", Kind: rule.Bare}})
		expect(t, "check", sure(s.Check(ctx, check.ID)), check)
		_, err := s.Check(ctx, check.ID+1)
		expectProblem(t, err, problem.NotFound, "there is no check 2")
		expectProblem(t, s.InsertDatastore(ctx, &d), problem.Conflict, "exists already")
	})
}

func TestAWriteThatFailsLeavesNothing(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, failure := at.open(t), errors.New("on purpose")
		ctx, cancel := context.WithCancel(t.Context())
		for want, end := range map[error]func() error{failure: func() error { return failure }, context.Canceled: func() error { cancel(); return nil }} {
			err := s.Write(ctx, func(q *store.Queries) error {
				addDatastore(ctx, q, "shop")
				return end()
			})
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			ctx, cancel = context.WithCancel(t.Context())
		}
		cancel()
		expect(t, "in use", sure(s.InUse(t.Context())), false)
	})
}

func TestProcessesCreateAStateTogetherAndTakeTurnsToWrite(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		const processes, turns = 4, 15
		var group sync.WaitGroup
		for range processes {
			group.Go(func() {
				s, err := store.Open(t.Context(), at.home, at.url)
				for turn := 0; turn < turns && err == nil; turn++ {
					err = s.Write(t.Context(), func(q *store.Queries) error {
						return q.SetSetting(t.Context(), "count", sure(q.Setting(t.Context(), "count"))+"x")
					})
				}
				if err != nil {
					t.Error(err)
					return
				}
				s.Close()
			})
		}
		group.Wait()
		expect(t, "count", len(sure(at.open(t).Setting(t.Context(), "count"))), processes*turns)
	})
}

func TestAReaderKeepsItsSnapshotAndHoldsUpNoWriter(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		succeed(s.Read(ctx, func(q *store.Queries) error {
			expect(t, "before", sure(q.InUse(ctx)), false)
			succeed(s.Write(ctx, func(q *store.Queries) error { addDatastore(ctx, q, "shop"); return nil }))
			expect(t, "after", sure(q.InUse(ctx)), false)
			return nil
		}))
	})
}

func TestAnIDIsNeverUsedAgain(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		succeed(s.DeleteDatastore(ctx, addDatastore(ctx, s.Queries, "a").ID))
		succeed(place{home: t.TempDir()}.open(t).CopyTo(ctx, s))
		expect(t, "reused", addDatastore(ctx, s.Queries, "b").ID == 1, false)
	})
}

func TestAStateFromANewerVersionIsLeftAlone(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s := at.open(t)
		addDatastore(t.Context(), s.Queries, "shop")
		sure(s.DB().Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`))
		_, err := store.Open(t.Context(), at.home, at.url)
		expectProblem(t, err, problem.Conflict, "upgrade Assay")
		expect(t, "in use", sure(s.InUse(t.Context())), true)
	})
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	s, ctx := place{home: t.TempDir()}.open(t), t.Context()
	addDatastore(ctx, s.Queries, "shop")
	s.DB().SetMaxOpenConns(1)
	sure(s.DB().Exec(`PRAGMA max_page_count = 1`)) // which SQLite raises to the present size
	fill := func(q *store.Queries) error { return q.SetSetting(ctx, "large", strings.Repeat("x", 1<<20)) }
	expectProblem(t, s.Write(ctx, fill), problem.Unavailable, "is full")
	expect(t, "in use", sure(s.InUse(ctx)), true)
	sure(s.DB().Exec(`PRAGMA max_page_count = 100000`))
	succeed(s.Write(ctx, fill))
	succeed(s.Verify(ctx))
}

func TestACommitWaitsForTheDisk(t *testing.T) {
	t.Parallel()
	at := place{home: t.TempDir()}
	for _, state := range []string{"new", "reopened"} {
		const full = 2
		var level int
		succeed(at.open(t).DB().QueryRow(`PRAGMA synchronous`).Scan(&level))
		expect(t, "synchronous in a "+state+" state", level, full)
	}
}

func TestGroupedCommitsAreSeenAtOnce(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s := at.open(t)
		ctx, flush := s.GroupCommits(t.Context())
		succeed(s.Write(ctx, func(q *store.Queries) error { return q.SetSetting(ctx, "name", "value") }))
		expect(t, "the setting", sure(at.open(t).Setting(t.Context(), "name")), "value")
		succeed(flush())
	})
}

func TestAReadOnlyStateSaysSo(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		s.DB().SetMaxOpenConns(1)
		sure(s.DB().Exec(map[store.Engine]string{store.SQLite: `PRAGMA query_only = 1`, store.Postgres: `SET default_transaction_read_only = on`}[s.Engine()]))
		err := s.Write(ctx, func(q *store.Queries) error { return q.SetSetting(ctx, "a", "b") })
		expectProblem(t, err, problem.Unavailable, "read-only")
	})
}

func TestDamageInsideTheFileIsFound(t *testing.T) {
	t.Parallel()
	at := place{home: t.TempDir()}
	s := at.open(t)
	for i := range 300 {
		addDatastore(t.Context(), s.Queries, strings.Repeat("x", 100)+strconv.Itoa(i))
	}
	succeed(s.Close())
	path := filepath.Join(at.home, store.FileName)
	content := sure(os.ReadFile(path))
	clear(content[len(content)-40_960:])
	succeed(os.WriteFile(path, content, 0o600))
	s = at.open(t)
	_, err := s.Datastores(t.Context(), store.Scope{All: true}, "", store.Page{})
	expectProblem(t, err, problem.Unreadable, "assay restore")
	expectProblem(t, s.Verify(t.Context()), problem.Unreadable, "damaged")
}

func TestAStateThatCannotBeReachedShowsNoPassword(t *testing.T) {
	t.Parallel()
	db := testengine.Postgres(t)
	_, target := db.User(t, "right")
	for _, url := range []string{strings.Replace(target, "right", "planted", 1), "postgres://ada:planted@[broken", "mysql://ada:planted@127.0.0.1/x"} {
		_, err := store.Open(t.Context(), "", url)
		if text := fmt.Sprint(err); problem.CodeOf(err) == problem.Internal || strings.Contains(text, "planted") || !strings.Contains(text, "URL") {
			t.Errorf("got %v", err)
		}
	}
}
