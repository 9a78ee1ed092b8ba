package bench

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// nestedOrders has the rows of orders as an API would give them.
const nestedOrders = `SELECT id, status, {'id': customer_id, 'email': email, 'address': {'country': country, 'note': note}} AS customer,
	{'amount': amount, 'discount': discount} AS price, [{'sku': sku, 'quantity': quantity}] AS items, ordered_at, shipped_at FROM orders`

const longKeys = `SELECT CAST(md5('a' || i) AS UUID) AS id, 'order-' || md5('b' || i) AS reference, i // 7 AS invoice, i % 7 AS line
	FROM range(getvariable('n')) t(i)`

// wideTable has integers, decimals, words and dates in turn.
func wideTable(fields int) string {
	kinds := []string{
		"mix(i, %d) %% 100000",
		"CAST(mix(i, %d) %% 50000 / 100 AS DECIMAL(9, 2))",
		"['red', 'green', 'blue', 'black'][1 + mix(i, %d) %% 4]",
		"DATE '2024-01-01' + CAST(mix(i, %d) %% 365 AS INTEGER)",
	}
	items := make([]string, fields)
	for i := range items {
		items[i] = fmt.Sprintf(kinds[i%len(kinds)]+" AS f%[1]d", i)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM range(getvariable('n')) t(i)"
}

// firstScanCase is one file, and the most that its first scan may cost as a multiple of SUMMARIZE.
type firstScanCase struct {
	file, query, options string
	rows                 int
	target               float64
}

var firstScanCases = []firstScanCase{
	{file: "orders.parquet", query: "FROM orders", rows: 2_000_000, target: 1.5},
	{file: "orders.csv", query: "FROM orders", rows: 2_000_000, target: 1.5},
	{file: "orders.csv.gz", query: "FROM orders", rows: 2_000_000, target: 1.5},
	{file: "nested.jsonl", query: nestedOrders, options: "(FORMAT json)", rows: 500_000, target: 1.5},
	{file: "array.json", query: nestedOrders, options: "(FORMAT json, ARRAY true)", rows: 500_000, target: 1.5},
	{file: "orders.xlsx", query: "FROM orders", options: "(FORMAT csv)", rows: 200_000, target: 3},
	{file: "keys.parquet", query: longKeys, rows: 3_000_000, target: 1.5},
	{file: "wide200.parquet", query: wideTable(200), rows: 5000, target: 3},
	{file: "wide200.csv", query: wideTable(200), rows: 5000, target: 3},
	{file: "wide2000.parquet", query: wideTable(2000), rows: 2000, target: 3},
	{file: "wide2000.csv", query: wideTable(2000), rows: 2000, target: 3},
}

// generate makes the case's file once. It also gives the file to summarise, which for a workbook is the same rows as
// CSV, since a bare DuckDB reads no workbook.
func (c firstScanCase) generate(b *testing.B) (file, summarized string) {
	b.Helper()
	folder, copied := filepath.Join(workDir(b), "first-"+c.file), strings.Replace(c.file, ".xlsx", ".csv", 1)
	if _, err := os.Stat(folder); err != nil {
		partial, err := os.MkdirTemp(workDir(b), "partial-")
		if err != nil {
			b.Fatal(err)
		}
		duck(b, fmt.Sprintf("SET VARIABLE n = %d; %s COPY (%s) TO '%s/%s' %s", c.rows, ordersSQL, c.query, partial, copied, c.options))
		if copied != c.file {
			saveAsWorkbook(b, filepath.Join(partial, copied), filepath.Join(partial, c.file))
		}
		if err := os.Rename(partial, folder); err != nil {
			b.Fatal(err)
		}
	}
	return filepath.Join(folder, c.file), filepath.Join(folder, copied)
}

// saveAsWorkbook writes the rows of a CSV file as a sheet, with numbers and times as such.
func saveAsWorkbook(b *testing.B, from, to string) {
	b.Helper()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	in, err := os.Open(from)
	must(err)
	defer in.Close()
	rows, err := csv.NewReader(in).ReadAll()
	must(err)
	workbook := excelize.NewFile()
	defer workbook.Close()
	sheet, err := workbook.NewStreamWriter("Sheet1")
	must(err)
	for i, row := range rows {
		cells := make([]any, len(row))
		for column, text := range row {
			if number, err := strconv.ParseFloat(text, 64); err == nil {
				cells[column] = number
			} else if at, err := time.Parse(time.DateTime, text); err == nil {
				cells[column] = at
			} else if text != "" {
				cells[column] = text
			}
		}
		must(sheet.SetRow(fmt.Sprint("A", i+1), cells))
	}
	must(sheet.Flush())
	must(workbook.SaveAs(to))
}

// inCPUSeconds has a contender's run give the CPU time of its process in place of the time that passed.
func inCPUSeconds(contender func() run) func() run {
	return func() run {
		before := childrenCPU()
		done := contender()
		done.seconds = (childrenCPU() - before).Seconds()
		return done
	}
}

// mustBeWholeScan sees that a first scan profiled every row, and judged the checks that it inferred.
func mustBeWholeScan(b *testing.B, scan, summary run, rows int) {
	b.Helper()
	if !strings.Contains(string(summary.stdout), fmt.Sprintf("count\t%d\n", rows)) {
		b.Fatalf("SUMMARIZE does not count %d rows:\n%.1000s", rows, summary.stdout)
	}
	container := scan.result(b).Containers[0]
	if !container.Profiled || container.Records != int64(rows) || len(container.Checks) == 0 {
		b.Fatalf("profiled is %v, with %d records of %d and %d checks", container.Profiled, container.Records, rows, len(container.Checks))
	}
	for _, check := range container.Checks {
		if check.Outcome == "error" {
			b.Fatalf("%s: %s", check.Name, check.Message)
		}
	}
}

func BenchmarkFirstScan(b *testing.B) {
	program(b, "../cmd/assay") // building is no part of the CPU time
	program(b, "./floor")
	for _, c := range firstScanCases {
		b.Run(c.file, func(b *testing.B) {
			file, summarized := c.generate(b)
			runs := medians(3,
				inCPUSeconds(func() run { return assay(b, b.TempDir(), "scan", file, "--format", "json") }),
				inCPUSeconds(func() run { return duck(b, fmt.Sprintf("SUMMARIZE FROM '%s'", summarized)) }))
			scan, summary := runs[0], runs[1]
			mustBeWholeScan(b, scan, summary, c.rows)
			ratio := scan.seconds / summary.seconds
			record(fmt.Sprintf("First scan with no setup, %s, %d rows", c.file, c.rows),
				fmt.Sprintf("%.2f times the CPU time of SUMMARIZE (%.1f s against %.1f s), %.0f MB", ratio, scan.seconds, summary.seconds, scan.peakMB),
				fmt.Sprintf("%.1f times, 1 GB", c.target), ratio <= c.target && scan.peakMB <= 1024)
		})
	}
}
