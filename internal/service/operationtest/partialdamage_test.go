package operationtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/sql/local"
)

// writeSales writes a Parquet file of 500 rows, of which the failing ones have no positive v.
// If it is damaged, the field that comes first cannot be read.
func (w *workspace) writeSales(number, failing int, first string, damaged bool) {
	w.t.Helper()
	engine := local.New(local.Options{TempDir: w.t.TempDir()})
	defer engine.Close()
	path := filepath.Join(w.folder, fmt.Sprintf("sales_%d.parquet", number))
	rows := fmt.Sprintf("SELECT md5(i::VARCHAR) note, i + 1 - %d v FROM range(500) t(i)", failing)
	rows = fmt.Sprintf("SELECT %[1]s, * EXCLUDE (%[1]s) FROM (%[2]s)", first, rows)
	ok(w.t, must(engine.Reading(w.folder).Conn(w.ctx))(w.t).Exec(w.ctx, "COPY ("+rows+") TO "+local.Literal(path)))
	if damaged {
		content := must(os.ReadFile(path))(w.t)
		copy(content[len("PAR1"):], strings.Repeat("\xff", 200))
		ok(w.t, os.WriteFile(path, content, 0o600))
	}
	settle()
}

func TestANewParquetFileWithDamagedPagesIsLeftOut(t *testing.T) {
	// The counts read v. Only the examples read note.
	for damaged, verdict := range map[string]string{"v": "v fail 1000/100", "note": "v fail 1500/200"} {
		t.Run(damaged, func(t *testing.T) {
			w := onFiles(t, "other.csv", "id\n1\n")
			w.writeSales(2, 100, damaged, false)
			w.writeSales(3, 0, damaged, false)
			w.apply(`sales: {checks: [{name: v, rule: positive, field: v}]}`)
			w.expect(settings{}, 1, "v fail 1000/100")
			w.writeSales(1, 100, damaged, true)
			for range 4 {
				result := w.run(settings{})
				sales := salesIn(result.Containers)
				equal(t, []any{verdicts(result), len(sales.BrokenFiles), len(sales.Checks[0].Examples)}, []any{[]string{verdict}, 1, 10})
				equal(t, []string{sales.BrokenFiles[0].Path, sales.Checks[0].Examples[0].File}, []string{"sales_1.parquet", "sales_2.parquet"})
			}
		})
	}
}
