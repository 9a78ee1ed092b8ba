package store

import (
	"cmp"
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Operation is one run of Sync, Profile or Scan.
type Operation struct {
	ID          int64              `db:"id" json:"id"`
	DatastoreID int64              `db:"datastore_id" json:"datastore_id"`
	ScheduleID  int64              `db:"schedule_id,null" json:"schedule_id,omitempty"`
	Type        operation.Type     `db:"type" json:"type"`
	Status      operation.Status   `db:"status" json:"status"`
	Settings    operation.Settings `db:"settings,json" json:"settings"`
	Actor       string             `db:"actor" json:"actor"`
	// Datastore is the datastore's name. It is not stored with the operation.
	Datastore string `json:"datastore"`

	// Shared means that any server may work on it. Otherwise it lives and dies with Owner.
	Shared  bool   `db:"shared" json:"-"`
	Owner   string `db:"owner" json:"-"`
	Attempt int64  `db:"attempt" json:"-"`
	// Selected means that the Sync is done and the containers are chosen.
	Selected bool `db:"selected" json:"-"`

	Error string `db:"error" json:"error,omitempty"`
	// Fault is the kind of that error. It is known only in the transaction that ends the operation.
	Fault problem.Code `json:"-"`
	Notes []string     `db:"notes,json" json:"notes,omitempty"`
	// Refusals are the containers of its checks files that could not be taken up.
	Refusals []Refusal `db:"refusals,json" json:"refusals,omitempty"`
	// Containers counts those that were selected.
	Containers int64 `db:"containers" json:"containers"`
	Tallies

	CreatedAt time.Time `db:"created_at" json:"created_at"`
	StartedAt time.Time `db:"started_at" json:"started_at,omitzero"`
	// AsOf is what checks take for now: the start, or the time at which the operation was taken up again.
	AsOf    time.Time `db:"as_of" json:"-"`
	EndedAt time.Time `db:"ended_at" json:"ended_at,omitzero"`
	// WorkedSeconds is how long it ran before it was last resumed. WorkingSince is when it started after that.
	WorkedSeconds float64   `db:"worked" json:"-"`
	WorkingSince  time.Time `db:"working_since" json:"-"`
}

// Took is how long the operation has run, without the pauses before it was resumed.
func (o Operation) Took(now time.Time) time.Duration {
	took := time.Duration(o.WorkedSeconds * float64(time.Second))
	if !o.WorkingSince.IsZero() {
		took += cmp.Or(o.EndedAt, now).Sub(o.WorkingSince)
	}
	return took
}

// Refusal says why a container that a checks file names was not scanned.
type Refusal struct {
	Container string `json:"container"`
	Cause     string `json:"cause"`
	// Present means that the container is there, and the mistake is in what a checks file says of it.
	Present bool `json:"present,omitempty"`
}

// Tallies add up an operation's containers as they end.
type Tallies struct {
	// Finished counts the containers that are done, and Unfinished those that ended in an error.
	Finished     int64   `db:"finished" json:"finished"`
	Unfinished   int64   `db:"unfinished" json:"unfinished"`
	Profiled     int64   `db:"profiled" json:"profiled"`
	SavedSeconds float64 `db:"saved" json:"saved_seconds"`
	Records      int64   `db:"records" json:"records"`
	BrokenFiles  int64   `db:"broken_files" json:"broken_files"`
	BrokenRows   int64   `db:"broken_rows" json:"broken_rows"`
	// The rest count checks. One that fails with the severity warn counts in Warned, and not in Failed.
	Passed  int64 `db:"passed" json:"passed"`
	Failed  int64 `db:"failed" json:"failed"`
	Warned  int64 `db:"warned" json:"warned"`
	Errors  int64 `db:"errors" json:"errors"`
	Skipped int64 `db:"skipped" json:"skipped"`
	// Unresolved counts those that passed or were skipped while a fault from an earlier read was still active.
	Unresolved int64 `db:"unresolved" json:"unresolved"`
}

// Count adds a check's outcome.
func (t *Tallies) Count(outcome scan.Outcome, severity rule.Severity) {
	switch {
	case outcome == scan.Pass:
		t.Passed++
	case outcome == scan.Fail && severity == rule.Warn:
		t.Warned++
	case outcome == scan.Fail:
		t.Failed++
	case outcome == scan.Skipped:
		t.Skipped++
	default:
		t.Errors++
	}
}

// AssertedNothing reports whether the operation is a scan that gave no check a verdict and found no damage.
func (o Operation) AssertedNothing() bool {
	return o.Type == operation.Scan && o.Passed+o.Failed+o.Warned+o.Errors+o.Skipped+o.BrokenRows+o.BrokenFiles == 0
}

// Incomplete reports whether the operation failed, or could not evaluate some check, container or file.
func (o Operation) Incomplete() bool {
	return o.Status == operation.Failure || o.Errors+o.Unfinished+o.BrokenFiles > 0 || len(o.Refusals) > 0
}

// Resumable reports whether the operation has ended with something left to do.
func (o Operation) Resumable() bool {
	return o.Status.Ended() && (!o.Selected || o.Finished < o.Containers)
}

// Reopen queues an operation that has ended, for any server. It starts with a Sync again, and keeps its containers.
func (o *Operation) Reopen() {
	o.WorkedSeconds, o.WorkingSince = o.Took(o.EndedAt).Seconds(), time.Time{}
	o.Status, o.Shared, o.Selected, o.Attempt = operation.Queued, true, false, o.Attempt+1
	o.Error, o.Unfinished, o.EndedAt = "", 0, time.Time{}
}

// OperationFilter narrows a listing of operations. What is empty does not narrow it.
type OperationFilter struct {
	DatastoreID int64
	ScheduleID  int64
	ContainerID int64
	Type        operation.Type
	Status      operation.Status
}

// AddOperation stores a new operation and sets its id.
func (q *Queries) AddOperation(ctx context.Context, op *Operation) error {
	return insert(ctx, q, "operations", op)
}

// SaveOperation writes an operation that was read in the same transaction.
func (q *Queries) SaveOperation(ctx context.Context, op Operation) error {
	return update(ctx, q, "operations", op)
}

// Operation reads one operation.
func (q *Queries) Operation(ctx context.Context, id int64) (Operation, error) {
	return byID[Operation](ctx, q, "operations", "operation", id)
}

// Operations lists operations, newest first.
func (q *Queries) Operations(
	ctx context.Context, scope Scope, filter OperationFilter, page Page,
) (Listing[Operation], error) {
	s := selection{from: "operations"}
	s.within(scope, "datastore_id")
	s.whereIf(filter.DatastoreID != 0, `datastore_id = ?`, filter.DatastoreID)
	s.whereIf(filter.ScheduleID != 0, `schedule_id = ?`, filter.ScheduleID)
	s.whereIf(filter.ContainerID != 0,
		`id IN (SELECT operation_id FROM units WHERE container_id = ?)`, filter.ContainerID)
	s.whereIf(filter.Type != "", `type = ?`, filter.Type)
	s.whereIf(filter.Status != "", `status = ?`, filter.Status)
	return list[Operation](ctx, q, s, "id DESC", page)
}

// LastScan gives a datastore's latest scan that ended and was not aborted, if there is one.
func (q *Queries) LastScan(ctx context.Context, datastoreID int64) (Operation, bool, error) {
	return find[Operation](ctx, q, `SELECT * FROM operations WHERE datastore_id = ? AND type = ?
		AND status NOT IN ('queued', 'running', 'aborted') ORDER BY id DESC LIMIT 1`, datastoreID, operation.Scan)
}

// LastRun gives a schedule's latest operation, if there is one.
func (q *Queries) LastRun(ctx context.Context, scheduleID int64) (Operation, bool, error) {
	const query = `SELECT * FROM operations WHERE schedule_id = ? ORDER BY id DESC LIMIT 1`
	return find[Operation](ctx, q, query, scheduleID)
}

// OpenOperations lists those that are queued or running, oldest first.
func (q *Queries) OpenOperations(ctx context.Context) ([]Operation, error) {
	return all[Operation](ctx, q, `SELECT * FROM operations WHERE status IN ('queued', 'running') ORDER BY id`)
}

// AddTallies adds one container's figures to its operation.
func (q *Queries) AddTallies(ctx context.Context, operationID int64, t Tallies) error {
	return q.exec(ctx, `UPDATE operations SET finished = finished + ?, unfinished = unfinished + ?,
		profiled = profiled + ?, saved = saved + ?, records = records + ?,
		passed = passed + ?, failed = failed + ?, warned = warned + ?, errors = errors + ?,
		skipped = skipped + ?, unresolved = unresolved + ?, broken_files = broken_files + ?,
		broken_rows = broken_rows + ? WHERE id = ?`,
		t.Finished, t.Unfinished, t.Profiled, t.SavedSeconds, t.Records, t.Passed, t.Failed, t.Warned,
		t.Errors, t.Skipped, t.Unresolved, t.BrokenFiles, t.BrokenRows, operationID)
}

// PruneOperations deletes the operations that ended before a time, with their results and logs, and counts them.
func (q *Queries) PruneOperations(ctx context.Context, before time.Time) (int64, error) {
	deleted, err := q.affect(ctx, `DELETE FROM operations WHERE ended_at < ?`, before)
	if err != nil || deleted == 0 {
		return deleted, err
	}
	return deleted, q.pruneResultSets(ctx)
}

// LogEntry is one line of an operation's log. It holds no secret and no masked value.
type LogEntry struct {
	ID          int64     `db:"id" json:"-"`
	OperationID int64     `db:"operation_id" json:"-"`
	At          time.Time `db:"at" json:"at"`
	Container   string    `db:"container" json:"container,omitempty"`
	Message     string    `db:"message" json:"message"`
}

// AddLogEntry appends to an operation's log.
func (q *Queries) AddLogEntry(ctx context.Context, entry LogEntry) error {
	return insert(ctx, q, "operation_log", &entry)
}

// OperationLog reads an operation's log, oldest first.
func (q *Queries) OperationLog(ctx context.Context, operationID int64) ([]LogEntry, error) {
	return all[LogEntry](ctx, q, `SELECT * FROM operation_log WHERE operation_id = ? ORDER BY id`, operationID)
}
