package store

import "context"

// Tag is a label of the workspace.
type Tag struct {
	ID   int64  `db:"id" json:"id"`
	Name string `db:"name" json:"name"`
	// Color is written #rrggbb.
	Color       string `db:"color" json:"color"`
	Description string `db:"description" json:"description"`
	// Sensitive masks every field that has or inherits the tag.
	Sensitive bool `db:"sensitive" json:"sensitive"`
}

// Tagging puts a tag on the narrowest thing that it names: a check, a field, a container or a datastore.
type Tagging struct {
	TagID       int64  `db:"tag_id"`
	DatastoreID int64  `db:"datastore_id"`
	ContainerID int64  `db:"container_id,null"`
	Field       string `db:"field"`
	CheckID     int64  `db:"check_id,null"`
	// Owner is the id of the checks file that put it there, if one did.
	Owner string `db:"owner"`
}

// SaveTag adds a tag, setting its id, or replaces the one that has its id.
func (q *Queries) SaveTag(ctx context.Context, tag *Tag) error {
	if tag.ID == 0 {
		return insert(ctx, q, "tags", tag)
	}
	return update(ctx, q, "tags", *tag)
}

// DeleteTag removes a tag from the workspace and from all that has it.
func (q *Queries) DeleteTag(ctx context.Context, id int64) error {
	return q.exec(ctx, `DELETE FROM tags WHERE id = ?`, id)
}

// Tag finds a tag by id.
func (q *Queries) Tag(ctx context.Context, id int64) (Tag, error) {
	return byID[Tag](ctx, q, "tags", "tag", id)
}

// Tags gives every tag, by name.
func (q *Queries) Tags(ctx context.Context) ([]Tag, error) {
	return all[Tag](ctx, q, `SELECT * FROM tags ORDER BY name`)
}

func (t Tagging) selection() selection {
	s := selection{from: "taggings"}
	s.where(`tag_id = ? AND datastore_id = ? AND field = ?`, t.TagID, t.DatastoreID, t.Field)
	s.whereIf(t.ContainerID == 0, `container_id IS NULL`)
	s.whereIf(t.ContainerID != 0, `container_id = ?`, t.ContainerID)
	s.where(`coalesce(check_id, 0) = ?`, t.CheckID)
	return s
}

// AddTagging puts a tag on something, and reports whether it was not there before.
func (q *Queries) AddTagging(ctx context.Context, t Tagging) (bool, error) {
	s := t.selection()
	if _, found, err := find[int64](ctx, q, `SELECT tag_id`+s.String(), s.args...); err != nil || found {
		return false, err
	}
	return true, insert(ctx, q, "taggings", &t)
}

// RemoveTagging takes a tag off something, and reports whether it was there.
func (q *Queries) RemoveTagging(ctx context.Context, t Tagging) (bool, error) {
	s := t.selection()
	removed, err := q.affect(ctx, `DELETE`+s.String(), s.args...)
	return removed > 0, err
}

// NamedTagging is a tagging with its tag's name.
type NamedTagging struct {
	Tagging
	Name string `db:"name"`
}

// TaggingsOwnedBy gives the taggings that a checks file made in a datastore.
func (q *Queries) TaggingsOwnedBy(ctx context.Context, datastoreID int64, owner string) ([]NamedTagging, error) {
	return all[NamedTagging](ctx, q, `SELECT t.*, tags.name FROM taggings t JOIN tags ON tags.id = t.tag_id
		WHERE t.datastore_id = ? AND t.owner = ?`, datastoreID, owner)
}

// TaggingsOn gives the taggings of every datastore itself, and of these containers and all that is in them.
func (q *Queries) TaggingsOn(ctx context.Context, containerIDs ...int64) ([]Tagging, error) {
	outer, err := all[Tagging](ctx, q, `SELECT * FROM taggings WHERE container_id IS NULL`)
	if err != nil {
		return nil, err
	}
	inner, err := allIn[Tagging](ctx, q, `SELECT * FROM taggings WHERE container_id IN (?)`, distinct(containerIDs))
	return append(outer, inner...), err
}

// TaggingsWith gives every use of a tag.
func (q *Queries) TaggingsWith(ctx context.Context, tagID int64) ([]Tagging, error) {
	return all[Tagging](ctx, q, `SELECT * FROM taggings WHERE tag_id = ?`, tagID)
}

// datastoresTagged gives the ids of the datastores that have a tag themselves.
func (q *Queries) datastoresTagged(ctx context.Context, tagID int64) ([]int64, error) {
	query := `SELECT datastore_id FROM taggings` + q.indexHint("taggings_by_container") +
		` WHERE tag_id = ? AND container_id IS NULL`
	return all[int64](ctx, q, query, tagID)
}
