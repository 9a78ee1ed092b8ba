package runner

import (
	"cmp"
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/store"
)

// List lists operations, newest first.
func (r *Runner) List(
	ctx context.Context, filter store.OperationFilter, page store.Page,
) (store.Listing[store.Operation], error) {
	scope, err := access.Scope(ctx)
	if err == nil {
		err = r.reapIfWritable(ctx)
	}
	if err != nil {
		return store.Listing[store.Operation]{}, err
	}
	listing, err := r.Store.Operations(ctx, scope, filter, page)
	if err != nil {
		return listing, err
	}
	datastoreIDs := lists.Map(listing.Items, func(op store.Operation) int64 { return op.DatastoreID })
	names, err := r.Store.DatastoreNames(ctx, datastoreIDs)
	for i, op := range listing.Items {
		listing.Items[i].Datastore = names[op.DatastoreID]
	}
	return listing, err
}

// Get gives one operation with its progress.
func (r *Runner) Get(ctx context.Context, id int64) (store.Operation, error) {
	return r.operationFor(ctx, auth.Viewer, id)
}

// operationFor reads an operation on whose datastore the caller has the role. It reaps first, so that one whose
// process has died does not show as running.
func (r *Runner) operationFor(ctx context.Context, role auth.Role, id int64) (store.Operation, error) {
	if err := auth.RequireAny(ctx, role); err != nil {
		return store.Operation{}, err
	}
	if err := r.reapIfWritable(ctx); err != nil {
		return store.Operation{}, err
	}
	op, err := access.Operation(ctx, r.Store.Queries, role, id)
	if err != nil {
		return op, err
	}
	names, err := r.Store.DatastoreNames(ctx, []int64{op.DatastoreID})
	op.Datastore = names[op.DatastoreID]
	return op, err
}

// Units lists an operation's containers, each with its progress.
func (r *Runner) Units(ctx context.Context, id int64, page store.Page) (store.Listing[store.Unit], error) {
	if _, err := r.Get(ctx, id); err != nil {
		return store.Listing[store.Unit]{}, err
	}
	return r.Store.Units(ctx, id, page)
}

// LogEntries gives an operation's log, oldest first.
func (r *Runner) LogEntries(ctx context.Context, id int64) ([]store.LogEntry, error) {
	if _, err := r.Get(ctx, id); err != nil {
		return nil, err
	}
	return r.Store.OperationLog(ctx, id)
}

// Result gives what an operation has found so far.
func (r *Runner) Result(ctx context.Context, id int64) (report.Result, error) {
	if _, err := r.Get(ctx, id); err != nil {
		return report.Result{}, err
	}
	return r.result(ctx, id)
}

func (r *Runner) result(ctx context.Context, id int64) (result report.Result, err error) {
	err = r.Store.Read(ctx, func(q *store.Queries) error {
		stored, err := results.Load(ctx, q, id)
		if err != nil {
			return err
		}
		kind, err := r.kind(stored.Operation.Type)
		if err != nil {
			return err
		}
		var byID map[int64]*report.Container
		result, byID = stored.Report(r.Now())
		if result.Incidents, err = incidents.Report(ctx, q, stored.Operation, r.Now()); err != nil {
			return err
		}
		return kind.Report(ctx, q, stored, byID)
	})
	return result, err
}

// OutcomeCounts gives, by container id, how many checks failed or ended in an error in some of an operation's units.
func (r *Runner) OutcomeCounts(
	ctx context.Context, id int64, units []store.Unit,
) (map[int64]store.OutcomeCount, error) {
	if _, err := r.Get(ctx, id); err != nil {
		return nil, err
	}
	containerIDs := lists.Map(units, func(unit store.Unit) int64 { return unit.ContainerID })
	counts, err := r.Store.OutcomeCounts(ctx, id, containerIDs)
	byContainer := map[int64]store.OutcomeCount{}
	for _, count := range counts {
		byContainer[count.ContainerID] = count
	}
	for _, unit := range units {
		if count, found := byContainer[unit.ContainerID]; found {
			count.Failed, count.Warned = count.Failed-unit.Summary.Warned, unit.Summary.Warned
			byContainer[unit.ContainerID] = count
		}
	}
	return byContainer, err
}

// NamedResult is a verdict with the name and severity of its check.
type NamedResult struct {
	store.CheckResult
	Check    string        `json:"check"`
	Severity rule.Severity `json:"severity"`
}

// ContainerResults gives the verdicts of one container in one operation.
func (r *Runner) ContainerResults(ctx context.Context, id, containerID int64) ([]NamedResult, error) {
	if _, err := access.Container(ctx, r.Store.Queries, auth.Viewer, containerID); err != nil {
		return nil, err
	}
	verdicts, err := r.Store.ContainerResults(ctx, id, containerID)
	if err == nil {
		verdicts, err = access.RedactResults(ctx, r.Store.Queries, verdicts)
	}
	if err != nil {
		return nil, err
	}
	checks, err := r.Store.ChecksOn(ctx, containerID)
	byID := checkbook.ByID(checks)
	return lists.Map(verdicts, func(verdict store.CheckResult) NamedResult {
		check := byID[verdict.CheckID]
		severity := cmp.Or(verdict.Verdict.Severity, check.Spec.Severity, rule.Error)
		return NamedResult{CheckResult: verdict, Check: check.Name, Severity: severity}
	}), err
}
