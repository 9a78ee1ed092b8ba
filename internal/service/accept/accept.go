// Package accept takes what an anomaly shows as the new normal, by changing the checks that it fails. It allows what
// the anomaly shows and no more, can show the change before it is made, and can undo it.
package accept

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// Service accepts anomalies.
type Service struct {
	Store  *store.Store
	Syncer *catalog.Syncer
	Checks *checks.Service
	Box    *secret.Box
	Now    func() time.Time
}

// Anomaly accepts an anomaly in one step, and gives its checks as they are then.
func (s *Service) Anomaly(ctx context.Context, anomalyID int64) ([]checks.Check, error) {
	return s.Confirm(ctx, anomalyID, "")
}

// Confirm accepts an anomaly if the plan is still the one with this digest. An empty digest stands for any plan.
func (s *Service) Confirm(ctx context.Context, anomalyID int64, digest string) ([]checks.Check, error) {
	plan, err := s.Preview(ctx, anomalyID)
	if err != nil {
		return nil, err
	}
	if digest != "" && digest != plan.Digest {
		return nil, problem.New(problem.Conflict,
			"accepting anomaly %d would now do something other than what was shown", anomalyID).
			WithCure("look at the change again")
	}
	return s.Apply(ctx, plan)
}

// Apply makes the changes of a plan that Preview has just given: all of them, or none.
func (s *Service) Apply(ctx context.Context, plan Plan) ([]checks.Check, error) {
	var changed []store.Check
	now := s.Now()
	err := s.Store.Write(ctx, func(q *store.Queries) error {
		changed = nil
		book, err := checkbook.OpenForEditor(ctx, q, plan.containerID, now)
		if err != nil {
			return err
		}
		gate, err := labels.Gate(ctx, q, book.Container)
		if err != nil {
			return err
		}
		for _, change := range plan.Changes {
			if slices.ContainsFunc(change.quoted, gate.Masked) {
				return problem.New(problem.Conflict, "a field has been masked meanwhile").
					WithCure("accept the anomaly again")
			}
			check, err := change.save(ctx, book, now)
			if err != nil {
				return err
			}
			changed = append(changed, check)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.Checks.Views(ctx, changed...)
}

// save stores one check's change, resolves the findings that pass with it, and keeps what is needed to undo both.
func (c Change) save(ctx context.Context, book *checkbook.Book, now time.Time) (store.Check, error) {
	q := book.Queries
	check, exists := checkbook.ByID(book.Checks)[c.CheckID]
	open, err := q.OpenFindings(ctx, []int64{c.CheckID})
	if err != nil {
		return check, err
	}
	isAccepted := func(f store.Finding) bool { return f.ID == c.finding.ID }
	if !exists || check.Revision != c.check.Revision || !slices.ContainsFunc(open, isAccepted) {
		return check, problem.New(problem.Conflict, "the check %q or its anomaly has been changed meanwhile", c.Check).
			WithCure("look at the anomaly again")
	}
	acceptance := store.Acceptance{
		AnomalyID: c.finding.AnomalyID, CheckID: check.ID, At: now, Before: check.Spec, After: c.retuning.Spec,
		Added: c.retuning.Added, Evidence: check.Evidence, Closed: map[int64]store.AnomalyStatus{},
	}
	switch {
	case judgesLoads(check):
		if err := acceptLoad(ctx, q, c.finding, true, now); err != nil {
			return check, err
		}
	case c.figure.ID != 0:
		acceptance.Series, acceptance.FigureAt = c.figure.Series, c.figure.At
		if err := q.AcceptMeasurement(ctx, c.figure.ID); err != nil {
			return check, err
		}
	case len(c.Differences) == 0:
	case check.Origin == store.Inferred:
		check.Evidence = "A person accepted an anomaly of " + now.Format(time.DateOnly) + " as normal."
	default:
		check.Copied = &store.Copied{Learned: c.retuning.Spec, Written: checkbook.AsWritten(check)}
	}
	check.Spec, check.Outcome, check.Message = c.retuning.Spec, "", ""
	if err := book.Save(ctx, &check); err != nil {
		return check, err
	}
	for _, finding := range open {
		if !slices.Contains(c.closes, finding.ID) {
			continue
		}
		reason := "accepted as the new normal"
		if !isAccepted(finding) {
			reason = "it passes since another anomaly was accepted"
		}
		acceptance.Closed[finding.ID] = finding.Status
		findings := []store.Finding{finding}
		if err := reconcile.ChangeFindings(ctx, q, check, findings, store.Resolved, reason, now); err != nil {
			return check, err
		}
	}
	if len(acceptance.Closed) < len(open) {
		if err := keepFailing(ctx, q, &check); err != nil {
			return check, err
		}
	}
	if err := q.SaveAcceptance(ctx, acceptance); err != nil {
		return check, err
	}
	return check, book.Finish(ctx, "check.accept", check.Name)
}

// keepFailing gives a changed check the outcome that its open findings show, so that the score still counts it.
func keepFailing(ctx context.Context, q *store.Queries, check *store.Check) error {
	check.Outcome, check.Message = scan.Skipped.WithEarlierFault(), "a fault that an earlier scan found is still open"
	return q.RecordOutcome(ctx, check.ID, check.Outcome, check.Message, check.ScannedAt)
}

func findingIDs(findings []store.Finding) []int64 {
	return lists.Map(findings, func(f store.Finding) int64 { return f.ID })
}
