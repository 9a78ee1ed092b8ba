package service

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// visit opens one container outside any operation, for work that stores no result.
func (s *Service) visit(ctx context.Context, container store.Container, purpose string, work func(*task) error) error {
	datastore, err := s.store.Datastore(ctx, container.DatastoreID)
	if err != nil {
		return err
	}
	conn, err := s.connect(ctx, datastore, "assay "+purpose)
	if err != nil {
		return err
	}
	defer conn.Close()
	cat, err := s.list(ctx, conn, Narrowing{})
	if err != nil {
		return err
	}
	settings, err := operation.Settings{Profile: operation.ProfileOff}.Resolve()
	if err != nil {
		return err
	}
	t := &task{run: &run{Service: s, site: &site{connection: conn, catalog: cat}, op: store.Operation{Settings: settings, AsOf: s.now()}}}
	if t.entry, err = cat.stored(container.Name); err != nil {
		return err
	}
	if err := t.selectChecks(ctx); err != nil {
		return err
	}
	closeAll, err := t.begin(ctx)
	if err != nil {
		return err
	}
	defer closeAll()
	return work(t)
}

// TryCheck judges a rule on a container without saving either the rule or the verdict.
func (s *Service) TryCheck(ctx context.Context, containerID int64, spec rule.Spec) (verdict scan.CheckResult, err error) {
	container, err := containerFor(ctx, s.store.Queries, auth.Editor, containerID)
	if err == nil {
		err = s.admitSpec(ctx, s.store.Queries, container, spec)
	}
	if err != nil {
		return verdict, err
	}
	err = s.visit(ctx, container, "trial of a check", func(t *task) error {
		scanned, err := t.scanChecks(ctx, []store.Check{{Name: spec.DefaultName(), Spec: spec}})
		if err == nil {
			verdict = scanned.checks[0].verdict(false, false)
			verdict.Examples = verdict.Examples[:min(len(verdict.Examples), operation.DefaultExamples)]
		}
		return err
	})
	return verdict, err
}

// AcceptNormal takes what an anomaly shows as the new normal. Each check that is open on it is retuned so that
// the data passes as it is now, and its findings are resolved. It gives those checks.
func (s *Service) AcceptNormal(ctx context.Context, anomalyID int64) ([]Check, error) {
	anomaly, err := anomalyFor(ctx, s.store.Queries, auth.Editor, anomalyID)
	if err != nil {
		return nil, err
	}
	findings, err := s.store.FindingsIn(ctx, anomalyID)
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(finding store.Finding) bool { return !finding.Status.IsOpen() || finding.CheckID == 0 })
	if len(findings) == 0 {
		return nil, problem.New(problem.Conflict, "anomaly %d has no open finding of a check, so there is nothing to retune", anomalyID)
	}
	checks, err := s.store.ChecksByID(ctx, lists.Map(findings, func(finding store.Finding) int64 { return finding.CheckID }))
	if err != nil {
		return nil, err
	}
	container, err := s.store.Container(ctx, anomaly.ContainerID)
	if err != nil {
		return nil, err
	}
	retuned, err := s.retune(ctx, container, checks)
	if err != nil {
		return nil, err
	}
	err = s.store.Write(ctx, func(q *store.Queries) (err error) {
		for i := 0; err == nil && i < len(checks); i++ {
			checks[i], err = s.accept(ctx, q, checks[i], retuned[checks[i].ID], findings)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.viewChecks(ctx, checks...)
}

// retune reads the source for the checks that do not go by history, and gives their new rules by id.
func (s *Service) retune(ctx context.Context, container store.Container, checks []store.Check) (map[int64]*infer.Proposal, error) {
	checks = slices.DeleteFunc(slices.Clone(checks), func(check store.Check) bool { return usesHistory(check.Spec) })
	for _, check := range checks {
		if check.Owner != "" {
			return nil, problem.New(problem.Conflict, "the check %q belongs to a checks file, which would undo the change", check.Name).
				WithCure("edit it at %s", check.Place)
		}
	}
	retuned := map[int64]*infer.Proposal{}
	if len(checks) == 0 {
		return retuned, nil
	}
	return retuned, s.visit(ctx, container, "retuning of a check", func(t *task) error {
		read := profile.Request{Target: t.target, Files: typicalFiles(t.target.Container), Local: t.site.Local}
		for _, check := range checks {
			proposal, err := infer.Retune(ctx, infer.Request{Profiled: profile.Result{Request: read}, Resolve: t.resolve, Now: t.op.AsOf}, check.Spec)
			if err != nil {
				return err
			}
			retuned[check.ID] = &proposal
		}
		return nil
	})
}

// accept stores a check's new rule or, where proposal is nil, makes the figures that failed its baseline.
func (s *Service) accept(ctx context.Context, q *store.Queries, read store.Check, proposal *infer.Proposal, findings []store.Finding) (store.Check, error) {
	check, err := q.Check(ctx, read.ID)
	if err != nil {
		return check, err
	}
	if check.Revision != read.Revision {
		return check, problem.New(problem.Conflict, "the check %q has been edited meanwhile", check.Name).WithCure("scan again")
	}
	book, err := s.checkbookFor(ctx, q, check.ContainerID)
	if err != nil {
		return check, err
	}
	check.Outcome, check.Message = "", ""
	switch {
	case proposal == nil:
		err = acceptFigure(ctx, q, check.ID, findings)
	case check.Origin == store.Inferred:
		check.Spec, check.Evidence = proposal.Spec, proposal.Evidence
	default:
		check.Spec, check.Copied = proposal.Spec, &store.Copied{Learned: proposal.Spec, Written: asWritten(check)}
	}
	if err == nil {
		err = book.save(ctx, &check)
	}
	if err == nil {
		err = s.closeFindings(ctx, q, check, store.Resolved, "accepted as the new normal")
	}
	if err != nil {
		return check, err
	}
	return check, book.close(ctx, "check.accept", check.Name)
}

// acceptFigure accepts the last rejected figure of a check: that of the anomaly's file, where it has its own.
func acceptFigure(ctx context.Context, q *store.Queries, checkID int64, findings []store.Finding) error {
	history, err := lastSeries(ctx, q, checkID)
	for _, m := range slices.Backward(history) {
		if m.Rejected && (m.File == "" || slices.ContainsFunc(findings, func(finding store.Finding) bool { return finding.File == m.File })) {
			return q.AcceptMeasurement(ctx, m.ID)
		}
	}
	return err
}
