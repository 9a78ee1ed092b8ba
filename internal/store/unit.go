package store

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
)

// Unit is one container of one operation: what is claimed, worked on and committed as a whole.
type Unit struct {
	ID          int64            `db:"id" json:"-"`
	OperationID int64            `db:"operation_id" json:"operation_id"`
	DatastoreID int64            `db:"datastore_id" json:"-"`
	ContainerID int64            `db:"container_id" json:"container_id"`
	Container   string           `db:"container" json:"container"`
	Status      operation.Status `db:"status" json:"status"`
	Owner       string           `db:"owner" json:"-"`
	Token       int64            `db:"token" json:"-"`
	// Deaths counts the processes that stopped while they were working on it.
	Deaths int64 `db:"deaths" json:"-"`
	// Error says why the container could not be evaluated, and Fault what kind of problem that is.
	Error     string       `db:"error" json:"error,omitempty"`
	Fault     problem.Code `db:"fault" json:"-"`
	Summary   UnitSummary  `db:"summary,json" json:"summary"`
	StartedAt time.Time    `db:"started_at" json:"started_at,omitzero"`
	EndedAt   time.Time    `db:"ended_at" json:"ended_at,omitzero"`

	// These hold its packed results. See AddUnitResults.
	ResultSetID int64     `db:"result_set_id,null" json:"-"`
	ResultDelta []byte    `db:"result_delta,null" json:"-"`
	JudgedAt    time.Time `db:"judged_at" json:"-"`
}

// UnitSummary is what an operation found of a container, apart from its checks' results and its profile.
type UnitSummary struct {
	// ContainerStatus is the container's status when the unit ended.
	ContainerStatus string      `json:"container_status,omitempty"`
	Records         int64       `json:"records,omitempty"`
	Reused          scan.Reused `json:"reused,omitzero"`
	// BytesBilled is what a source that bills by bytes charged for its queries.
	BytesBilled int64 `json:"bytes_billed,omitempty"`
	// Limited means that the read stopped at the record limit.
	Limited bool `json:"limited,omitempty"`
	// PassedRowsRefused means that the container was judged,
	// and that the unit's error only says why it has no passed rows.
	PassedRowsRefused bool `json:"passed_rows_refused,omitempty"`
	// Checks counts those that were asserted, of ActiveChecks.
	Checks       int `json:"checks,omitempty"`
	ActiveChecks int `json:"active_checks,omitempty"`
	// Warned counts those that failed with the severity warn.
	Warned int64 `json:"warned,omitempty"`

	Profiled      bool    `json:"profiled,omitempty"`
	ProfileID     int64   `json:"profile_id,omitempty"`
	ProfileReason string  `json:"profile_reason,omitempty"`
	SavedSeconds  float64 `json:"saved_seconds,omitempty"`
	Stale         bool    `json:"stale,omitempty"`
	// Inferred holds the ids of the checks that were inferred.
	Inferred []int64 `json:"inferred,omitempty"`

	// Key names the fields by which its records were known.
	Key []string `json:"key,omitempty"`

	Damage  source.Damage `json:"damage,omitzero"`
	Changes []string      `json:"changes,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
}

// insertAll adds rows with few statements. It does not set their ids.
func insertAll[T any](ctx context.Context, q *Queries, table string, rows []T) error {
	const batchSize = 50
	for batch := range slices.Chunk(rows, batchSize) {
		var names []string
		args := make([]any, len(batch))
		for i, row := range batch {
			var err error
			if names, args[i], err = encodeRow(reflect.ValueOf(row), nil); err != nil {
				return err
			}
		}
		if err := q.exec(ctx, insertInto(table, names)+strings.Repeat(", (?)", len(batch)-1), args...); err != nil {
			return err
		}
	}
	return nil
}

// AddUnits stores an operation's containers, which are claimed in this order.
func (q *Queries) AddUnits(ctx context.Context, units []Unit) error {
	return insertAll(ctx, q, "units", units)
}

// Units lists an operation's containers in their order.
func (q *Queries) Units(ctx context.Context, operationID int64, page Page) (Listing[Unit], error) {
	s := selection{from: "units"}
	s.where(`operation_id = ?`, operationID)
	return list[Unit](ctx, q, s, "id", page)
}

// RunningUnits lists the units that are being worked on, of all operations.
func (q *Queries) RunningUnits(ctx context.Context) ([]Unit, error) {
	return all[Unit](ctx, q, `SELECT * FROM units WHERE status = 'running'`)
}

// ClaimUnit gives owner the operation's next queued unit. It passes over containers that another operation is
// working on, and gives none while limit containers of the datastore are being worked on.
func (q *Queries) ClaimUnit(
	ctx context.Context, op Operation, owner string, limit int, now time.Time,
) (Unit, bool, error) {
	const query = `SELECT container_id FROM units WHERE status = 'running' AND datastore_id = ?`
	busy, err := all[int64](ctx, q, query, op.DatastoreID)
	if err != nil || len(busy) >= limit {
		return Unit{}, false, err
	}
	return find[Unit](ctx, q, `UPDATE units SET status = 'running', owner = ?, token = token + 1, started_at = ?
		WHERE id = (SELECT id FROM units WHERE operation_id = ? AND status = 'queued' AND container_id NOT IN (?)
			ORDER BY id LIMIT 1)
		RETURNING *`, owner, now, op.ID, append(busy, 0))
}

// SaveUnit writes a claimed unit. It reports false, and writes nothing, when the claim no longer holds.
func (q *Queries) SaveUnit(ctx context.Context, unit Unit) (bool, error) {
	if unit.Status.Ended() { // it would only take room
		unit.Owner = ""
	}
	columns := []string{"status", "owner", "deaths", "error", "fault", "summary", "started_at", "ended_at"}
	names, values, err := encodeRow(reflect.ValueOf(unit), columns)
	if err != nil {
		return false, err
	}
	query := `UPDATE units SET ` + strings.Join(names, " = ?, ") + ` = ?
		WHERE id = ? AND token = ? AND status = 'running'`
	changed, err := q.affect(ctx, query, append(values, unit.ID, unit.Token)...)
	return changed == 1, err
}

// AbortUnits ends an operation's units that are waiting or running, and so any claim on them.
func (q *Queries) AbortUnits(ctx context.Context, operationID int64) error {
	const query = `UPDATE units SET status = 'aborted' WHERE operation_id = ? AND status IN ('queued', 'running')`
	return q.exec(ctx, query, operationID)
}

// ReopenUnits queues an operation's units that did not succeed, and forgets the errors that they ended in.
func (q *Queries) ReopenUnits(ctx context.Context, operationID int64) error {
	err := q.exec(ctx, `DELETE FROM check_results WHERE operation_id = ? AND container_id NOT IN
		(SELECT container_id FROM units WHERE operation_id = ? AND status = 'success')`, operationID, operationID)
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE units SET status = 'queued', deaths = 0, error = '', fault = '',
		started_at = NULL, ended_at = NULL
		WHERE operation_id = ? AND status <> 'success'`, operationID)
}

// ReturnUnits queues the units that an owner is working on.
func (q *Queries) ReturnUnits(ctx context.Context, owner string) error {
	return q.exec(ctx, `UPDATE units SET status = 'queued' WHERE status = 'running' AND owner = ?`, owner)
}

// UnitFaults lists the kinds of problem that an operation's containers ended in.
func (q *Queries) UnitFaults(ctx context.Context, operationID int64) ([]problem.Code, error) {
	const query = `SELECT DISTINCT fault FROM units WHERE operation_id = ? AND status = 'failure'`
	return all[problem.Code](ctx, q, query, operationID)
}

// HasUnits reports whether any of an operation's units has one of the statuses.
func (q *Queries) HasUnits(ctx context.Context, operationID int64, statuses ...operation.Status) (bool, error) {
	const query = `SELECT id FROM units WHERE operation_id = ? AND status IN (?) LIMIT 1`
	_, found, err := find[int64](ctx, q, query, operationID, statuses)
	return found, err
}

// BytesBilled is what a source charged for all the units.
func BytesBilled(units []Unit) (bytes int64) {
	for _, unit := range units {
		bytes += unit.Summary.BytesBilled
	}
	return bytes
}
