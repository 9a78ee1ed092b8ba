package store

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// CheckResult is one check's verdict in one operation.
type CheckResult struct {
	ID          int64 `db:"id" json:"-"`
	OperationID int64 `db:"operation_id" json:"operation_id"`
	ContainerID int64 `db:"container_id" json:"container_id"`
	CheckID     int64 `db:"check_id" json:"check_id"`
	// Revision is that of the check's rule when it was judged.
	Revision int64        `db:"revision" json:"revision"`
	At       time.Time    `db:"at" json:"at"`
	Outcome  scan.Outcome `db:"outcome" json:"outcome"`
	// Previous is the check's outcome before this operation, and empty if it had none.
	Previous scan.Outcome `db:"previous" json:"previous,omitempty"`
	// Unresolved counts the active faults that lie in rows which this operation did not read.
	Unresolved int64            `db:"unresolved" json:"unresolved,omitempty"`
	Verdict    scan.CheckResult `db:"verdict,json" json:"verdict"`
	// Severity repeats the verdict's, for queries to count by.
	Severity rule.Severity `db:"severity" json:"-"`
}

// OperationResults reads an operation's verdicts, by container and then by check.
func (q *Queries) OperationResults(ctx context.Context, operationID int64) ([]CheckResult, error) {
	return q.resultsWhere(ctx, `operation_id = ?`, operationID)
}

// ContainerResults reads an operation's verdicts on one container.
func (q *Queries) ContainerResults(ctx context.Context, operationID, containerID int64) ([]CheckResult, error) {
	return q.resultsWhere(ctx, `operation_id = ? AND container_id = ?`, operationID, containerID)
}

// CheckHistory lists a check's verdicts, newest first.
func (q *Queries) CheckHistory(
	ctx context.Context, checkID int64, page Page,
) (history Listing[CheckResult], err error) {
	offset, upToEnd := max(page.Offset, 0), Page{}
	if page.Limit > 0 {
		upToEnd.Limit = offset + page.Limit
	}
	s := selection{from: "check_results"}
	s.where(`check_id = ?`, checkID)
	rows, err := list[CheckResult](ctx, q, s, "id DESC", upToEnd)
	if err != nil {
		return history, err
	}
	units, err := list[Unit](ctx, q, unitsWith(checkID, scan.Pass, scan.Skipped), "id DESC", upToEnd)
	if err != nil {
		return history, err
	}
	packed, err := q.unpack(ctx, units.Items, checkID)
	items := newestFirst(rows.Items, packed)
	if page.Limit > 0 {
		items = items[:min(len(items), upToEnd.Limit)]
	}
	return Listing[CheckResult]{
		Items: items[min(offset, len(items)):],
		Total: rows.Total + units.Total,
		More:  rows.More || units.More,
	}, err
}

// PassedSince reports whether a check has had a pass after a time.
func (q *Queries) PassedSince(ctx context.Context, checkID int64, after time.Time) (bool, error) {
	packed := unitsWith(checkID, scan.Pass)
	packed.where(`judged_at > ?`, after)
	return value[bool](ctx, q, `SELECT EXISTS (SELECT 1`+packed.String()+`)
		OR EXISTS (SELECT 1 FROM check_results WHERE check_id = ? AND outcome = ? AND at > ?)`,
		append(packed.args, checkID, scan.Pass, after)...)
}

// lastJudged gives the operation, time and outcome of a check's last passes and failures up to a time, newest first.
func (q *Queries) lastJudged(ctx context.Context, checkID int64, until time.Time, limit int) ([]CheckResult, error) {
	rows, err := all[CheckResult](ctx, q, `SELECT operation_id, at, outcome FROM check_results
		WHERE check_id = ? AND at <= ?
		AND outcome IN (?) ORDER BY id DESC LIMIT ?`, checkID, until, []scan.Outcome{scan.Pass, scan.Fail}, limit)
	if err != nil {
		return nil, err
	}
	s := unitsWith(checkID, scan.Pass)
	s.where(`judged_at <= ?`, until)
	query := `SELECT operation_id, judged_at AS at, 'pass' AS outcome` + s.String() + ` ORDER BY id DESC LIMIT ?`
	packed, err := all[CheckResult](ctx, q, query, append(s.args, limit)...)
	merged := newestFirst(rows, packed)
	return merged[:min(len(merged), limit)], err
}

// RewriteVerdicts passes each stored verdict of a check through change, which must keep its outcome.
func (q *Queries) RewriteVerdicts(ctx context.Context, checkID int64, change func(CheckResult) scan.CheckResult) error {
	changeLine := func(unit Unit, line string) (string, error) {
		if !isLineOf(line, checkID) {
			return line, nil
		}
		result, err := resultOf(ctx, unit, line)
		if err != nil {
			return "", err
		}
		result.Verdict = change(result)
		return lineOf(ctx, result)
	}
	const sets = `SELECT * FROM result_sets WHERE id IN (
		SELECT result_set_id FROM result_set_checks WHERE check_id = ?)`
	if err := q.rewritePacked(ctx, changeLine, sets, checkID); err != nil {
		return err
	}
	for after := int64(0); ; {
		const query = `SELECT * FROM check_results WHERE check_id = ? AND id > ? ORDER BY id LIMIT 200`
		results, err := all[CheckResult](ctx, q, query, checkID, after)
		if err != nil || len(results) == 0 {
			return err
		}
		for _, result := range results {
			result.Verdict, after = change(result), result.ID
			if err := update(ctx, q, "check_results", result, "verdict"); err != nil {
				return err
			}
		}
	}
}

// Measurement is a figure that a check keeps as history.
type Measurement struct {
	ID      int64 `db:"id" json:"-"`
	CheckID int64 `db:"check_id" json:"check_id"`
	// Series stands for what was measured, so that an edit of the check does not mix two kinds of figure.
	Series string `db:"series" json:"-"`
	// File is set when the figure is that of one file judged on its own.
	File  string       `db:"file" json:"file,omitempty"`
	At    time.Time    `db:"at" json:"at"`
	Value schema.Value `db:"value,json" json:"value"`
	// Band is the range that the figure was held against.
	Band     *band.Range `db:"band,json" json:"band,omitempty"`
	Rejected bool        `db:"rejected" json:"rejected,omitempty"`
	Accepted bool        `db:"accepted" json:"accepted,omitempty"`
	// Oldest is the time of the container's oldest row. It is noted only in the days after a history was seeded.
	Oldest time.Time `db:"oldest" json:"-"`
	// Allowance is as in band.Point.
	Allowance int64 `db:"allowance" json:"-"`
	// Detail is that of band.Point, sealed.
	Detail []byte `db:"detail,null" json:"-"`
}

// Point is the measurement as a rule takes it.
func (m Measurement) Point() band.Point {
	return band.Point{At: m.At, Value: m.Value, Rejected: m.Rejected, Accepted: m.Accepted}
}

// AddMeasurements stores figures. That of a file replaces the check's earlier figure for the file.
func (q *Queries) AddMeasurements(ctx context.Context, measurements []Measurement) error {
	for _, m := range measurements {
		if m.File == "" {
			continue
		}
		const query = `DELETE FROM measurements WHERE check_id = ? AND file = ?`
		if err := q.exec(ctx, query, m.CheckID, m.File); err != nil {
			return err
		}
	}
	if err := insertAll(ctx, q, "measurements", measurements); err != nil {
		return err
	}
	return q.trimDetailed(ctx, measurements)
}

// Measurements reads the latest figures of a check's series, oldest first.
func (q *Queries) Measurements(ctx context.Context, checkID int64, series string, limit int) ([]Measurement, error) {
	const query = `SELECT * FROM measurements WHERE check_id = ? AND series = ? ORDER BY at DESC, id DESC LIMIT ?`
	newest, err := all[Measurement](ctx, q, query, checkID, series, limit)
	slices.Reverse(newest)
	return newest, err
}

// LastSeries gives the series to which a check last added a figure.
func (q *Queries) LastSeries(ctx context.Context, checkID int64) (string, error) {
	const query = `SELECT series FROM measurements WHERE check_id = ? ORDER BY at DESC, id DESC LIMIT 1`
	return value[string](ctx, q, query, checkID)
}

// AcceptMeasurement makes a figure the baseline of later ones.
func (q *Queries) AcceptMeasurement(ctx context.Context, id int64) error {
	return q.exec(ctx, `UPDATE measurements SET rejected = ?, accepted = ? WHERE id = ?`, false, true, id)
}

// DeleteMeasurements forgets a check's figures.
func (q *Queries) DeleteMeasurements(ctx context.Context, checkID int64) error {
	return q.exec(ctx, `DELETE FROM measurements WHERE check_id = ?`, checkID)
}

// DeleteFormerMeasurements deletes a check's figures from before a time, but for those of one series.
func (q *Queries) DeleteFormerMeasurements(ctx context.Context, checkID int64, series string, before time.Time) error {
	const query = `DELETE FROM measurements WHERE check_id = ? AND series <> ? AND at < ?`
	return q.exec(ctx, query, checkID, series, before)
}

// PruneMeasurements deletes the figures that are older than a time.
func (q *Queries) PruneMeasurements(ctx context.Context, before time.Time) error {
	return q.exec(ctx, `DELETE FROM measurements WHERE at < ?`, before)
}

// StartingPoint is where the next incremental read of some checks starts.
type StartingPoint struct {
	// Checks holds, by check id, a digest of all that the point depends on. It is void once that differs.
	Checks map[int64]string `json:"checks"`
	// Sealed is an increment.Point, encrypted, because an identifier may be a masked value.
	Sealed []byte `json:"sealed"`
}

type startingPoints struct {
	ContainerID int64           `db:"container_id"`
	Points      []StartingPoint `db:"points,json"`
}

// StartingPoints reads those of a container's checks.
func (q *Queries) StartingPoints(ctx context.Context, containerID int64) ([]StartingPoint, error) {
	row, err := value[startingPoints](ctx, q, `SELECT * FROM starting_points WHERE container_id = ?`, containerID)
	return row.Points, err
}

// SaveStartingPoints replaces those of a container's checks.
func (q *Queries) SaveStartingPoints(ctx context.Context, containerID int64, points []StartingPoint) error {
	return upsert(ctx, q, "starting_points", startingPoints{containerID, points}, "container_id")
}
