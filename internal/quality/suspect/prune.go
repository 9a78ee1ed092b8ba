package suspect

import (
	"math"
	"slices"
)

// prune drops the suspects that are better explained by chance, or by the kind of row or column that they are in.
func (a *analysis) prune(found []Suspect, options Options) []Suspect {
	found = a.withoutSubgroups(found)
	found = a.withoutOddRows(found)
	found = a.withoutLoneHunches(found, options)
	return a.withoutCrowdedColumns(found)
}

// withoutSubgroups drops the suspects of a column that fill nearly all the rows with some value of another column.
// Slips do not fall so neatly.
func (a *analysis) withoutSubgroups(found []Suspect) []Suspect {
	const minRows, minShare = 5, 0.7
	rows := map[int][]int{}
	for _, s := range found {
		rows[s.Column] = append(rows[s.Column], s.Row)
	}
	inSubgroup := map[Cell]bool{}
	suspects := make([]int, a.Rows) // by code, of which a column has at most one for each row
	for suspected, rows := range rows {
		for _, by := range a.columns {
			if by.index == suspected || len(rows) < minRows {
				continue
			}
			present := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !by.has(row) })
			for _, row := range present {
				suspects[by.Codes[row]]++
			}
			for _, row := range present {
				if n := suspects[by.Codes[row]]; n >= minRows && share(n, by.count(row)) >= minShare {
					inSubgroup[Cell{Row: row, Column: suspected}] = true
				}
			}
			for _, row := range present {
				suspects[by.Codes[row]] = 0
			}
		}
	}
	return slices.DeleteFunc(found, func(s Suspect) bool { return inSubgroup[s.Cell] })
}

// withoutLoneHunches drops the suspects of a column that has only a few faults, none of them a strong one.
// Among thousands of cells, a few reach the threshold by chance.
func (a *analysis) withoutLoneHunches(found []Suspect, options Options) []Suspect {
	margin := 0.08 + 0.08*ramp(math.Log10(float64(a.Rows)), 3.3, 4.3)
	faults := map[int]int{}
	for _, cell := range options.Faults {
		faults[cell.Column]++
	}
	for _, suspect := range found {
		if faults[suspect.Column]++; suspect.Score >= options.Threshold+margin {
			faults[suspect.Column] += a.several()
		}
	}
	return slices.DeleteFunc(found, func(s Suspect) bool { return faults[s.Column] < a.several() })
}

// withoutOddRows drops the suspects of the rows that have many blamed cells.
func (a *analysis) withoutOddRows(found []Suspect) []Suspect {
	inRow := map[int]int{}
	for cell := range a.blamed {
		inRow[cell.Row]++
	}
	return slices.DeleteFunc(found, func(s Suspect) bool { return a.IsOddRow(inRow[s.Row]) })
}

// withoutCrowdedColumns drops the suspects of a column that has so many blamed cells that the evidence must
// have misread it.
func (a *analysis) withoutCrowdedColumns(found []Suspect) []Suspect {
	const maxShare = 0.2
	inColumn := map[int]int{}
	for cell := range a.blamed {
		inColumn[cell.Column]++
	}
	return slices.DeleteFunc(found, func(s Suspect) bool { return share(inColumn[s.Column], a.Rows) > maxShare })
}
