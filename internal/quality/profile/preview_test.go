package profile_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestTheCatalogsEstimateSavesAReadAndChangesNoProfile(t *testing.T) {
	const rows = 30_000
	table := profiletest.Table{Name: "t", Columns: []string{"id INTEGER", "kind VARCHAR(10)", "note TEXT", "day DATE"}}
	for i := range rows {
		note := strings.Repeat("x", i%7)
		if i%1000 == 0 {
			note = strings.Repeat("long", 300) + strconv.Itoa(i)
		}
		table.Rows = append(table.Rows, []string{strconv.Itoa(i), fmt.Sprint("k", i%5), note, fmt.Sprintf("2026-01-%02d", 1+i%28)})
	}
	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		profiled := func(estimate *int64) (profile.Result, int) {
			d.Containers[0].EstimatedRows, d.Queries = estimate, 0
			return d.Profile("t"), d.Queries
		}
		want, queries := profiled(nil)
		sourcetest.Equal(t, queries, 3)
		for estimate, wantQueries := range map[int64]int{rows: 2, 22_000: 2, 10 * rows: 3, 100: 3} {
			got, queries := profiled(&estimate)
			if len(d.Containers[0].Files) == 0 && queries != wantQueries {
				t.Errorf("an estimate of %d rows took %d queries, not %d", estimate, queries, wantQueries)
			}
			if fmt.Sprint(got.Sample) != fmt.Sprint(want.Sample) {
				t.Errorf("an estimate of %d rows gave another sample", estimate)
			}
			for i, f := range got.Profile.Fields {
				sourcetest.Equal(t, f.Distinct, want.Profile.Fields[i].Distinct)
				sourcetest.Equal(t, f.Approximate, want.Profile.Fields[i].Approximate)
			}
		}
	})
}

func TestDistinctValuesAreEstimatedAlongWithTheTotals(t *testing.T) {
	d := onPostgres(t, `CREATE TABLE t AS SELECT i AS id, i / 3 AS third, i % 3000 AS code, i % 2 AS a, i % 2 AS b, i % 2 AS c, i % 2 AS d,
		i % 2 AS e, i % 2 AS f, i % 2 AS g, i % 2 AS h FROM generate_series(1, 200000) i; ANALYZE t`)
	p := d.Profile("t").Profile
	sourcetest.Equal(t, d.Queries, 2)
	for name, want := range map[string]float64{"id": 200_000, "third": 66_667, "code": 3000, "a": 2} {
		if got := float64(field(t, p, name).Distinct); math.Abs(got-want) > 0.03*want {
			t.Errorf("%s has %v distinct values, want about %v", name, got, want)
		}
	}
}
