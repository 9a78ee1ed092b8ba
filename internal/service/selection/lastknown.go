package selection

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/store"
)

// LastKnown gives the containers that resolved settings select in the catalog of the last Sync. Settings that
// make no sense there select none.
func LastKnown(
	ctx context.Context, q *store.Queries, datastoreID int64, settings operation.Settings,
) ([]*catalog.Entry, error) {
	selector, err := storedSelector(ctx, q, datastoreID, settings)
	if err != nil {
		return nil, err
	}
	selected, err := selector.Select(ctx, q)
	if problem.IsPermanent(err) {
		return nil, nil
	}
	return selected, err
}

// Missing says which of the tables, tags and checks that a schedule's settings name would be left out of its next run.
func Missing(ctx context.Context, q *store.Queries, datastoreID int64, settings operation.Settings) ([]string, error) {
	if settings.Select == operation.All && settings.Checks == nil && len(settings.Include) == 0 {
		return nil, nil
	}
	settings.File = "" // only a Sync can tell of a new file
	selector, err := storedSelector(ctx, q, datastoreID, settings)
	if err != nil || selector.Datastore.SyncedAt.IsZero() {
		return nil, err
	}
	selected, err := selector.Select(ctx, q)
	if problem.IsPermanent(err) {
		return append(selector.Notes, err.Error()), nil
	}
	// Tables in the schedule's own schemas are listed only while it runs.
	if err == nil && len(selected)+len(selector.Notes)+len(settings.Schemas) == 0 {
		return []string{"no container is selected: none of the datastore's fits its globs"}, nil
	}
	return selector.Notes, err
}

// ValidateThreshold refuses a threshold that does not suit one of the selected containers as it was last seen.
func (s *Service) ValidateThreshold(ctx context.Context, datastoreID int64, settings operation.Settings) error {
	if settings.Since == "" {
		return nil
	}
	selected, err := LastKnown(ctx, s.Store.Queries, datastoreID, settings)
	if err != nil {
		return err
	}
	for _, entry := range selected {
		if len(entry.Definition.Fields) == 0 || entry.Cause != "" { // its identifier is not known
			continue
		}
		if err := increment.ValidateThresholdOn(settings.Since, entry.Definition, entry.Identifier); err != nil {
			return err
		}
	}
	return nil
}

func storedSelector(
	ctx context.Context, q *store.Queries, datastoreID int64, settings operation.Settings,
) (*Selector, error) {
	datastore, err := q.Datastore(ctx, datastoreID)
	if err != nil {
		return nil, err
	}
	entries, err := catalog.ReadEntries(ctx, q, datastoreID)
	known := catalog.New(entries, catalog.FilterOf(settings))
	return &Selector{Datastore: datastore, Settings: settings, Catalog: known, IgnoreMissing: true}, err
}
