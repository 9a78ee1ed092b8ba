package load

// Rows seldom come one by one: the lines of an order share its discount, and a sensor fails for hours. A small
// segment then varies far more than its number of rows suggests. Its own history is too thin to show that, so it is
// estimated from all the small segments of a dimension, as a design effect: how many rows count as one.

// smallSegment is the size up to which a segment's variation is put down to its rows, and not to the day.
const smallSegment = 200

type clusterKey struct {
	dimension, field string
	stat             stat
}

// clustering gives the design effect of a count or a mean among the segments of the view's dimension.
func (v view) clustering(s stat) float64 {
	if v.isWhole() || v.outside || v.isKey() {
		return 1
	}
	key := clusterKey{v.ref.Segment.Field, v.ref.Field, s}
	if effect, known := v.clusters[key]; known {
		return effect
	}
	var plain, relative dispersion
	for _, segment := range v.segments() {
		if segment.Field != key.dimension {
			continue
		}
		samples := v.pastSamples(segment, s)
		if s < valueCount {
			plain.addShares(samples)
			continue
		}
		plain.addMeans(samples, make([]float64, len(samples)))
		relative.addMeans(samples, v.commonMoves(key.dimension, key.field, s))
	}
	effect := plain.effect()
	if s >= valueCount {
		effect = min(effect, relative.effect())
	}
	v.clusters[key] = effect
	return effect
}

// pastSamples gives a segment's shares or means in the baseline's loads in which it was small.
func (v view) pastSamples(segment Segment, s stat) []sample {
	samples := v.view(v.ref.Field, segment, false).ofCells(s, func(c *cell, p place) sample {
		switch {
		case s == present:
			return shareOf(c[present], p.part.rows)
		case s < valueCount:
			return shareOf(c[s], c[present])
		}
		return sample{known: c[s-1] > 0, value: c[s], n: c[s-1], spread: c[s+1]}
	})
	for i, each := range samples {
		verdict := v.loads[i].Verdict
		samples[i].known = each.known && each.n <= smallSegment && i < len(samples)-1 &&
			verdict != Faulty && verdict != Accepted
	}
	return samples
}

// dispersion compares the variation that was seen with what independent rows would give.
type dispersion struct{ seen, expected, largest, largestExpected float64 }

func (d *dispersion) add(seen, expected float64) {
	d.seen, d.expected = d.seen+seen, d.expected+expected
	if seen > d.largest {
		d.largest, d.largestExpected = seen, expected
	}
}

// effect leaves out the largest deviation, which may have been a fault.
func (d *dispersion) effect() float64 {
	if d.expected <= d.largestExpected {
		return 1
	}
	return max(1, (d.seen-d.largest)/(d.expected-d.largestExpected))
}

func (d *dispersion) addShares(samples []sample) {
	var hits, rows float64
	for _, s := range samples {
		if s.known {
			hits, rows = hits+s.value*s.n, rows+s.n
		}
	}
	for _, s := range samples {
		if usual := hits / rows; s.known {
			excess := (s.value - usual) * s.n
			d.add(excess*excess, s.n*usual*(1-usual))
		}
	}
}

// addMeans compares each mean with the one before it, so that a trend does not count.
func (d *dispersion) addMeans(samples []sample, moves []float64) {
	last := -1
	for i, s := range samples {
		if !s.known || s.n < 2 {
			continue
		}
		if last >= 0 {
			before := samples[last]
			step := s.value - moves[i] - before.value + moves[last]
			d.add(step*step/(1/s.n+1/before.n), (s.spread*s.spread+before.spread*before.spread)/2)
		}
		last = i
	}
}
