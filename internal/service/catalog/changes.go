package catalog

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

func presenceChanges(before, after store.ContainerStatus) []store.SchemaChange {
	switch {
	case before == "":
		return []store.SchemaChange{{Kind: store.ContainerAdded}}
	case before != store.Inaccessible && after == store.Inaccessible:
		return []store.SchemaChange{{Kind: store.ContainerRemoved}}
	case before == store.Inaccessible && after != store.Inaccessible && after != store.Excluded:
		return []store.SchemaChange{{Kind: store.ContainerReturned}}
	}
	return nil
}

// fieldChanges compares two field lists. The first list that a container has is no change.
func fieldChanges(before, after []schema.Field) (changes []store.SchemaChange) {
	if len(before) == 0 {
		return nil
	}
	was := make(map[string]string, len(before))
	for _, field := range before {
		was[field.Name] = typeText(field)
	}
	for _, field := range after {
		switch old, now := was[field.Name], typeText(field); {
		case old == "":
			changes = append(changes, store.SchemaChange{Kind: store.FieldAdded, Field: field.Name, Now: now})
		case old != now:
			changes = append(changes, store.SchemaChange{
				Kind: store.FieldRetyped, Field: field.Name, Was: old, Now: now,
			})
		}
		delete(was, field.Name)
	}
	for _, field := range before {
		if old := was[field.Name]; old != "" {
			changes = append(changes, store.SchemaChange{Kind: store.FieldRemoved, Field: field.Name, Was: old})
		}
	}
	return changes
}

// typeText spells a field's type for the schema history.
func typeText(field schema.Field) string {
	text := string(field.Type)
	if field.Native != "" && field.Native != text {
		text += " (" + field.Native + ")"
	}
	if !field.Nullable {
		text += " not null"
	}
	return text
}

// recordChange adds to the schema history, and marks a field as missing or as back.
func recordChange(ctx context.Context, q *store.Queries, change store.SchemaChange, before schema.Container) error {
	if err := q.InsertSchemaChange(ctx, &change); err != nil {
		return err
	}
	if change.Kind != store.FieldAdded && change.Kind != store.FieldRemoved {
		return nil
	}
	note, err := q.FieldNote(ctx, change.ContainerID, change.Field)
	if err != nil || change.Kind == store.FieldAdded && note.Missing == nil {
		return err
	}
	note.Missing = nil
	if last, ok := before.Field(change.Field); ok && change.Kind == store.FieldRemoved {
		note.Missing = &last
	}
	return q.SaveFieldNote(ctx, note)
}

func describeChange(change store.SchemaChange) string {
	switch change.Kind {
	case store.ContainerAdded:
		return "new"
	case store.ContainerRemoved:
		return "gone from the source"
	case store.ContainerReturned:
		return "back in the source"
	case store.FieldAdded:
		return "field " + change.Field + " added"
	case store.FieldRemoved:
		return "field " + change.Field + " removed"
	default:
		return fmt.Sprintf("field %s changed from %s to %s", change.Field, change.Was, change.Now)
	}
}
