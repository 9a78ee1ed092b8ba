// Package incidents puts anomalies that have one cause together, and lets people act on the whole. Package grouping
// weighs the evidence.
package incidents

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/accept"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// Service keeps, lists and triages incidents.
type Service struct {
	Store     *store.Store
	Anomalies *anomalies.Service
	Accepter  *accept.Service
	Purger    *purge.Purger
	Listener  Listener
	Now       func() time.Time
}

// Incident is an incident as listings show it.
type Incident struct {
	store.Incident
	Datastore string `json:"datastore"`
	// Container is the most upstream one, and Affected names the others.
	Container string   `json:"container"`
	Affected  []string `json:"affected"`
	// Anomalies holds the ids of all that it holds or held.
	Anomalies []int64 `json:"anomalies"`
}

// IncidentDetail is an incident with what it affects, and its history, oldest first.
type IncidentDetail struct {
	Incident
	// Cause is the finding that the summary tells of, with some of its rows.
	Cause *anomalies.Finding `json:"cause,omitempty"`
	// Masked names the fields of which those rows show only the shape.
	Masked []string `json:"masked,omitempty"`
	// Failures has one entry for each failing check, those of the cause first.
	Failures []Failure             `json:"failures"`
	History  []store.IncidentEvent `json:"history"`
}

// Failure is one check's part in an incident.
type Failure struct {
	ContainerID int64  `json:"container_id"`
	Container   string `json:"container"`
	// CheckID is 0 for rows and files that could not be read.
	CheckID int64  `json:"check_id,omitempty"`
	Check   string `json:"check,omitempty"`
	// Anomalies holds their ids. The first is the one that tells the most, and Message is its own.
	Anomalies []int64 `json:"anomalies"`
	Message   string  `json:"message"`
	// Failing counts the rows, where there are any.
	Failing int64 `json:"failing,omitempty"`
	Open    bool  `json:"open"`
}

// Statuses lists every status that an incident can have.
func Statuses() []store.AnomalyStatus {
	others := []store.AnomalyStatus{store.Snoozed, store.Resolved, store.Invalid, store.Discarded, store.Merged}
	return slices.Concat(store.OpenStatuses(), others)
}

// List lists the incidents that the caller may see, newest first; by default the open ones.
func (s *Service) List(
	ctx context.Context, filter store.IncidentFilter, page store.Page,
) (none store.Listing[Incident], _ error) {
	scope, err := access.ScopeIn(ctx, filter.DatastoreID)
	err = cmp.Or(err, validate.Choices("incident status", filter.Statuses, Statuses()...),
		validate.Choices("severity", []rule.Severity{filter.Severity}, rule.Error, rule.Warn))
	if err != nil {
		return none, err
	}
	listing, err := s.Store.Incidents(ctx, scope, filter, s.Now(), page)
	if err != nil {
		return none, err
	}
	views, err := Views(ctx, s.Store.Queries, s.Now(), listing.Items...)
	return store.WithItems(listing, views), err
}

// Views adds names and anomalies to incidents that the caller may see.
func Views(ctx context.Context, q *store.Queries, now time.Time, list ...store.Incident) ([]Incident, error) {
	members, err := q.Members(ctx, lists.Map(list, func(i store.Incident) int64 { return i.ID })...)
	if err != nil {
		return nil, err
	}
	datastores, err := q.DatastoreNames(ctx, lists.Map(list, func(i store.Incident) int64 { return i.DatastoreID }))
	if err != nil {
		return nil, err
	}
	containerIDs := lists.Map(list, func(i store.Incident) int64 { return i.ContainerID })
	byIncident := map[int64][]store.Member{}
	for _, m := range members {
		containerIDs = append(containerIDs, m.ContainerID)
		byIncident[m.IncidentID] = append(byIncident[m.IncidentID], m)
	}
	containers, err := q.ContainerNames(ctx, containerIDs)
	views := make([]Incident, len(list))
	for i, incident := range list {
		view := Incident{
			incident, datastores[incident.DatastoreID], containers[incident.ContainerID], []string{}, []int64{},
		}
		if incident.IsSnoozed(now) {
			view.Status = store.Snoozed
		}
		for _, m := range byIncident[incident.ID] {
			view.Anomalies = append(view.Anomalies, m.AnomalyID)
			if m.ContainerID != incident.ContainerID {
				view.Affected = append(view.Affected, containers[m.ContainerID])
			}
		}
		slices.Sort(view.Affected)
		view.Affected = slices.Compact(view.Affected)
		views[i] = view
	}
	return views, err
}

// Get finds an incident by id.
func (s *Service) Get(ctx context.Context, id int64) (detail IncidentDetail, err error) {
	q := s.Store.Queries
	incident, err := access.Incident(ctx, q, auth.Viewer, id)
	if err != nil {
		return detail, err
	}
	if detail.Incident, err = lists.First(Views(ctx, q, s.Now(), incident)); err != nil {
		return detail, err
	}
	if detail.Failures, err = s.failures(ctx, detail.Incident); err != nil {
		return detail, err
	}
	if err := s.addCause(ctx, &detail); err != nil {
		return detail, err
	}
	detail.History, err = history(ctx, q, incident)
	return detail, err
}

// history adds to the stored events the end of an incident that followed from its anomalies.
func history(ctx context.Context, q *store.Queries, incident store.Incident) ([]store.IncidentEvent, error) {
	events, err := q.IncidentEvents(ctx, incident.ID)
	if err != nil || incident.IsOpen {
		return events, err
	}
	end := store.IncidentEvent{At: incident.ClosedAt, Kind: store.IncidentMended}
	if !incident.Mended {
		closing, _, err := q.ClosingOf(ctx, incident)
		hasOwnReason := closing.Unmended || closing.Status != store.Resolved && closing.Text != ""
		if err != nil || !hasOwnReason {
			return events, err
		}
		end.Kind, end.Actor, end.Text = store.IncidentClosed, closing.Actor, closing.Text
	}
	i := len(events)
	for i > 0 && events[i-1].At.After(end.At) {
		i--
	}
	return slices.Insert(events, i, end), nil
}

func (s *Service) failures(ctx context.Context, incident Incident) ([]Failure, error) {
	q := s.Store.Queries
	findings, err := q.FindingsOfAnomalies(ctx, incident.Anomalies)
	if err != nil {
		return nil, err
	}
	current, err := q.CurrentMembers(ctx, incident.ID)
	if err != nil {
		return nil, err
	}
	isCurrent := map[int64]bool{}
	for _, m := range current {
		isCurrent[m.AnomalyID] = true
	}
	// A roll-up or a shape goes before the records of its check, and what is open before what is closed.
	slices.SortStableFunc(findings, func(a, b store.Finding) int {
		return cmp.Compare(tellingOrder(a), tellingOrder(b))
	})
	failures, places := []Failure{}, map[[2]int64]int{}
	for _, f := range findings {
		if f.LastSeen.Before(incident.OpenedAt) { // an earlier fault of the same row
			continue
		}
		open := f.Status.IsOpen() && isCurrent[f.AnomalyID]
		i, listed := places[[2]int64{f.ContainerID, f.CheckID}]
		if !listed {
			failure, err := s.newFailure(ctx, f, open)
			if err != nil {
				return nil, err
			}
			i, failures = len(failures), append(failures, failure)
			places[[2]int64{f.ContainerID, f.CheckID}] = i
		}
		failures[i].Anomalies = append(failures[i].Anomalies, f.AnomalyID)
		if f.Failing != nil && open == failures[i].Open {
			failures[i].Failing += *f.Failing
		}
	}
	rank := func(f Failure) int {
		switch {
		case f.ContainerID != incident.ContainerID:
			return 2
		case f.CheckID != incident.CheckID:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(failures, func(a, b Failure) int {
		return cmp.Or(
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(a.Container, b.Container),
			cmp.Compare(a.Check, b.Check),
		)
	})
	return failures, nil
}

func tellingOrder(f store.Finding) (order int) {
	if !f.Status.IsOpen() {
		order += 2
	}
	if f.Kind == store.Record {
		order++
	}
	return order
}

func (s *Service) newFailure(ctx context.Context, first store.Finding, open bool) (Failure, error) {
	failure := Failure{ContainerID: first.ContainerID, CheckID: first.CheckID, Open: open}
	names, err := s.Store.ContainerNames(ctx, []int64{first.ContainerID})
	if err != nil {
		return failure, err
	}
	findings, err := anomalies.Findings(ctx, s.Store.Queries, first.ContainerID, first.AnomalyID)
	if i := slices.IndexFunc(findings, func(f anomalies.Finding) bool { return f.ID == first.ID }); i >= 0 {
		failure.Container, failure.Check = names[first.ContainerID], findings[i].Check
		failure.Message = reconcile.CheckMessage(findings[i].Finding)
	}
	return failure, err
}

// maxCauseRows bounds the rows that are shown with the cause.
const maxCauseRows = 10

// addCause gathers rows from the anomalies of the cause's check, as each record anomaly has only its own.
func (s *Service) addCause(ctx context.Context, detail *IncidentDetail) error {
	if len(detail.Failures) == 0 {
		return nil
	}
	failure := detail.Failures[0]
	for _, id := range failure.Anomalies[:min(len(failure.Anomalies), maxCauseRows)] {
		anomaly, err := s.Anomalies.Get(ctx, id)
		if err != nil {
			return err
		}
		for _, finding := range anomaly.Findings {
			switch {
			case finding.CheckID != failure.CheckID:
			case detail.Cause == nil:
				finding.Message = reconcile.CheckMessage(finding.Finding)
				detail.Cause, detail.Masked = &finding, anomaly.Masked
			case detail.Cause.Kind == store.Record && finding.Status.IsOpen() == detail.Cause.Status.IsOpen():
				detail.Cause.Examples = append(detail.Cause.Examples, finding.Examples...)
			}
		}
		if detail.Cause == nil || detail.Cause.Kind != store.Record {
			break
		}
	}
	return nil
}
