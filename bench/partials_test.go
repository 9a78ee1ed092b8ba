package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// ordersInParts holds the orders cut into files of equal size, and the customers, made once a run. Below it, "_later" holds one more.
func ordersInParts(b *testing.B, format string, rows, files int) string {
	b.Helper()
	folder := filepath.Join(workDir(b), fmt.Sprintf("orders-%s-%d-in-%d", format, rows, files))
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	partial, err := os.MkdirTemp(workDir(b), "partial-")
	if err == nil {
		err = os.Mkdir(filepath.Join(partial, "_later"), 0o755)
	}
	if err != nil {
		b.Fatal(err)
	}
	each := rows / files
	script := []string{fmt.Sprintf("SET VARIABLE n = %d; %s", rows+each, ordersSQL)}
	for i := range files + 1 {
		into := partial
		if i == files {
			into = filepath.Join(partial, "_later")
		}
		script = append(script, fmt.Sprintf("COPY (FROM orders WHERE rowid >= %d AND rowid < %d) TO '%s/orders_%03d.%s';", i*each, (i+1)*each, into, i, format))
	}
	script = append(script, fmt.Sprintf("COPY customers TO '%s/customers.%s';", partial, format))
	duck(b, strings.Join(script, "\n"))
	if err := os.Rename(partial, folder); err != nil {
		b.Fatal(err)
	}
	return folder
}

func BenchmarkSecondFullScan(b *testing.B) {
	const rows, files = 5_000_000, 100
	for _, format := range []string{"parquet", "csv"} {
		b.Run(format, func(b *testing.B) {
			folder, name := ordersInParts(b, format, rows, files), fmt.Sprintf("orders_%03d.%s", files, format)
			scan := []string{"scan", folder, "--checks", rowLocalChecks(b), "--format", "json"}
			var home string
			runs := medians(5,
				func() run {
					_ = os.Remove(filepath.Join(folder, name)) // it is there after a second scan
					home = b.TempDir()
					return assay(b, home, scan...)
				},
				func() run {
					if err := os.Link(filepath.Join(folder, "_later", name), filepath.Join(folder, name)); err != nil {
						b.Fatal(err)
					}
					return assay(b, home, scan...)
				})
			second, fresh := runs[1].result(b), assay(b, b.TempDir(), scan...).result(b)
			if runs[1].exit != 1 || second.Containers[0].Records != rows+rows/files || !reflect.DeepEqual(second, fresh) {
				b.Fatalf("the second scan exited %d with\n%.3000s\nand one with a fresh state gave\n%.3000s", runs[1].exit, fmt.Sprint(second), fmt.Sprint(fresh))
			}
			percent := 100 * runs[1].seconds / runs[0].seconds
			record("A second Full scan with one new file beside 100, "+format,
				fmt.Sprintf("%.1f%% of the first (%.3f s of %.2f s), start-up included", percent, runs[1].seconds, runs[0].seconds), "at most 10%", percent <= 10)
		})
	}
}
