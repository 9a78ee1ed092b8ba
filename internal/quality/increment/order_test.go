package increment_test

import (
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
)

func TestFilesAreOrderedByWhatTheirNamesSayBeforeTheirTimes(t *testing.T) {
	for _, want := range [][]string{
		{"o_2025-12-31.csv", "o_2026-01-02.csv", "o_2026-01-10.csv"},
		{"o_20251231.csv", "o_20260102T0900.csv", "o_20260102T1000.csv"},
		{"o_20260102090000.csv", "o_20260102100000.csv"},
		{"o_2025-12.csv", "o_2026-01.csv"},
		{"o/year=2025/month=12/day=31/part-0.parquet", "o/year=2026/month=01/day=02/part-0.parquet"},
		{"o_2.csv", "o_9.csv", "o_10.csv"},
	} {
		var files []schema.File
		for i, path := range slices.Backward(want) { // the oldest was copied in last
			files = append(files, schema.File{Path: path, Modified: time.Unix(int64(1000-i), 0)})
		}
		if got := paths(increment.InOrder(files)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFilesWhoseNamesGiveNoOrderGoByTheirTimes(t *testing.T) {
	for _, want := range [][]string{{"o_f81d4fae.csv", "o_0c9a1b22.csv"}, {"o_31-12-2025.csv", "o_02-01-2026.csv"}} {
		files := []schema.File{{Path: want[1], Modified: time.Unix(2, 0)}, {Path: want[0], Modified: time.Unix(1, 0)}}
		if got := paths(increment.InOrder(files)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func paths(files []increment.Dated) (all []string) {
	for _, file := range files {
		all = append(all, file.Path)
	}
	return all
}
