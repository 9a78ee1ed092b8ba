package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// IncidentsPending is the setting that marks a state whose open anomalies have yet to be put into incidents.
const IncidentsPending = "incidents_pending"

// The statuses that only an incident has.
const (
	// Snoozed is never stored: it is how an open incident is shown until its SnoozedUntil.
	Snoozed AnomalyStatus = "snoozed"
	Merged  AnomalyStatus = "merged"
)

// Incident holds the anomalies that have one cause. SettleIncidents derives its status, severity and times from them.
type Incident struct {
	ID          int64 `db:"id" json:"id"`
	DatastoreID int64 `db:"datastore_id" json:"datastore_id"`
	// ContainerID, CheckID and AnomalyID are those of the cause. CheckID is 0 for rows that could not be read.
	ContainerID int64 `db:"container_id" json:"container_id"`
	CheckID     int64 `db:"check_id" json:"check_id,omitempty"`
	AnomalyID   int64 `db:"anomaly_id" json:"anomaly_id"`

	Status   AnomalyStatus `db:"status" json:"status"`
	IsOpen   bool          `db:"is_open" json:"-"`
	Severity rule.Severity `db:"severity" json:"severity"`
	// Summary holds names, counts and the day of first sight, and never a value from the source.
	Summary string `db:"summary" json:"summary"`
	// Owner is the Assignee, if a person chose one, and else the owner of the cause.
	Owner    string `db:"owner" json:"owner"`
	Assignee string `db:"assignee" json:"assignee,omitempty"`
	// Acknowledged keeps it so when further anomalies join it.
	Acknowledged bool `db:"acknowledged" json:"-"`
	// Mended means that a scan found its fault gone. It is false where a person closed it, or changed its check.
	Mended bool `db:"mended" json:"mended"`
	// Arranged means that a person has merged or split it, so that no scan merges it with another.
	Arranged bool `db:"arranged" json:"-"`
	// Changed means that it has yet to be described again and told to the alerts.
	Changed      bool      `db:"changed" json:"-"`
	MergedInto   int64     `db:"merged_into,null" json:"merged_into,omitempty"`
	SnoozedUntil time.Time `db:"snoozed_until" json:"snoozed_until,omitzero"`
	OpenedAt     time.Time `db:"opened_at" json:"opened_at"`
	LastSeen     time.Time `db:"last_seen" json:"last_seen"`
	ClosedAt     time.Time `db:"closed_at" json:"closed_at,omitzero"`
}

// IsSnoozed reports whether it is open and is to keep quiet.
func (i Incident) IsSnoozed(now time.Time) bool { return i.IsOpen && i.SnoozedUntil.After(now) }

// SaveIncident adds an incident, setting its id, or replaces the one that has its id. It sets its owner too.
func (q *Queries) SaveIncident(ctx context.Context, incident *Incident) (err error) {
	if incident.ID == 0 {
		err = insert(ctx, q, "incidents", incident)
	} else {
		err = update(ctx, q, "incidents", *incident)
	}
	if err == nil {
		incident.Owner, err = value[string](ctx, q,
			`UPDATE incidents SET owner = `+inheritedOwner+` WHERE id = ? RETURNING owner`, incident.ID)
	}
	return err
}

// Incident finds an incident by id.
func (q *Queries) Incident(ctx context.Context, id int64) (Incident, error) {
	return byID[Incident](ctx, q, "incidents", "incident", id)
}

// IncidentsByID gives those of the incidents that exist.
func (q *Queries) IncidentsByID(ctx context.Context, ids []int64) ([]Incident, error) {
	return allIn[Incident](ctx, q, `SELECT * FROM incidents WHERE id IN (?) ORDER BY id`, distinct(ids))
}

// IncidentFilter narrows a listing of incidents. What is empty does not narrow it.
type IncidentFilter struct {
	DatastoreID int64
	// ContainerID keeps those that began in the container or affect it.
	ContainerID int64
	// Statuses is by default the open ones, Snoozed among them.
	Statuses []AnomalyStatus
	Severity rule.Severity
	Owner    string
	// Search holds words of the summary.
	Search string
}

// Incidents lists incidents, newest first.
func (q *Queries) Incidents(
	ctx context.Context, scope Scope, f IncidentFilter, now time.Time, page Page,
) (Listing[Incident], error) {
	var open, closed []AnomalyStatus
	snoozed := len(f.Statuses) == 0
	for _, status := range f.Statuses {
		switch {
		case status == Snoozed:
			snoozed = true
		case status.IsOpen():
			open = append(open, status)
		default:
			closed = append(closed, status)
		}
	}
	s := selection{from: "incidents"}
	s.within(scope, "datastore_id")
	s.whereIf(len(closed) == 0, `is_open = ?`, true)
	s.whereIf(len(open) == 0 && !snoozed, `is_open = ?`, false)
	s.whereIf(len(f.Statuses) > 0,
		`status IN (?) OR is_open AND CASE WHEN snoozed_until > ? THEN ? ELSE status IN (?) END`,
		closed, now, snoozed, open)
	s.whereIf(f.DatastoreID != 0, `datastore_id = ?`, f.DatastoreID)
	s.whereIf(f.ContainerID != 0, `id IN (SELECT incident_id FROM incident_members WHERE container_id = ?)`,
		f.ContainerID)
	s.whereIf(f.Severity != "", `severity = ?`, f.Severity)
	s.whereIf(f.Owner != "", `owner = ?`, f.Owner)
	s.search(`lower(summary)`, f.Search)
	var index string
	switch {
	case f.ContainerID != 0:
		index = noIndex
	case len(f.Statuses) == 1 && snoozed:
		index = "incidents_snoozed"
		s.where(`snoozed_until > ?`, now)
	case f.Owner != "":
		index = "incidents_by_owner"
	case len(f.Statuses) == 1:
		index = "incidents_by_status"
		s.where(`status = ?`, f.Statuses[0])
	case len(closed) > 0 && (len(open) > 0 || snoozed):
		index = noIndex
	}
	s.from += q.indexHint(index)
	return list[Incident](ctx, q, s, "id DESC", page)
}

// IncidentsOpenSince gives a datastore's incidents that are open, or that were closed at or after a time.
func (q *Queries) IncidentsOpenSince(ctx context.Context, datastoreID int64, at time.Time) ([]Incident, error) {
	return all[Incident](ctx, q, `SELECT * FROM incidents WHERE datastore_id = ? AND is_open = ?
		UNION ALL SELECT * FROM incidents WHERE datastore_id = ? AND closed_at >= ?
		AND merged_into IS NULL ORDER BY id`,
		datastoreID, true, datastoreID, at)
}

// IncidentsSeenBy gives the incidents whose anomalies a scan that has ended saw or mended, oldest first.
func (q *Queries) IncidentsSeenBy(ctx context.Context, op Operation) ([]Incident, error) {
	return all[Incident](ctx, q, `SELECT * FROM incidents WHERE id IN (
			SELECT incident_id FROM incident_members WHERE since <= ?
			AND container_id IN (SELECT container_id FROM units WHERE operation_id = ?))
		AND (is_open AND last_seen >= ? OR closed_at >= ?) ORDER BY id`, op.EndedAt, op.ID, op.StartedAt, op.StartedAt)
}

// ChangedIncidents gives those of a datastore's incidents that are marked Changed.
func (q *Queries) ChangedIncidents(ctx context.Context, datastoreID int64) ([]Incident, error) {
	return all[Incident](ctx, q, `SELECT * FROM incidents`+q.indexHint("incidents_changed")+
		` WHERE datastore_id = ? AND changed`, datastoreID)
}

// ClearChangedIncidents takes that mark off them.
func (q *Queries) ClearChangedIncidents(ctx context.Context, datastoreID int64) error {
	return q.exec(ctx, `UPDATE incidents`+q.indexHint("incidents_changed")+
		` SET changed = FALSE WHERE datastore_id = ? AND changed`, datastoreID)
}

// IdleDatastoresWithChanges gives the datastores that have a Changed incident or an outdated alert memory, and no
// running operation.
func (q *Queries) IdleDatastoresWithChanges(ctx context.Context) ([]int64, error) {
	const isIdle = ` AND datastore_id NOT IN (SELECT datastore_id FROM operations WHERE status = 'running')`
	return all[int64](ctx, q, `SELECT datastore_id FROM incidents`+q.indexHint("incidents_changed")+
		` WHERE changed`+isIdle+
		` UNION SELECT datastore_id FROM alert_memories WHERE outdated = 1`+isIdle)
}

// IncidentEventKind says what happened to an incident.
type IncidentEventKind string

// The kinds of event. Text holds the status, the assignee, the comment, the end of the snooze, or a sentence.
const (
	IncidentOpened   IncidentEventKind = "opened"
	IncidentSpread   IncidentEventKind = "spread"
	IncidentStatus   IncidentEventKind = "status"
	IncidentAssigned IncidentEventKind = "assigned"
	IncidentComment  IncidentEventKind = "comment"
	IncidentSnoozed  IncidentEventKind = "snoozed"
	IncidentMerged   IncidentEventKind = "merged"
	IncidentAccepted IncidentEventKind = "accepted"
	IncidentMended   IncidentEventKind = "mended"
	IncidentClosed   IncidentEventKind = "closed"
	IncidentSplit    IncidentEventKind = "split"
)

// IncidentEvent is one entry of an incident's history.
type IncidentEvent struct {
	ID         int64     `db:"id" json:"id"`
	IncidentID int64     `db:"incident_id" json:"-"`
	At         time.Time `db:"at" json:"at"`
	// Actor is empty for what followed from a scan or from its anomalies.
	Actor string            `db:"actor" json:"actor,omitempty"`
	Kind  IncidentEventKind `db:"kind" json:"kind"`
	Text  string            `db:"text" json:"text,omitempty"`
}

// AddIncidentEvent adds to an incident's history.
func (q *Queries) AddIncidentEvent(ctx context.Context, event IncidentEvent) error {
	return insert(ctx, q, "incident_events", &event)
}

// IncidentEvents gives an incident's history, oldest first.
func (q *Queries) IncidentEvents(ctx context.Context, incidentID int64) ([]IncidentEvent, error) {
	return all[IncidentEvent](ctx, q, `SELECT * FROM incident_events WHERE incident_id = ? ORDER BY id`, incidentID)
}

// IncidentCommentsOn gives the comments on the incidents that have ever held one of a container's anomalies.
func (q *Queries) IncidentCommentsOn(ctx context.Context, containerID int64) ([]IncidentEvent, error) {
	return all[IncidentEvent](ctx, q, `SELECT * FROM incident_events WHERE kind = ?
		AND incident_id IN (SELECT incident_id FROM incident_members WHERE container_id = ?)`,
		IncidentComment, containerID)
}

// RewriteIncidentComment replaces a comment's text.
func (q *Queries) RewriteIncidentComment(ctx context.Context, comment IncidentEvent) error {
	return update(ctx, q, "incident_events", comment, "text")
}
