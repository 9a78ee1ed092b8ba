package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

type containerQuery struct {
	InDatastore
	WithTag
	Searching
	Paging
	Status   []string `query:"status,explode" doc:"available, changed, inaccessible, unloadable or excluded; all but the last by default"`
	Troubled bool     `query:"troubled" doc:"Only those with a check that fails or cannot be evaluated, the worst first"`
}

type fieldChange struct {
	ByID
	Field string `path:"field"`
	Body  containers.FieldChange
}

func (r routes) containers() {
	handle(r, "GET /containers", "List containers", r.listContainers)
	handleWithStatus(r, "POST /containers", "Define a container", http.StatusCreated,
		func(ctx context.Context, in *withBody[containers.NewContainer]) (containers.ContainerDetail, error) {
			return r.svc.Containers.Define(ctx, in.Body)
		})
	handleByID(r, "GET /containers/{id}", "Get a container", r.svc.Containers.Get)
	handle(r, "PATCH /containers/{id}", "Change a container", r.updateContainer)
	handleNoContentByID(r, "DELETE /containers/{id}", "Remove a container", r.svc.Containers.Remove)
	handle(r, "PATCH /containers/{id}/fields/{field}", "Change a field",
		func(ctx context.Context, in *fieldChange) (labels.Field, error) {
			return r.svc.Containers.UpdateField(ctx, labels.FieldRef{ContainerID: in.ID, Field: in.Field}, in.Body)
		})
	handle(r, "GET /containers/{id}/schema-history", "List schema changes",
		func(ctx context.Context, in *idAndPage) (store.Listing[store.SchemaChange], error) {
			return r.svc.Containers.SchemaHistory(ctx, in.ID, in.page())
		})
	handle(r, "GET /containers/{id}/profiles", "List profiles",
		func(ctx context.Context, in *idAndPage) (store.Listing[store.Profile], error) {
			return r.svc.Containers.Profiles(ctx, in.ID, in.page())
		})
	handle(r, "GET /containers/{id}/trend", "Get a container's trend", r.containerTrend)
}

func (r routes) listContainers(
	ctx context.Context, in *containerQuery,
) (listing store.Listing[containers.Container], err error) {
	filter := store.ContainerFilter{
		Statuses: splitValues[store.ContainerStatus](in.Status), Search: in.Search, Troubled: in.Troubled,
	}
	if filter.DatastoreID, filter.TagID, err = r.filterIDs(ctx, in.InDatastore, in.WithTag); err != nil {
		return listing, err
	}
	return r.svc.Containers.List(ctx, filter, in.page())
}

func (r routes) updateContainer(
	ctx context.Context, in *patch[containers.ContainerChange],
) (containers.ContainerDetail, error) {
	if in.Body.FileSettings != nil {
		now, err := r.svc.Containers.Get(ctx, in.ID)
		in.Body.FileSettings = &now.FileSettings
		if err := cmp.Or(err, json.Unmarshal(in.RawBody, &in.Body)); err != nil {
			return now, err
		}
	}
	return r.svc.Containers.Update(ctx, in.ID, in.Body)
}

func (r routes) containerTrend(ctx context.Context, in *trendQuery) (none store.Listing[store.ScorePoint], _ error) {
	c, err := r.svc.Containers.Get(ctx, in.ID)
	if err != nil {
		return none, err
	}
	return listingOf(r.svc.Overview.Trend(ctx, c.DatastoreID, c.ID, in.Days))
}
