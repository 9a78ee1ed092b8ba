package store

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// AnomalyFilter narrows a listing of anomalies. What is empty does not narrow it.
type AnomalyFilter struct {
	DatastoreID int64
	ContainerID int64
	CheckID     int64
	// IncidentID keeps those that the incident holds or held.
	IncidentID int64
	// Statuses is by default the open ones.
	Statuses []AnomalyStatus
	Kind     AnomalyKind
	Severity rule.Severity
	Assignee string
	// Field keeps those of the checks that judge it.
	Field string
	// TagID keeps those of the checks that have or inherit the tag.
	TagID int64
	// Search is as in CheckFilter.
	Search string
	// BeforeID starts after that anomaly. Unlike an offset it costs the same however deep it is.
	BeforeID int64
}

// Anomalies lists anomalies, newest first.
func (q *Queries) Anomalies(ctx context.Context, scope Scope, f AnomalyFilter, page Page) (Listing[Anomaly], error) {
	if len(f.Statuses) == 0 {
		f.Statuses = OpenStatuses()
	}
	s := f.countable("anomalies", scope)
	open := slices.ContainsFunc(f.Statuses, AnomalyStatus.IsOpen)
	closed := slices.ContainsFunc(f.Statuses, func(s AnomalyStatus) bool { return !s.IsOpen() })
	s.whereIf(open != closed, `is_open = ?`, open)
	s.whereIf(f.ContainerID != 0, `container_id = ?`, f.ContainerID)
	s.whereIf(f.Assignee != "", `assignee = ?`, f.Assignee)
	s.whereIf(f.BeforeID != 0, `id < ?`, f.BeforeID)
	byCheck, fromChecks, err := q.narrowByCheck(ctx, &s, f)
	if err != nil {
		return Listing[Anomaly]{}, err
	}
	s.whereIf(f.IncidentID != 0, `id IN (SELECT anomaly_id FROM incident_members WHERE incident_id = ?)`, f.IncidentID)
	s.from += q.indexHint(f.index(fromChecks, open != closed))
	if byCheck || f.IncidentID != 0 || f.Assignee != "" || f.BeforeID != 0 {
		return list[Anomaly](ctx, q, s, "id DESC", page)
	}
	return listCounted[Anomaly](ctx, q, s, "id DESC", page, func() (int64, bool, error) {
		counts := f.countable("anomaly_counts", scope)
		counts.where(`container_id = ?`, f.ContainerID)
		total, err := value[int64](ctx, q, `SELECT CAST(sum(anomalies) AS BIGINT)`+counts.String(), counts.args...)
		return total, false, err
	})
}

// countable holds the conditions that anomalies and their counts share.
func (f AnomalyFilter) countable(table string, scope Scope) selection {
	s := selection{from: table}
	s.within(scope, "datastore_id")
	s.whereIf(f.DatastoreID != 0, `datastore_id = ?`, f.DatastoreID)
	s.where(`status IN (?)`, f.Statuses)
	s.whereIf(f.Kind != "", `kind = ?`, f.Kind)
	s.whereIf(f.Severity != "", `severity = ?`, f.Severity)
	return s
}

// index names the index that narrows the listing most and still gives it in order. oneSide means that the
// statuses are all open or all closed.
func (f AnomalyFilter) index(fromChecks, oneSide bool) string {
	switch {
	case fromChecks || f.IncidentID != 0:
		return noIndex
	case f.ContainerID != 0:
		return "anomalies_by_container"
	case f.Assignee != "":
		return "anomalies_by_assignee"
	case f.Kind == Shape && oneSide:
		return "anomalies_by_kind"
	case f.Severity == rule.Warn && oneSide:
		return "anomalies_by_severity"
	case len(f.Statuses) == 1:
		return "anomalies_by_status"
	case !oneSide:
		return noIndex
	case f.DatastoreID != 0:
		return "anomalies_by_datastore"
	}
	return "anomalies_by_openness"
}

// narrowByCheck adds the conditions that are about checks. Where many anomalies meet them, a walk
// through the anomalies soon fills a page; otherwise the listing starts from the checks and their findings.
func (q *Queries) narrowByCheck(
	ctx context.Context, s *selection, f AnomalyFilter,
) (narrowed, fromChecks bool, err error) {
	checks := selection{from: `checks CROSS JOIN findings`}
	checks.whereIf(f.CheckID != 0, `checks.id = ?`, f.CheckID)
	if err := q.narrowChecks(ctx, &checks, f.Field, f.TagID, f.Search); err != nil || len(checks.conditions) == 0 {
		return false, false, err
	}
	checks.where(`findings.check_id = checks.id`)
	from := `findings` + q.indexHint("findings_by_anomaly") + ` CROSS JOIN checks` + q.indexHint(noIndex)
	meets := selection{from: from, args: checks.args,
		conditions: append([]string{`findings.anomaly_id = anomalies.id`}, checks.conditions...)}
	walk := f.ContainerID != 0
	if !walk && f.CheckID == 0 {
		if walk, err = q.areCommon(ctx, meets); err != nil {
			return false, false, err
		}
	}
	if s.costly = walk && f.ContainerID == 0; walk {
		s.where(`EXISTS (SELECT 1`+meets.String()+`)`, meets.args...)
	} else {
		s.where(`id IN (SELECT anomaly_id`+checks.String()+`)`, checks.args...)
	}
	return true, !walk, nil
}

// areCommon reports whether a twentieth of the anomalies have such findings, by a sample spread over all ids.
func (q *Queries) areCommon(ctx context.Context, findings selection) (bool, error) {
	last, err := value[int64](ctx, q, `SELECT max(id) FROM anomalies`)
	if err != nil {
		return false, err
	}
	random, sample := rand.New(rand.NewPCG(1, 1)), make([]int64, 100)
	for i := range sample {
		sample[i] = random.Int64N(last + 1)
	}
	query := `SELECT 20 * count(*) FILTER (WHERE EXISTS (SELECT 1` + findings.String() + `)) > count(*)
		FROM anomalies WHERE id IN (?)`
	return value[bool](ctx, q, query, append(slices.Clip(findings.args), sample)...)
}
