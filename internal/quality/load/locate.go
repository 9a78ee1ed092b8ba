package load

import (
	"math"
	"slices"
)

// locate gives the lead's figure in the smallest segment that accounts for the change, or in the whole load.
func (a *assessment) locate(lead finding, findings []finding) finding {
	if a.isCategoryMix(lead) {
		return a.locateMix(lead, findings)
	}
	if lead.Figure == figureShare ||
		lead.isVanished() && a.vanishedFew(a.probe(Ref{Figure: figureRows}, false), findings) != nil {
		return lead
	}
	var best finding
	bestRows := math.Inf(1)
	whole := a.probe(Ref{Figure: lead.Figure, Field: lead.Field}, false)
	candidates := a.candidates(lead, findings)
	for _, inside := range candidates {
		// A segment that merely overlaps the faulty one has moved less.
		movedFurther := func(f finding) bool {
			return f.Figure == inside.Figure && 0.7*math.Abs(f.miss) > math.Abs(inside.miss)
		}
		if slices.ContainsFunc(candidates, movedFurther) {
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

// isCategoryMix reports whether a finding is the rows or share of a value whose field makes no segments.
func (w *window) isCategoryMix(f finding) bool {
	return f.Field == "" && f.Segment.Field != "" && !w.isDimension(f.Segment.Field)
}

// locateMix finds the segment in which a category's mix has changed. Segments have only the share of its usual value.
func (a *assessment) locateMix(lead finding, findings []finding) finding {
	for _, f := range findings {
		if f.Figure == figureUsual && f.Field == lead.Segment.Field &&
			f.Segment.Field != "" && a.accounts(f, findings) {
			return f
		}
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

// accounts reports whether a change lies in one segment alone: no other has moved like it, nor have the
// other rows together.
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
