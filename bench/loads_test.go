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
