package rule

import (
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Where a time line ends.
const (
	untilNow     = "now"
	untilLastRow = "last_row"
)

// maxProbes bounds the times that a check's filter is tried on, to tell which empty buckets it rules out.
const maxProbes = 2_000_000

// timeline says which buckets must have rows.
type timeline struct {
	bucketGrid
	field schema.Field
	// rows are those that show how far it goes: the filter's, whatever it says of the time field.
	rows scope
	// A bucket must lie between from and to, which are the filter's limits and the present.
	from, to int64
	// last is where the last row is, or the present for a time line that runs up to now.
	last      int64
	runsToNow bool
	// extent ends a message, and says how far the time line goes.
	extent string

	// calendar is what else the filter asks of the time field, such as a day of the week; nil for nothing.
	calendar sqlexpr.Expr
	// admitted tells, of the buckets that were probed, whether the calendar lets any of their times in.
	admitted map[int64]bool
	probes   int
}

// timelineOf gives the check's time line. Its groups share one, so that those which go on show up one that stopped.
func (e *Env) timelineOf(field sqlexpr.Operand) (*timeline, error) {
	if e.group != nil && e.group.timeline != nil {
		return e.group.timeline, nil
	}
	line := &timeline{bucketGrid: newBucketGrid(e.Spec.Interval, field.Typed.Type(), e.Data.Zone), field: field.Field}
	line.from, line.to, line.admitted = math.MinInt64, line.positionAt(e.Now), map[int64]bool{}
	readsClock := !e.Spec.Native && e.Spec.FiltersByClock()
	onTime, rest, err := e.splitFilter(func(c conjunct) bool { return c.readsOnly(field.Field.Name) })
	if err != nil {
		return nil, err
	}
	line.rows = rest
	for _, c := range onTime {
		readsClock = readsClock || c.readsClock
		line.restrict(c.condition)
	}
	// A group that is itself a stretch of time, such as a day, is not meant to go on.
	isTemporal := func(v schema.Value) bool { return v.Type.IsTemporal() }
	isPeriod := e.group != nil && slices.ContainsFunc(e.group.values, isTemporal)
	line.runsToNow = e.Spec.Until == untilNow || e.Spec.Until == "" && readsClock && !isPeriod
	line.last, line.extent = line.positionAt(e.Now), ", up to now"
	if !line.runsToNow {
		over := *e
		if !isPeriod {
			over.group = nil
		}
		if err := over.endAtLastRow(line, field); err != nil {
			return nil, err
		}
	}
	if e.group != nil && !isPeriod {
		e.group.timeline = line
	}
	return line, nil
}

func (e *Env) endAtLastRow(line *timeline, field sqlexpr.Operand) error {
	newest, err := e.aggregate(e.Data, line.rows, sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: field.Typed})
	if err != nil {
		return err
	}
	last, ok := line.positionOf(newest[0])
	if !ok {
		line.extent = ""
		return nil
	}
	date := e.Data.Mask.Value(field.Field.Name, schema.TimeValue(schema.Date, line.clockAt(last)))
	line.last, line.extent = last, "; the last row is of "+date.String()
	return nil
}

// restrict takes in a condition on the time field: as a limit where it is one, and else as part of the calendar.
func (l *timeline) restrict(condition sqlexpr.Expr) {
	call, _ := condition.(sqlexpr.Call)
	if call.Fn == sqlexpr.FnAnd {
		for _, part := range call.Args {
			l.restrict(part)
		}
	} else if !l.limit(call) {
		l.calendar = sqlexpr.And(l.calendar, condition)
	}
}

// limit narrows the time line by a comparison of the field, or of its date, with a constant.
func (l *timeline) limit(comparison sqlexpr.Call) bool {
	mirrored := map[sqlexpr.Func]sqlexpr.Func{
		sqlexpr.FnEq: sqlexpr.FnEq,
		sqlexpr.FnLt: sqlexpr.FnGt, sqlexpr.FnLe: sqlexpr.FnGe,
		sqlexpr.FnGt: sqlexpr.FnLt, sqlexpr.FnGe: sqlexpr.FnLe,
	}
	fn := comparison.Fn
	if mirrored[fn] == "" {
		return false
	}
	subject, other := comparison.Args[0], comparison.Args[1]
	if _, constantFirst := subject.(sqlexpr.Literal); constantFirst {
		fn, subject, other = mirrored[fn], other, subject
	}
	column := sqlexpr.ColumnOf(l.field)
	date := sqlexpr.Cast{Value: sqlexpr.ToClock(column, l.zone), To: schema.Date}
	constant, _ := other.(sqlexpr.Literal)
	position, isTime := l.positionOf(constant.Value)
	if !isTime || !sqlexpr.Equal(subject, column) && !sqlexpr.Equal(subject, date) {
		return false
	}
	// The subject reaches the constant at one position, and is past it from another.
	reached, past := position, position+1
	if subject.Type() == schema.Date {
		clock := l.clockAt(position)
		past, _ = l.positionOf(schema.TimeValue(schema.Date, clock.AddDate(0, 0, 1)))
		if !clock.Equal(clock.Truncate(day)) {
			reached = past
		}
	}
	switch fn {
	case sqlexpr.FnGe:
		l.from = max(l.from, reached)
	case sqlexpr.FnGt:
		l.from = max(l.from, past)
	case sqlexpr.FnLt:
		l.to = min(l.to, reached)
	case sqlexpr.FnLe:
		l.to = min(l.to, past)
	default:
		l.from, l.to = max(l.from, reached), min(l.to, past)
	}
	return true
}

// isWhole reports whether a bucket has ended, and the filter's limits leave all of it in. A limit such as
// > midnight or <= 23:59:59 is taken to mean the whole day.
func (l *timeline) isWhole(start int64) bool {
	return l.from <= start+l.slack() && l.end(start)-l.slack() <= l.to
}

func (l *timeline) slack() int64 {
	if l.months == 0 && l.length < time.Minute.Microseconds() {
		return 0
	}
	return time.Second.Microseconds()
}

// wholeBuckets gives the start of the first and the end of the last whole bucket, for rows that begin at a position.
func (l *timeline) wholeBuckets(firstRow int64) (from, to int64) {
	from = l.floor(firstRow)
	if l.from > from+l.slack() {
		from = l.ceil(l.from - l.slack())
	}
	return from, min(l.floor(l.to+l.slack()), l.end(l.floor(l.last)))
}

// probesOf lists the times that stand for a bucket: each day of a date field, and else each quarter of an hour.
func (l *timeline) probesOf(start int64) []int64 {
	step := 15 * time.Minute.Microseconds()
	if l.typ == schema.Date {
		step = dayMicros
	}
	var probes []int64
	for at, end := start, l.end(start); at < end; at += step {
		probes = append(probes, at)
	}
	return probes
}

// reserveProbes counts a bucket against maxProbes, unless it has been probed.
func (l *timeline) reserveProbes(start int64) error {
	if _, known := l.admitted[start]; known {
		return nil
	}
	if l.probes += len(l.probesOf(start)); l.probes > maxProbes {
		return problem.New(problem.Invalid, "too many buckets are empty to tell which of them the filter rules out").
			WithCure("add an earliest time to the filter, or use a longer interval")
	}
	return nil
}

// probe finds out which of some buckets the calendar admits, by evaluating it in the embedded engine.
func (e *Env) probe(line *timeline, starts []int64) error {
	starts = slices.DeleteFunc(slices.Clone(starts), func(start int64) bool {
		_, known := line.admitted[start]
		return known
	})
	if len(starts) == 0 {
		return nil
	}
	conn, err := e.Local.Conn(e.Ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	bucket := schema.Field{Name: "assay_bucket", Type: schema.Integer}
	fields := []schema.Field{bucket, {Name: line.field.Name, Type: line.typ}}
	table, err := conn.Load(e.Ctx, fields, func(add func([]schema.Value) error) error {
		for _, start := range starts {
			line.admitted[start] = false
			for _, at := range line.probesOf(start) {
				if err := add([]schema.Value{schema.IntValue(start), line.valueAt(at)}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	admitted := &sqlexpr.Select{
		Distinct: true, Items: []sqlexpr.Item{{Expr: sqlexpr.ColumnOf(bucket)}}, From: table, Where: line.calendar,
	}
	return conn.Query(e.Ctx, admitted, func(row []schema.Value) error {
		line.admitted[count(row[0])] = true
		return nil
	})
}
