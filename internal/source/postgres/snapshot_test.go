package postgres_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestEachSessionOfAConnectionHasItsOwnReadOnlySnapshot(t *testing.T) {
	db := withRows(t)
	r := st.Read(t, open(t, db.URL), "t")
	for _, rows := range []string{"3", "4", "5"} {
		r.Want(t, rows, st.Count())
		db.Exec(t, "INSERT INTO t VALUES (0)")
		r.Want(t, rows+"|on|off", st.Count(), st.Native("current_setting('transaction_read_only')"), st.Native("current_setting('row_security')"))
		r.Close()
	}
	st.Eventually(t, "no transaction is left open", func() bool {
		return db.Text(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'") == "0"
	})
}

func TestAnUnexpectedRejectionIsNoConsistentView(t *testing.T) {
	db := withRows(t)
	gone := sqlexpr.Column{Name: "gone", Of: schema.Text}
	for _, answeredBefore := range []bool{false, true} {
		r := st.Read(t, open(t, db.URL), "t")
		if answeredBefore {
			r.Want(t, "3", st.Count())
		}
		for range 2 {
			_, err := r.Select(t.Context(), gone)
			st.WantProblem(t, err, problem.Rejected, "gone")
			r.Want(t, "3", st.Count())
		}
		st.Equal(t, r.Consistent(t.Context()), !answeredBefore)
	}
}

func TestOtherClientsOfAPoolerInheritNoSetting(t *testing.T) {
	db := withRows(t).Pooled(t)
	r := st.Read(t, open(t, db.URL), "t")
	const settings = "concat_ws(' ', current_setting('transaction_read_only'), current_setting('row_security'), current_setting('work_mem'))"
	for range 2 {
		r.Want(t, "3|on off 32MB", st.Count(), st.Native(settings))
		r.Close()
		st.Equal(t, db.Text(t, "SELECT "+settings), "off on 4MB")
	}
}
