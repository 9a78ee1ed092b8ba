package load

import (
	"math"
	"slices"
)

// faults tells what is wrong with the last load: the faults of the load before it that go on, and one of its own.
// A fault that has grown or spread is a new one, so that its message tells of the size and place that it has.
func (a *assessment) faults() []Fault {
	var faults []Fault
	findings := slices.Clone(a.findings)
	for _, old := range a.lasting() {
		lead := a.probe(old.Lead, false)
		continues := func(f finding) bool { return old.continuesIn(f, lead) }
		i := slices.IndexFunc(a.findings, continues)
		if i < 0 || a.isFurtherOff(lead, old) {
			continue
		}
		strength := max(a.findings[i].score, 1)
		isPart := func(f finding) bool { return a.isPartOf(old, f, strength) }
		// An older fault may have taken the finding in which this one goes on.
		isNeeded := func(f finding) bool { return continues(f) || f.score >= 1 && isPart(f) }
		if slices.ContainsFunc(findings, isNeeded) {
			faults, findings = append(faults, old), slices.DeleteFunc(findings, isPart)
		}
	}
	if len(findings) > 0 && findings[0].score >= 1 {
		faults = append(faults, a.explain(findings))
	}
	return faults
}

// lasting lists the faults of the load before the last one.
func (a *assessment) lasting() []Fault {
	if before := a.loads[len(a.loads)-2]; before.Verdict == Faulty {
		return slices.DeleteFunc(slices.Clone(before.Faults), func(f Fault) bool { return f.Accepted })
	}
	return nil
}

// continuesIn reports whether a finding shows that a fault goes on, given how its leading figure stands.
// It takes less to go on than to begin, so that a change near the bar is not told again and again.
func (f Fault) continuesIn(found, lead finding) bool {
	if found.Ref == f.Lead && found.score >= 1.4*noticeable {
		return found.move() == f.Moved[0]
	}
	if found.score < 1 || !f.reaches(found.Ref) {
		return false
	}
	if !lead.known { // the load has too few of the lead's rows to tell
		return found.move() == f.Moved[0]
	}
	// Without the lead, the same figures may be off for another reason, such as another segment.
	return lead.move() == f.Moved[0] && math.Abs(lead.z()) >= 2 && slices.Contains(f.Moved, found.move())
}

// isPartOf reports whether a finding belongs to a fault that goes on with the given score.
func (a *assessment) isPartOf(old Fault, found finding, strength float64) bool {
	hasMoved := slices.Contains(old.Moved, found.move())
	isEffect := found.score < strength/2 && slices.Contains(old.Fields, found.fieldName())
	return old.reaches(found.Ref) && (hasMoved || isEffect) && !a.hasGrown(old, found) && !a.hasSpread(old, found)
}

// hasGrown reports whether a finding raises an alarm, and is much further off than when a fault began.
// Figures that only follow others vary too much for that to mean anything.
func (a *assessment) hasGrown(old Fault, found finding) bool {
	followsRows := found.figure.bySize && found.Field != "" && old.IsAboutRows()
	followsLevel := found.Figure == figureMean &&
		old.touches(Ref{Figure: figureLevel, Field: found.Field, Segment: found.Segment})
	if found.score < 1 || found.figure.minor || followsRows || followsLevel {
		return false
	}
	if !a.isFurtherOff(found, old) || a.isEcho(old, found) {
		return false
	}
	// A fault that is scattered over the rows hits other segments in each load.
	return found.Segment.Field == "" || a.furthestAtStart(old, found) < 0.7*math.Abs(found.miss)
}

type furthestKey struct {
	since, dimension string
	move             Move
}

// furthestAtStart is the largest miss like a finding's that any segment of its field had when a fault began.
func (a *assessment) furthestAtStart(old Fault, found finding) float64 {
	key := furthestKey{old.Since, found.Segment.Field, found.move()}
	furthest, known := a.furthest[key]
	if known {
		return furthest
	}
	for _, segment := range a.segments() {
		if segment.Field != key.dimension {
			continue
		}
		other := finding{Ref: Ref{Figure: found.Figure, Field: found.Field, Segment: segment}}
		other.series = a.seriesOf(other.Ref, found.figure, false)
		furthest = max(furthest, a.estimateAtStart(other, old).miss*math.Copysign(1, found.miss))
	}
	a.furthest[key] = furthest
	return furthest
}

// isEcho reports whether a finding may only show how many of a faulty segment's rows it happens to hold today.
// Those cannot move it further than the segment itself.
func (a *assessment) isEcho(old Fault, found finding) bool {
	return slices.ContainsFunc(append([]Ref{old.Lead}, old.Others...), func(told Ref) bool {
		if told.Segment.Field == "" || told.Segment.Field == found.Segment.Field || told.Field != found.Field {
			return false
		}
		own := a.probe(Ref{Figure: found.Figure, Field: found.Field, Segment: told.Segment}, false)
		return !own.known || math.Abs(own.miss/found.miss) > 0.8
	})
}

// hasSpread reports whether a finding shows outside the segment of a fault, where it did not when that began.
func (a *assessment) hasSpread(old Fault, found finding) bool {
	where := old.Lead.Segment
	if found.Segment.Field == where.Field || !a.showsOutside(found, where) {
		return false
	}
	outside := a.probe(Ref{Figure: found.Figure, Field: found.Field, Segment: where}, true)
	then := a.estimateAtStart(outside, old)
	return then.known && math.Abs(then.z()) < 3 && then.miss/outside.miss < 0.5
}

// isFurtherOff reports whether a figure has moved on since a fault began: surely, far, and by a fair part of its
// first move. Its value must have moved too, since no rows on a busy day are no worse than none on a quiet one.
func (a *assessment) isFurtherOff(now finding, old Fault) bool {
	const sure, fairPart = 4, 0.25
	then := a.estimateAtStart(now, old)
	if !now.known || !then.known {
		return false
	}
	sign := math.Copysign(1, now.miss)
	moved := now.series.transform(now.value) - now.series.transform(then.value)
	growth := min(sign*(now.miss-then.miss), sign*moved)
	least := fairPart * math.Abs(then.miss)
	if now.series.scale == linear { // a wrong factor multiplies the ordinary variation too
		least = math.Abs(then.miss)
	}
	return growth > max(sure*math.Hypot(now.deviation, then.deviation), now.series.large/2, least)
}

// estimateAtStart gives a figure's estimate in the first load of the window that has a fault.
func (a *assessment) estimateAtStart(f finding, old Fault) estimate {
	estimates := a.estimates(f.Ref, f.series)
	if estimates == nil {
		return estimate{}
	}
	return estimates[slices.IndexFunc(a.loads, func(l *Load) bool { return l.has(old.Since) })]
}
