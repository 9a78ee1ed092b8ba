package api

import (
	"context"
	"net/http"
	"time"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// ByName is the name in a path.
type ByName struct {
	Name string `path:"name"`
}

type userChange struct {
	ByName
	Body auth.UserChange
}

// RoleGrant is a user's role on one datastore. The role none takes the grant away.
type RoleGrant struct {
	Role auth.Role `json:"role" enum:"none,viewer,triager,editor,admin"`
}

type grantChange struct {
	ByName
	DatastoreID int64 `path:"datastore_id" minimum:"1"`
	Body        RoleGrant
}

// NewToken is an API token to create.
type NewToken struct {
	Name        string    `json:"name"`
	Role        auth.Role `json:"role,omitempty" enum:"viewer,triager,editor,admin" doc:"By default viewer"`
	DatastoreID int64     `json:"datastore_id,omitempty" minimum:"1" doc:"Confines the role to one datastore"`
	Days        int       `json:"days,omitempty" minimum:"1" maximum:"36500" doc:"How long it holds; by default until it is revoked"`
}

// IssuedToken holds a new token's secret, which is never shown again.
type IssuedToken struct {
	Token string `json:"token"`
}

func (r routes) access() {
	handle(r, "GET /users", "List users", func(ctx context.Context, in *Paging) (store.Listing[auth.User], error) {
		users, err := r.accounts.Users(ctx)
		return pageOf(users, *in, err)
	})
	handleWithStatus(r, "POST /users", "Add a user", http.StatusCreated,
		func(ctx context.Context, in *withBody[auth.NewUser]) (auth.User, error) {
			return r.accounts.AddUser(ctx, in.Body)
		})
	handle(r, "GET /users/{name}", "Get a user", func(ctx context.Context, in *ByName) (auth.User, error) {
		return r.accounts.User(ctx, in.Name)
	})
	handleNoContent(r, "PATCH /users/{name}", "Change a user", func(ctx context.Context, in *userChange) error {
		return r.accounts.UpdateUser(ctx, in.Name, in.Body)
	})
	handleNoContent(r, "DELETE /users/{name}", "Remove a user", func(ctx context.Context, in *ByName) error {
		return r.accounts.RemoveUser(ctx, in.Name)
	})
	handleNoContent(r, "PUT /users/{name}/grants/{datastore_id}", "Grant a role",
		func(ctx context.Context, in *grantChange) error {
			return r.accounts.Grant(ctx, in.Name, in.DatastoreID, in.Body.Role)
		})
	handle(r, "GET /tokens", "List tokens", func(ctx context.Context, in *Paging) (store.Listing[auth.Token], error) {
		tokens, err := r.accounts.Tokens(ctx)
		return pageOf(tokens, *in, err)
	})
	handleWithStatus(r, "POST /tokens", "Create a token", http.StatusCreated, r.createToken)
	handleNoContent(r, "DELETE /tokens/{name}", "Revoke a token", func(ctx context.Context, in *ByName) error {
		return r.accounts.RevokeToken(ctx, in.Name)
	})
	handle(r, "GET /audit", "List audit entries",
		func(ctx context.Context, in *searchAndPage) (store.Listing[store.AuditEntry], error) {
			return r.accounts.AuditLog(ctx, in.Search, in.page())
		})
}

func (r routes) createToken(ctx context.Context, in *withBody[NewToken]) (IssuedToken, error) {
	t := in.Body
	secret, err := r.accounts.CreateToken(ctx, auth.NewToken{
		Name: t.Name, Role: t.Role, DatastoreID: t.DatastoreID, Life: time.Duration(t.Days) * 24 * time.Hour,
	})
	return IssuedToken{secret}, err
}
