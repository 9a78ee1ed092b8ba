package operationtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
)

func (w *workspace) smartScan() (exit int) {
	w.t.Helper()
	return w.run(settings{Profile: operation.ProfileSmart}).ExitCode(false)
}

const amountsTable = `CREATE TABLE orders AS SELECT n AS id, 10 + n % 50 AS amount FROM generate_series(1, 200) n;
	CREATE VIEW doubled AS SELECT id, 2 * id AS twice FROM orders`

func TestUndoingASchemaChangeEndsItsIncident(t *testing.T) {
	for name, c := range map[string]struct{ change, undo string }{
		"a rename":        {`ALTER TABLE orders RENAME amount TO amt`, `ALTER TABLE orders RENAME amt TO amount`},
		"another type":    {`ALTER TABLE orders ALTER amount TYPE text USING 'n' || amount`, `ALTER TABLE orders ALTER amount TYPE int USING substr(amount, 2)::int`},
		"a view's rename": {`ALTER VIEW doubled RENAME twice TO two`, `ALTER VIEW doubled RENAME two TO twice`},
	} {
		t.Run(name, func(t *testing.T) {
			w := onPostgres(t, amountsTable)
			equal(t, w.smartScan(), 0)
			w.exec(c.change)
			w.smartScan()
			w.smartScan()
			equal(t, len(w.incidents()), 1)
			w.exec(c.undo)
			equal(t, w.smartScan(), 0)
			w.expectIncidents()
		})
	}
}

func TestMendingOneFilesHeaderEndsItsIncident(t *testing.T) {
	day := func(header string, first int) string {
		var rows strings.Builder
		for n := first; n < first+100; n++ {
			fmt.Fprintf(&rows, "%d,%d\n", n, 10+n%50)
		}
		return header + "\n" + rows.String()
	}
	w := onFiles(t, "orders_2026-05-01.csv", day("id,amount", 0), "orders_2026-05-02.csv", day("id,amount", 100))
	equal(t, w.smartScan(), 0)
	w.write("orders_2026-05-03.csv", day("id,amt", 200))
	w.smartScan()
	w.expectIncidents("orders")
	w.write("orders_2026-05-03.csv", day("id,amount", 200))
	equal(t, w.smartScan(), 0)
	w.expectIncidents()

	// A field that only the newest file has is no fault of the others.
	w.write("orders_2026-05-04.csv", strings.ReplaceAll(day("id,amount", 300), "\n", ",note\n"))
	equal(t, w.smartScan(), 0)
}

func TestAnAcceptedRenameGetsItsChecks(t *testing.T) {
	w := onPostgres(t, amountsTable)
	w.smartScan()
	w.exec(`ALTER TABLE orders RENAME amount TO amt`)
	w.smartScan()
	must(w.Incidents.Accept(w.ctx, w.incidents()[0].ID, ""))(t)
	w.smartScan()
	equal(t, w.check("orders", "amt_not_null").Outcome, "pass")
}
