package postgres_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/postgres"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

const threeRows = "CREATE TABLE t AS SELECT generate_series(1, 3) AS n"

func withRows(t *testing.T) *testengine.Database {
	t.Helper()
	db := testengine.Postgres(t)
	db.Exec(t, threeRows)
	return db
}

func waitingOn(t *testing.T, db *testengine.Database, event string) bool {
	return db.Text(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = $1", event) != "0"
}

func TestSessionReadsOneSnapshotAndCannotWrite(t *testing.T) {
	db := withRows(t)
	db.Exec(t, "CREATE SEQUENCE counter")
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	st.Must(t, err)
	r := st.Read(t, st.Open(t, postgres.Connector, db.URL, source.Env{Tag: "assay scan 7", Zone: tokyo}), "t")
	r.Want(t, "3|assay scan 7|off|Asia/Tokyo", st.Count(),
		st.Native("current_setting('application_name')"), st.Native("current_setting('jit')"), st.Native("current_setting('TimeZone')"))
	r.Want(t, "3|32MB", st.Count(), st.Native("current_setting('work_mem')"))
	db.Exec(t, "INSERT INTO t VALUES (4)")
	for expression, cause := range map[string]string{
		"1 / (n - 2)": "division by zero", "nextval('counter')": "read-only", "gone": "gone", "other.n": "other", "1; SELECT 2": "multiple commands",
	} {
		_, err := r.Select(t.Context(), st.Native(expression))
		st.WantProblem(t, err, problem.Rejected, cause)
		r.Want(t, "3", st.Count())
	}
	st.Equal(t, r.Consistent(t.Context()), true)
	r.Close()
	r.Want(t, "4", st.Count())
}

func TestWorkingMemoryThatSomebodyChoseStays(t *testing.T) {
	db := withRows(t)
	db.Exec(t, "ALTER DATABASE "+db.Name+" SET work_mem = '2MB'")
	st.Read(t, st.Open(t, postgres.Connector, db.URL, source.Env{}), "t").Want(t, "3|2MB", st.Count(), st.Native("current_setting('work_mem')"))
}

func TestReloadedTableIsNeverSeenEmpty(t *testing.T) {
	db := withRows(t)
	r := st.Read(t, st.Open(t, postgres.Connector, db.URL, source.Env{LockTimeout: time.Minute}), "t")
	reload, err := db.DB.Begin()
	st.Must(t, err)
	_, err = reload.Exec("TRUNCATE t; INSERT INTO t VALUES (8), (9)")
	st.Must(t, err)
	counted := make(chan []string)
	go func() {
		rows, _ := r.Select(t.Context(), st.Count())
		counted <- rows
	}()
	st.Eventually(t, "the count waits", func() bool { return waitingOn(t, db, "relation") })
	st.Must(t, reload.Commit())
	st.Equal(t, <-counted, []string{"2"})
}

func TestCancelStopsTheQueryInTheServer(t *testing.T) {
	db := withRows(t)
	r := st.Read(t, open(t, db.URL), "t")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := r.Select(ctx, st.Native("pg_sleep(600)"))
		ended <- err
	}()
	st.Eventually(t, "the query runs", func() bool { return waitingOn(t, db, "PgSleep") })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	st.Eventually(t, "the query has ended", func() bool { return !waitingOn(t, db, "PgSleep") })

	enough := errors.New("enough")
	endless := &sqlexpr.Select{Items: []sqlexpr.Item{{Expr: st.Native("generate_series(1, 1e15)")}}}
	if err := r.Query(t.Context(), endless, func([]schema.Value) error { return enough }); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
	r.Want(t, "3", st.Count())
}

func TestTimeLimits(t *testing.T) {
	db := withRows(t)
	r := st.Read(t, st.Open(t, postgres.Connector, db.URL, source.Env{QueryTimeout: 3 * time.Second, LockTimeout: 50 * time.Millisecond}), "t")
	_, err := r.Select(t.Context(), st.Native("pg_sleep(600)"))
	st.WantProblem(t, err, problem.Timeout, "query timeout")

	locker, err := db.DB.Begin()
	st.Must(t, err)
	_, err = locker.Exec("LOCK t")
	st.Must(t, err)
	_, err = r.Select(t.Context(), st.Count())
	st.WantProblem(t, err, problem.Timeout, "locked")
	st.Must(t, locker.Rollback())
}

func TestDroppedTable(t *testing.T) {
	db := withRows(t)
	r := st.Read(t, open(t, db.URL), "t")
	db.Exec(t, "DROP TABLE t")
	_, err := r.Select(t.Context(), st.Count())
	st.WantProblem(t, err, problem.Unreadable, `"public.t" does not exist`, "dropped")
}

func TestLostConnectionIsTransientAndEndsTheSnapshot(t *testing.T) {
	proxy := testengine.NewProxy(t, withRows(t).URL)
	r := st.Read(t, open(t, proxy.URL), "t")
	r.Want(t, "3", st.Count())
	proxy.Drop()
	_, err := r.Select(t.Context(), st.Count())
	st.WantProblem(t, err, problem.Transient, "lost")
	r.Want(t, "3", st.Count())
	st.Equal(t, r.Consistent(t.Context()), false)
}

func TestSourceThatHangs(t *testing.T) {
	t.Parallel()
	proxy := testengine.NewProxy(t, withRows(t).URL)
	env := source.Env{QueryTimeout: 3 * time.Second}
	r := st.Read(t, st.Open(t, postgres.Connector, proxy.URL, env), "t")
	r.Want(t, "3", st.Count()) // a connection that no session holds sends a ROLLBACK of its own accord
	proxy.Hang()
	_, err := r.Select(t.Context(), st.Count())
	st.WantProblem(t, err, problem.Timeout, "no result in 3s")
	_, err = st.Connect(t.Context(), postgres.Connector, proxy.URL, source.Env{QueryTimeout: 100 * time.Millisecond})
	st.WantProblem(t, err, problem.Unavailable, "no answer")
}

func TestStandby(t *testing.T) {
	t.Parallel()
	primary := testengine.PrivatePostgres(t)
	db := primary.Database(t)
	db.Exec(t, threeRows)
	replica, err := primary.Standby(t, "max_standby_streaming_delay=0").Open(db.Name)
	st.Must(t, err)
	defer replica.DB.Close()
	r := st.Read(t, open(t, replica.URL), "t")
	st.Equal(t, r.Container.DataSignal, "")
	r.Want(t, "3", st.Count())

	db.Exec(t, "TRUNCATE t")
	st.Eventually(t, "recovery ends the session", func() bool {
		_, err = r.Select(t.Context(), st.Count())
		return err != nil
	})
	st.WantProblem(t, err, problem.Transient)
}
