package labels

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Field is a field as people see it.
type Field struct {
	schema.Field
	Description string `json:"description,omitempty"`
	// Missing means that it is gone from the source. Its checks report an error until it returns.
	Missing bool `json:"missing"`
	Masked  bool `json:"masked"`
	// MaskedBecause is the reason, as a clause.
	MaskedBecause string `json:"masked_because,omitempty"`
	// Holds names the kind of personal data that was found in it.
	Holds string   `json:"holds,omitempty"`
	Tags  []TagUse `json:"tags"`
}

// FieldRef names a field of a container.
type FieldRef struct {
	ContainerID int64  `json:"container_id"`
	Field       string `json:"field"`
}

// Fields describes the fields of a definition, followed by those that have gone missing from the container.
func Fields(ctx context.Context, q *store.Queries, c store.Container, definition schema.Container) ([]Field, error) {
	d, err := q.Datastore(ctx, c.DatastoreID)
	if err != nil {
		return nil, err
	}
	index, err := Load(ctx, q, c.ID)
	if err != nil {
		return nil, err
	}
	gate := index.Gate(d, c)
	return lists.Map(WithMissing(definition, index.Notes(c.ID)).Fields, func(field schema.Field) Field {
		note := index.Note(c.ID, field.Name)
		view := Field{
			Field: field, Description: note.Description, Missing: note.Missing != nil, Masked: gate.Masked(field.Name),
			Holds: note.Holds, Tags: index.OfField(c, field.Name),
		}
		if view.Masked {
			view.MaskedBecause = maskingReason(d, note, view.Tags)
		}
		return view
	}), nil
}

// WithMissing adds to a definition the fields that have gone from it.
func WithMissing(definition schema.Container, notes []store.FieldNote) schema.Container {
	definition.Fields = slices.Clone(definition.Fields)
	for _, note := range notes {
		if note.Missing != nil {
			definition.Fields = append(definition.Fields, *note.Missing)
		}
	}
	return definition
}

func maskingReason(d store.Datastore, note store.FieldNote, tags []TagUse) string {
	switch tag := slices.IndexFunc(tags, isSensitive); {
	case d.Options.Sensitive:
		return "its datastore is sensitive"
	case tag >= 0:
		return fmt.Sprintf("its tag %q is sensitive", tags[tag].Name)
	case note.Masked != nil && *note.Masked:
		return "a person masked it"
	case note.Masked == nil && note.Holds != "":
		return fmt.Sprintf("it holds personal data (%s)", note.Holds)
	case note.Masked == nil && note.Inherited != "":
		return note.Inherited
	}
	return "it holds, or is part of, a masked field"
}

// KnownFields gives a container's stored definition, with its missing fields.
func KnownFields(ctx context.Context, q *store.Queries, containerID int64) (schema.Container, error) {
	definition, err := q.Definition(ctx, containerID)
	if err != nil {
		return definition, err
	}
	notes, err := q.FieldNotes(ctx, containerID)
	return WithMissing(definition, notes), err
}

// FieldName gives a field's name as its container spells it. A member of a JSON field need not be listed, and
// nothing can be refused of a container that has not been opened yet.
func FieldName(c schema.Container, name string) (string, error) {
	if field, ok := c.Field(name); ok {
		return field.Name, nil
	}
	for i, r := range name {
		if r != '.' {
			continue
		}
		if holder, ok := c.Field(name[:i]); ok && holder.Type == schema.JSON {
			return holder.Name + name[i:], nil
		}
	}
	if len(c.Fields) == 0 && name != "" {
		return name, nil
	}
	return "", problem.Unknown(problem.NotFound, fmt.Sprintf("field %q in %q", name, c.Name), name, c.FieldNames())
}

// FindField reads a field's container, on whose datastore the caller has the role, and gives the field's stored name.
func FindField(
	ctx context.Context, q *store.Queries, role auth.Role, ref FieldRef,
) (c store.Container, field string, err error) {
	if c, err = access.Container(ctx, q, role, ref.ContainerID); err != nil {
		return c, "", err
	}
	definition, err := KnownFields(ctx, q, c.ID)
	if err != nil {
		return c, "", err
	}
	field, err = FieldName(definition, ref.Field)
	return c, field, err
}
