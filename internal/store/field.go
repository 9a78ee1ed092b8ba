package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// FieldNote is what is known of a field beyond its definition. Most fields have none.
type FieldNote struct {
	ContainerID int64  `db:"container_id"`
	Name        string `db:"name"`
	Description string `db:"description"`
	// Masked is a person's choice, and nil where nobody has made one.
	Masked *bool `db:"masked"`
	// Holds names the kind of personal data that was found in it.
	Holds string `db:"holds"`
	// Inherited says why it is masked with a field that its view or query reads. A person's choice wins over it.
	Inherited string `db:"inherited"`
	// Missing is its last definition, while it is gone from the source.
	Missing *schema.Field `db:"missing,json"`
}

// SaveFieldNote adds or replaces a field's note.
func (q *Queries) SaveFieldNote(ctx context.Context, note FieldNote) error {
	return upsert(ctx, q, "fields", note, "container_id", "name")
}

// FieldNote gives a field's note, which may say nothing yet.
func (q *Queries) FieldNote(ctx context.Context, containerID int64, name string) (FieldNote, error) {
	note, err := value[FieldNote](ctx, q, `SELECT * FROM fields WHERE container_id = ? AND name = ?`, containerID, name)
	note.ContainerID, note.Name = containerID, name
	return note, err
}

// FieldNotes gives the notes on the fields of containers.
func (q *Queries) FieldNotes(ctx context.Context, containerIDs ...int64) ([]FieldNote, error) {
	return allIn[FieldNote](ctx, q, `SELECT * FROM fields WHERE container_id IN (?) ORDER BY name`, containerIDs)
}

// SchemaChangeKind says what a Sync saw change.
type SchemaChangeKind string

// The kinds of schema change.
const (
	ContainerAdded    SchemaChangeKind = "container_added"
	ContainerRemoved  SchemaChangeKind = "container_removed"
	ContainerReturned SchemaChangeKind = "container_returned"
	FieldAdded        SchemaChangeKind = "field_added"
	FieldRemoved      SchemaChangeKind = "field_removed"
	FieldRetyped      SchemaChangeKind = "field_retyped"
)

// SchemaChange is one entry of a container's schema history.
type SchemaChange struct {
	ID          int64            `db:"id" json:"id"`
	ContainerID int64            `db:"container_id" json:"container_id"`
	At          time.Time        `db:"at" json:"at"`
	Kind        SchemaChangeKind `db:"kind" json:"kind"`
	Field       string           `db:"field" json:"field,omitempty"`
	// Was and Now are the field's type before and after.
	Was string `db:"was" json:"was,omitempty"`
	Now string `db:"now" json:"now,omitempty"`
}

// InsertSchemaChange adds to a container's schema history.
func (q *Queries) InsertSchemaChange(ctx context.Context, change *SchemaChange) error {
	return insert(ctx, q, "schema_changes", change)
}

// SchemaChanges lists a container's schema history, newest first.
func (q *Queries) SchemaChanges(ctx context.Context, containerID int64, page Page) (Listing[SchemaChange], error) {
	s := selection{from: "schema_changes"}
	s.where(`container_id = ?`, containerID)
	return list[SchemaChange](ctx, q, s, "id DESC", page)
}

// MaskingContainers gives the ids of at most so many of a datastore's containers that mask a field, by a note or
// by a sensitive tag. The id 0 stands for such a tag on the datastore.
func (q *Queries) MaskingContainers(ctx context.Context, datastoreID int64, most int) ([]int64, error) {
	return all[int64](ctx, q, `SELECT DISTINCT id FROM (
		SELECT c.id FROM fields f JOIN containers c ON c.id = f.container_id
		WHERE c.datastore_id = ? AND coalesce(f.masked, f.holds <> '')
		UNION ALL
		SELECT coalesce(t.container_id, 0) FROM tags g JOIN taggings t ON t.tag_id = g.id
		WHERE g.sensitive AND t.datastore_id = ? AND t.check_id IS NULL) masking LIMIT ?`,
		datastoreID, datastoreID, most)
}
