package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Anomaly groups the findings on one record, or holds one on a shape. All from Status on, but for Assignee,
// is derived from its findings by SettleAnomaly.
type Anomaly struct {
	ID          int64       `db:"id" json:"id"`
	DatastoreID int64       `db:"datastore_id" json:"datastore_id"`
	ContainerID int64       `db:"container_id" json:"container_id"`
	Kind        AnomalyKind `db:"kind" json:"kind"`
	// IncidentID is 0 until the scan that opened or reactivated it has ended.
	IncidentID int64 `db:"incident_id,null" json:"incident_id,omitempty"`

	Status   AnomalyStatus `db:"status" json:"status"`
	IsOpen   bool          `db:"is_open" json:"-"`
	Severity rule.Severity `db:"severity" json:"severity"`
	Message  string        `db:"message" json:"message"`
	// Failing counts the rows of a shape anomaly that has rows.
	Failing *int64 `db:"failing" json:"failing"`
	// Checks names the checks that fail on it while it is open, and all that did once it is closed.
	Checks    []string  `db:"checks,json" json:"checks"`
	Fields    []string  `db:"fields,json" json:"fields"`
	Assignee  string    `db:"assignee" json:"assignee,omitempty"`
	FirstSeen time.Time `db:"first_seen" json:"first_seen"`
	LastSeen  time.Time `db:"last_seen" json:"last_seen"`
}

// NewAnomaly adds an empty anomaly and gives its id. Its findings and SettleAnomaly must follow.
func (q *Queries) NewAnomaly(ctx context.Context, c Container, kind AnomalyKind, at time.Time) (int64, error) {
	if kind == RollUp {
		kind = Shape
	}
	a := Anomaly{DatastoreID: c.DatastoreID, ContainerID: c.ID, Kind: kind, FirstSeen: at, LastSeen: at}
	err := insert(ctx, q, "anomalies", &a)
	return a.ID, err
}

// Anomaly finds an anomaly by id.
func (q *Queries) Anomaly(ctx context.Context, id int64) (Anomaly, error) {
	return byID[Anomaly](ctx, q, "anomalies", "anomaly", id)
}

// AssignAnomaly sets an anomaly's assignee.
func (q *Queries) AssignAnomaly(ctx context.Context, id int64, assignee string) error {
	return q.exec(ctx, `UPDATE anomalies SET assignee = ? WHERE id = ?`, assignee, id)
}

// findingSummary is what an anomaly takes from a finding and its check.
type findingSummary struct {
	Finding
	Check string    `db:"name"`
	Spec  rule.Spec `db:"spec,json"`
}

// SettleAnomaly derives anomalies from their findings, and keeps the counts of anomalies right. It follows
// every change of a finding, in the same transaction. An anomaly that has no finding left is deleted.
func (q *Queries) SettleAnomaly(ctx context.Context, ids ...int64) error {
	anomalies, err := allIn[Anomaly](ctx, q, `SELECT * FROM anomalies WHERE id IN (?)`, distinct(ids))
	if err != nil {
		return err
	}
	summaries, err := allIn[findingSummary](ctx, q, `SELECT f.anomaly_id, f.status, f.status_at, f.message,
		f.fields, f.failing, f.severity, f.first_seen, f.last_seen, c.name, c.spec
		FROM findings f LEFT JOIN checks c ON c.id = f.check_id
		WHERE f.anomaly_id IN (?) ORDER BY f.id`, distinct(ids))
	if err != nil {
		return err
	}
	findings := map[int64][]findingSummary{}
	for _, summary := range summaries {
		findings[summary.AnomalyID] = append(findings[summary.AnomalyID], summary)
	}
	counts := tally{}
	var incidents []int64
	for _, a := range anomalies {
		counts.add(a, -1)
		if a.IncidentID != 0 {
			incidents = append(incidents, a.IncidentID)
		}
		if len(findings[a.ID]) == 0 {
			var former []int64
			former, err = q.deleteAnomaly(ctx, a.ID)
			incidents = append(incidents, former...)
		} else {
			before := a
			a.derive(findings[a.ID])
			// A fault that a scan sees return may have another cause this time.
			if !before.IsOpen && a.IsOpen && a.LastSeen.After(before.LastSeen) {
				a.IncidentID = 0
			}
			counts.add(a, 1)
			err = update(ctx, q, "anomalies", a, "incident_id", "status", "is_open", "severity", "message", "failing",
				"checks", "fields", "first_seen", "last_seen")
		}
		if err != nil {
			return err
		}
	}
	if err := q.applyTally(ctx, counts); err != nil {
		return err
	}
	return q.SettleIncidents(ctx, incidents...)
}

// deleteAnomaly gives the ids of the incidents that had held it.
func (q *Queries) deleteAnomaly(ctx context.Context, id int64) ([]int64, error) {
	incidents, err := all[int64](ctx, q, `DELETE FROM incident_members WHERE anomaly_id = ? RETURNING incident_id`, id)
	if err != nil {
		return nil, err
	}
	return incidents, q.exec(ctx, `DELETE FROM anomalies WHERE id = ?`, id)
}

// derive gives a the status of its most urgent open finding, or else of the one that was closed last.
func (a *Anomaly) derive(findings []findingSummary) {
	urgency := func(f findingSummary) int { return slices.Index([]AnomalyStatus{Acknowledged, Active}, f.Status) }
	a.Status = slices.MaxFunc(findings, func(x, y findingSummary) int {
		return cmp.Or(cmp.Compare(urgency(x), urgency(y)), x.StatusAt.Compare(y.StatusAt))
	}).Status
	a.IsOpen, a.Severity = a.Status.IsOpen(), rule.Warn
	a.Message, a.Failing, a.Checks, a.Fields = "", nil, []string{}, []string{}
	a.FirstSeen, a.LastSeen = findings[0].FirstSeen, findings[0].LastSeen
	for _, f := range findings {
		if f.LastSeen.After(a.LastSeen) {
			a.LastSeen = f.LastSeen
		}
		if a.IsOpen && !f.Status.IsOpen() {
			continue
		}
		if cmp.Or(f.Severity, f.Spec.Severity) != rule.Warn && a.Severity == rule.Warn {
			a.Severity, a.Message = rule.Error, f.Message // the first failure says more than any warning
		}
		if a.Kind == Shape {
			a.Failing = f.Failing
		}
		a.Message = cmp.Or(a.Message, f.Message)
		a.Checks, a.Fields = appendNew(a.Checks, f.Check), appendNew(a.Fields, f.Fields...)
	}
}

func appendNew(list []string, names ...string) []string {
	for _, name := range names {
		if name != "" && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

type countKey struct {
	DatastoreID int64         `db:"datastore_id"`
	ContainerID int64         `db:"container_id"`
	Status      AnomalyStatus `db:"status"`
	Kind        AnomalyKind   `db:"kind"`
	Severity    rule.Severity `db:"severity"`
}

type countRow struct {
	countKey
	Anomalies int64 `db:"anomalies"`
}

// tally gathers changes to the counts of anomalies.
type tally map[countKey]int64

func (t tally) add(a Anomaly, n int64) {
	if a.Status == "" { // not settled yet, so not counted
		return
	}
	t[countKey{a.DatastoreID, a.ContainerID, a.Status, a.Kind, a.Severity}] += n
	t[countKey{a.DatastoreID, wholeDatastore, a.Status, a.Kind, a.Severity}] += n
}

func (q *Queries) applyTally(ctx context.Context, t tally) error {
	for key, n := range t {
		if n == 0 {
			continue
		}
		err := q.exec(ctx, `INSERT INTO anomaly_counts (datastore_id, container_id, status, kind, severity, anomalies)
			VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (container_id, datastore_id, status, kind, severity)
			DO UPDATE SET anomalies = anomaly_counts.anomalies + excluded.anomalies`,
			key.DatastoreID, key.ContainerID, key.Status, key.Kind, key.Severity, n)
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *Queries) forgetAnomalyCounts(ctx context.Context, c Container) error {
	rows, err := all[countRow](ctx, q, `DELETE FROM anomaly_counts WHERE container_id = ? RETURNING *`, c.ID)
	if err != nil {
		return err
	}
	counts := tally{}
	for _, row := range rows {
		row.ContainerID = wholeDatastore
		counts[row.countKey] -= row.Anomalies
	}
	return q.applyTally(ctx, counts)
}

// OpenAnomaliesOn counts the open anomalies of containers, by id.
func (q *Queries) OpenAnomaliesOn(ctx context.Context, containerIDs []int64) (map[int64]int64, error) {
	const query = `SELECT container_id, anomalies FROM anomaly_counts WHERE status IN (?) AND container_id IN (?)`
	rows, err := allIn[countRow](ctx, q, query, containerIDs, OpenStatuses())
	open := map[int64]int64{}
	for _, row := range rows {
		open[row.ContainerID] += row.Anomalies
	}
	return open, err
}

// AnomalyCounts counts the anomalies of every datastore, by its id and their status.
func (q *Queries) AnomalyCounts(ctx context.Context) (map[int64]map[AnomalyStatus]int64, error) {
	counts := map[int64]map[AnomalyStatus]int64{}
	err := each(ctx, q, func(row countRow) error {
		if counts[row.DatastoreID] == nil {
			counts[row.DatastoreID] = map[AnomalyStatus]int64{}
		}
		counts[row.DatastoreID][row.Status] += row.Anomalies
		return nil
	}, `SELECT * FROM anomaly_counts WHERE container_id = ?`, wholeDatastore)
	return counts, err
}
