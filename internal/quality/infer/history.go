package infer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// seededDays is how far back a history is rebuilt: enough for five of each weekday.
	seededDays = 36
	// watchedDays is how far back the waits between rows are read.
	watchedDays = 120
	oneDay      = 24 * time.Hour
)

// Learns reports whether a check holds its figure against a band that is learned from history.
func Learns(spec rule.Spec) bool {
	return spec.Comparison == rule.Learned || spec.MaxAge == rule.Learned
}

// Seed works out what a learned check would have measured on earlier days, from the rows that were there by then.
// It gives nothing where the container has no time field, or no rows from recent weeks. Only Target and Local of
// the request are needed.
func Seed(ctx context.Context, request profile.Request, spec rule.Spec, now time.Time) ([]band.Point, error) {
	container := request.Target.Container
	if !isSeeded(spec) {
		return nil, nil
	}
	clocks := arrivalFields(container)
	if spec.Rule == "freshness" {
		field, ok := container.Field(spec.Field)
		if !ok || !field.Type.IsTemporal() || spec.Filter != "" {
			return nil, nil
		}
		clocks = []schema.Field{field}
	}
	if len(clocks) == 0 || request.Target.Mask.Masked(clocks[0].Name) || followsRewrittenTime(spec, container) {
		return nil, nil
	}
	past, err := readArrivals(ctx, request, clocks[0], now)
	if err != nil || len(past.hours) == 0 {
		return nil, err
	}
	if spec.Rule == "freshness" {
		return past.waits(), nil
	}
	return past.replay(ctx, request, spec)
}

func isSeeded(spec rule.Spec) bool {
	isAgeByGroup := spec.Rule == "freshness" && len(spec.GroupBy) > 0
	return Learns(spec) && !spec.Native && !isAgeByGroup && (spec.Measure == "" || spec.Measure == "rows")
}

// followsRewrittenTime reports whether a filter such as updated_at > now() - 1 day picks rows by a time that has
// since been overwritten, so that its earlier figures are lost.
func followsRewrittenTime(spec rule.Spec, container schema.Container) bool {
	return spec.FiltersByClock() && slices.ContainsFunc(spec.Reads(), func(name string) bool {
		field, _ := container.Field(name)
		return field.Type.IsTemporal() && wordsOf(name).isRewritten()
	})
}

// arrivalFields lists the fields that may tell when a row came and that stay as they are, the likeliest first.
func arrivalFields(container schema.Container) []schema.Field {
	isRewritten := func(f schema.Field) bool { return wordsOf(f.Name).isRewritten() }
	return slices.DeleteFunc(clockFields(container.Fields), isRewritten)
}

// AssumesRowsStay reports whether a check's seeded history is wrong for a container that deletes its old rows.
func AssumesRowsStay(spec rule.Spec) bool { return isSeeded(spec) && spec.Rule != "freshness" }

// Oldest gives the time of a container's oldest row, or zero where it has none. Only Target and Local of the request
// are needed.
func Oldest(ctx context.Context, request profile.Request) (time.Time, error) {
	container := request.Target.Container
	clocks := arrivalFields(container)
	if len(clocks) == 0 || request.Target.Mask.Masked(clocks[0].Name) {
		return time.Time{}, nil
	}
	table, err := request.Open(ctx)
	if err != nil {
		return time.Time{}, err
	}
	at := table.Relation.Operands[slices.Index(container.FieldNames(), clocks[0].Name)].Typed
	earliest := metric.Aggregate{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: at}}
	results, err := request.Target.Memo.Measure(ctx, table, earliest)
	if err != nil || len(results[0].Rows) == 0 {
		return time.Time{}, err
	}
	oldest, _ := results[0].Rows[0][0].Time(cmp.Or(request.Target.Zone, time.UTC))
	return oldest, nil
}

// arrivals tells when a container's recent rows came.
type arrivals struct {
	field schema.Field
	zone  *time.Location
	now   time.Time
	// hours holds the first and the last time of each hour that has rows, in order.
	hours [][2]time.Time
}

func readArrivals(ctx context.Context, request profile.Request, field schema.Field, now time.Time) (arrivals, error) {
	past := arrivals{field: field, zone: cmp.Or(request.Target.Zone, time.UTC), now: now}
	table, err := request.Open(ctx)
	if err != nil {
		return past, err
	}
	at := table.Relation.Operands[slices.Index(request.Target.Container.FieldNames(), field.Name)].Typed
	hourOf := sqlexpr.Fn(sqlexpr.FnFloor, schema.Float,
		sqlexpr.Fn(sqlexpr.FnDiv, schema.Float, sqlexpr.Fn(sqlexpr.FnEpoch, schema.Integer, at),
			sqlexpr.Int(time.Hour.Microseconds())))
	results, err := table.Measure(ctx, metric.Query{Base: sqlexpr.Select{
		Items: []sqlexpr.Item{
			{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: at}}, {Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: at}},
		},
		Where: sqlexpr.And(
			sqlexpr.Test(sqlexpr.FnGt, at, sqlexpr.Lit(past.valueAt(now.Add(-watchedDays*oneDay)))),
			sqlexpr.Test(sqlexpr.FnLe, at, sqlexpr.Lit(past.valueAt(now)))),
		GroupBy: []sqlexpr.Expr{hourOf},
	}})
	if err != nil {
		return past, err
	}
	for _, row := range results[0].Rows { // none where the source refused, and the check then learns as it goes
		first, _ := row[0].Time(past.zone)
		last, _ := row[1].Time(past.zone)
		past.hours = append(past.hours, [2]time.Time{first, last})
	}
	slices.SortFunc(past.hours, func(a, b [2]time.Time) int { return a[0].Compare(b[0]) })
	return past, nil
}

// arrivalsOf is readArrivals for a profiled container. A sample that holds every row needs no query.
func arrivalsOf(ctx context.Context, profiled profile.Result, field schema.Field, now time.Time) (arrivals, error) {
	i := slices.IndexFunc(profiled.Sample.Columns, func(c profile.Column) bool { return c.Field.Name == field.Name })
	if !profiled.Sample.Whole || i < 0 {
		return readArrivals(ctx, profiled.Request, field, now)
	}
	past := arrivals{field: field, zone: cmp.Or(profiled.Request.Target.Zone, time.UTC), now: now}
	// As in the query, a clock time is compared and cut into hours as if it were in UTC.
	after, _ := past.valueAt(now.Add(-watchedDays * oneDay)).Time(time.UTC)
	until, _ := past.valueAt(now).Time(time.UTC)
	hours := map[int64][2]time.Time{}
	for _, value := range profiled.Sample.Columns[i].Values {
		onUTC, ok := value.Time(time.UTC)
		if !ok || value.Type != field.Type || !onUTC.After(after) || onUTC.After(until) {
			continue
		}
		at, _ := value.Time(past.zone)
		hour := onUTC.Truncate(time.Hour).Unix()
		span, seen := hours[hour]
		if !seen || at.Before(span[0]) {
			span[0] = at
		}
		if !seen || at.After(span[1]) {
			span[1] = at
		}
		hours[hour] = span
	}
	past.hours = slices.SortedFunc(maps.Values(hours), func(a, b [2]time.Time) int { return a[0].Compare(b[0]) })
	return past, nil
}

func (a arrivals) valueAt(t time.Time) schema.Value {
	return schema.TimeValue(a.field.Type, t.In(a.zone))
}

func (a arrivals) newest() time.Time { return a.hours[len(a.hours)-1][1] }

// lag is how far the rows are behind the clock, less half an hour for loads that come a little early.
func (a arrivals) lag() time.Duration { return max(a.now.Sub(a.newest())-30*time.Minute, 0) }

// waits gives the age that the data had reached each time just before more came. A row's own time does not tell
// when it was loaded, so a day is added for a daily load.
func (a arrivals) waits() []band.Point {
	const kept = 200
	var points []band.Point
	for i := 1; i < len(a.hours); i++ {
		at := a.hours[i][0]
		age := at.Sub(a.hours[i-1][1])
		if a.field.Type == schema.Date {
			age = age.Round(oneDay)
		} else if a.hours[i][1].After(at) {
			age = max(age, time.Hour) // shorter waits within the hour were not seen
		}
		allowed := schema.IntValue(int64((age + oneDay).Seconds()))
		points = append(points, band.Point{At: at, Value: allowed, Allowance: int64(oneDay.Seconds())})
	}
	// The longest waits decide the band, so they are the ones to keep.
	slices.SortStableFunc(points, func(p, q band.Point) int {
		x, _ := p.Value.Int()
		y, _ := q.Value.Int()
		return cmp.Or(cmp.Compare(y, x), q.At.Compare(p.At))
	})
	points = points[:min(kept, len(points))]
	slices.SortFunc(points, func(p, q band.Point) int { return p.At.Compare(q.At) })
	return points
}

// replay measures a check as of each earlier day. Rows are taken to have lagged behind the clock then as they do
// now, by about a day at most.
func (a arrivals) replay(ctx context.Context, request profile.Request, spec rule.Spec) ([]band.Point, error) {
	if spec.FiltersByClock() {
		points, err := a.replayWindow(ctx, request, spec)
		return withoutRampUp(points), err
	}
	lag := a.lag()
	if lag > oneDay*3/2 {
		lag = oneDay
	}
	return a.measureDays(ctx, request, spec, 1, lag)
}

// replayWindow replays a check on the latest rows, such as those of the last day. The silence of a feed that has
// stopped is neither taken for its lag nor measured, or it would become the baseline.
func (a arrivals) replayWindow(ctx context.Context, request profile.Request, spec rule.Spec) ([]band.Point, error) {
	newest, err := a.newestWithin(ctx, request, spec.Filter)
	if err != nil {
		return nil, err
	}
	age, lag := a.now.Sub(newest), a.lag()
	if a.field.Type == schema.Date {
		age -= oneDay // a date stands for the whole of its day
	}
	if age > oneDay {
		if lag > oneDay { // the whole container has stopped
			lag = 0
		}
		return a.measureDays(ctx, request, spec, int(age/oneDay)+1, lag)
	}
	points, err := a.measureDays(ctx, request, spec, 1, lag)
	foundRows := slices.ContainsFunc(points, func(p band.Point) bool {
		value, _ := p.Value.Float()
		return value != 0
	})
	if err != nil || foundRows || lag == 0 {
		return points, err
	}
	return a.measureDays(ctx, request, spec, 1, 0) // the lag is longer than the window
}

// withoutRampUp drops the first days of a young container, in which a window of several days was still filling.
func withoutRampUp(points []band.Point) []band.Point {
	for i := 0; i+band.MinHistory <= len(points); i++ {
		value, _ := points[i].Value.Float()
		if next, _ := points[i+1].Value.Float(); next <= value {
			return points[i:]
		}
	}
	return points
}

// newestWithin gives the time of the newest row that a filter took on any recent day, or else of the newest of all.
// The two differ where the filter picks one feed of several.
func (a arrivals) newestWithin(ctx context.Context, request profile.Request, filter string) (time.Time, error) {
	spec := rule.Spec{Rule: "freshness", Field: a.field.Name, MaxAge: "1d", Filter: filter}
	var checks []scan.Check
	for back := range 2 * seededDays {
		checks = append(checks, scan.Check{Spec: spec, AsOf: a.now.In(a.zone).AddDate(0, 0, -back)})
	}
	results, err := runChecks(ctx, Request{Profiled: profile.Result{Request: request}, Now: a.now}, checks)
	for _, result := range results {
		if newest, ok := result.Observed.Time(a.zone); ok {
			return newest, nil
		}
	}
	return a.newest(), err
}

// measureDays measures a check, in one read, as of each of the days that end so many days ago.
func (a arrivals) measureDays(
	ctx context.Context, request profile.Request, spec rule.Spec, daysAgo int, lag time.Duration,
) ([]band.Point, error) {
	var checks []scan.Check
	name := quoteName(a.field.Name)
	for back := daysAgo + seededDays - 1; back >= daysAgo; back-- {
		at := a.now.In(a.zone).AddDate(0, 0, -back)
		if at.Add(-lag).Before(a.hours[0][0]) {
			continue
		}
		then := spec
		// A row without a time was there for all that is known.
		then.Filter = "(" + name + " <= " + quoteText(a.valueAt(at.Add(-lag)).Text) + " OR " + name + " IS NULL)"
		if spec.Filter != "" {
			then.Filter += " AND (" + spec.Filter + "\n)"
		}
		checks = append(checks, scan.Check{Spec: then, AsOf: at})
	}
	results, err := runChecks(ctx, Request{Profiled: profile.Result{Request: request}, Now: a.now}, checks)
	var points []band.Point
	for i, result := range results {
		if result.Outcome != scan.Error && result.Measurement != nil {
			points = append(points, band.Point{
				At:     checks[i].AsOf,
				Value:  result.Measurement.Value,
				Detail: result.Measurement.Detail,
			})
		}
	}
	return points, err
}
