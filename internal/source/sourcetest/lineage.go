package sourcetest

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/lineage"
)

// Origins spells where each field of a listed view comes from, as in "pay < staff.salary". A ? stands for the unknown.
func Origins(listed map[string]schema.Container, view string) string {
	graph := lineage.NewGraph(slices.Collect(maps.Values(listed)))
	var fields []string
	for _, name := range listed[view].FieldNames() {
		origin, text := graph.Origin(lineage.Field{Container: view, Name: name}), name+" <"
		for _, from := range origin.Fields {
			text += " " + from.Container + "." + from.Name
		}
		if !origin.Complete {
			text += " ?"
		}
		fields = append(fields, text)
	}
	return strings.Join(fields, "; ")
}
