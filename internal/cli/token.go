package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/service/auth"
)

func tokenCommand() *cobra.Command {
	return group("token", "Manage the tokens of the HTTP API",
		tokenCreate(),
		formatted(verb("list", "List tokens, without their secrets", listTokens, "assay token list")),
		verb("revoke NAME", "End a token at once", func(ctx context.Context, c *call) error {
			return c.done(c.accounts().RevokeToken(ctx, c.args[0]), "Revoked the token %s.", c.args[0])
		}, "assay token revoke ci"),
	)
}

func tokenCreate() *cobra.Command {
	token, target := auth.NewToken{Role: auth.Viewer}, ""
	run := func(ctx context.Context, c *call) (err error) {
		if token.DatastoreID, err = c.datastoreID(ctx, target); err != nil {
			return err
		}
		token.Name = c.args[0]
		secret, err := c.accounts().CreateToken(ctx, token)
		if err == nil && !c.given("role") {
			c.hint("The token has the role viewer, so it can only read; --role gives another.")
		}
		return c.done(err, "%s", secret)
	}
	command := verb("create NAME", "Make a token and print it; it cannot be shown again", run,
		"assay token create ci --role editor --datastore shop --expires 90d")
	choiceFlag(command, &token.Role, "role", "what it may do", auth.Viewer, auth.Triager, auth.Editor, auth.Admin)
	command.Flags().StringVar(&target, "datastore", "", "confine the role to this `TARGET`")
	setLife := func(life time.Duration) { token.Life = life }
	durationFlag(command, "expires", "how long it holds (default until revoked)", setLife)
	return command
}

func listTokens(ctx context.Context, c *call) error {
	tokens, err := c.accounts().Tokens(ctx)
	if err != nil {
		return err
	}
	header := "token role grants status created expires used"
	return printList(c, tokens, "No tokens; `assay token create` makes one.", header, func(t auth.Token) []string {
		return []string{
			t.Name, string(t.Role), grants(t.Grants), t.Status, when(t.CreatedAt), when(t.ExpiresAt), when(t.UsedAt),
		}
	})
}
