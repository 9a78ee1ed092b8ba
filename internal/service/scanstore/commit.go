package scanstore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// ErrMaskChanged means that the result may show a field that was masked during the scan. Nothing was stored, and
// the container must be scanned again.
var ErrMaskChanged = errors.New("a field was masked during the scan")

// Commit is one container's scan on its way into the store.
type Commit struct {
	Request containerscan.Request
	Result  *containerscan.Result
	// Refs are the other containers that its checks read.
	Refs []catalog.Opened
	// Unit is the container's part of the operation. Save fills in its summary.
	Unit *store.Unit
	Now  time.Time
}

// Save stores the verdicts, findings, measurements and starting points in the caller's transaction, and adds the
// outcomes to tallies.
func (c Commit) Save(ctx context.Context, q *store.Queries, tallies *store.Tallies) error {
	if err := c.dropChangedChecks(ctx, q); err != nil {
		return err
	}
	if err := c.verifyMask(ctx, q); err != nil {
		return err
	}
	hypothetical, err := c.takeHypothetical(ctx, q)
	if err != nil {
		return err
	}
	standings, err := c.reconcile(ctx, q)
	if err != nil {
		return err
	}
	result := c.Result
	verdicts := make([]store.CheckResult, len(result.Checks))
	for i, check := range result.Checks {
		verdicts[i] = newResult(*c.Unit, check.Check, result.Verdict(check, standings[i].NoNews), c.Now)
		if !check.Whole {
			verdicts[i].Unresolved = int64(len(result.Unresolved(standings[i].Lingering)))
		}
		if err := forgetStalePass(ctx, q, check, verdicts[i]); err != nil {
			return err
		}
		check.LingeringLoads(&verdicts[i], standings[i].Lingering)
		if err := settleSeverity(ctx, q, check.Check, &verdicts[i], standings[i].Lingering); err != nil {
			return err
		}
		tallies.Count(verdicts[i].Outcome, cmp.Or(verdicts[i].Verdict.Severity, check.Spec.Severity))
		if hidesEarlierFault(verdicts[i]) {
			tallies.Unresolved++
		}
	}
	if len(standings) > len(result.Checks) { // the last is that of the rows and files that could not be read
		result.AddEarlierDamage(standings[len(result.Checks)].Lingering)
	}
	summary := &c.Unit.Summary
	summary.Records, summary.Reused, summary.Damage = result.Records, result.Reused, result.Damage
	summary.Key, summary.Limited, summary.Notes = c.Request.Key, result.Limited, append(summary.Notes, result.Notes...)
	if err := recordOutcomes(ctx, q, verdicts); err != nil {
		return err
	}
	for _, check := range hypothetical {
		verdict := newResult(*c.Unit, check.Check, result.Verdict(check, false), c.Now)
		tallies.Count(verdict.Outcome, cmp.Or(verdict.Verdict.Severity, check.Spec.Severity))
		verdicts = append(verdicts, verdict)
	}
	if err := q.AddUnitResults(ctx, c.Unit.ID, verdicts); err != nil {
		return err
	}
	if err := c.saveLoads(ctx, q); err != nil {
		return err
	}
	if err := c.savePast(ctx, q); err != nil {
		return err
	}
	return q.MarkScanned(ctx, c.Request.Container, result.Size, c.Now)
}

// dropChangedChecks leaves out the checks that somebody edited, archived or deleted during the scan.
func (c Commit) dropChangedChecks(ctx context.Context, q *store.Queries) error {
	if len(c.Result.Checks) == 0 {
		return nil
	}
	current, err := q.CheckStates(ctx, c.Request.Container.ID)
	if err != nil {
		return err
	}
	c.Result.Checks = slices.DeleteFunc(c.Result.Checks, func(check *containerscan.Check) bool {
		state, exists := current[check.ID]
		changed := !exists || state.Revision != check.Revision || state.Status != store.CheckActive
		if changed {
			note := "the check " + check.Name + " was changed during the scan, so its verdict was dropped"
			c.Unit.Summary.Notes = append(c.Unit.Summary.Notes, note)
		}
		return changed
	})
	return nil
}

// verifyMask returns ErrMaskChanged if the result may show values of a field that has been masked since.
func (c Commit) verifyMask(ctx context.Context, q *store.Queries) error {
	hasError := slices.ContainsFunc(c.Result.Checks, func(check *containerscan.Check) bool {
		return check.Has(scan.Error)
	})
	readsValues := slices.ContainsFunc(c.Request.Checks, func(check store.Check) bool {
		return len(check.Spec.Reads()) > 0 || check.Spec.Category() != rule.Metadata
	})
	if !hasError && !readsValues {
		return nil
	}
	showsError := hasError || c.Unit.Error != ""
	own := catalog.Opened{Container: c.Request.Container, Target: c.Request.Target}
	for _, read := range append([]catalog.Opened{own}, c.Refs...) {
		current, err := labels.Gate(ctx, q, read.Container)
		if problem.Is(err, problem.NotFound) { // a ref's datastore has been removed, and its masks with it
			return ErrMaskChanged
		}
		if err != nil {
			return err
		}
		isNewlyMasked := func(name string) bool { return current.Masked(name) && !read.Target.Mask.Masked(name) }
		if slices.ContainsFunc(read.Target.Container.FieldNames(), isNewlyMasked) {
			return ErrMaskChanged
		}
		if showsError && labels.MasksMoreInErrors(current, read.Target.Mask) {
			return ErrMaskChanged
		}
	}
	return nil
}

// reconcile opens and closes findings. It gives at least one standing for each check.
func (c Commit) reconcile(ctx context.Context, q *store.Queries) ([]reconcile.Standing, error) {
	judgements := c.Result.Judgements()
	if len(judgements) == 0 {
		return make([]reconcile.Standing, len(c.Result.Checks)), nil
	}
	return reconcile.Apply(ctx, q, reconcile.Scan{
		Container: c.Request.Container, OperationID: c.Unit.OperationID, At: c.Now, Judgements: judgements,
		MaxAnomalies: *c.Request.Settings.MaxAnomalies, Examples: *c.Request.Settings.Examples, Box: c.Request.Box,
	})
}

// savePast stores what LoadPast will give the next scan.
func (c Commit) savePast(ctx context.Context, q *store.Queries) error {
	containerID := c.Request.Container.ID
	var measurements []store.Measurement
	for _, check := range c.Result.Checks {
		if check.ResetHistory {
			if err := q.DeleteMeasurements(ctx, check.ID); err != nil {
				return err
			}
		}
		measurements = append(measurements, check.Measurements...)
	}
	if err := q.AddMeasurements(ctx, measurements); err != nil {
		return err
	}
	points, err := c.Result.StartingPoints(c.Request.Box, c.Request.Past.StartingPoints)
	if err == nil && len(points) > 0 {
		err = q.SaveStartingPoints(ctx, containerID, points)
	}
	if err != nil || c.Result.Partials == nil {
		return err
	}
	return q.SavePartials(ctx, containerID, c.Result.Partials, c.Now)
}

// SaveFailure records that checks could not be evaluated because their unit failed, so that none of them keeps an
// earlier pass.
func SaveFailure(ctx context.Context, q *store.Queries, unit store.Unit, checks []store.Check, now time.Time) error {
	if len(checks) == 0 {
		return nil
	}
	verdicts := lists.Map(checks, func(check store.Check) store.CheckResult {
		return newResult(unit, check, scan.NotEvaluated("not evaluated: "+unit.Error), now)
	})
	if err := recordOutcomes(ctx, q, verdicts); err != nil {
		return err
	}
	if err := q.AddUnitResults(ctx, unit.ID, verdicts); err != nil {
		return err
	}
	return q.RollUp(ctx, unit.ContainerID, now)
}

func newResult(unit store.Unit, check store.Check, verdict scan.CheckResult, now time.Time) store.CheckResult {
	return store.CheckResult{
		OperationID: unit.OperationID, ContainerID: unit.ContainerID, CheckID: check.ID, Revision: check.Revision,
		At: now, Outcome: verdict.Outcome, Previous: check.Outcome, Verdict: verdict,
	}
}

// forgetStalePass takes its pass from a check that read all rows and found nothing to judge. That pass was on other
// data. A check that is skipped for want of new rows keeps its pass.
func forgetStalePass(
	ctx context.Context, q *store.Queries, check *containerscan.Check, result store.CheckResult,
) error {
	if result.Outcome != scan.Skipped || result.Previous != scan.Pass || !check.Whole || !check.Has(scan.Skipped) {
		return nil
	}
	return q.RecordOutcome(ctx, check.ID, "", "", result.At)
}

// hidesEarlierFault reports whether a check passed or was skipped while a fault from an earlier read is active.
func hidesEarlierFault(result store.CheckResult) bool {
	return result.Unresolved > 0 && result.Outcome.WithEarlierFault() != result.Outcome
}

// recordOutcomes makes each verdict its check's current outcome.
func recordOutcomes(ctx context.Context, q *store.Queries, results []store.CheckResult) error {
	for _, result := range results {
		outcome, message := result.Outcome, result.Verdict.Message
		if hidesEarlierFault(result) {
			outcome, message = outcome.WithEarlierFault(), "a fault that an earlier read found is still active"
		}
		if err := q.RecordOutcome(ctx, result.CheckID, outcome, message, result.At); err != nil {
			return err
		}
	}
	return nil
}
