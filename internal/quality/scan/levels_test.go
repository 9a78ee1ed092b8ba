package scan_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/quality/scan"
)

func TestWarnLevelsAndGroupsSendNoMoreQueries(t *testing.T) {
	f := onPostgres(t, `CREATE TABLE t AS SELECT n, n % 50 AS shop, n % 2 AS half, date '2026-03-01' + n % 7 AS day FROM generate_series(1, 700) n`)
	for _, c := range [][2]string{
		{"rule: max_value, field: n, value: 900", "rule: max_value, field: n, value: 900, warn: {value: 800}"},
		{"rule: unique, field: n, max_failing: 5", "rule: unique, field: n, max_failing: 5, warn: {max_failing: 0}"},
		{"rule: sum, field: n, min: 1, group_by: [half]", "rule: sum, field: n, min: 1, group_by: [shop], warn: {min: 2}"},
		{"rule: min_partition_size, value: 1, filter: n > 5", "rule: min_partition_size, value: 1, filter: n > 5, warn: {value: 2}"},
		{
			"rule: distribution, field: n, ref: {container: t, datastore: other}",
			"rule: distribution, field: n, ref: {container: t, datastore: other}, warn: {threshold: 0.05}",
		},
		{
			"rule: time_distribution_size, field: day, interval: 1d, min: 1, group_by: [half]",
			"rule: time_distribution_size, field: day, interval: 1d, min: 1, group_by: [shop], warn: {min: 2}",
		},
	} {
		f.scan(nil, c[0])
		plain := f.queries
		if result := f.scan(nil, c[1]).Checks[0]; result.Outcome != scan.Pass {
			t.Errorf("{%s}: %s", c[1], result.Message)
		}
		if richer := f.queries; richer != plain {
			t.Errorf("{%s} sends %d queries, and {%s} sends %d", c[1], richer, c[0], plain)
		}
	}
}
