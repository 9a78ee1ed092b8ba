package suspect

import (
	"cmp"
	"maps"
	"slices"
)

// Suspect is a cell that is probably wrong.
type Suspect struct {
	Cell
	// Score, from 0 to 1, ranks suspects. It is no calibrated probability.
	Score float64
	// Reasons are clauses, the weightiest first. They name fields, and quote no value.
	Reasons []string
	// Suggestion is the value that the evidence points to, or empty.
	Suggestion string

	// byContext means that the value is ordinary in itself, and its weightiest clue is where it stands.
	byContext bool
}

// Options say how to weigh.
type Options struct {
	// Threshold is the score from which a cell is a suspect.
	Threshold float64
	// Faults are cells that are known to be wrong. They explain what they contradict, and are not listed.
	Faults []Cell
}

// source is a kind of evidence. Clues of one kind are seldom independent, so each further one counts for less.
type source int

const (
	rarity source = iota
	spelling
	characters
	shape
	outlier
	precision
	sequence // this and the later ones go by context
	cycle
	repetition
	dependency
	determinant
	containment
	formula
	curve
	grouping
)

// clue is one piece of evidence against a cell.
type clue struct {
	source source
	// weight is how likely the clue alone makes the cell to be wrong.
	weight             float64
	reason, suggestion string
	// rivals are other cells that would explain the clue just as well by being wrong.
	rivals []Cell
}

// analysis gathers the clues in one table.
type analysis struct {
	Table
	columns []*column
	clues   map[Cell][]clue
	blamed  map[Cell]bool
}

func (a *analysis) add(cell Cell, c clue) {
	const negligible = 0.1
	if c.weight > negligible {
		a.clues[cell] = append(a.clues[cell], c)
	}
}

// addToValue adds a clue to every cell that holds a value.
func (a *analysis) addToValue(c *column, code int, found clue) {
	for _, row := range c.rowsOf[code] {
		a.add(c.cell(row), found)
	}
}

// Find lists a table's suspects, the likeliest first.
func Find(table Table, options Options) []Suspect {
	if table.Rows < MinRows {
		return nil
	}
	a := &analysis{Table: table, clues: map[Cell][]clue{}, blamed: map[Cell]bool{}}
	for i, from := range table.Columns {
		if c := newColumn(i, from); c.present >= MinRows {
			a.columns = append(a.columns, c)
		}
	}
	a.gather()
	for _, cell := range options.Faults {
		a.blamed[cell] = true
	}
	found := a.blame(func(Suspect) float64 { return options.Threshold })
	found = a.prune(found, options)
	found = append(found, a.blame(a.lowered(options, found))...)
	found = a.prune(found, options)
	slices.SortStableFunc(found, func(x, y Suspect) int { return cmp.Compare(y.Score, x.Score) })
	return found
}

func (a *analysis) gather() {
	words := countWords(a.columns)
	for _, c := range a.columns {
		a.rareValues(c)
		switch c.Kind {
		case Text:
			a.misspeltValues(c)
			a.misspeltWords(c, words)
			a.strayCharacters(c)
			a.oddShapes(c)
		case Time:
			a.oddShapes(c)
		case Amount:
			a.outliers(c)
			a.oddPrecision(c)
		case Label:
			a.outliers(c)
		}
		if a.Ordered {
			a.brokenOrder(c)
			a.spikes(c)
			a.brokenCycles(c)
		}
	}
	if a.Whole {
		a.repeats()
	}
	a.dependencies()
	a.containments()
	a.formulas()
	a.curves()
	a.groupOutliers()
}

// weigh combines the clues on a cell that no blamed cell explains.
func (a *analysis) weigh(cell Cell) Suspect {
	const maxReasons, minSuggesting = 2, 0.4
	suspect, innocence := Suspect{Cell: cell}, 1.0
	seen := map[source]int{}
	for _, c := range a.clues[cell] {
		if slices.ContainsFunc(c.rivals, func(rival Cell) bool { return a.blamed[rival] }) {
			continue
		}
		if len(seen) == 0 {
			suspect.byContext = c.source >= sequence
		}
		innocence *= 1 - c.weight*c.source.discount(seen[c.source])
		if seen[c.source]++; seen[c.source] == 1 && len(suspect.Reasons) < maxReasons {
			suspect.Reasons = append(suspect.Reasons, c.reason)
		}
		if suspect.Suggestion == "" && c.weight >= minSuggesting {
			suspect.Suggestion = c.suggestion
		}
	}
	suspect.Score = 1 - innocence
	return suspect
}

// discount is what a clue counts for after some weightier ones of its source.
func (s source) discount(earlier int) float64 {
	switch {
	case earlier == 0, earlier == 1 && (s == determinant || s == containment || s == formula):
		return 1
	case earlier <= 2 && s != spelling && s != grouping && s != curve:
		return 0.5 / float64(earlier)
	}
	return 0
}

// blame takes the cells that reach their threshold, the likeliest first, so that each clears its rivals.
func (a *analysis) blame(threshold func(Suspect) float64) []Suspect {
	var ranked, found []Suspect
	for cell := range maps.Keys(a.clues) {
		slices.SortStableFunc(a.clues[cell], func(x, y clue) int { return cmp.Compare(y.weight, x.weight) })
		if suspect := a.weigh(cell); !a.blamed[cell] && suspect.Score >= threshold(suspect) {
			ranked = append(ranked, suspect)
		}
	}
	slices.SortFunc(ranked, func(x, y Suspect) int {
		return cmp.Or(cmp.Compare(y.Score, x.Score), y.Row-x.Row, y.Column-x.Column)
	})
	for _, candidate := range ranked {
		if suspect := a.weigh(candidate.Cell); suspect.Score >= threshold(suspect) {
			a.blamed[suspect.Cell], found = true, append(found, suspect)
		}
	}
	return found
}

// several is the number of faults from which a column is taken to be prone to them.
func (a *analysis) several() int { return max(3, a.Rows/400) }

// lowered gives the thresholds for a second look. A column that has shown several faults is likely to have more of
// their sort.
func (a *analysis) lowered(options Options, found []Suspect) func(Suspect) float64 {
	const benefit, floor = 0.2, 0.51
	type sort struct {
		column    int
		byContext bool
	}
	faults := map[sort]int{}
	for _, cell := range options.Faults {
		faults[sort{cell.Column, false}]++
	}
	for _, suspect := range found {
		faults[sort{suspect.Column, suspect.byContext}]++
	}
	return func(suspect Suspect) float64 {
		if faults[sort{suspect.Column, suspect.byContext}] >= a.several() {
			return max(floor, options.Threshold-benefit)
		}
		return options.Threshold
	}
}
