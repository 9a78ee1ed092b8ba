package store

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// AnomalyStatus is the status of a finding, and of the anomaly that groups findings.
type AnomalyStatus string

// The statuses. The first two are open.
const (
	Active       AnomalyStatus = "active"
	Acknowledged AnomalyStatus = "acknowledged"
	Resolved     AnomalyStatus = "resolved"
	Invalid      AnomalyStatus = "invalid"
	Discarded    AnomalyStatus = "discarded"
)

// AnomalyStatuses lists every status.
func AnomalyStatuses() []AnomalyStatus {
	return []AnomalyStatus{Active, Acknowledged, Resolved, Invalid, Discarded}
}

// OpenStatuses lists the statuses of what still waits for someone.
func OpenStatuses() []AnomalyStatus { return []AnomalyStatus{Active, Acknowledged} }

// IsOpen reports whether it still waits for someone.
func (s AnomalyStatus) IsOpen() bool { return s == Active || s == Acknowledged }

// AnomalyKind says what a finding or an anomaly is about.
type AnomalyKind string

// The kinds. Only a finding is a RollUp; its anomaly is a Shape.
const (
	Record AnomalyKind = "record"
	Shape  AnomalyKind = "shape"
	RollUp AnomalyKind = "rollup" // the failing rows past a check's limit on record anomalies
)

// Finding is one check failing on one record or shape. It holds the status.
type Finding struct {
	ID          int64 `db:"id" json:"id"`
	AnomalyID   int64 `db:"anomaly_id" json:"-"`
	ContainerID int64 `db:"container_id" json:"-"`
	// CheckID is 0 for a row or a file that could not be read.
	CheckID int64       `db:"check_id,null" json:"check_id,omitempty"`
	Kind    AnomalyKind `db:"kind" json:"kind"`
	// Digest is its identity within its check. RecordFields and Sealed are the rest of a scan.Record.
	Digest       string   `db:"digest" json:"-"`
	RecordFields []string `db:"record_fields,json" json:"-"`
	Sealed       []byte   `db:"sealed,null" json:"-"`

	Status   AnomalyStatus `db:"status" json:"status"`
	StatusAt time.Time     `db:"status_at" json:"status_at"`
	// DismissedFailing is what Failing was when it was marked invalid.
	DismissedFailing *int64 `db:"dismissed_failing" json:"-"`

	Message string `db:"message" json:"message"`
	// Fields are the offending ones.
	Fields     []string       `db:"fields,json" json:"fields"`
	Failing    *int64         `db:"failing" json:"failing"`
	Observed   schema.Value   `db:"observed,json" json:"observed,omitzero"`
	Examples   []scan.Example `db:"examples,json" json:"examples"`
	File       string         `db:"file" json:"file,omitempty"`
	Line       int64          `db:"line,null" json:"line,omitempty"`
	load.Locus `db:"locus,json"`
	// Severity is set where it is not its check's.
	Severity rule.Severity `db:"severity" json:"severity,omitempty"`
	// SQL lists its rows in the source.
	SQL string `db:"query" json:"sql,omitempty"`
	// OperationID is the scan that last saw it.
	OperationID int64     `db:"operation_id,null" json:"operation_id,omitempty"`
	FirstSeen   time.Time `db:"first_seen" json:"first_seen"`
	LastSeen    time.Time `db:"last_seen" json:"last_seen"`
}

// SaveFinding adds a finding, setting its id, or replaces the one that has its id. SettleAnomaly must follow.
func (q *Queries) SaveFinding(ctx context.Context, f *Finding) error {
	if f.ID == 0 {
		return insert(ctx, q, "findings", f)
	}
	return update(ctx, q, "findings", *f)
}

// FindingsIn gives the findings of an anomaly, oldest first.
func (q *Queries) FindingsIn(ctx context.Context, anomalyID int64) ([]Finding, error) {
	return all[Finding](ctx, q, `SELECT * FROM findings WHERE anomaly_id = ? ORDER BY id`, anomalyID)
}

// FindingsOfCheck gives a check's findings that have one of the statuses.
func (q *Queries) FindingsOfCheck(ctx context.Context, checkID int64, statuses ...AnomalyStatus) ([]Finding, error) {
	const query = `SELECT * FROM findings WHERE check_id = ? AND status IN (?) ORDER BY id`
	return all[Finding](ctx, q, query, checkID, statuses)
}

// FindingsByDigest gives a container's findings, of any check and status, that have one of the digests.
func (q *Queries) FindingsByDigest(ctx context.Context, containerID int64, digests []string) ([]Finding, error) {
	const query = `SELECT * FROM findings WHERE container_id = ? AND digest IN (?)`
	return allIn[Finding](ctx, q, query, digests, containerID)
}

// RewriteFindings passes each of a check's findings, in any status, through change, and settles their anomalies.
func (q *Queries) RewriteFindings(ctx context.Context, checkID int64, change func(Finding) Finding) error {
	ids, err := all[int64](ctx, q, `SELECT id FROM findings WHERE check_id = ?`, checkID)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, 200) {
		findings, err := all[Finding](ctx, q, `SELECT * FROM findings WHERE id IN (?)`, batch)
		if err != nil {
			return err
		}
		var anomalies []int64
		for _, f := range findings {
			if err := update(ctx, q, "findings", change(f)); err != nil {
				return err
			}
			anomalies = append(anomalies, f.AnomalyID)
		}
		if err := q.SettleAnomaly(ctx, anomalies...); err != nil {
			return err
		}
	}
	return nil
}

// EventKind says what happened to an anomaly.
type EventKind string

// The kinds of event.
const (
	EventOpened      EventKind = "opened"
	EventReactivated EventKind = "reactivated"
	EventStatus      EventKind = "status"
	EventAssigned    EventKind = "assigned"
	EventComment     EventKind = "comment"
)

// AnomalyEvent is one entry of an anomaly's history. A comment is one too.
type AnomalyEvent struct {
	ID        int64     `db:"id" json:"id"`
	AnomalyID int64     `db:"anomaly_id" json:"-"`
	At        time.Time `db:"at" json:"at"`
	// Actor is empty for what a scan did.
	Actor string    `db:"actor" json:"actor,omitempty"`
	Kind  EventKind `db:"kind" json:"kind"`
	// Check names the one check that it concerns, if it does not concern all.
	Check string `db:"check_name" json:"check,omitempty"`
	// Status is the new status. Text is a comment, a reason or the new assignee.
	Status      AnomalyStatus `db:"status" json:"status,omitempty"`
	Text        string        `db:"text" json:"text,omitempty"`
	OperationID int64         `db:"operation_id,null" json:"operation_id,omitempty"`
	// Unmended means that a scan resolved a finding whose fault may still be there, as when its check was loosened.
	Unmended bool `db:"unmended" json:"-"`
}

// AddAnomalyEvent adds to an anomaly's history.
func (q *Queries) AddAnomalyEvent(ctx context.Context, event AnomalyEvent) error {
	return insert(ctx, q, "anomaly_events", &event)
}

// AnomalyEvents gives an anomaly's history, oldest first.
func (q *Queries) AnomalyEvents(ctx context.Context, anomalyID int64) ([]AnomalyEvent, error) {
	return all[AnomalyEvent](ctx, q, `SELECT * FROM anomaly_events WHERE anomaly_id = ? ORDER BY id`, anomalyID)
}

// CommentsIn gives the comments on all of a container's anomalies.
func (q *Queries) CommentsIn(ctx context.Context, containerID int64) ([]AnomalyEvent, error) {
	return all[AnomalyEvent](ctx, q, `SELECT e.* FROM anomaly_events e JOIN anomalies a ON a.id = e.anomaly_id
		WHERE a.container_id = ? AND e.kind = ?`, containerID, EventComment)
}

// RewriteComment replaces a comment's text.
func (q *Queries) RewriteComment(ctx context.Context, comment AnomalyEvent) error {
	return update(ctx, q, "anomaly_events", comment, "text")
}
