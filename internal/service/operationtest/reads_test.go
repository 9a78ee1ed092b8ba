package operationtest

import (
	"strconv"
	"testing"

	"github.com/assay-dq/assay/internal/testengine"
)

// oldOrders has 50 days of orders, in more rows than a sample takes. Every 5,000th has a negative amount, and repeats an id.
const oldOrders = `CREATE TABLE orders AS SELECT CASE WHEN n % 5000 = 0 THEN n - 1 ELSE n END AS id,
	CASE WHEN n % 3 = 0 THEN 'new' ELSE 'paid' END AS status, CASE WHEN n % 5000 = 0 THEN -900 ELSE 10 + n * 7 % 90 END AS amount,
	concat('SKU-', 10000 + n * 13 % 9000) AS sku, TIMESTAMP '2025-01-01 00:00:00' + INTERVAL `

func TestScansWithNoSetupReadATableFewTimes(t *testing.T) {
	const rows = 30_000
	for name, engine := range map[string]struct {
		start           func(testing.TB) *testengine.Database
		setup, rowsRead string
	}{
		"postgres": {
			testengine.Postgres, oldOrders + `'144 seconds' * (n - 1) AS created_at FROM generate_series(1, 30000) n; ANALYZE orders`,
			// A backend has reported its figures once it has ended.
			`SELECT CASE WHEN count(*) = 1 THEN (SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'orders') ELSE -1 END
			FROM pg_stat_activity WHERE datname = current_database() AND backend_type <> 'autovacuum worker'`,
		},
		"mariadb": {
			testengine.MariaDB, oldOrders + `144 * (n - 1) SECOND AS created_at FROM (SELECT CAST(seq AS SIGNED) AS n FROM seq_1_to_30000) s;
			ANALYZE TABLE orders; SET GLOBAL userstat = 1`,
			`SELECT coalesce(sum(rows_read), 0) FROM information_schema.table_statistics WHERE table_schema = database() AND table_name = 'orders'`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := onDatabase(t, engine.start(t), engine.setup)
			w.db.DB.SetMaxIdleConns(0)
			rowsRead := func() (read int) {
				eventually(t, "the server's figures", func() bool {
					read = must(strconv.Atoi(w.db.Text(t, engine.rowsRead)))(t)
					return read >= 0
				})
				return read
			}
			expectReads := func(which string, most int, failures ...string) {
				before := rowsRead()
				result := w.run(smartScan())
				// A probe of a few rows is no read.
				if reads := (rowsRead() - before + rows/2) / rows; reads == 0 || reads > most {
					t.Errorf("the %s scan read the table %d times", which, reads)
				}
				equal(t, failuresIn(result, names(result)...), failures)
			}
			faults := []string{"orders not_negative", "orders unique"}
			expectReads("first", 5, faults...)
			w.exec(`UPDATE orders SET amount = amount + 1 WHERE id = 29990`)
			expectReads("second", 3, faults...)
			w.exec(`DELETE FROM orders WHERE amount < 0`)
			w.run(smartScan()) // which looks up the rows that failed
			w.exec(`UPDATE orders SET amount = amount + 1 WHERE id = 29990`)
			expectReads("clean", 2)
		})
	}
}
