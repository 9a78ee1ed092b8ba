package store

import (
	"context"
	"time"
)

type partials struct {
	ContainerID int64     `db:"container_id"`
	At          time.Time `db:"at"`
	Sealed      []byte    `db:"sealed"`
}

// Partials reads the answers that scans kept of a container's files. It is empty where none did.
func (q *Queries) Partials(ctx context.Context, containerID int64) ([]byte, error) {
	row, err := value[partials](ctx, q, `SELECT * FROM partials WHERE container_id = ?`, containerID)
	return row.Sealed, err
}

// SavePartials replaces those of a container.
func (q *Queries) SavePartials(ctx context.Context, containerID int64, sealed []byte, at time.Time) error {
	return upsert(ctx, q, "partials", partials{containerID, at, sealed}, "container_id")
}

// ForgetPartials deletes those of a container.
func (q *Queries) ForgetPartials(ctx context.Context, containerID int64) error {
	return q.exec(ctx, `DELETE FROM partials WHERE container_id = ?`, containerID)
}

// PrunePartials deletes those that were saved before a time.
func (q *Queries) PrunePartials(ctx context.Context, before time.Time) error {
	return q.exec(ctx, `DELETE FROM partials WHERE at < ?`, before)
}
