package infer

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// maxRelated bounds the fields among which pairs are tried, since the work grows with its square.
const maxRelated = 40

// nearly is the disagreement up to which a dependency holds but for some faults.
const nearly = 0.1

// dependency says how well some fields determine another.
type dependency struct {
	field *column
	by    []*column
	// outvoted marks the rows whose value is not a commonest one in their group, and grouped those with a group.
	outvoted, grouped []bool
	// votes counts the rows that had another of their group before them, and against those of them that differ from
	// its commonest value. The first row of a group agrees with itself, and proves nothing.
	votes, against int
	// leading and trailing add up the rows of each group's commonest and next commonest value.
	leading, trailing int
	// unusual counts the votes by which groups chose another value than the field's commonest.
	unusual int
	// repeated counts the groups of several rows, and split those with more than one value. splitByChance is how
	// many would be split if the strays fell at random.
	repeated, split int
	splitByChance   float64
	// gaps counts the rows that lack a value which others of their group have.
	gaps int
}

func (d dependency) disagreement() float64 { return share(d.against, d.votes) }

// partition lists the rows of each group.
func partition(by *column, rows int) [][]int32 {
	groups := make([][]int32, len(by.counts))
	for row, code := range by.codes[:rows] {
		if code != nullCode {
			groups[code] = append(groups[code], int32(row))
		}
	}
	return groups
}

func (t *table) measureDependency(field *column, by []*column, groups [][]int32) dependency {
	d := dependency{field: field, by: by, outvoted: make([]bool, t.rows), grouped: make([]bool, t.rows)}
	tally := make([]int, len(field.texts))
	commonest := int32(slices.Index(field.counts, slices.Max(field.counts)))
	var sizes []int
	for _, rows := range groups {
		p := d.poll(rows, tally)
		if p.size < 2 {
			continue
		}
		sizes = append(sizes, p.size)
		d.votes, d.against, d.gaps = d.votes+p.size-1, d.against+p.size-p.first, d.gaps+len(rows)-p.size
		d.leading, d.trailing = d.leading+p.first, d.trailing+p.second
		if p.first < p.size {
			d.split++
		}
		if p.winner != commonest {
			d.unusual += p.first - max(p.second, 1)
		}
	}
	d.repeated = len(sizes)
	for _, size := range sizes {
		d.splitByChance += 1 - math.Pow(1-d.disagreement(), float64(size-1))
	}
	return d
}

// poll is how one group's rows vote: how many have a value, and how many the two commonest values have.
type poll struct {
	size, first, second int
	winner              int32
}

// poll counts a group and marks its rows. The tally is all zeros before and after.
func (d dependency) poll(rows []int32, tally []int) (p poll) {
	codes := d.field.codes
	for _, row := range rows {
		if code := codes[row]; code != nullCode {
			p.size++
			if tally[code]++; tally[code] > p.first {
				p.first, p.winner = tally[code], code
			}
		}
	}
	for _, row := range rows {
		if code := codes[row]; code != nullCode {
			d.grouped[row], d.outvoted[row] = true, tally[code] < p.first
			if code != p.winner {
				p.second = max(p.second, tally[code])
			}
		}
	}
	for _, row := range rows {
		if code := codes[row]; code != nullCode {
			tally[code] = 0
		}
	}
	return p
}

// believable tells a dependency with some wrong cells from a likeness that only holds for the most part.
// With reports, the rows of a group are several sources' accounts of one thing.
func (d dependency) believable(reports func() bool) bool {
	const minVotes, minGroups, plurality = 30, 5, 0.65
	if d.votes < minVotes || d.repeated < minGroups || share(d.votes, d.field.present) < 0.15 {
		return false
	}
	// Faults fall anywhere. Exceptions that crowd into a few groups are how those groups are.
	if d.split > 0 && d.splitByChance > 2 && float64(d.split) < 0.6*d.splitByChance {
		return false
	}
	guessing := 1 - share(slices.Max(d.field.counts), d.field.present) // the error of always naming the commonest value
	if d.disagreement() <= nearly {
		// A field that is nearly constant agrees within any groups.
		// It must be the groups that explain its other values.
		return d.unusual >= 10 && float64(d.unusual) >= min(0.6, max(0.25, 3*guessing))*guessing*float64(d.votes)
	}
	// A mere plurality counts only among many values, where rows do not agree by chance.
	if d.disagreement() > plurality || 1-d.disagreement() < 4*(1-guessing) || d.votes < 3*d.repeated {
		return false
	}
	lead := share(d.trailing, d.leading)
	return lead <= 0.2 && float64(d.split) >= 0.9*d.splitByChance || lead <= 0.7 && reports()
}

// areReports reports whether some field names a source: one with few values, each of which a group has just once.
func (t *table) areReports(groups *column) bool {
	return slices.ContainsFunc(t.where(maxRelated, func(c *column) bool {
		return c.typ != schema.Date && len(c.texts) > 2 && c.distinctShare() < 0.2
	}), func(source *column) bool {
		pairs := groupRows(t.rows, groups, source)
		repeats := pairs.present - len(pairs.counts)
		return pairs.present > 0 && t.repeatsByChance(groups, source) >= 10*float64(1+repeats)
	})
}

// dependencies finds, for each field, the field or pair of fields that determines it best.
func (t *table) dependencies() []*candidate {
	related := t.where(maxRelated, func(c *column) bool {
		return c.whole && !c.typ.IsOpaque() && len(c.texts) > 1 && c.distinctShare() <= 0.85
	})
	var singles [][]*column
	for _, c := range related {
		if !c.isAmount() {
			singles = append(singles, []*column{c})
		}
	}
	best := t.bestDependencies(related, singles)
	const maxPaired = 8
	coarse := t.where(maxPaired, func(c *column) bool {
		return slices.Contains(related, c) && !c.isAmount() && c.distinctShare() <= 0.25
	})
	undetermined := slices.DeleteFunc(slices.Clone(related), func(c *column) bool { _, ok := best[c]; return ok })
	for c, d := range t.bestDependencies(undetermined, subsets(coarse, 2)) {
		if d.disagreement() <= t.tolerance() && d.votes >= 2*d.repeated {
			best[c] = d
		}
	}
	var found []*candidate
	for _, c := range related {
		if d, ok := best[c]; ok && !d.mirrors(best) {
			found = append(found, t.dependencyRules(d)...)
		}
	}
	return found
}

// isAmount reports whether a field measures something, so that equal values say nothing of being the same thing.
func (c *column) isAmount() bool {
	return c.typ == schema.Float || c.typ == schema.Decimal || c.typ == schema.Integer && c.words.isQuantity()
}

func (t *table) bestDependencies(fields []*column, determinants [][]*column) map[*column]dependency {
	best := map[*column]dependency{}
	for _, by := range determinants {
		grouped := groupRows(t.rows, by...)
		groups, reports := partition(grouped, t.rows), sync.OnceValue(func() bool { return t.areReports(grouped) })
		for _, field := range fields {
			if slices.Contains(by, field) {
				continue
			}
			d := t.measureDependency(field, by, groups)
			if held, ok := best[field]; d.believable(reports) && (!ok || d.merit() > held.merit()) {
				best[field] = d
			}
		}
	}
	return best
}

// merit ranks the dependencies of one field by the share of its rows that they vouch for. One that nearly holds on
// most rows beats any plurality, and among those an exception weighs heavily, since it may be no fault.
func (d dependency) merit() float64 {
	if d.disagreement() <= nearly && 2*d.votes >= d.field.present {
		return 1 + share(d.votes-4*d.against, d.field.present)
	}
	return share(d.votes-d.against, d.field.present)
}

// mirrors reports whether d only reflects the faults of its determinant: a wrong value there puts the row in
// another group, where its right values stand out.
func (d dependency) mirrors(all map[*column]dependency) bool {
	outvoted, explained := 0, 0
	for row, out := range d.outvoted {
		if !out {
			continue
		}
		outvoted++
		if slices.ContainsFunc(d.by, func(c *column) bool {
			other, ok := all[c]
			return ok && other.outvoted[row] && cmp.Or(len(c.texts)-len(d.field.texts), other.against-d.against) > 0
		}) {
			explained++
		}
	}
	return 2*explained > outvoted
}

func (t *table) dependencyRules(d dependency) []*candidate {
	var names []string
	for _, c := range d.by {
		names = append(names, c.name)
	}
	determined := &candidate{
		spec: rule.Spec{Rule: "determined_by", Field: d.field.name, By: names}, trust: likely,
		tolerance: max(t.formatTolerance(), 1.25*d.disagreement()),
		claim:     "values are the commonest among the rows with the same " + joinNames(names),
		judge: func(row int) verdict {
			if !d.grouped[row] {
				return ignored
			}
			return holds(!d.outvoted[row])
		},
	}
	t.spareMisfits(determined, d.field)
	// Where rows of one group tell of the same thing, a NULL beside the others' value is something left out.
	nulls := t.rows - d.field.present
	if share(nulls, t.rows) <= t.tolerance() || share(d.gaps, nulls) < 0.9 || nulls > d.field.present {
		return []*candidate{determined}
	}
	claim := "rows have a value, and for the rest other rows with the same " + joinNames(names) + " give one"
	return []*candidate{determined, d.field.notNull(possible, 0.6, claim)}
}
