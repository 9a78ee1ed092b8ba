package kinds

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/profiling"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// profileKind measures the fields of each container, and infers checks.
type profileKind struct{ deps Deps }

func (profileKind) Type() operation.Type { return operation.Profile }

// Plan keeps to the containers that have one of the fields to profile, if the settings name any. Containers that
// cannot be opened stay, so that this is reported.
func (profileKind) Plan(ctx context.Context, run *runner.Run, selected []*catalog.Entry) ([]store.Unit, error) {
	wanted := run.Operation.Settings.Fields
	if len(wanted) == 0 {
		return run.Queue(selected), nil
	}
	var kept []*catalog.Entry
	var found, existing []string
	for _, entry := range selected {
		err := run.Inspect(ctx, entry)
		if err != nil && !problem.IsPermanent(err) {
			return nil, err
		}
		own := catalog.FieldsAmong(entry.Definition, wanted)
		if err != nil || len(own) > 0 {
			kept = append(kept, entry)
		}
		found, existing = append(found, own...), append(existing, entry.Definition.FieldNames()...)
	}
	for _, name := range wanted {
		if !lists.ContainsFold(found, name) && len(existing) > 0 {
			return nil, problem.Unknown(problem.NotFound, fmt.Sprintf("field %q", name), name, existing)
		}
	}
	return run.Queue(kept), nil
}

func (k profileKind) Work(ctx context.Context, task *runner.Task) (runner.Commit, error) {
	if err := task.Open(ctx); err != nil {
		return nil, err
	}
	latest, err := k.deps.Profiler.Latest(ctx, task)
	if err != nil {
		return nil, err
	}
	due, err := k.deps.Profiler.Decide(ctx, task, latest, false)
	if err == nil && due {
		latest, err = k.deps.Profiler.Profile(ctx, task, latest)
	}
	if err == nil {
		task.Unit.Summary.Records = latest.Records
	}
	return nil, err
}

func (profileKind) Fail(context.Context, *store.Queries, store.Operation, store.Unit, store.Container) error {
	return nil
}

func (k profileKind) Explain(ctx context.Context, task *runner.Task, container *report.Container) error {
	_, err := explainProfile(ctx, k.deps.Profiler, task, container)
	return err
}

// explainProfile notes whether a container would be profiled, and gives its last profile.
func explainProfile(
	ctx context.Context, profiler *profiling.Profiler, task *runner.Task, container *report.Container,
) (store.ProfileHead, error) {
	latest, err := profiler.Latest(ctx, task)
	if err != nil {
		return latest, err
	}
	if due, reason := profiling.IsDue(task, latest); due {
		container.Notes = append(container.Notes,
			"it would be profiled first ("+reason+"), which may add inferred checks")
	}
	return latest, nil
}

// Report adds each container's profile, and the checks that were inferred from it.
func (profileKind) Report(
	ctx context.Context, q *store.Queries, stored *results.Stored, byID map[int64]*report.Container,
) error {
	checks, err := stored.Checks(ctx, q)
	if err != nil {
		return err
	}
	profileIDs := lists.Map(stored.Units, func(unit store.Unit) int64 { return unit.Summary.ProfileID })
	rows, err := q.ProfilesByID(ctx, profileIDs)
	if err != nil {
		return err
	}
	profiles := make(map[int64]profile.Profile, len(rows))
	for _, row := range rows {
		profiles[row.ID] = row.Profile
	}
	for _, unit := range stored.Units {
		container := byID[unit.ContainerID]
		if container == nil {
			continue
		}
		container.AddProfile(profiles[unit.Summary.ProfileID])
		container.ActiveChecks = int(stored.Containers[unit.ContainerID].ActiveChecks)
		for _, id := range unit.Summary.Inferred {
			if check, exists := checks[id]; exists {
				container.Checks = append(container.Checks, results.Check(check, scan.NotRun(check.Evidence)))
			}
		}
	}
	return nil
}
