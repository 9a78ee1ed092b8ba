package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/source"
)

// Datastore is one database, or one root folder or bucket prefix.
type Datastore struct {
	ID          int64  `db:"id" json:"id"`
	Name        string `db:"name" json:"name"`
	Description string `db:"description" json:"description"`
	Connector   string `db:"connector" json:"connector"`
	// Target is its path or its URL without secrets, and its identity.
	Target string `db:"target" json:"target"`
	// Connection holds the connector's settings that are not secret; Secrets holds the others, sealed.
	Connection source.Settings  `db:"connection,json" json:"connection"`
	Secrets    []byte           `db:"secrets,null" json:"-"`
	Options    DatastoreOptions `db:"options,json" json:"options"`
	// ContainerCount counts what the last Sync listed, and LostCount the containers that are inaccessible.
	ContainerCount int64 `db:"container_count" json:"container_count"`
	LostCount      int64 `db:"lost_count" json:"inaccessible_count"`
	// Records sums the listed containers' sizes as they were last counted. Uncounted is how many never were.
	Records   int64 `db:"records" json:"records"`
	Uncounted int64 `db:"uncounted" json:"uncounted"`
	Health
	CreatedAt time.Time `db:"created_at" json:"created_at"`
	SyncedAt  time.Time `db:"synced_at" json:"synced_at,omitzero"`
	ScannedAt time.Time `db:"scanned_at" json:"scanned_at,omitzero"`
}

// Arrival says how a datastore's inferred checks begin.
type Arrival string

// The ways in which inferred checks arrive.
const (
	ArriveActive  Arrival = "active"
	ArriveDraft   Arrival = "draft"
	ArriveWarning Arrival = "warning"
)

// DatastoreOptions says how Assay treats a datastore. The service fills in the defaults before they are stored.
type DatastoreOptions struct {
	// Zone is the IANA zone of times that have none.
	Zone string `json:"zone,omitempty"`
	// Schemas, Include and Exclude narrow the datastore. The first schema is the default one.
	Schemas []string `json:"schemas,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Sensitive masks every field.
	Sensitive           bool    `json:"sensitive,omitempty"`
	InferredAs          Arrival `json:"inferred_as,omitempty"`
	Connections         int     `json:"connections,omitempty"`
	QueryTimeoutSeconds float64 `json:"query_timeout_seconds,omitempty"`
	LockTimeoutSeconds  float64 `json:"lock_timeout_seconds,omitempty"`
	// EstimateAbove is the number of rows from which inferred Metadata checks follow the engine's estimate.
	EstimateAbove int64 `json:"estimate_above,omitempty"`
}

// InsertDatastore adds a datastore and sets its id.
func (q *Queries) InsertDatastore(ctx context.Context, d *Datastore) error {
	return insert(ctx, q, "datastores", d)
}

// UpdateDatastore writes what a person can change of a datastore.
func (q *Queries) UpdateDatastore(ctx context.Context, d Datastore) error {
	return update(ctx, q, "datastores", d, "name", "description", "target", "connection", "secrets", "options")
}

// MarkSynced records a Sync, and counts the datastore's containers anew.
func (q *Queries) MarkSynced(ctx context.Context, datastoreID int64, at time.Time) error {
	if err := q.exec(ctx, `UPDATE datastores SET synced_at = ? WHERE id = ?`, at, datastoreID); err != nil {
		return err
	}
	return q.countContainers(ctx, datastoreID)
}

func (q *Queries) countContainers(ctx context.Context, datastoreID int64) error {
	return q.exec(ctx, `UPDATE datastores SET
		lost_count = (SELECT count(*) FROM containers WHERE datastore_id = ? AND status = ?),
		(container_count, records, uncounted) = (SELECT count(*), coalesce(sum(records), 0), count(*) - count(records)
		FROM containers WHERE datastore_id = ? AND status NOT IN (?)) WHERE id = ?`,
		datastoreID, Inaccessible, datastoreID, []ContainerStatus{Inaccessible, Excluded}, datastoreID)
}

// setRecords stores a container's size, and keeps its datastore's sum.
func (q *Queries) setRecords(ctx context.Context, c Container, records int64) error {
	before, err := value[*int64](ctx, q, `SELECT records FROM containers WHERE id = ?`, c.ID)
	if err != nil || before != nil && *before == records {
		return err
	}
	if err := q.exec(ctx, `UPDATE containers SET records = ? WHERE id = ?`, records, c.ID); err != nil {
		return err
	}
	if before == nil {
		const query = `UPDATE datastores SET records = records + ?, uncounted = uncounted - 1 WHERE id = ?`
		return q.exec(ctx, query, records, c.DatastoreID)
	}
	return q.exec(ctx, `UPDATE datastores SET records = records + ? WHERE id = ?`, records-*before, c.DatastoreID)
}

// DeleteDatastore removes a datastore with all that belongs to it.
func (q *Queries) DeleteDatastore(ctx context.Context, id int64) error {
	return q.exec(ctx, `DELETE FROM datastores WHERE id = ?`, id)
}

// Datastore finds a datastore by id.
func (q *Queries) Datastore(ctx context.Context, id int64) (Datastore, error) {
	return byID[Datastore](ctx, q, "datastores", "datastore", id)
}

// DatastoreByTarget finds the datastore that has this identity.
func (q *Queries) DatastoreByTarget(ctx context.Context, target string) (Datastore, bool, error) {
	return find[Datastore](ctx, q, `SELECT * FROM datastores WHERE target = ?`, target)
}

// Datastores lists datastores by name.
func (q *Queries) Datastores(ctx context.Context, scope Scope, search string, page Page) (Listing[Datastore], error) {
	s := selection{from: "datastores"}
	s.within(scope, "id")
	s.search(`lower(name || ' ' || target)`, search)
	return list[Datastore](ctx, q, s, "name", page)
}

type named struct {
	ID   int64  `db:"id"`
	Name string `db:"name"`
}

func (q *Queries) names(ctx context.Context, table string, ids []int64) (map[int64]string, error) {
	rows, err := allIn[named](ctx, q, `SELECT id, name FROM `+table+` WHERE id IN (?)`, distinct(ids))
	names := make(map[int64]string, len(rows))
	for _, row := range rows {
		names[row.ID] = row.Name
	}
	return names, err
}

// DatastoreNames gives the names of datastores, by id.
func (q *Queries) DatastoreNames(ctx context.Context, ids []int64) (map[int64]string, error) {
	return q.names(ctx, "datastores", ids)
}

// Setting reads a workspace setting, which is empty until it is set.
func (q *Queries) Setting(ctx context.Context, name string) (string, error) {
	return value[string](ctx, q, `SELECT value FROM settings WHERE name = ?`, name)
}

// SetSetting writes a workspace setting.
func (q *Queries) SetSetting(ctx context.Context, name, text string) error {
	const query = `INSERT INTO settings (name, value) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value`
	return q.exec(ctx, query, name, text)
}
