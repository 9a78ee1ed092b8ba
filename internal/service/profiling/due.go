package profiling

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

const incomplete = "its last profile was incomplete"

// Decide says whether the task's open container is to be profiled, and records the reason in its unit. This is
// Smart Scan. With alwaysProbe, a container that was too small to infer from is counted again even if its change
// signal has not moved. That suits a scan, which queries the container anyway, since a signal can lag.
func (p *Profiler) Decide(
	ctx context.Context, task *runner.Task, last store.ProfileHead, alwaysProbe bool,
) (due bool, err error) {
	summary, settings, session := &task.Unit.Summary, task.Run.Operation.Settings, task.Session
	if summary.Profiled { // an earlier attempt at this unit did it
		return false, nil
	}
	due, reason := IsDue(task, last)
	moved, unknown := compareSignals(last, session.Target.Container)
	wasTooSmall := settings.Profile == operation.ProfileSmart && last.Records < infer.MinRows
	if !due && wasTooSmall && (alwaysProbe || moved || unknown) {
		rows, err := session.Target.CountUpTo(ctx, session.ProfileRequest().Files, infer.MinRows)
		if err != nil && !problem.IsPermanent(err) {
			return false, err
		}
		if rows == infer.MinRows {
			due, reason = true, "it was too small to infer from, and has grown"
		}
	}
	if !due && last.Basis.Flawed && settings.Profile == operation.ProfileSmart {
		if due, err = p.retryFailedFields(ctx, task); err != nil {
			return false, err
		}
		if due {
			reason = incomplete
		}
	}
	if !due && last.Basis.Deferred &&
		settings.Profile == operation.ProfileSmart && settings.Infer != operation.InferOff {
		deferred, err := p.mustDeferInference(ctx, task)
		if err != nil {
			return false, err
		}
		if !deferred {
			due, reason = true, "its changed schema is as expected now"
		}
	}
	summary.ProfileReason = reason
	if !due {
		summary.ProfileID, summary.Stale = last.ID, moved
		if settings.Profile == operation.ProfileSmart {
			summary.SavedSeconds = last.Seconds
		}
	}
	return due, nil
}

// IsDue is the part of Decide that needs no query.
func IsDue(task *runner.Task, last store.ProfileHead) (due bool, reason string) {
	settings, definition := task.Run.Operation.Settings, task.Session.Target.Container
	moved, unknown := compareSignals(last, definition)
	switch {
	case settings.Profile == operation.ProfileOff:
		return false, report.ProfilingOff
	case settings.Profile == operation.ProfileFull:
		return true, "a full profile was asked for"
	case last.ID == 0 && settings.Type == operation.Scan && isWatchedView(task.Session.Container):
		return false, watchedView
	case last.ID == 0:
		return true, "new"
	case last.Basis.Shape != task.Session.Container.Shape || last.Basis.SchemaTime != definition.SchemaTime:
		return true, "schema changed"
	case last.Basis.Flawed && settings.Type != operation.Scan:
		return true, incomplete
	case settings.Infer == string(infer.Thorough) && last.Basis.Infer != settings.Infer:
		return true, "thorough inference has not run on it"
	case settings.RefreshStale && moved:
		return true, "data changed"
	case settings.RefreshStale && unknown:
		return true, "its source does not say whether the data changed"
	}
	return false, "schema unchanged"
}

// compareSignals reports whether the source says that the data has changed since the profile, or does not say.
func compareSignals(last store.ProfileHead, definition schema.Container) (moved, unknown bool) {
	before, now := last.Basis.DataSignal, definition.DataSignal
	unknown = before == "" || now == ""
	return !unknown && before != now, unknown
}
