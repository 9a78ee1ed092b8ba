package accept

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

func judgesLoads(check store.Check) bool { return check.Spec.Rule == rule.LoadDrift }

// acceptLoad makes the fault that a finding tells of part of its check's baseline, from the load in which it began.
// With accepted false, it takes that back.
func acceptLoad(ctx context.Context, q *store.Queries, finding store.Finding, accepted bool, now time.Time) error {
	history, err := q.LoadHistory(ctx, finding.CheckID)
	if err != nil {
		return err
	}
	history.Accept(finding.Load, accepted)
	return q.SaveLoadHistory(ctx, finding.CheckID, history, now)
}
