package scan

import (
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
)

// requireUTF8 fails if bytes were replaced in one of the fields, or in any if none is named. Such text can be neither
// copied nor compared, since different bytes have become the same character.
func requireUTF8(container schema.Container, relation *source.Relation, fields []string) error {
	if relation.NotUTF8 == nil {
		return nil
	}
	for _, name := range container.FieldNames() {
		if relation.NotUTF8(name) && (len(fields) == 0 || lists.ContainsFold(fields, name)) {
			return problem.New(problem.Unreadable,
				"the field %q of %s has text that is not UTF-8", name, container.Name).
				WithCure("convert it, or use a view that has it as hex(...)")
		}
	}
	return nil
}

// requireComparable fails if a comparison of these fields may have missed a difference.
func requireComparable(reads []*reading, fields []string) error {
	for _, read := range reads {
		if read.opened == nil {
			continue
		}
		if err := requireUTF8(read.target.Container, read.opened.Relation, fields); err != nil {
			return err
		}
	}
	return nil
}
