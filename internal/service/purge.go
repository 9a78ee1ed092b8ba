package service

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/store"
)

// purgeUnder follows up a person's masking of some places, also in the computed containers that read them.
func (s *Service) purgeUnder(ctx context.Context, q *store.Queries, places ...store.Tagging) error {
	err := s.purgeStored(ctx, q, places...)
	datastores := lists.Map(places, func(place store.Tagging) int64 { return place.DatastoreID })
	for _, id := range slices.Compact(slices.Sorted(slices.Values(datastores))) {
		if err == nil {
			err = s.maskAllComputed(ctx, q, id)
		}
	}
	return err
}

// purgeStored rewrites all that is stored of the containers under some places, so that it obeys their masking as
// it is now.
func (s *Service) purgeStored(ctx context.Context, q *store.Queries, places ...store.Tagging) error {
	comparisons, err := comparisonsIn(ctx, q)
	if err != nil {
		return err
	}
	done, datastores := map[int64]bool{}, map[int64]bool{}
	for _, place := range places {
		containers, err := containersUnder(ctx, q, place)
		if err != nil {
			return err
		}
		for _, c := range containers {
			if done[c.ID] {
				continue
			}
			done[c.ID], datastores[c.DatastoreID] = true, true
			if err := s.purge(ctx, q, c, comparisons); err != nil {
				return err
			}
		}
	}
	for id := range datastores {
		if err := s.purgeDerived(ctx, q, id, done); err != nil {
			return err
		}
	}
	return nil
}

// purgeDerived purges a datastore's views and computed containers, whose errors may quote any of its fields. They
// are clean already if another container than those just done masks something.
func (s *Service) purgeDerived(ctx context.Context, q *store.Queries, datastoreID int64, done map[int64]bool) error {
	masking, err := q.MaskingContainers(ctx, datastoreID, len(done)+1)
	if err != nil || len(masking) == 0 || slices.ContainsFunc(masking, func(id int64) bool { return !done[id] }) {
		return err
	}
	containers, err := q.ContainersOf(ctx, datastoreID)
	for _, c := range containers {
		if isDerived(c) && !done[c.ID] && err == nil {
			err = s.purge(ctx, q, c, nil)
		}
	}
	return err
}

// comparisonsIn gives the checks that show another container's values.
func comparisonsIn(ctx context.Context, q *store.Queries) ([]store.Check, error) {
	return q.ChecksByRule(ctx, "data_diff", "is_replica_of", "aggregation_comparison")
}

func containersUnder(ctx context.Context, q *store.Queries, place store.Tagging) ([]store.Container, error) {
	switch {
	case place.CheckID != 0: // a tag on a check masks nothing
		return nil, nil
	case place.ContainerID == 0:
		return q.ContainersOf(ctx, place.DatastoreID)
	}
	c, err := q.Container(ctx, place.ContainerID)
	return []store.Container{c}, err
}

// purge masks one container's stored values.
func (s *Service) purge(ctx context.Context, q *store.Queries, c store.Container, comparisons []store.Check) error {
	gate, err := gateOf(ctx, q, c)
	if err != nil {
		return err
	}
	err = q.RewriteProfiles(ctx, c.ID, func(p profile.Profile) profile.Profile {
		q.Rebuild()
		return p.Masked(gate)
	})
	if err != nil {
		return err
	}
	if err := q.ForgetPartials(ctx, c.ID); err != nil {
		return err
	}
	err = q.RewriteErrors(ctx, c, func(text string) string {
		q.Rebuild()
		return gate.Message(nil, text)
	})
	if err != nil {
		return err
	}
	if err := purgeComments(ctx, q, c, gate); err != nil {
		return err
	}
	book, err := s.openCheckbook(ctx, q, c)
	if err != nil {
		return err
	}
	for _, check := range book.checks {
		p := purger{check: check, gate: gate, identifierMasked: c.Identifier != "" && gate.Masked(c.Identifier)}
		p.exposed = check.Spec.Native && gate.MasksAny() || check.Rule != "expected_schema" && slices.ContainsFunc(check.Spec.Reads(), gate.Masked)
		if err := p.run(ctx, book); err != nil {
			return err
		}
	}
	for _, check := range comparisons {
		if ref := check.Spec.Ref; !strings.EqualFold(ref.Container, c.Name) || ref.Datastore == "" && check.DatastoreID != c.DatastoreID {
			continue
		}
		if err := s.purgeComparison(ctx, q, check.ID, gate); err != nil {
			return err
		}
	}
	return q.RollUp(ctx, c.ID, s.now())
}

// purgeComments shapes the values that people have quoted from an anomaly's examples, which must still show them.
func purgeComments(ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate) error {
	comments, err := q.CommentsIn(ctx, c.ID)
	if err != nil {
		return err
	}
	for _, comment := range comments {
		findings, err := q.FindingsIn(ctx, comment.AnomalyID)
		if err != nil {
			return err
		}
		for _, finding := range findings {
			for _, example := range finding.Examples {
				comment.Text = gate.Quoting(example.Row, comment.Text)
			}
		}
		if err := q.RewriteComment(ctx, comment); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) purgeComparison(ctx context.Context, q *store.Queries, checkID int64, gate *mask.Gate) error {
	check, err := q.Check(ctx, checkID)
	if err != nil {
		return err
	}
	c, err := q.Container(ctx, check.ContainerID)
	if err != nil {
		return err
	}
	book, err := s.openCheckbook(ctx, q, c)
	if err != nil {
		return err
	}
	return purger{check: check, gate: gate, exposed: true}.run(ctx, book)
}
