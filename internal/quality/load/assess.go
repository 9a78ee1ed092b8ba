package load

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// A figure must miss its forecast by so many standard deviations to score 1. There is one count of rows, there are
// some dozens of figures of the whole load, and there are many more of segments, so chance gives each kind its own.
const (
	rowsBar    = 3.8
	wholeBar   = 5.0
	segmentBar = 5.5
	minorBar   = 1.25
)

// finding is a figure of the last load that is off its forecast.
type finding struct {
	Ref
	estimate
	figure *figure
	series *series
	// score is 1 or more where the finding alone raises an alarm.
	score float64
}

func (f finding) move() Move { return Move{Figure: f.Figure, Field: f.Field, Down: f.miss < 0} }

// family is one figure of one field, in all segments of one dimension.
type family struct{ figure, field, dimension string }

// assessment is what a window's series come to.
type assessment struct {
	*window
	// findings are those of the last load that score at least noticeable, the highest first.
	findings []finding
	// scores holds each load's highest score, and fieldScores that of each field. The key "" is for its rows.
	scores      []float64
	fieldScores map[string][]float64
	// highest holds each family's highest score in each load.
	highest map[family][]float64
	// bar is what all scores were divided by.
	bar float64
	// furthest holds what furthestAtStart has worked out.
	furthest map[furthestKey]float64
}

// noticeable is the score from which a figure is taken to have moved along with one that raised an alarm.
const noticeable = 0.5

// assess scores every series of a window. Each load of the baseline is scored too, as if it were the one being
// judged. Those scores show how odd this feed's ordinary loads look, and so set the bar.
func (w *window) assess(sensitivity Sensitivity, fields []string) *assessment {
	a := &assessment{
		window:      w,
		highest:     map[family][]float64{},
		fieldScores: map[string][]float64{},
		furthest:    map[furthestKey]float64{},
	}
	for _, segment := range append([]Segment{{}}, w.segments()...) {
		a.scoreView(w.view("", segment, false), "", fields)
		if !slices.Contains(w.plan.SegmentFields(), segment.Field) && segment.Field != "" {
			continue
		}
		for _, c := range w.last().figures().columns {
			if c.name != segment.Field && !w.isRewritten(c.name) &&
				(len(fields) == 0 || slices.Contains(fields, c.name)) {
				a.scoreView(w.view(c.name, segment, false), c.role, fields)
			}
		}
	}
	a.calibrate(sensitivity)
	return a
}

func (a *assessment) scoreView(v view, role Role, fields []string) {
	if !v.isWhole() && !a.isDimension(v.ref.Segment.Field) &&
		len(fields) > 0 && !slices.Contains(fields, v.ref.Segment.Field) {
		return
	}
	for _, f := range catalog() {
		if !v.has(f, role) {
			continue
		}
		ref := v.ref
		ref.Figure = f.name
		if s := f.series(v); s != nil && !s.isConstant() {
			a.scoreSeries(ref, f, s)
		}
	}
}

func (w *window) isDimension(field string) bool {
	return slices.ContainsFunc(w.plan.Dimensions, func(d Dimension) bool { return d.Field == field })
}

// has reports whether a figure means anything in a view of a field with the given role, or of rows.
func (v view) has(f *figure, role Role) bool {
	switch {
	case f.wholeOnly && !v.isWhole():
		return false
	case role == "":
		return f.roles == nil &&
			(v.isWhole() || v.isDimension(v.ref.Segment.Field) || f.name == figureRows || f.name == figureShare)
	case !slices.Contains(f.roles, role):
		return false
	case f.name == figureMissing || f.name == figurePlaceholders:
		return true
	case role == Time && v.plan.Every == Hour: // the time of day is the load's own
		return f.name == figureLag
	}
	c := v.character(v.ref.Field)
	if role != Text || v.isWhole() {
		return !c.stamp
	}
	// In a segment, the lengths and shapes of categories or of occasional notes tell only which ones happened to come.
	return !c.stamp && !c.sparse &&
		(f.name == figureUsual || !v.fields[v.ref.Field].Category && !v.isDimension(v.ref.Field))
}

func (a *assessment) scoreSeries(ref Ref, f *figure, s *series) {
	estimates := a.estimates(ref, s)
	if estimates == nil {
		return
	}
	key := family{ref.Figure, ref.Field, ref.Segment.Field}
	if a.highest[key] == nil {
		a.highest[key] = make([]float64, len(a.loads))
	}
	for i, e := range estimates {
		score := a.score(i, ref, f, s, e)
		a.highest[key][i] = max(a.highest[key][i], score)
		if i == len(estimates)-1 && score >= noticeable/2 {
			a.findings = append(a.findings, finding{Ref: ref, estimate: e, figure: f, series: s, score: score})
		}
	}
}

func barOf(ref Ref, f *figure) float64 {
	bar := segmentBar
	switch {
	case ref == Ref{Figure: figureRows}:
		bar = rowsBar
	case ref.Segment.Field == "" || f.name == figureRows:
		bar = wholeBar
	}
	if f.minor {
		bar *= minorBar
	}
	return bar
}

// score weighs how surely a figure has moved by how far it has, so that the budget goes to large changes first.
func (w *window) score(load int, ref Ref, f *figure, s *series, e estimate) float64 {
	const holidayRoom = 2.5
	z := e.z()
	if z*float64(f.direction) < 0 || z == 0 {
		return 0
	}
	isVolume := f.name == figureRows || f.name == figureShare || f.isTimeCount()
	if w.loads[load].Partial && (f.bySize || isVolume) && (ref != Ref{Figure: figureRows} || z < 0) {
		return 0
	}
	score := math.Abs(z) / barOf(ref, f) * s.weight(e.miss)
	// The mean of a few rows has the heavy tails of the rows themselves.
	if (s.scale == linear || s.scale == logarithmic) && s.priorSpread > 0 || f.name == figureLength {
		score /= 1 + 0.6/e.rows
	}
	// Each key has a series of its own, which knows how far its small counts vary.
	// A group of keys only helps to locate.
	if f.name == figureLevel && ref.Segment.Field != "" && w.plan.hasKey() && !w.plan.isKey(ref.Segment.Field) {
		score = min(score, 0.9)
	}
	if w.seasons[load].occasion == holiday {
		if isVolume {
			return 0
		}
		score /= holidayRoom
	}
	return score
}

// weight is more for a larger change.
func (s *series) weight(miss float64) float64 {
	return min(max(math.Pow(math.Abs(miss)/s.large, 0.3), 0.5), 1.3)
}

// budget is the share of ordinary loads that may raise an alarm, and the score that one needs at least.
func (s Sensitivity) budget() (share, least float64) {
	switch s {
	case Low:
		return 0.01, 1.6
	case High:
		return 0.1, 0.75
	}
	return 0.03, 1
}

// calibrate raises the bar of each family that was often off in the baseline, and then the bar of all, until only
// the budget's share of the baseline would have raised an alarm.
func (a *assessment) calibrate(sensitivity Sensitivity) {
	const (
		familyMargin = 1.2
		// maxRaise keeps a few real faults in the baseline from hiding all later ones.
		maxRaise = 1.6
	)
	last := len(a.loads) - 1
	a.scores = make([]float64, len(a.loads))
	bars := map[family]float64{}
	for key, highest := range a.highest {
		ref := Ref{Figure: key.figure, Field: key.field}
		past := a.baselineScores(highest, ref)
		field := key.field
		if a.fieldScores[field] == nil {
			a.fieldScores[field] = make([]float64, len(a.loads))
		}
		for i, score := range highest {
			bars[key] = max(1, familyMargin*nthLargest(past, 2, score, a.inBaseline(i, ref)))
			a.scores[i] = max(a.scores[i], score/bars[key])
			a.fieldScores[field][i] = max(a.fieldScores[field][i], score/bars[key])
		}
	}
	share, least := sensitivity.budget()
	var past []float64
	for i, l := range a.loads[:last] {
		if l.Verdict != Faulty && l.Verdict != Accepted {
			past = append(past, a.scores[i])
		}
	}
	slices.Sort(past)
	bar := min(max(least, nthLargest(past, 2+int(share*float64(len(past))), 0, false)), least*maxRaise)
	bar = max(bar, a.minBar)
	a.bar = bar
	for i := range a.scores {
		a.scores[i] /= bar
		for _, scores := range a.fieldScores {
			scores[i] /= bar
		}
	}
	for i, f := range a.findings {
		a.findings[i].score /= bar * bars[family{f.Figure, f.Field, f.Segment.Field}]
	}
	a.findings = slices.DeleteFunc(a.findings, func(f finding) bool { return f.score < noticeable })
	slices.SortStableFunc(a.findings, func(p, q finding) int { return cmp.Compare(q.score, p.score) })
}

// baselineScores gives a family's past scores, sorted. Its earlier alarms have spent the budget too, so they count,
// but only so far that a clear fault is still told.
func (a *assessment) baselineScores(scores []float64, ref Ref) []float64 {
	const maxSpent = 1.7
	var past []float64
	for i, score := range scores[:len(scores)-1] {
		if l := a.loads[i]; a.inBaseline(i, ref) {
			past = append(past, score)
		} else if l.Verdict == Faulty && l.has(l.Name) {
			past = append(past, min(score, maxSpent))
		}
	}
	return stats.Sorted(past)
}

// seriesOf gives any figure's series, in a segment or outside it. A count of rows is not scaled.
func (w *window) seriesOf(ref Ref, f *figure, outside bool) *series {
	switch v := w.view(ref.Field, ref.Segment, outside); {
	case ref.Figure == figureRows:
		return rawRowsSeries(v)
	case f.wholeOnly && !v.isWhole():
		return nil
	default:
		return f.series(v)
	}
}

// probe gives the last load's estimate of any figure, in a segment or outside it.
func (w *window) probe(ref Ref, outside bool) finding {
	found := finding{Ref: ref, figure: figureOf(ref)}
	found.series = w.seriesOf(ref, found.figure, outside)
	found.estimate = w.lastEstimate(ref, found.series)
	return found
}

// lastEstimate is unknown where there is no series, or too little of one.
func (w *window) lastEstimate(ref Ref, s *series) estimate {
	if estimates := w.estimates(ref, s); estimates != nil {
		return estimates[len(estimates)-1]
	}
	return estimate{}
}
