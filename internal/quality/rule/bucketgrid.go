package rule

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	dayMicros = int64(day / time.Microsecond)
	// firstMonday is where buckets are counted from. It lies before every date, so that no offset is negative.
	firstMonday = -719162 * dayMicros
)

// bucketGrid cuts a field's times into buckets. A position on it is in microseconds since 1970, on the
// datastore's clock unless the grid is absolute.
type bucketGrid struct {
	typ  schema.Type
	zone *time.Location
	// A bucket has either a length or a number of calendar months.
	length int64
	months int
	// absolute means that positions are instants, so that an hour which the clock repeats is two buckets.
	absolute bool
}

func newBucketGrid(interval string, typ schema.Type, zone *time.Location) bucketGrid {
	g := bucketGrid{typ: typ, zone: zone, months: parseMonths(interval)}
	if g.months == 0 {
		length, _ := ParseDuration(interval) // Validate has read it
		g.length = max(length.Microseconds(), 1)
		g.absolute = typ == schema.TimestampTZ && time.Hour.Microseconds()%g.length == 0
	}
	return g
}

func (g bucketGrid) offsetAt(instant time.Time) int64 {
	_, seconds := instant.In(g.zone).Zone()
	return int64(seconds) * time.Second.Microseconds()
}

func (g bucketGrid) positionAt(instant time.Time) int64 {
	if g.absolute {
		return instant.UnixMicro()
	}
	return instant.UnixMicro() + g.offsetAt(instant)
}

// positionOf fails on NULL and on infinity.
func (g bucketGrid) positionOf(v schema.Value) (int64, bool) {
	if v.Type != schema.TimestampTZ && !g.absolute {
		clock, ok := v.Time(time.UTC)
		return clock.UnixMicro(), ok
	}
	instant, ok := v.Time(g.zone)
	return g.positionAt(instant), ok
}

// clockAt gives what the datastore's clock shows at a position, as a time in UTC.
func (g bucketGrid) clockAt(position int64) time.Time {
	if g.absolute {
		position += g.offsetAt(time.UnixMicro(position))
	}
	return time.UnixMicro(position).UTC()
}

// valueAt gives the value that the field has at a position.
func (g bucketGrid) valueAt(position int64) schema.Value {
	t := time.UnixMicro(position).UTC()
	if g.typ == schema.TimestampTZ && !g.absolute {
		t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), g.zone)
	}
	return schema.TimeValue(g.typ, t)
}

// floor gives the start of the bucket that holds a position.
func (g bucketGrid) floor(position int64) int64 {
	clock := g.clockAt(position)
	if g.months == 0 {
		return position - (clock.UnixMicro()-firstMonday)%g.length
	}
	month := 12*clock.Year() + int(clock.Month()) - 1
	return time.Date(0, time.Month(month-month%g.months+1), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}

// ceil gives the start of the first bucket that begins at or after a position.
func (g bucketGrid) ceil(position int64) int64 {
	if start := g.floor(position); start < position {
		return g.end(start)
	}
	return position
}

// end gives the start of the bucket after the one that begins at start.
func (g bucketGrid) end(start int64) int64 {
	if g.months == 0 {
		return g.floor(start + g.length)
	}
	return g.clockAt(start).AddDate(0, g.months, 0).UnixMicro()
}

// stretch is how long a bucket really lasts, as a share of its length on the clock. It is 1 except where the clock
// is put forward or back, and 0 for a bucket that it jumps over.
func (g bucketGrid) stretch(start int64) float64 {
	if g.absolute || g.typ == schema.Date {
		return 1
	}
	end, lasts := g.end(start), int64(0)
	for at, until := start-dayMicros, end+dayMicros; at < until; {
		instant := time.UnixMicro(at).In(g.zone)
		next := until
		if _, change := instant.ZoneBounds(); change.After(instant) {
			next = min(next, change.UnixMicro())
		}
		offset := g.offsetAt(instant)
		lasts += max(0, min(next+offset, end)-max(at+offset, start))
		at = next
	}
	return float64(lasts) / float64(end-start)
}

// startOf gives the start of each row's bucket or, where buckets are months, of its day.
func (g bucketGrid) startOf(field sqlexpr.Expr) sqlexpr.Expr {
	integer := func(fn sqlexpr.Func, args ...sqlexpr.Expr) sqlexpr.Expr {
		return sqlexpr.Fn(fn, schema.Integer, args...)
	}
	clock := integer(sqlexpr.FnEpoch, sqlexpr.ToClock(field, g.zone))
	position, length := clock, g.length
	if g.absolute {
		position = integer(sqlexpr.FnEpoch, field)
	}
	if g.months > 0 {
		length = dayMicros
	}
	sinceStart := integer(sqlexpr.FnMod, integer(sqlexpr.FnSub, clock, sqlexpr.Int(firstMonday)), sqlexpr.Int(length))
	return integer(sqlexpr.FnSub, position, sinceStart)
}
