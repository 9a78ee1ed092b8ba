package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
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
	// ProposeIdentifier takes back a person's choice.
	ProposeIdentifier bool `json:"propose_identifier,omitempty"`
	// Lookback is a duration for a time and a number for a batch number. An empty one means the default.
	Lookback *string `json:"lookback,omitempty"`
	// FileSettings replaces all of a pattern's settings.
	FileSettings *schema.FileSettings `json:"file_settings,omitempty"`
	// Query redefines a computed container, and takes an admin.
	Query *string `json:"query,omitempty"`
}

// NewContainer describes a container that a person defines: a pattern by the glob of its FileSettings, or a
// computed container by its Query, which takes an admin.
type NewContainer struct {
	DatastoreID  int64               `json:"datastore_id"`
	Name         string              `json:"name"`
	Description  string              `json:"description,omitempty"`
	FileSettings schema.FileSettings `json:"file_settings,omitzero"`
	Query        string              `json:"query,omitempty"`
}

// UpdateContainer changes a container's settings. The next run reads it by them.
func (s *Service) UpdateContainer(ctx context.Context, id int64, change ContainerChange) (ContainerDetail, error) {
	err := s.store.Write(ctx, func(q *store.Queries) error {
		c, err := containerFor(ctx, q, auth.Editor, id)
		if err != nil {
			return err
		}
		_, err = changeContainer(ctx, q, &c, change)
		return err
	})
	if err != nil {
		return ContainerDetail{}, err
	}
	return s.Container(ctx, id)
}

// changeContainer stores a change of c, and reports whether anything differs.
func changeContainer(ctx context.Context, q *store.Queries, c *store.Container, change ContainerChange) (bool, error) {
	before := *c
	definition, err := knownFields(ctx, q, c.ID)
	if err != nil {
		return false, err
	}
	assign(&c.Description, change.Description)
	assign(&c.FileSettings, change.FileSettings)
	assign(&c.Query, change.Query)
	if c.Query != before.Query {
		if err := auth.Require(ctx, auth.Admin, c.DatastoreID); err != nil {
			return false, err
		}
	}
	if err := cmp.Or(change.setKey(c, definition), change.setIdentifier(c, definition), checkContainer(*c)); err != nil {
		return false, err
	}
	if reflect.DeepEqual(*c, before) {
		return false, nil
	}
	if err := q.UpdateContainerSettings(ctx, *c); err != nil {
		return false, err
	}
	return true, auth.Audit(ctx, q, "container.update", c.Name, "")
}

func (change ContainerChange) setKey(c *store.Container, definition schema.Container) error {
	if change.Key == nil {
		return nil
	}
	c.Key = nil
	for _, name := range *change.Key {
		field, err := spellField(definition, name)
		if err != nil {
			return problem.New(problem.Invalid, "key: %w", err)
		}
		c.Key = append(c.Key, field)
	}
	return nil
}

func (change ContainerChange) setIdentifier(c *store.Container, definition schema.Container) (err error) {
	assign(&c.Lookback, change.Lookback)
	switch {
	case change.ProposeIdentifier:
		c.Identifier, c.IdentifierChosen = proposeIdentifier(definition.Fields), false
	case change.Identifier != nil && *change.Identifier == "":
		c.Identifier, c.IdentifierChosen = "", true
	case change.Identifier != nil:
		if c.Identifier, err = spellField(definition, *change.Identifier); err != nil {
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
		return problem.New(problem.Invalid, "%q is %s, so it cannot be the incremental identifier", field.Name, field.Type).
			WithCure("choose a modification time or a rising batch number")
	case c.Lookback == "" || c.Lookback == "0":
	case notCount != nil && known && field.Type.IsNumeric():
		return problem.New(problem.Invalid, "the lookback %q is not a number of batches", c.Lookback).WithCure("write a whole number such as 2")
	case notDuration != nil && (notCount != nil || known && field.Type.IsTemporal()):
		return problem.New(problem.Invalid, "the lookback %q is not a duration", c.Lookback).WithCure("write one such as 15m or 2d")
	}
	return nil
}

func checkContainer(c store.Container) error {
	switch {
	case c.Kind != schema.FilePattern && !reflect.DeepEqual(c.FileSettings, schema.FileSettings{}):
		return problem.New(problem.Invalid, "%q is not a file pattern, so it takes no file settings", c.Name).WithCure("leave them out")
	case c.Kind != schema.Computed && c.Query != "":
		return problem.New(problem.Invalid, "%q is in the source, so a query cannot define it", c.Name).WithCure("give the computed container another name")
	case c.Kind == schema.Computed && c.Query == "":
		return problem.New(problem.Invalid, "the computed container %q needs a query", c.Name).WithCure("give one SELECT")
	}
	return cmp.Or(files.ValidateSettings(c.FileSettings), checkText("description", c.Description))
}

// overlaid gives settings with the parts that over sets. An empty list of null values takes them away.
func overlaid(settings, over schema.FileSettings) (merged schema.FileSettings) {
	for _, layer := range []schema.FileSettings{settings, over} {
		encoded, _ := json.Marshal(layer) // settings always marshal, and leave out what is empty
		_ = json.Unmarshal(encoded, &merged)
	}
	if over.NullValues != nil && len(over.NullValues) == 0 {
		merged.NullValues = nil
	}
	return merged
}

// layOver stores file settings over those that e has, so that it is opened by them.
func (s *Service) layOver(ctx context.Context, e *entry, settings schema.FileSettings) error {
	return s.store.Write(ctx, func(q *store.Queries) error {
		_, err := e.change(ctx, q, ContainerChange{FileSettings: new(overlaid(e.FileSettings, settings))})
		return err
	})
}

// change is changeContainer for a container of a run.
func (e *entry) change(ctx context.Context, q *store.Queries, change ContainerChange) (bool, error) {
	c, err := q.Container(ctx, e.ID)
	if err != nil {
		return false, err
	}
	changed, err := changeContainer(ctx, q, &c, change)
	if err != nil {
		return false, err
	}
	e.inspected = e.inspected && c.Query == e.Query && reflect.DeepEqual(c.FileSettings, e.FileSettings)
	e.Container, e.Definition = c, withSettings(e.Definition, c)
	return changed, nil
}

// DefineContainer adds a container that a person defines, once it has been opened.
func (s *Service) DefineContainer(ctx context.Context, wanted NewContainer) (ContainerDetail, error) {
	rehearsal, err := s.Rehearsal(ctx)
	if err != nil {
		return ContainerDetail{}, err
	}
	defer rehearsal.Close()
	if _, err := rehearsal.defineAndOpen(ctx, wanted); err != nil {
		return ContainerDetail{}, err
	}
	id, err := s.defineAndOpen(ctx, wanted)
	if err != nil {
		return ContainerDetail{}, err
	}
	return s.Container(ctx, id)
}

func (s *Service) defineAndOpen(ctx context.Context, wanted NewContainer) (int64, error) {
	conn, _, err := s.syncFor(ctx, wanted.DatastoreID, Narrowing{})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if err := s.store.Write(ctx, func(q *store.Queries) error { return s.define(ctx, q, conn, wanted) }); err != nil {
		return 0, err
	}
	cat, err := s.list(ctx, conn, Narrowing{})
	if err != nil {
		return 0, err
	}
	e, err := cat.stored(wanted.Name)
	if err != nil {
		return 0, err
	}
	if e.Status == store.Inaccessible {
		return 0, problem.New(problem.Invalid, "no data file fits the glob %q", wanted.FileSettings.Glob).WithCure("write it from the datastore's root, as in exports/orders_*.csv")
	}
	return e.ID, s.inspect(ctx, conn, e)
}

// syncFor opens and lists a datastore that the caller may edit. The caller closes the connection.
func (s *Service) syncFor(ctx context.Context, datastoreID int64, narrowing Narrowing) (*connection, *catalog, error) {
	d, err := datastoreFor(ctx, s.store.Queries, auth.Editor, datastoreID)
	if err != nil {
		return nil, nil, err
	}
	conn, err := s.connect(ctx, d, "assay sync")
	if err != nil {
		return nil, nil, err
	}
	cat, err := s.list(ctx, conn, narrowing)
	if err != nil {
		_ = conn.Close() // the first error says more
		return nil, nil, err
	}
	return conn, cat, nil
}

// define stores a container for the next listing to find.
func (s *Service) define(ctx context.Context, q *store.Queries, conn *connection, wanted NewContainer) error {
	c := store.Container{
		DatastoreID: conn.Datastore.ID, Name: wanted.Name, Description: wanted.Description, Kind: schema.FilePattern, Status: store.Available,
		FileSettings: wanted.FileSettings, Query: wanted.Query, CreatedAt: s.now(),
	}
	switch {
	case wanted.Query != "":
		c.Kind = schema.Computed
		if err := auth.Require(ctx, auth.Admin, c.DatastoreID); err != nil {
			return err
		}
	case wanted.FileSettings.Glob == "":
		return problem.New(problem.Invalid, "nothing defines the container %q", c.Name).WithCure("give a glob or a query")
	}
	if err := cmp.Or(checkName("container", c.Name), checkContainer(c)); err != nil {
		return err
	}
	if _, taken, err := q.ContainerByName(ctx, c.DatastoreID, c.Name); err != nil {
		return err
	} else if taken {
		return problem.New(problem.Conflict, "there is already a container named %q", c.Name).WithCure("choose another name")
	}
	if err := q.InsertContainer(ctx, &c); err != nil {
		return err
	}
	if err := q.InsertSchemaChange(ctx, &store.SchemaChange{ContainerID: c.ID, At: c.CreatedAt, Kind: store.ContainerAdded}); err != nil {
		return err
	}
	return auth.Audit(ctx, q, "container.define", c.Name, fmt.Sprintf("datastore %d", c.DatastoreID))
}
