package service

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/store"
)

const (
	// windowWatched is how long the oldest row is watched after a history was seeded. It outlasts a weekend.
	windowWatched = 3 * 24 * time.Hour
	// windowStep is the least time in which a window can be seen to move. Rows that go sooner were lost.
	windowStep = 30 * time.Minute
)

// windowWatch is what a scan saw of the oldest row, for one check.
type windowWatch struct {
	oldest time.Time
	// moved means that old rows go as new ones come, so that the check's seeded growth never happened.
	moved bool
}

// watchWindow drops the seeded histories of a container that turns out to keep only a window of days.
func (c *containerScan) watchWindow(ctx context.Context) error {
	oldestRow := sync.OnceValues(func() (time.Time, error) {
		return infer.Oldest(ctx, profile.Request{Target: c.target, Local: c.site.Local})
	})
	for _, k := range c.checks {
		first, watched := k.firstWatch()
		if !watched || !c.judgesAllTogether() {
			continue
		}
		oldest, err := oldestRow()
		if err != nil && !isLasting(err) { // the check itself reports what is wrong with it
			return err
		}
		elapsed, advance := c.op.AsOf.Sub(first.At), oldest.Sub(first.Oldest)
		if first.Oldest.IsZero() || elapsed < windowStep || advance <= 0 || advance > elapsed+windowWatched {
			k.window.oldest = oldest
			continue
		}
		k.history, k.window.moved = nil, true
		c.unit.Summary.Notes = append(c.unit.Summary.Notes, "old rows go as new ones come, so "+k.Name+" learns its band anew")
	}
	return nil
}

// firstWatch gives the first measurement that noted the oldest row, if any, and whether this scan is to note it too.
func (k *checkScan) firstWatch() (first store.Measurement, watched bool) {
	if len(k.history) == 0 || !infer.AssumesRowsStay(k.Spec) {
		return first, false
	}
	at := slices.IndexFunc(k.history, func(m store.Measurement) bool { return !m.Oldest.IsZero() })
	if at < 0 { // it was seeded by this scan, or when it was inferred
		return first, len(k.measured) > 0 || k.ScannedAt.IsZero()
	}
	return k.history[at], k.history[len(k.history)-1].At.Sub(k.history[at].At) < windowWatched
}

// commitWindow must come before the check's new measurements are stored.
func (k *checkScan) commitWindow(ctx context.Context, q *store.Queries) error {
	if k.window.moved {
		return q.DeleteMeasurements(ctx, k.ID)
	}
	if len(k.measured) > 0 {
		k.measured[len(k.measured)-1].Oldest = k.window.oldest
	}
	return nil
}
