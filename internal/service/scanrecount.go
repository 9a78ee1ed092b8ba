package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// recount keeps roll-ups exact where an incremental read cannot tell which of its failing rows are new: in a file
// that has changed, or when rows have come late. Those checks share one count over the whole container.
func (c *containerScan) recount(ctx context.Context, p pass, request scan.Request, readings []reading) error {
	if settings := c.op.Settings; !settings.Incremental || settings.Limit > 0 || p.alone != nil || c.isTooLargeToCount() {
		return nil
	}
	request.Checks, request.Examples, request.Also, request.Progress = nil, 0, nil, nil
	var unsure []*reconcile.Part
	shifted := map[*increment.Point]bool{} // checks that share a window share its next point
	for _, each := range readings {
		part := &each.parts[len(each.parts)-1]
		if part.Repeated == 0 || part.Reread || !slices.ContainsFunc(each.open, func(f store.Finding) bool { return f.Kind == store.RollUp }) {
			continue
		}
		if _, known := shifted[each.next]; !known && !each.window.Overlaps {
			var err error
			if shifted[each.next], err = each.window.Shifted(ctx); err != nil {
				return err
			}
		}
		if part.Exact = !each.window.Overlaps && !shifted[each.next]; !part.Exact {
			each.window.Whole = true
			request.Checks, unsure = append(request.Checks, scan.Check{Name: each.Name, Spec: each.Spec, Open: c.toLookUp(each, p)}), append(unsure, part)
		}
	}
	if len(unsure) == 0 {
		return nil
	}
	result, err := scan.Run(ctx, request)
	for i, verdict := range result.Checks {
		if verdict.Failing != nil && len(result.Damage.Files) == 0 {
			unsure[i].Recount = &verdict
		}
	}
	return err
}

func (c *containerScan) isTooLargeToCount() bool {
	size := cmp.Or(c.target.Container.EstimatedRows, c.container.Records)
	return size != nil && *size > c.site.Datastore.Options.EstimateAbove
}
