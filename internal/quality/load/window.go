package load

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// window is a run of loads, of which the last is judged against the others.
type window struct {
	plan Plan
	// fields holds the plan's by their names.
	fields  map[string]Field
	loads   []*Load
	seasons []season
	// columns gives, for each load, the place of each field among its columns.
	// alike marks a load that has those of the one before.
	alike     []bool
	columns   []map[string]int
	usualRows float64
	// completeness is the share of its final rows that the newest load of this feed usually has.
	completeness float64
	// minBar is the least that an assessment may set its bar to.
	minBar float64
	// These hold what has been worked out once.
	clusters   map[clusterKey]float64
	listed     []Segment
	moves      map[movesKey][]float64
	characters map[string]*character
}

// windowTo gives the window that ends in a load and holds up to size loads before it.
func (h *History) windowTo(last *Load, size int) *window {
	end := slices.Index(h.Loads, last)
	w := &window{plan: h.Plan, completeness: 1, characters: map[string]*character{}, moves: map[movesKey][]float64{}}
	w.clusters, w.fields = map[clusterKey]float64{}, make(map[string]Field, len(h.Plan.Fields))
	for _, field := range h.Plan.Fields {
		w.fields[field.Name] = field
	}
	for _, l := range h.Loads[max(0, end-size) : end+1] {
		if l.Verdict != Withdrawn || l == last {
			w.loads = append(w.loads, l)
		}
	}
	w.seasons = seasonsOf(w.loads, h.Calendar)
	var rows, shares []float64
	var columns map[string]int
	for i, l := range w.loads {
		isAlike := i > 0 && l.figures().hasColumnsOf(w.loads[i-1].figures())
		if w.alike = append(w.alike, isAlike); !isAlike {
			columns = l.figures().places()
		}
		w.columns, rows = append(w.columns, columns), append(rows, float64(l.Rows))
		if l != last && l.FirstRows > 0 && l.Rows > 0 {
			shares = append(shares, float64(l.FirstRows)/float64(l.Rows))
		}
	}
	w.usualRows = max(1, stats.Median(rows))
	if len(shares) > 0 && last.Rows == last.FirstRows {
		w.completeness = min(1, stats.Median(shares))
	}
	return w
}

func (w *window) last() *Load { return w.loads[len(w.loads)-1] }

// inBaseline reports whether a load's value of a figure may shape forecasts. A load in which a fault began never
// does. One that only carries a lasting change on does for the figures which that change left alone, so that their
// baseline keeps up with the feed.
func (w *window) inBaseline(i int, ref Ref) bool {
	l := w.loads[i]
	if i == len(w.loads)-1 || l.Partial || w.seasons[i].occasion == holiday {
		return false
	}
	return l.Verdict != Faulty || !slices.ContainsFunc(l.Faults, func(f Fault) bool {
		return !f.Accepted && (f.Since == l.Name || f.touches(ref))
	})
}

// touches reports whether a fault has moved a figure, in either direction.
func (f Fault) touches(ref Ref) bool {
	movesFigure := func(m Move) bool { return m.Figure == ref.Figure && m.Field == ref.Field }
	return f.reaches(ref) && slices.ContainsFunc(f.Moved, movesFigure)
}

// reaches reports whether a figure is of rows in which some change of the fault lies.
func (f Fault) reaches(ref Ref) bool {
	return !f.Lead.Segment.isSibling(ref.Segment) || slices.ContainsFunc(f.Others, func(other Ref) bool {
		return other.Field == ref.Field && !other.Segment.isSibling(ref.Segment)
	})
}

// isSibling reports whether two segments are different values of one field, and so share no rows.
func (s Segment) isSibling(other Segment) bool { return s.Field == other.Field && s != other }

// estimates fits a figure's series. It gives nil where there is none, or too little of one.
func (w *window) estimates(ref Ref, s *series) []estimate {
	if s == nil {
		return nil
	}
	points := make([]point, 0, len(s.samples))
	for i, each := range s.samples {
		if each.known {
			points = append(points, point{
				sample: each, load: i, season: w.seasons[i], baseline: w.inBaseline(i, ref),
				accepted: w.loads[i].Verdict == Accepted,
			})
		}
	}
	return s.fit(points, len(w.loads))
}

// isConstant reports whether a series has one value at most, and so nothing to say.
func (s *series) isConstant() bool {
	first := slices.IndexFunc(s.samples, func(each sample) bool { return each.known })
	differs := func(each sample) bool { return each.known && each.value != s.samples[first].value }
	return first < 0 || !slices.ContainsFunc(s.samples, differs)
}

// character is what a field has shown itself to be in the baseline.
type character struct {
	// pooled holds the stats of all its rows.
	pooled cell
	// counts means whole numbers that are seldom negative.
	counts bool
	// signed means that some are negative, and crossesZero that many are of either sign.
	signed, crossesZero bool
	// heavyTailed means that a few large numbers sway its mean.
	heavyTailed bool
	// runningTotal means that its sum over the same keys hardly ever falls.
	runningTotal bool
	// commonest is the share of its numbers that have the commonest value of their load, where that is not 0.
	commonest float64
	// sparse means that most rows have no value.
	sparse bool
	// stamp means that all rows of a load share a value, which changes with the load, as the name of its weekday does.
	stamp bool
}

func (w *window) character(field string) *character {
	if known := w.characters[field]; known != nil {
		return known
	}
	c := &character{}
	var past []place
	var rows float64
	for i, p := range w.view(field, Segment{}, false).places {
		if p.cell == nil {
			continue
		}
		if c.signed = c.signed || p.cell[negatives] > 0; w.inBaseline(i, Ref{Figure: figureLevel, Field: field}) {
			past, rows = append(past, p), rows+p.part.rows
			c.pooled.add(p.cell)
		}
	}
	negative := c.pooled[negatives] / max(1, c.pooled[valueCount])
	c.counts = c.pooled[fractions] == 0 && negative < 0.01
	c.crossesZero = negative > 0.1 && negative < 0.9
	c.heavyTailed = !c.crossesZero && c.pooled[valueDeviation] > 1.5*math.Abs(c.pooled[valueMean])
	c.commonest = commonestShare(past)
	c.sparse = 2*c.pooled[present] < rows
	c.runningTotal, c.stamp = keepsRising(past), c.pooled[fractions] == 0 && w.roleOf(field) != Time && isStamp(past)
	w.characters[field] = c
	return c
}

func commonestShare(past []place) float64 {
	var commonest, all float64
	for _, p := range past {
		if p.column.distinct > 0 && p.column.commonest > p.cell[zeros] {
			// One row always holds the commonest value.
			commonest, all = commonest+p.column.commonest-1, all+p.cell[sizeCount]
		}
	}
	return commonest / max(1, all)
}

func keepsRising(past []place) bool {
	var steps, rises, falls float64
	for i := 1; i < len(past); i++ {
		before, now := past[i-1].cell, past[i].cell
		if now[valueCount] == 0 || now[valueCount] != before[valueCount] {
			continue
		}
		if steps++; now[valueMean] > before[valueMean] {
			rises++
		} else if now[valueMean] < before[valueMean] {
			falls++
		}
	}
	return steps >= minPoints && rises >= 0.5*steps && falls <= 0.05*steps
}

func isStamp(past []place) bool {
	values, uniform := map[string]bool{}, 0
	for _, p := range past {
		if p.column.distinct == 1 && p.column.commonest == p.part.rows && p.part.rows >= 3 {
			values[p.column.commonValue], uniform = true, uniform+1
		} else if p.column.distinct > 0 {
			uniform -= 10
		}
	}
	return uniform > 0 && len(values) > 2
}

// roleOf is the role that a field has in the last load.
func (w *window) roleOf(field string) Role {
	if i, ok := w.columns[len(w.loads)-1][field]; ok {
		return w.last().figures().columns[i].role
	}
	return ""
}

type movesKey struct {
	dimension, field string
	mean             stat
}

// commonMoves gives, for each load, the median distance of a dimension's segments from their own usual mean. It is
// 0 where too few segments have a value.
func (w *window) commonMoves(dimension, field string, mean stat) []float64 {
	const minSegments = 3
	key := movesKey{dimension, field, mean}
	if moves, known := w.moves[key]; known {
		return moves
	}
	distances := make([][]float64, len(w.loads))
	if d := w.last().figures().division(dimension); d != nil {
		for _, value := range d.values {
			samples := w.view(field, Segment{dimension, value}, false).ofCells(mean, func(c *cell, _ place) sample {
				return sample{known: c[mean-1] > 0, value: c[mean]}
			})
			usual := typical(samples, valueOf)
			for i, s := range samples {
				if s.known && usual != 0 {
					distances[i] = append(distances[i], s.value-usual)
				}
			}
		}
	}
	moves := make([]float64, len(w.loads))
	for i, each := range distances {
		if len(each) >= minSegments {
			moves[i] = stats.Median(each)
		}
	}
	w.moves[key] = moves
	return moves
}

// segments lists the segments that the last load or any of the baseline has, and which are worth a series.
func (w *window) segments() []Segment {
	if w.listed != nil {
		return w.listed
	}
	segments := []Segment{}
	seen := map[Segment]bool{}
	for i, l := range slices.Backward(w.loads) {
		if len(w.loads)-i > 3*recent && w.plan.Every != Hour {
			break
		}
		for _, d := range l.figures().divisions {
			for _, value := range d.values {
				if segment := (Segment{d.field, value}); !seen[segment] && len(segments) < 4*MaxSegments &&
					!w.isRewritten(d.field) && !w.character(d.field).stamp {
					seen[segment], segments = true, append(segments, segment)
				}
			}
		}
	}
	w.listed = segments
	return segments
}

func (w *window) isRewritten(name string) bool { return w.fields[name].IsRewritten() }
