package store

import (
	"context"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
)

// ContainerStatus says whether a container can be read.
type ContainerStatus string

// The statuses of a container.
const (
	Available    ContainerStatus = "available"
	Changed      ContainerStatus = "changed"      // its fields differ from those of the last profile
	Inaccessible ContainerStatus = "inaccessible" // gone from the source
	Unloadable   ContainerStatus = "unloadable"   // listed, but it cannot be opened
	Excluded     ContainerStatus = "excluded"     // left out by the datastore's schemas or globs
)

// Container is what Assay knows of a table, a view or a file pattern, short of its definition.
type Container struct {
	ID          int64           `db:"id" json:"id"`
	DatastoreID int64           `db:"datastore_id" json:"datastore_id"`
	Name        string          `db:"name" json:"name"`
	Search      string          `db:"search" json:"-"`
	Kind        schema.Kind     `db:"kind" json:"kind"`
	Description string          `db:"description" json:"description"`
	Status      ContainerStatus `db:"status" json:"status"`
	// Cause gives the cause and the cure while it is unloadable or inaccessible.
	Cause string `db:"cause" json:"cause,omitempty"`
	// LossReported means that a run has said that it is inaccessible, so that All leaves it out, unless a scan
	// has checks to assert on it.
	LossReported bool `db:"loss_reported" json:"-"`
	// Outside means that it is in a schema that is listed only when a run names it.
	Outside bool `db:"outside" json:"-"`

	// Key is the key that a person chose.
	Key []string `db:"key_fields,json" json:"key,omitempty"`
	// Identifier is the incremental identifier in force: a person's if IdentifierChosen, else Sync's proposal.
	Identifier       string `db:"identifier" json:"identifier,omitempty"`
	IdentifierChosen bool   `db:"identifier_chosen" json:"identifier_chosen"`
	// Lookback is a duration for a time and a number for a batch number. Empty means the default.
	Lookback     string              `db:"lookback" json:"lookback,omitempty"`
	FileSettings schema.FileSettings `db:"file_settings,json" json:"file_settings,omitzero"`
	// LoadSettings is what a person has chosen of its loads and segments.
	LoadSettings load.Settings `db:"load_settings,json" json:"load_settings,omitzero"`
	// Query defines a computed container.
	Query string `db:"query" json:"query,omitempty"`
	// Claims holds, by the id of a checks file, the settings that it last gave.
	Claims map[string]Claim `db:"claims,json" json:"-"`

	FieldCount int64 `db:"field_count" json:"field_count"`
	// Records is its size when it was last counted.
	Records *int64 `db:"records" json:"records"`
	// Shape is a digest of its fields' names, types and nullability.
	Shape      string `db:"shape" json:"-"`
	DataSignal string `db:"data_signal" json:"-"`
	// SignalMovedAt is when the present data signal was first seen.
	SignalMovedAt time.Time   `db:"signal_moved_at" json:"-"`
	LastProfile   ProfileMark `db:"last_profile,json" json:"-"`

	Health
	// Attention ranks containers by how much is wrong with them.
	Attention int64     `db:"attention" json:"-"`
	CreatedAt time.Time `db:"created_at" json:"created_at"`
	ScannedAt time.Time `db:"scanned_at" json:"scanned_at,omitzero"`
}

// Claim holds settings as JSON, by name.
type Claim map[string]string

// ProfileMark is what a container was like at its last complete profile. The zero mark means never.
type ProfileMark struct {
	At         time.Time `json:"at,omitzero"`
	Shape      string    `json:"shape,omitempty"`
	DataSignal string    `json:"data_signal,omitempty"`
	// Logic is a digest of a view's definition. It is set where the view relies on the profiles of its inputs.
	Logic string `json:"logic,omitempty"`
}

// OpenStatus is the status that c has while it can be opened.
func (c Container) OpenStatus() ContainerStatus {
	if c.LastProfile.Shape != "" && c.LastProfile.Shape != c.Shape {
		return Changed
	}
	return Available
}

// Stale reports whether the data is known to have changed since the last profile.
func (c Container) Stale() bool {
	return c.DataSignal != "" && c.LastProfile.DataSignal != "" && c.DataSignal != c.LastProfile.DataSignal
}

// InsertContainer adds a container and sets its id.
func (q *Queries) InsertContainer(ctx context.Context, c *Container) error {
	c.Search = strings.ToLower(c.Name)
	return insert(ctx, q, "containers", c)
}

// UpdateContainerSettings writes what a person can change of a container.
func (q *Queries) UpdateContainerSettings(ctx context.Context, c Container) error {
	return update(ctx, q, "containers", c, "description", "key_fields", "identifier", "identifier_chosen", "lookback",
		"file_settings", "query", "load_settings")
}

// UpdateContainerClaims writes which settings came from which checks file.
func (q *Queries) UpdateContainerClaims(ctx context.Context, c Container) error {
	return update(ctx, q, "containers", c, "claims")
}

// UpdateContainerSync writes what a Sync learns of a container.
func (q *Queries) UpdateContainerSync(ctx context.Context, c Container) error {
	return update(ctx, q, "containers", c, "kind", "status", "cause", "loss_reported", "outside", "identifier",
		"field_count", "shape", "data_signal", "signal_moved_at")
}

// MarkLossReported records that a run has reported an inaccessible container.
func (q *Queries) MarkLossReported(ctx context.Context, containerID int64) error {
	const query = `UPDATE containers SET loss_reported = TRUE WHERE id = ? AND status = ?`
	return q.exec(ctx, query, containerID, Inaccessible)
}

// MarkProfiled records a complete profile of c, as it was read before the profile began.
func (q *Queries) MarkProfiled(ctx context.Context, c Container, records int64, at time.Time) error {
	now, err := q.Container(ctx, c.ID)
	if err != nil {
		return err
	}
	now.LastProfile = ProfileMark{At: at, Shape: c.Shape, DataSignal: c.DataSignal}
	if now.Status == Changed || now.Status == Available {
		now.Status = now.OpenStatus()
	}
	if err := update(ctx, q, "containers", now, "last_profile", "status"); err != nil {
		return err
	}
	return q.setRecords(ctx, c, records)
}

// DeleteContainer removes a container with all that belongs to it.
func (q *Queries) DeleteContainer(ctx context.Context, c Container, at time.Time) error {
	if err := q.forgetAnomalyCounts(ctx, c); err != nil {
		return err
	}
	if err := q.dropFromIncidents(ctx, c.ID); err != nil {
		return err
	}
	if err := q.OutdateAlertMemories(ctx, c.DatastoreID); err != nil {
		return err
	}
	// These go first, so that the roll-up takes them out of the datastore's health.
	for _, judged := range []string{"findings", "checks"} {
		if err := q.exec(ctx, `DELETE FROM `+judged+` WHERE container_id = ?`, c.ID); err != nil {
			return err
		}
	}
	if err := q.RollUp(ctx, c.ID, at); err != nil {
		return err
	}
	if err := q.exec(ctx, `DELETE FROM scores WHERE container_id = ?`, c.ID); err != nil {
		return err
	}
	if err := q.exec(ctx, `DELETE FROM containers WHERE id = ?`, c.ID); err != nil {
		return err
	}
	return q.countContainers(ctx, c.DatastoreID)
}

// Container finds a container by id.
func (q *Queries) Container(ctx context.Context, id int64) (Container, error) {
	return byID[Container](ctx, q, "containers", "container", id)
}

// ContainerByName finds a container by its exact name.
func (q *Queries) ContainerByName(ctx context.Context, datastoreID int64, name string) (Container, bool, error) {
	return find[Container](ctx, q, `SELECT * FROM containers WHERE datastore_id = ? AND name = ?`, datastoreID, name)
}

// ContainersOf gives all of a datastore's containers, whatever their status, by name.
func (q *Queries) ContainersOf(ctx context.Context, datastoreID int64) ([]Container, error) {
	return all[Container](ctx, q, `SELECT * FROM containers WHERE datastore_id = ? ORDER BY name`, datastoreID)
}

// ContainerNames gives the names of containers, by id.
func (q *Queries) ContainerNames(ctx context.Context, ids []int64) (map[int64]string, error) {
	return q.names(ctx, "containers", ids)
}

type definitionRow struct {
	ContainerID int64            `db:"container_id"`
	Definition  schema.Container `db:"definition,json"`
}

// SaveDefinition keeps what the source said of a container.
func (q *Queries) SaveDefinition(ctx context.Context, containerID int64, definition schema.Container) error {
	return upsert(ctx, q, "definitions", definitionRow{containerID, definition}, "container_id")
}

// Definition gives what the source last said of a container.
func (q *Queries) Definition(ctx context.Context, containerID int64) (schema.Container, error) {
	row, err := value[definitionRow](ctx, q, `SELECT * FROM definitions WHERE container_id = ?`, containerID)
	return row.Definition, err
}

// DefinitionsOf gives the definitions of all of a datastore's containers, by id.
func (q *Queries) DefinitionsOf(ctx context.Context, datastoreID int64) (map[int64]schema.Container, error) {
	definitions := map[int64]schema.Container{}
	err := each(ctx, q, func(row definitionRow) error { definitions[row.ContainerID] = row.Definition; return nil },
		`SELECT d.* FROM definitions d JOIN containers c ON c.id = d.container_id WHERE c.datastore_id = ?`,
		datastoreID)
	return definitions, err
}
