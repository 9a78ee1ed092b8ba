// Package access reads datastores, containers, checks and anomalies by id, and gives them only to a caller whose
// role allows it.
package access

import (
	"context"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Scope gives the datastores that the caller's listings may show.
func Scope(ctx context.Context) (store.Scope, error) {
	scope, err := auth.Visible(ctx)
	return store.Scope{All: scope.All, DatastoreIDs: scope.IDs}, err
}

// ScopeIn is Scope for a listing that may be narrowed to one datastore, which the caller must then see.
func ScopeIn(ctx context.Context, datastoreID int64) (store.Scope, error) {
	if datastoreID == 0 {
		return Scope(ctx)
	}
	return store.Scope{All: true}, auth.Require(ctx, auth.Viewer, datastoreID)
}

// Datastore reads a datastore on which the caller has the role.
func Datastore(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Datastore, error) {
	if err := auth.Require(ctx, role, id); err != nil {
		return store.Datastore{}, err
	}
	return q.Datastore(ctx, id)
}

// Container reads a container on whose datastore the caller has the role.
func Container(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Container, error) {
	return load(ctx, role, id, q.Container, func(c store.Container) int64 { return c.DatastoreID })
}

// Check reads a check on whose datastore the caller has the role.
func Check(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Check, error) {
	return load(ctx, role, id, q.Check, func(c store.Check) int64 { return c.DatastoreID })
}

// Anomaly reads an anomaly on whose datastore the caller has the role.
func Anomaly(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Anomaly, error) {
	return load(ctx, role, id, q.Anomaly, func(a store.Anomaly) int64 { return a.DatastoreID })
}

// Incident reads an incident on whose datastore the caller has the role.
func Incident(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Incident, error) {
	return load(ctx, role, id, q.Incident, func(i store.Incident) int64 { return i.DatastoreID })
}

// Operation reads an operation on whose datastore the caller has the role.
func Operation(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Operation, error) {
	return load(ctx, role, id, q.Operation, func(op store.Operation) int64 { return op.DatastoreID })
}

// Schedule reads a schedule on whose datastore the caller has the role.
func Schedule(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Schedule, error) {
	return load(ctx, role, id, q.Schedule, func(s store.Schedule) int64 { return s.DatastoreID })
}

// load reads something by its id, and gives it only to a caller who has the role on its datastore.
func load[T any](
	ctx context.Context, role auth.Role, id int64,
	read func(context.Context, int64) (T, error), datastoreOf func(T) int64,
) (none T, _ error) {
	if err := auth.RequireAny(ctx, role); err != nil {
		return none, err
	}
	item, err := read(ctx, id)
	if err == nil {
		err = auth.Require(ctx, role, datastoreOf(item))
	}
	if err != nil {
		return none, err
	}
	return item, nil
}
