// Package purge removes a field's values from the state once the field is masked. They may lie in profiles,
// examples, messages, comments, measurements and inferred rules.
package purge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// Purger masks stored values. Its methods run inside the transaction that masks a field.
type Purger struct {
	// Box is needed to tell which series of measurements belongs to a check's present rule.
	Box *secret.Box
	Now func() time.Time
}

// AfterMasking must be called when a person has masked datastores, containers or fields. It purges them, and masks
// the computed containers that read them.
func (s *Purger) AfterMasking(ctx context.Context, q *store.Queries, targets ...store.Tagging) error {
	err := s.MaskStored(ctx, q, targets...)
	datastores := lists.Map(targets, func(target store.Tagging) int64 { return target.DatastoreID })
	for _, id := range slices.Compact(slices.Sorted(slices.Values(datastores))) {
		if err == nil {
			err = s.maskAllComputed(ctx, q, id)
		}
	}
	return err
}

// MaskStored rewrites all that is stored of the containers under some targets, so that it obeys their masking as
// it is now.
func (s *Purger) MaskStored(ctx context.Context, q *store.Queries, targets ...store.Tagging) error {
	comparisons, err := comparisonsIn(ctx, q)
	if err != nil {
		return err
	}
	done, datastores := map[int64]bool{}, map[int64]bool{}
	for _, target := range targets {
		containers, err := containersUnder(ctx, q, target)
		if err != nil {
			return err
		}
		for _, c := range containers {
			if done[c.ID] {
				continue
			}
			done[c.ID], datastores[c.DatastoreID] = true, true
			if err := s.purgeContainer(ctx, q, c, comparisons); err != nil {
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
// were purged earlier if a container outside done masks something too.
func (s *Purger) purgeDerived(ctx context.Context, q *store.Queries, datastoreID int64, done map[int64]bool) error {
	masking, err := q.MaskingContainers(ctx, datastoreID, len(done)+1)
	if err != nil || len(masking) == 0 || slices.ContainsFunc(masking, func(id int64) bool { return !done[id] }) {
		return err
	}
	containers, err := q.ContainersOf(ctx, datastoreID)
	for _, c := range containers {
		if labels.IsDerived(c) && !done[c.ID] && err == nil {
			err = s.purgeContainer(ctx, q, c, nil)
		}
	}
	return err
}

// comparisonsIn gives the checks that show another container's values.
func comparisonsIn(ctx context.Context, q *store.Queries) ([]store.Check, error) {
	return q.ChecksByRule(ctx, "data_diff", "is_replica_of", "aggregation_comparison")
}

func containersUnder(ctx context.Context, q *store.Queries, target store.Tagging) ([]store.Container, error) {
	switch {
	case target.CheckID != 0: // a tag on a check masks nothing
		return nil, nil
	case target.ContainerID == 0:
		return q.ContainersOf(ctx, target.DatastoreID)
	}
	c, err := q.Container(ctx, target.ContainerID)
	return []store.Container{c}, err
}

// purgeContainer masks one container's stored values.
func (s *Purger) purgeContainer(ctx context.Context, q *store.Queries, c store.Container, comparisons []store.Check) error {
	gate, err := labels.Gate(ctx, q, c)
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
	book, err := checkbook.Open(ctx, q, c, s.Now())
	if err != nil {
		return err
	}
	for _, check := range book.Checks {
		p := s.forCheck(check, gate)
		p.identifierMasked = c.Identifier != "" && gate.Masked(c.Identifier)
		p.exposed = check.Spec.Native && gate.MasksAny() || check.Rule != "expected_schema" && slices.ContainsFunc(check.Spec.Reads(), gate.Masked)
		if p.loadNamesMasked, err = purgeLoads(ctx, q, check, gate, s.Now()); err != nil {
			return err
		}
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
	return q.RollUp(ctx, c.ID, s.Now())
}

// purgeComments masks the values that people have quoted from an anomaly's examples. It must run before the
// examples are masked.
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

func (s *Purger) purgeComparison(ctx context.Context, q *store.Queries, checkID int64, gate *mask.Gate) error {
	check, err := q.Check(ctx, checkID)
	if err != nil {
		return err
	}
	c, err := q.Container(ctx, check.ContainerID)
	if err != nil {
		return err
	}
	book, err := checkbook.Open(ctx, q, c, s.Now())
	if err != nil {
		return err
	}
	p := s.forCheck(check, gate)
	p.exposed = true
	return p.run(ctx, book)
}
