package store

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
)

// OwnerTarget is what can have an owner: the narrowest of a check, a container and a datastore that it names.
type OwnerTarget struct {
	DatastoreID int64 `db:"datastore_id" json:"datastore_id"`
	ContainerID int64 `db:"container_id,null" json:"container_id,omitempty"`
	CheckID     int64 `db:"check_id,null" json:"check_id,omitempty"`
}

// Ownership names the person or team that answers for something.
type Ownership struct {
	OwnerTarget
	Name string `db:"name" json:"owner"`
	// Source is the id of the checks file, or "dbt:" and the project, that gave it. It is empty for a person.
	Source string `db:"source" json:"source,omitempty"`
}

// Ownerships gives those of a datastore and all that is in it.
func (q *Queries) Ownerships(ctx context.Context, datastoreID int64) ([]Ownership, error) {
	return all[Ownership](ctx, q, `SELECT * FROM owners WHERE datastore_id = ?
		ORDER BY coalesce(container_id, 0), coalesce(check_id, 0)`, datastoreID)
}

// OwnerNames lists the owners that the datastores of a scope have.
func (q *Queries) OwnerNames(ctx context.Context, scope Scope) ([]string, error) {
	s := selection{from: "owners"}
	s.within(scope, "datastore_id")
	return all[string](ctx, q, `SELECT DISTINCT name`+s.String()+` ORDER BY name`, s.args...)
}

// SaveOwnership replaces a target's owner. An empty name leaves it without one of its own.
func (q *Queries) SaveOwnership(ctx context.Context, o Ownership) error {
	s := selection{from: "owners"}
	s.where(`datastore_id = ? AND coalesce(check_id, 0) = ?`, o.DatastoreID, o.CheckID)
	s.whereIf(o.ContainerID == 0, `container_id IS NULL`)
	s.whereIf(o.ContainerID != 0, `container_id = ?`, o.ContainerID)
	if err := q.exec(ctx, `DELETE`+s.String(), s.args...); err != nil || o.Name == "" {
		return err
	}
	return insert(ctx, q, "owners", &o)
}

// inheritedOwner is, in a statement on incidents, the owner of an incident.
const inheritedOwner = `coalesce(nullif(incidents.assignee, ''),
	(SELECT name FROM owners o WHERE o.check_id = incidents.check_id),
	(SELECT name FROM owners o WHERE o.container_id = incidents.container_id AND coalesce(o.check_id, 0) = 0),
	(SELECT name FROM owners o WHERE o.datastore_id = incidents.datastore_id AND o.container_id IS NULL), '')`

// InheritOwners gives a datastore's open incidents the owners that follow from its ownerships.
func (q *Queries) InheritOwners(ctx context.Context, datastoreID int64) error {
	return q.exec(ctx, `UPDATE incidents SET owner = `+inheritedOwner+`, changed = TRUE
		WHERE datastore_id = ? AND is_open = ? AND owner <> `+inheritedOwner, datastoreID, true)
}

// AnyOwnerInUse reports whether one of the names, in any letter case, is that of an owner or of a user, to whom an
// incident can be assigned.
func (q *Queries) AnyOwnerInUse(ctx context.Context, names []string) (bool, error) {
	if len(names) == 0 {
		return false, nil
	}
	const query = `SELECT name FROM owners UNION SELECT name FROM users UNION SELECT DISTINCT owner FROM incidents`
	known, err := all[string](ctx, q, query)
	return slices.ContainsFunc(names, func(name string) bool { return lists.ContainsFold(known, name) }), err
}
