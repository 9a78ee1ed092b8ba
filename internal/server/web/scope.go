package web

import (
	"fmt"
	"net/url"

	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
)

// scope is the part of the workspace that a page is about: all of it, one datastore, or one container of one.
// What it is not narrowed to has the id 0.
type scope struct {
	datastore datastores.Datastore
	container containers.ContainerDetail
}

type scopedHandler func(c *request, at scope) error

func inWorkspace(handle scopedHandler) handler {
	return func(c *request) error { return handle(c, scope{}) }
}

func (a *app) inDatastore(handle scopedHandler) handler {
	return func(c *request) error {
		datastore, err := a.Workspace.Datastores.Get(c.ctx, c.id())
		if err != nil {
			return err
		}
		return handle(c, scope{datastore: datastore})
	}
}

func (a *app) inContainer(handle scopedHandler) handler {
	return func(c *request) error {
		at, err := a.containerScope(c, c.id())
		if err != nil {
			return err
		}
		return handle(c, at)
	}
}

func (a *app) containerScope(c *request, id int64) (at scope, err error) {
	if at.container, err = a.Workspace.Containers.Get(c.ctx, id); err == nil {
		at.datastore, err = a.Workspace.Datastores.Get(c.ctx, at.container.DatastoreID)
	}
	return at, err
}

// datastoreID is the scope's datastore, or else the one that the list is filtered by, or else 0.
func (at scope) datastoreID(c *request) int64 {
	if at.datastore.ID != 0 {
		return at.datastore.ID
	}
	return c.optionalID("datastore")
}

// datastoreFilter offers the datastores to a list of the whole workspace, and nothing to a narrower one.
func (a *app) datastoreFilter(c *request, at scope) ([]option, error) {
	if at.datastore.ID != 0 {
		return nil, nil
	}
	return a.datastoreOptions(c)
}

func (a *app) datastoreOptions(c *request) ([]option, error) {
	datastores, err := a.Workspace.Datastores.List(c.ctx, "", store.Page{})
	options := make([]option, len(datastores.Items))
	for i, datastore := range datastores.Items {
		options[i] = option{itoa(datastore.ID), datastore.Name}
	}
	return options, err
}

func datastoreURL(id int64) string { return fmt.Sprint("/datastores/", id) }
func containerURL(id int64) string { return fmt.Sprint("/containers/", id) }
func checkURL(id int64) string     { return fmt.Sprint("/checks/", id) }
func anomalyURL(id int64) string   { return fmt.Sprint("/anomalies/", id) }
func operationURL(id int64) string { return fmt.Sprint("/operations/", id) }
func scheduleURL(id int64) string  { return fmt.Sprint("/schedules/", id) }

// fieldURL keeps the name in the query, since a field may be called ".." or hold a slash.
func fieldURL(containerID int64, name string) string {
	return containerURL(containerID) + "/field?name=" + url.QueryEscape(name)
}

// breadcrumbsTo leads from the list of datastores down to a datastore, and on to a container if its id is not 0.
func breadcrumbsTo(datastoreID int64, datastore string, containerID int64, container string) []link {
	trail := []link{{"Datastores", "/datastores"}, {datastore, datastoreURL(datastoreID)}}
	if containerID != 0 {
		trail = append(trail, link{container, containerURL(containerID)})
	}
	return trail
}

func (at scope) breadcrumbs() []link {
	return breadcrumbsTo(at.datastore.ID, at.datastore.Name, at.container.ID, at.container.Name)
}
