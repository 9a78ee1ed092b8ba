package suspect

import (
	"cmp"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// reach is how many neighbours on each side speak for a place in a series. One of them may be wrong too.
const reach = 3

// series is a column's values in some order of its rows.
type series struct {
	rows   []int
	points []float64
}

// sides gives the middle values of the neighbours before and after a place.
func (s series) sides(at int) (before, after float64) {
	return middleOf(s.points[max(0, at-reach):at]), middleOf(s.points[at+1 : min(len(s.points), at+1+reach)])
}

// middleOf is the median of up to three values, and NaN of none.
func middleOf(p []float64) float64 {
	switch len(p) {
	case 0:
		return math.NaN()
	case reach:
		return max(min(p[0], p[1]), min(max(p[0], p[1]), p[2]))
	}
	return (p[0] + p[len(p)-1]) / 2
}

// usualStep is the median size of the steps around a place, leaving out those to and from it.
func (s series) usualStep(at int) float64 {
	var steps []float64
	for i := max(1, at-2*reach); i < min(len(s.points), at+2*reach+2); i++ {
		if i != at && i != at+1 {
			steps = append(steps, math.Abs(s.points[i]-s.points[i-1]))
		}
	}
	return stats.Median(steps)
}

// inRowOrder gives a column's numbers or times, or the ranks of its texts.
func (c *column) inRowOrder() series {
	rows := c.filledRows()
	if c.Points != nil {
		return series{rows, c.pointsAt(rows)}
	}
	sorted := slices.Sorted(slices.Values(c.Texts))
	points := make([]float64, len(rows))
	for i, row := range rows {
		rank, _ := slices.BinarySearch(sorted, c.text(row))
		points[i] = float64(rank)
	}
	return series{rows, points}
}

// direction is 1 where a series mostly rises, -1 where it mostly falls, and otherwise 0. It may start again at times.
func (s series) direction() float64 {
	var rises, falls int
	for i := 1; i < len(s.points); i++ {
		switch cmp.Compare(s.points[i], s.points[i-1]) {
		case 1:
			rises++
		case -1:
			falls++
		}
	}
	switch {
	case share(rises+falls, len(s.points)) < 0.3 || share(min(rises, falls), rises+falls) > 0.2:
		return 0
	case rises > falls:
		return 1
	}
	return -1
}

// brokenOrder finds the values that are out of place in a sorted column, between neighbours that are in order.
func (a *analysis) brokenOrder(c *column) {
	const minRegularity = 0.6
	s := c.inRowOrder()
	direction := s.direction()
	if direction == 0 || c.distinctShare() < 0.2 {
		return
	}
	step, regularity := s.commonestStep()
	for at, point := range s.points {
		before, after := s.sides(at)
		found := clue{source: sequence, weight: 0.5, reason: "it is out of order, in a field that is sorted"}
		if expected, ok := s.bySteps(at, step); ok && c.Points != nil && regularity >= minRegularity {
			if expected == point {
				continue
			}
			found.weight, found.reason = 0.8, "it breaks a run of equal steps"
			found.suggestion = c.Format(expected)
		} else if !(direction*before <= direction*after) || min(before, after) <= point && point <= max(before, after) {
			continue
		} else if c.Points == nil || regularity >= minRegularity {
			found.weight = 0.35 // among equal steps, a row that takes no other's place was only put in later
		}
		a.add(c.cell(s.rows[at]), found)
	}
}

// commonestStep gives the step that a series takes most often, and the share of its steps that are that one.
func (s series) commonestStep() (step, regularity float64) {
	counts := map[float64]int{}
	for i := 1; i < len(s.points); i++ {
		own := s.points[i] - s.points[i-1]
		if counts[own]++; own != 0 && (step == 0 || counts[own] > counts[step]) {
			step = own
		}
	}
	return step, share(counts[step], len(s.points))
}

// bySteps gives the value that neighbours on both sides of a place lead to by equal steps, where most of them agree.
func (s series) bySteps(at int, step float64) (float64, bool) {
	var before, after []float64
	for i := max(0, at-reach); i < min(len(s.points), at+reach+1); i++ {
		if led := s.points[i] + float64(at-i)*step; i < at {
			before = append(before, led)
		} else if i > at {
			after = append(after, led)
		}
	}
	for _, led := range before {
		if slices.Contains(after, led) && occurrences(before, led)+occurrences(after, led) >= reach {
			return led, true
		}
	}
	return 0, false
}

func occurrences[T comparable](items []T, item T) (n int) {
	for _, other := range items {
		if other == item {
			n++
		}
	}
	return n
}

// jumps gives, for each row that leaves a smooth series and comes straight back, by how many usual steps it does so.
// It gives nothing for a series that is not smooth, or that often jumps.
func (s series) jumps() map[int]float64 {
	const minJump, maxRoughness, maxShare = 5, 0.05, 0.06
	steps := make([]float64, 0, len(s.points))
	for i := 1; i < len(s.points); i++ {
		steps = append(steps, math.Abs(s.points[i]-s.points[i-1]))
	}
	sorted := stats.Sorted(s.points)
	usual := stats.Median(steps)
	if len(steps) < MinRows || usual == 0 ||
		usual > maxRoughness*(stats.Quantile(sorted, 0.75)-stats.Quantile(sorted, 0.25)) {
		return nil
	}
	jumps := map[int]float64{}
	for at, point := range s.points {
		before, after := s.sides(at)
		if beyond := max(min(before, after)-point, point-max(before, after)); beyond > minJump*usual/4 {
			if size := beyond / max(s.usualStep(at), math.Abs(after-before)/4, usual/4); size >= minJump {
				jumps[s.rows[at]] = size
			}
		}
	}
	if share(len(jumps), len(s.points)) > maxShare {
		return nil
	}
	return jumps
}

// spikes finds the amounts that stand out from those of the rows before and after them.
func (a *analysis) spikes(c *column) {
	if !c.isContinuous() {
		return
	}
	for row, size := range c.inRowOrder().jumps() {
		weight := 0.25 + 0.25*ramp(size, 5, 30)
		a.add(c.cell(row), clue{
			source: sequence,
			weight: weight,
			reason: "it jumps away from the rows before and after it",
		})
	}
}

// curves finds the amounts that stand out from those of the rows that are nearest in another column.
func (a *analysis) curves() {
	const maxAmounts = 12
	amounts := firstWhere(a.columns, maxAmounts, func(c *column) bool {
		return c.isContinuous() && c.distinctShare() > 0.3
	})
	for _, by := range amounts {
		order := by.filledRows()
		slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(by.point(x), by.point(y)) })
		for _, c := range amounts {
			if c == by || !c.follows(order) {
				continue
			}
			rows := slices.DeleteFunc(slices.Clone(order), func(row int) bool { return !c.has(row) })
			for row, size := range (series{rows, c.pointsAt(rows)}).jumps() {
				a.add(c.cell(row), clue{
					source: curve, weight: 0.25 + 0.25*ramp(size, 5, 30), rivals: []Cell{by.cell(row)},
					reason: "it is far from the values of the rows with much the same " + by.Name,
				})
			}
		}
	}
}

// follows reports whether a column nearly always rises, or nearly always falls, over long strides in an order of rows.
func (c *column) follows(order []int) bool {
	const strides = 40
	var strided series
	for i := 0; i < len(order); i += max(1, len(order)/strides) {
		if c.has(order[i]) {
			strided.points = append(strided.points, c.point(order[i]))
		}
	}
	return strided.direction() != 0
}
