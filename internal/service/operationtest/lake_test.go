package operationtest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-dq/assay/internal/sql/local"
)

// deltaSchema is the action that gives a table the column n, kept in its files under some name, and the partition zone.
func deltaSchema(storedAs string) string {
	const field = `{"name":%q,"type":%q,"metadata":{"delta.columnMapping.physicalName":%q}}`
	fields := fmt.Sprintf(`{"type":"struct","fields":[`+field+","+field+"]}", "n", "long", storedAs, "zone", "string", "zone")
	const action = `{"metaData":{"id":"a","partitionColumns":["zone"],"configuration":{"delta.columnMapping.mode":"name"},"schemaString":%q}}`
	return fmt.Sprintf(action, fields)
}

func deltaAdd(name, zone string) string {
	return fmt.Sprintf(`{"add":{"path":"%s.parquet","dataChange":true,"partitionValues":{"zone":%q}}}`, name, zone)
}

func TestAnIncrementalScanReadsWhatOnlyATablesLogHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		commit string
		exit   int
		want   []string
	}{
		"a partition value":         {deltaAdd("a", "nowhere"), 1, []string{"n pass 1/0", "zone fail 1/1"}},
		"a column dropped and back": {deltaSchema("n2"), 1, []string{"n fail 2/2", "zone pass 2/0"}},
		"nothing":                   {deltaAdd("a", "north"), 0, []string{"n skipped", "zone skipped"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := onFiles(t, "other.csv", "id\n1\n")
			ok(t, os.MkdirAll(filepath.Join(w.folder, "t", "_delta_log"), 0o700))
			engine := local.New(local.Options{TempDir: t.TempDir()})
			defer engine.Close()
			made := filepath.Join(must(engine.TempDir())(t), "made.parquet")
			conn := must(engine.Conn(w.ctx))(t)
			defer conn.Close()
			ok(t, conn.Exec(w.ctx, "COPY (SELECT 1 AS n1) TO "+local.Literal(made)))
			w.write("t/a.parquet", string(must(os.ReadFile(made))(t)))
			w.write("t/b.parquet", string(must(os.ReadFile(made))(t)))
			const log, protocol = "t/_delta_log/%020d.json", `{"protocol":{"minReaderVersion":2}}`
			w.write(fmt.Sprintf(log, 0), protocol+deltaSchema("n1")+deltaAdd("a", "north")+deltaAdd("b", "north"))
			w.apply(`t: {checks: [{name: n, rule: not_null, field: n}, {name: zone, rule: expected_values, field: zone, values: [north]}]}`)
			w.expect(settings{Incremental: true}, 0, "n pass 2/0", "zone pass 2/0")
			w.write(fmt.Sprintf(log, 1), c.commit)
			w.expect(settings{Incremental: true}, c.exit, c.want...)
		})
	}
}
