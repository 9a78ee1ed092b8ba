package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/store"
)

type scheduleQuery struct {
	InDatastore
	Paging
}

// NewSchedule is a schedule to add to a datastore.
type NewSchedule struct {
	DatastoreID int64 `json:"datastore_id" minimum:"1"`
	schedules.ScheduleInput
}

func (r routes) schedules() {
	handle(r, "GET /schedules", "List schedules", r.listSchedules)
	handleWithStatus(r, "POST /schedules", "Create a schedule", http.StatusCreated,
		func(ctx context.Context, in *withBody[NewSchedule]) (schedules.Schedule, error) {
			return r.svc.Schedules.Create(ctx, in.Body.DatastoreID, in.Body.ScheduleInput)
		})
	handleByID(r, "GET /schedules/{id}", "Get a schedule", r.svc.Schedules.Get)
	handle(r, "PUT /schedules/{id}", "Replace a schedule",
		func(ctx context.Context, in *idAndBody[schedules.ScheduleInput]) (schedules.Schedule, error) {
			return r.svc.Schedules.Update(ctx, in.ID, in.Body)
		})
	handleNoContentByID(r, "DELETE /schedules/{id}", "Delete a schedule", r.svc.Schedules.Delete)
	handleByID(r, "POST /schedules/{id}/pause", "Pause a schedule",
		func(ctx context.Context, id int64) (schedules.Schedule, error) {
			return r.svc.Schedules.Pause(ctx, id, true)
		})
	handleByID(r, "POST /schedules/{id}/resume", "Resume a schedule",
		func(ctx context.Context, id int64) (schedules.Schedule, error) {
			return r.svc.Schedules.Pause(ctx, id, false)
		})
}

func (r routes) listSchedules(
	ctx context.Context, in *scheduleQuery,
) (none store.Listing[schedules.Schedule], _ error) {
	datastoreID, _, err := r.filterIDs(ctx, in.InDatastore, WithTag{})
	if err != nil {
		return none, err
	}
	schedules, err := r.svc.Schedules.List(ctx, datastoreID)
	return pageOf(schedules, in.Paging, err)
}
