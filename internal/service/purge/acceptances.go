package purge

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/store"
)

// dropAcceptances forgets the acceptances whose rules quote a masked field. If an inferred check quotes it only
// through them, the check goes back to the rule that it had before, and so need not be archived.
func (p checkPurger) dropAcceptances(ctx context.Context, book *checkbook.Book) (store.Check, error) {
	check := p.check
	if p.ofRef != nil {
		return check, nil
	}
	acceptances, err := book.Queries.AcceptancesOf(ctx, check.ID)
	if err != nil {
		return check, err
	}
	quotes := func(spec rule.Spec) bool {
		_, changed := infer.Redact(spec, p.gate)
		return changed
	}
	for _, acceptance := range acceptances {
		if !quotes(acceptance.Before) && !quotes(acceptance.After) {
			continue
		}
		if err := book.Queries.DeleteAcceptance(ctx, acceptance.ID); err != nil {
			return check, err
		}
		if check.Origin == store.Inferred && quotes(check.Spec) && !quotes(acceptance.Before) {
			check.Spec, check.Evidence = acceptance.Before, acceptance.Evidence
		}
	}
	return check, nil
}
