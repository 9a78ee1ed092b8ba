package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/testengine"
)

const plantedDifferences = 100

// diffRows is the size of a diff's tables. ASSAY_BENCH_DIFF_DIVISOR shrinks it, for tuning.
func diffRows(full int) int {
	divisor, _ := strconv.Atoi(os.Getenv("ASSAY_BENCH_DIFF_DIVISOR"))
	return full / max(divisor, 1)
}

// diffed is the part of the JSON result of assay diff that benchmarks read.
type diffed struct {
	OnlyA   int `json:"only_a"`
	OnlyB   int `json:"only_b"`
	Changed int `json:"changed"`
	Fields  []struct {
		Name    string `json:"name"`
		Changed int    `json:"changed"`
	} `json:"fields"`
	RowsFetched      int `json:"rows_fetched"`
	ChecksumsFetched int `json:"checksums_fetched"`
}

// diffExactly runs assay diff, and fails unless the only difference is the quantity of so many rows.
func diffExactly(b *testing.B, home string, changed int, args ...string) (run, diffed) {
	b.Helper()
	cmd := assayCommand(b, home, append([]string{"diff", "--format", "json"}, args...)...)
	cmd.Env = append(cmd.Env, "ASSAY_MEMORY_LIMIT=1GB")
	diff := execute(b, cmd, 1)
	var found diffed
	if err := json.Unmarshal(diff.stdout, &found); err != nil {
		b.Fatal(err)
	}
	if found.OnlyA+found.OnlyB != 0 || found.Changed != changed || len(found.Fields) != 1 || found.Fields[0].Name != "quantity" {
		b.Fatalf("found %+v, where the quantity of %d rows differs", found, changed)
	}
	return diff, found
}

// replicatedOrders is the orders in PostgreSQL and in MySQL, without indexes. A hundred quantities differ.
func replicatedOrders(b *testing.B, rows int) (postgres, replica *testengine.Database) {
	b.Helper()
	postgres, replica = ordersPostgres(b, rows), testengine.MySQL(b)
	loadOrders(b, replica, rows)
	replica.Exec(b, fmt.Sprintf("UPDATE orders SET quantity = quantity + 1 WHERE id %% %d = 7", rows/plantedDifferences))
	replica.Exec(b, "ANALYZE TABLE orders")
	return postgres, replica
}

// readOut fetches every row of orders from each database in turn, and does nothing with it.
func readOut(b *testing.B, databases ...*testengine.Database) run {
	b.Helper()
	start := b.Elapsed()
	for _, db := range databases {
		rows, err := db.DB.Query("SELECT * FROM orders")
		if err != nil {
			b.Fatal(err)
		}
		for rows.Next() {
		}
		if err := errors.Join(rows.Err(), rows.Close()); err != nil {
			b.Fatal(err)
		}
	}
	return run{seconds: (b.Elapsed() - start).Seconds()}
}

func BenchmarkDiffAcrossEngines(b *testing.B) {
	rows, home := diffRows(2_000_000), b.TempDir()
	postgres, replica := replicatedOrders(b, rows)
	assay(b, home, "datastore", "add", postgres.URL, "--name", "primary")
	assay(b, home, "datastore", "add", replica.URL, "--name", "replica")
	var found diffed
	diff := func(changed int, key string) func() run {
		return func() (timed run) {
			timed, found = diffExactly(b, home, changed, "primary", "orders", "replica", "orders", "--key", key)
			return timed
		}
	}
	reading := func() run { return readOut(b, postgres, replica) }
	against := func(diff, read run) string {
		return fmt.Sprintf("%.1f times reading both out (%.3g s against %.3g s), %.0f MB", diff.seconds/read.seconds, diff.seconds, read.seconds, diff.peakMB)
	}

	// A few ids repeat, which data_diff would count, so its key has the time too.
	checks := writeFile(b, "diff.yaml", `{version: 1, containers: {orders: {checks: [
		{rule: data_diff, key: [id, ordered_at], ref: {datastore: replica, container: orders}}]}}}`)
	check := func() run {
		scan := assay(b, home, "scan", "primary", "--checks", checks, "--format", "json")
		if observed := string(scan.result(b).Containers[0].Checks[0].Observed); observed != strconv.Itoa(plantedDifferences) {
			b.Fatalf("data_diff found %s differences", observed)
		}
		return scan
	}
	runs := medians(3, reading, diff(plantedDifferences, "id"), check)
	fetched := 100 * float64(found.RowsFetched+found.ChecksumsFetched) / float64(2*rows)
	record("assay diff, 2 million rows with 100 differences, PostgreSQL against MySQL",
		fmt.Sprintf("%s, %.2f%% fetched, checksums included", against(runs[1], runs[0]), fetched),
		"1.0 times, 250 MB, under 2%", runs[1].seconds <= runs[0].seconds && runs[1].peakMB <= 250 && fetched < 2)
	record("The same as a data_diff check", against(runs[2], runs[0]), "1.0 times, 250 MB", runs[2].seconds <= runs[0].seconds && runs[2].peakMB <= 250)

	replica.Exec(b, "UPDATE orders SET quantity = quantity + 1")
	runs = medians(3, reading, diff(rows, "id,ordered_at"))
	record("assay diff with every row different", against(runs[1], runs[0]), "3 times, 1 GB", runs[1].seconds <= 3*runs[0].seconds && runs[1].peakMB <= 1000)
}

// BenchmarkDiffKeys pairs the rows of the same two tables by each kind of key.
func BenchmarkDiffKeys(b *testing.B) {
	rows, home := diffRows(2_000_000), b.TempDir()
	postgres, replica := replicatedOrders(b, rows)
	const keyed = `CREATE TABLE keyed AS SELECT orders.*, concat('ORD-', id) AS code, %s AS uid, id %% 1000 AS shop, concat('R', floor(id / 1000)) AS receipt FROM orders`
	postgres.Exec(b, fmt.Sprintf(keyed, "CAST(md5(CAST(id AS text)) AS uuid)")+"; ANALYZE keyed")
	replica.Exec(b, fmt.Sprintf(keyed, "bin_to_uuid(unhex(md5(id)))")+"; ANALYZE TABLE keyed")
	keys := []string{"id", "code", "uid", "shop,receipt"}
	var contenders []func() run
	for _, key := range keys {
		contenders = append(contenders, func() run {
			timed, _ := diffExactly(b, home, plantedDifferences, postgres.URL, "keyed", replica.URL, "keyed", "--key", key)
			return timed
		})
	}
	runs := medians(3, contenders...)
	for i, kind := range []string{"a text", "a UUID", "two fields"} {
		ratio := runs[i+1].seconds / runs[0].seconds
		record("assay diff by "+kind, fmt.Sprintf("%.2f times by an integer (%.3g s against %.3g s)", ratio, runs[i+1].seconds, runs[0].seconds), "1.0 times", ratio < 1.05)
	}
}

func BenchmarkDiffParquet(b *testing.B) {
	rows, home, folder := diffRows(5_000_000), b.TempDir(), b.TempDir()
	old := filepath.Join(ordersFolder(b, "parquet", rows), "orders.parquet")
	fields := strings.Fields("customer_id status amount discount quantity email country sku shipped_at note")
	var differs, counts []string
	for _, field := range fields {
		differs = append(differs, fmt.Sprintf("a.%[1]s IS DISTINCT FROM b.%[1]s", field))
		counts = append(counts, fmt.Sprintf("count_if(a.id = b.id AND a.%[1]s IS DISTINCT FROM b.%[1]s) AS %[1]s", field))
	}
	for _, changed := range []int{plantedDifferences, rows / 100} {
		edited := filepath.Join(folder, strconv.Itoa(changed), "orders.parquet")
		if err := os.Mkdir(filepath.Dir(edited), 0o700); err != nil {
			b.Fatal(err)
		}
		// The second at which it was ordered is a row's number, and unlike its id never repeats.
		duck(b, fmt.Sprintf(`COPY (SELECT * REPLACE (quantity + CAST(date_diff('second', TIMESTAMP '2024-01-01', ordered_at) %% %d = 7 AS INTEGER) AS quantity)
			FROM '%s') TO '%s'`, rows/changed, old, edited))
		join := fmt.Sprintf(`SELECT count_if(b.id IS NULL) AS only_a, count_if(a.id IS NULL) AS only_b, count_if(a.id = b.id AND (%s)) AS changed, %s
			FROM '%s' a FULL OUTER JOIN '%s' b ON a.id = b.id AND a.ordered_at = b.ordered_at`, strings.Join(differs, " OR "), strings.Join(counts, ", "), old, edited)
		byHand := func() run {
			joined := duck(b, join)
			if !strings.Contains(string(joined.stdout), fmt.Sprintf("changed\t%d\n", changed)) {
				b.Fatalf("the join found %s", joined.stdout)
			}
			return joined
		}
		runs := medians(3, byHand, func() run {
			timed, _ := diffExactly(b, home, changed, old, "orders", edited, "orders", "--key", "id,ordered_at")
			return timed
		})
		ratio := runs[1].seconds / runs[0].seconds
		record(fmt.Sprintf("assay diff, two Parquet files of 5 million rows, %d changed", changed),
			fmt.Sprintf("%.2f times a full outer join (%.3g s and %.0f MB against %.3g s and %.0f MB)", ratio, runs[1].seconds, runs[1].peakMB, runs[0].seconds, runs[0].peakMB),
			"1.0 times", ratio <= 1)
	}
}
