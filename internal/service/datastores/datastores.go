// Package datastores registers, finds, edits and removes datastores: the databases, folders and buckets that Assay
// reads.
package datastores

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// Service lists and edits datastores.
type Service struct {
	Store  *store.Store
	Opener *connection.Opener
	Syncer *catalog.Syncer
	Tags   *tags.Service
	Purger *purge.Purger
	// Alerts is told of a removal in its transaction, while the datastore is still there.
	Alerts interface {
		DatastoreRemoved(ctx context.Context, q *store.Queries, datastoreID int64) error
	}
	Now func() time.Time
}

// Datastore is a datastore as people see it.
type Datastore struct {
	store.Datastore
	// Score is nil until a check has been judged.
	Score         *float64        `json:"score"`
	OpenAnomalies int64           `json:"open_anomalies"`
	Tags          []labels.TagUse `json:"tags"`
	// LastScan is how its latest scan ended. It is nil until there is one.
	LastScan *results.Brief `json:"last_scan,omitempty"`
}

// LastScanIncomplete reports whether its latest scan failed, or could not evaluate something.
func (d Datastore) LastScanIncomplete() bool { return d.LastScan != nil && d.LastScan.Incomplete }

// List lists the datastores that the caller may see, by name.
func (s *Service) List(ctx context.Context, search string, page store.Page) (store.Listing[Datastore], error) {
	scope, err := access.Scope(ctx)
	if err != nil {
		return store.Listing[Datastore]{}, err
	}
	listing, err := s.Store.Datastores(ctx, scope, search, page)
	if err != nil {
		return store.Listing[Datastore]{}, err
	}
	views, err := s.views(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

// Get finds a datastore by id.
func (s *Service) Get(ctx context.Context, id int64) (Datastore, error) {
	d, err := access.Datastore(ctx, s.Store.Queries, auth.Viewer, id)
	if err != nil {
		return Datastore{}, err
	}
	return lists.First(s.views(ctx, d))
}

func (s *Service) views(ctx context.Context, list ...store.Datastore) ([]Datastore, error) {
	counts, err := s.Store.AnomalyCounts(ctx)
	if err != nil {
		return nil, err
	}
	index, err := labels.Load(ctx, s.Store.Queries)
	if err != nil {
		return nil, err
	}
	views := make([]Datastore, len(list))
	for i, d := range list {
		open := counts[d.ID][store.Active] + counts[d.ID][store.Acknowledged]
		views[i] = Datastore{Datastore: d, Score: d.Score(), OpenAnomalies: open, Tags: index.OfDatastore(d.ID)}
		last, found, err := s.Store.LastScan(ctx, d.ID)
		if err != nil {
			return nil, err
		}
		if found {
			views[i].LastScan = results.BriefOf(last)
		}
	}
	return views, nil
}

// Test reaches a registered datastore, and counts its containers.
func (s *Service) Test(ctx context.Context, id int64) (containers int, err error) {
	d, err := access.Datastore(ctx, s.Store.Queries, auth.Editor, id)
	if err != nil {
		return 0, err
	}
	return s.Opener.Probe(ctx, d, nil)
}

// Remove forgets a datastore with its checks, anomalies and history. The source is not touched.
func (s *Service) Remove(ctx context.Context, id int64) error {
	return s.Store.Write(ctx, func(q *store.Queries) error {
		d, err := access.Datastore(ctx, q, auth.Admin, id)
		if err != nil {
			return err
		}
		if err := s.Alerts.DatastoreRemoved(ctx, q, id); err != nil {
			return err
		}
		if err := q.DeleteDatastore(ctx, id); err != nil {
			return err
		}
		q.Shred()
		return auth.Audit(ctx, q, "datastore.remove", d.Name, d.Target)
	})
}
