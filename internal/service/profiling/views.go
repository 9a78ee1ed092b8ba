package profiling

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/viewlogic"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// watchedView is why a view that has the checks of its logic is not profiled.
const watchedView = "a view, checked for its own logic"

func isWatchedView(view store.Container) bool {
	return view.LastProfile.Logic != "" && view.LastProfile.Shape == view.Shape
}

// ReliesOnInputs reports whether a scan leaves the task's view unprofiled, since what it reads is profiled. A view
// that has a profile of its own keeps to that.
func ReliesOnInputs(task *runner.Task, last store.ProfileHead, inputs Inputs) bool {
	view := task.Session.Container
	if view.Kind != schema.View || last.ID != 0 || task.Run.Operation.Settings.Profile != operation.ProfileSmart {
		return false
	}
	if len(inputs) == 0 { // it has its checks from an earlier scan
		return isWatchedView(view)
	}
	return !slices.ContainsFunc(inputs, func(in input) bool { return in.stored.LastProfile.At.IsZero() })
}

// WatchView gives the task's open view the checks of its own logic, unless it has them. It returns the field that
// they know to identify its records, if any.
func (p *Profiler) WatchView(ctx context.Context, task *runner.Task, inputs Inputs) (key []string, err error) {
	view, summary := task.Session.Container, &task.Unit.Summary
	summary.ProfileReason = watchedView
	if len(inputs) > 0 {
		names := lists.Map(inputs, func(in input) string { return in.stored.Name })
		summary.ProfileReason = "a view of " + strings.Join(names, ", ")
	}
	logic, mark := logicOf(task.Session.Target.Container), view.LastProfile
	wasTooSmall := view.Records == nil || *view.Records < infer.MinRows
	if len(inputs) > 0 && (mark.Logic != logic || mark.Shape != view.Shape || wasTooSmall) {
		if err := p.inferViewLogic(ctx, task, inputs, logic); err != nil {
			return nil, err
		}
	}
	return p.inferredKey(ctx, view.ID)
}

// logicOf is a digest of what the catalog says of a view's definition.
func logicOf(view schema.Container) string {
	encoded, _ := json.Marshal(view.Lineage) // plain structs always encode
	return fmt.Sprintf("%.8x", sha256.Sum256(append(encoded, view.SchemaTime...)))
}

func (p *Profiler) inferredKey(ctx context.Context, containerID int64) ([]string, error) {
	checks, err := p.Store.ChecksOn(ctx, containerID)
	for _, check := range checks {
		if check.Origin == store.Inferred && check.Spec.Rule == "unique" && check.Spec.Filter == "" {
			return check.Spec.Judged(), nil
		}
	}
	return nil, err
}

func (p *Profiler) inferViewLogic(ctx context.Context, task *runner.Task, inputs Inputs, logic string) error {
	session, view := task.Session, task.Session.Container
	var inferred viewlogic.Result
	if task.Run.Operation.Settings.Infer != operation.InferOff {
		if deferred, err := p.mustDeferInference(ctx, task); err != nil || deferred {
			task.Unit.Summary.Notes = append(task.Unit.Summary.Notes, inferenceDeferred)
			return err
		}
		task.Progress(operation.Inferring, "")
		memoize(&session.Target)
		request, err := p.viewRequest(ctx, task, inputs)
		if err != nil {
			return err
		}
		request.Redefined = view.LastProfile.Shape == view.Shape && view.LastProfile.Logic != logic
		if inferred, err = viewlogic.Infer(ctx, request); err != nil {
			return err
		}
	}
	return p.Store.Write(ctx, func(q *store.Queries) error {
		added, err := p.addChecks(ctx, q, view, inferred.Proposals)
		if err != nil {
			return err
		}
		summary := &task.Unit.Summary
		for i, check := range added {
			summary.Inferred = append(summary.Inferred, check.ID)
			history := series.Measurements(check.ID, series.ID(p.Box, check.Spec, nil), inferred.Proposals[i].History)
			if err := q.AddMeasurements(ctx, history); err != nil {
				return err
			}
		}
		if err := q.MarkViewLogic(ctx, view, logic, inferred.Rows, p.Now()); err != nil {
			return err
		}
		summary.ContainerStatus = string(store.Available)
		return task.SaveUnit(ctx, q)
	})
}

func (p *Profiler) viewRequest(ctx context.Context, task *runner.Task, inputs Inputs) (viewlogic.Request, error) {
	request := viewlogic.Request{View: task.Session.ProfileRequest(), Now: task.AsOf()}
	existing, err := p.Store.ChecksOn(ctx, task.Unit.ContainerID)
	if err != nil {
		return request, err
	}
	request.Existing = lists.Map(existing, func(check store.Check) rule.Spec { return check.Spec })
	for _, in := range inputs {
		described, err := p.describeInput(ctx, in)
		if err != nil {
			return request, err
		}
		request.Inputs = append(request.Inputs, described)
	}
	return request, nil
}

func (p *Profiler) describeInput(ctx context.Context, in input) (viewlogic.Input, error) {
	described := viewlogic.Input{Container: in.definition, Key: in.definition.PrimaryKey}
	if in.stored.Records != nil {
		described.Rows = *in.stored.Records
	}
	latest, _, err := p.Store.LatestProfile(ctx, in.stored.ID)
	if err != nil {
		return described, err
	}
	for _, field := range latest.Profile.Fields {
		if field.Nulls == 0 && field.Error == "" {
			described.Complete = append(described.Complete, field.Name)
		}
	}
	if len(described.Key) == 0 {
		described.Key, err = p.inferredKey(ctx, in.stored.ID)
	}
	return described, err
}
