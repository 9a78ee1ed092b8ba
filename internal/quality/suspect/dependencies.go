package suspect

import (
	"fmt"
	"math"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

// dependencies finds the rows that disagree with the others of their group, where one column decides another.
func (a *analysis) dependencies() {
	related := firstWhere(a.columns, maxRelated, func(c *column) bool {
		return len(c.Texts) > 1 && c.distinctShare() <= 0.9
	})
	for _, by := range related {
		for _, c := range related {
			if c != by {
				a.outvoted(c, by)
			}
		}
	}
}

// dissent is a row whose value is not that of most of its group.
type dissent struct {
	row    int
	winner int32
	// own and majority count the group's rows with the row's value and with the winner.
	own, majority int
}

// election is how the groups of one column vote on another.
type election struct {
	dissents []dissent
	// votes counts the rows that had another of their group before them, and against those that lost.
	votes, against int
	// informed counts the votes for a winner that is not simply the column's commonest value, and lost the votes
	// against such a winner.
	informed, lost int
	// shared counts the losing rows whose value others of their group have too.
	shared int
	// split counts the groups that have a losing row, and sizes holds the size of every group.
	split int
	sizes []int
}

// maxDissent is the share of the votes beyond which a column does not decide another.
const maxDissent = 0.2

// elect gives up, and reports false, once too many rows have lost.
func elect(c, by *column) (e election, ok bool) {
	tally := make([]int, len(c.Texts))
	limit := maxDissent * float64(by.present-len(by.Texts))
	for _, rows := range by.rowsOf {
		if len(rows) > 1 {
			e.count(c, rows, tally)
		}
		if float64(e.against) > limit {
			return e, false
		}
	}
	return e, true
}

// count adds one group's votes. The tally is all zeros before and after.
func (e *election) count(c *column, rows []int, tally []int) {
	size, winner := 0, c.commonest
	for _, row := range rows {
		if code := c.Codes[row]; code != Missing {
			size++
			if tally[code]++; tally[code] > tally[winner] {
				winner = code
			}
		}
	}
	majority := tally[winner]
	e.votes, e.against = e.votes+max(0, size-1), e.against+size-majority
	if e.sizes = append(e.sizes, size); majority < size {
		e.split++
	}
	if winner != c.commonest {
		e.informed, e.lost = e.informed+majority-1, e.lost+size-majority
	}
	for _, row := range rows {
		code := c.Codes[row]
		if code == Missing || code == winner {
			continue
		}
		if tally[code] > 2 && 20*tally[code] > majority {
			e.shared++
		} else if majority >= 2*tally[code] && 2*majority > size {
			e.dissents = append(e.dissents, dissent{row, winner, tally[code], majority})
		}
	}
	for _, row := range rows {
		if code := c.Codes[row]; code != Missing {
			tally[code] = 0
		}
	}
}

// trust says how far an election shows a dependency with a few faults, and not a likeness that holds for the most part.
func (e election) trust(c *column) float64 {
	const minInformed = 15
	dissent := share(e.against, e.votes)
	if e.informed < minInformed {
		return 0
	}
	// The groups must do far better than guessing the commonest value would.
	gain := ramp(dissent/(1-c.commonestShare()), 0.5, 0.15)
	// Faults fall anywhere. Exceptions that agree with each other, or crowd into a few groups, are how
	// those groups are.
	scatter := ramp(share(e.shared, e.against), 0.5, 0.1)
	splitByChance := 0.0
	for _, size := range e.sizes {
		splitByChance += 1 - math.Pow(1-dissent, float64(max(0, size-1)))
	}
	scatter *= ramp((float64(e.split)+1)/(splitByChance+1), 0.3, 0.7)
	return gain * scatter * (0.5 + 0.5*ramp(max(dissent, share(e.lost, e.informed+e.lost)), maxDissent, 0.03))
}

func (a *analysis) outvoted(c, by *column) {
	e, ok := elect(c, by)
	if !ok {
		return
	}
	trust := e.trust(c)
	if trust == 0 {
		return
	}
	for _, d := range e.dissents {
		weight := trust * (0.3 + 0.52*ramp(share(d.majority, d.own), 1, 8))
		a.add(c.cell(d.row), clue{
			source: dependency, weight: weight, suggestion: c.Texts[d.winner], rivals: []Cell{by.cell(d.row)},
			reason: fmt.Sprintf("%s with the same %s agree on another value",
				console.Count(d.majority, "row"), by.Name),
		})
		// The row may be in the wrong group instead, but only if its value belongs to some other.
		// Counts meet by chance.
		if c.count(d.row) > d.own && (!by.isContinuous() || placesOf(by.point(d.row)) > 0) {
			a.add(by.cell(d.row), clue{
				source: determinant, weight: 0.7 * weight, rivals: []Cell{c.cell(d.row)},
				reason: "the other rows with this value have another " + c.Name,
			})
		}
	}
}

// containments finds the rows in which one column's value is not part of another's, although it nearly always is.
func (a *analysis) containments() {
	related := firstWhere(a.columns, maxRelated, func(c *column) bool {
		return len(c.Texts) > 2 && c.commonestShare() < 0.7
	})
	for _, part := range related {
		for _, whole := range related {
			if whole != part && whole.Kind == Text &&
				share(len(uncontained(part, whole, a.Rows/MinRows)), MinRows) < 0.3 {
				a.missingParts(part, whole)
			}
		}
	}
}

// uncontained lists the rows, among every stride-th, whose whole is not seen to hold their part.
func uncontained(part, whole *column, stride int) (rows []int) {
	for row := 0; row < len(part.Codes); row += stride {
		if !part.has(row) || !whole.has(row) || !strings.Contains(whole.text(row), part.stem(row)) {
			rows = append(rows, row)
		}
	}
	return rows
}

// stem is a row's text without what another field may write otherwise: the end of a long fraction, or a final ".0".
func (c *column) stem(row int) string {
	const keptPlaces = 5
	text := c.text(row)
	if point := strings.IndexByte(text, '.'); c.Kind != Text && point >= 0 {
		return strings.TrimSuffix(text[:min(len(text), point+1+keptPlaces)], ".0")
	}
	return text
}

func (a *analysis) missingParts(part, whole *column) {
	const minLength = 3
	var broken []int
	for _, row := range uncontained(part, whole, 1) {
		if part.has(row) && whole.has(row) {
			broken = append(broken, row)
		}
	}
	if len(part.Texts[part.commonest]) < minLength {
		return
	}
	weight := 0.52 * ramp(share(len(broken), part.present), 0.2, 0.08)
	for _, row := range broken {
		a.add(whole.cell(row), clue{
			source: containment, weight: weight, rivals: []Cell{part.cell(row)},
			reason: "it does not hold its row's " + part.Name + ", as the other values do",
		})
		a.add(part.cell(row), clue{
			source: containment, weight: weight, rivals: []Cell{whole.cell(row)},
			reason: "it is no part of its row's " + whole.Name + ", as the other values are",
		})
	}
}
