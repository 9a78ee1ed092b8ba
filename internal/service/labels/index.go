// Package labels reads what people have attached to datastores, containers, fields and checks: tags, descriptions
// and masks. It works out which tags are inherited and which fields are masked.
package labels

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// TagUse is a tag that a datastore, a container, a field or a check has.
type TagUse struct {
	store.Tag
	// Inherited means that it comes from the datastore, the container or a field above.
	Inherited bool `json:"inherited"`
}

// Index holds the tags and field notes of some containers. Inheritance is worked out on reading, so a tag on a
// field reaches the checks that the field already has.
type Index struct {
	tags  map[int64]store.Tag
	on    map[attachment][]int64
	notes map[int64][]store.FieldNote
	// sensitive names, for each container, the fields that have a sensitive tag themselves.
	sensitive map[int64][]string
}

// attachment identifies what a tag is attached to.
// Checks spell fields in any letter case, so a field is held in lower case.
type attachment struct {
	datastoreID, containerID, checkID int64
	field                             string
}

// Load reads the labels of these containers, of all that is in them, and of every datastore.
func Load(ctx context.Context, q *store.Queries, containerIDs ...int64) (*Index, error) {
	l := &Index{
		tags:      map[int64]store.Tag{},
		on:        map[attachment][]int64{},
		notes:     map[int64][]store.FieldNote{},
		sensitive: map[int64][]string{},
	}
	taggings, err := q.TaggingsOn(ctx, containerIDs...)
	if err != nil {
		return nil, err
	}
	tags, err := q.Tags(ctx)
	if err != nil {
		return nil, err
	}
	notes, err := q.FieldNotes(ctx, containerIDs...)
	if err != nil {
		return nil, err
	}
	for _, tag := range tags {
		l.tags[tag.ID] = tag
	}
	for _, t := range taggings {
		at := attachment{t.DatastoreID, t.ContainerID, t.CheckID, strings.ToLower(t.Field)}
		l.on[at] = append(l.on[at], t.TagID)
		if t.Field != "" && l.tags[t.TagID].Sensitive {
			l.sensitive[t.ContainerID] = append(l.sensitive[t.ContainerID], t.Field)
		}
	}
	for _, note := range notes {
		l.notes[note.ContainerID] = append(l.notes[note.ContainerID], note)
	}
	return l, nil
}

// collect gives the tags that own has, and those that it inherits from above, sorted by name.
func (l *Index) collect(own attachment, above ...attachment) []TagUse {
	uses := []TagUse{}
	for i, at := range append([]attachment{own}, above...) {
		for _, id := range l.on[at] {
			if !slices.ContainsFunc(uses, func(use TagUse) bool { return use.ID == id }) {
				uses = append(uses, TagUse{l.tags[id], i > 0})
			}
		}
	}
	slices.SortFunc(uses, func(a, b TagUse) int { return cmp.Compare(a.Name, b.Name) })
	return uses
}

// OfDatastore gives a datastore's tags.
func (l *Index) OfDatastore(id int64) []TagUse { return l.collect(attachment{datastoreID: id}) }

// OfContainer gives a container's tags, its datastore's included.
func (l *Index) OfContainer(c store.Container) []TagUse {
	return l.collect(attachment{datastoreID: c.DatastoreID, containerID: c.ID}, attachment{datastoreID: c.DatastoreID})
}

// OfField gives a field's tags, its container's included.
func (l *Index) OfField(c store.Container, field string) []TagUse {
	return l.collect(attachment{c.DatastoreID, c.ID, 0, strings.ToLower(field)},
		attachment{datastoreID: c.DatastoreID, containerID: c.ID}, attachment{datastoreID: c.DatastoreID})
}

// OfCheck gives a check's tags, those of its container and of the fields that it judges included.
func (l *Index) OfCheck(c store.Check) []TagUse {
	above := []attachment{{datastoreID: c.DatastoreID}, {datastoreID: c.DatastoreID, containerID: c.ContainerID}}
	for _, field := range c.Spec.Judged() {
		above = append(above, attachment{c.DatastoreID, c.ContainerID, 0, strings.ToLower(field)})
	}
	return l.collect(attachment{datastoreID: c.DatastoreID, containerID: c.ContainerID, checkID: c.ID}, above...)
}

// Notes gives what is recorded about a container's fields: descriptions, masks and missing fields.
func (l *Index) Notes(containerID int64) []store.FieldNote { return l.notes[containerID] }

// Note gives one field's note. It is empty if nothing is recorded.
func (l *Index) Note(containerID int64, field string) store.FieldNote {
	for _, note := range l.notes[containerID] {
		if note.Name == field {
			return note
		}
	}
	return store.FieldNote{ContainerID: containerID, Name: field}
}

func isSensitive(use TagUse) bool { return use.Sensitive }

// TagNames names the tags.
func TagNames(uses []TagUse) []string {
	return lists.Map(uses, func(use TagUse) string { return use.Name })
}

// OwnTagNames names the tags that are not inherited.
func OwnTagNames(uses []TagUse) []string {
	return TagNames(slices.DeleteFunc(slices.Clone(uses), func(use TagUse) bool { return use.Inherited }))
}

// FindTag finds a tag by its name, in any letter case.
func FindTag(tags []store.Tag, name string) (store.Tag, error) {
	names := lists.Map(tags, func(tag store.Tag) string { return tag.Name })
	if i := schema.Match(name, names); i >= 0 {
		return tags[i], nil
	}
	return store.Tag{}, problem.Unknown(problem.NotFound, fmt.Sprintf("tag %q", name), name, names)
}

// OnField is a tagging, without its tag, of a field. If field is empty, it is of the container.
func OnField(c store.Container, field string) store.Tagging {
	return store.Tagging{DatastoreID: c.DatastoreID, ContainerID: c.ID, Field: field}
}

// OnCheck is a tagging, without its tag, of a check.
func OnCheck(c store.Check) store.Tagging {
	return store.Tagging{DatastoreID: c.DatastoreID, ContainerID: c.ContainerID, CheckID: c.ID}
}
