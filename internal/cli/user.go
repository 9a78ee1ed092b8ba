package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/server"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

func (c *call) accounts() *auth.Accounts { return auth.NewAccounts(c.Store()) }

func userCommand() *cobra.Command {
	return group("user", "Manage who may sign in to the web app",
		formatted(verb("list", "List users", listUsers, "assay user list")),
		userAdd(), userSet(), userPasswd(), userLink(), userAudit(),
		verb("grant USER TARGET ROLE", "Give a user a role on one datastore; the role none takes it away", grantRole,
			"assay user grant ana shop editor"),
		confirmed(verb("remove USER", "Delete a user", removeUser, "assay user remove ana")),
	)
}

func removeUser(ctx context.Context, c *call) error {
	if err := c.askOnTerminal(ctx, "Delete the user "+console.Safe(c.args[0])+"?"); err != nil {
		return err
	}
	return c.done(c.accounts().RemoveUser(ctx, c.args[0]), "Removed the user %s.", c.args[0])
}

func listUsers(ctx context.Context, c *call) error {
	users, err := c.accounts().Users(ctx)
	if err != nil {
		return err
	}
	header := "user role grants signed-in status"
	return printList(c, users, "No users; `assay user add` makes one.", header, func(u auth.User) []string {
		return []string{u.Name, string(u.Role), grants(u.Grants), when(u.SignedInAt), wordIf(u.Disabled, "disabled")}
	})
}

func grants(list []auth.Grant) string {
	return commas(lists.Map(list, func(g auth.Grant) string { return string(g.Role) + " on " + g.Datastore }))
}

func newPasswordFlag(command *cobra.Command) *cobra.Command {
	command.Flags().String("password-file", "", "read the password from `FILE`, or from standard input with -")
	return command
}

// newPassword reads a password from a file, or asks for it twice. Off a terminal it may be empty.
func (c *call) newPassword(ctx context.Context) (string, error) {
	if c.given("password-file") || !canAsk() {
		return c.password(ctx)
	}
	password, err := c.ask(ctx, "New password")
	if err != nil || password == "" {
		return "", err
	}
	again, err := c.ask(ctx, "Once more")
	if err == nil && again != password {
		err = problem.New(problem.Invalid, "the two passwords differ").WithCure("try again")
	}
	return password, err
}

func userAdd() *cobra.Command {
	user := auth.NewUser{Role: auth.Viewer}
	command := verb("add USER", "Add a user", func(ctx context.Context, c *call) (err error) {
		if user.Password, err = c.newPassword(ctx); err != nil {
			return err
		}
		user.Name = c.args[0]
		added, err := c.accounts().AddUser(ctx, user)
		note := wordIf(!added.HasPassword, " They have no password; `assay user link` lets them choose one.")
		return c.done(err, "Added %s as %s.%s", added.Name, added.Role, note)
	}, "assay user add ana --role editor", "assay user add ci --password-file secret.txt")
	choiceFlag(command, &user.Role, "role", "the role in the whole workspace", auth.Roles()...)
	return newPasswordFlag(command)
}

func userSet() *cobra.Command {
	var change auth.UserChange
	command := verb("set USER", "Change a user's role, or disable them", func(ctx context.Context, c *call) error {
		return c.done(c.accounts().UpdateUser(ctx, c.args[0], change), "Changed the user %s.", c.args[0])
	}, "assay user set ana --role admin", "assay user set ana --disabled=false")
	setRole := func(role auth.Role) { change.Role = &role }
	wordFlag(command, "role", "the role in the whole workspace", auth.Roles(), setRole)
	switchFlag(command, &change.Disabled, "disabled", "refuse their sign-in, and end their sessions")
	command.MarkFlagsOneRequired("role", "disabled")
	return command
}

func userPasswd() *cobra.Command {
	return newPasswordFlag(verb("passwd USER", "Set a user's password, and end their sessions", setPassword,
		"assay user passwd ana"))
}

func setPassword(ctx context.Context, c *call) error {
	password, err := c.newPassword(ctx)
	if err != nil {
		return err
	}
	if password == "" {
		return problem.New(problem.Invalid, "no password was given").
			WithCure("type one on a terminal, or use --password-file")
	}
	err = c.accounts().UpdateUser(ctx, c.args[0], auth.UserChange{Password: &password})
	return c.done(err, "Changed the password of %s.", c.args[0])
}

func grantRole(ctx context.Context, c *call) error {
	datastore, err := c.Datastores.Find(ctx, c.args[1])
	if err != nil {
		return err
	}
	err = c.accounts().Grant(ctx, c.args[0], datastore.ID, auth.Role(c.args[2]))
	return c.done(err, "%s has the role %s on %s.", c.args[0], c.args[2], datastore.Name)
}

func userLink() *cobra.Command {
	var address string
	run := func(ctx context.Context, c *call) error {
		path, err := c.accounts().SignInLink(ctx, c.args[0])
		return c.done(err, "%s%s", strings.TrimSuffix(address, "/"), path)
	}
	command := verb("link USER", "Print a one-time link with which a user sets a password and signs in", run,
		"assay user link ana --url https://assay.example.com")
	command.Flags().StringVar(&address, "url", "http://"+server.DefaultListen, "the server's `URL`")
	return command
}

func userAudit() *cobra.Command {
	return paged(verb("audit [WORD...]", "List who changed what, the newest first", listAuditEntries,
		"assay user audit ana"))
}

func listAuditEntries(ctx context.Context, c *call) error {
	entries, err := fetch(c, func(page store.Page) (store.Listing[store.AuditEntry], error) {
		return c.accounts().AuditLog(ctx, strings.Join(c.args, " "), page)
	})
	if err != nil {
		return err
	}
	whenEmpty := "The audit log holds nothing like that."
	return printList(c, entries, whenEmpty, "time actor action object detail", func(e store.AuditEntry) []string {
		return []string{when(e.At), e.Actor, e.Action, e.Object, e.Detail}
	})
}
