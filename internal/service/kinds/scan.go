package kinds

import (
	"context"
	"errors"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/profiling"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/scanstore"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

// scanKind judges the checks of each container, after profiling it if that is due.
type scanKind struct{ deps Deps }

func (scanKind) Type() operation.Type { return operation.Scan }

// Plan refuses a threshold that does not suit one of the containers, before any of them is judged.
func (scanKind) Plan(ctx context.Context, run *runner.Run, selected []*catalog.Entry) ([]store.Unit, error) {
	selected = profiling.InputsFirst(selected)
	since := run.Operation.Settings.Since
	if since == "" {
		return run.Queue(selected), nil
	}
	for _, entry := range selected {
		if run.Inspect(ctx, entry) != nil {
			continue // its unit meets the error again, and reports it
		}
		if err := increment.ValidateThresholdOn(since, entry.Definition, entry.Identifier); err != nil {
			return nil, err
		}
	}
	return run.Queue(selected), nil
}

func (k scanKind) Work(ctx context.Context, task *runner.Task) (runner.Commit, error) {
	checks, err := k.selectChecks(ctx, task)
	if err != nil {
		return nil, err
	}
	inputs, err := k.deps.Profiler.AwaitInputs(ctx, task)
	if err != nil {
		return nil, err
	}
	if err := task.Open(ctx); err != nil {
		return nil, err
	}
	latest, err := k.profileIfDue(ctx, task, inputs, len(checks) > 0)
	if err == nil && len(task.Unit.Summary.Inferred) > 0 {
		checks, err = k.selectChecks(ctx, task)
	}
	if err != nil {
		return nil, err
	}
	task.Progress(operation.Scanning, "")
	request := k.newRequest(task, checks, latest)
	request.Past, err = scanstore.LoadPast(task.Session.MaskingPaths(ctx), k.deps.Store.Queries, request)
	if err != nil {
		return nil, err
	}
	request.QueryRows = queryRowsOf(ctx, task)
	request.Resolve = inputs.WithCounts(request.Resolve)
	request.Past.Damage = task.Unit.Summary.Damage
	result, err := k.scanWritingRows(ctx, task, request)
	if err != nil {
		return nil, err
	}
	takeComparedRows(result)
	return func(ctx context.Context, q *store.Queries, tallies *store.Tallies) error {
		commit := scanstore.Commit{
			Request: request, Result: result, Refs: task.Session.Refs, Unit: &task.Unit, Now: k.deps.Now(),
		}
		err := commit.Save(ctx, q, tallies)
		if errors.Is(err, scanstore.ErrMaskChanged) {
			return runner.ErrRedo
		}
		return err
	}, nil
}

// takeComparedRows gives a view its size where only the comparison with its input has counted its rows.
func takeComparedRows(result *containerscan.Result) {
	for _, check := range result.Checks {
		if result.Size != nil || !check.Whole || !check.Spec.ComparesRowCounts() {
			continue
		}
		if rows, counted := result.Verdict(check, false).Observed.Int(); counted {
			result.Records, result.Size = rows, &rows
		}
	}
}

// selectChecks reads the checks that the operation asserts on the task's container, and counts them in its unit.
func (k scanKind) selectChecks(ctx context.Context, task *runner.Task) ([]store.Check, error) {
	all, err := k.deps.Store.ChecksOn(ctx, task.Unit.ContainerID)
	active := checkbook.Active(all)
	settings := task.Run.Operation.Settings
	checks := selection.Checks(settings, task.Labels, task.Unit.Container, task.Session.Container, active)
	task.Unit.Summary.Checks, task.Unit.Summary.ActiveChecks = len(checks), len(active)
	return checks, err
}

// profileIfDue gives the container's latest profile, which it makes first if that is due. If the profile fails
// and there are checks, the failure is only recorded in the unit, since the checks can still be judged.
func (k scanKind) profileIfDue(
	ctx context.Context, task *runner.Task, inputs profiling.Inputs, hasChecks bool,
) (latest store.ProfileHead, err error) {
	if task.Run.Operation.Settings.MetadataOnly() {
		task.Unit.Summary.ProfileReason = "a Metadata scan does no profiling"
		return latest, nil
	}
	if latest, err = k.deps.Profiler.Latest(ctx, task); err != nil {
		return latest, err
	}
	if profiling.ReliesOnInputs(task, latest, inputs) {
		latest.Basis.Key, err = k.deps.Profiler.WatchView(ctx, task, inputs)
	} else {
		latest, err = k.profile(ctx, task, latest)
	}
	if problem.IsPermanent(err) && hasChecks {
		task.Unit.Error = "its profile failed: " + task.Masked(err)
		return latest, nil
	}
	return latest, err
}

func (k scanKind) profile(ctx context.Context, task *runner.Task, last store.ProfileHead) (store.ProfileHead, error) {
	if due, err := k.deps.Profiler.Decide(ctx, task, last, true); err != nil || !due {
		return last, err
	}
	return k.deps.Profiler.Profile(ctx, task, last)
}

func (k scanKind) newRequest(task *runner.Task, checks []store.Check, latest store.ProfileHead) containerscan.Request {
	op := task.Run.Operation
	request := scanstore.NewRequest(task.Session, k.deps.Box, op.Settings, task.AsOf(), latest.Basis.Key)
	request.Checks = checks
	request.Progress = func(step string) { task.Progress(operation.Scanning, step) }
	return request
}

// Fail gives each selected check of the container the outcome error. If the container is gone, that is all of
// its checks, since none of them can keep a pass.
func (k scanKind) Fail(
	ctx context.Context, q *store.Queries, op store.Operation, unit store.Unit, container store.Container,
) error {
	all, err := q.ChecksOn(ctx, container.ID)
	if err != nil {
		return err
	}
	index, err := labels.Load(ctx, q, container.ID)
	if err != nil {
		return err
	}
	checks := checkbook.Active(all)
	if container.Status != store.Inaccessible {
		checks = selection.Checks(op.Settings, index, unit.Container, container, checks)
	}
	return scanstore.SaveFailure(ctx, q, unit, checks, k.deps.Now())
}

func (k scanKind) Explain(ctx context.Context, task *runner.Task, container *report.Container) error {
	latest, err := explainProfile(ctx, k.deps.Profiler, task, container)
	if err != nil {
		return err
	}
	checks, err := k.selectChecks(ctx, task)
	if err != nil || len(checks) == 0 {
		return err
	}
	if task.Run.Operation.Settings.Incremental {
		container.Notes = append(container.Notes, "an incremental scan narrows these queries to the new rows")
	}
	request := k.newRequest(task, checks, latest)
	request.DryRun = true
	result, err := containerscan.Run(ctx, request)
	if err != nil {
		return err
	}
	paths := task.Session.Folders()
	container.SQL = lists.Map(result.SQL, paths.Mask)
	for _, check := range result.Checks {
		verdict := result.Verdict(check, false).WithPaths(paths)
		container.Checks = append(container.Checks, results.Check(check.Check, verdict))
	}
	return nil
}

// Report adds each container's verdicts.
func (scanKind) Report(
	ctx context.Context, q *store.Queries, stored *results.Stored, byID map[int64]*report.Container,
) error {
	checks, err := stored.Checks(ctx, q)
	if err != nil {
		return err
	}
	verdicts, err := stored.Verdicts(ctx, q)
	for id, container := range byID {
		for _, verdict := range verdicts[id] {
			check := results.Check(checks[verdict.CheckID], verdict.Verdict)
			check.Unresolved = verdict.Unresolved
			if verdict.Revision != checks[verdict.CheckID].Revision {
				check.Expects, check.Evidence = "", "" // the check has been edited, so they describe another rule
			}
			container.Checks = append(container.Checks, check)
		}
	}
	return err
}
