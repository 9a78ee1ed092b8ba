package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Warnings says which of the caller's schedules, and which alerts, no longer do all that they were made for.
func (w *Workspace) Warnings(ctx context.Context) ([]string, error) {
	schedules, err := w.Schedules.List(ctx, 0)
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, schedule := range schedules {
		for _, warning := range schedule.Warnings {
			warnings = append(warnings, fmt.Sprintf("In the schedule %s of %s, %s.",
				schedule.Name, schedule.Datastore, warning))
		}
	}
	ofAlerts, err := w.Alerts.Warnings(ctx)
	return append(warnings, ofAlerts...), err
}

// WatchWarnings is called before a change. The function that it returns gives the warnings that are new since.
// Warnings that cannot be read are left out, so that they never hold up the change.
func WatchWarnings(ctx context.Context, w *Workspace) func() []string {
	before, _ := w.Warnings(ctx)
	return func() []string {
		after, _ := w.Warnings(ctx)
		return slices.DeleteFunc(after, func(warning string) bool { return slices.Contains(before, warning) })
	}
}

// TagDependents names the schedules and alerts that select by a tag.
func (w *Workspace) TagDependents(ctx context.Context, tag store.Tag) (names []string, err error) {
	if err := auth.Require(ctx, auth.Editor, auth.Workspace); err != nil {
		return nil, err
	}
	schedules, err := w.Schedules.List(ctx, 0)
	if err != nil {
		return nil, err
	}
	for _, schedule := range schedules {
		if lists.ContainsFold(schedule.Settings.Tags, tag.Name) {
			names = append(names, fmt.Sprintf("the schedule %s of %s", schedule.Name, schedule.Datastore))
		}
	}
	alerts, err := w.store.Alerts(ctx)
	for _, alert := range alerts {
		if slices.Contains(alert.TagIDs, tag.ID) {
			names = append(names, "the alert "+alert.Name)
		}
	}
	return names, err
}
