package incidents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

// IncidentTriage is what a person does to any number of incidents at once. What is empty stays.
type IncidentTriage struct {
	IDs []int64 `json:"ids"`
	IncidentChange
	// Shown holds the extents that a page showed.
	Shown anomalies.Extents `json:"-"`
}

// IncidentChange is what a person does to the whole of an incident.
type IncidentChange struct {
	// Status goes to its open anomalies. Active opens a closed incident again.
	Status store.AnomalyStatus `json:"status,omitempty"`
	// Assignee is a user or an owner. An empty one gives it back to the owner of its cause.
	Assignee *string `json:"assignee,omitempty"`
	// SnoozeUntil is a time, a date or a duration such as 2d. An empty one ends the snooze.
	SnoozeUntil *string `json:"snooze_until,omitempty"`
	Comment     string  `json:"comment,omitempty"`
}

// Triage changes all of the incidents, or none.
func (s *Service) Triage(ctx context.Context, triage IncidentTriage) error {
	triage.Comment = strings.TrimSpace(triage.Comment)
	if err := cmp.Or(auth.RequireAny(ctx, auth.Triager), triage.validate()); err != nil {
		return err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(triage.IDs)))
	return s.Store.Write(ctx, func(q *store.Queries) error {
		for _, id := range ids {
			incident, err := unmerged(ctx, q, auth.Triager, id)
			if err == nil {
				err = s.verifyExtent(ctx, q, incident, triage)
			}
			if err == nil {
				err = s.change(ctx, q, incident, triage.IncidentChange)
			}
			if err != nil {
				return err
			}
		}
		return auth.Audit(ctx, q, "incident.triage", idList(ids), triage.describe())
	})
}

func (t IncidentTriage) validate() error {
	switch {
	case len(t.IDs) == 0:
		return problem.New(problem.Invalid, "no incident is named").WithCure("pick at least one")
	case t.IncidentChange == IncidentChange{}:
		return problem.New(problem.Invalid, "there is nothing to change").
			WithCure("give a status, an assignee, a snooze or a comment")
	}
	return cmp.Or(
		validate.Choices("status", []store.AnomalyStatus{t.Status}, store.AnomalyStatuses()...),
		validate.Text("comment", t.Comment),
	)
}

func (c IncidentChange) describe() string {
	var parts auth.Changes
	if c.Status != "" {
		parts = append(parts, string(c.Status))
	}
	if c.Assignee != nil {
		parts = append(parts, "assigned to "+cmp.Or(*c.Assignee, "its owner"))
	}
	if c.SnoozeUntil != nil {
		parts = append(parts, "snoozed until "+cmp.Or(*c.SnoozeUntil, "now"))
	}
	if c.Comment != "" {
		parts = append(parts, "commented")
	}
	return parts.String()
}

func idList(ids []int64) string { return strings.Trim(fmt.Sprint(ids[:min(len(ids), 50)]), "[]") }

// unmerged reads an incident that a person with the role may act on.
func unmerged(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Incident, error) {
	incident, err := access.Incident(ctx, q, role, id)
	if err == nil && incident.MergedInto != 0 {
		err = problem.New(problem.Conflict, "incident %d has been merged", id).
			WithCure("act on incident %d", incident.MergedInto)
	}
	return incident, err
}

func errClosed(incident store.Incident) error {
	return problem.New(problem.Conflict, "incident %d is closed, as %s", incident.ID, incident.Status).
		WithCure("reopen it first")
}

func addEvent(
	ctx context.Context, q *store.Queries, incidentID int64,
	at time.Time, actor string, kind store.IncidentEventKind, text string,
) error {
	event := store.IncidentEvent{IncidentID: incidentID, At: at, Actor: actor, Kind: kind, Text: text}
	return q.AddIncidentEvent(ctx, event)
}

func (s *Service) change(
	ctx context.Context, q *store.Queries, incident store.Incident, change IncidentChange,
) (err error) {
	var events []store.IncidentEvent
	if change.Status != "" && (change.Status != incident.Status || incident.IsOpen) {
		if incident, err = s.setStatus(ctx, q, incident, change.Status); err != nil {
			return err
		}
		events = append(events, store.IncidentEvent{Kind: store.IncidentStatus, Text: string(change.Status)})
	}
	if change.Assignee != nil {
		if incident.Assignee, err = findAssignee(ctx, q, strings.TrimSpace(*change.Assignee)); err != nil {
			return err
		}
		events = append(events, store.IncidentEvent{Kind: store.IncidentAssigned, Text: incident.Assignee})
	}
	if change.SnoozeUntil != nil {
		event, err := s.snooze(ctx, q, &incident, strings.TrimSpace(*change.SnoozeUntil))
		if err != nil {
			return err
		}
		events = append(events, event)
	}
	if change.Comment != "" {
		text, err := s.Purger.MaskIncidentComment(ctx, q, incident.ID, change.Comment)
		if err != nil {
			return err
		}
		events = append(events, store.IncidentEvent{Kind: store.IncidentComment, Text: text})
	}
	for _, event := range events {
		if err := addEvent(ctx, q, incident.ID, s.Now(), auth.Actor(ctx), event.Kind, event.Text); err != nil {
			return err
		}
	}
	incident.Changed = true
	return q.SaveIncident(ctx, &incident)
}

// setStatus gives a status to an incident's open anomalies. Reopening takes those that were closed with it.
func (s *Service) setStatus(
	ctx context.Context, q *store.Queries, incident store.Incident, status store.AnomalyStatus,
) (store.Incident, error) {
	if !incident.IsOpen && status != store.Active {
		return incident, errClosed(incident)
	}
	held, err := currentAnomalies(ctx, q, incident.ID)
	if err != nil {
		return incident, err
	}
	held = slices.DeleteFunc(held, func(a store.Anomaly) bool {
		return incident.IsOpen && !a.IsOpen || !incident.IsOpen && a.Status != incident.Status
	})
	if len(held) == 0 {
		return incident, problem.New(problem.Conflict,
			"the anomalies of incident %d have returned since, and are in a later one", incident.ID)
	}
	incident.Acknowledged = status == store.Acknowledged
	if !status.IsOpen() {
		incident.SnoozedUntil = time.Time{}
	}
	if err := q.SaveIncident(ctx, &incident); err != nil {
		return incident, err
	}
	ids := lists.Map(held, func(a store.Anomaly) int64 { return a.ID })
	if _, err := s.Anomalies.TriageIn(ctx, q, anomalies.Triage{IDs: ids, Status: status}); err != nil {
		return incident, err
	}
	return q.Incident(ctx, incident.ID)
}

func currentAnomalies(ctx context.Context, q *store.Queries, incidentID int64) ([]store.Anomaly, error) {
	members, err := q.CurrentMembers(ctx, incidentID)
	if err != nil {
		return nil, err
	}
	return q.AnomaliesByID(ctx, lists.Map(members, func(m store.Member) int64 { return m.AnomalyID }))
}

// findAssignee gives the user or owner who is meant. Where there are no users, any name will do.
func findAssignee(ctx context.Context, q *store.Queries, name string) (string, error) {
	users, err := q.Users(ctx)
	if err != nil || name == "" {
		return "", err
	}
	scope, err := access.Scope(ctx)
	if err != nil {
		return "", err
	}
	known, err := q.OwnerNames(ctx, scope)
	if err != nil {
		return "", err
	}
	for _, user := range users {
		if !user.Disabled && !slices.Contains(known, user.Name) {
			known = append(known, user.Name)
		}
	}
	if i := schema.Match(name, known); i >= 0 {
		return known[i], nil
	}
	if len(users) == 0 {
		return name, owners.Validate(name)
	}
	return "", problem.New(problem.Invalid, "there is no enabled user and no owner %q to assign it to", name).
		WithCure("%s", problem.Suggest(name, known))
}
