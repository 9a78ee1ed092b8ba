package web

import (
	"cmp"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/store"
)

type checksView struct {
	place
	checks     []checks.Check
	list       position
	datastores []option
	tags       []store.Tag
}

func (a *app) checks(c *call, at place) error {
	filter := store.CheckFilter{
		DatastoreID: at.datastoreID(c), ContainerID: at.container.ID, Origin: store.Origin(c.text("origin")),
		Outcome: scan.Outcome(c.text("outcome")), Rule: c.text("rule"), TagID: c.optionalID("tag"), Search: c.text("q"),
	}
	if status := c.text("status"); status != "" {
		filter.Statuses = []store.CheckStatus{store.CheckStatus(status)}
	}
	checks, err := a.Workspace.Checks.List(c.ctx, filter, c.page())
	if err != nil {
		return err
	}
	v := checksView{place: at, checks: checks.Items, list: positionOf(checks, c.page())}
	if v.datastores, err = a.datastoreFilter(c, at); err != nil {
		return err
	}
	if v.tags, err = a.Workspace.Tags.List(c.ctx); err != nil {
		return err
	}
	return c.show(checksPage(v))
}

// changeChecks gives the checks that the form names a status, or else edits their tags.
func (a *app) changeChecks(c *call) error {
	status, invalid := store.CheckStatus(c.text("status")), c.ticked("invalid")
	if status == "" {
		return a.editTags(c)
	}
	if err := a.Workspace.Checks.SetStatus(c.ctx, c.ids("check"), status, invalid); err != nil {
		return err
	}
	return c.doneHere(counted(len(c.ids("check")), "check") + " updated.")
}

type checkView struct {
	checks.Check
	series    chart.Series
	history   []store.CheckResult
	list      position
	anomalies []listedAnomaly
}

func (a *app) check(c *call) (err error) {
	var v checkView
	if v.Check, err = a.Workspace.Checks.Get(c.ctx, c.id()); err != nil {
		return err
	}
	if v.series, err = a.measurements(c, v.Check.Check); err != nil {
		return err
	}
	const short = 10
	page := pageNumbered(c.text("page"), short)
	history, err := a.Workspace.Checks.History(c.ctx, v.ID, page)
	if err != nil {
		return err
	}
	v.history, v.list = history.Items, positionOf(history, page)
	open, err := a.Workspace.Anomalies.List(c.ctx, store.AnomalyFilter{CheckID: v.ID}, store.Page{Limit: short / 2})
	if err != nil {
		return err
	}
	if v.anomalies, err = a.listed(c, open.Items); err != nil {
		return err
	}
	return c.show(checkPage(v))
}

// chooseContainer comes before the editor, for a new check that was not begun from a container.
func (a *app) chooseContainer(c *call) error {
	if err := auth.RequireAny(c.ctx, auth.Editor); err != nil {
		return err
	}
	containers, err := a.Workspace.Containers.List(c.ctx, store.ContainerFilter{DatastoreID: c.optionalID("datastore"), Search: c.text("q")}, c.page())
	if err != nil {
		return err
	}
	datastores, err := a.datastoreOptions(c)
	if err != nil {
		return err
	}
	return c.show(chooseContainerPage(containers.Items, positionOf(containers, c.page()), datastores))
}

// editorView is the check editor. The check of a new one has the id 0.
type editorView struct {
	place
	check checks.Check
	form  ruleForm
}

// newCheck is the editor for a new check, and the inputs of another rule type for any check.
func (a *app) newCheck(c *call, at place) error {
	if err := auth.Require(c.ctx, auth.Editor, at.datastore.ID); err != nil {
		return err
	}
	t, known := rule.Lookup(c.text("rule"))
	if !known {
		t = rule.Types()[0]
	}
	form := ruleForm{t, carriedOver(c.r.Form, t), fieldNames(at.container)}
	if c.fromHTMX() {
		return c.show(ruleInputs(form))
	}
	return c.show(editorPage(editorView{place: at, form: form}))
}

func (a *app) editCheck(c *call) error {
	check, err := a.Workspace.Checks.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	if err := auth.Require(c.ctx, auth.Editor, check.DatastoreID); err != nil {
		return err
	}
	at, err := a.containerPlace(c, check.ContainerID)
	if err != nil {
		return err
	}
	t, _ := rule.Lookup(check.Rule) // a stored check's type is known
	return c.show(editorPage(editorView{at, check, ruleForm{t, inputsOf(check.Spec), fieldNames(at.container)}}))
}

func (a *app) createCheck(c *call, at place) error {
	spec, err := specFrom(c.text("rule"), c.r.Form, rule.Spec{})
	if err != nil {
		return err
	}
	if c.ticked("trial") {
		return a.tryCheck(c, at.container.ID, spec)
	}
	check, err := a.Workspace.Checks.Create(c.ctx, checks.NewCheck{
		ContainerID: at.container.ID, Name: c.text("name"), Description: c.text("description"), Spec: spec,
		Status: store.CheckStatus(c.text("status")),
	})
	if err != nil {
		return err
	}
	return c.done(checkURL(check.ID), "Check saved.")
}

func (a *app) updateCheck(c *call) error {
	check, err := a.Workspace.Checks.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	spec, err := specFrom(c.text("rule"), c.r.Form, check.Spec)
	if err != nil {
		return err
	}
	if c.ticked("trial") {
		return a.tryCheck(c, check.ContainerID, spec)
	}
	change := checks.CheckChange{Description: new(c.text("description")), Spec: &spec}
	if name := cmp.Or(c.text("name"), check.Name); name != check.Name {
		change.Name = &name
	}
	if status := store.CheckStatus(c.text("status")); status != check.Status {
		change.Status = status
	}
	if _, err := a.Workspace.Checks.Update(c.ctx, check.ID, change); err != nil {
		return err
	}
	return c.done(checkURL(check.ID), "Check saved.")
}

func (a *app) tryCheck(c *call, containerID int64, spec rule.Spec) error {
	result, err := a.Workspace.Trial.Check(c.ctx, containerID, spec)
	if err != nil {
		return err
	}
	return c.show(trialResult(spec, result))
}
