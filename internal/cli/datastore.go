package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

func datastoreCommand() *cobra.Command {
	return group("datastore", "Manage the databases and folders that Assay knows",
		paged(verb("list", "List datastores", listDatastores, "assay datastore list")),
		formatted(verb("show TARGET", "Show a datastore and its settings",
			withDatastore(func(_ context.Context, c *call, d datastores.Datastore) error {
				return c.printDatastore(d, nil)
			}), "assay datastore show shop")),
		datastoreAdd(), datastoreSet(),
		verb("test TARGET", "Connect, and count the containers",
			withDatastore(func(ctx context.Context, c *call, d datastores.Datastore) error {
				count, err := c.Datastores.Test(ctx, d.ID)
				return c.done(err, "Reached %s, which holds %s.", d.Target, console.Count(count, "container"))
			}), "assay datastore test shop"),
		confirmed(verb("remove TARGET", "Forget a datastore with its checks and history; the source is not touched",
			withDatastore(removeDatastore), "assay datastore remove shop --yes")),
	)
}

func listDatastores(ctx context.Context, c *call) error {
	listed, err := fetch(c, func(page store.Page) (store.Listing[datastores.Datastore], error) {
		return c.Datastores.List(ctx, "", page)
	})
	if err != nil {
		return err
	}
	return printList(c, listed, "No datastores; `assay scan TARGET` registers one.",
		"datastore containers checks anomalies score scanned target",
		func(d datastores.Datastore) []string {
			return []string{
				d.Name, console.Number(d.ContainerCount),
				console.Number(d.ActiveChecks), console.Number(d.OpenAnomalies),
				score(d.Score), lastScan(d), d.Target,
			}
		})
}

func lastScan(d datastores.Datastore) string {
	if last := d.LastScan; last != nil && last.Status == operation.Failure {
		return "failed " + when(last.EndedAt)
	}
	return when(d.ScannedAt)
}

func score(value *float64) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(int(*value))
}

func tagNames(tags []labels.TagUse) string {
	return commas(lists.Map(tags, func(tag labels.TagUse) string { return tag.Name }))
}

func health(h store.Health) string {
	return fmt.Sprintf("%d active: %d passing, %d failing, %d warning, %d in error",
		h.ActiveChecks, h.Passing, h.Failing, h.Warning, h.Erroring)
}

func (c *call) printDatastore(d datastores.Datastore, err error) error {
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, d)
	}
	options, containers := d.Options, console.Number(d.ContainerCount)
	if d.SyncedAt.IsZero() {
		containers = "not listed yet; a sync or a scan lists them"
	}
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	c.printFacts(
		fact{"datastore", d.Name}, fact{"description", d.Description},
		fact{"connector", d.Connector}, fact{"target", d.Target},
		fact{"tags", tagNames(d.Tags)}, fact{"containers", containers}, fact{"checks", health(d.Health)},
		fact{"anomalies", console.Number(d.OpenAnomalies) + " open"},
		fact{"score", score(d.Score)}, fact{"scanned", when(d.ScannedAt)},
		fact{"zone", options.Zone}, fact{"schemas", commas(options.Schemas)},
		fact{"include", commas(options.Include)}, fact{"exclude", commas(options.Exclude)},
		fact{"sensitive", wordIf(options.Sensitive, "every field is masked")},
		fact{"inferred as", string(options.InferredAs)},
		fact{"limits", fmt.Sprintf("%s, %s a query, %s for a lock", console.Count(options.Connections, "connection"),
			seconds(options.QueryTimeoutSeconds), seconds(options.LockTimeoutSeconds))},
	)
	return nil
}

// datastoreOptions collects the options that were given, to lay over stored ones.
type datastoreOptions struct {
	given     store.DatastoreOptions
	sensitive *bool
	clear     []string
	settings  map[string]string
}

func (o *datastoreOptions) flags(command *cobra.Command) *cobra.Command {
	flags, given := command.Flags(), &o.given
	flags.SortFlags = false
	flags.StringVar(&given.Zone, "zone", "", "the IANA `ZONE` of times that have none (default UTC)")
	narrowingFlags(command, &given.Schemas, &given.Include, &given.Exclude)
	switchFlag(command, &o.sensitive, "sensitive", "mask every field")
	choiceFlag(command, &given.InferredAs, "inferred-as", "how inferred checks arrive",
		store.ArriveActive, store.ArriveDraft, store.ArriveWarning)
	flags.IntVar(&given.Connections, "connections", 0, "use at most `N` connections (default 2)")
	durationFlag(command, "query-timeout", "the longest query (default 30m)",
		func(d time.Duration) { given.QueryTimeoutSeconds = d.Seconds() })
	durationFlag(command, "lock-timeout", "the longest wait for a lock (default 2s)",
		func(d time.Duration) { given.LockTimeoutSeconds = d.Seconds() })
	flags.Int64Var(&given.EstimateAbove, "estimate-above", 0,
		"above `N` rows, inferred volume checks follow the engine's estimate (default 10000000)")
	pairsFlag(command, "setting", "NAME=VALUE", "a setting of the connector (see assay connectors)",
		putInto(&o.settings))
	passwordFlags(command)
	return formatted(command)
}

func (o *datastoreOptions) over(old store.DatastoreOptions) (store.DatastoreOptions, error) {
	listOptions := map[string]*[]string{"schema": &old.Schemas, "include": &old.Include, "exclude": &old.Exclude}
	for name, list := range listOptions {
		if slices.Contains(o.clear, name) {
			*list = nil
		}
	}
	if o.sensitive != nil {
		old.Sensitive = *o.sensitive
	}
	err := overlay(&old, o.given)
	return old, err
}

func (o *datastoreOptions) withPassword(password string) source.Settings {
	return source.Settings(o.settings).With(source.Settings{"password": password})
}

func datastoreAdd() *cobra.Command {
	var wanted datastores.NewDatastore
	var options datastoreOptions
	const summary = "Register a file, a folder or a URL under a name"
	command := verb("add NAME [LOCATION]", summary, func(ctx context.Context, c *call) (err error) {
		if wanted.Name, wanted.Target = c.args[0], c.arg(1); wanted.Target == "" && wanted.Connector == "" {
			wanted.Name, wanted.Target = c.command.Flag("name").Value.String(), c.args[0]
		}
		if wanted.Options, err = options.over(store.DatastoreOptions{}); err != nil {
			return err
		}
		return c.withPassword(ctx, wanted.Target, func(password string) error {
			wanted.Settings = options.withPassword(wordIf(c.takesPassword(wanted.Connector, wanted.Target), password))
			return c.printDatastore(c.Datastores.Add(ctx, wanted))
		})
	},
		"assay datastore add shop postgres://me@db.internal/shop --ask-password --schema public --schema billing",
		"assay datastore add exports /data/exports --zone Europe/Paris --exclude 'tmp_*'",
	)
	command.Flags().String("name", "", "the `NAME`, when the only argument is the location")
	command.Flags().StringVar(&wanted.Connector, "connector", "",
		"with --setting, the `CONNECTOR` to use in place of a location")
	command.Flags().StringVar(&wanted.Description, "description", "", "a `TEXT` on what it holds")
	textsFlag(command, &wanted.Tags, "tag", "TAG", "a tag, which passes to all that it holds")
	return options.flags(command)
}

func (c *call) takesPassword(connectorName, target string) bool {
	connector, err := c.Sources().Lookup(connectorName)
	if err != nil {
		connector, err = c.Sources().ForTarget(target)
	}
	return err == nil && connector.IsSecret("password")
}

func datastoreSet() *cobra.Command {
	var change datastores.DatastoreChange
	var options datastoreOptions
	command := verb("set TARGET", "Change a datastore; what is not given stays",
		withDatastore(func(ctx context.Context, c *call, d datastores.Datastore) error {
			password, err := c.password(ctx)
			if err != nil {
				return err
			}
			changed, err := options.over(d.Options)
			if err != nil {
				return err
			}
			change.Options, change.Settings = &changed, options.withPassword(password)
			return c.changeMasks(ctx, false, func(ctx context.Context) error {
				updated, err := c.Datastores.Update(ctx, d.ID, change)
				if closed := d.OpenAnomalies - updated.OpenAnomalies; err == nil && closed > 0 {
					c.hint("The change closed %s.", console.Count(closed, "anomaly"))
				}
				return c.printDatastore(updated, err)
			})
		}), "assay datastore set shop --zone Asia/Tokyo --connections 4",
		"assay datastore set shop --ask-password", "assay datastore set shop --clear exclude")
	optionalFlag(command, &change.Name, "name", "NAME", "a new name")
	optionalFlag(command, &change.Description, "description", "TEXT", "what it holds")
	command.Flags().StringVar(&change.Target, "location", "",
		"move it to another path or `URL`, with its checks and history")
	choicesFlag(command, &options.clear, "clear", "empty a list", "schema", "include", "exclude")
	return purging(options.flags(command))
}

func removeDatastore(ctx context.Context, c *call, d datastores.Datastore) error {
	scheduled, err := c.Schedules.List(ctx, d.ID)
	if err != nil {
		return err
	}
	var alsoSchedules string
	for _, schedule := range scheduled {
		alsoSchedules += ", and its schedule " + schedule.Name
	}
	question := fmt.Sprintf("this deletes the %s and all history of %s%s",
		console.Count(d.ActiveChecks, "check"), d.Name, alsoSchedules)
	if err := c.confirm(question); err != nil {
		return err
	}
	return c.done(c.Datastores.Remove(ctx, d.ID), "Removed the datastore %s%s.", d.Name, alsoSchedules)
}

// confirmed gives --yes to a command that cannot be undone.
func confirmed(command *cobra.Command) *cobra.Command {
	command.Flags().BoolP("yes", "y", false, "go ahead; this cannot be undone")
	return command
}

func (c *call) confirm(consequence string) error {
	if yes, _ := c.command.Flags().GetBool("yes"); yes {
		return nil
	}
	return problem.New(problem.Invalid, "%s", consequence).WithCure("add --yes to go ahead")
}
