package recur

import "time"

// Next is the first run after the given instant. A clock time that daylight saving skips runs when the clock
// jumps, and one that it repeats runs the first time only. A rule that runs every hour just follows the clock.
func (r Recurrence) Next(after time.Time) time.Time {
	// Each turn covers a stretch of time in which the zone keeps one offset.
	for from := after; ; {
		local := from.In(r.zone)
		start, end := local.ZoneBounds()
		offset := offsetAt(local)
		clock := r.next(after.UTC().Add(offset))
		if !start.IsZero() {
			clock = r.firstSince(start, after)
		}
		if run := later(clock.Add(-offset), start); end.IsZero() || run.Before(end) {
			return run.In(r.zone)
		}
		from = end
	}
}

// firstSince is the first clock time that is due after an instant, under the offset that began at change.
func (r Recurrence) firstSince(change, after time.Time) time.Time {
	justBefore := change.Add(-time.Second)
	left := justBefore.UTC().Add(offsetAt(justBefore.In(r.zone)))
	clock := later(after, justBefore).UTC().Add(offsetAt(change.In(r.zone)))
	skipped := after.Before(change) && left.Before(clock)
	repeated := clock.Before(left)
	if (skipped || repeated) && !r.runsHourlyAfter(clock) {
		clock = left
	}
	return r.next(clock)
}

func (r Recurrence) runsHourlyAfter(clock time.Time) bool {
	const hours = 4 // more than a change of offset touches
	for hour := range time.Duration(hours) {
		from := clock.Add((hour - 1) * time.Hour)
		if r.next(from).Sub(from) > time.Hour {
			return false
		}
	}
	return true
}

// Upcoming lists the next runs.
func (r Recurrence) Upcoming(after time.Time, count int) []time.Time {
	runs := make([]time.Time, count)
	for i := range runs {
		after = r.Next(after)
		runs[i] = after
	}
	return runs
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
