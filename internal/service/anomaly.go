package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Anomaly is an anomaly as listings show it.
type Anomaly struct {
	store.Anomaly
	Datastore string `json:"datastore"`
	Container string `json:"container"`
}

// AnomalyDetail is an anomaly with its findings and its history, oldest first.
type AnomalyDetail struct {
	Anomaly
	Findings []Finding            `json:"findings"`
	History  []store.AnomalyEvent `json:"history"`
	// Masked names the container's fields of which examples show only the shape.
	Masked []string `json:"masked,omitempty"`
}

// Finding is one check's part in an anomaly.
type Finding struct {
	store.Finding
	// Check is the check's name, and empty for a row or a file that could not be read.
	Check  string       `json:"check,omitempty"`
	Origin store.Origin `json:"origin,omitempty"`
}

// Triage is what a person does to any number of anomalies at once. What is empty stays.
type Triage struct {
	IDs    []int64             `json:"ids"`
	Status store.AnomalyStatus `json:"status,omitempty"`
	// CheckID limits the status to that check's findings, so that the other checks' failures stay open.
	CheckID int64 `json:"check_id,omitempty"`
	// Assignee is anyone's name. An empty one takes the assignee off.
	Assignee *string `json:"assignee,omitempty"`
	Comment  string  `json:"comment,omitempty"`
}

// Anomalies lists the anomalies that the caller may see, newest first; by default the open ones.
func (s *Service) Anomalies(ctx context.Context, filter store.AnomalyFilter, page store.Page) (store.Listing[Anomaly], error) {
	scope, err := visibleIn(ctx, filter.DatastoreID)
	err = cmp.Or(err,
		checkChoices("anomaly status", filter.Statuses, store.AnomalyStatuses()...),
		checkChoices("kind of anomaly", []store.AnomalyKind{filter.Kind}, store.Record, store.Shape),
		checkChoices("severity", []rule.Severity{filter.Severity}, rule.Error, rule.Warn))
	if err != nil {
		return store.Listing[Anomaly]{}, err
	}
	listing, err := s.store.Anomalies(ctx, scope, filter, page)
	if err != nil {
		return store.Listing[Anomaly]{}, err
	}
	views, err := s.viewAnomalies(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

func (s *Service) viewAnomalies(ctx context.Context, list ...store.Anomaly) ([]Anomaly, error) {
	datastores, err := s.store.DatastoreNames(ctx, lists.Map(list, func(a store.Anomaly) int64 { return a.DatastoreID }))
	if err != nil {
		return nil, err
	}
	containers, err := s.store.ContainerNames(ctx, lists.Map(list, func(a store.Anomaly) int64 { return a.ContainerID }))
	return lists.Map(list, func(a store.Anomaly) Anomaly { return Anomaly{a, datastores[a.DatastoreID], containers[a.ContainerID]} }), err
}

func anomalyFor(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Anomaly, error) {
	return guarded(ctx, role, id, q.Anomaly, func(a store.Anomaly) int64 { return a.DatastoreID })
}

// Anomaly finds an anomaly by id.
func (s *Service) Anomaly(ctx context.Context, id int64) (detail AnomalyDetail, err error) {
	a, err := anomalyFor(ctx, s.store.Queries, auth.Viewer, id)
	if err != nil {
		return detail, err
	}
	if detail.Anomaly, err = first(s.viewAnomalies(ctx, a)); err != nil {
		return detail, err
	}
	if detail.Findings, err = viewFindings(ctx, s.store.Queries, id); err != nil {
		return detail, err
	}
	container, err := s.Container(ctx, a.ContainerID)
	if err != nil {
		return detail, err
	}
	for _, field := range container.Fields {
		if field.Masked {
			detail.Masked = append(detail.Masked, field.Name)
		}
	}
	detail.History, err = s.store.AnomalyEvents(ctx, id)
	return detail, err
}

func viewFindings(ctx context.Context, q *store.Queries, anomalyID int64) ([]Finding, error) {
	findings, err := q.FindingsIn(ctx, anomalyID)
	if err != nil {
		return nil, err
	}
	checks, err := q.ChecksByID(ctx, lists.Map(findings, func(f store.Finding) int64 { return f.CheckID }))
	return lists.Map(findings, func(f store.Finding) Finding {
		if i := slices.IndexFunc(checks, func(c store.Check) bool { return c.ID == f.CheckID }); i >= 0 {
			return Finding{f, checks[i].Name, checks[i].Origin}
		}
		return Finding{Finding: f}
	}), err
}

// TriageAnomalies changes all of the anomalies, or none.
func (s *Service) TriageAnomalies(ctx context.Context, triage Triage) error {
	triage.Comment = strings.TrimSpace(triage.Comment)
	if err := cmp.Or(auth.RequireAny(ctx, auth.Triager), triage.check()); err != nil {
		return err
	}
	ids := slices.Compact(slices.Sorted(slices.Values(triage.IDs)))
	return s.store.Write(ctx, func(q *store.Queries) error {
		for _, id := range ids {
			a, err := anomalyFor(ctx, q, auth.Triager, id)
			if err != nil {
				return err
			}
			if err := s.triage(ctx, q, a, triage); err != nil {
				return err
			}
		}
		if err := q.SettleAnomaly(ctx, ids...); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "anomaly.triage", strings.Trim(fmt.Sprint(ids[:min(len(ids), 50)]), "[]"), string(triage.Status))
	})
}

func (t Triage) check() error {
	switch {
	case len(t.IDs) == 0:
		return problem.New(problem.Invalid, "no anomaly is named").WithCure("pick at least one")
	case t.Status == "" && t.Assignee == nil && t.Comment == "":
		return problem.New(problem.Invalid, "there is nothing to change").WithCure("give a status, an assignee or a comment")
	case t.Assignee != nil && *t.Assignee != "":
		if err := checkName("person", *t.Assignee); err != nil {
			return err
		}
	}
	return cmp.Or(checkChoices("anomaly status", []store.AnomalyStatus{t.Status}, store.AnomalyStatuses()...), checkText("comment", t.Comment))
}

func (s *Service) triage(ctx context.Context, q *store.Queries, a store.Anomaly, t Triage) error {
	var events []store.AnomalyEvent
	if t.Status != "" {
		findings, err := viewFindings(ctx, q, a.ID)
		if err != nil {
			return err
		}
		if findings, err = t.affected(a, findings); err != nil {
			return err
		}
		for _, f := range findings {
			if err := s.setStatus(ctx, q, f.Finding, t.Status); err != nil {
				return err
			}
		}
		if len(findings) > 0 {
			events = append(events, store.AnomalyEvent{Kind: store.EventStatus, Status: t.Status})
			if t.CheckID != 0 {
				events[0].Check = findings[0].Check
			}
		}
	}
	if t.Assignee != nil && *t.Assignee != a.Assignee {
		if err := q.AssignAnomaly(ctx, a.ID, *t.Assignee); err != nil {
			return err
		}
		events = append(events, store.AnomalyEvent{Kind: store.EventAssigned, Text: *t.Assignee})
	}
	if t.Comment != "" {
		events = append(events, store.AnomalyEvent{Kind: store.EventComment, Text: t.Comment})
	}
	for _, event := range events {
		event.AnomalyID, event.At, event.Actor = a.ID, s.now(), auth.Actor(ctx)
		if err := q.AddAnomalyEvent(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

// affected picks the findings whose status changes: the named check's, or else those that give the anomaly its
// status. What was closed for one check thus stays closed when the rest is acknowledged.
func (t Triage) affected(a store.Anomaly, findings []Finding) ([]Finding, error) {
	findings = slices.DeleteFunc(findings, func(f Finding) bool {
		if t.CheckID != 0 {
			return f.CheckID != t.CheckID
		}
		return f.Status != a.Status && !f.Status.IsOpen()
	})
	if len(findings) == 0 {
		return nil, problem.New(problem.NotFound, "check %d has no part in anomaly %d", t.CheckID, a.ID).WithCure("name one of its checks: %s", strings.Join(a.Checks, ", "))
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Status == t.Status }), nil
}

func (s *Service) setStatus(ctx context.Context, q *store.Queries, f store.Finding, status store.AnomalyStatus) error {
	f.Status, f.StatusAt, f.DismissedFailing = status, s.now(), nil
	if status == store.Invalid {
		f.DismissedFailing = f.Failing
	}
	return q.SaveFinding(ctx, &f)
}

// closeFindings closes all of a check's open findings, and says why in their histories.
func (s *Service) closeFindings(ctx context.Context, q *store.Queries, check store.Check, status store.AnomalyStatus, reason string) error {
	findings, err := q.FindingsOfCheck(ctx, check.ID, store.OpenStatuses()...)
	if err != nil {
		return err
	}
	for _, f := range findings {
		if err := s.setStatus(ctx, q, f, status); err != nil {
			return err
		}
		err := q.AddAnomalyEvent(ctx, store.AnomalyEvent{
			AnomalyID: f.AnomalyID, At: s.now(), Actor: auth.Actor(ctx), Kind: store.EventStatus, Check: check.Name, Status: status, Text: reason,
		})
		if err != nil {
			return err
		}
	}
	return q.SettleAnomaly(ctx, lists.Map(findings, func(f store.Finding) int64 { return f.AnomalyID })...)
}
