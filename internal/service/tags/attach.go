package tags

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/store"
)

// TagEdit adds tags to, and removes tags from, any number of things at once. A tag to add that does not exist
// yet is created.
type TagEdit struct {
	Add        []string          `json:"add,omitempty"`
	Remove     []string          `json:"remove,omitempty"`
	Datastores []int64           `json:"datastores,omitempty"`
	Containers []int64           `json:"containers,omitempty"`
	Fields     []labels.FieldRef `json:"fields,omitempty"`
	Checks     []int64           `json:"checks,omitempty"`
}

// Edit makes all of an edit or none of it, and counts the things that changed.
func (s *Service) Edit(ctx context.Context, edit TagEdit) (changed int, err error) {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return 0, err
	}
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		targets, err := edit.targets(ctx, q)
		if err != nil {
			return err
		}
		var retagged []store.Tagging
		for _, target := range targets {
			moved, err := s.Change(ctx, q, target, edit.Add, edit.Remove)
			if err != nil {
				return err
			}
			if moved {
				retagged = append(retagged, target)
			}
		}
		if err := purge.RequireConfirmed(ctx); err != nil {
			return err
		}
		changed = len(retagged)
		return edit.audit(ctx, q, retagged)
	})
	return changed, err
}

// audit writes an entry for each thing whose tags have changed.
func (e TagEdit) audit(ctx context.Context, q *store.Queries, retagged []store.Tagging) error {
	var changes auth.Changes
	if len(e.Add) > 0 {
		changes = append(changes, "add "+strings.Join(e.Add, ", "))
	}
	if len(e.Remove) > 0 {
		changes = append(changes, "remove "+strings.Join(e.Remove, ", "))
	}
	containers, err := q.ContainerNames(ctx, lists.Map(retagged, func(t store.Tagging) int64 { return t.ContainerID }))
	if err != nil {
		return err
	}
	for _, target := range retagged {
		object := "the datastore"
		switch container := containers[target.ContainerID]; {
		case target.CheckID != 0:
			check, err := q.Check(ctx, target.CheckID)
			if err != nil {
				return err
			}
			object = "check " + container + "." + check.Name
		case target.Field != "":
			object = "field " + container + "." + target.Field
		case target.ContainerID != 0:
			object = "container " + container
		}
		if err := auth.AuditIn(ctx, q, target.DatastoreID, "tag.edit", object, changes); err != nil {
			return err
		}
	}
	return nil
}

// targets gives a tagging, without its tag, for each thing that the edit names and that the caller may edit.
func (e TagEdit) targets(ctx context.Context, q *store.Queries) (targets []store.Tagging, err error) {
	for _, id := range e.Datastores {
		if _, err := access.Datastore(ctx, q, auth.Editor, id); err != nil {
			return nil, err
		}
		targets = append(targets, store.Tagging{DatastoreID: id})
	}
	for _, id := range e.Containers {
		c, err := access.Container(ctx, q, auth.Editor, id)
		if err != nil {
			return nil, err
		}
		targets = append(targets, labels.OnField(c, ""))
	}
	for _, ref := range e.Fields {
		c, field, err := labels.FindField(ctx, q, auth.Editor, ref)
		if err != nil {
			return nil, err
		}
		targets = append(targets, labels.OnField(c, field))
	}
	for _, id := range e.Checks {
		check, err := access.Check(ctx, q, auth.Editor, id)
		if err != nil {
			return nil, err
		}
		targets = append(targets, labels.OnCheck(check))
	}
	if len(targets) == 0 || len(e.Add)+len(e.Remove) == 0 {
		return nil, problem.New(problem.Invalid, "there is nothing to tag").
			WithCure("name a tag, and a datastore, container, field or check")
	}
	return targets, nil
}

// Change changes the tags on one target, and reports whether any changed. Adding a sensitive tag purges the
// values that it masks, and only an admin may remove one.
func (s *Service) Change(
	ctx context.Context, q *store.Queries, target store.Tagging, add, remove []string,
) (changed bool, err error) {
	if len(add)+len(remove) == 0 {
		return false, nil
	}
	tags, err := q.Tags(ctx)
	if err != nil {
		return false, err
	}
	for _, name := range remove {
		tag, err := labels.FindTag(tags, name)
		if err != nil {
			return false, err
		}
		target.TagID = tag.ID
		removed, err := q.RemoveTagging(ctx, target)
		if err == nil && removed && tag.Sensitive && target.CheckID == 0 {
			if err = auth.Require(ctx, auth.Admin, target.DatastoreID); err == nil {
				err = s.Purger.Refresh(ctx, q, target.DatastoreID)
			}
		}
		if err != nil {
			return false, err
		}
		changed = changed || removed
	}
	for _, name := range add {
		tag, unknown := labels.FindTag(tags, name)
		if unknown != nil {
			tag = store.Tag{Name: name}
			if err := saveTag(ctx, q, &tag, "tag.create"); err != nil {
				return false, err
			}
			tags = append(tags, tag)
		}
		target.TagID = tag.ID
		added, err := q.AddTagging(ctx, target)
		if err == nil && added && tag.Sensitive {
			err = s.Purger.AfterMasking(ctx, q, target)
		}
		if err != nil {
			return false, err
		}
		changed = changed || added
	}
	return changed, nil
}

// Set turns the tags on a target from those that it had into the wanted ones.
func (s *Service) Set(
	ctx context.Context, q *store.Queries, target store.Tagging, had, wanted []string,
) (changed bool, err error) {
	lacking := func(names, in []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return lists.ContainsFold(in, name) })
	}
	return s.Change(ctx, q, target, lacking(wanted, had), lacking(had, wanted))
}
