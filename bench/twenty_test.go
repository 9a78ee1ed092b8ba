package bench

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/testengine"
)

//go:embed floor.sql
var floorSQL string

var patternCall = regexp.MustCompile(`regexp_matches\((\w+), ('[^']*')\)`)

// floorQueries are the floor's two statements.
func floorQueries() []string {
	return slices.DeleteFunc(strings.Split(floorSQL, ";\n"), func(query string) bool { return strings.TrimSpace(query) == "" })
}

func floorOnFiles(b *testing.B, folder, format string) run {
	b.Helper()
	views := fmt.Sprintf("CREATE VIEW orders AS FROM '%[1]s/orders.%[2]s'; CREATE VIEW customers AS FROM '%[1]s/customers.%[2]s';", folder, format)
	queries := floorQueries()
	return duck(b, views+queries[0], queries[1])
}

func scanTwenty(b *testing.B, target string) run {
	b.Helper()
	return assay(b, b.TempDir(), "scan", target, "--checks", "checks.yaml", "--format", "json")
}

// mustAgree compares every count of a scan with the floor's, and sees that each failure has its examples.
func mustAgree(b *testing.B, scan, floor run) {
	b.Helper()
	counts := map[string]string{}
	for line := range strings.Lines(string(floor.stdout)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "\t")
		counts[name] = value
	}
	checks := scan.result(b).Containers[0].Checks
	if len(checks) != 20 {
		b.Fatalf("the scan gave %d checks, not 20", len(checks))
	}
	for _, check := range checks {
		got := strconv.FormatInt(check.Failing, 10)
		if check.Rule == "volumetric" {
			got = string(check.Observed)
		}
		if got != counts[check.Name] || int64(len(check.Examples)) != min(check.Failing, 10) {
			b.Fatalf("%s: Assay counts %s with %d examples, and the floor %s", check.Name, got, len(check.Examples), counts[check.Name])
		}
	}
}

// race runs the twenty checks beside the floor.
func race(b *testing.B, times int, target string, floor func() run) (scan run, ratio float64, words string) {
	b.Helper()
	mustAgree(b, scanTwenty(b, target), floor())
	runs := medians(times, func() run { return scanTwenty(b, target) }, floor)
	ratio = runs[0].seconds / runs[1].seconds
	return runs[0], ratio, fmt.Sprintf("%.2f times the floor (%.3g s against %.3g s), %.0f MB", ratio, runs[0].seconds, runs[1].seconds, runs[0].peakMB)
}

func BenchmarkTwentyOnFiles(b *testing.B) {
	for _, work := range []struct {
		name, format string
		rows, times  int
		target       float64
	}{
		{"5 million rows, Parquet", "parquet", 5_000_000, 5, 0.45},
		{"5 million rows, CSV", "csv", 5_000_000, 3, 0.35},
		{"1,000 rows, Parquet", "parquet", 1000, 15, 0.5},
		{"1,000 rows, CSV", "csv", 1000, 15, 0.5},
	} {
		b.Run(fmt.Sprint(work.format, work.rows), func(b *testing.B) {
			folder := ordersFolder(b, work.format, work.rows)
			scan, ratio, words := race(b, work.times, folder, func() run { return floorOnFiles(b, folder, work.format) })
			record("Twenty checks, "+work.name, words, fmt.Sprintf("%.2f times, 500 MB", work.target), ratio <= work.target && scan.peakMB < 500)
		})
	}
}

func BenchmarkTwentyOnPostgres(b *testing.B) {
	const rows = 2_000_000
	db := ordersPostgres(b, rows)
	queries := floorQueries()
	queries[0] = patternCall.ReplaceAllString(queries[0], "($1 ~ $2)")
	scan, ratio, words := race(b, 3, db.URL, func() run { return psql(b, db, queries...) })
	reads := tableReads(b, db, rows, func() { scanTwenty(b, db.URL) })
	record("Twenty checks, 2 million rows, PostgreSQL", fmt.Sprintf("%s, %.1f reads", words, reads),
		"0.55 times, 150 MB, 2 reads", ratio <= 0.55 && scan.peakMB < 150 && reads < 2.05)
}

func BenchmarkTwentyOnMySQL(b *testing.B) {
	for name, start := range map[string]func(testing.TB) *testengine.Database{"MySQL": testengine.MySQL, "MariaDB": testengine.MariaDB} {
		b.Run(name, func(b *testing.B) {
			db := start(b)
			loadOrders(b, db, 1_000_000)
			scan, ratio, words := race(b, 3, db.URL, func() run { return floorOnMySQL(b, db) })
			record("Twenty checks, 1 million rows, "+name, words, "1.0 times, 150 MB", ratio <= 1 && scan.peakMB < 150)
		})
	}
}

// floorOnMySQL times only the two queries, on a connection that is already open.
func floorOnMySQL(b *testing.B, db *testengine.Database) (floor run) {
	b.Helper()
	words := strings.NewReplacer(`\.`, "[.]", "AS TIMESTAMP", "AS DATETIME", "AS key", "AS `key`", "length(", "char_length(")
	start := time.Now()
	for _, query := range floorQueries() {
		query = regexp.MustCompile(`count\(\*\) FILTER \(WHERE (.*)\) AS`).ReplaceAllString(query, "count(CASE WHEN $1 THEN 1 END) AS")
		query = patternCall.ReplaceAllString(query, "($1 REGEXP $2)")
		floor.stdout = append(floor.stdout, namedValues(b, db, words.Replace(query))...)
	}
	floor.seconds = time.Since(start).Seconds()
	return floor
}

// namedValues prints each value of a query's one row as "column<TAB>value".
func namedValues(b *testing.B, db *testengine.Database, query string) (lines []byte) {
	b.Helper()
	rows, err := db.DB.Query(query)
	must(b, err)
	defer rows.Close()
	names, err := rows.Columns()
	must(b, err)
	values, targets := make([]string, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	rows.Next()
	must(b, rows.Scan(targets...))
	must(b, rows.Err())
	for i, name := range names {
		lines = fmt.Appendf(lines, "%s\t%s\n", name, values[i])
	}
	return lines
}

// tableReads is how many times over the server read orders during work, by its own counters.
func tableReads(b *testing.B, db *testengine.Database, rows float64, work func()) float64 {
	b.Helper()
	read := func() float64 {
		time.Sleep(1500 * time.Millisecond) // a backend reports its counters as it ends
		n, err := strconv.ParseFloat(db.Text(b, "SELECT seq_tup_read + coalesce(idx_tup_fetch, 0) FROM pg_stat_user_tables WHERE relname = 'orders'"), 64)
		if err != nil {
			b.Fatal(err)
		}
		return n
	}
	before := read()
	work()
	return (read() - before) / rows
}

func BenchmarkTenTimesTheRows(b *testing.B) {
	limited := func(folder string) func() run {
		return func() run {
			cmd := assayCommand(b, b.TempDir(), "scan", folder, "--checks", "checks.yaml", "--format", "json")
			cmd.Env = append(cmd.Env, "ASSAY_MEMORY_LIMIT=2GB")
			return execute(b, cmd, 1)
		}
	}
	large := ordersFolder(b, "parquet", 50_000_000)
	runs := medians(3, limited(ordersFolder(b, "parquet", 5_000_000)), limited(large))
	mustAgree(b, runs[1], floorOnFiles(b, large, "parquet"))
	ratio := runs[1].seconds / runs[0].seconds
	record("Twenty checks, 50 million rows, Parquet", fmt.Sprintf("%.1f times 5 million (%.3g s), %.0f MB", ratio, runs[1].seconds, runs[1].peakMB),
		"12 times, 2 GB", ratio <= 12 && runs[1].peakMB <= 2048)
}

func BenchmarkTwoHundredChecks(b *testing.B) {
	const rows = 200_000
	db := ordersPostgres(b, rows)
	readsOf := func(checks int) float64 {
		var file strings.Builder
		file.WriteString("version: 1\ncontainers:\n  orders:\n    key: [id]\n    checks:\n")
		for i := range checks {
			fmt.Fprintf(&file, "      - {name: c%d, rule: max_value, field: amount, value: %d}\n", i, 4900+i)
		}
		path := writeFile(b, "many.yaml", file.String())
		return tableReads(b, db, rows, func() { assay(b, b.TempDir(), "scan", db.URL, "--checks", path) })
	}
	few, many := readsOf(20), readsOf(200)
	record("200 row-local checks, PostgreSQL", fmt.Sprintf("%.1f reads, and 20 checks take %.1f", many, few), "as few as 20 take", many <= few)
}

func BenchmarkThousandChecks(b *testing.B) {
	const rows, failing = 100_000, 4 // of the emails
	db := ordersPostgres(b, rows)
	scanning := func(checks int) func() run {
		var file strings.Builder
		file.WriteString("version: 1\ncontainers:\n  orders:\n    key: [id]\n    checks:\n")
		for i := range checks {
			check := fmt.Sprintf("rule: max_value, field: amount, value: %d", 5000+i)
			if i%5 == 0 {
				check = fmt.Sprintf("rule: matches_pattern, field: email, pattern: '^[a-z0-9]+@example[.](com|x%d)$'", i)
			}
			fmt.Fprintf(&file, "      - {name: c%d, %s}\n", i, check)
		}
		path := writeFile(b, "many.yaml", file.String())
		return func() run { return assay(b, b.TempDir(), "scan", db.URL, "--checks", path, "--format", "json") }
	}
	runs := medians(3, scanning(100), scanning(1000))
	var failures int64
	for _, check := range runs[1].result(b).Containers[0].Checks {
		failures += check.Failing
	}
	if failures != 200*failing {
		b.Fatalf("the checks count %d failing rows, not %d", failures, 200*failing)
	}
	ratio := runs[1].seconds / runs[0].seconds
	record("1,000 checks with 200 patterns, PostgreSQL", fmt.Sprintf("%.1f times 100 such checks (%.3g s)", ratio, runs[1].seconds), "12 times", ratio <= 12)
}
