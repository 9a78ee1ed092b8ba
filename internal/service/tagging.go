package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// FieldRef names a field of a container.
type FieldRef struct {
	ContainerID int64  `json:"container_id"`
	Field       string `json:"field"`
}

// TagEdit adds tags to, and removes tags from, any number of things at once. A tag to add that does not exist
// yet is created.
type TagEdit struct {
	Add        []string   `json:"add,omitempty"`
	Remove     []string   `json:"remove,omitempty"`
	Datastores []int64    `json:"datastores,omitempty"`
	Containers []int64    `json:"containers,omitempty"`
	Fields     []FieldRef `json:"fields,omitempty"`
	Checks     []int64    `json:"checks,omitempty"`
}

// EditTags makes all of an edit or none of it, and counts the things that changed.
func (s *Service) EditTags(ctx context.Context, edit TagEdit) (changed int, err error) {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return 0, err
	}
	err = s.store.Write(ctx, func(q *store.Queries) error {
		places, err := edit.places(ctx, q)
		if err != nil {
			return err
		}
		for _, place := range places {
			moved, err := s.retag(ctx, q, place, edit.Add, edit.Remove)
			if err != nil {
				return err
			}
			if moved {
				changed++
			}
		}
		return auth.Audit(ctx, q, "tag.edit", fmt.Sprintf("%d of %d things", changed, len(places)), fmt.Sprintf("add %q, remove %q", edit.Add, edit.Remove))
	})
	return changed, err
}

// places gives a tagging, short of its tag, for each thing that the edit names and that the caller may edit.
func (e TagEdit) places(ctx context.Context, q *store.Queries) (places []store.Tagging, err error) {
	for _, id := range e.Datastores {
		if _, err := datastoreFor(ctx, q, auth.Editor, id); err != nil {
			return nil, err
		}
		places = append(places, store.Tagging{DatastoreID: id})
	}
	for _, id := range e.Containers {
		c, err := containerFor(ctx, q, auth.Editor, id)
		if err != nil {
			return nil, err
		}
		places = append(places, onField(c, ""))
	}
	for _, ref := range e.Fields {
		c, field, err := fieldFor(ctx, q, auth.Editor, ref)
		if err != nil {
			return nil, err
		}
		places = append(places, onField(c, field))
	}
	for _, id := range e.Checks {
		check, err := checkFor(ctx, q, auth.Editor, id)
		if err != nil {
			return nil, err
		}
		places = append(places, onCheck(check))
	}
	if len(places) == 0 || len(e.Add)+len(e.Remove) == 0 {
		return nil, problem.New(problem.Invalid, "there is nothing to tag").WithCure("name a tag, and a datastore, container, field or check")
	}
	return places, nil
}

// onField is the place of a field's tags, or of the container's when field is empty.
func onField(c store.Container, field string) store.Tagging {
	return store.Tagging{DatastoreID: c.DatastoreID, ContainerID: c.ID, Field: field}
}

func onCheck(c store.Check) store.Tagging {
	return store.Tagging{DatastoreID: c.DatastoreID, ContainerID: c.ContainerID, CheckID: c.ID}
}

// retag changes the tags on one place, and reports whether any changed. A sensitive tag purges what it comes to
// mask, and only an admin takes one off.
func (s *Service) retag(ctx context.Context, q *store.Queries, place store.Tagging, add, remove []string) (changed bool, err error) {
	if len(add)+len(remove) == 0 {
		return false, nil
	}
	tags, err := q.Tags(ctx)
	if err != nil {
		return false, err
	}
	for _, name := range remove {
		tag, err := tagNamed(tags, name)
		if err != nil {
			return false, err
		}
		place.TagID = tag.ID
		removed, err := q.RemoveTagging(ctx, place)
		if err == nil && removed && tag.Sensitive && place.CheckID == 0 {
			err = auth.Require(ctx, auth.Admin, place.DatastoreID)
		}
		if err != nil {
			return false, err
		}
		changed = changed || removed
	}
	for _, name := range add {
		tag, unknown := tagNamed(tags, name)
		if unknown != nil {
			tag = store.Tag{Name: name}
			if err := saveTag(ctx, q, &tag, "tag.create"); err != nil {
				return false, err
			}
			tags = append(tags, tag)
		}
		place.TagID = tag.ID
		added, err := q.AddTagging(ctx, place)
		if err == nil && added && tag.Sensitive {
			err = s.purgeUnder(ctx, q, place)
		}
		if err != nil {
			return false, err
		}
		changed = changed || added
	}
	return changed, nil
}

// setTags turns the tags on a place from had into wanted.
func (s *Service) setTags(ctx context.Context, q *store.Queries, place store.Tagging, had, wanted []string) (changed bool, err error) {
	lacking := func(names, in []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return hasFold(in, name) })
	}
	return s.retag(ctx, q, place, lacking(wanted, had), lacking(had, wanted))
}
