package incidents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Merge makes open incidents of one datastore into one, which has the id of the first.
func (s *Service) Merge(ctx context.Context, ids []int64) (IncidentDetail, error) {
	if err := auth.RequireAny(ctx, auth.Triager); err != nil {
		return IncidentDetail{}, err
	}
	err := s.Store.Write(ctx, func(q *store.Queries) error {
		incidents, err := mergeable(ctx, q, ids)
		if err != nil {
			return err
		}
		kept := incidents[0]
		kept.Arranged = true
		for _, other := range incidents[1:] {
			if err := merge(ctx, q, other, &kept, s.Now(), auth.Actor(ctx)); err != nil {
				return err
			}
		}
		return cmp.Or(
			redescribe(ctx, q, kept.DatastoreID, kept.ID),
			auth.Audit(ctx, q, "incident.merge", idList(ids), ""),
		)
	})
	if err != nil {
		return IncidentDetail{}, err
	}
	return s.Get(ctx, ids[0])
}

func mergeable(ctx context.Context, q *store.Queries, ids []int64) (incidents []store.Incident, err error) {
	for i, id := range ids {
		incident, err := unmerged(ctx, q, auth.Triager, id)
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(ids[:i], id):
		case i > 0 && incident.DatastoreID != incidents[0].DatastoreID:
			return nil, problem.New(problem.Invalid,
				"incidents %d and %d are in different datastores, so they cannot be merged", ids[0], id)
		case !incident.IsOpen:
			return nil, errClosed(incident)
		default:
			incidents = append(incidents, incident)
		}
	}
	if len(incidents) < 2 {
		return nil, problem.New(problem.Invalid, "a merge needs two incidents or more").WithCure("pick another one too")
	}
	return incidents, nil
}

// merge moves one incident into another, which stays snoozed only for as long as both were.
func merge(
	ctx context.Context, q *store.Queries, from store.Incident, into *store.Incident, now time.Time, actor string,
) error {
	into.Assignee, into.Acknowledged = cmp.Or(into.Assignee, from.Assignee), into.Acknowledged && from.Acknowledged
	if from.SnoozedUntil.Before(into.SnoozedUntil) {
		into.SnoozedUntil = from.SnoozedUntil
	}
	if from.OpenedAt.Before(into.OpenedAt) {
		into.OpenedAt = from.OpenedAt
	}
	if err := q.MergeIncident(ctx, from, into.ID, now); err != nil {
		return err
	}
	text := fmt.Sprintf("incident %d into %d", from.ID, into.ID)
	for _, id := range []int64{from.ID, into.ID} {
		if err := addEvent(ctx, q, id, now, actor, store.IncidentMerged, text); err != nil {
			return err
		}
	}
	return q.SaveIncident(ctx, into)
}

// Split moves some of an open incident's anomalies into a new incident, and gives that.
func (s *Service) Split(ctx context.Context, id int64, anomalyIDs []int64) (IncidentDetail, error) {
	var created store.Incident
	err := s.Store.Write(ctx, func(q *store.Queries) error {
		incident, err := unmerged(ctx, q, auth.Triager, id)
		if err != nil {
			return err
		}
		moved, err := splittable(ctx, q, incident, anomalyIDs)
		if err != nil {
			return err
		}
		first := slices.MinFunc(moved, func(a, b store.Member) int { return a.Since.Compare(b.Since) })
		created = store.Incident{
			DatastoreID: incident.DatastoreID, IsOpen: true, Arranged: true,
			OpenedAt: first.Since, LastSeen: first.Since,
		}
		incident.Arranged, incident.AnomalyID = true, 0
		for _, changed := range []*store.Incident{&incident, &created} {
			if err := q.SaveIncident(ctx, changed); err != nil {
				return err
			}
		}
		if err := q.MoveMembers(ctx, created.ID, moved); err != nil {
			return err
		}
		text := fmt.Sprintf("%s from incident %d into %d", console.Count(len(moved), "anomaly"), id, created.ID)
		for _, id := range []int64{id, created.ID} {
			if err := addEvent(ctx, q, id, s.Now(), auth.Actor(ctx), store.IncidentSplit, text); err != nil {
				return err
			}
		}
		return cmp.Or(
			redescribe(ctx, q, incident.DatastoreID, id, created.ID),
			auth.Audit(ctx, q, "incident.split", fmt.Sprint(id), text),
		)
	})
	if err != nil {
		return IncidentDetail{}, err
	}
	return s.Get(ctx, created.ID)
}

func splittable(
	ctx context.Context, q *store.Queries, incident store.Incident, anomalyIDs []int64,
) (moved []store.Member, err error) {
	if !incident.IsOpen {
		return nil, errClosed(incident)
	}
	members, err := q.CurrentMembers(ctx, incident.ID)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(anomalyIDs))) {
		i, found := slices.BinarySearchFunc(members, id, func(m store.Member, id int64) int {
			return cmp.Compare(m.AnomalyID, id)
		})
		if !found {
			return nil, problem.New(problem.Invalid, "anomaly %d is not in incident %d", id, incident.ID).
				WithCure("pick among its own")
		}
		moved = append(moved, members[i])
	}
	if len(moved) == 0 || len(moved) == len(members) {
		return nil, problem.New(problem.Invalid, "a split needs anomalies that go and anomalies that stay").
			WithCure("pick some of them, but not all")
	}
	return moved, nil
}

// redescribe derives incidents again after their members have changed.
func redescribe(ctx context.Context, q *store.Queries, datastoreID int64, ids ...int64) error {
	if err := q.SettleIncidents(ctx, ids...); err != nil {
		return err
	}
	r, err := newReader(ctx, q, datastoreID)
	if err != nil {
		return err
	}
	incidents, err := q.IncidentsByID(ctx, ids)
	for i := 0; err == nil && i < len(incidents); i++ {
		err = r.describe(ctx, incidents[i])
	}
	return err
}
