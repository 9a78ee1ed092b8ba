package bench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/testengine"
)

// startUp is the time of a process that opens its state and does nothing more.
func startUp(b *testing.B) float64 {
	b.Helper()
	home := b.TempDir()
	return medians(7, func() run { return assay(b, home, "operation", "list") })[0].seconds
}

// recordShare records one run's time as a share of another's, with start-up taken off both.
func recordShare(b *testing.B, work string, part, whole run, target float64) {
	b.Helper()
	idle := startUp(b)
	percent := 100 * (part.seconds - idle) / (whole.seconds - idle)
	record(work, fmt.Sprintf("%.1f%% of the full scan (%.3f s of %.2f s)", percent, part.seconds-idle, whole.seconds-idle),
		fmt.Sprintf("at most %.0f%%", target), percent <= target)
}

func BenchmarkMetadataOnParquet(b *testing.B) {
	const rows = 5_000_000
	home := b.TempDir()
	scan := []string{"scan", ordersFolder(b, "parquet", rows), "--checks", "checks.yaml", "--format", "json"}
	runs := medians(3,
		func() run { return assay(b, b.TempDir(), scan...) }, // a second scan in one state would read nothing
		func() run { return assay(b, home, append(scan, "--category", "metadata")...) })
	if orders := runs[1].result(b).Containers[0]; orders.Records != 0 || string(orders.Checks[0].Observed) != fmt.Sprint(rows) {
		b.Fatalf("the Metadata scan read %d records and observed %s", orders.Records, orders.Checks[0].Observed)
	}
	recordShare(b, "Metadata-only scan, 5 million Parquet rows", runs[1], runs[0], 5)
}

func BenchmarkMetadataOnPostgres(b *testing.B) {
	const tables, rows = 400, 10_000
	db, home := testengine.Postgres(b), b.TempDir()
	checks := "version: 1\ncontainers:\n"
	var counts []string
	for i := range tables {
		db.Exec(b, fmt.Sprintf(`CREATE UNLOGGED TABLE t%d AS SELECT i AS id, md5(i::text) AS note FROM generate_series(1, %d) i`, i, rows))
		checks += fmt.Sprintf("  t%d: {checks: [{rule: volumetric, min: %d, max: %[2]d}]}\n", i, rows)
		counts = append(counts, fmt.Sprintf("SELECT count(*) FROM t%d", i))
	}
	db.Exec(b, "VACUUM ANALYZE")
	assay(b, home, "scan", db.URL, "--checks", writeFile(b, "sizes.yaml", checks))
	runs := medians(7,
		func() run { return assay(b, home, "scan", db.URL, "--category", "metadata", "--format", "json") },
		func() run { return psql(b, db, counts...) })
	if result := runs[0].result(b); len(result.Containers) != tables || runs[0].exit != 0 || result.Containers[0].Checks[0].Outcome != "pass" {
		b.Fatalf("the scan gave %d containers and exit code %d", len(result.Containers), runs[0].exit)
	}
	seconds := runs[0].seconds - startUp(b)
	ratio := seconds / runs[1].seconds
	record("Metadata-only scan, 400 PostgreSQL tables", fmt.Sprintf("%.2f times psql's counts (%.2f s against %.2f s)", ratio, seconds, runs[1].seconds),
		"at most 2 times", ratio <= 2)
}

// rowLocalChecks is the twenty checks without those that must read more than the new rows.
func rowLocalChecks(b *testing.B) string {
	b.Helper()
	all, err := os.ReadFile("checks.yaml")
	if err != nil {
		b.Fatal(err)
	}
	lines := slices.DeleteFunc(strings.Split(string(all), "\n"), func(line string) bool {
		return slices.ContainsFunc([]string{"unique", "not_future", "exists_in", "volumetric"}, func(rule string) bool { return strings.Contains(line, "rule: "+rule) })
	})
	return writeFile(b, "checks.yaml", strings.Replace(strings.Join(lines, "\n"), "key: [id]", "key: [id]\n    incremental: ordered_at", 1))
}

// afterGrowth times a Full scan, and then an incremental one after each time that grow adds rows.
func afterGrowth(b *testing.B, target string, added int64, grow func(round int)) (incremental, full run) {
	b.Helper()
	home := b.TempDir()
	scan := []string{"scan", target, "--checks", rowLocalChecks(b), "--format", "json"}
	full = medians(3, func() run { home = b.TempDir(); return assay(b, home, scan...) })[0]
	round := 0
	incremental = medians(3, func() run {
		round++
		grow(round)
		return assay(b, home, append(scan, "--incremental")...)
	})[0]
	if read := incremental.result(b).Containers[0].Records; read < added || read > added+added/10 {
		b.Fatalf("the incremental scan read %d records after %d were added", read, added)
	}
	return incremental, full
}

// laterOrders repeats the first orders with later ids and times, faults included.
func laterOrders(from string, rows, added, round int) string {
	return fmt.Sprintf(`SELECT id + %[2]d, customer_id, status, amount, discount, quantity, email, country, sku,
		ordered_at + %[2]d * interval '1 second', shipped_at + %[2]d * interval '1 second', note
		FROM %[1]s WHERE id <= %[3]d`, from, rows+(round-1)*added, added)
}

func BenchmarkIncrementalOnFiles(b *testing.B) {
	const rows, added = 5_000_000, 50_000
	for _, format := range []string{"parquet", "csv"} {
		b.Run(format, func(b *testing.B) {
			folder, first := b.TempDir(), filepath.Join(ordersFolder(b, "parquet", rows), "orders.parquet")
			duck(b, fmt.Sprintf("COPY (FROM '%s') TO '%s/orders_0.%s'", first, folder, format))
			incremental, full := afterGrowth(b, folder, added, func(round int) {
				duck(b, fmt.Sprintf("COPY (FROM '%s' WHERE false UNION ALL %s) TO '%s/orders_%d.%s'",
					first, laterOrders("'"+first+"'", rows, added, round), folder, round, format))
			})
			recordShare(b, "Incremental scan after 1% new rows, "+format+" files", incremental, full, 10)
		})
	}
}

func BenchmarkIncrementalOnPostgres(b *testing.B) {
	const rows, added = 2_000_000, 20_000
	db := ordersPostgres(b, rows)
	psql(b, db, "CREATE INDEX ON orders (ordered_at)")
	incremental, full := afterGrowth(b, db.URL, added, func(round int) {
		psql(b, db, "INSERT INTO orders "+laterOrders("orders", rows, added, round))
	})
	recordShare(b, "Incremental scan after 1% new rows, indexed PostgreSQL table", incremental, full, 10)
}

func BenchmarkSync(b *testing.B) {
	server := testengine.PrivatePostgres(b, "log_statement=all", "max_locks_per_transaction=1024")
	var fields []string
	for i := range 20 {
		fields = append(fields, fmt.Sprintf("f%d integer", i))
	}
	var seconds []float64
	var queries int
	for _, tables := range []int{500, 5000} {
		db := server.Database(b)
		db.Exec(b, fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%d LOOP EXECUTE format('CREATE TABLE t%%s (%s)', i); END LOOP; END $$; ANALYZE`, tables, strings.Join(fields, ", ")))
		sync := medians(3, func() run {
			from := len(server.Log())
			done := assay(b, b.TempDir(), "sync", db.URL, "--format", "json")
			queries = strings.Count(strings.ToUpper(server.Log()[from:]), ": SELECT") + strings.Count(strings.ToUpper(server.Log()[from:]), ": WITH")
			return done
		})[0]
		if listed := len(sync.result(b).Containers); listed != tables || queries == 0 {
			b.Fatalf("the Sync listed %d of %d tables in %d queries", listed, tables, queries)
		}
		seconds = append(seconds, sync.seconds-startUp(b))
	}
	ratio := seconds[1] / seconds[0]
	record("Sync of 5,000 PostgreSQL tables of 20 fields", fmt.Sprintf("%d queries, %.1f times the time of 500 (%.2f s)", queries, ratio, seconds[1]),
		"10 queries, 12 times", queries <= 10 && ratio <= 12)
}

func BenchmarkEveryRowFails(b *testing.B) {
	const rows = 5_000_000
	folder := ordersFolder(b, "parquet", rows)
	var state [2]int64
	scan := func(i, bound int) func() run {
		checks := writeFile(b, "checks.yaml", fmt.Sprintf("version: 1\ncontainers: {orders: {key: [id], checks: [{rule: max_value, field: quantity, value: %d}]}}", bound))
		return func() run {
			home := b.TempDir()
			done := assay(b, home, "scan", folder, "--checks", checks, "--format", "json")
			state[i] = folderSize(b, home)
			return done
		}
	}
	runs := medians(3, scan(0, 100), scan(1, 0))
	if failing := runs[1].result(b).Containers[0].Checks[0].Failing; failing != rows || runs[0].exit != 0 {
		b.Fatalf("%d rows failed, and the passing scan exited %d", failing, runs[0].exit)
	}
	grown, ratio := float64(state[1]-state[0])/1e6, runs[1].peakMB/runs[0].peakMB
	record("A check that fails on all 5 million rows", fmt.Sprintf("%.3f MB more state, %.2f times the memory of a pass (%.0f MB)", grown, ratio, runs[1].peakMB),
		"under 1 MB, 1.2 times", grown < 1 && ratio <= 1.2)
}

func folderSize(b *testing.B, folder string) (size int64) {
	b.Helper()
	err := filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return size
}
