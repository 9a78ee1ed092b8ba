// Package editdistance tells how many typing errors lie between two texts.
package editdistance

import "math/bits"

// Bounded counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b. It stops early,
// with some larger number, when there are more than limit.
func Bounded(a, b []rune, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return limit + 1
	}
	// Each letter that the other text lacks takes an edit, which rules out most pairs cheaply.
	if x, y := letterSet(a), letterSet(b); max(bits.OnesCount64(x&^y), bits.OnesCount64(y&^x)) > limit {
		return limit + 1
	}
	const usualWidth = 65 // the rows of a short text stay on the stack
	width := len(b) + 1
	rows := append(make([]int32, 0, 3*usualWidth), make([]int32, 3*width)...)
	before, previous, current := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range previous {
		previous[j] = int32(j)
	}
	for i := range a {
		current[0] = int32(i + 1)
		best := current[0]
		for j := range b {
			cost := previous[j]
			if a[i] != b[j] {
				cost = min(cost, previous[j+1], current[j]) + 1
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, before[j-1]+1)
			}
			current[j+1], best = cost, min(best, cost)
		}
		if int(best) > limit {
			return limit + 1
		}
		before, previous, current = previous, current, before
	}
	return int(previous[len(b)])
}

func letterSet(text []rune) uint64 {
	var set uint64
	for _, r := range text {
		set |= 1 << (r & 63)
	}
	return set
}
