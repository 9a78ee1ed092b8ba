package infer

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// withLoadDrift adds the check that judges each load. Where the history is long enough for it to start at once, it
// takes the place of the bands on the whole container, which would tell its faults a second time.
func (in *inference) withLoadDrift(candidates []*candidate) ([]*candidate, *load.Plan) {
	settings := in.request.Loads
	if !in.infersLoadDrift() {
		return candidates, nil
	}
	drift := &candidate{
		spec:     rule.Spec{Rule: rule.LoadDrift},
		trust:    likely,
		evidence: "A load is what the container's settings say.",
	}
	if settings.Fit(in.container, in.gate.Masked) != nil { // the check says what is wrong with them
		return append(candidates, drift), nil
	}
	planner := in.planLoads(settings)
	plan := planner.plan
	drift.evidence = "A load is " + plan.Describe() + "."
	if settings.By == "" && settings.Every == "" && planner.isThinExtract() {
		drift.spec.Severity, drift.suspect = rule.Warn, true
		drift.evidence += " It only warns, since the data is of the past and a load has few rows."
	}
	if !plan.Provisional {
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool {
			keepsPace := c.spec.Rule == "aggregation_comparison" && planner.hasThinLoads()
			return isBand(c.spec) && !keepsPace || planner.outgrows(c.spec)
		})
	}
	return append(candidates, drift), &plan
}

func (in *inference) infersLoadDrift() bool {
	return in.level.includes(Standard) && !in.request.Loads.Off && in.rows >= MinRows &&
		len(in.request.Profiled.Request.Fields) == 0
}

// needsBands is false where withLoadDrift will drop the bands, so that the source is not read to prepare them.
func (in *inference) needsBands() bool {
	if !in.infersLoadDrift() || in.request.Loads.Fit(in.container, in.gate.Masked) != nil {
		return true
	}
	return in.cutLoads().isProvisional()
}

// needsPace is needsBands for the pace of rows, which also stays beside thin loads.
func (in *inference) needsPace() bool { return in.needsBands() || in.cutLoads().hasThinLoads() }

func (in *inference) cutLoads() *loadPlanner {
	p := &loadPlanner{table: in.table, plan: load.Plan{Settings: in.request.Loads}}
	p.chooseKind(in.request.Loads)
	return p
}

// hasThinLoads reports whether a period has so few rows that half of them could be missing by chance. Only many
// periods together show that the rows have slowed.
func (p *loadPlanner) hasThinLoads() bool {
	const minRowsInLoad = 15
	return p.plan.Kind == load.ByTime && p.total < int64(minRowsInLoad*p.loads)
}

// isThinExtract reports whether a container ends long ago and has only a few rows for each period. Its times then
// more likely describe its rows than tell of loads.
func (p *loadPlanner) isThinExtract() bool {
	if !p.hasThinLoads() {
		return false
	}
	by := p.column(p.plan.By)
	newest, ok := profile.Position(by.stats.Max)
	return ok && newest < p.nowFor(by)-watchedDays*day
}

// isBand reports whether an inferred rule follows the growth of a whole container, its share of NULLs or a mean.
func isBand(spec rule.Spec) bool {
	return spec.Rule == "volumetric" && spec.Comparison == rule.Learned ||
		spec.Rule == "aggregation_comparison" || spec.Rule == "metric"
}

// outgrows reports whether a rule sets a limit that the loads will pass in the ordinary course of things: on a number
// that counts them, on one that is followed for each key, or below one whose level wanders from load to load.
func (p *loadPlanner) outgrows(spec rule.Spec) bool {
	if spec.Rule != "min_value" && spec.Rule != "max_value" && spec.Rule != "between" {
		return false
	}
	isKeyed := slices.ContainsFunc(p.plan.Dimensions, func(d load.Dimension) bool { return d.Key })
	c := p.column(spec.Field)
	return isKeyed || p.fieldOf(c).Role == load.Presence || spec.Rule == "min_value" && p.wanders(c)
}

// wanders reports whether much of a number's variance lies between the loads, as a temperature's does.
func (p *loadPlanner) wanders(c *column) bool {
	if p.loadOf == nil {
		return false
	}
	sums, counts := map[int]float64{}, map[int]float64{}
	var sum, squares, n float64
	for row, number := range p.loadOf {
		if point := c.point(row); !math.IsNaN(point) {
			sums[number], counts[number] = sums[number]+point, counts[number]+1
			sum, squares, n = sum+point, squares+point*point, n+1
		}
	}
	between := -sum * sum / n
	for number, total := range sums {
		between += total * total / counts[number]
	}
	return between/(squares-sum*sum/n) > 0.2+float64(len(sums))/n
}

// IsToldBy reports whether a fault of a load is what an inferred rule on the whole container fails for.
func IsToldBy(spec rule.Spec, fault load.Fault) bool {
	if spec.Rule == "metric" {
		return slices.Contains(fault.Fields, spec.Field)
	}
	return (isBand(spec) || spec.Rule == "volumetric") && fault.IsAboutRows()
}
