package web

import (
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/alerts"
)

func (a *app) listAlerts(c *request) error {
	alerts, err := a.Workspace.Alerts.List(c.ctx)
	if err != nil {
		return err
	}
	deliveries, err := a.Workspace.Alerts.Deliveries(c.ctx, c.page())
	if err != nil {
		return err
	}
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.render(alertsPage(alerts, deliveries.Items, positionOf(deliveries, c.page()), tags))
}

func (a *app) createAlert(c *request) error {
	wanted := alerts.NewAlert{Name: c.text("name"), Tags: c.r.Form["tag"], Destination: alert.Destination{
		Channel: alert.Channel(c.text("channel")), URL: c.text("url"), Secret: c.raw("secret"), From: c.text("from"), To: c.lines("to"),
	}}
	if severity := c.text("severity"); severity != "" {
		wanted.Severities = []rule.Severity{rule.Severity(severity)}
	}
	if _, err := a.Workspace.Alerts.Create(c.ctx, wanted); err != nil {
		return err
	}
	return c.redirectWithFlash("/alerts", "Alert added. Test it to see that messages arrive.")
}

func (a *app) testAlert(c *request) error {
	if err := a.Workspace.Alerts.Test(c.ctx, c.id()); err != nil {
		return err
	}
	return c.reloadWithFlash("Test message sent.")
}

func (a *app) deleteAlert(c *request) error {
	if err := a.Workspace.Alerts.Delete(c.ctx, c.id()); err != nil {
		return err
	}
	return c.redirectWithFlash("/alerts", "Alert deleted.")
}
