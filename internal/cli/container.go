package cli

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

func containerCommand() *cobra.Command {
	return group("container", "Look at tables, views and file patterns, and change their settings",
		containerList(),
		formatted(verb("show TARGET CONTAINER", "Show a container, its settings and its fields",
			withContainer(showContainer), "assay container show shop orders")),
		paged(verb("history TARGET CONTAINER", "List the changes of a container's schema",
			withContainer(schemaHistory), "assay container history shop orders")),
		containerAdd(), containerSet(),
		purging(containerMask("mask", "Store and show fields only as their shape, and purge what was stored", true)),
		containerMask("unmask", "Show fields' values from the next scan on", false),
		confirmed(verb("remove TARGET CONTAINER", "Forget a container that is gone or that a person defined",
			withContainer(removeContainer), "assay container remove shop old_orders --yes")),
	)
}

func showContainer(_ context.Context, c *call, found containers.ContainerDetail) error {
	return c.printContainer(found, nil)
}

func containerList() *cobra.Command {
	var filter store.ContainerFilter
	var in within
	command := verb("list [TARGET]", "List containers", func(ctx context.Context, c *call) error {
		if err := in.resolve(ctx, c); err != nil {
			return err
		}
		filter.DatastoreID, filter.TagID = in.datastoreID, in.tagID
		listed, err := fetch(c, func(page store.Page) (store.Listing[containers.Container], error) {
			return c.Containers.List(ctx, filter, page)
		})
		if err != nil {
			return err
		}
		header := "container kind status records fields checks anomalies score scanned tags"
		whenEmpty := "No containers; `assay sync TARGET` lists them."
		return printList(c, listed, whenEmpty, header, func(k containers.Container) []string {
			return []string{
				wordIf(in.datastoreID == 0, k.Datastore+"/") + k.Name, string(k.Kind), string(k.Status),
				records(k.Records), console.Number(k.FieldCount),
				console.Number(k.ActiveChecks), console.Number(k.OpenAnomalies),
				score(k.Score), when(k.ScannedAt), tagNames(k.Tags),
			}
		})
	}, "assay container list shop", "assay container list shop --status unloadable")
	command.Flags().StringVar(&in.tag, "tag", "", "only those that have or inherit this `TAG`")
	command.Flags().StringVar(&filter.Search, "search", "", "look for `WORDS` in their names")
	choicesFlag(command, &filter.Statuses, "status", "only this status; repeats",
		store.Available, store.Changed, store.Inaccessible, store.Unloadable, store.Excluded)
	return paged(command)
}

func records(count *int64) string {
	if count == nil {
		return ""
	}
	return console.Number(*count)
}

func (c *call) printContainer(k containers.ContainerDetail, err error) error {
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, k)
	}
	c.printFacts(
		fact{"container", k.Name + " in " + k.Datastore},
		fact{"description", k.Description},
		fact{"kind", string(k.Kind)},
		fact{"status", string(k.Status)},
		fact{"cause", k.Cause},
		fact{"query", k.Query},
		fact{"tags", tagNames(k.Tags)},
		fact{"files", wordIf(k.FileCount > 0, console.Number(k.FileCount))},
		fact{"glob", k.FileSettings.Glob},
		fact{"read as", report.DescribeLayout(k.Layout)},
		fact{"set by hand", report.DescribeLayout(k.FileSettings)},
		fact{"records", records(k.Records)},
		fact{"key", cmp.Or(commas(k.Key), commas(k.PrimaryKey))},
		fact{"incremental", k.Identifier + wordIf(k.Identifier != "" && !k.IdentifierChosen, " (proposed)")},
		fact{"lookback", k.Lookback},
		loadsFact(k),
		fact{"checks", health(k.Health)},
		fact{"anomalies", console.Number(k.OpenAnomalies) + " open"},
		fact{"score", score(k.Score)},
		fact{"profiled", when(k.ProfiledAt) + wordIf(k.ProfileStale, " (stale)")},
		fact{"scanned", when(k.ScannedAt)},
	)
	printSection(c, "Fields", k.Fields, "field type native tags notes", func(f labels.Field) []string {
		notes := wordIf(f.Missing, "missing. ") + wordIf(f.Masked, "masked: "+f.MaskedBecause+". ") +
			wordIf(f.Doubt != "", f.Doubt+". ") + f.Description
		return []string{f.Name, string(f.Type), f.Native, tagNames(f.Tags), strings.TrimSuffix(notes, ". ")}
	})
	return nil
}

func schemaHistory(ctx context.Context, c *call, container containers.ContainerDetail) error {
	changes, err := fetch(c, func(page store.Page) (store.Listing[store.SchemaChange], error) {
		return c.Containers.SchemaHistory(ctx, container.ID, page)
	})
	if err != nil {
		return err
	}
	return printList(c, changes, "No changes.", "time change field was now", func(change store.SchemaChange) []string {
		kind := strings.ReplaceAll(string(change.Kind), "_", " ")
		return []string{when(change.At), kind, change.Field, change.Was, change.Now}
	})
}

func containerAdd() *cobra.Command {
	var wanted containers.NewContainer
	run := func(ctx context.Context, c *call, d datastores.Datastore) error {
		wanted.DatastoreID, wanted.Name = d.ID, c.args[1]
		return c.printContainer(c.Containers.Define(ctx, wanted))
	}
	command := verb("add TARGET NAME", "Define a container by a glob or by one read-only SELECT", withDatastore(run),
		"assay container add exports returns --glob 'returns/**/*.csv'",
		"assay container add shop paid_orders --query 'SELECT * FROM orders JOIN payments USING (id)'",
	)
	command.Flags().StringVar(&wanted.FileSettings.Glob, "glob", "",
		"the `GLOB` of its files, relative to the datastore's root")
	command.Flags().StringVar(&wanted.Query, "query", "", "the `SELECT` that computes it")
	command.Flags().StringVar(&wanted.Description, "description", "", "a `TEXT` on what it holds")
	layoutFlags(command, &wanted.FileSettings)
	command.MarkFlagsOneRequired("glob", "query")
	command.MarkFlagsMutuallyExclusive("glob", "query")
	return formatted(command)
}

// containerEdit holds the flags of `assay container set`.
type containerEdit struct {
	change     containers.ContainerChange
	key, reset []string
	layout     schema.FileSettings
	loads      load.Settings
	loadsOn    string
}

func containerSet() *cobra.Command {
	e := &containerEdit{}
	command := verb("set TARGET CONTAINER", "Change a container's settings; what is not given stays",
		withContainer(e.run),
		"assay container set shop orders --key id --incremental updated_at --lookback 1h",
		"assay container set exports prices --encoding windows-1252 --date-order dmy",
		"assay container set exports prices --reset layout",
	)
	command.Flags().SortFlags = false
	optionalFlag(command, &e.change.Description, "description", "TEXT", "what it holds")
	textsFlag(command, &e.key, "key", "FIELD", "a field of the key that identifies a record")
	optionalFlag(command, &e.change.Identifier, "incremental", "FIELD",
		"the field by which new rows are known; empty means none")
	optionalFlag(command, &e.change.Lookback, "lookback", "VALUE",
		"how far before its starting point an incremental scan reads")
	optionalFlag(command, &e.change.Query, "query", "SELECT", "a computed container's new query")
	command.Flags().StringVar(&e.layout.Glob, "glob", "", "a defined pattern's new `GLOB`")
	layoutFlags(command, &e.layout)
	loadFlags(command, &e.loads, &e.loadsOn)
	choicesFlag(command, &e.reset, "reset", "leave this to Assay again", "key", "incremental", "layout", "loads")
	return formatted(command)
}

func (e *containerEdit) run(ctx context.Context, c *call, container containers.ContainerDetail) error {
	settings := container.FileSettings
	for _, what := range e.reset {
		switch what {
		case "key":
			e.change.Key = &[]string{}
		case "incremental":
			e.change.ProposeIdentifier = true
		case "layout":
			settings = schema.FileSettings{Glob: settings.Glob}
		}
	}
	if len(e.key) > 0 {
		e.change.Key = &e.key
	}
	if err := cmp.Or(overlay(&settings, e.layout), e.changeLoads(container.LoadSettings)); err != nil {
		return err
	}
	if container.Kind == schema.FilePattern || !reflect.ValueOf(e.layout).IsZero() {
		e.change.FileSettings = &settings
	}
	return c.printContainer(c.Containers.Update(ctx, container.ID, e.change))
}

func containerMask(name, short string, masked bool) *cobra.Command {
	run := func(ctx context.Context, c *call, container containers.ContainerDetail) error {
		for _, fieldName := range c.args[2:] {
			// Masking is all that this command does, so a script that runs it has agreed.
			err := c.changeMasks(ctx, !canAsk(), func(ctx context.Context) error {
				return c.maskField(ctx, labels.FieldRef{ContainerID: container.ID, Field: fieldName}, masked)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	return verb(name+" TARGET CONTAINER FIELD...", short, withContainer(run),
		"assay container "+name+" shop customers phone")
}

func (c *call) maskField(ctx context.Context, ref labels.FieldRef, masked bool) error {
	field, err := c.Containers.UpdateField(ctx, ref, containers.FieldChange{Masked: &masked})
	if field.Masked {
		return c.done(err, "%s is masked: %s.", field.Name, field.MaskedBecause)
	}
	return c.done(err, "%s is not masked.", field.Name)
}

func removeContainer(ctx context.Context, c *call, container containers.ContainerDetail) error {
	activeChecks := console.Count(container.ActiveChecks, "check")
	consequence := fmt.Sprintf("this deletes the %s and all history of %s", activeChecks, container.Name)
	if err := c.confirm(consequence); err != nil {
		return err
	}
	return c.done(c.Containers.Remove(ctx, container.ID), "Removed the container %s.", container.Name)
}
