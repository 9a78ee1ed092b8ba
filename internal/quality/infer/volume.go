package infer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// maxShrink is the percentage of its rows that a container may lose between two scans.
const maxShrink = 30

// keptPace is the share of their slowest rate so far at which rows must go on coming.
const keptPace = 0.75

// steady is the evenness from which a pace is worth watching.
const steady = 0.7

// expectedSchema asks that the fields stay, with their types. New ones are ordinary growth.
func (t *table) expectedSchema(known func(field string) bool) *candidate {
	spec := rule.Spec{Rule: "expected_schema", Types: map[string]string{}, AllowOtherFields: true}
	for _, field := range t.container.Fields {
		c := t.column(field.Name)
		if c == nil || known(field.Name) || field.Parent != "" {
			continue
		}
		spec.Fields = append(spec.Fields, field.Name)
		// The types of a file with few rows are a guess.
		if c.present > 0 && (t.rows >= MinRows || t.container.Kind != schema.FilePattern) {
			spec.Types[field.Name] = string(field.Type)
		}
	}
	if len(spec.Fields) == 0 {
		return nil
	}
	found := &candidate{spec: spec, trust: sure, evidence: "The container had these fields when it was profiled."}
	if slices.ContainsFunc(t.container.FieldNames(), known) { // another check has the fields that came earlier
		found.named(t.column(spec.Fields[0]), "expected_schema")
	}
	return found
}

func (t *table) rowsNow() band.Point { return band.Point{At: t.now, Value: schema.IntValue(t.total)} }

// shrinkage notices a container that loses many of its rows.
func (t *table) shrinkage() *candidate {
	return &candidate{
		spec:  rule.Spec{Rule: "volumetric", Comparison: "percent_change", Min: number(-maxShrink), Estimate: true},
		name:  "row_count_drop",
		trust: likely,
		evidence: fmt.Sprintf("The row count was %s when it was profiled, and a sudden fall would mean lost data.",
			console.Number(t.total)),
		history: []band.Point{t.rowsNow()},
	}
}

// rhythms learns how fresh a container that is still being filled usually is, and how it grows.
func (in *inference) rhythms(ctx context.Context) ([]*candidate, error) {
	c := in.clock()
	if c == nil || c.masked || in.rows < MinRows {
		return nil, nil
	}
	if newest, ok := profile.Position(c.stats.Max); ok && newest < in.nowFor(c)-watchedDays*day {
		return nil, nil
	}
	field, _ := in.container.Field(c.name)
	past, err := arrivalsOf(ctx, in.request.Profiled, field, in.now)
	if err != nil || len(past.hours) == 0 {
		return nil, err
	}
	waits := past.waits()
	if usual, err := band.LearnMaxAge(waits); err != nil || in.now.Sub(past.newest()) > usual {
		return nil, nil // an extract of the past, which is not meant to be fresh
	}
	found := []*candidate{{
		spec: rule.Spec{Rule: "freshness", Field: c.name, MaxAge: rule.Learned}, trust: likely, history: waits,
		evidence: "New rows have kept arriving up to now, and the waits between them set the age that is allowed.",
	}}
	if c.words.isRewritten() || in.rows < 100 || in.snapshot || !in.needsBands() {
		return found, nil
	}
	growth := rule.Spec{Rule: "volumetric", Comparison: rule.Learned}
	history, err := past.replay(ctx, in.request.Profiled.Request, growth)
	if history = append(history, in.rowsNow()); len(history) >= 2*band.MinHistory {
		found = append(found, &candidate{
			spec: growth, name: "row_count_growth", trust: likely, history: history,
			evidence: fmt.Sprintf("Going by %s, its growth over the last %d days sets the band.",
				c.name, len(history)-1),
		})
	}
	return found, err
}

// pace asks that rows after the present ones come about as thick as they always have. It goes by the rows' own
// times, so it sees a thin load however late that arrives. The thinnest stretch so far must reach the given
// share of the average.
func (t *table) pace(evenness float64) *candidate {
	const parts = 6
	c := t.clock()
	if c == nil || c.masked || c.words.isRewritten() || c.stats.Misfits > 0 || t.rows < 100 || t.snapshot {
		return nil
	}
	points := c.pointsOf(0, t.rows)
	past, _ := slices.BinarySearch(points, t.nowFor(c))
	points = points[past/50 : past] // the first few may be strays
	if len(points) < 100 {
		return nil
	}
	first, last := points[0], points[len(points)-1]
	if newest, ok := profile.Position(c.stats.Max); ok && newest <= t.nowFor(c) {
		last = newest // the sample may lack it
	}
	slowest, swing := slowestRate(points, parts)
	if slowest == 0 || slowest*(last-first) < evenness*float64(len(points)) {
		return nil
	}
	scale := share(t.total, int64(t.rows))
	rate := slowest * scale
	// The slack covers lulls like those seen so far, and chance in a stretch as long as one of the parts.
	slack := math.Ceil(1.5*swing*scale + math.Sqrt(rate*(last-first)/parts))
	name, since := quoteName(c.name), quoteText(profile.ValueAt(last, c.typ).Text)
	later := name + " > " + since + " AND "
	if fits, _ := c.fitting(); t.reportsMisfits(c) {
		later += fits + " AND "
	}
	later += name + " <= now()"
	days := fmt.Sprintf("(epoch(max(%s)) - epoch(min(%s))) / %d", name, name, int(oneDay/time.Second))
	return &candidate{
		spec: rule.Spec{
			Rule: "aggregation_comparison", Filter: later, Expression: "count(*)", Comparison: "gte",
			Ref: &rule.Ref{
				Container: t.container.Name, Filter: later,
				Expression: fmt.Sprintf("coalesce(%s * %s, 0) - %s",
					numberText(significant(keptPace*rate*day, 2)), days, numberText(slack)),
			},
		},
		name:  "arrival_rate",
		trust: possible,
		evidence: fmt.Sprintf("Going by %s, rows have come at a steady %s a day or more, so far fewer would mean that some are missing.",
			c.name, numberText(significant(rate*day, 2))),
	}
}

// slowestRate cuts sorted times into stretches of equal length, a day at least. It gives the rows a second of the
// thinnest, and the most rows by which any lull fell behind the pace that is to be kept.
func slowestRate(points []float64, parts int) (rate, swing float64) {
	first, length := points[0], (points[len(points)-1]-points[0])/float64(parts)
	if length < day {
		return 0, 0
	}
	counts := make([]int, parts)
	for _, at := range points {
		counts[min(parts-1, int((at-first)/length))]++
	}
	rate = float64(slices.Min(counts)) / length
	lead := 0.0
	for i, at := range points {
		ahead := float64(i) - keptPace*rate*(at-first)
		lead = max(lead, ahead)
		swing = max(swing, lead-ahead)
	}
	return rate, swing
}
