package load

import (
	"cmp"
	"math"
	"slices"
)

// Cause is the likely cause of a fault.
type Cause string

// The causes that the figures can tell.
const (
	LoadedTwice    Cause = "loaded twice"
	CutShort       Cause = "cut short"
	HoursMissing   Cause = "some hours missing"
	LoadMissing    Cause = "the load missing"
	SegmentMissing Cause = "a segment missing"
	Copied         Cause = "a copy of the last load"
	FieldsSwapped  Cause = "fields swapped"
	UnitChanged    Cause = "unit changed"
	ClockShifted   Cause = "clock shifted"
	DefaultValue   Cause = "a default value"
	Truncated      Cause = "values truncated"
	TotalRestarted Cause = "a total restarted"
)

// causeOf names the likely cause of a lead, and the fields that it involves.
func (a *assessment) causeOf(lead finding, findings []finding) (Cause, []string) {
	fields := []string{lead.Field}
	if lead.Field == "" {
		return a.causeOfRows(lead)
	}
	if other := a.swappedWith(lead, findings); other != "" {
		return FieldsSwapped, append(fields, other)
	}
	switch rose := lead.miss > 0; lead.Figure {
	case figureLevel:
		if !rose && a.character(lead.Field).runningTotal && unitFactor(lead) == 0 && lead.value < lead.expected/2 {
			return TotalRestarted, fields
		} else if unitFactor(lead) != 0 {
			return UnitChanged, fields
		} else if lead.value == 0 {
			return DefaultValue, fields
		}
	case figureZeros, figureCommonest, figurePlaceholders:
		return DefaultValue, fields
	case figureSpread:
		if lead.value == 0 {
			return DefaultValue, fields
		}
	case figureHour, figureLag, figureBefore + "06", figureBefore + "12", figureBefore + "18":
		return ClockShifted, fields
	case figureLongest:
		return Truncated, fields
	case figureUnchanged:
		return Copied, fields
	}
	return "", fields
}

func (a *assessment) causeOfRows(lead finding) (Cause, []string) {
	switch {
	case lead.Figure == figureRepeats && lead.value-lead.expected > 0.25:
		return LoadedTwice, nil
	case lead.Figure == figureUnchanged:
		return Copied, nil
	case lead.Figure == figureShare || lead.Segment.Field != "" && !a.isDimension(lead.Segment.Field):
		return "", []string{lead.Segment.Field}
	case lead.Figure != figureRows || lead.miss > 0:
		return "", nil
	case lead.isVanished():
		return SegmentMissing, nil
	case lead.value == 0:
		return LoadMissing, nil
	case a.lacksHours(lead.Segment):
		return HoursMissing, nil
	}
	return CutShort, nil
}

// lacksHours reports whether the rows of a segment or load go on as late as usual, but are spread over the day in
// another way. Those of a load that was cut short end early, or are missing at all hours alike.
func (a *assessment) lacksHours(segment Segment) bool {
	return slices.ContainsFunc(a.last().figures().columns, func(c column) bool {
		if c.role != Time || a.plan.Every == Hour {
			return false
		}
		v := a.view(c.name, segment, false)
		estimateOf := func(name string) estimate {
			ref := Ref{Figure: name, Field: c.name, Segment: segment}
			return a.lastEstimate(ref, figureOf(ref).series(v))
		}
		if latest := estimateOf(figureLatest); !latest.known || latest.miss < -1 {
			return false
		}
		if hour := estimateOf(figureHour); math.Abs(hour.miss) > 1 && math.Abs(hour.z()) >= 2.5 {
			return true
		}
		shape := []string{figureBefore + "06", figureBefore + "12", figureBefore + "18"}
		return slices.ContainsFunc(shape, func(name string) bool { return math.Abs(estimateOf(name).z()) >= 2.5 })
	})
}

// swappedWith finds a field that has taken the level or length of the lead's field, and given it its own.
func (a *assessment) swappedWith(lead finding, findings []finding) string {
	tried := map[string]bool{lead.Field: true, "": true}
	for _, f := range findings {
		if tried[f.Field] {
			continue
		}
		tried[f.Field] = true
		for _, figure := range []string{figureLevel, figureLength} {
			one := a.probe(Ref{Figure: figure, Field: lead.Field, Segment: lead.Segment}, false)
			other := a.probe(Ref{Figure: figure, Field: f.Field, Segment: lead.Segment}, false)
			if a.roleOf(f.Field) == a.roleOf(lead.Field) && tookPlaceOf(one, other) && tookPlaceOf(other, one) {
				return f.Field
			}
		}
	}
	return ""
}

func tookPlaceOf(one, other finding) bool {
	distance := func(expected float64) float64 { return math.Abs(math.Log(one.value / expected)) }
	return one.known && other.known && math.Abs(one.z()) > 2 && distance(other.expected) < 0.5*distance(one.expected)
}

// unitFactor is the usual factor between two units that a change of level fits, or 0.
func unitFactor(level finding) float64 {
	factors := []float64{10, 60, 100, 1000, 3600, 1e4, 1e6, 1e9}
	change := math.Log(level.value / level.expected)
	distance := func(factor float64) float64 { return math.Abs(math.Abs(change) - math.Log(factor)) }
	nearest := slices.MinFunc(factors, func(a, b float64) int { return cmp.Compare(distance(a), distance(b)) })
	if nearest == 60 && distance(100) < 2*level.deviation { // cents are far commoner than minutes
		nearest = 100
	}
	if !(distance(nearest) <= min(max(2*level.deviation, 0.05), 0.7)) {
		return 0
	}
	return math.Pow(nearest, math.Copysign(1, change))
}
