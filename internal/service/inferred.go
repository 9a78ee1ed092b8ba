package service

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// notePersonal marks and tags the fields in which a profile found personal data, which masks them from now on.
func (s *Service) notePersonal(ctx context.Context, q *store.Queries, c store.Container, p profile.Profile) error {
	found := false
	for _, field := range p.Fields {
		if field.Personal == "" {
			continue
		}
		note, err := q.FieldNote(ctx, c.ID, field.Name)
		if err != nil {
			return err
		}
		if note.Holds != "" {
			continue
		}
		note.Holds, found = string(field.Personal), true
		if err := q.SaveFieldNote(ctx, note); err != nil {
			return err
		}
		if _, err := s.retag(ctx, q, onField(c, field.Name), []string{note.Holds}, nil); err != nil {
			return err
		}
	}
	if !found {
		return nil
	}
	return s.purgeStored(ctx, q, onField(c, ""))
}

// adoptInferred stores proposals as checks, the way that the datastore has them arrive, and gives them in order.
func (s *Service) adoptInferred(ctx context.Context, q *store.Queries, c store.Container, proposals []infer.Proposal) ([]store.Check, error) {
	if len(proposals) == 0 {
		return nil, nil
	}
	d, err := q.Datastore(ctx, c.DatastoreID)
	if err != nil {
		return nil, err
	}
	book, err := s.openCheckbook(ctx, q, c)
	if err != nil {
		return nil, err
	}
	checks := make([]store.Check, len(proposals))
	for i, p := range proposals {
		checks[i] = store.Check{Spec: p.Spec, Origin: store.Inferred, Evidence: p.Evidence, Confidence: p.Confidence, Status: store.CheckActive}
		switch d.Options.InferredAs {
		case store.ArriveDraft:
			checks[i].Status = store.CheckDraft
		case store.ArriveWarning:
			checks[i].Spec.Severity = rule.Warn
		}
		if err := book.save(ctx, &checks[i]); err != nil {
			return nil, err
		}
	}
	return checks, q.RollUp(ctx, c.ID, s.now())
}
