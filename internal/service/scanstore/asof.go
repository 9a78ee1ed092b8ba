package scanstore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// A scan with --as-of is either a step of a replay, whose clock moves forward, or a look at another time. What such a
// look finds is hypothetical: it is reported, but changes no anomaly, outcome or history.

// takeHypothetical takes the checks whose verdicts are hypothetical out of the result, and gives them.
func (c Commit) takeHypothetical(ctx context.Context, q *store.Queries) (taken []*containerscan.Check, err error) {
	if c.Request.Settings.AsOf == "" {
		return nil, nil
	}
	var kept []*containerscan.Check
	for _, check := range c.Result.Checks {
		hypothetical, err := c.isHypothetical(ctx, q, check)
		switch {
		case err != nil:
			return nil, err
		case hypothetical:
			taken = append(taken, check)
		default:
			kept = append(kept, check)
		}
	}
	if c.Result.Checks = kept; len(taken) > 0 {
		const note = "the verdict of %s as of %s is only shown: anomalies and the score stay as the last scan left them"
		count := console.Count(len(taken), "check")
		c.Result.Notes = append(c.Result.Notes, fmt.Sprintf(note, count, c.Request.Settings.AsOf))
	}
	return taken, nil
}

func (c Commit) isHypothetical(ctx context.Context, q *store.Queries, check *containerscan.Check) (bool, error) {
	if !check.Spec.ReadsClock() && !series.UsedBy(check.Spec) {
		return false, nil
	}
	open, asOf := c.Request.Past.Checks[check.ID].Open, c.Request.AsOf
	last, err := c.lastClock(ctx, q, check.Check, open)
	if err != nil {
		return false, err
	}
	looksBack := asOf.Before(last) && asOf.Before(c.Now)
	looksAhead := asOf.After(c.Now) && !last.After(c.Now)
	isFailing := len(open) > 0 || check.Outcome == scan.Fail
	switch {
	case check.Loads != nil: // a load is judged by its own time, once the clock has passed it
		return looksBack && slices.ContainsFunc(open, func(f store.Finding) bool {
			return !isComplete(check.Loads.Load(f.Load))
		}), nil
	case check.Spec.Scope() == rule.RowAndTime:
		// An earlier clock puts sound rows in the future, and a later one puts faulty rows in the past.
		return looksBack || looksAhead && isFailing, nil
	}
	return looksBack && isFailing, nil
}

func isComplete(l *load.Load) bool {
	return l != nil && !l.Partial && l.Verdict != load.Filling && l.Verdict != load.Withdrawn
}

// lastClock gives the latest time as of which a check got its outcome or saw an open finding.
// It is zero without either.
func (c Commit) lastClock(
	ctx context.Context, q *store.Queries, check store.Check, open []store.Finding,
) (last time.Time, _ error) {
	onset, err := q.OnsetOf(ctx, check.ID, check.ScannedAt)
	if err != nil {
		return last, err
	}
	scans := map[int64]time.Time{onset.FirstScan: check.ScannedAt}
	for _, finding := range open {
		scans[finding.OperationID] = finding.LastSeen
	}
	for id, clock := range scans {
		op, err := q.Operation(ctx, id)
		if err != nil && !problem.Is(err, problem.NotFound) { // a pruned scan is taken to have had the real clock
			return last, err
		}
		if clock = op.Settings.Clock(clock, c.Request.Target.Zone); clock.After(last) {
			last = clock
		}
	}
	return last, nil
}
