package scan_test

import "testing"

func TestFloatThatOverflowsIsAnErrorAndNoInfinity(t *testing.T) {
	for _, f := range []*fixture{
		onFile(t, "t.csv", "v\n1e308\n1.5e308\n"),
		onPostgres(t, "CREATE TABLE t AS SELECT unnest('{1e308,1.5e308}'::float8[]) AS v"),
	} {
		want(t, f.scan(nil, "rule: metric, field: v, aggregate: stddev, min: 1", "rule: sum, field: v, min: 1", "rule: metric, field: v, aggregate: max, min: 1"),
			"error", "error", "pass 1.5e+308")
	}
}
