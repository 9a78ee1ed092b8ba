package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// yearOfOrders spreads the benchmark's orders over 365 days.
func yearOfOrders(b *testing.B, rows int) string {
	folder := filepath.Join(workDir(b), fmt.Sprint("year-", rows))
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	orders := filepath.Join(ordersFolder(b, "parquet", rows), "orders.parquet")
	if err := os.Mkdir(folder, 0o700); err != nil {
		b.Fatal(err)
	}
	duck(b, fmt.Sprintf(`COPY (SELECT * EXCLUDE (later) REPLACE (ordered_at + later AS ordered_at, shipped_at + later AS shipped_at)
		FROM (SELECT *, to_seconds(CAST(floor((epoch(ordered_at) - epoch(DATE '2024-01-01') - 1) * (365 * 86400 / %d - 1)) AS BIGINT)) AS later
		FROM '%s')) TO '%s'`, rows, orders, filepath.Join(folder, "orders.parquet")))
	return folder
}

func BenchmarkFirstLoads(b *testing.B) {
	folder := yearOfOrders(b, 5_000_000)
	var home string
	runs := medians(3,
		func() run {
			home = b.TempDir()
			return assay(b, home, "profile", folder, "--format", "json")
		},
		func() run { return assay(b, home, "scan", folder, "--check", "load_drift", "--format", "json") })
	if listed := assay(b, home, "loads", folder, "orders"); strings.Count(string(listed.stdout), "\n2024-") != 365 {
		b.Fatalf("want 365 loads, got %s", listed.stdout)
	}
	ratio := runs[1].seconds / runs[0].seconds
	record("Measuring and judging 365 daily loads of 5 million Parquet rows",
		fmt.Sprintf("%.2f times the profile (%.1f s, %.0f MB)", ratio, runs[1].seconds, runs[1].peakMB), "at most 1", ratio <= 1)
}

func BenchmarkLoadsOnPostgres(b *testing.B) {
	const rows, days = 2_000_000, 365
	db, home := ordersPostgres(b, rows), b.TempDir()
	psql(b, db, fmt.Sprintf(`CREATE TABLE year AS SELECT id, customer_id, status, amount, discount, quantity, email, country, sku,
		ordered_at + later AS ordered_at, shipped_at + later AS shipped_at, note FROM (SELECT *,
		(ordered_at - timestamp '2024-01-01 00:00:01') * (%d * 86400.0 / %d - 1) AS later FROM orders) o`, days, rows),
		"DROP TABLE orders", "ALTER TABLE year RENAME TO orders",
		"CREATE TABLE last_day AS SELECT * FROM orders WHERE ordered_at >= '2024-12-30'", "DELETE FROM orders WHERE ordered_at >= '2024-12-30'",
		"CREATE INDEX ON orders (ordered_at)", "VACUUM ANALYZE orders")
	scan := []string{"scan", db.URL, "--table", "orders", "--check", "load_drift", "--format", "json"}
	profile, first := assay(b, home, "profile", db.URL, "--table", "orders", "--format", "json"), assay(b, home, scan...)
	ratio := first.seconds / profile.seconds
	record("Measuring and judging 364 daily loads of 2 million rows, PostgreSQL",
		fmt.Sprintf("%.2f times the profile (%.1f s)", ratio, first.seconds), "at most 1", ratio <= 1)

	psql(b, db, "INSERT INTO orders SELECT * FROM last_day", "ANALYZE orders")
	var next run
	loads := tableReads(b, db, rows/days, func() { next = assay(b, home, scan...) })
	if !strings.Contains(string(next.stdout), "the load 2024-12-30 is like those before it") {
		b.Fatalf("the new load was not judged good: %s", next.stdout)
	}
	record("Judging one more load", fmt.Sprintf("%.1f s, fetching as many rows as %.0f loads have", next.seconds, loads), "4 loads, read once", loads <= 4.5)
}
