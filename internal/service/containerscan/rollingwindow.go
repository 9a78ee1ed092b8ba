package containerscan

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/store"
)

// A seeded history assumes that rows stay, so it shows a table that grows. A table that keeps only its last days
// never grew. To tell the two apart, the first scans after seeding watch whether the oldest row moves on.
const (
	// watchDuration is how long the oldest row is watched. It outlasts a weekend.
	watchDuration = 3 * 24 * time.Hour
	// minWindowStep is the least time in which a window can be seen to move. Rows that go sooner were lost.
	minWindowStep = 30 * time.Minute
)

// detectRollingWindow drops the seeded histories of a container that turns out to keep only a window of days.
func (s *scanner) detectRollingWindow(ctx context.Context) error {
	if !s.judgesAllTogether() {
		return nil
	}
	oldestRow := sync.OnceValues(func() (time.Time, error) { return infer.Oldest(ctx, s.profileRequest()) })
	for _, check := range s.result.Checks {
		first, watched := check.firstWatched()
		if !watched {
			continue
		}
		oldest, err := oldestRow()
		if err != nil && !problem.IsPermanent(err) { // the check itself reports what is wrong with it
			return err
		}
		elapsed, moved := s.AsOf.Sub(first.At), oldest.Sub(first.Oldest)
		if first.Oldest.IsZero() || elapsed < minWindowStep || moved <= 0 || moved > elapsed+watchDuration {
			check.oldestRow = oldest
			continue
		}
		check.history, check.ResetHistory = nil, true
		s.result.Notes = append(s.result.Notes, "old rows go as new ones come, so "+check.Name+" learns its band anew")
	}
	return nil
}

// firstWatched gives the first measurement that noted the oldest row, if any, and whether this scan notes it too.
func (c *Check) firstWatched() (first store.Measurement, watched bool) {
	if len(c.history) == 0 || !infer.AssumesRowsStay(c.Spec) {
		return first, false
	}
	i := slices.IndexFunc(c.history, func(m store.Measurement) bool { return !m.Oldest.IsZero() })
	if i < 0 { // it was seeded by this scan, or when it was inferred
		return first, len(c.Measurements) > 0 || c.ScannedAt.IsZero()
	}
	first, last := c.history[i], c.history[len(c.history)-1]
	return first, last.At.Sub(first.At) < watchDuration
}
