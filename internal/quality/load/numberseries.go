package load

import (
	"math"
	"slices"
)

// levelSeries follows the geometric mean of a number's sizes, or the number itself where it is one key's count.
func levelSeries(v view) *series {
	kind := v.character(v.ref.Field)
	if v.isKey() && kind.counts {
		s := newCounts(v.ofCells(valueMean, func(c *cell, _ place) sample {
			return sample{known: c[valueCount] > 0, value: math.Abs(c[valueMean]), n: 1}
		}), 0.02)
		s.drawn = true
		return v.relative(s, sizeMean)
	}
	// If most values are zero, too few are left to have a level.
	if !v.isWhole() && !v.isKey() && 2*kind.pooled[zeros] > kind.pooled[valueCount] {
		return nil
	}
	samples := v.ofCells(sizeMean, func(c *cell, _ place) sample {
		return sample{known: c[sizeCount] > 0, value: math.Exp(c[sizeMean]), n: c[sizeCount], spread: c[sizeDeviation]}
	})
	s := v.borrowing(newRatios(samples, 0, 0.02), sizeDeviation)
	if kind.counts && v.plan.hasKey() { // one key's small count can double by chance, and lift its group with it
		s.floor = 0.06
	}
	level := typical(samples, valueOf)
	if kind.signed { // a level near zero is ordinary, and its logarithm would be far off
		s.offset = 3 * typical(samples, func(s sample) float64 { return math.Abs(s.value - level) })
	} else {
		s = v.relative(s, sizeMean)
	}
	// The rarer zeros are in the field, the further off one counts.
	const rarest = 0.001
	s.zero = level * max(rarest, kind.pooled[zeros]/max(1, kind.pooled[valueCount]))
	for _, i := range v.unusualZeros() {
		samples[i].known, samples[i].value, samples[i].n = true, 0, v.places[i].cell[valueCount]
	}
	return s
}

// unusualZeros lists the loads in which all of a view's numbers are 0, unless that is a habit of the view. Zeros have
// no logarithm, and among a few rows their share is never sure enough to raise an alarm.
func (v view) unusualZeros() []int {
	const habit = 2
	ref := Ref{Figure: figureLevel, Field: v.ref.Field, Segment: v.ref.Segment}
	var loads []int
	zeroPhases, otherPhases := map[int]int{}, map[int]int{}
	for i, p := range v.places {
		if p.cell == nil || p.cell[valueCount] == 0 {
			continue
		}
		phases := otherPhases
		if p.cell[sizeCount] == 0 && (p.cell[valueCount] > 1 || v.isKey() || v.isWhole()) {
			loads, phases = append(loads, i), zeroPhases
		}
		if v.inBaseline(i, ref) {
			phases[v.seasons[i].phase]++
		}
	}
	// A shop that is closed on Sundays still has no zeros on other days.
	loads = slices.DeleteFunc(loads, func(i int) bool {
		phase := v.seasons[i].phase
		return zeroPhases[phase] > otherPhases[phase]
	})
	past := 0
	for _, i := range loads {
		if v.inBaseline(i, ref) {
			past++
		}
	}
	if past >= habit {
		return nil
	}
	return loads
}

func meanSeries(v view) *series {
	if kind := v.character(v.ref.Field); v.isKey() && (kind.counts || !kind.signed) || kind.heavyTailed {
		return nil
	}
	samples := v.ofCells(valueMean, func(c *cell, _ place) sample {
		return sample{known: c[valueCount] > 0, value: c[valueMean], n: c[valueCount], spread: c[valueDeviation]}
	})
	spread := typical(samples, spreadOf)
	if spread == 0 {
		spread = 0.3 * typical(samples, func(s sample) float64 { return math.Abs(s.value) })
	}
	if spread == 0 {
		return nil
	}
	s := &series{scale: linear, samples: samples, floor: 0.06 * spread, large: 1.5 * spread}
	return v.relative(v.borrowing(s, valueDeviation), valueMean)
}

// spreadSeries follows how far a number's values lie apart. That is the deviation of their logarithms, unless they
// have both signs.
func spreadSeries(v view) *series {
	kind, first, minRows := v.character(v.ref.Field), sizeCount, 12.0
	if kind.crossesZero {
		first = valueCount
	}
	if kind.commonest > 0.5 { // the spread rests on the few rows that have another value
		minRows /= 1 - kind.commonest
	}
	samples := v.ofCells(first, func(c *cell, _ place) sample {
		return sample{known: c[first] >= minRows, value: c[first+2], n: c[first], spread: 1}
	})
	usual := typical(samples, valueOf)
	if usual == 0 {
		return nil
	}
	s := newRatios(samples, 0.01*usual, 0.08)
	s.large *= 2
	return s
}

// fallSeries follows by how much a running total has fallen since the last load of the baseline.
func fallSeries(v view) *series {
	kind := v.character(v.ref.Field)
	if !kind.runningTotal {
		return nil
	}
	totals := v.ofCells(valueMean, func(c *cell, _ place) sample {
		return sample{known: c[valueCount] > 0, value: c[valueMean], n: c[valueCount]}
	})
	ref := Ref{Figure: figureFall, Field: v.ref.Field, Segment: v.ref.Segment}
	samples := make([]sample, len(totals))
	var last sample
	for i, total := range totals {
		if total.known && last.known && total.n == last.n {
			// A small total is allowed a larger share, since a single corrected record is much of it.
			fall := max(0, last.value-total.value) / (math.Abs(last.value) + 0.05*math.Abs(kind.pooled[valueMean]))
			samples[i] = sample{known: true, value: fall, n: 1}
		}
		if total.known && v.inBaseline(i, ref) {
			last = total
		}
	}
	return &series{scale: linear, samples: samples, floor: 0.003, large: 0.1}
}

// unchangedSeries follows the share of the means that equal the last load's: those of one field or of all, in one
// segment, in the others or in all. Means of 0 are left out.
func unchangedSeries(v view) *series {
	samples := make([]sample, len(v.loads))
	for i := 1; i < len(v.loads); i++ {
		if v.plan.Kind == ByScan && v.loads[i-1].Verdict == Faulty { // this is the same data, mended
			continue
		}
		now, before := v.loads[i].figures(), v.loads[i-1].figures()
		from, to := 0, len(now.columns)
		if j, ok := v.columns[i][v.ref.Field]; ok && v.ref.Field != "" {
			from, to = j, j+1
		} else if v.ref.Field != "" {
			to = 0
		}
		var same, all float64
		for _, segment := range v.unchangedSegments(now) {
			a, b := now.segment(segment, false), before.segment(segment, false)
			for j := from; a != nil && b != nil && j < min(to, len(a.cells)); j++ {
				c := &now.columns[j]
				if c.role != Number || a.cells[j][valueMean] == 0 {
					continue
				}
				k, ok := v.columns[i-1][c.name]
				if !ok || k >= len(b.cells) {
					continue
				}
				if all++; a.cells[j][valueMean] == b.cells[k][valueMean] {
					same++
				}
			}
		}
		samples[i] = shareOf(same, all)
	}
	s := newShares(samples)
	s.floor = 0.05
	return s
}

func (v view) unchangedSegments(f *figures) []Segment {
	own := v.ref.Segment
	switch {
	case v.outside:
		return slices.DeleteFunc(f.segmentsOf(own.Field), func(s Segment) bool { return s == own })
	case v.isWhole() && len(v.plan.Dimensions) > 0:
		return append(f.segmentsOf(v.plan.Dimensions[0].Field), own)
	}
	return []Segment{own}
}

func (f *figures) segmentsOf(field string) []Segment {
	var segments []Segment
	if d := f.division(field); d != nil {
		for _, value := range d.values {
			segments = append(segments, Segment{field, value})
		}
	}
	return segments
}
