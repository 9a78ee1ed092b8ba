package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
)

func (r routes) alerts() {
	handle(r, "GET /alerts", "List alerts", func(ctx context.Context, in *Paging) (store.Listing[alerts.Alert], error) {
		alerts, err := r.svc.Alerts.List(ctx)
		return pageOf(alerts, *in, err)
	})
	handleWithStatus(r, "POST /alerts", "Create an alert", http.StatusCreated,
		func(ctx context.Context, in *withBody[alerts.NewAlert]) (alerts.Alert, error) {
			return r.svc.Alerts.Create(ctx, in.Body)
		})
	handle(r, "GET /alerts/deliveries", "List alert deliveries",
		func(ctx context.Context, in *Paging) (store.Listing[store.Delivery], error) {
			return r.svc.Alerts.Deliveries(ctx, in.page())
		})
	handle(r, "PATCH /alerts/{id}", "Change an alert",
		func(ctx context.Context, in *idAndBody[alerts.AlertUpdate]) (alerts.Alert, error) {
			return r.svc.Alerts.Update(ctx, in.ID, in.Body)
		})
	handleNoContentByID(r, "POST /alerts/{id}/test", "Test an alert", r.svc.Alerts.Test)
	handleNoContentByID(r, "DELETE /alerts/{id}", "Delete an alert", func(ctx context.Context, id int64) error {
		_, err := r.svc.Alerts.Delete(ctx, id) // the audit log has the warning
		return err
	})
}
