package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// inspect opens a listed container and records what it learns, or why it cannot be opened. It completes e in
// place, and does nothing for one that is complete. It must not be called inside a transaction.
func (s *Service) inspect(ctx context.Context, conn *connection, e *entry) error {
	e.inspecting.Lock()
	defer e.inspecting.Unlock()
	switch {
	case e.inspected:
		return nil
	case e.Status == store.Excluded:
		return errExcluded(e.Name)
	case e.Status == store.Inaccessible:
		return problem.New(problem.NotFound, "%s", e.Cause)
	}
	definition, cause := conn.Source.Inspect(ctx, e.Definition)
	seen := sighting{definition: definition, outside: e.Outside, opened: true}
	if cause != nil {
		if ctx.Err() != nil || !isContainerFault(cause) {
			return cause
		}
		gate, err := gateOf(ctx, s.store.Queries, e.Container)
		if err != nil {
			return err
		}
		seen.definition, seen.failure = e.Definition, gate.Message(nil, cause.Error())
		cause = problem.New(problem.CodeOf(cause), "%s", seen.failure)
	}
	if e.differsFrom(seen) {
		if err := s.store.Write(ctx, func(q *store.Queries) error { return s.record(ctx, q, e.DatastoreID, e, seen) }); err != nil {
			return err
		}
	}
	e.Definition, e.inspected = seen.definition, cause == nil
	return cause
}

// isContainerFault tells what is wrong with one container from what is wrong with the connection.
func isContainerFault(err error) bool {
	return !slices.Contains([]problem.Code{problem.Transient, problem.Timeout, problem.Unavailable, problem.Unauthenticated}, problem.CodeOf(err))
}

// differsFrom reports whether a sighting holds anything to record.
func (e *entry) differsFrom(seen sighting) bool {
	c, definition := afterSighting(e.Container, e.Definition, seen, e.SignalMovedAt)
	return !reflect.DeepEqual(c, e.Container) || !sameDefinition(definition, e.Definition)
}

// sameDefinition leaves out the figures that move with the data.
func sameDefinition(a, b schema.Container) bool {
	sameFiles := slices.EqualFunc(a.Files, b.Files, func(x, y schema.File) bool {
		return x.Path == y.Path && x.Size == y.Size && x.Tag == y.Tag && x.Inode == y.Inode && x.Modified.Equal(y.Modified)
	})
	for _, c := range []*schema.Container{&a, &b} {
		c.Files, c.DataSignal, c.EstimatedRows = nil, "", nil
	}
	return sameFiles && reflect.DeepEqual(a, b)
}

// afterSighting gives a container and its definition as they are to be stored.
func afterSighting(c store.Container, stored schema.Container, seen sighting, at time.Time) (store.Container, schema.Container) {
	c.Outside = seen.outside
	if seen.absent != "" {
		c.Status, c.Cause = seen.absent, ""
		if seen.absent == store.Inaccessible {
			c.Cause = fmt.Sprintf("%q is gone from the source; restore it or the right to see it, or forget it with `assay container remove`", c.Name)
		}
		return c, stored
	}
	definition := seen.definition
	if len(definition.Fields) == 0 && (!seen.opened || seen.failure != "") {
		definition.Fields = stored.Fields
	}
	c.Kind, c.LossReported = definition.Kind, false
	c.FieldCount, c.Shape = int64(len(definition.Fields)), shapeOf(definition.Fields)
	if signal := definition.DataSignal; signal != "" && signal != c.DataSignal {
		c.DataSignal, c.SignalMovedAt = signal, at
	}
	if !c.IdentifierChosen {
		c.Identifier = proposeIdentifier(definition.Fields)
	}
	// A listing cannot clear what only opening the container found.
	stillUnloadable := c.Status == store.Unloadable && !seen.opened && stored.Unloadable == ""
	switch cause := cmp.Or(seen.failure, definition.Unloadable); {
	case cause != "":
		c.Status, c.Cause = store.Unloadable, cause
	case !stillUnloadable:
		c.Status, c.Cause = c.OpenStatus(), ""
	}
	return c, definition
}

// shapeOf is a digest of the fields' names, types and nullability.
func shapeOf(fields []schema.Field) string {
	if len(fields) == 0 {
		return ""
	}
	digest := sha256.New()
	for _, field := range fields {
		digest.Write([]byte(field.Name + "\x00" + typeText(field) + "\x00"))
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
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

// record stores a sighting and brings e up to date. It reads the container again, because another run may have
// recorded the same change since e was read.
func (s *Service) record(ctx context.Context, q *store.Queries, datastoreID int64, e *entry, seen sighting) error {
	at, name := s.now(), cmp.Or(e.Name, seen.definition.Name)
	before, found, err := q.ContainerByName(ctx, datastoreID, name)
	if err != nil {
		return err
	}
	var stored schema.Container
	switch {
	case found:
		if stored, err = q.Definition(ctx, before.ID); err != nil {
			return err
		}
	case seen.absent != "": // it has been removed meanwhile
		e.Status = store.Excluded
		return nil
	default:
		before = store.Container{DatastoreID: datastoreID, Name: name, CreatedAt: at}
	}
	c, definition := afterSighting(before, stored, seen, at)
	if found {
		err = q.UpdateContainerSync(ctx, c)
	} else {
		err = q.InsertContainer(ctx, &c)
	}
	if err == nil && !sameDefinition(definition, stored) {
		if err = q.SaveDefinition(ctx, c.ID, definition); err == nil && c.Kind == schema.Computed {
			err = s.maskComputed(ctx, q, c)
		}
	}
	if err == nil && (before.Status == store.Excluded) != (c.Status == store.Excluded) {
		if err = q.RollUp(ctx, c.ID, at); err == nil {
			c, err = q.Container(ctx, c.ID)
		}
	}
	if err != nil {
		return err
	}
	changes := append(presenceChanges(before.Status, c.Status), fieldChanges(stored.Fields, definition.Fields)...)
	for _, change := range changes {
		change.ContainerID, change.At = c.ID, at
		if err := recordChange(ctx, q, change, stored); err != nil {
			return err
		}
		e.Changes = append(e.Changes, describeChange(change))
	}
	if e.Container = c; seen.absent == "" {
		e.Definition = seen.definition
	}
	return nil
}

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
			changes = append(changes, store.SchemaChange{Kind: store.FieldRetyped, Field: field.Name, Was: old, Now: now})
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
