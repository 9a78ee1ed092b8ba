package suspect

import "math"

// rareValues finds the strays of a column whose other values all recur often. Where counts tail off gradually,
// rare values are ordinary.
func (a *analysis) rareValues(c *column) {
	const minUsual, maxRare = 10, 3
	var usual, usualRows, between int
	low, high := math.Inf(1), math.Inf(-1)
	rarest := c.present
	for code, n := range c.counts {
		switch {
		case n >= minUsual:
			usual, usualRows, rarest = usual+1, usualRows+n, min(rarest, n)
			if c.Points != nil {
				low, high = min(low, c.Points[code]), max(high, c.Points[code])
			}
		case n > maxRare:
			between++
		}
	}
	if share(usualRows, c.present) < 0.85 || between > usual/8 {
		return
	}
	// A column that is nearly always zero holds counts of rare events.
	if c.Points != nil && c.Points[c.commonest] == 0 && c.commonestShare() > 0.5 {
		return
	}
	// A code that carries on from the usual ones is only the next in line.
	next := (high - low) / float64(max(1, usual-1))
	for code, n := range c.counts {
		if n > maxRare {
			continue
		}
		found := clue{source: rarity, reason: "it is rare, while the field's other values recur often"}
		found.weight = 0.5 * ramp(share(rarest, n), 2, 12)
		if usual == 1 {
			found.reason, found.suggestion = "nearly all other rows have one and the same value", c.Texts[c.commonest]
		}
		if c.Points != nil && c.Kind != Time && (c.Points[code] < low-next || c.Points[code] > high+next) {
			found.weight *= 1.5
		}
		a.addToValue(c, code, found)
	}
}
