package load_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
)

func TestOnlyPartitionFoldersDivideATableIntoLoads(t *testing.T) {
	for name, c := range map[string]struct {
		first, second string
		want          load.Kind
	}{
		"numbered by Spark":   {"t/data/00000-0-ab-00001.parquet", "t/data/00000-1-cd-00002.parquet", ""},
		"dated by Trino":      {"t/data/20260101_101500_00001_ab.parquet", "t/data/20260102_101500_00001_cd.parquet", ""},
		"partitioned by date": {"t/day=2026-01-01/a.parquet", "t/day=2026-01-02/b.parquet", load.ByFileDate},
	} {
		table := schema.Container{
			Kind: schema.FilePattern, Path: []string{"t", "iceberg", ""}, Files: []schema.File{{Path: c.first}, {Path: c.second}},
		}
		if got := load.KindOfFiles(table); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
