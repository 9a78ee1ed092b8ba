package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
)

// Reached is the result of a connection test.
type Reached struct {
	Containers int `json:"containers"`
}

type searchAndPage struct {
	Searching
	Paging
}

type trendQuery struct {
	ByID
	Days int `query:"days" default:"30"`
}

func (r routes) datastores() {
	handle(r, "GET /datastores", "List datastores",
		func(ctx context.Context, in *searchAndPage) (store.Listing[datastores.Datastore], error) {
			return r.svc.Datastores.List(ctx, in.Search, in.page())
		})
	handleWithStatus(r, "POST /datastores", "Add a datastore", http.StatusCreated,
		func(ctx context.Context, in *withBody[datastores.NewDatastore]) (datastores.Datastore, error) {
			return r.svc.Datastores.Add(ctx, in.Body)
		})
	handle(r, "POST /datastores/test", "Test a connection",
		func(ctx context.Context, in *withBody[datastores.NewDatastore]) (Reached, error) {
			containers, err := r.svc.Datastores.TestConnection(ctx, in.Body)
			return Reached{containers}, err
		})
	handleByID(r, "GET /datastores/{id}", "Get a datastore", r.svc.Datastores.Get)
	handle(r, "PATCH /datastores/{id}", "Change a datastore", r.updateDatastore)
	handleNoContentByID(r, "DELETE /datastores/{id}", "Remove a datastore", r.svc.Datastores.Remove)
	handleByID(r, "POST /datastores/{id}/test", "Test a datastore",
		func(ctx context.Context, id int64) (Reached, error) {
			containers, err := r.svc.Datastores.Test(ctx, id)
			return Reached{containers}, err
		})
	handle(r, "GET /datastores/{id}/trend", "Get a datastore's trend",
		func(ctx context.Context, in *trendQuery) (store.Listing[store.ScorePoint], error) {
			return listingOf(r.svc.Overview.Trend(ctx, in.ID, 0, in.Days))
		})
}

func (r routes) updateDatastore(
	ctx context.Context, in *patch[datastores.DatastoreChange],
) (datastores.Datastore, error) {
	if in.Body.Options != nil {
		now, err := r.svc.Datastores.Get(ctx, in.ID)
		in.Body.Options = &now.Options
		if err := cmp.Or(err, json.Unmarshal(in.RawBody, &in.Body)); err != nil {
			return now, err
		}
	}
	return r.svc.Datastores.Update(ctx, in.ID, in.Body)
}
