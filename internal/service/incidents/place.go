package incidents

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/grouping"
	"github.com/assay-dq/assay/internal/store"
)

// placer puts new anomalies into incidents.
type placer struct {
	*reader
	datastoreID int64
	now         time.Time
	// candidates holds, by id, the incidents that may take them.
	candidates map[int64]store.Incident
	// placed holds the anomalies that have their incident. A row that fails two checks can be in two groups.
	placed map[int64]bool
}

func (p *placer) place(ctx context.Context, ungrouped []store.Member, start time.Time) error {
	fresh, err := p.symptoms(ctx, ungrouped)
	if err == nil {
		err = p.findCandidates(ctx, fresh, start)
	}
	if err != nil {
		return err
	}
	members, err := p.q.CurrentMembers(ctx, slices.Collect(maps.Keys(p.candidates))...)
	if err != nil {
		return err
	}
	symptoms, err := p.symptoms(ctx, members)
	if err != nil {
		return err
	}
	symptoms = append(symptoms, fresh...)
	if err := p.addRows(ctx, symptoms); err != nil {
		return err
	}
	fixed := map[int64]bool{}
	for id, incident := range p.candidates {
		fixed[id] = incident.Arranged || !incident.IsOpen
	}
	for _, group := range p.topology.Groups(symptoms, fixed) {
		if err := p.save(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// findCandidates keeps the incidents that lineage or a reference connects with the new symptoms, so that the cost
// does not grow with the rest of the datastore.
func (p *placer) findCandidates(ctx context.Context, fresh []*grouping.Symptom, start time.Time) error {
	near := map[string]bool{}
	reach := func(name string) {
		if p.graph.Container(name) != nil {
			near[name] = true
		}
	}
	for _, name := range slices.Compact(lists.Map(fresh, func(s *grouping.Symptom) string { return s.Container })) {
		downstream := slices.Collect(maps.Keys(p.graph.Downstream(name)))
		for _, related := range slices.Concat([]string{name}, p.parents[name], downstream) {
			reach(related)
		}
	}
	for _, s := range fresh {
		reach(s.Ref)
	}
	for _, name := range slices.Collect(maps.Keys(near)) {
		for upstream := range p.graph.Upstream(name) {
			reach(upstream)
		}
	}
	containerIDs := lists.Map(slices.Collect(maps.Keys(near)), func(name string) int64 {
		return p.graph.Container(name).ID
	})
	referring, err := p.q.ContainersReferringTo(ctx, containerIDs)
	if err != nil {
		return err
	}
	ids, err := p.q.IncidentsIn(ctx, append(containerIDs, referring...)...)
	if err != nil {
		return err
	}
	incidents, err := p.q.IncidentsOpenSince(ctx, p.datastoreID, start)
	p.candidates = map[int64]store.Incident{}
	for _, incident := range incidents {
		if _, isNear := slices.BinarySearch(ids, incident.ID); isNear {
			p.candidates[incident.ID] = incident
		}
	}
	return err
}

// save gives a group's new anomalies their incident.
func (p *placer) save(ctx context.Context, group grouping.Group) error {
	members, reached := p.newMembers(group)
	if len(members) == 0 {
		return nil
	}
	incident, err := p.incidentFor(ctx, group, members)
	if err != nil {
		return err
	}
	for _, id := range group.Incidents[min(1, len(group.Incidents)):] {
		if err := merge(ctx, p.q, p.candidates[id], &incident, p.now, ""); err != nil {
			return err
		}
	}
	if err := p.q.AddMembers(ctx, incident.ID, members); err != nil {
		return err
	}
	if len(group.Incidents) > 0 && len(reached) > 0 {
		text := strings.Join(reached, ", ")
		if err := addEvent(ctx, p.q, incident.ID, p.now, "", store.IncidentSpread, text); err != nil {
			return err
		}
	}
	return p.q.SettleIncidents(ctx, incident.ID)
}

// newMembers gives a group's anomalies that are yet to be placed, and the containers that are new to it.
func (p *placer) newMembers(group grouping.Group) (members []store.Member, reached []string) {
	known := map[string]bool{}
	for _, s := range group.Symptoms {
		known[s.Container] = known[s.Container] || s.Incident != 0
	}
	for _, s := range group.Symptoms {
		if s.Incident != 0 {
			continue
		}
		if !known[s.Container] {
			known[s.Container], reached = true, append(reached, s.Container)
		}
		onset := store.Onset{Since: s.Since, FirstScan: s.FirstScan, PriorScan: s.PriorScan}
		for _, id := range s.Anomalies {
			if !p.placed[id] {
				p.placed[id] = true
				member := store.Member{AnomalyID: id, ContainerID: p.graph.Container(s.Container).ID, Onset: onset}
				members = append(members, member)
			}
		}
	}
	return members, reached
}

// incidentFor gives the group's oldest incident, or the one that its cause returns to, or a new one.
func (p *placer) incidentFor(
	ctx context.Context, group grouping.Group, members []store.Member,
) (store.Incident, error) {
	if len(group.Incidents) > 0 {
		return p.q.Incident(ctx, group.Incidents[0])
	}
	lead := p.topology.Lead(group.Symptoms, "")
	containerID := p.graph.Container(lead.Container).ID
	memberships, err := p.q.MembershipsOf(ctx, lead.Anomalies)
	if err != nil {
		return store.Incident{}, err
	}
	if len(memberships) > 0 {
		former, err := p.q.Incident(ctx, memberships[len(memberships)-1].IncidentID)
		if err != nil || former.ContainerID == containerID && p.isReturnTo(former, lead) {
			if err == nil && !former.IsOpen {
				err = addEvent(ctx, p.q, former.ID, p.now, "", store.IncidentStatus, string(store.Active))
			}
			return former, err
		}
	}
	first := slices.MinFunc(members, func(a, b store.Member) int { return a.Since.Compare(b.Since) })
	incident := store.Incident{
		DatastoreID: p.datastoreID, ContainerID: containerID, IsOpen: true,
		OpenedAt: first.Since, LastSeen: first.Since,
	}
	if err := p.q.SaveIncident(ctx, &incident); err != nil {
		return incident, err
	}
	return incident, addEvent(ctx, p.q, incident.ID, incident.OpenedAt, "", store.IncidentOpened, "")
}

// isReturnTo reports whether a fault that is seen again belongs to the incident that it was in. It does while that
// is open or snoozed, and when a person closed it and no scan has looked since.
func (p *placer) isReturnTo(former store.Incident, lead *grouping.Symptom) bool {
	if former.MergedInto != 0 {
		return false
	}
	return former.IsOpen || former.SnoozedUntil.After(p.now) || !former.Mended && lead.FailedBefore
}
