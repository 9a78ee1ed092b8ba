// Package auth says who is acting and what they may do, and keeps users, sessions and tokens.
package auth

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Workspace stands where a datastore's id would, for what belongs to no one datastore.
const Workspace int64 = 0

// Principal is a person, a token or the local process, with what it has been granted.
type Principal struct {
	// UserID is 0 for a token and for the local process.
	UserID int64
	// Name is recorded in histories and in the audit log.
	Name string
	// Role holds for the workspace and for every datastore.
	Role Role
	// Grants raise the role for single datastores, by id.
	Grants map[int64]Role
}

// RoleOn returns the higher of the workspace role and the grant for that datastore.
func (p Principal) RoleOn(datastoreID int64) Role {
	if granted := p.Grants[datastoreID]; datastoreID != Workspace && granted.AtLeast(p.Role) {
		return granted
	}
	return p.Role
}

type principalKey struct{}

// WithPrincipal returns a context that acts as p.
func WithPrincipal(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// From returns the context's principal, if it has one.
func From(ctx context.Context) (Principal, bool) {
	p, ok := ctx.Value(principalKey{}).(Principal)
	return p, ok
}

// Local acts as an admin named "local": whoever can open the state can already do everything.
func Local(ctx context.Context) context.Context { return LocalAs(ctx, localName) }

// LocalAs is Local under another name, such as that of the schedule that started a run.
func LocalAs(ctx context.Context, name string) context.Context {
	return WithPrincipal(ctx, Principal{Name: name, Role: Admin})
}

const localName = "local"

// Actor returns the name to record for what ctx does, or "" when nobody is acting.
func Actor(ctx context.Context) string {
	p, _ := From(ctx)
	return p.Name
}

// Require returns an Unauthenticated or Forbidden problem unless ctx holds role on that datastore, or on Workspace.
func Require(ctx context.Context, role Role, datastoreID int64) error {
	p, ok := From(ctx)
	switch {
	case !ok:
		return errSignIn()
	case p.RoleOn(datastoreID).AtLeast(role):
		return nil
	case datastoreID == Workspace:
		return problem.New(problem.Forbidden, "this needs the %s role on the workspace", role).WithCure(askAdmin)
	}
	return problem.New(problem.Forbidden, "this needs the %s role on the datastore", role).WithCure(askAdmin)
}

// RequireAny is Require for what every datastore shares, such as tags: the role on any one of them will do.
func RequireAny(ctx context.Context, role Role) error {
	p, _ := From(ctx)
	for _, granted := range p.Grants {
		if granted.AtLeast(role) {
			return nil
		}
	}
	return Require(ctx, role, Workspace)
}

// Can reports whether Require would allow it.
func Can(ctx context.Context, role Role, datastoreID int64) bool {
	return Require(ctx, role, datastoreID) == nil
}

// Scope is the set of datastores that a listing may show.
type Scope struct {
	All bool
	// IDs is sorted, and matters only when All is false. It may be empty.
	IDs []int64
}

// Has reports whether the datastore is in the scope.
func (s Scope) Has(datastoreID int64) bool { return s.All || slices.Contains(s.IDs, datastoreID) }

// Visible returns the datastores that ctx may view, or an Unauthenticated problem.
func Visible(ctx context.Context) (Scope, error) {
	p, ok := From(ctx)
	if !ok {
		return Scope{}, errSignIn()
	}
	if p.Role.AtLeast(Viewer) {
		return Scope{All: true}, nil
	}
	ids := slices.Sorted(maps.Keys(p.Grants))
	return Scope{IDs: slices.DeleteFunc(ids, func(id int64) bool { return !p.Grants[id].AtLeast(Viewer) })}, nil
}

const askAdmin = "ask an admin to grant it"

func errSignIn() error {
	return problem.New(problem.Unauthenticated, "you are not signed in").WithCure("sign in, or send an API token")
}
