package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// Loads is all that a scan saw through a load_drift check. Each fault has a finding of its own, known by the load in
// which it began.
type Loads struct {
	History *load.History
	// Failing has a verdict for each fault of the newest loads.
	Failing []scan.CheckResult
	// Closes allows Auto Resolve.
	Closes bool
}

func (a *account) settleLoads(ctx context.Context) (Standing, error) {
	for _, verdict := range a.Loads.Failing {
		finding, err := a.loadFinding(ctx, verdict.Load)
		if err != nil {
			return Standing{}, err
		}
		finding.Message, finding.Severity = verdict.Message, verdict.Severity
		finding.Examples = a.bounded(verdict.Examples)
		if err := a.sight(ctx, finding, Part{Result: verdict}); err != nil {
			return Standing{}, err
		}
	}
	var standing Standing
	for _, finding := range a.open[a.Check.ID] {
		reason, unmended := a.whyLoadFaultIsGone(*finding)
		switch {
		case a.seen[finding]:
		case reason != "" && a.Loads.Closes:
			event := store.AnomalyEvent{
				Kind: store.EventStatus, Check: a.Check.Name, Status: store.Resolved,
				Text: reason, Unmended: unmended,
			}
			if err := a.save(ctx, finding, event); err != nil {
				return Standing{}, err
			}
		case reason == "" && finding.Status == store.Active:
			standing.Lingering = append(standing.Lingering, *finding)
		}
	}
	return standing, nil
}

// LoadDigest is the identity of the finding on the fault that began in a load.
func LoadDigest(checkID int64, since string) string { return fmt.Sprintf("load:%d:%s", checkID, since) }

// loadFinding gives the finding of the fault that began in a load, which is new unless one is stored.
func (a *account) loadFinding(ctx context.Context, since string) (*store.Finding, error) {
	digest := LoadDigest(a.Check.ID, since)
	if open := a.findings[findingKey{a.Check.ID, digest}]; open != nil {
		return open, nil
	}
	closed, err := a.q.FindingsByDigest(ctx, a.Container.ID, []string{digest})
	if err != nil || len(closed) == 0 {
		return &store.Finding{Kind: store.Shape, Digest: digest}, err
	}
	return &closed[0], nil
}

// whyLoadFaultIsGone is closingReason for the fault that began in a load. It gives "" if that still stands.
func (a *account) whyLoadFaultIsGone(finding store.Finding) (reason string, unmended bool) {
	history := a.Loads.History
	began := history.Load(finding.Load)
	switch {
	case slices.ContainsFunc(history.Standing(), func(s load.Standing) bool { return s.Since == finding.Load }):
		return "", false
	case began == nil:
		return "its load is gone, or the loads are now cut in another way", true
	case began.Verdict == load.Odd:
		return "", false
	case began.Verdict == load.Withdrawn:
		return "its load was withdrawn or replaced", false
	case a.checkChangedSince(finding):
		return checkChanged, true
	}
	return "a scan found its load mended", false
}
