package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

func ownerCommand() *cobra.Command {
	return group("owner", "Say who answers for a datastore, a container or a check",
		formatted(verb("list TARGET", "List the owners that are set", withDatastore(listOwners),
			"assay owner list warehouse")),
		ownerSet(),
	)
}

func listOwners(ctx context.Context, c *call, datastore datastores.Datastore) error {
	listed, err := c.Owners.List(ctx, datastore.ID)
	if err != nil {
		return err
	}
	header := "owner container check from"
	return printList(c, listed, "No owners; `assay owner set` gives one.", header, func(o owners.Ownership) []string {
		return []string{o.Name, cmp.Or(o.Container, "(all)"), o.Check, o.Source}
	})
}

func ownerSet() *cobra.Command {
	var change owners.OwnerChange
	run := func(ctx context.Context, c *call, datastore datastores.Datastore) error {
		change.DatastoreID = datastore.ID
		if c.arg(1) != "" {
			container, err := c.findContainer(ctx, datastore.ID, c.arg(1))
			if err != nil {
				return err
			}
			change.ContainerID = container.ID
		}
		if c.arg(2) != "" {
			listed, err := c.Checks.List(ctx, store.CheckFilter{ContainerID: change.ContainerID}, store.Page{})
			if err != nil {
				return err
			}
			checkName := func(check checks.Check) string { return check.Name }
			check, err := pickNamed("check", c.arg(2), listed.Items, checkName)
			if err != nil {
				return err
			}
			change.CheckID = check.ID
		}
		target := cmp.Or(c.arg(2), c.arg(1), datastore.Name)
		if change.Owner == "" {
			return c.done(c.Owners.Set(ctx, change), "%s has no owner of its own.", target)
		}
		return c.done(c.Owners.Set(ctx, change), "%s owns %s.", change.Owner, target)
	}
	command := verb("set TARGET [CONTAINER] [CHECK]", "Give it an owner, which what is in it inherits",
		withDatastore(run),
		"assay owner set warehouse --to data-platform", "assay owner set warehouse raw.payments --to finance")
	command.Flags().StringVar(&change.Owner, "to", "", "the person's or team's `NAME`; empty has it inherit again")
	command.MarkFlagsOneRequired("to")
	return command
}
