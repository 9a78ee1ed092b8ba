package incidents

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/service/grouping"
	"github.com/assay-dq/assay/internal/store"
)

// Listener is told of a datastore's incidents whenever some have changed, in the transaction that settles them.
type Listener interface {
	// OperationEnded is called for every operation that ends.
	OperationEnded(ctx context.Context, q *store.Queries, op store.Operation) error
	// IncidentsChanged is called for changes between operations.
	IncidentsChanged(ctx context.Context, q *store.Queries, datastoreID int64) error
	// IncidentsAdopted is called once the anomalies of an earlier release have been put into incidents.
	IncidentsAdopted(ctx context.Context, q *store.Queries, datastoreID int64) error
}

// OperationEnded puts the anomalies that an operation opened into incidents. That waits for the end, as the cause
// may lie in the container that is scanned last.
func (s *Service) OperationEnded(ctx context.Context, q *store.Queries, op store.Operation) error {
	tell := func() error { return s.Listener.OperationEnded(ctx, q, op) }
	return s.refresh(ctx, q, op.DatastoreID, op.StartedAt, tell)
}

// Flush follows up what people have done since the last operation, as by resolving an incident's last anomaly.
func (s *Service) Flush(ctx context.Context) error {
	datastoreIDs, err := s.Store.IdleDatastoresWithChanges(ctx)
	for i := 0; err == nil && i < len(datastoreIDs); i++ {
		err = s.Store.Write(ctx, func(q *store.Queries) error {
			return s.refresh(ctx, q, datastoreIDs[i], s.Now(), func() error {
				return s.Listener.IncidentsChanged(ctx, q, datastoreIDs[i])
			})
		})
	}
	return err
}

// Upgrade puts the open anomalies of a state from an earlier release into incidents, once.
func (s *Service) Upgrade(ctx context.Context) error {
	if pending, err := s.Store.Setting(ctx, store.IncidentsPending); err != nil || pending == "" {
		return err
	}
	return s.Store.Write(ctx, func(q *store.Queries) error {
		if pending, err := q.Setting(ctx, store.IncidentsPending); err != nil || pending == "" {
			return err // another process was quicker
		}
		datastoreIDs, err := q.DatastoreIDs(ctx)
		for i := 0; err == nil && i < len(datastoreIDs); i++ {
			err = s.refresh(ctx, q, datastoreIDs[i], s.Now(), func() error {
				return s.Listener.IncidentsAdopted(ctx, q, datastoreIDs[i])
			})
		}
		if err != nil {
			return err
		}
		return q.SetSetting(ctx, store.IncidentsPending, "")
	})
}

// refresh groups a datastore's new anomalies, describes the incidents that have changed, and then calls tell. An
// incident that was closed at or after start can still take a new anomaly.
func (s *Service) refresh(
	ctx context.Context, q *store.Queries, datastoreID int64, start time.Time, tell func() error,
) error {
	ungrouped, err := q.UngroupedAnomalies(ctx, datastoreID)
	if err != nil {
		return err
	}
	changed, err := q.ChangedIncidents(ctx, datastoreID)
	if err != nil {
		return err
	}
	if len(ungrouped)+len(changed) == 0 {
		return tell()
	}
	r, err := newReader(ctx, q, datastoreID)
	if err != nil {
		return err
	}
	released, err := r.followRollUps(ctx, changed, s.Now())
	if err != nil {
		return err
	}
	if ungrouped = append(ungrouped, released...); len(ungrouped) > 0 {
		p := &placer{reader: r, datastoreID: datastoreID, now: s.Now(), placed: map[int64]bool{}}
		if err := p.place(ctx, ungrouped, start); err != nil {
			return err
		}
	}
	if changed, err = q.ChangedIncidents(ctx, datastoreID); err != nil {
		return err
	}
	for _, incident := range changed {
		if err := r.describe(ctx, incident); err != nil {
			return err
		}
	}
	if err := tell(); err != nil {
		return err
	}
	return q.ClearChangedIncidents(ctx, datastoreID)
}

// describe names an incident's cause and writes its sentence. A closed one keeps those that it had, unless its
// container has been removed.
func (r *reader) describe(ctx context.Context, incident store.Incident) error {
	if !incident.IsOpen && incident.AnomalyID != 0 {
		return nil
	}
	members, err := r.q.CurrentMembers(ctx, incident.ID)
	if err != nil {
		return err
	}
	symptoms, err := r.symptoms(ctx, members)
	if err != nil || len(symptoms) == 0 {
		return err
	}
	var named string
	if e := r.catalog.ByID(incident.ContainerID); e != nil {
		named = e.Name
	}
	lead, before := r.topology.Lead(symptoms, named), incident
	incident.ContainerID, incident.CheckID = r.graph.Container(lead.Container).ID, lead.CheckID
	// Once the cause is mended, the sentence goes on telling what it was.
	if !lead.Closed || incident.ContainerID != before.ContainerID || incident.AnomalyID == 0 {
		incident.AnomalyID, incident.Summary = r.leadFinding(lead).AnomalyID, r.topology.Sentence(lead, symptoms)
	}
	for _, s := range symptoms {
		delete(r.findings, s)
	}
	if incident == before {
		return nil
	}
	return r.q.SaveIncident(ctx, &incident)
}

// leadFinding prefers the roll-up, which has the count and the most examples.
func (r *reader) leadFinding(lead *grouping.Symptom) store.Finding {
	i := slices.IndexFunc(r.findings[lead], func(f store.Finding) bool { return f.Kind != store.Record })
	return r.findings[lead][max(i, 0)]
}
