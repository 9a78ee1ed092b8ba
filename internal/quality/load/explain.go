package load

import (
	"cmp"
	"math"
	"slices"
)

// Cause is the likely cause of a fault.
type Cause string

// The causes that the figures can tell.
const (
	LoadedTwice    Cause = "loaded twice"
	CutShort       Cause = "cut short"
	LoadMissing    Cause = "the load missing"
	SegmentMissing Cause = "a segment missing"
	Copied         Cause = "a copy of the last load"
	FieldsSwapped  Cause = "fields swapped"
	UnitChanged    Cause = "unit changed"
	ClockShifted   Cause = "clock shifted"
	DefaultValue   Cause = "a default value"
	Truncated      Cause = "values truncated"
	TotalRestarted Cause = "a total restarted"
)

// faults tells what is wrong with the last load: the faults of the load before it that go on, and one of its own.
func (a *assessment) faults() []Fault {
	var faults []Fault
	findings := slices.Clone(a.findings)
	for _, old := range a.lasting() {
		i := slices.IndexFunc(findings, func(f finding) bool { return old.continuesIn(f) })
		if i < 0 {
			continue
		}
		strength := max(findings[i].score, 1)
		findings = slices.DeleteFunc(findings, func(f finding) bool { return old.accountsFor(f, strength) })
		faults = append(faults, old)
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

// continuesIn reports whether a finding is the fault's leading figure, still off in the same direction.
// It takes less to go on than to begin, so that a change near the bar is not told again and again.
func (f Fault) continuesIn(found finding) bool {
	if found.Ref == f.Lead {
		return found.move() == f.Moved[0] && found.score >= 1.4*noticeable
	}
	return found.move() == f.Moved[0] && found.score >= 1 && f.touches(found.Ref)
}

// accountsFor reports whether a finding is part of a fault that goes on with the given score.
func (f Fault) accountsFor(found finding, strength float64) bool {
	if f.touches(found.Ref) && slices.Contains(f.Moved, found.move()) {
		return true
	}
	where := f.Lead.Segment
	elsewhere := where.Field != "" && found.Segment.Field == where.Field && found.Segment != where
	return !elsewhere && found.score < strength/2 && slices.Contains(f.Fields, found.fieldName())
}

// fieldName is the field that a finding is about. For the rows or share of a value it is the field of that value.
func (f finding) fieldName() string {
	if f.Figure == figureRows || f.Figure == figureShare {
		return f.Segment.Field
	}
	return f.Field
}

// explain makes one story of findings.
func (a *assessment) explain(findings []finding) Fault {
	const maxMoves = 200
	lead := a.locate(a.leadOf(findings), findings)
	fault := Fault{Since: a.last().Name, Lead: lead.Ref, Moved: []Move{lead.move()}}
	fault.Cause, fault.Fields = a.causeOf(lead, findings)
	// A change in which rows came moves the figures of any field, and none of those is at fault.
	aboutRows := lead.Field == ""
	for _, f := range findings {
		if len(fault.Moved) < maxMoves && !slices.Contains(fault.Moved, f.move()) {
			fault.Moved = append(fault.Moved, f.move())
		}
		isMajor := f.score >= max(1, findings[0].score/10) && f.Field != ""
		if isMajor && !aboutRows && !slices.Contains(fault.Fields, f.Field) {
			fault.Fields = append(fault.Fields, f.Field)
		}
	}
	if lead.Figure == figureCommonest {
		fault.Value = a.commonValue(lead.Field)
	}
	fault.Message = a.message(fault, lead)
	return fault
}

func (a *assessment) commonValue(field string) string {
	f := a.last().figures()
	return f.columns[f.column(field)].commonValue
}

// leadOf picks the finding that tells the story best. Causes come before their effects: repeated or missing rows
// move many figures, and a field's missing values or level move its other figures.
func (a *assessment) leadOf(findings []finding) finding {
	top := findings[0]
	first := func(test func(finding) bool) (finding, bool) {
		i := slices.IndexFunc(findings, test)
		return findings[max(i, 0)], i >= 0
	}
	if f, ok := first(func(f finding) bool { return f.Figure == figureRepeats && f.value > 0.25 && f.isSameStory(top) }); ok {
		return f
	}
	if f, ok := first(func(f finding) bool { return f.Ref == Ref{Figure: figureRows} && a.isSizeStory(f, top) }); ok {
		return f
	}
	if f, ok := first(func(f finding) bool { return f.Ref == Ref{Figure: figureUnchanged} && f.value > 0.98 }); ok {
		return f
	}
	if f, ok := first(func(f finding) bool { return f.isVanished() && f.score >= 1 && a.isDimension(f.Segment.Field) }); ok && a.vanishedAlone(f, findings) {
		return f
	}
	if f, ok := first(func(f finding) bool { return f.Figure == figureShare && f.score >= 1 && f.Segment == top.Segment }); ok {
		top = f
	}
	best := top
	for _, f := range findings {
		// Values that have gone missing shift the level of those that are left.
		isCause := f.Figure == figureMissing && f.miss > 0 && (f.Segment == top.Segment || f.Segment.Field == "")
		isStrong := f.score >= top.score/4 || top.Field == "" && f.Field != "" || f.isTelling()
		isRival := f.fieldName() == top.fieldName() && (isCause && (f.score >= 1 || f.Segment == top.Segment) || f.score >= 1 && isStrong)
		if isRival && f.rank() < best.rank() {
			best = f
		}
	}
	return best
}

// isTelling reports whether a finding explains the other findings of its field, even those that score far higher.
func (f finding) isTelling() bool {
	return f.Figure == figureLongest || f.Figure == figureHour && f.Segment.Field == ""
}

// isSameStory reports whether repeated rows can be what moved the top finding.
func (f finding) isSameStory(top finding) bool { return f.score >= 1 || top.Figure == figureRows }

// isSizeStory reports whether a change in a load's rows can be what moved the top finding.
func (a *assessment) isSizeStory(rows, top finding) bool {
	return rows.score >= 1 && math.Abs(rows.miss) > 0.4 && rows.score >= top.score/4 || top.figure.bySize && rows.miss < -0.4
}

func (f finding) isVanished() bool {
	return f.Figure == figureRows && f.Segment.Field != "" && f.value <= 0.05*f.expected
}

// vanishedAlone reports whether a segment's rows are gone, and have not just been given another value.
func (a *assessment) vanishedAlone(vanished finding, findings []finding) bool {
	others := a.probe(vanished.Ref, true)
	lost := a.probe(vanished.Ref, false).expected
	if gained := others.value - others.expected; gained > lost/2 && (others.z() > 3 || lost > others.expected/2) {
		return false
	}
	return !slices.ContainsFunc(findings, func(f finding) bool {
		isNew := f.Figure == figureNovel || f.Figure == figureRows && f.expected < 0.5
		isFlood := f.Figure == figureShare && f.miss > 0.3 && others.z() > -1 && f.score > vanished.score
		return f.fieldName() == vanished.Segment.Field && f.miss > 0 && (isNew || isFlood || f.Figure == figureMissing)
	})
}

// rank orders the figures of one field by how well they tell a story. The mix of a field's values comes after
// what is known of the field as a whole.
func (f finding) rank() int {
	place := func(name string) int {
		return 4 * slices.IndexFunc(catalog(), func(each *figure) bool { return each.name == name })
	}
	switch {
	case f.Figure == figureShare:
		return place(figureLongest) + 2
	case f.Figure == figureRows && f.Segment.Field != "":
		return place(figureLongest) + 3
	case f.Figure == figureNovel, f.Figure == figureCommonest && f.value < 0.5: // truncated values are new, and alike
		return place(figureLongest) + 1
	}
	return 4 * slices.Index(catalog(), f.figure)
}

// locate gives the lead's figure in the smallest segment that accounts for the change, or in the whole load.
func (a *assessment) locate(lead finding, findings []finding) finding {
	if lead.Figure == figureShare || lead.Figure == figureRows && lead.Segment.Field != "" && !a.isDimension(lead.Segment.Field) {
		return lead
	}
	var best finding
	bestRows := math.Inf(1)
	whole := a.probe(Ref{Figure: lead.Figure, Field: lead.Field}, false)
	candidates := a.candidates(lead, findings)
	for _, inside := range candidates {
		// A segment that merely overlaps the faulty one has moved less.
		if slices.ContainsFunc(candidates, func(f finding) bool { return f.Figure == inside.Figure && 0.7*math.Abs(f.miss) > math.Abs(inside.miss) }) {
			continue
		}
		rows := a.last().figures().segment(inside.Segment, false).rows
		if inside.Figure == figureRows {
			rows = max(inside.value, inside.expected)
		}
		if rows < 0.9*bestRows && a.accounts(inside, findings) {
			best, bestRows = inside, rows
		}
	}
	switch {
	case best.known:
		return best
	case whole.known && whole.miss*lead.miss > 0 && math.Abs(whole.z()) >= 3:
		return whole
	}
	return lead
}

// candidates gives, for each dimension, the segment in which the lead's field moved most. A figure that only the
// whole load has is stood in for by the one that shows the same change in a segment.
func (a *assessment) candidates(lead finding, findings []finding) []finding {
	var found []finding
	for _, dimension := range a.plan.SegmentFields() {
		i := slices.IndexFunc(findings, func(f finding) bool {
			same := f.Figure == lead.Figure && f.miss*lead.miss > 0 || lead.figure.wholeOnly && f.score >= 1
			return same && f.Field == lead.Field && f.Segment.Field == dimension
		})
		clearest := slices.IndexFunc(findings, func(f finding) bool {
			return f.Field == lead.Field && f.Field != "" && f.Segment.Field == dimension && f.score > 2*lead.score
		})
		if i < 0 {
			i = clearest
		}
		if i >= 0 {
			found = append(found, a.probe(findings[i].Ref, false))
		}
	}
	return found
}

// accounts reports whether a change lies in one segment alone: no other has moved like it, nor have the other rows together.
func (a *assessment) accounts(inside finding, findings []finding) bool {
	size := math.Abs(inside.miss)
	if math.Abs(inside.z()) < 2.5 {
		return false
	}
	hasPeer := slices.ContainsFunc(findings, func(f finding) bool {
		alike := f.move() == inside.move() && f.Segment.Field == inside.Segment.Field
		return alike && f.Segment != inside.Segment && f.score >= 1 && math.Abs(f.miss) >= 0.6*size
	})
	outside := a.probe(inside.Ref, true)
	along := outside.miss * math.Copysign(1, inside.miss)
	if !outside.known { // only a small segment can account for anything when no other rows can be judged
		f := a.last().figures()
		return !hasPeer && 2*f.segment(inside.Segment, false).rows < f.whole.rows
	}
	z := math.Abs(outside.z())
	return !hasPeer && (along < 0.15*size || along < 0.35*size && z < 3 || z < 2.5 && 4*z < math.Abs(inside.z()))
}

// causeOf names the likely cause of a lead, and the fields that it involves.
func (a *assessment) causeOf(lead finding, findings []finding) (Cause, []string) {
	fields := []string{lead.Field}
	if lead.Field == "" {
		return a.causeOfRows(lead)
	}
	if other := a.swappedWith(lead, findings); other != "" {
		return FieldsSwapped, append(fields, other)
	}
	switch rose := lead.miss > 0; lead.Figure {
	case figureLevel:
		if !rose && a.character(lead.Field).runningTotal && unitFactor(lead) == 0 && lead.value < lead.expected/2 {
			return TotalRestarted, fields
		} else if unitFactor(lead) != 0 {
			return UnitChanged, fields
		}
	case figureZeros, figureCommonest, figurePlaceholders:
		return DefaultValue, fields
	case figureSpread:
		if lead.value == 0 {
			return DefaultValue, fields
		}
	case figureHour, figureLag, figureBefore + "06", figureBefore + "12", figureBefore + "18":
		return ClockShifted, fields
	case figureLongest:
		return Truncated, fields
	case figureUnchanged:
		return Copied, fields
	}
	return "", fields
}

func (a *assessment) causeOfRows(lead finding) (Cause, []string) {
	switch {
	case lead.Figure == figureRepeats && lead.value-lead.expected > 0.25:
		return LoadedTwice, nil
	case lead.Figure == figureUnchanged:
		return Copied, nil
	case lead.Figure == figureShare || lead.Segment.Field != "" && !a.isDimension(lead.Segment.Field):
		return "", []string{lead.Segment.Field}
	case lead.Figure != figureRows || lead.miss > 0:
		return "", nil
	case lead.isVanished():
		return SegmentMissing, nil
	case lead.value == 0:
		return LoadMissing, nil
	}
	return CutShort, nil
}

// swappedWith finds a field that has taken the level or length of the lead's field, and given it its own.
func (a *assessment) swappedWith(lead finding, findings []finding) string {
	tried := map[string]bool{lead.Field: true, "": true}
	for _, f := range findings {
		if tried[f.Field] {
			continue
		}
		tried[f.Field] = true
		for _, figure := range []string{figureLevel, figureLength} {
			one := a.probe(Ref{Figure: figure, Field: lead.Field, Segment: lead.Segment}, false)
			other := a.probe(Ref{Figure: figure, Field: f.Field, Segment: lead.Segment}, false)
			if a.roleOf(f.Field) == a.roleOf(lead.Field) && tookPlaceOf(one, other) && tookPlaceOf(other, one) {
				return f.Field
			}
		}
	}
	return ""
}

func tookPlaceOf(one, other finding) bool {
	distance := func(expected float64) float64 { return math.Abs(math.Log(one.value / expected)) }
	return one.known && other.known && math.Abs(one.z()) > 2 && distance(other.expected) < 0.5*distance(one.expected)
}

// unitFactor is the usual factor between two units that a change of level fits, or 0.
func unitFactor(level finding) float64 {
	factors := []float64{10, 60, 100, 1000, 3600, 1e4, 1e6, 1e9}
	change := math.Log(level.value / level.expected)
	distance := func(factor float64) float64 { return math.Abs(math.Abs(change) - math.Log(factor)) }
	nearest := slices.MinFunc(factors, func(a, b float64) int { return cmp.Compare(distance(a), distance(b)) })
	if nearest == 60 && distance(100) < 2*level.deviation { // cents are far commoner than minutes
		nearest = 100
	}
	if !(distance(nearest) <= min(max(2*level.deviation, 0.05), 0.7)) {
		return 0
	}
	return math.Pow(nearest, math.Copysign(1, change))
}
