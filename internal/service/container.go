package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Container is a container as listings show it.
type Container struct {
	store.Container
	Datastore string `json:"datastore"`
	// Score is nil until a check has been judged.
	Score         *float64  `json:"score"`
	OpenAnomalies int64     `json:"open_anomalies"`
	ProfiledAt    time.Time `json:"profiled_at,omitzero"`
	// ProfileStale means that the data has changed since the last profile.
	ProfileStale bool     `json:"profile_stale"`
	Tags         []TagUse `json:"tags"`
}

// ContainerDetail is a container with its fields and what the source says of it.
type ContainerDetail struct {
	Container
	// Fields are in the source's order, followed by those that are missing.
	Fields     []Field            `json:"fields"`
	PrimaryKey []string           `json:"primary_key,omitempty"`
	References []schema.Reference `json:"references,omitempty"`
	// Layout is how its files are read, worked-out parts included.
	Layout schema.FileSettings `json:"layout,omitzero"`
	// FileCount counts its files, and Files holds the last of them.
	FileCount int           `json:"file_count,omitempty"`
	Files     []schema.File `json:"files,omitempty"`
}

// Containers lists the containers that the caller may see.
func (s *Service) Containers(ctx context.Context, filter store.ContainerFilter, page store.Page) (store.Listing[Container], error) {
	scope, err := visibleIn(ctx, filter.DatastoreID)
	if err == nil {
		err = checkChoices("container status", filter.Statuses, store.Available, store.Changed, store.Inaccessible, store.Unloadable, store.Excluded)
	}
	if err != nil {
		return store.Listing[Container]{}, err
	}
	listing, err := s.store.Containers(ctx, scope, filter, page)
	if err != nil {
		return store.Listing[Container]{}, err
	}
	views, err := s.viewContainers(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

// visibleIn is visible for a listing that may be narrowed to one datastore, which the caller must then see.
func visibleIn(ctx context.Context, datastoreID int64) (store.Scope, error) {
	if datastoreID == 0 {
		return visible(ctx)
	}
	return store.Scope{All: true}, auth.Require(ctx, auth.Viewer, datastoreID)
}

func (s *Service) viewContainers(ctx context.Context, list ...store.Container) ([]Container, error) {
	ids := lists.Map(list, func(c store.Container) int64 { return c.ID })
	datastores, err := s.store.DatastoreNames(ctx, lists.Map(list, func(c store.Container) int64 { return c.DatastoreID }))
	if err != nil {
		return nil, err
	}
	open, err := s.store.OpenAnomaliesOn(ctx, ids)
	if err != nil {
		return nil, err
	}
	labels, err := labelsOn(ctx, s.store.Queries, ids...)
	if err != nil {
		return nil, err
	}
	return lists.Map(list, func(c store.Container) Container {
		return Container{c, datastores[c.DatastoreID], c.Score(), open[c.ID], c.LastProfile.At, c.Stale(), labels.ofContainer(c)}
	}), nil
}

// containerFor reads a container on whose datastore the caller has the role.
func containerFor(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Container, error) {
	return guarded(ctx, role, id, q.Container, func(c store.Container) int64 { return c.DatastoreID })
}

// checkFor reads a check on whose datastore the caller has the role.
func checkFor(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Check, error) {
	return guarded(ctx, role, id, q.Check, func(c store.Check) int64 { return c.DatastoreID })
}

// guarded reads something by its id, and gives it only to a caller who has the role on its datastore.
func guarded[T any](ctx context.Context, role auth.Role, id int64, read func(context.Context, int64) (T, error), datastoreOf func(T) int64) (none T, _ error) {
	if err := auth.RequireAny(ctx, role); err != nil {
		return none, err
	}
	item, err := read(ctx, id)
	if err == nil {
		err = auth.Require(ctx, role, datastoreOf(item))
	}
	if err != nil {
		return none, err
	}
	return item, nil
}

// Container finds a container by id.
func (s *Service) Container(ctx context.Context, id int64) (ContainerDetail, error) {
	const filesShown = 100
	c, err := containerFor(ctx, s.store.Queries, auth.Viewer, id)
	if err != nil {
		return ContainerDetail{}, err
	}
	view, err := first(s.viewContainers(ctx, c))
	if err != nil {
		return ContainerDetail{}, err
	}
	definition, err := s.store.Definition(ctx, id)
	if err != nil {
		return ContainerDetail{}, err
	}
	fields, err := viewFields(ctx, s.store.Queries, c, definition)
	return ContainerDetail{
		Container: view, Fields: fields, PrimaryKey: definition.PrimaryKey, References: definition.References, Layout: definition.Layout,
		FileCount: len(definition.Files), Files: definition.Files[max(0, len(definition.Files)-filesShown):],
	}, err
}

// FindContainer finds a container by the name that a person wrote, among those of the last Sync.
func (s *Service) FindContainer(ctx context.Context, datastoreID int64, name string) (ContainerDetail, error) {
	if err := auth.Require(ctx, auth.Viewer, datastoreID); err != nil {
		return ContainerDetail{}, err
	}
	c, found, err := s.store.ContainerByName(ctx, datastoreID, name)
	if err != nil {
		return ContainerDetail{}, err
	}
	if found {
		return s.Container(ctx, c.ID)
	}
	known, err := s.knownEntries(ctx, datastoreID)
	if err != nil {
		return ContainerDetail{}, err
	}
	if len(known) == 0 {
		return ContainerDetail{}, problem.New(problem.NotFound, "there is no container %q", name).WithCure("sync the datastore first")
	}
	e, err := newCatalog(known, Narrowing{}).stored(name)
	if err != nil {
		return ContainerDetail{}, err
	}
	return s.Container(ctx, e.ID)
}

// SchemaHistory lists what Syncs saw change in a container, newest first.
func (s *Service) SchemaHistory(ctx context.Context, containerID int64, page store.Page) (store.Listing[store.SchemaChange], error) {
	if _, err := containerFor(ctx, s.store.Queries, auth.Viewer, containerID); err != nil {
		return store.Listing[store.SchemaChange]{}, err
	}
	return s.store.SchemaChanges(ctx, containerID, page)
}

// RemoveContainer forgets a container with its checks, anomalies and history. One that the source still has
// comes back at the next Sync as new, so only those that it does not list, or that a person defined, can go.
func (s *Service) RemoveContainer(ctx context.Context, id int64) error {
	return s.store.Write(ctx, func(q *store.Queries) error {
		c, err := containerFor(ctx, q, auth.Admin, id)
		if err != nil {
			return err
		}
		listed := !slices.Contains([]store.ContainerStatus{store.Inaccessible, store.Excluded}, c.Status)
		if listed && c.Kind != schema.Computed && c.FileSettings.Glob == "" {
			return problem.New(problem.Conflict, "%q is still in the source, so the next Sync would bring it back", c.Name).
				WithCure("leave it out with an exclude glob on the datastore")
		}
		if err := q.DeleteContainer(ctx, c, s.now()); err != nil {
			return err
		}
		q.Shred()
		return auth.Audit(ctx, q, "container.remove", c.Name, fmt.Sprintf("datastore %d", c.DatastoreID))
	})
}
