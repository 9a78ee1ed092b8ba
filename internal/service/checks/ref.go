package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
)

// ValidateRef refuses a ref to a datastore, a container or a field that the last Sync did not find. Create and
// Update do not ask for this, since a program may save a check before its tables are made.
func (s *Service) ValidateRef(ctx context.Context, datastoreID int64, spec rule.Spec) error {
	if spec.Ref == nil || spec.Rule == rule.Distribution && spec.Ref.Container == "" {
		return nil
	}
	q := s.Store.Queries
	d, err := access.Datastore(ctx, q, auth.Editor, datastoreID)
	if err := cmp.Or(err, rule.Validate(spec), s.Authorize(ctx, q, datastoreID, spec)); err != nil {
		return err
	}
	if spec.Ref.Datastore != "" {
		if d, err = s.Opener.FindReferred(ctx, q, spec.Ref.Datastore); err != nil {
			return problem.New(problem.Invalid, "%w", err)
		}
	}
	if d.SyncedAt.IsZero() {
		return nil
	}
	entries, err := catalog.LoadEntries(ctx, s.Store, d.ID)
	if err != nil {
		return err
	}
	other, err := catalog.New(entries, catalog.Filter{}).Lookup(spec.Ref.Container)
	if err != nil {
		return problem.New(problem.Invalid, "as of the last Sync of %s, %w", d.Name, err)
	}
	if len(other.Definition.Fields) == 0 { // it could not be opened
		return nil
	}
	for _, name := range slices.Concat([]string{spec.Ref.Field}, spec.Ref.Fields, spec.Ref.GroupBy) {
		if _, known := other.Definition.Field(name); name != "" && !known {
			what := fmt.Sprintf("field %q in %q", name, other.Name)
			return problem.Unknown(problem.Invalid, what, name, other.Definition.FieldNames())
		}
	}
	return nil
}
