package operationtest

import (
	"slices"
	"strconv"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/testengine"
)

const sixViews = `
	CREATE TABLE customers AS SELECT n AS id, CASE n % 2 WHEN 0 THEN 'DE' ELSE 'FR' END AS country FROM generate_series(1, 300) n;
	CREATE TABLE wanted AS SELECT 'paid' AS status;
	CREATE TABLE orders AS SELECT n AS id, 1 + n % 300 AS buyer, CASE n % 3 WHEN 0 THEN 'open' ELSE 'paid' END AS status,
		10 + n * 7 % 90 AS amount, timestamptz '2026-06-01 12:00Z' - n * interval '20 minutes' AS created_at FROM generate_series(1, 4000) n;
	ALTER TABLE orders ADD PRIMARY KEY (id);
	CREATE VIEW stg_orders AS SELECT id AS order_id, buyer, status, amount, created_at FROM orders;
	CREATE VIEW int_orders AS SELECT order_id, buyer, amount FROM stg_orders;
	CREATE VIEW paid AS SELECT * FROM orders WHERE status IN (SELECT status FROM wanted);
	CREATE VIEW ratios AS SELECT id, 1000 / nullif(amount - 5, 0) AS ratio FROM orders;
	CREATE VIEW joined AS SELECT o.id, o.amount, c.country FROM orders o JOIN customers c ON c.id = o.buyer;
	CREATE VIEW daily AS SELECT created_at::date AS day, sum(amount) AS revenue FROM orders GROUP BY 1`

// readsOfOrders runs an operation, and gives how often PostgreSQL says that it read the table.
func (w *workspace) readsOfOrders(s settings) (int, report.Result) {
	w.t.Helper()
	w.db.DB.SetMaxIdleConns(0)
	total := func() int {
		// A backend has reported its figures once it has ended.
		eventually(w.t, "the end of the other connections", func() bool {
			return w.db.Text(w.t, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'`) == "1"
		})
		const reads = `SELECT seq_scan + coalesce(idx_scan, 0) FROM pg_stat_user_tables WHERE relname = 'orders'`
		return must(strconv.Atoi(w.db.Text(w.t, reads)))(w.t)
	}
	before := total()
	result := w.run(s)
	return total() - before, result
}

// failuresIn names the checks of some containers that neither pass nor are skipped, by container and rule.
func failuresIn(result report.Result, containers ...string) (found []string) {
	for _, container := range result.Containers {
		for _, check := range container.Checks {
			if slices.Contains(containers, container.Name) && (check.Outcome == scan.Fail || check.Outcome == scan.Error) {
				found = append(found, container.Name+" "+check.Rule)
			}
		}
	}
	return slices.Sorted(slices.Values(found))
}

func viewFailures(result report.Result) []string {
	return failuresIn(result, "stg_orders", "int_orders", "paid", "ratios", "joined", "daily")
}

func TestATableUnderSixViewsIsReadAtMostTwelveTimes(t *testing.T) {
	w := onPostgres(t, sixViews)
	for _, which := range []string{"first", "second"} {
		reads, result := w.readsOfOrders(smartScan())
		t.Logf("the %s scan read the table %d times", which, reads)
		if reads == 0 || reads > 12 {
			t.Errorf("the %s scan read the table %d times", which, reads)
		}
		equal(t, failuresIn(result, names(result)...), nil)
		w.exec(`INSERT INTO orders VALUES (4000 + %d, 1, 'paid', 20, '2026-06-01 11:59Z')`, len(which))
	}
	equal(t, *w.container("int_orders").Records, 4001)
}

func TestFaultsOfAViewsOwnLogicAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		fault string
		want  []string
	}{
		"a join repeats rows":      {`INSERT INTO customers VALUES (7, 'DE')`, []string{"joined aggregation_comparison"}},
		"a join drops rows":        {`DELETE FROM customers WHERE id = 7`, []string{"joined aggregation_comparison"}},
		"an expression gives NULL": {`UPDATE orders SET amount = 5 WHERE id = 9`, []string{"ratios not_null"}},
		"a filter empties it":      {`UPDATE wanted SET status = 'PAID'`, []string{"paid freshness", "paid volumetric"}},
		"a filtered join repeats rows": {
			`CREATE OR REPLACE VIEW paid AS SELECT o.* FROM orders o JOIN wanted USING (status); INSERT INTO wanted VALUES ('paid')`,
			[]string{"paid unique"},
		},
		"a copy gains a filter": {
			`CREATE OR REPLACE VIEW stg_orders AS SELECT id AS order_id, buyer, status, amount, created_at FROM orders WHERE id > 5`,
			[]string{"stg_orders aggregation_comparison"},
		},
		"a copy becomes an expression": {
			`CREATE OR REPLACE VIEW stg_orders AS SELECT id AS order_id, buyer, nullif(status, 'open') AS status, amount, created_at FROM orders`,
			[]string{"stg_orders not_null"},
		},
		"the table's own fault": {`UPDATE orders SET status = NULL WHERE id = 9`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := onPostgres(t, sixViews)
			w.run(smartScan())
			w.exec(c.fault)
			equal(t, viewFailures(w.run(smartScan())), c.want)
		})
	}
}

func TestAViewIsProfiledWholeWhenAskedOrAlone(t *testing.T) {
	w := onPostgres(t, sixViews).apply(`paid: {checks: [{name: small, rule: max_value, field: amount, value: 98}]}`)
	only := func(s settings, view string) report.Container {
		s.Select, s.Tables = operation.Specific, []string{view}
		return w.run(s).Containers[0]
	}
	equal(t, only(smartScan(), "ratios").Profiled, true)
	equal(t, viewFailures(w.run(smartScan())), []string{"paid max_value"})
	equal(t, only(smartScan(), "joined").Profiled, false)
	equal(t, only(smartProfile(), "joined").Profiled, true)
	equal(t, only(settings{Profile: operation.ProfileFull}, "stg_orders").Profiled, true)
}

func TestViewsRelyOnTheirTablesOnMySQL(t *testing.T) {
	w := onDatabase(t, testengine.MySQL(t), `
		CREATE TABLE customers AS WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 50) SELECT n AS id FROM s;
		CREATE TABLE orders AS SELECT a.id * 100 + b.id AS id, a.id AS buyer FROM customers a, customers b;
		CREATE VIEW joined AS SELECT o.id, o.buyer FROM orders o JOIN customers c ON c.id = o.buyer`)
	first := w.run(smartScan())
	equal(t, slices.Contains(reasons(first), "false a view of customers, orders"), true)
	w.exec(`DELETE FROM customers WHERE id = 7`)
	equal(t, viewFailures(w.run(smartScan())), []string{"joined aggregation_comparison"})
}
