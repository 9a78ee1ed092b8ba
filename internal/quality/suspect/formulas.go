package suspect

import (
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// addend is a column's part in an equation: its value some rows away, with a sign.
type addend struct {
	*column
	offset int
	sign   float64
}

// equation is addends that come to zero.
type equation []addend

// remainder is what the addends come to on a row, and NaN where one has no value.
func (e equation) remainder(row int) float64 {
	sum, size := 0.0, 0.0
	for _, term := range e {
		at := row + term.offset
		if at < 0 || at >= len(term.Codes) {
			return math.NaN()
		}
		sum, size = sum+term.sign*term.point(at), size+math.Abs(term.point(at))
	}
	if math.Abs(sum) <= 1e-9*size {
		return 0
	}
	return sum
}

// broken lists the rows, among every stride-th, on which the equation fails. It reports whether the equation holds
// on nearly all those where it is not trivial.
func (e equation) broken(stride int) (rows []int, holds bool) {
	const minTelling, maxBroken = 15, 0.2
	telling := 0
	for row := 0; row < len(e[0].Codes); row += stride {
		switch remainder := e.remainder(row); {
		case math.IsNaN(remainder):
		case remainder != 0:
			rows = append(rows, row)
		case e.nonZero(row) >= min(3, len(e)):
			telling++
		}
	}
	return rows, telling >= minTelling && share(len(rows), telling+len(rows)) <= maxBroken
}

func (e equation) nonZero(row int) (n int) {
	for _, term := range e {
		if term.point(row+term.offset) != 0 {
			n++
		}
	}
	return n
}

// equations lists the sums that tables usually hold: of any two columns, of a stretch of neighbouring ones, and of
// one column down the rows.
func (a *analysis) equations() (all []equation) {
	const maxAmounts = 16
	amounts := firstWhere(a.columns, maxAmounts, func(c *column) bool { return c.Kind == Amount && len(c.Texts) >= 5 })
	for _, total := range amounts {
		parts := slices.DeleteFunc(slices.Clone(amounts), func(c *column) bool { return c == total })
		for i, first := range parts {
			stretch := equation{{total, 0, -1}, {first, 0, 1}}
			if first.index < total.index {
				all = append(all, slices.Clone(stretch))
			}
			for j, next := range parts[i+1:] {
				all = append(all, equation{{total, 0, -1}, {first, 0, 1}, {next, 0, 1}})
				if stretch = append(stretch, addend{next, 0, 1}); j > 0 {
					all = append(all, slices.Clone(stretch))
				}
			}
			if a.Ordered {
				all = append(all,
					equation{{total, 0, -1}, {first, 0, 1}, {total, -1, 1}},
					equation{{total, 0, -1}, {first, 0, 1}, {total, 1, 1}})
			}
		}
	}
	return all
}

// formulas finds the rows that break a sum which nearly all others keep.
func (a *analysis) formulas() {
	for _, e := range a.equations() {
		if _, holds := e.broken(max(1, a.Rows/MinRows)); !holds {
			continue
		}
		if rows, holds := e.broken(1); holds {
			for _, row := range rows {
				a.brokenSum(e, row, 0.5*ramp(share(len(rows), a.Rows), 0.25, 0.1))
			}
		}
	}
}

// brokenSum gives a clue to each cell of a broken equation that could be mended so that it holds.
func (a *analysis) brokenSum(e equation, row int, weight float64) {
	var cells []Cell
	var names []string
	for _, term := range e {
		cells = append(cells, term.cell(row+term.offset))
		if !slices.Contains(names, term.Name) {
			names = append(names, term.Name)
		}
	}
	for i, term := range e {
		at := cells[i].Row
		mended := term.point(at) - term.sign*e.remainder(row)
		if mended < 0 && term.point(at) >= 0 && term.Points[term.commonest] >= 0 {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == term.Name })
		found := clue{
			source: formula, weight: weight, suggestion: term.Format(mended),
			rivals: slices.Delete(slices.Clone(cells), i, i+1),
			reason: "it does not add up with " + strings.Join(others, " and ") + ", as the other rows do",
		}
		if a.Ordered && term.isSmoothedBy(at, mended) {
			found.weight *= 1.45
		}
		a.add(cells[i], found)
	}
}

// isSmoothedBy reports whether another value would be far nearer to a row's neighbours than its own is.
func (c *column) isSmoothedBy(row int, other float64) bool {
	if row == 0 || row == len(c.Codes)-1 {
		return false
	}
	near := []float64{c.point(row - 1), c.point(row + 1)}
	middle := stats.Median(near)
	return math.Abs(c.point(row)-middle) > 3*max(math.Abs(other-middle), math.Abs(near[0]-middle))
}
