package containers

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/store"
)

// ContainerChange holds what is to change of a container. What is nil stays.
type ContainerChange struct {
	Description *string `json:"description,omitempty"`
	// Key names the fields that identify a record. An empty list leaves that to Assay.
	Key *[]string `json:"key,omitempty"`
	// Identifier is the incremental identifier, and outlasts Sync's proposals. An empty one means none.
	Identifier *string `json:"identifier,omitempty"`
	// ProposeIdentifier drops a person's choice, so that Assay picks the identifier again.
	ProposeIdentifier bool `json:"propose_identifier,omitempty"`
	// Lookback is a duration for a time and a number for a batch number. An empty one means the default.
	Lookback *string `json:"lookback,omitempty"`
	// FileSettings replaces all of a pattern's settings.
	FileSettings *schema.FileSettings `json:"file_settings,omitempty"`
	// Loads replaces all that a person has chosen of its loads and segments.
	Loads *load.Settings `json:"loads,omitempty"`
	// Query redefines a computed container, and only an admin may.
	Query *string `json:"query,omitempty"`
}

// Update changes a container's settings. The next run reads it by them.
func (s *Service) Update(ctx context.Context, id int64, change ContainerChange) (ContainerDetail, error) {
	err := s.Store.Write(ctx, func(q *store.Queries) error {
		c, err := access.Container(ctx, q, auth.Editor, id)
		if err != nil {
			return err
		}
		_, err = saveChange(ctx, q, &c, change)
		return err
	})
	if err != nil {
		return ContainerDetail{}, err
	}
	return s.Get(ctx, id)
}

// saveChange stores a change of c, and reports whether anything differs.
func saveChange(ctx context.Context, q *store.Queries, c *store.Container, change ContainerChange) (bool, error) {
	before := *c
	definition, err := labels.KnownFields(ctx, q, c.ID)
	if err != nil {
		return false, err
	}
	ptr.Assign(&c.Description, change.Description)
	ptr.Assign(&c.FileSettings, change.FileSettings)
	ptr.Assign(&c.Query, change.Query)
	if c.Query != before.Query {
		if err := auth.Require(ctx, auth.Admin, c.DatastoreID); err != nil {
			return false, err
		}
	}
	if err := cmp.Or(
		change.setKey(c, definition),
		change.setIdentifier(c, definition),
		change.setLoads(c, definition),
		validateSettings(*c),
	); err != nil {
		return false, err
	}
	if reflect.DeepEqual(*c, before) {
		return false, nil
	}
	if err := q.UpdateContainerSettings(ctx, *c); err != nil {
		return false, err
	}
	var changes auth.Changes
	changes.Add("description", before.Description, c.Description)
	changes.Add("key", before.Key, c.Key)
	changes.Add("identifier", before.Identifier, c.Identifier)
	changes.Add("lookback", before.Lookback, c.Lookback)
	changes.Add("files", before.FileSettings, c.FileSettings)
	changes.Add("loads", before.LoadSettings, c.LoadSettings)
	changes.Add("query", before.Query, c.Query)
	return true, auth.AuditIn(ctx, q, c.DatastoreID, "container.update", c.Name, changes)
}

// CheckFields refuses a change whose key or incremental identifier does not fit the container's fields.
func (change ContainerChange) CheckFields(c store.Container, definition schema.Container) error {
	return cmp.Or(change.setKey(&c, definition), change.setIdentifier(&c, definition), change.setLoads(&c, definition))
}

func (change ContainerChange) setKey(c *store.Container, definition schema.Container) error {
	if change.Key == nil {
		return nil
	}
	c.Key = nil
	for _, name := range *change.Key {
		field, err := labels.FieldName(definition, name)
		if err != nil {
			return problem.New(problem.Invalid, "key: %w", err)
		}
		c.Key = append(c.Key, field)
	}
	return nil
}

func (change ContainerChange) setIdentifier(c *store.Container, definition schema.Container) (err error) {
	ptr.Assign(&c.Lookback, change.Lookback)
	switch {
	case change.ProposeIdentifier:
		c.Identifier, c.IdentifierChosen = catalog.ProposeIdentifier(definition.Fields), false
	case change.Identifier != nil && *change.Identifier == "":
		c.Identifier, c.IdentifierChosen = "", true
	case change.Identifier != nil:
		if c.Identifier, err = labels.FieldName(definition, *change.Identifier); err != nil {
			return problem.New(problem.Invalid, "incremental identifier: %w", err)
		}
		c.IdentifierChosen = true
	case change.Lookback == nil:
		return nil
	}
	field, known := definition.Field(c.Identifier)
	known = known && !field.Untyped
	_, notDuration := rule.ParseDuration(c.Lookback)
	_, notCount := strconv.ParseUint(c.Lookback, 10, 63)
	switch {
	case known && !field.Type.IsTemporal() && !field.Type.IsNumeric():
		return problem.New(problem.Invalid,
			"%q is %s, so it cannot be the incremental identifier", field.Name, field.Type).
			WithCure("choose a modification time or a rising batch number")
	case c.Lookback == "" || c.Lookback == "0":
	case notCount != nil && known && field.Type.IsNumeric():
		return problem.New(problem.Invalid, "the lookback %q is not a number of batches", c.Lookback).
			WithCure("write a whole number such as 2")
	case notDuration != nil && (notCount != nil || known && field.Type.IsTemporal()):
		return problem.New(problem.Invalid, "the lookback %q is not a duration", c.Lookback).
			WithCure("write one such as 15m or 2d")
	}
	return nil
}

func validateSettings(c store.Container) error {
	switch {
	case c.Kind != schema.FilePattern && !reflect.DeepEqual(c.FileSettings, schema.FileSettings{}):
		return problem.New(problem.Invalid, "%q is not a file pattern, so it takes no file settings", c.Name).
			WithCure("leave them out")
	case c.Kind != schema.Computed && c.Query != "":
		return problem.New(problem.Invalid, "%q is in the source, so a query cannot define it", c.Name).
			WithCure("give the computed container another name")
	case c.Kind == schema.Computed && c.Query == "":
		return problem.New(problem.Invalid, "the computed container %q needs a query", c.Name).
			WithCure("give one SELECT")
	}
	return cmp.Or(files.ValidateSettings(c.FileSettings), validate.Text("description", c.Description))
}

// Overlay gives settings with the parts that over sets. An empty list of null values takes them away.
func Overlay(settings, over schema.FileSettings) (merged schema.FileSettings) {
	for _, layer := range []schema.FileSettings{settings, over} {
		encoded, _ := json.Marshal(layer) // settings always marshal, and leave out what is empty
		_ = json.Unmarshal(encoded, &merged)
	}
	if over.NullValues != nil && len(over.NullValues) == 0 {
		merged.NullValues = nil
	}
	return merged
}

// OverlaySettings stores file settings over those that e has, so that it is opened by them.
func (s *Service) OverlaySettings(ctx context.Context, e *catalog.Entry, settings schema.FileSettings) error {
	return s.Store.Write(ctx, func(q *store.Queries) error {
		_, err := ChangeEntry(ctx, q, e, ContainerChange{FileSettings: new(Overlay(e.FileSettings, settings))})
		return err
	})
}

// ChangeEntry stores a change of a container that a run has listed, and reports whether anything differs.
func ChangeEntry(ctx context.Context, q *store.Queries, e *catalog.Entry, change ContainerChange) (bool, error) {
	c, err := q.Container(ctx, e.ID)
	if err != nil {
		return false, err
	}
	changed, err := saveChange(ctx, q, &c, change)
	if err != nil {
		return false, err
	}
	e.Update(c)
	return changed, nil
}
