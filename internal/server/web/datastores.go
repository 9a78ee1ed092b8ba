package web

import (
	"cmp"
	"strconv"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/kinds"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

func (a *app) listDatastores(c *request) error {
	datastores, err := a.Workspace.Datastores.List(c.ctx, c.text("q"), c.page())
	if err != nil {
		return err
	}
	return c.render(datastoresPage(datastores.Items, positionOf(datastores, c.page())))
}

type datastoreView struct {
	scope
	trend      []store.ScorePoint
	latest     map[operation.Type]store.Operation
	containers []containers.Container
	list       position
	tags       []store.Tag
}

func (v datastoreView) isBusy() bool {
	for _, latest := range v.latest {
		if !latest.Status.Ended() {
			return true
		}
	}
	return false
}

func (a *app) showDatastore(c *request, at scope) error {
	v := datastoreView{scope: at}
	var err error
	if v.latest, err = a.latestOperations(c, at.datastore.ID); err != nil {
		return err
	}
	// Read after the operations, so that a page which shows them as ended also shows what they found.
	if v.datastore, err = a.Workspace.Datastores.Get(c.ctx, at.datastore.ID); err != nil {
		return err
	}
	filter := store.ContainerFilter{DatastoreID: at.datastore.ID, Search: c.text("q"), TagID: c.optionalID("tag")}
	if status := c.text("status"); status == "troubled" {
		filter.Troubled = true
	} else if status != "" {
		filter.Statuses = []store.ContainerStatus{store.ContainerStatus(status)}
	}
	containers, err := a.Workspace.Containers.List(c.ctx, filter, c.page())
	if err != nil {
		return err
	}
	v.containers, v.list = containers.Items, positionOf(containers, c.page())
	if v.trend, err = a.Workspace.Overview.Trend(c.ctx, at.datastore.ID, 0, trendDays); err != nil {
		return err
	}
	if v.tags, err = a.Workspace.Tags.List(c.ctx); err != nil {
		return err
	}
	return c.render(datastorePage(v))
}

// latestOperations gives the newest operation of each type that the datastore has had.
func (a *app) latestOperations(c *request, datastoreID int64) (map[operation.Type]store.Operation, error) {
	latest := map[operation.Type]store.Operation{}
	for _, kind := range kinds.Types() {
		filter := store.OperationFilter{DatastoreID: datastoreID, Type: kind}
		newest, err := a.Workspace.Operations.List(c.ctx, filter, store.Page{Limit: 1})
		if err != nil {
			return nil, err
		}
		for _, found := range newest.Items {
			latest[kind] = found
		}
	}
	return latest, nil
}

func (a *app) newDatastore(c *request) error {
	if err := auth.Require(c.ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	if c.text("connector") == "" {
		return c.render(connectorsPage(a.Workspace.Sources()))
	}
	connector, err := a.Workspace.Sources().Lookup(c.text("connector"))
	if err != nil {
		return err
	}
	return c.render(newDatastorePage(connector))
}

// settingPrefix keeps a connector's settings apart from the form's other inputs.
const settingPrefix = "s."

// settingInput names the input of one of a connector's settings.
func settingInput(setting source.Setting) string { return settingPrefix + setting.Name }

// splitSettings parts those that most people need, which a connector lists first, from the rest.
func splitSettings(connector source.Connector) (usual, further []source.Setting) {
	const leading = 7
	for i, setting := range connector.Settings {
		if setting.Required || i < leading {
			usual = append(usual, setting)
		} else {
			further = append(further, setting)
		}
	}
	return usual, further
}

func (a *app) connectionSettings(c *request, connectorName string) source.Settings {
	connector, _ := a.Workspace.Sources().Lookup(connectorName) // the service refuses an unknown one
	settings := source.Settings{}
	for _, setting := range connector.Settings {
		if settings[setting.Name] = c.text(settingInput(setting)); setting.Secret {
			settings[setting.Name] = c.raw(settingInput(setting))
		}
	}
	return settings
}

func (a *app) addDatastore(c *request) error {
	wanted := datastores.NewDatastore{
		Name: c.text("name"), Connector: c.text("connector"),
		Settings: source.Settings{}.With(a.connectionSettings(c, c.text("connector"))),
		Options:  store.DatastoreOptions{Sensitive: c.checked("sensitive")},
	}
	if c.checked("test") {
		return c.showConnected(a.Workspace.Datastores.TestConnection(c.ctx, wanted))
	}
	datastore, err := a.Workspace.Datastores.Add(c.ctx, wanted)
	if err != nil {
		return err
	}
	settings := operation.Settings{Type: operation.Sync}
	if _, err := a.Workspace.Operations.Enqueue(c.ctx, datastore.ID, settings); err != nil {
		return err
	}
	return c.redirectWithFlash(datastoreURL(datastore.ID), "Datastore added.")
}

func (c *request) showConnected(containers int, err error) error {
	if err != nil {
		return err
	}
	return c.render(notice(good, "Connected. It holds "+countOf(containers, "container")+"."))
}

func (a *app) datastoreSettings(c *request, at scope) error {
	if err := auth.Require(c.ctx, auth.Admin, at.datastore.ID); err != nil {
		return err
	}
	// A connector that this build lacks has no settings to show.
	connector, _ := a.Workspace.Sources().Lookup(at.datastore.Connector)
	return c.render(datastoreSettingsPage(at, connector))
}

func (a *app) saveConnection(c *request, at scope) error {
	connector, _ := a.Workspace.Sources().Lookup(at.datastore.Connector) // the service refuses an unknown one
	stale := c.mergeForm(connectionInputs(connector, at.datastore))
	change := datastores.DatastoreChange{Settings: a.connectionSettings(c, at.datastore.Connector)}
	if c.checked("test") {
		return c.showConnected(a.Workspace.Datastores.TestChange(c.ctx, at.datastore.ID, change))
	}
	if stale != nil {
		return stale
	}
	if _, err := a.Workspace.Datastores.Update(c.ctx, at.datastore.ID, change); err != nil {
		return err
	}
	return c.reloadWithFlash("Connected, and saved.")
}

func (a *app) saveDatastore(c *request, at scope) error {
	if err := c.mergeForm(datastoreInputs(at.datastore)); err != nil {
		return err
	}
	options, err := c.datastoreOptions(at.datastore.Options)
	if err != nil {
		return err
	}
	change := datastores.DatastoreChange{
		Name: new(c.text("name")), Description: new(c.text("description")), Options: &options,
	}
	ctx, purged := c.trackPurge()
	if _, err := a.Workspace.Datastores.Update(ctx, at.datastore.ID, change); err != nil {
		return c.askToPurge(err)
	}
	return c.reloadWithFlash(withPurged("Settings saved.", purged))
}

func (c *request) datastoreOptions(o store.DatastoreOptions) (store.DatastoreOptions, error) {
	o.Zone, o.InferredAs = c.text("zone"), store.Arrival(c.text("inferred"))
	ptr.Assign(&o.Sensitive, c.toggled("sensitive"))
	o.Schemas, o.Include, o.Exclude = c.lines("schemas"), c.lines("include"), c.lines("exclude")
	errs := make([]error, 4)
	var connections int64
	connections, errs[0] = c.number("connections")
	o.EstimateAbove, errs[1] = c.number("estimate")
	o.QueryTimeoutSeconds, errs[2] = c.seconds("query_timeout")
	o.LockTimeoutSeconds, errs[3] = c.seconds("lock_timeout")
	o.Connections = int(connections)
	return o, cmp.Or(errs...)
}

func (c *request) seconds(name string) (float64, error) {
	if c.text(name) == "" {
		return 0, nil
	}
	const longest = 1e9
	seconds, err := strconv.ParseFloat(c.text(name), 64)
	if err != nil || !(seconds >= 0 && seconds < longest) {
		return 0, invalidInput(name, "%q is not a number of seconds", c.text(name))
	}
	return seconds, nil
}

func (a *app) removeDatastore(c *request) error {
	if err := a.Workspace.Datastores.Remove(c.ctx, c.id()); err != nil {
		return err
	}
	return c.redirectWithFlash("/datastores", "Datastore removed. Its source was not touched.")
}
