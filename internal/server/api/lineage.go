package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

type manifestInput struct {
	ByID
	RawBody []byte `contentType:"application/json" doc:"dbt's manifest.json"`
}

func (r routes) lineage() {
	handleByID(r, "GET /containers/{id}/lineage", "Get a container's lineage", r.svc.Lineage.Show)
	large := r
	large.adjust = func(operation *huma.Operation) {
		operation.MaxBodyBytes = lineage.MaxManifestBytes
		operation.BodyReadTimeout = -1
		operation.SkipValidateBody = true
	}
	handleWithStatus(large, "POST /datastores/{id}/lineage", "Import a dbt manifest", http.StatusOK,
		func(ctx context.Context, in *manifestInput) (lineage.Imported, error) {
			return r.svc.Lineage.Import(ctx, in.ID, in.RawBody)
		})
	handle(r, "GET /datastores/{id}/owners", "List owners",
		func(ctx context.Context, in *idAndPage) (store.Listing[owners.Ownership], error) {
			listed, err := r.svc.Owners.List(ctx, in.ID)
			return pageOf(listed, in.Paging, err)
		})
	handleNoContent(r, "POST /owners", "Set an owner",
		func(ctx context.Context, in *withBody[owners.OwnerChange]) error {
			return r.svc.Owners.Set(ctx, in.Body)
		})
}
