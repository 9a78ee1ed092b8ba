package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Period is a datastore's time from Since up to, but not including, Until.
type Period struct {
	DatastoreID  int64
	Since, Until time.Time
}

// operationsIn is the condition on the operations, as o, that began in a period. Its arguments are Period.args.
const operationsIn = `o.datastore_id = ? AND o.started_at >= ? AND o.started_at < ?`

func (p Period) args(before ...any) []any { return append(before, p.DatastoreID, p.Since, p.Until) }

// CheckTally counts one check's verdicts in a period.
// A pass beside a fault in rows that were not read again is a failure.
type CheckTally struct {
	CheckID int64 `db:"check_id"`
	Passed  int64 `db:"passed"`
	Failed  int64 `db:"failed"`
	Errors  int64 `db:"errors"`
	// Warned counts those of the failures that were warnings, although the check's own severity is not.
	Warned int64 `db:"warned"`
	// Alarms counts the times that it began to fail.
	Alarms int64 `db:"alarms"`
}

// CheckTallies counts the verdicts of each check that a period's scans asserted.
func (q *Queries) CheckTallies(ctx context.Context, p Period) ([]CheckTally, error) {
	packed, err := all[CheckTally](ctx, q, `SELECT m.check_id,
		CAST(sum(CASE WHEN m.outcome = ? THEN s.scans ELSE 0 END) AS BIGINT) AS passed
		FROM (SELECT u.result_set_id, count(*) AS scans FROM operations o JOIN units u ON u.operation_id = o.id
			WHERE `+operationsIn+` GROUP BY u.result_set_id) s
		JOIN result_set_checks m ON m.result_set_id = s.result_set_id GROUP BY m.check_id`, p.args(scan.Pass)...)
	if err != nil {
		return nil, err
	}
	rows, err := q.rowTallies(ctx, p)
	byCheck := map[int64]CheckTally{}
	for _, tally := range slices.Concat(packed, rows) {
		tally.Passed += byCheck[tally.CheckID].Passed
		byCheck[tally.CheckID] = tally
	}
	return slices.SortedFunc(maps.Values(byCheck), func(a, b CheckTally) int {
		return cmp.Compare(a.CheckID, b.CheckID)
	}), err
}

// rowTallies is CheckTallies without the packed results.
func (q *Queries) rowTallies(ctx context.Context, p Period) ([]CheckTally, error) {
	return all[CheckTally](ctx, q, `SELECT r.check_id,
			count(CASE WHEN r.outcome = ? AND r.unresolved = 0 THEN 1 END) AS passed,
			count(CASE WHEN r.outcome = ? OR r.outcome <> ? AND r.unresolved > 0 THEN 1 END) AS failed,
			count(CASE WHEN r.outcome = ? THEN 1 END) AS errors,
			count(CASE WHEN r.severity = 'warn' AND (r.outcome = 'fail' OR r.outcome <> 'error' AND r.unresolved > 0)
				THEN 1 END) AS warned,
			count(CASE WHEN r.outcome = ? AND r.previous NOT IN (?) THEN 1 END) AS alarms
		FROM operations o JOIN check_results r ON r.operation_id = o.id WHERE `+operationsIn+`
		GROUP BY r.check_id ORDER BY r.check_id`,
		p.args(scan.Pass, scan.Fail, scan.Error, scan.Error, scan.Fail, []scan.Outcome{scan.Fail, scan.Error})...)
}

// NamedCheck is a check with its container's name.
type NamedCheck struct {
	Check
	Container string `db:"container_name"`
}

// NamedChecks gives those of the checks that exist.
func (q *Queries) NamedChecks(ctx context.Context, ids []int64) ([]NamedCheck, error) {
	return allIn[NamedCheck](ctx, q, `SELECT k.id, k.name, k.spec, c.name AS container_name
		FROM checks k JOIN containers c ON c.id = k.container_id WHERE k.id IN (?)`, ids)
}

// Dismissals counts, by check id, the findings that people marked invalid in a period.
func (q *Queries) Dismissals(ctx context.Context, p Period) (map[int64]int64, error) {
	counts := map[int64]int64{}
	err := each(ctx, q, func(checkID int64) error { counts[checkID]++; return nil },
		`SELECT f.check_id FROM checks k JOIN findings f ON f.check_id = k.id AND f.status = ?
		WHERE k.datastore_id = ? AND f.status_at >= ? AND f.status_at < ?`, p.args(Invalid)...)
	return counts, err
}

// Workload adds up a period's scans and profiles.
type Workload struct {
	Scans int64 `db:"scans"`
	// Incomplete counts the scans that failed or could not evaluate something.
	// Damaged counts those that met broken rows or files.
	Incomplete int64 `db:"incomplete"`
	Damaged    int64 `db:"damaged"`
	Profiled   int64 `db:"profiled"`
	Records    int64 `db:"records"`
}

// Workload adds up the operations that began in a period.
func (q *Queries) Workload(ctx context.Context, p Period) (Workload, error) {
	return value[Workload](ctx, q, `SELECT count(CASE WHEN o.type = ? THEN 1 END) AS scans,
			count(CASE WHEN o.type = ? AND (o.status = ? OR o.errors + o.unfinished + o.broken_files > 0)
				THEN 1 END) AS incomplete,
			count(CASE WHEN o.broken_files + o.broken_rows > 0 THEN 1 END) AS damaged,
			CAST(coalesce(sum(o.profiled), 0) AS BIGINT) AS profiled,
			CAST(coalesce(sum(CASE WHEN o.type = ? THEN o.records END), 0) AS BIGINT) AS records
		FROM operations o WHERE `+operationsIn,
		p.args(operation.Scan, operation.Scan, operation.Failure, operation.Scan)...)
}

// ContainerTime is how long a period's scans and profiles worked on one container.
type ContainerTime struct {
	Container    string `db:"container"`
	Runs         int64  `db:"runs"`
	Microseconds int64  `db:"microseconds"`
}

// ContainerTimes gives the time spent on each container in a period, the longest first.
func (q *Queries) ContainerTimes(ctx context.Context, p Period) ([]ContainerTime, error) {
	return all[ContainerTime](ctx, q, `SELECT max(u.container) AS container, count(*) AS runs,
			CAST(sum(u.ended_at - u.started_at) AS BIGINT) AS microseconds
		FROM operations o JOIN units u ON u.operation_id = o.id
		WHERE u.ended_at >= u.started_at AND o.type IN (?) AND `+operationsIn+`
		GROUP BY u.container_id ORDER BY 3 DESC, 1`, p.args([]operation.Type{operation.Scan, operation.Profile})...)
}
