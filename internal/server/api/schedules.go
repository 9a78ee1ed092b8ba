package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/store"
)

type scheduleQuery struct {
	InDatastore
	Paging
}

// NewSchedule is a schedule to add to a datastore.
type NewSchedule struct {
	DatastoreID int64 `json:"datastore_id" minimum:"1"`
	service.ScheduleInput
}

func (r routes) schedules() {
	answer(r, "GET /schedules", "List schedules", func(ctx context.Context, in *scheduleQuery) (none store.Listing[service.Schedule], _ error) {
		datastoreID, _, err := r.narrowing(ctx, in.InDatastore, WithTag{})
		if err != nil {
			return none, err
		}
		schedules, err := r.svc.Schedules(ctx, datastoreID)
		return paged(schedules, in.Paging, err)
	})
	answerWith(r, "POST /schedules", "Create a schedule", http.StatusCreated, func(ctx context.Context, in *withBody[NewSchedule]) (service.Schedule, error) {
		return r.svc.CreateSchedule(ctx, in.Body.DatastoreID, in.Body.ScheduleInput)
	})
	answerByID(r, "GET /schedules/{id}", "Get a schedule", r.svc.Schedule)
	answer(r, "PUT /schedules/{id}", "Replace a schedule", func(ctx context.Context, in *idAndBody[service.ScheduleInput]) (service.Schedule, error) {
		return r.svc.UpdateSchedule(ctx, in.ID, in.Body)
	})
	actByID(r, "DELETE /schedules/{id}", "Delete a schedule", r.svc.DeleteSchedule)
	answerByID(r, "POST /schedules/{id}/pause", "Pause a schedule", func(ctx context.Context, id int64) (service.Schedule, error) {
		return r.svc.PauseSchedule(ctx, id, true)
	})
	answerByID(r, "POST /schedules/{id}/resume", "Resume a schedule", func(ctx context.Context, id int64) (service.Schedule, error) {
		return r.svc.PauseSchedule(ctx, id, false)
	})
}
