package scanstore

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/store"
)

// pastLoads reads what a load_drift check remembers. Other checks have nothing.
func pastLoads(ctx context.Context, q *store.Queries, check store.Check) (past containerscan.LoadPast, err error) {
	if check.Spec.Rule != rule.LoadDrift {
		return past, nil
	}
	if past.History, err = q.LoadHistory(ctx, check.ID); err != nil {
		return past, err
	}
	past.Invalid, err = q.FindingsOfCheck(ctx, check.ID, store.Invalid)
	return past, err
}

// saveLoads stores the histories of the load_drift checks that were evaluated.
func (c Commit) saveLoads(ctx context.Context, q *store.Queries) error {
	for _, check := range c.Result.Checks {
		if check.Loads == nil {
			continue
		}
		if err := q.SaveLoadHistory(ctx, check.ID, check.Loads, c.Now); err != nil {
			return err
		}
	}
	return nil
}
