package auth

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// Accounts keeps users, sessions and tokens. Methods that manage them need the admin role on the workspace.
type Accounts struct {
	store    *store.Store
	now      func() time.Time
	attempts attempts
	hasher   hasher
}

// NewAccounts returns the accounts of a state.
func NewAccounts(state *store.Store) *Accounts {
	return &Accounts{store: state, now: time.Now, hasher: newHasher()}
}

// Grant is a role on one datastore.
type Grant struct {
	DatastoreID int64  `json:"datastore_id"`
	Datastore   string `json:"datastore"`
	Role        Role   `json:"role"`
}

func grantsOf(ctx context.Context, q *store.Queries, to store.Grantee) ([]Grant, error) {
	rows, err := q.Grants(ctx, to)
	grants := make([]Grant, len(rows))
	for i, row := range rows {
		grants[i] = Grant{DatastoreID: row.DatastoreID, Datastore: row.Datastore, Role: Role(row.Role)}
	}
	return grants, err
}

// principal reads the grants anew, so that a change of rights holds from the next request.
func (a *Accounts) principal(ctx context.Context, who store.Grantee, name, role string) (Principal, error) {
	grants, err := grantsOf(ctx, a.store.Queries, who)
	if err != nil {
		return Principal{}, err
	}
	p := Principal{UserID: who.UserID, Name: name, Role: Role(role), Grants: map[int64]Role{}}
	for _, grant := range grants {
		p.Grants[grant.DatastoreID] = grant.Role
	}
	return p, nil
}

// administer runs a change that only an admin of the workspace may make.
func (a *Accounts) administer(ctx context.Context, change func(q *store.Queries) error) error {
	if err := Require(ctx, Admin, Workspace); err != nil {
		return err
	}
	return a.store.Write(ctx, change)
}

// digest needs no salt or stretching, as the secrets that it hides are random.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// checkName keeps a user or token from passing for another actor, such as "local" or "token:ci", in a history.
func checkName(noun, name string) error {
	const longest = 128
	odd := func(r rune) bool { return r == ':' || !unicode.IsPrint(r) }
	switch {
	case name == "":
		return problem.New(problem.Invalid, "a %s needs a name", noun)
	case len(name) > longest || strings.ContainsFunc(name, odd):
		return problem.New(problem.Invalid, "that is no name for a %s", noun).
			WithCure("use at most %d printable characters, and no colon", longest)
	case noun == "user" && name == localName:
		return problem.New(problem.Invalid, "the name %q stands for the command line", name).WithCure("choose another")
	}
	return nil
}
