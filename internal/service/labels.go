package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// TagUse is a tag as something has it.
type TagUse struct {
	store.Tag
	// Inherited means that it comes from the datastore, the container or a field above.
	Inherited bool `json:"inherited"`
}

// labels holds the tags and field notes of some containers. Inheritance is worked out on reading, so a tag on a
// field reaches the checks that the field already has.
type labels struct {
	tags  map[int64]store.Tag
	on    map[spot][]int64
	notes map[int64][]store.FieldNote
	// sensitive names, for each container, the fields that have a sensitive tag themselves.
	sensitive map[int64][]string
}

// spot is what a tagging is on. Checks spell fields in any letter case, so a field is held in lower case.
type spot struct {
	datastoreID, containerID, checkID int64
	field                             string
}

// labelsOn reads the labels of these containers, of all that is in them, and of every datastore.
func labelsOn(ctx context.Context, q *store.Queries, containerIDs ...int64) (*labels, error) {
	l := &labels{tags: map[int64]store.Tag{}, on: map[spot][]int64{}, notes: map[int64][]store.FieldNote{}, sensitive: map[int64][]string{}}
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
		at := spot{t.DatastoreID, t.ContainerID, t.CheckID, strings.ToLower(t.Field)}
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

// collect gives the tags on own and those inherited from above, by name.
func (l *labels) collect(own spot, above ...spot) []TagUse {
	uses := []TagUse{}
	for i, at := range append([]spot{own}, above...) {
		for _, id := range l.on[at] {
			if !slices.ContainsFunc(uses, func(use TagUse) bool { return use.ID == id }) {
				uses = append(uses, TagUse{l.tags[id], i > 0})
			}
		}
	}
	slices.SortFunc(uses, func(a, b TagUse) int { return cmp.Compare(a.Name, b.Name) })
	return uses
}

func (l *labels) ofDatastore(id int64) []TagUse { return l.collect(spot{datastoreID: id}) }

func (l *labels) ofContainer(c store.Container) []TagUse {
	return l.collect(spot{datastoreID: c.DatastoreID, containerID: c.ID}, spot{datastoreID: c.DatastoreID})
}

func (l *labels) ofField(c store.Container, field string) []TagUse {
	return l.collect(spot{c.DatastoreID, c.ID, 0, strings.ToLower(field)},
		spot{datastoreID: c.DatastoreID, containerID: c.ID}, spot{datastoreID: c.DatastoreID})
}

func (l *labels) ofCheck(c store.Check) []TagUse {
	above := []spot{{datastoreID: c.DatastoreID}, {datastoreID: c.DatastoreID, containerID: c.ContainerID}}
	for _, field := range c.Spec.Judged() {
		above = append(above, spot{c.DatastoreID, c.ContainerID, 0, strings.ToLower(field)})
	}
	return l.collect(spot{datastoreID: c.DatastoreID, containerID: c.ContainerID, checkID: c.ID}, above...)
}

// note gives a field's note, which may say nothing.
func (l *labels) note(containerID int64, field string) store.FieldNote {
	for _, note := range l.notes[containerID] {
		if note.Name == field {
			return note
		}
	}
	return store.FieldNote{ContainerID: containerID, Name: field}
}

// gate masks the values of a container of d.
func (l *labels) gate(d store.Datastore, c store.Container) *mask.Gate {
	policy := mask.Policy{
		All:    d.Options.Sensitive || slices.ContainsFunc(l.ofContainer(c), isSensitive),
		Masked: slices.Clone(l.sensitive[c.ID]),
	}
	for _, note := range l.notes[c.ID] {
		switch {
		case note.Masked != nil && !*note.Masked:
			policy.Unmasked = append(policy.Unmasked, note.Name)
		case note.Masked != nil || note.Holds != "":
			policy.Masked = append(policy.Masked, note.Name)
		}
	}
	return mask.New(policy)
}

// gateOf reads the gate of one container as it is now.
func gateOf(ctx context.Context, q *store.Queries, c store.Container) (*mask.Gate, error) {
	d, err := q.Datastore(ctx, c.DatastoreID)
	if err != nil {
		return nil, err
	}
	l, err := labelsOn(ctx, q, c.ID)
	if err != nil {
		return nil, err
	}
	return withInputs(ctx, q, c, l.gate(d, c))
}

// withInputs completes the gate of a container that a query defines. What that reads is not known, so it may be
// any masked field of the datastore.
func withInputs(ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate) (*mask.Gate, error) {
	if !isDerived(c) {
		return gate, nil
	}
	masking, err := q.MaskingContainers(ctx, c.DatastoreID, 1)
	if len(masking) > 0 {
		gate = gate.Indirect()
	}
	return gate, err
}

func isDerived(c store.Container) bool { return c.Kind == schema.View || c.Kind == schema.Computed }

func isSensitive(use TagUse) bool { return use.Sensitive }

func tagNames(uses []TagUse) []string {
	return lists.Map(uses, func(use TagUse) string { return use.Name })
}

// ownTagNames names the tags that are not inherited.
func ownTagNames(uses []TagUse) []string {
	return tagNames(slices.DeleteFunc(slices.Clone(uses), func(use TagUse) bool { return use.Inherited }))
}
