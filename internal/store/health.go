package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Health counts active checks by their last verdict.
type Health struct {
	ActiveChecks int64 `db:"active_checks" json:"active_checks"`
	Passing      int64 `db:"passing" json:"passing"`
	// Warning counts failures of severity warn, and Failing the others.
	Warning  int64 `db:"warning" json:"warning"`
	Failing  int64 `db:"failing" json:"failing"`
	Erroring int64 `db:"erroring" json:"erroring"`
	// Damaged counts the containers with an open anomaly about rows or files that cannot be read.
	Damaged int64 `db:"damaged" json:"damaged"`
}

// Score is the share of judged checks that pass, from 0 to 100, with a warning as half a pass and damage as one
// more failure. It is nil until something has been judged.
func (h Health) Score() *float64 {
	judged := h.Passing + h.Warning + h.Failing + h.Erroring + h.Damaged
	if judged == 0 {
		return nil
	}
	return new(100 * (float64(h.Passing) + float64(h.Warning)/2) / float64(judged))
}

// Plus adds other to h, times over.
func (h Health) Plus(other Health, times int64) Health {
	return Health{
		ActiveChecks: h.ActiveChecks + times*other.ActiveChecks,
		Passing:      h.Passing + times*other.Passing,
		Warning:      h.Warning + times*other.Warning,
		Failing:      h.Failing + times*other.Failing,
		Erroring:     h.Erroring + times*other.Erroring,
		Damaged:      h.Damaged + times*other.Damaged,
	}
}

func healthOf(checks []Check) Health {
	h := Health{ActiveChecks: int64(len(checks))}
	for _, check := range checks {
		switch {
		case check.Outcome == scan.Pass:
			h.Passing++
		case check.Outcome == scan.Error:
			h.Erroring++
		case check.Outcome == scan.Fail && check.Severity() == rule.Warn:
			h.Warning++
		case check.Outcome == scan.Fail:
			h.Failing++
		}
	}
	return h
}

// MarkScanned records a container's scan and rolls up its checks' outcomes. records is the container's size,
// or nil where the scan did not count all of it.
func (q *Queries) MarkScanned(ctx context.Context, c Container, records *int64, at time.Time) error {
	if records != nil {
		if err := q.setRecords(ctx, c, *records); err != nil {
			return err
		}
	}
	if err := q.exec(ctx, `UPDATE containers SET scanned_at = ? WHERE id = ?`, at, c.ID); err != nil {
		return err
	}
	if err := q.exec(ctx, `UPDATE datastores SET scanned_at = ? WHERE id = ?`, at, c.DatastoreID); err != nil {
		return err
	}
	return q.RollUp(ctx, c.ID, at)
}

// RollUp brings the health and the day's score of a container and of its datastore in line with its checks.
// It follows every change of a check's status or outcome, in the same transaction.
func (q *Queries) RollUp(ctx context.Context, containerID int64, at time.Time) error {
	c, err := value[Container](ctx, q, `SELECT id, datastore_id, kind, status,
		active_checks, passing, warning, failing, erroring, damaged
		FROM containers WHERE id = ?`, containerID)
	if err != nil {
		return err
	}
	const query = `SELECT outcome, spec, last_severity FROM checks WHERE container_id = ? AND status = ?`
	checks, err := all[Check](ctx, q, query, containerID, CheckActive)
	if err != nil {
		return err
	}
	if c.Status == Excluded { // its checks are never scanned
		checks = nil
	}
	if err := q.softenLoadChecks(ctx, containerID, checks); err != nil {
		return err
	}
	now := healthOf(checks)
	if c.Kind == schema.FilePattern && c.Status != Excluded {
		now.Damaged, err = value[int64](ctx, q, `SELECT count(*) FROM (SELECT 1 FROM findings
			WHERE container_id = ? AND check_id IS NULL AND status IN (?, ?) LIMIT 1) one`,
			containerID, Active, Acknowledged)
		if err != nil {
			return err
		}
	}
	if now == c.Health {
		return nil
	}
	change := now.Plus(c.Health, -1)
	c.Health, c.Attention = now, 2*(now.Failing+now.Erroring+now.Damaged)+now.Warning
	err = update(ctx, q, "containers", c,
		"active_checks", "passing", "warning", "failing", "erroring", "damaged", "attention")
	if err != nil {
		return err
	}
	whole, err := value[Health](ctx, q, `UPDATE datastores SET active_checks = active_checks + ?, passing = passing + ?,
		warning = warning + ?, failing = failing + ?, erroring = erroring + ?, damaged = damaged + ? WHERE id = ?
		RETURNING active_checks, passing, warning, failing, erroring, damaged`,
		change.ActiveChecks, change.Passing, change.Warning, change.Failing, change.Erroring, change.Damaged,
		c.DatastoreID)
	if err != nil {
		return err
	}
	if err := q.saveScore(ctx, c.DatastoreID, c.ID, now, at); err != nil {
		return err
	}
	return q.saveScore(ctx, c.DatastoreID, wholeDatastore, whole, at)
}

// wholeDatastore stands where a container's id would in a roll-up.
const wholeDatastore int64 = 0

// ScorePoint is a score at the end of a day in UTC.
type ScorePoint struct {
	Day   time.Time `db:"day" json:"day"`
	Score float64   `db:"score" json:"score"`
}

type scoreRow struct {
	DatastoreID int64 `db:"datastore_id"`
	ContainerID int64 `db:"container_id"`
	ScorePoint
}

const day = 24 * time.Hour

func (q *Queries) saveScore(ctx context.Context, datastoreID, containerID int64, h Health, at time.Time) error {
	score := h.Score()
	if score == nil {
		return nil
	}
	return upsert(ctx, q, "scores", scoreRow{datastoreID, containerID, ScorePoint{at.Truncate(day), *score}},
		"container_id", "datastore_id", "day")
}

// Trend gives a score for each of the last days up to until, from the first that has one. A containerID of 0
// means the whole datastore. Only changes are stored, so a day without one has the score of the day before.
func (q *Queries) Trend(
	ctx context.Context, datastoreID, containerID int64, until time.Time, days int,
) ([]ScorePoint, error) {
	changes, err := all[ScorePoint](ctx, q, `SELECT day, score FROM scores WHERE container_id = ? AND datastore_id = ?
		AND day <= ? ORDER BY day DESC LIMIT ?`, containerID, datastoreID, until, days)
	trend := []ScorePoint{}
	for back := days - 1; back >= 0; back-- {
		date := until.UTC().Truncate(day).Add(-time.Duration(back) * day)
		for _, change := range changes {
			if !change.Day.After(date) {
				trend = append(trend, ScorePoint{date, change.Score})
				break
			}
		}
	}
	return trend, err
}
