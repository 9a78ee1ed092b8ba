package load

import (
	"math"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// view is one field in one segment, or outside it, over the loads of a window.
type view struct {
	*window
	ref     Ref
	outside bool
	places  []place
}

// place is where one load keeps the figures of a view. Part is nil where the load was not divided so, and cell
// where the field was not measured there.
type place struct {
	load   *Load
	part   *part
	column *column
	cell   *cell
}

func (w *window) view(field string, segment Segment, outside bool) view {
	v := view{
		window:  w,
		ref:     Ref{Field: field, Segment: segment},
		outside: outside,
		places:  make([]place, len(w.loads)),
	}
	role := w.roleOf(field)
	j, ok := 0, false
	for i, l := range w.loads {
		f := l.figures()
		p := place{load: l, part: f.segment(segment, outside)}
		if !w.alike[i] {
			j, ok = w.columns[i][field]
		}
		if ok && p.part != nil && j < len(p.part.cells) && f.columns[j].role == role {
			p.column, p.cell = &f.columns[j], &p.part.cells[j]
		}
		v.places[i] = p
	}
	return v
}

// segment gives the part of a segment or of all other rows. A segment that a load lacks has no rows.
func (f *figures) segment(segment Segment, outside bool) *part {
	if segment.Field == "" {
		return &f.whole
	}
	d := f.division(segment.Field)
	switch {
	case d == nil && f.whole.rows > 0:
		return nil
	case d == nil:
		return &part{}
	case outside:
		return d.without(segment.Value)
	}
	if p := d.part(segment.Value); p != nil {
		return p
	}
	return &part{}
}

func (v view) isWhole() bool { return v.ref.Segment.Field == "" }

// isKey reports whether the view is one key, with a single row in each load.
func (v view) isKey() bool { return !v.outside && v.plan.isKey(v.ref.Segment.Field) }

// minRows is how many values a figure of their form needs. A few odd values are for the row checks to find.
func (v view) minRows() float64 {
	if v.isKey() || v.isWhole() && v.usualRows < 5 {
		return 1
	}
	return 5
}

func (v view) ofParts(read func(p place) sample) []sample {
	samples := make([]sample, len(v.places))
	for i, p := range v.places {
		if p.part != nil {
			samples[i] = read(p)
		}
	}
	return samples
}

// ofCells reads a sample from each load in which a stat was measured.
func (v view) ofCells(needed stat, read func(c *cell, p place) sample) []sample {
	return v.ofParts(func(p place) sample {
		if p.cell == nil || !p.column.has(needed) {
			return sample{}
		}
		return read(p.cell, p)
	})
}

// borrowing lets the series of a segment use the spread among all rows.
// A key is the same thing in each load, and no sample.
func (v view) borrowing(s *series, deviation stat) *series {
	if !v.isWhole() && !v.isKey() {
		s.priorSpread = v.character(v.ref.Field).pooled[deviation]
	}
	return v.clustered(s, deviation-1)
}

func (v view) clustered(s *series, of stat) *series {
	s.clustering = func() float64 { return v.clustering(of) }
	return s
}

// relative lets the series of a segment be forecast by how the other segments moved, as stations do with the weather.
func (v view) relative(s *series, mean stat) *series {
	if v.isWhole() || v.outside {
		return s
	}
	for i, move := range v.commonMoves(v.ref.Segment.Field, v.ref.Field, mean) {
		s.samples[i].common = move
	}
	return s
}

// typical is the median of something over the samples before the last one, or 0.
func typical(samples []sample, of func(sample) float64) float64 {
	var values []float64
	for _, s := range samples[:len(samples)-1] {
		if s.known {
			values = append(values, of(s))
		}
	}
	if len(values) == 0 {
		return 0
	}
	return stats.Median(values)
}

func valueOf(s sample) float64  { return s.value }
func spreadOf(s sample) float64 { return s.spread }

// rowsSeries follows a load's rows. A segment's are scaled to a load of the usual size, so that a quiet day is
// not told again in each segment.
func rowsSeries(v view) *series {
	if v.isWhole() {
		return rawRowsSeries(v)
	}
	samples := v.ofParts(func(p place) sample {
		size := float64(p.load.Rows) / v.usualRows
		return sample{known: size > 0, value: p.part.rows / size, n: size}
	})
	// The rows of a segment that often has none say little. Its share still shows a flood.
	if !v.isKey() && typical(samples, valueOf) < 1 {
		return nil
	}
	return newCounts(samples, 0.05)
}

func rawRowsSeries(v view) *series {
	samples := v.ofParts(func(p place) sample { return sample{known: true, value: p.part.rows, n: 1} })
	if last := &samples[len(samples)-1]; v.isWhole() {
		last.value /= v.completeness
	}
	return newCounts(samples, 0.025)
}

func shareSeries(v view) *series {
	if v.isWhole() || v.isKey() {
		return nil
	}
	s := newShares(v.ofParts(func(p place) sample { return shareOf(p.part.rows, float64(p.load.Rows)) }))
	s.floor, s.large = 0.025, 0.8
	return s
}

func repeatsSeries(v view) *series {
	return newShares(v.ofParts(func(p place) sample {
		if !p.load.figures().countedRepeats || len(p.part.cells) == 0 {
			return sample{}
		}
		return shareOf(p.part.repeats, p.part.rows)
	}))
}

func missingSeries(v view) *series {
	samples := v.ofCells(present, func(c *cell, p place) sample { return shareOf(p.part.rows-c[present], p.part.rows) })
	return v.clustered(newShares(samples), present)
}

func commonestSeries(v view) *series {
	s := newShares(v.ofCells(present, func(c *cell, p place) sample {
		if p.column.distinct == 0 {
			return sample{}
		}
		// One row always holds the commonest value, which in a small load would look like a large share.
		return shareOf(p.column.commonest-1, c[present]-1)
	}))
	// The commonest identifier or time is that of the largest order or batch, and those have heavy tails.
	if role := v.roleOf(v.ref.Field); role == Time || role == Label {
		s.floor = max(s.floor, 0.35*s.transform(typical(s.samples, valueOf)))
	}
	return s
}

// distinctSeries allows for the size of each load. How distinct values grow with rows is told by the share of them
// that a single row holds: an identifier's grow in step, and a category's not at all.
func distinctSeries(v view) *series {
	samples := v.ofCells(present, func(c *cell, p place) sample {
		return sample{
			known:  p.column.distinct > 0,
			value:  p.column.distinct,
			n:      c[present],
			spread: p.column.singles / p.column.distinct,
		}
	})
	growth, rows := typical(samples, spreadOf), typical(samples, func(s sample) float64 { return s.n })
	for i, s := range samples {
		if s.known {
			// A load of another size is not sure to follow that rule.
			doubt := 1 + 4*math.Abs(math.Log(s.n/rows))
			samples[i] = sample{
				known:  rows > 0,
				value:  s.value / math.Pow(s.n/rows, growth),
				n:      s.value / doubt,
				spread: 1,
			}
		}
	}
	return newRatios(samples, 1, 0.05)
}

// novelSeries follows the share of a category's rows whose value no other load of the baseline has.
func novelSeries(v view) *series {
	if v.plan.isKey(v.ref.Field) { // each key has a series of its own
		return nil
	}
	loads := map[string]int{}
	ref := Ref{Figure: figureNovel, Field: v.ref.Field}
	for i, l := range v.loads {
		if d := l.figures().division(ref.Field); d != nil && v.inBaseline(i, ref) {
			for _, value := range d.values {
				loads[value]++
			}
		}
	}
	samples := make([]sample, len(v.loads))
	for i, l := range v.loads {
		d := l.figures().division(ref.Field)
		if d == nil {
			continue
		}
		novel := 0.0
		for j, value := range d.values {
			if loads[value] == 0 || loads[value] == 1 && v.inBaseline(i, ref) {
				novel += d.parts[j].rows
			}
		}
		samples[i] = shareOf(novel, float64(l.Rows))
	}
	return newShares(samples)
}

func lengthSeries(v view) *series {
	s := newRatios(v.ofCells(sizeMean, func(c *cell, _ place) sample {
		return sample{
			known:  c[sizeCount] >= v.minRows(),
			value:  math.Expm1(c[sizeMean]),
			n:      c[sizeCount],
			spread: c[sizeDeviation],
		}
	}), 1, 0.015)
	s.large /= 2
	return v.borrowing(s, sizeDeviation)
}

func maxSeriesLength(v view) *series {
	const minRows = 10
	s := newRatios(v.ofCells(most, func(c *cell, _ place) sample {
		return sample{
			known:  c[sizeCount] >= minRows,
			value:  c[most],
			n:      math.Sqrt(c[sizeCount]),
			spread: c[sizeDeviation],
		}
	}), 1, 0.03)
	s.large /= 2
	return s
}

func newHours(samples []sample, floor float64) *series {
	return &series{scale: linear, samples: samples, floor: floor, large: 3}
}

func hourSeries(v view) *series {
	if v.plan.Every == Hour { // the time of day is the load's own
		return nil
	}
	return v.borrowing(newHours(v.ofCells(sizeMean, func(c *cell, _ place) sample {
		return sample{known: c[sizeCount] > 0, value: c[sizeMean], n: c[sizeCount], spread: c[sizeDeviation]}
	}), 0.12), sizeDeviation)
}

// quarterSeries follows the share of times that lie before some hour. It shows a shift of times that wrap round
// midnight, which their mean does not. A few rows at an hour that had none are no such shift.
func quarterSeries(before stat) func(view) *series {
	return func(v view) *series {
		samples := v.ofCells(before, func(c *cell, _ place) sample {
			s := shareOf(c[before], c[present])
			s.spread = math.Sqrt(s.value * (1 - s.value))
			return s
		})
		s := &series{scale: linear, samples: samples, floor: 0.005, large: 0.12, drawn: true}
		if usual := typical(samples, valueOf); usual < 0.03 || usual > 0.97 {
			s.floor = 0.03
		}
		return s
	}
}

// timeCountSeries follows the number of times in a quarter of the day, if that usually has a fair part of them.
func timeCountSeries(quarter int) func(view) *series {
	const minRows, minShare = 20, 0.15
	return func(v view) *series {
		samples := v.ofCells(beforeSix, func(c *cell, _ place) sample {
			before := [...]float64{0, c[beforeSix], c[beforeNoon], c[beforeEighteen], c[sizeCount]}
			return sample{known: true, value: before[quarter+1] - before[quarter], n: 1}
		})
		// Rows that come late are those of the last hours.
		if v.completeness < 1 || typical(samples, valueOf) < max(minRows, minShare*v.usualRows) {
			return nil
		}
		return newCounts(samples, 0.05)
	}
}

func extremeSeries(extreme stat) func(view) *series {
	return func(v view) *series {
		if v.plan.Every == Hour {
			return nil
		}
		return newHours(v.ofCells(extreme, func(c *cell, _ place) sample {
			return sample{
				known:  c[sizeCount] > 0,
				value:  c[extreme],
				n:      c[sizeCount] * c[sizeCount] / 16,
				spread: c[sizeDeviation],
			}
		}), 0.25)
	}
}

// lagSeries follows the mean distance of a time from the start of its load, in hours.
func lagSeries(v view) *series {
	if v.plan.Kind != ByFileDate && v.plan.Kind != ByTime || v.ref.Field == v.plan.By && v.plan.Every == Day {
		return nil
	}
	samples := v.ofCells(valueMean, func(c *cell, p place) sample {
		return sample{
			known:  c[valueCount] > 0,
			value:  c[valueMean] - hoursSince1970(p.load.At),
			n:      c[valueCount],
			spread: c[valueDeviation],
		}
	})
	spread := typical(samples, spreadOf)
	s := &series{scale: linear, samples: samples, floor: max(0.12, 0.06*spread), large: max(3, 1.5*spread)}
	if !v.isWhole() && !v.isKey() { // the spread over all loads would hold the calendar too
		s.priorSpread = typical(v.view(v.ref.Field, Segment{}, false).ofCells(valueMean, func(c *cell, _ place) sample {
			return sample{known: true, spread: c[valueDeviation]}
		}), spreadOf)
	}
	return v.clustered(s, sizeMean)
}
