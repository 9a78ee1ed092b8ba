package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const splitRows = 5_000_000

// rowChecks are a loader's few checks. splitFaults finds the same rows by hand.
const (
	rowChecks = `version: 1
containers:
  orders:
    checks:
      - {name: customer_present, rule: not_null, field: customer_id}
      - {name: status_known, rule: expected_values, field: status, values: [new, paid, shipped, delivered, void]}
      - {name: amount_range, rule: between, field: amount, min: 0, max: 10000}
`
	rowFaults = `customer_id IS NULL OR status = 'lost' OR amount < 0`
	// allFaults are the rows that fail checks.yaml.
	allFaults = rowFaults + ` OR customer_id > 100000 OR email = 'nobody' OR shipped_at <= ordered_at OR count(*) OVER (PARTITION BY id) > 1`
)

// digestOf counts and hashes the orders that a query gives, whatever the types of their columns.
func digestOf(b *testing.B, query string) string {
	b.Helper()
	const hash = `hash(id::BIGINT, customer_id::BIGINT, status, amount::DECIMAL(12, 2), discount::DOUBLE, quantity::INTEGER,
		email, country, sku, ordered_at::TIMESTAMP, shipped_at::TIMESTAMP, note)`
	return string(duck(b, "SELECT count(*) AS n, sum("+hash+")::VARCHAR AS digest FROM ("+query+")").stdout)
}

func BenchmarkSplit(b *testing.B) {
	for _, load := range []struct{ name, checks, faults string }{
		{"3 checks", writeFile(b, "checks.yaml", rowChecks), rowFaults}, {"20 checks", "checks.yaml", allFaults},
	} {
		for _, formats := range [][2]string{{"parquet", "parquet"}, {"csv", "csv"}, {"csv", "parquet"}} {
			from, to, out := formats[0], formats[1], b.TempDir()
			folder := ordersFolder(b, from, splitRows)
			input := "FROM '" + filepath.Join(folder, "orders."+from) + "'"
			runs := medians(3,
				func() run {
					return assay(b, b.TempDir(), "scan", folder, "--checks", load.checks, "--unmasked",
						"--passed-rows", out, "--failed-rows", out, "--failed-rows-format", to)
				},
				func() run { return duck(b, "COPY ("+input+") TO '"+filepath.Join(out, "copy."+to)+"'") })
			judged := "FROM (SELECT *, (" + load.faults + ") IS TRUE AS fails " + input + ")"
			for half, rows := range map[string]string{"passed": " WHERE NOT fails", "failed": " WHERE fails"} {
				got, want := digestOf(b, "FROM '"+filepath.Join(out, "orders."+half+"."+to)+"'"), digestOf(b, judged+rows)
				if got != want {
					b.Fatalf("the %s rows of %s as %s are\n%swant\n%s", half, from, to, got, want)
				}
			}
			ratio := runs[0].seconds / runs[1].seconds
			record(fmt.Sprintf("Passed and failed rows of 5 million, %s to %s, %s", from, to, load.name),
				fmt.Sprintf("%.2f times COPY (%.3g s), %.0f MB", ratio, runs[0].seconds, runs[0].peakMB), "1.5 times", ratio <= 1.5)
			_ = os.RemoveAll(out) // the files are large, and would otherwise stay to the end
		}
	}
}

func BenchmarkMillionFailingRows(b *testing.B) {
	checks := writeFile(b, "checks.yaml", "version: 1\ncontainers:\n  orders:\n    checks:\n      - {rule: max_value, field: id, value: 4000000}\n")
	folder, out := ordersFolder(b, "parquet", splitRows), b.TempDir()
	done := medians(3, func() run { return assay(b, b.TempDir(), "scan", folder, "--checks", checks, "--failed-rows", out) })[0]
	counted := duck(b, "SELECT count(DISTINCT _line) AS n, count(*) FILTER (email LIKE 'user%') AS clear FROM '"+out+"/orders.failed.parquet'")
	if got := strings.Fields(string(counted.stdout)); got[1] != "1000000" || got[3] != "0" {
		b.Fatalf("got %v, want 1000000 rows and no address in the clear", got)
	}
	record("A million failing rows, masked", fmt.Sprintf("%.3g s, %.0f MB", done.seconds, done.peakMB), "5 s", done.seconds <= 5)
}
