package rule

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func distributionRules() []Type {
	return []Type{{
		Name: "time_distribution_size", Scope: WholeContainer,
		Summary: "Each time bucket's row count is within bounds, empty buckets in between included. " +
			"Buckets follow the datastore's clock, and weeks start on Monday.",
		Params: slices.Concat(
			[]Param{fieldParam(), required("interval", DurationKind, "the length of a bucket, such as 1h or 1d")},
			limitParams(CountKind), []Param{groupByParam()}),
		OneOf: []string{"min", "max"}, Example: "field: ordered_at, interval: 1d, min: 100",
		says: func(s Spec) string {
			return fmt.Sprintf("the rows in each %s of %s must be %s", s.Interval, s.Field, s.limitWords())
		},
		judge: timeDistribution,
	}}
}

// firstMonday is where buckets are counted from. It lies before every date, so that no offset is negative.
const firstMonday = -719162 * 24 * int64(time.Hour/time.Microsecond)

// bucketTally judges the buckets of a time line in order.
type bucketTally struct {
	env       *Env
	length    int64 // in microseconds
	low, high int64

	next, buckets, failing int64
	examples               []schema.Row
}

func (t *bucketTally) add(start, rows int64) {
	if t.buckets > 0 && start > t.next {
		t.addEmpty(start)
	}
	t.judge(start, rows)
	t.next = start + t.length
}

func (t *bucketTally) addEmpty(until int64) {
	// Past the examples, a long gap is counted rather than walked.
	const walked = 1000
	for steps := 0; t.next < until && (steps < walked || t.low > 0 && len(t.examples) < t.env.Examples); steps++ {
		if !t.skipped(t.next) {
			t.judge(t.next, 0)
		}
		t.next += t.length
	}
	rest := (until - t.next) / t.length
	if t.buckets += rest; t.low > 0 {
		t.failing += rest
	}
}

// skipped reports whether the datastore's clock jumps over the whole bucket.
func (t *bucketTally) skipped(start int64) bool {
	exists := func(micros int64) bool {
		c := time.UnixMicro(micros).UTC()
		local := time.Date(c.Year(), c.Month(), c.Day(), c.Hour(), c.Minute(), 0, 0, t.env.Data.Zone)
		return local.Hour() == c.Hour() && local.Minute() == c.Minute()
	}
	return t.length <= time.Hour.Microseconds() && !exists(start) && !exists(start+t.length-1)
}

func (t *bucketTally) judge(start, rows int64) {
	if t.buckets++; t.low <= rows && rows <= t.high {
		return
	}
	if t.failing++; len(t.examples) < t.env.Examples {
		bucket := t.env.Data.Mask.Value(t.env.Spec.Field, schema.TimeValue(schema.Timestamp, time.UnixMicro(start).UTC()))
		t.examples = append(t.examples, schema.Row{{Field: "bucket", Value: bucket}, {Field: "rows", Value: schema.IntValue(rows)}})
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
	counts, err := e.aggregate(e.Data, in, in.unusable(field.Fits))
	if err != nil {
		return Verdict{}, err
	}
	if misfits := count(counts[0]); misfits > 0 {
		return misfitVerdict(misfits), nil
	}
	length, _ := ParseDuration(e.Spec.Interval)
	tally := bucketTally{env: e, length: length.Microseconds(), low: e.Spec.Min.whole(0), high: e.Spec.Max.whole(math.MaxInt64)}
	if err := e.eachBucket(field, in, tally.length, tally.add); err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Failed: tally.failing > 0, Observed: schema.IntValue(tally.failing), Examples: tally.examples}
	switch {
	case tally.buckets == 0:
		return Verdict{Skipped: true, Message: "there are no times to put in buckets"}, nil
	case verdict.Failed:
		verdict.Message = fmt.Sprintf("%s; fails on %s of %s", e.Spec.Describe(), console.Number(tally.failing), console.Count(tally.buckets, "bucket"))
	default:
		verdict.Message = "holds on " + console.Count(tally.buckets, "bucket")
	}
	return verdict, nil
}

// eachBucket streams the start and size of each bucket that has rows, in order.
func (e *Env) eachBucket(field sqlexpr.Operand, in scope, length int64, each func(start, rows int64)) error {
	table, err := e.Data.Table()
	if err != nil {
		return err
	}
	group, err := e.inGroup()
	if err != nil {
		return err
	}
	clock := field.Typed
	if clock.Type() == schema.TimestampTZ {
		clock = sqlexpr.Fn(sqlexpr.FnToClock, schema.Timestamp, clock, sqlexpr.Str(e.Data.Zone.String()))
	}
	integer := func(fn sqlexpr.Func, args ...sqlexpr.Expr) sqlexpr.Expr {
		return sqlexpr.Fn(fn, schema.Integer, args...)
	}
	micros := integer(sqlexpr.FnEpoch, clock)
	start := integer(sqlexpr.FnSub, micros, integer(sqlexpr.FnMod, integer(sqlexpr.FnSub, micros, sqlexpr.Int(firstMonday)), sqlexpr.Int(length)))
	return table.Stream(e.Ctx, metric.Query{Base: sqlexpr.Select{
		Items:   []sqlexpr.Item{{Expr: start}, {Expr: sqlexpr.CountWhere(nil)}},
		Where:   sqlexpr.And(in.rows, group, present(field)),
		GroupBy: []sqlexpr.Expr{start}, OrderBy: metric.Ascending(start),
	}}, func(row []schema.Value) error {
		each(count(row[0]), count(row[1]))
		return nil
	})
}
