package catalog

import (
	"context"

	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// Narrow excludes at once the containers that a change of a datastore's schemas or globs leaves out, so that schedules
// can warn of it. No scan will look at their anomalies again, so those are discarded.
func (s *Syncer) Narrow(
	ctx context.Context, q *store.Queries, datastoreID int64, before, after store.DatastoreOptions,
) error {
	entries, err := ReadEntries(ctx, q, datastoreID)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.isWithin(before) && !e.isWithin(after) {
			if err := s.exclude(ctx, q, e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Entry) isWithin(options store.DatastoreOptions) bool {
	filter := Filter{Include: options.Include, Exclude: options.Exclude}
	if !e.Outside {
		filter.Schemas = options.Schemas
	}
	return filter.matches(e.Name, e.Definition)
}

func (s *Syncer) exclude(ctx context.Context, q *store.Queries, e *Entry) error {
	if err := reconcile.DiscardAll(ctx, q, e.ID, "its container was excluded from the datastore", s.Now()); err != nil {
		return err
	}
	// Should it come back, an incremental scan must read all of its rows to find the discarded faults again.
	if err := q.SaveStartingPoints(ctx, e.ID, []store.StartingPoint{}); err != nil {
		return err
	}
	if err := q.OutdateAlertMemories(ctx, e.DatastoreID); err != nil {
		return err
	}
	return s.record(ctx, q, e.DatastoreID, e, observation{absent: store.Excluded, outside: e.Outside})
}
