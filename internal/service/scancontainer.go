package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/store"
)

// containerScan is one container's scan, from what its checks remember to what is ready to commit.
type containerScan struct {
	*task
	checks     []*checkScan
	allPaths   []string
	identities [][]string
	points     []store.StartingPoint

	records int64
	reused  scan.Reused
	// partials is nil unless there are new ones to store.
	partials []byte
	// hasOpen means that a finding is waiting to be proved mended, and hasRows that there are rows to prove it on.
	hasOpen, hasRows bool
	consistent       bool
	// behind means that the record limit left new rows unread.
	behind bool
	damage source.Damage
	// undamaged lists the files that were read to their end, so that all their damage is known.
	undamaged []string
}

// checkScan is one check in a containerScan.
type checkScan struct {
	store.Check
	// open are its open findings, and foreign the ids of those that other values of its variables gave.
	open    []store.Finding
	foreign []int64
	series  string
	history []store.Measurement
	window  windowWatch
	// from is the starting point. Checks that share one share the pointer.
	from  *increment.Point
	moved bool

	parts    []reconcile.Part
	whole    bool
	measured []store.Measurement
}

func (k *checkScan) add(part reconcile.Part, whole bool) {
	k.parts, k.whole = append(k.parts, part), k.whole && whole
}

func (k *checkScan) has(outcome scan.Outcome) bool {
	return slices.ContainsFunc(k.parts, func(part reconcile.Part) bool { return part.Result.Outcome == outcome })
}

// scanChecks reads the container and judges the checks. It stores nothing.
func (t *task) scanChecks(ctx context.Context, checks []store.Check) (*containerScan, error) {
	c, err := t.recall(ctx, checks)
	if err != nil {
		return nil, err
	}
	if err := c.seed(ctx); err != nil {
		return nil, err
	}
	if err := c.watchWindow(ctx); err != nil {
		return nil, err
	}
	for _, p := range passesOf(t.target.Container, t.op.Settings.File) {
		if err := c.judge(ctx, p); err != nil {
			return nil, err
		}
	}
	if len(c.undamaged) == 0 && c.damage.RowCount == 0 { // no check read the rows, but a profile may have
		c.damage.RowCount, c.damage.Rows = t.unit.Summary.Damage.RowCount, t.unit.Summary.Damage.Rows
	}
	return c, nil
}

// recall loads what the checks need of their past.
func (t *task) recall(ctx context.Context, checks []store.Check) (*containerScan, error) {
	c := &containerScan{task: t, consistent: true, allPaths: lists.Map(t.target.Container.Files, func(file schema.File) string { return file.Path })}
	open, err := t.store.OpenFindings(ctx, lists.Map(checks, func(check store.Check) int64 { return check.ID }))
	if err != nil {
		return nil, err
	}
	c.hasOpen = len(open) > 0
	for _, check := range checks {
		k := &checkScan{Check: check, whole: t.op.Settings.File == "" || len(c.allPaths) == 1, series: t.seriesOf(check.Spec, t.op.Settings.Vars)}
		k.open = slices.DeleteFunc(slices.Clone(open), func(finding store.Finding) bool { return finding.CheckID != check.ID })
		if k.foreign, err = t.foreignFindings(ctx, k); err != nil {
			return nil, err
		}
		if usesHistory(check.Spec) {
			if k.history, err = t.store.Measurements(ctx, check.ID, k.series, historyLength); err != nil {
				return nil, err
			}
		}
		c.checks = append(c.checks, k)
	}
	if slices.ContainsFunc(checks, func(check store.Check) bool { return check.Spec.Scope().JudgesRows() }) {
		if c.identities, err = t.store.RecordIdentities(ctx, t.container.ID); err != nil {
			return nil, err
		}
	}
	return c, c.loadPoints(ctx)
}

func (t *task) baseRequest() scan.Request {
	request := scan.Request{
		Target: t.target, Key: t.key(), Identifier: t.container.Identifier, EstimateAbove: t.site.Datastore.Options.EstimateAbove,
		Now: t.op.AsOf, Vars: map[string]schema.Value{}, Resolve: t.resolve, Local: t.site.Local, Box: t.box,
		Progress: func(step string) { t.step(operation.Scanning, step) },
	}
	if moved := t.container.SignalMovedAt; !moved.IsZero() {
		request.SignalMoved = &moved
	}
	for name, text := range t.op.Settings.Vars {
		request.Vars[name] = schema.TextValue(text)
	}
	return request
}

// probeRows finds out whether the container has any row, if a finding depends on it: an empty table mends nothing.
func (c *containerScan) probeRows(ctx context.Context, p pass, records int64) error {
	if c.hasRows = c.hasRows || records > 0; c.hasRows || !c.hasOpen {
		return nil
	}
	relation, err := c.target.Session.Relation(ctx, c.target.Container, source.Read{Files: p.files})
	if err == nil {
		probe := &sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, From: relation.From, Limit: 1}
		err = c.target.Session.Query(ctx, probe, func([]schema.Value) error { c.hasRows = true; return nil })
	}
	if isLasting(err) { // the checks have reported it, and nothing is proved
		return nil
	}
	return err
}

func (c *containerScan) noteDamage(result scan.Result, readings []reading) {
	c.damage.Files = append(c.damage.Files, result.Damage.Files...)
	c.damage.Rows = append(c.damage.Rows, result.Damage.Rows...)
	c.damage.RowCount += result.Damage.RowCount
	var widest []string
	for i, each := range readings {
		if each.Spec.Scope().JudgesRows() && result.Checks[i].Outcome != scan.Error && len(each.window.Entire) > len(widest) {
			widest = each.window.Entire
		}
	}
	c.undamaged = append(c.undamaged, widest...)
}

func (c *containerScan) closes() bool {
	return !c.op.Settings.NoAutoResolve && c.consistent && c.hasRows
}

// damageJudgement is the verdict on the rows and files that could not be read.
func (c *containerScan) damageJudgement() reconcile.Judgement {
	judgement := reconcile.Damage(c.damage, c.undamaged)
	onlyLatest := c.target.Container.Settings.Files == schema.LatestFile && c.op.Settings.File == ""
	judgement.Whole = len(c.undamaged) == len(c.allPaths) || onlyLatest && len(c.undamaged) > 0
	judgement.Closes = c.closes()
	return judgement
}

// verdict is what the check's parts come to. noNews means that it failed only as it was known to.
func (k *checkScan) verdict(noNews, behind bool) scan.CheckResult {
	isNews := func(part reconcile.Part) bool {
		return !part.Reread || part.Result.Outcome == scan.Error || part.Result.Outcome == scan.Fail && !noNews
	}
	switch {
	case !slices.ContainsFunc(k.parts, isNews) && behind:
		return scan.CheckResult{Outcome: scan.Skipped, Message: "the record limit was reached before its rows"}
	case !slices.ContainsFunc(k.parts, isNews):
		return scan.CheckResult{Outcome: scan.Skipped, Message: "nothing new to read"}
	}
	verdict := k.parts[0].Result
	if len(k.parts) > 1 || k.parts[0].File != "" {
		verdict = mergeFiles(k.parts)
	}
	if behind && !k.whole && verdict.Outcome == scan.Pass {
		verdict.Message += "; rows past the record limit were not read"
	}
	return verdict
}

// mergeFiles makes one verdict of those on single files: the worst, of the latest file, with all their rows.
func mergeFiles(parts []reconcile.Part) scan.CheckResult {
	gravity := func(part reconcile.Part) int {
		return slices.Index([]scan.Outcome{scan.Skipped, scan.Pass, scan.Fail, scan.Error}, part.Result.Outcome)
	}
	latestFirst := slices.Clone(parts)
	slices.Reverse(latestFirst)
	worst := slices.MaxFunc(latestFirst, func(a, b reconcile.Part) int { return cmp.Compare(gravity(a), gravity(b)) })
	merged, alike := worst.Result, 0
	merged.Asserted, merged.Failing, merged.Examples = nil, nil, nil
	for _, part := range latestFirst {
		merged.Asserted, merged.Failing = sumCounts(merged.Asserted, part.Result.Asserted), sumCounts(merged.Failing, part.Result.Failing)
		merged.Examples = append(merged.Examples, part.Result.Examples...)
		if gravity(part) == gravity(worst) {
			alike++
		}
	}
	merged.Message = fmt.Sprintf("%s: %s", worst.File, merged.Message)
	if alike > 1 {
		merged.Message += fmt.Sprintf(" (the same outcome in %s)", console.Count(alike-1, "other file"))
	}
	return merged
}

func sumCounts(a, b *int64) *int64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// notes says where the reading differed from what was asked.
func (c *containerScan) notes() []string {
	settings := c.op.Settings
	var notes []string
	rowLocal := slices.ContainsFunc(c.checks, func(k *checkScan) bool { return k.Spec.Scope() == rule.RowLocal })
	switch {
	case settings.Incremental && rowLocal && !c.reader(pass{}).Tracks():
		notes = append(notes, "read in full: it has no incremental identifier")
	case c.behind:
		notes = append(notes, "the record limit was reached, so rows may be left unread")
	}
	if c.reused.Files > 0 {
		notes = append(notes, fmt.Sprintf("reused earlier results for %s with %s", console.Count(c.reused.Files, "unchanged file"), console.Count(c.reused.Records, "record")))
	}
	if !c.consistent && c.hasOpen {
		notes = append(notes, "its data changed during the scan, so no anomaly was resolved")
	}
	return notes
}

// size is the container's number of rows, where the scan read them all.
func (c *containerScan) size() *int64 {
	settings := c.op.Settings
	readsAll := slices.ContainsFunc(c.checks, func(k *checkScan) bool {
		return k.whole && k.Spec.Scope().JudgesRows() && len(k.parts) > 0 && !k.has(scan.Error)
	})
	if !readsAll || settings.Limit > 0 || settings.Incremental && !c.judgesAllTogether() || c.target.Container.Settings.Files == schema.LatestFile {
		return nil
	}
	return &c.records
}
