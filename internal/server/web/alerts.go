package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
)

func (a *app) listAlerts(c *request) error {
	listed, err := a.Workspace.Alerts.List(c.ctx)
	if err != nil {
		return err
	}
	deliveries, err := a.Workspace.Alerts.Deliveries(c.ctx, c.page())
	if err != nil {
		return err
	}
	form, err := a.alertForm(c, alerts.Alert{AlertRow: store.AlertRow{Channel: selectedChannel(c.text("channel"))}})
	if err != nil {
		return err
	}
	return c.render(alertsPage(listed, deliveries.Items, positionOf(deliveries, c.page()), form))
}

// alertForm is an alert, which has no id while it is being added, with the choices for its route.
type alertForm struct {
	alerts.Alert
	allTags   []store.Tag
	allOwners []string
}

func (a *app) alertForm(c *request, shown alerts.Alert) (form alertForm, err error) {
	form.Alert = shown
	if form.allTags, err = a.Workspace.Tags.List(c.ctx); err == nil {
		form.allOwners, err = a.ownersAndUsers(c)
	}
	return form, err
}

func severitiesOf(c *request) []rule.Severity {
	return lists.Map(strings.Fields(c.text("severity")), func(word string) rule.Severity { return rule.Severity(word) })
}

func (a *app) createAlert(c *request) error {
	wanted := alerts.NewAlert{
		Name: c.text("name"), Tags: c.r.Form["tag"], Owners: c.r.Form["owner"], Severities: severitiesOf(c),
	}
	wanted.Reports = alert.Reports(c.text("reports"))
	wanted.Destination = alert.Destination{
		Channel: alert.Channel(c.text("channel")), URL: c.text("url"), Secret: c.raw("secret"),
		From: c.text("from"), To: c.lines("to"),
	}
	if _, err := a.Workspace.Alerts.Create(c.ctx, wanted); err != nil {
		return err
	}
	return c.redirectWithFlash("/alerts", "Alert added. Test it to see that messages arrive.")
}

func (a *app) editAlert(c *request) error {
	shown, err := a.Workspace.Alerts.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	form, err := a.alertForm(c, shown)
	if err != nil {
		return err
	}
	return c.render(editAlertPage(form))
}

func alertInputs(a alerts.Alert) url.Values {
	return url.Values{
		"name": {a.Name}, "from": {a.From}, "to": textArea(a.Recipients),
		"severity": {severityOption(a.Severities).value},
		"tag":      slices.Sorted(slices.Values(a.Tags)),
		"owner":    slices.Sorted(slices.Values(a.Owners)),
	}
}

// updateAlert keeps a URL or a secret that is left empty.
func (a *app) updateAlert(c *request) error {
	stored, err := a.Workspace.Alerts.Get(c.ctx, c.id())
	if err := cmp.Or(err, c.mergeForm(alertInputs(stored))); err != nil {
		return err
	}
	change := alerts.AlertUpdate{
		Name: new(c.text("name")), From: new(c.text("from")), To: new(c.lines("to")),
		Tags: new(c.r.Form["tag"]), Owners: new(c.r.Form["owner"]), Severities: new(severitiesOf(c)),
		Reports: new(alert.Reports(c.text("reports"))),
	}
	if c.text("url") != "" {
		change.URL = new(c.text("url"))
	}
	if c.raw("secret") != "" {
		change.Secret = new(c.raw("secret"))
	}
	if _, err := a.Workspace.Alerts.Update(c.ctx, c.id(), change); err != nil {
		return err
	}
	return c.redirectWithFlash("/alerts", "Alert saved.")
}

func (a *app) testAlert(c *request) error {
	if err := a.Workspace.Alerts.Test(c.ctx, c.id()); err != nil {
		return err
	}
	return c.reloadWithFlash("Test message sent.")
}

func (a *app) deleteAlert(c *request) error {
	warning, err := a.Workspace.Alerts.Delete(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.redirectWithFlash("/alerts", strings.TrimSpace("Alert deleted. "+warning))
}
