// Package retention deletes old operations, results and closed anomalies.
package retention

import (
	"context"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Service sets how long history is kept, and deletes what is older.
type Service struct {
	Store *store.Store
	Now   func() time.Time
}

// DefaultRetentionDays keeps a little more than a year, so that a day can be held against the same one last year.
const DefaultRetentionDays = 400

const (
	retentionSetting = "retention_days"
	// prunedSetting holds the day of the last pruning.
	prunedSetting = "pruned_on"
)

// Pruned counts what a pruning deleted.
type Pruned struct {
	Operations int64 `json:"operations"`
	Anomalies  int64 `json:"anomalies"`
}

// Days gives the number of days for which history is kept. 0 means for ever.
func (s *Service) Days(ctx context.Context) (days int, err error) {
	if err := auth.RequireAny(ctx, auth.Viewer); err != nil {
		return 0, err
	}
	return s.days(ctx)
}

func (s *Service) days(ctx context.Context) (days int, err error) {
	stored, err := s.Store.Setting(ctx, retentionSetting)
	if err != nil || stored == "" {
		return DefaultRetentionDays, err
	}
	return strconv.Atoi(stored)
}

// SetDays sets the number of days for which history is kept. 0 means for ever.
func (s *Service) SetDays(ctx context.Context, days int) error {
	const maxDays = 36_500
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	if days < 0 || days > maxDays {
		return problem.New(problem.Invalid, "history cannot be kept for %d days", days).
			WithCure("give from 1 to %d, or 0 for ever", maxDays)
	}
	return s.Store.Write(ctx, func(q *store.Queries) error {
		if err := q.SetSetting(ctx, retentionSetting, strconv.Itoa(days)); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "state.retention", strconv.Itoa(days)+" days", "")
	})
}

// Prune deletes the history that is older than the retention now, rather than at the day's first operation.
func (s *Service) Prune(ctx context.Context) (Pruned, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return Pruned{}, err
	}
	return s.prune(ctx)
}

// PruneDaily prunes unless that has been done today.
func (s *Service) PruneDaily(ctx context.Context) error {
	today := s.Now().UTC().Format(time.DateOnly)
	last, err := s.Store.Setting(ctx, prunedSetting)
	if err != nil || last == today {
		return err
	}
	if last != "" { // a new state has no history
		if _, err := s.prune(ctx); err != nil {
			return err
		}
	}
	return s.Store.Write(ctx, func(q *store.Queries) error { return q.SetSetting(ctx, prunedSetting, today) })
}

func (s *Service) prune(ctx context.Context) (pruned Pruned, err error) {
	const batch = 500 // other writers get a turn between batches
	days, err := s.days(ctx)
	if err != nil || days == 0 {
		return pruned, err
	}
	before := s.Now().AddDate(0, 0, -days)
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		pruners := []func(context.Context, time.Time) error{
			q.PruneProfiles, q.PruneMeasurements, q.PrunePartials, q.PruneLoads, q.PruneLogs,
		}
		for _, prune := range pruners {
			if err := prune(ctx, before); err != nil {
				return err
			}
		}
		pruned.Operations, err = q.PruneOperations(ctx, before)
		return err
	})
	for deleted := batch; err == nil && deleted == batch; pruned.Anomalies += int64(deleted) {
		err = s.Store.Write(ctx, func(q *store.Queries) (err error) {
			deleted, err = q.PruneAnomalies(ctx, before, batch)
			return err
		})
	}
	return pruned, err
}
