package anomalies

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/accept"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// Triage is what a person does to any number of anomalies at once. What is empty stays.
type Triage struct {
	IDs    []int64             `json:"ids"`
	Status store.AnomalyStatus `json:"status,omitempty"`
	// CheckID limits the status to that check's findings, so that the other checks' failures stay open.
	CheckID int64 `json:"check_id,omitempty"`
	// Assignee is a user's name, or any name in a workspace that has no users. An empty one takes the assignee off.
	Assignee *string `json:"assignee,omitempty"`
	Comment  string  `json:"comment,omitempty"`
	// Shown holds the extents that a page showed.
	Shown Extents `json:"-"`
}

// TriageReport tells what a triage did besides what was asked, or in place of it.
type TriageReport struct {
	// StayClosed holds the ids of the closed anomalies that were to be acknowledged.
	StayClosed []int64
	// Reverted lists the checks whose accepted changes were undone by reopening.
	Reverted []accept.Reverted
	// UncheckedAssignee means that there are no users to hold the assignee's name against.
	UncheckedAssignee bool
}

// Triage changes all of the anomalies, or none.
func (s *Service) Triage(ctx context.Context, triage Triage) error {
	_, err := s.TriageAndReport(ctx, triage)
	return err
}

// TriageAndReport is Triage for a caller that tells a person what happened.
func (s *Service) TriageAndReport(ctx context.Context, triage Triage) (report TriageReport, err error) {
	triage.Comment = strings.TrimSpace(triage.Comment)
	if err := cmp.Or(auth.RequireAny(ctx, auth.Triager), triage.validate()); err != nil {
		return report, err
	}
	triage.IDs = slices.Compact(slices.Sorted(slices.Values(triage.IDs)))
	err = s.Store.Write(ctx, func(q *store.Queries) (err error) {
		if report, err = s.TriageIn(ctx, q, triage); err != nil {
			return err
		}
		ids := triage.IDs[:min(len(triage.IDs), 50)]
		return auth.Audit(ctx, q, "anomaly.triage", strings.Trim(fmt.Sprint(ids), "[]"), triage.describe())
	})
	return report, err
}

// TriageIn makes a valid triage in another use case's transaction.
func (s *Service) TriageIn(ctx context.Context, q *store.Queries, triage Triage) (report TriageReport, err error) {
	for _, id := range triage.IDs {
		a, err := access.Anomaly(ctx, q, auth.Triager, id)
		if err != nil {
			return report, err
		}
		if err := s.triage(ctx, q, a, triage, &report); err != nil {
			return report, err
		}
	}
	return report, q.SettleAnomaly(ctx, triage.IDs...)
}

// describe leaves out the comment's text, which may quote a value that is masked later.
func (t Triage) describe() string {
	var changes auth.Changes
	if t.Status != "" {
		changes = append(changes, string(t.Status))
	}
	if t.Assignee != nil {
		changes = append(changes, "assigned to "+cmp.Or(*t.Assignee, "nobody"))
	}
	if t.Comment != "" {
		changes = append(changes, "commented")
	}
	return changes.String()
}

func (t Triage) validate() error {
	switch {
	case len(t.IDs) == 0:
		return problem.New(problem.Invalid, "no anomaly is named").WithCure("pick at least one")
	case t.Status == "" && t.Assignee == nil && t.Comment == "":
		return problem.New(problem.Invalid, "there is nothing to change").
			WithCure("give a status, an assignee or a comment")
	case t.Assignee != nil && *t.Assignee != "":
		if err := validate.Name("person", *t.Assignee); err != nil {
			return err
		}
	}
	return cmp.Or(
		validate.Choices("anomaly status", []store.AnomalyStatus{t.Status}, store.AnomalyStatuses()...),
		validate.Text("comment", t.Comment),
	)
}

func (s *Service) triage(ctx context.Context, q *store.Queries, a store.Anomaly, t Triage, report *TriageReport) error {
	var events []store.AnomalyEvent
	if t.Status != "" {
		if err := s.verifyExtent(ctx, q, a, t); err != nil {
			return err
		}
		findings, err := viewFindings(ctx, q, a.ID)
		if err != nil {
			return err
		}
		if findings, err = t.affected(a, findings); err != nil {
			return err
		}
		isClosed := func(f Finding) bool { return !f.Status.IsOpen() }
		if t.Status == store.Acknowledged && slices.ContainsFunc(findings, isClosed) {
			findings, report.StayClosed = nil, append(report.StayClosed, a.ID)
		}
		if t.Status == store.Active {
			if err := s.undoAcceptances(ctx, q, a, findings, report); err != nil {
				return err
			}
		}
		for _, f := range findings {
			if err := reconcile.SetStatus(ctx, q, f.Finding, t.Status, s.Now()); err != nil {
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
		assignee, err := findAssignee(ctx, q, *t.Assignee, report)
		if err != nil {
			return err
		}
		if err := q.AssignAnomaly(ctx, a.ID, assignee); err != nil {
			return err
		}
		events = append(events, store.AnomalyEvent{Kind: store.EventAssigned, Text: assignee})
	}
	if t.Comment != "" {
		text, err := s.Containers.Purger.MaskComment(ctx, q, a, t.Comment)
		if err != nil {
			return err
		}
		events = append(events, store.AnomalyEvent{Kind: store.EventComment, Text: text})
	}
	for _, event := range events {
		event.AnomalyID, event.At, event.Actor = a.ID, s.Now(), auth.Actor(ctx)
		if err := q.AddAnomalyEvent(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

// undoAcceptances undoes the acceptances that resolved findings which are being reopened. Their checks would else
// go on passing, and the next scan would close them again.
func (s *Service) undoAcceptances(
	ctx context.Context, q *store.Queries, a store.Anomaly, reopened []Finding, report *TriageReport,
) error {
	acceptances, err := q.LastAcceptances(ctx, a.ID)
	acceptances = slices.DeleteFunc(acceptances, func(acceptance store.Acceptance) bool {
		return !slices.ContainsFunc(reopened, func(f Finding) bool { return accept.Resolved(acceptance, f.Finding) })
	})
	if err != nil || len(acceptances) == 0 {
		return err
	}
	if !auth.Can(ctx, auth.Editor, a.DatastoreID) {
		return problem.New(problem.Forbidden, "anomaly %d was accepted, so reopening it changes a check", a.ID).
			WithCure("ask an editor")
	}
	reverted, err := accept.Revert(ctx, q, a.ContainerID, acceptances, s.Now())
	report.Reverted = append(report.Reverted, reverted...)
	return err
}

// findAssignee gives the name of the enabled user who is meant. Where there are no users, any name will do.
func findAssignee(ctx context.Context, q *store.Queries, name string, report *TriageReport) (string, error) {
	users, err := q.Users(ctx)
	if err != nil || name == "" {
		return "", err
	}
	if len(users) == 0 {
		report.UncheckedAssignee = true
		return name, nil
	}
	var names []string
	for _, user := range users {
		if user.Disabled {
			continue
		}
		if strings.EqualFold(user.Name, name) {
			return user.Name, nil
		}
		names = append(names, user.Name)
	}
	return "", problem.New(problem.Invalid, "there is no enabled user %q to assign it to", name).
		WithCure("%s", problem.Suggest(name, names))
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
		return nil, problem.New(problem.NotFound, "check %d has no part in anomaly %d", t.CheckID, a.ID).
			WithCure("name one of its checks: %s", strings.Join(a.Checks, ", "))
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Status == t.Status }), nil
}
