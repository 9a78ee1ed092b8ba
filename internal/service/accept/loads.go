package accept

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

func judgesLoads(check store.Check) bool { return check.Spec.Rule == rule.LoadDrift }

// acceptLoad makes the fault that a finding tells of part of its check's baseline, from the load in which it began.
// The next scan takes that back if the finding is open again.
func acceptLoad(ctx context.Context, q *store.Queries, finding store.Finding, now time.Time) error {
	history, err := q.LoadHistory(ctx, finding.CheckID)
	if err != nil {
		return err
	}
	history.Accept(finding.Load, true)
	return q.SaveLoadHistory(ctx, finding.CheckID, history, now)
}
