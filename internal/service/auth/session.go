package auth

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// The kinds of pass, and how long each holds.
const (
	sessionPass = "session"
	linkPass    = "link"
	directPass  = "direct"
	setupPass   = "setup"

	sessionLife = 7 * 24 * time.Hour
	linkLife    = 24 * time.Hour
)

// Paths of the web app that a one-time link's secret is appended to.
const (
	SetupPath  = "/setup?token="
	LinkPath   = "/welcome?token="
	DirectPath = "/enter?token="
)

// Session is what a browser holds once it has signed in.
type Session struct {
	Secret    string
	ExpiresAt time.Time
}

func (a *Accounts) issue(
	ctx context.Context, q *store.Queries, kind string, userID int64, life time.Duration,
) (Session, error) {
	s := Session{Secret: rand.Text(), ExpiresAt: a.now().Add(life)}
	pass := store.Pass{Digest: digest(s.Secret), Kind: kind, UserID: userID, ExpiresAt: s.ExpiresAt}
	return s, q.InsertPass(ctx, pass, a.now())
}

// startSession signs in the user whom identify gives, in the same transaction.
func (a *Accounts) startSession(
	ctx context.Context, how string, identify func(*store.Queries) (store.User, error),
) (s Session, err error) {
	err = a.store.Write(ctx, func(q *store.Queries) error {
		user, err := identify(q)
		if err != nil {
			return err
		}
		if user.Disabled {
			return problem.New(problem.Unauthenticated, "the user %q is disabled", user.Name).WithCure("ask an admin")
		}
		user.SignedInAt = a.now()
		if err := q.UpdateUser(ctx, user); err != nil {
			return err
		}
		if s, err = a.issue(ctx, q, sessionPass, user.ID, sessionLife); err != nil {
			return err
		}
		return auditAs(ctx, q, user.Name, "user.sign_in", user.Name, how)
	})
	return s, err
}

// SignIn starts a session for a name and its password, sent from address. After too many wrong passwords it
// returns a Transient problem, even for the right one.
func (a *Accounts) SignIn(ctx context.Context, name, password, address string) (Session, error) {
	proved, err := a.provePassword(ctx, userName(name), password, address)
	if err != nil {
		return Session{}, err
	}
	return a.startSession(ctx, "password, from "+address, func(q *store.Queries) (store.User, error) {
		user, err := q.User(ctx, proved.ID)
		if err == nil && user.PasswordHash != proved.PasswordHash {
			err = errWrongPassword()
		}
		return user, err
	})
}

func (a *Accounts) provePassword(ctx context.Context, name, password, address string) (store.User, error) {
	if err := a.attempts.begin(name, address, a.now()); err != nil {
		return store.User{}, err
	}
	user, err := a.store.UserNamed(ctx, name)
	if err != nil && !problem.Is(err, problem.NotFound) {
		return store.User{}, err
	}
	if a.hasher.matches(password, user.PasswordHash) {
		a.attempts.succeeded(name, address)
		return user, nil
	}
	// A name that matches nobody is left out: it may be a password typed into the wrong box.
	err = a.store.Write(ctx, func(q *store.Queries) error {
		return auditAs(ctx, q, "", "user.sign_in_failed", user.Name, "from "+address)
	})
	if err != nil {
		return store.User{}, err
	}
	return store.User{}, errWrongPassword()
}

func errWrongPassword() error {
	return problem.New(problem.Unauthenticated, "the name or the password is wrong")
}

// SignOut ends a session.
func (a *Accounts) SignOut(ctx context.Context, secret string) error {
	return a.store.Write(ctx, func(q *store.Queries) error { return q.DeletePass(ctx, digest(secret)) })
}

// BySession returns whom a session stands for, or an Unauthenticated problem.
func (a *Accounts) BySession(ctx context.Context, secret string) (Principal, error) {
	pass, found, err := a.store.LivePass(ctx, sessionPass, digest(secret), a.now())
	if err != nil {
		return Principal{}, err
	}
	if !found {
		return Principal{}, errSignIn()
	}
	user, err := a.store.User(ctx, pass.UserID)
	if err != nil {
		return Principal{}, err
	}
	return a.principal(ctx, store.Grantee{UserID: user.ID}, user.Name, user.Role)
}

// ChangePassword sets the acting user's password and ends their sessions, but for the new one that it returns.
// A user who has no password yet needs no current one.
func (a *Accounts) ChangePassword(ctx context.Context, current, next, address string) (Session, error) {
	p, _ := From(ctx)
	if p.UserID == 0 {
		return Session{}, errSignIn()
	}
	user, err := a.store.User(ctx, p.UserID)
	if err == nil && user.PasswordHash != "" {
		_, err = a.provePassword(ctx, user.Name, current, address)
	}
	if problem.Is(err, problem.Unauthenticated) {
		err = problem.New(problem.Invalid, "the current password is wrong")
	}
	if err != nil {
		return Session{}, err
	}
	hash, err := a.hasher.hash(next)
	if err != nil {
		return Session{}, err
	}
	return a.startSession(ctx, "changed the password", func(q *store.Queries) (store.User, error) {
		if err := q.DeletePassesOf(ctx, p.UserID); err != nil {
			return store.User{}, err
		}
		user, err := q.User(ctx, p.UserID)
		user.PasswordHash = hash
		return user, err
	})
}

func errSpentLink() error {
	return problem.New(problem.Unauthenticated, "this link has been used or has run out").
		WithCure("sign in, or get a new one")
}

// NeedsSetup reports whether there is no admin who could sign in by password or OpenID Connect.
func (a *Accounts) NeedsSetup(ctx context.Context) (bool, error) {
	return needsSetup(ctx, a.store.Queries)
}

func needsSetup(ctx context.Context, q *store.Queries) (bool, error) {
	users, err := q.Users(ctx)
	return !slices.ContainsFunc(users, func(u store.User) bool {
		return Role(u.Role) == Admin && !u.Disabled && (u.PasswordHash != "" || u.Subject != "")
	}), err
}

// SetupLink returns the path of a one-time link that creates the first admin, or "" when there is one.
func (a *Accounts) SetupLink(ctx context.Context) (path string, err error) {
	err = a.administer(ctx, func(q *store.Queries) error {
		if needed, err := needsSetup(ctx, q); err != nil || !needed {
			return err
		}
		link, err := a.issue(ctx, q, setupPass, 0, linkLife)
		path = SetupPath + link.Secret
		return err
	})
	return path, err
}

// CheckSetupLink returns an Unauthenticated problem unless SetUp would take the secret.
func (a *Accounts) CheckSetupLink(ctx context.Context, secret string) error {
	return a.checkSetupLink(ctx, a.store.Queries, secret)
}

func (a *Accounts) checkSetupLink(ctx context.Context, q *store.Queries, secret string) error {
	needed, err := needsSetup(ctx, q)
	if err != nil {
		return err
	}
	_, found, err := q.LivePass(ctx, setupPass, digest(secret), a.now())
	if err == nil && (!found || !needed) {
		return errSpentLink()
	}
	return err
}

// SetUp uses up a setup link's secret, creates the first admin and signs them in.
func (a *Accounts) SetUp(ctx context.Context, secret, name, password string) (Session, error) {
	if err := a.CheckSetupLink(ctx, secret); err != nil {
		return Session{}, err
	}
	admin, err := a.userRow(NewUser{Name: name, Role: Admin})
	if err != nil {
		return Session{}, err
	}
	if admin.PasswordHash, err = a.hasher.hash(password); err != nil {
		return Session{}, err
	}
	return a.startSession(ctx, "setup link", func(q *store.Queries) (store.User, error) {
		if err := a.checkSetupLink(ctx, q, secret); err != nil {
			return admin, err
		}
		if err := q.DeletePass(ctx, digest(secret)); err != nil {
			return admin, err
		}
		err := insertUser(ctx, q, &admin, admin.Name)
		return admin, err
	})
}
