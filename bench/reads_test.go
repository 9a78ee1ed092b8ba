package bench

import (
	"fmt"
	"testing"

	"github.com/assay-dq/assay/internal/testengine"
)

// rowsReadBy is tableReads for a server whose count of rows a query gives.
func rowsReadBy(b *testing.B, db *testengine.Database, query string, rows float64, work func()) float64 {
	b.Helper()
	read := func() (count float64) {
		must(b, db.DB.QueryRow(query).Scan(&count))
		return count
	}
	before := read()
	work()
	return (read() - before) / rows
}

// recordReads scans a table of orders with no setup, changes a row, and scans it again.
func recordReads(b *testing.B, engine string, db *testengine.Database, rows int, readsOf func(work func()) float64) {
	b.Helper()
	home := b.TempDir()
	for _, scan := range []struct {
		work   string
		target float64
	}{{"First scan with no setup", 5}, {"A later scan of a table that changed", 2}} {
		var done run
		reads := readsOf(func() { done = assay(b, home, "scan", db.URL, "--table", "orders", "--format", "json") })
		container, failing := done.result(b).Containers[0], 0
		for _, check := range container.Checks {
			if check.Failing > 0 {
				failing++
			}
		}
		if container.Records != int64(rows) || failing == 0 {
			b.Fatalf("%s: %d records, and %d checks with failing rows", scan.work, container.Records, failing)
		}
		record(fmt.Sprintf("%s, %s, %d rows with faults and no index", scan.work, engine, rows),
			fmt.Sprintf("%.1f reads (%.1f s)", reads, done.seconds), fmt.Sprintf("%.0f reads", scan.target), reads < scan.target+0.05)
		db.Exec(b, fmt.Sprintf("UPDATE orders SET quantity = 1 + quantity %% 20 WHERE id = %d", rows/2))
	}
}

func BenchmarkReadsWithNoSetup(b *testing.B) {
	b.Run("PostgreSQL", func(b *testing.B) {
		const rows = 1_000_000
		db := ordersPostgres(b, rows)
		db.DB.SetMaxIdleConns(0) // so that the update's own read is reported before the next count
		recordReads(b, "PostgreSQL", db, rows, func(work func()) float64 { return tableReads(b, db, rows, work) })
	})
	b.Run("MariaDB", func(b *testing.B) {
		const rows = 200_000
		const counter = `SELECT coalesce(sum(rows_read), 0) FROM information_schema.table_statistics
			WHERE table_schema = database() AND table_name = 'orders'`
		db := testengine.MariaDB(b)
		loadOrders(b, db, rows)
		db.Exec(b, "SET GLOBAL userstat = 1")
		recordReads(b, "MariaDB", db, rows, func(work func()) float64 { return rowsReadBy(b, db, counter, rows, work) })
	})
	b.Run("MySQL", func(b *testing.B) {
		const rows = 200_000
		const counter = `SELECT coalesce(sum(count_fetch), 0) FROM performance_schema.table_io_waits_summary_by_table
			WHERE object_schema = database() AND object_name = 'orders'`
		db := testengine.PrivateMySQL(b, "--performance-schema=ON").Database(b)
		loadOrders(b, db, rows)
		recordReads(b, "MySQL", db, rows, func(work func()) float64 { return rowsReadBy(b, db, counter, rows, work) })
	})
}
