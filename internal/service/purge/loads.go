package purge

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// purgeLoads drops the figures of masked fields from a load_drift check's history. It reports whether the field
// that names the loads is masked, so that all their names have to go.
func purgeLoads(ctx context.Context, q *store.Queries, check store.Check, gate *mask.Gate, now time.Time) (namesMasked bool, err error) {
	if check.Spec.Rule != rule.LoadDrift {
		return false, nil
	}
	history, err := q.LoadHistory(ctx, check.ID)
	if err != nil || history.Plan.Kind == "" {
		return false, err
	}
	namesMasked = history.Plan.By != "" && gate.Masked(history.Plan.By)
	history.Purge(gate)
	q.Rebuild()
	return namesMasked, q.SaveLoadHistory(ctx, check.ID, history, now)
}

// forLocus gives the purger for a result that lies in a load or segment, and what may stay of its locus. A load
// check tells of the fields that moved, whichever fields it names.
func (p checkPurger) forLocus(locus load.Locus, fields []string) (checkPurger, load.Locus) {
	reveals := locus.Reveals(p.gate) || p.loadNamesMasked
	if p.check.Spec.Rule == rule.LoadDrift {
		p.exposed = p.exposed || reveals || slices.ContainsFunc(fields, p.gate.Masked)
	}
	switch {
	case p.loadNamesMasked:
		return p, load.Locus{}
	case reveals:
		return p, load.Locus{Load: locus.Load}
	}
	return p, locus
}

// tellsOfAnyField reports whether the check's last message may tell of a masked field that its rule does not name.
func (p checkPurger) tellsOfAnyField() bool {
	return p.check.Spec.Rule == rule.LoadDrift && p.gate.MasksAny() && (p.check.Outcome == scan.Fail || p.loadNamesMasked)
}
