package web

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/store"
)

type checksView struct {
	scope
	checks     []checks.Check
	list       position
	datastores []option
	tags       []store.Tag
}

func (a *app) listChecks(c *request, at scope) error {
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
	v := checksView{scope: at, checks: checks.Items, list: positionOf(checks, c.page())}
	if v.datastores, err = a.datastoreFilter(c, at); err != nil {
		return err
	}
	if v.tags, err = a.Workspace.Tags.List(c.ctx); err != nil {
		return err
	}
	return c.render(checksPage(v))
}

// changeChecks gives the checks that the form names a status, or else edits their tags.
func (a *app) changeChecks(c *request) error {
	status, invalid := store.CheckStatus(c.text("status")), c.checked("invalid")
	if status == "" {
		return a.editTags(c)
	}
	if err := a.Workspace.Checks.SetStatus(c.ctx, c.ids("check"), status, invalid); err != nil {
		return err
	}
	return c.reloadWithFlash(countOf(len(c.ids("check")), "check") + " updated.")
}

type checkView struct {
	checks.Check
	owner     ownerView
	series    chart.Series
	history   []store.CheckResult
	list      position
	anomalies []anomalyRow
}

func (a *app) showCheck(c *request) (err error) {
	var v checkView
	if v.Check, err = a.Workspace.Checks.Get(c.ctx, c.id()); err != nil {
		return err
	}
	if v.series, err = a.measurements(c, v.Check.Check); err != nil {
		return err
	}
	const short = 10
	page := parsePage(c.text("page"), short)
	history, err := a.Workspace.Checks.History(c.ctx, v.ID, page)
	if err != nil {
		return err
	}
	v.history, v.list = history.Items, positionOf(history, page)
	open, err := a.Workspace.Anomalies.List(c.ctx, store.AnomalyFilter{CheckID: v.ID}, store.Page{Limit: short / 2})
	if err != nil {
		return err
	}
	if v.anomalies, err = a.anomalyRows(c, open.Items); err != nil {
		return err
	}
	target := store.OwnerTarget{DatastoreID: v.DatastoreID, ContainerID: v.ContainerID, CheckID: v.ID}
	if v.owner, err = a.ownerView(c, target); err != nil {
		return err
	}
	return c.render(checkPage(v))
}

// chooseContainer comes before the editor, for a new check that was not begun from a container.
func (a *app) chooseContainer(c *request) error {
	if err := auth.RequireAny(c.ctx, auth.Editor); err != nil {
		return err
	}
	filter := store.ContainerFilter{DatastoreID: c.optionalID("datastore"), Search: c.text("q")}
	containers, err := a.Workspace.Containers.List(c.ctx, filter, c.page())
	if err != nil {
		return err
	}
	datastores, err := a.datastoreOptions(c)
	if err != nil {
		return err
	}
	return c.render(chooseContainerPage(containers.Items, positionOf(containers, c.page()), datastores))
}

// editorView is the check editor. The check of a new one has the id 0.
type editorView struct {
	scope
	check checks.Check
	form  ruleForm
}

// newCheck is the editor for a new check, and the inputs of another rule type for any check.
func (a *app) newCheck(c *request, at scope) error {
	if err := auth.Require(c.ctx, auth.Editor, at.datastore.ID); err != nil {
		return err
	}
	t, known := rule.Lookup(c.text("rule"))
	if !known {
		t = rule.Types()[0]
	}
	form := ruleForm{t, keepCompatibleInputs(c.r.Form, t), fieldNames(at.container)}
	if c.fromHTMX() {
		return c.render(ruleInputs(form))
	}
	return c.render(editorPage(editorView{scope: at, form: form}))
}

func (a *app) editCheck(c *request) error {
	check, err := a.Workspace.Checks.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	if err := auth.Require(c.ctx, auth.Editor, check.DatastoreID); err != nil {
		return err
	}
	at, err := a.containerScope(c, check.ContainerID)
	if err != nil {
		return err
	}
	t, _ := rule.Lookup(check.Rule) // a stored check's type is known
	return c.render(editorPage(editorView{at, check, ruleForm{t, inputsOf(check.Spec), fieldNames(at.container)}}))
}

func (a *app) createCheck(c *request, at scope) error {
	spec, err := specFrom(c.text("rule"), c.r.Form, rule.Spec{})
	if err != nil {
		return err
	}
	if c.checked("trial") {
		return a.tryCheck(c, at.container.ID, spec)
	}
	if err := a.Workspace.Checks.ValidateRef(c.ctx, at.datastore.ID, spec); err != nil {
		return err
	}
	check, err := a.Workspace.Checks.Create(c.ctx, checks.NewCheck{
		ContainerID: at.container.ID, Name: c.text("name"), Description: c.text("description"), Spec: spec,
		Status: store.CheckStatus(c.text("status")), Once: true,
	})
	if err != nil {
		return err
	}
	return c.redirectWithFlash(checkURL(check.ID), "Check saved.")
}

func (a *app) updateCheck(c *request) error {
	check, err := a.Workspace.Checks.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	spec, err := specFrom(c.text("rule"), c.r.Form, check.Spec)
	if err != nil {
		return err
	}
	if c.checked("trial") {
		return a.tryCheck(c, check.ContainerID, spec)
	}
	if !reflect.DeepEqual(spec.Ref, check.Spec.Ref) {
		if err := a.Workspace.Checks.ValidateRef(c.ctx, check.DatastoreID, spec); err != nil {
			return err
		}
	}
	change := checks.CheckChange{Description: new(c.text("description")), Spec: &spec}
	if opened := cmp.Or(c.optionalID("overwrite"), c.optionalID("updated_at")); opened != 0 {
		if version := check.UpdatedAt.UnixMicro(); version != opened {
			return staleError{itoa(version), problem.New(problem.Conflict,
				"nothing was saved: since this page was opened, the check was changed; %q is %s, and expects: %s",
				check.Name, check.Status, strings.TrimSuffix(check.Expects, "."))}
		}
		change.IfUpdatedAt = new(time.UnixMicro(opened))
	}
	if name := cmp.Or(c.text("name"), check.Name); name != check.Name {
		change.Name = &name
	}
	if status := store.CheckStatus(c.text("status")); status != check.Status {
		change.Status = status
	}
	if _, err := a.Workspace.Checks.Update(c.ctx, check.ID, change); err != nil {
		return err
	}
	return c.redirectWithFlash(checkURL(check.ID), "Check saved.")
}

func (a *app) tryCheck(c *request, containerID int64, spec rule.Spec) error {
	vars, err := parseVars(c.raw("vars"))
	if err != nil {
		return err
	}
	result, err := a.Workspace.Trial.CheckWithVars(c.ctx, containerID, spec, vars)
	if err != nil {
		return err
	}
	return c.render(trialResult(spec, result))
}
