package increment

import (
	"slices"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/lake"
)

func TestATablesRewrittenFilesMayHoldRowsThatWereRead(t *testing.T) {
	table := lake.ContainerPath("t", lake.Delta)
	for _, c := range []struct {
		path     []string
		now      []schema.File
		overlaps bool
	}{
		{table, []schema.File{{Path: "a"}, {Path: "b"}}, false},
		{table, []schema.File{{Path: "b"}}, true},
		{[]string{"t"}, []schema.File{{Path: "b"}}, false},
	} {
		reader := Reader{Container: schema.Container{Kind: schema.FilePattern, Path: c.path, Files: c.now}}
		window, err := reader.After(t.Context(), Point{Files: map[string]FileMark{"a": {Version: version(schema.File{})}}})
		if err != nil || window.Overlaps != c.overlaps || !slices.Equal(window.Files, []string{"b"}) {
			t.Errorf("%v with %v gave %+v, %v", c.path, c.now, window, err)
		}
	}
}
