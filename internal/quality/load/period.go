package load

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Period is the stretch of time that one load covers.
type Period string

// The periods. A week starts on Monday.
const (
	Hour  Period = "hour"
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

const day = 24 * time.Hour

// Periods lists the periods.
func Periods() []string { return []string{string(Hour), string(Day), string(Week), string(Month)} }

// Start gives the start of the period that holds a clock time. Clock times are held as UTC.
func (p Period) Start(t time.Time) time.Time {
	switch p {
	case Hour:
		return t.Truncate(time.Hour)
	case Week:
		return t.Truncate(day).AddDate(0, 0, -(int(t.Weekday())+6)%7)
	case Month:
		return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
	}
	return t.Truncate(day)
}

func (p Period) next(start time.Time) time.Time {
	switch p {
	case Hour:
		return start.Add(time.Hour)
	case Week:
		return start.AddDate(0, 0, 7)
	case Month:
		return start.AddDate(0, 1, 0)
	}
	return start.AddDate(0, 0, 1)
}

func (p Period) name(start time.Time) string {
	switch p {
	case Hour:
		return start.Format("2006-01-02 15:04")
	case Month:
		return start.Format("2006-01")
	}
	return start.Format(time.DateOnly)
}

// clockTime is what the clocks of a zone show at an instant, held as UTC.
func clockTime(instant time.Time, zone *time.Location) time.Time {
	_, offset := instant.In(zone).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

// timeValue is a clock time as a value that a field of the given type can be compared with.
func timeValue(typ schema.Type, clock time.Time, zone *time.Location) schema.Value {
	if typ == schema.TimestampTZ {
		clock = time.Date(clock.Year(), clock.Month(), clock.Day(), clock.Hour(), 0, 0, 0, zone)
	}
	return schema.TimeValue(typ, clock)
}

// onClock gives a time as the clocks of a zone show it. An engine that knows no zones is given the zone's offsets
// of the last years before now, so that the rows need not leave it.
func onClock(table *plan.Table, moment sqlexpr.Expr, zone *time.Location, now time.Time) sqlexpr.Expr {
	const offsetChanges = 80
	clock := sqlexpr.ToClock(moment, zone)
	if table.Supports(clock) {
		return clock
	}
	var shifted sqlexpr.Case
	at := now.In(zone)
	for {
		_, offset := at.Zone()
		by := sqlexpr.Interval{Clock: time.Duration(offset) * time.Second}
		shifted.Else = sqlexpr.Fn(sqlexpr.FnShift, schema.Timestamp, sqlexpr.ToClock(moment, time.UTC), by)
		since, _ := at.ZoneBounds()
		if since.IsZero() || len(shifted.Whens) == offsetChanges {
			break
		}
		later := sqlexpr.Test(sqlexpr.FnGe, moment, sqlexpr.Lit(schema.TimeValue(schema.TimestampTZ, since)))
		shifted.Whens = append(shifted.Whens, sqlexpr.When{If: later, Then: shifted.Else})
		at = since.Add(-time.Second)
	}
	if len(shifted.Whens) == 0 {
		return shifted.Else
	}
	return shifted
}
