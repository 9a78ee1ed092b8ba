package files

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
)

// narrowedPaths gives the files to read of one of a query's inputs, or nil for all. A query that lists some of the
// input's files as its own reads only those.
func narrowedPaths(query, input schema.Container) (paths []string) {
	for _, file := range query.Files {
		if slices.ContainsFunc(input.Files, func(other schema.File) bool { return other.Path == file.Path }) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
