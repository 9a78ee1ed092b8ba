package infer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/stats"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// maxSharedGroups is how many combinations of segments may share one grouped query.
	maxSharedGroups = 200
	// maxAllSegments bounds the values of all the segment fields that are chosen.
	maxAllSegments = 400
	maxCategory    = 30
)

// PlanLoads chooses what a profiled container's loads and segments are, as far as the settings leave that open.
// The settings must fit the container.
func PlanLoads(profiled profile.Result, settings load.Settings, now time.Time) load.Plan {
	return newTable(Request{Profiled: profiled, Now: now}).planLoads(settings)
}

// loadPlanner is a sample whose rows have been sorted into loads.
type loadPlanner struct {
	*table
	plan load.Plan
	// loadOf numbers each row's load from 0 in order, where the sample tells it. Loads counts them.
	loadOf []int
	loads  int
}

func (t *table) planLoads(settings load.Settings) load.Plan {
	p := &loadPlanner{table: t, plan: load.Plan{Settings: settings}}
	p.chooseKind(settings)
	p.chooseDimensions(settings)
	for _, c := range t.columns {
		p.plan.Fields = append(p.plan.Fields, p.fieldOf(c))
	}
	p.plan.Provisional = p.plan.Kind != load.ByScan && p.loads <= load.MinHistory
	return p.plan
}

func (p *loadPlanner) chooseKind(settings load.Settings) {
	by := p.arrivalColumn()
	if field, ok := p.container.Field(settings.By); ok && settings.By != "" {
		by = p.column(field.Name)
	}
	kind := load.KindOfFiles(p.container.Files)
	switch {
	case kind != "" && settings.By == "" && (settings.Every == "" || settings.Every == load.Day && kind == load.ByFileDate || by == nil):
		p.plan.Kind, p.loads = kind, load.CountFileLoads(kind, p.container.Files)
		p.guessFileLoads(by)
	case by == nil:
		p.plan.Kind, p.loads = load.ByScan, 1
	case by.typ == schema.Integer:
		p.plan.Kind, p.plan.By = load.ByBatch, by.name
		p.loads = p.numberLoads(by, func(batch float64) float64 { return batch })
	default:
		p.plan.Kind, p.plan.By, p.plan.Every = load.ByTime, by.name, cmp.Or(settings.Every, p.periodOf(by))
		p.loads = p.numberLoads(by, p.startOf(by, p.plan.Every))
	}
}

// arrivalColumn is the batch number or the time that tells when a row came, or nil.
func (p *loadPlanner) arrivalColumn() *column {
	batches := p.where(1, func(c *column) bool {
		isNamed := c.words.has("batch load") && (len(c.words) == 1 || c.words.isKey())
		return c.typ == schema.Integer && isNamed && !c.masked && c.present == p.rows && c.distinctShare() < 0.2
	})
	if len(batches) > 0 {
		return batches[0]
	}
	for _, field := range clockFields(p.container.Fields) {
		c := p.column(field.Name)
		if c != nil && !c.masked && field.Doubt == "" && !c.words.isRewritten() && share(c.present, p.rows) >= 0.95 && len(c.texts) > 1 {
			return c
		}
	}
	return nil
}

// startOf gives the function from a time to the start of its period.
func (p *loadPlanner) startOf(c *column, period load.Period) func(float64) float64 {
	return func(point float64) float64 {
		at := time.Unix(int64(point), 0).UTC()
		if c.typ == schema.TimestampTZ {
			_, offset := at.In(p.zone).Zone()
			at = at.Add(time.Duration(offset) * time.Second)
		}
		return float64(period.Start(at).Unix())
	}
}

// periodOf is a day, unless the history is only a few days long, or rows come too seldom to fill one.
func (p *loadPlanner) periodOf(c *column) load.Period {
	const fewRows = 5
	points := c.pointsOf(0, p.rows)
	points = points[len(points)/50:] // the first few may be strays
	periods := func(period load.Period) (starts []float64, rows float64) {
		start := p.startOf(c, period)
		for _, point := range points {
			starts = append(starts, start(point))
		}
		starts = slices.Compact(starts)
		return starts, share(p.total, int64(len(starts)))
	}
	days, rows := periods(load.Day)
	if hours, rows := periods(load.Hour); len(days) <= load.MinHistory && len(hours) > 2*load.MinHistory && rows >= 4*fewRows {
		return load.Hour
	}
	if len(days) < 3 {
		return load.Day
	}
	var gaps []float64
	for i := 1; i < len(days); i++ {
		gaps = append(gaps, (days[i]-days[i-1])/day)
	}
	gap, coverage := stats.Median(gaps), float64(len(gaps))*day/(days[len(days)-1]-days[0])
	_, weekly := periods(load.Week)
	switch isThin := rows < fewRows && coverage < 0.65; {
	case gap > 20 || isThin && weekly < fewRows && gap < 6:
		return load.Month
	case gap > 4 || isThin:
		return load.Week
	}
	return load.Day
}

// numberLoads sorts the rows into loads by a column, and counts those.
func (p *loadPlanner) numberLoads(by *column, keyOf func(float64) float64) int {
	keys := make([]float64, p.rows)
	for row := range keys {
		if keys[row] = math.Inf(-1); !math.IsNaN(by.point(row)) {
			keys[row] = keyOf(by.point(row))
		}
	}
	distinct := slices.Compact(stats.Sorted(keys))
	p.loadOf = make([]int, p.rows)
	for row, key := range keys {
		p.loadOf[row], _ = slices.BinarySearch(distinct, key)
	}
	return len(distinct)
}

// guessFileLoads sorts the rows into loads by their dates, where those agree with the number of loads. The sample
// does not tell which file a row came from.
func (p *loadPlanner) guessFileLoads(by *column) {
	if by == nil || by.typ == schema.Integer {
		return
	}
	if days := p.numberLoads(by, p.startOf(by, load.Day)); days > p.loads+1 || 2*days < p.loads {
		p.loadOf = nil
	}
}

// recurs is the share of the later rows whose value the earlier rows have too.
func (p *loadPlanner) recurs(c *column) float64 {
	early, earlyRows := c.countsOf(p.early)
	known := 0
	for _, code := range c.codes[p.early:] {
		if code != missing && early[code] > 0 {
			known++
		}
	}
	return share(known, c.present-earlyRows)
}

// isKeyOfLoads reports whether nearly every load has each value of a column once.
func (p *loadPlanner) isKeyOfLoads(c *column) bool {
	if p.snapshot || p.plan.Kind == load.ByScan || p.loads == 1 {
		return c.distinctShare() == 1 && p.total == int64(p.rows) && c.typ == schema.Text
	}
	fill := share(p.total, int64(p.loads*len(c.texts)))
	return fill > 0.8 && fill < 1.02 && float64(slices.Max(c.counts)) <= 1.02*float64(p.loads)
}

// isStamp reports whether a column has one value in each load but not in all, as the name of its weekday has.
func (p *loadPlanner) isStamp(c *column) bool {
	if len(c.texts) < 2 || p.total < 3*int64(p.loads) || p.loads < 3 || p.loadOf == nil || c.typ.IsNumeric() && c.typ != schema.Integer {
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
	if c.masked || !c.whole || c.name == p.plan.By || len(c.texts) < 2 || len(c.texts) > load.MaxSegments || 2*c.present < p.rows {
		return false
	}
	isKey := p.isKeyOfLoads(c)
	isCode := c.typ == schema.Integer && !c.words.isCalendarPart() && (c.words.isKey() || c.words.isDivider() || isKey && c.words.has("codice cod fips"))
	isName := c.typ == schema.Text && (c.stats.Lengths == nil || c.stats.Lengths.Mean <= 50) || c.typ == schema.UUID
	isFilled := len(c.texts) <= 12 || p.total >= int64(3*len(c.texts)*p.loads) || p.snapshot
	isFew := c.stats.Distinct <= load.MaxSegments && (isKey || isFilled && c.distinctShare() < 0.1 && p.recurs(c) >= 0.9)
	return (isCode || isName) && isFew && !p.isStamp(c) && !p.isRewritten(c)
}

// isDivider reports whether the name is one of those by which data is usually broken down.
func (w words) isDivider() bool {
	return w.has("country region state province county city site store shop branch channel source platform device sensor " +
		"station service host tenant market vendor carrier app team department warehouse category type")
}

func (w words) isCalendarPart() bool {
	return w.has("year yr month week weekday dow quarter date") || len(w) == 1 && w.has("day") || w.has("day") && w.has("of")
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
		letters := len(strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return r
			}
			return -1
		}, text))
		score += (float64(min(letters, 12)) - 2*float64(min(len(text)-letters, 3))/3) / float64(len(c.texts))
	}
	if c.words.isKey() {
		score /= 2
	}
	return max(score, 0.5)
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
		isKey := len(c.texts) > 0 && p.isKeyOfLoads(c)
		p.plan.Dimensions = append(p.plan.Dimensions, load.Dimension{Field: c.name, Key: isKey, Query: query, Known: p.commonValues(c, load.MaxSegments)})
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

func (p *loadPlanner) fieldOf(c *column) load.Field {
	field := load.Field{Name: c.name, Role: load.RoleOf(c.typ)}
	isWhole := c.typ == schema.Integer || c.typ.IsNumeric() && c.words.isKey()
	switch {
	case c.name == p.plan.By && c.typ != schema.Integer:
		return field
	case c.name == p.plan.By || isWhole && c.words.isCalendarPart() && len(c.texts) <= 366 && !c.words.isQuantity() || !c.typ.IsTemporal() && p.isStamp(c):
		field.Role = load.Presence
		return field
	case isWhole && (c.words.isLabel() || c.words.has("line")):
		field.Role = load.Label
	}
	if p.isRewritten(c) {
		field.Rewrites = load.Rewritten
	}
	isFew := c.present > 0 && len(c.texts) <= maxCategory && c.distinctShare() < 0.1
	if field.Role != load.Text && field.Role != load.Label || c.masked || !isFew {
		return field
	}
	// The mix of a code says nothing that the segments of its name do not.
	field.Category = !slices.ContainsFunc(p.plan.Dimensions, func(d load.Dimension) bool {
		return d.Field != c.name && divideAlike(c, p.column(d.Field))
	})
	if common := p.commonValues(c, 1); field.Category && len(common) > 0 && len(c.texts) > 1 && 5*slices.Max(c.counts) > c.present {
		field.Usual = common[0]
	}
	return field
}

// isRewritten reports whether a table's column looks to be filled in or changed after its row arrives: a time that
// the newest rows lack, a status that they have yet to pass through, or the time of the last change.
func (p *loadPlanner) isRewritten(c *column) bool {
	if p.plan.Kind != load.ByTime || c.name == p.plan.By || p.loads < 3 {
		return false
	}
	if c.typ.IsTemporal() && c.words.isRewritten() {
		return true
	}
	if !c.typ.IsTemporal() && !(c.words.has("status state stage") && len(c.texts) <= maxCategory) {
		return false
	}
	// Each of the two newest loads must differ, or a fault in the newest would be taken for the rule.
	return p.differsFromOlder(c, p.loads-1) && p.differsFromOlder(c, p.loads-2) || p.differsFromOlder(c, p.loads-1) && c.stats.Nulls > 0 && c.typ.IsTemporal() && p.followsArrival(c)
}

// followsArrival reports whether a column's times mostly lie hours after the arrival of their rows.
func (p *loadPlanner) followsArrival(c *column) bool {
	by, later := p.column(p.plan.By), 0
	for row := range p.rows {
		if c.point(row) > by.point(row)+time.Hour.Seconds() {
			later++
		}
	}
	return 2*later > c.present
}

// differsFromOlder reports whether some value of a column, or the lack of one, is far commoner in a load than in
// the older half of the loads. All times count as one value.
func (p *loadPlanner) differsFromOlder(c *column, number int) bool {
	inLoad, older := map[int32]int{}, map[int32]int{}
	var loadRows, olderRows int
	for row, code := range c.codes {
		if c.typ.IsTemporal() {
			code = min(code, 0)
		}
		if p.loadOf[row] == number {
			inLoad[code], loadRows = inLoad[code]+1, loadRows+1
		} else if 2*p.loadOf[row] < p.loads {
			older[code], olderRows = older[code]+1, olderRows+1
		}
	}
	for code, rows := range inLoad {
		if rows >= 3 && share(rows, loadRows) > share(older[code], olderRows)+0.1+1/math.Sqrt(float64(loadRows)) {
			return true
		}
	}
	return false
}
