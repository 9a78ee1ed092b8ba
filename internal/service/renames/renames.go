// Package renames keeps schedules pointing at a tag or a check that gets a new name. It is apart from package
// schedules, which depends on the packages that call it.
package renames

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/store"
)

// Tag gives a tag its new name in every schedule that selects by it.
func Tag(ctx context.Context, q *store.Queries, from, to string) error {
	if from == to {
		return nil
	}
	schedules, err := q.Schedules(ctx, store.Scope{All: true})
	if err != nil {
		return err
	}
	for _, schedule := range schedules {
		if !lists.ContainsFold(schedule.Settings.Tags, from) {
			continue
		}
		for i, name := range schedule.Settings.Tags {
			if strings.EqualFold(name, from) {
				schedule.Settings.Tags[i] = to
			}
		}
		if err := q.SaveSchedule(ctx, schedule); err != nil {
			return err
		}
	}
	return nil
}

// Check gives a check of the container its new name in every schedule that picks it. The check must have been saved.
func Check(ctx context.Context, q *store.Queries, container store.Container, from, to string) error {
	schedules, err := q.Schedules(ctx, store.Scope{DatastoreIDs: []int64{container.DatastoreID}})
	if err != nil {
		return err
	}
	for _, schedule := range schedules {
		picks := slices.Clone(schedule.Settings.Checks)
		for i, pick := range picks {
			if refersTo(pick, schedule.Settings, container, from) {
				picks[i] = operation.CheckRef(container.Name, to)
			}
		}
		if lists.ContainsFold(picks, from) {
			if picks, err = renameBare(ctx, q, picks, container, from, to); err != nil {
				return err
			}
		}
		if slices.Equal(picks, schedule.Settings.Checks) {
			continue
		}
		schedule.Settings.Checks = picks
		if err := q.SaveSchedule(ctx, schedule); err != nil {
			return err
		}
	}
	return nil
}

// refersTo reports whether a pick names this container's check. Its table may lack the schedule's first schema.
func refersTo(pick string, settings operation.Settings, container store.Container, check string) bool {
	ref := operation.CheckRef(container.Name, check)
	return strings.EqualFold(pick, ref) ||
		len(settings.Schemas) > 0 && strings.EqualFold(settings.Schemas[0]+"."+pick, ref)
}

// renameBare follows a check that is picked by its name alone. That name stays while other containers use it.
func renameBare(
	ctx context.Context, q *store.Queries, picks []string, container store.Container, from, to string,
) ([]string, error) {
	checks, err := q.ChecksOf(ctx, container.DatastoreID)
	inUse := slices.ContainsFunc(checks, func(check store.Check) bool {
		return check.Status != store.CheckArchived && strings.EqualFold(check.Name, from)
	})
	if !inUse {
		picks = slices.DeleteFunc(picks, func(pick string) bool { return strings.EqualFold(pick, from) })
	}
	return append(picks, operation.CheckRef(container.Name, to)), err
}
