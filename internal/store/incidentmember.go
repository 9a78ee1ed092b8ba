package store

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Member is an anomaly's place in an incident.
type Member struct {
	IncidentID  int64 `db:"incident_id"`
	AnomalyID   int64 `db:"anomaly_id"`
	ContainerID int64 `db:"container_id"`
	Onset
}

// Onset says when a fault arose: after the scan PriorScan looked, and by the time FirstScan did.
type Onset struct {
	Since     time.Time `db:"since"`
	FirstScan int64     `db:"first_scan"`
	// PriorScan is 0 where the check had never been judged before.
	PriorScan int64 `db:"prior_scan"`
	// FailedBefore means that the check failed in PriorScan too. It is not stored.
	FailedBefore bool
}

// OnsetOf finds the scans round the time at which a check's fault was first seen.
func (q *Queries) OnsetOf(ctx context.Context, checkID int64, since time.Time) (Onset, error) {
	results, err := q.lastJudged(ctx, checkID, since, 2)
	results = append(results, CheckResult{}, CheckResult{})
	first, prior := results[0], results[1]
	return Onset{
		Since: since, FirstScan: first.OperationID, PriorScan: prior.OperationID,
		FailedBefore: prior.Outcome == scan.Fail,
	}, err
}

// AddMembers puts anomalies into one incident. SettleIncidents must follow.
func (q *Queries) AddMembers(ctx context.Context, incidentID int64, members []Member) error {
	for batch := range slices.Chunk(members, 500) {
		ids := make([]int64, len(batch))
		for i := range batch {
			batch[i].IncidentID, ids[i] = incidentID, batch[i].AnomalyID
		}
		// An anomaly that returns to an incident keeps its first onset.
		const query = `SELECT anomaly_id FROM incident_members WHERE incident_id = ? AND anomaly_id IN (?)`
		known, err := all[int64](ctx, q, query, incidentID, ids)
		if err != nil {
			return err
		}
		added := slices.DeleteFunc(slices.Clone(batch), func(m Member) bool {
			return slices.Contains(known, m.AnomalyID)
		})
		if len(added) > 0 {
			err = insertAll(ctx, q, "incident_members", added)
		}
		if err == nil {
			err = q.exec(ctx, `UPDATE anomalies SET incident_id = ? WHERE id IN (?)`, incidentID, ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MoveMembers takes anomalies out of their incident and puts them into another. SettleIncidents must follow.
func (q *Queries) MoveMembers(ctx context.Context, incidentID int64, members []Member) error {
	for _, m := range members {
		const query = `DELETE FROM incident_members WHERE incident_id = ? AND anomaly_id = ?`
		if err := q.exec(ctx, query, m.IncidentID, m.AnomalyID); err != nil {
			return err
		}
	}
	return q.AddMembers(ctx, incidentID, slices.Clone(members))
}

// ReleaseMembers takes anomalies out of an incident, and leaves them in none.
func (q *Queries) ReleaseMembers(ctx context.Context, incidentID int64, members []Member) error {
	ids := lists.Map(members, func(m Member) int64 { return m.AnomalyID })
	const query = `DELETE FROM incident_members WHERE incident_id = ? AND anomaly_id IN (?)`
	if err := q.exec(ctx, query, incidentID, ids); err != nil {
		return err
	}
	if err := q.exec(ctx, `UPDATE anomalies SET incident_id = NULL WHERE id IN (?)`, ids); err != nil {
		return err
	}
	return q.SettleIncidents(ctx, incidentID)
}

// MergeIncident moves an incident's anomalies and comments into another, and closes it. SettleIncidents must follow.
func (q *Queries) MergeIncident(ctx context.Context, from Incident, into int64, at time.Time) error {
	members, err := q.CurrentMembers(ctx, from.ID)
	if err == nil {
		err = q.MoveMembers(ctx, into, members)
	}
	if err == nil {
		const query = `UPDATE incident_events SET incident_id = ? WHERE incident_id = ? AND kind = ?`
		err = q.exec(ctx, query, into, from.ID, IncidentComment)
	}
	if err == nil {
		err = q.exec(ctx, `UPDATE incidents SET merged_into = ? WHERE merged_into = ?`, into, from.ID)
	}
	if err != nil {
		return err
	}
	from.Status, from.IsOpen, from.MergedInto, from.ClosedAt, from.Changed = Merged, false, into, at, true
	return update(ctx, q, "incidents", from)
}

// Members gives every anomaly that the incidents hold or held.
func (q *Queries) Members(ctx context.Context, incidentIDs ...int64) ([]Member, error) {
	const query = `SELECT * FROM incident_members WHERE incident_id IN (?) ORDER BY incident_id, anomaly_id`
	return allIn[Member](ctx, q, query, distinct(incidentIDs))
}

// CurrentMembers leaves out the anomalies that have returned since, and so have left.
func (q *Queries) CurrentMembers(ctx context.Context, incidentIDs ...int64) ([]Member, error) {
	return allIn[Member](ctx, q, `SELECT m.* FROM incident_members m CROSS JOIN anomalies a`+q.indexHint(noIndex)+`
		WHERE a.id = m.anomaly_id AND a.incident_id = m.incident_id AND m.incident_id IN (?) ORDER BY m.anomaly_id`,
		distinct(incidentIDs))
}

// MembershipsOf gives the places that anomalies have or had.
func (q *Queries) MembershipsOf(ctx context.Context, anomalyIDs []int64) ([]Member, error) {
	const query = `SELECT * FROM incident_members WHERE anomaly_id IN (?) ORDER BY incident_id`
	return allIn[Member](ctx, q, query, distinct(anomalyIDs))
}

// IncidentsIn gives the ids of the incidents that hold or held an anomaly of one of the containers.
func (q *Queries) IncidentsIn(ctx context.Context, containerIDs ...int64) ([]int64, error) {
	const query = `SELECT DISTINCT incident_id FROM incident_members WHERE container_id IN (?)`
	ids, err := allIn[int64](ctx, q, query, distinct(containerIDs))
	return distinct(ids), err
}

// UngroupedAnomalies gives a datastore's open anomalies that are in no incident, as members of none.
func (q *Queries) UngroupedAnomalies(ctx context.Context, datastoreID int64) ([]Member, error) {
	return all[Member](ctx, q,
		`SELECT id AS anomaly_id, container_id FROM anomalies`+q.indexHint("anomalies_by_incident")+`
		WHERE incident_id IS NULL AND is_open = ? AND datastore_id = ? ORDER BY id`, true, datastoreID)
}

// DatastoreIDs lists every datastore.
func (q *Queries) DatastoreIDs(ctx context.Context) ([]int64, error) {
	return all[int64](ctx, q, `SELECT id FROM datastores ORDER BY id`)
}

// AnomaliesByID gives those of the anomalies that exist.
func (q *Queries) AnomaliesByID(ctx context.Context, ids []int64) ([]Anomaly, error) {
	return allIn[Anomaly](ctx, q, `SELECT * FROM anomalies WHERE id IN (?) ORDER BY id`, distinct(ids))
}

// FindingsOfAnomalies gives the findings of anomalies, without their messages, examples and SQL.
func (q *Queries) FindingsOfAnomalies(ctx context.Context, anomalyIDs []int64) ([]Finding, error) {
	return allIn[Finding](ctx, q,
		`SELECT id, anomaly_id, container_id, check_id, kind, record_fields, status, status_at, fields,
		failing, observed, file, locus, severity, operation_id, first_seen, last_seen
		FROM findings WHERE anomaly_id IN (?) ORDER BY id`, distinct(anomalyIDs))
}

// ExamplesOf gives the examples of findings, by id.
func (q *Queries) ExamplesOf(ctx context.Context, findingIDs []int64) (map[int64][]scan.Example, error) {
	findings, err := allIn[Finding](ctx, q, `SELECT id, examples FROM findings WHERE id IN (?)`, distinct(findingIDs))
	examples := make(map[int64][]scan.Example, len(findings))
	for _, finding := range findings {
		examples[finding.ID] = finding.Examples
	}
	return examples, err
}

// memberSummary sums up those anomalies of an incident that have one status and severity.
type memberSummary struct {
	Status   AnomalyStatus `db:"status"`
	Severity rule.Severity `db:"severity"`
	LastSeen time.Time     `db:"last_seen"`
}

// SettleIncidents derives incidents from their anomalies, and marks them Changed. One that no longer holds or has
// held any anomaly is deleted.
func (q *Queries) SettleIncidents(ctx context.Context, ids ...int64) error {
	incidents, err := q.IncidentsByID(ctx, ids)
	for i := 0; err == nil && i < len(incidents); i++ {
		if incidents[i].MergedInto == 0 {
			err = q.settleIncident(ctx, incidents[i])
		}
	}
	return err
}

func (q *Queries) settleIncident(ctx context.Context, incident Incident) error {
	open, err := all[memberSummary](ctx, q, `SELECT status, severity, max(last_seen) AS last_seen FROM anomalies`+
		q.indexHint("anomalies_by_incident")+` WHERE incident_id = ? AND is_open = ? GROUP BY status, severity`,
		incident.ID, true)
	if err != nil {
		return err
	}
	incident.Changed = true
	if len(open) == 0 {
		return q.closeIncident(ctx, incident)
	}
	incident.Status, incident.Severity = Acknowledged, rule.Warn
	incident.IsOpen, incident.Mended, incident.ClosedAt = true, false, time.Time{}
	for _, members := range open {
		if members.Status == Active && !incident.Acknowledged {
			incident.Status = Active
		}
		if members.Severity != rule.Warn {
			incident.Severity = rule.Error
		}
		if members.LastSeen.After(incident.LastSeen) {
			incident.LastSeen = members.LastSeen
		}
	}
	return update(ctx, q, "incidents", incident)
}

// dropFromIncidents takes the anomalies of a container that is being deleted out of their incidents. One that it
// caused passes to another of its containers.
func (q *Queries) dropFromIncidents(ctx context.Context, containerID int64) error {
	ids, err := q.IncidentsIn(ctx, containerID)
	if err == nil {
		err = q.exec(ctx, `DELETE FROM anomalies WHERE container_id = ?`, containerID)
	}
	if err == nil {
		err = q.SettleIncidents(ctx, ids...)
	}
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE incidents SET changed = TRUE, check_id = 0,
		container_id = coalesce((SELECT min(container_id) FROM incident_members WHERE incident_id = incidents.id), 0),
		anomaly_id = 0 WHERE container_id = ?`, containerID)
}

// IncidentFailure is one check's part in an incident.
type IncidentFailure struct {
	IncidentID  int64 `db:"incident_id"`
	ContainerID int64 `db:"container_id"`
	// CheckID is 0 for rows and files that could not be read.
	CheckID int64 `db:"check_id"`
	// Severity is set where that of an open finding is not its check's.
	Severity rule.Severity `db:"severity"`
	// Failing counts the rows of its open findings.
	Failing int64 `db:"failing"`
	IsOpen  bool  `db:"is_open"`
	// IsCause means that the container is the incident's own.
	IsCause bool `db:"is_cause"`
}

// IncidentFailures gives those of some incidents.
func (q *Queries) IncidentFailures(ctx context.Context, incidentIDs []int64) ([]IncidentFailure, error) {
	const isOpen = `f.status IN ('active', 'acknowledged')`
	return allIn[IncidentFailure](ctx, q, `SELECT a.incident_id, a.container_id, f.check_id,
			min(f.severity) FILTER (WHERE `+isOpen+`) AS severity,
			CAST(sum(f.failing) FILTER (WHERE `+isOpen+`) AS BIGINT) AS failing,
			count(*) FILTER (WHERE `+isOpen+`) > 0 AS is_open, a.container_id = min(i.container_id) AS is_cause
		FROM incidents i CROSS JOIN anomalies a`+q.indexHint("anomalies_by_incident")+`
		CROSS JOIN findings f`+q.indexHint("findings_by_anomaly")+`
		WHERE a.incident_id = i.id AND f.anomaly_id = a.id AND i.id IN (?)
		GROUP BY a.incident_id, a.container_id, f.check_id ORDER BY a.incident_id, a.container_id, f.check_id`,
		distinct(incidentIDs))
}

// ContainersReferringTo gives the containers whose checks have read one of these.
func (q *Queries) ContainersReferringTo(ctx context.Context, containerIDs []int64) ([]int64, error) {
	return allIn[int64](ctx, q, `SELECT container_id FROM container_refs WHERE ref_container_id IN (?)`, containerIDs)
}

// LastFailure gives the verdict with which a check last failed, or a zero one.
func (q *Queries) LastFailure(ctx context.Context, checkID int64) (scan.CheckResult, error) {
	result, err := value[CheckResult](ctx, q,
		`SELECT * FROM check_results WHERE check_id = ? AND outcome = ? ORDER BY id DESC LIMIT 1`,
		checkID, scan.Fail)
	return result.Verdict, err
}

// FailingGrowth gives on how many more rows a check last failed than the time before, or 0 where that is not known.
func (q *Queries) FailingGrowth(ctx context.Context, checkID int64) (int64, error) {
	results, err := all[CheckResult](ctx, q,
		`SELECT * FROM check_results WHERE check_id = ? AND outcome = ? ORDER BY id DESC LIMIT 2`,
		checkID, scan.Fail)
	if err != nil || len(results) < 2 {
		return 0, err
	}
	now, before := results[0].Verdict.Failing, results[1].Verdict.Failing
	if now == nil || before == nil {
		return 0, nil
	}
	return *now - *before, nil
}

// HasEarlierScan reports whether another scan of an operation's datastore came before it.
func (q *Queries) HasEarlierScan(ctx context.Context, op Operation) (bool, error) {
	return value[bool](ctx, q,
		`SELECT EXISTS (SELECT 1 FROM operations WHERE datastore_id = ? AND id < ? AND type = ?)`,
		op.DatastoreID, op.ID, operation.Scan)
}
