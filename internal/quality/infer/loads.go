package infer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/stats"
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
	return newTable(Request{Profiled: profiled, Now: now}).planLoads(settings).plan
}

// loadPlanner is a sample whose rows have been sorted into loads.
type loadPlanner struct {
	*table
	plan load.Plan
	// loadOf numbers each row's load from 0 in order, where the sample tells it. Loads counts them.
	loadOf []int
	loads  int
	// loadKeys holds the start or the batch number of each.
	loadKeys []float64
}

func (t *table) planLoads(settings load.Settings) *loadPlanner {
	p := &loadPlanner{table: t, plan: load.Plan{Settings: settings}}
	p.chooseKind(settings)
	p.chooseDimensions(settings)
	for _, c := range t.columns {
		p.plan.Fields = append(p.plan.Fields, p.fieldOf(c))
	}
	p.plan.Provisional = p.isProvisional()
	return p
}

func (p *loadPlanner) isProvisional() bool {
	return p.plan.Kind != load.ByScan && p.loads <= load.MinHistory
}

func (p *loadPlanner) chooseKind(settings load.Settings) {
	by := p.arrivalColumn()
	if field, ok := p.container.Field(settings.By); ok && settings.By != "" {
		by = p.column(field.Name)
	}
	kind := load.KindOfFiles(load.WithoutMaskedNames(p.container, p.gate))
	switch {
	case kind != "" && settings.By == "" &&
		(settings.Every == "" || settings.Every == load.Day && kind == load.ByFileDate || by == nil):
		p.plan.Kind, p.loads = kind, load.CountFileLoads(kind, p.container.Files)
		p.guessFileLoads(by)
	case by == nil:
		p.plan.Kind, p.loads = load.ByScan, 1
	case by.typ == schema.Integer:
		p.plan.Kind, p.plan.By = load.ByBatch, by.name
		p.loads = p.numberLoads(by, func(batch float64) float64 { return batch })
		p.noteSampledLoads()
	default:
		p.plan.Kind, p.plan.By, p.plan.Every = load.ByTime, by.name, cmp.Or(settings.Every, p.periodOf(by))
		p.loads = p.numberLoads(by, p.startOf(by, p.plan.Every))
		p.noteSampledLoads()
	}
}

// noteSampledLoads tells the plan about how many rows each of the newest loads has.
func (p *loadPlanner) noteSampledLoads() {
	counts := make([]int64, len(p.loadKeys))
	for _, number := range p.loadOf {
		counts[number]++
	}
	for i := max(0, len(counts)-p.plan.Depth()); i < len(counts); i++ {
		if key := p.loadKeys[i]; math.Abs(key) < 1<<53 { // beyond that a float does not tell batches apart
			p.plan.Sampled = append(p.plan.Sampled, load.Sampled{
				Order: int64(key),
				Rows:  counts[i] * p.total / int64(p.rows),
			})
		}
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
		if c != nil && !c.masked && field.Doubt == "" && !c.words.isRewritten() &&
			share(c.present, p.rows) >= 0.95 && len(c.texts) > 1 {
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
	if hours, rows := periods(load.Hour); len(days) <= load.MinHistory &&
		len(hours) > 2*load.MinHistory && rows >= 4*fewRows {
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
	p.loadOf, p.loadKeys = make([]int, p.rows), distinct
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
