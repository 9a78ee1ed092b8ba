package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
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

// FieldChange holds what is to change of a field. What is nil stays.
type FieldChange struct {
	Description *string `json:"description,omitempty"`
	// Masked true purges the field's stored values. False takes an admin.
	Masked *bool `json:"masked,omitempty"`
}

func viewFields(ctx context.Context, q *store.Queries, c store.Container, definition schema.Container) ([]Field, error) {
	d, err := q.Datastore(ctx, c.DatastoreID)
	if err != nil {
		return nil, err
	}
	labels, err := labelsOn(ctx, q, c.ID)
	if err != nil {
		return nil, err
	}
	gate := labels.gate(d, c)
	return lists.Map(withMissing(definition, labels.notes[c.ID]).Fields, func(field schema.Field) Field {
		note := labels.note(c.ID, field.Name)
		view := Field{
			Field: field, Description: note.Description, Missing: note.Missing != nil, Masked: gate.Masked(field.Name),
			Holds: note.Holds, Tags: labels.ofField(c, field.Name),
		}
		if view.Masked {
			view.MaskedBecause = maskingReason(d, note, view.Tags)
		}
		return view
	}), nil
}

// withMissing adds to a definition the fields that have gone from it.
func withMissing(definition schema.Container, notes []store.FieldNote) schema.Container {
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
	}
	return "it holds, or is part of, a masked field"
}

// knownFields gives a container's stored definition, with its missing fields.
func knownFields(ctx context.Context, q *store.Queries, containerID int64) (schema.Container, error) {
	definition, err := q.Definition(ctx, containerID)
	if err != nil {
		return definition, err
	}
	notes, err := q.FieldNotes(ctx, containerID)
	return withMissing(definition, notes), err
}

// spellField gives a field's name as its container spells it. A member of a JSON field need not be listed, and
// nothing can be refused of a container that has not been opened yet.
func spellField(c schema.Container, name string) (string, error) {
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
	return "", errUnknown(problem.NotFound, fmt.Sprintf("field %q in %q", name, c.Name), name, c.FieldNames())
}

// fieldFor reads a field's container, on whose datastore the caller has the role, and spells the field.
func fieldFor(ctx context.Context, q *store.Queries, role auth.Role, ref FieldRef) (c store.Container, field string, err error) {
	if c, err = containerFor(ctx, q, role, ref.ContainerID); err != nil {
		return c, "", err
	}
	definition, err := knownFields(ctx, q, c.ID)
	if err != nil {
		return c, "", err
	}
	field, err = spellField(definition, ref.Field)
	return c, field, err
}

// UpdateField describes, masks or unmasks a field.
func (s *Service) UpdateField(ctx context.Context, ref FieldRef, change FieldChange) (view Field, err error) {
	err = s.store.Write(ctx, func(q *store.Queries) error {
		c, field, err := fieldFor(ctx, q, auth.Editor, ref)
		if err != nil {
			return err
		}
		if _, err := s.changeField(ctx, q, c, field, change); err != nil {
			return err
		}
		definition, err := knownFields(ctx, q, c.ID)
		if err != nil {
			return err
		}
		described, _ := definition.Field(field) // a member that is not listed has only its name
		described.Name = field
		if view, err = first(viewFields(ctx, q, c, schema.Container{Fields: []schema.Field{described}})); err != nil {
			return err
		}
		if change.Masked != nil && !*change.Masked && view.Masked {
			return problem.New(problem.Conflict, "%q would stay masked, because %s", field, view.MaskedBecause).WithCure("change that first")
		}
		return nil
	})
	return view, err
}

func (s *Service) changeField(ctx context.Context, q *store.Queries, c store.Container, field string, change FieldChange) (changed bool, err error) {
	note, err := q.FieldNote(ctx, c.ID, field)
	if err != nil {
		return false, err
	}
	action := "field.update"
	switch {
	case change.Masked != nil && (note.Masked == nil || *note.Masked != *change.Masked):
		note.Masked, action = change.Masked, "field.mask"
		if !*change.Masked {
			action, err = "field.unmask", auth.Require(ctx, auth.Admin, c.DatastoreID)
		}
	case change.Description == nil || *change.Description == note.Description:
		return false, nil
	}
	if assign(&note.Description, change.Description); err == nil {
		err = checkText("description", note.Description)
	}
	if err == nil {
		err = q.SaveFieldNote(ctx, note)
	}
	if err == nil && action == "field.mask" {
		err = s.purgeUnder(ctx, q, onField(c, field))
	}
	if err != nil {
		return false, err
	}
	return true, auth.Audit(ctx, q, action, c.Name+"."+field, "")
}
