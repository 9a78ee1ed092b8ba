package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/assay-dq/assay/internal/service"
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
	Body  service.FieldChange
}

func (r routes) containers() {
	answer(r, "GET /containers", "List containers", func(ctx context.Context, in *containerQuery) (listing store.Listing[service.Container], err error) {
		filter := store.ContainerFilter{Statuses: words[store.ContainerStatus](in.Status), Search: in.Search, Troubled: in.Troubled}
		if filter.DatastoreID, filter.TagID, err = r.narrowing(ctx, in.InDatastore, in.WithTag); err != nil {
			return listing, err
		}
		return r.svc.Containers(ctx, filter, in.page())
	})
	answerWith(r, "POST /containers", "Define a container", http.StatusCreated, func(ctx context.Context, in *withBody[service.NewContainer]) (service.ContainerDetail, error) {
		return r.svc.DefineContainer(ctx, in.Body)
	})
	answerByID(r, "GET /containers/{id}", "Get a container", r.svc.Container)
	answer(r, "PATCH /containers/{id}", "Change a container", func(ctx context.Context, in *patch[service.ContainerChange]) (service.ContainerDetail, error) {
		if in.Body.FileSettings != nil {
			now, err := r.svc.Container(ctx, in.ID)
			in.Body.FileSettings = &now.FileSettings
			if err := cmp.Or(err, json.Unmarshal(in.RawBody, &in.Body)); err != nil {
				return now, err
			}
		}
		return r.svc.UpdateContainer(ctx, in.ID, in.Body)
	})
	actByID(r, "DELETE /containers/{id}", "Remove a container", r.svc.RemoveContainer)
	answer(r, "PATCH /containers/{id}/fields/{field}", "Change a field", func(ctx context.Context, in *fieldChange) (service.Field, error) {
		return r.svc.UpdateField(ctx, service.FieldRef{ContainerID: in.ID, Field: in.Field}, in.Body)
	})
	answer(r, "GET /containers/{id}/schema-history", "List schema changes", func(ctx context.Context, in *idAndPage) (store.Listing[store.SchemaChange], error) {
		return r.svc.SchemaHistory(ctx, in.ID, in.page())
	})
	answer(r, "GET /containers/{id}/profiles", "List profiles", func(ctx context.Context, in *idAndPage) (store.Listing[store.Profile], error) {
		return r.svc.Profiles(ctx, in.ID, in.page())
	})
	answer(r, "GET /containers/{id}/trend", "Get a container's trend", func(ctx context.Context, in *trendQuery) (none store.Listing[store.ScorePoint], _ error) {
		c, err := r.svc.Container(ctx, in.ID)
		if err != nil {
			return none, err
		}
		return whole(r.svc.Trend(ctx, c.DatastoreID, c.ID, in.Days))
	})
}
