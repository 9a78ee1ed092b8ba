package auth

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// User is a person who can sign in. Names are kept in lower case.
type User struct {
	Name        string    `json:"name"`
	Role        Role      `json:"role"`
	Grants      []Grant   `json:"grants"`
	Disabled    bool      `json:"disabled"`
	HasPassword bool      `json:"has_password"`
	UsesOIDC    bool      `json:"uses_oidc"`
	CreatedAt   time.Time `json:"created_at"`
	SignedInAt  time.Time `json:"signed_in_at,omitzero"`
}

// NewUser describes a user to add.
type NewUser struct {
	Name string `json:"name"`
	// Password may be empty for someone who signs in by OpenID Connect or by a link.
	Password string `json:"password,omitempty"`
	// Role is Viewer when empty.
	Role Role `json:"role,omitempty"`
}

// UserChange holds what is to change about a user; nil leaves a part as it is.
type UserChange struct {
	Role     *Role   `json:"role,omitempty"`
	Password *string `json:"password,omitempty"`
	Disabled *bool   `json:"disabled,omitempty"`
}

func userName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func describeUser(ctx context.Context, q *store.Queries, row store.User) (User, error) {
	grants, err := grantsOf(ctx, q, store.Grantee{UserID: row.ID})
	return User{
		Name: row.Name, Role: Role(row.Role), Grants: grants, Disabled: row.Disabled,
		HasPassword: row.PasswordHash != "", UsesOIDC: row.Subject != "",
		CreatedAt: row.CreatedAt, SignedInAt: row.SignedInAt,
	}, err
}

// Users lists every user.
func (a *Accounts) Users(ctx context.Context) ([]User, error) {
	if err := Require(ctx, Admin, Workspace); err != nil {
		return nil, err
	}
	rows, err := a.store.Users(ctx)
	if err != nil {
		return nil, err
	}
	users := make([]User, len(rows))
	for i, row := range rows {
		if users[i], err = describeUser(ctx, a.store.Queries, row); err != nil {
			return nil, err
		}
	}
	return users, nil
}

// User describes one user, to an admin or to that user.
func (a *Accounts) User(ctx context.Context, name string) (User, error) {
	if err := Require(ctx, Admin, Workspace); err != nil && Actor(ctx) != userName(name) {
		return User{}, err
	}
	row, err := a.store.UserNamed(ctx, userName(name))
	if err != nil {
		return User{}, err
	}
	return describeUser(ctx, a.store.Queries, row)
}

// UserNames lists the users who are not disabled, for whoever may assign an anomaly to one.
func (a *Accounts) UserNames(ctx context.Context) ([]string, error) {
	if err := RequireAny(ctx, Triager); err != nil {
		return nil, err
	}
	rows, err := a.store.Users(ctx)
	var names []string
	for _, row := range rows {
		if !row.Disabled {
			names = append(names, row.Name)
		}
	}
	return names, err
}

// AddUser adds a user.
func (a *Accounts) AddUser(ctx context.Context, user NewUser) (User, error) {
	if err := Require(ctx, Admin, Workspace); err != nil {
		return User{}, err
	}
	row, err := a.userRow(user)
	if err != nil {
		return User{}, err
	}
	insert := func(q *store.Queries) error { return insertUser(ctx, q, &row, Actor(ctx)) }
	if err := a.store.Write(ctx, insert); err != nil {
		return User{}, err
	}
	return describeUser(ctx, a.store.Queries, row)
}

func (a *Accounts) userRow(user NewUser) (row store.User, err error) {
	row = store.User{Name: userName(user.Name), Role: string(cmp.Or(user.Role, Viewer)), CreatedAt: a.now()}
	if err := checkName("user", row.Name); err != nil {
		return row, err
	}
	if _, err := ParseRole(row.Role); err != nil {
		return row, err
	}
	if user.Password != "" {
		row.PasswordHash, err = a.hasher.hash(user.Password)
	}
	return row, err
}

func insertUser(ctx context.Context, q *store.Queries, row *store.User, actor string) error {
	err := q.InsertUser(ctx, row)
	if problem.Is(err, problem.Conflict) {
		return problem.New(problem.Conflict, "there is already a user %q", row.Name).WithCure("choose another name")
	}
	if err != nil {
		return err
	}
	return auditAs(ctx, q, actor, "user.add", row.Name, "role "+row.Role)
}

// UpdateUser changes a user. A new password, or disabling, ends their sessions.
func (a *Accounts) UpdateUser(ctx context.Context, name string, change UserChange) error {
	return a.administerUser(ctx, name, func(q *store.Queries, row store.User) error {
		changed, details, err := a.changedUser(row, change)
		if err != nil || len(details) == 0 {
			return err
		}
		if changed.Disabled || changed.Role != row.Role {
			if err := refuseSelf(ctx, row); err != nil {
				return err
			}
		}
		if changed.Disabled || changed.PasswordHash != row.PasswordHash {
			if err := q.DeletePassesOf(ctx, row.ID); err != nil {
				return err
			}
		}
		if err := q.UpdateUser(ctx, changed); err != nil {
			return err
		}
		return Audit(ctx, q, "user.update", row.Name, strings.Join(details, ", "))
	})
}

func (a *Accounts) changedUser(row store.User, change UserChange) (_ store.User, details []string, err error) {
	if change.Role != nil && string(*change.Role) != row.Role {
		if _, err := ParseRole(string(*change.Role)); err != nil {
			return row, nil, err
		}
		row.Role, details = string(*change.Role), append(details, "role "+string(*change.Role))
	}
	if change.Disabled != nil && *change.Disabled != row.Disabled {
		row.Disabled, details = *change.Disabled, append(details, fmt.Sprint("disabled ", *change.Disabled))
	}
	if change.Password != nil {
		row.PasswordHash, err = a.hasher.hash(*change.Password)
		details = append(details, "new password")
	}
	return row, details, err
}

// RemoveUser deletes a user. Their name stays in histories.
func (a *Accounts) RemoveUser(ctx context.Context, name string) error {
	return a.administerUser(ctx, name, func(q *store.Queries, row store.User) error {
		if err := refuseSelf(ctx, row); err != nil {
			return err
		}
		if err := q.DeleteUser(ctx, row.ID); err != nil {
			return err
		}
		return Audit(ctx, q, "user.remove", row.Name, "")
	})
}

// Grant gives a user a role on one datastore. None takes the grant away.
func (a *Accounts) Grant(ctx context.Context, name string, datastoreID int64, role Role) error {
	return a.administerUser(ctx, name, func(q *store.Queries, row store.User) error {
		datastore, err := setGrant(ctx, q, store.Grantee{UserID: row.ID}, datastoreID, role)
		if err != nil {
			return err
		}
		return Audit(ctx, q, "user.grant", row.Name, fmt.Sprintf("role %s on %s", role, datastore))
	})
}

// setGrant returns the datastore's name.
func setGrant(ctx context.Context, q *store.Queries, to store.Grantee, datastoreID int64, role Role) (string, error) {
	if _, err := ParseRole(string(role)); err != nil {
		return "", err
	}
	datastore, err := q.Datastore(ctx, datastoreID)
	if err != nil {
		return "", err
	}
	if role == None {
		role = ""
	}
	return datastore.Name, q.SetGrant(ctx, to, datastoreID, string(role))
}

func (a *Accounts) administerUser(
	ctx context.Context, name string, change func(*store.Queries, store.User) error,
) error {
	return a.administer(ctx, func(q *store.Queries) error {
		row, err := q.UserNamed(ctx, userName(name))
		if err != nil {
			return err
		}
		return change(q, row)
	})
}

// refuseSelf keeps an admin from locking themselves out.
func refuseSelf(ctx context.Context, row store.User) error {
	if p, _ := From(ctx); p.UserID == row.ID {
		return problem.New(problem.Conflict, "you cannot take away your own access").
			WithCure("ask another admin, or use `assay user`")
	}
	return nil
}
