package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/app"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/connectors"
	"github.com/assay-dq/assay/internal/store"
)

// completeArguments offers the names that fit the placeholder under the cursor.
func completeArguments(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	wanted := placeholders(command)
	if len(wanted) == 0 || len(args) >= len(wanted) && !strings.Contains(command.Use, "...") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return complete(command, strings.Trim(wanted[min(len(args), len(wanted)-1)], "[]."), args, typed)
}

// completeFlags gives every --table, --tag and --check under a command the completion of its kind.
func completeFlags(command *cobra.Command) {
	for flag, kind := range map[string]string{"table": "CONTAINER", "tag": "TAG", "check": "CHECK"} {
		if command.Flags().Lookup(flag) != nil {
			completeFlag := func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				return complete(cmd, kind, args, typed)
			}
			// Registering fails only for a flag that does not exist.
			_ = command.RegisterFlagCompletionFunc(flag, completeFlag)
		}
	}
	for _, child := range command.Commands() {
		completeFlags(child)
	}
}

func complete(command *cobra.Command, kind string, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	kind = strings.TrimSuffix(strings.TrimSuffix(kind, "_A"), "_B") // the two sides of a diff
	switch kind {
	case "FILE", "LOCATION":
		return nil, cobra.ShellCompDirectiveDefault
	case "RULE":
		names = rule.Names()
	case "CONNECTOR":
		names = lists.Map(connectors.All(), func(c source.Connector) string { return c.Name })
	case "ROLE":
		names = lists.Strings(auth.Roles())
	default:
		names = storedNames(command, kind, args)
	}
	var fitting []string
	for _, name := range names {
		if strings.HasPrefix(name, typed) {
			fitting = append(fitting, name)
		}
	}
	if kind == "TARGET" {
		return fitting, cobra.ShellCompDirectiveDefault
	}
	return fitting, cobra.ShellCompDirectiveNoFileComp
}

// storedNames reads names from the state. It makes no state, and a fault only means that nothing is offered.
func storedNames(command *cobra.Command, kind string, args []string) (names []string) {
	home, _ := app.Home()
	if _, err := os.Stat(home); err != nil {
		return nil
	}
	c, target := &call{command: command}, ""
	for i, placeholder := range placeholders(command) {
		if strings.Contains(placeholder, "TARGET") && i < len(args) {
			target = args[i]
		}
	}
	_ = c.withState(auth.Local(context.Background()), func(ctx context.Context, c *call) (err error) {
		names, err = c.names(ctx, kind, target)
		return err
	})
	return names
}

func (c *call) names(ctx context.Context, kind, target string) ([]string, error) {
	id, err := c.datastoreID(ctx, target)
	if err != nil {
		return nil, err
	}
	switch kind {
	case "TARGET":
		found, err := c.Datastores.List(ctx, "", store.Page{})
		return lists.Map(found.Items, func(d datastores.Datastore) string { return d.Name }), err
	case "CONTAINER":
		found, err := c.Containers.List(ctx, store.ContainerFilter{DatastoreID: id}, store.Page{})
		return lists.Map(found.Items, func(container containers.Container) string { return container.Name }), err
	case "CHECK":
		found, err := c.Checks.List(ctx, store.CheckFilter{DatastoreID: id}, store.Page{})
		return lists.Map(found.Items, func(check checks.Check) string { return check.Name }), err
	case "TAG":
		tags, err := c.Tags.List(ctx)
		return lists.Map(tags, func(tag store.Tag) string { return tag.Name }), err
	case "USER":
		users, err := c.accounts().Users(ctx)
		return lists.Map(users, func(user auth.User) string { return user.Name }), err
	}
	return nil, nil
}
