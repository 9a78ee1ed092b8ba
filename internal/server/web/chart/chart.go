// Package chart draws small charts as SVG. Positions are percentages, so a chart fills any width with crisp text.
package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Point is one measurement, with the range that it was held against where it had one.
type Point struct {
	At        time.Time
	Value     float64
	Low, High *float64
	Alarm     bool
	// Label, if set, names the point in place of its time.
	Label string
}

// Series is a line over time, oldest point first.
type Series struct {
	Name   string
	Points []Point
	// Format writes a value for the axis and for tooltips.
	Format func(float64) string
	// Unit is the size of the unit that ticks should be round in, such as 3600 for hours of seconds. 0 means 1.
	Unit float64
	// Exact is used where Format would make different values look alike. By default it writes the bare number.
	Exact func(float64) string
	// Max, if set, is the highest value that there can be. The axis goes no further.
	Max *float64
}

// Latest keeps the last n points. Over a shorter span, a narrow band can still be seen.
func (s Series) Latest(n int) Series {
	s.Points = s.Points[max(0, len(s.Points)-n):]
	return s
}

// Bar is one bin of a histogram. One without To stands for the single value From.
type Bar struct {
	From, To string
	Count    int64
}

func (b Bar) tooltip() string {
	if b.To == "" {
		return fmt.Sprintf("%s: %d", b.From, b.Count)
	}
	return fmt.Sprintf("%s to %s: %d", b.From, b.To, b.Count)
}

// axis maps values onto 0..100 from the top, between round ticks.
type axis struct{ ticks []float64 }

func newAxis(low, high, unit float64) axis {
	const wanted, finest, widest = 3, 1e-300, 1e300 // beyond those, a step is no float
	low, high = min(max(low, -widest), widest), min(max(high, -widest), widest)
	if low == high {
		pad := max(math.Abs(low)/20, unit)
		if low >= 0 {
			low, high = max(0, low-pad), high+pad
		} else {
			low, high = low-pad, high+pad
		}
	}
	step := roundStep(max((high-low)/wanted/unit, finest)) * unit
	first := math.Floor(low / step)
	var a axis
	for i := range wanted + 2 {
		tick := withoutNoise((first + float64(i)) * step)
		if a.ticks = append(a.ticks, tick); tick >= high && i > 0 {
			break
		}
	}
	return a
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is no less than step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= step {
			return factor * power
		}
	}
	return 10 * power
}

func (a axis) y(value float64) float64 {
	low, high := a.ticks[0], a.ticks[len(a.ticks)-1]
	share := (value - low) / (high - low)
	if math.IsNaN(share) { // the ticks are too close for a float to tell apart
		return 50
	}
	return min(100, max(0, 100-100*share))
}

// plot is a series laid out.
type plot struct {
	Series
	axis
}

func layOut(s Series) plot {
	s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !finite(&p.Value) })
	if len(s.Points) == 0 {
		return plot{Series: s}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range s.Points {
		for _, value := range []*float64{&p.Value, p.Low, p.High} {
			if finite(value) {
				low, high = min(low, *value), max(high, *value)
			}
		}
	}
	if s.Max != nil && low == high {
		pad := max(math.Abs(low)/20, 1)
		low, high = max(min(low, 0), low-pad), min(high+pad, *s.Max)
	}
	return plot{s, newAxis(low, high, max(s.Unit, 1))}
}

func finite(f *float64) bool { return f != nil && !math.IsNaN(*f) && !math.IsInf(*f, 0) }

func (p plot) span() time.Duration { return p.Points[len(p.Points)-1].At.Sub(p.Points[0].At) }

func (p plot) x(at time.Time) float64 {
	if p.span() == 0 {
		return 50
	}
	return 100 * float64(at.Sub(p.Points[0].At)) / float64(p.span())
}

func (p plot) line() string {
	corners := make([]string, len(p.Points))
	for i, point := range p.Points {
		corners[i] = corner(p.x(point.At), p.y(point.Value))
	}
	return "M" + strings.Join(corners, "L")
}

// band outlines each run of points that had a range. An open end reaches the edge of the chart.
func (p plot) band() string {
	var outline strings.Builder
	var upper, lower []string
	closeRun := func() {
		if len(upper) > 0 {
			slices.Reverse(lower)
			outline.WriteString("M" + strings.Join(append(upper, lower...), "L") + "Z")
		}
		upper, lower = nil, nil
	}
	for i, point := range p.Points {
		if !p.banded(i) {
			closeRun()
			continue
		}
		top, bottom := 0.0, 100.0
		if finite(point.High) {
			top = p.y(*point.High)
		}
		if finite(point.Low) {
			bottom = p.y(*point.Low)
		}
		for _, x := range p.reach(i) {
			upper, lower = append(upper, corner(x, top)), append(lower, corner(x, bottom))
		}
	}
	closeRun()
	return outline.String()
}

func (p plot) banded(i int) bool {
	return i >= 0 && i < len(p.Points) && (finite(p.Points[i].Low) || finite(p.Points[i].High))
}

// reach is where the band passes point i. A range with none beside it needs some width to be seen.
func (p plot) reach(i int) []float64 {
	x := p.x(p.Points[i].At)
	if p.banded(i-1) || p.banded(i+1) {
		return []float64{x}
	}
	return []float64{max(0, x-2), min(100, x+2)}
}

// label is a text under the x axis.
type label struct {
	x            float64
	text, anchor string
}

func (p plot) timeLabels() []label {
	if last := p.Points[len(p.Points)-1]; last.Label != "" && p.span() > 0 {
		return []label{{0, p.Points[0].Label, "start"}, {100, last.Label, "end"}}
	}
	first, layout := p.Points[0].At.UTC(), "Jan 2"
	if p.span() == 0 {
		return []label{{50, first.Format(layout), "middle"}}
	}
	if p.span() < 48*time.Hour && !p.daily() {
		layout = "Jan 2 15:04"
	}
	labels := []label{
		{0, first.Format(layout), "start"},
		{50, first.Add(p.span() / 2).Format(layout), "middle"},
		{100, first.Add(p.span()).Format(layout), "end"},
	}
	if labels[1].text == labels[0].text || labels[1].text == labels[2].text {
		return slices.Delete(labels, 1, 2)
	}
	return labels
}

// daily reports whether every point stands for a whole day.
func (p plot) daily() bool {
	hasTimeOfDay := func(point Point) bool { return !point.At.Equal(point.At.Truncate(24 * time.Hour)) }
	return !slices.ContainsFunc(p.Points, hasTimeOfDay)
}

func (p plot) tooltip(point Point) string {
	layout := "Jan 2 15:04 MST"
	if p.daily() {
		layout = "Jan 2"
	}
	values := []float64{point.Value}
	for _, bound := range []*float64{point.Low, point.High} {
		if finite(bound) {
			values = append(values, *bound)
		}
	}
	format := p.formatFor(values)
	text := cmp.Or(point.Label, point.At.UTC().Format(layout)) + ": " + format(point.Value)
	switch {
	case finite(point.Low) && finite(point.High):
		return fmt.Sprintf("%s (expected %s to %s)", text, format(*point.Low), format(*point.High))
	case finite(point.Low):
		return fmt.Sprintf("%s (expected at least %s)", text, format(*point.Low))
	case finite(point.High):
		return fmt.Sprintf("%s (expected at most %s)", text, format(*point.High))
	}
	return text
}

// formatFor gives a format in which values that differ look different.
func (s Series) formatFor(values []float64) func(float64) string {
	written := map[string]float64{}
	for _, value := range values {
		text := s.Format(value)
		if other, isTaken := written[text]; isTaken && withoutNoise(other) != withoutNoise(value) {
			return s.formatExact
		}
		written[text] = value
	}
	return s.Format
}

func (s Series) formatExact(value float64) string {
	if s.Exact != nil {
		return s.Exact(value)
	}
	return strconv.FormatFloat(withoutNoise(value), 'f', -1, 64)
}

// withoutNoise drops the last digits of a float, in which 0.1 + 0.2 differs from 0.3.
func withoutNoise(f float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 15, 64), 64) // it reads what it has just written
	return rounded
}

// marginClass makes room for the longest label of the axis.
func (a axis) marginClass(format func(float64) string) string {
	var longest int
	for _, tick := range a.ticks {
		longest = max(longest, len(format(tick)))
	}
	switch {
	case longest > 11:
		return "widest-axis"
	case longest > 6:
		return "wide-axis"
	}
	return ""
}

func countAxis(bars []Bar) axis {
	highest := int64(3) // fewer would put ticks between whole numbers
	for _, bar := range bars {
		highest = max(highest, bar.Count)
	}
	return newAxis(0, float64(highest), 1)
}

func binLabels(bars []Bar) []label {
	labels := []label{{0, bars[0].From, "start"}, {100, bars[len(bars)-1].To, "end"}}
	const maxLength = 12 // three longer labels do not fit on a phone
	if middle := len(bars) / 2; len(bars) >= 4 && len(bars[middle].From) <= maxLength {
		labels = append(labels, label{100 * float64(middle) / float64(len(bars)), bars[middle].From, "middle"})
	}
	return labels
}

// barBox places bar i of a histogram. A bin that is not empty is never too low to see.
func barBox(bars []Bar, i int, a axis) (x, y, width, height float64) {
	slot := 100 / float64(len(bars))
	if bars[i].Count > 0 {
		height = max(1.5, 100-a.y(float64(bars[i].Count)))
	}
	return slot * (float64(i) + 0.06), 100 - height, slot * 0.88, height
}

func corner(x, y float64) string { return fmt.Sprintf("%.2f %.2f", x, y) }

func percent(position float64) string { return fmt.Sprintf("%.2f%%", position) }
