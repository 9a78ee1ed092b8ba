package labels

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// Gate gives what masks the values of a container of d.
func (l *Index) Gate(d store.Datastore, c store.Container) *mask.Gate {
	policy := mask.Policy{
		All:    d.Options.Sensitive || slices.ContainsFunc(l.OfContainer(c), isSensitive),
		Masked: slices.Clone(l.sensitive[c.ID]),
	}
	for _, note := range l.notes[c.ID] {
		switch {
		case note.Masked != nil && !*note.Masked:
			policy.Unmasked = append(policy.Unmasked, note.Name)
		case note.Masked != nil || note.Holds != "" || note.Inherited != "":
			policy.Masked = append(policy.Masked, note.Name)
		}
	}
	return mask.New(policy)
}

// Gate reads the gate of one container as it is now.
func Gate(ctx context.Context, q *store.Queries, c store.Container) (*mask.Gate, error) {
	d, err := q.Datastore(ctx, c.DatastoreID)
	if err != nil {
		return nil, err
	}
	l, err := Load(ctx, q, c.ID)
	if err != nil {
		return nil, err
	}
	return WithInputs(ctx, q, c, l.Gate(d, c))
}

// WithInputs completes the gate of a container that a query defines. Its errors may quote any field that it
// reads, also one that it does not show, so they are shaped if the datastore has a masked field.
func WithInputs(ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate) (*mask.Gate, error) {
	if !IsDerived(c) {
		return gate, nil
	}
	masking, err := q.MaskingContainers(ctx, c.DatastoreID, 1)
	if len(masking) > 0 {
		gate = gate.Indirect()
	}
	return gate, err
}

// IsDerived reports whether a query defines the container.
func IsDerived(c store.Container) bool { return c.Kind == schema.View || c.Kind == schema.Computed }

// MasksMoreInErrors reports whether the current gate hides values in error messages that the earlier one let through.
func MasksMoreInErrors(current, earlier *mask.Gate) bool {
	return current.ShapesMessages(nil) && !earlier.ShapesMessages(nil)
}

// ManualGate is Gate without the masks that a profile set by finding personal data, and those that are inherited.
func (l *Index) ManualGate(d store.Datastore, c store.Container) *mask.Gate {
	isAutomatic := func(note store.FieldNote) bool { return note.Masked == nil }
	manual := *l
	manual.notes = map[int64][]store.FieldNote{c.ID: slices.DeleteFunc(slices.Clone(l.notes[c.ID]), isAutomatic)}
	return manual.Gate(d, c)
}
