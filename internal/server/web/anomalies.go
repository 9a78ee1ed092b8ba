package web

import (
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// anomalyRow is an anomaly as a row of a list shows it.
type anomalyRow struct {
	anomalies.Anomaly
	glimpse schema.Row
}

func (a *app) anomalyRows(c *request, anomalies []anomalies.Anomaly) ([]anomalyRow, error) {
	glimpses, err := a.Workspace.Anomalies.RowPreviews(c.ctx, anomalies)
	rows := make([]anomalyRow, len(anomalies))
	for i, anomaly := range anomalies {
		rows[i] = anomalyRow{anomaly, glimpses[anomaly.ID]}
	}
	return rows, err
}

type inboxView struct {
	scope
	anomalies  []anomalyRow
	extents    anomalies.Extents
	list       position
	datastores []option
	tags       []store.Tag
	people     []string
}

// allStatuses is the filter's value for open and closed anomalies together.
const allStatuses = "all"

func (a *app) listAnomalies(c *request, at scope) error {
	filter := store.AnomalyFilter{
		DatastoreID: at.datastoreID(c), ContainerID: at.container.ID,
		CheckID: c.optionalID("check"), Field: c.raw("field"),
		Kind: store.AnomalyKind(c.text("kind")), Severity: rule.Severity(c.text("severity")),
		Assignee: c.text("assignee"), TagID: c.optionalID("tag"),
		Search: c.text("q"), IncidentID: c.optionalID("incident"),
	}
	if status := c.text("status"); status == allStatuses {
		filter.Statuses = store.AnomalyStatuses()
	} else if status != "" {
		filter.Statuses = []store.AnomalyStatus{store.AnomalyStatus(status)}
	}
	anomalies, err := a.Workspace.Anomalies.List(c.ctx, filter, c.page())
	if err != nil {
		return err
	}
	v := inboxView{scope: at, list: positionOf(anomalies, c.page())}
	if v.anomalies, err = a.anomalyRows(c, anomalies.Items); err != nil {
		return err
	}
	if v.extents, err = a.Workspace.Anomalies.Extents(c.ctx, anomalies.Items...); err != nil {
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
	return c.render(inboxPage(v))
}

// assignees are the names to offer. Someone who may assign nothing is offered none.
func (a *app) assignees(c *request) ([]string, error) {
	if auth.RequireAny(c.ctx, auth.Triager) != nil {
		return nil, nil
	}
	return a.Accounts.UserNames(c.ctx)
}

func (a *app) showAnomaly(c *request) error {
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
	explained, err := a.explainLoads(c, anomaly)
	if err != nil {
		return err
	}
	extents, err := a.Workspace.Anomalies.Extents(c.ctx, anomaly.Anomaly)
	if err != nil {
		return err
	}
	action := triageURL(anomaly.ID) + extentParam(anomaly.ID, extents[anomaly.ID])
	return c.render(anomalyPage(anomaly, action, measured, explained, people))
}

// triage changes the status, the assignee or the comments of the anomalies that the form names.
func (a *app) triage(c *request) error {
	triage := anomalies.Triage{
		IDs: c.ids("anomaly"), Status: store.AnomalyStatus(c.text("status")),
		CheckID: c.optionalID("check"), Comment: c.text("comment"),
	}
	triage.Shown = c.shownExtents(triage.IDs)
	err := a.refuseStaleTriage(c, triage)
	if err == nil {
		triage.Assignee, err = c.assignee()
	}
	if err != nil {
		return err
	}
	report, err := a.Workspace.Anomalies.TriageAndReport(c.ctx, triage)
	if err != nil {
		return err
	}
	message := countOf(len(triage.IDs)-len(report.StayClosed), "anomaly") + " updated."
	if len(report.StayClosed) > 0 {
		message += " Those that were closed stay closed."
	}
	if len(report.Reverted) > 0 {
		message += " Accepting was undone."
	}
	return c.reloadWithFlash(message)
}

// assignee gives whom an assigneeInput assigns to: nil if neither of its buttons was pressed, and "" for nobody.
func (c *request) assignee() (*string, error) {
	switch {
	case c.checked("unassign"):
		return new(""), nil
	case !c.checked("assign") && !c.checked("overwrite"):
		return nil, nil
	case c.text("assignee") == "":
		return nil, invalidInput("assignee", "type the name to assign to, or press Unassign")
	}
	return new(c.text("assignee")), nil
}

const reloadCure = "load the page again; what you typed stays"

// refuseClosedSince refuses a new status if somebody has closed the anomaly or incident since its page was opened.
func (c *request) refuseClosedSince(noun string, now, wanted store.AnomalyStatus) error {
	shown := store.AnomalyStatus(c.text("shown_status"))
	if shown == "" || now == shown || now == wanted || now.IsOpen() {
		return nil
	}
	return problem.New(problem.Conflict, "nothing was changed: since this page was opened, the %s was marked %s",
		noun, now).
		WithCure(reloadCure)
}

// refuseStaleTriage keeps an anomaly's own page from undoing what somebody else has done since it was opened.
func (a *app) refuseStaleTriage(c *request, triage anomalies.Triage) error {
	if len(triage.IDs) != 1 || !c.checked("shown") && !c.checked("shown_status") {
		return nil
	}
	now, err := a.Workspace.Anomalies.Get(c.ctx, triage.IDs[0])
	if err != nil {
		return err
	}
	if err := c.refuseClosedSince("anomaly", now.Status, triage.Status); err != nil {
		return err
	}
	isAssignedSince := c.checked("unassign") && now.Assignee != "" &&
		c.raw("shown") != encodeShown(oneInput("assignee", now.Assignee))
	switch {
	case isAssignedSince:
		return problem.New(problem.Conflict, "nothing was changed: since this page was opened, it was assigned to %s",
			now.Assignee).
			WithCure(reloadCure)
	case c.checked("unassign"):
		return nil
	}
	return c.mergeForm(oneInput("assignee", now.Assignee))
}

func (a *app) previewAccept(c *request) error {
	plan, err := a.Workspace.Accept.Preview(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.render(acceptPage(plan))
}

func (a *app) acceptNormal(c *request) error {
	if _, err := a.Workspace.Accept.Confirm(c.ctx, c.id(), c.text("digest")); err != nil {
		return err
	}
	return c.redirectWithFlash(anomalyURL(c.id()), "Accepted as the new normal.")
}

func (a *app) undoAccept(c *request) error {
	if _, err := a.Workspace.Accept.Undo(c.ctx, c.id()); err != nil {
		return err
	}
	return c.redirectWithFlash(anomalyURL(c.id()), "Accepting was undone.")
}
