package containers

import (
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/store"
)

// FieldChange holds what is to change of a field. What is nil stays.
type FieldChange struct {
	Description *string `json:"description,omitempty"`
	// Masked true purges the field's stored values. Only an admin may set it to false.
	Masked *bool `json:"masked,omitempty"`
}

// UpdateField describes, masks or unmasks a field.
func (s *Service) UpdateField(
	ctx context.Context, ref labels.FieldRef, change FieldChange,
) (view labels.Field, err error) {
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		c, field, err := labels.FindField(ctx, q, auth.Editor, ref)
		if err != nil {
			return err
		}
		if _, err := s.ChangeField(ctx, q, c, field, change); err != nil {
			return err
		}
		definition, err := labels.KnownFields(ctx, q, c.ID)
		if err != nil {
			return err
		}
		described, _ := definition.Field(field) // a member that is not listed has only its name
		described.Name = field
		onlyField := schema.Container{Fields: []schema.Field{described}}
		if view, err = lists.First(labels.Fields(ctx, q, c, onlyField)); err != nil {
			return err
		}
		if change.Masked != nil && !*change.Masked && view.Masked {
			return problem.New(problem.Conflict, "%q would stay masked, because %s", field, view.MaskedBecause).
				WithCure("change that first")
		}
		return purge.RequireConfirmed(ctx)
	})
	return view, err
}

// ChangeField stores a change of a field, by its stored name, and reports whether anything differs.
func (s *Service) ChangeField(
	ctx context.Context, q *store.Queries, c store.Container, field string, change FieldChange,
) (changed bool, err error) {
	note, err := q.FieldNote(ctx, c.ID, field)
	if err != nil {
		return false, err
	}
	action, formerDescription := "field.update", note.Description
	switch {
	case change.Masked != nil && (note.Masked == nil || *note.Masked != *change.Masked):
		note.Masked, action = change.Masked, "field.mask"
		if !*change.Masked {
			action, err = "field.unmask", auth.Require(ctx, auth.Admin, c.DatastoreID)
		}
	case change.Description == nil || *change.Description == note.Description:
		return false, nil
	}
	if ptr.Assign(&note.Description, change.Description); err == nil {
		err = validate.Text("description", note.Description)
	}
	if err == nil {
		err = q.SaveFieldNote(ctx, note)
	}
	if err == nil && action == "field.mask" {
		err = s.Purger.AfterMasking(ctx, q, labels.OnField(c, field))
	}
	if err == nil && action == "field.unmask" {
		err = s.Purger.Refresh(ctx, q, c.DatastoreID)
	}
	if err != nil {
		return false, err
	}
	var changes auth.Changes
	changes.Add("description", formerDescription, note.Description)
	return true, auth.AuditIn(ctx, q, c.DatastoreID, action, c.Name+"."+field, changes)
}
