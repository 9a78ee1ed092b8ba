package infer

import (
	"regexp"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/stats"
)

const (
	hour = 3600.0
	day  = 24 * hour
	year = 365.25 * day
)

// notFuture asks that times have passed, unless the field runs on into the future without a break.
func (t *table) notFuture(c *column) *candidate {
	points, now := c.pointsOf(0, t.rows), t.nowFor(c)
	past, _ := slices.BinarySearch(points, now+1)
	if past < MinRows/2 || c.words.looksAhead() {
		return nil
	}
	ahead := points[past:]
	if len(ahead) > 0 {
		// The last rows of the past tell how far ordinary rows would reach if time simply went on.
		stride := now - points[max(0, past-1-3*len(ahead))]
		if points[past-1] > now-stride/2 && stats.Quantile(ahead, 0.5)-now <= max(stride, day) && len(ahead) > 1 {
			return nil
		}
	}
	isPast := func(at float64) bool { return at < now+1 }
	found := certain(t.onPoints(c, rule.Spec{Rule: "not_future"}, sure, "values are not in the future", isPast), 0)
	switch {
	case len(ahead) == 0:
	case endsInSentinel(ahead, now): // beyond the usual tolerance, it is how the field says "not yet"
	case c.words.isBirth() || liesFarAhead(points[:past], ahead, now):
		found.tolerance, found.suspectUpTo = 0.5, 1
	case c.words.has("created updated modified inserted loaded"): // nobody plans these
		found.suspectUpTo = 0.5
	}
	return found
}

// endsInSentinel reports whether the last of some sorted times is a date such as 9999-12-31 that stands for "never".
// Such a date recurs, and is a lifetime ahead or the end of a year.
func endsInSentinel(ahead []float64, now float64) bool {
	last := ahead[len(ahead)-1]
	first, _ := slices.BinarySearch(ahead, last)
	date := time.Unix(int64(last), 0).UTC()
	isYearEnd := date.Month() == time.December && date.Day() == 31
	times := len(ahead) - first
	return times > 2 && 4*times >= len(ahead) && (last-now > 70*year || isYearEnd)
}

// liesFarAhead reports whether the sorted times that are ahead are too far off to be plans: further than five years,
// than their own spread, and than several of the steps between past ones.
func liesFarAhead(past, ahead []float64, now float64) bool {
	const steps = 5
	step := (past[len(past)-1] - past[0]) / float64(len(past))
	lower, upper := stats.Quantile(ahead, 0.25), stats.Quantile(ahead, 0.75)
	return lower-now > max(5*year, upper-lower, steps*step)
}

// earliest keeps out times long before all others, such as the zero of some system's calendar.
func (t *table) earliest(c *column) *candidate {
	points := c.pointsOf(0, t.rows)
	if c.masked || len(points) < minForRange {
		return nil
	}
	first := stats.Quantile(points, t.tolerance())
	margin := max(10*year, 2*(stats.Quantile(points, 0.9)-first))
	if c.words.isBirth() {
		margin = max(60*year, margin/2)
	}
	bound := time.Date(time.Unix(int64(first-margin), 0).UTC().Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	if bound.Year() < 1800 {
		return nil
	}
	spec := rule.Spec{Rule: "after_date_time", Value: &rule.Scalar{Text: bound.Format(schema.DateLayout)}}
	return t.onPoints(c, spec, likely, "values are later than a date set long before the usual ones",
		func(at float64) bool { return at > float64(bound.Unix()) })
}

// dateLayout notices a text file that starts to write its dates in another way, even one that can be read.
func (t *table) dateLayout(c *column) *candidate {
	if !c.lax || t.container.Kind != schema.FilePattern {
		return nil
	}
	patterns := []string{
		`^\s*\d{4}-\d+-\d`, `^\s*\d{4}/\d+/\d`, `^\s*\d\d?/\d+/\d`, `^\s*\d\d?\.\d+\.\d`, `^\s*\d\d?-\d+-\d`,
	}
	for _, pattern := range patterns {
		if c.mostly(regexp.MustCompile(pattern).MatchString) {
			found := t.matching(c, pattern, possible, "values write the date in the same way")
			found.narrow(c.fitting())
			return found.named(c, "date_layout")
		}
	}
	return nil
}
