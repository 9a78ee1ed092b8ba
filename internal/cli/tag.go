package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

func tagCommand() *cobra.Command {
	return group("tag", "Manage tags, and put them on things in bulk",
		formatted(verb("list", "List the workspace's tags", listTags, "assay tag list")),
		tagAdd(), tagSet(),
		purging(tagEdit("attach", "Put a tag on a datastore, or on containers, fields or checks in it")),
		tagEdit("detach", "Take a tag off a datastore, or off containers, fields or checks in it"),
		confirmed(verb("remove TAG", "Delete a tag from the workspace and from all that has it", withTag(removeTag),
			"assay tag remove legacy")),
	)
}

func removeTag(ctx context.Context, c *call, tag store.Tag) error {
	dependents, err := c.TagDependents(ctx, tag)
	if err == nil && len(dependents) > 0 {
		err = c.confirm("this takes the tag " + tag.Name + " from " + commas(dependents))
	}
	if err != nil {
		return err
	}
	return c.done(c.Tags.Delete(ctx, tag.ID), "Removed the tag %s.", tag.Name)
}

func withTag(run func(context.Context, *call, store.Tag) error) action {
	return func(ctx context.Context, c *call) error {
		tag, err := c.Tags.Find(ctx, c.args[0])
		if err != nil {
			return err
		}
		return run(ctx, c, tag)
	}
}

func listTags(ctx context.Context, c *call) error {
	tags, err := c.Tags.List(ctx)
	if err != nil {
		return err
	}
	header := "tag color masks description"
	return printList(c, tags, "No tags; `assay tag add` makes one.", header, func(tag store.Tag) []string {
		return []string{tag.Name, tag.Color, wordIf(tag.Sensitive, "yes"), tag.Description}
	})
}

func colorUsage() string {
	return "#rrggbb, or one of " + commas(lists.Map(tags.Colors(), func(color tags.Color) string { return color.Name }))
}

const sensitiveUsage = "mask every field that has or inherits the tag"

func tagAdd() *cobra.Command {
	var tag tags.NewTag
	command := verb("add TAG", "Add a tag to the workspace", func(ctx context.Context, c *call) error {
		tag.Name = c.args[0]
		added, err := c.Tags.Create(ctx, tag)
		return c.done(err, "Added the tag %s.", added.Name)
	}, "assay tag add pii --color red --sensitive")
	command.Flags().StringVar(&tag.Color, "color", "", "the `COLOR`: "+colorUsage())
	command.Flags().StringVar(&tag.Description, "description", "", "a `TEXT` on what it means")
	command.Flags().BoolVar(&tag.Sensitive, "sensitive", false, sensitiveUsage)
	return command
}

func tagSet() *cobra.Command {
	var change tags.TagChange
	run := func(ctx context.Context, c *call, tag store.Tag) error {
		return c.changeMasks(ctx, false, func(ctx context.Context) error {
			changed, err := c.Tags.Update(ctx, tag.ID, change)
			return c.done(err, "Changed the tag %s.", changed.Name)
		})
	}
	command := verb("set TAG", "Change a tag; what is not given stays", withTag(run),
		"assay tag set billing --color '#14958f'")
	optionalFlag(command, &change.Name, "name", "NAME", "a new name")
	optionalFlag(command, &change.Color, "color", "COLOR", colorUsage())
	optionalFlag(command, &change.Description, "description", "TEXT", "what it means")
	switchFlag(command, &change.Sensitive, "sensitive", sensitiveUsage)
	return purging(command)
}

// tagged holds the flags that say what gets a tag or loses it.
type tagged struct{ tables, fields, checks []string }

func tagEdit(name, short string) *cobra.Command {
	var what tagged
	command := verb(name+" TAG TARGET", short, func(ctx context.Context, c *call) error {
		edit, err := what.resolve(ctx, c)
		if err != nil {
			return err
		}
		if name == "attach" {
			edit.Add = c.args[:1]
		} else {
			edit.Remove = c.args[:1]
		}
		return c.changeMasks(ctx, false, func(ctx context.Context) error {
			changed, err := c.Tags.Edit(ctx, edit)
			return c.done(err, "Changed the tags of %s.", console.Count(changed, "item"))
		})
	},
		"assay tag "+name+" billing shop --table orders --table invoices",
		"assay tag "+name+" pii shop --table customers --field email --field phone",
	)
	textsFlag(command, &what.tables, "table", "NAME", "this container")
	textsFlag(command, &what.fields, "field", "FIELD", "this field of each --table, in place of the container")
	textsFlag(command, &what.checks, "check", "NAME", "this check, or CONTAINER:NAME")
	command.MarkFlagsMutuallyExclusive("table", "check")
	return command
}

func (t tagged) resolve(ctx context.Context, c *call) (edit tags.TagEdit, err error) {
	datastoreID, err := c.datastoreID(ctx, c.args[1])
	switch {
	case err != nil:
		return edit, err
	case len(t.fields) > 0 && len(t.tables) == 0:
		return edit, problem.New(problem.Invalid, "--field needs --table").WithCure("name the container that holds it")
	case len(t.checks) > 0:
		checks, err := c.findChecks(ctx, datastoreID, t.checks)
		return tags.TagEdit{Checks: checkIDs(checks)}, err
	case len(t.tables) == 0:
		edit.Datastores = []int64{datastoreID}
	}
	for _, table := range t.tables {
		container, err := c.findContainer(ctx, datastoreID, table)
		if err != nil {
			return edit, err
		}
		if len(t.fields) == 0 {
			edit.Containers = append(edit.Containers, container.ID)
		}
		for _, field := range t.fields {
			edit.Fields = append(edit.Fields, labels.FieldRef{ContainerID: container.ID, Field: field})
		}
	}
	return edit, nil
}
