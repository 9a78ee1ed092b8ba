// Package tags manages the workspace's tags, and attaches them to datastores, containers, fields and checks.
package tags

import (
	"cmp"
	"context"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/renames"
	"github.com/assay-dq/assay/internal/store"
)

// Service manages tags.
type Service struct {
	Store  *store.Store
	Purger *purge.Purger
}

// NewTag describes a tag to create.
type NewTag struct {
	Name string `json:"name"`
	// Color is #rrggbb or one of the names in Colors. By default it follows from the name.
	Color       string `json:"color,omitempty"`
	Description string `json:"description,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
}

// TagChange holds what is to change of a tag. What is nil stays.
type TagChange struct {
	Name        *string `json:"name,omitempty"`
	Color       *string `json:"color,omitempty"`
	Description *string `json:"description,omitempty"`
	Sensitive   *bool   `json:"sensitive,omitempty"`
}

// Color is a colour that has a name.
type Color struct{ Name, Hex string }

// Colors lists the colours that tags get by default.
func Colors() []Color {
	return []Color{
		{"blue", "#3b7ddd"}, {"teal", "#14958f"}, {"green", "#3f9b4b"}, {"yellow", "#b8860b"}, {"orange", "#d9730d"},
		{"red", "#d1453b"}, {"pink", "#c94f97"}, {"purple", "#8659d6"}, {"gray", "#6b7785"},
	}
}

// List lists every tag of the workspace, by name.
func (s *Service) List(ctx context.Context) ([]store.Tag, error) {
	if err := auth.RequireAny(ctx, auth.Viewer); err != nil {
		return nil, err
	}
	return s.Store.Tags(ctx)
}

// Find finds a tag by its name.
func (s *Service) Find(ctx context.Context, name string) (store.Tag, error) {
	tags, err := s.List(ctx)
	if err != nil {
		return store.Tag{}, err
	}
	return labels.FindTag(tags, name)
}

// Create adds a tag to the workspace.
func (s *Service) Create(ctx context.Context, wanted NewTag) (store.Tag, error) {
	tag := store.Tag{
		Name: wanted.Name, Color: wanted.Color, Description: wanted.Description, Sensitive: wanted.Sensitive,
	}
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return store.Tag{}, err
	}
	err := s.Store.Write(ctx, func(q *store.Queries) error { return saveTag(ctx, q, &tag, "tag.create") })
	return tag, err
}

func saveTag(ctx context.Context, q *store.Queries, tag *store.Tag, action string) error {
	tags, err := q.Tags(ctx)
	if err != nil {
		return err
	}
	if twin, err := labels.FindTag(tags, tag.Name); err == nil && twin.ID != tag.ID {
		return problem.New(problem.Conflict, "there is already a tag named %q", twin.Name).
			WithCure("use that one, or choose another name")
	}
	if tag.Color, err = colorOf(tag.Color, tag.Name); err != nil {
		return err
	}
	if err := cmp.Or(validate.Name("tag", tag.Name), validate.Text("description", tag.Description)); err != nil {
		return err
	}
	if err := q.SaveTag(ctx, tag); err != nil {
		return err
	}
	var detail string
	if i := slices.IndexFunc(tags, func(stored store.Tag) bool { return stored.ID == tag.ID }); i >= 0 {
		var changes auth.Changes
		changes.Add("", tags[i], *tag)
		detail = changes.String()
	}
	return auth.Audit(ctx, q, action, tag.Name, detail)
}

// colorOf reads a colour. Without one, a tag's name picks it.
func colorOf(color, tag string) (string, error) {
	colors, color := Colors(), strings.ToLower(color)
	if color == "" {
		return colors[crc32.ChecksumIEEE([]byte(tag))%uint32(len(colors))].Hex, nil
	}
	names := lists.Map(colors, func(c Color) string { return c.Name })
	if i := slices.Index(names, color); i >= 0 {
		return colors[i].Hex, nil
	}
	if rgb, err := hex.DecodeString(strings.TrimPrefix(color, "#")); err == nil && len(rgb) == 3 {
		return "#" + hex.EncodeToString(rgb), nil
	}
	return "", problem.New(problem.Invalid, "%q is not a colour", color).
		WithCure("write #rrggbb, or one of %s", strings.Join(names, ", "))
}

// Update changes a tag. Making it sensitive purges the stored values of all that has it.
func (s *Service) Update(ctx context.Context, id int64, change TagChange) (tag store.Tag, err error) {
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		if tag, err = tagFor(ctx, q, id, change.Sensitive != nil && !*change.Sensitive); err != nil {
			return err
		}
		wasSensitive := tag.Sensitive
		formerName := tag.Name
		ptr.Assign(&tag.Name, change.Name)
		if err := renames.Tag(ctx, q, formerName, tag.Name); err != nil {
			return err
		}
		ptr.Assign(&tag.Color, change.Color)
		ptr.Assign(&tag.Description, change.Description)
		ptr.Assign(&tag.Sensitive, change.Sensitive)
		if err := saveTag(ctx, q, &tag, "tag.update"); err != nil || wasSensitive == tag.Sensitive {
			return err
		}
		uses, err := q.TaggingsWith(ctx, id)
		if err != nil {
			return err
		}
		if wasSensitive {
			return s.afterUnmasking(ctx, q, uses)
		}
		if err := s.Purger.AfterMasking(ctx, q, uses...); err != nil {
			return err
		}
		return purge.RequireConfirmed(ctx)
	})
	return tag, err
}

// Delete removes a tag from the workspace and from all that has it.
func (s *Service) Delete(ctx context.Context, id int64) error {
	return s.Store.Write(ctx, func(q *store.Queries) error {
		tag, err := tagFor(ctx, q, id, true)
		if err != nil {
			return err
		}
		uses, err := q.TaggingsWith(ctx, id)
		if err != nil {
			return err
		}
		if err = q.DeleteTag(ctx, id); err == nil && tag.Sensitive {
			err = s.afterUnmasking(ctx, q, uses)
		}
		if err != nil {
			return err
		}
		return auth.Audit(ctx, q, "tag.delete", tag.Name, "")
	})
}

// afterUnmasking refreshes the datastores in which a tag has stopped masking.
func (s *Service) afterUnmasking(ctx context.Context, q *store.Queries, uses []store.Tagging) error {
	ids := lists.Map(uses, func(use store.Tagging) int64 { return use.DatastoreID })
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if err := s.Purger.Refresh(ctx, q, id); err != nil {
			return err
		}
	}
	return nil
}

// tagFor reads a tag that the caller may change. Only an admin may end the masking of a sensitive one.
func tagFor(ctx context.Context, q *store.Queries, id int64, endsMasking bool) (store.Tag, error) {
	if err := auth.Require(ctx, auth.Editor, auth.Workspace); err != nil {
		return store.Tag{}, err
	}
	tag, err := q.Tag(ctx, id)
	if err == nil && tag.Sensitive && endsMasking {
		err = auth.Require(ctx, auth.Admin, auth.Workspace)
	}
	return tag, err
}
