package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
)

func (r routes) alerts() {
	answer(r, "GET /alerts", "List alerts", func(ctx context.Context, in *Paging) (store.Listing[alerts.Alert], error) {
		alerts, err := r.svc.Alerts.List(ctx)
		return paged(alerts, *in, err)
	})
	answerWith(r, "POST /alerts", "Create an alert", http.StatusCreated, func(ctx context.Context, in *withBody[alerts.NewAlert]) (alerts.Alert, error) {
		return r.svc.Alerts.Create(ctx, in.Body)
	})
	answer(r, "GET /alerts/deliveries", "List alert deliveries", func(ctx context.Context, in *Paging) (store.Listing[store.Delivery], error) {
		return r.svc.Alerts.Deliveries(ctx, in.page())
	})
	actByID(r, "POST /alerts/{id}/test", "Test an alert", r.svc.Alerts.Test)
	actByID(r, "DELETE /alerts/{id}", "Delete an alert", r.svc.Alerts.Delete)
}
