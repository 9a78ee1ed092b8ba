package containers

import (
	"cmp"
	"context"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/store"
)

// NewContainer describes a container that a person defines: a pattern by the glob of its FileSettings, or a
// computed container by its Query, which only an admin may give.
type NewContainer struct {
	DatastoreID  int64               `json:"datastore_id"`
	Name         string              `json:"name"`
	Description  string              `json:"description,omitempty"`
	FileSettings schema.FileSettings `json:"file_settings,omitzero"`
	Query        string              `json:"query,omitempty"`
}

// Define adds a container that a person defines, once it has been opened in a sandbox.
func (s *Service) Define(ctx context.Context, wanted NewContainer) (ContainerDetail, error) {
	sandbox, closeSandbox, err := s.Sandbox(ctx)
	if err != nil {
		return ContainerDetail{}, err
	}
	defer func() { _ = closeSandbox() }()
	if _, err := sandbox.defineAndOpen(ctx, wanted); err != nil {
		return ContainerDetail{}, err
	}
	id, err := s.defineAndOpen(ctx, wanted)
	if err != nil {
		return ContainerDetail{}, err
	}
	return s.Get(ctx, id)
}

func (s *Service) defineAndOpen(ctx context.Context, wanted NewContainer) (int64, error) {
	conn, _, err := s.Syncer.OpenAndList(ctx, wanted.DatastoreID, catalog.Filter{})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if err := s.Store.Write(ctx, func(q *store.Queries) error { return s.Insert(ctx, q, conn, wanted) }); err != nil {
		return 0, err
	}
	cat, err := s.Syncer.List(ctx, conn, catalog.Filter{})
	if err != nil {
		return 0, err
	}
	e, err := cat.Lookup(wanted.Name)
	if err != nil {
		return 0, err
	}
	if e.Status == store.Inaccessible {
		return 0, problem.New(problem.Invalid, "no data file fits the glob %q", wanted.FileSettings.Glob).
			WithCure("write it from the datastore's root, as in exports/orders_*.csv")
	}
	return e.ID, s.Syncer.Inspect(ctx, conn, e)
}

// Insert stores a container for the next listing to find.
func (s *Service) Insert(ctx context.Context, q *store.Queries, conn *connection.Conn, wanted NewContainer) error {
	c := store.Container{
		DatastoreID: conn.Datastore.ID, Name: wanted.Name, Description: wanted.Description,
		Kind: schema.FilePattern, Status: store.Available,
		FileSettings: wanted.FileSettings, Query: wanted.Query, CreatedAt: s.Now(),
	}
	switch {
	case wanted.Query != "":
		c.Kind = schema.Computed
		if err := auth.Require(ctx, auth.Admin, c.DatastoreID); err != nil {
			return err
		}
	case wanted.FileSettings.Glob == "":
		return problem.New(problem.Invalid, "nothing defines the container %q", c.Name).
			WithCure("give a glob or a query")
	}
	if err := cmp.Or(validate.Name("container", c.Name), validateSettings(c)); err != nil {
		return err
	}
	if _, taken, err := q.ContainerByName(ctx, c.DatastoreID, c.Name); err != nil {
		return err
	} else if taken {
		return problem.New(problem.Conflict, "there is already a container named %q", c.Name).
			WithCure("choose another name")
	}
	if err := q.InsertContainer(ctx, &c); err != nil {
		return err
	}
	added := &store.SchemaChange{ContainerID: c.ID, At: c.CreatedAt, Kind: store.ContainerAdded}
	if err := q.InsertSchemaChange(ctx, added); err != nil {
		return err
	}
	return auth.AuditIn(ctx, q, c.DatastoreID, "container.define", c.Name, nil)
}
