package web

import (
	"net/url"
	"time"

	"github.com/assay-dq/assay/internal/service/auth"
)

func userURL(name string) string { return "/user?name=" + url.QueryEscape(name) }

func (a *app) users(c *call) error {
	users, err := a.Accounts.Users(c.ctx)
	if err != nil {
		return err
	}
	return c.show(usersPage(users))
}

func (a *app) addUser(c *call) error {
	user, err := a.Accounts.AddUser(c.ctx, auth.NewUser{Name: c.text("name"), Password: c.exact("password"), Role: auth.Role(c.text("role"))})
	if err != nil {
		return err
	}
	return c.done(userURL(user.Name), "User added.")
}

func (a *app) user(c *call) error {
	if err := auth.Require(c.ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	user, err := a.Accounts.User(c.ctx, c.text("name"))
	if err != nil {
		return err
	}
	datastores, err := a.datastoreOptions(c)
	if err != nil {
		return err
	}
	return c.show(userPage(user, datastores))
}

func (a *app) updateUser(c *call) error {
	change := auth.UserChange{Role: new(auth.Role(c.text("role"))), Disabled: new(c.ticked("disabled"))}
	if c.exact("password") != "" {
		change.Password = new(c.exact("password"))
	}
	if err := a.Accounts.UpdateUser(c.ctx, c.text("name"), change); err != nil {
		return err
	}
	return c.doneHere("User saved.")
}

func (a *app) grant(c *call) error {
	if err := a.Accounts.Grant(c.ctx, c.text("name"), c.optionalID("datastore"), auth.Role(c.text("role"))); err != nil {
		return err
	}
	return c.doneHere("Access changed.")
}

func (a *app) makeSignInLink(c *call) error {
	path, err := a.Accounts.SignInLink(c.ctx, c.text("name"))
	if err != nil {
		return err
	}
	return c.show(shownOnce("This link signs the user in once, within a day.", a.URL+path))
}

func (a *app) removeUser(c *call) error {
	if err := a.Accounts.RemoveUser(c.ctx, c.text("name")); err != nil {
		return err
	}
	return c.done("/users", "User removed.")
}

func (a *app) tokens(c *call) error {
	tokens, err := a.Accounts.Tokens(c.ctx)
	if err != nil {
		return err
	}
	datastores, err := a.datastoreOptions(c)
	if err != nil {
		return err
	}
	return c.show(tokensPage(tokens, datastores))
}

func (a *app) createToken(c *call) error {
	const longestDays = 36500
	days, err := c.number("days")
	if err != nil {
		return err
	}
	secret, err := a.Accounts.CreateToken(c.ctx, auth.NewToken{
		Name: c.text("name"), Role: auth.Role(c.text("role")), DatastoreID: c.optionalID("datastore"),
		Life: time.Duration(min(days, longestDays)) * day,
	})
	if err != nil {
		return err
	}
	tokens, err := a.Accounts.Tokens(c.ctx)
	if err != nil {
		return err
	}
	return c.show(tokenCreated(secret, tokens))
}

func (a *app) revokeToken(c *call) error {
	if err := a.Accounts.RevokeToken(c.ctx, c.text("name")); err != nil {
		return err
	}
	return c.done("/tokens", "Token revoked.")
}

func (a *app) auditLog(c *call) error {
	entries, err := a.Accounts.AuditLog(c.ctx, c.text("q"), c.page())
	if err != nil {
		return err
	}
	return c.show(auditPage(entries.Items, positionOf(entries, c.page())))
}
