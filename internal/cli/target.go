package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/source"
)

// register finds a datastore, or registers a new one.
func (c *call) register(
	ctx context.Context, target string, schemas []string,
) (datastore datastores.Datastore, err error) {
	err = c.withPassword(ctx, target, func(password string) (err error) {
		progress := startProgress(c.aside, "connecting")
		defer progress.stop()
		wanted := datastores.Target{Text: target, Password: password, Schemas: schemas}
		datastore, err = c.Datastores.Resolve(ctx, wanted)
		return err
	})
	return datastore, err
}

// withPassword connects with the password from the flags or ASSAY_PASSWORD, if any. When a URL's server refuses,
// it asks a person who is there.
func (c *call) withPassword(ctx context.Context, target string, connect func(password string) error) error {
	password, err := c.password(ctx)
	if err != nil {
		return err
	}
	// The environment may be meant for another server than this one, so a password in the URL wins over it.
	if source.Redact(target) == target {
		password = cmp.Or(password, os.Getenv("ASSAY_PASSWORD"))
	}
	err = connect(password)
	if !problem.Is(err, problem.Unauthenticated) || password != "" || source.Redact(target) != target || !canAsk() {
		return err
	}
	if password, err = c.ask(ctx, "Password for "+target); err != nil {
		return err
	}
	return connect(password)
}

// datastoreID finds a registered datastore. No target gives 0, which filters take for all.
func (c *call) datastoreID(ctx context.Context, target string) (int64, error) {
	if target == "" {
		return 0, nil
	}
	datastore, err := c.Datastores.Find(ctx, target)
	return datastore.ID, err
}

func withDatastore(run func(context.Context, *call, datastores.Datastore) error) action {
	return func(ctx context.Context, c *call) error {
		datastore, err := c.Datastores.Find(ctx, c.args[0])
		if err != nil {
			return err
		}
		return run(ctx, c, datastore)
	}
}

// findContainer first lists the containers of a datastore that has only just been added.
func (c *call) findContainer(ctx context.Context, datastoreID int64, name string) (containers.ContainerDetail, error) {
	datastore, err := c.Datastores.Get(ctx, datastoreID)
	if err == nil && datastore.SyncedAt.IsZero() {
		request := runner.RunRequest{Settings: operation.Settings{Type: operation.Sync}}
		_, err = c.Operations.Run(ctx, datastoreID, request)
	}
	if err != nil {
		return containers.ContainerDetail{}, err
	}
	return c.Containers.Find(ctx, datastoreID, name)
}

func withContainer(run func(context.Context, *call, containers.ContainerDetail) error) action {
	return withDatastore(func(ctx context.Context, c *call, datastore datastores.Datastore) error {
		container, err := c.findContainer(ctx, datastore.ID, c.args[1])
		if err != nil {
			return err
		}
		return run(ctx, c, container)
	})
}

// within holds the flags by which listings are narrowed, and the ids that they name.
type within struct {
	table, tag                      string
	datastoreID, containerID, tagID int64
}

func (w *within) resolve(ctx context.Context, c *call) (err error) {
	if w.datastoreID, err = c.datastoreID(ctx, c.arg(0)); err != nil {
		return err
	}
	if w.tag != "" {
		tag, err := c.Tags.Find(ctx, w.tag)
		if err != nil {
			return err
		}
		w.tagID = tag.ID
	}
	if w.table == "" {
		return nil
	}
	if w.datastoreID == 0 {
		return problem.New(problem.Invalid, "--table needs a TARGET").WithCure("name the datastore that holds it")
	}
	container, err := c.Containers.Find(ctx, w.datastoreID, w.table)
	w.containerID = container.ID
	return err
}

func (w *within) flags(command *cobra.Command) {
	command.Flags().StringVar(&w.table, "table", "", "only in the container of this `NAME`")
	command.Flags().StringVar(&w.tag, "tag", "", "only what has or inherits this `TAG`")
}

// pickNamed finds an item by the name that a person wrote.
func pickNamed[T any](noun, name string, items []T, nameOf func(T) string) (item T, err error) {
	names := lists.Map(items, nameOf)
	if i := schema.Match(name, names); i >= 0 {
		return items[i], nil
	}
	return item, problem.New(problem.NotFound, "there is no %s %q", noun, name).
		WithCure("%s", problem.Suggest(name, names))
}
