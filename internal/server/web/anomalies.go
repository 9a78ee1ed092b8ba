package web

import (
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// listedAnomaly is an anomaly as a row of a list shows it.
type listedAnomaly struct {
	anomalies.Anomaly
	glimpse schema.Row
}

func (a *app) listed(c *call, anomalies []anomalies.Anomaly) ([]listedAnomaly, error) {
	glimpses, err := a.Workspace.Anomalies.RowPreviews(c.ctx, anomalies)
	rows := make([]listedAnomaly, len(anomalies))
	for i, anomaly := range anomalies {
		rows[i] = listedAnomaly{anomaly, glimpses[anomaly.ID]}
	}
	return rows, err
}

type inboxView struct {
	place
	anomalies  []listedAnomaly
	list       position
	datastores []option
	tags       []store.Tag
	people     []string
}

// everyStatus is the filter's value for open and closed anomalies together.
const everyStatus = "all"

func (a *app) anomalies(c *call, at place) error {
	filter := store.AnomalyFilter{
		DatastoreID: at.datastoreID(c), ContainerID: at.container.ID, CheckID: c.optionalID("check"), Field: c.exact("field"),
		Kind: store.AnomalyKind(c.text("kind")), Severity: rule.Severity(c.text("severity")),
		Assignee: c.text("assignee"), TagID: c.optionalID("tag"), Search: c.text("q"),
	}
	if status := c.text("status"); status == everyStatus {
		filter.Statuses = store.AnomalyStatuses()
	} else if status != "" {
		filter.Statuses = []store.AnomalyStatus{store.AnomalyStatus(status)}
	}
	anomalies, err := a.Workspace.Anomalies.List(c.ctx, filter, c.page())
	if err != nil {
		return err
	}
	v := inboxView{place: at, list: positionOf(anomalies, c.page())}
	if v.anomalies, err = a.listed(c, anomalies.Items); err != nil {
		return err
	}
	if v.datastores, err = a.datastoreFilter(c, at); err != nil {
		return err
	}
	if v.tags, err = a.Workspace.Tags.List(c.ctx); err != nil {
		return err
	}
	if v.people, err = a.assignees(c); err != nil {
		return err
	}
	return c.show(inboxPage(v))
}

// assignees are the names to offer. Someone who may assign nothing is offered none.
func (a *app) assignees(c *call) ([]string, error) {
	if auth.RequireAny(c.ctx, auth.Triager) != nil {
		return nil, nil
	}
	return a.Accounts.UserNames(c.ctx)
}

func (a *app) anomaly(c *call) error {
	anomaly, err := a.Workspace.Anomalies.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	people, err := a.assignees(c)
	if err != nil {
		return err
	}
	measured := map[int64]chart.Series{}
	for _, finding := range anomaly.Findings {
		if finding.Kind != store.Shape || finding.CheckID == 0 {
			continue
		}
		check, err := a.Workspace.Checks.Get(c.ctx, finding.CheckID)
		if err == nil {
			measured[check.ID], err = a.measurements(c, check.Check)
		}
		if err != nil {
			return err
		}
	}
	return c.show(anomalyPage(anomaly, measured, people))
}

// triage changes the status, the assignee or the comments of the anomalies that the form names.
func (a *app) triage(c *call) error {
	triage := anomalies.Triage{
		IDs: c.ids("anomaly"), Status: store.AnomalyStatus(c.text("status")), CheckID: c.optionalID("check"), Comment: c.text("comment"),
	}
	if c.ticked("assign") {
		triage.Assignee = new(c.text("assignee"))
	}
	if err := a.Workspace.Anomalies.Triage(c.ctx, triage); err != nil {
		return err
	}
	return c.doneHere(counted(len(triage.IDs), "anomaly") + " updated.")
}

func (a *app) acceptNormal(c *call) error {
	if _, err := a.Workspace.Accept.Anomaly(c.ctx, c.id()); err != nil {
		return err
	}
	return c.done(anomalyURL(c.id()), "Accepted as the new normal.")
}
