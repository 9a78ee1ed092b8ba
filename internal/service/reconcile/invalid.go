package reconcile

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// regrowth is how many times its size a set of rows that was marked invalid must reach to be heard again.
const regrowth = 10

// outgrowsDismissal says why an invalid finding that is seen again is not the fault that was dismissed. It gives
// nothing if it is, and the finding then stays quiet.
func (a *account) outgrowsDismissal(ctx context.Context, finding *store.Finding, part Part) (reason string, err error) {
	dismissed := finding.DismissedFailing
	switch {
	case a.changed[finding]:
		return "it fails with other values than when it was marked invalid", nil
	case finding.Kind == store.Record:
		return "", nil
	case dismissed != nil && finding.Failing != nil && *finding.Failing >= regrowth**dismissed:
		return "it has grown tenfold since it was marked invalid", nil
	case finding.Kind == store.RollUp || part.File != "" || a.Vars != "" || a.Loads != nil:
		return "", nil // a pass of the check may have been about other rows
	}
	passed, err := a.q.PassedSince(ctx, a.Check.ID, finding.LastSeen)
	if err != nil || !passed {
		return "", err
	}
	return "the check has passed since it was marked invalid, so this is a new failure", nil
}

// hasOtherValues reports whether a row's offending cells are unlike those of each row that a finding shows.
func hasOtherValues(finding store.Finding, row scan.Example) bool {
	isAlike := func(shown scan.Example) bool {
		return !slices.ContainsFunc(finding.Fields, func(field string) bool {
			was, _ := shown.Row.Get(field)
			now, _ := row.Row.Get(field)
			return was.Text != now.Text
		})
	}
	return len(finding.Examples) > 0 && !slices.ContainsFunc(finding.Examples, isAlike)
}
