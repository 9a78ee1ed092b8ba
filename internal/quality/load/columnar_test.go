package load_test

import (
	"database/sql"
	"fmt"
	"math"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestALargeParquetFileIsCountedFieldByField(t *testing.T) {
	folder := t.TempDir()
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&threads=1")
	sourcetest.Must(t, err)
	defer db.Close()
	_, err = db.Exec(fmt.Sprintf(`COPY (SELECT TIMESTAMP '2026-01-01' + to_seconds(i // 2 * 6) AS made_at, i // 2 AS order_id,
		['web', 'shop', NULL][1 + i // 2 %% 3] AS channel, 'n' || i // 2 %% 5000 AS note, i %% 7 // 3 * 1.5 AS price, i %% 2 = 0 OR i %% 5 = 0 AS paid
		FROM range(403200) t(i)) TO '%s/t.parquet'`, folder))
	sourcetest.Must(t, err)
	d := profiletest.Open(t, files.Connector, folder)

	profiled := d.Profile(d.Containers[0].Name).Profile
	for name, want := range map[string]float64{"order_id": 201_600, "note": 5000, "channel": 2} {
		if f, _ := profiled.Field(name); math.Abs(float64(f.Distinct)-want) > 0.03*want {
			t.Errorf("%s has %d distinct values, want about %v", name, f.Distinct, want)
		}
	}
	planned := planOf(d, load.Settings{Every: load.Day, Segments: []string{}})
	want := update(t, &load.History{Plan: planned}, apart(requestOf(t, d)))
	d.Queries = 0
	wantSameLoads(t, update(t, &load.History{Plan: planned}, requestOf(t, d)), want)
	const census, cells, fields, repeats = 1, 1, 6, 1
	sourcetest.Equal(t, d.Queries, census+cells+fields+repeats)
}
