package auth

import (
	"context"

	"github.com/assay-dq/assay/internal/store"
)

// SignInLink returns the path of a link with which a user sets a password and signs in, once, within a day.
// Opening it spends nothing, so it can be sent by mail.
func (a *Accounts) SignInLink(ctx context.Context, name string) (path string, err error) {
	secret, err := a.issueLink(ctx, name, linkPass)
	return LinkPath + secret, err
}

// DirectLink returns the path of a link that signs a user in as soon as it is opened, and sets no password.
// It is for a browser on this machine: a mail filter would spend it.
func (a *Accounts) DirectLink(ctx context.Context, name string) (path string, err error) {
	secret, err := a.issueLink(ctx, name, directPass)
	return DirectPath + secret, err
}

func (a *Accounts) issueLink(ctx context.Context, name, kind string) (secret string, err error) {
	err = a.administerUser(ctx, name, func(q *store.Queries, user store.User) error {
		link, err := a.issue(ctx, q, kind, user.ID, linkLife)
		if err != nil {
			return err
		}
		secret = link.Secret
		return Audit(ctx, q, "user.link", user.Name, "")
	})
	return secret, err
}

// LinkUser gives the user whom the secret of a SignInLink stands for, and leaves the link unspent.
func (a *Accounts) LinkUser(ctx context.Context, secret string) (User, error) {
	link, found, err := a.store.LivePass(ctx, linkPass, digest(secret), a.now())
	if err != nil {
		return User{}, err
	}
	if !found {
		return User{}, errSpentLink()
	}
	row, err := a.store.User(ctx, link.UserID)
	if err != nil {
		return User{}, err
	}
	return describeUser(ctx, a.store.Queries, row)
}

// SignInByLink spends the secret of a SignInLink, sets the user's password and starts a session. Their other
// sessions and links end. A user of single sign-on may leave the password empty, which changes nothing.
func (a *Accounts) SignInByLink(ctx context.Context, secret, password string) (Session, error) {
	user, err := a.LinkUser(ctx, secret)
	if err != nil {
		return Session{}, err
	}
	if password == "" && user.UsesOIDC {
		return a.signInByPass(ctx, linkPass, secret)
	}
	hash, err := a.hasher.hash(password)
	if err != nil {
		return Session{}, err
	}
	return a.startSession(ctx, "one-time link, with a new password", func(q *store.Queries) (store.User, error) {
		row, err := a.redeem(ctx, q, linkPass, secret)
		if err != nil {
			return row, err
		}
		row.PasswordHash = hash
		return row, q.DeletePassesOf(ctx, row.ID)
	})
}

// SignInDirectly spends the secret of a DirectLink, and starts a session.
func (a *Accounts) SignInDirectly(ctx context.Context, secret string) (Session, error) {
	return a.signInByPass(ctx, directPass, secret)
}

func (a *Accounts) signInByPass(ctx context.Context, kind, secret string) (Session, error) {
	return a.startSession(ctx, "one-time link", func(q *store.Queries) (store.User, error) {
		return a.redeem(ctx, q, kind, secret)
	})
}

// redeem spends a link, and gives its user.
func (a *Accounts) redeem(ctx context.Context, q *store.Queries, kind, secret string) (store.User, error) {
	pass, found, err := q.LivePass(ctx, kind, digest(secret), a.now())
	if err != nil {
		return store.User{}, err
	}
	if !found {
		return store.User{}, errSpentLink()
	}
	if err := q.DeletePass(ctx, pass.Digest); err != nil {
		return store.User{}, err
	}
	return q.User(ctx, pass.UserID)
}
