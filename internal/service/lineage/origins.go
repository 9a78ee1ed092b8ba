package lineage

import (
	"slices"
	"strings"

	sqllineage "github.com/assay-dq/assay/internal/sql/lineage"
)

// Field is a field of a container.
type Field = sqllineage.Field

// Origins holds the fields upstream that a field may be computed from. A field maps to true where a query or a like
// name shows that it is, and to false where it is merely read on the way.
type Origins map[Field]bool

// Origins follows a field upstream through any number of containers. The empty name stands for the container's
// rows, which depend on every field that is read.
func (g *Graph) Origins(field Field) Origins {
	if known, done := g.origins[field]; done {
		return known
	}
	g.origins[field] = nil // names that are not qualified can make views seem to read each other
	direct := g.queries.Origin(field)
	fields, sure := direct.Fields, direct.Exact
	if !sure && field.Name != "" {
		if alike := namesakes(field.Name, fields); len(alike) > 0 {
			fields, sure = alike, true
		}
	}
	found := Origins{}
	for _, from := range fields {
		found[from] = found[from] || sure
		for further, alsoSure := range g.Origins(from) {
			found[further] = found[further] || sure && alsoSure
		}
	}
	if field.Name == "" {
		for _, input := range g.inputs[field.Container] {
			for further := range g.Origins(Field{Container: input}) {
				found[further] = false
			}
		}
	}
	g.origins[field] = found
	return found
}

// namesakes picks the fields that have the name, or else those whose name is part of it: total_amount is taken to
// come from amount, and customer_email from email.
func namesakes(name string, fields []Field) []Field {
	same := slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !strings.EqualFold(f.Name, name) })
	if len(same) > 0 {
		return same
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool {
		return !strings.Contains("_"+strings.ToLower(name)+"_", "_"+strings.ToLower(f.Name)+"_")
	})
}
