package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/store"
)

// measured is a check's measurements as a chart. It has no points where there is no such check.
type measured struct {
	checkID int64
	// narrowing says what the check measures, where that is not simply the whole container.
	narrowing string
	chart.Series
}

// bestChart charts one of the container's checks of a rule type.
func (a *app) bestChart(c *request, containerID int64, ruleName string) (best measured, err error) {
	filter := store.CheckFilter{ContainerID: containerID, Rule: ruleName}
	checks, err := a.Workspace.Checks.List(c.ctx, filter, store.Page{Limit: pageSize})
	if err != nil {
		return measured{}, err
	}
	for _, check := range checks.Items {
		series, err := a.measurements(c, check.Check)
		if err != nil {
			return measured{}, err
		}
		if candidate := (measured{check.ID, describeNarrowing(check.Spec), series}); candidate.isBetterThan(best) {
			best = candidate
		}
	}
	return best, nil
}

// isBetterThan prefers a figure of the whole container, and then the one that has more often had an upper bound,
// as a band says more than a bare minimum does.
func (m measured) isBetterThan(other measured) bool {
	switch {
	case len(m.Points) == 0 || len(other.Points) == 0:
		return len(m.Points) > 0
	case (m.narrowing == "") != (other.narrowing == ""):
		return m.narrowing == ""
	}
	return boundedPoints(m.Series) > boundedPoints(other.Series)
}

func describeNarrowing(spec rule.Spec) string {
	var parts []string
	if !slices.Contains([]string{"", "rows"}, spec.Measure) {
		parts = append(parts, "in "+spec.Measure)
	}
	if spec.Filter != "" {
		parts = append(parts, "only rows where "+spec.Filter)
	}
	if len(spec.GroupBy) > 0 {
		parts = append(parts, "all groups of "+strings.Join(spec.GroupBy, ", ")+" together")
	}
	return strings.Join(parts, "; ")
}

func boundedPoints(series chart.Series) (n int) {
	for _, point := range series.Points {
		if point.High != nil {
			n++
		}
	}
	return n
}

// The rule types whose measurements are sizes, and ages in seconds.
const (
	volumeRule    = "volumetric"
	freshnessRule = "freshness"
)

func (a *app) measurements(c *request, check store.Check) (chart.Series, error) {
	if len(check.Spec.GroupBy) > 0 && check.Rule != volumeRule { // its measurements show only the rows of all groups
		return chart.Series{}, nil
	}
	measurements, err := a.Workspace.Checks.Measurements(c.ctx, check.ID)
	series := chart.Series{Name: check.Name, Format: formatValue}
	var highest float64
	for _, m := range measurements {
		value, isNumber := m.Value.Float()
		if !isNumber {
			continue
		}
		point := chart.Point{At: m.At, Value: value, Alarm: m.Rejected && !m.Accepted}
		if m.Band != nil {
			point.Low, point.High = m.Band.Low, m.Band.High
		}
		series.Points, highest = append(series.Points, point), max(highest, value, *cmp.Or(point.High, &value))
	}
	switch check.Rule {
	case volumeRule:
		series.Format = formatCompact
	case freshnessRule:
		series.Format, series.Exact, series.Unit = inSeconds, inExactSeconds, timeUnit(highest)
	}
	return series, err
}

func inExactSeconds(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).String()
}

// timeUnit is the unit, in seconds, in which formatDuration writes that many seconds.
func timeUnit(seconds float64) float64 {
	for _, unit := range []float64{24 * 3600, 3600, 60} {
		if seconds >= 2*unit {
			return unit
		}
	}
	return 1
}
