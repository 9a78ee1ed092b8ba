// Package accept takes what an anomaly shows as the new normal, by changing the checks that it fails.
package accept

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// Service accepts anomalies.
type Service struct {
	Store  *store.Store
	Syncer *catalog.Syncer
	Checks *checks.Service
	Now    func() time.Time
}

// Anomaly retunes each check that is open on an anomaly, so that the data passes as it is now, and resolves its
// findings. It gives those checks.
func (s *Service) Anomaly(ctx context.Context, anomalyID int64) ([]checks.Check, error) {
	anomaly, err := access.Anomaly(ctx, s.Store.Queries, auth.Editor, anomalyID)
	if err != nil {
		return nil, err
	}
	findings, err := s.Store.FindingsIn(ctx, anomalyID)
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f store.Finding) bool { return !f.Status.IsOpen() || f.CheckID == 0 })
	if len(findings) == 0 {
		return nil, problem.New(problem.Conflict, "anomaly %d has no open finding of a check, so there is nothing to retune", anomalyID)
	}
	failing, err := s.Store.ChecksByID(ctx, lists.Map(findings, func(f store.Finding) int64 { return f.CheckID }))
	if err != nil {
		return nil, err
	}
	container, err := s.Store.Container(ctx, anomaly.ContainerID)
	if err != nil {
		return nil, err
	}
	retuned, err := s.retune(ctx, container, failing)
	if err != nil {
		return nil, err
	}
	err = s.Store.Write(ctx, func(q *store.Queries) (err error) {
		for i, check := range failing {
			if failing[i], err = s.save(ctx, q, check, retuned[check.ID], findings); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.Checks.Views(ctx, failing...)
}

// retune reads the source for the checks that are not judged by their history, and gives their new rules by id.
func (s *Service) retune(ctx context.Context, container store.Container, failing []store.Check) (map[int64]*infer.Proposal, error) {
	failing = slices.DeleteFunc(slices.Clone(failing), func(check store.Check) bool { return series.UsedBy(check.Spec) || judgesLoads(check) })
	for _, check := range failing {
		if check.Owner != "" {
			return nil, problem.New(problem.Conflict, "the check %q belongs to a checks file, which would undo the change", check.Name).
				WithCure("edit it at %s", check.Place)
		}
	}
	retuned := map[int64]*infer.Proposal{}
	if len(failing) == 0 {
		return retuned, nil
	}
	return retuned, s.Syncer.WithSession(ctx, container, "retuning of a check", func(session *catalog.Session) error {
		request := infer.Request{Profiled: profile.Result{Request: session.ProfileRequest()}, Resolve: session.Resolve, Now: s.Now()}
		for _, check := range failing {
			proposal, err := infer.Retune(ctx, request, check.Spec)
			if err != nil {
				return err
			}
			retuned[check.ID] = &proposal
		}
		return nil
	})
}

// save stores a check's new rule. Where proposal is nil, it makes the figure that failed the check's baseline.
func (s *Service) save(ctx context.Context, q *store.Queries, read store.Check, proposal *infer.Proposal, findings []store.Finding) (store.Check, error) {
	check, err := q.Check(ctx, read.ID)
	if err != nil {
		return check, err
	}
	if check.Revision != read.Revision {
		return check, problem.New(problem.Conflict, "the check %q has been edited meanwhile", check.Name).WithCure("scan again")
	}
	book, err := checkbook.OpenForEditor(ctx, q, check.ContainerID, s.Now())
	if err != nil {
		return check, err
	}
	if judgesLoads(check) {
		if err := acceptLoad(ctx, q, findings[0], s.Now()); err != nil {
			return check, err
		}
		if err := reconcile.SetStatus(ctx, q, findings[0], store.Resolved, s.Now()); err != nil {
			return check, err
		}
		return check, q.SettleAnomaly(ctx, findings[0].AnomalyID)
	}
	check.Outcome, check.Message = "", ""
	switch {
	case proposal == nil:
		err = acceptFigure(ctx, q, check.ID, findings)
	case check.Origin == store.Inferred:
		check.Spec, check.Evidence = proposal.Spec, proposal.Evidence
	default:
		check.Spec, check.Copied = proposal.Spec, &store.Copied{Learned: proposal.Spec, Written: checkbook.AsWritten(check)}
	}
	if err == nil {
		err = book.Save(ctx, &check)
	}
	if err == nil {
		err = reconcile.CloseFindings(ctx, q, check, store.Resolved, "accepted as the new normal", s.Now())
	}
	if err != nil {
		return check, err
	}
	return check, book.Finish(ctx, "check.accept", check.Name)
}

// acceptFigure accepts a check's last rejected figure. Where files have figures of their own, it takes that of
// the anomaly's file.
func acceptFigure(ctx context.Context, q *store.Queries, checkID int64, findings []store.Finding) error {
	history, err := series.Latest(ctx, q, checkID)
	for _, m := range slices.Backward(history) {
		isOfFinding := m.File == "" || slices.ContainsFunc(findings, func(f store.Finding) bool { return f.File == m.File })
		if m.Rejected && isOfFinding {
			return q.AcceptMeasurement(ctx, m.ID)
		}
	}
	return err
}
