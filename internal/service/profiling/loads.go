package profiling

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// savePlan gives a load_drift check that has just been inferred its plan, so that its first scan needs no profile.
func savePlan(
	ctx context.Context, q *store.Queries, added []store.Check, plan *load.Plan, gate *mask.Gate, now time.Time,
) error {
	i := slices.IndexFunc(added, func(check store.Check) bool { return check.Spec.Rule == rule.LoadDrift })
	if i < 0 || plan == nil {
		return nil
	}
	history := &load.History{Plan: *plan}
	history.Purge(gate)
	return q.SaveLoadHistory(ctx, added[i].ID, history, now)
}
