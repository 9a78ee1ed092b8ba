package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// Retagged is the result of a bulk edit of tags.
type Retagged struct {
	Changed int `json:"changed" doc:"How many of the named things have other tags now"`
}

func (r routes) tags() {
	handle(r, "GET /tags", "List tags", func(ctx context.Context, in *Paging) (store.Listing[store.Tag], error) {
		tags, err := r.svc.Tags.List(ctx)
		return pageOf(tags, *in, err)
	})
	handleWithStatus(r, "POST /tags", "Create a tag", http.StatusCreated,
		func(ctx context.Context, in *withBody[tags.NewTag]) (store.Tag, error) {
			return r.svc.Tags.Create(ctx, in.Body)
		})
	handle(r, "POST /tags/edit", "Add and remove tags",
		func(ctx context.Context, in *withBody[tags.TagEdit]) (Retagged, error) {
			changed, err := r.svc.Tags.Edit(ctx, in.Body)
			return Retagged{changed}, err
		})
	handle(r, "PATCH /tags/{id}", "Change a tag",
		func(ctx context.Context, in *idAndBody[tags.TagChange]) (store.Tag, error) {
			return r.svc.Tags.Update(ctx, in.ID, in.Body)
		})
	handleNoContentByID(r, "DELETE /tags/{id}", "Delete a tag", r.svc.Tags.Delete)
}
