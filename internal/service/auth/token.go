package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// tokenPrefix lets secret scanners and people recognise a token.
const tokenPrefix = "assay_"

// Token describes an API token, without its secret.
type Token struct {
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	Grants    []Grant   `json:"grants"`
	Status    string    `json:"status" enum:"active,expired,revoked"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	UsedAt    time.Time `json:"used_at,omitzero"`
}

// A token's statuses.
const (
	TokenActive  = "active"
	TokenExpired = "expired"
	TokenRevoked = "revoked"
)

// NewToken describes a token to create.
type NewToken struct {
	Name string
	// Role is Viewer when empty.
	Role Role
	// DatastoreID confines the role to one datastore, unless it is Workspace.
	DatastoreID int64
	// Life is how long it holds; 0 means until it is revoked.
	Life time.Duration
}

func (a *Accounts) tokenStatus(row store.Token) string {
	switch {
	case !row.RevokedAt.IsZero():
		return TokenRevoked
	case !row.ExpiresAt.IsZero() && !a.now().Before(row.ExpiresAt):
		return TokenExpired
	}
	return TokenActive
}

// Tokens lists every token, the newest first.
func (a *Accounts) Tokens(ctx context.Context) ([]Token, error) {
	if err := Require(ctx, Admin, Workspace); err != nil {
		return nil, err
	}
	rows, err := a.store.Tokens(ctx)
	if err != nil {
		return nil, err
	}
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		grants, err := grantsOf(ctx, a.store.Queries, store.Grantee{TokenID: row.ID})
		if err != nil {
			return nil, err
		}
		tokens[i] = Token{
			Name: row.Name, Role: Role(row.Role), Grants: grants, Status: a.tokenStatus(row),
			CreatedBy: row.CreatedBy, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, UsedAt: row.UsedAt,
		}
	}
	return tokens, nil
}

// CreateToken returns a new token's secret, which cannot be had again.
func (a *Accounts) CreateToken(ctx context.Context, token NewToken) (string, error) {
	token.Name, token.Role = strings.TrimSpace(token.Name), cmp.Or(token.Role, Viewer)
	secret := tokenPrefix + rand.Text()
	err := a.administer(ctx, func(q *store.Queries) error {
		if err := checkNewToken(ctx, q, token); err != nil {
			return err
		}
		row := store.Token{
			Name: token.Name, Digest: digest(secret), Role: string(token.Role),
			CreatedBy: Actor(ctx), CreatedAt: a.now(),
		}
		if token.Life > 0 {
			row.ExpiresAt = row.CreatedAt.Add(token.Life)
		}
		if token.DatastoreID != Workspace {
			row.Role = string(None)
		}
		err := q.InsertToken(ctx, &row)
		where := "the workspace"
		if err == nil && token.DatastoreID != Workspace {
			where, err = setGrant(ctx, q, store.Grantee{TokenID: row.ID}, token.DatastoreID, token.Role)
		}
		if err != nil {
			return err
		}
		return Audit(ctx, q, "token.create", token.Name, fmt.Sprintf("role %s on %s", token.Role, where))
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

func checkNewToken(ctx context.Context, q *store.Queries, token NewToken) error {
	if err := checkName("token", token.Name); err != nil {
		return err
	}
	if _, err := ParseRole(string(token.Role)); err != nil {
		return err
	}
	if token.Life < 0 {
		return problem.New(problem.Invalid, "a token cannot expire in the past")
	}
	switch _, err := q.TokenNamed(ctx, token.Name); {
	case err == nil:
		return problem.New(problem.Conflict, "there is already a token %q", token.Name).
			WithCure("revoke it first, or choose another name")
	case !problem.Is(err, problem.NotFound):
		return err
	}
	return nil
}

// RevokeToken ends a token at once. Its name can then be used again.
func (a *Accounts) RevokeToken(ctx context.Context, name string) error {
	return a.administer(ctx, func(q *store.Queries) error {
		row, err := q.TokenNamed(ctx, name)
		if err != nil {
			return err
		}
		row.RevokedAt = a.now()
		if err := q.UpdateToken(ctx, row, "revoked_at"); err != nil {
			return err
		}
		return Audit(ctx, q, "token.revoke", name, "")
	})
}

// ByToken returns whom a token stands for, or an Unauthenticated problem.
func (a *Accounts) ByToken(ctx context.Context, secret string) (Principal, error) {
	row, found, err := a.store.TokenWithDigest(ctx, digest(secret))
	if err != nil {
		return Principal{}, err
	}
	if !found || a.tokenStatus(row) != TokenActive {
		return Principal{}, problem.New(problem.Unauthenticated, "the token is wrong, has expired or was revoked").
			WithCure("make one with `assay token create NAME`")
	}
	if a.now().Sub(row.UsedAt) > time.Hour {
		row.UsedAt = a.now()
		// Reading must go on working when the state cannot be written, as on a full disk.
		_ = a.store.Write(ctx, func(q *store.Queries) error { return q.UpdateToken(ctx, row, "used_at") })
	}
	return a.principal(ctx, store.Grantee{TokenID: row.ID}, "token:"+row.Name, row.Role)
}
