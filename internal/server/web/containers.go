package web

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/service/loads"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/store"
)

type containerView struct {
	scope
	trend             []store.ScorePoint
	volume, freshness measured
	profile           store.Profile
	loads             loads.Chart
	tags              []store.Tag
	lineage           lineage.Lineage
	owner             ownerView
	incidents         []incidents.Incident
}

func (a *app) showContainer(c *request, at scope) (err error) {
	v := containerView{scope: at}
	if v.trend, err = a.Workspace.Overview.Trend(c.ctx, at.datastore.ID, at.container.ID, trendDays); err != nil {
		return err
	}
	if v.volume, err = a.bestChart(c, at.container.ID, volumeRule); err != nil {
		return err
	}
	if v.freshness, err = a.bestChart(c, at.container.ID, freshnessRule); err != nil {
		return err
	}
	if v.loads, err = a.loadTimeline(c, at.container.ID); err != nil {
		return err
	}
	if v.profile, _, err = a.Workspace.Containers.LatestProfile(c.ctx, at.container.ID); err != nil {
		return err
	}
	if v.tags, err = a.Workspace.Tags.List(c.ctx); err != nil {
		return err
	}
	filter := store.IncidentFilter{ContainerID: at.container.ID}
	open, err := a.Workspace.Incidents.List(c.ctx, filter, store.Page{Limit: 3})
	if err != nil {
		return err
	}
	v.incidents = open.Items
	if v.lineage, err = a.Workspace.Lineage.Show(c.ctx, at.container.ID); err != nil {
		return err
	}
	target := store.OwnerTarget{DatastoreID: at.datastore.ID, ContainerID: at.container.ID}
	if v.owner, err = a.ownerView(c, target); err != nil {
		return err
	}
	return c.render(containerPage(v))
}

func (a *app) containerHistory(c *request, at scope) error {
	changes, err := a.Workspace.Containers.SchemaHistory(c.ctx, at.container.ID, c.page())
	if err != nil {
		return err
	}
	profiles, err := a.Workspace.Containers.Profiles(c.ctx, at.container.ID, store.Page{Limit: pageSize})
	if err != nil {
		return err
	}
	return c.render(historyPage(at, changes.Items, positionOf(changes, c.page()), profiles.Items))
}

// profileContainer profiles a container, or the one field that the form names.
func (a *app) profileContainer(c *request, at scope) error {
	settings := operation.Settings{
		Type: operation.Profile, Tables: []string{at.container.Name}, Fields: c.r.Form["field"],
	}
	return c.redirectToOperation(a.Workspace.Operations.Enqueue(c.ctx, at.datastore.ID, settings))
}

func (a *app) containerSettings(c *request, at scope) error {
	return c.render(containerSettingsPage(at))
}

func (a *app) saveContainer(c *request, at scope) error {
	if err := c.mergeForm(containerInputs(at.container)); err != nil {
		return err
	}
	change := containers.ContainerChange{
		Description: new(c.text("description")), Key: new(c.r.Form["key"]), Lookback: new(c.text("lookback")),
	}
	// Sync's proposal becomes a person's choice only when the person changes it.
	if identifier := c.raw("identifier"); identifier != at.container.Identifier {
		change.Identifier = &identifier
	}
	if _, err := a.Workspace.Containers.Update(c.ctx, at.container.ID, change); err != nil {
		return err
	}
	return c.reloadWithFlash("Settings saved.")
}

func (a *app) saveFileSettings(c *request, at scope) error {
	if err := c.mergeForm(fileInputs(at.container.FileSettings)); err != nil {
		return err
	}
	settings := schema.FileSettings{
		Glob: at.container.FileSettings.Glob, Files: schema.FileMode(c.text("files")), Encoding: c.text("encoding"),
		Separator: c.text("separator"), Records: c.text("records"),
		DateOrder: c.text("date_order"), DecimalMark: c.text("decimal_mark"),
		NullValues: c.lines("null_values"), Types: parseTypes[schema.Type](c.text("types")),
	}
	for input, rows := range map[string]**int{"header_row": &settings.HeaderRow, "footer_rows": &settings.FooterRows} {
		n, err := c.number(input)
		if err != nil {
			return err
		}
		if c.text(input) != "" {
			*rows = new(int(n))
		}
	}
	for input, setting := range map[string]**bool{"units_row": &settings.UnitsRow, "trim": &settings.Trim} {
		if c.text(input) != "" {
			*setting = new(c.text(input) == "true")
		}
	}
	change := containers.ContainerChange{FileSettings: &settings}
	if _, err := a.Workspace.Containers.Update(c.ctx, at.container.ID, change); err != nil {
		return err
	}
	return c.reloadWithFlash("File settings saved. They hold from the next Sync or scan.")
}

func (a *app) removeContainer(c *request, at scope) error {
	if err := a.Workspace.Containers.Remove(c.ctx, at.container.ID); err != nil {
		return err
	}
	return c.redirectWithFlash(datastoreURL(at.datastore.ID), "Container removed.")
}

type fieldView struct {
	scope
	labels.Field
	// profiles are the container's, the newest first.
	profiles []store.Profile
	checks   []checks.Check
}

func (a *app) showField(c *request, at scope) error {
	name := c.raw("name")
	i := slices.IndexFunc(at.container.Fields, func(field labels.Field) bool { return field.Name == name })
	if i < 0 {
		return problem.New(problem.NotFound, "%q has no field %q", at.container.Name, name)
	}
	profiles, err := a.Workspace.Containers.Profiles(c.ctx, at.container.ID, store.Page{Limit: pageSize})
	if err != nil {
		return err
	}
	filter := store.CheckFilter{ContainerID: at.container.ID, Field: name}
	checks, err := a.Workspace.Checks.List(c.ctx, filter, store.Page{})
	if err != nil {
		return err
	}
	return c.render(fieldPage(fieldView{at, at.container.Fields[i], profiles.Items, checks.Items}))
}

func (a *app) saveField(c *request, at scope) error {
	isNamed := func(field labels.Field) bool { return field.Name == c.raw("name") }
	if i := slices.IndexFunc(at.container.Fields, isNamed); i >= 0 {
		if err := c.mergeForm(oneInput("description", at.container.Fields[i].Description)); err != nil {
			return err
		}
	}
	var change containers.FieldChange
	if c.r.Form.Has("description") {
		change.Description = new(c.text("description"))
	}
	if c.r.Form.Has("masked") {
		change.Masked = new(c.text("masked") == "true")
	}
	ctx, purged := purge.Track(c.ctx, true) // the button has asked
	ref := labels.FieldRef{ContainerID: c.id(), Field: c.raw("name")}
	if _, err := a.Workspace.Containers.UpdateField(ctx, ref, change); err != nil {
		return err
	}
	return c.redirectWithFlash(fieldURL(c.id(), c.raw("name")), withPurged("Field saved.", purged))
}

func (a *app) newContainer(c *request, at scope) error {
	if err := auth.Require(c.ctx, auth.Editor, at.datastore.ID); err != nil {
		return err
	}
	noun, err := a.containerNoun(c, at.datastore.ID, nil)
	if err != nil {
		return err
	}
	return c.render(newContainerPage(at, noun == kindNoun(schema.FilePattern)))
}

func (a *app) defineContainer(c *request, at scope) error {
	container, err := a.Workspace.Containers.Define(c.ctx, containers.NewContainer{
		DatastoreID: at.datastore.ID, Name: c.text("name"), Query: c.text("query"),
		FileSettings: schema.FileSettings{Glob: c.text("glob")},
	})
	if err != nil {
		return err
	}
	return c.redirectWithFlash(containerURL(container.ID), "Container defined.")
}
