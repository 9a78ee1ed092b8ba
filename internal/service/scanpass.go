package service

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// pass is a set of rows that is judged together: a whole container, or some of a pattern's files.
type pass struct {
	// files is nil for all.
	files []string
	// alone is set where one file is judged on its own, with findings and measurements of its own.
	alone *increment.Dated
	// superseded means that a later file follows, so that this one's age says nothing.
	superseded bool
}

func (p pass) label() string {
	if p.alone == nil {
		return ""
	}
	return p.alone.Path
}

// passesOf splits a container as its files setting says. file narrows it to one file.
func passesOf(container schema.Container, file string) []pass {
	mode := container.Settings.Files
	if len(container.Files) == 0 || file == "" && mode != schema.LatestFile && mode != schema.EachFile {
		return []pass{{}}
	}
	files := increment.InOrder(container.Files)
	if file == "" && mode == schema.LatestFile {
		return []pass{{files: []string{files[len(files)-1].Path}}}
	}
	var passes []pass
	for i, each := range files {
		if file == "" || file == each.Path {
			passes = append(passes, pass{files: []string{each.Path}, alone: &each, superseded: file == "" && i < len(files)-1})
		}
	}
	return passes
}

// reading is one check's share in one pass.
type reading struct {
	*checkScan
	window increment.Window
	// tracked means that the check keeps a starting point.
	tracked bool
	// next is the starting point that the window leads to, shared by the checks that read it; nil for a Full read.
	next *increment.Point
}

// judge runs one pass and adds its verdicts to the checks.
func (c *containerScan) judge(ctx context.Context, p pass) error {
	readings, err := c.readings(ctx, p)
	if err != nil || len(readings) == 0 {
		return err
	}
	request := c.request(p, readings)
	if !c.op.Settings.Incremental {
		request.Partials = func() ([]byte, error) { return c.store.Partials(ctx, c.container.ID) }
	}
	result, err := scan.Run(ctx, c.listing(request))
	if err != nil {
		return err
	}
	if settings := c.op.Settings; result.Records == 0 && !settings.MetadataOnly() && !settings.Incremental {
		result.Records = c.counted(readings, result)
	}
	c.records += result.Records
	c.reused, c.partials = result.Reused, result.Partials // only a container's one pass has any
	c.behind = c.behind || request.Limit > 0 && result.Records == int64(request.Limit)
	c.consistent = c.consistent && result.Consistent
	c.noteDamage(result, readings)
	if err := c.advance(ctx, p, readings, result); err != nil {
		return err
	}
	for i, each := range readings {
		verdict := each.measure(p, result.Checks[i], c.op.AsOf)
		part := reconcile.Part{Result: verdict, File: p.label(), Entire: each.window.Entire, Reread: each.window.NothingNew}
		if part.Repeated, err = c.repeated(ctx, request, each, part.Result); err != nil {
			return err
		}
		each.add(part, each.window.Whole)
	}
	if err := c.recount(ctx, p, request, readings); err != nil {
		return err
	}
	return c.probeRows(ctx, p, result.Records)
}

// counted gives the rows that a volumetric check has counted, for a Full read in which no other check read any.
func (c *containerScan) counted(readings []reading, result scan.Result) int64 {
	for i, each := range readings {
		if measured := result.Checks[i].Measurement; measured != nil && c.seriesOf(rule.Spec{Rule: volumetricRule}, nil) == each.series {
			if rows, _ := measured.Value.Int(); !each.Spec.Estimate || rows < c.site.Datastore.Options.EstimateAbove {
				return rows
			}
		}
	}
	return 0
}

func (c *containerScan) reader(p pass) increment.Reader {
	settings := c.op.Settings
	reader := increment.Reader{
		Session: c.target.Session, Container: c.target.Container, Files: p.files, Identifier: c.container.Identifier,
		Lookback: c.container.Lookback, Since: settings.Since, Now: c.op.AsOf, Zone: c.target.Zone,
	}
	// Without an identifier, an incremental read that stopped at the limit would never get any further.
	if settings.Limit > 0 && (!settings.Incremental || reader.Tracks()) {
		reader.Limit = settings.Limit - c.records
	}
	return reader
}

// readings works out what each check reads in a pass, and leaves out those with nothing to read.
func (c *containerScan) readings(ctx context.Context, p pass) ([]reading, error) {
	settings, reader := c.op.Settings, c.reader(p)
	spent := settings.Limit > 0 && c.records >= settings.Limit
	type start struct {
		from     *increment.Point
		rowLocal bool
	}
	planned := map[start]reading{}
	var readings []reading
	for _, check := range c.checks {
		rowLocal := check.Spec.Scope() == rule.RowLocal
		each := reading{window: increment.Window{Whole: true, Entire: c.paths(p)}, tracked: reader.Tracks() && c.tracks(check.Spec, p)}
		switch {
		case p.superseded && check.Spec.Rule == freshnessRule:
			continue
		case rowLocal && spent:
			each.window = increment.Window{Empty: true, Behind: true}
		case each.tracked && settings.Incremental:
			var known bool
			if each, known = planned[start{check.from, rowLocal}]; !known {
				var err error
				if each, err = c.planAfter(ctx, reader, *check.from, rowLocal); err != nil {
					return nil, err
				}
				planned[start{check.from, rowLocal}] = each
			}
		case rowLocal && reader.Limit > 0:
			each = reading{window: increment.Window{Overlaps: true}}
		}
		each.checkScan = check
		c.behind = c.behind || each.window.Behind
		if each.window.Empty {
			check.whole = false
			continue
		}
		readings = append(readings, each)
	}
	return readings, nil
}

const freshnessRule, volumetricRule = "freshness", "volumetric"

// tracks reports whether a check's verdict on rows that have not changed is sure to stand.
func (c *containerScan) tracks(spec rule.Spec, p pass) bool {
	scope := spec.Scope()
	judgedAlone := p.alone != nil && c.target.Container.Settings.Files == schema.EachFile
	return scope == rule.RowLocal || judgedAlone && scope != rule.RowAndTime && spec.Ref == nil && spec.Rule != freshnessRule
}

func (c *containerScan) planAfter(ctx context.Context, reader increment.Reader, from increment.Point, rowLocal bool) (reading, error) {
	if !rowLocal { // such a rule takes a file whole or not at all
		reader.Limit, reader.Since = 0, ""
	}
	window, err := reader.After(ctx, from)
	return reading{window: window, tracked: true, next: &window.Next}, err
}

// paths lists the files of a pass, and none for a table.
func (c *containerScan) paths(p pass) []string {
	if p.files != nil {
		return p.files
	}
	return c.allPaths
}

func (c *containerScan) request(p pass, readings []reading) scan.Request {
	settings, reader := c.op.Settings, c.reader(p)
	request := c.baseRequest()
	request.Files = p.files
	if *settings.Examples > 0 { // each record anomaly needs its row
		request.Examples = max(*settings.Examples, *settings.MaxAnomalies)
	}
	if !settings.Incremental {
		request.Limit = int(max(reader.Limit, 0))
	}
	for _, each := range readings {
		if each.tracked && each.next == nil {
			request.Also = reader.Probe()
		}
		check := scan.Check{
			Name: each.Name, Spec: each.Spec, Within: each.window.Within, History: c.historyFor(each.checkScan, p),
			Open: c.toLookUp(each, p), Identities: c.identities,
		}
		if each.Spec.Scope() == rule.RowLocal && !each.window.Whole {
			check.Files = each.window.Files
		}
		request.Checks = append(request.Checks, check)
	}
	return request
}

// toLookUp lists the open records whose rows the reading covers.
func (c *containerScan) toLookUp(each reading, p pass) []scan.Record {
	var records []scan.Record
	for _, finding := range each.open {
		covered := each.window.Whole || slices.Contains(each.window.Entire, finding.File)
		elsewhere := p.alone != nil && finding.File != p.alone.Path && slices.Contains(c.allPaths, finding.File)
		if finding.Kind == store.Record && covered && !elsewhere {
			records = append(records, scan.Record{Fields: finding.RecordFields, Digest: finding.Digest, Sealed: finding.Sealed})
		}
	}
	return records
}

// advance moves the starting points of the checks that were evaluated.
func (c *containerScan) advance(ctx context.Context, p pass, readings []reading, result scan.Result) error {
	afterFull := map[*increment.Point]*increment.Point{}
	for i, each := range readings {
		if !each.tracked || result.Checks[i].Outcome == scan.Error {
			continue
		}
		if each.next == nil && afterFull[each.from] == nil {
			point, err := c.reader(p).Whole(ctx, *each.from, result.Also)
			if err != nil {
				return err
			}
			afterFull[each.from] = &point
		}
		if each.next == nil {
			each.next = afterFull[each.from]
		}
		each.from, each.moved = each.next, true
	}
	return nil
}

// repeated counts the failing rows that an earlier read may have counted, where a roll-up needs to know.
func (c *containerScan) repeated(ctx context.Context, request scan.Request, each reading, verdict scan.CheckResult) (int64, error) {
	if verdict.Outcome != scan.Fail || verdict.Shape || verdict.Failing == nil || each.window.Whole {
		return 0, nil
	}
	if each.window.Overlaps || each.window.NothingNew {
		return *verdict.Failing, nil
	}
	if each.window.Again == nil {
		return 0, nil
	}
	request.Checks = []scan.Check{{Name: each.Name, Spec: each.Spec, Within: each.window.Again}}
	request.Examples, request.Also, request.Progress = 0, nil, nil
	again, err := scan.Run(ctx, request)
	if err != nil || again.Checks[0].Failing == nil {
		return *verdict.Failing, err
	}
	return *again.Checks[0].Failing, nil
}

// measure keeps a verdict's figure as history. A file's figure that a person has accepted passes when the file
// is judged again.
func (k *checkScan) measure(p pass, verdict scan.CheckResult, now time.Time) scan.CheckResult {
	if verdict.Measurement == nil || verdict.Outcome == scan.Error {
		return verdict
	}
	measurement := store.Measurement{
		CheckID: k.ID, Series: k.series, At: now, Value: verdict.Measurement.Value, Band: verdict.Band,
		Rejected: verdict.Measurement.Rejected || verdict.Outcome == scan.Fail,
	}
	if p.alone != nil && k.Spec.Rule != freshnessRule {
		measurement.File, measurement.At = p.alone.Path, p.alone.At
		if i := slices.IndexFunc(k.history, func(old store.Measurement) bool { return old.File == measurement.File }); i >= 0 {
			measurement.Accepted = k.history[i].Accepted && k.history[i].Value == measurement.Value
			k.history = slices.Delete(k.history, i, i+1)
		}
		if measurement.Accepted && measurement.Rejected {
			measurement.Rejected, verdict.Outcome, verdict.Message = false, scan.Pass, "its figure was accepted as the new normal"
		}
		k.history = append(k.history, measurement)
	}
	k.measured = append(k.measured, measurement)
	return verdict
}
