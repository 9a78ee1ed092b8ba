package incidents

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// Extents gives those of incidents that the caller may see.
func (s *Service) Extents(ctx context.Context, list ...Incident) (anomalies.Extents, error) {
	if _, err := access.Scope(ctx); err != nil {
		return nil, err
	}
	return s.extents(ctx, s.Store.Queries, list...)
}

// extents covers an incident's anomalies, its failing checks and their numbers of rows.
func (s *Service) extents(ctx context.Context, q *store.Queries, list ...Incident) (anomalies.Extents, error) {
	var open []int64
	for _, incident := range list {
		if incident.IsOpen {
			open = append(open, incident.ID)
		}
	}
	failures, err := q.IncidentFailures(ctx, open)
	covered := map[int64][]string{}
	for _, f := range failures {
		if f.IsOpen {
			covered[f.IncidentID] = append(covered[f.IncidentID], fmt.Sprint(f.ContainerID, f.CheckID, f.Failing))
		}
	}
	extents := anomalies.Extents{}
	for _, incident := range list {
		extents[incident.ID] = series.Digest(s.Anomalies.Box, incident.Anomalies, covered[incident.ID])
	}
	return extents, err
}

// verifyExtent refuses to close an open incident that has changed since it was shown.
func (s *Service) verifyExtent(ctx context.Context, q *store.Queries, incident store.Incident, t IncidentTriage) error {
	if !incident.IsOpen || t.Status == "" || t.Status.IsOpen() || t.Shown[incident.ID] == "" {
		return nil
	}
	view, err := lists.First(Views(ctx, q, s.Now(), incident))
	if err != nil {
		return err
	}
	now, err := s.extents(ctx, q, view)
	if err != nil {
		return err
	}
	return t.Shown.Verify("incident", incident.ID, now)
}
