package web

import (
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

func (a *app) listOperations(c *request, at scope) error {
	operations, err := a.Workspace.Operations.List(c.ctx, store.OperationFilter{
		DatastoreID: at.datastoreID(c), ContainerID: at.container.ID, ScheduleID: c.optionalID("schedule"),
		Type: operation.Type(c.text("type")), Status: operation.Status(c.text("status")),
	}, c.page())
	if err != nil {
		return err
	}
	datastores, err := a.datastoreFilter(c, at)
	if err != nil {
		return err
	}
	return c.render(operationsPage(at, operations.Items, positionOf(operations, c.page()), datastores))
}

type operationView struct {
	store.Operation
	incidents []incidents.Incident
	units     []store.Unit
	outcomes  map[int64]store.OutcomeCount
	list      position
	log       []store.LogEntry
}

// faultsOf words one container's faults as those of a whole operation are.
func (v operationView) faultsOf(unit store.Unit) []string {
	counts, damage := v.outcomes[unit.ContainerID], unit.Summary.Damage
	return results.Faults(store.Operation{Tallies: store.Tallies{
		Failed: counts.Failed, Warned: counts.Warned, Errors: counts.Errors, Unresolved: counts.Unresolved,
		BrokenRows: damage.RowCount, BrokenFiles: int64(len(damage.Files)),
	}})
}

// shownLogLines is how much of the end of an operation's log its page shows.
const shownLogLines = 200

func (a *app) showOperation(c *request) error {
	found, err := a.Workspace.Operations.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	units, err := a.Workspace.Operations.Units(c.ctx, found.ID, c.page())
	if err != nil {
		return err
	}
	outcomes, err := a.Workspace.Operations.OutcomeCounts(c.ctx, found.ID, units.Items)
	if err != nil {
		return err
	}
	log, err := a.Workspace.Operations.LogEntries(c.ctx, found.ID)
	if err != nil {
		return err
	}
	seen, err := a.Workspace.Incidents.OfOperation(c.ctx, found.ID)
	if err != nil {
		return err
	}
	return c.render(operationPage(operationView{
		Operation: found, units: units.Items, outcomes: outcomes, list: positionOf(units, c.page()),
		log: log[max(0, len(log)-shownLogLines):], incidents: seen[:min(len(seen), pageSize)],
	}))
}

func (a *app) operationResults(c *request) error {
	found, err := a.Workspace.Operations.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	at, err := a.containerScope(c, c.optionalID("container"))
	if err != nil {
		return err
	}
	results, err := a.Workspace.Operations.ContainerResults(c.ctx, found.ID, at.container.ID)
	if err != nil {
		return err
	}
	worstFirst := []scan.Outcome{scan.Error, scan.Fail, scan.Skipped, scan.Pass}
	slices.SortStableFunc(results, func(a, b runner.NamedResult) int {
		return slices.Index(worstFirst, a.Outcome) - slices.Index(worstFirst, b.Outcome)
	})
	return c.render(resultsPage(found, at, results))
}

func (a *app) abortOperation(c *request) error {
	if err := a.Workspace.Operations.Abort(c.ctx, c.id()); err != nil {
		return err
	}
	return c.redirectWithFlash(operationURL(c.id()), "Aborted. What was finished is kept.")
}

func (a *app) resumeOperation(c *request) error {
	return c.redirectToOperation(a.Workspace.Operations.EnqueueResume(c.ctx, c.id()))
}

func (a *app) rerunOperation(c *request) error {
	return c.redirectToOperation(a.Workspace.Operations.EnqueueRerun(c.ctx, c.id()))
}

// redirectToOperation goes to the page of an operation that has just been queued.
func (c *request) redirectToOperation(queued store.Operation, err error) error {
	if err != nil {
		return err
	}
	return c.redirect(operationURL(queued.ID))
}

// took says how long an operation has worked, without the pauses before it was resumed.
func took(o store.Operation) string {
	if o.StartedAt.IsZero() {
		return nothing
	}
	return formatDuration(o.Took(time.Now()))
}

// elapsed says how long something ran, or has been running.
func elapsed(started, ended time.Time) string {
	switch {
	case started.IsZero():
		return nothing
	case ended.IsZero():
		return formatDuration(time.Since(started))
	}
	return formatDuration(ended.Sub(started))
}

func inSeconds(seconds float64) string {
	return formatDuration(time.Duration(seconds * float64(time.Second)))
}
