package scan_test

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/scan"
)

func TestRepeatedIntegersAtTheEdgesOfBlocks(t *testing.T) {
	const distinct = "-9223372036854775808 -65 -64 -1 0 1 62 63 64 9223372036854775807"
	for _, c := range []struct {
		again, want string
		queries     int
	}{
		{"", "pass 10/0", 2},
		{"-1 63 64", "fail 13/6 [-1 63 64]", 3},
		{"-9223372036854775808 9223372036854775807", "fail 12/4 [-9223372036854775808 9223372036854775807]", 3},
		{"0 62", "fail 12/4 [0 62]", 4},
		{"-64 1 1", "fail 13/5 [-64 1]", 4},
	} {
		ids := strings.Fields(distinct + " " + c.again)
		for _, f := range []*fixture{
			onFile(t, "t.csv", "id\n"+strings.Join(ids, "\n")+"\n"),
			onPostgres(t, "CREATE TABLE t AS SELECT unnest('{"+strings.Join(ids, ",")+"}'::bigint[]) AS id"),
		} {
			check := f.scan(nil, "rule: unique, field: id").Checks[0]
			seen, all := map[string]bool{}, check.Examples
			check.Examples = nil
			for _, example := range all {
				if id := example.Row[0].Value.Text; !seen[id] {
					seen[id], check.Examples = true, append(check.Examples, example)
				}
			}
			want(t, scan.Result{Checks: []scan.CheckResult{check}}, c.want)
			if f.queries != c.queries {
				t.Errorf("repeats of %q took %d queries, want %d", c.again, f.queries, c.queries)
			}
		}
	}
}
