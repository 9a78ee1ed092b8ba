package load

import (
	"math"
	"slices"
)

// A load may have several things wrong with it at once. Each moves many figures, so its findings are sorted into
// changes: a leading finding, and the effects that it explains. Accepting a fault accepts the whole load, so the
// message has to tell of every change.

// change is one thing that is wrong with a load, with the finding that tells it best.
type change struct {
	finding
	// peers are the same figure in the other segments of its field that moved alike.
	peers []Ref
	cause Cause
	// fields are those that the cause involves.
	fields []string
	// commonValue is the value that has become too common, where that is the change.
	commonValue string
}

// changesIn gives at least one change. The findings are sorted by score, and the first raises an alarm.
func (a *assessment) changesIn(findings []finding) []change {
	const maxChanges = 5
	var changes []change
	for range maxChanges {
		lead := a.leadOf(findings)
		c := a.changeOf(a.narrow(a.lostRows(a.locate(lead, findings)), changes, findings), findings)
		if !slices.ContainsFunc(changes, func(told change) bool { return told.Ref == c.Ref }) {
			changes = append(changes, c)
		}
		findings = slices.DeleteFunc(slices.Clone(findings), func(f finding) bool {
			return f.Ref == lead.Ref || !a.isIndependent(f, c) || a.isJointEffect(f, changes)
		})
		if len(findings) == 0 || findings[0].score < 1 {
			break
		}
	}
	return changes
}

// narrow places a change of the whole load in a segment, if only that one has moved besides those already told of.
func (a *assessment) narrow(lead finding, told []change, findings []finding) finding {
	for _, c := range told {
		if lead.Segment.Field != "" || c.move() != lead.move() {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool {
			return f.move() != c.move() || !f.Segment.isSibling(c.Segment)
		})
		if len(siblings) == 1 {
			return a.probe(siblings[0].Ref, false)
		}
	}
	return lead
}

func (a *assessment) changeOf(lead finding, findings []finding) change {
	c := change{finding: lead}
	c.cause, c.fields = a.causeOf(lead, findings)
	for _, f := range findings {
		if f.score >= 1 && a.isPeer(f, lead) {
			c.peers = append(c.peers, f.Ref)
		}
	}
	isRisenValue := func(f finding) bool { return f.Field == "" && f.Segment.Field == lead.Field && f.miss > 0 }
	if lead.Figure == figureCommonest {
		f := a.last().figures()
		c.commonValue = f.columns[f.column(lead.Field)].commonValue
	} else if i := slices.IndexFunc(findings, isRisenValue); i >= 0 && lead.Figure == figureUsual && lead.miss < 0 {
		c.commonValue = findings[i].Segment.Value
	}
	return c
}

// isPeer reports whether a finding is the lead's change in another segment of the same field.
func (a *assessment) isPeer(f, lead finding) bool {
	if f.move() != lead.move() || !f.Segment.isSibling(lead.Segment) {
		return false
	}
	if f.Figure == figureRows {
		return f.isVanished() == lead.isVanished() && a.countHasMoved(f)
	}
	return f.miss/lead.miss > 2.0/3 && f.miss/lead.miss < 1.5
}

// countHasMoved reports whether the number of a segment's rows has moved as a finding on its share of them has.
func (a *assessment) countHasMoved(f finding) bool {
	rows := a.probe(Ref{Figure: figureRows, Segment: f.Segment}, false)
	return rows.miss*f.miss > 0 && (math.Abs(rows.z()) >= rowsBar || f.isVanished())
}

// isIndependent reports whether a finding is more than an effect of a change. In doubt it is an effect.
func (a *assessment) isIndependent(f finding, c change) bool {
	isMix := c.Figure == figureShare || a.isCategoryMix(c.finding)
	switch {
	case f.Ref == c.Ref || slices.Contains(c.peers, f.Ref):
		return false
	case c.cause == Copied && c.Segment.Field == "":
		return false
	case f.Segment.Field != "" && slices.Contains(c.fields, f.Segment.Field): // its rows are labelled in another way
		return false
	case f.Field != c.Field && slices.Contains(c.fields, f.Field):
		return false
	case f.Field != "" && f.Field == c.Segment.Field:
		return false
	case f.Segment.isSibling(c.Segment):
		return f.Figure != figureShare && (f.Figure != figureRows || a.countHasMoved(f))
	case len(c.peers) > 0 && f.Field == c.Field:
		return false
	case f.Field == "":
		return a.areRowsIndependent(f, c)
	case c.Segment.Field != "" && f.Segment != c.Segment && !isMix && len(c.peers) == 0 && a.showsOutside(f, c.Segment):
		return true
	case f.Field == c.Field: // values that have gone missing shift the level of the others, but not by a unit
		return c.Figure == figureMissing && f.Figure == figureLevel && unitFactor(f) != 0 && a.standsAlone(f)
	case c.Field != "" && f.Figure == c.Figure && (f.Segment == c.Segment || !a.isLocal(f)):
		return false // the fields moved together
	case c.Segment.Field != "" && f.Segment != c.Segment: // another segment may hold much of the change's rows
		return a.isLocal(f) &&
			math.Abs(a.probe(Ref{Figure: figureRows, Segment: f.Segment}, false).z()) < 3 && f.isLarge()
	}
	return a.standsAlone(f)
}

// isJointEffect reports whether a finding may come of changes in several segments, each of which shows
// outside the others.
func (a *assessment) isJointEffect(f finding, changes []change) bool {
	overlapping := 0
	for _, c := range changes {
		if c.Segment.Field != "" && !c.Segment.isSibling(f.Segment) && (c.Field == "" || c.Field == f.Field) {
			overlapping++
		}
	}
	return overlapping > 1 && !a.standsAlone(f)
}

// areRowsIndependent is isIndependent for a finding on the rows of the load, or of a segment that may
// overlap the change's.
func (a *assessment) areRowsIndependent(f finding, c change) bool {
	switch {
	case f.Figure != figureRows && f.Figure != figureShare:
		return false
	case c.Field == "":
		return f.Ref == Ref{Figure: figureRows} && c.Figure == figureRows && a.showsOutside(f, c.Segment)
	case a.roleOf(c.Field) == Time: // other times put rows into other loads
		return false
	}
	return a.countHasMoved(f)
}

// showsOutside reports whether a finding's figure has clearly moved in the rows outside a segment, against
// their own past.
func (a *assessment) showsOutside(f finding, segment Segment) bool {
	if segment.Field == "" {
		return false
	}
	outside := a.probe(Ref{Figure: f.Figure, Field: f.Field, Segment: segment}, true)
	bar := barOf(Ref{Figure: f.Figure, Field: f.Field}, f.figure)
	return outside.miss*f.miss > 0 && math.Abs(outside.z())*outside.series.weight(outside.miss) >= bar*a.bar
}

// standsAlone reports whether a finding is too large to come of which rows there are. Another mix of segments moves
// the whole load, but neither a single segment nor those of every field.
func (a *assessment) standsAlone(f finding) bool {
	if !f.isLarge() {
		return false
	}
	return f.Segment.Field != "" && a.isLocal(f) ||
		!slices.ContainsFunc(a.plan.SegmentFields(), func(field string) bool {
			isInSegment := func(other finding) bool { return other.move() == f.move() && other.Segment.Field == field }
			return field != f.Field && !slices.ContainsFunc(a.findings, isInSegment)
		})
}

func (a *assessment) isLocal(f finding) bool {
	return f.Segment.Field != "" && a.accounts(f, a.findings)
}

// isLarge reports whether a finding is a large move of a figure that does not depend on the number of rows.
func (f finding) isLarge() bool {
	large := f.series.large
	if f.series.scale == share {
		large /= 2
	} else if f.series.scale == logarithmic && f.series.offset > 0 { // a level near zero is easily halved
		large *= 2
	}
	return !f.figure.minor && !f.figure.bySize && !f.figure.wholeOnly && math.Abs(f.miss) >= large
}
