package infer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// earlyShare is the part of a sample that rules are proposed from. The rest validates them.
const earlyShare = 0.7

// table is a sample with its rows in the order in which they arrived, as far as that can be told.
type table struct {
	container schema.Container
	columns   []*column
	// rows counts the sample and total the container. The first early rows propose.
	rows, early int
	total       int64
	// snapshot means that the rows are those of one file among several, which do not add up.
	snapshot bool
	level    Level
	now      time.Time
	zone     *time.Location
	gate     *mask.Gate
	// arrival gives each row's place in the sample. It is nil where nothing tells the order of arrival.
	arrival []int
	// copies are the rows that repeat an earlier one in every field.
	copies copies
}

// column is one field's sampled values. Equal values share a code.
type column struct {
	name   string
	words  words
	typ    schema.Type
	stats  profile.Field
	masked bool
	lax    bool
	// whole is false when the sample holds only the start of some values.
	whole bool

	// codes gives each row's place in texts and counts, or nullCode.
	codes  []int32
	texts  []string
	counts []int
	// points holds each code's number or time, and NaN where it has none.
	points  []float64
	misfits []bool
	// widened marks the codes that fit but are written as a wider type, as 5.0 is among integers.
	widened []bool
	// convention lists the texts by which the field habitually writes a missing value.
	convention []string
	// awaitsNulls means that some of them turn into NULL once null_values lists them.
	awaitsNulls bool
	present     int
	common      []int32 // see commonCodes
}

// nullCode is the code of NULL.
const nullCode = -1

func newTable(request Request) *table {
	profiled := request.Profiled
	target := profiled.Request.Target
	t := &table{
		container: target.Container, rows: profiled.Sample.Rows, total: profiled.Unmasked.Rows,
		level: cmp.Or(request.Level, Standard), now: request.Now, zone: cmp.Or(target.Zone, time.UTC),
		gate:     target.Mask,
		snapshot: profiled.Request.Files != nil,
	}
	t.early = int(math.Ceil(earlyShare * float64(t.rows)))
	figures := map[string]profile.Field{}
	for _, f := range profiled.Unmasked.Fields {
		figures[f.Name] = f
	}
	for _, sampled := range profiled.Sample.Columns {
		c := newColumn(sampled)
		c.stats, c.masked = figures[c.name], target.Mask.Masked(c.name)
		t.columns = append(t.columns, c)
	}
	t.sortByArrival()
	t.findConventions()
	t.copies = t.findCopies(t.columns)
	return t
}

func newColumn(sampled profile.Column) *column {
	field := sampled.Field
	c := &column{name: field.Name, words: wordsOf(field.Name), typ: field.Type, lax: sampled.Lax, whole: !sampled.Cut}
	type spelled struct {
		schema.Value
		widened bool
	}
	known, wider := map[spelled]int32{}, rule.WiderSpelling(field)
	isWider := lazyPattern(wider)
	for row, value := range sampled.Values {
		if value.IsNull() {
			c.codes = append(c.codes, nullCode)
			continue
		}
		written := sampled.Written(row)
		isWidened := wider != "" && written != value.Text && value.Type == field.Type && isWider().MatchString(written)
		key := spelled{value, isWidened}
		code, seen := known[key]
		if !seen {
			code = int32(len(c.texts))
			known[key], c.widened = code, append(c.widened, key.widened)
			point, ok := profile.Position(value)
			if !ok {
				point = math.NaN()
			}
			c.texts, c.counts, c.points = append(c.texts, written), append(c.counts, 0), append(c.points, point)
			isMisfit := value.Type != field.Type && value.Type == schema.Text && !field.Type.IsOpaque()
			c.misfits = append(c.misfits, isMisfit)
		}
		c.codes = append(c.codes, code)
		c.counts[code]++
		c.present++
	}
	return c
}

func (c *column) has(row int) bool { return c.codes[row] != nullCode }

// point is a row's number or time, and NaN where it has none.
func (c *column) point(row int) float64 {
	if !c.has(row) {
		return math.NaN()
	}
	return c.points[c.codes[row]]
}

// pointsOf gives the numbers or times of a range of rows, sorted.
func (c *column) pointsOf(from, to int) []float64 {
	var points []float64
	for row := from; row < to; row++ {
		if point := c.point(row); !math.IsNaN(point) {
			points = append(points, point)
		}
	}
	slices.Sort(points)
	return points
}

// countsOf counts each code in the first rows.
func (c *column) countsOf(rows int) (counts []int, present int) {
	counts = make([]int, len(c.texts))
	for _, code := range c.codes[:rows] {
		if code != nullCode {
			counts[code]++
			present++
		}
	}
	return counts, present
}

// distinctShare is 1 when no sampled value repeats.
func (c *column) distinctShare() float64 { return share(len(c.texts), c.present) }

// typicalCount is how often the value of the middle row occurs.
func (c *column) typicalCount() int {
	rows := 0
	for _, count := range slices.Sorted(slices.Values(c.counts)) {
		if rows += count; 2*rows >= c.present {
			return count
		}
	}
	return 0
}

// chanceOfMatch is the probability that two rows drawn at random hold the same value.
func (c *column) chanceOfMatch() float64 {
	chance := 0.0
	for _, count := range c.counts {
		chance += math.Pow(share(count, c.present), 2)
	}
	return chance
}

func share[N int | int64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func (t *table) column(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.name == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

// where lists at most limit of the columns that pass a test.
func (t *table) where(limit int, test func(*column) bool) []*column {
	var found []*column
	for _, c := range t.columns {
		if len(found) < limit && test(c) {
			found = append(found, c)
		}
	}
	return found
}

// clock is the field that best tells when a row came to be, or nil.
func (t *table) clock() *column {
	for _, field := range clockFields(t.container.Fields) {
		if c := t.column(field.Name); c != nil && share(c.present, t.rows) >= 0.95 && len(c.texts) > 1 {
			return c
		}
	}
	return nil
}

// clockFields lists the fields that may tell when a row came to be, the likeliest first.
func clockFields(fields []schema.Field) []schema.Field {
	rank := func(field schema.Field) int {
		switch name := wordsOf(field.Name); {
		case name.has("loaded ingested inserted imported"):
			return 0
		case name.has("created"):
			return 1
		case name.isRewritten():
			return 3
		}
		return 2
	}
	clocks := slices.DeleteFunc(slices.Clone(fields), func(field schema.Field) bool {
		name := wordsOf(field.Name)
		return !field.Type.IsTemporal() || name.looksAhead() || name.isBirth()
	})
	slices.SortStableFunc(clocks, func(a, b schema.Field) int { return rank(a) - rank(b) })
	return clocks
}

// sortByArrival orders the rows by time, else by a numeric key. Failing both, they stay as the source gave them.
func (t *table) sortByArrival() {
	by := t.clock()
	isSerial := func(c *column) bool { return c.typ == schema.Integer && c.words.isKey() && c.distinctShare() > 0.95 }
	if keys := t.where(1, isSerial); by == nil && len(keys) > 0 {
		by = keys[0]
	}
	if by == nil {
		return
	}
	order := inOrder(t.rows)
	t.arrival = order
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(by.point(a), by.point(b)) })
	for _, c := range t.columns {
		sorted := make([]int32, t.rows)
		for row, from := range order {
			sorted[row] = c.codes[from]
		}
		c.codes = sorted
	}
}

// nowFor places the present on the line of a field's times.
func (t *table) nowFor(c *column) float64 {
	point, _ := profile.Position(schema.TimeValue(c.typ, t.now.In(t.zone)))
	return point
}
