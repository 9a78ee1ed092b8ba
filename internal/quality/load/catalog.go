package load

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// The names of the figures.
const (
	figureRows         = "rows"
	figureShare        = "share"
	figureRepeats      = "repeated_rows"
	figureUnchanged    = "unchanged"
	figureMissing      = "missing"
	figurePlaceholders = "placeholders"
	figureUsual        = "usual_value"
	figureDistinct     = "distinct"
	figureCommonest    = "commonest_value"
	figureNovel        = "new_values"
	figureLevel        = "level"
	figureMean         = "mean"
	figureSpread       = "spread"
	figureFall         = "fall"
	figureZeros        = "zeros"
	figureNegatives    = "negatives"
	figureLength       = "length"
	figureLongest      = "longest"
	figureHour         = "time_of_day"
	figureEarliest     = "earliest"
	figureLatest       = "latest"
	figureBefore       = "before_"
	figureFrom         = "count_from_"
	figureLag          = "distance"
)

// direction says which changes of a figure can be a fault.
type direction int

const (
	either direction = 0
	up     direction = 1
	down   direction = -1
)

// unit says how a figure's values are written.
type unit int

const (
	plainNumber unit = iota
	percentage
	timeOfDay
	duration
)

// figure describes one thing that is followed from load to load.
type figure struct {
	name string
	// title names it for people. Of a share of a field's values it ends the sentence "30% of the values ...".
	title string
	// roles are those of the fields that have it. A figure of rows has none.
	roles     []Role
	unit      unit
	direction direction
	// wholeOnly means that segments do not have it.
	wholeOnly bool
	// minor marks a figure that often moves by itself, or only along with another that tells the story better.
	minor bool
	// bySize marks one that is off in a load whose rows are not all there yet.
	bySize bool
	series func(v view) *series
}

var allRoles = []Role{Number, Text, Time, Label, Presence}

// catalog lists the figures. Where several moved alike, the earlier one tells the story.
var catalog = sync.OnceValue(func() []*figure {
	number, text, moment, valued := []Role{Number}, []Role{Text}, []Role{Time}, []Role{Number, Text, Time, Label}
	return []*figure{
		{name: figureRepeats, title: "repeated rows", unit: percentage, direction: up, series: repeatsSeries},
		{name: figureRows, title: "rows", bySize: true, series: rowsSeries},
		{
			name: figureShare, title: "share of the rows",
			unit: percentage, direction: up, minor: true, series: shareSeries,
		},
		{
			name: figureUnchanged, title: "figures that equal the last load's",
			unit: percentage, direction: up, series: unchangedSeries,
		},
		{name: figureMissing, title: "are missing", roles: allRoles, unit: percentage, series: missingSeries},
		valueShare(figurePlaceholders, "are placeholders or of the wrong type", valued, placeholders).only(up),
		valueShare(figureZeros, "are 0", number, zeros).only(up),
		valueShare(figureNegatives, "are negative", number, negatives),
		{name: figureLevel, title: "level", roles: number, series: levelSeries},
		{
			name: figureFall, title: "fall of the running total",
			roles: number, unit: percentage, direction: up, series: fallSeries,
		},
		{
			name: figureCommonest, title: "are the same",
			roles: valued, unit: percentage, direction: up, wholeOnly: true, series: commonestSeries,
		},
		{
			name: figureNovel, title: "are new",
			roles: valued, unit: percentage, direction: up, wholeOnly: true, series: novelSeries,
		},
		{
			name: figureLongest, title: "longest value",
			roles: text, direction: down, bySize: true, series: maxSeriesLength,
		},
		{name: figureHour, title: "mean time of day", roles: moment, unit: timeOfDay, bySize: true, series: hourSeries},
		{
			name: figureLag, title: "distance from the load's time",
			roles: moment, unit: duration, bySize: true, series: lagSeries,
		},
		{name: figureMean, title: "mean", roles: number, series: meanSeries},
		{name: figureLength, title: "typical length", roles: text, series: lengthSeries},
		{
			name: figureUnchanged, title: "equal the last load's",
			roles: number, unit: percentage, direction: up, wholeOnly: true, series: unchangedSeries,
		},
		{name: figureSpread, title: "spread", roles: number, minor: true, series: spreadSeries},
		{
			name: figureDistinct, title: "distinct values",
			roles: valued, wholeOnly: true, minor: true, bySize: true, series: distinctSeries,
		},
		valueShare(figureUsual, "are the usual one", valued, usual).asMinor(),
		valueShare("fractions", "have a fraction", number, fractions),
		valueShare("many_decimals", "have more than two decimal places", number, manyDecimals),
		valueShare("with_lower_case", "have a lower-case letter", text, withLower).asMinor(),
		valueShare("with_capital", "have a capital", text, withUpper).asMinor(),
		valueShare("with_digit", "have a digit", text, withDigit).asMinor(),
		valueShare("with_non_ascii", "have a character outside ASCII", text, withNonASCII).asMinor(),
		valueShare("padded", "start or end with a space", text, padded).only(up).asMinor(),
		valueShare("at_midnight", "are at midnight", moment, atMidnight).only(up).sized(),
		quarter("06", beforeSix), quarter("12", beforeNoon), quarter("18", beforeEighteen),
		{
			name: figureEarliest, title: "earliest time of day",
			roles: moment, unit: timeOfDay, wholeOnly: true, minor: true, series: extremeSeries(least),
		},
		{
			name: figureLatest, title: "latest time of day",
			roles: moment, unit: timeOfDay, wholeOnly: true, minor: true, bySize: true, series: extremeSeries(most),
		},
		timeCount(0), timeCount(1), timeCount(2), timeCount(3),
	}
})

func (f *figure) only(d direction) *figure {
	f.direction = d
	return f
}

func (f *figure) asMinor() *figure {
	f.minor = true
	return f
}

func (f *figure) sized() *figure {
	f.bySize = true
	return f
}

// figureOf finds the figure that a ref names, or gives nil.
func figureOf(ref Ref) *figure {
	i := slices.IndexFunc(catalog(), func(f *figure) bool {
		return f.name == ref.Figure && (f.roles == nil) == (ref.Field == "")
	})
	if i < 0 {
		return nil
	}
	return catalog()[i]
}

// valueShare makes the figure of the share of a field's values that a stat counts.
func valueShare(name, title string, roles []Role, counted stat) *figure {
	return &figure{name: name, title: title, roles: roles, unit: percentage, series: func(v view) *series {
		s := newShares(v.ofCells(counted, func(c *cell, _ place) sample {
			if counted > placeholders && c[present] < v.minRows() {
				return sample{}
			}
			return shareOf(c[counted], c[present])
		}))
		return v.clustered(s, counted)
	}}
}

// quarter makes the figure of the share of times before an hour that ends a quarter of the day.
func quarter(hour string, before stat) *figure {
	return &figure{
		name: figureBefore + hour, title: "are before " + hour + ":00", roles: []Role{Time}, unit: percentage,
		wholeOnly: true, minor: true, bySize: true, series: quarterSeries(before),
	}
}

// timeCount makes the figure of the number of times in a quarter of the day. It shows an outage of some hours, which
// leaves the rows of the whole day within their range.
func timeCount(quarter int) *figure {
	from, to := 6*quarter, 6*(quarter+1)
	return &figure{
		name: fmt.Sprintf("%s%02d", figureFrom, from), title: fmt.Sprintf("times from %02d:00 to %02d:00", from, to),
		roles: []Role{Time}, direction: down, wholeOnly: true, bySize: true, series: timeCountSeries(quarter),
	}
}

func (f *figure) isTimeCount() bool { return strings.HasPrefix(f.name, figureFrom) }

func shareOf(some, all float64) sample { return sample{known: all > 0, value: some / all, n: all} }

// newShares makes a series of shares. On their scale the floor is a change of about 1 point at 50%, and a large
// change is one from none to a quarter.
func newShares(samples []sample) *series {
	return &series{scale: share, samples: samples, floor: 0.012, large: 0.5, drawn: true}
}

// newRatios makes a series on the log scale, for which doubling or halving is large.
func newRatios(samples []sample, offset, floor float64) *series {
	return &series{scale: logarithmic, samples: samples, offset: offset, floor: floor, large: math.Ln2}
}

func newCounts(samples []sample, floor float64) *series {
	return &series{scale: count, samples: samples, offset: 0.5, floor: floor, large: math.Ln2}
}
