package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/testengine"
)

// recordLaterScan records a later scan's CPU time as a share of the first's, with start-up taken off both.
func recordLaterScan(b *testing.B, work string, later, first run, target float64) {
	b.Helper()
	home := b.TempDir()
	idle := medians(5, inCPUSeconds(func() run { return assay(b, home, "operation", "list") }))[0].seconds
	percent := 100 * (later.seconds - idle) / (first.seconds - idle)
	record(work, fmt.Sprintf("%.1f%% of the first (%.3f s of %.2f s of CPU time)", percent, later.seconds-idle, first.seconds-idle),
		fmt.Sprintf("at most %.0f%%", target), percent <= target)
}

// mustFindTheSame compares what two scans found, without the words that tell of earlier scans.
func mustFindTheSame(b *testing.B, got, want run) {
	b.Helper()
	findings := func(r run) (all []any) {
		for _, container := range r.result(b).Containers {
			for _, check := range container.Checks {
				all = append(all, []any{container.Records, check.Name, check.Outcome, check.Failing, string(check.Observed), check.Examples})
			}
		}
		return all
	}
	if a, z := findings(got), findings(want); len(a) == 0 || !reflect.DeepEqual(a, z) {
		b.Fatalf("the later scan found\n%.3000s\nand should have found\n%.3000s", fmt.Sprint(a), fmt.Sprint(z))
	}
}

// secondScan times a first scan and the one after it.
func secondScan(b *testing.B, work string, args ...string) {
	b.Helper()
	program(b, "../cmd/assay") // building is no part of the CPU time
	var home string
	scan := inCPUSeconds(func() run { return assay(b, home, append([]string{"scan", "--format", "json"}, args...)...) })
	runs := medians(3, func() run { home = b.TempDir(); return scan() }, scan)
	mustFindTheSame(b, runs[1], runs[0])
	recordLaterScan(b, "A later scan of unchanged files, "+work, runs[1], runs[0], 5)
}

func BenchmarkUnchangedFiles(b *testing.B) {
	for _, c := range firstScanCases {
		b.Run(c.file, func(b *testing.B) {
			file, _ := c.generate(b)
			secondScan(b, "no setup, "+c.file, file)
		})
	}
	for _, format := range []string{"parquet", "csv"} {
		b.Run("twenty on "+format, func(b *testing.B) {
			secondScan(b, "the twenty checks, "+format, ordersFolder(b, format, 5_000_000), "--checks", "checks.yaml")
		})
	}
}

// checksWithSums is the twenty checks, a sum and a mean.
func checksWithSums(b *testing.B) string {
	b.Helper()
	twenty, err := os.ReadFile("checks.yaml")
	must(b, err)
	return writeFile(b, "sums.yaml", string(twenty)+`      - {name: total, rule: sum, field: amount, min: 0}
      - {name: mean, rule: metric, aggregate: avg, field: quantity, min: 1}
`)
}

func BenchmarkOneNewFile(b *testing.B) {
	const rows, files = 5_000_000, 100
	for _, format := range []string{"parquet", "csv"} {
		for setup, args := range map[string][]string{"authored checks": {"--checks", checksWithSums(b)}, "no setup": nil} {
			b.Run(format+" with "+setup, func(b *testing.B) {
				program(b, "../cmd/assay")
				folder, name := ordersInParts(b, format, rows, files), fmt.Sprintf("orders_%03d.%s", files, format)
				var home string
				scan := inCPUSeconds(func() run { return assay(b, home, append([]string{"scan", folder, "--format", "json"}, args...)...) })
				grow := func() {
					must(b, os.Link(filepath.Join(folder, "_later", name), filepath.Join(folder, name)))
					time.Sleep(100 * time.Millisecond) // nothing is kept of a file that has only just been written
				}
				runs := medians(3,
					func() run {
						_ = os.Remove(filepath.Join(folder, name)) // it is there after a second scan
						home = b.TempDir()
						return scan()
					},
					func() run { grow(); return scan() })
				touchAll(b, folder)
				mustFindTheSame(b, runs[1], scan())
				recordLaterScan(b, fmt.Sprintf("One new file beside 100, %s, %s", setup, format), runs[1], runs[0], 15)
			})
		}
	}
}

// touchAll moves the change time of a folder's files, so that the next scan reads them all.
func touchAll(b *testing.B, folder string) {
	b.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.*"))
	must(b, err)
	for _, path := range paths {
		must(b, os.Chmod(path, 0o644))
	}
}

const smallTable = `CREATE TABLE t%[1]d (id bigint PRIMARY KEY, code text NOT NULL, status text, amount numeric(10, 2), email text, created_at timestamp);
	INSERT INTO t%[1]d SELECT i, 'C-' || lpad(i::text, 5, '0'), (ARRAY['new', 'paid', 'void'])[1 + i %% 3], 1.25 + i * 37 %% 900,
		'user' || i || '@example.com', timestamp '2024-01-01' + i * interval '%[2]s' FROM generate_series(1, 200 + %[1]d %% 50) i`

// BenchmarkManySmallTables has tables whose rows came at once, and tables with daily loads, which are also judged.
func BenchmarkManySmallTables(b *testing.B) {
	const tables, scans = 500, 4
	logged := regexp.MustCompile(`LOG:  (statement|execute [^:]*): `)
	for shape, step := range map[string]string{"without loads": "1 second", "with loads": "4 hours"} {
		b.Run(shape, func(b *testing.B) {
			server, home := testengine.PrivatePostgres(b, "log_statement=all"), b.TempDir()
			db := server.Database(b)
			for i := range tables {
				db.Exec(b, fmt.Sprintf(smallTable, i, step))
			}
			db.Exec(b, "ANALYZE")
			scan := inCPUSeconds(func() run { return assay(b, home, "scan", db.URL, "--format", "json") })
			setUp := len(logged.FindAllString(server.Log(), -1))
			first := scan()
			size, logLength := folderSize(b, home), len(server.Log())
			later := medians(scans, scan)[0]
			statements := float64(len(logged.FindAllString(server.Log()[logLength:], -1))) / scans / tables
			megabytes := float64(folderSize(b, home)-size) / scans / 1e6

			mustFindTheSame(b, later, first)
			mustFindTheSame(b, assay(b, home, "operation", "show", "2", "--format", "json"), first)
			isFault := func(check scannedCheck) bool { return check.Outcome == "fail" || check.Outcome == "error" }
			if checks := later.result(b).Containers[0].Checks; later.exit != 0 || slices.ContainsFunc(checks, isFault) {
				b.Fatalf("not all passes: %.2000s", strings.TrimSpace(string(later.stdout)))
			}
			work := "A scan of 500 small PostgreSQL tables " + shape
			opening := float64(len(logged.FindAllString(server.Log()[:logLength], -1))-setUp) / tables
			record(work+", the first", fmt.Sprintf("%.1f s of Assay's CPU time, %.1f statements a table", first.seconds, opening), "under 13.9 s and 12", first.seconds < 13.9 && opening < 12)
			record(work+", statements", fmt.Sprintf("%.2f a table", statements), "4, and a few for the catalog", statements < 4.1)
			record(work+", state", fmt.Sprintf("%.2f MB, with %.1f s of Assay's CPU time", megabytes, later.seconds), "0.2 MB", megabytes <= 0.2)
		})
	}
}
