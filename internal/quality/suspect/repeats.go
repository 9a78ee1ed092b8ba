package suspect

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/quality/stats"
)

// repeats finds the values that occur again in a column where they hardly ever do, in rows that share nothing else.
func (a *analysis) repeats() {
	const minDistinct, maxCopies = 0.8, 12
	unique := firstWhere(a.columns, maxRelated, func(c *column) bool { return c.distinctShare() >= minDistinct })
	for _, c := range unique {
		if len(c.Texts) == c.present {
			continue
		}
		surprise := c.surpriseAtRepeats()
		for code, rows := range c.rowsOf {
			if len(rows) < 2 || len(rows) > maxCopies || missing.IsMarker(c.Texts[code]) {
				continue
			}
			found := clue{
				source: repetition,
				weight: surprise(code),
				reason: "another row has the same value, which is rare in this field",
			}
			var copies []Cell
			for i, row := range rows[1:] {
				isSameRecord := func(earlier int) bool { return shareAnother(unique, c, earlier, row) }
				if !slices.ContainsFunc(rows[:i+1], isSameRecord) {
					found.rivals, copies = []Cell{c.cell(rows[0])}, append(copies, c.cell(row))
					a.add(c.cell(row), found)
				}
			}
			// A copy more often comes after its original than before it.
			if found.weight, found.rivals = 0.6*found.weight, copies; len(copies) > 0 {
				a.add(c.cell(rows[0]), found)
			}
		}
	}
}

// shareAnother reports whether two rows agree in one of the columns besides c.
func shareAnother(columns []*column, c *column, x, y int) bool {
	return slices.ContainsFunc(columns, func(other *column) bool {
		return other != c && other.has(x) && other.Codes[x] == other.Codes[y]
	})
}

// surpriseAtRepeats gives the weight of each value's repeating. Numbers repeat by chance where they lie close together.
func (c *column) surpriseAtRepeats() func(code int) float64 {
	const reach = 5
	if c.Points == nil {
		weight := c.surpriseAtRepeatedTexts()
		return func(int) float64 { return weight }
	}
	sorted := slices.Compact(stats.Sorted(c.Points))
	step := c.resolution(sorted)
	chanceAt := func(at int) float64 {
		from, to := max(0, at-reach), min(len(sorted)-1, at+reach)
		return step * float64(to-from) / (sorted[to] - sorted[from])
	}
	expected := 0.0
	for at := range sorted {
		// This many values are drawn, for each distinct one, to fill such a share of the possible ones.
		filled := min(chanceAt(at), 0.95)
		expected += -math.Log1p(-filled)/filled - 1
	}
	// Far fewer repeats than chance would bring mean that the values are meant to differ.
	byDesign := 0.65 * ramp(expected/float64(c.present-len(sorted)), 1.5, 4)
	return func(code int) float64 {
		if c.Points[code] == 0 {
			return 0
		}
		at, _ := slices.BinarySearch(sorted, c.Points[code])
		byChance := chanceAt(at) * float64(len(sorted))
		return max(byDesign, (0.55+0.2*ramp(c.distinctShare(), 0.9, 0.97))*ramp(math.Log10(byChance), 0.5, -2))
	}
}

// resolution is the smallest step that the column's values can take, judged by its distinct points.
func (c *column) resolution(sorted []float64) float64 {
	if c.Kind != Time {
		return math.Pow(10, -stats.Median(c.places()))
	}
	step := math.Inf(1)
	for i := 1; i < len(sorted); i++ {
		step = min(step, sorted[i]-sorted[i-1])
	}
	return step
}

// surpriseAtRepeatedTexts compares a column's repeats with those of texts that are put together from its parts at
// random. Far fewer mean that values are meant to differ, and far more that some were copied.
func (c *column) surpriseAtRepeatedTexts() float64 {
	isCode := func(text string) bool { return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789") }
	isNotCode := func(text string) bool { return !isCode(text) }
	areCodes := !slices.ContainsFunc(c.Texts[:min(MinRows, len(c.Texts))], isNotCode)
	type place struct{ parts, at int }
	rows, counts := map[int]int{}, map[place]map[string]int{}
	seen := 0.0
	for code, text := range c.Texts {
		parts := strings.Fields(text)
		if areCodes {
			parts = strings.Split(text, "")
		}
		n := c.counts[code]
		rows[len(parts)], seen = rows[len(parts)]+n, seen+pairsOf(n)
		for at, part := range parts {
			if counts[place{len(parts), at}] == nil {
				counts[place{len(parts), at}] = map[string]int{}
			}
			counts[place{len(parts), at}][part] += n
		}
	}
	expected := 0.0
	for parts, n := range rows {
		pairs := pairsOf(n)
		for at := 0; at < parts && pairs > 0; at++ {
			matching := 0.0
			for _, count := range counts[place{parts, at}] {
				matching += pairsOf(count)
			}
			pairs *= matching / pairsOf(n)
		}
		expected += pairs
	}
	weight := (0.25 + 0.33*ramp(c.distinctShare(), 0.92, 0.97)) *
		ramp(math.Abs(math.Log2((seen+1)/(expected+1))), 0.7, 1.7)
	if areCodes {
		weight *= 1.28 // codes are meant to differ, while names and addresses only happen to
	}
	return weight
}

func pairsOf(n int) float64 { return float64(n) * float64(n-1) / 2 }
