// Package purge removes a field's values from the state once the field is masked. They may lie in profiles,
// examples, messages, comments, measurements and inferred rules.
package purge

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// Purger masks stored values. Its methods run inside the transaction that changes a mask.
type Purger struct {
	Box *secret.Box
	Now func() time.Time
}

// AfterMasking must be called when datastores, containers or fields have been masked. It rewrites all that is
// stored of them, and of the views and checks that read them, so that it obeys the masks as they are now.
func (s *Purger) AfterMasking(ctx context.Context, q *store.Queries, targets ...store.Tagging) error {
	readers, err := loadReaders(ctx, q)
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
			if err := s.purgeMasked(ctx, q, c, readers); err != nil {
				return err
			}
		}
	}
	for id := range datastores {
		if err := s.purgeDerived(ctx, q, id, done); err != nil {
			return err
		}
		if err := s.Refresh(ctx, q, id); err != nil {
			return err
		}
		if err := s.purgeQueries(ctx, q, id); err != nil {
			return err
		}
		if err := s.purgeComments(ctx, q, id); err != nil {
			return err
		}
	}
	return nil
}

// Refresh must be called when a mask has ended in a datastore, or a definition has changed. It masks and unmasks
// the fields of views with what they read, and brings back the checks that ended masks had archived.
func (s *Purger) Refresh(ctx context.Context, q *store.Queries, datastoreID int64) error {
	maskingMore, err := labels.Inherit(ctx, q, datastoreID)
	if err != nil {
		return err
	}
	if len(maskingMore) > 0 {
		readers, err := loadReaders(ctx, q)
		for i := 0; err == nil && i < len(maskingMore); i++ {
			err = s.purgeMasked(ctx, q, maskingMore[i], readers)
		}
		if err == nil {
			err = s.purgeQueries(ctx, q, datastoreID)
		}
		if err == nil {
			err = s.purgeComments(ctx, q, datastoreID)
		}
		if err != nil {
			return err
		}
	}
	return s.restoreChecks(ctx, q, datastoreID)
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
			_, err = s.purgeContainer(ctx, q, c)
		}
	}
	return err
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

// purgeMasked purges a container that has a newly masked field, and what other containers' checks show of it.
func (s *Purger) purgeMasked(ctx context.Context, q *store.Queries, c store.Container, readers *readers) error {
	gate, err := s.purgeContainer(ctx, q, c)
	if err != nil {
		return err
	}
	_, profiled, err := q.LatestProfile(ctx, c.ID)
	if err != nil {
		return err
	}
	if profiled || !c.ScannedAt.IsZero() {
		reportOf(ctx).addPurged(c.Name)
	}
	return s.purgeReaders(ctx, q, c, gate, readers)
}

// purgeContainer masks one container's stored values, and gives its gate.
func (s *Purger) purgeContainer(ctx context.Context, q *store.Queries, c store.Container) (*mask.Gate, error) {
	gate, err := labels.Gate(ctx, q, c)
	if err != nil {
		return nil, err
	}
	recorder := &mask.Recorder{}
	recording := gate.Recording(recorder)
	maskProfile := func(p profile.Profile) profile.Profile {
		q.Rebuild()
		RecordCommon(recording, p)
		return p.Masked(gate)
	}
	maskError := func(text string) string {
		q.Rebuild()
		return gate.Message(nil, text)
	}
	for _, step := range []func() error{
		func() error { return q.ForgetPartials(ctx, c.ID) },
		func() error { return q.RewriteErrors(ctx, c, maskError) },
		func() error { return s.purgeChecks(ctx, q, c, recording) },
		func() error { return q.RewriteProfiles(ctx, c.ID, maskProfile) },
		func() error { return s.purgePaths(ctx, q, c, gate) },
		func() error { return s.SaveRecorded(ctx, q, c.ID, recorder) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return gate, q.RollUp(ctx, c.ID, s.Now())
}

func (s *Purger) purgeChecks(ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate) error {
	book, err := checkbook.Open(ctx, q, c, s.Now())
	if err != nil {
		return err
	}
	loads, err := s.purgeLoads(ctx, q, book.Checks, gate)
	if err != nil {
		return err
	}
	for i, check := range slices.Clone(book.Checks) {
		p := s.forCheck(check, gate)
		p.loads = loads
		p.identifierMasked, p.exposed = c.Identifier != "" && gate.Masked(c.Identifier), isExposed(check, gate)
		if err := p.run(ctx, book); err != nil {
			return err
		}
		if book.Checks[i].Status == check.Status {
			continue
		}
		report := reportOf(ctx)
		report.Archived = append(report.Archived, c.Name+":"+check.Name)
		if err := s.keepFormer(ctx, q, check); err != nil {
			return err
		}
	}
	return nil
}
