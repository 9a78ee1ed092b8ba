package load

import "math"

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
	if !v.isWhole() && !v.isKey() && 2*kind.pooled[zeros] > kind.pooled[valueCount] { // too few are left to have a level
		return nil
	}
	samples := v.ofCells(sizeMean, func(c *cell, _ place) sample {
		return sample{known: c[sizeCount] > 0, value: math.Exp(c[sizeMean]), n: c[sizeCount], spread: c[sizeDeviation]}
	})
	s := v.borrowing(newRatios(samples, 0, 0.02), sizeDeviation)
	if kind.counts && v.plan.hasKey() { // one key's small count can double by chance, and lift its group with it
		s.floor = 0.06
	}
	if !kind.signed {
		return v.relative(s, sizeMean)
	}
	// A level near zero is ordinary, and its logarithm would be far off.
	level := typical(samples, valueOf)
	s.offset = 3 * typical(samples, func(s sample) float64 { return math.Abs(s.value - level) })
	return s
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
	const minRows = 12
	first := sizeCount
	if v.character(v.ref.Field).crossesZero {
		first = valueCount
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
// segment or in all. Means of 0 are left out.
func unchangedSeries(v view) *series {
	if v.outside {
		return nil
	}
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
	segments := []Segment{v.ref.Segment}
	if !v.isWhole() || len(v.plan.Dimensions) == 0 {
		return segments
	}
	if d := f.division(v.plan.Dimensions[0].Field); d != nil {
		for _, value := range d.values {
			segments = append(segments, Segment{d.field, value})
		}
	}
	return segments
}
