package store

import (
	"context"
	"time"
)

// UnitOn gives an operation's unit for the container of a name, with that container, if the operation has one.
func (q *Queries) UnitOn(ctx context.Context, op Operation, name string) (Unit, Container, bool, error) {
	const containerQuery = `SELECT * FROM containers WHERE datastore_id = ? AND name = ?`
	container, found, err := find[Container](ctx, q, containerQuery, op.DatastoreID, name)
	if err != nil || !found {
		return Unit{}, container, false, err
	}
	const unitQuery = `SELECT * FROM units WHERE operation_id = ? AND container_id = ?`
	unit, found, err := find[Unit](ctx, q, unitQuery, op.ID, container.ID)
	return unit, container, found, err
}

// ProfiledAt is when the profile was made, and zero for a view that has the checks of its logic in place of one.
func (m ProfileMark) ProfiledAt() time.Time {
	if m.Logic != "" {
		return time.Time{}
	}
	return m.At
}

// MarkViewLogic records that a view has the checks of its logic, in place of a profile.
func (q *Queries) MarkViewLogic(ctx context.Context, view Container, logic string, records int64, at time.Time) error {
	if err := q.MarkProfiled(ctx, view, records, at); err != nil {
		return err
	}
	view.LastProfile = ProfileMark{At: at, Shape: view.Shape, Logic: logic}
	return update(ctx, q, "containers", view, "last_profile")
}
