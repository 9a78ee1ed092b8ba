package store

import (
	"context"
	"time"
)

// closeIncident gives an incident that has no open anomaly the status that one of them was given last.
func (q *Queries) closeIncident(ctx context.Context, incident Incident) error {
	const query = `SELECT EXISTS (SELECT 1 FROM incident_members WHERE incident_id = ?)`
	held, err := value[bool](ctx, q, query, incident.ID)
	if err != nil || held && !incident.IsOpen {
		return err
	}
	if !held {
		return q.exec(ctx, `DELETE FROM incidents WHERE id = ? OR merged_into = ?`, incident.ID, incident.ID)
	}
	closing, found, err := q.ClosingOf(ctx, incident)
	if err != nil {
		return err
	}
	if !found {
		closing = AnomalyEvent{Status: Discarded, At: incident.LastSeen}
	}
	incident.Status, incident.IsOpen, incident.ClosedAt = closing.Status, false, closing.At
	incident.Mended = closing.OperationID != 0 && closing.Status == Resolved && !closing.Unmended
	return update(ctx, q, "incidents", incident)
}

// HandOver moves anomalies of which only another incident's fault is left into that incident. The first is mended if
// it has no other open anomaly.
func (q *Queries) HandOver(ctx context.Context, from, into int64, members []Member, at time.Time) error {
	if err := q.AddMembers(ctx, into, members); err != nil {
		return err
	}
	if err := q.SettleIncidents(ctx, from, into); err != nil {
		return err
	}
	const query = `UPDATE incidents SET status = ?, mended = TRUE, closed_at = ? WHERE id = ? AND NOT is_open`
	return q.exec(ctx, query, Resolved, at, from)
}

// ClosingOf gives the event that closed the last of an incident's anomalies. If a scan did that, and it or the scan
// that closed the cause has left a fault unmended, the event says so and has that reason.
func (q *Queries) ClosingOf(ctx context.Context, incident Incident) (AnomalyEvent, bool, error) {
	// The anomalies of a closed incident may have returned since, and been closed again in another.
	const closings = `SELECT e.* FROM incident_members m CROSS JOIN anomaly_events e
		WHERE m.incident_id = ? AND e.anomaly_id = m.anomaly_id AND e.status IN (?) AND (? OR e.at <= ?)`
	const last = ` ORDER BY e.id DESC LIMIT 1`
	closed := []AnomalyStatus{Resolved, Invalid, Discarded}
	args := []any{incident.ID, closed, incident.ClosedAt.IsZero(), incident.ClosedAt}
	closing, found, err := find[AnomalyEvent](ctx, q, closings+last, args...)
	if err != nil || closing.OperationID == 0 || closing.Unmended {
		return closing, found, err
	}
	unmended, _, err := find[AnomalyEvent](ctx, q, closings+` AND e.unmended AND e.at >= m.since
		AND (e.operation_id = ? OR e.anomaly_id = ?)`+last, append(args, closing.OperationID, incident.AnomalyID)...)
	if unmended.Unmended {
		closing.Unmended, closing.Text = true, unmended.Text
	}
	return closing, true, err
}
