package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// errMaskedMeanwhile means that what was read shows a field that has been masked since, and is to be read again.
var errMaskedMeanwhile = errors.New("a field was masked during the scan")

// commit stores all that came of a container, or nothing when the claim on it no longer holds.
func (t *task) commit(ctx context.Context, q *store.Queries) error {
	summary := &t.unit.Summary
	tallies := store.Tallies{Finished: 1, SavedSeconds: summary.SavedSeconds}
	if summary.Profiled {
		tallies.Profiled = 1
	}
	var err error
	switch {
	case t.unit.Status == operation.Failure:
		tallies, err = store.Tallies{Unfinished: 1}, t.commitFailure(ctx, q)
	case t.scanned != nil:
		err = t.scanned.commit(ctx, q, &tallies)
	}
	if errors.Is(err, errMaskedMeanwhile) {
		t.unit.Status = operation.Queued
		return t.hold(ctx, q)
	}
	if t.unit.Status == operation.Success {
		tallies.Records, tallies.BrokenFiles, tallies.BrokenRows = summary.Records, int64(len(summary.Damage.Files)), summary.Damage.RowCount
	}
	if t.unit.EndedAt = t.now(); err == nil {
		err = t.hold(ctx, q)
	}
	if err != nil {
		return err
	}
	return q.AddTallies(ctx, t.op.ID, tallies)
}

// hold saves the unit. Its error, errOusted, undoes the transaction when the claim has been lost.
func (t *task) hold(ctx context.Context, q *store.Queries) error {
	held, err := q.SaveUnit(ctx, t.unit)
	if err == nil && !held {
		return errOusted
	}
	return err
}

// commitFailure records that the container's checks could not be evaluated, so that none keeps an old pass.
func (t *task) commitFailure(ctx context.Context, q *store.Queries) error {
	gate, err := gateOf(ctx, q, t.container)
	if err != nil {
		return err
	}
	if t.errorsMaskedSince(gate) {
		t.unit.Error = gate.Message(nil, t.unit.Error)
	}
	if err := t.note(ctx, q, t.op.ID, t.unit.Container, t.unit.Error); err != nil {
		return err
	}
	if err := q.MarkLossReported(ctx, t.container.ID); err != nil {
		return err
	}
	checks, err := t.unchanged(ctx, q)
	if err != nil || len(checks) == 0 {
		return err
	}
	var results []store.CheckResult
	for _, check := range t.checks {
		if now, still := checks[check.ID]; still {
			results = append(results, t.resultFor(now, scan.CheckResult{Outcome: scan.Error, Message: "not evaluated: " + t.unit.Error}))
		}
	}
	if err := t.record(ctx, q, results); err != nil {
		return err
	}
	return q.RollUp(ctx, t.container.ID, t.now())
}

// errorsMaskedSince reports whether a gate, read afresh, hides values in errors that the scan's own let through.
func (t *task) errorsMaskedSince(gate *mask.Gate) bool {
	return gate.ShapesMessages(nil) && !t.target.Mask.ShapesMessages(nil)
}

// unchanged gives, by id, the selected checks that nobody has edited, archived or deleted since they were read.
func (t *task) unchanged(ctx context.Context, q *store.Queries) (map[int64]store.Check, error) {
	if len(t.checks) == 0 {
		return nil, nil
	}
	now, err := q.CheckStates(ctx, t.container.ID)
	same := map[int64]store.Check{}
	for _, check := range t.checks {
		if state, exists := now[check.ID]; exists && state.Revision == check.Revision && state.Status == store.CheckActive {
			same[check.ID] = check
		}
	}
	return same, err
}

func (t *task) resultFor(check store.Check, verdict scan.CheckResult) store.CheckResult {
	return store.CheckResult{
		OperationID: t.op.ID, ContainerID: t.container.ID, CheckID: check.ID, Revision: check.Revision, At: t.now(),
		Outcome: verdict.Outcome, Previous: check.Outcome, Verdict: verdict,
	}
}

// hidesEarlierFault reports whether a check passed or was skipped while a fault from an earlier read is still active.
func hidesEarlierFault(result store.CheckResult) bool {
	return result.Unresolved > 0 && (result.Outcome == scan.Pass || result.Outcome == scan.Skipped)
}

// record stores verdicts, and makes each its check's last.
func (t *task) record(ctx context.Context, q *store.Queries, results []store.CheckResult) error {
	for _, result := range results {
		outcome, message := result.Outcome, result.Verdict.Message
		if hidesEarlierFault(result) {
			outcome, message = scan.Fail, "a fault that an earlier read found is still active"
		}
		if err := q.RecordOutcome(ctx, result.CheckID, outcome, message, result.At); err != nil {
			return err
		}
	}
	return q.AddCheckResults(ctx, results)
}

func (c *containerScan) commit(ctx context.Context, q *store.Queries, tallies *store.Tallies) error {
	if err := c.keepCurrent(ctx, q); err != nil {
		return err
	}
	standings, err := c.reconcile(ctx, q)
	if err != nil {
		return err
	}
	var results []store.CheckResult
	var measured []store.Measurement
	for i, k := range c.checks {
		if err := k.commitWindow(ctx, q); err != nil {
			return err
		}
		verdict := k.verdict(standings[i].NoNews, c.behind)
		verdict.Examples = verdict.Examples[:min(len(verdict.Examples), *c.op.Settings.Examples)]
		result := c.resultFor(k.Check, verdict)
		if !k.whole {
			result.Unresolved = int64(len(c.lingering(standings[i])))
		}
		results, measured = append(results, result), append(measured, k.measured...)
		tallies.Count(verdict.Outcome)
		if hidesEarlierFault(result) {
			tallies.Unresolved++
		}
	}
	summary := &c.unit.Summary
	summary.Records, summary.Reused, summary.Damage, summary.Key = c.records, c.reused, c.damage, c.key()
	summary.Limited, summary.Notes = c.behind, append(summary.Notes, c.notes()...)
	if len(standings) > len(c.checks) && len(c.undamaged) < len(c.allPaths) {
		c.reportOldDamage(c.lingering(standings[len(c.checks)]))
	}
	if err := c.record(ctx, q, results); err != nil {
		return err
	}
	if err := q.AddMeasurements(ctx, measured); err != nil {
		return err
	}
	if err := c.savePoints(ctx, q); err != nil {
		return err
	}
	if c.partials != nil {
		if err := q.SavePartials(ctx, c.container.ID, c.partials, c.now()); err != nil {
			return err
		}
	}
	return q.MarkScanned(ctx, c.container, c.size(), c.now())
}

// keepCurrent catches up with what people did during the scan: it drops the checks that they changed, and gives
// errMaskedMeanwhile when they masked a field.
func (c *containerScan) keepCurrent(ctx context.Context, q *store.Queries) error {
	same, err := c.unchanged(ctx, q)
	if err != nil {
		return err
	}
	showsValues := false
	c.checks = slices.DeleteFunc(c.checks, func(k *checkScan) bool {
		_, still := same[k.ID]
		if !still {
			c.unit.Summary.Notes = append(c.unit.Summary.Notes, "the check "+k.Name+" was changed during the scan, so its verdict was dropped")
		}
		showsValues = showsValues || len(k.Spec.Reads()) > 0 || k.Spec.Category() != rule.Metadata || k.has(scan.Error)
		return !still
	})
	if !showsValues {
		return nil
	}
	gate, err := gateOf(ctx, q, c.container)
	if err != nil {
		return err
	}
	maskedSince := func(name string) bool { return gate.Masked(name) && !c.target.Mask.Masked(name) }
	erred := c.unit.Error != "" || slices.ContainsFunc(c.checks, func(k *checkScan) bool { return k.has(scan.Error) })
	if slices.ContainsFunc(c.target.Container.FieldNames(), maskedSince) || erred && c.errorsMaskedSince(gate) {
		return errMaskedMeanwhile
	}
	return nil
}

func (c *containerScan) reconcile(ctx context.Context, q *store.Queries) ([]reconcile.Standing, error) {
	seen := reconcile.Scan{
		Container: c.container, OperationID: c.op.ID, At: c.now(), MaxAnomalies: *c.op.Settings.MaxAnomalies, Examples: *c.op.Settings.Examples,
	}
	matters := c.hasOpen
	for _, k := range c.checks {
		seen.Judgements = append(seen.Judgements, reconcile.Judgement{Check: k.Check, Parts: k.parts, Whole: k.whole, Closes: c.closes(), Foreign: k.foreign})
		matters = matters || k.has(scan.Fail)
	}
	if c.container.Kind == schema.FilePattern {
		seen.Judgements, matters = append(seen.Judgements, c.damageJudgement()), true
	}
	if !matters {
		return make([]reconcile.Standing, len(c.checks)), nil
	}
	return reconcile.Apply(ctx, q, seen)
}

// lingering gives the active faults that an incremental or limited scan answers for although it did not read their rows.
func (c *containerScan) lingering(standing reconcile.Standing) []store.Finding {
	settings := c.op.Settings
	return slices.DeleteFunc(standing.Lingering, func(finding store.Finding) bool {
		return !settings.Incremental && !c.behind || settings.File != "" && finding.File != settings.File
	})
}

// reportOldDamage lists the broken rows of files that were not read again, so that a retry does not hide them.
func (c *containerScan) reportOldDamage(findings []store.Finding) {
	damage := &c.unit.Summary.Damage
	for _, finding := range findings {
		if slices.Contains(c.undamaged, finding.File) || finding.Kind == store.Shape {
			continue
		}
		damage.RowCount += *cmp.Or(finding.Failing, new(int64(1)))
		if finding.Kind == store.Record {
			damage.Rows = append(damage.Rows, source.BrokenRow{File: finding.File, Line: finding.Line, Cause: "an earlier read found it broken"})
		}
	}
}
