package service

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// historyLength bounds the measurements that a check is judged against: three months of hourly scans.
const historyLength = 2200

func usesHistory(spec rule.Spec) bool {
	return infer.Learns(spec) || spec.Comparison == "change" || spec.Comparison == "percent_change"
}

// digestOf stands for values without showing them.
func (s *Service) digestOf(values ...any) string {
	const length = 12
	encoded, _ := json.Marshal(values) // plain data always marshals
	return s.box.Digest(string(encoded))[:length]
}

// varsIn gives the variables that a check uses.
func varsIn(spec rule.Spec, vars map[string]string) map[string]string {
	used := map[string]string{}
	if len(vars) > 0 {
		encoded, _ := json.Marshal(spec) // a spec always marshals
		maps.Copy(used, vars)
		maps.DeleteFunc(used, func(name, _ string) bool { return !strings.Contains(string(encoded), "${"+name+"}") })
	}
	return used
}

// foreignFindings gives the ids of a check's open findings that were last seen under other values of its
// variables, and so are about other rows.
func (t *task) foreignFindings(ctx context.Context, k *checkScan) (ids []int64, err error) {
	now := varsIn(k.Spec, t.op.Settings.Vars)
	if len(now) == 0 {
		return nil, nil
	}
	for _, finding := range k.open {
		then, err := t.store.Operation(ctx, finding.OperationID)
		if err != nil && !problem.Is(err, problem.NotFound) {
			return nil, err
		}
		if !maps.Equal(now, varsIn(k.Spec, then.Settings.Vars)) {
			ids = append(ids, finding.ID)
		}
	}
	return ids, nil
}

// seriesOf stands for what a check measures. It leaves out the bounds, so that changing them keeps the history.
func (s *Service) seriesOf(spec rule.Spec, vars map[string]string) string {
	measured := rule.Spec{
		Rule: spec.Rule, Field: strings.ToLower(spec.Field), Aggregate: spec.Aggregate, GroupBy: spec.GroupBy, Filter: spec.Filter,
	}
	if spec.Measure != "rows" {
		measured.Measure = spec.Measure
	}
	return s.digestOf(measured, varsIn(measured, vars))
}

// historyFor gives the measurements that are comparable with what a pass measures, oldest first.
func (c *containerScan) historyFor(k *checkScan, p pass) []band.Point {
	ofOneFile := func(m store.Measurement) bool { return m.File != "" }
	mode, history := c.target.Container.Settings.Files, slices.Clone(k.history)
	mixes := mode == schema.LatestFile || k.Spec.Rule == freshnessRule
	switch {
	case p.alone == nil && !mixes:
		history = slices.DeleteFunc(history, ofOneFile)
	case p.alone != nil:
		history = slices.DeleteFunc(history, func(m store.Measurement) bool {
			return ofOneFile(m) && (m.At.After(p.alone.At) || m.At.Equal(p.alone.At) && m.File >= p.alone.Path || m.File == p.alone.Path)
		})
		if !mixes && (mode == schema.EachFile || slices.ContainsFunc(history, ofOneFile)) {
			history = slices.DeleteFunc(history, func(m store.Measurement) bool { return !ofOneFile(m) })
		}
	}
	slices.SortStableFunc(history, func(a, b store.Measurement) int { return a.At.Compare(b.At) })
	return lists.Map(history, store.Measurement.Point)
}

// seed starts the history of learned checks that have none from the container's existing rows.
func (c *containerScan) seed(ctx context.Context) error {
	if !c.judgesAllTogether() {
		return nil
	}
	for _, k := range c.checks {
		if len(k.history) > 0 || !infer.Learns(k.Spec) || k.Origin == store.Inferred || len(varsIn(k.Spec, c.op.Settings.Vars)) > 0 {
			continue
		}
		points, err := infer.Seed(ctx, profile.Request{Target: c.target, Local: c.site.Local}, k.Spec, c.op.AsOf)
		if err != nil && !isLasting(err) { // the check itself reports what is wrong with it
			return err
		}
		k.history = measurementsOf(k.ID, k.series, points)
		k.measured = slices.Clone(k.history)
	}
	return nil
}

func measurementsOf(checkID int64, series string, points []band.Point) []store.Measurement {
	return lists.Map(points, func(point band.Point) store.Measurement {
		return store.Measurement{CheckID: checkID, Series: series, At: point.At, Value: point.Value, Rejected: point.Rejected}
	})
}

// basisOf stands for all that a check's verdict on an unchanged row depends on.
func (c *containerScan) basisOf(k *checkScan) string {
	var types []schema.Type
	for _, name := range k.Spec.Reads() {
		field, _ := c.target.Container.Field(name)
		types = append(types, field.Type)
	}
	return c.digestOf(k.Revision, varsIn(k.Spec, c.op.Settings.Vars), types, c.container.FileSettings, c.container.Query, c.target.Zone.String())
}

func (c *containerScan) loadPoints(ctx context.Context) (err error) {
	beginning := &increment.Point{}
	for _, k := range c.checks {
		k.from = beginning
	}
	if !c.reader(pass{}).Tracks() || c.op.Settings.MetadataOnly() && c.judgesAllTogether() {
		return nil
	}
	if c.points, err = c.store.StartingPoints(ctx, c.container.ID); err != nil {
		return err
	}
	for _, stored := range c.points {
		point := &increment.Point{}
		plain, err := c.box.Open(stored.Sealed)
		if err != nil || json.Unmarshal(plain, point) != nil {
			continue // a point that is lost with its key only means reading from the beginning
		}
		for _, k := range c.checks {
			if basis, known := stored.Checks[k.ID]; known && basis == c.basisOf(k) {
				k.from = point
			}
		}
	}
	return nil
}

// savePoints stores the starting points that have moved, and leaves those of other checks where they were.
func (c *containerScan) savePoints(ctx context.Context, q *store.Queries) error {
	var points []store.StartingPoint
	moved := map[int64]bool{}
	byContent := map[string]map[int64]string{}
	byPoint := map[*increment.Point]map[int64]string{}
	for _, k := range c.checks {
		if !k.moved {
			continue
		}
		if byPoint[k.from] == nil {
			plain, err := json.Marshal(k.from)
			if err != nil {
				return fmt.Errorf("encode a starting point: %w", err)
			}
			if byContent[string(plain)] == nil {
				byContent[string(plain)] = map[int64]string{}
				points = append(points, store.StartingPoint{Checks: byContent[string(plain)], Sealed: c.box.Seal(plain)})
			}
			byPoint[k.from] = byContent[string(plain)]
		}
		byPoint[k.from][k.ID], moved[k.ID] = c.basisOf(k), true
	}
	if len(moved) == 0 {
		return nil
	}
	for _, old := range c.points {
		maps.DeleteFunc(old.Checks, func(id int64, _ string) bool { return moved[id] })
		if len(old.Checks) > 0 {
			points = append(points, old)
		}
	}
	return q.SaveStartingPoints(ctx, c.container.ID, points)
}
