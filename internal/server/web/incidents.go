package web

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/store"
)

func incidentURL(id int64) string { return "/incidents/" + itoa(id) }

type incidentListView struct {
	scope
	incidents  []incidents.Incident
	extents    anomalies.Extents
	list       position
	datastores []option
	people     []string
	// snoozed counts those that the list leaves out by default.
	snoozed int64
}

func (a *app) listIncidents(c *request, at scope) error {
	filter := store.IncidentFilter{
		DatastoreID: at.datastoreID(c), ContainerID: at.container.ID, Statuses: store.OpenStatuses(),
		Severity: rule.Severity(c.text("severity")), Owner: c.text("owner"), Search: c.text("q"),
	}
	status := c.text("status")
	if status == allStatuses {
		filter.Statuses = incidents.Statuses()
	} else if status != "" {
		filter.Statuses = []store.AnomalyStatus{store.AnomalyStatus(status)}
	}
	listing, err := a.Workspace.Incidents.List(c.ctx, filter, c.page())
	if err != nil {
		return err
	}
	v := incidentListView{scope: at, incidents: listing.Items, list: positionOf(listing, c.page())}
	if v.extents, err = a.Workspace.Incidents.Extents(c.ctx, v.incidents...); err != nil {
		return err
	}
	if status == "" {
		filter.Statuses = []store.AnomalyStatus{store.Snoozed}
		snoozed, err := a.Workspace.Incidents.List(c.ctx, filter, store.Page{Limit: 1})
		if err != nil {
			return err
		}
		v.snoozed = snoozed.Total
	}
	if v.datastores, err = a.datastoreFilter(c, at); err != nil {
		return err
	}
	if v.people, err = a.ownersAndUsers(c); err != nil {
		return err
	}
	return c.render(incidentListPage(v))
}

// ownersAndUsers are the names to which an incident can belong.
func (a *app) ownersAndUsers(c *request) ([]string, error) {
	users, err := a.assignees(c)
	if err != nil {
		return nil, err
	}
	owners, err := a.Workspace.Owners.Names(c.ctx)
	return slices.Compact(slices.Sorted(slices.Values(append(owners, users...)))), err
}

type incidentView struct {
	incidents.IncidentDetail
	extents anomalies.Extents
	lineage lineage.Lineage
	people  []string
	// others are the open incidents of its datastore, with which it can be merged.
	others []option
}

func (a *app) showIncident(c *request) (err error) {
	var v incidentView
	if v.IncidentDetail, err = a.Workspace.Incidents.Get(c.ctx, c.id()); err != nil {
		return err
	}
	if v.MergedInto != 0 { // the link in an alert outlives the merge
		return c.redirectWithFlash(incidentURL(v.MergedInto), "Incident "+itoa(v.ID)+" was merged into this one.")
	}
	if v.extents, err = a.Workspace.Incidents.Extents(c.ctx, v.Incident); err != nil {
		return err
	}
	if v.lineage, err = a.Workspace.Lineage.Show(c.ctx, v.ContainerID); err != nil {
		return err
	}
	if v.people, err = a.ownersAndUsers(c); err != nil {
		return err
	}
	filter := store.IncidentFilter{DatastoreID: v.DatastoreID}
	open, err := a.Workspace.Incidents.List(c.ctx, filter, store.Page{Limit: pageSize})
	if err != nil {
		return err
	}
	for _, other := range open.Items {
		if other.ID != v.ID {
			v.others = append(v.others, option{itoa(other.ID), "#" + itoa(other.ID) + " " + other.Summary})
		}
	}
	return c.render(incidentPage(v))
}

// triageIncidents changes or merges the incidents that the form names.
func (a *app) triageIncidents(c *request) error {
	triage := incidents.IncidentTriage{IDs: c.ids("incident")}
	if c.checked("merge") {
		merged, err := a.Workspace.Incidents.Merge(c.ctx, triage.IDs)
		return a.afterArranging(c, merged.ID, err, "Merged.")
	}
	triage.Status, triage.Comment = store.AnomalyStatus(c.text("status")), c.text("comment")
	triage.Shown = c.shownExtents(triage.IDs)
	if err := a.refuseStaleIncident(c, triage); err != nil {
		return err
	}
	if c.r.Form.Has("assignee") {
		triage.Assignee = new(c.text("assignee"))
	}
	if c.r.Form.Has("until") {
		triage.SnoozeUntil = new(c.text("until"))
	}
	if err := a.Workspace.Incidents.Triage(c.ctx, triage); err != nil {
		return err
	}
	return c.reloadWithFlash(countOf(len(triage.IDs), "incident") + " updated.")
}

// refuseStaleIncident keeps an incident's own page from undoing what somebody else has done since it was opened.
func (a *app) refuseStaleIncident(c *request, triage incidents.IncidentTriage) error {
	if len(triage.IDs) != 1 || !c.checked("shown") && !c.checked("shown_status") {
		return nil
	}
	now, err := a.Workspace.Incidents.Get(c.ctx, triage.IDs[0])
	if err != nil {
		return err
	}
	if now.Status != store.Snoozed {
		if err := c.refuseClosedSince("incident", now.Status, triage.Status); err != nil {
			return err
		}
	}
	return c.mergeForm(oneInput("assignee", now.Assignee))
}

func (a *app) splitIncident(c *request) error {
	var anomalyIDs []int64
	for _, ids := range c.r.Form["anomalies"] {
		for id := range strings.FieldsSeq(ids) {
			anomalyIDs = append(anomalyIDs, parseID(id))
		}
	}
	created, err := a.Workspace.Incidents.Split(c.ctx, c.id(), anomalyIDs)
	return a.afterArranging(c, created.ID, err, "Split off from incident "+itoa(c.id())+".")
}

// afterArranging leads to the incident that a merge or a split gave, with any comment that was being typed.
func (a *app) afterArranging(c *request, id int64, err error, confirmation string) error {
	if comment := c.text("comment"); err == nil && comment != "" {
		change := incidents.IncidentChange{Comment: comment}
		err = a.Workspace.Incidents.Triage(c.ctx, incidents.IncidentTriage{IDs: []int64{id}, IncidentChange: change})
	}
	if err != nil {
		return err
	}
	return c.redirectWithFlash(incidentURL(id), confirmation)
}

func (a *app) previewAcceptIncident(c *request) error {
	acceptance, err := a.Workspace.Incidents.PreviewAccept(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.render(acceptIncidentPage(acceptance))
}

func (a *app) acceptIncident(c *request) error {
	done, err := a.Workspace.Incidents.Accept(c.ctx, c.id(), c.text("digest"))
	if err != nil {
		return err
	}
	if !done.Resolves {
		return c.redirectWithFlash(incidentURL(c.id()), "Accepted in part. The rest stays open.")
	}
	return c.redirectWithFlash(incidentURL(c.id()), "Accepted as the new normal. Reopening undoes it.")
}
