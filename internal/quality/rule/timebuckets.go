package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func timeBucketRules() []Type {
	interval := required("interval", DurationKind,
		"the length of a bucket, such as 1h, 1d, 1w, or 1mo for calendar months")
	interval.takesMonths = true
	until := optional("until", ChoiceKind,
		"where the time line ends; by default now if the filter reads the clock, else at the last row").
		of(untilNow, untilLastRow)
	return []Type{{
		Name: "time_distribution_size", Scope: WholeContainer,
		Summary: "Each time bucket's row count is within bounds, empty buckets included. " +
			"Buckets follow the datastore's clock, and weeks start on Monday.",
		Params: slices.Concat([]Param{fieldParam(), interval}, limitParams(CountKind), []Param{until, groupByParam()}),
		OneOf:  []string{"min", "max"}, Example: "field: ordered_at, interval: 1d, min: 100",
		says: func(s Spec) string {
			return fmt.Sprintf("the number of rows in each %s of %s must be %s", s.Interval, s.Field, s.limitWords())
		},
		judge: timeDistribution,
	}}
}

// bucket is the number of rows in the bucket that begins at start.
type bucket struct{ start, rows int64 }

// bucketTally judges the buckets of a time line in order.
type bucketTally struct {
	line        *timeline
	low, high   int64
	maxExamples int
	// next and end enclose the whole buckets that are still to come.
	next, end int64

	judged, failing int64
	examples        []bucket
	// doubtful lists the empty buckets that fail unless the filter's calendar rules them out.
	doubtful []int64
}

// add takes a bucket that has rows.
func (t *bucketTally) add(b bucket) error {
	if err := t.addEmpty(min(b.start, t.end)); err != nil {
		return err
	}
	t.next = max(t.next, t.line.end(b.start))
	t.judge(b)
	return nil
}

// addEmpty takes the buckets up to a position, which have no rows.
func (t *bucketTally) addEmpty(until int64) error {
	// Past the examples, a long gap is counted rather than walked.
	const walked = 1000
	mustWalk := t.line.months > 0 || t.line.calendar != nil && t.low > 0
	for steps := 0; t.next < until; steps++ {
		if !mustWalk && steps >= walked && (t.low == 0 || len(t.examples) >= t.maxExamples) {
			rest := (until - t.next) / t.line.length
			if t.judged, t.next = t.judged+rest, until; t.low > 0 {
				t.failing += rest
			}
			break
		}
		if t.line.calendar == nil {
			t.judge(bucket{start: t.next})
		} else if t.low > 0 {
			if err := t.line.reserveProbes(t.next); err != nil {
				return err
			}
			t.doubtful = append(t.doubtful, t.next)
		}
		t.next = t.line.end(t.next)
	}
	return nil
}

func (t *bucketTally) judge(b bucket) {
	low, high := t.low, t.high
	if !t.line.isWhole(b.start) {
		if low = 0; high == math.MaxInt64 {
			return
		}
	}
	if b.rows < low || b.rows > high {
		// A day of 23 hours has fewer rows, and an hour that comes twice has more.
		stretch := t.line.stretch(b.start)
		if stretch == 0 && b.rows == 0 {
			return
		}
		const rounding = 1e-9
		rows := float64(b.rows)
		tooFew := rows+rounding < float64(low)*min(stretch, 1)
		if tooFew || rows-rounding > float64(high)*max(stretch, 1) {
			t.fail(b)
		}
	}
	t.judged++
}

// fail keeps the earliest buckets as examples.
func (t *bucketTally) fail(b bucket) {
	t.failing++
	at, _ := slices.BinarySearchFunc(t.examples, b, func(x, y bucket) int { return cmp.Compare(x.start, y.start) })
	if at < t.maxExamples {
		t.examples = slices.Insert(t.examples, at, b)
		t.examples = t.examples[:min(len(t.examples), t.maxExamples)]
	}
}

func timeDistribution(e *Env) (Verdict, error) {
	field, err := e.field(aTime())
	if err != nil {
		return Verdict{}, err
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	line, err := e.timelineOf(field)
	if err != nil {
		return Verdict{}, err
	}
	counts, err := e.aggregate(e.Data, in, in.unusable(field.Fits))
	if err != nil {
		return Verdict{}, err
	}
	if misfits := count(counts[0]); misfits > 0 {
		return e.misfitVerdict(misfits), nil
	}
	oldest, err := e.aggregate(e.Data, line.rows, sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: field.Typed})
	if err != nil {
		return Verdict{}, err
	}
	tally := &bucketTally{
		line: line, low: e.Spec.Min.whole(0), high: e.Spec.Max.whole(math.MaxInt64), maxExamples: e.Examples,
	}
	switch {
	case oldest[0].IsNull() && line.runsToNow && tally.low > 0:
		return Verdict{Failed: true, Message: e.Spec.Describe() + "; there are no rows up to now"}, nil
	case oldest[0].IsNull():
		return Verdict{Skipped: true, Message: "there are no times to put in buckets"}, nil
	}
	firstRow, ok := line.positionOf(oldest[0])
	if !ok && line.from == math.MinInt64 {
		return Verdict{}, problem.New(problem.Rejected,
			"%s holds a time that fits in no bucket, such as infinity", field.Field.Name).
			WithCure("add an earliest time to the filter")
	}
	tally.next, tally.end = line.wholeBuckets(firstRow)
	if err := e.tallyBuckets(tally, field, in); err != nil {
		return Verdict{}, err
	}
	return e.bucketVerdict(tally), nil
}

func (e *Env) tallyBuckets(tally *bucketTally, field sqlexpr.Operand, in scope) error {
	if err := e.eachBucket(field, in, tally.line.bucketGrid, tally.add); err != nil {
		return err
	}
	if err := tally.addEmpty(tally.end); err != nil {
		return err
	}
	if err := e.probe(tally.line, tally.doubtful); err != nil {
		return err
	}
	for _, start := range tally.doubtful {
		if tally.line.admitted[start] {
			tally.judge(bucket{start: start})
		}
	}
	return nil
}

func (e *Env) bucketVerdict(tally *bucketTally) Verdict {
	if tally.judged == 0 {
		return Verdict{Skipped: true, Message: "there is no whole bucket to judge" + tally.line.extent}
	}
	buckets := console.Count(tally.judged, "bucket") + tally.line.extent
	verdict := Verdict{
		Failed: tally.failing > 0, Observed: schema.IntValue(tally.failing), Message: "holds on " + buckets,
	}
	if verdict.Failed {
		verdict.Message = fmt.Sprintf("%s; fails on %s of %s",
			e.Spec.Describe(), console.Number(tally.failing), buckets)
	}
	for _, b := range tally.examples {
		start := e.Data.Mask.Value(e.Spec.Field, schema.TimeValue(schema.Timestamp, tally.line.clockAt(b.start)))
		verdict.Examples = append(verdict.Examples, schema.Row{
			{Field: "bucket", Value: start}, {Field: "rows", Value: schema.IntValue(b.rows)},
		})
	}
	return verdict
}
