package service

import (
	"context"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// repointRefs gives d's name to every stored ref that means d now. It is called before d is saved under a new name
// or target. The checks still mean the same, so they keep their revisions, and with them their starting points.
func (s *Service) repointRefs(ctx context.Context, q *store.Queries, d store.Datastore) error {
	return q.RewriteRefs(ctx, func(spec rule.Spec) (changed bool, err error) {
		if spec.Ref == nil || spec.Ref.Datastore == "" || spec.Ref.Datastore == d.Name {
			return false, nil
		}
		meant, err := s.referredDatastore(ctx, q, spec.Ref.Datastore)
		if err != nil && !problem.Is(err, problem.NotFound) {
			return false, err
		}
		if meant.ID == d.ID {
			spec.Ref.Datastore = d.Name
		}
		return meant.ID == d.ID, nil
	})
}
