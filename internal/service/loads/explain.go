package loads

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/scanstore"
	"github.com/assay-dq/assay/internal/store"
)

// Explanation says where the fault of an anomaly lies.
type Explanation struct {
	AnomalyID int64 `json:"anomaly_id"`
	// Locus is that of the first check that has one.
	load.Locus
	Checks []CheckExplanation `json:"checks"`
}

// CheckExplanation is one check's part of an Explanation.
type CheckExplanation struct {
	CheckID int64  `json:"check_id"`
	Check   string `json:"check"`
	Message string `json:"message"`
	load.Locus
	// Failing counts the rows that fail a row check now.
	Failing *int64 `json:"failing,omitempty"`
	// Cause, Figures and Charts are those of a load's fault. The charts show its figure in the segment and outside it.
	Cause   load.Cause        `json:"cause,omitempty"`
	Figures []load.Comparison `json:"figures,omitempty"`
	Charts  []Chart           `json:"charts,omitempty"`
}

// Explain works out where an anomaly's fault lies. For a load's fault it needs only the state. For a row check it
// reads the source, and stores nothing.
func (s *Service) Explain(ctx context.Context, anomalyID int64) (Explanation, error) {
	anomaly, err := access.Anomaly(ctx, s.Store.Queries, auth.Triager, anomalyID)
	if err != nil {
		return Explanation{}, err
	}
	findings, err := s.Store.FindingsIn(ctx, anomalyID)
	if err != nil {
		return Explanation{}, err
	}
	redactor, err := access.NewRedactor(ctx, s.Store.Queries, anomaly.ContainerID)
	if err != nil {
		return Explanation{}, err
	}
	explanation := Explanation{AnomalyID: anomalyID, Checks: []CheckExplanation{}}
	for _, finding := range findings {
		if finding.CheckID == 0 {
			continue
		}
		part, err := s.explainFinding(ctx, anomaly, redactor.Finding(finding))
		if err != nil {
			return Explanation{}, err
		}
		if explanation.Checks = append(explanation.Checks, part); explanation.Load == "" && explanation.Where == nil {
			explanation.Locus = part.Locus
		}
	}
	if len(explanation.Checks) == 0 {
		return explanation, problem.New(problem.Conflict,
			"anomaly %d is about what could not be read, so it has no rows to explain", anomalyID).
			WithCure("`assay anomaly show %d` names the file and the line", anomalyID)
	}
	return explanation, nil
}

func (s *Service) explainFinding(
	ctx context.Context, anomaly store.Anomaly, finding store.Finding,
) (CheckExplanation, error) {
	check, err := s.Store.Check(ctx, finding.CheckID)
	part := CheckExplanation{CheckID: check.ID, Check: check.Name, Message: finding.Message}
	switch {
	case err != nil:
		return part, err
	case check.Spec.Rule == rule.LoadDrift:
		return s.ExplainLoad(ctx, finding)
	case check.Spec.Rule == rule.SQL:
		part.Message += "; they are the query's own rows, which belong to no load or segment"
		return part, nil
	case !check.Spec.Scope().JudgesRows():
		part.Message += "; this check judges the container as a whole, so it has no failing rows that could gather"
		return part, nil
	}
	container, err := s.Store.Container(ctx, anomaly.ContainerID)
	if err != nil {
		return part, err
	}
	return part, s.Syncer.WithSession(ctx, container, "explaining an anomaly", func(session *catalog.Session) error {
		return s.locateRows(ctx, session, check, finding, &part)
	})
}

// ExplainLoad gives the figures that moved in a finding of a load_drift check, as far as they are still stored.
func (s *Service) ExplainLoad(ctx context.Context, finding store.Finding) (CheckExplanation, error) {
	part := CheckExplanation{CheckID: finding.CheckID, Message: finding.Message, Locus: finding.Locus}
	if _, err := access.Container(ctx, s.Store.Queries, auth.Viewer, finding.ContainerID); err != nil {
		return part, err
	}
	check, err := s.Store.Check(ctx, finding.CheckID)
	if err != nil {
		return part, err
	}
	history, err := s.Store.LoadHistory(ctx, finding.CheckID)
	if err != nil {
		return part, err
	}
	part.Check = check.Name
	fault, began, found := history.Fault(finding.Load)
	if !found {
		return part, nil
	}
	part.Cause, part.Figures = fault.Cause, history.Compare(fault, began)
	upTo := history.ChartEnd(began)
	part.Charts = []Chart{chartOf(history, fault.Lead, false, upTo)}
	if len(fault.Where()) > 0 {
		part.Charts = append(part.Charts, chartOf(history, fault.Lead, true, upTo))
	}
	part.Charts = slices.DeleteFunc(part.Charts, func(chart Chart) bool { return len(chart.Points) == 0 })
	return part, nil
}

// locateRows counts all of a check's failing rows by load and segment.
func (s *Service) locateRows(
	ctx context.Context, session *catalog.Session, check store.Check, finding store.Finding, part *CheckExplanation,
) error {
	history, err := s.measure(ctx, session)
	if err != nil {
		return err
	}
	locator := history.Plan.Locator(session.Target.Container, session.Target.Zone)
	if locator == nil {
		part.Message = "the container has neither loads nor segments in which failing rows could gather"
		return nil
	}
	op, err := s.Store.Operation(ctx, finding.OperationID)
	if err != nil && !problem.Is(err, problem.NotFound) {
		return err
	}
	request, err := s.newRequest(session, check, op.Settings.Vars)
	if err != nil {
		return err
	}
	tally := locator.NewTally()
	request.FailedRows = func(row scan.FailedRow) error {
		tally.Add(row.Row, row.File)
		return nil
	}
	result, err := containerscan.Run(ctx, request)
	if err != nil {
		return err
	}
	paths := session.Folders()
	verdict := result.Verdict(result.Checks[0], false).WithPaths(paths)
	if verdict.Outcome == scan.Error {
		return notEvaluated(ctx, s.Store.Queries, check, verdict)
	}
	part.Failing, part.Locus = verdict.Failing, tally.Locus(history, check.Spec.Reads())
	part.Load, part.Gathering = paths.Mask(part.Load), paths.Mask(part.Gathering)
	if part.Message = verdict.Message; verdict.Failing != nil && *verdict.Failing > 0 {
		part.Message += "; " + cmp.Or(part.Gathering, "they gather in no segment or load")
	}
	return nil
}

// Measure reads a container's loads from the source and judges them as a first scan would. It stores nothing.
func (s *Service) Measure(ctx context.Context, containerID int64) (loads Loads, err error) {
	container, err := access.Container(ctx, s.Store.Queries, auth.Editor, containerID)
	if err != nil {
		return loads, err
	}
	if container.LoadSettings.Off {
		return loads, problem.New(problem.Conflict, "the loads of %s are turned off", container.Name).
			WithCure("take `loads: off` out of its settings")
	}
	err = s.Syncer.WithSession(ctx, container, "measuring loads", func(session *catalog.Session) error {
		history, err := s.measure(ctx, session)
		if err == nil {
			loads = listOf(history)
		}
		paths := session.Folders()
		for i, item := range loads.Items {
			loads.Items[i].Name, loads.Items[i].Message = paths.Mask(item.Name), paths.Mask(item.Message)
		}
		return err
	})
	return loads, err
}

// measure gives a container's loads as they are now. It goes on from the stored history, if there is one.
func (s *Service) measure(ctx context.Context, session *catalog.Session) (*load.History, error) {
	stored, err := s.Get(session.MaskingPaths(ctx), session.Container.ID, "")
	if err != nil {
		return nil, err
	}
	check := store.Check{ID: stored.CheckID, Name: rule.LoadDrift, Spec: rule.Spec{Rule: rule.LoadDrift}}
	request, err := s.newRequest(session, check, nil)
	if err != nil {
		return nil, err
	}
	request.Container.LoadSettings.Off = false
	request.Past.Checks = map[int64]containerscan.CheckPast{
		check.ID: {Loads: containerscan.LoadPast{History: stored.History}},
	}
	result, err := containerscan.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	if judged := result.Checks[0]; judged.Loads == nil {
		return nil, problem.New(problem.Unreadable, "the loads cannot be measured: %s",
			result.Verdict(judged, false).Message)
	}
	return result.Checks[0].Loads, nil
}

func (s *Service) newRequest(
	session *catalog.Session, check store.Check, vars map[string]string,
) (containerscan.Request, error) {
	settings, err := operation.Settings{Profile: operation.ProfileOff, Examples: new(0), Vars: vars}.Resolve()
	request := scanstore.NewRequest(session, s.Box, settings, s.Now(), nil)
	request.Checks = []store.Check{check}
	return request, err
}

// notEvaluated says why a check ended in an error, unless that may quote a datastore that the caller may not see.
func notEvaluated(ctx context.Context, q *store.Queries, check store.Check, verdict scan.CheckResult) error {
	check.Outcome, check.Message = verdict.Outcome, verdict.Message
	check, err := lists.First(access.RedactChecks(ctx, q, []store.Check{check}))
	if err != nil {
		return err
	}
	return problem.New(problem.Conflict, "the check %q cannot be evaluated: %s", check.Name, check.Message)
}
