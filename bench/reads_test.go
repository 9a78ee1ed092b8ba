package bench

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/assay-dq/assay/internal/testengine"
)

// rowsReadOnMySQL is tableReads for MySQL and MariaDB. Its counter is the whole server's, which must be idle otherwise.
func rowsReadOnMySQL(b *testing.B, db *testengine.Database, counter string, rows float64, work func()) float64 {
	b.Helper()
	read := func() float64 {
		var name, value string
		must(b, db.DB.QueryRow("SHOW GLOBAL STATUS LIKE '"+counter+"'").Scan(&name, &value))
		n, err := strconv.ParseFloat(value, 64)
		must(b, err)
		return n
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
		db.Exec(b, fmt.Sprintf("UPDATE orders SET quantity = 1 + quantity %% 20 WHERE id = %d", rows))
	}
}

func BenchmarkReadsWithNoSetup(b *testing.B) {
	b.Run("PostgreSQL", func(b *testing.B) {
		const rows = 1_000_000
		db := ordersPostgres(b, rows)
		db.DB.SetMaxIdleConns(0) // so that the update's own read is reported before the next count
		recordReads(b, "PostgreSQL", db, rows, func(work func()) float64 { return tableReads(b, db, rows, work) })
	})
	for name, engine := range map[string]struct {
		start   func(testing.TB) *testengine.Database
		counter string
	}{"MySQL": {testengine.MySQL, "Innodb_rows_read"}, "MariaDB": {testengine.MariaDB, "Rows_read"}} {
		b.Run(name, func(b *testing.B) {
			const rows = 200_000
			db := engine.start(b)
			loadOrders(b, db, rows)
			recordReads(b, name, db, rows, func(work func()) float64 { return rowsReadOnMySQL(b, db, engine.counter, rows, work) })
		})
	}
}
