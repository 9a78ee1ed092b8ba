package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/recur"
)

// Schedule is an operation that recurs.
type Schedule struct {
	ID          int64              `db:"id" json:"id"`
	DatastoreID int64              `db:"datastore_id" json:"datastore_id"`
	Name        string             `db:"name" json:"name"`
	Rule        recur.Rule         `db:"rule,json" json:"rule"`
	Settings    operation.Settings `db:"settings,json" json:"settings"`
	Paused      bool               `db:"paused" json:"paused"`
	// NextRun is zero while the schedule is paused.
	NextRun   time.Time `db:"next_run" json:"next_run,omitzero"`
	LastRun   time.Time `db:"last_run" json:"last_run,omitzero"`
	CreatedAt time.Time `db:"created_at" json:"created_at"`
}

// AddSchedule stores a new schedule and sets its id.
func (q *Queries) AddSchedule(ctx context.Context, schedule *Schedule) error {
	return insert(ctx, q, "schedules", schedule)
}

// SaveSchedule writes a schedule that was read in the same transaction.
func (q *Queries) SaveSchedule(ctx context.Context, schedule Schedule) error {
	return update(ctx, q, "schedules", schedule)
}

// DeleteSchedule removes a schedule. Its operations stay.
func (q *Queries) DeleteSchedule(ctx context.Context, id int64) error {
	return q.exec(ctx, `DELETE FROM schedules WHERE id = ?`, id)
}

// Schedule reads one schedule.
func (q *Queries) Schedule(ctx context.Context, id int64) (Schedule, error) {
	return byID[Schedule](ctx, q, "schedules", "schedule", id)
}

// Schedules lists the schedules of the datastores in scope.
func (q *Queries) Schedules(ctx context.Context, scope Scope) ([]Schedule, error) {
	s := selection{from: "schedules"}
	s.within(scope, "datastore_id")
	listing, err := list[Schedule](ctx, q, s, "datastore_id, name", Page{})
	return listing.Items, err
}

// DueSchedules lists the schedules whose time has come and whose last operation has ended.
func (q *Queries) DueSchedules(ctx context.Context, now time.Time) ([]Schedule, error) {
	return all[Schedule](ctx, q, `SELECT * FROM schedules WHERE next_run <= ? AND id NOT IN (
		SELECT schedule_id FROM operations WHERE status IN ('queued', 'running') AND schedule_id IS NOT NULL)
		ORDER BY next_run, id`, now)
}
