package web

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

// pickPageSize is the number of rows on a page of the dialog's lists.
const pickPageSize = 10

// scanView is one step of the scan dialog, ready to draw.
type scanView struct {
	scanForm
	scope
	schedule schedules.Schedule
	title    string
	// noun is what the chosen containers are called: table, view or file.
	noun string
	// problem says why the step is not valid, and is empty when it is.
	problem string
	preview selection.Preview

	containers []store.Container
	checks     []selection.PreviewCheck
	tags       []store.Tag
	list       position
}

func (v scanView) url() string { return datastoreURL(v.datastore.ID) + "/scan" }

// pageURL is the address of the page that lies under the dialog.
func (v scanView) pageURL() string {
	if v.ContainerID != 0 {
		return containerURL(v.ContainerID)
	}
	return datastoreURL(v.datastore.ID)
}

// awaitsPick reports whether all that is wrong is that nothing is picked yet, which calls for no alert.
func (v scanView) awaitsPick() bool {
	switch v.Step {
	case stepTables:
		return v.Select != operation.All && len(v.Tables)+len(v.Tags) == 0
	case stepCategories:
		return v.SpecificChecks && len(v.Checks) == 0 && len(v.categories()) > 0
	}
	return false
}

// summary says what the choice comes to now.
func (v scanView) summary() string {
	switch {
	case v.awaitsPick():
		return "Pick at least one to go on."
	case v.problem != "":
		return ""
	}
	records := "about " + countOf(v.preview.Records, "record")
	switch {
	case v.metadataOnly() && v.Step > stepTables:
		records = "no records"
	case v.preview.Uncounted > 0 && v.preview.Uncounted == v.preview.Containers:
		records = "records not counted yet"
	case v.preview.Uncounted > 0:
		records += ", and " + countOf(v.preview.Uncounted, v.noun) + " not counted yet"
	}
	containers := countOf(v.preview.Containers, v.noun)
	if v.Select == operation.Specific && v.preview.Containers < len(v.Tables) {
		containers = count(v.preview.Containers) + " of " + countOf(len(v.Tables), v.noun)
	}
	return fmt.Sprintf("%s · %s · %s", containers, countOf(v.preview.Checks, "check"), records)
}

func (v scanView) checksChoice() string {
	if v.SpecificChecks {
		return "specific"
	}
	return "all"
}

func canPick(container store.Container) bool {
	return container.Status == store.Available || container.Status == store.Changed
}

// openScan starts the dialog: alone for htmx, and over its page for a shared address.
func (a *app) openScan(c *request, at scope) error {
	v, err := a.scanView(c, at, c.optionalID("container"), c.optionalID("schedule"))
	if err != nil {
		return err
	}
	settings, err := v.schedule.Settings.Resolve()
	if err != nil {
		return err
	}
	v.scanForm = scanFormOf(settings)
	if v.ScheduleID = v.schedule.ID; v.ScheduleID != 0 {
		v.Timing = scheduleFormOf(v.schedule.Schedule)
	}
	if v.ContainerID = v.container.ID; v.ContainerID != 0 {
		v.Step, v.Select, v.Tables, v.Tags = stepCategories, operation.Specific, []string{v.container.Name}, nil
	}
	if err := a.fillStep(c, &v); err != nil {
		return err
	}
	if c.fromHTMX() {
		return c.render(scanDialog(v))
	}
	c.dialog, c.r.URL.Path, c.r.URL.RawQuery = scanDialog(v), v.pageURL(), ""
	if v.ContainerID != 0 {
		return a.showContainer(c, v.scope)
	}
	return a.showDatastore(c, at)
}

// scanView loads what the dialog was opened from.
func (a *app) scanView(c *request, at scope, containerID, scheduleID int64) (v scanView, err error) {
	if err := auth.Require(c.ctx, auth.Editor, at.datastore.ID); err != nil {
		return v, err
	}
	v = scanView{scope: at, title: "Scan " + at.datastore.Name}
	owner := at.datastore.ID
	switch {
	case containerID != 0:
		v.container, err = a.Workspace.Containers.Get(c.ctx, containerID)
		owner, v.title = v.container.DatastoreID, "Scan "+v.container.Name
	case scheduleID != 0:
		v.schedule, err = a.Workspace.Schedules.Get(c.ctx, scheduleID)
		owner, v.title = v.schedule.DatastoreID, "Change "+v.schedule.Name
	}
	if err == nil && (owner != at.datastore.ID || v.schedule.ID != 0 && v.schedule.Settings.Type != operation.Scan) {
		err = problem.New(problem.NotFound, "the datastore %q has no such thing to scan", at.datastore.Name)
	}
	return v, err
}

// stepScan takes in a change or a press of a button, and draws the dialog again or starts the scan.
func (a *app) stepScan(c *request, at scope) error {
	var choice scanForm
	unreadable := json.Unmarshal([]byte(c.raw("choice")), &choice)
	v, err := a.scanView(c, at, choice.ContainerID, choice.ScheduleID)
	if err != nil {
		return err
	}
	if v.scanForm = choice; unreadable != nil || v.Step < stepTables || v.Step > stepSchedule {
		return problem.New(problem.Invalid, "the dialog's choices cannot be read").
			WithCure("close it and open it again")
	}
	v.read(c)
	if c.checked("start") || c.checked("overwrite") {
		return a.startScan(c, v)
	}
	if c.checked("sync") {
		if v.datastore, err = a.syncNow(c, v.datastore.ID); err != nil {
			return err
		}
	}
	step := int(parseID(c.text("go")))
	if step > v.Step && v.Step <= stepCategories {
		if err := a.matchChecks(c, &v); err != nil {
			return err
		}
	}
	if step != noID {
		v.goTo(step, v.schedule.Settings)
	}
	if err := a.fillStep(c, &v); err != nil {
		return err
	}
	return c.render(scanDialogForm(v))
}

// syncNow waits for a Sync, so that the dialog can list what it found.
func (a *app) syncNow(c *request, datastoreID int64) (datastores.Datastore, error) {
	sync := runner.RunRequest{Settings: operation.Settings{Type: operation.Sync}}
	if _, err := a.Workspace.Operations.Run(c.ctx, datastoreID, sync); err != nil {
		return datastores.Datastore{}, err
	}
	return a.Workspace.Datastores.Get(c.ctx, datastoreID)
}

func (a *app) startScan(c *request, v scanView) error {
	settings, err := v.settingsUpTo(stepSchedule, v.schedule.Settings)
	if err != nil {
		return err
	}
	if v.ScheduleID != 0 {
		return a.saveSchedule(c, v.schedule, v.Timing, settings)
	}
	return a.runOrSchedule(c, v.datastore.ID, v.Timing, settings)
}

// fillStep loads the step's list, and what the choices so far resolve to.
func (a *app) fillStep(c *request, v *scanView) (err error) {
	v.Shown = nil
	switch {
	case v.Step == stepTables && v.Select == operation.Specific:
		err = a.listContainers(c, v)
	case v.Step == stepTables && v.Select == operation.Tag:
		v.tags, err = a.Workspace.Tags.List(c.ctx)
	case v.Step == stepCategories:
		err = a.matchChecks(c, v)
		v.pageChecks()
	}
	if err != nil {
		return err
	}
	if v.noun, err = a.containerNoun(c, v.datastore.ID, v.Tables); err != nil {
		return err
	}
	settings, err := v.settingsUpTo(v.Step, v.schedule.Settings)
	if err == nil {
		v.preview, err = a.Workspace.Selection.Preview(c.ctx, v.datastore.ID, settings)
	}
	if problem.Is(err, problem.Invalid) || problem.Is(err, problem.NotFound) {
		v.problem, err = capitalize(err.Error()), nil
	}
	return err
}

func (v scanView) listPage() store.Page {
	return store.Page{Offset: int(v.Page) * pickPageSize, Limit: pickPageSize}
}

func (a *app) listContainers(c *request, v *scanView) error {
	filter := store.ContainerFilter{DatastoreID: v.datastore.ID, Search: v.Search}
	containers, err := a.Workspace.Containers.List(c.ctx, filter, v.listPage())
	v.list = positionOf(containers, v.listPage())
	for _, container := range containers.Items {
		v.containers = append(v.containers, container.Container)
		if canPick(container.Container) || slices.Contains(v.Tables, container.Name) {
			v.Shown = append(v.Shown, container.Name)
		}
	}
	return err
}

// matchChecks loads the checks that the tables or tags select, and sets aside the picks that are not among them.
// After a choice of tags, Specific starts with all of them ticked.
func (a *app) matchChecks(c *request, v *scanView) error {
	settings, invalid := v.settingsUpTo(stepTables, v.schedule.Settings)
	if !v.SpecificChecks || invalid != nil || len(v.categories()) == 0 {
		return nil
	}
	settings.Categories = v.categories()
	selected, err := a.Workspace.Selection.PreviewChecks(c.ctx, v.datastore.ID, settings)
	if err != nil {
		return err
	}
	picked := map[string]bool{}
	earlier := slices.Concat(v.Checks, v.SetAside)
	for _, pick := range earlier {
		picked[pick] = true
	}
	offered := map[string]bool{}
	v.checks, v.Checks = selected, nil
	for _, check := range v.checks {
		offered[check.Ref], offered[check.Name] = true, true
		if v.Retick && v.Select == operation.Tag || picked[check.Ref] || picked[check.Name] {
			v.Checks = append(v.Checks, check.Ref)
		}
	}
	v.SetAside = slices.DeleteFunc(earlier, func(pick string) bool { return offered[pick] })
	v.Retick = false
	return nil
}

func (v *scanView) pageChecks() {
	search := strings.ToLower(v.Search)
	found := slices.DeleteFunc(v.checks, func(check selection.PreviewCheck) bool {
		return !strings.Contains(strings.ToLower(check.Ref), search)
	})
	v.Page = uint16(min(int(v.Page), max(0, len(found)-1)/pickPageSize))
	v.list = position{Page: v.listPage(), total: int64(len(found))}
	v.checks = found[v.list.Offset:min(v.list.Offset+pickPageSize, len(found))]
	for _, check := range v.checks {
		v.Shown = append(v.Shown, check.Ref)
	}
}

// containerNoun names what is being scanned: the kind of the one container that is chosen, else what the
// datastore mostly holds.
func (a *app) containerNoun(c *request, datastoreID int64, chosen []string) (string, error) {
	if len(chosen) == 1 {
		if only, err := a.Workspace.Containers.Find(c.ctx, datastoreID, chosen[0]); err == nil {
			return kindNoun(only.Kind), nil
		}
	}
	filter := store.ContainerFilter{DatastoreID: datastoreID}
	first, err := a.Workspace.Containers.List(c.ctx, filter, store.Page{Limit: 1})
	if len(first.Items) > 0 && first.Items[0].Kind == schema.FilePattern {
		return kindNoun(schema.FilePattern), err
	}
	return kindNoun(schema.Table), err
}

func kindNoun(kind schema.Kind) string {
	switch kind {
	case schema.FilePattern:
		return "file"
	case schema.Table:
		return "table"
	default:
		return "view"
	}
}
