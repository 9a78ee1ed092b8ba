package containerscan

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// seedHistories gives an authored learned check that has no history one, worked out from the times of the
// container's rows. Inferred checks got theirs when they were inferred.
func (s *scanner) seedHistories(ctx context.Context) error {
	if !s.judgesAllTogether() {
		return nil
	}
	for _, check := range s.result.Checks {
		if len(check.history) > 0 || !infer.Learns(check.Spec) || check.Origin == store.Inferred {
			continue
		}
		if len(series.Vars(check.Spec, s.Settings.Vars)) > 0 {
			continue
		}
		points, err := infer.Seed(ctx, s.profileRequest(), check.Spec, s.AsOf)
		if err != nil && !problem.IsPermanent(err) { // the check itself reports what is wrong with it
			return err
		}
		check.history = series.Measurements(check.ID, check.seriesID, points)
		for i, point := range points {
			check.history[i].Detail = series.Seal(s.Box, point)
		}
		check.Measurements = slices.Clone(check.history)
	}
	return nil
}

// comparableHistory gives the measurements that can be compared with what a pass measures, oldest first. A
// figure of one file is held against those of earlier files, and a figure of the whole against earlier wholes.
func (s *scanner) comparableHistory(check *Check, p pass) []band.Point {
	mode, history := s.Target.Container.Settings.Files, slices.Clone(check.history)
	ofOneFile := func(m store.Measurement) bool { return m.File != "" }
	// The latest file is the whole container, and an age means the same for both.
	bothCompare := mode == schema.LatestFile || check.Spec.Rule == freshnessRule
	switch {
	case p.file == nil && !bothCompare:
		history = slices.DeleteFunc(history, ofOneFile)
	case p.file != nil:
		history = slices.DeleteFunc(history, func(m store.Measurement) bool {
			return ofOneFile(m) && !isBefore(m, *p.file)
		})
		if !bothCompare && (mode == schema.EachFile || slices.ContainsFunc(history, ofOneFile)) {
			history = slices.DeleteFunc(history, func(m store.Measurement) bool { return !ofOneFile(m) })
		}
	}
	slices.SortStableFunc(history, func(a, b store.Measurement) int { return a.At.Compare(b.At) })
	return series.Points(s.Box, history)
}

// isBefore reports whether a measurement is of a file that comes before this one.
func isBefore(m store.Measurement, file increment.Dated) bool {
	return m.File != file.Path && (m.At.Before(file.At) || m.At.Equal(file.At) && m.File < file.Path)
}

// recordMeasurement keeps a verdict's figure as history, and returns the verdict. If a person has accepted that
// very figure for the file, the verdict is a pass.
func (s *scanner) recordMeasurement(c *Check, p pass, verdict scan.CheckResult) scan.CheckResult {
	if verdict.Measurement == nil || verdict.Outcome == scan.Error {
		return verdict
	}
	measurement := store.Measurement{
		CheckID: c.ID, Series: c.seriesID, At: s.AsOf, Value: verdict.Measurement.Value, Band: verdict.Band,
		Rejected: verdict.Measurement.Rejected || verdict.Outcome == scan.Fail && verdict.Severity != rule.Warn,
		Detail:   series.Seal(s.Box, *verdict.Measurement),
	}
	if p.file != nil && c.Spec.Rule != freshnessRule {
		measurement.File, measurement.At = p.file.Path, p.file.At
		ofSameFile := func(old store.Measurement) bool { return old.File == measurement.File }
		if i := slices.IndexFunc(c.history, ofSameFile); i >= 0 {
			measurement.Accepted = c.history[i].Accepted && c.history[i].Value == measurement.Value
			c.history = slices.Delete(c.history, i, i+1)
		}
		if measurement.Accepted && measurement.Rejected {
			measurement.Rejected, verdict = false, verdict.Accepted()
		}
		c.history = append(c.history, measurement)
	}
	c.Measurements = append(c.Measurements, measurement)
	return verdict
}
