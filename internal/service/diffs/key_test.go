package diffs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/diffs"
)

// The code tells the first rows apart, and repeats later. Checksums fetch only the repeats in which a row differs.
func TestTheDiscoveredKeyDoesNotDependOnTheMethod(t *testing.T) {
	const at = ",2026-01-01 10:00:00.000000001" // nanoseconds have no checksum
	lines := []string{"code,line,name,amount,at"}
	for i := range tableRows {
		lines = append(lines, fmt.Sprintf("%d,1,n%d,0.5%s", i, i, at))
	}
	lines = append(lines, "7,1,equal on both sides,0.5"+at)
	w := openWorkspace(t)
	a := sideOf(t, w, csvFolder(t, append(slices.Clone(lines), "3000,2,changed,0.5"+at)))
	b := sideOf(t, w, csvFolder(t, append(slices.Clone(lines), "3000,2,changed,0.7"+at)))

	for method, ignored := range map[rule.DiffMethod][]string{rule.ByStreaming: nil, rule.ByChecksums: {"at"}} {
		found := compare(t, w, diffs.DiffRequest{A: a, B: b, Ignore: ignored})
		if found.Method != method || !slices.Equal(found.Key, []string{"code", "line"}) || found.Changed != 1 {
			t.Errorf("want %s by code and line; got %s by %v, with %+v", method, found.Method, found.Key, countsOf(found))
		}
	}
}
