package catalog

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
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/store"
)

// Inspect opens a listed container and records what it learns, or why it cannot be opened. It completes e in
// place, and does nothing for one that is complete. It must not be called inside a transaction.
func (s *Syncer) Inspect(ctx context.Context, conn *connection.Conn, e *Entry) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.inspected:
		return nil
	case e.Status == store.Excluded:
		return ErrExcluded(e.Name)
	case e.Status == store.Inaccessible:
		return problem.New(problem.NotFound, "%s", e.Cause)
	}
	listed := e.Definition
	schemas := conn.Datastore.Options.Schemas
	if listed.Kind == schema.Computed && len(listed.Path) == 0 && len(schemas) > 0 {
		listed.Path = schemas[:1]
	}
	definition, cause := conn.Source.Inspect(ctx, listed)
	seen := observation{definition: definition, outside: e.Outside, opened: true}
	if cause != nil {
		if ctx.Err() != nil || !IsContainerFault(cause) {
			return cause
		}
		gate, err := labels.Gate(ctx, s.Store.Queries, e.Container)
		if err != nil {
			return err
		}
		cause = s.Purger.MaskOpenError(e.Definition, gate, gate.Problem(cause))
		seen.definition, seen.failure = e.Definition, cause.Error()
	}
	if e.differsFrom(seen) {
		record := func(q *store.Queries) error { return s.recordAll(ctx, q, e.DatastoreID, syncStep{e, seen}) }
		if err := s.Store.Write(ctx, record); err != nil {
			return err
		}
	}
	e.Definition, e.inspected = seen.definition, cause == nil
	return cause
}

// IsContainerFault reports whether an error lies with one container, and not with the connection.
func IsContainerFault(err error) bool {
	connectionFaults := []problem.Code{problem.Transient, problem.Timeout, problem.Unavailable, problem.Unauthenticated}
	return !slices.Contains(connectionFaults, problem.CodeOf(err))
}

// differsFrom reports whether an observation holds anything to record.
func (e *Entry) differsFrom(seen observation) bool {
	c, definition := applyObservation(e.Container, e.Definition, seen, e.SignalMovedAt)
	return !reflect.DeepEqual(c, e.Container) || !sameDefinition(definition, e.Definition) ||
		seen.opened && e.Query != e.inspectedQuery
}

// sameDefinition compares two definitions, apart from the figures that move with the data.
func sameDefinition(a, b schema.Container) bool {
	sameFiles := slices.EqualFunc(a.Files, b.Files, func(x, y schema.File) bool {
		return x.Path == y.Path && x.Size == y.Size && x.Tag == y.Tag && x.Inode == y.Inode &&
			x.Modified.Equal(y.Modified)
	})
	for _, c := range []*schema.Container{&a, &b} {
		c.Files, c.DataSignal, c.EstimatedRows = nil, "", nil
	}
	return sameFiles && reflect.DeepEqual(a, b)
}

// applyObservation gives a container and its definition as they are to be stored.
func applyObservation(
	c store.Container, stored schema.Container, seen observation, at time.Time,
) (store.Container, schema.Container) {
	c.Outside = seen.outside
	if seen.absent != "" {
		c.Status, c.Cause = seen.absent, ""
		if seen.absent == store.Inaccessible {
			c.Cause = fmt.Sprintf("%q is gone from the source; restore it or the right to see it, "+
				"forget it with `assay container remove`, or leave it out with --exclude", c.Name)
		}
		return c, stored
	}
	definition := seen.definition
	if len(definition.Fields) == 0 && (!seen.opened || seen.failure != "") {
		definition.Fields = stored.Fields
	}
	c.Kind, c.LossReported = definition.Kind, false
	c.FieldCount, c.Shape = int64(len(definition.Fields)), fieldsDigest(definition.Fields)
	if signal := definition.DataSignal; signal != "" && signal != c.DataSignal {
		c.DataSignal, c.SignalMovedAt = signal, at
	}
	if !c.IdentifierChosen {
		c.Identifier = ProposeIdentifier(definition.Fields)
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

// fieldsDigest is a digest of the fields' names, types and nullability.
func fieldsDigest(fields []schema.Field) string {
	if len(fields) == 0 {
		return ""
	}
	digest := sha256.New()
	for _, field := range fields {
		digest.Write([]byte(field.Name + "\x00" + typeText(field) + "\x00"))
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

// recordAll records observations, and passes masks on to the views if a definition has changed.
func (s *Syncer) recordAll(ctx context.Context, q *store.Queries, datastoreID int64, steps ...syncStep) error {
	redefined := false
	for _, step := range steps {
		before := step.entry.Definition
		if err := s.record(ctx, q, datastoreID, step.entry, step.observation); err != nil {
			return err
		}
		after := step.entry.Definition
		redefined = redefined || after.Kind == schema.Computed || after.Kind != before.Kind ||
			!slices.Equal(before.Ancestors, after.Ancestors) || !slices.Equal(before.Overloads, after.Overloads) ||
			!slices.Equal(before.FieldNames(), after.FieldNames()) || !reflect.DeepEqual(before.Lineage, after.Lineage)
	}
	if !redefined {
		return nil
	}
	ctx, report := purge.Track(ctx, true)
	err := s.Purger.Refresh(ctx, q, datastoreID)
	for _, step := range steps {
		if clause := report.ClauseOn(step.entry.Name); clause != "" {
			step.entry.Changes = append(step.entry.Changes, "it reads a masked field, so "+clause)
		}
	}
	return err
}

// record stores an observation and brings e up to date. It reads the container again, because another run may have
// recorded the same change since e was read.
func (s *Syncer) record(ctx context.Context, q *store.Queries, datastoreID int64, e *Entry, seen observation) error {
	at, name := s.Now(), cmp.Or(e.Name, seen.definition.Name)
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
		stored = s.Purger.Unseal(stored)
	case seen.absent != "": // it has been removed meanwhile
		e.Status = store.Excluded
		return nil
	default:
		before = store.Container{DatastoreID: datastoreID, Name: name, CreatedAt: at}
	}
	c, definition := applyObservation(before, stored, seen, at)
	if found {
		err = q.UpdateContainerSync(ctx, c)
	} else {
		err = q.InsertContainer(ctx, &c)
	}
	if err == nil && !sameDefinition(definition, stored) {
		err = s.Purger.SaveDefinition(ctx, q, c, definition)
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
	if seen.opened {
		e.inspectedQuery = definition.Query
	}
	return nil
}
