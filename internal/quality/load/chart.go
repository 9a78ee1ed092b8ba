package load

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// Point is one load's value of a figure, with the band within which it would have raised no alarm.
type Point struct {
	Load    string    `json:"load"`
	At      time.Time `json:"at,omitzero"`
	Verdict Verdict   `json:"verdict"`
	Value   float64   `json:"value"`
	Low     *float64  `json:"low,omitempty"`
	High    *float64  `json:"high,omitempty"`
}

// shown lists the loads that a chart shows, up to a named one or else the newest.
func (h *History) shown(upTo string) *window {
	if len(h.Loads) == 0 {
		return nil
	}
	return h.windowTo(cmp.Or(h.Load(upTo), h.Loads[len(h.Loads)-1]), h.Plan.window())
}

// Chart gives a figure's values in a segment, or outside it, over the baseline of a load and that load itself.
// An empty name means the newest load.
func (h *History) Chart(ref Ref, outside bool, upTo string) []Point {
	w, f := h.shown(upTo), figureOf(ref)
	if w == nil || f == nil {
		return nil
	}
	s := w.seriesOf(ref, f, outside)
	if s == nil {
		return nil
	}
	estimates := w.estimates(ref, s)
	var points []Point
	for i, each := range s.samples {
		if !each.known {
			continue
		}
		point := Point{Load: w.loads[i].Name, At: w.loads[i].At, Verdict: w.loads[i].Verdict, Value: each.value}
		if estimates != nil && estimates[i].known && !math.IsInf(estimates[i].deviation, 0) {
			e := estimates[i]
			center, width := s.transform(e.expected), s.alarmDistance(barOf(ref, f)*e.usualDeviation)
			point.Low, point.High = new(s.restore(center-width)), new(s.restore(center+width))
		}
		points = append(points, point)
	}
	return points
}

// ChartEnd names the load up to which a chart of a fault goes: a few after it, to show whether it lasted.
func (h *History) ChartEnd(faulty *Load) string {
	return h.Loads[min(slices.Index(h.Loads, faulty)+recent, len(h.Loads)-1)].Name
}

// alarmDistance is the miss that scores 1, given the one that would without the weight for its size.
func (s *series) alarmDistance(unweighted float64) float64 {
	miss := unweighted
	for range 5 {
		miss = unweighted / s.weight(miss)
	}
	return miss
}

// Figures lists the figures that the newest load has for a field, or with "" for its rows, in a segment or as a whole.
func (h *History) Figures(field string, segment Segment) []Ref {
	w := h.shown("")
	if w == nil || field != "" && w.roleOf(field) == "" {
		return nil
	}
	v := w.view(field, segment, false)
	var refs []Ref
	for _, f := range catalog() {
		if !v.has(f, w.roleOf(field)) {
			continue
		}
		if s := f.series(v); s != nil && slices.ContainsFunc(s.samples, func(each sample) bool { return each.known }) {
			refs = append(refs, Ref{Figure: f.name, Field: field, Segment: segment})
		}
	}
	// The figures that people look for first go first.
	isMain := func(ref Ref) bool { return ref.Figure == figureRows || ref.Figure == figureLevel }
	if i := slices.IndexFunc(refs, isMain); i > 0 {
		refs[0], refs[i] = refs[i], refs[0]
	}
	return refs
}

// Segments lists the segments of the recent loads.
func (h *History) Segments() []Segment {
	w := h.shown("")
	if w == nil {
		return nil
	}
	segments := slices.DeleteFunc(slices.Clone(w.segments()), func(s Segment) bool { return !w.isDimension(s.Field) })
	slices.SortFunc(segments, func(a, b Segment) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Value, b.Value))
	})
	return segments
}

// HeatMap says how far each field was off in each of the recent loads.
type HeatMap struct {
	Loads []string  `json:"loads"`
	Rows  []HeatRow `json:"fields"`
}

// HeatRow holds a field's highest score in each load. A score of 1 raises an alarm. The field "" stands for the rows.
type HeatRow struct {
	Field  string    `json:"field"`
	Scores []float64 `json:"scores"`
}

// HeatMap scores the recent loads as they look with today's baseline.
func (h *History) HeatMap() HeatMap {
	w := h.shown("")
	if w == nil || len(w.loads) <= MinHistory {
		return HeatMap{Loads: []string{}, Rows: []HeatRow{}}
	}
	a := w.assess(h.Sensitivity, nil)
	var heat HeatMap
	for _, l := range w.loads {
		heat.Loads = append(heat.Loads, l.Name)
	}
	for _, field := range append([]string{""}, h.Fields()...) {
		row := HeatRow{Field: field, Scores: make([]float64, len(w.loads))}
		for i, score := range a.fieldScores[field] {
			row.Scores[i] = math.Round(100*score) / 100
		}
		heat.Rows = append(heat.Rows, row)
	}
	return heat
}

// Fields names the fields of the newest load that has rows, in order.
func (h *History) Fields() []string {
	fields := map[string]int{}
	for _, l := range slices.Backward(h.Loads) {
		for i, c := range l.figures().columns {
			fields[c.name] = i
		}
		if len(fields) > 0 {
			break
		}
	}
	return slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return fields[a] - fields[b] })
}

// Comparison is a figure of one load beside its forecast, in words.
type Comparison struct {
	Figure  string `json:"figure"`
	Rows    string `json:"rows"`
	Value   string `json:"value"`
	Usually string `json:"usually"`
}

// Compare gives the figures that moved in a fault, in its segment and outside it.
func (h *History) Compare(fault Fault, in *Load) []Comparison {
	const maxFigures = 6
	w := h.windowTo(in, h.Plan.window())
	var list []Comparison
	add := func(ref Ref, outside bool, rows string) {
		if found := w.probe(ref, outside); found.known {
			list = appendNew(list, Comparison{
				Figure:  ref.Title(),
				Rows:    rows,
				Value:   ref.Format(found.value),
				Usually: found.usualRange(),
			})
		}
	}
	for _, move := range fault.Moved[:min(len(fault.Moved), maxFigures)] {
		ref := Ref{Figure: move.Figure, Field: move.Field, Segment: fault.Lead.Segment}
		switch f := figureOf(ref); {
		case f == nil || ref != fault.Lead && !f.wholeOnly && math.Abs(w.probe(ref, false).z()) < 3:
		case ref.Segment.Field == "" || f.wholeOnly:
			add(Ref{Figure: ref.Figure, Field: ref.Field}, false, "all")
		default:
			add(ref, false, ref.Segment.String())
			add(ref, true, "all others")
		}
	}
	for _, ref := range fault.Others[:min(len(fault.Others), maxFigures)] {
		if ref.Segment.Field != "" {
			add(ref, false, ref.Segment.String())
		} else {
			add(ref, false, "all")
		}
	}
	return list
}
