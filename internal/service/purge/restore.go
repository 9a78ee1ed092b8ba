package purge

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// formerCheck is what masking takes from a check that it archives.
type formerCheck struct {
	Spec   rule.Spec         `json:"spec"`
	Status store.CheckStatus `json:"status"`
	Copied *store.Copied     `json:"copied,omitempty"`
}

func (s *Purger) keepFormer(ctx context.Context, q *store.Queries, check store.Check) error {
	encoded, err := json.Marshal(formerCheck{check.Spec, check.Status, check.Copied})
	if err != nil {
		return err
	}
	return q.SaveMaskedCheck(ctx, store.MaskedCheck{CheckID: check.ID, Sealed: s.Box.Seal(encoded)})
}

// restoreChecks brings back the checks that masking archived, once their values may be shown again.
func (s *Purger) restoreChecks(ctx context.Context, q *store.Queries, datastoreID int64) error {
	kept, err := q.MaskedChecks(ctx, datastoreID)
	for i := 0; err == nil && i < len(kept); i++ {
		err = s.restoreCheck(ctx, q, kept[i])
	}
	return err
}

func (s *Purger) restoreCheck(ctx context.Context, q *store.Queries, kept store.MaskedCheck) error {
	check, err := q.Check(ctx, kept.CheckID)
	if err != nil {
		return err
	}
	var former formerCheck
	if check.Status != store.CheckArchived || check.Invalid { // a person has decided on it since
		return q.DeleteMaskedCheck(ctx, check.ID)
	}
	encoded, wrongKey := s.Box.Open(kept.Sealed)
	if opened := wrongKey == nil && json.Unmarshal(encoded, &former) == nil; !opened {
		return nil
	}
	c, err := q.Container(ctx, check.ContainerID)
	if err != nil {
		return err
	}
	gate, err := labels.Gate(ctx, q, c)
	if err != nil {
		return err
	}
	if _, reveals := infer.Redact(former.Spec, gate); reveals {
		return nil
	}
	book, err := checkbook.Open(ctx, q, c, s.Now())
	if err != nil {
		return err
	}
	check.Spec, check.Status, check.Copied = former.Spec, former.Status, former.Copied
	if err := book.Save(ctx, &check); err != nil {
		return err
	}
	report := reportOf(ctx)
	report.Restored = append(report.Restored, c.Name+":"+check.Name)
	if err := q.DeleteMaskedCheck(ctx, check.ID); err != nil {
		return err
	}
	return q.RollUp(ctx, c.ID, s.Now())
}

// IsRedacted reports whether a check is an inferred one that was archived with shapes in place of its values.
// Such a check must not keep another from being inferred.
func IsRedacted(check store.Check) bool {
	if check.Status != store.CheckArchived || check.Invalid || check.Origin != store.Inferred {
		return false
	}
	scalars := slices.Clone(check.Spec.Values)
	for _, bound := range []*rule.Scalar{check.Spec.Value, check.Spec.Min, check.Spec.Max} {
		if bound != nil {
			scalars = append(scalars, *bound)
		}
	}
	isShape := func(scalar rule.Scalar) bool { return scalar == rule.Scalar{Text: mask.Shape(scalar.Text)} }
	_, hasValues := infer.Redact(check.Spec, maskAll())
	return !hasValues && slices.ContainsFunc(scalars, isShape)
}

// WouldArchive names those of a container's checks that masking a field would archive.
func WouldArchive(checks []store.Check, field string) (names []string) {
	gate := mask.New(mask.Policy{Masked: []string{field}})
	for _, check := range checks {
		after := checkPurger{check: check, gate: gate, exposed: isExposed(check, gate)}.redacted(check)
		if after.Status != check.Status {
			names = append(names, check.Name)
		}
	}
	return names
}
