package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func addWithZone(path, zone string) string {
	return strings.Replace(deltaAction("add", path, ""), "north", zone, 1)
}

func TestShownSQLQuotesNoPartitionValue(t *testing.T) {
	const quinn, null = "t/zone=Quinn%20O+B/a.parquet", "t/zone=__HIVE_DEFAULT_PARTITION__/b.parquet"
	for name, test := range map[string]struct {
		files tree
		want  string
	}{
		"folders": {tree{quinn: "SELECT 1 n", null: "SELECT 2 n"}, "[Quinn O+B NULL]"},
		"a table": {tree{
			commitPath(0): createDelta + addWithZone("zone=Quinn%2520O+B/a.parquet", "Quinn O+B") + addWithZone(null[2:], ""),
			quinn:         "SELECT 1 n", null: "SELECT 2 n",
		}, "[Quinn O+B NULL]"},
		"a table without folders": {tree{
			commitPath(0): createDelta + addWithZone("a.parquet", "Quinn O+B"), "t/a.parquet": "SELECT 1 n",
		}, "[Quinn O+B]"},
	} {
		f := newFixture(t, test.files)
		computed, err := f.source.Inspect(t.Context(), schema.Container{Name: "c", Kind: schema.Computed, Query: "select * from t"})
		f.must(err)
		for _, c := range []schema.Container{f.first(), computed} {
			session, relation := f.begin(c)
			query := selecting(relation.From, relation.Operands[1].Typed)
			_, err := f.rows(session, query)
			f.must(err)
			plain, err := dialect.DuckDB.Render(query)
			f.must(err)
			shown := relation.Standalone(plain)
			if strings.Contains(plain+shown, "Quinn O") {
				t.Errorf("%s: %s quotes a value: %s", name, c.Name, shown)
			}
			f.equal(fmt.Sprint(name, strings.Contains(shown, "read_parquet")), fmt.Sprint(name, name != "a table without folders"))
			all := sqlexpr.NativeFrom{SQL: "(" + shown + ") shown(zone)"}
			rows, err := f.rows(session, selecting(all, sqlexpr.Native{SQL: "zone", Of: schema.Text}))
			f.must(err)
			f.equal(fmt.Sprint(rows), test.want)
		}
	}
}

func TestDeltaPartitionedByBytes(t *testing.T) {
	f := newFixture(t, tree{
		commitPath(0): strings.Replace(createDelta, "string", "binary", 1) +
			addWithZone("a.parquet", `\\u0061\\u00FF\\u0000`) + addWithZone("b.parquet", `é\\x\u0001`) + addWithZone("c.parquet", "61"),
		"t/a.parquet": "SELECT 1 n", "t/b.parquet": "SELECT 2 n", "t/c.parquet": "SELECT 3 n",
	})
	f.equal(f.sortedDump(f.first()), "n:integer|zone:binary\n1|0x61FF00\n2|0xC3A95C7801\n3|0x3631")
}

func TestATableSaysWhichFieldsItsFoldersHold(t *testing.T) {
	renamed := strings.NewReplacer(
		`"partitionColumns"`, `"configuration":{"delta.columnMapping.mode":"name"},"partitionColumns"`, `["zone"]`, `["area"]`,
		`\"zone\",`, `\"area\",\"metadata\":{\"delta.columnMapping.physicalName\":\"zone\"},`,
	).Replace(createDelta)
	const path = "zone=north/other=1/a.parquet"
	f := newFixture(t, tree{commitPath(0): renamed + deltaAction("add", path, ""), "t/" + path: "SELECT 1 n"})
	f.equal(fmt.Sprint(f.first().FolderFields), "map[other:[] zone:[area]]")
}
