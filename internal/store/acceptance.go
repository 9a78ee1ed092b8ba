package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Acceptance is what accepting an anomaly changed in one check. It is kept so that it can be undone.
type Acceptance struct {
	ID        int64     `db:"id"`
	AnomalyID int64     `db:"anomaly_id"`
	CheckID   int64     `db:"check_id"`
	At        time.Time `db:"at"`
	Before    rule.Spec `db:"spec_before,json"`
	After     rule.Spec `db:"spec_after,json"`
	// Added is the text that was joined to the rule's filter or pattern, if any.
	Added string `db:"added"`
	// Evidence is what an inferred check had before.
	Evidence string `db:"evidence"`
	// Series and FigureAt name the measurement that became a baseline, for a check that goes by history.
	Series   string    `db:"series"`
	FigureAt time.Time `db:"figure_at"`
	// Closed gives the earlier status of each finding that it resolved, by id.
	Closed map[int64]AnomalyStatus `db:"closed,json"`
}

// SaveAcceptance adds an acceptance, or replaces the one that has its id.
func (q *Queries) SaveAcceptance(ctx context.Context, a Acceptance) error {
	if a.ID == 0 {
		return insert(ctx, q, "acceptances", &a)
	}
	return update(ctx, q, "acceptances", a)
}

// LastAcceptances gives what the latest accepting of an anomaly changed, one entry for each check.
func (q *Queries) LastAcceptances(ctx context.Context, anomalyID int64) ([]Acceptance, error) {
	return all[Acceptance](ctx, q, `SELECT * FROM acceptances WHERE anomaly_id = ?
		AND at = (SELECT max(at) FROM acceptances WHERE anomaly_id = ?) ORDER BY id`, anomalyID, anomalyID)
}

// AcceptancesOf gives a check's acceptances, oldest first.
func (q *Queries) AcceptancesOf(ctx context.Context, checkID int64) ([]Acceptance, error) {
	return all[Acceptance](ctx, q, `SELECT * FROM acceptances WHERE check_id = ? ORDER BY id`, checkID)
}

// DeleteAcceptance forgets an acceptance.
func (q *Queries) DeleteAcceptance(ctx context.Context, id int64) error {
	return q.exec(ctx, `DELETE FROM acceptances WHERE id = ?`, id)
}

// RejectMeasurements takes back the acceptance of a figure. The figures after it passed by that baseline, so they
// stop being one too, up to the next that a person accepted.
func (q *Queries) RejectMeasurements(ctx context.Context, checkID int64, series string, from time.Time) error {
	later, err := all[Measurement](ctx, q, `SELECT * FROM measurements WHERE check_id = ? AND series = ? AND at >= ?
		ORDER BY at, id`, checkID, series, from)
	if err != nil {
		return err
	}
	for _, m := range later {
		if m.Accepted && m.At.After(from) {
			break
		}
		m.Rejected, m.Accepted = true, false
		if err := update(ctx, q, "measurements", m, "rejected", "accepted"); err != nil {
			return err
		}
	}
	return nil
}
