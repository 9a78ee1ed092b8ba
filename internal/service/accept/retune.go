package accept

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/service/scanstore"
	"github.com/assay-dq/assay/internal/store"
)

// trial is one rule's verdict on the data as it is now.
type trial struct {
	scan.CheckResult
	judgement reconcile.Judgement
}

func orZero(count *int64) int64 { return *cmp.Or(count, new(int64)) }

// failing counts the rows that make the rule fail. Those that a coverage tolerates do not.
func (t trial) failing() int64 {
	if t.Outcome != scan.Fail {
		return 0
	}
	return orZero(t.Failing)
}

// failsFewerGroups compares two trials of a rule with group_by. One that fails with no group left is no better.
func (t trial) failsFewerGroups(than trial) bool {
	groups, _ := t.Observed.Int()
	others, _ := than.Observed.Int()
	return than.Outcome == scan.Fail && (t.Outcome == scan.Pass || 0 < groups && groups < others)
}

// planRule tries the rules that could allow what the finding shows, and takes the narrowest that does.
func (s *Service) planRule(ctx context.Context, session *catalog.Session, change *Change) error {
	if ref := change.check.Spec.Ref; ref != nil { // trying the rule may show the other datastore's values
		if err := s.Checks.Authorize(ctx, s.Store.Queries, change.check.DatastoreID, rule.Spec{Ref: ref}); err != nil {
			return err
		}
	}
	request, err := s.newRequest(ctx, session, change)
	if err != nil {
		return err
	}
	level := change.brokenLevel()
	before, err := lists.First(try(ctx, request, level))
	if err != nil {
		return err
	}
	if before.Outcome == scan.Error {
		return problem.New(problem.Conflict, "the check %q cannot be evaluated: %s", change.Check, before.Message).
			WithCure("edit the check, or archive it")
	}
	seen, err := s.seen(ctx, change.finding)
	if err != nil {
		return err
	}
	inference := infer.Request{
		Profiled: profile.Result{Request: session.ProfileRequest()}, Resolve: session.Resolve, Now: request.AsOf,
	}
	retunings, err := infer.Retune(ctx, inference, level, seen, before.CheckResult)
	if err != nil {
		return err
	}
	retunings = slices.Concat(retunings, allowFailingRows(level, seen, before), allowShift(level, seen))
	retunings = slices.DeleteFunc(retunings, func(r infer.Retuning) bool {
		return checkbook.SameSpec(r.Spec, level) || rule.Validate(change.withBothLevels(r.Spec)) != nil
	})
	trials, err := try(ctx, request, lists.Map(retunings, func(r infer.Retuning) rule.Spec { return r.Spec })...)
	if err != nil {
		return err
	}
	for i, after := range trials {
		if change.isServedBy(retunings[i], before, after) {
			retunings[i].Spec = change.withBothLevels(retunings[i].Spec)
			change.adopt(retunings[i], before, after, request.Past.Checks[change.CheckID].Open)
			change.quoted = slices.DeleteFunc(retunings[i].Spec.Reads(), session.Target.Mask.Masked)
			return nil
		}
	}
	if before.judgement.Clears(change.finding) {
		change.closes = []int64{change.finding.ID}
		return nil
	}
	if change.finding.Kind != store.Record && before.failing() > seen.Failing {
		return problem.New(problem.Conflict, "more rows fail %q than its anomalies show", change.Check).
			WithCure("scan again, and look at what they show then")
	}
	return problem.New(problem.Conflict, "no setting of the check %q would allow just what anomaly %d shows",
		change.Check, change.finding.AnomalyID).
		WithCure("mark the anomaly invalid, edit the check, or archive it")
}

// newRequest describes a scan of the finding's rows, with the variables under which it was seen.
func (s *Service) newRequest(
	ctx context.Context, session *catalog.Session, change *Change,
) (request containerscan.Request, err error) {
	op, err := scanstore.LastSeenBy(ctx, s.Store.Queries, change.finding)
	if err != nil {
		return request, err
	}
	wanted := operation.Settings{Profile: operation.ProfileOff, Vars: op.Settings.Vars, Examples: new(0)}
	settings, err := wanted.Resolve()
	if err != nil {
		return request, err
	}
	if session.Target.Container.Settings.Files == schema.EachFile && change.finding.Kind != store.Record {
		settings.File = change.finding.File
	}
	request = scanstore.NewRequest(session, s.Box, settings, s.Now(), nil)
	request.Checks = []store.Check{change.check}
	request.Past, err = scanstore.LoadPast(ctx, s.Store.Queries, request)
	return request, err
}

// try judges the request's check under each of some rules, all in one read.
func try(ctx context.Context, request containerscan.Request, specs ...rule.Spec) ([]trial, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	check := request.Checks[0]
	request.Checks = lists.Map(specs, func(spec rule.Spec) store.Check {
		check.Spec = spec
		return check
	})
	result, err := containerscan.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	judgements := result.Judgements()
	if len(judgements) < len(specs) {
		return nil, problem.New(problem.Conflict, "the anomaly has been closed meanwhile")
	}
	trials := make([]trial, len(specs))
	for i, judged := range result.Checks {
		trials[i] = trial{result.Verdict(judged, false), judgements[i]}
		if parts := judgements[i].Parts; len(parts) == 1 { // a finding's message does not start with its file
			trials[i].CheckResult = parts[0].Result
		}
	}
	return trials, nil
}

// seen is what a finding shows. A roll-up's message also counts the rows that have anomalies of their own.
func (s *Service) seen(ctx context.Context, finding store.Finding) (infer.Seen, error) {
	seen := infer.Seen{
		Rows:     lists.Map(finding.Examples, func(example scan.Example) schema.Row { return example.Row }),
		Identity: finding.RecordFields,
		Failing:  orZero(finding.Failing), Observed: finding.Observed, Message: finding.Message,
	}
	if finding.Kind != store.RollUp {
		return seen, nil
	}
	others, err := s.Store.FindingsOfCheck(ctx, finding.CheckID, store.Active, store.Acknowledged, store.Invalid)
	for _, other := range others {
		if other.Kind == store.Record {
			seen.Failing += orZero(other.Failing)
		}
	}
	return seen, err
}

// isServedBy reports whether a rule allows what the finding shows.
func (c *Change) isServedBy(retuning infer.Retuning, before, after trial) bool {
	exempted := orZero(before.Asserted) - orZero(after.Asserted)
	switch {
	case after.Outcome == scan.Error:
		return false
	case !c.check.Spec.Scope().JudgesRows():
		return len(c.check.Spec.GroupBy) == 0 || after.failsFewerGroups(before)
	case retuning.MayExemptOthers && exempted > orZero(c.finding.Failing):
		return false
	}
	return after.failing() < before.failing() ||
		after.judgement.Clears(c.finding) && !before.judgement.Clears(c.finding)
}

// adopt makes a rule the change's, and notes which of the check's open findings pass thanks to it.
func (c *Change) adopt(retuning infer.Retuning, before, after trial, open []store.Finding) {
	c.retuning, c.Differences = retuning, checkbook.DiffSpecs(c.check.Spec, retuning.Spec)
	c.Allowed, c.StillFailing = before.failing()-after.failing(), after.failing()
	if c.finding.Kind == store.Record || after.judgement.Clears(c.finding) {
		c.closes = []int64{c.finding.ID}
	}
	others := slices.DeleteFunc(slices.Clone(open), func(f store.Finding) bool {
		return f.ID == c.finding.ID || before.judgement.Clears(f) || !after.judgement.Clears(f)
	})
	c.closes = append(c.closes, findingIDs(others)...)
	c.AlsoResolves = append(c.AlsoResolves, lists.Map(others, func(f store.Finding) int64 { return f.AnomalyID })...)
}
