package band

import "math"

// widened makes a band's half width fit for one of several figures that are judged together, so that all of them
// raise a false alarm about as rarely as one does. errors is how many past errors the width was worked out from.
func (f Figure) widened(width float64, errors int) float64 {
	if f.Among <= 1 {
		return width
	}
	// The width is an estimate, so an error over it has the tails of Student's t, here by Wallace's approximation.
	const usualTail, efficiency = 3.0, 0.75
	freedom, more := max(efficiency*float64(errors), 7), 2*math.Log(float64(f.Among))
	width *= math.Sqrt(math.Expm1((usualTail*usualTail+more)/freedom) / math.Expm1(usualTail*usualTail/freedom))
	if f.IsCount { // a small count that has hardly moved so far still moves by a few rows in some group
		return max(width, 1+more)
	}
	return width
}
