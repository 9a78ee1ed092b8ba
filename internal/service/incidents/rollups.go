package incidents

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/grouping"
	"github.com/assay-dq/assay/internal/store"
)

// A check has one roll-up, so a second fault in it opens no anomaly and shows only as growth. The roll-up goes with
// the fault that has most of its rows.

// followRollUps looks at the sets of rows downstream whose counts have moved. It releases those that have grown far
// past their cause, and gives them with the onset of their growth, to be placed like new ones.
func (r *reader) followRollUps(
	ctx context.Context, changed []store.Incident, now time.Time,
) (released []store.Member, _ error) {
	incidents := slices.DeleteFunc(slices.Clone(changed), func(i store.Incident) bool {
		return !i.IsOpen || i.Arranged
	})
	members, err := r.q.CurrentMembers(ctx, lists.Map(incidents, func(i store.Incident) int64 { return i.ID })...)
	if err != nil {
		return nil, err
	}
	causeOf := map[int64]int64{}
	for _, incident := range incidents {
		causeOf[incident.ID] = incident.ContainerID
	}
	isAffected := map[int64]bool{} // by container
	for _, m := range members {
		isAffected[m.ContainerID] = isAffected[m.ContainerID] || m.ContainerID != causeOf[m.IncidentID]
	}
	isNear := map[int64]bool{} // by incident
	for _, m := range members {
		isNear[m.IncidentID] = isNear[m.IncidentID] || isAffected[m.ContainerID]
	}
	isFar := func(m store.Member) bool { return !isNear[m.IncidentID] }
	symptoms, err := r.symptoms(ctx, slices.DeleteFunc(members, isFar))
	if err != nil {
		return nil, err
	}
	byIncident := map[int64][]*grouping.Symptom{}
	for _, s := range symptoms {
		byIncident[s.Incident] = append(byIncident[s.Incident], s)
	}
	for _, s := range symptoms {
		set := r.leadFinding(s)
		if s.Closed || set.Kind == store.Record || set.Failing == nil ||
			!isAffected[set.ContainerID] || !set.LastSeen.After(s.Since) {
			continue
		}
		growth, err := r.q.FailingGrowth(ctx, s.CheckID)
		switch isCause := set.ContainerID == causeOf[s.Incident]; {
		case growth > 0 && !isCause:
			var outgrown []store.Member
			outgrown, err = r.releaseIfUnexplained(ctx, s, set, byIncident[s.Incident])
			released = append(released, outgrown...)
		case growth < 0 && isCause:
			err = r.handBack(ctx, s, set, byIncident, now)
		}
		if err != nil {
			return nil, err
		}
	}
	return released, nil
}

// releaseIfUnexplained takes a set out of its incident if nothing in that accounts for its rows.
func (r *reader) releaseIfUnexplained(
	ctx context.Context, s *grouping.Symptom, set store.Finding, incident []*grouping.Symptom,
) ([]store.Member, error) {
	if err := r.addRows(ctx, incident); err != nil || r.topology.MayExplain(incident, s) {
		return nil, err
	}
	onset, err := r.q.OnsetOf(ctx, s.CheckID, set.LastSeen)
	if err != nil {
		return nil, err
	}
	released := []store.Member{{AnomalyID: set.AnomalyID, ContainerID: set.ContainerID, Onset: onset}}
	return released, r.q.ReleaseMembers(ctx, s.Incident, released)
}

// handBack gives a set to another incident of its check, once that one's cause accounts for all the rows that are left.
func (r *reader) handBack(
	ctx context.Context, s *grouping.Symptom, set store.Finding,
	byIncident map[int64][]*grouping.Symptom, now time.Time,
) error {
	// A check that was edited since may only count fewer rows.
	if check := r.checks[s.CheckID]; check.Revision > 1 && check.UpdatedAt.After(s.Since) {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(byIncident)) {
		other := byIncident[id]
		i := slices.IndexFunc(other, func(o *grouping.Symptom) bool { return o.CheckID == s.CheckID && !o.Closed })
		if id == s.Incident || i < 0 || !r.topology.AccountFor(other, s) {
			continue
		}
		onset := store.Onset{Since: other[i].Since, FirstScan: other[i].FirstScan, PriorScan: other[i].PriorScan}
		member := store.Member{AnomalyID: set.AnomalyID, ContainerID: set.ContainerID, Onset: onset}
		return r.q.HandOver(ctx, s.Incident, id, []store.Member{member}, now)
	}
	return nil
}
