package web

import (
	"net/url"
	"time"

	"github.com/assay-dq/assay/internal/service/auth"
)

func userURL(name string) string { return "/user?name=" + url.QueryEscape(name) }

func (a *app) listUsers(c *request) error {
	users, err := a.Accounts.Users(c.ctx)
	if err != nil {
		return err
	}
	return c.render(usersPage(users))
}

func (a *app) addUser(c *request) error {
	wanted := auth.NewUser{Name: c.text("name"), Password: c.raw("password"), Role: auth.Role(c.text("role"))}
	user, err := a.Accounts.AddUser(c.ctx, wanted)
	if err != nil {
		return err
	}
	return c.redirectWithFlash(userURL(user.Name), "User added.")
}

func (a *app) showUser(c *request) error {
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
	return c.render(userPage(user, datastores))
}

// updateUser changes only what the person changed in the form, so that an old page undoes nobody else's change.
func (a *app) updateUser(c *request) error {
	if err := auth.Require(c.ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	user, err := a.Accounts.User(c.ctx, c.text("name"))
	if err != nil {
		return err
	}
	if err := c.mergeForm(oneInput("role", string(user.Role))); err != nil {
		return err
	}
	change := auth.UserChange{Disabled: c.toggled("disabled")}
	if c.text("role") != string(user.Role) {
		change.Role = new(auth.Role(c.text("role")))
	}
	if c.raw("password") != "" {
		change.Password = new(c.raw("password"))
	}
	if err := a.Accounts.UpdateUser(c.ctx, c.text("name"), change); err != nil {
		return err
	}
	return c.reloadWithFlash("User saved.")
}

func (a *app) grantRole(c *request) error {
	name, datastoreID, role := c.text("name"), c.optionalID("datastore"), auth.Role(c.text("role"))
	if err := a.Accounts.Grant(c.ctx, name, datastoreID, role); err != nil {
		return err
	}
	return c.reloadWithFlash("Access changed.")
}

func (a *app) makeSignInLink(c *request) error {
	path, err := a.Accounts.SignInLink(c.ctx, c.text("name"))
	if err != nil {
		return err
	}
	return c.render(shownOnce("With this link the user sets a password and signs in, once, within a day.", a.URL+path))
}

func (a *app) removeUser(c *request) error {
	if err := a.Accounts.RemoveUser(c.ctx, c.text("name")); err != nil {
		return err
	}
	return c.redirectWithFlash("/users", "User removed.")
}

func (a *app) listTokens(c *request) error {
	tokens, err := a.Accounts.Tokens(c.ctx)
	if err != nil {
		return err
	}
	datastores, err := a.datastoreOptions(c)
	if err != nil {
		return err
	}
	return c.render(tokensPage(tokens, datastores))
}

func (a *app) createToken(c *request) error {
	const maxDays = 36500
	days, err := c.number("days")
	if err != nil {
		return err
	}
	secret, err := a.Accounts.CreateToken(c.ctx, auth.NewToken{
		Name: c.text("name"), Role: auth.Role(c.text("role")), DatastoreID: c.optionalID("datastore"),
		Life: time.Duration(min(days, maxDays)) * day,
	})
	if err != nil {
		return err
	}
	tokens, err := a.Accounts.Tokens(c.ctx)
	if err != nil {
		return err
	}
	return c.render(tokenCreated(c.text("name"), secret, tokens))
}

func (a *app) revokeToken(c *request) error {
	if err := a.Accounts.RevokeToken(c.ctx, c.text("name")); err != nil {
		return err
	}
	if !c.fromHTMX() {
		return c.redirectWithFlash("/tokens", "Token revoked.")
	}
	tokens, err := a.Accounts.Tokens(c.ctx)
	if err != nil {
		return err
	}
	return c.render(tokenRevoked(tokens))
}

func (a *app) auditLog(c *request) error {
	entries, err := a.Accounts.AuditLog(c.ctx, c.text("q"), c.page())
	if err != nil {
		return err
	}
	return c.render(auditPage(entries.Items, positionOf(entries, c.page())))
}
