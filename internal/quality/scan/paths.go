package scan

import (
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
)

// WithPaths masks the folders that a result names, for one that is shown without being stored.
func (r CheckResult) WithPaths(paths *mask.Folders) CheckResult {
	if paths == nil {
		return r
	}
	r.Message, r.SQL = paths.Mask(r.Message), paths.Mask(r.SQL)
	r.Examples = lists.Map(r.Examples, func(example Example) Example {
		example.File = paths.Mask(example.File)
		for i, cell := range example.Row { // a partition's name is a cell
			example.Row[i].Value.Text = paths.Mask(cell.Value.Text)
		}
		return example
	})
	return r
}
