package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/quality/profile"
)

// ProfileHead is what is known of a stored profile short of its figures.
type ProfileHead struct {
	ID          int64     `db:"id" json:"id"`
	ContainerID int64     `db:"container_id" json:"container_id"`
	OperationID int64     `db:"operation_id,null" json:"operation_id,omitempty"`
	At          time.Time `db:"at" json:"at"`
	// Seconds is how long profiling and inference took, and so what skipping them saves.
	Seconds float64 `db:"seconds" json:"seconds"`
	Records int64   `db:"records" json:"records"`
	// Partial means that it was narrowed to some fields.
	Partial bool         `db:"partial" json:"partial,omitempty"`
	Basis   ProfileBasis `db:"basis,json" json:"-"`
}

// ProfileBasis is what a profile was made under, as read before it began, and what it found for later scans.
type ProfileBasis struct {
	Shape      string `json:"shape,omitempty"`
	SchemaTime string `json:"schema_time,omitempty"`
	DataSignal string `json:"data_signal,omitempty"`
	Infer      string `json:"infer,omitempty"`
	// Flawed means that a field could not be measured, so that scans try that field again.
	Flawed bool `json:"flawed,omitempty"`
	// Deferred means that nothing was inferred since a check on the schema failed,
	// so that it is made again once none does.
	Deferred bool `json:"deferred,omitempty"`
	// Key names fields that were found to identify every record.
	Key []string `json:"key,omitempty"`
}

// Profile is one entry of a container's profile history.
type Profile struct {
	ProfileHead
	Profile profile.Profile `db:"profile,json" json:"profile"`
}

// AddProfile stores a profile and sets its id.
func (q *Queries) AddProfile(ctx context.Context, p *Profile) error {
	return insert(ctx, q, "profiles", p)
}

// ProfilesByID gives those of the profiles that exist.
func (q *Queries) ProfilesByID(ctx context.Context, ids []int64) ([]Profile, error) {
	return allIn[Profile](ctx, q, `SELECT * FROM profiles WHERE id IN (?)`, ids)
}

// Profiles lists a container's profiles, newest first.
func (q *Queries) Profiles(ctx context.Context, containerID int64, page Page) (Listing[Profile], error) {
	s := selection{from: "profiles"}
	s.where(`container_id = ?`, containerID)
	return list[Profile](ctx, q, s, "id DESC", page)
}

const lastWholeProfile = ` FROM profiles WHERE container_id = ? AND partial = FALSE ORDER BY id DESC LIMIT 1`

// LatestProfile gives a container's last profile of all its fields, if it has one.
func (q *Queries) LatestProfile(ctx context.Context, containerID int64) (Profile, bool, error) {
	return find[Profile](ctx, q, `SELECT *`+lastWholeProfile, containerID)
}

// LatestProfileHead is LatestProfile without the figures. It is zero where there is none.
func (q *Queries) LatestProfileHead(ctx context.Context, containerID int64) (ProfileHead, error) {
	return value[ProfileHead](ctx, q,
		`SELECT id, container_id, operation_id, at, seconds, records, partial, basis`+lastWholeProfile, containerID)
}

// RewriteProfiles passes each stored profile of a container through change.
func (q *Queries) RewriteProfiles(
	ctx context.Context, containerID int64, change func(profile.Profile) profile.Profile,
) error {
	ids, err := all[int64](ctx, q, `SELECT id FROM profiles WHERE container_id = ?`, containerID)
	if err != nil {
		return err
	}
	for _, id := range ids {
		stored, err := byID[Profile](ctx, q, "profiles", "profile", id)
		if err != nil {
			return err
		}
		stored.Profile = change(stored.Profile)
		if err := update(ctx, q, "profiles", stored, "profile"); err != nil {
			return err
		}
	}
	return nil
}

// PruneProfiles deletes the profiles that are older than a time, but for each container's last whole one.
func (q *Queries) PruneProfiles(ctx context.Context, before time.Time) error {
	const query = `DELETE FROM profiles WHERE at < ?
		AND id NOT IN (SELECT max(id) FROM profiles WHERE NOT partial GROUP BY container_id)`
	return q.exec(ctx, query, before)
}
