package postgres_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestRowsThatAPolicyHidesAreAnError(t *testing.T) {
	db := testengine.Postgres(t)
	user, target := db.User(t, "secret")
	for _, table := range []string{"closed", "some_rows", "all_rows", "restricted"} {
		db.Exec(t, "CREATE TABLE "+table+" AS SELECT generate_series(1, 3) n; ALTER TABLE "+table+" ENABLE ROW LEVEL SECURITY")
	}
	db.Exec(t, `CREATE POLICY p ON some_rows USING (n > 1); CREATE POLICY p ON all_rows FOR SELECT USING (true);
		CREATE POLICY p ON restricted USING (true); CREATE POLICY r ON restricted AS RESTRICTIVE USING (n > 2);
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO `+user)
	s := open(t, target)
	for _, table := range []string{"closed", "some_rows", "restricted"} {
		_, err := s.Inspect(t.Context(), st.List(t, s)[table])
		st.WantProblem(t, err, problem.Unreadable, "row-level security")
	}
	st.Read(t, s, "all_rows").Want(t, "3", st.Count())
	_, err := s.Inspect(t.Context(), schema.Container{Name: "q", Kind: schema.Computed, Query: "SELECT n FROM some_rows"})
	st.WantProblem(t, err, problem.Forbidden, "row-level security", "row_security=on")

	st.Read(t, open(t, target+"&row_security=on"), "some_rows").Want(t, "2", st.Count())
	st.Read(t, open(t, db.URL), "closed").Want(t, "3", st.Count())
}

func TestTheServerWatchesForALostClient(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, "CREATE TABLE t AS SELECT 1 n")
	if db.Text(t, "SELECT (current_setting('server_version_num')::int >= 140000 AND version() LIKE '%linux%')::text") != "true" {
		t.Skip("this server cannot watch")
	}
	st.Read(t, open(t, db.URL), "t").Want(t, "2s", st.Native("current_setting('client_connection_check_interval')"))
}
