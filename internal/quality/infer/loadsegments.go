package infer

import (
	"cmp"
	"maps"
	"slices"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// recurs is the share of the later rows whose value the earlier rows have too.
func (p *loadPlanner) recurs(c *column) float64 {
	early, earlyRows := c.countsOf(p.early)
	known := 0
	for _, code := range c.codes[p.early:] {
		if code != nullCode && early[code] > 0 {
			known++
		}
	}
	return share(known, c.present-earlyRows)
}

// isKeyOfLoads reports whether most loads have each value of a column, and have it once.
func (p *loadPlanner) isKeyOfLoads(c *column) bool {
	if p.snapshot || p.plan.Kind == load.ByScan || p.loads == 1 {
		return c.distinctShare() == 1 && p.total == int64(p.rows) && c.typ == schema.Text
	}
	fill := share(p.total, int64(p.loads*len(c.texts)))
	if p.loadOf == nil {
		return fill > 0.5 && fill < 1.1 && float64(slices.Max(c.counts)) <= 1.1*float64(p.loads)
	}
	seen := map[[2]int]bool{}
	for row, code := range c.codes {
		seen[[2]int{p.loadOf[row], int(code)}] = true
	}
	return fill > 0.5 && fill < 1.1 && share(len(seen), p.rows) > 0.95
}

// isStamp reports whether a column has one value in each load but not in all, as the name of its weekday has.
func (p *loadPlanner) isStamp(c *column) bool {
	if len(c.texts) < 2 || p.total < 3*int64(p.loads) || p.loads < 3 || p.loadOf == nil ||
		c.typ.IsNumeric() && c.typ != schema.Integer {
		return false
	}
	changes, pairs := 0, 0
	for row := 1; row < p.rows; row++ {
		if c.has(row) && c.has(row-1) && p.loadOf[row] == p.loadOf[row-1] {
			if pairs++; c.codes[row] != c.codes[row-1] {
				changes++
			}
		}
	}
	return 50*changes < p.loads && pairs > p.loads
}

// canDivide reports whether a column's values are few, named things that keep coming.
func (p *loadPlanner) canDivide(c *column) bool {
	if c.masked || !c.whole || c.name == p.plan.By ||
		len(c.texts) < 2 || len(c.texts) > load.MaxSegments || 2*c.present < p.rows {
		return false
	}
	isKey := p.isKeyOfLoads(c)
	isCode := c.typ == schema.Integer && !c.words.isCalendarPart() &&
		(c.words.isKey() || c.words.isDivider() && len(c.words) == 1)
	isName := c.typ == schema.Text && (c.stats.Lengths == nil || c.stats.Lengths.Mean <= 50) || c.typ == schema.UUID
	isFilled := len(c.texts) <= 12 || p.total >= int64(3*len(c.texts)*p.loads) || p.snapshot
	isFew := c.stats.Distinct <= load.MaxSegments &&
		(isKey || isFilled && c.distinctShare() < 0.1 && p.recurs(c) >= 0.9)
	return (isCode || isName) && isFew && !p.isStamp(c) && !p.isRewritten(c)
}

// isDivider reports whether the name is one of those by which data is usually broken down.
func (w words) isDivider() bool {
	return w.has("country region state province county city site store shop branch channel source platform device sensor " +
		"station service host tenant market vendor carrier app team department warehouse category type")
}

func (w words) isCalendarPart() bool {
	return w.has("year yr month week weekday dow quarter date") ||
		len(w) == 1 && w.has("day") || w.has("day") && w.has("of")
}

// combinations counts the different sets of values that the rows have in some columns.
func combinations(columns ...*column) int {
	seen := map[[load.MaxSegmentFields]int32]bool{}
	for row := range columns[0].codes {
		var key [load.MaxSegmentFields]int32
		for i, c := range columns {
			key[i] = c.codes[row]
		}
		seen[key] = true
	}
	return len(seen)
}

// divideAlike reports whether two columns cut the rows into nearly the same parts, as a name and its code do.
func divideAlike(a, b *column) bool {
	return float64(combinations(a, b)) <= 1.1*float64(min(combinations(a), combinations(b)))
}

// readability is higher for a column of names than for one of codes.
func (c *column) readability() float64 {
	if c.typ != schema.Text {
		return 0
	}
	score := 1.0
	for _, text := range c.texts {
		letters := 0
		for _, r := range text {
			if unicode.IsLetter(r) {
				letters++
			}
		}
		score += float64(min(letters, 12)) / float64(len(c.texts))
	}
	if c.words.isKey() {
		score /= 2
	}
	return score
}

func (p *loadPlanner) chooseDimensions(settings load.Settings) {
	const automatic = 4
	var chosen []*column
	for _, name := range settings.Segments {
		field, _ := p.container.Field(name)
		if c := p.column(field.Name); c != nil {
			chosen = append(chosen, c)
		}
	}
	if settings.Segments == nil {
		values := 0
		for _, c := range p.dividers() {
			if len(chosen) < automatic && values+len(c.texts) <= maxAllSegments {
				chosen, values = append(chosen, c), values+len(c.texts)
			}
		}
	}
	var queries [][]*column
	for _, c := range chosen {
		query := slices.IndexFunc(queries, func(shared []*column) bool {
			return combinations(append(slices.Clone(shared), c)...) <= max(maxSharedGroups, combinations(shared...))
		})
		if query < 0 {
			query, queries = len(queries), append(queries, nil)
		}
		queries[query] = append(queries[query], c)
		p.plan.Dimensions = append(p.plan.Dimensions, load.Dimension{
			Field: c.name, Key: len(c.texts) > 0 && p.isKeyOfLoads(c), Query: query,
			Known: p.commonValues(c, load.MaxSegments),
		})
	}
}

// dividers lists the columns that can divide a load, the most useful first, and of those that divide it alike
// only the most readable.
func (p *loadPlanner) dividers() []*column {
	const maxTried = 24
	candidates := p.where(maxTried, p.canDivide)
	slices.SortStableFunc(candidates, func(a, b *column) int { return cmp.Compare(b.readability(), a.readability()) })
	var distinct []*column
	for _, c := range candidates {
		if !slices.ContainsFunc(distinct, func(other *column) bool { return divideAlike(c, other) }) {
			distinct = append(distinct, c)
		}
	}
	rank := func(c *column) int {
		switch {
		case p.isKeyOfLoads(c):
			return 0
		case c.words.isDivider():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(distinct, func(a, b *column) int {
		return cmp.Or(rank(a)-rank(b), slices.Index(p.columns, a)-slices.Index(p.columns, b))
	})
	return distinct
}

// commonValues lists a column's commonest values that may be shown.
func (p *loadPlanner) commonValues(c *column, limit int) []schema.Value {
	counts := map[schema.Value]int{}
	for code, text := range c.texts {
		value := schema.Value{Type: c.typ, Text: text}
		if c.typ != schema.Text {
			var err error
			if value, err = sqlexpr.Coerce(text, c.typ, p.zone); err != nil {
				continue
			}
		}
		if len(text) <= 100 && !p.gate.Hides(c.name, value) {
			counts[value] += c.counts[code]
		}
	}
	values := slices.SortedFunc(maps.Keys(counts), func(a, b schema.Value) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.Text, b.Text))
	})
	return values[:min(limit, len(values))]
}
