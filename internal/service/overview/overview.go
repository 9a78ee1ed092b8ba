// Package overview sums up what needs attention in the workspace.
package overview

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/store"
)

// Service builds the overview from the other services' listings.
type Service struct {
	Store      *store.Store
	Datastores *datastores.Service
	Containers *containers.Service
	Checks     *checks.Service
	Anomalies  *anomalies.Service
	Incidents  *incidents.Service
	Now        func() time.Time
}

// TrendDays is how far back a score's trend goes by default.
const TrendDays = 30

// Overview is what needs attention now, in the datastores that the caller may see.
type Overview struct {
	store.Health
	Score *float64 `json:"score"`
	// Incidents are the newest open ones that are not snoozed.
	Incidents  store.Listing[incidents.Incident] `json:"incidents"`
	Anomalies  map[store.AnomalyStatus]int64     `json:"anomalies"`
	Datastores []DatastoreTrend                  `json:"datastores"`
	// Troubled are the containers with the lowest scores. TroubledTotal counts all that have something wrong.
	Troubled      []ContainerTrend `json:"troubled_containers"`
	TroubledTotal int64            `json:"-"`
	// Unreadable are containers that are unloadable or inaccessible.
	Unreadable store.Listing[containers.Container] `json:"unreadable_containers"`
	// Errors are active checks that could not be evaluated; Erroring counts them.
	Errors []checks.Check `json:"erroring_checks"`
	// Newest are the newest active anomalies.
	Newest []anomalies.Anomaly `json:"newest_anomalies"`
}

// Incomplete lists the datastores whose latest scan failed, or could not evaluate something.
func (o Overview) Incomplete() []DatastoreTrend {
	return slices.DeleteFunc(slices.Clone(o.Datastores), func(d DatastoreTrend) bool { return !d.LastScanIncomplete() })
}

// DatastoreTrend is a datastore with its score of each of the last days.
type DatastoreTrend struct {
	datastores.Datastore
	Trend []store.ScorePoint `json:"trend"`
}

// ContainerTrend is a container with its score of each of the last days.
type ContainerTrend struct {
	containers.Container
	Trend []store.ScorePoint `json:"trend"`
}

// Get reads only roll-ups and the first rows of indexes, so its cost does not grow with the workspace.
func (s *Service) Get(ctx context.Context) (Overview, error) {
	o := Overview{
		Anomalies:  map[store.AnomalyStatus]int64{},
		Datastores: []DatastoreTrend{},
		Troubled:   []ContainerTrend{},
	}
	if err := s.sumDatastores(ctx, &o); err != nil {
		return Overview{}, err
	}
	few := store.Page{Limit: 8}
	troubled, err := s.Containers.List(ctx, store.ContainerFilter{Troubled: true}, few)
	if err != nil {
		return Overview{}, err
	}
	o.TroubledTotal = troubled.Total
	for _, c := range troubled.Items {
		trend, err := s.Store.Trend(ctx, c.DatastoreID, c.ID, s.Now(), TrendDays)
		if err != nil {
			return Overview{}, err
		}
		o.Troubled = append(o.Troubled, ContainerTrend{c, trend})
	}
	unreadable := store.ContainerFilter{Statuses: []store.ContainerStatus{store.Unloadable, store.Inaccessible}}
	o.Unreadable, err = s.Containers.List(ctx, unreadable, few)
	if err != nil {
		return Overview{}, err
	}
	if o.Incidents, err = s.Incidents.List(ctx, store.IncidentFilter{Statuses: store.OpenStatuses()}, few); err != nil {
		return Overview{}, err
	}
	activeInError := store.CheckFilter{Statuses: []store.CheckStatus{store.CheckActive}, Outcome: scan.Error}
	erroring, err := s.Checks.List(ctx, activeInError, few)
	if err != nil {
		return Overview{}, err
	}
	newest, err := s.Anomalies.List(ctx, store.AnomalyFilter{Statuses: []store.AnomalyStatus{store.Active}}, few)
	o.Errors, o.Newest = erroring.Items, newest.Items
	return o, err
}

func (s *Service) sumDatastores(ctx context.Context, o *Overview) error {
	listed, err := s.Datastores.List(ctx, "", store.Page{})
	if err != nil {
		return err
	}
	counts, err := s.Store.AnomalyCounts(ctx)
	if err != nil {
		return err
	}
	for _, d := range listed.Items {
		trend, err := s.Store.Trend(ctx, d.ID, 0, s.Now(), TrendDays)
		if err != nil {
			return err
		}
		o.Datastores, o.Health = append(o.Datastores, DatastoreTrend{d, trend}), o.Plus(d.Health, 1)
		for _, status := range store.AnomalyStatuses() {
			o.Anomalies[status] += counts[d.ID][status]
		}
	}
	o.Score = o.Health.Score()
	return nil
}

// Trend gives the score of each of the last days, for a container or, where containerID is 0, for its datastore.
func (s *Service) Trend(ctx context.Context, datastoreID, containerID int64, days int) ([]store.ScorePoint, error) {
	const maxDays = 731
	if _, err := access.Datastore(ctx, s.Store.Queries, auth.Viewer, datastoreID); err != nil {
		return nil, err
	}
	if days < 1 || days > maxDays {
		return nil, problem.New(problem.Invalid, "a trend cannot be %d days long", days).
			WithCure("ask for 1 to %d", maxDays)
	}
	return s.Store.Trend(ctx, datastoreID, containerID, s.Now(), days)
}
