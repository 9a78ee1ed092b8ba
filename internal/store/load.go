package store

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

type loadHistoryRow struct {
	CheckID int64        `db:"check_id"`
	History load.History `db:"history,json"`
}

type loadRow struct {
	CheckID    int64     `db:"check_id"`
	Name       string    `db:"name"`
	Sequence   int64     `db:"sequence"`
	MeasuredAt time.Time `db:"measured_at"`
	// Summary is the JSON of a load.Load.
	Summary string `db:"summary"`
	Figures []byte `db:"figures"`
}

// LoadPlan gives the plan of a check's loads, if it has one.
func (q *Queries) LoadPlan(ctx context.Context, checkID int64) (load.Plan, bool, error) {
	row, found, err := find[loadHistoryRow](ctx, q, `SELECT * FROM load_histories WHERE check_id = ?`, checkID)
	return row.History.Plan, found && row.History.Plan.Kind != "", err
}

// LoadHistory reads what a check remembers of its loads. It is empty for a check that has none.
func (q *Queries) LoadHistory(ctx context.Context, checkID int64) (*load.History, error) {
	head, err := value[loadHistoryRow](ctx, q, `SELECT * FROM load_histories WHERE check_id = ?`, checkID)
	if err != nil {
		return nil, err
	}
	history := &head.History
	return history, each(ctx, q, func(row loadRow) error {
		l := &load.Load{Figures: row.Figures}
		history.Loads = append(history.Loads, l)
		return json.Unmarshal([]byte(row.Summary), l)
	}, `SELECT * FROM loads WHERE check_id = ? ORDER BY sequence, name`, checkID)
}

// SaveLoadHistory stores a check's history. It writes only the loads that differ from the stored ones.
func (q *Queries) SaveLoadHistory(ctx context.Context, checkID int64, history *load.History, at time.Time) error {
	if err := upsert(ctx, q, "load_histories", loadHistoryRow{checkID, *history}, "check_id"); err != nil {
		return err
	}
	stored := map[string]loadRow{}
	err := each(ctx, q, func(row loadRow) error { stored[row.Name] = row; return nil },
		`SELECT * FROM loads WHERE check_id = ?`, checkID)
	if err != nil {
		return err
	}
	for _, l := range history.Loads {
		summary, err := json.Marshal(l)
		if err != nil {
			return err
		}
		old := stored[l.Name]
		delete(stored, l.Name)
		if old.Summary == string(summary) && bytes.Equal(old.Figures, l.Figures) {
			continue
		}
		row := loadRow{
			CheckID: checkID, Name: l.Name, Sequence: l.Order, MeasuredAt: at,
			Summary: string(summary), Figures: l.Figures,
		}
		if err := upsert(ctx, q, "loads", row, "check_id", "name"); err != nil {
			return err
		}
	}
	for names := range slices.Chunk(slices.Sorted(maps.Keys(stored)), 200) {
		if err := q.exec(ctx, `DELETE FROM loads WHERE check_id = ? AND name IN (?)`, checkID, names); err != nil {
			return err
		}
	}
	return nil
}

// PruneLoads deletes the loads that were measured before a time. It keeps the newest ones of each check, which are
// its baseline, and those whose anomaly is open.
func (q *Queries) PruneLoads(ctx context.Context, before time.Time) error {
	checks, err := all[int64](ctx, q, `SELECT DISTINCT check_id FROM loads WHERE measured_at < ?`, before)
	if err != nil {
		return err
	}
	for _, checkID := range checks {
		history, err := q.LoadHistory(ctx, checkID)
		if err != nil {
			return err
		}
		const query = `SELECT count(*) FROM loads WHERE check_id = ? AND measured_at >= ?`
		recent, err := value[int](ctx, q, query, checkID, before)
		if err != nil {
			return err
		}
		history.Trim(max(recent, load.MinKept))
		if err := q.SaveLoadHistory(ctx, checkID, history, before); err != nil {
			return err
		}
	}
	return nil
}

// softenLoadChecks has a container's failing load checks count as warnings while its open load findings all are.
func (q *Queries) softenLoadChecks(ctx context.Context, containerID int64, checks []Check) error {
	isFailing := func(check Check) bool { return check.Spec.Rule == rule.LoadDrift && check.Outcome == scan.Fail }
	if !slices.ContainsFunc(checks, isFailing) {
		return nil
	}
	severities, err := all[rule.Severity](ctx, q, `SELECT DISTINCT f.severity FROM findings f
		JOIN checks c ON c.id = f.check_id
		WHERE c.container_id = ? AND c.rule = ? AND f.status IN (?)`, containerID, rule.LoadDrift, OpenStatuses())
	for i, check := range checks {
		if isFailing(check) && slices.Equal(severities, []rule.Severity{rule.Warn}) {
			checks[i].Spec.Severity = rule.Warn
		}
	}
	return err
}
