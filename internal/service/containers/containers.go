// Package containers lists, defines, edits and removes containers: the tables, views and file patterns of a
// datastore.
package containers

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/store"
)

// Service lists and edits containers.
type Service struct {
	Store  *store.Store
	Syncer *catalog.Syncer
	Purger *purge.Purger
	Now    func() time.Time
	// Sandbox gives this service on a throwaway copy of the state, and the function that removes the copy.
	Sandbox func(context.Context) (*Service, func() error, error)
}

// Container is a container as listings show it.
type Container struct {
	store.Container
	Datastore string `json:"datastore"`
	// Score is nil until a check has been judged.
	Score         *float64  `json:"score"`
	OpenAnomalies int64     `json:"open_anomalies"`
	ProfiledAt    time.Time `json:"profiled_at,omitzero"`
	// ProfileStale means that the data has changed since the last profile.
	ProfileStale bool            `json:"profile_stale"`
	Tags         []labels.TagUse `json:"tags"`
}

// ContainerDetail is a container with its fields and what the source says of it.
type ContainerDetail struct {
	Container
	// Fields are in the source's order, followed by those that are missing.
	Fields     []labels.Field     `json:"fields"`
	PrimaryKey []string           `json:"primary_key,omitempty"`
	References []schema.Reference `json:"references,omitempty"`
	// Layout is how its files are read, worked-out parts included.
	Layout schema.FileSettings `json:"layout,omitzero"`
	// Loads says how its loads are judged, once a check has worked that out.
	Loads *LoadPlan `json:"loads,omitempty"`
	// FileCount counts its files, and Files holds the last of them.
	FileCount int           `json:"file_count,omitempty"`
	Files     []schema.File `json:"files,omitempty"`
}

// List lists the containers that the caller may see.
func (s *Service) List(
	ctx context.Context, filter store.ContainerFilter, page store.Page,
) (store.Listing[Container], error) {
	scope, err := access.ScopeIn(ctx, filter.DatastoreID)
	if err == nil {
		err = validate.Choices("container status", filter.Statuses,
			store.Available, store.Changed, store.Inaccessible, store.Unloadable, store.Excluded)
	}
	if err != nil {
		return store.Listing[Container]{}, err
	}
	listing, err := s.Store.Containers(ctx, scope, filter, page)
	if err != nil {
		return store.Listing[Container]{}, err
	}
	views, err := s.views(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

func (s *Service) views(ctx context.Context, list ...store.Container) ([]Container, error) {
	ids := lists.Map(list, func(c store.Container) int64 { return c.ID })
	datastoreIDs := lists.Map(list, func(c store.Container) int64 { return c.DatastoreID })
	datastores, err := s.Store.DatastoreNames(ctx, datastoreIDs)
	if err != nil {
		return nil, err
	}
	open, err := s.Store.OpenAnomaliesOn(ctx, ids)
	if err != nil {
		return nil, err
	}
	index, err := labels.Load(ctx, s.Store.Queries, ids...)
	if err != nil {
		return nil, err
	}
	return lists.Map(list, func(c store.Container) Container {
		return Container{
			c, datastores[c.DatastoreID], c.Score(), open[c.ID],
			c.LastProfile.ProfiledAt(), c.Stale(), index.OfContainer(c),
		}
	}), nil
}

// Get finds a container by id.
func (s *Service) Get(ctx context.Context, id int64) (ContainerDetail, error) {
	const filesShown = 100
	c, err := access.Container(ctx, s.Store.Queries, auth.Viewer, id)
	if err != nil {
		return ContainerDetail{}, err
	}
	view, err := lists.First(s.views(ctx, c))
	if err != nil {
		return ContainerDetail{}, err
	}
	definition, err := s.Store.Definition(ctx, id)
	if err != nil {
		return ContainerDetail{}, err
	}
	loads, err := s.loadPlan(ctx, c)
	if err != nil {
		return ContainerDetail{}, err
	}
	fields, err := labels.Fields(ctx, s.Store.Queries, c, definition)
	return ContainerDetail{
		Container: view, Loads: loads, Fields: fields,
		PrimaryKey: definition.PrimaryKey, References: definition.References, Layout: definition.Layout,
		FileCount: len(definition.Files), Files: definition.Files[max(0, len(definition.Files)-filesShown):],
	}, err
}

// Find finds a container by the name that a person wrote, among those of the last Sync.
func (s *Service) Find(ctx context.Context, datastoreID int64, name string) (ContainerDetail, error) {
	if err := auth.Require(ctx, auth.Viewer, datastoreID); err != nil {
		return ContainerDetail{}, err
	}
	c, found, err := s.Store.ContainerByName(ctx, datastoreID, name)
	if err != nil {
		return ContainerDetail{}, err
	}
	if found {
		return s.Get(ctx, c.ID)
	}
	known, err := catalog.LoadEntries(ctx, s.Store, datastoreID)
	if err != nil {
		return ContainerDetail{}, err
	}
	if len(known) == 0 {
		return ContainerDetail{}, problem.New(problem.NotFound, "there is no container %q", name).
			WithCure("sync the datastore first")
	}
	e, err := catalog.New(known, catalog.Filter{}).Lookup(name)
	if err != nil {
		return ContainerDetail{}, err
	}
	return s.Get(ctx, e.ID)
}

// SchemaHistory lists what Syncs saw change in a container, newest first.
func (s *Service) SchemaHistory(
	ctx context.Context, containerID int64, page store.Page,
) (store.Listing[store.SchemaChange], error) {
	if _, err := access.Container(ctx, s.Store.Queries, auth.Viewer, containerID); err != nil {
		return store.Listing[store.SchemaChange]{}, err
	}
	return s.Store.SchemaChanges(ctx, containerID, page)
}

// Remove forgets a container with its checks, anomalies and history. One that the source still has
// comes back at the next Sync as new, so only those that it does not list, or that a person defined, can go.
func (s *Service) Remove(ctx context.Context, id int64) error {
	return s.Store.Write(ctx, func(q *store.Queries) error {
		c, err := access.Container(ctx, q, auth.Admin, id)
		if err != nil {
			return err
		}
		listed := !slices.Contains([]store.ContainerStatus{store.Inaccessible, store.Excluded}, c.Status)
		if listed && c.Kind != schema.Computed && c.FileSettings.Glob == "" {
			return problem.New(problem.Conflict,
				"%q is still in the source, so the next Sync would bring it back", c.Name).
				WithCure("leave it out with an exclude glob on the datastore")
		}
		if err := q.DeleteContainer(ctx, c, s.Now()); err != nil {
			return err
		}
		q.Shred()
		return auth.AuditIn(ctx, q, c.DatastoreID, "container.remove", c.Name, nil)
	})
}

// Profiles lists a container's profiles, newest first.
func (s *Service) Profiles(
	ctx context.Context, containerID int64, page store.Page,
) (store.Listing[store.Profile], error) {
	if _, err := access.Container(ctx, s.Store.Queries, auth.Viewer, containerID); err != nil {
		return store.Listing[store.Profile]{}, err
	}
	return s.Store.Profiles(ctx, containerID, page)
}

// LatestProfile gives a container's last profile of all its fields, if it has one.
func (s *Service) LatestProfile(ctx context.Context, containerID int64) (store.Profile, bool, error) {
	if _, err := access.Container(ctx, s.Store.Queries, auth.Viewer, containerID); err != nil {
		return store.Profile{}, false, err
	}
	return s.Store.LatestProfile(ctx, containerID)
}
