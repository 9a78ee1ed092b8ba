package mcp

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
)

func (t tools) addCatalog() {
	add(t, "list_datastores", readsState,
		"List the databases, folders and buckets that Assay knows, each with its quality score and its last scan.",
		t.listDatastores)
	add(t, "list_containers", readsState,
		"List tables, views and file patterns, each with its size, its score and its open anomalies.",
		t.listContainers)
	add(t, "get_container", readsState,
		"Describe a container: its fields with their types and masks, its keys, and how its files are read.",
		t.findContainer)
	add(t, "get_profile", readsState,
		"Give each field's figures from a container's last profile: NULLs, distinct values, range, quartiles, "+
			"and the commonest values and shapes. The source is not read.",
		t.getProfile)
}

type datastoreQuery struct {
	searching
	paging
}

func (t tools) listDatastores(ctx context.Context, in datastoreQuery) (store.Listing[datastores.Datastore], error) {
	return t.svc.Datastores.List(ctx, in.Search, in.page())
}

// datastoreID finds a registered datastore. No name gives 0, which filters take for all.
func (t tools) datastoreID(ctx context.Context, in inDatastore) (int64, error) {
	if in.Datastore == "" {
		return 0, nil
	}
	datastore, err := t.svc.Datastores.Find(ctx, in.Datastore)
	return datastore.ID, err
}

type containerQuery struct {
	inDatastore
	searching
	Troubled bool `json:"troubled,omitempty" jsonschema:"Only those with a check that fails or cannot be evaluated, the worst first"`
	paging
}

func (t tools) listContainers(
	ctx context.Context, in containerQuery,
) (listing store.Listing[containers.Container], err error) {
	filter := store.ContainerFilter{Search: in.Search, Troubled: in.Troubled}
	if filter.DatastoreID, err = t.datastoreID(ctx, in.inDatastore); err != nil {
		return listing, err
	}
	return t.svc.Containers.List(ctx, filter, in.page())
}

func (t tools) findContainer(ctx context.Context, in containerRef) (containers.ContainerDetail, error) {
	datastore, err := t.svc.Datastores.Find(ctx, in.Datastore)
	if err != nil {
		return containers.ContainerDetail{}, err
	}
	return t.svc.Containers.Find(ctx, datastore.ID, in.Container)
}

type profileQuery struct {
	containerRef
	Fields []string `json:"fields,omitempty" jsonschema:"Only these fields"`
	paging
}

// profilePage is a page of a profile's fields.
type profilePage struct {
	Container  string    `json:"container"`
	ProfiledAt time.Time `json:"profiled_at"`
	// Stale means that the data has changed since.
	Stale   bool  `json:"stale"`
	Records int64 `json:"records"`
	store.Listing[report.Field]
}

func (t tools) getProfile(ctx context.Context, in profileQuery) (profilePage, error) {
	container, err := t.findContainer(ctx, in.containerRef)
	if err != nil {
		return profilePage{}, err
	}
	latest, found, err := t.svc.Containers.LatestProfile(ctx, container.ID)
	if err != nil {
		return profilePage{}, err
	}
	if !found {
		return profilePage{}, problem.New(problem.NotFound, "%q has no profile yet", container.Name).
			WithCure(`call run_scan on it with "profile": "full"`)
	}
	fields, err := pickFields(latest.Profile.Fields, in.Fields)
	if err != nil {
		return profilePage{}, err
	}
	shown := report.Container{Fields: []report.Field{}}
	page := in.page()
	for _, field := range fields[min(page.Offset, len(fields)):min(page.Offset+page.Limit, len(fields))] {
		shown.Fields = append(shown.Fields, report.Field{Name: field.Name, Type: field.Type})
	}
	shown.AddProfile(latest.Profile)
	return profilePage{
		Container: container.Name, ProfiledAt: latest.At, Stale: container.ProfileStale, Records: latest.Records,
		Listing: store.Listing[report.Field]{Items: shown.Fields, Total: int64(len(fields))},
	}, nil
}

// pickFields gives the named fields, or all of them when none is named.
func pickFields(all []profile.Field, wanted []string) (picked []profile.Field, _ error) {
	if len(wanted) == 0 {
		return all, nil
	}
	names := lists.Map(all, func(field profile.Field) string { return field.Name })
	for _, name := range wanted {
		i := schema.Match(name, names)
		if i < 0 {
			return nil, problem.New(problem.NotFound, "the profile has no field %q", name).
				WithCure("%s", problem.Suggest(name, names))
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}
