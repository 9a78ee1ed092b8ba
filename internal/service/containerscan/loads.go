package containerscan

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// LoadPast is what a load_drift check remembers.
type LoadPast struct {
	History *load.History
	// Invalid are its findings that a person has marked as no fault.
	Invalid []store.Finding
}

func isLoadCheck(check *Check) bool { return check.Spec.Rule == rule.LoadDrift }

// judgeLoads runs the load_drift checks. They choose the rows that they read by themselves, so they are in no pass.
func (s *scanner) judgeLoads(ctx context.Context) error {
	for _, check := range s.result.Checks {
		switch {
		case !isLoadCheck(check):
		case s.Container.LoadSettings.Off:
			check.add(reconcile.Part{Result: scan.NotRun("the container's loads are turned off")}, false)
		case s.Settings.Limit > 0:
			check.add(reconcile.Part{Result: scan.NotRun("a load cannot be judged within a record limit")}, false)
		default:
			if err := s.judgeLoadCheck(ctx, check); err != nil {
				return err
			}
			s.yieldBands(check)
			s.locateFailures(check)
		}
	}
	return nil
}

func (s *scanner) judgeLoadCheck(ctx context.Context, check *Check) error {
	request := s.baseScanRequest()
	request.Examples = *s.Settings.Examples
	if s.Progress != nil {
		s.Progress("judging loads")
	}
	loads := scan.NewLoads(ctx, request, check.Spec, s.loadOptions(check))
	history, err := s.updateLoads(ctx, check, loads)
	var judged *reconcile.Loads
	if err == nil {
		judged, err = s.loadVerdicts(ctx, check, loads, history)
	}
	if err != nil && (ctx.Err() != nil || !problem.IsPermanent(err)) {
		return err
	}
	if err != nil {
		check.add(reconcile.Part{Result: loads.NotEvaluated(err)}, false)
		return nil
	}
	verdict := loads.Quiet(history)
	if n := len(judged.Failing); n > 0 {
		verdict = judged.Failing[n-1]
		if slices.ContainsFunc(judged.Failing, func(each scan.CheckResult) bool { return each.Severity == "" }) {
			verdict.Severity = ""
		}
	}
	check.Loads, check.judgedLoads = history, judged
	s.result.isFeed = s.result.isFeed || history.Newest() != nil && history.Plan.Kind != load.ByScan
	if newest := history.Newest(); newest != nil && s.result.Records == 0 && len(s.result.Checks) == 1 {
		s.result.Records = newest.Rows // no other check has counted any
	}
	check.add(reconcile.Part{Result: verdict}, false)
	return nil
}

func (s *scanner) loadOptions(check *Check) load.Request {
	settings := s.Container.LoadSettings
	options := load.Request{
		Sensitivity: cmp.Or(load.Sensitivity(check.Spec.Sensitivity), settings.Sensitivity),
		Calendar:    settings.Calendar,
		Closed: func(since string) bool {
			return !slices.ContainsFunc(check.past.Open, func(f store.Finding) bool { return f.Load == since })
		},
	}
	options.Lookback, _ = rule.ParseDuration(s.Container.Lookback) // one in batches widens nothing
	if s.readAllRows() && !s.Settings.Incremental && s.judgesAllTogether() {
		options.Rows = new(s.result.Records)
	}
	return options
}

// updateLoads brings a check's history up to date. It starts afresh where the loads are now cut in another way.
func (s *scanner) updateLoads(ctx context.Context, check *Check, loads *scan.Loads) (*load.History, error) {
	settings, container := s.Container.LoadSettings, s.Target.Container
	if err := settings.Fit(container, s.Target.Mask.Masked); err != nil {
		return nil, err
	}
	history := cmp.Or(check.past.Loads.History, &load.History{})
	measured := rule.Spec{Filter: check.Spec.Filter, Native: check.Spec.Native}
	vars := series.Vars(measured, s.Settings.Vars)
	basis := series.Digest(s.Box, measured, vars, s.Container.Query, s.Target.Zone.String())
	if !history.Plan.Suits(settings, load.WithoutMaskedNames(container, s.Target.Mask)) {
		plan, err := s.planLoads(ctx)
		if err != nil {
			return nil, err
		}
		history = &load.History{Plan: plan}
	} else if history.Basis != basis {
		history = &load.History{Plan: history.Plan}
	}
	history.Basis = basis
	// What people have said of the anomalies decides which faults are part of the baseline.
	for _, finding := range check.past.Loads.Invalid {
		history.Accept(finding.Load, true)
	}
	for _, finding := range check.past.Open {
		history.Accept(finding.Load, false)
	}
	if err := loads.Update(history); err != nil || !history.Plan.Provisional || history.Needs() > 0 {
		return history, err
	}
	plan, err := s.planLoads(ctx)
	if err != nil {
		return nil, err
	}
	history.Replan(plan)
	return history, loads.Update(history)
}

func (s *scanner) planLoads(ctx context.Context) (load.Plan, error) {
	profiled, err := profile.Run(ctx, s.profileRequest())
	if err != nil {
		return load.Plan{}, err
	}
	return infer.PlanLoads(profiled, s.Container.LoadSettings, s.AsOf), nil
}

// loadVerdicts gives a verdict for each fault of the loads that decide the check's outcome.
func (s *scanner) loadVerdicts(
	ctx context.Context, check *Check, loads *scan.Loads, history *load.History,
) (*reconcile.Loads, error) {
	judged := &reconcile.Loads{History: history}
	failing := history.Failing()
	if locator := history.Plan.Locator(s.Target.Container, s.Target.Zone); s.Settings.File != "" && locator != nil {
		failing = history.StandingIn(locator.LoadOfFile(s.Settings.File))
	}
	for _, fault := range failing {
		verdict, err := loads.Failure(history, fault)
		if err != nil {
			return nil, err
		}
		// The load that was there before anyone asked for it to be judged does not fail a first scan.
		if check.Origin == store.Inferred && fault.Load.Name == history.First {
			verdict.Severity = rule.Warn
		}
		judged.Failing = append(judged.Failing, verdict)
	}
	judged.Closes = !s.Settings.NoAutoResolve && s.Target.Session.Consistent(ctx)
	return judged, nil
}

// yieldBands has the inferred bands on the whole container stand back where they fail for a fault that a load
// check has told of.
func (s *scanner) yieldBands(loadCheck *Check) {
	if loadCheck.judgedLoads == nil {
		return
	}
	for _, fault := range loadCheck.Loads.Failing() {
		for _, check := range s.result.Checks {
			if check.Origin != store.Inferred || len(check.past.Open) > 0 || !infer.IsToldBy(check.Spec, fault.Fault) {
				continue
			}
			for i, part := range check.parts {
				if part.Result.Outcome == scan.Fail {
					check.parts[i].Result = scan.NotRun(loadCheck.Name + " tells of this: " + fault.Message)
				}
			}
		}
	}
}

// locator gives what tells the load and segments of a failing row, if a load check has planned them.
func (s *scanner) locator(p pass) *load.Locator {
	for _, check := range s.result.Checks {
		if history := check.past.Loads.History; history != nil && p.files == nil && !s.Container.LoadSettings.Off {
			return history.Plan.Locator(s.Target.Container, s.Target.Zone)
		}
	}
	return nil
}

// locateFailures says where the failing rows of each row check gather, by the loads that a check has measured.
func (s *scanner) locateFailures(loadCheck *Check) {
	if loadCheck.Loads == nil || loadCheck.Spec.Filter != "" {
		return
	}
	for _, check := range s.result.Checks {
		for i, part := range check.parts {
			if tally := part.Result.Tally; tally != nil {
				check.parts[i].Result.Locus = tally.Locus(loadCheck.Loads, check.Spec.Reads())
			}
		}
	}
}

// LingeringLoads notes in the result of a load check the faults of earlier loads that are still active.
func (c *Check) LingeringLoads(result *store.CheckResult, unseen []store.Finding) {
	if c.judgedLoads == nil {
		return
	}
	result.Unresolved = int64(len(unseen))
	onlyWarnings := !slices.ContainsFunc(unseen, func(f store.Finding) bool { return f.Severity != rule.Warn })
	if len(unseen) > 0 && onlyWarnings && result.Outcome != scan.Fail {
		result.Verdict.Severity = rule.Warn
	}
}
