package load

import (
	"math"
	"slices"
)

// fieldName is the field that a finding is about. For the rows or share of a value it is the field of that value.
func (f finding) fieldName() string {
	if f.Figure == figureRows || f.Figure == figureShare {
		return f.Segment.Field
	}
	return f.Field
}

// explain makes one fault of findings. Its message tells of each change in them that no other change explains.
func (a *assessment) explain(findings []finding) Fault {
	const maxMoves = 200
	changes := a.changesIn(findings)
	first := changes[0]
	fault := Fault{
		Since: a.last().Name,
		Lead:  first.Ref,
		Moved: []Move{first.move()},
		Cause: first.cause,
		Value: first.commonValue,
	}
	for _, c := range changes {
		fault.Others = append(append(fault.Others, c.Ref), c.peers...)
		fault.Moved, fault.Fields = appendNew(fault.Moved, c.move()), appendNew(fault.Fields, c.fields...)
	}
	fault.Others = fault.Others[1:]
	named := len(fault.Fields)
	for _, f := range findings {
		if len(fault.Moved) < maxMoves {
			fault.Moved = appendNew(fault.Moved, f.move())
		}
		if f.Field != "" && f.score >= 1 && a.isWorthNaming(f, first, findings[0]) {
			fault.Fields = appendNew(fault.Fields, f.Field)
		}
	}
	fault.Message = a.message(changes, fault.Fields[named:])
	return fault
}

// isWorthNaming reports whether a message should say that the field of a finding moved too.
func (a *assessment) isWorthNaming(f finding, first change, top finding) bool {
	if first.Field == "" { // a change in which rows came moves the figures of any field
		return a.isIndependent(f, first)
	}
	return f.score >= top.score/10 || !f.figure.minor && !f.figure.wholeOnly && f.Segment.Field != first.Field
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// leadOf picks the finding that tells the story best. Causes come before their effects: repeated or missing rows
// move many figures, and a field's missing values or level move its other figures.
func (a *assessment) leadOf(findings []finding) finding {
	findings = a.withoutFalseCopies(findings)
	top := findings[0]
	first := func(test func(finding) bool) (finding, bool) {
		i := slices.IndexFunc(findings, test)
		return findings[max(i, 0)], i >= 0
	}
	isRepeat := func(f finding) bool { return f.Figure == figureRepeats && f.value > 0.25 && f.isSameStory(top) }
	if f, ok := first(isRepeat); ok {
		return f
	}
	if f, ok := first(func(f finding) bool { return f.Ref == Ref{Figure: figureRows} && a.isSizeStory(f, top) }); ok {
		if vanished := a.vanishedFew(f, findings); vanished != nil {
			return vanished[0]
		}
		return f
	}
	if f, ok := first(func(f finding) bool { return f.Ref == Ref{Figure: figureUnchanged} && f.value > 0.98 }); ok {
		return f
	}
	isVanishedSegment := func(f finding) bool {
		return f.isVanished() && f.score >= 1 && a.isDimension(f.Segment.Field)
	}
	if f, ok := first(isVanishedSegment); ok && a.vanishedAlone(f, findings) {
		return f
	}
	isShareOfSegment := func(f finding) bool {
		return f.Figure == figureShare && f.score >= 1 && f.Segment == top.Segment
	}
	if f, ok := first(isShareOfSegment); ok {
		top = f
	}
	best := top
	for _, f := range findings {
		// Values that have gone missing shift the level of those that are left.
		isCause := f.Figure == figureMissing && f.miss > 0 && (f.Segment == top.Segment || f.Segment.Field == "")
		isStrong := f.score >= top.score/4 || top.Field == "" && f.Field != "" || f.isTelling()
		isRival := f.fieldName() == top.fieldName() &&
			(isCause && (f.score >= 1 || f.Segment == top.Segment) || f.score >= 1 && isStrong)
		if isRival && f.rank() < best.rank() {
			best = f
		}
	}
	return best
}

// withoutFalseCopies leaves out repeated rows that are no surplus, and are alike because a field has lost its values.
func (a *assessment) withoutFalseCopies(findings []finding) []finding {
	hasLostValues := slices.ContainsFunc(findings, func(f finding) bool {
		isAlike := f.Figure == figureMissing || f.Figure == figureCommonest
		return isAlike && f.score >= 1 && f.value-f.expected > 0.25
	})
	if !hasLostValues {
		return findings
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool {
		return f.Figure == figureRepeats && a.probe(Ref{Figure: figureRows, Segment: f.Segment}, false).miss < 0.15
	})
}

// lostRows gives the rows of the lead's segment or load in place of the lead, if their loss is what moved it. Times
// look shifted when the rows of some hours are missing.
func (a *assessment) lostRows(lead finding) finding {
	const hoursInDay = 24
	if lead.Field == "" || !lead.figure.bySize || a.last().Partial {
		return lead
	}
	rows := a.probe(Ref{Figure: figureRows, Segment: lead.Segment}, false)
	lost := 1 - rows.value/rows.expected
	isEnough := lost > 0.15
	if lead.figure.unit == timeOfDay || lead.figure.unit == duration {
		isEnough = math.Abs(lead.miss) <= hoursInDay*lost
	}
	if rows.z() < -2.5 && isEnough {
		return rows
	}
	return lead
}

// isTelling reports whether a finding explains the other findings of its field, even those that score far higher.
func (f finding) isTelling() bool {
	return f.Figure == figureLongest || f.Figure == figureHour && f.Segment.Field == ""
}

// isSameStory reports whether repeated rows can be what moved the top finding.
func (f finding) isSameStory(top finding) bool { return f.score >= 1 || top.Figure == figureRows }

// isSizeStory reports whether a change in a load's rows can be what moved the top finding.
func (a *assessment) isSizeStory(rows, top finding) bool {
	return rows.score >= 1 && math.Abs(rows.miss) > 0.4 && rows.score >= top.score/4 ||
		top.figure.bySize && rows.miss < -0.4
}

func (f finding) isVanished() bool {
	return f.Figure == figureRows && f.Segment.Field != "" && f.value <= 0.05*f.expected
}

// vanishedFew gives the two or three segments of one field whose absence is why a load has few rows, or nil.
func (a *assessment) vanishedFew(rows finding, findings []finding) []finding {
	for _, field := range a.plan.SegmentFields() {
		var vanished []finding
		left := rows.expected
		for _, f := range findings {
			if f.isVanished() && f.Segment.Field == field {
				vanished, left = append(vanished, f), left-a.probe(f.Ref, false).expected
			}
		}
		if n := len(vanished); n >= 2 && n <= 3 && vanished[0].score >= 1 && rows.value > 0.8*left && rows.miss < 0 {
			return vanished
		}
	}
	return nil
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
