package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// history is a table of orders in which each commit adds a file, and drops the one that is too old to stay.
type history struct {
	*testing.B
	rows, commits, files int
}

func (h history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h history) write(path string, content []byte) {
	h.must(os.MkdirAll(filepath.Dir(path), 0o755))
	h.must(os.WriteFile(path, content, 0o600))
}

func partName(commit int) string { return fmt.Sprintf("part-%05d.parquet", commit) }

// folders makes a datastore of each kind, with links to the same Parquet files.
func (h history) folders() (bare, delta, iceberg string) {
	root, whole := h.TempDir(), ordersFolder(h.B, "parquet", h.rows)
	duck(h.B, fmt.Sprintf("COPY (SELECT *, file_row_number * %d // %d AS part FROM '%s/orders.parquet') TO '%s/parts' (FORMAT parquet, PARTITION_BY part)",
		h.files, h.rows, whole, root))
	parts, _ := filepath.Glob(filepath.Join(root, "parts", "*", "*.parquet"))
	if len(parts) != h.files {
		h.Fatalf("the orders fell into %d files, not %d", len(parts), h.files)
	}
	bare, delta, iceberg = filepath.Join(root, "bare"), filepath.Join(root, "delta"), filepath.Join(root, "iceberg")
	for _, folder := range []string{bare, delta, iceberg} {
		h.must(os.MkdirAll(filepath.Join(folder, "orders"), 0o755))
		h.must(os.Symlink(filepath.Join(whole, "customers.parquet"), filepath.Join(folder, "customers.parquet")))
		for i, part := range parts {
			h.must(os.Link(part, filepath.Join(folder, "orders", partName(h.commits-h.files+i))))
		}
	}
	h.writeDeltaLog(filepath.Join(delta, "orders", "_delta_log"))
	h.writeIcebergMetadata(filepath.Join(iceberg, "orders", "metadata"))
	return bare, delta, iceberg
}

// ordersSchema spells the columns of orders as both formats do, given their two differing names of types.
func ordersSchema(integer, timestamp string) string {
	var fields []string
	for i, column := range strings.Fields("id:long customer_id:long status:string amount:decimal(12,2) discount:double quantity:" + integer +
		" email:string country:string sku:string ordered_at:" + timestamp + " shipped_at:" + timestamp + " note:string") {
		name, typ, _ := strings.Cut(column, ":")
		fields = append(fields, fmt.Sprintf(`{"id":%d,"name":%q,"type":%q}`, i+1, name, typ))
	}
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + "]}"
}

// writeDeltaLog keeps every commit, with a checkpoint ten commits before the end.
func (h history) writeDeltaLog(log string) {
	create := fmt.Sprintf(`{"protocol":{"minReaderVersion":1}}`+"\n"+`{"metaData":{"id":"a","schemaString":%q}}`+"\n", ordersSchema("integer", "timestamp_ntz"))
	add := func(commit int) string {
		return fmt.Sprintf(`{"add":{"path":%q,"dataChange":true,"modificationTime":1,"stats":%q}}`+"\n", partName(commit), strings.Repeat("statistics", 80))
	}
	for commit := range h.commits {
		text := add(commit)
		if commit == 0 {
			text = create + text
		} else if commit >= h.files {
			text += fmt.Sprintf(`{"remove":{"path":%q,"dataChange":true}}`+"\n", partName(commit-h.files))
		}
		h.write(filepath.Join(log, fmt.Sprintf("%020d.json", commit)), []byte(text))
	}
	if last := h.commits - 10; last > 0 {
		state := []byte(create)
		for commit := max(0, last-h.files+1); commit <= last; commit++ {
			state = append(state, add(commit)...)
		}
		duck(h.B, fmt.Sprintf("COPY (FROM read_json('%s')) TO '%s/%020d.checkpoint.parquet'", writeFile(h.B, "state.json", string(state)), log, last))
	}
}

// writeIcebergMetadata keeps every snapshot, with the files in a hundred manifests, at which writers merge them.
func (h history) writeIcebergMetadata(metadata string) {
	writeAvro := func(name, fields string, records []map[string]any) {
		var file bytes.Buffer
		w, err := ocf.NewWriter(&file, avro.MustParse(`{"type":"record","name":"r","fields":[`+fields+"]}"), ocf.WithCodec(ocf.DeflateCodec(1)))
		h.must(err)
		for _, record := range records {
			h.must(w.Encode(record))
		}
		h.must(w.Close())
		h.write(filepath.Join(metadata, name), file.Bytes())
	}
	var manifests []map[string]any
	for first, each := h.commits-h.files, max(1, h.files/100); first < h.commits; first += each {
		var entries []map[string]any
		for commit := first; commit < first+each; commit++ {
			file := map[string]any{"file_path": "/t/" + partName(commit), "file_format": "PARQUET", "statistics": make([]int64, 144)}
			entries = append(entries, map[string]any{"data_file": file})
		}
		name := fmt.Sprintf("m%d.avro", first)
		writeAvro(name, `{"name":"data_file","type":{"type":"record","name":"f","fields":[{"name":"file_path","type":"string"},
			{"name":"file_format","type":"string"},{"name":"statistics","type":{"type":"array","items":"long"}}]}}`, entries)
		manifests = append(manifests, map[string]any{"manifest_path": "/t/metadata/" + name})
	}
	writeAvro("list.avro", `{"name":"manifest_path","type":"string"}`, manifests)
	snapshots := make([]string, h.commits)
	for i := range snapshots {
		snapshots[i] = fmt.Sprintf(`{"snapshot-id":%d,"parent-snapshot-id":%d,"timestamp-ms":1,"manifest-list":"/t/metadata/list.avro",`+
			`"summary":{"operation":"append"%s}}`, i+1, i, strings.Repeat(`,"total-of-something":"123456"`, 12))
	}
	h.write(filepath.Join(metadata, "v1.metadata.json"), fmt.Appendf(nil, `{"format-version":2,"location":"/t","schemas":[%s],"current-snapshot-id":%d,"snapshots":[%s]}`,
		ordersSchema("int", "timestamp"), h.commits, strings.Join(snapshots, ",")))
}

func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkTables(b *testing.B) {
	const rows = 5_000_000
	for _, h := range []history{{b, rows, 1, 1}, {b, rows, 10_000, 100}} {
		scan := func(folder string) func() run {
			return func() run {
				before := childrenCPU()
				done := assay(b, b.TempDir(), "scan", folder, "--checks", "checks.yaml", "--format", "json")
				if done.seconds = (childrenCPU() - before).Seconds(); done.result(b).Containers[0].Records != rows {
					b.Fatalf("%s gave %d records", folder, done.result(b).Containers[0].Records)
				}
				return done
			}
		}
		bare, delta, iceberg := h.folders()
		runs := medians(3, scan(bare), scan(delta), scan(iceberg))
		for i, format := range []string{"Delta", "Iceberg"} {
			ratio := runs[i+1].seconds / runs[0].seconds
			record(fmt.Sprintf("%s table, %d commits and %d files", format, h.commits, h.files),
				fmt.Sprintf("%.2f times the CPU time on its bare files (%.2f s)", ratio, runs[0].seconds), "1.2 times", ratio <= 1.2)
		}
	}
}
